/* Unsigned integers of up to 8 bytes, in either order and at any alignment. */
#ifndef BERGY_BASE_BYTE_ORDER_H
#define BERGY_BASE_BYTE_ORDER_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t bergy_load_little(const uint8_t *data, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)data[i] << (8 * i);
    return value;
}

static inline uint64_t bergy_load_big(const uint8_t *data, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | data[i];
    return value;
}

static inline void bergy_store_little(uint8_t *data, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(value >> (8 * i));
}

static inline void bergy_store_big(uint8_t *data, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        data[size - 1 - i] = (uint8_t)(value >> (8 * i));
}

#endif
