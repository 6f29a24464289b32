#include "format/parquet_schema.h"

#include "base/text.h"
#include "format/thrift.h"

/* Member ids and values in parquet.thrift. */
enum {
    FILE_SCHEMA = 2,
    FILE_NUM_ROWS = 3,
    FILE_ROW_GROUPS = 4,
    GROUP_NUM_ROWS = 3,
    ELEMENT_TYPE = 1,
    ELEMENT_TYPE_LENGTH = 2,
    ELEMENT_REPETITION = 3,
    ELEMENT_NAME = 4,
    ELEMENT_NUM_CHILDREN = 5,
    ELEMENT_CONVERTED_TYPE = 6,
    ELEMENT_SCALE = 7,
    ELEMENT_PRECISION = 8,
    ELEMENT_FIELD_ID = 9,
    ELEMENT_LOGICAL_TYPE = 10,
    REPEATED = 2,
    CONVERTED_UTF8 = 0,
    CONVERTED_MAP = 1,
    CONVERTED_MAP_KEY_VALUE = 2,
    CONVERTED_LIST = 3,
    CONVERTED_ENUM = 4,
    CONVERTED_DATE = 6,
    CONVERTED_TIME_MILLIS = 7,
    CONVERTED_TIME_MICROS = 8,
    CONVERTED_TIMESTAMP_MILLIS = 9,
    CONVERTED_TIMESTAMP_MICROS = 10,
    CONVERTED_UINT_8 = 11,
    CONVERTED_UINT_64 = 14,
    CONVERTED_JSON = 19,
    LOGICAL_STRING = 1,
    LOGICAL_MAP = 2,
    LOGICAL_LIST = 3,
    LOGICAL_ENUM = 4,
    LOGICAL_DECIMAL = 5,
    LOGICAL_DATE = 6,
    LOGICAL_TIME = 7,
    LOGICAL_TIMESTAMP = 8,
    LOGICAL_INTEGER = 10,
    LOGICAL_UNKNOWN = 11,
    LOGICAL_JSON = 12,
    LOGICAL_VARIANT = 16,
    DECIMAL_SCALE = 1,
    DECIMAL_PRECISION = 2,
    TIMESTAMP_IS_ADJUSTED_TO_UTC = 1,
    TIME_UNIT = 2,
    INTEGER_IS_SIGNED = 2,
};

enum {
    WIRE_TRUE = 1,
    WIRE_LIST = 9,
    /* A list or a map takes two levels, and a shredded variant nests further. */
    DEPTH_MAX = 4 * BERGY_TYPE_DEPTH_MAX,
};

static bergy_status damaged(bergy_error *err)
{
    return bergy_fail(err, BERGY_CORRUPT, "its Parquet footer is damaged");
}

/* Readers go by these counts, and not by the file's. */
static bergy_int128 count_group_rows(bergy_thrift *reader, bergy_thrift_field groups)
{
    bergy_int128 total = 0;
    for (size_t n = bergy_thrift_structs(reader, groups); n > 0 && !reader->broken; n--) {
        int64_t count = BERGY_ABSENT;
        for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
            if (field.id == GROUP_NUM_ROWS)
                count = bergy_thrift_integer(reader, field);
            else
                bergy_thrift_skip(reader, field);
        }
        reader->broken |= count < 0;
        total += count;
    }
    return total;
}

bergy_status bergy_parquet_outline_decode(bergy_parquet_outline *out, bergy_bytes footer,
                                          bergy_error *err)
{
    bergy_thrift reader = {.rest = footer};
    *out = (bergy_parquet_outline){.row_count = BERGY_ABSENT};
    bergy_int128 group_rows = 0;
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, &reader);) {
        bergy_bytes start = reader.rest;
        if (field.id == FILE_NUM_ROWS)
            out->row_count = bergy_thrift_integer(&reader, field);
        else if (field.id == FILE_ROW_GROUPS)
            group_rows = count_group_rows(&reader, field);
        else
            bergy_thrift_skip(&reader, field);
        if (field.id == FILE_SCHEMA && field.wire_type == WIRE_LIST)
            out->schema = (bergy_bytes){start.data, start.size - reader.rest.size};
    }
    bool is_sound = !reader.broken && out->schema.data && out->row_count == group_rows;
    return is_sound ? BERGY_OK : damaged(err);
}

