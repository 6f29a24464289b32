/* Comparisons of a function of a column, such as ts::date or year(ts), as ranges of the column. */
#ifndef BERGY_ENGINE_PROBE_RANGE_H
#define BERGY_ENGINE_PROBE_RANGE_H

#include "engine/probe/bound.h"

/** `operand op constant`, for =, <, <=, > and >=. Opaque unless we know the function. */
const bergy_expression *bergy_range_compare(const bergy_bound_scope *scope, bergy_operation op,
                                            const bergy_json *operand,
                                            const bergy_literal *constant);

#endif
