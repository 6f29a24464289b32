/* Which delete files apply to which data file, by the specification's rules of scope. */
#ifndef BERGY_TABLE_DELETE_INDEX_H
#define BERGY_TABLE_DELETE_INDEX_H

#include "table/manifests.h"

typedef struct bergy_delete_index bergy_delete_index;
typedef BERGY_VECTOR(const bergy_manifest_entry *) bergy_delete_list;
typedef BERGY_VECTOR(int32_t) bergy_field_ids;

/** Equal for two files exactly when their specs and partitions are. It replaces what `out` held. */
bergy_bytes bergy_partition_key(bergy_buffer *out, const bergy_data_file *file,
                                const bergy_type *partition_type);

/** The one data file that position deletes name, or NULL data. It needs their bounds. */
bergy_bytes bergy_delete_referenced_path(const bergy_data_file *file);

static inline bool bergy_file_is_vector(const bergy_data_file *file)
{
    return file->content == BERGY_CONTENT_POSITION_DELETES && file->format == BERGY_FILE_PUFFIN;
}

/**
 * A copy of a delete file's entry, with only the statistics that bound what it deletes: those of
 * an equality delete's key columns, or of a position delete's paths. An equality delete may hold
 * other columns, but they need not be those of the rows that it removes. The copy's statistics are
 * in `room`, and all else is borrowed from `entry`.
 */
bergy_manifest_entry bergy_delete_narrow(bergy_buffer *room, const bergy_manifest_entry *entry);

/**
 * Index live delete files, which have their partitions. The index borrows them and `metadata`.
 * BERGY_CORRUPT if a data file has two deletion vectors.
 */
bergy_status bergy_delete_index_build(bergy_delete_index **out, bergy_arena *arena,
                                      const bergy_metadata *metadata,
                                      const bergy_delete_list *deletes, bergy_error *err);

/** The key columns. A data file's counts and bounds of these rule out equality deletes. */
const bergy_field_ids *bergy_delete_index_keys(const bergy_delete_index *index);

/**
 * Replace the contents of `*out`, which grows in `key`'s arena, with the deletes that may apply to
 * a data file. Position deletes that a vector supersedes are left out. `key` is working space.
 * Thread-safe.
 */
bergy_status bergy_delete_index_find(bergy_delete_list *out, bergy_buffer *key,
                                     const bergy_delete_index *index,
                                     const bergy_manifest_entry *data,
                                     const bergy_type *partition_type, bergy_error *err);

/** How many of its delete files have been found for some data file. */
size_t bergy_delete_index_found_count(const bergy_delete_index *index);

#endif
