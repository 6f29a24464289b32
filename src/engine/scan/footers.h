/* Checking the footers of a scan's Parquet files, on all cores. */
#ifndef BERGY_ENGINE_SCAN_FOOTERS_H
#define BERGY_ENGINE_SCAN_FOOTERS_H

#include "engine/scan/relation.h"
#include "format/parquet_schema.h"

/**
 * `*out` has an outline for each task, in `arena`. A file whose row count is not its manifest's is
 * BERGY_CORRUPT. Errors name the file.
 */
bergy_status bergy_footers_read(const bergy_parquet_outline **out, bergy_arena *arena,
                                const bergy_file_request *request, const bergy_task_list *tasks,
                                bergy_error *err);

#endif
