/* Choosing a type for a new column, and the convention that a file's values follow. */
#ifndef BERGY_SQL_LOAD_INFER_H
#define BERGY_SQL_LOAD_INFER_H

#include "sql/load/file.h"

/** The type that holds every value of the column `name`, in all the files that have it. */
bergy_status bergy_load_infer_type(const bergy_type **out, bergy_arena *arena,
                                   const bergy_load_file *files, size_t count, const char *name,
                                   bergy_error *err);

/** Set the reading of a CSV or JSON column that has its target. Fails if it would be a guess. */
bergy_status bergy_load_choose_reading(bergy_load_column *column, const bergy_load_file *file,
                                       bergy_error *err);

#endif
