/* DuckDB's bound predicates as filters. What a filter cannot say becomes opaque. */
#ifndef BERGY_ENGINE_PROBE_PREDICATE_H
#define BERGY_ENGINE_PROBE_PREDICATE_H

#include "engine/probe/bound.h"

/** All of `conditions`, which is an array, as one bound filter. It borrows nothing from them. */
const bergy_expression *bergy_bound_filter(const bergy_bound_scope *scope,
                                           const bergy_json *conditions);

#endif
