/* Appending rows to a table, as INSERT, CREATE TABLE AS and `load` do. */
#ifndef BERGY_SQL_WRITE_H
#define BERGY_SQL_WRITE_H

#include "engine/source.h"
#include "sql/target.h"

/**
 * Write the rows, and stage their append in the statement's transaction. The table
 * may itself be only staged. No rows stage nothing.
 */
bergy_status bergy_write_append(int64_t *row_count, bergy_statement *statement,
                                const bergy_target *target, const bergy_source *source,
                                bergy_error *err);

/** Under a row filter, make `*source` fail on a row that the caller could not read back. */
bergy_status bergy_write_screen(const bergy_source **source, bergy_statement *statement,
                                const bergy_target *target, bool overwrites, bergy_error *err);

#endif
