/* Data files in Hive-style folders, such as "region=eu/day=2024-01-31/". */
#ifndef BERGY_TABLE_HIVE_H
#define BERGY_TABLE_HIVE_H

#include "format/metadata.h"
#include "storage/io.h"

/** What to do with files in a folder that is not a partition's. */
typedef enum bergy_subfolders {
    BERGY_SUBFOLDERS_FAIL,
    BERGY_SUBFOLDERS_SKIP,
    BERGY_SUBFOLDERS_TAKE,
} bergy_subfolders;

typedef struct bergy_hive_source {
    const char *location; /* A folder or one file, from bergy_location_resolve(). */
    bergy_subfolders subfolders;
    const bergy_json *filter; /* The values that partitions must have, as strings; or NULL. */
} bergy_hive_source;

/**
 * The files, in order of path and with only their path, spec and partition. Each takes the table's
 * spec whose fields are the identities of its folders' keys. Names that Hive hides are left out.
 */
bergy_status bergy_hive_list(bergy_data_files *out, bergy_arena *arena, bergy_io *io,
                             const bergy_metadata *metadata, const bergy_hive_source *source,
                             bergy_error *err);

#endif
