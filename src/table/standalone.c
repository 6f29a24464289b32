#include "table/standalone.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_reader.h"
#include "base/text.h"
#include "storage/location.h"
#include "storage/proxy.h"
#include "storage/storage.h"
#include "table/metadata_file.h"

#define DIGITS "0123456789"

enum {
    UUID_TEXT_SIZE = 36
};

static const char *base_name(const char *location)
{
    const char *slash = strrchr(location, '/');
    return slash ? slash + 1 : location;
}

/* From "v3.metadata.json" or "00003-UUID.metadata.json"; otherwise negative. */
static int64_t version_of(const char *name)
{
    bool is_plain = name[0] == 'v';
    const char *digits = name + is_plain;
    const char *rest = digits + strspn(digits, DIGITS);
    bool is_numbered =
        is_plain ? rest[0] == '.' : rest[0] == '-' && strcspn(rest + 1, ".") >= UUID_TEXT_SIZE;
    return is_numbered && rest > digits ? strtoll(digits, NULL, 10) : -1;
}

typedef struct candidates {
    bergy_arena *arena;
    bergy_strings files;
} candidates;

static bergy_status add_candidate(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)err;
    candidates *found = context;
    const char *name = base_name(file->location);
    if (name[0] != '.' && (bergy_text_ends_with(name, ".metadata.json") ||
                           bergy_text_ends_with(name, ".metadata.json.gz")))
        BERGY_PUSH(found->arena, &found->files, bergy_text_copy(found->arena, file->location));
    return BERGY_OK;
}

static bergy_status find_newest(const char **out, bergy_arena *arena, bergy_io *io,
                                const char *folder, bergy_error *err)
{
    candidates found = {.arena = arena};
    BERGY_TRY(bergy_io_list(io, bergy_location_join(arena, folder, "metadata"), add_candidate,
                            &found, err));
    if (found.files.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND,
                          "\"%s\" is neither a metadata file nor a table's folder", folder);
    *out = found.files.items[0];
    for (size_t i = 1; i < found.files.count; i++) {
        if (version_of(base_name(found.files.items[i])) > version_of(base_name(*out)))
            *out = found.files.items[i];
    }
    for (size_t i = 0; i < found.files.count; i++) {
        const char *other = found.files.items[i];
        int64_t version = version_of(base_name(other));
        if (other != *out && (version < 0 || version == version_of(base_name(*out))))
            return bergy_fail(err, BERGY_INVALID,
                              "either \"%s\" or \"%s\" may be current: name the metadata file",
                              *out, other);
    }
    return BERGY_OK;
}

/* Copy the number at the reader, as the signed integer of the same 64 bits. */
static void copy_signed(bergy_buffer *out, bergy_json_reader *reader)
{
    const char *start = (const char *)reader->text.data + reader->at;
    char *end;
    errno = 0;
    uint64_t id = strtoull(start, &end, 10);
    if (errno != 0)
        return;
    bergy_buffer_printf(out, "%" PRId64, (int64_t)id);
    reader->at += (size_t)(end - start);
}

/*
 * Some tools write snapshot ids as unsigned, which the specification forbids. A catalog must refuse
 * such a table, as other engines do, but its rows do not depend on the ids. `text` ends in a zero.
 */
static bergy_bytes with_signed_ids(bergy_arena *arena, bergy_bytes text)
{
    bergy_buffer out = {.arena = arena};
    bergy_json_reader reader = {.arena = arena, .text = text};
    bool is_id = false;
    while (bergy_json_reader_peek(&reader)) {
        size_t start = reader.at;
        uint8_t byte = text.data[start];
        bergy_bytes key;
        if (is_id && strchr(DIGITS, byte)) {
            copy_signed(&out, &reader);
            is_id = false;
            continue;
        }
        if (byte == '"' && bergy_json_reader_string(&reader, &key)) {
            is_id =
                bergy_text_ends_with(bergy_text_slice(arena, key.data, key.size), "snapshot-id");
        } else {
            is_id = is_id && byte == ':';
            reader.at += strchr(",:[]{}", byte) ? 1 : strcspn((char *)text.data + start, ",:[]{}");
            bergy_buffer_put(&out, ' ');
        }
        bergy_buffer_append(&out, text.data + start, reader.at - start);
    }
    return reader.failed || reader.at < text.size ? text : bergy_buffer_bytes(&out);
}

