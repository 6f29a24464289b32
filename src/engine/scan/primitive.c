#include "engine/scan/primitive.h"

#include "engine/quote.h"
#include "engine/types.h"

bool bergy_primitive_is_held(const bergy_parquet_node *node, const bergy_type *type)
{
    if (node->is_group || node->scale != (type->kind == BERGY_TYPE_DECIMAL ? type->scale : 0))
        return false;
    bool is_int32 = node->type == BERGY_PARQUET_INT32;
    bool is_integer = is_int32 || node->type == BERGY_PARQUET_INT64;
    bool is_bytes = node->type >= BERGY_PARQUET_BYTE_ARRAY;
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        return node->type == BERGY_PARQUET_BOOLEAN;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_LONG:
    case BERGY_TYPE_TIME:
        return is_integer;
    case BERGY_TYPE_DATE:
        return is_int32;
    case BERGY_TYPE_FLOAT:
        return node->type == BERGY_PARQUET_FLOAT;
    case BERGY_TYPE_DOUBLE:
        return node->type == BERGY_PARQUET_FLOAT || node->type == BERGY_PARQUET_DOUBLE;
    case BERGY_TYPE_DECIMAL:
        return is_integer || is_bytes;
    case BERGY_TYPE_TIMESTAMP:
    case BERGY_TYPE_TIMESTAMP_NS:
        return is_integer || node->type == BERGY_PARQUET_INT96;
    case BERGY_TYPE_TIMESTAMPTZ:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        return node->type == BERGY_PARQUET_INT64 || node->type == BERGY_PARQUET_INT96;
    default:
        return is_bytes;
    }
}

/* DuckDB's cast rounds, which could take a value out of its partition and past its bounds. */
static const char *floored_micros(bergy_arena *arena, const char *input)
{
    return bergy_quote_text(
        arena, "epoch_ns(%s) // 1000 - CAST(epoch_ns(%s) %% 1000 < 0 AS INTEGER)", input, input);
}

/* A cast that adds or drops the zone would use the connection's. */
static bergy_conversion timestamp_conversion(bergy_arena *arena, const bergy_parquet_node *node,
                                             bergy_type_kind kind, const char *input)
{
    bool has_zone = node->annotation == BERGY_PARQUET_TIMESTAMP && node->is_utc;
    bool wants_zone = kind == BERGY_TYPE_TIMESTAMPTZ || kind == BERGY_TYPE_TIMESTAMPTZ_NS;
    bool wants_nanos = kind == BERGY_TYPE_TIMESTAMP_NS || kind == BERGY_TYPE_TIMESTAMPTZ_NS;
    bool has_nanos = node->time_unit == BERGY_PARQUET_NANOS;
    bergy_conversion read = {
        .type = bergy_quote_text(arena, "TIMESTAMP%s%s", has_zone ? "TZ" : "",
                                 has_nanos || wants_nanos ? "_NS" : ""),
    };
    if (has_nanos && !wants_nanos) {
        read.value = bergy_quote_text(arena, "make_timestamp(%s)", floored_micros(arena, input));
        has_zone = false;
    }
    if (has_zone != wants_zone)
        read.value =
            bergy_quote_text(arena, "timezone('UTC', %s)", read.value ? read.value : input);
    return read;
}

bergy_conversion bergy_primitive_conversion(bergy_arena *arena, const bergy_parquet_node *node,
                                            const bergy_type *type, const char *input)
{
    bergy_type_kind kind = type->kind;
    if (kind >= BERGY_TYPE_TIMESTAMP && kind <= BERGY_TYPE_TIMESTAMPTZ_NS)
        return timestamp_conversion(arena, node, kind, input);
    if (kind == BERGY_TYPE_TIME && node->time_unit == BERGY_PARQUET_NANOS)
        return (bergy_conversion){"TIME_NS",
                                  bergy_quote_text(arena, "(TIME '00:00:00' + to_microseconds(%s))",
                                                   floored_micros(arena, input))};
    if (kind == BERGY_TYPE_STRING && node->annotation == BERGY_PARQUET_PLAIN)
        return (bergy_conversion){"BLOB", bergy_quote_text(arena, "decode(%s)", input)};
    if (kind == BERGY_TYPE_BINARY && node->annotation == BERGY_PARQUET_TEXT)
        return (bergy_conversion){"VARCHAR", bergy_quote_text(arena, "encode(%s)", input)};
    return (bergy_conversion){.type = bergy_type_sql(arena, type)};
}
