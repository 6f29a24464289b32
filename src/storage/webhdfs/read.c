/* Files' status and bytes, and listings. */
#include <inttypes.h>
#include <string.h>

#include "base/json_field.h"
#include "storage/location.h"
#include "storage/webhdfs/file.h"

static bergy_status parse_entry(bergy_webhdfs_entry *out, const bergy_json *status,
                                const char *location, bergy_error *err)
{
    const char *type = bergy_json_get_string(status, "type");
    *out = (bergy_webhdfs_entry){.file.location = location};
    if (bergy_text_equal(type, "FILE"))
        out->kind = BERGY_WEBHDFS_FILE;
    else if (bergy_text_equal(type, "DIRECTORY"))
        out->kind = BERGY_WEBHDFS_FOLDER;
    else if (bergy_text_equal(type, "SYMLINK"))
        out->kind = BERGY_WEBHDFS_LINK;
    if (out->kind == BERGY_WEBHDFS_ABSENT ||
        bergy_json_read_int64(&out->file.size, status, "length", BERGY_REQUIRED, err) != BERGY_OK ||
        bergy_json_read_int64(&out->file.modified_ms, status, "modificationTime", BERGY_REQUIRED,
                              err) != BERGY_OK ||
        out->file.size < 0)
        return bergy_fail(err, BERGY_IO, "WebHDFS sent a broken status of \"%s\"", location);
    return BERGY_OK;
}

bergy_status bergy_webhdfs_inspect(bergy_webhdfs_entry *out, bergy_webhdfs_file file,
                                   bergy_arena *scratch, bergy_error *err)
{
    bergy_webhdfs_call call = {file, scratch, "GET", "GETFILESTATUS", .member = "FileStatus"};
    bergy_status status = bergy_webhdfs_send(&call, err);
    *out = (bergy_webhdfs_entry){BERGY_WEBHDFS_ABSENT};
    if (status == BERGY_OK)
        return parse_entry(out, call.result, file.location, err);
    return status == BERGY_NOT_FOUND ? BERGY_OK : status;
}

bergy_status bergy_webhdfs_stat(bergy_io_file *out, bergy_webhdfs_file file, bergy_arena *scratch,
                                bergy_error *err)
{
    bergy_webhdfs_entry entry;
    BERGY_TRY(bergy_webhdfs_inspect(&entry, file, scratch, err));
    if (entry.kind != BERGY_WEBHDFS_FILE)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no file \"%s\"", file.location);
    *out = entry.file;
    return BERGY_OK;
}

static bergy_webhdfs_call open_range(bergy_webhdfs_file file, bergy_arena *arena, int64_t offset,
                                     int64_t size)
{
    const char *range =
        bergy_text_format(arena, "&offset=%" PRId64 "&length=%" PRId64, offset, size);
    return (bergy_webhdfs_call){file, arena, "GET", "OPEN", range, .output_size = (size_t)size};
}

bergy_status bergy_webhdfs_read(bergy_bytes *out, bergy_webhdfs_file file, bergy_arena *arena,
                                int64_t offset, int64_t size, bergy_error *err)
{
    /* A range nearly always lies within its file, so the size is asked for only after a failure. */
    bergy_webhdfs_call call = open_range(file, arena, offset, size);
    if (size <= 0 || size > INT32_MAX || bergy_webhdfs_try(&call, err) != BERGY_OK) {
        bergy_io_file whole;
        BERGY_TRY(bergy_webhdfs_stat(&whole, file, arena, err));
        BERGY_TRY(bergy_io_check_range(&size, file.location, whole.size, offset, err));
        call = open_range(file, arena, offset, size);
        if (size > 0)
            BERGY_TRY(bergy_webhdfs_send(&call, err));
    }
    *out = size > 0 ? call.reply.body : bergy_bytes_of("");
    return BERGY_OK;
}

typedef struct listing {
    bergy_arena *arena;
    BERGY_VECTOR(bergy_webhdfs_file) folders; /* Those still to list. */
    bergy_map cursors; /* Those seen, so that a broken server cannot keep us going round. */
    bool is_unpaged;   /* The server has no LISTSTATUS_BATCH. */
    bergy_io_visitor visit;
    void *context;
} listing;

typedef struct page {
    const bergy_json *entries;
    bool has_more;
} page;

static bergy_status fail_listing(bergy_webhdfs_file folder, bergy_error *err)
{
    return bergy_fail(err, BERGY_IO, "WebHDFS sent a broken listing of \"%s\"", folder.location);
}

