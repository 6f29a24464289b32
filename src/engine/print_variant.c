/*
 * DuckDB holds a variant as a struct: its keys; its children, each a key's and a value's index; its
 * values, each a tag and an offset; and the bytes that those offsets point into. Value 0 is the
 * root.
 */
#include "engine/print.h"
#include "engine/scalar.h"

enum {
    PART_KEYS,
    PART_CHILDREN,
    PART_VALUES,
    PART_DATA,
};

enum {
    TAG_TRUE = 1,
    TAG_FALSE = 2,
    TAG_DECIMAL = 15,
    TAG_OBJECT = 29,
    TAG_ARRAY = 30,
};

/* In order from tag 3. */
static const duckdb_type scalar_tags[] = {
    DUCKDB_TYPE_TINYINT,      DUCKDB_TYPE_SMALLINT,
    DUCKDB_TYPE_INTEGER,      DUCKDB_TYPE_BIGINT,
    DUCKDB_TYPE_HUGEINT,      DUCKDB_TYPE_UTINYINT,
    DUCKDB_TYPE_USMALLINT,    DUCKDB_TYPE_UINTEGER,
    DUCKDB_TYPE_UBIGINT,      DUCKDB_TYPE_UHUGEINT,
    DUCKDB_TYPE_FLOAT,        DUCKDB_TYPE_DOUBLE,
    DUCKDB_TYPE_DECIMAL,      DUCKDB_TYPE_VARCHAR,
    DUCKDB_TYPE_BLOB,         DUCKDB_TYPE_UUID,
    DUCKDB_TYPE_DATE,         DUCKDB_TYPE_TIME,
    DUCKDB_TYPE_TIME_NS,      DUCKDB_TYPE_TIMESTAMP_S,
    DUCKDB_TYPE_TIMESTAMP_MS, DUCKDB_TYPE_TIMESTAMP,
    DUCKDB_TYPE_TIMESTAMP_NS, DUCKDB_TYPE_TIME_TZ,
    DUCKDB_TYPE_TIMESTAMP_TZ, DUCKDB_TYPE_INTERVAL,
    DUCKDB_TYPE_STRUCT,       DUCKDB_TYPE_LIST,
    DUCKDB_TYPE_BIGNUM,       DUCKDB_TYPE_BIT,
    DUCKDB_TYPE_GEOMETRY,     DUCKDB_TYPE_TIMESTAMP_TZ_NS,
};

typedef struct variant {
    const bergy_vector_reader *parts;
    size_t row;
} variant;

static uint32_t read_varint(const uint8_t **at)
{
    uint32_t value = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
}

/* A member of one of the structs in the list of children or of values. */
static size_t entry(const variant *v, int part, size_t index, int member)
{
    const bergy_vector_reader *list = &v->parts[part];
    const bergy_vector_reader *column = &list->children[0].children[member];
    bergy_bytes bytes = bergy_vector_bytes(column, bergy_vector_range(list, v->row).offset + index);
    return (size_t)bergy_scalar_integer(column->type->id, bytes);
}

static void print_node(bergy_buffer *out, const variant *v, size_t index);

static void print_container(bergy_buffer *out, const variant *v, const uint8_t *at, bool is_object)
{
    size_t count = read_varint(&at);
    size_t first = count ? read_varint(&at) : 0;
    const bergy_vector_reader *keys = &v->parts[PART_KEYS];
    bergy_buffer_put(out, is_object ? '{' : '[');
    for (size_t i = first; i < first + count; i++) {
        if (i > first)
            bergy_buffer_put(out, ',');
        if (is_object) {
            size_t key = bergy_vector_range(keys, v->row).offset + entry(v, PART_CHILDREN, i, 0);
            bergy_json_print_string(out, bergy_vector_bytes(&keys->children[0], key));
            bergy_buffer_put(out, ':');
        }
        print_node(out, v, entry(v, PART_CHILDREN, i, 1));
    }
    bergy_buffer_put(out, is_object ? '}' : ']');
}

/* Inside a variant, a decimal is one of JSON's numbers. */
static void print_decimal(bergy_buffer *out, const uint8_t *at)
{
    duckdb_type storage = bergy_scalar_decimal_storage((int)read_varint(&at));
    int scale = (int)read_varint(&at);
    bergy_bytes bytes = {at, bergy_scalar_size(storage)};
    bergy_number_print_decimal(out, bergy_scalar_integer(storage, bytes), scale);
}

static void print_node(bergy_buffer *out, const variant *v, size_t index)
{
    size_t tag = entry(v, PART_VALUES, index, 0);
    const uint8_t *at =
        bergy_vector_bytes(&v->parts[PART_DATA], v->row).data + entry(v, PART_VALUES, index, 1);
    if (tag <= TAG_FALSE) {
        bergy_buffer_print(out, tag == TAG_TRUE ? "true" : tag == TAG_FALSE ? "false" : "null");
    } else if (tag == TAG_OBJECT || tag == TAG_ARRAY) {
        print_container(out, v, at, tag == TAG_OBJECT);
    } else if (tag == TAG_DECIMAL) {
        print_decimal(out, at);
    } else {
        assert(tag - 3 < BERGY_COUNT(scalar_tags));
        bergy_native_type type = {.id = scalar_tags[tag - 3], .storage = scalar_tags[tag - 3]};
        size_t size = bergy_scalar_size(type.id);
        if (size == 0)
            size = read_varint(&at);
        bergy_print_scalar(out, &type, (bergy_bytes){at, size}, BERGY_STYLE_JSON);
    }
}

void bergy_print_variant(bergy_buffer *out, const bergy_vector_reader *reader, size_t row)
{
    print_node(out, &(variant){reader->children, row}, 0);
}
