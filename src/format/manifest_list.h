/* Manifest lists: the manifests of one snapshot. */
#ifndef BERGY_FORMAT_MANIFEST_LIST_H
#define BERGY_FORMAT_MANIFEST_LIST_H

#include "base/compress.h"
#include "format/data_file.h"

enum {
    BERGY_MANIFEST_LIST_COUNT_MAX = 10000000,
    BERGY_MANIFEST_LIST_PARTITIONS_MAX = 10000,
};

typedef enum bergy_manifest_content {
    BERGY_MANIFEST_DATA = 0,
    BERGY_MANIFEST_DELETES = 1,
} bergy_manifest_content;

/** One partition field's values in a manifest. An absent bound has NULL data. */
typedef struct bergy_partition_summary {
    bool contains_null;
    bool has_contains_nan; /* Old writers do not say. */
    bool contains_nan;
    bergy_bytes lower_bound;
    bergy_bytes upper_bound;
} bergy_partition_summary;

/** In v1, sequence numbers read as 0, and a count may be BERGY_ABSENT. */
typedef struct bergy_manifest_file {
    const char *path;
    int64_t size_bytes;
    int32_t spec_id;
    bergy_manifest_content content;
    int64_t sequence_number; /* Both are BERGY_ABSENT until a list takes the manifest. */
    int64_t min_sequence_number;
    int64_t added_snapshot_id;
    int64_t added_files;
    int64_t existing_files;
    int64_t deleted_files;
    int64_t added_rows;
    int64_t existing_rows;
    int64_t deleted_rows;
    const bergy_partition_summary *partitions; /* NULL if the list has none. */
    size_t partition_count;
    bergy_bytes key_metadata;
    int64_t first_row_id; /* Or BERGY_ABSENT. */
} bergy_manifest_file;

typedef BERGY_VECTOR(bergy_manifest_file) bergy_manifest_files;

/** A data manifest of which nothing is known. */
bergy_manifest_file bergy_manifest_file_blank(void);

bool bergy_manifest_file_has_counts(const bergy_manifest_file *manifest);
/** False if its counts show that it holds only deleted entries. */
bool bergy_manifest_file_may_be_live(const bergy_manifest_file *manifest);

/** Any format version. The result does not borrow from `file`. */
bergy_status bergy_manifest_list_decode(bergy_manifest_files *out, bergy_arena *arena,
                                        bergy_bytes file, bergy_error *err);

/** The snapshot that a list is written for. */
typedef struct bergy_manifest_list_header {
    int format_version;
    bergy_codec codec;
    int64_t snapshot_id;
    const int64_t *parent_snapshot_id; /* Or NULL. */
    int64_t sequence_number;
    int64_t first_row_id; /* From v3. */
} bergy_manifest_list_header;

/**
 * Append the file to `out`. Manifests with no sequence number get the snapshot's, and from v3
 * data manifests with no first row id get one: `*added_rows` is the number of ids handed out.
 * From v2, every count must be present.
 */
bergy_status bergy_manifest_list_encode(bergy_buffer *out, int64_t *added_rows,
                                        const bergy_manifest_list_header *header,
                                        const bergy_manifest_files *manifests, bergy_error *err);

#endif
