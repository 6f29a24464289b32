/* How to read Parquet files of one schema as a table's columns. */
#ifndef BERGY_ENGINE_SCAN_PROJECTION_H
#define BERGY_ENGINE_SCAN_PROJECTION_H

#include "base/text.h"
#include "format/name_mapping.h"
#include "format/parquet_schema.h"
#include "format/partition.h"

typedef struct bergy_projection_request {
    const bergy_schema *schema;
    const bergy_parquet_node *file;    /* The root of the files' schema. */
    const bergy_spec *spec;            /* The files', or NULL. */
    const bergy_name_mapping *mapping; /* Or NULL. */
} bergy_projection_request;

typedef struct bergy_projection {
    /*
     * For read_parquet(). They name each column c<id>, so that none hides a virtual column such as
     * file_row_number.
     */
    const char *arguments;
    /* A select list that gives the same columns without `arguments`, or NULL if none can. */
    const char *renames;
    /* The fields whose value is the file's partition's. The caller provides each as p<id>. */
    BERGY_VECTOR(const bergy_field *) constants;
    bergy_strings columns; /* For each of the table's, an expression over those. */
    bool *reads;           /* For each of the file's columns, whether they use it. */
    bool is_blind;         /* They use none. */
} bergy_projection;

/** BERGY_UNSUPPORTED names what we cannot read in the files. */
bergy_status bergy_projection_make(bergy_projection *out, bergy_arena *arena,
                                   const bergy_projection_request *asked, bergy_error *err);

/** Which field of `spec`, which may be NULL, is the identity of that column; or -1. */
ptrdiff_t bergy_projection_identity_index(const bergy_spec *spec, int32_t source_id);

#endif
