#include "engine/probe/predicate.h"

#include <string.h>

#include "engine/probe/range.h"

/* Well under the limit of a filter, since one predicate may become several. */
#define DEPTH_MAX (BERGY_EXPRESSION_DEPTH_MAX / 2)

static const bergy_expression *translate(const bergy_bound_scope *scope, const bergy_json *node,
                                         int depth);

static const bergy_expression *join(const bergy_bound_scope *scope, bergy_operation op,
                                    const bergy_json *nodes, int depth)
{
    size_t count = bergy_json_size(nodes);
    if (count == 0)
        return bergy_expression_opaque();
    const bergy_expression **parts = BERGY_NEW_ARRAY(scope->arena, const bergy_expression *, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = translate(scope, bergy_json_at(nodes, i), depth + 1);
    return bergy_expression_join(scope->arena, op, parts, count);
}

static const bergy_expression *compare(const bergy_bound_scope *scope, bergy_operation op,
                                       const bergy_json *operand, const bergy_json *other)
{
    bergy_literal constant;
    if (!bergy_bound_constant(&constant, scope->arena, other))
        return bergy_expression_opaque();
    const bergy_field *field = bergy_bound_field(scope, operand);
    return field ? bergy_bound_predicate(scope, op, field, &constant, 1)
                 : bergy_range_compare(scope, op, operand, &constant);
}

/* `mirror` is the same comparison with its sides exchanged. */
static const bergy_expression *comparison(const bergy_bound_scope *scope, bergy_operation op,
                                          bergy_operation mirror, const bergy_json *node)
{
    const bergy_json *left = bergy_bound_child(node, 0);
    const bergy_json *right = bergy_bound_child(node, 1);
    return bergy_bound_is(left, "VALUE_CONSTANT") ? compare(scope, mirror, right, left)
                                                  : compare(scope, op, left, right);
}

static const bergy_expression *between(const bergy_bound_scope *scope, const bergy_json *node)
{
    const bergy_json *ends = bergy_json_get(node, "function_data");
    const bergy_json *lower = bergy_json_get(ends, "lower_inclusive");
    const bergy_json *upper = bergy_json_get(ends, "upper_inclusive");
    if (!lower || !upper)
        return bergy_expression_opaque();
    const bergy_json *operand = bergy_bound_child(node, 0);
    return bergy_expression_and(
        scope->arena,
        compare(scope, bergy_json_as_bool(lower) ? BERGY_OP_GT_EQ : BERGY_OP_GT, operand,
                bergy_bound_child(node, 1)),
        compare(scope, bergy_json_as_bool(upper) ? BERGY_OP_LT_EQ : BERGY_OP_LT, operand,
                bergy_bound_child(node, 2)));
}

static const bergy_expression *in_list(const bergy_bound_scope *scope, const bergy_json *node)
{
    size_t size = bergy_json_size(bergy_json_get(node, "children"));
    if (size < 2)
        return bergy_expression_opaque();
    size_t count = size - 1;
    bergy_literal *items = BERGY_NEW_ARRAY(scope->arena, bergy_literal, count);
    for (size_t i = 0; i < count; i++)
        if (!bergy_bound_constant(&items[i], scope->arena, bergy_bound_child(node, i + 1)))
            return bergy_expression_opaque();
    const bergy_json *operand = bergy_bound_child(node, 0);
    const bergy_field *field = bergy_bound_field(scope, operand);
    if (field)
        return bergy_bound_predicate(scope, BERGY_OP_IN, field, items, count);
    const bergy_expression **parts = BERGY_NEW_ARRAY(scope->arena, const bergy_expression *, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = bergy_range_compare(scope, BERGY_OP_EQ, operand, &items[i]);
    return bergy_expression_join(scope->arena, BERGY_OP_OR, parts, count);
}

static const bergy_expression *test(const bergy_bound_scope *scope, bergy_operation op,
                                    const bergy_json *operand)
{
    return bergy_bound_predicate(scope, op, bergy_bound_field(scope, operand), NULL, 0);
}

static const bergy_expression *not_distinct(const bergy_bound_scope *scope, const bergy_json *node)
{
    bool is_mirrored = bergy_bound_is(bergy_bound_child(node, 0), "VALUE_CONSTANT");
    const bergy_json *operand = bergy_bound_child(node, is_mirrored);
    const bergy_json *other = bergy_bound_child(node, !is_mirrored);
    bergy_literal constant;
    if (!bergy_bound_constant(&constant, scope->arena, other))
        return bergy_expression_opaque();
    if (constant.value.is_null)
        return test(scope, BERGY_OP_IS_NULL, operand);
    return bergy_expression_and(scope->arena, compare(scope, BERGY_OP_EQ, operand, other),
                                test(scope, BERGY_OP_NOT_NULL, operand));
}

/* Whatever matches a pattern starts with the part before its first wildcard. */
static const bergy_expression *starts_with(const bergy_bound_scope *scope, const bergy_json *node,
                                           bool is_pattern)
{
    const bergy_field *field = bergy_bound_field(scope, bergy_bound_child(node, 0));
    bergy_literal prefix;
    if (!bergy_bound_constant(&prefix, scope->arena, bergy_bound_child(node, 1)) ||
        prefix.type->kind != BERGY_TYPE_STRING || prefix.value.is_null)
        return bergy_expression_opaque();
    bergy_bytes *text = &prefix.value.bytes;
    for (size_t i = 0; is_pattern && i < text->size; i++)
        if (strchr("%_\\", text->data[i]))
            text->size = i;
    const bergy_expression *filter =
        bergy_bound_predicate(scope, BERGY_OP_STARTS_WITH, field, &prefix, 1);
    return is_pattern ? bergy_bound_implying(scope, filter) : filter;
}

/* A boolean column, or a constant. */
static const bergy_expression *truth(const bergy_bound_scope *scope, const bergy_json *node)
{
    bergy_literal constant;
    if (bergy_bound_constant(&constant, scope->arena, node) && !constant.value.is_null &&
        constant.type->kind == BERGY_TYPE_BOOLEAN)
        return bergy_expression_constant(constant.value.integer != 0);
    bergy_literal yes = {.type = bergy_type_of(BERGY_TYPE_BOOLEAN), .value.integer = 1};
    return bergy_bound_predicate(scope, BERGY_OP_EQ, bergy_bound_field(scope, node), &yes, 1);
}

/* NULL unless `node` is the negation of a predicate that we know. Then it is that predicate. */
static const bergy_expression *opposite(const bergy_bound_scope *scope, const bergy_json *node,
                                        int depth)
{
    if (bergy_bound_is(node, "OPERATOR_NOT"))
        return translate(scope, bergy_bound_child(node, 0), depth + 1);
    if (bergy_bound_is(node, "COMPARE_NOTEQUAL"))
        return comparison(scope, BERGY_OP_EQ, BERGY_OP_EQ, node);
    if (bergy_bound_is(node, "COMPARE_NOT_IN"))
        return in_list(scope, node);
    if (bergy_bound_is(node, "COMPARE_DISTINCT_FROM"))
        return not_distinct(scope, node);
    if (bergy_bound_is(node, "OPERATOR_IS_NOT_NULL"))
        return test(scope, BERGY_OP_IS_NULL, bergy_bound_child(node, 0));
    return NULL;
}

static const bergy_expression *translate(const bergy_bound_scope *scope, const bergy_json *node,
                                         int depth)
{
    static const struct {
        const char *type;
        bergy_operation op;
        bergy_operation mirror;
    } comparisons[] = {
        {"COMPARE_EQUAL", BERGY_OP_EQ, BERGY_OP_EQ},
        {"COMPARE_LESSTHAN", BERGY_OP_LT, BERGY_OP_GT},
        {"COMPARE_GREATERTHAN", BERGY_OP_GT, BERGY_OP_LT},
        {"COMPARE_LESSTHANOREQUALTO", BERGY_OP_LT_EQ, BERGY_OP_GT_EQ},
        {"COMPARE_GREATERTHANOREQUALTO", BERGY_OP_GT_EQ, BERGY_OP_LT_EQ},
    };
    if (depth > DEPTH_MAX)
        return bergy_expression_opaque();
    for (size_t i = 0; i < BERGY_COUNT(comparisons); i++)
        if (bergy_bound_is(node, comparisons[i].type))
            return comparison(scope, comparisons[i].op, comparisons[i].mirror, node);
    if (bergy_bound_is(node, "CONJUNCTION_AND"))
        return join(scope, BERGY_OP_AND, bergy_json_get(node, "children"), depth);
    if (bergy_bound_is(node, "CONJUNCTION_OR"))
        return join(scope, BERGY_OP_OR, bergy_json_get(node, "children"), depth);
    if (bergy_bound_is(node, "COMPARE_BETWEEN"))
        return between(scope, node);
    if (bergy_bound_is(node, "COMPARE_IN"))
        return in_list(scope, node);
    if (bergy_bound_is(node, "COMPARE_NOT_DISTINCT_FROM"))
        return not_distinct(scope, node);
    if (bergy_bound_is(node, "OPERATOR_IS_NULL"))
        return test(scope, BERGY_OP_IS_NULL, bergy_bound_child(node, 0));
    if (bergy_bound_calls(node, "isnan"))
        return test(scope, BERGY_OP_IS_NAN, bergy_bound_child(node, 0));
    if (bergy_bound_calls(node, "prefix") || bergy_bound_calls(node, "starts_with") ||
        bergy_bound_calls(node, "^@"))
        return starts_with(scope, node, false);
    if (bergy_bound_calls(node, "~~"))
        return starts_with(scope, node, true);
    const bergy_expression *negated = opposite(scope, node, depth);
    return negated ? bergy_expression_not(scope->arena, negated) : truth(scope, node);
}

const bergy_expression *bergy_bound_filter(const bergy_bound_scope *scope,
                                           const bergy_json *conditions)
{
    return join(scope, BERGY_OP_AND, conditions, 0);
}
