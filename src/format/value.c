/* Order, copying and the binary form of single values. */
#include "format/value.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are stored");

static bool holds_bytes(const bergy_type *type)
{
    switch (type->kind) {
    case BERGY_TYPE_STRING:
    case BERGY_TYPE_UUID:
    case BERGY_TYPE_FIXED:
    case BERGY_TYPE_BINARY:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
    case BERGY_TYPE_VARIANT:
        return true;
    default:
        return false;
    }
}

static int compare_reals(double a, double b)
{
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    if (a == b)
        return !!signbit(b) - !!signbit(a);
    return a < b ? -1 : 1;
}

int bergy_value_compare(const bergy_type *type, const bergy_value *a, const bergy_value *b)
{
    if (a->is_null || b->is_null)
        return (int)b->is_null - (int)a->is_null;
    if (holds_bytes(type))
        return bergy_bytes_compare(a->bytes, b->bytes);
    if (type->kind == BERGY_TYPE_FLOAT || type->kind == BERGY_TYPE_DOUBLE)
        return compare_reals(a->real, b->real);
    if (type->kind == BERGY_TYPE_DECIMAL)
        return (a->unscaled > b->unscaled) - (a->unscaled < b->unscaled);
    return (a->integer > b->integer) - (a->integer < b->integer);
}

bergy_value bergy_value_copy(bergy_arena *arena, const bergy_type *type, const bergy_value *value)
{
    bergy_value copy = *value;
    if (!value->is_null && holds_bytes(type))
        copy.bytes = bergy_bytes_copy(arena, value->bytes);
    return copy;
}

bergy_bytes bergy_unscaled_encode(uint8_t room[16], bergy_int128 unscaled)
{
    size_t at = 16;
    bool has_sign = false;
    while (!has_sign) {
        room[--at] = (uint8_t)unscaled;
        unscaled >>= 8;
        has_sign = unscaled == (room[at] & 0x80 ? -1 : 0);
    }
    return (bergy_bytes){room + at, 16 - at};
}

void bergy_value_encode(bergy_buffer *out, const bergy_type *type, const bergy_value *value)
{
    assert(!value->is_null);
    if (holds_bytes(type)) {
        bergy_buffer_append(out, value->bytes.data, value->bytes.size);
    } else if (type->kind == BERGY_TYPE_DECIMAL) {
        uint8_t room[16];
        bergy_bytes bytes = bergy_unscaled_encode(room, value->unscaled);
        bergy_buffer_append(out, bytes.data, bytes.size);
    } else if (type->kind == BERGY_TYPE_BOOLEAN) {
        bergy_buffer_put(out, value->integer != 0);
    } else if (type->kind == BERGY_TYPE_FLOAT) {
        float single = (float)value->real;
        bergy_buffer_append(out, &single, sizeof single);
    } else if (type->kind == BERGY_TYPE_DOUBLE) {
        bergy_buffer_append(out, &value->real, sizeof value->real);
    } else {
        bool is_narrow = type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_DATE;
        bergy_buffer_append(out, &value->integer, is_narrow ? 4 : 8);
    }
}

/* `unit` is what one step of the four-byte type is worth after its promotion. */
static bool decode_narrow(bergy_value *out, bergy_bytes bytes, int64_t unit)
{
    int32_t narrow;
    if (bytes.size != sizeof narrow)
        return false;
    memcpy(&narrow, bytes.data, sizeof narrow);
    return !__builtin_mul_overflow(narrow, unit, &out->integer);
}

static bool decode_wide(void *out, bergy_bytes bytes)
{
    if (bytes.size != 8)
        return false;
    memcpy(out, bytes.data, 8);
    return true;
}

static bool decode_float(bergy_value *out, bergy_bytes bytes)
{
    float single;
    if (bytes.size != sizeof single)
        return false;
    memcpy(&single, bytes.data, sizeof single);
    out->real = single;
    return true;
}

static bool decode_unscaled(bergy_value *out, bergy_bytes bytes)
{
    if (bytes.size == 0 || bytes.size > 16)
        return false;
    bergy_uint128 bits = bytes.data[0] & 0x80 ? ~(bergy_uint128)0 : 0;
    for (size_t i = 0; i < bytes.size; i++)
        bits = bits << 8 | bytes.data[i];
    out->unscaled = (bergy_int128)bits;
    return true;
}

bool bergy_value_decode(bergy_value *out, const bergy_type *type, bergy_bytes bytes)
{
    *out = (bergy_value){0};
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        out->integer = bytes.size == 1 && bytes.data[0] != 0;
        return bytes.size == 1;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_DATE:
        return decode_narrow(out, bytes, 1);
    case BERGY_TYPE_LONG:
        return decode_wide(&out->integer, bytes) || decode_narrow(out, bytes, 1);
    case BERGY_TYPE_FLOAT:
        return decode_float(out, bytes);
    case BERGY_TYPE_DOUBLE:
        return decode_wide(&out->real, bytes) || decode_float(out, bytes);
    case BERGY_TYPE_DECIMAL:
        return decode_unscaled(out, bytes);
    case BERGY_TYPE_TIMESTAMP:
        return decode_wide(&out->integer, bytes) || decode_narrow(out, bytes, BERGY_US_PER_DAY);
    case BERGY_TYPE_TIMESTAMP_NS:
        return decode_wide(&out->integer, bytes) ||
               decode_narrow(out, bytes, 1000 * BERGY_US_PER_DAY);
    case BERGY_TYPE_TIME:
    case BERGY_TYPE_TIMESTAMPTZ:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        return decode_wide(&out->integer, bytes);
    default:
        out->bytes = bytes;
        return holds_bytes(type) && (type->kind != BERGY_TYPE_UUID || bytes.size == 16);
    }
}
