/*
 * Memory with one lifetime, freed at once.
 *
 * Allocation cannot fail: the process aborts when memory runs out, so bound any size that comes
 * from a file or a client before asking for it. An arena is not thread-safe.
 */
#ifndef BERGY_BASE_ARENA_H
#define BERGY_BASE_ARENA_H

#include <stddef.h>

enum {
    BERGY_ARENA_SIZE_MIN = 2 * 1024 /* What an arena takes once it holds anything. */
};

typedef struct bergy_arena {
    struct bergy_arena_block *blocks;
    struct bergy_arena_cleanup *cleanups;
    char *next;
    size_t room;
    size_t chunk_size;
} bergy_arena;

void bergy_arena_init(bergy_arena *arena);

/** Run the cleanups, newest first, and free everything. The arena is then empty and usable. */
void bergy_arena_release(bergy_arena *arena);

/** Zeroed, aligned for any type, and never NULL. */
void *bergy_arena_alloc(bergy_arena *arena, size_t count, size_t item_size)
    __attribute__((returns_nonnull));

void *bergy_arena_copy(bergy_arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));

/** Like realloc(), for memory from this arena of exactly `size` bytes. New bytes are not zeroed. */
void *bergy_arena_grow(bergy_arena *arena, void *data, size_t size, size_t new_size)
    __attribute__((returns_nonnull));

/** Tie a resource to the arena's lifetime. */
void bergy_arena_defer(bergy_arena *arena, void (*cleanup)(void *), void *resource);

/** Hand all that `child` holds to `arena`, leaving `child` empty. Its vectors must stop growing. */
void bergy_arena_adopt(bergy_arena *arena, bergy_arena *child);

#define BERGY_NEW(arena, type) ((type *)bergy_arena_alloc(arena, 1, sizeof(type)))
#define BERGY_NEW_ARRAY(arena, type, count) ((type *)bergy_arena_alloc(arena, count, sizeof(type)))
#define BERGY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/** A growing array. Zeroed, it is empty. Growing moves the items, and needs the same arena. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be parenthesised. */
#define BERGY_VECTOR(type) \
    struct {               \
        type *items;       \
        size_t count;      \
        size_t capacity;   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/** Append the last argument, which may be a compound literal, to `*vector`. */
#define BERGY_PUSH(arena, vector, ...)                                                  \
    do {                                                                                \
        __typeof__(*(vector)->items) pushed = (__VA_ARGS__);                            \
        (vector)->items = bergy_vector_reserve(arena, (vector)->items, (vector)->count, \
                                               &(vector)->capacity, sizeof pushed);     \
        (vector)->items[(vector)->count++] = pushed;                                    \
    } while (0)

void *bergy_vector_reserve(bergy_arena *arena, void *items, size_t count, size_t *capacity,
                           size_t item_size) __attribute__((returns_nonnull));

#endif
