/* DuckDB's own handles. Only engine/ includes this. */
#ifndef BERGY_ENGINE_NATIVE_H
#define BERGY_ENGINE_NATIVE_H

#include <duckdb.h>

#include "base/text.h"
#include "engine/engine.h"

/** Whether we can run on that version of DuckDB, such as "v2.0.0". */
bergy_status bergy_engine_check_version(const char *version, bergy_error *err);

/** The engine's connection, starting DuckDB if need be. The engine keeps it. */
bergy_status bergy_engine_connect(duckdb_connection *out, bergy_engine *engine, bergy_error *err);

/** Another connection to the running database, from any thread. The caller disconnects it. */
bergy_status bergy_engine_connect_again(duckdb_connection *out, const bergy_engine *engine,
                                        bergy_error *err);

/** Run one statement to its end. On success, free `*out` with duckdb_destroy_result(). */
bergy_status bergy_engine_run(duckdb_result *out, bergy_engine *engine, const char *sql,
                              bergy_error *err);

/** As bergy_engine_query_text(), and quicker, for a short query: it may outlast an interrupt. */
bergy_status bergy_engine_ask(const char **out, bergy_arena *arena, bergy_engine *engine,
                              const char *sql, bergy_error *err);

/** Run a short statement that undoes a setting, even if the engine has been interrupted. */
bergy_status bergy_engine_restore(bergy_engine *engine, const char *sql, bergy_error *err);

/** Parse a tree that DuckDB printed, with numbers as bergy_engine_parse() gives them. */
bergy_status bergy_engine_read_json(bergy_json **out, bergy_arena *arena, const char *text,
                                    bergy_error *err);

/** The rows that hold DuckDB's open result, or NULL. It starts no statement until that closes. */
void bergy_engine_set_open_rows(bergy_engine *engine, bergy_rows *rows);

/** Give up the rest of the result. The rows that were already fetched stay readable. */
void bergy_rows_close(bergy_rows *rows);

/** Stop what is left of a streaming statement, and wait until no thread works on it. */
void bergy_engine_abandon(bergy_engine *engine);

/** Take over a streaming result, even on failure. */
bergy_status bergy_rows_from_native(bergy_rows **out, bergy_engine *engine, duckdb_result *result,
                                    bergy_error *err);

/** What is behind rows: values, or else (if that is NULL) DuckDB's open result. */
const bergy_values *bergy_rows_values(const bergy_rows *rows);
duckdb_result *bergy_rows_result(bergy_rows *rows);
/** Read a query's rows a chunk at a time. They keep it until the next call. NULL after the last. */
bergy_status bergy_rows_next_chunk(duckdb_data_chunk *out, bergy_rows *rows, bergy_error *err);

/** Free what one of DuckDB's conversions returned. A failure's message starts with `doing`. */
bergy_status bergy_native_check(duckdb_error_data outcome, const char *doing, bergy_error *err);

/** Register the functions behind bergy_values_sql() and bergy_values_files_sql(). */
bool bergy_values_register(duckdb_connection connection);
/** Register the function behind bergy_estimate_from(). */
bool bergy_estimate_register(duckdb_connection connection);
/** Register the function behind bergy_relations_add_avro(). */
bool bergy_avro_register(duckdb_connection connection);
/** Register the function behind bergy_relations_add_remote(). */
bool bergy_remote_register(duckdb_connection connection);

/** Fail a table function of ours, and have its statement fail with exactly `cause`. Any thread. */
void bergy_engine_fail_function(bergy_engine *engine, duckdb_function_info info,
                                const bergy_error *cause);

/** Fill `err` from one of DuckDB's messages. */
void bergy_engine_set_error(bergy_engine *engine, const char *message, bergy_error *err);

/** Register a scalar function, unless one of that name was. `define` sets all but its name. */
bergy_status bergy_engine_define(bergy_engine *engine, const char *name,
                                 void (*define)(duckdb_scalar_function), bergy_error *err);

/** One of DuckDB's types, taken apart. */
typedef struct bergy_native_type {
    duckdb_type id;
    duckdb_type storage; /* The integers that hold a decimal or an enum; otherwise `id`. */
    const char *name;    /* In its parent. */
    int precision;
    int scale;
    bool is_json;
    size_t length;        /* Of an array. */
    bergy_strings labels; /* Of an enum. */
    /* A union's first is its tag, and a variant's are the parts of its encoding. */
    BERGY_VECTOR(const struct bergy_native_type *) children;
} bergy_native_type;

bergy_native_type *bergy_native_type_of(bergy_arena *arena, duckdb_logical_type native);
/** A struct of the columns that a query would give. */
bergy_status bergy_native_type_of_query(const bergy_native_type **out, bergy_arena *arena,
                                        bergy_engine *engine, const char *sql, bergy_error *err);
/** A struct whose fields have no names. */
bool bergy_native_type_is_tuple(const bergy_native_type *type);
/** Whether we can read its values, at every depth. */
bool bergy_native_type_is_known(const bergy_native_type *type);

/**
 * The type that bergy_type_print_sql() names, but JSON for a variant, which the C API cannot make.
 * Free it with duckdb_destroy_logical_type().
 */
duckdb_logical_type bergy_type_to_native(const bergy_type *type);
bergy_column bergy_column_from_native(bergy_arena *arena, const char *name,
                                      duckdb_logical_type type);

/** Reads the cells of vectors of one type. */
typedef struct bergy_vector_reader {
    const bergy_native_type *type;
    const uint8_t *data;
    const uint64_t *validity;
    struct bergy_vector_reader *children;
} bergy_vector_reader;

bergy_vector_reader *bergy_vector_reader_new(bergy_arena *arena, duckdb_logical_type type);
/** Point it at a flat vector. */
void bergy_vector_reader_load(bergy_vector_reader *reader, duckdb_vector vector);
bool bergy_vector_is_null(const bergy_vector_reader *reader, size_t row);
/** As bergy_rows_cell(). */
bergy_cell bergy_vector_cell(bergy_arena *arena, const bergy_vector_reader *reader, size_t row);

/** The bytes of one value that is not nested: a string's own, or those of its C type. */
bergy_bytes bergy_vector_bytes(const bergy_vector_reader *reader, size_t row);
/** The rows of its children that a list, array or map holds. */
duckdb_list_entry bergy_vector_range(const bergy_vector_reader *reader, size_t row);

/** Store a cell in a vector whose type is bergy_type_to_native(type). */
void bergy_vector_write(duckdb_vector vector, size_t row, const bergy_type *type,
                        const bergy_cell *cell);

#endif
