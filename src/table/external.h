/* Parquet files that another program wrote for a table, with its field ids. */
#ifndef BERGY_TABLE_EXTERNAL_H
#define BERGY_TABLE_EXTERNAL_H

#include "format/data_file.h"
#include "format/metadata.h"
#include "storage/io.h"

/**
 * Give `file`, which has its path and its partition under the default spec, its size, record count
 * and statistics. BERGY_INVALID if its footer shows that it does not fit the current schema or that
 * partition. Rows are not read.
 */
bergy_status bergy_external_describe(bergy_data_file *file, bergy_arena *arena, bergy_io *io,
                                     const bergy_metadata *metadata, bergy_error *err);

#endif
