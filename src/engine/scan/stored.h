/* A Parquet file's fields as Iceberg sees them, whichever layout their writer chose. */
#ifndef BERGY_ENGINE_SCAN_STORED_H
#define BERGY_ENGINE_SCAN_STORED_H

#include "format/name_mapping.h"
#include "format/parquet_schema.h"

typedef enum bergy_stored_kind {
    BERGY_STORED_PRIMITIVE,
    BERGY_STORED_VARIANT,
    BERGY_STORED_STRUCT,
    BERGY_STORED_LIST,
    BERGY_STORED_MAP,
} bergy_stored_kind;

typedef struct bergy_stored_field {
    bergy_stored_kind kind;
    const bergy_parquet_node *node;
    int64_t id;     /* Its own, else the mapping's, else BERGY_ABSENT. */
    bool is_mapped; /* The id is not its own. */
    bool is_flat;   /* A struct in whose place DuckDB gives its only field. */
    /* A map whose parts are not called "key" and "value". DuckDB reads it only as a whole. */
    bool is_whole;
    const char *key; /* The name that DuckDB knows it by. */
    /* A struct's fields; a list's element; a map's key and value. */
    struct bergy_stored_field *fields;
    size_t field_count;
} bergy_stored_field;

typedef struct bergy_stored_schema {
    bergy_stored_field root;
    /* Some field lacks an id or has a legacy layout, and DuckDB would read it as null by id. */
    bool needs_names;
} bergy_stored_schema;

/** `mapping` may be NULL. The result borrows from `root`. */
bergy_status bergy_stored_schema_make(bergy_stored_schema *out, bergy_arena *arena,
                                      const bergy_parquet_node *root,
                                      const bergy_name_mapping *mapping, bergy_error *err);

#endif
