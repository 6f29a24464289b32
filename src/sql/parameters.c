#include "sql/parameters.h"

#include "engine/quote.h"
#include "sql/lexer.h"

/* Each `?` takes the next value, or NULL once they run out. */
static const char *substitute(size_t *count, bergy_arena *arena, const char *text,
                              bergy_strings values)
{
    bergy_buffer out = {.arena = arena};
    size_t copied = 0;
    *count = 0;
    for (bergy_token token = bergy_token_next(text, 0); token.kind != BERGY_TOKEN_END;
         token = bergy_token_next(text, token.offset + token.size)) {
        if (!bergy_token_is(text, token, bergy_bytes_of("?")))
            continue;
        bergy_buffer_append(&out, text + copied, token.offset - copied);
        bergy_buffer_printf(&out, " %s ", *count < values.count ? values.items[*count] : "NULL");
        copied = token.offset + token.size;
        ++*count;
    }
    bergy_buffer_print(&out, text + copied);
    return bergy_buffer_text(&out);
}

bergy_status bergy_parameters_bind(const char **out, bergy_arena *arena, const char *text,
                                   bergy_strings values, bergy_error *err)
{
    size_t count;
    *out = substitute(&count, arena, text, values);
    if (count != values.count)
        return bergy_fail(err, BERGY_INVALID, "the statement takes %zu parameter%s, not %zu", count,
                          count == 1 ? "" : "s", values.count);
    return BERGY_OK;
}

const char *bergy_parameters_bind_nulls(size_t *count, bergy_arena *arena, const char *text)
{
    return substitute(count, arena, text, (bergy_strings){0});
}

static bergy_status print_value(bergy_buffer *out, const bergy_json *json, bergy_error *err);

static bergy_status print_list(bergy_buffer *out, const bergy_json *array, bergy_error *err)
{
    bergy_buffer_put(out, '[');
    for (size_t i = 0; i < bergy_json_size(array); i++) {
        bergy_buffer_print(out, i ? ", " : "");
        BERGY_TRY(print_value(out, bergy_json_at(array, i), err));
    }
    bergy_buffer_put(out, ']');
    return BERGY_OK;
}

static bergy_status print_struct(bergy_buffer *out, const bergy_json *fields, bergy_error *err)
{
    if (bergy_json_kind_of(fields) != BERGY_JSON_OBJECT || bergy_json_size(fields) == 0)
        return bergy_fail(err, BERGY_INVALID, "a struct must be an object with a field");
    const char *before = "{";
    for (bergy_json_member field = {0}; bergy_json_next(&field, fields); before = ", ") {
        bergy_quote(out, "%s%I: ", before, field.key);
        BERGY_TRY(print_value(out, field.value, err));
    }
    bergy_buffer_put(out, '}');
    return BERGY_OK;
}

static bergy_status print_map(bergy_buffer *out, const bergy_json *map, bergy_error *err)
{
    const bergy_json *keys = bergy_json_get(map, "keys");
    const bergy_json *values = bergy_json_get(map, "values");
    if (bergy_json_kind_of(keys) != BERGY_JSON_ARRAY ||
        bergy_json_kind_of(values) != BERGY_JSON_ARRAY ||
        bergy_json_size(keys) != bergy_json_size(values))
        return bergy_fail(err, BERGY_INVALID, "a map must have as many \"keys\" as \"values\"");
    bergy_buffer_print(out, "MAP {");
    for (size_t i = 0; i < bergy_json_size(keys); i++) {
        bergy_buffer_print(out, i ? ", " : "");
        BERGY_TRY(print_value(out, bergy_json_at(keys, i), err));
        bergy_buffer_print(out, ": ");
        BERGY_TRY(print_value(out, bergy_json_at(values, i), err));
    }
    bergy_buffer_put(out, '}');
    return BERGY_OK;
}

static bergy_status print_interval(bergy_buffer *out, const bergy_json *json, bergy_error *err)
{
    if (bergy_json_kind_of(json) != BERGY_JSON_INTEGER)
        return bergy_fail(err, BERGY_INVALID, "an interval must be a number of microseconds");
    bergy_quote(out, "to_microseconds(%D)", bergy_json_as_int(json));
    return BERGY_OK;
}

static bergy_status print_primitive(bergy_buffer *out, const bergy_type *type,
                                    const bergy_json *json, bergy_error *err)
{
    bergy_value value;
    BERGY_TRY(bergy_value_from_json(&value, out->arena, type, json, err));
    bergy_quote(out, "%V", type, &value);
    return BERGY_OK;
}

static bergy_status print_typed(bergy_buffer *out, const bergy_json *object, bergy_error *err)
{
    const char *name = bergy_json_get_string(object, "type");
    const bergy_json *value = bergy_json_get(object, "value");
    if (!name || !value || bergy_json_size(object) != 2)
        return bergy_fail(err, BERGY_INVALID, "an object must have just \"type\" and \"value\"");
    if (bergy_text_equal(name, "struct"))
        return print_struct(out, value, err);
    if (bergy_text_equal(name, "map"))
        return print_map(out, value, err);
    if (bergy_text_equal(name, "interval"))
        return print_interval(out, value, err);
    const bergy_type *type;
    BERGY_TRY(bergy_type_parse(&type, out->arena, name, err));
    return print_primitive(out, type, value, err);
}

/* A literal stays bare, so that its place gives it a type, and clauses that want one take it. */
static bergy_status print_value(bergy_buffer *out, const bergy_json *json, bergy_error *err)
{
    switch (bergy_json_kind_of(json)) {
    case BERGY_JSON_OBJECT:
        return print_typed(out, json, err);
    case BERGY_JSON_ARRAY:
        return print_list(out, json, err);
    case BERGY_JSON_REAL:
        return print_primitive(out, bergy_type_of(BERGY_TYPE_DOUBLE), json, err);
    case BERGY_JSON_STRING:
        /* Only an expression can spell a zero byte. */
        if (!bergy_json_as_string(json))
            return print_primitive(out, bergy_type_of(BERGY_TYPE_STRING), json, err);
        bergy_quote(out, "%L", bergy_json_as_string(json));
        return BERGY_OK;
    case BERGY_JSON_INTEGER:
        bergy_quote(out, bergy_json_as_int(json) < 0 ? "(%D)" : "%D", bergy_json_as_int(json));
        return BERGY_OK;
    case BERGY_JSON_BOOLEAN:
        bergy_buffer_print(out, bergy_json_as_bool(json) ? "TRUE" : "FALSE");
        return BERGY_OK;
    default:
        bergy_buffer_print(out, "NULL");
        return BERGY_OK;
    }
}

bergy_status bergy_parameters_parse(bergy_strings *out, bergy_arena *arena, const char *json,
                                    bergy_error *err)
{
    *out = (bergy_strings){0};
    bergy_json *array;
    if (bergy_json_parse(&array, arena, bergy_bytes_of(json), err) != BERGY_OK) {
        err->code = BERGY_INVALID;
        return bergy_wrap(err, "reading the parameters");
    }
    if (bergy_json_kind_of(array) != BERGY_JSON_ARRAY)
        return bergy_fail(err, BERGY_INVALID, "the parameters must be a JSON array");
    for (size_t i = 0; i < bergy_json_size(array); i++) {
        bergy_buffer sql = {.arena = arena};
        if (print_value(&sql, bergy_json_at(array, i), err) != BERGY_OK)
            return bergy_wrap(err, "reading parameter %zu", i + 1);
        BERGY_PUSH(arena, out, bergy_buffer_text(&sql));
    }
    return BERGY_OK;
}