static bergy_status read_leniently(const bergy_metadata **out, bergy_arena *arena, bergy_io *io,
                                   const char *file, bergy_error *err)
{
    bergy_status status = bergy_metadata_file_read(out, arena, io, file, err);
    if (status != BERGY_CORRUPT)
        return status;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_bytes text;
    bergy_error ignored;
    if (bergy_metadata_file_read_text(&text, &scratch, io, file, &ignored) == BERGY_OK) {
        text = with_signed_ids(&scratch, bergy_bytes_copy(&scratch, text));
        if (bergy_metadata_parse(out, arena, text, file, &ignored) == BERGY_OK)
            status = BERGY_OK;
    }
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_standalone_open(const bergy_metadata **out, bergy_arena *arena, bergy_io *io,
                                   const char *path, bergy_error *err)
{
    *out = NULL;
    bergy_io_file file;
    bergy_status status = bergy_io_stat(&file, io, path, err);
    if (status == BERGY_NOT_FOUND)
        status = find_newest(&path, arena, io, path, err);
    return status == BERGY_OK ? read_leniently(out, arena, io, path, err) : status;
}

typedef struct move {
    const char *from;
    const char *to;
} move;

/* One table may spell its location "s3://" and "s3a://", or "file:/", "file:///" and "/". */
static const char *without_scheme(const char *location)
{
    size_t size = strcspn(location, ":/");
    if (location[size] == ':' && location[size + 1] == '/')
        location += size + 1;
    return location + strspn(location, "/");
}

static bergy_status relocate(const char **location, bergy_io_call call, bergy_arena *scratch,
                             void *context, bergy_error *err)
{
    (void)call;
    const move *moved = context;
    const char *from = without_scheme(moved->from);
    const char *path = without_scheme(*location);
    if (!bergy_text_starts_with(path, from) || (from[0] && path[strlen(from)] != '/'))
        return bergy_fail(err, BERGY_NOT_FOUND,
                          "\"%s\" did not move with the table, since it is outside \"%s\"",
                          *location, moved->from);
    *location = bergy_location_join(scratch, moved->to, path + strlen(from));
    return BERGY_OK;
}

/* A remote location has no "..". */
static const char *table_folder(bergy_arena *arena, const char *file)
{
    if (bergy_location_scheme(file) == BERGY_SCHEME_OTHER)
        return bergy_location_join(arena, file, "../..");
    char *folder = bergy_text_copy(arena, file);
    char *host = strstr(folder, "//") + 2;
    for (int i = 0; i < 2 && strchr(host, '/'); i++)
        *strrchr(host, '/') = '\0';
    return folder;
}

bergy_io *bergy_standalone_io(bergy_arena *arena, const char *path, const bergy_json *settings)
{
    if (bergy_location_scheme(path) == BERGY_SCHEME_OTHER)
        return bergy_io_local();
    return bergy_storage_new(arena, settings);
}

bergy_status bergy_standalone_moved(bergy_io **out, bergy_arena *arena, bergy_io *io,
                                    const bergy_metadata *metadata, bergy_error *err)
{
    move *moved = BERGY_NEW(arena, move);
    moved->from = metadata->location;
    BERGY_TRY(bergy_location_resolve(&moved->to, arena, table_folder(arena, metadata->file), err));
    *out = bergy_io_proxy(arena, io, (bergy_io_hooks){.before = relocate, .context = moved});
    return BERGY_OK;
}
