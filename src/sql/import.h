/* Appending Parquet files to a table where they lie, as add_files does. */
#ifndef BERGY_SQL_IMPORT_H
#define BERGY_SQL_IMPORT_H

#include "sql/statement.h"
#include "table/hive.h"

/** What to do with a file that the table has already. */
typedef enum bergy_duplicates {
    BERGY_DUPLICATES_FAIL,
    BERGY_DUPLICATES_SKIP,
    BERGY_DUPLICATES_ADD,
} bergy_duplicates;

typedef struct bergy_import {
    bergy_name table;         /* Exact. */
    bergy_hive_source source; /* Its location is as the user spelt it. */
    bergy_duplicates duplicates;
    size_t thread_count; /* At most; or 0 for all cores. */
} bergy_import;

/** Stage the append, with a name mapping if the table has none. Skipping all stages nothing. */
bergy_status bergy_import_files(bergy_statement *statement, const bergy_import *import,
                                bergy_error *err);

#endif
