/* Binding a filter to a schema, which settles all that differs between the two logics. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "format/literal.h"
#include "format/predicate.h"

static bergy_strings split_at_dots(bergy_arena *arena, const char *name)
{
    bergy_strings names = {0};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(name, '.')) {
        BERGY_PUSH(arena, &names, bergy_text_slice(arena, name, (size_t)(dot - name)));
        name = dot + 1;
    }
    BERGY_PUSH(arena, &names, name);
    return names;
}

static bergy_status resolve_names(bergy_expression *predicate, bergy_arena *arena,
                                  const bergy_schema *schema, bergy_error *err)
{
    bergy_term term = predicate->term;
    /* Iceberg spells a nested field as one name with dots. */
    if (predicate->logic == BERGY_LOGIC_ICEBERG && term.name_count == 1 &&
        !bergy_type_field_named(schema->root, term.names[0])) {
        bergy_strings names = split_at_dots(arena, term.names[0]);
        term = (bergy_term){.names = names.items, .name_count = names.count};
    }
    const bergy_field *field;
    BERGY_TRY(bergy_schema_resolve(&field, schema, term.names, term.name_count, err));
    predicate->term.field_id = field->id;
    return BERGY_OK;
}

static bergy_status bind_field(bergy_expression *predicate, bergy_field_path path, bergy_error *err)
{
    for (size_t i = 0; i + 1 < path.count; i++) {
        if (path.items[i]->type->kind != BERGY_TYPE_STRUCT)
            return bergy_fail(err, BERGY_INVALID, "it is inside a list or map");
        predicate->in_optional_struct |= !path.items[i]->required;
    }
    predicate->type = path.items[path.count - 1]->type;
    return BERGY_OK;
}

static bool operation_accepts(bergy_operation op, const bergy_type *type)
{
    if (op == BERGY_OP_IS_NULL || op == BERGY_OP_NOT_NULL)
        return true;
    if (op == BERGY_OP_IS_NAN || op == BERGY_OP_NOT_NAN)
        return bergy_type_is_real(type);
    if (op == BERGY_OP_STARTS_WITH || op == BERGY_OP_NOT_STARTS_WITH)
        return type->kind == BERGY_TYPE_STRING;
    return bergy_type_is_ordered(type);
}

static bergy_status check_operation(const bergy_expression *predicate, bergy_arena *arena,
                                    bergy_error *err)
{
    size_t wanted = predicate->op >= BERGY_OP_LT;
    if (predicate->op < BERGY_OP_IN && predicate->literal_count != wanted)
        return bergy_fail(err, BERGY_INVALID, "the operation takes %s, not %zu",
                          wanted ? "one value" : "no value", predicate->literal_count);
    if (!operation_accepts(predicate->op, predicate->type))
        return bergy_fail(err, BERGY_INVALID, "the operation does not apply to type %s",
                          bergy_type_name(arena, predicate->type));
    return BERGY_OK;
}

static bergy_status bind_literals(bergy_expression *predicate, bool *lists_nan, bergy_arena *arena,
                                  bergy_error *err)
{
    bergy_value *values = BERGY_NEW_ARRAY(arena, bergy_value, predicate->literal_count);
    size_t count = 0;
    for (size_t i = 0; i < predicate->literal_count; i++) {
        bergy_value value;
        BERGY_TRY(
            bergy_literal_convert(&value, arena, &predicate->literals[i], predicate->type, err));
        bool is_real = !value.is_null && bergy_type_is_real(predicate->type);
        if (is_real && value.real == 0)
            value.real = 0; /* Not -0. */

        if (value.is_null)
            predicate->lists_null = true;
        else if (is_real && isnan(value.real))
            *lists_nan = true;
        else
            values[count++] = value;
    }
    if (predicate->logic == BERGY_LOGIC_ICEBERG && count < predicate->literal_count)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot compare with null or NaN; use is-null or is-nan");
    bergy_predicate_set_values(predicate, arena, values, count);
    return BERGY_OK;
}

static void settle_test(bergy_expression *predicate)
{
    bergy_operation op = predicate->op;
    bool is_null_test = op == BERGY_OP_IS_NULL || op == BERGY_OP_NOT_NULL;
    predicate->on_nan = bergy_truth_of(op == BERGY_OP_NOT_NULL || op == BERGY_OP_IS_NAN);
    predicate->on_null = bergy_truth_of(op == BERGY_OP_IS_NULL || op == BERGY_OP_NOT_NAN);
    if (!is_null_test && predicate->logic == BERGY_LOGIC_SQL)
        predicate->on_null = BERGY_TRUTH_UNKNOWN;
}

