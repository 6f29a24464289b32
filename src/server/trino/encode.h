/* Columns, rows and errors in the JSON of Trino's protocol. */
#ifndef BERGY_SERVER_TRINO_ENCODE_H
#define BERGY_SERVER_TRINO_ENCODE_H

#include "engine/rows.h"

bergy_json *bergy_trino_columns(bergy_arena *arena, bergy_columns columns);

/** The type of a column, as those name it. */
const char *bergy_trino_column_type(bergy_arena *arena, const bergy_column *column);

/** The current row, as an array. */
void bergy_trino_print_row(bergy_buffer *out, const bergy_rows *rows);

bergy_json *bergy_trino_error(bergy_arena *arena, const bergy_error *error);

#endif
