/* The value of one argument. Literals are read here, so that most calls need no engine. */
#include <inttypes.h>

#include "sql/procedures/arguments.h"
#include "sql/query.h"

static bergy_parser cursor_at(bergy_span span)
{
    bergy_parser cursor = *span.parser;
    cursor.at = span.first;
    return cursor;
}

static bool is_null(bergy_span span)
{
    bergy_parser cursor = cursor_at(span);
    return bergy_parser_accept(&cursor, "NULL") && cursor.at == span.end;
}

/* No column is in scope, so text in double quotes is a string, as it is in Spark. */
static const char *literal_text(bergy_span span)
{
    bergy_parser cursor = cursor_at(span);
    bergy_token token = bergy_parser_token(&cursor, 0);
    bool is_text = token.kind == BERGY_TOKEN_STRING || token.kind == BERGY_TOKEN_QUOTED;
    if (is_text && span.end == span.first + 1)
        return bergy_token_value(cursor.arena, cursor.text, token);

    int64_t integer;
    bergy_error ignored;
    if (bergy_parser_integer(&integer, &cursor, &ignored) == BERGY_OK && cursor.at == span.end)
        return bergy_text_format(cursor.arena, "%" PRId64, integer);
    return NULL;
}

/* NULL for NULL. */
static bergy_status scalar_text(const char **out, bergy_statement *statement, bergy_span span,
                                bergy_error *err)
{
    *out = literal_text(span);
    if (*out || is_null(span))
        return BERGY_OK;
    return bergy_query_evaluate(out, statement, span, NULL, err);
}

/* A cast would round 1.5, and so name a snapshot that nobody meant. */
static bergy_status to_integer(int64_t *out, const char *text, const bergy_parameter *parameter,
                               bergy_error *err)
{
    if (!bergy_text_to_int64(out, text))
        return bergy_fail(err, BERGY_INVALID, "argument \"%s\" needs a 64-bit integer, not \"%s\"",
                          parameter->name, text);
    return BERGY_OK;
}

static bergy_status evaluate_scalar(bergy_argument *out, bergy_statement *statement,
                                    const bergy_parameter *parameter, bergy_span span,
                                    bergy_error *err)
{
    BERGY_TRY(scalar_text(&out->text, statement, span, err));
    out->given = out->text != NULL;
    if (out->given && parameter->type == BERGY_PARAMETER_INTEGER)
        return to_integer(&out->integer, out->text, parameter, err);
    if (out->given && parameter->type == BERGY_PARAMETER_BOOLEAN) {
        out->integer = bergy_text_equal_folded(out->text, "true");
        if (!out->integer && !bergy_text_equal_folded(out->text, "false"))
            return bergy_fail(err, BERGY_INVALID, "argument \"%s\" needs true or false, not \"%s\"",
                              parameter->name, out->text);
    }
    return BERGY_OK;
}

/* Spark's array(a, b) or map(k, v, k, v); not a map of two lists, nor an array of a query. */
static bool accept_constructor(bergy_parser *cursor, bool is_map)
{
    return bergy_parser_accept(cursor, is_map ? "MAP (" : "ARRAY (") &&
           !bergy_parser_peek(cursor, "ARRAY") && !bergy_parser_peek(cursor, "[") &&
           !bergy_parser_at_query(cursor);
}

static bergy_status constructor_items(bergy_strings *out, bergy_statement *statement,
                                      bergy_parser *cursor, size_t end, bergy_error *err)
{
    for (bool more = !bergy_parser_peek(cursor, ")"); more;
         more = bergy_parser_accept(cursor, ",")) {
        bergy_span item;
        const char *text;
        BERGY_TRY(bergy_parser_expression(&item, cursor, NULL, err));
        BERGY_TRY(scalar_text(&text, statement, item, err));
        BERGY_PUSH(statement->arena, out, text);
    }
    BERGY_TRY(bergy_parser_expect(cursor, ")", err));
    return cursor->at == end ? BERGY_OK : bergy_parser_expected(cursor, "the next argument", err);
}

