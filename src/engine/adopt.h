/* Parquet files that were not written for a table, and that it is to read through a name mapping.
 */
#ifndef BERGY_ENGINE_ADOPT_H
#define BERGY_ENGINE_ADOPT_H

#include "format/metadata.h"
#include "format/metrics.h"
#include "format/name_mapping.h"
#include "storage/io.h"

/** Threads may share one. */
typedef struct bergy_adopter {
    bergy_io *io;
    const bergy_metadata *metadata;
    const bergy_name_mapping *mapping;
    const bergy_metrics *kept; /* The statistics that the table keeps. */
    const bergy_metrics *full;
} bergy_adopter;

bergy_status bergy_adopter_init(bergy_adopter *out, bergy_arena *arena, bergy_io *io,
                                const bergy_metadata *metadata, const bergy_name_mapping *mapping,
                                bergy_error *err);

/**
 * Give `file`, which has its path, spec and partition, its size, record count and statistics.
 * Fails if its footer shows that a scan would lose, change or be unable to read any of its values.
 */
bergy_status bergy_adopter_describe(bergy_data_file *file, bergy_arena *arena,
                                    const bergy_adopter *adopter, bergy_error *err);

#endif
