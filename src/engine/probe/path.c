/*
 * DuckDB leaves a condition that may fail, such as one with a cast, above projections and the joins
 * under them. So we follow the stand-in's columns up to it.
 */
#include "engine/probe/path.h"

#include "base/text.h"
#include "engine/probe/predicate.h"

#define UNKNOWN_WIDTH SIZE_MAX

typedef struct climb {
    bergy_bound_scope scope;
    bool *needed;
    bool is_projected; /* A projection has named all the columns that anything above it uses. */
    bool may_filter;   /* Without a row of the table, only the rows made from it are missing. */
    const bergy_expression *filter;
} climb;

static void mark_all(const climb *c)
{
    for (size_t i = 0; !c->is_projected && i < c->scope.schema->root->field_count; i++)
        c->needed[i] = true;
}

/* Mark the columns that the expressions in `node` use. */
static void mark(const climb *c, const bergy_json *node)
{
    if (c->is_projected)
        return;
    if (bergy_json_kind_of(node) == BERGY_JSON_ARRAY)
        for (size_t i = 0; i < bergy_json_size(node); i++)
            mark(c, bergy_json_at(node, i));
    if (bergy_json_kind_of(node) != BERGY_JSON_OBJECT)
        return;
    const bergy_field *column = bergy_bound_column(&c->scope, node);
    if (column)
        c->needed[column - c->scope.schema->root->fields] = true;
    if (bergy_bound_is(node, "BOUND_COLUMN_REF"))
        mark_all(c);
    /* The body of a lambda numbers its own parameters. What it captures is among the children. */
    for (bergy_json_member member = {0}; bergy_json_next(&member, node);)
        if (!bergy_text_equal(member.key, "lambda_expr"))
            mark(c, member.value);
}

static size_t size_of(const bergy_json *node, const char *key)
{
    return bergy_json_size(bergy_json_get(node, key));
}

static bool drops_columns(const bergy_json *node)
{
    return size_of(node, "projection_map") || size_of(node, "left_projection_map") ||
           size_of(node, "right_projection_map") || size_of(node, "projection_ids");
}

typedef struct join_kind {
    const char *type;
    bool gives_columns[2]; /* Of the left side, then of the right. */
    bool may_filter[2];
} join_kind;

/* NULL if it is not a join that we know. */
static const join_kind *join_of(const bergy_json *node)
{
    static const join_kind kinds[] = {
        {"INNER", {true, true}, {true, true}},        {"LEFT", {true, true}, {true, false}},
        {"RIGHT", {true, true}, {false, true}},       {"FULL", {true, true}, {false, false}},
        {"SEMI", {true, false}, {true, false}},       {"ANTI", {true, false}, {true, false}},
        {"RIGHT_SEMI", {false, true}, {false, true}}, {"RIGHT_ANTI", {false, true}, {false, true}},
    };
    if (bergy_bound_is(node, "LOGICAL_CROSS_PRODUCT"))
        return &kinds[0];
    for (size_t i = 0; bergy_bound_is(node, "LOGICAL_COMPARISON_JOIN") && i < BERGY_COUNT(kinds);
         i++)
        if (bergy_text_equal(bergy_json_get_string(node, "join_type"), kinds[i].type))
            return &kinds[i];
    return NULL;
}

static size_t width_of(const bergy_json *node)
{
    if (drops_columns(node))
        return UNKNOWN_WIDTH;
    if (bergy_bound_is(node, "LOGICAL_PROJECTION"))
        return size_of(node, "expressions");
    if (bergy_bound_is(node, "LOGICAL_GET")) {
        size_t width = size_of(node, "column_indexes");
        return width == 0 || size_of(node, "projected_input") ? UNKNOWN_WIDTH : width;
    }
    const join_kind *join = join_of(node);
    if (!join && !bergy_bound_is(node, "LOGICAL_FILTER"))
        return UNKNOWN_WIDTH;
    size_t left = !join || join->gives_columns[0] ? width_of(bergy_bound_child(node, 0)) : 0;
    size_t right = join && join->gives_columns[1] ? width_of(bergy_bound_child(node, 1)) : 0;
    return left == UNKNOWN_WIDTH || right == UNKNOWN_WIDTH ? UNKNOWN_WIDTH : left + right;
}