static bergy_parquet_annotation converted_annotation(int64_t converted)
{
    switch (converted) {
    case CONVERTED_UTF8:
    case CONVERTED_ENUM:
    case CONVERTED_JSON:
        return BERGY_PARQUET_TEXT;
    case CONVERTED_MAP:
        return BERGY_PARQUET_MAP;
    case CONVERTED_MAP_KEY_VALUE:
        return BERGY_PARQUET_MAP_ENTRY;
    case CONVERTED_LIST:
        return BERGY_PARQUET_LIST;
    case CONVERTED_TIMESTAMP_MILLIS:
    case CONVERTED_TIMESTAMP_MICROS:
        return BERGY_PARQUET_TIMESTAMP;
    default:
        return BERGY_PARQUET_OTHER;
    }
}

static bergy_parquet_annotation logical_annotation(int logical)
{
    switch (logical) {
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON:
        return BERGY_PARQUET_TEXT;
    case LOGICAL_MAP:
        return BERGY_PARQUET_MAP;
    case LOGICAL_LIST:
        return BERGY_PARQUET_LIST;
    case LOGICAL_TIMESTAMP:
        return BERGY_PARQUET_TIMESTAMP;
    case LOGICAL_UNKNOWN:
        return BERGY_PARQUET_NULL;
    case LOGICAL_VARIANT:
        return BERGY_PARQUET_VARIANT;
    default:
        return BERGY_PARQUET_OTHER;
    }
}

static void set_converted_type(bergy_parquet_node *node, int64_t converted)
{
    node->annotation = converted_annotation(converted);
    node->is_date = converted == CONVERTED_DATE;
    node->is_unsigned = converted >= CONVERTED_UINT_8 && converted <= CONVERTED_UINT_64;
    if (converted == CONVERTED_TIME_MILLIS || converted == CONVERTED_TIMESTAMP_MILLIS)
        node->time_unit = BERGY_PARQUET_MILLIS;
    if (converted == CONVERTED_TIME_MICROS || converted == CONVERTED_TIMESTAMP_MICROS)
        node->time_unit = BERGY_PARQUET_MICROS;
}

/* A union, whose member ids are the units' values. */
static void read_time_unit(bergy_parquet_node *node, bergy_thrift *reader)
{
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id >= BERGY_PARQUET_MILLIS && field.id <= BERGY_PARQUET_NANOS)
            node->time_unit = (bergy_parquet_unit)field.id;
        bergy_thrift_skip(reader, field);
    }
}

static void read_parameters(bergy_parquet_node *node, bergy_thrift *reader, int logical)
{
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (logical == LOGICAL_TIMESTAMP && field.id == TIMESTAMP_IS_ADJUSTED_TO_UTC)
            node->is_utc = field.wire_type == WIRE_TRUE;
        if (logical == LOGICAL_INTEGER && field.id == INTEGER_IS_SIGNED)
            node->is_unsigned = field.wire_type != WIRE_TRUE;
        bool has_unit = logical == LOGICAL_TIME || logical == LOGICAL_TIMESTAMP;
        if (has_unit && field.id == TIME_UNIT && bergy_thrift_struct(reader, field))
            read_time_unit(node, reader);
        else if (logical == LOGICAL_DECIMAL && field.id == DECIMAL_PRECISION)
            node->precision = bergy_thrift_integer(reader, field);
        else if (logical == LOGICAL_DECIMAL && field.id == DECIMAL_SCALE)
            node->scale = bergy_thrift_integer(reader, field);
        else
            bergy_thrift_skip(reader, field);
    }
}

