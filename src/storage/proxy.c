#include "storage/proxy.h"

#include <string.h>

#include "storage/location.h"

typedef struct proxy {
    bergy_io io;
    bergy_io *inner;
    bergy_io_hooks hooks;
} proxy;

/* One call on its way through. */
typedef struct passage {
    const proxy *proxy;
    bergy_io_call call;
    const char *location;
    const char *mapped;
    bergy_arena scratch;
    bergy_status status;
    bergy_io_visitor visit;
    void *visit_context;
} passage;

/* True if the call may go on. */
static bool enter(passage *pass, bergy_io *io, bergy_io_call call, const char *location,
                  bergy_error *err)
{
    *pass = (passage){.proxy = (proxy *)io, .call = call, .location = location, .mapped = location};
    bergy_arena_init(&pass->scratch);
    const bergy_io_hooks *hooks = &pass->proxy->hooks;
    if (hooks->before)
        pass->status = hooks->before(&pass->mapped, call, &pass->scratch, hooks->context, err);
    return pass->status == BERGY_OK;
}

static bergy_status leave(passage *pass, bergy_error *err)
{
    const bergy_io_hooks *hooks = &pass->proxy->hooks;
    bergy_arena_release(&pass->scratch);
    if (pass->status != BERGY_OK || !hooks->after)
        return pass->status;
    return hooks->after(pass->location, pass->call, hooks->context, err);
}

static bergy_status proxy_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                               const char *location, int64_t offset, int64_t size, bergy_error *err)
{
    passage pass;
    bergy_io *inner = ((proxy *)io)->inner;
    if (enter(&pass, io, BERGY_IO_CALL_READ, location, err))
        pass.status = inner->ops->read(out, inner, arena, pass.mapped, offset, size, err);
    return leave(&pass, err);
}

static bergy_status proxy_stat(bergy_io_file *out, bergy_io *io, const char *location,
                               bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_STAT, location, err))
        pass.status = bergy_io_stat(out, pass.proxy->inner, pass.mapped, err);
    out->location = location;
    return leave(&pass, err);
}

static bergy_status proxy_create(bergy_io *io, const char *location, bergy_bytes contents,
                                 bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_CREATE, location, err))
        pass.status = bergy_io_create(pass.proxy->inner, pass.mapped, contents, err);
    return leave(&pass, err);
}

static bergy_status visit_mapped(const bergy_io_file *file, void *context, bergy_error *err)
{
    const passage *pass = context;
    size_t folder_size = strlen(pass->mapped);
    while (folder_size > 0 && pass->mapped[folder_size - 1] == '/')
        folder_size--;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_io_file seen = *file;
    seen.location = bergy_location_join(&scratch, pass->location, file->location + folder_size);
    bergy_status status = pass->visit(&seen, pass->visit_context, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status proxy_list(bergy_io *io, const char *folder, bergy_io_visitor visit,
                               void *context, bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_LIST, folder, err)) {
        pass.visit = visit;
        pass.visit_context = context;
        pass.status = bergy_io_list(pass.proxy->inner, pass.mapped, visit_mapped, &pass, err);
    }
    return leave(&pass, err);
}

static bergy_status proxy_remove(bergy_io *io, const char *location, bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_REMOVE, location, err))
        pass.status = bergy_io_remove(pass.proxy->inner, pass.mapped, err);
    return leave(&pass, err);
}

static bergy_status proxy_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                     const char *location, bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_LOCAL_PATH, location, err))
        pass.status = bergy_io_local_path(out, pass.proxy->inner, arena, pass.mapped, err);
    return leave(&pass, err);
}

static bergy_status proxy_stage(const char **out, bergy_io *io, bergy_arena *arena,
                                const char *location, bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_STAGE, location, err))
        pass.status = bergy_io_stage(out, pass.proxy->inner, arena, pass.mapped, err);
    return leave(&pass, err);
}

static bergy_status proxy_publish(bergy_io *io, const char *path, const char *location,
                                  bergy_error *err)
{
    passage pass;
    if (enter(&pass, io, BERGY_IO_CALL_PUBLISH, location, err))
        pass.status = bergy_io_publish(pass.proxy->inner, path, pass.mapped, err);
    return leave(&pass, err);
}

bergy_io *bergy_io_proxy(bergy_arena *arena, bergy_io *inner, bergy_io_hooks hooks)
{
    static const bergy_io_ops ops = {
        .read = proxy_read,
        .stat = proxy_stat,
        .create = proxy_create,
        .list = proxy_list,
        .remove = proxy_remove,
        .local_path = proxy_local_path,
        .stage = proxy_stage,
        .publish = proxy_publish,
    };
    proxy *made = BERGY_NEW(arena, proxy);
    *made = (proxy){{&ops}, inner, hooks};
    return &made->io;
}
