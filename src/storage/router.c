#include "storage/router.h"

typedef struct router {
    bergy_io io;
    bergy_io_chooser choose;
    void *context;
} router;

static bergy_status route(bergy_io **io, const char *location, bergy_error *err)
{
    const router *self = (const router *)*io;
    return self->choose(io, location, self->context, err);
}

static bergy_status route_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                               const char *location, int64_t offset, int64_t size, bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return io->ops->read(out, io, arena, location, offset, size, err);
}

static bergy_status route_stat(bergy_io_file *out, bergy_io *io, const char *location,
                               bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return bergy_io_stat(out, io, location, err);
}

static bergy_status route_create(bergy_io *io, const char *location, bergy_bytes contents,
                                 bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return bergy_io_create(io, location, contents, err);
}

static bergy_status route_list(bergy_io *io, const char *folder, bergy_io_visitor visit,
                               void *context, bergy_error *err)
{
    BERGY_TRY(route(&io, folder, err));
    return bergy_io_list(io, folder, visit, context, err);
}

static bergy_status route_remove(bergy_io *io, const char *location, bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return bergy_io_remove(io, location, err);
}

static bergy_status route_remove_all(bergy_io *io, const char *const *locations, size_t count,
                                     bergy_error *err)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        bergy_io *backend = io;
        BERGY_TRY(route(&backend, locations[start], err));
        for (end++; end < count; end++) {
            bergy_io *next = io;
            if (route(&next, locations[end], err) != BERGY_OK || next != backend)
                break;
        }
        BERGY_TRY(bergy_io_remove_all(backend, locations + start, end - start, err));
    }
    return BERGY_OK;
}

static bergy_status route_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                     const char *location, bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return bergy_io_local_path(out, io, arena, location, err);
}

static bergy_status route_stage(const char **out, bergy_io *io, bergy_arena *arena,
                                const char *location, bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return bergy_io_stage(out, io, arena, location, err);
}

static bergy_status route_publish(bergy_io *io, const char *path, const char *location,
                                  bergy_error *err)
{
    BERGY_TRY(route(&io, location, err));
    return bergy_io_publish(io, path, location, err);
}

bergy_io *bergy_io_router(bergy_arena *arena, bergy_io_chooser choose, void *context)
{
    static const bergy_io_ops ops = {
        .read = route_read,
        .stat = route_stat,
        .create = route_create,
        .list = route_list,
        .remove = route_remove,
        .local_path = route_local_path,
        .stage = route_stage,
        .publish = route_publish,
        .remove_all = route_remove_all,
    };
    router *self = BERGY_NEW(arena, router);
    *self = (router){{&ops}, choose, context};
    return &self->io;
}
