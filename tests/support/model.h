/*
 * A table in Bergy beside a plain one in DuckDB, for tests that change both at random.
 *
 * A step builds one statement for each, runs them, and is followed by a check of every line.
 * To bring a feature in, add a step to tests/sql/model_test.c. A step that must leave the rows
 * alone, as maintenance must, says nothing to the plain table. A reader of changes can be compared
 * with the difference of two versions in MODEL_HISTORY.
 */
#ifndef BERGY_TESTS_SUPPORT_MODEL_H
#define BERGY_TESTS_SUPPORT_MODEL_H

#include "support/testing.h"

/** The plain table of every snapshot's rows, in today's schema, with a first column "snapshot". */
#define MODEL_HISTORY "history"

/** Somewhere that rows are read and written, such as a branch. */
typedef struct model_line {
    const char *name;  /* In Bergy. */
    const char *ref;   /* In the table's "refs". */
    const char *plain; /* In DuckDB. */
} model_line;

typedef struct model_snapshot {
    const char *id;
    const char *rows; /* In the schema of its time. */
} model_snapshot;

typedef struct model {
    uint64_t seed;
    const char *table; /* Its column "uid" names a row for life, unless it is negative. */
    bool tracks_row_ids;
    BERGY_VECTOR(model_line) lines;
    BERGY_VECTOR(model_snapshot) snapshots;
    bergy_buffer sql; /* The statement that is being built, for each side. */
    bergy_buffer plain_sql;
    bergy_buffer script; /* All that Bergy was told, printed on failure. */
} model;

/** Create the table on both sides, with main as its one line. Only Bergy takes `clauses`. */
void model_open(model *out, uint64_t seed, const char *columns, const char *clauses);

/** Start the plain table of a new line as a copy of another's. */
void model_add_line(model *self, model_line line, model_line origin);

size_t model_below(model *self, size_t bound);
bool model_one_in(model *self, size_t chances);
/** `choices` ends with NULL. */
const char *model_pick(model *self, const char *const *choices);

/** Add text to both statements. */
void model_say(model *self, const char *format, ...) BERGY_PRINTF(2, 3);
/** Add to each its own. */
void model_say_each(model *self, const char *bergy, const char *plain);
/** Run them. Either may be empty, or be several statements. */
void model_run(model *self);
/** The same, but if Bergy fails with `fragment`, the plain table is left alone. False then. */
bool model_try(model *self, const char *fragment);

/** Run "ALTER TABLE name clause" on the table, and on every plain one. */
void model_alter(model *self, const char *clause, const char *plain_clause);

/** Compare each line with its plain table, and remember the snapshots that are new. */
void model_check(model *self);
/** Read every remembered snapshot again, in a new session. */
void model_check_snapshots(model *self);

#endif
