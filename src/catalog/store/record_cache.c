#include "catalog/store/record_cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOT_COUNT = 1024,
    BODY_SIZE_MAX = 4096,
};

typedef struct record {
    int64_t number;
    size_t size;
    uint8_t body[];
} record;

struct bergy_record_cache {
    pthread_mutex_t lock;
    record *slots[SLOT_COUNT]; /* A number has one slot, and replaces what it finds there. */
};

static void replace(bergy_record_cache *cache, size_t slot, record *next)
{
    pthread_mutex_lock(&cache->lock);
    record *old = cache->slots[slot];
    cache->slots[slot] = next;
    pthread_mutex_unlock(&cache->lock);
    free(old);
}

void bergy_record_cache_clear(bergy_record_cache *cache)
{
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        replace(cache, slot, NULL);
}

static void destroy(void *resource)
{
    bergy_record_cache *cache = resource;
    bergy_record_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
}

bergy_record_cache *bergy_record_cache_new(bergy_arena *arena)
{
    bergy_record_cache *cache = BERGY_NEW(arena, bergy_record_cache);
    pthread_mutex_init(&cache->lock, NULL);
    bergy_arena_defer(arena, destroy, cache);
    return cache;
}

bool bergy_record_cache_get(bergy_bytes *out, bergy_record_cache *cache, bergy_arena *arena,
                            int64_t number)
{
    pthread_mutex_lock(&cache->lock);
    const record *held = cache->slots[(uint64_t)number % SLOT_COUNT];
    bool is_held = held && held->number == number;
    if (is_held)
        *out = bergy_bytes_copy(arena, (bergy_bytes){held->body, held->size});
    pthread_mutex_unlock(&cache->lock);
    return is_held;
}

void bergy_record_cache_put(bergy_record_cache *cache, int64_t number, bergy_bytes body)
{
    if (body.size == 0 || body.size > BODY_SIZE_MAX)
        return;
    record *made = malloc(sizeof *made + body.size);
    if (!made)
        abort();
    made->number = number;
    made->size = body.size;
    memcpy(made->body, body.data, body.size);
    replace(cache, (uint64_t)number % SLOT_COUNT, made);
}
