/* What each transform makes of a value. */
#include <string.h>

#include "base/calendar.h"
#include "format/transform.h"

static uint32_t rotate_left(uint32_t bits, int by)
{
    return bits << by | bits >> (32 - by);
}

static uint32_t murmur_scramble(uint32_t word)
{
    return rotate_left(word * 0xCC9E2D51U, 15) * 0x1B873593U;
}

/* MurmurHash3, x86 variant, with seed 0. */
static int32_t murmur(bergy_bytes bytes)
{
    uint32_t hash = 0;
    size_t at = 0;
    for (; at + 4 <= bytes.size; at += 4) {
        uint32_t word;
        memcpy(&word, bytes.data + at, sizeof word);
        hash = rotate_left(hash ^ murmur_scramble(word), 13) * 5 + 0xE6546B64U;
    }
    uint32_t tail = 0;
    for (size_t i = bytes.size; i > at; i--)
        tail = tail << 8 | bytes.data[i - 1];
    hash ^= murmur_scramble(tail) ^ (uint32_t)bytes.size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return (int32_t)(hash ^ hash >> 16);
}

/* A nanosecond timestamp in microseconds; any other integer as it is. */
static int64_t coarse_integer(const bergy_type *type, const bergy_value *value)
{
    bool is_ns = type->kind == BERGY_TYPE_TIMESTAMP_NS || type->kind == BERGY_TYPE_TIMESTAMPTZ_NS;
    return is_ns ? bergy_floor_divide(value->integer, 1000) : value->integer;
}

int32_t bergy_value_hash(const bergy_type *type, const bergy_value *value)
{
    if (type->kind >= BERGY_TYPE_STRING)
        return murmur(value->bytes);
    if (type->kind == BERGY_TYPE_DECIMAL) {
        uint8_t room[16];
        return murmur(bergy_unscaled_encode(room, value->unscaled));
    }
    int64_t integer = coarse_integer(type, value);
    return murmur((bergy_bytes){(const uint8_t *)&integer, sizeof integer});
}

static size_t code_points_size(bergy_bytes text, int32_t count)
{
    size_t size = 0;
    for (; size < text.size; size++) {
        if ((text.data[size] & 0xC0) != 0x80 && count-- == 0)
            break;
    }
    return size;
}

static bergy_value truncated(const bergy_type *type, bergy_value value, int32_t width)
{
    if (type->kind == BERGY_TYPE_STRING) {
        value.bytes.size = code_points_size(value.bytes, width);
    } else if (type->kind == BERGY_TYPE_BINARY) {
        if (value.bytes.size > (size_t)width)
            value.bytes.size = (size_t)width;
    } else if (type->kind == BERGY_TYPE_DECIMAL) {
        bergy_uint128 remainder = (bergy_uint128)((value.unscaled % width + width) % width);
        value.unscaled = (bergy_int128)((bergy_uint128)value.unscaled - remainder);
    } else {
        /* Next to the type's minimum the result wraps round, as it does in other engines. */
        uint64_t bits = (uint64_t)value.integer - bergy_floor_remainder(value.integer, width);
        value.integer = type->kind == BERGY_TYPE_INT ? (int32_t)bits : (int64_t)bits;
    }
    return value;
}

static int64_t units_since_epoch(bergy_transform_kind unit, const bergy_type *type,
                                 const bergy_value *value)
{
    int64_t ticks = coarse_integer(type, value);
    if (unit == BERGY_TRANSFORM_HOUR)
        return (int32_t)bergy_floor_divide(ticks, BERGY_US_PER_HOUR);

    bool is_date = type->kind == BERGY_TYPE_DATE;
    int64_t days = is_date ? ticks : bergy_floor_divide(ticks, BERGY_US_PER_DAY);
    if (unit == BERGY_TRANSFORM_DAY)
        return days;

    bergy_date date = bergy_date_from_days(days);
    int64_t years = date.year - 1970;
    return unit == BERGY_TRANSFORM_YEAR ? years : years * 12 + date.month - 1;
}

bergy_value bergy_transform_apply(bergy_transform transform, const bergy_type *source,
                                  const bergy_value *value)
{
    assert(transform.kind != BERGY_TRANSFORM_UNKNOWN);
    switch (value->is_null ? BERGY_TRANSFORM_VOID : transform.kind) {
    case BERGY_TRANSFORM_VOID:
        return (bergy_value){.is_null = true};
    case BERGY_TRANSFORM_IDENTITY:
        return *value;
    case BERGY_TRANSFORM_BUCKET:
        return (bergy_value){
            .integer = (bergy_value_hash(source, value) & INT32_MAX) % transform.parameter,
        };
    case BERGY_TRANSFORM_TRUNCATE:
        return truncated(source, *value, transform.parameter);
    default:
        return (bergy_value){.integer = units_since_epoch(transform.kind, source, value)};
    }
}
