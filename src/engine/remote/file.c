#include "engine/remote/file.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "engine/remote/pieces.h"
#include "engine/scan/footers.h"
#include "storage/meter.h"

enum {
    GUESS_SIZE = 32 * 1024, /* Enough for most footers, and for the whole of a small file. */
    REQUEST_SIZE_MAX = 4 * 1024 * 1024,
    REQUESTS_AT_ONCE = 4, /* For one piece. */
    /* One request takes in a gap if that is tiny, or wastes at most this share of it. */
    GAP_SIZE = 1024,
    WASTE_SHARE = 8,
};

/* A file never changes, but another table may later have one of the same name. */
static bergy_status find_key(bergy_remote_file *file, bergy_arena *arena, bergy_error *err)
{
    const bergy_data_file *data = &file->task->file;
    const char *uuid = file->request->table_uuid;
    const char *url;
    BERGY_TRY(bergy_io_local_path(&url, file->request->io, arena, data->path, err));
    file->key = bergy_text_format(arena, "%s %" PRId64 " %" PRId64 " %" PRId64 " %s",
                                  uuid ? uuid : "", file->task->file_sequence_number,
                                  data->size_bytes, data->record_count, url);
    return BERGY_OK;
}

static bergy_status plan(bergy_remote_file *file, bergy_arena *arena, bergy_bytes footer,
                         const bergy_name_mapping *mapping, bool starts_small, bergy_error *err)
{
    bergy_parquet_outline outline;
    bergy_parquet_node root;
    BERGY_TRY(bergy_parquet_outline_decode(&outline, footer, err));
    BERGY_TRY(bergy_footer_check_count(&file->task->file, outline.row_count, err));
    BERGY_TRY(bergy_parquet_schema_decode(&root, arena, &outline, err));
    bergy_projection_request asked = {file->request->schema, &root, file->task->spec, mapping};
    BERGY_TRY(bergy_projection_make(&file->projection, arena, &asked, err));
    return bergy_pieces_plan(file, arena, footer, &root, starts_small, err);
}

/* A copy's last range, if it reaches the end, holds the whole footer: every piece has that. */
static bool read_cached_footer(bergy_bytes *out, bergy_remote_file *file, bergy_arena *arena,
                               const bergy_cached *copy)
{
    if (copy->ranges.count == 0 || copy->ranges.items[copy->ranges.count - 1].end != copy->size)
        return false;
    bergy_range last = copy->ranges.items[copy->ranges.count - 1];
    bergy_error ignored;
    file->size = copy->size;
    if (bergy_footer_read_end(out, &file->end, arena, bergy_io_local(), copy->path, copy->size,
                              BERGY_PARQUET_TAIL_SIZE, &ignored) != BERGY_OK)
        return false;
    return (int64_t)file->end.size <= last.end - last.start;
}

bergy_status bergy_remote_file_open(bergy_remote_file *out, bergy_arena *arena,
                                    const bergy_file_request *request,
                                    const bergy_name_mapping *mapping, const bergy_task *task,
                                    bool starts_small, bergy_error *err)
{
    *out = (bergy_remote_file){request, task};
    BERGY_TRY(find_key(out, arena, err));
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_cache *cache;
    bergy_cached copy;
    bergy_bytes footer;
    bergy_status status = bergy_cache_open(&cache, &scratch, err);
    bool is_cached = status == BERGY_OK && bergy_cache_find(&copy, cache, &scratch, out->key) &&
                     read_cached_footer(&footer, out, arena, &copy);
    bergy_arena_release(&scratch);
    BERGY_TRY(status);
    if (!is_cached) {
        bergy_io_file facts;
        BERGY_TRY(bergy_io_stat(&facts, request->io, task->file.path, err));
        out->size = facts.size;
        BERGY_TRY(bergy_footer_read_end(&footer, &out->end, arena, request->io, task->file.path,
                                        out->size, GUESS_SIZE, err));
    }
    return plan(out, arena, footer, mapping, starts_small, err);
}

