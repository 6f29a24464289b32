/* Checking the footers of a scan's Parquet files, on all cores. */
#ifndef BERGY_ENGINE_SCAN_FOOTERS_H
#define BERGY_ENGINE_SCAN_FOOTERS_H

#include "engine/remote/sources.h"
#include "format/parquet_schema.h"

/**
 * `*out` has an outline for each local task, in `arena`. A file whose row count is not its
 * manifest's is BERGY_CORRUPT. Errors name the file.
 */
bergy_status bergy_footers_read(const bergy_parquet_outline **out, bergy_arena *arena,
                                const bergy_file_request *request, const bergy_sources *sources,
                                bergy_error *err);

/** Read the last `guess` bytes into `*end`, or more if the footer, which `*out` is, needs them. */
bergy_status bergy_footer_read_end(bergy_bytes *out, bergy_bytes *end, bergy_arena *arena,
                                   bergy_io *io, const char *location, int64_t file_size,
                                   int64_t guess, bergy_error *err);

/** Whether a footer's row count agrees with the manifest's. */
bergy_status bergy_footer_check_count(const bergy_data_file *file, int64_t row_count,
                                      bergy_error *err);

#endif
