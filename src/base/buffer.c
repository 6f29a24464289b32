#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CAPACITY_MIN = 64
};

bergy_bytes bergy_bytes_of(const char *text)
{
    return (bergy_bytes){(const uint8_t *)text, strlen(text)};
}

bergy_bytes bergy_bytes_copy(bergy_arena *arena, bergy_bytes bytes)
{
    uint8_t *copy = bergy_arena_alloc(arena, bytes.size + 1, 1);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    return (bergy_bytes){copy, bytes.size};
}

bool bergy_bytes_equal(bergy_bytes a, bergy_bytes b)
{
    return a.size == b.size && bergy_bytes_compare(a, b) == 0;
}

int bergy_bytes_compare(bergy_bytes a, bergy_bytes b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

uint8_t *bergy_buffer_reserve(bergy_buffer *buffer, size_t size)
{
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        size_t capacity = buffer->capacity ? buffer->capacity * 2 : CAPACITY_MIN;
        if (size > SIZE_MAX - buffer->size)
            abort();
        if (capacity < buffer->size + size)
            capacity = buffer->size + size;
        buffer->data = bergy_arena_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void bergy_buffer_append(bergy_buffer *buffer, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(bergy_buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

void bergy_buffer_put(bergy_buffer *buffer, uint8_t byte)
{
    *bergy_buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

void bergy_buffer_print(bergy_buffer *buffer, const char *text)
{
    bergy_buffer_append(buffer, text, strlen(text));
}

void bergy_buffer_printf(bergy_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    bergy_buffer_vprintf(buffer, format, args);
    va_end(args);
}

void bergy_buffer_vprintf(bergy_buffer *buffer, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char *end = (char *)bergy_buffer_reserve(buffer, 1);
    size_t room = buffer->capacity - buffer->size;
    int size = vsnprintf(end, room, format, args);
    assert(size >= 0);
    if ((size_t)size >= room) {
        room = (size_t)size + 1;
        vsnprintf((char *)bergy_buffer_reserve(buffer, room), room, format, again);
    }
    buffer->size += (size_t)size;
    va_end(again);
}

void bergy_buffer_print_hex(bergy_buffer *buffer, bergy_bytes bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        bergy_buffer_put(buffer, digits[bytes.data[i] >> 4]);
        bergy_buffer_put(buffer, digits[bytes.data[i] & 0xF]);
    }
}

void bergy_buffer_print_uuid(bergy_buffer *buffer, const uint8_t uuid[16])
{
    for (size_t i = 0; i < 16; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            bergy_buffer_put(buffer, '-');
        bergy_buffer_print_hex(buffer, (bergy_bytes){uuid + i, 1});
    }
}

char *bergy_buffer_text(bergy_buffer *buffer)
{
    *bergy_buffer_reserve(buffer, 1) = '\0';
    return (char *)buffer->data;
}

bergy_bytes bergy_buffer_bytes(const bergy_buffer *buffer)
{
    return (bergy_bytes){buffer->data, buffer->size};
}
