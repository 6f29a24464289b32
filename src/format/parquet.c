#include "format/parquet.h"

#include <string.h>

#include "base/byte_order.h"
#include "format/thrift.h"

/* Member ids in parquet.thrift. */
enum {
    FILE_SCHEMA = 2,
    FILE_NUM_ROWS = 3,
    FILE_ROW_GROUPS = 4,
    ELEMENT_TYPE = 1,
    ELEMENT_NUM_CHILDREN = 5,
    ELEMENT_FIELD_ID = 9,
    GROUP_COLUMNS = 1,
    GROUP_NUM_ROWS = 3,
    CHUNK_META_DATA = 3,
    COLUMN_NUM_VALUES = 5,
    COLUMN_COMPRESSED_SIZE = 7,
    COLUMN_DATA_PAGE_OFFSET = 9,
    COLUMN_DICTIONARY_PAGE_OFFSET = 11,
    COLUMN_STATISTICS = 12,
    COLUMN_BLOOM_FILTER_OFFSET = 14,
    COLUMN_BLOOM_FILTER_LENGTH = 15,
    STATISTICS_NULL_COUNT = 3,
    STATISTICS_MAX_VALUE = 5,
    STATISTICS_MIN_VALUE = 6,
    STATISTICS_NAN_COUNT = 9,
};

enum {
    FOOTER_SIZE_MAX = 512 * 1024 * 1024
};

static const char MAGIC[4] = "PAR1";

bergy_status bergy_parquet_footer_size(size_t *out, bergy_bytes tail, int64_t file_size,
                                       bergy_error *err)
{
    if (tail.size == BERGY_PARQUET_TAIL_SIZE && memcmp(tail.data + 4, "PARE", sizeof MAGIC) == 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "encrypted Parquet files are not supported");
    if (tail.size != BERGY_PARQUET_TAIL_SIZE || memcmp(tail.data + 4, MAGIC, sizeof MAGIC) != 0)
        return bergy_fail(err, BERGY_CORRUPT, "it does not end as a Parquet file does");
    int64_t size = (int64_t)bergy_load_little(tail.data, 4);
    if (size + BERGY_PARQUET_TAIL_SIZE + (int64_t)sizeof MAGIC > file_size)
        return bergy_fail(err, BERGY_CORRUPT, "its Parquet footer is longer than the file");
    if (size > FOOTER_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT, "its Parquet footer is longer than %d bytes",
                          FOOTER_SIZE_MAX);
    *out = (size_t)size;
    return BERGY_OK;
}

static int64_t read_count(bergy_thrift *reader, bergy_thrift_field field)
{
    int64_t count = bergy_thrift_integer(reader, field);
    if (count < 0)
        reader->broken = true;
    return count;
}

typedef struct element {
    int64_t type;
    int64_t child_count;
    int64_t field_id;
} element;

static element read_element(bergy_thrift *reader)
{
    element read = {.type = BERGY_ABSENT, .field_id = BERGY_ABSENT};
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id == ELEMENT_TYPE)
            read.type = read_count(reader, field);
        else if (field.id == ELEMENT_NUM_CHILDREN)
            read.child_count = read_count(reader, field);
        else if (field.id == ELEMENT_FIELD_ID)
            read.field_id = bergy_thrift_integer(reader, field);
        else
            bergy_thrift_skip(reader, field);
    }
    if (read.type > BERGY_PARQUET_FIXED_LEN_BYTE_ARRAY)
        reader->broken = true;
    return read;
}

/* The tree comes depth first, each group with the number of its children. */
static void read_schema(bergy_parquet_footer *footer, bergy_arena *arena, bergy_thrift *reader,
                        size_t count)
{
    BERGY_VECTOR(element) groups = {0};
    for (size_t i = 0; i < count && !reader->broken; i++) {
        element read = read_element(reader);
        int64_t parent_id = BERGY_ABSENT;
        if (groups.count > 0) {
            element *parent = &groups.items[groups.count - 1];
            parent_id = parent->field_id;
            if (--parent->child_count == 0)
                groups.count--;
        }
        if (read.child_count > 0) {
            BERGY_PUSH(arena, &groups, read);
        } else if (read.type != BERGY_ABSENT) {
            int64_t id = read.field_id != BERGY_ABSENT ? read.field_id : parent_id;
            BERGY_PUSH(arena, &footer->columns,
                       (bergy_parquet_column){id, (bergy_parquet_type)read.type});
        }
    }
}

