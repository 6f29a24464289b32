/*
 * Creating and removing. HDFS shows a file while it is being written, and keeps what a broken
 * upload sent. So a file is written as a draft with a random name, and renamed once it is whole.
 */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/system.h"
#include "storage/webhdfs/file.h"

/* SYNC_BLOCK has the data nodes sync each block before they acknowledge its end. */
static const char FLAGS[] = "&overwrite=false&createflag=CREATE,SYNC_BLOCK";

static bergy_webhdfs_file new_draft(bergy_webhdfs_file file, bergy_arena *arena)
{
    file.path =
        bergy_text_format(arena, "%.*s/.bergy-%s.tmp", (int)(strrchr(file.path, '/') - file.path),
                          file.path, bergy_random_uuid(arena));
    return file;
}

static bergy_webhdfs_call deletion(bergy_webhdfs_file file, bergy_arena *arena)
{
    return (bergy_webhdfs_call){
        file, arena, "DELETE", "DELETE", "&recursive=false", .member = "boolean"};
}

/* Once: a draft that stays is only an orphan, and the server may be down. */
static void discard(bergy_webhdfs_file draft, bergy_arena *arena)
{
    bergy_webhdfs_call call = deletion(draft, arena);
    bergy_error ignored;
    (void)bergy_webhdfs_try(&call, &ignored);
}

/* Each attempt has a draft of its own, since one that we gave up may still be running. */
static bergy_status upload(bergy_webhdfs_file *draft, bergy_webhdfs_file file, bergy_arena *arena,
                           bergy_bytes contents, bergy_error *err)
{
    for (int attempt = 0;; attempt++) {
        *draft = new_draft(file, arena);
        bergy_webhdfs_call call = {*draft, arena, "PUT", "CREATE", FLAGS, .input = &contents};
        if (bergy_webhdfs_try(&call, err) == BERGY_OK)
            return BERGY_OK;
        discard(*draft, arena);
        if (!call.is_transient || !bergy_webhdfs_pause(&file, attempt))
            return bergy_failure(err);
    }
}

static bergy_status check_whole(bergy_webhdfs_file file, bergy_arena *arena, size_t size,
                                bergy_error *err)
{
    bergy_webhdfs_entry entry;
    BERGY_TRY(bergy_webhdfs_inspect(&entry, file, arena, err));
    if (entry.kind != BERGY_WEBHDFS_FILE || entry.file.size != (int64_t)size)
        return bergy_fail(err, BERGY_IO,
                          "cannot create \"%s\": the server kept %" PRId64 " of its %zu bytes",
                          file.location, entry.file.size, size);
    return BERGY_OK;
}

static bergy_status check_absent(bergy_webhdfs_file file, bergy_arena *arena, bergy_error *err)
{
    bergy_webhdfs_entry entry;
    BERGY_TRY(bergy_webhdfs_inspect(&entry, file, arena, err));
    if (entry.kind != BERGY_WEBHDFS_ABSENT)
        return bergy_fail(err, BERGY_EXISTS, "cannot create \"%s\": it exists", file.location);
    return BERGY_OK;
}

/* A rename replaces nothing, and says only "false" of a refusal. */
static bergy_status settle(bergy_webhdfs_file draft, bergy_webhdfs_file file, bergy_arena *arena,
                           size_t size, bergy_error *err)
{
    BERGY_TRY(check_whole(draft, arena, size, err));
    const char *destination =
        bergy_text_format(arena, "&destination=%s", bergy_http_escape(arena, file.path, "/"));
    bergy_webhdfs_call call = {draft, arena, "PUT", "RENAME", destination, .member = "boolean"};
    bergy_error refusal;
    bergy_status status = bergy_webhdfs_send(&call, &refusal);
    /* A gateway may have changed the destination, and still say "true". */
    if (status == BERGY_OK && bergy_json_as_bool(call.result))
        return check_whole(file, arena, size, err);

    /* If the draft has gone, an attempt whose reply was lost has moved it. */
    bergy_webhdfs_entry left;
    BERGY_TRY(bergy_webhdfs_inspect(&left, draft, arena, err));
    if (left.kind == BERGY_WEBHDFS_ABSENT)
        return check_whole(file, arena, size, err);
    BERGY_TRY(check_absent(file, arena, err));
    if (status != BERGY_OK)
        return bergy_fail(err, status, "%s", refusal.message);
    return bergy_fail(err, BERGY_IO, "cannot create \"%s\": the server refused to rename \"%s\"",
                      file.location, draft.path);
}

/* Ozone's gateway escapes a rename's destination as if it were HTML. */
static bool can_rename_to(bergy_webhdfs_file file)
{
    return strncasecmp(file.location, "ofs:", strlen("ofs:")) != 0 || !strpbrk(file.path, "<>&\"'");
}

/* Once, since after a failure we cannot tell whose file is there. */
static bergy_status write_in_place(bergy_webhdfs_file file, bergy_arena *arena,
                                   bergy_bytes contents, bergy_error *err)
{
    bergy_webhdfs_call call = {file, arena, "PUT", "CREATE", FLAGS, .input = &contents};
    BERGY_TRY(bergy_webhdfs_try(&call, err));
    bergy_status status = check_whole(file, arena, contents.size, err);
    if (status != BERGY_OK)
        discard(file, arena);
    return status;
}

bergy_status bergy_webhdfs_create(bergy_webhdfs_file file, bergy_arena *scratch,
                                  bergy_bytes contents, bergy_error *err)
{
    bergy_webhdfs_file draft;
    /* A rename onto a folder would move the draft into it. */
    BERGY_TRY(check_absent(file, scratch, err));
    if (!can_rename_to(file))
        return write_in_place(file, scratch, contents, err);
    BERGY_TRY(upload(&draft, file, scratch, contents, err));
    bergy_status status = settle(draft, file, scratch, contents.size, err);
    if (status != BERGY_OK)
        discard(draft, scratch);
    return status;
}

bergy_status bergy_webhdfs_remove(bergy_webhdfs_file file, bergy_arena *scratch, bergy_error *err)
{
    /* DELETE would also take an empty folder, which on Ozone may be a bucket or a volume. */
    bergy_webhdfs_entry entry;
    BERGY_TRY(bergy_webhdfs_inspect(&entry, file, scratch, err));
    if (entry.kind == BERGY_WEBHDFS_ABSENT)
        return BERGY_OK;
    if (entry.kind == BERGY_WEBHDFS_FOLDER)
        return bergy_fail(err, BERGY_INVALID, "cannot remove \"%s\": it is not a file",
                          file.location);
    bergy_webhdfs_call call = deletion(file, scratch);
    BERGY_TRY(bergy_webhdfs_send(&call, err));
    if (bergy_json_as_bool(call.result))
        return BERGY_OK;
    /* "false" stands both for a file that has gone and for a refusal. */
    BERGY_TRY(bergy_webhdfs_inspect(&entry, file, scratch, err));
    if (entry.kind != BERGY_WEBHDFS_ABSENT)
        return bergy_fail(err, BERGY_IO, "the server refused to remove \"%s\"", file.location);
    return BERGY_OK;
}
