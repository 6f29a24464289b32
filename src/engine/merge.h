/* The rows that a merge of branches reads and writes, for table/merge.h. */
#ifndef BERGY_ENGINE_MERGE_H
#define BERGY_ENGINE_MERGE_H

#include "engine/engine.h"
#include "table/merge.h"

/** It runs statements on `engine`, and lives as long as `arena`. */
bergy_merge_engine *bergy_engine_for_merge(bergy_arena *arena, bergy_engine *engine);

#endif
