/* A SQL condition that drops rows by their positions. */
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

#endif
