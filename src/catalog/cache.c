#include "catalog/cache.h"

#include <string.h>

#include "base/lru.h"
#include "catalog/meter.h"
#include "storage/cached_io.h"
#include "storage/location.h"
#include "table/metadata_file.h"

enum {
    /* JSON that is parsed into a tree takes about this many times the bytes of its text. */
    TREE_FACTOR = 20,
    /* Printed tables have a third of the capacity, and none takes over a 32nd of that. */
    PRINTED_SHARE = 3,
    ONE_PRINTED_SHARE = 32,
};

struct bergy_cache {
    bergy_io *io;
    bergy_lru *parsed;  /* Of bergy_contents. */
    bergy_lru *printed; /* Of bergy_printed_table. */
    size_t printed_size_max;
};

bergy_cache *bergy_cache_new(bergy_arena *arena, bergy_io *io, size_t capacity)
{
    bergy_cache *cache = BERGY_NEW(arena, bergy_cache);
    size_t for_printed = capacity / PRINTED_SHARE;
    cache->io = io;
    cache->parsed = bergy_lru_new(arena, capacity - for_printed);
    cache->printed = bergy_lru_new(arena, for_printed);
    cache->printed_size_max = for_printed / ONE_PRINTED_SHARE;
    return cache;
}

bergy_status bergy_contents_read(bergy_contents *out, size_t *size, bergy_arena *arena,
                                 bergy_io *io, const bergy_object *object, bergy_error *err)
{
    const char *location = object->metadata_location;
    bergy_bytes text = {0};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    *out = (bergy_contents){0};
    bergy_status status = bergy_metadata_file_read_text(&text, &scratch, io, location, err);
    if (status == BERGY_OK) {
        status = object->kind == BERGY_OBJECT_VIEW
                     ? bergy_view_parse(&out->view, arena, text, location, err)
                     : bergy_metadata_parse(&out->table, arena, text, location, err);
        if (status != BERGY_OK && !strstr(err->message, location))
            status = bergy_wrap(err, "reading \"%s\"", location);
    }
    *size = text.size;
    bergy_arena_release(&scratch);
    return status;
}

/* People delete local files by hand, and a table must not seem sound after that. */
static bergy_status check_still_there(bergy_io *io, const char *location, bergy_error *err)
{
    const char *path;
    bergy_io_file file;
    if (bergy_location_to_path(&path, location, err) != BERGY_OK)
        return BERGY_OK;
    return bergy_io_stat(&file, io, location, err);
}

/* A table's history stays text, so only the rest of its file becomes a tree. */
static size_t estimate_memory(const bergy_contents *contents, size_t file_size)
{
    size_t parsed = contents->table ? contents->table->document_text.size : file_size;
    return file_size + TREE_FACTOR * parsed;
}

static bergy_status read_contents(bergy_contents *out, size_t *size, bergy_arena *arena,
                                  bergy_io *io, const bergy_object *object, bool is_current,
                                  bergy_error *err)
{
    bergy_io *first = is_current ? bergy_io_cached(arena, io, object->id) : io;
    bergy_status status = bergy_contents_read(out, size, arena, first, object, err);
    if (status == BERGY_CORRUPT && is_current)
        status = bergy_contents_read(out, size, arena, io, object, err);
    if (status == BERGY_OK && out->table)
        out->table = bergy_metadata_keep_text(arena, out->table);
    return status;
}

static bergy_status read_and_keep(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                                  const bergy_object *object, bool is_current, bergy_error *err)
{
    size_t size;
    bergy_arena memory;
    bergy_arena_init(&memory);
    bergy_contents *contents = BERGY_NEW(&memory, bergy_contents);
    bergy_status status =
        read_contents(contents, &size, &memory, cache->io, object, is_current, err);
    if (status == BERGY_OK) {
        bergy_lru_put(cache->parsed, arena, object->metadata_location, contents, &memory,
                      estimate_memory(contents, size));
        *out = *contents;
    }
    bergy_arena_release(&memory);
    return status;
}

static bergy_status load(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                         const bergy_object *object, bool is_current, bergy_error *err)
{
    const bergy_contents *kept = bergy_lru_get(cache->parsed, arena, object->metadata_location);
    bool is_cached = kept && (kept->view != NULL) == (object->kind == BERGY_OBJECT_VIEW);
    bergy_lookups_count(&bergy_metadata_cache_lookups, is_cached);
    if (!is_cached)
        return read_and_keep(out, cache, arena, object, is_current, err);
    BERGY_TRY(check_still_there(cache->io, object->metadata_location, err));
    *out = *kept;
    return BERGY_OK;
}

bergy_status bergy_cache_load(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                              const bergy_object *object, bergy_error *err)
{
    return load(out, cache, arena, object, false, err);
}

bergy_status bergy_cache_load_current(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                                      const bergy_object *object, bergy_error *err)
{
    return load(out, cache, arena, object, true, err);
}

const bergy_printed_table *bergy_cache_find_printed(bergy_cache *cache, bergy_arena *arena,
                                                    const char *file)
{
    bergy_error ignored;
    const bergy_printed_table *kept = bergy_lru_get(cache->printed, arena, file);
    if (!kept || check_still_there(cache->io, file, &ignored) != BERGY_OK)
        return NULL;
    bergy_lookups_count(&bergy_metadata_cache_lookups, true);
    return kept;
}

static const char *place_text(char **room, const char *text)
{
    if (!text)
        return NULL;
    const char *copy = *room;
    *room = stpcpy(*room, text) + 1;
    return copy;
}

/* In one allocation, since an arena's spare room would be as large as the usual table. */
void bergy_cache_keep_printed(bergy_cache *cache, const char *file,
                              const bergy_printed_table *table)
{
    size_t names_size = strlen(table->location) + 1 + (table->uuid ? strlen(table->uuid) + 1 : 0);
    size_t size = sizeof *table + table->json.size + names_size;
    if (size > cache->printed_size_max)
        return;
    bergy_arena memory;
    bergy_arena scratch;
    bergy_arena_init(&memory);
    bergy_arena_init(&scratch);
    bergy_printed_table *copy = bergy_arena_alloc(&memory, 1, size);
    char *room = (char *)(copy + 1);
    copy->location = place_text(&room, table->location);
    copy->uuid = place_text(&room, table->uuid);
    copy->json = (bergy_bytes){memcpy(room, table->json.data, table->json.size), table->json.size};
    bergy_lru_put(cache->printed, &scratch, file, copy, &memory,
                  size > BERGY_ARENA_SIZE_MIN ? size : BERGY_ARENA_SIZE_MIN);
    bergy_arena_release(&scratch);
}

void bergy_cache_replace(bergy_cache *cache, const char *previous, const bergy_metadata *metadata,
                         size_t size)
{
    if (previous) {
        bergy_lru_remove(cache->parsed, previous);
        bergy_lru_remove(cache->printed, previous);
    }
    bergy_arena memory;
    bergy_arena scratch;
    bergy_arena_init(&memory);
    bergy_arena_init(&scratch);
    bergy_contents *contents = BERGY_NEW(&memory, bergy_contents);
    contents->table = bergy_metadata_copy(&memory, metadata);
    bergy_lru_put(cache->parsed, &scratch, metadata->file, contents, &memory,
                  estimate_memory(contents, size));
    bergy_arena_release(&scratch);
}
