/* Byte strings: borrowed, and growing in an arena. */
#ifndef BERGY_BASE_BUFFER_H
#define BERGY_BASE_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

/** Borrowed bytes, with no terminator. `data` may be NULL when `size` is 0. */
typedef struct bergy_bytes {
    const uint8_t *data;
    size_t size;
} bergy_bytes;

bergy_bytes bergy_bytes_of(const char *text);
/** The copy is followed by a zero byte that `size` does not count. */
bergy_bytes bergy_bytes_copy(bergy_arena *arena, bergy_bytes bytes);
bool bergy_bytes_equal(bergy_bytes a, bergy_bytes b);
/** Unsigned, with a prefix before what it is a prefix of. */
int bergy_bytes_compare(bergy_bytes a, bergy_bytes b);

/** Start one as `{.arena = arena}`. Adding to it may move `data`. */
typedef struct bergy_buffer {
    bergy_arena *arena;
    uint8_t *data;
    size_t size;
    size_t capacity;
} bergy_buffer;

/** Make room for `size` more bytes and return it. Add to `buffer->size` what you then use. */
uint8_t *bergy_buffer_reserve(bergy_buffer *buffer, size_t size) __attribute__((returns_nonnull));
void bergy_buffer_append(bergy_buffer *buffer, const void *data, size_t size);
void bergy_buffer_put(bergy_buffer *buffer, uint8_t byte);
void bergy_buffer_print(bergy_buffer *buffer, const char *text);
void bergy_buffer_printf(bergy_buffer *buffer, const char *format, ...) BERGY_PRINTF(2, 3);
void bergy_buffer_vprintf(bergy_buffer *buffer, const char *format, va_list args)
    BERGY_PRINTF(2, 0);
/** Two lower-case digits for each byte. */
void bergy_buffer_print_hex(bergy_buffer *buffer, bergy_bytes bytes);
/** In lower case, with hyphens. */
void bergy_buffer_print_uuid(bergy_buffer *buffer, const uint8_t uuid[16]);

/** The contents as a C string, valid until the buffer next grows. */
char *bergy_buffer_text(bergy_buffer *buffer) __attribute__((returns_nonnull));
bergy_bytes bergy_buffer_bytes(const bergy_buffer *buffer);

#endif
