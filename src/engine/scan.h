/* Scan tasks as SQL. */
#ifndef BERGY_ENGINE_SCAN_H
#define BERGY_ENGINE_SCAN_H

#include "engine/engine.h"
#include "format/schema.h"

struct bergy_io;
struct bergy_plan;

/**
 * A SELECT that gives the rows of the plan's files as `schema`, matching columns by field id.
 * With no plan or no tasks it has the columns and no rows.
 *
 * It works on `engine` until `arena` is released, and is short however many files there are.
 */
bergy_status bergy_engine_scan(const char **out, bergy_arena *arena, bergy_engine *engine,
                               struct bergy_io *io, const bergy_schema *schema,
                               const struct bergy_plan *plan, bergy_error *err);

#endif
