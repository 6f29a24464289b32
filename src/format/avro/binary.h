/*
 * Avro's binary encoding of values.
 *
 * A read that meets bad or too few bytes marks the cursor as failed, moves it to the end and gives
 * zero. So a decoder checks once for each record, not once for each value.
 */
#ifndef BERGY_FORMAT_AVRO_BINARY_H
#define BERGY_FORMAT_AVRO_BINARY_H

#include "format/avro/schema.h"

typedef struct bergy_avro_cursor {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
} bergy_avro_cursor;

static inline size_t bergy_avro_remaining(const bergy_avro_cursor *in)
{
    return (size_t)(in->end - in->next);
}

static inline void bergy_avro_fail(bergy_avro_cursor *in)
{
    in->next = in->end;
    in->failed = true;
}

static inline int64_t bergy_avro_unzigzag(uint64_t bits)
{
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

/** Also an int, an enum, or the index of a union's branch. */
static inline int64_t bergy_avro_read_long(bergy_avro_cursor *in)
{
    /* Most take one byte. The copy stays in a register, which `in->next` may not. */
    const uint8_t *next = in->next;
    if (__builtin_expect(next < in->end && *next < 0x80, 1)) {
        in->next = next + 1;
        return bergy_avro_unzigzag(*next);
    }
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && next < in->end; shift += 7) {
        uint8_t byte = *next++;
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            in->next = next;
            return bergy_avro_unzigzag(bits);
        }
    }
    bergy_avro_fail(in);
    return 0;
}

static inline int32_t bergy_avro_read_int(bergy_avro_cursor *in)
{
    int64_t value = bergy_avro_read_long(in);
    if (value == (int32_t)value)
        return (int32_t)value;
    bergy_avro_fail(in);
    return 0;
}

/** The bytes are borrowed from the cursor's. */
static inline bergy_bytes bergy_avro_read_fixed(bergy_avro_cursor *in, size_t size)
{
    if (size > bergy_avro_remaining(in)) {
        bergy_avro_fail(in);
        size = 0;
    }
    in->next += size;
    return (bergy_bytes){in->next - size, size};
}

/** Also a string. */
static inline bergy_bytes bergy_avro_read_bytes(bergy_avro_cursor *in)
{
    return bergy_avro_read_fixed(in, (size_t)bergy_avro_read_long(in));
}

/**
 * The number of items in the next run of an array or map, or 0 at its end. Items must take at
 * least a byte each, which bounds the result.
 */
static inline size_t bergy_avro_read_count(bergy_avro_cursor *in)
{
    uint64_t count = (uint64_t)bergy_avro_read_long(in);
    if (count > INT64_MAX) {
        count = -count;
        bergy_avro_read_long(in); /* The run's size in bytes. */
    }
    if (count <= bergy_avro_remaining(in))
        return count;
    bergy_avro_fail(in);
    return 0;
}

bool bergy_avro_read_boolean(bergy_avro_cursor *in);
float bergy_avro_read_float(bergy_avro_cursor *in);
double bergy_avro_read_double(bergy_avro_cursor *in);

void bergy_avro_skip(bergy_avro_cursor *in, const bergy_avro_type *type);
/** Much faster than reading them. */
void bergy_avro_skip_longs(bergy_avro_cursor *in, size_t count);

void bergy_avro_write_long(bergy_buffer *out, int64_t value);
void bergy_avro_write_float(bergy_buffer *out, float value);
void bergy_avro_write_double(bergy_buffer *out, double value);
void bergy_avro_write_bytes(bergy_buffer *out, bergy_bytes bytes);
void bergy_avro_write_string(bergy_buffer *out, const char *text);

/* These write a union of null and one other type, in that order. */

/** Write the branch, and return `is_present`. */
bool bergy_avro_write_presence(bergy_buffer *out, bool is_present);
/** Null if it is negative. */
void bergy_avro_write_optional_count(bergy_buffer *out, int64_t value);
/** Null if its data is NULL. */
void bergy_avro_write_optional_bytes(bergy_buffer *out, bergy_bytes bytes);

#endif
