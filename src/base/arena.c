#include "base/arena.h"

#include <assert.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* gcc and clang announce AddressSanitizer in different ways. */
#if defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define IS_SANITIZED
#endif
#endif

enum {
    CHUNK_SIZE_MAX = 64 * 1024,
#ifdef IS_SANITIZED
    /* Every allocation gets its own block, so that the sanitizer sees overruns. */
    OWN_BLOCK_SIZE = 0,
#else
    OWN_BLOCK_SIZE = 8 * 1024,
#endif
};

/* The blocks form a ring, so that one can be reallocated, and two rings joined, in place. */
typedef struct bergy_arena_block {
    struct bergy_arena_block *previous;
    struct bergy_arena_block *next;
    alignas(max_align_t) char data[];
} block;

typedef struct bergy_arena_cleanup {
    struct bergy_arena_cleanup *next;
    void (*run)(void *);
    void *resource;
} cleanup_entry;

void bergy_arena_init(bergy_arena *arena)
{
    *arena = (bergy_arena){0};
}

void bergy_arena_release(bergy_arena *arena)
{
    while (arena->cleanups) {
        cleanup_entry *entry = arena->cleanups;
        arena->cleanups = entry->next;
        entry->run(entry->resource);
    }
    if (arena->blocks)
        arena->blocks->previous->next = NULL;
    for (block *next = arena->blocks; next;) {
        block *current = next;
        next = current->next;
        free(current);
    }
    bergy_arena_init(arena);
}

static void join_ring(bergy_arena *arena, block *ring)
{
    block *first = arena->blocks;
    if (!first) {
        arena->blocks = ring;
        return;
    }
    block *last = first->previous;
    last->next = ring;
    first->previous = ring->previous;
    ring->previous->next = first;
    ring->previous = last;
}

static char *add_block(bergy_arena *arena, size_t size)
{
    block *added = size <= PTRDIFF_MAX / 2 ? calloc(1, sizeof(block) + size) : NULL;
    if (!added)
        abort();
    added->previous = added;
    added->next = added;
    join_ring(arena, added);
    return added->data;
}

static void add_chunk(bergy_arena *arena, size_t needed)
{
    size_t size = arena->chunk_size ? arena->chunk_size * 2 : BERGY_ARENA_SIZE_MIN;
    arena->chunk_size = size < CHUNK_SIZE_MAX ? size : CHUNK_SIZE_MAX;
    arena->room = arena->chunk_size > needed ? arena->chunk_size : needed;
    arena->next = add_block(arena, arena->room);
}

static int has_own_block(size_t size)
{
    return size + 1 > OWN_BLOCK_SIZE || size == SIZE_MAX;
}

void *bergy_arena_alloc(bergy_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        abort();
    if (has_own_block(size))
        return add_block(arena, size);

    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > arena->room || !arena->next)
        add_chunk(arena, size);
    char *data = arena->next;
    arena->next += size;
    arena->room -= size;
    return data;
}

void *bergy_arena_copy(bergy_arena *arena, const void *data, size_t size)
{
    void *copy = bergy_arena_alloc(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

static void *grow_block(bergy_arena *arena, block *old, size_t size)
{
    block *next = old->next == old ? NULL : old->next;
    if (next) {
        next->previous = old->previous;
        old->previous->next = next;
    }
    if (arena->blocks == old)
        arena->blocks = next;

    block *grown = size <= PTRDIFF_MAX / 2 ? realloc(old, sizeof(block) + size) : NULL;
    if (!grown)
        abort();
    grown->previous = grown;
    grown->next = grown;
    join_ring(arena, grown);
    return grown->data;
}

void *bergy_arena_grow(bergy_arena *arena, void *data, size_t size, size_t new_size)
{
    assert(new_size >= size);
    if (data && has_own_block(size))
        return grow_block(arena, (block *)((char *)data - offsetof(block, data)), new_size);
    void *grown = bergy_arena_alloc(arena, new_size, 1);
    return data ? memcpy(grown, data, size) : grown;
}

void bergy_arena_defer(bergy_arena *arena, void (*cleanup)(void *), void *resource)
{
    cleanup_entry *entry = BERGY_NEW(arena, cleanup_entry);
    *entry = (cleanup_entry){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
}

void bergy_arena_adopt(bergy_arena *arena, bergy_arena *child)
{
    cleanup_entry **end = &child->cleanups;
    while (*end)
        end = &(*end)->next;
    *end = arena->cleanups;
    arena->cleanups = child->cleanups;
    if (child->blocks)
        join_ring(arena, child->blocks);
    bergy_arena_init(child);
}

void *bergy_vector_reserve(bergy_arena *arena, void *items, size_t count, size_t *capacity,
                           size_t item_size)
{
    assert(count <= *capacity);
    if (items && count < *capacity)
        return items;
    size_t old_size = *capacity * item_size;
    *capacity = count ? count * 2 : 4;
    return bergy_arena_grow(arena, items, old_size, *capacity * item_size);
}