/* It follows the older converted type in an element, and overrides it. */
static void read_logical_type(bergy_parquet_node *node, bergy_thrift *reader)
{
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        node->annotation = logical_annotation(field.id);
        node->is_date = field.id == LOGICAL_DATE;
        if (bergy_thrift_struct(reader, field))
            read_parameters(node, reader, field.id);
        else
            reader->broken = true;
    }
}

static void read_element(bergy_parquet_node *node, bergy_arena *arena, bergy_thrift *reader)
{
    /* A timestamp that has only a converted type is in UTC. */
    *node = (bergy_parquet_node){.name = "", .field_id = BERGY_ABSENT, .is_utc = true};
    int64_t type = BERGY_ABSENT;
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id == ELEMENT_TYPE)
            type = bergy_thrift_integer(reader, field);
        else if (field.id == ELEMENT_REPETITION)
            node->is_repeated = bergy_thrift_integer(reader, field) == REPEATED;
        else if (field.id == ELEMENT_NAME)
            node->name =
                (const char *)bergy_bytes_copy(arena, bergy_thrift_binary(reader, field)).data;
        else if (field.id == ELEMENT_NUM_CHILDREN)
            node->child_count = (size_t)bergy_thrift_integer(reader, field);
        else if (field.id == ELEMENT_CONVERTED_TYPE)
            set_converted_type(node, bergy_thrift_integer(reader, field));
        else if (field.id == ELEMENT_TYPE_LENGTH)
            node->length = bergy_thrift_integer(reader, field);
        else if (field.id == ELEMENT_PRECISION)
            node->precision = bergy_thrift_integer(reader, field);
        else if (field.id == ELEMENT_SCALE)
            node->scale = bergy_thrift_integer(reader, field);
        else if (field.id == ELEMENT_FIELD_ID)
            node->field_id = bergy_thrift_integer(reader, field);
        else if (field.id == ELEMENT_LOGICAL_TYPE && bergy_thrift_struct(reader, field))
            read_logical_type(node, reader);
        else
            bergy_thrift_skip(reader, field);
    }
    node->is_group = node->child_count > 0 || type == BERGY_ABSENT;
    if (type < BERGY_ABSENT || type > BERGY_PARQUET_FIXED_LEN_BYTE_ARRAY)
        reader->broken = true;
    else if (!node->is_group)
        node->type = (bergy_parquet_type)type;
}

/* Elements come depth first. `*unclaimed` counts those that no group has yet called its child. */
static bergy_status read_tree(bergy_parquet_node *node, bergy_arena *arena, bergy_thrift *reader,
                              size_t *unclaimed, int depth, bergy_error *err)
{
    if (depth > DEPTH_MAX)
        return bergy_fail(err, BERGY_LIMIT, "its Parquet schema nests more than %d deep",
                          DEPTH_MAX);
    read_element(node, arena, reader);
    if (reader->broken || node->child_count > *unclaimed)
        return damaged(err);
    *unclaimed -= node->child_count;
    node->children = BERGY_NEW_ARRAY(arena, bergy_parquet_node, node->child_count);
    for (size_t i = 0; i < node->child_count; i++)
        BERGY_TRY(read_tree(&node->children[i], arena, reader, unclaimed, depth + 1, err));
    return BERGY_OK;
}

bergy_status bergy_parquet_schema_decode(bergy_parquet_node *out, bergy_arena *arena,
                                         const bergy_parquet_outline *outline, bergy_error *err)
{
    bergy_thrift reader = {.rest = outline->schema};
    size_t count = bergy_thrift_structs(&reader, (bergy_thrift_field){FILE_SCHEMA, WIRE_LIST});
    if (count < 2)
        return damaged(err);
    size_t unclaimed = count - 1;
    BERGY_TRY(read_tree(out, arena, &reader, &unclaimed, 0, err));
    return unclaimed > 0 ? damaged(err) : BERGY_OK;
}
