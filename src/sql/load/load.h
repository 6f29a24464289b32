/* Appending CSV, JSON and Parquet files to a table, which is created if need be. */
#ifndef BERGY_SQL_LOAD_LOAD_H
#define BERGY_SQL_LOAD_LOAD_H

#include "sql/load/options.h"
#include "sql/statement.h"

typedef struct bergy_load {
    const char *table; /* As in SQL. */
    bergy_strings files;
    bergy_load_options options;
    bergy_strings notes; /* Set by the load: choices made for the user. They last as its result. */
} bergy_load;

/** For bergy_session_run(), with a bergy_load of at least one file as the context. */
bergy_status bergy_load_run(bergy_statement *statement, void *context, bergy_error *err);

#endif
