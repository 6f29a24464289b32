/* Position delete files, read for table/. */
#ifndef BERGY_ENGINE_POSITIONS_H
#define BERGY_ENGINE_POSITIONS_H

#include "engine/engine.h"
#include "table/positions.h"

/** The struct of such a file's columns. */
const bergy_type *bergy_position_delete_type(bergy_arena *arena);

/** It runs statements on `engine`, and lives as long as `arena`. */
bergy_position_reader *bergy_engine_position_reader(bergy_arena *arena, bergy_engine *engine);

#endif
