#include "format/predicate.h"

#include <stdlib.h>

bergy_operation bergy_operation_opposite(bergy_operation op)
{
    static const bergy_operation pairs[][2] = {
        {BERGY_OP_TRUE, BERGY_OP_FALSE},       {BERGY_OP_AND, BERGY_OP_OR},
        {BERGY_OP_IS_NULL, BERGY_OP_NOT_NULL}, {BERGY_OP_IS_NAN, BERGY_OP_NOT_NAN},
        {BERGY_OP_LT, BERGY_OP_GT_EQ},         {BERGY_OP_GT, BERGY_OP_LT_EQ},
        {BERGY_OP_EQ, BERGY_OP_NOT_EQ},        {BERGY_OP_STARTS_WITH, BERGY_OP_NOT_STARTS_WITH},
        {BERGY_OP_IN, BERGY_OP_NOT_IN},
    };
    for (size_t i = 0; i < BERGY_COUNT(pairs); i++) {
        if (pairs[i][0] == op || pairs[i][1] == op)
            return pairs[i][pairs[i][0] == op];
    }
    return op;
}

bool bergy_operation_is_negative(bergy_operation op)
{
    return op == BERGY_OP_NOT_NULL || op == BERGY_OP_NOT_NAN || op == BERGY_OP_NOT_EQ ||
           op == BERGY_OP_NOT_STARTS_WITH || op == BERGY_OP_NOT_IN;
}

static int compare_literals(const void *a, const void *b)
{
    const bergy_literal *left = a;
    const bergy_literal *right = b;
    return bergy_value_compare(left->type, &left->value, &right->value);
}

void bergy_predicate_set_values(bergy_expression *predicate, bergy_arena *arena,
                                const bergy_value *values, size_t count)
{
    bergy_literal *sorted = BERGY_NEW_ARRAY(arena, bergy_literal, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (bergy_literal){.type = predicate->type, .value = values[i]};
    qsort(sorted, count, sizeof *sorted, compare_literals);

    bergy_value *distinct = BERGY_NEW_ARRAY(arena, bergy_value, count);
    predicate->values = distinct;
    predicate->value_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_literals(&sorted[i - 1], &sorted[i]) != 0)
            distinct[predicate->value_count++] = sorted[i].value;
    }
}

const bergy_expression *bergy_predicate_decide(bergy_arena *arena,
                                               const bergy_expression *predicate, bool passes)
{
    bergy_expression *decided = bergy_arena_copy(arena, predicate, sizeof *predicate);
    bergy_operation op = predicate->op;
    if (op == BERGY_OP_NOT_IN && predicate->lists_null) {
        decided->op = BERGY_OP_IN;
        decided->value_count = 0;
    } else if (op <= BERGY_OP_NOT_NAN || op == BERGY_OP_EQ || op == BERGY_OP_NOT_EQ) {
        decided->op = bergy_operation_is_negative(op) ? BERGY_OP_NOT_IN : BERGY_OP_IN;
    }
    if (!passes)
        decided->op = bergy_operation_opposite(decided->op);
    decided->lists_null = false;
    decided->on_null = bergy_truth_of((predicate->on_null == BERGY_TRUTH_TRUE) == passes);
    decided->on_nan = bergy_truth_of((predicate->on_nan == BERGY_TRUTH_TRUE) == passes);
    return decided;
}
