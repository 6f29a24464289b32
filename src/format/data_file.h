/* What a manifest records of a data file or a delete file. */
#ifndef BERGY_FORMAT_DATA_FILE_H
#define BERGY_FORMAT_DATA_FILE_H

#include "format/value.h"

/** Stands for an absent count, offset, sequence number or row id. Absent is not zero. */
#define BERGY_ABSENT ((int64_t)-1)

typedef enum bergy_file_content {
    BERGY_CONTENT_DATA = 0,
    BERGY_CONTENT_POSITION_DELETES = 1,
    BERGY_CONTENT_EQUALITY_DELETES = 2,
} bergy_file_content;

typedef enum bergy_file_format {
    BERGY_FILE_PARQUET,
    BERGY_FILE_AVRO,
    BERGY_FILE_ORC,
    BERGY_FILE_PUFFIN,
} bergy_file_format;

/** One column's statistics. A count may be BERGY_ABSENT; an absent bound has NULL data. */
typedef struct bergy_column_stats {
    int32_t field_id;
    int64_t size_bytes;
    int64_t value_count;
    int64_t null_count;
    int64_t nan_count;
    bergy_bytes lower_bound;
    bergy_bytes upper_bound;
} bergy_column_stats;

typedef struct bergy_data_file {
    bergy_file_content content;
    const char *path;
    bergy_file_format format;
    int32_t spec_id;
    const bergy_value *partition; /* One for each field of the spec. */
    size_t partition_count;
    int64_t record_count;
    int64_t size_bytes;
    const bergy_column_stats *stats;
    size_t stats_count;
    bergy_bytes key_metadata;
    const int64_t *split_offsets;
    size_t split_offset_count;
    const int32_t *equality_ids;
    size_t equality_id_count;
    int64_t sort_order_id;
    int64_t first_row_id;
    const char *referenced_data_file; /* Or NULL. */
    int64_t content_offset;
    int64_t content_size_bytes;
} bergy_data_file;

typedef BERGY_VECTOR(bergy_data_file) bergy_data_files;

/** A Parquet data file with every optional field absent. */
bergy_data_file bergy_data_file_blank(void);

/** A copy of a bound or of key metadata. What is absent stays so. */
bergy_bytes bergy_optional_bytes_copy(bergy_arena *arena, bergy_bytes bytes);

/** A deep copy. `partition_type` is the struct that its partition values belong to. */
bergy_data_file bergy_data_file_copy(bergy_arena *arena, const bergy_data_file *file,
                                     const bergy_type *partition_type);

/** As manifests spell it: "PARQUET". */
const char *bergy_file_format_name(bergy_file_format format);
/** In any case. False if there is no such format. */
bool bergy_file_format_parse(bergy_file_format *out, bergy_bytes name);

/** NULL if the file has none for that column. */
const bergy_column_stats *bergy_data_file_stats(const bergy_data_file *file, int32_t field_id);

#endif
