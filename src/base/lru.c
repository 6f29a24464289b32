#include "base/lru.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/compress.h"

enum {
    BUCKET_COUNT = 1024
};

typedef struct entry {
    LIST_ENTRY(entry) in_bucket;
    TAILQ_ENTRY(entry) by_age;
    atomic_size_t holders; /* The cache, and each arena that it is lent to. */
    bergy_arena memory;
    const void *value;
    size_t size;
    char key[];
} entry;

LIST_HEAD(bucket, entry);
TAILQ_HEAD(queue, entry);

struct bergy_lru {
    size_t capacity;
    pthread_mutex_t lock; /* Guards what follows. */
    size_t size;
    struct queue oldest_first;
    struct bucket buckets[BUCKET_COUNT];
};

static void let_go(void *resource)
{
    entry *held = resource;
    if (atomic_fetch_sub(&held->holders, 1) > 1)
        return;
    bergy_arena_release(&held->memory);
    free(held);
}

/* Freeing is slow, so it waits until the lock is released. */
static void let_go_of_all(struct queue *entries)
{
    for (entry *old = TAILQ_FIRST(entries); old;) {
        entry *next = TAILQ_NEXT(old, by_age);
        let_go(old);
        old = next;
    }
}

static struct bucket *bucket_of(bergy_lru *lru, const char *key)
{
    return &lru->buckets[bergy_crc32(bergy_bytes_of(key)) % BUCKET_COUNT];
}

static entry *find_locked(struct bucket *bucket, const char *key)
{
    entry *found = LIST_FIRST(bucket);
    while (found && strcmp(found->key, key) != 0)
        found = LIST_NEXT(found, in_bucket);
    return found;
}

static void evict_locked(struct queue *evicted, bergy_lru *lru, entry *old)
{
    if (!old)
        return;
    LIST_REMOVE(old, in_bucket);
    TAILQ_REMOVE(&lru->oldest_first, old, by_age);
    TAILQ_INSERT_TAIL(evicted, old, by_age);
    lru->size -= old->size;
}

static void destroy(void *resource)
{
    bergy_lru *lru = resource;
    let_go_of_all(&lru->oldest_first);
    pthread_mutex_destroy(&lru->lock);
}

bergy_lru *bergy_lru_new(bergy_arena *arena, size_t capacity)
{
    bergy_lru *lru = BERGY_NEW(arena, bergy_lru);
    lru->capacity = capacity;
    pthread_mutex_init(&lru->lock, NULL);
    TAILQ_INIT(&lru->oldest_first);
    bergy_arena_defer(arena, destroy, lru);
    return lru;
}

const void *bergy_lru_get(bergy_lru *lru, bergy_arena *arena, const char *key)
{
    struct bucket *bucket = bucket_of(lru, key);
    pthread_mutex_lock(&lru->lock);
    entry *found = find_locked(bucket, key);
    if (found) {
        atomic_fetch_add(&found->holders, 1);
        TAILQ_REMOVE(&lru->oldest_first, found, by_age);
        TAILQ_INSERT_TAIL(&lru->oldest_first, found, by_age);
    }
    pthread_mutex_unlock(&lru->lock);
    if (!found)
        return NULL;
    bergy_arena_defer(arena, let_go, found);
    return found->value;
}

static entry *new_entry(const char *key, const void *value, bergy_arena *memory, size_t size)
{
    size_t key_size = strlen(key) + 1;
    entry *made = calloc(1, sizeof *made + key_size);
    if (!made)
        abort();
    atomic_init(&made->holders, 2);
    bergy_arena_init(&made->memory);
    bergy_arena_adopt(&made->memory, memory);
    made->value = value;
    made->size = size + sizeof *made + key_size;
    memcpy(made->key, key, key_size);
    return made;
}

void bergy_lru_put(bergy_lru *lru, bergy_arena *arena, const char *key, const void *value,
                   bergy_arena *memory, size_t size)
{
    entry *made = new_entry(key, value, memory, size);
    bergy_arena_defer(arena, let_go, made);
    struct bucket *bucket = bucket_of(lru, key);
    struct queue evicted = TAILQ_HEAD_INITIALIZER(evicted);
    pthread_mutex_lock(&lru->lock);
    evict_locked(&evicted, lru, find_locked(bucket, key));
    while (!TAILQ_EMPTY(&lru->oldest_first) && lru->size + made->size > lru->capacity)
        evict_locked(&evicted, lru, TAILQ_FIRST(&lru->oldest_first));
    LIST_INSERT_HEAD(bucket, made, in_bucket);
    TAILQ_INSERT_TAIL(&lru->oldest_first, made, by_age);
    lru->size += made->size;
    pthread_mutex_unlock(&lru->lock);
    let_go_of_all(&evicted);
}

void bergy_lru_remove(bergy_lru *lru, const char *key)
{
    struct bucket *bucket = bucket_of(lru, key);
    struct queue evicted = TAILQ_HEAD_INITIALIZER(evicted);
    pthread_mutex_lock(&lru->lock);
    evict_locked(&evicted, lru, find_locked(bucket, key));
    pthread_mutex_unlock(&lru->lock);
    let_go_of_all(&evicted);
}
