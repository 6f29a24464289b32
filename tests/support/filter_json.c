/* A bound filter in the older JSON form of the REST specification, for tests to compare. */
#include "format/literal.h"
#include "format/predicate.h"
#include "support/filter.h"

static const char *const operation_names[] = {
    [BERGY_OP_TRUE] = "true",
    [BERGY_OP_FALSE] = "false",
    [BERGY_OP_AND] = "and",
    [BERGY_OP_OR] = "or",
    [BERGY_OP_IS_NULL] = "is-null",
    [BERGY_OP_NOT_NULL] = "not-null",
    [BERGY_OP_IS_NAN] = "is-nan",
    [BERGY_OP_NOT_NAN] = "not-nan",
    [BERGY_OP_LT] = "lt",
    [BERGY_OP_GT_EQ] = "gt-eq",
    [BERGY_OP_GT] = "gt",
    [BERGY_OP_LT_EQ] = "lt-eq",
    [BERGY_OP_EQ] = "eq",
    [BERGY_OP_NOT_EQ] = "not-eq",
    [BERGY_OP_STARTS_WITH] = "starts-with",
    [BERGY_OP_NOT_STARTS_WITH] = "not-starts-with",
    [BERGY_OP_IN] = "in",
    [BERGY_OP_NOT_IN] = "not-in",
};

static bergy_json *joined_json(bergy_arena *arena, bergy_operation op, bergy_json *left,
                               bergy_json *right)
{
    bool decisive = op == BERGY_OP_OR;
    if (bergy_json_kind_of(left) == BERGY_JSON_BOOLEAN)
        return bergy_json_as_bool(left) == decisive ? left : right;
    if (bergy_json_kind_of(right) == BERGY_JSON_BOOLEAN)
        return bergy_json_as_bool(right) == decisive ? right : left;

    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_string(json, "type", operation_names[op]);
    bergy_json_set(json, "left", left);
    bergy_json_set(json, "right", right);
    return json;
}

static bergy_json *term_json(bergy_arena *arena, bergy_operation op, const char *name)
{
    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_string(json, "type", operation_names[op]);
    bergy_json_set_string(json, "term", name);
    return json;
}

static bergy_json *comparison_json(bergy_arena *arena, const bergy_expression *decided,
                                   const char *name)
{
    bergy_operation op = decided->op;
    if (decided->value_count == 0)
        return bergy_json_bool(op == BERGY_OP_NOT_IN);
    if (op >= BERGY_OP_IN && decided->value_count == 1)
        op = op == BERGY_OP_IN ? BERGY_OP_EQ : BERGY_OP_NOT_EQ;

    bergy_json *json = term_json(arena, op, name);
    bergy_json *list = op >= BERGY_OP_IN ? bergy_json_set_array(json, "values") : NULL;
    for (size_t i = 0; i < decided->value_count; i++) {
        bergy_json *value = bergy_value_to_json(arena, decided->type, &decided->values[i]);
        if (list)
            bergy_json_push(list, value);
        else
            bergy_json_set(json, "value", value);
    }
    return json;
}

/* Let in the rows that `test` selects, or keep them out. */
static bergy_json *corrected(bergy_arena *arena, bergy_json *json, bergy_operation test,
                             const char *name, bool is_wanted)
{
    if (is_wanted)
        return joined_json(arena, BERGY_OP_OR, json, term_json(arena, test, name));
    return joined_json(arena, BERGY_OP_AND, json,
                       term_json(arena, bergy_operation_opposite(test), name));
}

static bergy_json *predicate_json(bergy_arena *arena, const bergy_expression *predicate,
                                  const bergy_schema *schema)
{
    const bergy_expression *decided = bergy_predicate_decide(arena, predicate, true);
    for (size_t i = 0; i < decided->value_count; i++) {
        if (!bergy_literal_fits(&decided->values[i], decided->type))
            return bergy_json_bool(true);
    }
    const char *name = bergy_schema_field_name(arena, schema, decided->term.field_id);
    bergy_json *json = comparison_json(arena, decided, name);

    bool is_negative = bergy_operation_is_negative(decided->op);
    if (decided->on_null != bergy_truth_of(is_negative))
        json = corrected(arena, json, BERGY_OP_IS_NULL, name, !is_negative);
    if (decided->on_nan != bergy_truth_of(is_negative) && bergy_type_is_real(decided->type))
        json = corrected(arena, json, BERGY_OP_IS_NAN, name, !is_negative);
    return json;
}

/* As a balanced tree, since parsers limit nesting. */
static bergy_json *chain_json(bergy_arena *arena, bergy_operation op,
                              const bergy_expression *const *parts, size_t count,
                              const bergy_schema *schema)
{
    if (count == 1)
        return test_filter_json(arena, parts[0], schema);
    size_t half = count / 2;
    return joined_json(arena, op, chain_json(arena, op, parts, half, schema),
                       chain_json(arena, op, parts + half, count - half, schema));
}

bergy_json *test_filter_json(bergy_arena *arena, const bergy_expression *bound,
                             const bergy_schema *schema)
{
    if (bound->op >= BERGY_OP_IS_NULL)
        return predicate_json(arena, bound, schema);
    if (bound->child_count > 0)
        return chain_json(arena, bound->op, bound->children, bound->child_count, schema);
    return bergy_json_bool(bound->op != BERGY_OP_FALSE);
}
