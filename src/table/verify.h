/* Checking that a table's files are there and sound. */
#ifndef BERGY_TABLE_VERIFY_H
#define BERGY_TABLE_VERIFY_H

#include "base/text.h"
#include "format/metadata.h"
#include "storage/io.h"

/** Start one zeroed. It adds up over several tables. */
typedef struct bergy_verify_report {
    int64_t file_count;
    int64_t size_bytes;
    bergy_strings problems; /* One message for each bad file, which it names. */
} bergy_verify_report;

/**
 * Check each file that any snapshot needs: it is there and has its recorded size; a list or
 * manifest decodes; a data or delete file starts with its format's magic, and a Parquet or Puffin
 * footer fits. Rows are not read. A bad file is a problem in the report, not a failure.
 */
bergy_status bergy_verify_table(bergy_verify_report *report, bergy_arena *arena, bergy_io *io,
                                const bergy_metadata *metadata, bergy_error *err);

#endif
