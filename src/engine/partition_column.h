/* One struct for the partitions of all of a table's specs. */
#ifndef BERGY_ENGINE_PARTITION_COLUMN_H
#define BERGY_ENGINE_PARTITION_COLUMN_H

#include "engine/cell.h"
#include "format/data_file.h"
#include "format/metadata.h"

/**
 * The column "partition": the fields of every spec in the order of their ids, less those whose
 * source column was dropped. It may have no field.
 */
bergy_status bergy_partition_column(bergy_field *out, bergy_arena *arena,
                                    const bergy_metadata *metadata, bergy_error *err);
/** A copy of the file's partition, as a value of that struct. */
bergy_cell bergy_partition_cell(bergy_arena *arena, const bergy_metadata *metadata,
                                const bergy_type *type, const bergy_data_file *file);

#endif
