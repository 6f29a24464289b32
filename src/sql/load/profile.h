/* What all the values of a column are like, under each way of reading them. */
#ifndef BERGY_SQL_LOAD_PROFILE_H
#define BERGY_SQL_LOAD_PROFILE_H

#include "sql/load/options.h"
#include "sql/load/record.h"

typedef enum bergy_reading {
    BERGY_READING_POINT, /* A number with this decimal mark. */
    BERGY_READING_COMMA,
    BERGY_READING_DMY, /* A date, perhaps with a time. Most spellings fit both orders. */
    BERGY_READING_MDY,
    BERGY_READING_TIME,
    BERGY_READING_BOOLEAN,
    BERGY_READING_TEXT, /* Everything fits this one, so it has no tally. */
} bergy_reading;

/** A value to show in a message. */
typedef struct bergy_example {
    int64_t line; /* 0 if there is none. */
    const char *excerpt;
} bergy_example;

typedef struct bergy_tally {
    int64_t fits;
    int64_t misfits; /* Counting stops once they clearly outnumber the fits. */
    int64_t credit;  /* In a fork, how far the fits before it outnumber the misfits. */
    bergy_example misfit;
    bergy_example doubt; /* The first value whose meaning depends on a convention. */
    unsigned traits;     /* Of any numeral or moment that fits. */
    int whole_digits;
    int scale;
    bool exceeds_int;
    bool exceeds_long;
    bool exceeds_double;
} bergy_tally;

/** Start one zeroed. */
typedef struct bergy_profile {
    bergy_tally tallies[BERGY_READING_TEXT];
    unsigned kinds;  /* A bit for each bergy_datum_kind of a cell. */
    unsigned closed; /* A bit for each reading that is no longer counted. */
    int64_t values;  /* Cells that are neither empty nor a word for a missing value. */
    int64_t empties;
    int64_t markers; /* Words that mean a missing value in any column. */
    int64_t dashes;  /* Those that do only among numbers, dates or booleans. */
    bergy_example marker;
    bergy_example na;
    bool is_padded; /* Inside quotes, or where spaces are kept. */
    bool has_empty_quotes;
    bool has_non_code; /* A value is not two capitals, as NA for Namibia is. */
} bergy_profile;

/** Add each cell of the record to the profile of its column. */
void bergy_profile_add(bergy_profile *profiles, bergy_arena *arena, const bergy_record *record,
                       const bergy_load_options *options);

/** An empty profile for later rows, which counts only the readings that `profile` still does. */
bergy_profile bergy_profile_fork(const bergy_profile *profile);
/** Whether joining surely gives what adding the fork's values one by one would. */
bool bergy_profile_can_join(const bergy_profile *profile, const bergy_profile *fork);
void bergy_profile_join(bergy_profile *profile, bergy_arena *arena, const bergy_profile *fork,
                        int64_t lines_before);

/** Whether the cell stands for NULL, in the profiled column read as text or as another type. */
bool bergy_profile_is_null(const bergy_profile *profile, const bergy_datum *datum, bool as_text,
                           const bergy_load_options *options);

/** The words that mean a missing value in any column, unless the options name others. */
const char *const *bergy_profile_markers(size_t *count);

void bergy_tally_merge(bergy_tally *tally, const bergy_tally *other);

/** Only `true` and `false` in any case, unless `is_lenient` adds yes, no, y, n, t, f, 1 and 0. */
bool bergy_boolean_parse(bool *out, bergy_bytes text, bool is_lenient);

#endif
