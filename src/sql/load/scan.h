/*
 * SQL for the rows of a surveyed file.
 *
 * The engine reads a file itself if the survey proved that it reads every cell rightly. Any other
 * is first rewritten as plain CSV, which checks each cell and so can say where a bad one is.
 */
#ifndef BERGY_SQL_LOAD_SCAN_H
#define BERGY_SQL_LOAD_SCAN_H

#include "sql/load/file.h"

/** Append what may follow FROM. Its columns are c0, c1 and so on, numbered as the file's. */
bergy_status bergy_load_scan(bergy_buffer *out, const bergy_load_file *file,
                             bergy_statement *statement, bergy_error *err);

/** Append the value of one of those columns. It must have a target. */
bergy_status bergy_load_scan_value(bergy_buffer *out, const bergy_load_file *file, size_t index,
                                   bergy_error *err);

#endif
