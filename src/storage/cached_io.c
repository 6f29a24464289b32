#include "storage/cached_io.h"

#include "base/text.h"
#include "storage/cache.h"
#include "storage/meter.h"

typedef struct cached_io {
    bergy_io io;
    bergy_io *inner;
    const char *owner;
} cached_io;

static bool read_copy(bergy_bytes *out, bergy_arena *arena, bergy_cache *cache,
                      bergy_arena *scratch, const char *key)
{
    bergy_cached copy;
    bergy_error ignored;
    if (!bergy_cache_find(&copy, cache, scratch, key) || copy.ranges.count != 1)
        return false;
    bergy_range held = copy.ranges.items[0];
    return held.start == 0 && held.end == copy.size && bergy_cache_pin(cache, &copy) &&
           bergy_io_read(out, bergy_io_local(), arena, copy.path, &ignored) == BERGY_OK;
}

static bergy_status keep_copy(bergy_cache *cache, const char *key, bergy_bytes bytes,
                              bergy_error *err)
{
    bergy_range all = {0, (int64_t)bytes.size};
    bergy_ranges wanted = {&all, 1};
    bergy_cached copy;
    BERGY_TRY(bergy_cache_reserve(&copy, cache, key, all.end, &wanted, err));
    BERGY_TRY(bergy_cache_write(&copy, 0, bytes, err));
    return bergy_cache_record(&copy, &wanted, err);
}

static bergy_status read_whole(bergy_bytes *out, const cached_io *self, bergy_arena *arena,
                               bergy_arena *scratch, const char *location, bergy_error *err)
{
    const char *url;
    bergy_cache *cache;
    bergy_error ignored;
    if (bergy_io_local_path(&url, self->inner, scratch, location, &ignored) != BERGY_OK ||
        url[0] == '/' || bergy_cache_open(&cache, scratch, &ignored) != BERGY_OK)
        return bergy_io_read(out, self->inner, arena, location, err);

    const char *key = bergy_text_format(scratch, "whole %s %s", self->owner, url);
    bool is_cached = read_copy(out, arena, cache, scratch, key);
    bergy_lookups_count(&bergy_read_cache_lookups, is_cached);
    if (is_cached)
        return BERGY_OK;
    BERGY_TRY(bergy_io_read(out, self->inner, arena, location, err));
    if (out->size > 0)
        (void)keep_copy(cache, key, *out, &ignored);
    return BERGY_OK;
}

static bergy_status cached_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                                const char *location, int64_t offset, int64_t size,
                                bergy_error *err)
{
    const cached_io *self = (const cached_io *)io;
    if (offset != 0 || size != BERGY_IO_REST)
        return self->inner->ops->read(out, self->inner, arena, location, offset, size, err);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = read_whole(out, self, arena, &scratch, location, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status cached_stat(bergy_io_file *out, bergy_io *io, const char *location,
                                bergy_error *err)
{
    return bergy_io_stat(out, ((const cached_io *)io)->inner, location, err);
}

bergy_io *bergy_io_cached(bergy_arena *arena, bergy_io *inner, const char *owner)
{
    static const bergy_io_ops ops = {.read = cached_read, .stat = cached_stat};
    cached_io *self = BERGY_NEW(arena, cached_io);
    *self = (cached_io){{&ops}, inner, bergy_text_copy(arena, owner)};
    return &self->io;
}
