/* DuckDB seldom says which file it could not decode. This finds out, after the failure. */
#ifndef BERGY_ENGINE_SUSPECTS_H
#define BERGY_ENGINE_SUSPECTS_H

#include <duckdb.h>

#include "base/text.h"
#include "engine/engine.h"

typedef struct bergy_suspects {
    const bergy_engine *engine;
    const char *kind; /* "data file" or "delete file". */
    bergy_strings locations;
    /* A SELECT that decodes only the file at that index, until `arena` is released. */
    const char *(*select)(bergy_arena *arena, const void *files, size_t index);
    const void *files;
} bergy_suspects;

/** They are suspects until `arena`, which must hold all that they borrow, is released. */
void bergy_suspects_add(bergy_arena *arena, const bergy_suspects *suspects);

/** Read each of the engine's suspects alone. If one fails, replace `err` with its failure. */
void bergy_suspects_blame(bergy_engine *engine, duckdb_database database, bergy_error *err);

#endif
