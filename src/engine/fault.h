/* DuckDB's errors as ours. */
#ifndef BERGY_ENGINE_FAULT_H
#define BERGY_ENGINE_FAULT_H

#include "engine/engine.h"

/** Fill `err` from a message of DuckDB's, in JSON or plain. The result lives in `arena`. */
bergy_engine_fault bergy_fault_read(bergy_arena *arena, const char *message, bergy_error *err);

#endif