/* Whether `op` holds for a value that is below (-1), equal to (0) or above (1) the literal. */
static bool holds_for_order(bergy_operation op, int order)
{
    switch (op) {
    case BERGY_OP_LT:
        return order < 0;
    case BERGY_OP_LT_EQ:
        return order <= 0;
    case BERGY_OP_GT:
        return order > 0;
    case BERGY_OP_GT_EQ:
        return order >= 0;
    default:
        return (order != 0) == bergy_operation_is_negative(op);
    }
}

static void settle_sql_comparison(bergy_expression *predicate, bool lists_nan)
{
    predicate->on_null = BERGY_TRUTH_UNKNOWN;
    predicate->on_nan = bergy_truth_of(holds_for_order(predicate->op, lists_nan ? 0 : 1));
    if (predicate->lists_null && !lists_nan)
        predicate->on_nan = BERGY_TRUTH_UNKNOWN;

    /* Against NULL or NaN alone all other values fare alike, as they do against an empty list. */
    if (predicate->value_count == 0)
        predicate->op = holds_for_order(predicate->op, -1) ? BERGY_OP_NOT_IN : BERGY_OP_IN;
}

static bergy_status bind_to_path(bergy_expression *predicate, bergy_arena *arena,
                                 bergy_field_path path, bergy_error *err)
{
    bool lists_nan = false;
    BERGY_TRY(bind_field(predicate, path, err));
    BERGY_TRY(check_operation(predicate, arena, err));
    BERGY_TRY(bind_literals(predicate, &lists_nan, arena, err));

    bool is_empty_list = predicate->op >= BERGY_OP_IN && predicate->literal_count == 0;
    if (predicate->op < BERGY_OP_LT) {
        settle_test(predicate);
    } else if (predicate->logic == BERGY_LOGIC_SQL && !is_empty_list) {
        settle_sql_comparison(predicate, lists_nan);
    } else {
        predicate->on_null = bergy_truth_of(bergy_operation_is_negative(predicate->op));
        predicate->on_nan = predicate->on_null;
    }
    return BERGY_OK;
}

static bergy_status bind_predicate(const bergy_expression **out, bergy_arena *arena,
                                   const bergy_expression *unbound, const bergy_schema *schema,
                                   bergy_error *err)
{
    /* In Iceberg's logic NOT (x < 1) is not x >= 1, so bind what was written, then negate. */
    bergy_expression *predicate = bergy_arena_copy(arena, unbound, sizeof *unbound);
    if (unbound->is_negated) {
        predicate->op = bergy_operation_opposite(unbound->op);
        predicate->is_negated = false;
    }
    if (predicate->term.name_count > 0)
        BERGY_TRY(resolve_names(predicate, arena, schema, err));

    int32_t id = predicate->term.field_id;
    bergy_field_path path = bergy_schema_path(arena, schema, id);
    if (path.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no column with id %d", id);
    if (bind_to_path(predicate, arena, path, err) != BERGY_OK)
        return bergy_wrap(err, "filtering on \"%s\"", bergy_schema_field_name(arena, schema, id));
    *out = unbound->is_negated ? bergy_expression_not(arena, predicate) : predicate;
    return BERGY_OK;
}

bergy_status bergy_expression_bind(const bergy_expression **out, bergy_arena *arena,
                                   const bergy_expression *filter, const bergy_schema *schema,
                                   bergy_error *err)
{
    if (filter->depth > BERGY_EXPRESSION_DEPTH_MAX)
        return bergy_fail(err, BERGY_INVALID, "the filter nests more than %d deep",
                          BERGY_EXPRESSION_DEPTH_MAX);
    if (filter->op >= BERGY_OP_IS_NULL && !filter->type)
        return bind_predicate(out, arena, filter, schema, err);
    if (filter->child_count == 0) {
        *out = filter;
        return BERGY_OK;
    }

    const bergy_expression **children =
        BERGY_NEW_ARRAY(arena, const bergy_expression *, filter->child_count);
    for (size_t i = 0; i < filter->child_count; i++)
        BERGY_TRY(bergy_expression_bind(&children[i], arena, filter->children[i], schema, err));
    *out = bergy_expression_join(arena, filter->op, children, filter->child_count);
    return BERGY_OK;
}
