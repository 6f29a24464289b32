#include "format/avro/value.h"

#include <string.h>

#include "base/text.h"

enum {
    UUID_SIZE = 16,
    UUID_TEXT_SIZE = 36,
};

#define DAY_NS INT64_C(86400000000000)
#define LOGICAL(type, name) "{\"type\":\"" type "\",\"logicalType\":\"" name "\""
#define TIMESTAMP(unit, is_utc) LOGICAL("long", "timestamp-" unit) ",\"adjust-to-utc\":" is_utc "}"

static const char *const plain_schemas[BERGY_TYPE_MAP + 1] = {
    [BERGY_TYPE_BOOLEAN] = "\"boolean\"",
    [BERGY_TYPE_INT] = "\"int\"",
    [BERGY_TYPE_LONG] = "\"long\"",
    [BERGY_TYPE_FLOAT] = "\"float\"",
    [BERGY_TYPE_DOUBLE] = "\"double\"",
    [BERGY_TYPE_DATE] = (LOGICAL("int", "date") "}"),
    [BERGY_TYPE_TIME] = (LOGICAL("long", "time-micros") "}"),
    [BERGY_TYPE_TIMESTAMP] = (TIMESTAMP("micros", "false")),
    [BERGY_TYPE_TIMESTAMPTZ] = (TIMESTAMP("micros", "true")),
    [BERGY_TYPE_TIMESTAMP_NS] = (TIMESTAMP("nanos", "false")),
    [BERGY_TYPE_TIMESTAMPTZ_NS] = (TIMESTAMP("nanos", "true")),
    [BERGY_TYPE_STRING] = "\"string\"",
    [BERGY_TYPE_BINARY] = "\"bytes\"",
    [BERGY_TYPE_GEOMETRY] = "\"bytes\"",
    [BERGY_TYPE_GEOGRAPHY] = "\"bytes\"",
};

/* The fewest bytes that hold every decimal of that precision. */
static size_t decimal_size(int precision)
{
    bergy_uint128 limit = 1;
    for (int i = 0; i < precision; i++)
        limit *= 10;
    size_t size = 1;
    while (size < sizeof limit && limit > (bergy_uint128)1 << (8 * size - 1))
        size++;
    return size;
}

static size_t fixed_size(const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_DECIMAL)
        return decimal_size(type->precision);
    return type->kind == BERGY_TYPE_UUID ? UUID_SIZE : (size_t)type->length;
}

const char *bergy_avro_value_schema(bergy_arena *arena, const bergy_type *type, int32_t id)
{
    const char *attributes = "";
    if (type->kind == BERGY_TYPE_DECIMAL)
        attributes =
            bergy_text_format(arena, ",\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d",
                              type->precision, type->scale);
    else if (type->kind == BERGY_TYPE_UUID)
        attributes = ",\"logicalType\":\"uuid\"";
    else if (type->kind != BERGY_TYPE_FIXED)
        return plain_schemas[type->kind];
    return bergy_text_format(arena, "{\"type\":\"fixed\",\"name\":\"f%d\",\"size\":%zu%s}", id,
                             fixed_size(type), attributes);
}

static bool write_decimal(bergy_buffer *out, size_t size, bergy_int128 unscaled)
{
    bergy_int128 sign = unscaled >> (8 * size - 1);
    for (; size > 0; size--)
        bergy_buffer_put(out, (uint8_t)(unscaled >> (8 * (size - 1))));
    return sign == 0 || sign == -1;
}

bool bergy_avro_write_value(bergy_buffer *out, const bergy_type *type, const bergy_value *value)
{
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        bergy_buffer_put(out, value->integer != 0);
        return true;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_DATE:
        bergy_avro_write_long(out, value->integer);
        return value->integer == (int32_t)value->integer;
    case BERGY_TYPE_FLOAT:
        bergy_avro_write_float(out, (float)value->real);
        return true;
    case BERGY_TYPE_DOUBLE:
        bergy_avro_write_double(out, value->real);
        return true;
    case BERGY_TYPE_DECIMAL:
        return write_decimal(out, fixed_size(type), value->unscaled);
    case BERGY_TYPE_UUID:
    case BERGY_TYPE_FIXED:
        bergy_buffer_append(out, value->bytes.data, value->bytes.size);
        return value->bytes.size == fixed_size(type);
    case BERGY_TYPE_STRING:
    case BERGY_TYPE_BINARY:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
        bergy_avro_write_bytes(out, value->bytes);
        return true;
    default:
        bergy_avro_write_long(out, value->integer);
        return plain_schemas[type->kind] != NULL;
    }
}

/* In nanoseconds; 0 if it is not a time. */
static int64_t unit_of(bergy_type_kind kind)
{
    if (kind == BERGY_TYPE_DATE)
        return DAY_NS;
    if (kind == BERGY_TYPE_TIME || kind == BERGY_TYPE_TIMESTAMP || kind == BERGY_TYPE_TIMESTAMPTZ)
        return 1000;
    return kind == BERGY_TYPE_TIMESTAMP_NS || kind == BERGY_TYPE_TIMESTAMPTZ_NS;
}

