#include "sql/parser.h"

#include <string.h>

#define SHOWN_TOKEN_SIZE 60

static bool is_semicolon(const char *text, bergy_token token)
{
    return token.kind == BERGY_TOKEN_SYMBOL && text[token.offset] == ';';
}

static bergy_status check_token(const bergy_parser *parser, bergy_error *err)
{
    bergy_token token = bergy_parser_token(parser, 0);
    const char *start = parser->text + token.offset;
    if (token.kind == BERGY_TOKEN_UNCLOSED) {
        const char *what = *start == '"' || *start == '`' ? "quoted name" : "string";
        return bergy_parser_fail(parser, err, BERGY_INVALID, "this %s is never closed",
                                 *start == '/' ? "comment" : what);
    }
    if (!bergy_utf8_is_valid((bergy_bytes){(const uint8_t *)start, token.size}))
        return bergy_parser_fail(parser, err, BERGY_INVALID, "this text is not valid UTF-8");
    if (token.kind == BERGY_TOKEN_STRING && (*start == 'e' || *start == 'E') &&
        !bergy_utf8_is_valid(bergy_bytes_of(bergy_token_value(parser->arena, parser->text, token))))
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "this string's escapes give a zero byte, or are not valid UTF-8");
    if (token.kind == BERGY_TOKEN_QUOTED && token.size == 2)
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "a name cannot be empty; strings take single quotes");
    return BERGY_OK;
}

bergy_status bergy_parser_open(bergy_parser *out, bergy_arena *arena, const char *text,
                               size_t *offset, bergy_error *err)
{
    BERGY_VECTOR(bergy_token) tokens = {0};
    size_t end = *offset;
    for (;;) {
        bergy_token token = bergy_token_next(text, *offset);
        *offset = token.offset + token.size;
        if (token.kind == BERGY_TOKEN_END || (is_semicolon(text, token) && tokens.count > 0))
            break;
        if (!is_semicolon(text, token))
            BERGY_PUSH(arena, &tokens, token);
        end = *offset;
    }
    BERGY_PUSH(arena, &tokens, (bergy_token){BERGY_TOKEN_END, end, 0});

    *out = (bergy_parser){arena, text, tokens.items, tokens.count - 1, 0};
    for (; out->at < out->count; out->at++)
        BERGY_TRY(check_token(out, err));
    out->at = 0;
    return BERGY_OK;
}

bergy_status bergy_parser_open_text(bergy_parser *out, bergy_arena *arena, const char *text,
                                    bergy_error *err)
{
    size_t offset = 0;
    BERGY_TRY(bergy_parser_open(out, arena, text, &offset, err));
    bergy_token next = bergy_token_next(text, offset);
    if (next.kind == BERGY_TOKEN_END)
        return BERGY_OK;
    bergy_error_set(err, BERGY_INVALID, "nothing may follow the semicolon");
    bergy_error_locate(err, text, next.offset);
    return bergy_failure(err);
}

bergy_token bergy_parser_token(const bergy_parser *parser, size_t ahead)
{
    size_t at = parser->at + ahead;
    if (at >= parser->count)
        return (bergy_token){BERGY_TOKEN_END, parser->tokens[parser->count].offset, 0};
    return parser->tokens[at];
}

bool bergy_parser_at_end(const bergy_parser *parser)
{
    return parser->at >= parser->count;
}

/* The number of tokens that `pattern` matches, or 0. */
static size_t match(const bergy_parser *parser, const char *pattern)
{
    size_t count = 0;
    while (*pattern) {
        bergy_bytes word = {(const uint8_t *)pattern, strcspn(pattern, " ")};
        if (!bergy_token_is(parser->text, bergy_parser_token(parser, count++), word))
            return 0;
        pattern += word.size + (pattern[word.size] == ' ');
    }
    return count;
}

bool bergy_parser_peek(const bergy_parser *parser, const char *pattern)
{
    return match(parser, pattern) > 0;
}

bool bergy_parser_accept(bergy_parser *parser, const char *pattern)
{
    size_t count = match(parser, pattern);
    parser->at += count;
    return count > 0;
}

bool bergy_parser_peek_any(const bergy_parser *parser, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++)
        if (bergy_parser_peek(parser, *patterns))
            return true;
    return false;
}

bool bergy_parser_at_query(const bergy_parser *parser)
{
    static const char *const starts[] = {"SELECT", "WITH",    "VALUES",    "FROM", "TABLE",
                                         "PIVOT",  "UNPIVOT", "SUMMARIZE", NULL};
    bergy_parser inside = *parser;
    while (bergy_parser_peek(&inside, "("))
        inside.at++;
    return bergy_parser_peek_any(&inside, starts);
}

