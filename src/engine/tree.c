/* Queries as JSON syntax trees. */
#include <string.h>

#include "engine/native.h"
#include "engine/quote.h"

#define LOCATION_KEY "\"query_location\":"
#define NO_LOCATION "18446744073709551615"
#define NUMBER_KEY "{\"bergy_number\":\""

/* The size of the string, or the bare word or number, that starts `json`; else 1. */
static size_t token_size(const char *json)
{
    if (json[0] != '"') {
        size_t size = strcspn(json, "\"{}[],: \n");
        return size ? size : 1;
    }
    size_t size = 1;
    while (json[size] && json[size] != '"')
        size += json[size] == '\\' && json[size + 1] ? 2 : 1;
    return size + (json[size] == '"');
}

/* Whether a JSON value would fail on this token, or might change its digits. */
static bool is_awkward_number(const char *token, size_t size)
{
    if (!strchr("-0123456789NI", token[0]))
        return false;
    char digits[24] = "";
    int64_t integer;
    if (size < sizeof digits)
        memcpy(digits, token, size);
    return !bergy_text_to_int64(&integer, digits);
}

static bool skip(const char **at, const char *prefix)
{
    if (!bergy_text_starts_with(*at, prefix))
        return false;
    *at += strlen(prefix);
    return true;
}

static bergy_bytes hide_numbers(bergy_arena *arena, const char *json)
{
    bergy_buffer out = {.arena = arena};
    while (*json) {
        if (skip(&json, LOCATION_KEY NO_LOCATION)) {
            bergy_buffer_print(&out, LOCATION_KEY "-1");
            continue;
        }
        size_t size = token_size(json);
        if (is_awkward_number(json, size))
            bergy_buffer_printf(&out, NUMBER_KEY "%.*s\"}", (int)size, json);
        else
            bergy_buffer_append(&out, json, size);
        json += size;
    }
    return bergy_buffer_bytes(&out);
}

bergy_status bergy_engine_read_json(bergy_json **out, bergy_arena *arena, const char *text,
                                    bergy_error *err)
{
    return bergy_json_parse(out, arena, hide_numbers(arena, text), err);
}

bergy_status bergy_engine_parse(bergy_json **out, bergy_arena *arena, bergy_engine *engine,
                                const char *sql, bergy_error *err)
{
    const char *text;
    if (!bergy_utf8_is_valid(bergy_bytes_of(sql)))
        return bergy_fail(err, BERGY_INVALID, "the statement is not valid UTF-8");
    const char *call = bergy_quote_text(arena, "SELECT system.main.json_serialize_sql(%L)", sql);
    BERGY_TRY(bergy_engine_ask(&text, arena, engine, call, err));
    assert(text);
    bergy_json *reply;
    if (bergy_engine_read_json(&reply, arena, text, err) != BERGY_OK)
        return bergy_wrap(err, "reading the query's syntax tree");
    if (bergy_json_as_bool(bergy_json_get(reply, "error"))) {
        bergy_engine_set_error(engine, text, err);
        return bergy_failure(err);
    }
    const bergy_json *statements = bergy_json_get(reply, "statements");
    if (bergy_json_size(statements) != 1)
        return bergy_fail(err, BERGY_INVALID, "expected one query, but found %zu",
                          bergy_json_size(statements));
    *out = bergy_json_at(statements, 0);
    return BERGY_OK;
}
