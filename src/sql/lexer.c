#include "sql/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (uint8_t)c >= 0x80;
}

static bool continues_word(char c)
{
    return starts_word(c) || is_digit(c) || c == '$';
}

/* Editors and web pages leave byte order marks and no-break spaces in scripts. */
static size_t space_size(const char *at)
{
    if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
        return 1;
    if (at[0] == '\xC2' && at[1] == '\xA0')
        return 2;
    return at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF' ? 3 : 0;
}

/* Each skip_ function returns the end of what starts at `at`, or NULL if it is not closed. */

static const char *skip_block_comment(const char *at)
{
    size_t depth = 0;
    while (*at) {
        if (at[0] == '/' && at[1] == '*') {
            depth++;
            at += 2;
        } else if (at[0] == '*' && at[1] == '/') {
            at += 2;
            if (--depth == 0)
                return at;
        } else {
            at++;
        }
    }
    return NULL;
}

static const char *skip_quoted(const char *at, bool backslashes)
{
    char quote = *at++;
    for (; *at; at++) {
        if ((backslashes && at[0] == '\\' && at[1]) || (at[0] == quote && at[1] == quote))
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return NULL;
}

/* The size of the "$tag$" at `at`, or 0. */
static size_t dollar_tag_size(const char *at)
{
    if (*at != '$')
        return 0;
    size_t size = 1;
    while (starts_word(at[size]) || (size > 1 && is_digit(at[size])))
        size++;
    return at[size] == '$' ? size + 1 : 0;
}

static const char *skip_dollar_quoted(const char *at)
{
    size_t size = dollar_tag_size(at);
    for (const char *end = strchr(at + size, '$'); end; end = strchr(end + 1, '$'))
        if (strncmp(end, at, size) == 0)
            return end + size;
    return NULL;
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at) || (at[0] == '_' && is_digit(at[1])))
        at++;
    return at;
}

static const char *skip_number(const char *at)
{
    at = skip_digits(at);
    if (*at == '.')
        at = is_digit(at[1]) ? skip_digits(at + 1) : at + 1;
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent) : at;
}

static const char *skip_word(const char *at)
{
    while (continues_word(*at) && !space_size(at))
        at++;
    return at;
}

static const char *skip_token(bergy_token_kind *kind, const char *at)
{
    *kind = BERGY_TOKEN_STRING;
    if (*at == '\'')
        return skip_quoted(at, false);
    if ((*at == 'e' || *at == 'E') && at[1] == '\'')
        return skip_quoted(at + 1, true);
    if (dollar_tag_size(at))
        return skip_dollar_quoted(at);
    *kind = BERGY_TOKEN_QUOTED;
    if (*at == '"' || *at == '`')
        return skip_quoted(at, false);
    *kind = BERGY_TOKEN_NUMBER;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return skip_number(at);
    *kind = BERGY_TOKEN_WORD;
    if (starts_word(*at))
        return skip_word(at);
    *kind = BERGY_TOKEN_SYMBOL;
    bool pair = (at[0] == '=' && at[1] == '>') || (at[0] == ':' && (at[1] == '=' || at[1] == ':'));
    return at + (pair ? 2 : 1);
}

static bergy_token token_between(const char *text, bergy_token_kind kind, const char *start,
                                 const char *end)
{
    if (!end)
        return (bergy_token){BERGY_TOKEN_UNCLOSED, (size_t)(start - text), strlen(start)};
    return (bergy_token){kind, (size_t)(start - text), (size_t)(end - start)};
}

bergy_token bergy_token_next(const char *text, size_t offset)
{
    const char *at = text + offset;
    while (*at) {
        const char *end = at + space_size(at);
        if (at[0] == '-' && at[1] == '-')
            end = at + strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*')
            end = skip_block_comment(at);
        if (!end)
            return token_between(text, BERGY_TOKEN_UNCLOSED, at, NULL);
        if (end == at) {
            bergy_token_kind kind;
            end = skip_token(&kind, at);
            return token_between(text, kind, at, end);
        }
        at = end;
    }
    return token_between(text, BERGY_TOKEN_END, at, at);
}

/* Take at most `size` of `digits`. A zero byte would end the text, so it gives a byte of no UTF-8.
 */
static char take_byte(const char **at, const char *digits, size_t size, int base)
{
    char number[4] = "";
    for (size_t i = 0; i < size && **at && strchr(digits, **at); i++)
        number[i] = *(*at)++;
    uint8_t byte = (uint8_t)strtoul(number, NULL, base);
    return (char)(byte ? byte : UINT8_MAX);
}

/* Take what follows a backslash. It must mean what it does to DuckDB, which reads some literals. */
static char take_escape(const char **at)
{
    static const char letters[] = "bfnrt";
    if (**at >= '0' && **at <= '7')
        return take_byte(at, "01234567", 3, 8);
    char letter = *(*at)++;
    if (letter == 'x' && isxdigit((uint8_t) * *at))
        return take_byte(at, "0123456789abcdefABCDEF", 2, 16);
    const char *known = strchr(letters, letter);
    if (!known)
        return letter;
    return "\b\f\n\r\t"[known - letters];
}

const char *bergy_token_value(bergy_arena *arena, const char *text, bergy_token token)
{
    const char *at = text + token.offset;
    if (token.kind != BERGY_TOKEN_STRING && token.kind != BERGY_TOKEN_QUOTED)
        return bergy_text_slice(arena, at, token.size);
    size_t tag = dollar_tag_size(at);
    if (tag)
        return bergy_text_slice(arena, at + tag, token.size - 2 * tag);

    const char *end = at + token.size - 1;
    bool backslashes = *at != *end;
    char *value = BERGY_NEW_ARRAY(arena, char, token.size);
    char *out = value;
    for (at += 1 + backslashes; at < end;) {
        char next = *at++;
        at += next == *end;
        if (backslashes && next == '\\')
            next = take_escape(&at);
        *out++ = next;
    }
    return value;
}

bool bergy_token_is(const char *text, bergy_token token, bergy_bytes spelling)
{
    return (token.kind == BERGY_TOKEN_WORD || token.kind == BERGY_TOKEN_SYMBOL) &&
           token.size == spelling.size &&
           strncasecmp(text + token.offset, (const char *)spelling.data, token.size) == 0;
}

bergy_position bergy_position_of(const char *text, size_t offset)
{
    bergy_position position = {1, 1};
    for (size_t i = 0; i < offset && text[i]; i++) {
        if (text[i] == '\n')
            position = (bergy_position){position.line + 1, 1};
        else if (((uint8_t)text[i] & 0xC0) != 0x80)
            position.column++;
    }
    return position;
}
