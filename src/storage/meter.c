#include "storage/meter.h"

#include <sys/stat.h>

bergy_io_meter bergy_io_meters[] = {
    [BERGY_SCHEME_OTHER] = {.backend = "local"},
    [BERGY_SCHEME_S3] = {.backend = "s3"},
    [BERGY_SCHEME_HDFS] = {.backend = "hdfs"},
};

bergy_lookups bergy_read_cache_lookups;

typedef struct metered_io {
    bergy_io io;
    bergy_io *inner;
    bergy_io_meter *meter;
} metered_io;

static void count_call(const metered_io *self, bergy_io_call call, bool has_failed)
{
    bergy_counter_add(&self->meter->calls[call], 1);
    if (has_failed)
        bergy_counter_add(&self->meter->errors[call], 1);
}

static bergy_status count_write(const metered_io *self, bergy_status status, uint64_t size)
{
    count_call(self, BERGY_IO_CALL_WRITE, status != BERGY_OK);
    if (status == BERGY_OK)
        bergy_counter_add(&self->meter->written_bytes, size);
    return status;
}

static bergy_status metered_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                                 const char *location, int64_t offset, int64_t size,
                                 bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    bergy_status status =
        self->inner->ops->read(out, self->inner, arena, location, offset, size, err);
    count_call(self, BERGY_IO_CALL_READ, status != BERGY_OK);
    if (status == BERGY_OK)
        bergy_counter_add(&self->meter->read_bytes, out->size);
    return status;
}

/* That a file is absent is an answer to this call. */
static bergy_status metered_stat(bergy_io_file *out, bergy_io *io, const char *location,
                                 bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    bergy_status status = bergy_io_stat(out, self->inner, location, err);
    count_call(self, BERGY_IO_CALL_STAT, status != BERGY_OK && status != BERGY_NOT_FOUND);
    return status;
}

static bergy_status metered_create(bergy_io *io, const char *location, bergy_bytes contents,
                                   bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    return count_write(self, bergy_io_create(self->inner, location, contents, err), contents.size);
}

static bergy_status metered_publish(bergy_io *io, const char *path, const char *location,
                                    bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    struct stat facts;
    uint64_t size = stat(path, &facts) == 0 ? (uint64_t)facts.st_size : 0;
    return count_write(self, bergy_io_publish(self->inner, path, location, err), size);
}

typedef struct listing {
    bergy_io_visitor visit;
    void *context;
    bool was_ended; /* By the visitor, which is no fault of the store. */
} listing;

static bergy_status pass_on(const bergy_io_file *file, void *context, bergy_error *err)
{
    listing *self = context;
    bergy_status status = self->visit(file, self->context, err);
    self->was_ended = status != BERGY_OK;
    return status;
}

static bergy_status metered_list(bergy_io *io, const char *folder, bergy_io_visitor visit,
                                 void *context, bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    listing files = {visit, context, false};
    bergy_status status = bergy_io_list(self->inner, folder, pass_on, &files, err);
    count_call(self, BERGY_IO_CALL_LIST, status != BERGY_OK && !files.was_ended);
    return status;
}

static bergy_status metered_remove(bergy_io *io, const char *location, bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    bergy_status status = bergy_io_remove(self->inner, location, err);
    count_call(self, BERGY_IO_CALL_REMOVE, status != BERGY_OK);
    return status;
}

static bergy_status metered_remove_all(bergy_io *io, const char *const *locations, size_t count,
                                       bergy_error *err)
{
    const metered_io *self = (const metered_io *)io;
    bergy_status status = bergy_io_remove_all(self->inner, locations, count, err);
    count_call(self, BERGY_IO_CALL_REMOVE, status != BERGY_OK);
    return status;
}

static bergy_status metered_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                       const char *location, bergy_error *err)
{
    return bergy_io_local_path(out, ((const metered_io *)io)->inner, arena, location, err);
}

static bergy_status metered_stage(const char **out, bergy_io *io, bergy_arena *arena,
                                  const char *location, bergy_error *err)
{
    return bergy_io_stage(out, ((const metered_io *)io)->inner, arena, location, err);
}

bergy_io *bergy_io_metered(bergy_arena *arena, bergy_io *inner, bergy_io_meter *meter)
{
    static const bergy_io_ops ops = {
        .read = metered_read,
        .stat = metered_stat,
        .create = metered_create,
        .list = metered_list,
        .remove = metered_remove,
        .local_path = metered_local_path,
        .stage = metered_stage,
        .publish = metered_publish,
        .remove_all = metered_remove_all,
    };
    metered_io *self = BERGY_NEW(arena, metered_io);
    *self = (metered_io){{&ops}, inner, meter};
    return &self->io;
}
