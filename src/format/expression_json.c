/* Filters in the JSON of the REST specification: both its forms are read. */
#include "base/json_field.h"
#include "base/text.h"
#include "format/predicate.h"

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

typedef BERGY_VECTOR(bergy_literal) literal_list;

static bool has_type(const bergy_json *json, const char *type)
{
    return bergy_text_equal(bergy_json_get_string(json, "type"), type);
}

static bergy_status read_member(const bergy_json **out, const bergy_json *json, const char *key,
                                bergy_error *err)
{
    *out = bergy_json_get(json, key);
    if (!*out)
        return bergy_fail(err, BERGY_INVALID, "a filter lacks its \"%s\"", key);
    return BERGY_OK;
}

static bergy_status refuse_function(const bergy_json *json, bergy_error *err)
{
    if (has_type(json, "transform") || has_type(json, "apply"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot filter on a transform or function");
    return BERGY_OK;
}

/* In the older form a bare string is a name; in the newer it is a value. */
static bergy_status read_term(bergy_term *out, bergy_arena *arena, const bergy_json *json,
                              bool is_older_form, bergy_error *err)
{
    BERGY_TRY(refuse_function(json, err));
    const char *name = is_older_form ? bergy_json_as_string(json) : NULL;
    if (!name && !has_type(json, "reference"))
        return bergy_fail(err, BERGY_INVALID, "%s does not name a column",
                          bergy_json_text(arena, json));
    if (!name && bergy_json_get(json, "id"))
        return bergy_json_read_int32(&out->field_id, json, "id", BERGY_REQUIRED, err);
    if (!name) {
        const char *key = bergy_json_get(json, "term") ? "term" : "name";
        BERGY_TRY(bergy_json_read_string(&name, json, key, BERGY_REQUIRED, err));
    }
    out->names = bergy_arena_copy(arena, &name, sizeof name);
    out->name_count = 1;
    return BERGY_OK;
}

/* `type` is the "data-type" of the list that holds the literal, or NULL. */
static bergy_status read_literal(literal_list *out, bergy_arena *arena, const bergy_json *json,
                                 const bergy_json *type, bergy_error *err)
{
    BERGY_TRY(refuse_function(json, err));
    if (has_type(json, "reference"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot filter by comparing two columns");
    if (has_type(json, "literal")) {
        type = bergy_json_get(json, "data-type");
        BERGY_TRY(read_member(&json, json, "value", err));
    }
    bergy_literal literal = {.json = type ? NULL : json};
    if (type) {
        BERGY_TRY(bergy_type_from_json(&literal.type, arena, type, err));
        if (!bergy_type_is_ordered(literal.type))
            return bergy_fail(err, BERGY_INVALID, "cannot compare values of type %s",
                              bergy_type_name(arena, literal.type));
        BERGY_TRY(bergy_value_from_json(&literal.value, arena, literal.type, json, err));
    }
    BERGY_PUSH(arena, out, literal);
    return BERGY_OK;
}

static bergy_status read_list(literal_list *out, bergy_arena *arena, const bergy_json *json,
                              bergy_error *err)
{
    const bergy_json *type = NULL;
    if (has_type(bergy_json_get(json, "values"), "literals")) {
        json = bergy_json_get(json, "values");
        type = bergy_json_get(json, "data-type");
    }
    const bergy_json *list = NULL;
    BERGY_TRY(bergy_json_read(&list, json, "values", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(list); i++)
        BERGY_TRY(read_literal(out, arena, bergy_json_at(list, i), type, err));
    return BERGY_OK;
}

/* Turn `1 < x` into `x > 1`. */
static bergy_status mirror(bergy_operation *op, bergy_error *err)
{
    static const bergy_operation mirrored[] = {
        [BERGY_OP_LT] = BERGY_OP_GT,       [BERGY_OP_GT] = BERGY_OP_LT,
        [BERGY_OP_LT_EQ] = BERGY_OP_GT_EQ, [BERGY_OP_GT_EQ] = BERGY_OP_LT_EQ,
        [BERGY_OP_EQ] = BERGY_OP_EQ,       [BERGY_OP_NOT_EQ] = BERGY_OP_NOT_EQ,
    };
    if (*op > BERGY_OP_NOT_EQ)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot filter with a column as the prefix");
    *op = mirrored[*op];
    return BERGY_OK;
}

static bergy_status read_predicate(const bergy_expression **out, bergy_arena *arena,
                                   bergy_operation op, const bergy_json *json, bergy_error *err)
{
    bool is_comparison = op >= BERGY_OP_LT && op < BERGY_OP_IN;
    bool is_older_form = !bergy_json_get(json, is_comparison ? "left" : "child");
    const char *term_key = is_older_form ? "term" : is_comparison ? "left" : "child";
    const char *value_key = is_older_form ? "value" : "right";
    if (is_comparison && !is_older_form && has_type(bergy_json_get(json, "right"), "reference")) {
        BERGY_TRY(mirror(&op, err));
        term_key = "right";
        value_key = "left";
    }

    const bergy_json *member;
    bergy_term term = {0};
    BERGY_TRY(read_member(&member, json, term_key, err));
    BERGY_TRY(read_term(&term, arena, member, is_older_form, err));

    literal_list literals = {0};
    if (is_comparison) {
        BERGY_TRY(read_member(&member, json, value_key, err));
        BERGY_TRY(read_literal(&literals, arena, member, NULL, err));
    } else if (op >= BERGY_OP_IN) {
        BERGY_TRY(read_list(&literals, arena, json, err));
    }
    *out = bergy_expression_predicate(arena, BERGY_LOGIC_ICEBERG, op, term, literals.items,
                                      literals.count);
    return BERGY_OK;
}

static bergy_status read_child(const bergy_expression **out, bergy_arena *arena,
                               const bergy_json *json, const char *key, bergy_error *err)
{
    const bergy_json *child;
    BERGY_TRY(read_member(&child, json, key, err));
    return bergy_expression_from_json(out, arena, child, err);
}

static bergy_status read_operation(const bergy_expression **out, bergy_arena *arena,
                                   bergy_operation op, const bergy_json *json, bergy_error *err)
{
    if (op >= BERGY_OP_IS_NULL)
        return read_predicate(out, arena, op, json, err);
    if (op == BERGY_OP_TRUE || op == BERGY_OP_FALSE) {
        *out = bergy_expression_constant(op == BERGY_OP_TRUE);
        return BERGY_OK;
    }
    const bergy_expression *sides[2];
    BERGY_TRY(read_child(&sides[0], arena, json, "left", err));
    BERGY_TRY(read_child(&sides[1], arena, json, "right", err));
    *out = bergy_expression_join(arena, op, sides, 2);
    return BERGY_OK;
}

bergy_status bergy_expression_from_json(const bergy_expression **out, bergy_arena *arena,
                                        const bergy_json *json, bergy_error *err)
{
    const bergy_json *constant = has_type(json, "literal") ? bergy_json_get(json, "value") : json;
    if (bergy_json_kind_of(constant) == BERGY_JSON_BOOLEAN) {
        *out = bergy_expression_constant(bergy_json_as_bool(constant));
        return BERGY_OK;
    }
    if (has_type(json, "not")) {
        BERGY_TRY(read_child(out, arena, json, "child", err));
        *out = bergy_expression_not(arena, *out);
        return BERGY_OK;
    }
    const char *name = bergy_json_get_string(json, "type");
    if (!name)
        return bergy_fail(err, BERGY_INVALID,
                          "a filter is a boolean, or an object with a \"type\"");
    for (size_t op = 0; op < BERGY_COUNT(operation_names); op++) {
        if (bergy_text_equal(name, operation_names[op]))
            return read_operation(out, arena, (bergy_operation)op, json, err);
    }
    return bergy_fail(err, BERGY_INVALID, "there is no filter of type \"%s\"", name);
}
