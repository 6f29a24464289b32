/* The first reading of a CSV or JSON file, which profiles each column. */
#ifndef BERGY_SQL_LOAD_SURVEY_H
#define BERGY_SQL_LOAD_SURVEY_H

#include "sql/load/profile.h"
#include "sql/load/visit.h"

/** Start one with its options and arena. */
typedef struct bergy_survey {
    const bergy_load_options *options;
    bergy_arena *arena;
    BERGY_VECTOR(bergy_profile) profiles; /* As many as the widest row has cells. */
    int64_t row_count;
    int64_t total_line; /* Of the last row, if it looks like a sum of the others. */
} bergy_survey;

bergy_status bergy_survey_rows(bergy_survey *survey, bergy_input *input,
                               const bergy_statement *statement, bergy_error *err);

#endif
