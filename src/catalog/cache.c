#include "catalog/cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/compress.h"
#include "catalog/meter.h"
#include "storage/cached_io.h"
#include "storage/location.h"
#include "table/metadata_file.h"

enum {
    BUCKET_COUNT = 1024,
    /* JSON that is parsed into a tree takes about this many times the bytes of its text. */
    TREE_FACTOR = 20
};

typedef struct entry {
    LIST_ENTRY(entry) in_bucket;
    TAILQ_ENTRY(entry) by_age;
    atomic_size_t holders; /* The cache, and each arena that loaded it. */
    bergy_arena arena;
    const char *location;
    size_t size; /* An estimate of its memory. */
    bergy_contents contents;
} entry;

LIST_HEAD(bucket, entry);

struct bergy_cache {
    bergy_io *io;
    size_t capacity;
    pthread_mutex_t lock; /* Guards what follows. */
    size_t size;
    TAILQ_HEAD(, entry) oldest_first;
    struct bucket buckets[BUCKET_COUNT];
};

static entry *new_entry(const char *location)
{
    entry *made = calloc(1, sizeof *made);
    if (!made)
        abort();
    atomic_init(&made->holders, 1);
    bergy_arena_init(&made->arena);
    made->location = bergy_text_copy(&made->arena, location);
    return made;
}

static void let_go(void *resource)
{
    entry *held = resource;
    if (atomic_fetch_sub(&held->holders, 1) > 1)
        return;
    bergy_arena_release(&held->arena);
    free(held);
}

static struct bucket *bucket_of(bergy_cache *cache, const char *location)
{
    return &cache->buckets[bergy_crc32(bergy_bytes_of(location)) % BUCKET_COUNT];
}

static entry *find_locked(bergy_cache *cache, const char *location)
{
    entry *found = LIST_FIRST(bucket_of(cache, location));
    while (found && strcmp(found->location, location) != 0)
        found = LIST_NEXT(found, in_bucket);
    return found;
}

static void evict_locked(bergy_cache *cache, entry *old)
{
    if (!old)
        return;
    LIST_REMOVE(old, in_bucket);
    TAILQ_REMOVE(&cache->oldest_first, old, by_age);
    cache->size -= old->size;
    let_go(old);
}

/* A table's history stays text, so only the rest of its file becomes a tree. */
static size_t estimate_memory(bergy_contents contents, size_t file_size)
{
    size_t parsed = contents.table ? contents.table->document_text.size : file_size;
    return file_size + TREE_FACTOR * parsed;
}

static void insert(bergy_cache *cache, entry *made, const char *previous)
{
    atomic_fetch_add(&made->holders, 1);
    pthread_mutex_lock(&cache->lock);
    evict_locked(cache, find_locked(cache, made->location));
    if (previous)
        evict_locked(cache, find_locked(cache, previous));
    while (!TAILQ_EMPTY(&cache->oldest_first) && cache->size + made->size > cache->capacity)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow the list's back links. */
        evict_locked(cache, TAILQ_FIRST(&cache->oldest_first));
    LIST_INSERT_HEAD(bucket_of(cache, made->location), made, in_bucket);
    TAILQ_INSERT_TAIL(&cache->oldest_first, made, by_age);
    cache->size += made->size;
    pthread_mutex_unlock(&cache->lock);
}

static entry *hold(bergy_cache *cache, const bergy_object *object)
{
    pthread_mutex_lock(&cache->lock);
    entry *found = find_locked(cache, object->metadata_location);
    if (found && (found->contents.view != NULL) != (object->kind == BERGY_OBJECT_VIEW))
        found = NULL;
    if (found) {
        atomic_fetch_add(&found->holders, 1);
        TAILQ_REMOVE(&cache->oldest_first, found, by_age);
        TAILQ_INSERT_TAIL(&cache->oldest_first, found, by_age);
    }
    pthread_mutex_unlock(&cache->lock);
    return found;
}

static void destroy(void *resource)
{
    bergy_cache *cache = resource;
    for (entry *old = TAILQ_FIRST(&cache->oldest_first); old;) {
        entry *next = TAILQ_NEXT(old, by_age);
        let_go(old);
        old = next;
    }
    pthread_mutex_destroy(&cache->lock);
}

bergy_cache *bergy_cache_new(bergy_arena *arena, bergy_io *io, size_t capacity)
{
    bergy_cache *cache = BERGY_NEW(arena, bergy_cache);
    cache->io = io;
    cache->capacity = capacity;
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->oldest_first);
    bergy_arena_defer(arena, destroy, cache);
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

static bergy_status read_entry(entry *held, bergy_io *io, const bergy_object *object,
                               bool is_current, bergy_error *err)
{
    bergy_arena *arena = &held->arena;
    bergy_io *first = is_current ? bergy_io_cached(arena, io, object->id) : io;
    size_t size;
    bergy_status status = bergy_contents_read(&held->contents, &size, arena, first, object, err);
    if (status == BERGY_CORRUPT && is_current)
        status = bergy_contents_read(&held->contents, &size, arena, io, object, err);
    BERGY_TRY(status);
    if (held->contents.table)
        held->contents.table = bergy_metadata_keep_text(arena, held->contents.table);
    held->size = estimate_memory(held->contents, size);
    return BERGY_OK;
}

static bergy_status load(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                         const bergy_object *object, bool is_current, bergy_error *err)
{
    entry *held = hold(cache, object);
    bool is_cached = held != NULL;
    bergy_lookups_count(&bergy_metadata_cache_lookups, is_cached);
    if (!is_cached)
        held = new_entry(object->metadata_location);
    bergy_arena_defer(arena, let_go, held);
    if (is_cached) {
        BERGY_TRY(check_still_there(cache->io, held->location, err));
    } else {
        BERGY_TRY(read_entry(held, cache->io, object, is_current, err));
        insert(cache, held, NULL);
    }
    *out = held->contents;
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

void bergy_cache_replace(bergy_cache *cache, const char *previous, const bergy_metadata *metadata,
                         size_t size)
{
    entry *made = new_entry(metadata->file);
    made->contents.table = bergy_metadata_copy(&made->arena, metadata);
    made->size = estimate_memory(made->contents, size);
    insert(cache, made, previous);
    let_go(made);
}
