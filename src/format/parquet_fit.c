#include "format/parquet_fit.h"

enum {
    UUID_SIZE = 16
};

static bergy_parquet_fit exact_if(bool condition)
{
    return condition ? BERGY_FIT_EXACT : BERGY_FIT_NONE;
}

bergy_parquet_unit bergy_parquet_unit_of(const bergy_type *type)
{
    switch (type->kind) {
    case BERGY_TYPE_TIME:
    case BERGY_TYPE_TIMESTAMP:
    case BERGY_TYPE_TIMESTAMPTZ:
        return BERGY_PARQUET_MICROS;
    case BERGY_TYPE_TIMESTAMP_NS:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        return BERGY_PARQUET_NANOS;
    default:
        return BERGY_PARQUET_NO_UNIT;
    }
}

static bergy_parquet_fit time_fit(const bergy_parquet_node *node, const bergy_type *type)
{
    bool is_timestamp = type->kind != BERGY_TYPE_TIME;
    bool has_zone = type->kind == BERGY_TYPE_TIMESTAMPTZ || type->kind == BERGY_TYPE_TIMESTAMPTZ_NS;
    if (is_timestamp && node->type == BERGY_PARQUET_INT96)
        return BERGY_FIT_UNORDERED;
    if (node->time_unit == BERGY_PARQUET_NO_UNIT ||
        is_timestamp != (node->annotation == BERGY_PARQUET_TIMESTAMP))
        return BERGY_FIT_NONE;
    if (node->time_unit != bergy_parquet_unit_of(type) ||
        (is_timestamp && node->is_utc != has_zone))
        return BERGY_FIT_LEGACY;
    return BERGY_FIT_EXACT;
}

static bergy_parquet_fit integer_fit(const bergy_parquet_node *node, bool is_long)
{
    bool is_narrow = node->type == BERGY_PARQUET_INT32;
    if (node->is_date || node->time_unit != BERGY_PARQUET_NO_UNIT)
        return BERGY_FIT_NONE;
    if (node->is_unsigned)
        return is_narrow && is_long ? BERGY_FIT_UNORDERED : BERGY_FIT_NONE;
    return exact_if(is_narrow || (is_long && node->type == BERGY_PARQUET_INT64));
}

static bergy_parquet_fit bytes_fit(const bergy_parquet_node *node, const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_UUID || type->kind == BERGY_TYPE_FIXED)
        return exact_if(node->type == BERGY_PARQUET_FIXED_LEN_BYTE_ARRAY &&
                        node->length == (type->kind == BERGY_TYPE_UUID ? UUID_SIZE : type->length));
    if (node->type != BERGY_PARQUET_BYTE_ARRAY)
        return BERGY_FIT_NONE;
    if (type->kind != BERGY_TYPE_STRING || node->annotation == BERGY_PARQUET_TEXT)
        return BERGY_FIT_EXACT;
    return node->annotation == BERGY_PARQUET_PLAIN ? BERGY_FIT_LEGACY : BERGY_FIT_NONE;
}

bergy_parquet_fit bergy_parquet_fit_of(const bergy_parquet_node *node, const bergy_type *type)
{
    if (node->is_group)
        return BERGY_FIT_NONE;
    if (node->annotation == BERGY_PARQUET_NULL)
        return type->kind == BERGY_TYPE_UNKNOWN ? BERGY_FIT_EXACT : BERGY_FIT_UNORDERED;
    if ((node->precision > 0) != (type->kind == BERGY_TYPE_DECIMAL))
        return BERGY_FIT_NONE;
    if (bergy_parquet_unit_of(type) != BERGY_PARQUET_NO_UNIT)
        return time_fit(node, type);
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        return exact_if(node->type == BERGY_PARQUET_BOOLEAN);
    case BERGY_TYPE_INT:
    case BERGY_TYPE_LONG:
        return integer_fit(node, type->kind == BERGY_TYPE_LONG);
    case BERGY_TYPE_DATE:
        return exact_if(node->is_date && node->type == BERGY_PARQUET_INT32);
    case BERGY_TYPE_FLOAT:
        return exact_if(node->type == BERGY_PARQUET_FLOAT);
    case BERGY_TYPE_DOUBLE:
        return exact_if(node->type == BERGY_PARQUET_FLOAT || node->type == BERGY_PARQUET_DOUBLE);
    case BERGY_TYPE_DECIMAL:
        return exact_if(node->scale == type->scale && node->precision <= type->precision);
    case BERGY_TYPE_STRING:
    case BERGY_TYPE_UUID:
    case BERGY_TYPE_FIXED:
    case BERGY_TYPE_BINARY:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
        return bytes_fit(node, type);
    default:
        return BERGY_FIT_NONE;
    }
}