bergy_status bergy_parser_expect(bergy_parser *parser, const char *pattern, bergy_error *err)
{
    if (bergy_parser_accept(parser, pattern))
        return BERGY_OK;
    bool is_symbol = pattern[0] < 'A' || pattern[0] == '[' || pattern[0] == ']';
    const char *what = is_symbol ? bergy_text_format(parser->arena, "\"%s\"", pattern) : pattern;
    return bergy_parser_expected(parser, what, err);
}

bergy_status bergy_parser_expect_end(const bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_at_end(parser))
        return BERGY_OK;
    return bergy_parser_expected(parser, "the end of the statement", err);
}

static const char *take(bergy_parser *parser)
{
    return bergy_token_value(parser->arena, parser->text, parser->tokens[parser->at++]);
}

bergy_status bergy_parser_identifier(const char **out, bergy_parser *parser, bergy_error *err)
{
    bergy_token_kind kind = bergy_parser_token(parser, 0).kind;
    if (kind != BERGY_TOKEN_WORD && kind != BERGY_TOKEN_QUOTED)
        return bergy_parser_expected(parser, "a name", err);
    *out = take(parser);
    return BERGY_OK;
}

static bergy_status separated_identifiers(bergy_strings *out, bergy_parser *parser,
                                          const char *separator, bergy_error *err)
{
    *out = (bergy_strings){0};
    do {
        const char *name;
        BERGY_TRY(bergy_parser_identifier(&name, parser, err));
        BERGY_PUSH(parser->arena, out, name);
    } while (bergy_parser_accept(parser, separator));
    return BERGY_OK;
}

bergy_status bergy_parser_name(bergy_name *out, bergy_parser *parser, bergy_error *err)
{
    size_t offset = bergy_parser_token(parser, 0).offset;
    bergy_strings parts;
    BERGY_TRY(separated_identifiers(&parts, parser, ".", err));
    *out = (bergy_name){parts.items, parts.count, parser->text, offset};
    return BERGY_OK;
}

bergy_status bergy_parser_identifiers(bergy_strings *out, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    BERGY_TRY(separated_identifiers(out, parser, ",", err));
    return bergy_parser_expect(parser, ")", err);
}

bergy_status bergy_parser_string(const char **out, bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_token(parser, 0).kind != BERGY_TOKEN_STRING)
        return bergy_parser_expected(parser, "a string in single quotes", err);
    *out = take(parser);
    return BERGY_OK;
}

/* NULL, with nothing taken, if no number is next. */
static const char *take_number(bergy_parser *parser)
{
    bool negative = bergy_parser_peek(parser, "-");
    size_t signs = negative || bergy_parser_peek(parser, "+");
    bergy_token number = bergy_parser_token(parser, signs);
    if (number.kind != BERGY_TOKEN_NUMBER)
        return NULL;
    parser->at += signs;
    const char *text = bergy_text_format(parser->arena, "%s%s", negative ? "-" : "", take(parser));
    if (bergy_parser_token(parser, 0).offset == number.offset + number.size)
        bergy_parser_accept(parser, "L");
    return text;
}

bergy_status bergy_parser_integer(int64_t *out, bergy_parser *parser, bergy_error *err)
{
    size_t start = parser->at;
    const char *text = take_number(parser);
    if (text && bergy_text_to_int64(out, text))
        return BERGY_OK;
    parser->at = start;
    return bergy_parser_expected(parser, text ? "a whole number of 64 bits" : "a number", err);
}

bergy_status bergy_parser_literal(const char **out, bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_peek(parser, "TRUE") || bergy_parser_peek(parser, "FALSE"))
        *out = bergy_text_lower(parser->arena, take(parser));
    else if (bergy_parser_token(parser, 0).kind == BERGY_TOKEN_STRING)
        *out = take(parser);
    else
        *out = take_number(parser);
    return *out ? BERGY_OK : bergy_parser_expected(parser, "a string, number or boolean", err);
}

