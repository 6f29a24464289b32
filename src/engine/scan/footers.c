#include "engine/scan/footers.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/parallel.h"

enum {
    GUESS_SIZE = 8 * 1024, /* Enough for most small files' footers, which then take one read. */
    FILES_PER_THREAD = 32, /* Fewer are not worth starting one. */
};

/* Many files share a schema, of which each thread keeps one copy. */
typedef struct worker {
    bergy_arena arena;
    bergy_map schemas;
} worker;

typedef struct reader {
    const bergy_file_request *request;
    const bergy_sources *sources;
    bergy_parquet_outline *outlines;
    worker *workers;
} reader;

static bergy_bytes last_bytes(bergy_bytes bytes, size_t size)
{
    return size < bytes.size ? (bergy_bytes){bytes.data + bytes.size - size, size} : bytes;
}

bergy_status bergy_footer_read_end(bergy_bytes *out, bergy_bytes *end, bergy_arena *arena,
                                   bergy_io *io, const char *location, int64_t file_size,
                                   int64_t guess, bergy_error *err)
{
    guess = file_size < guess ? file_size : guess;
    BERGY_TRY(bergy_io_read_range(end, io, arena, location, file_size - guess, guess, err));
    size_t size;
    BERGY_TRY(bergy_parquet_footer_size(&size, last_bytes(*end, BERGY_PARQUET_TAIL_SIZE), file_size,
                                        err));
    int64_t needed = (int64_t)size + BERGY_PARQUET_TAIL_SIZE;
    if (needed > guess)
        BERGY_TRY(bergy_io_read_range(end, io, arena, location, file_size - needed, needed, err));
    *out = (bergy_bytes){last_bytes(*end, (size_t)needed).data, size};
    return BERGY_OK;
}

/* Some writers record a wrong size in the manifest, so it is not used. */
static bergy_status read_outline(bergy_parquet_outline *out, bergy_arena *arena, const char *path,
                                 bergy_error *err)
{
    bergy_io *io = bergy_io_local();
    bergy_io_file file;
    bergy_bytes footer;
    bergy_bytes end;
    BERGY_TRY(bergy_io_stat(&file, io, path, err));
    BERGY_TRY(bergy_footer_read_end(&footer, &end, arena, io, path, file.size, GUESS_SIZE, err));
    return bergy_parquet_outline_decode(out, footer, err);
}

static bergy_bytes keep_schema(worker *self, bergy_bytes schema)
{
    uint8_t *copy = bergy_map_get(&self->schemas, schema);
    if (!copy) {
        copy = bergy_arena_copy(&self->arena, schema.data, schema.size);
        bergy_map_put(&self->schemas, schema, copy);
    }
    return (bergy_bytes){copy, schema.size};
}

/* Some tables count too few rows in a delete file. Nothing relies on that count. */
bergy_status bergy_footer_check_count(const bergy_data_file *file, int64_t row_count,
                                      bergy_error *err)
{
    if (file->content == BERGY_CONTENT_DATA ? row_count == file->record_count
                                            : row_count >= file->record_count)
        return BERGY_OK;
    return bergy_fail(err, BERGY_CORRUPT,
                      "it has %" PRId64 " rows, but its manifest records %" PRId64, row_count,
                      file->record_count);
}

static bergy_status read_one(size_t index, size_t thread, void *context, bergy_error *err)
{
    const reader *self = context;
    BERGY_TRY(bergy_engine_check_interrupt(self->request->engine, err));
    const bergy_data_file *file = &self->sources->local.items[index]->file;
    bergy_parquet_outline *outline = &self->outlines[index];
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = read_outline(outline, &scratch, self->sources->paths.items[index], err);
    if (status == BERGY_OK)
        outline->schema = keep_schema(&self->workers[thread], outline->schema);
    bergy_arena_release(&scratch);
    if (status == BERGY_OK)
        status = bergy_footer_check_count(file, outline->row_count, err);
    if (status != BERGY_OK)
        return bergy_wrap(err, "reading %s \"%s\"", self->request->kind, file->path);
    return BERGY_OK;
}

bergy_status bergy_footers_read(const bergy_parquet_outline **out, bergy_arena *arena,
                                const bergy_file_request *request, const bergy_sources *sources,
                                bergy_error *err)
{
    const bergy_task_list *tasks = &sources->local;
    size_t threads = 1 + tasks->count / FILES_PER_THREAD;
    if (threads > bergy_parallel_cores())
        threads = bergy_parallel_cores();
    reader self = {request, sources, BERGY_NEW_ARRAY(arena, bergy_parquet_outline, tasks->count),
                   BERGY_NEW_ARRAY(arena, worker, threads)};
    for (size_t i = 0; i < threads; i++) {
        bergy_arena_init(&self.workers[i].arena);
        self.workers[i].schemas.arena = &self.workers[i].arena;
    }
    bergy_status status = bergy_parallel_run(tasks->count, threads, read_one, &self, err);
    for (size_t i = 0; i < threads; i++)
        bergy_arena_adopt(arena, &self.workers[i].arena);
    *out = self.outlines;
    return status;
}
