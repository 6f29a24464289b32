/* A Parquet file's schema as a tree: what a reader must know before it asks for a column. */
#ifndef BERGY_FORMAT_PARQUET_SCHEMA_H
#define BERGY_FORMAT_PARQUET_SCHEMA_H

#include "format/parquet.h"

/** The logical types that change how a field is read. */
typedef enum bergy_parquet_annotation {
    BERGY_PARQUET_PLAIN,
    BERGY_PARQUET_TEXT, /* A string, an enum or JSON. */
    BERGY_PARQUET_LIST,
    BERGY_PARQUET_MAP,
    BERGY_PARQUET_MAP_ENTRY, /* MAP_KEY_VALUE, which old writers also put on the map itself. */
    BERGY_PARQUET_NULL,      /* Every value is null. */
    BERGY_PARQUET_TIMESTAMP,
    BERGY_PARQUET_VARIANT,
    BERGY_PARQUET_OTHER,
} bergy_parquet_annotation;

typedef enum bergy_parquet_unit {
    BERGY_PARQUET_NO_UNIT,
    BERGY_PARQUET_MILLIS,
    BERGY_PARQUET_MICROS,
    BERGY_PARQUET_NANOS,
} bergy_parquet_unit;

typedef struct bergy_parquet_node {
    const char *name;
    int64_t field_id; /* Or BERGY_ABSENT. */
    bool is_group;
    bool is_repeated;
    bergy_parquet_type type; /* Unless it is a group. */
    bergy_parquet_annotation annotation;
    bool is_utc;                  /* Of a timestamp. */
    bool is_unsigned;             /* Of an integer. */
    bergy_parquet_unit time_unit; /* Of a time or a timestamp. */
    bool is_date;
    int64_t length;    /* Of a FIXED_LEN_BYTE_ARRAY. */
    int64_t precision; /* Of a decimal; otherwise 0. */
    int64_t scale;     /* Of a decimal; otherwise 0. */
    struct bergy_parquet_node *children;
    size_t child_count;
} bergy_parquet_node;

/** The start of a footer. Files that were written alike have the same bytes in `schema`. */
typedef struct bergy_parquet_outline {
    bergy_bytes schema; /* Borrowed from the footer, and still encoded. */
    int64_t row_count;
} bergy_parquet_outline;

/** Much cheaper than decoding the footer, since it stops before the row groups. */
bergy_status bergy_parquet_outline_decode(bergy_parquet_outline *out, bergy_bytes footer,
                                          bergy_error *err);

/** `*out` is the root, whose children are the columns. It does not borrow from `outline`. */
bergy_status bergy_parquet_schema_decode(bergy_parquet_node *out, bergy_arena *arena,
                                         const bergy_parquet_outline *outline, bergy_error *err);

#endif
