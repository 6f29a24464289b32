/* Values in place of the `?` marks of SQL text. */
#ifndef BERGY_SQL_PARAMETERS_H
#define BERGY_SQL_PARAMETERS_H

#include "base/text.h"

/**
 * `text` with each `?` outside quotes and comments replaced by the next of `values`, which are SQL.
 * There must be one for each.
 */
bergy_status bergy_parameters_bind(const char **out, bergy_arena *arena, const char *text,
                                   bergy_strings values, bergy_error *err);

/** `text` with NULL for each `?`, and their number. */
const char *bergy_parameters_bind_nulls(size_t *count, bergy_arena *arena, const char *text);

/** The SQL of each value in a JSON array, as bergy_connection_execute_with() takes it. */
bergy_status bergy_parameters_parse(bergy_strings *out, bergy_arena *arena, const char *json,
                                    bergy_error *err);

#endif
