/* Row counts for DuckDB's optimiser, which orders joins and picks their build sides by them. */
#ifndef BERGY_ENGINE_SCAN_ESTIMATE_H
#define BERGY_ENGINE_SCAN_ESTIMATE_H

#include "base/buffer.h"
#include "format/type.h"

/**
 * What follows FROM, for a relation that claims `count` rows and gives none. Make it the first
 * branch of a union: DuckDB adds up the rows of all, but takes distinct counts from the first.
 */
const char *bergy_estimate_from(bergy_arena *arena, uint64_t count);

/** A column over it. A constant would not do, as any filter on one removes the branch. */
const char *bergy_estimate_column(bergy_arena *arena, const bergy_type *type);

#endif
