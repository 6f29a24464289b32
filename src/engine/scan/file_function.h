/* What our table functions over files share. Their one argument is the number of a publication. */
#ifndef BERGY_ENGINE_SCAN_FILE_FUNCTION_H
#define BERGY_ENGINE_SCAN_FILE_FUNCTION_H

#include <duckdb.h>

#include "engine/scan/relation.h"

typedef struct bergy_file_function {
    const char *name;
    duckdb_table_function_bind_t bind;
    duckdb_table_function_init_t start_run;
    duckdb_table_function_init_t start_thread;
    duckdb_table_function_t read;
} bergy_file_function;

/** It is asked only for the columns that a query uses. */
bool bergy_file_function_register(duckdb_connection connection,
                                  const bergy_file_function *function);

/** What the argument names, which becomes the bind data. If it is NULL, binding has failed. */
const void *bergy_bind_published(duckdb_bind_info info, const char *kind);

#endif
