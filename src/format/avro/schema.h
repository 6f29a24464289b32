/* Avro schemas, with the field ids and logical types that Iceberg adds to them. */
#ifndef BERGY_FORMAT_AVRO_SCHEMA_H
#define BERGY_FORMAT_AVRO_SCHEMA_H

#include "base/json.h"

enum {
    BERGY_AVRO_DEPTH_MAX = 256,
    BERGY_AVRO_NO_ID = -1,
};

typedef enum bergy_avro_kind {
    BERGY_AVRO_NULL,
    BERGY_AVRO_BOOLEAN,
    BERGY_AVRO_INT,
    BERGY_AVRO_LONG,
    BERGY_AVRO_FLOAT,
    BERGY_AVRO_DOUBLE,
    BERGY_AVRO_BYTES,
    BERGY_AVRO_STRING,
    BERGY_AVRO_FIXED,
    BERGY_AVRO_ENUM,
    BERGY_AVRO_RECORD,
    BERGY_AVRO_ARRAY,
    BERGY_AVRO_MAP,
    BERGY_AVRO_UNION,
} bergy_avro_kind;

typedef struct bergy_avro_type bergy_avro_type;

typedef struct bergy_avro_field {
    const char *name; /* NULL for a union's branch. */
    int32_t id;       /* Or BERGY_AVRO_NO_ID. */
    const bergy_avro_type *type;
} bergy_avro_field;

struct bergy_avro_type {
    bergy_avro_kind kind;
    const char *logical_type; /* Or NULL. */
    const bergy_json *source; /* For its other attributes, such as "scale" and "symbols". */
    size_t size;              /* Of a fixed. */
    /* A record's fields; an array's "element"; a map's "key" and "value"; a union's branches. */
    const bergy_avro_field *fields;
    size_t field_count;
    int depth;
    bool is_empty; /* Its values take no bytes. */
};

/** BERGY_CORRUPT for a malformed schema, and for a recursive one, which Iceberg never has. */
bergy_status bergy_avro_schema_parse(const bergy_avro_type **out, bergy_arena *arena,
                                     bergy_bytes text, bergy_error *err);

const char *bergy_avro_kind_name(bergy_avro_kind kind);

/** `name` as Avro allows it, in Iceberg's way: "unit price" is "unit_x20price". */
const char *bergy_avro_name(bergy_arena *arena, const char *name);

#endif