/* A fault is left for the fetching reader to meet and report. */
const char *bergy_remote_file_cached(bergy_cache *cache, bergy_arena *arena,
                                     const bergy_file_request *request,
                                     const bergy_name_mapping *mapping, const bergy_task *task)
{
    bergy_remote_file file = {request, task};
    bergy_cached copy;
    bergy_bytes footer;
    bergy_error ignored;
    if (find_key(&file, arena, &ignored) != BERGY_OK ||
        !bergy_cache_find(&copy, cache, arena, file.key) ||
        !read_cached_footer(&footer, &file, arena, &copy) ||
        plan(&file, arena, footer, mapping, false, &ignored) != BERGY_OK)
        return NULL;
    for (size_t i = 0; i < file.pieces.count; i++) {
        if (bergy_ranges_subtract(arena, &file.pieces.items[i].ranges, &copy.ranges).count > 0)
            return NULL;
    }
    if (!bergy_cache_pin(cache, &copy))
        return NULL;
    bergy_counter_add(&bergy_read_cache_lookups.hits, file.pieces.count);
    return copy.path;
}

typedef struct download {
    const bergy_remote_file *file;
    const bergy_ranges *missing;
    bergy_cached copy;
    bergy_ranges requests;
} download;

static bergy_ranges plan_requests(bergy_arena *arena, const bergy_ranges *missing)
{
    bergy_ranges requests = {0};
    for (size_t i = 0; i < missing->count;) {
        bergy_range span = missing->items[i++];
        for (int64_t waste = 0; i < missing->count; i++) {
            int64_t gap = missing->items[i].start - span.end;
            waste += gap;
            if (gap > GAP_SIZE && waste > (missing->items[i].end - span.start) / WASTE_SHARE)
                break;
            span.end = missing->items[i].end;
        }
        for (; span.end - span.start > REQUEST_SIZE_MAX; span.start += REQUEST_SIZE_MAX)
            BERGY_PUSH(arena, &requests, (bergy_range){span.start, span.start + REQUEST_SIZE_MAX});
        BERGY_PUSH(arena, &requests, span);
    }
    return requests;
}

/* The gaps have no room reserved, and are dropped. */
static bergy_status keep(const download *self, int64_t offset, bergy_bytes bytes, bergy_error *err)
{
    int64_t limit = offset + (int64_t)bytes.size;
    for (size_t i = 0; i < self->missing->count; i++) {
        bergy_range range = self->missing->items[i];
        int64_t start = range.start > offset ? range.start : offset;
        int64_t end = range.end < limit ? range.end : limit;
        if (start >= end)
            continue;
        bergy_bytes part = {bytes.data + (start - offset), (size_t)(end - start)};
        BERGY_TRY(bergy_cache_write(&self->copy, start, part, err));
    }
    return BERGY_OK;
}

static bergy_status run_request(size_t index, size_t thread, void *context, bergy_error *err)
{
    (void)thread;
    const download *self = context;
    const bergy_file_request *request = self->file->request;
    BERGY_TRY(bergy_engine_check_interrupt(request->engine, err));
    bergy_range range = self->requests.items[index];
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_bytes bytes;
    bergy_status status =
        bergy_io_read_range(&bytes, request->io, &scratch, self->file->task->file.path, range.start,
                            range.end - range.start, err);
    if (status == BERGY_OK)
        status = keep(self, range.start, bytes, err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_remote_file_fetch(const char **out, bergy_arena *arena,
                                     const bergy_remote_file *file, const bergy_piece *piece,
                                     bergy_error *err)
{
    bergy_cache *cache;
    download self = {file};
    BERGY_TRY(bergy_cache_open(&cache, arena, err));
    BERGY_TRY(bergy_cache_reserve(&self.copy, cache, file->key, file->size, &piece->ranges, err));
    *out = self.copy.path;
    bergy_ranges missing = bergy_ranges_subtract(arena, &piece->ranges, &self.copy.ranges);
    bergy_lookups_count(&bergy_read_cache_lookups, missing.count == 0);
    if (missing.count == 0)
        return BERGY_OK;
    self.missing = &missing;
    bergy_range end = {file->size - (int64_t)file->end.size, file->size};
    BERGY_TRY(keep(&self, end.start, file->end, err));
    bergy_ranges remote = bergy_ranges_subtract(arena, &missing, &(bergy_ranges){&end, 1});
    self.requests = plan_requests(arena, &remote);
    BERGY_TRY(bergy_parallel_run(self.requests.count, REQUESTS_AT_ONCE, run_request, &self, err));
    return bergy_cache_record(&self.copy, &missing, err);
}
