/* Appending rows to a table, as INSERT, CREATE TABLE AS and `load` do. */
#ifndef BERGY_SQL_WRITE_H
#define BERGY_SQL_WRITE_H

#include "engine/source.h"
#include "sql/statement.h"

/**
 * Write the rows, and stage their append in the statement's transaction. `table` is an exact name,
 * and the table may itself be only staged. No rows stage nothing.
 */
bergy_status bergy_write_append(int64_t *row_count, bergy_statement *statement, bergy_name table,
                                const bergy_source *source, bergy_error *err);

#endif
