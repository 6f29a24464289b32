/* A Parquet file's footer, as far as a table needs it: where the columns are, and their range. */
#ifndef BERGY_FORMAT_PARQUET_H
#define BERGY_FORMAT_PARQUET_H

#include "format/data_file.h"

enum {
    BERGY_PARQUET_TAIL_SIZE = 8 /* The footer's size and the magic, which end the file. */
};

typedef enum bergy_parquet_type {
    BERGY_PARQUET_BOOLEAN,
    BERGY_PARQUET_INT32,
    BERGY_PARQUET_INT64,
    BERGY_PARQUET_INT96,
    BERGY_PARQUET_FLOAT,
    BERGY_PARQUET_DOUBLE,
    BERGY_PARQUET_BYTE_ARRAY,
    BERGY_PARQUET_FIXED_LEN_BYTE_ARRAY,
} bergy_parquet_type;

/** A leaf of the file's schema. */
typedef struct bergy_parquet_column {
    int64_t field_id; /* Its own, else its parent's (as in a variant), else BERGY_ABSENT. */
    bergy_parquet_type type;
} bergy_parquet_column;

/** One column in one row group. A count may be BERGY_ABSENT; an absent bound has NULL data. */
typedef struct bergy_parquet_chunk {
    int64_t offset;
    int64_t size_bytes;
    int64_t value_count;
    int64_t null_count;
    int64_t nan_count;
    bergy_bytes min; /* In the plain encoding, without a length. */
    bergy_bytes max;
    int64_t bloom_offset;     /* Or 0 if it has no bloom filter. */
    int64_t bloom_size_bytes; /* Or 0 if that is not recorded. */
} bergy_parquet_chunk;

typedef struct bergy_parquet_row_group {
    int64_t row_count;
    BERGY_VECTOR(bergy_parquet_chunk) chunks; /* One for each column. */
} bergy_parquet_row_group;

typedef struct bergy_parquet_footer {
    int64_t row_count;
    BERGY_VECTOR(bergy_parquet_column) columns;
    BERGY_VECTOR(bergy_parquet_row_group) row_groups;
} bergy_parquet_footer;

/** The size of the footer that comes before `tail`, in a file of `file_size` bytes. */
bergy_status bergy_parquet_footer_size(size_t *out, bergy_bytes tail, int64_t file_size,
                                       bergy_error *err);

/** The result borrows from `bytes`. */
bergy_status bergy_parquet_footer_decode(bergy_parquet_footer *out, bergy_arena *arena,
                                         bergy_bytes bytes, bergy_error *err);

#endif
