/* One file of a load, and what a first reading of all its rows showed. */
#ifndef BERGY_SQL_LOAD_FILE_H
#define BERGY_SQL_LOAD_FILE_H

#include <stdio.h>

#include "sql/load/profile.h"
#include "sql/load/visit.h"

typedef struct bergy_load_column {
    const char *name;
    bergy_profile profile;    /* Of CSV and JSON. */
    const bergy_shape *shape; /* Of JSON. */
    bergy_column stored;      /* Of Parquet. */
    bergy_reading reading;
    bool is_ignored;
    const bergy_field *target; /* NULL if it is ignored. */
} bergy_load_column;

typedef struct bergy_load_file {
    const bergy_load_options *options;
    const char *name; /* As the user gave it. */
    const char *path; /* Absolute, and fit to be read twice. */
    bool is_parquet;
    BERGY_VECTOR(bergy_load_column) columns;
    bergy_strings *notes;

    /* Of CSV and JSON. */
    int64_t row_count;
    bergy_shape *shape;
    uint8_t separator;
    bool is_regular;
    size_t longest_record;
} bergy_load_file;

/** Fill in a file that has its options, name and notes. The name "-" is standard input. */
bergy_status bergy_load_file_survey(bergy_load_file *file, bergy_statement *statement,
                                    bergy_error *err);

/** Read the rows of a CSV or JSON file again. */
bergy_status bergy_load_file_visit(const bergy_load_file *file, bergy_statement *statement,
                                   const bergy_visitor *visitor, void *context, bergy_error *err);

/** Tell the user of a choice that was made for them. */
void bergy_load_file_note(const bergy_load_file *file, bergy_arena *arena, const char *format, ...)
    BERGY_PRINTF(3, 4);

/** A private file in $TMPDIR, else /var/tmp, which the arena removes. The caller closes it. */
bergy_status bergy_scratch_open(FILE **out, const char **path, bergy_arena *arena,
                                bergy_error *err);
/** Close it. Gives `status`, unless that is BERGY_OK and a write failed. */
bergy_status bergy_scratch_close(FILE *scratch, bergy_status status, bergy_error *err);

#endif
