#include "storage/storage.h"

#include <pthread.h>

#include "base/json_field.h"
#include "base/text.h"
#include "storage/location.h"
#include "storage/meter.h"
#include "storage/router.h"
#include "storage/s3/s3.h"
#include "storage/webhdfs/webhdfs.h"

static const struct {
    bergy_scheme scheme;
    bergy_status (*open)(bergy_io **out, bergy_arena *arena, const bergy_json *settings,
                         bergy_error *err);
} BACKENDS[] = {
    {BERGY_SCHEME_S3, bergy_s3_open},
    {BERGY_SCHEME_HDFS, bergy_webhdfs_open},
};

static const char *const SETTINGS[] = {
    "client.region",
    "s3.access-key-id",
    "s3.anonymous",
    "s3.ca-file",
    "s3.endpoint",
    "s3.external-endpoint",
    "s3.instance-metadata-endpoint",
    "s3.multipart.part-size-bytes",
    "s3.path-style-access",
    "s3.profile",
    "s3.region",
    "s3.retry.num-retries",
    "s3.secret-access-key",
    "s3.session-token",
    "webhdfs.ca-file",
    "webhdfs.delegation-token",
    "webhdfs.retry.num-retries",
    "webhdfs.user",
};

typedef struct storage {
    const bergy_json *settings;
    bergy_io *local;
    pthread_mutex_t lock; /* Guards what follows. */
    bergy_arena arena;
    bergy_io *opened[BERGY_COUNT(BACKENDS)];
} storage;

static bergy_status open_backend(storage *self, size_t index, bergy_error *err)
{
    bergy_io *backend;
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_status status = BACKENDS[index].open(&backend, &arena, self->settings, err);
    if (status == BERGY_OK) {
        self->opened[index] =
            bergy_io_metered(&arena, backend, &bergy_io_meters[BACKENDS[index].scheme]);
        bergy_arena_adopt(&self->arena, &arena);
    }
    bergy_arena_release(&arena);
    return status;
}

/* Local storage refuses an unknown scheme by name. */
static bergy_status route(bergy_io **io, const char *location, void *context, bergy_error *err)
{
    storage *self = context;
    bergy_scheme scheme = bergy_location_scheme(location);
    bergy_status status = BERGY_OK;
    *io = self->local;
    for (size_t i = 0; i < BERGY_COUNT(BACKENDS); i++) {
        if (BACKENDS[i].scheme != scheme)
            continue;
        pthread_mutex_lock(&self->lock);
        if (!self->opened[i])
            status = open_backend(self, i, err);
        *io = self->opened[i];
        pthread_mutex_unlock(&self->lock);
    }
    return status;
}

static void close_storage(void *resource)
{
    storage *self = resource;
    bergy_arena_release(&self->arena);
    pthread_mutex_destroy(&self->lock);
}

bergy_io *bergy_storage_new(bergy_arena *arena, const bergy_json *settings)
{
    storage *self = BERGY_NEW(arena, storage);
    self->settings = bergy_json_copy(arena, settings);
    self->local = bergy_io_metered(arena, bergy_io_local(), &bergy_io_meters[BERGY_SCHEME_OTHER]);
    pthread_mutex_init(&self->lock, NULL);
    bergy_arena_init(&self->arena);
    bergy_arena_defer(arena, close_storage, self);
    return bergy_io_router(arena, route, self);
}

bergy_status bergy_storage_check_settings(const bergy_json *settings, bergy_error *err)
{
    bergy_json_keys known = {SETTINGS, BERGY_COUNT(SETTINGS), "storage setting",
                             BERGY_WEBHDFS_ENDPOINT};
    return bergy_json_check_keys(settings, known, err);
}