bergy_status bergy_parser_expression(bergy_span *out, bergy_parser *parser,
                                     const char *const *stops, bergy_error *err)
{
    size_t first = parser->at;
    size_t depth = 0;
    for (; !bergy_parser_at_end(parser); parser->at++) {
        bergy_token token = parser->tokens[parser->at];
        int symbol = token.kind == BERGY_TOKEN_SYMBOL ? parser->text[token.offset] : ' ';
        bool closes = strchr(")]}", symbol) != NULL;
        if (depth == 0 && (closes || symbol == ',' || bergy_parser_peek_any(parser, stops)))
            break;
        if (closes)
            depth--;
        else if (strchr("([{", symbol))
            depth++;
    }
    if (depth > 0)
        return bergy_parser_expected(parser, "a closing bracket", err);
    if (parser->at == first)
        return bergy_parser_expected(parser, "an expression", err);
    *out = (bergy_span){parser, first, parser->at};
    return BERGY_OK;
}

bergy_span bergy_parser_rest(bergy_parser *parser)
{
    bergy_span span = {parser, parser->at, parser->count};
    parser->at = parser->count;
    return span;
}

bool bergy_parser_accept_last(bergy_parser *parser, const char *pattern)
{
    size_t words = 1;
    for (const char *at = pattern; *at; at++)
        words += *at == ' ';
    if (parser->count - parser->at < words)
        return false;
    bergy_parser tail = *parser;
    tail.at = parser->count - words;
    if (!bergy_parser_peek(&tail, pattern))
        return false;
    parser->count = tail.at;
    return true;
}

const char *bergy_span_text(bergy_span span)
{
    if (span.first == span.end)
        return "";
    size_t start = span.parser->tokens[span.first].offset;
    bergy_token last = span.parser->tokens[span.end - 1];
    return bergy_text_slice(span.parser->arena, span.parser->text + start,
                            last.offset + last.size - start);
}

bergy_status bergy_name_parse(bergy_name *out, bergy_arena *arena, const char *text,
                              bergy_error *err)
{
    bergy_parser parser;
    if (bergy_parser_open_text(&parser, arena, text, err) != BERGY_OK ||
        bergy_parser_name(out, &parser, err) != BERGY_OK || !bergy_parser_at_end(&parser))
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" is not a valid name; put double quotes around a part that holds "
                          "more than letters, digits and underscores",
                          text);
    out->text = NULL;
    return BERGY_OK;
}

bool bergy_error_has_position(const bergy_error *err)
{
    const char *message = err->message;
    if (!bergy_text_starts_with(message, "line "))
        return false;
    message += strlen("line ");
    return bergy_text_starts_with(message + strspn(message, "0123456789"), ", column ");
}

bergy_status bergy_error_unlocate(bergy_error *err)
{
    const char *cause = bergy_error_has_position(err) ? strstr(err->message, ": ") : NULL;
    return cause ? bergy_fail(err, err->code, "%s", cause + 2) : bergy_failure(err);
}

void bergy_error_locate(bergy_error *err, const char *text, size_t offset)
{
    if (!text || bergy_error_has_position(err))
        return;
    bergy_position position = bergy_position_of(text, offset);
    bergy_error_prefix(err, "line %zu, column %zu", position.line, position.column);
}

void bergy_parser_set_expected(const bergy_parser *parser, const char *what, bergy_error *err)
{
    bergy_token token = bergy_parser_token(parser, 0);
    const char *start = parser->text + token.offset;
    size_t size = token.size < SHOWN_TOKEN_SIZE ? token.size : SHOWN_TOKEN_SIZE;
    while (size < token.size && ((uint8_t)start[size] & 0xC0) == 0x80)
        size++;
    const char *quote = *start == '"' || *start == '\'' ? "" : "\"";
    if (token.kind == BERGY_TOKEN_END)
        bergy_error_set(err, BERGY_INVALID, "expected %s, found the end of the statement", what);
    else
        bergy_error_set(err, BERGY_INVALID, "expected %s, found %s%.*s%s%s", what, quote, (int)size,
                        start, size < token.size ? "..." : "", quote);
    bergy_error_locate(err, parser->text, token.offset);
}

size_t bergy_parser_after_with(const bergy_parser *parser, const char *const *starts)
{
    bergy_parser cursor = *parser;
    cursor.at = 0;
    if (!bergy_parser_peek(&cursor, "WITH"))
        return 0;
    for (int depth = 0; !bergy_parser_at_end(&cursor); cursor.at++) {
        depth += bergy_parser_peek(&cursor, "(") - bergy_parser_peek(&cursor, ")");
        if (depth == 0 && bergy_parser_peek_any(&cursor, starts))
            return cursor.at + 1;
        if (depth == 0 && bergy_parser_peek(&cursor, "SELECT"))
            break;
    }
    return 0;
}
