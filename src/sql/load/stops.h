/*
 * Finding the bytes at which a cell may stop: a zero, a line end, or one of two others, `a` and
 * `b`. Many are tested at once, so these read up to BERGY_STOPS_SPAN bytes past a stop.
 */
#ifndef BERGY_SQL_LOAD_STOPS_H
#define BERGY_SQL_LOAD_STOPS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BERGY_STOPS_BLOCK = 16,
    BERGY_STOPS_SPAN = 64,
};

/** A bit for each stop among BERGY_STOPS_BLOCK bytes. */
static inline uint64_t bergy_stops_in_block(const uint8_t *at, uint8_t a, uint8_t b)
{
    uint8_t block __attribute__((vector_size(BERGY_STOPS_BLOCK)));

    memcpy(&block, at, sizeof block);
    __auto_type stops =
        (block == 0) | (block == '\n') | (block == '\r') | (block == a) | (block == b);
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)stops);
#else
    uint64_t halves[2];
    memcpy(halves, &stops, sizeof halves);
    /* Each byte keeps a different bit, and the product sums them in its top byte. */
    for (int i = 0; i < 2; i++)
        halves[i] = (le64toh(halves[i]) & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

/** A bit for each stop among BERGY_STOPS_SPAN bytes. */
static inline uint64_t bergy_stops_in_span(const uint8_t *at, uint8_t a, uint8_t b)
{
    return bergy_stops_in_block(at, a, b) | bergy_stops_in_block(at + 16, a, b) << 16 |
           bergy_stops_in_block(at + 32, a, b) << 32 | bergy_stops_in_block(at + 48, a, b) << 48;
}

static inline const uint8_t *bergy_stops_next(const uint8_t *at, uint8_t a, uint8_t b)
{
    for (;; at += BERGY_STOPS_BLOCK) {
        uint64_t stops = bergy_stops_in_block(at, a, b);
        if (stops)
            return at + __builtin_ctzll(stops);
    }
}

#endif
