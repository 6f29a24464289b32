/* DuckDB seldom says which Parquet file it could not decode. This finds out, after the failure. */
#ifndef BERGY_ENGINE_SUSPECTS_H
#define BERGY_ENGINE_SUSPECTS_H

#include <duckdb.h>

#include "base/text.h"
#include "engine/engine.h"
#include "engine/values.h"

/** Files that one read_parquet() reads. */
typedef struct bergy_suspects {
    const bergy_engine *engine;
    const char *kind;          /* "data file" or "delete file". */
    const char *arguments;     /* Those that follow the list of files. */
    const bergy_values *paths; /* Local, as for bergy_values_files_sql(). */
    bergy_strings locations;   /* The same, as the table has them. */
} bergy_suspects;

/** They are suspects until `arena`, which must hold all that they borrow, is released. */
void bergy_suspects_add(bergy_arena *arena, const bergy_suspects *suspects);

/** Read each of the engine's suspects alone. If one fails, replace `err` with its failure. */
void bergy_suspects_blame(bergy_engine *engine, duckdb_database database, bergy_error *err);

#endif
