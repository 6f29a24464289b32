/* Writing files for a table that is in no catalog. */
#ifndef BERGY_TESTS_SUPPORT_WRITING_H
#define BERGY_TESTS_SUPPORT_WRITING_H

#include "engine/writer.h"
#include "support/testing.h"

/** The members of JSON arrays and objects, as test_json() takes them. Only `fields` is needed. */
typedef struct test_layout {
    const char *fields;
    const char *partition_fields;
    const char *sort_fields;
    const char *properties;
} test_layout;

/** A table of format v3 in a new folder. */
bergy_write_target test_write_target(test_layout layout);

/** One engine for the whole program. */
bergy_engine *test_write_engine(void);

bergy_status test_write_rows(bergy_data_files *out, const bergy_write_target *target,
                             const char *sql);

/** The first cell of `SELECT select FROM file`, as text. */
const char *test_written_value(const bergy_data_file *file, const char *select);

/** How many files are under the table's location. */
size_t test_written_count(const bergy_write_target *target);

#endif