static bergy_status fetch_page(page *out, listing *self, bergy_webhdfs_file folder,
                               bergy_arena *arena, const char *after, bergy_error *err)
{
    bergy_webhdfs_call call = {folder, arena, "GET", "LISTSTATUS", .member = "FileStatuses"};
    if (!self->is_unpaged) {
        call.op = "LISTSTATUS_BATCH";
        call.member = "DirectoryListing";
    }
    /* If a key has a capital, the name node unescapes the values twice, and so skips files. */
    if (after)
        call.parameters =
            bergy_text_format(arena, "&startafter=%s", bergy_http_escape(arena, after, ""));
    BERGY_TRY(bergy_webhdfs_send(&call, err));
    const bergy_json *statuses = call.result;
    if (!self->is_unpaged) {
        const bergy_json *remaining = bergy_json_get(call.result, "remainingEntries");
        if (bergy_json_kind_of(remaining) != BERGY_JSON_INTEGER)
            return fail_listing(folder, err);
        out->has_more = bergy_json_as_int(remaining) > 0;
        statuses = bergy_json_get(bergy_json_get(call.result, "partialListing"), "FileStatuses");
    }
    out->entries = bergy_json_get(statuses, "FileStatus");
    return bergy_json_kind_of(out->entries) == BERGY_JSON_ARRAY ? BERGY_OK
                                                                : fail_listing(folder, err);
}

static bergy_status visit_entry(listing *self, bergy_webhdfs_file folder, bergy_arena *arena,
                                const bergy_json *status, bergy_error *err)
{
    const char *name = bergy_json_get_string(status, "pathSuffix");
    if (!name || !*name || strchr(name, '/') || bergy_text_equal(name, ".") ||
        bergy_text_equal(name, ".."))
        return fail_listing(folder, err);
    bergy_webhdfs_entry entry;
    BERGY_TRY(parse_entry(&entry, status, bergy_location_join(arena, folder.location, name), err));
    if (entry.kind == BERGY_WEBHDFS_FILE)
        return self->visit(&entry.file, self->context, err);
    if (entry.kind == BERGY_WEBHDFS_FOLDER) {
        folder.location = bergy_text_copy(self->arena, entry.file.location);
        folder.path = bergy_location_join(self->arena, folder.path, name);
        BERGY_PUSH(self->arena, &self->folders, folder);
    }
    return BERGY_OK;
}

/* `*after` is the name that the page follows, or NULL, and becomes that for the next page. */
static bergy_status list_page(const char **after, listing *self, bergy_webhdfs_file folder,
                              bergy_arena *arena, bergy_error *err)
{
    page found = {0};
    bergy_status status = fetch_page(&found, self, folder, arena, *after, err);
    if (status == BERGY_UNSUPPORTED && !self->is_unpaged && !*after) {
        self->is_unpaged = true;
        status = fetch_page(&found, self, folder, arena, NULL, err);
    }
    *after = NULL;
    if (status != BERGY_OK)
        return status == BERGY_NOT_FOUND ? BERGY_OK : status;

    const char *last = NULL;
    for (size_t i = 0; i < bergy_json_size(found.entries); i++) {
        BERGY_TRY(visit_entry(self, folder, arena, bergy_json_at(found.entries, i), err));
        last = bergy_json_get_string(bergy_json_at(found.entries, i), "pathSuffix");
    }
    if (!found.has_more)
        return BERGY_OK;
    if (!last ||
        !bergy_map_put(&self->cursors,
                       bergy_bytes_of(bergy_location_join(arena, folder.path, last)), NULL))
        return fail_listing(folder, err);
    *after = bergy_text_copy(self->arena, last);
    return BERGY_OK;
}

bergy_status bergy_webhdfs_list(bergy_webhdfs_file folder, bergy_arena *scratch,
                                bergy_io_visitor visit, void *context, bergy_error *err)
{
    listing self = {scratch, .cursors.arena = scratch, .visit = visit, .context = context};
    /* The listing of a file is that file, which some servers name as if it were inside itself. */
    bergy_webhdfs_entry top;
    BERGY_TRY(bergy_webhdfs_inspect(&top, folder, scratch, err));
    if (top.kind == BERGY_WEBHDFS_FOLDER)
        BERGY_PUSH(scratch, &self.folders, folder);
    while (self.folders.count > 0) {
        bergy_webhdfs_file next = self.folders.items[--self.folders.count];
        const char *after = NULL;
        do {
            bergy_arena arena;
            bergy_arena_init(&arena);
            bergy_status status = list_page(&after, &self, next, &arena, err);
            bergy_arena_release(&arena);
            BERGY_TRY(status);
        } while (after);
    }
    return BERGY_OK;
}
