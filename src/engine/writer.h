/* Writing the rows of a query as a table's Parquet files. */
#ifndef BERGY_ENGINE_WRITER_H
#define BERGY_ENGINE_WRITER_H

#include "engine/source.h"
#include "format/data_file.h"
#include "format/metadata.h"
#include "storage/io.h"

/** The files to write. */
typedef struct bergy_write_target {
    bergy_io *io;
    const bergy_metadata *metadata; /* For the files' location and the write.* properties. */
    bergy_file_content content;
    const bergy_type *columns; /* A struct: the table's, with row lineage, or a delete file's. */
    const bergy_spec *spec;
    /* Every row's partition. If NULL, it is worked out from `columns`, which hold its sources. */
    const bergy_value *partition;
    const bergy_sort_order *sort_order; /* Or NULL. Only data files record its id. */
    bool is_z_order; /* Interleave the order's fields. The rows must be of one partition. */
    /* If set, the rows go in their order to one file, whose name starts so. It needs `partition`.
     */
    const char *copy_name;
} bergy_write_target;

/** Data files in the table's current schema, spec and sort order. */
bergy_write_target bergy_write_target_of(bergy_io *io, const bergy_metadata *metadata);

/**
 * Write the rows, cast and checked, and append the files to `out`, whose memory is
 * in `arena`. No rows give no files. On success the files are durable; on failure none is left.
 */
bergy_status bergy_engine_write(bergy_data_files *out, bergy_arena *arena, bergy_engine *engine,
                                const bergy_write_target *target, const bergy_source *source,
                                bergy_error *err);

#endif