static void project(climb *c, const bergy_json *expressions)
{
    size_t count = bergy_json_size(expressions);
    const bergy_field **columns = BERGY_NEW_ARRAY(c->scope.arena, const bergy_field *, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = bergy_bound_column(&c->scope, bergy_json_at(expressions, i));
    mark(c, expressions);
    c->is_projected = true;
    c->scope.layout = (bergy_layout){columns, count, 0};
}

/* Each side of a comparison numbers the columns of its own input; other conditions, of both. */
static bool pass_join(climb *c, const bergy_step *step, const join_kind *join)
{
    size_t before = step->side ? width_of(bergy_bound_child(step->node, 0)) : 0;
    if (before == UNKNOWN_WIDTH)
        return false;
    climb input = *c;
    c->scope.layout.first += before;
    for (bergy_json_member member = {0}; bergy_json_next(&member, step->node);)
        if (!bergy_text_equal(member.key, "children") &&
            !bergy_text_equal(member.key, "conditions"))
            mark(c, member.value);
    const bergy_json *conditions = bergy_json_get(step->node, "conditions");
    for (size_t i = 0; i < bergy_json_size(conditions); i++) {
        const bergy_json *condition = bergy_json_at(conditions, i);
        if (bergy_json_get(condition, "left") && bergy_json_get(condition, "right"))
            mark(&input, bergy_json_get(condition, step->side ? "right" : "left"));
        else
            mark(c, condition);
    }
    c->may_filter &= join->may_filter[step->side];
    if (!join->gives_columns[0])
        c->scope.layout = input.scope.layout;
    c->is_projected |= !join->gives_columns[step->side];
    return join->gives_columns[step->side];
}

/* False where the columns can be followed no further. */
static bool pass(climb *c, const bergy_step *step)
{
    const bergy_json *node = step->node;
    const bergy_json *expressions = bergy_json_get(node, "expressions");
    if (bergy_bound_is(node, "LOGICAL_PROJECTION")) {
        project(c, expressions);
        return true;
    }
    if (bergy_bound_is(node, "LOGICAL_AGGREGATE_AND_GROUP_BY")) {
        mark(c, bergy_json_get(node, "groups"));
        project(c, expressions);
        return false;
    }
    if (bergy_bound_is(node, "LOGICAL_FILTER") && !drops_columns(node)) {
        mark(c, expressions);
        if (c->may_filter)
            c->filter = bergy_expression_and(c->scope.arena, c->filter,
                                             bergy_bound_filter(&c->scope, expressions));
        return true;
    }
    const join_kind *join = drops_columns(node) ? NULL : join_of(node);
    return join && pass_join(c, step, join);
}

static bergy_layout layout_of(const bergy_bound_scope *scope, const bergy_json *scan)
{
    const bergy_type *row = scope->schema->root;
    size_t count = size_of(scan, "column_indexes");
    const bergy_field **columns = BERGY_NEW_ARRAY(scope->arena, const bergy_field *, count);
    for (size_t i = 0; i < count; i++) {
        const bergy_json *column = bergy_json_at(bergy_json_get(scan, "column_indexes"), i);
        const bergy_json *index = bergy_json_get(column, "index");
        if (drops_columns(scan) || bergy_json_kind_of(index) != BERGY_JSON_INTEGER ||
            !bergy_text_equal(bergy_json_get_string(column, "index_type"), "FULL_READ"))
            return (bergy_layout){0};
        /* Metadata columns come after the schema's. */
        size_t at = (size_t)bergy_json_as_int(index);
        columns[i] = at < row->field_count ? &row->fields[at] : NULL;
    }
    return (bergy_layout){columns, count, 0};
}

const bergy_expression *bergy_path_follow(bool *needed, bergy_bound_scope scope,
                                          const bergy_json *scan, const bergy_step *step)
{
    climb c = {.scope = scope, .may_filter = true, .filter = bergy_expression_constant(true)};
    c.needed = needed;
    c.scope.layout = layout_of(&scope, scan);
    if (c.scope.layout.count == 0)
        mark_all(&c);
    while (step && pass(&c, step))
        step = step->parent;
    mark_all(&c);
    return c.filter;
}
