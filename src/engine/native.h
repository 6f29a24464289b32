/* DuckDB's own handles. Only engine/ includes this. */
#ifndef BERGY_ENGINE_NATIVE_H
#define BERGY_ENGINE_NATIVE_H

#include <duckdb.h>

#include "engine/engine.h"

/** The engine's connection, starting DuckDB if need be. The engine keeps it. */
bergy_status bergy_engine_connect(duckdb_connection *out, bergy_engine *engine, bergy_error *err);

/** Run one statement to its end. On success, free `*out` with duckdb_destroy_result(). */
bergy_status bergy_engine_run(duckdb_result *out, bergy_engine *engine, const char *sql,
                              bergy_error *err);

/** Fill `err` from one of DuckDB's messages. */
void bergy_engine_set_error(bergy_engine *engine, const char *message, bergy_error *err);

/** Register a scalar function, unless one of that name was. `define` sets all but its name. */
bergy_status bergy_engine_define(bergy_engine *engine, const char *name,
                                 void (*define)(duckdb_scalar_function), bergy_error *err);

/** The type that bergy_type_print_sql() names. Free it with duckdb_destroy_logical_type(). */
duckdb_logical_type bergy_type_to_native(const bergy_type *type);
bergy_column bergy_column_from_native(bergy_arena *arena, const char *name,
                                      duckdb_logical_type type);

/** Reads the cells of vectors of one type. */
typedef struct bergy_vector_reader bergy_vector_reader;

bergy_vector_reader *bergy_vector_reader_new(bergy_arena *arena, duckdb_logical_type type);
/** Point it at a flat vector. */
void bergy_vector_reader_load(bergy_vector_reader *reader, duckdb_vector vector);
bool bergy_vector_is_null(const bergy_vector_reader *reader, size_t row);
/** As bergy_rows_cell(). */
bergy_cell bergy_vector_cell(bergy_arena *arena, const bergy_vector_reader *reader, size_t row);

/** Store a cell in a vector whose type is bergy_type_to_native(type). */
void bergy_vector_write(duckdb_vector vector, size_t row, const bergy_type *type,
                        const bergy_cell *cell);

#endif
