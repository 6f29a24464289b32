/* How to read Parquet files of one schema as a table's columns. */
#ifndef BERGY_ENGINE_SCAN_PROJECTION_H
#define BERGY_ENGINE_SCAN_PROJECTION_H

#include "base/text.h"
#include "format/parquet_schema.h"
#include "format/schema.h"

typedef struct bergy_projection {
    /*
     * read_parquet()'s `schema` argument. It names each column c<id>, so that none hides a
     * virtual column such as file_row_number.
     */
    const char *request;
    bergy_strings columns; /* For each of the table's, an expression over those. */
    BERGY_VECTOR(const bergy_field *) absent; /* The fields, at any depth, that the files lack. */
} bergy_projection;

/** `file` is the root of the files' schema. BERGY_UNSUPPORTED names what we cannot read in it. */
bergy_status bergy_projection_make(bergy_projection *out, bergy_arena *arena,
                                   const bergy_schema *schema, const bergy_parquet_node *file,
                                   bergy_error *err);

#endif
