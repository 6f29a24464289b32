#include "engine/predicate.h"

#include "engine/quote.h"
#include "engine/types.h"
#include "format/literal.h"
#include "format/predicate.h"

static const char *field_sql(bergy_arena *arena, const bergy_schema *schema, int32_t id)
{
    bergy_field_path path = bergy_schema_path(arena, schema, id);
    const bergy_type *parent = schema->root;
    const char *sql = NULL;
    for (size_t i = 0; i < path.count; i++) {
        size_t index = (size_t)(path.items[i] - parent->fields);
        const char *name = bergy_type_sql_field_name(arena, parent, index);
        sql = sql ? bergy_quote_text(arena, "struct_extract(%s, %L)", sql, name)
                  : bergy_quote_text(arena, "%I", name);
        parent = path.items[i]->type;
    }
    return sql;
}

/* A bound value may lie outside its column's type. */
static const bergy_type *type_holding(bergy_arena *arena, const bergy_type *type,
                                      const bergy_value *value)
{
    if (bergy_literal_fits(value, type))
        return type;
    switch (type->kind) {
    case BERGY_TYPE_INT:
        return bergy_type_of(BERGY_TYPE_LONG);
    case BERGY_TYPE_FLOAT:
        return bergy_type_of(BERGY_TYPE_DOUBLE);
    case BERGY_TYPE_DECIMAL:
        return bergy_type_decimal(arena, BERGY_DECIMAL_PRECISION_MAX, type->scale);
    default:
        return type;
    }
}

static const char *values_sql(bergy_arena *arena, const bergy_expression *predicate)
{
    bergy_buffer sql = {.arena = arena};
    for (size_t i = 0; i < predicate->value_count; i++) {
        const bergy_value *value = &predicate->values[i];
        bergy_quote(&sql, "%s%V", i ? ", " : "", type_holding(arena, predicate->type, value),
                    value);
    }
    return bergy_buffer_text(&sql);
}

/* It is null for NULL, and right for every other value but NaN. */
static void print_comparison(bergy_buffer *out, const bergy_expression *predicate,
                             const char *field)
{
    static const char *const forms[] = {
        [BERGY_OP_LT] = "%s < %s",
        [BERGY_OP_GT_EQ] = "%s >= %s",
        [BERGY_OP_GT] = "%s > %s",
        [BERGY_OP_LT_EQ] = "%s <= %s",
        [BERGY_OP_EQ] = "%s = %s",
        [BERGY_OP_NOT_EQ] = "%s <> %s",
        [BERGY_OP_STARTS_WITH] = "starts_with(%s, %s)",
        [BERGY_OP_NOT_STARTS_WITH] = "NOT starts_with(%s, %s)",
        [BERGY_OP_IN] = "%s IN (%s)",
        [BERGY_OP_NOT_IN] = "%s NOT IN (%s)",
    };
    if (predicate->op == BERGY_OP_NOT_IN && predicate->lists_null)
        bergy_quote(out, "false");
    else if (predicate->value_count > 0)
        bergy_quote(out, forms[predicate->op], field, values_sql(out->arena, predicate));
    else
        bergy_quote(out, bergy_operation_is_negative(predicate->op) ? "%s IS NOT NULL" : "false",
                    field);
}

/* A CASE would be plainer, but DuckDB skips row groups only by AND and OR of comparisons. */
static void print_predicate(bergy_buffer *out, const bergy_expression *predicate,
                            const bergy_schema *schema)
{
    const char *field = field_sql(out->arena, schema, predicate->term.field_id);
    print_comparison(out, predicate, field);
    if (bergy_type_is_real(predicate->type))
        bergy_quote(out,
                    predicate->on_nan == BERGY_TRUTH_TRUE ? " OR isnan(%s)" : " AND NOT isnan(%s)",
                    field);
    if (predicate->on_null == BERGY_TRUTH_TRUE)
        bergy_quote(out, " OR %s IS NULL", field);
}

static void print_filter(bergy_buffer *out, const bergy_expression *filter,
                         const bergy_schema *schema)
{
    assert(filter->op != BERGY_OP_OPAQUE);
    bergy_buffer_put(out, '(');
    if (filter->op == BERGY_OP_TRUE || filter->op == BERGY_OP_FALSE)
        bergy_buffer_print(out, filter->op == BERGY_OP_TRUE ? "true" : "false");
    else if (filter->child_count == 0)
        print_predicate(out, filter, schema);
    for (size_t i = 0; i < filter->child_count; i++) {
        if (i > 0)
            bergy_buffer_print(out, filter->op == BERGY_OP_AND ? " AND " : " OR ");
        print_filter(out, filter->children[i], schema);
    }
    bergy_buffer_put(out, ')');
}

const char *bergy_predicate_sql(bergy_arena *arena, const bergy_expression *bound,
                                const bergy_schema *schema)
{
    bergy_buffer sql = {.arena = arena};
    print_filter(&sql, bound, schema);
    return bergy_buffer_text(&sql);
}
