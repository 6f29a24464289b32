/* Pairing the files' columns with a table's, which is first created or extended if need be. */
#ifndef BERGY_SQL_LOAD_TABLE_H
#define BERGY_SQL_LOAD_TABLE_H

#include "sql/load/file.h"

typedef struct bergy_load_table {
    bergy_name name;
    const bergy_type *columns;
    bool is_new;
} bergy_load_table;

/** Stage the table, and give each column of the surveyed files its target. */
bergy_status bergy_load_prepare_table(bergy_load_table *out, bergy_statement *statement,
                                      bergy_name name, bergy_load_file *files, size_t count,
                                      bergy_error *err);

#endif
