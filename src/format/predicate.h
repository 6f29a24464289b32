/* Bound predicates: what binding, projection and evaluation share. */
#ifndef BERGY_FORMAT_PREDICATE_H
#define BERGY_FORMAT_PREDICATE_H

#include "format/expression.h"
#include "format/transform.h"

static inline bool bergy_type_is_real(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_FLOAT || type->kind == BERGY_TYPE_DOUBLE;
}

/** Whether its values have an order that bounds and comparisons use. */
static inline bool bergy_type_is_ordered(const bergy_type *type)
{
    return type->kind >= BERGY_TYPE_BOOLEAN && type->kind <= BERGY_TYPE_BINARY;
}

static inline bergy_truth bergy_truth_of(bool value)
{
    return value ? BERGY_TRUTH_TRUE : BERGY_TRUTH_FALSE;
}

bergy_operation bergy_operation_opposite(bergy_operation op);
/** Whether `op` holds for a value that is unlike every literal and has no order. */
bool bergy_operation_is_negative(bergy_operation op);

/** Give `predicate`, which has its type, a sorted copy of the distinct `values`. */
void bergy_predicate_set_values(bergy_expression *predicate, bergy_arena *arena,
                                const bergy_value *values, size_t count);

/**
 * A predicate that is never unknown, and is true where `predicate` is true; or, if not `passes`,
 * where it is false or unknown. Its operation is an inequality, [NOT] STARTS WITH or [NOT] IN.
 */
const bergy_expression *bergy_predicate_decide(bergy_arena *arena,
                                               const bergy_expression *predicate, bool passes);

/**
 * The inclusive projection of a decided predicate: a filter on the transform's result that is
 * true for every row for which the predicate is. The strict projection is the negation of the
 * inclusive projection of the rows that fail.
 */
const bergy_expression *bergy_predicate_project(bergy_arena *arena,
                                                const bergy_expression *predicate,
                                                bergy_transform transform);

#endif
