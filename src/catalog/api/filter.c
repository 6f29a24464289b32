#include "catalog/api/scan.h"

enum {
    ANY_NUMBER = -1
};

typedef struct predicate_kind {
    const char *name;
    bergy_operation op;
    int value_count;
} predicate_kind;

static const predicate_kind PREDICATES[] = {
    {"is-null", BERGY_OP_IS_NULL, 0},
    {"not-null", BERGY_OP_NOT_NULL, 0},
    {"is-nan", BERGY_OP_IS_NAN, 0},
    {"not-nan", BERGY_OP_NOT_NAN, 0},
    {"eq", BERGY_OP_EQ, 1},
    {"not-eq", BERGY_OP_NOT_EQ, 1},
    {"lt", BERGY_OP_LT, 1},
    {"lt-eq", BERGY_OP_LT_EQ, 1},
    {"gt", BERGY_OP_GT, 1},
    {"gt-eq", BERGY_OP_GT_EQ, 1},
    {"starts-with", BERGY_OP_STARTS_WITH, 1},
    {"not-starts-with", BERGY_OP_NOT_STARTS_WITH, 1},
    {"in", BERGY_OP_IN, ANY_NUMBER},
    {"not-in", BERGY_OP_NOT_IN, ANY_NUMBER},
};

static const predicate_kind *find_predicate(const char *name)
{
    for (size_t i = 0; i < BERGY_COUNT(PREDICATES); i++) {
        if (bergy_text_equal(PREDICATES[i].name, name))
            return &PREDICATES[i];
    }
    return NULL;
}

bergy_status bergy_filter_new(bergy_filter **out, const char *const *column, const char *op,
                              const char *const *values, bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(column);
    BERGY_REQUIRE(column[0]);
    BERGY_REQUIRE(op);
    const predicate_kind *kind = find_predicate(op);
    if (!kind)
        return bergy_fail(err, BERGY_INVALID, "there is no predicate \"%s\"", op);
    size_t count = bergy_list_count(values);
    if (kind->value_count != ANY_NUMBER && count != (size_t)kind->value_count)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" takes %s value, but is given %zu", op,
                          kind->value_count ? "one" : "no", count);

    bergy_filter *filter = bergy_handle_new(sizeof *filter);
    bergy_arena *arena = &filter->handle.arena;
    bergy_literal *literals = BERGY_NEW_ARRAY(arena, bergy_literal, count);
    for (size_t i = 0; i < count; i++) {
        literals[i].type = bergy_type_of(BERGY_TYPE_STRING);
        literals[i].value.bytes = bergy_bytes_of(values[i]);
    }
    filter->unbound =
        bergy_expression_predicate(arena, BERGY_LOGIC_ICEBERG, kind->op,
                                   (bergy_term){column, bergy_list_count(column)}, literals, count);
    *out = filter;
    return BERGY_OK;
}

static bergy_status combine(bergy_filter *result, const char *op, bergy_filter *const *filters,
                            size_t count, bergy_error *err)
{
    bergy_arena *arena = &result->handle.arena;
    const bergy_expression **parts = BERGY_NEW_ARRAY(arena, const bergy_expression *, count);
    for (size_t i = 0; i < count; i++) {
        BERGY_REQUIRE(filters[i]);
        bergy_handle_keep(arena, filters[i]);
        parts[i] = filters[i]->unbound;
        if (filters[i]->depth >= result->depth)
            result->depth = filters[i]->depth + 1;
    }
    if (result->depth > BERGY_EXPRESSION_DEPTH_MAX)
        return bergy_fail(err, BERGY_LIMIT, "filters nest more than %d deep",
                          BERGY_EXPRESSION_DEPTH_MAX);
    if (bergy_text_equal(op, "and") && count > 0)
        result->unbound = bergy_expression_join(arena, BERGY_OP_AND, parts, count);
    else if (bergy_text_equal(op, "or") && count > 0)
        result->unbound = bergy_expression_join(arena, BERGY_OP_OR, parts, count);
    else if (bergy_text_equal(op, "not") && count == 1)
        result->unbound = bergy_expression_not(arena, parts[0]);
    else
        return bergy_fail(err, BERGY_INVALID, "cannot combine %zu filters with \"%s\"", count, op);
    return BERGY_OK;
}

static bergy_status hand_over(bergy_filter **out, bergy_filter *filter, bergy_status status)
{
    if (status == BERGY_OK)
        *out = filter;
    else
        bergy_filter_free(filter);
    return status;
}

bergy_status bergy_filter_combine(bergy_filter **out, const char *op, bergy_filter *const *filters,
                                  size_t count, bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(op);
    BERGY_REQUIRE(filters);
    bergy_filter *filter = bergy_handle_new(sizeof *filter);
    return hand_over(out, filter, combine(filter, op, filters, count, err));
}

static bergy_status parse(bergy_filter *filter, const char *text, bergy_error *err)
{
    bergy_arena *arena = &filter->handle.arena;
    bergy_json *json;
    if (bergy_json_parse(&json, arena, bergy_bytes_of(text), err) != BERGY_OK ||
        bergy_expression_from_json(&filter->unbound, arena, json, err) != BERGY_OK)
        return bergy_wrap(err, "reading a filter");
    filter->depth = filter->unbound->depth;
    return BERGY_OK;
}

bergy_status bergy_filter_parse(bergy_filter **out, const char *json, bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(json);
    bergy_filter *filter = bergy_handle_new(sizeof *filter);
    return hand_over(out, filter, parse(filter, json, err));
}

void bergy_filter_free(bergy_filter *filter)
{
    bergy_handle_release(filter);
}