/* A map's items are its keys and values, in turn. */
static bergy_status engine_items(bergy_strings *out, bool *given, bergy_statement *statement,
                                 bergy_span span, bool is_map, bergy_error *err)
{
    const char *text;
    bergy_json *json;
    BERGY_TRY(bergy_query_evaluate(&text, statement, span,
                                   is_map ? "MAP(VARCHAR, VARCHAR)" : "VARCHAR[]", err));
    *given = text != NULL;
    if (!text)
        return BERGY_OK;
    BERGY_TRY(bergy_json_parse(&json, statement->arena, bergy_bytes_of(text), err));
    for (size_t i = 0; !is_map && i < bergy_json_size(json); i++)
        BERGY_PUSH(statement->arena, out, bergy_json_as_string(bergy_json_at(json, i)));
    for (bergy_json_member member = {0}; is_map && bergy_json_next(&member, json);) {
        BERGY_PUSH(statement->arena, out, member.key);
        BERGY_PUSH(statement->arena, out, bergy_json_as_string(member.value));
    }
    return BERGY_OK;
}

static bergy_status make_map(const bergy_json **out, bergy_arena *arena, bergy_strings items,
                             const bergy_parameter *parameter, bergy_error *err)
{
    if (items.count % 2 != 0)
        return bergy_fail(err, BERGY_INVALID, "argument \"%s\" has no value for key \"%s\"",
                          parameter->name, items.items[items.count - 1]);
    bergy_json *map = bergy_json_object(arena);
    for (size_t i = 0; i < items.count; i += 2) {
        if (bergy_json_get(map, items.items[i]))
            return bergy_fail(err, BERGY_INVALID, "argument \"%s\" has key \"%s\" twice",
                              parameter->name, items.items[i]);
        bergy_json_set_string(map, items.items[i], items.items[i + 1]);
    }
    *out = map;
    return BERGY_OK;
}

static bergy_status make_array(const bergy_json **out, bergy_arena *arena, bergy_strings items,
                               const bergy_parameter *parameter, bergy_error *err)
{
    bergy_json *array = bergy_json_array(arena);
    for (size_t i = 0; i < items.count; i++) {
        int64_t integer;
        if (parameter->type == BERGY_PARAMETER_INTEGERS) {
            BERGY_TRY(to_integer(&integer, items.items[i], parameter, err));
            bergy_json_push_int(array, integer);
        } else {
            bergy_json_push_string(array, items.items[i]);
        }
    }
    *out = array;
    return BERGY_OK;
}

static bergy_status evaluate_collection(bergy_argument *out, bergy_statement *statement,
                                        const bergy_parameter *parameter, bergy_span span,
                                        bergy_error *err)
{
    bool is_map = parameter->type == BERGY_PARAMETER_MAP;
    bergy_parser cursor = cursor_at(span);
    bergy_strings items = {0};
    out->given = true;
    if (accept_constructor(&cursor, is_map))
        BERGY_TRY(constructor_items(&items, statement, &cursor, span.end, err));
    else
        BERGY_TRY(engine_items(&items, &out->given, statement, span, is_map, err));
    if (!out->given)
        return BERGY_OK;
    for (size_t i = 0; i < items.count; i++)
        if (!items.items[i])
            return bergy_fail(err, BERGY_INVALID, "argument \"%s\" cannot hold NULL",
                              parameter->name);
    return (is_map ? make_map : make_array)(&out->json, statement->arena, items, parameter, err);
}

bergy_status bergy_argument_evaluate(bergy_argument *out, bergy_statement *statement,
                                     const bergy_parameter *parameter, bergy_span span,
                                     bergy_error *err)
{
    *out = (bergy_argument){0};
    if (is_null(span))
        return BERGY_OK;
    switch (parameter->type) {
    case BERGY_PARAMETER_TIMESTAMP:
        out->given = true;
        return bergy_query_evaluate_time(&out->integer, statement, span, err);
    case BERGY_PARAMETER_STRINGS:
    case BERGY_PARAMETER_INTEGERS:
    case BERGY_PARAMETER_MAP:
        return evaluate_collection(out, statement, parameter, span, err);
    default:
        return evaluate_scalar(out, statement, parameter, span, err);
    }
}
