/* The columns and rows of a CSV or JSON file. */
#ifndef BERGY_SQL_LOAD_INPUT_H
#define BERGY_SQL_LOAD_INPUT_H

#include "sql/load/json_records.h"
#include "sql/load/layout.h"

typedef struct bergy_input {
    const bergy_load_options *options;
    bergy_window window;
    bergy_shape *shape; /* Of JSON records. NULL for CSV. */
    bergy_json_records json;

    bergy_csv csv;
    bergy_csv_layout layout;
    bergy_strings header; /* A name may be empty, or repeated. */
    size_t named_width;   /* Up to the last name. */
    bergy_record first;   /* With no header, the row that gave the width, until it is taken. */
    int64_t blank_rows;
} bergy_input;

/**
 * `*input` must not move. If the file is JSON, it fills `shape`, which a second reading of the
 * file must share so that the columns are the same. `name` only hints at the format.
 */
bergy_status bergy_input_open(bergy_input *input, bergy_arena *arena, const char *path,
                              const char *name, bergy_shape *shape,
                              const bergy_load_options *options, bergy_error *err);

/** The next row that is not blank, with a cell for each column. `record` starts zeroed. */
bergy_status bergy_input_next(bergy_record *record, bergy_input *input, bergy_error *err);

/** The names as the file has them. In JSON, later rows may add more. */
bergy_strings bergy_input_names(bergy_arena *arena, const bergy_input *input);

/** Whether all that has been read is plain RFC 4180 in UTF-8, with nothing left out. */
bool bergy_input_is_regular(const bergy_input *input);

/** Whole lines of a CSV file, read apart from the rest and numbered from 1. It must not move. */
typedef struct bergy_input_part {
    bergy_input input;
    bergy_load_options options;
} bergy_input_part;

/** `text` is copied, and must come after the first row of `whole`. */
void bergy_input_part_open(bergy_input_part *part, bergy_arena *arena, const bergy_input *whole,
                           bergy_bytes text);
/** Whether `whole` would next give the same rows as the part, which starts at `offset`, gave. */
bool bergy_input_part_is_next(const bergy_input_part *part, const bergy_input *whole,
                              int64_t offset);
/** Pass over such a part, as if `whole` had read it. */
void bergy_input_part_take(bergy_input *whole, const bergy_input_part *part);

#endif