/* 0 if the written unit is finer than the type's. A bare number has the type's unit. */
static int64_t factor_of(const char *logical_type, bergy_type_kind kind)
{
    int64_t unit = unit_of(kind);
    if (!logical_type || unit == 0)
        return 1;
    if (strcmp(logical_type, "date") == 0)
        return DAY_NS / unit;
    if (bergy_text_ends_with(logical_type, "-millis"))
        return 1000000 / unit;
    if (bergy_text_ends_with(logical_type, "-micros"))
        return 1000 / unit;
    return bergy_text_ends_with(logical_type, "-nanos") ? 1 / unit : 1;
}

static bool can_convert(bergy_avro_kind written, bergy_type_kind kind)
{
    switch (written) {
    case BERGY_AVRO_BOOLEAN:
        return kind == BERGY_TYPE_BOOLEAN;
    case BERGY_AVRO_INT:
    case BERGY_AVRO_LONG:
        return kind == BERGY_TYPE_INT || kind == BERGY_TYPE_LONG || unit_of(kind) != 0;
    case BERGY_AVRO_FLOAT:
    case BERGY_AVRO_DOUBLE:
        return kind == BERGY_TYPE_FLOAT || kind == BERGY_TYPE_DOUBLE;
    case BERGY_AVRO_STRING:
        return kind == BERGY_TYPE_STRING || kind == BERGY_TYPE_UUID || kind == BERGY_TYPE_BINARY;
    case BERGY_AVRO_BYTES:
    case BERGY_AVRO_FIXED:
        return kind == BERGY_TYPE_DECIMAL ||
               (kind >= BERGY_TYPE_STRING && kind <= BERGY_TYPE_GEOGRAPHY);
    default:
        return false;
    }
}

bergy_avro_conversion bergy_avro_conversion_of(const bergy_avro_type *written,
                                               const bergy_type *type)
{
    int64_t factor = factor_of(written->logical_type, type->kind);
    const bergy_json *scale = bergy_json_get(written->source, "scale");
    /* A decimal that states no scale has scale 0. Bare bytes have the type's. */
    bool is_bare = !scale && !bergy_text_equal(written->logical_type, "decimal");
    bool has_scale =
        type->kind != BERGY_TYPE_DECIMAL || is_bare || bergy_json_as_int(scale) == type->scale;
    bool is_possible = factor != 0 && has_scale && can_convert(written->kind, type->kind);
    return (bergy_avro_conversion){written, type, is_possible, factor};
}

static bool convert_uuid_text(bergy_value *out, bergy_avro_conversion *conversion, bergy_bytes text)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_error ignored;
    bool is_valid =
        bergy_value_parse(out, &scratch, conversion->type,
                          bergy_text_slice(&scratch, text.data, text.size), &ignored) == BERGY_OK;
    if (is_valid)
        out->bytes.data = memcpy(conversion->uuid, out->bytes.data, UUID_SIZE);
    bergy_arena_release(&scratch);
    return is_valid;
}

static bool convert_bytes(bergy_value *out, bergy_avro_conversion *conversion, bergy_bytes bytes)
{
    if (conversion->type->kind == BERGY_TYPE_UUID && bytes.size == UUID_TEXT_SIZE)
        return convert_uuid_text(out, conversion, bytes);
    return bergy_value_decode(out, conversion->type, bytes);
}

bool bergy_avro_read_value(bergy_value *out, bergy_avro_cursor *in,
                           bergy_avro_conversion *conversion)
{
    const bergy_avro_type *written = conversion->written;
    bergy_type_kind kind = conversion->type->kind;
    *out = (bergy_value){0};
    if (written->kind == BERGY_AVRO_NULL || kind == BERGY_TYPE_UNKNOWN) {
        bergy_avro_skip(in, written);
        out->is_null = true;
        return true;
    }
    if (!conversion->is_possible)
        return false;
    switch (written->kind) {
    case BERGY_AVRO_BOOLEAN:
        out->integer = bergy_avro_read_boolean(in);
        return true;
    case BERGY_AVRO_FLOAT:
        out->real = bergy_avro_read_float(in);
        return true;
    case BERGY_AVRO_DOUBLE:
        out->real = bergy_avro_read_double(in);
        return true;
    case BERGY_AVRO_FIXED:
        return convert_bytes(out, conversion, bergy_avro_read_fixed(in, written->size));
    case BERGY_AVRO_BYTES:
    case BERGY_AVRO_STRING:
        return convert_bytes(out, conversion, bergy_avro_read_bytes(in));
    default:
        if (__builtin_mul_overflow(bergy_avro_read_long(in), conversion->factor, &out->integer))
            return false;
        return (kind != BERGY_TYPE_INT && kind != BERGY_TYPE_DATE) ||
               out->integer == (int32_t)out->integer;
    }
}
