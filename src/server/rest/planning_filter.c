/* The names and the filter of a scan that a client submits. */
#include <string.h>
#include <strings.h>

#include "server/rest/planning.h"

/* A field's own name may hold dots, so every split is tried, after the whole. */
static const bergy_field *find_field(const bergy_type *type, const char *name, bool is_exact)
{
    const bergy_field *nested = NULL;
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        size_t size = strlen(field->name);
        if ((is_exact ? strncmp : strncasecmp)(name, field->name, size) != 0)
            continue;
        if (name[size] == '\0')
            return field;
        if (name[size] == '.' && !nested)
            nested = find_field(field->type, name + size + 1, is_exact);
    }
    /* Java leaves out the "element" or "value" before a struct's field. */
    const bergy_type *inner = bergy_type_inner_struct(type);
    return nested || !inner || inner == type ? nested : find_field(inner, name, is_exact);
}

bergy_status bergy_rest_find_column(const bergy_field **out, const bergy_rest_columns *columns,
                                    const char *name, bergy_error *err)
{
    *out = find_field(columns->schema->root, name, true);
    if (!*out && !columns->is_case_sensitive)
        *out = find_field(columns->schema->root, name, false);
    if (!*out)
        return bergy_fail(err, BERGY_INVALID, "the table has no column \"%s\"", name);
    return BERGY_OK;
}

static bergy_status find_term(const bergy_field **out, const bergy_rest_columns *columns,
                              bergy_term term, bergy_error *err)
{
    if (term.name_count > 0)
        return bergy_rest_find_column(out, columns, term.names[0], err);
    *out = bergy_schema_field(columns->schema, term.field_id);
    if (!*out)
        return bergy_fail(err, BERGY_INVALID, "the table has no column with id %d", term.field_id);
    return BERGY_OK;
}

/* Java sends a date as its days, and a time or a timestamp as its microseconds. */
static bergy_literal with_unit(bergy_literal literal, const bergy_type *type)
{
    if (bergy_json_kind_of(literal.json) != BERGY_JSON_INTEGER)
        return literal;
    int64_t count = bergy_json_as_int(literal.json);
    bool is_days = type->kind == BERGY_TYPE_DATE && count == (int32_t)count;
    bool is_micros = type->kind == BERGY_TYPE_TIME || type->kind == BERGY_TYPE_TIMESTAMP ||
                     type->kind == BERGY_TYPE_TIMESTAMPTZ;
    return is_days || is_micros ? (bergy_literal){type, {.integer = count}} : literal;
}

static bergy_status read_predicate(const bergy_expression **out, bergy_arena *arena,
                                   const bergy_rest_columns *columns, const bergy_json *json,
                                   bergy_error *err)
{
    bergy_status status = bergy_expression_from_json(out, arena, json, err);
    if (status == BERGY_UNSUPPORTED)
        *out = bergy_expression_opaque();
    else if (status != BERGY_OK)
        return status;
    const bergy_expression *given = *out;
    if (given->op < BERGY_OP_IS_NULL)
        return BERGY_OK;

    const bergy_field *field;
    BERGY_TRY(find_term(&field, columns, given->term, err));
    BERGY_VECTOR(bergy_literal) literals = {0};
    for (size_t i = 0; i < given->literal_count; i++)
        BERGY_PUSH(arena, &literals, with_unit(given->literals[i], field->type));
    const bergy_expression *typed = bergy_expression_predicate(
        arena, BERGY_LOGIC_ICEBERG, given->op, (bergy_term){.field_id = field->id}, literals.items,
        literals.count);
    if (bergy_expression_bind(out, arena, typed, columns->schema, err) != BERGY_OK)
        *out = bergy_expression_opaque();
    return BERGY_OK;
}

bergy_status bergy_rest_read_filter(const bergy_expression **out, bergy_arena *arena,
                                    const bergy_rest_columns *columns, const bergy_json *json,
                                    bergy_error *err)
{
    const char *type = bergy_json_get_string(json, "type");
    if (bergy_text_equal(type, "not")) {
        BERGY_TRY(bergy_rest_read_filter(out, arena, columns, bergy_json_get(json, "child"), err));
        *out = bergy_expression_not(arena, *out);
        return BERGY_OK;
    }
    bool is_and = bergy_text_equal(type, "and");
    if (!is_and && !bergy_text_equal(type, "or"))
        return read_predicate(out, arena, columns, json, err);

    const bergy_expression *left;
    const bergy_expression *right;
    BERGY_TRY(bergy_rest_read_filter(&left, arena, columns, bergy_json_get(json, "left"), err));
    BERGY_TRY(bergy_rest_read_filter(&right, arena, columns, bergy_json_get(json, "right"), err));
    *out = (is_and ? bergy_expression_and : bergy_expression_or)(arena, left, right);
    if ((*out)->depth > BERGY_EXPRESSION_DEPTH_MAX)
        return bergy_fail(err, BERGY_INVALID, "the filter nests more than %d deep",
                          BERGY_EXPRESSION_DEPTH_MAX);
    return BERGY_OK;
}
