/* SQL conditions that keep deleted rows from a query. */
#ifndef BERGY_ENGINE_SCAN_LIVE_H
#define BERGY_ENGINE_SCAN_LIVE_H

#include "engine/engine.h"
#include "format/bitmap.h"

/**
 * True for the rows of a relation that are not in `deleted`, which has a bitmap or NULL for each of
 * its `count` files. It borrows them, and works until `arena` is released.
 */
bergy_status bergy_live_condition(const char **out, bergy_arena *arena, bergy_engine *engine,
                                  bergy_bitmap *const *deleted, size_t count, bergy_error *err);

/**
 * A value that is always true, but that DuckDB cannot know. It moves no filter that might fail
 * below a test of this as a subquery's column, where that filter would meet rows that a join drops.
 */
bergy_status bergy_live_fence(const char **out, bergy_engine *engine, bergy_error *err);

#endif