/* The older "min" and "max" are left alone: they compare bytes as signed. */
static void read_statistics(bergy_parquet_chunk *chunk, bergy_thrift *reader)
{
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id == STATISTICS_NULL_COUNT)
            chunk->null_count = read_count(reader, field);
        else if (field.id == STATISTICS_NAN_COUNT)
            chunk->nan_count = read_count(reader, field);
        else if (field.id == STATISTICS_MIN_VALUE)
            chunk->min = bergy_thrift_binary(reader, field);
        else if (field.id == STATISTICS_MAX_VALUE)
            chunk->max = bergy_thrift_binary(reader, field);
        else
            bergy_thrift_skip(reader, field);
    }
}

static void read_column(bergy_parquet_chunk *chunk, bergy_thrift *reader)
{
    int64_t dictionary_offset = 0;
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id == COLUMN_NUM_VALUES)
            chunk->value_count = read_count(reader, field);
        else if (field.id == COLUMN_COMPRESSED_SIZE)
            chunk->size_bytes = read_count(reader, field);
        else if (field.id == COLUMN_DATA_PAGE_OFFSET)
            chunk->offset = read_count(reader, field);
        else if (field.id == COLUMN_DICTIONARY_PAGE_OFFSET)
            dictionary_offset = read_count(reader, field);
        else if (field.id == COLUMN_BLOOM_FILTER_OFFSET)
            chunk->bloom_offset = read_count(reader, field);
        else if (field.id == COLUMN_BLOOM_FILTER_LENGTH)
            chunk->bloom_size_bytes = read_count(reader, field);
        else if (field.id == COLUMN_STATISTICS && bergy_thrift_struct(reader, field))
            read_statistics(chunk, reader);
        else
            bergy_thrift_skip(reader, field);
    }
    if (dictionary_offset > 0 && dictionary_offset < chunk->offset)
        chunk->offset = dictionary_offset;
}

static bergy_parquet_chunk read_chunk(bergy_thrift *reader)
{
    bergy_parquet_chunk chunk = {.null_count = BERGY_ABSENT, .nan_count = BERGY_ABSENT};
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id == CHUNK_META_DATA && bergy_thrift_struct(reader, field))
            read_column(&chunk, reader);
        else
            bergy_thrift_skip(reader, field);
    }
    return chunk;
}

static bergy_parquet_row_group read_row_group(bergy_arena *arena, bergy_thrift *reader)
{
    bergy_parquet_row_group group = {0};
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, reader);) {
        if (field.id == GROUP_COLUMNS) {
            for (size_t n = bergy_thrift_structs(reader, field); n > 0 && !reader->broken; n--)
                BERGY_PUSH(arena, &group.chunks, read_chunk(reader));
        } else if (field.id == GROUP_NUM_ROWS) {
            group.row_count = read_count(reader, field);
        } else {
            bergy_thrift_skip(reader, field);
        }
    }
    return group;
}

bergy_status bergy_parquet_footer_decode(bergy_parquet_footer *out, bergy_arena *arena,
                                         bergy_bytes bytes, bergy_error *err)
{
    bergy_thrift reader = {.rest = bytes};
    *out = (bergy_parquet_footer){.row_count = BERGY_ABSENT};
    for (bergy_thrift_field field = {0}; bergy_thrift_next(&field, &reader);) {
        if (field.id == FILE_SCHEMA) {
            read_schema(out, arena, &reader, bergy_thrift_structs(&reader, field));
        } else if (field.id == FILE_NUM_ROWS) {
            out->row_count = read_count(&reader, field);
        } else if (field.id == FILE_ROW_GROUPS) {
            for (size_t n = bergy_thrift_structs(&reader, field); n > 0 && !reader.broken; n--)
                BERGY_PUSH(arena, &out->row_groups, read_row_group(arena, &reader));
        } else {
            bergy_thrift_skip(&reader, field);
        }
    }
    bool sound = !reader.broken && out->row_count != BERGY_ABSENT && out->columns.count > 0;
    for (size_t i = 0; i < out->row_groups.count; i++)
        sound = sound && out->row_groups.items[i].chunks.count == out->columns.count;
    if (!sound)
        return bergy_fail(err, BERGY_CORRUPT, "its Parquet footer is damaged");
    return BERGY_OK;
}
