#include "sql/catalog/pattern.h"

#include <string.h>

enum {
    ANY_TEXT = -1,
    ANY_CHARACTER = -2,
};

static void compile_spark(bergy_pattern *out, bergy_arena *arena, const char *text)
{
    bergy_glob glob = {0};
    for (; *text; text++) {
        if (*text == '|') {
            BERGY_PUSH(arena, out, glob);
            glob = (bergy_glob){0};
        } else {
            BERGY_PUSH(arena, &glob, *text == '*' ? ANY_TEXT : (uint8_t)*text);
        }
    }
    BERGY_PUSH(arena, out, glob);
}

/* False if the text ends in the escape character, which is 0 when there is none. */
static bool compile_sql(bergy_pattern *out, bergy_arena *arena, const char *text, char escape)
{
    const char *lower = bergy_text_lower(arena, text);
    bergy_glob glob = {0};
    for (size_t i = 0; text[i]; i++) {
        int item = (uint8_t)lower[i];
        if (text[i] == escape)
            item = (uint8_t)lower[++i];
        else if (item == '%' || item == '_')
            item = item == '%' ? ANY_TEXT : ANY_CHARACTER;
        if (item == 0)
            return false;
        BERGY_PUSH(arena, &glob, item);
    }
    BERGY_PUSH(arena, out, glob);
    return true;
}

bergy_status bergy_pattern_parse(bergy_pattern *out, bergy_parser *parser, bergy_error *err)
{
    const char *text;
    const char *escape = "";
    *out = (bergy_pattern){0};
    if (!bergy_parser_accept(parser, "LIKE") &&
        bergy_parser_token(parser, 0).kind != BERGY_TOKEN_STRING)
        return bergy_parser_expect_end(parser, err);
    BERGY_TRY(bergy_parser_string(&text, parser, err));
    if (bergy_parser_accept(parser, "ESCAPE")) {
        BERGY_TRY(bergy_parser_string(&escape, parser, err));
        if (strlen(escape) != 1)
            return bergy_fail(err, BERGY_INVALID, "ESCAPE takes one ASCII character");
    }
    if (!*escape && strpbrk(text, "*|"))
        compile_spark(out, parser->arena, bergy_text_lower(parser->arena, text));
    else if (!compile_sql(out, parser->arena, text, *escape))
        return bergy_fail(err, BERGY_INVALID, "the pattern ends in its escape character");
    return bergy_parser_expect_end(parser, err);
}

static const char *next_character(const char *text)
{
    do
        text++;
    while (((uint8_t)*text & 0xC0U) == 0x80);
    return text;
}

/* Only the latest ANY_TEXT ever needs to take more, so the time is at worst quadratic. */
static bool glob_matches(const bergy_glob *glob, const char *name)
{
    const char *retry_name = NULL;
    size_t retry_at = 0;
    size_t at = 0;
    while (*name) {
        int item = at < glob->count ? glob->items[at] : 0;
        if (item == ANY_TEXT) {
            retry_at = ++at;
            retry_name = name;
        } else if (item == ANY_CHARACTER || item == (uint8_t)*name) {
            name = item == ANY_CHARACTER ? next_character(name) : name + 1;
            at++;
        } else if (retry_name) {
            retry_name = next_character(retry_name);
            name = retry_name;
            at = retry_at;
        } else {
            return false;
        }
    }
    while (at < glob->count && glob->items[at] == ANY_TEXT)
        at++;
    return at == glob->count;
}

bool bergy_pattern_matches(bergy_arena *arena, const bergy_pattern *pattern, const char *name)
{
    for (size_t i = 0; i < pattern->count; i++)
        if (glob_matches(&pattern->items[i], bergy_text_lower(arena, name)))
            return true;
    return pattern->count == 0;
}
