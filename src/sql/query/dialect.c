#include "sql/query/dialect.h"

#include <string.h>

#include "engine/quote.h"
#include "format/type.h"

static const struct {
    const char *theirs;
    const char *ours;
} type_names[] = {
    {"BYTE", "TINYINT"},
    {"TIMESTAMP_LTZ", "TIMESTAMPTZ"},
    {"TIMESTAMP_NTZ", "TIMESTAMP"},
    {"TIMESTAMP WITH LOCAL TIME ZONE", "TIMESTAMPTZ"},
};

/* Each translate_ function for a type edits the one at `at`, and returns the token after it. */
static size_t translate_type(bergy_draft *draft, size_t at, int depth);

static size_t translate_type_name(bergy_draft *draft, size_t at)
{
    for (size_t i = 0; i < BERGY_COUNT(type_names); i++) {
        bergy_parser cursor = bergy_draft_cursor(draft, at);
        if (bergy_parser_accept(&cursor, type_names[i].theirs)) {
            bergy_draft_replace(draft, at, cursor.at, type_names[i].ours);
            return cursor.at;
        }
    }
    bool has_precision = bergy_draft_is(draft, at + 1, "(");
    size_t end = has_precision ? bergy_draft_skip(draft, at + 1) : at + 1;
    /* DuckDB has these in microseconds only. */
    if (has_precision &&
        (bergy_draft_is(draft, at, "TIME") || bergy_draft_is(draft, end, "WITH TIME ZONE")))
        bergy_draft_replace(draft, at + 1, end, "");
    if (bergy_draft_is(draft, end, "WITH TIME ZONE") ||
        bergy_draft_is(draft, end, "WITHOUT TIME ZONE"))
        return end + 3;
    return end + bergy_draft_is(draft, end, "PRECISION");
}

/* The members of ARRAY, MAP, STRUCT or ROW, which stand in parentheses or in angle brackets. */
static size_t translate_nested_type(bergy_draft *draft, size_t name, int depth)
{
    bool is_array = bergy_draft_is(draft, name, "ARRAY");
    bool has_names = !is_array && !bergy_draft_is(draft, name, "MAP");
    bool is_angled = bergy_draft_is(draft, name + 1, "<");
    size_t at = name + 1;
    do {
        at += 1 + has_names;
        if (has_names && bergy_draft_is(draft, at, ":"))
            draft->pieces[at++].text = "";
        at = translate_type(draft, at, depth + 1);
    } while (!is_array && bergy_draft_is(draft, at, ","));

    if (!bergy_draft_is(draft, at, is_angled ? ">" : ")"))
        return is_angled ? at : bergy_draft_skip(draft, name + 1);
    if (is_array)
        bergy_draft_replace(draft, name, name + 2, "");
    else
        draft->pieces[name + 1].text = "(";
    draft->pieces[at].text = is_array ? "[]" : ")";
    return at + 1;
}

static size_t translate_type(bergy_draft *draft, size_t at, int depth)
{
    static const char *const nested[] = {"ARRAY <",  "ARRAY (",  "MAP <", "MAP (",
                                         "STRUCT <", "STRUCT (", "ROW (", NULL};
    if (depth > BERGY_TYPE_DEPTH_MAX || bergy_draft_kind(draft, at) != BERGY_TOKEN_WORD)
        return at;
    at = bergy_draft_is_any(draft, at, nested) ? translate_nested_type(draft, at, depth)
                                               : translate_type_name(draft, at);
    while (bergy_draft_is(draft, at, "["))
        at = bergy_draft_skip(draft, at);
    return at;
}

static void translate_cast(bergy_draft *draft, size_t open)
{
    for (size_t at = open + 1; at < draft->pieces[open].partner; at = bergy_draft_skip(draft, at))
        if (bergy_draft_is(draft, at, "AS"))
            translate_type(draft, at + 1, 0);
}

/* Whether anything follows the time of day in "2026-01-02 03:04:05.678". */
static bool names_zone(const char *timestamp)
{
    const char *time = strchr(timestamp, ':');
    return time && time[strspn(time, "0123456789:. ")] != '\0';
}

static bool is_plain_decimal(const char *text)
{
    text += *text == '-' || *text == '+';
    size_t whole = strspn(text, "0123456789");
    size_t fraction = text[whole] == '.' ? 1 + strspn(text + whole + 1, "0123456789") : 0;
    return whole > 0 && text[whole + fraction] == '\0';
}

/* As a decimal with just its own digits. DuckDB would round it to three places. */
static const char *decimal_sql(bergy_arena *arena, const char *text)
{
    const char *point = strchr(text, '.');
    size_t digits = strlen(text) - strspn(text, "+-") - (point != NULL);
    return bergy_quote_text(arena, "CAST(%L AS DECIMAL(%z, %z))", text, digits,
                            point ? strlen(point + 1) : 0);
}

/* Trino puts a space before an offset, and DuckDB would then take it for a zone's name. */
static void translate_zoned_timestamp(bergy_draft *draft, size_t at, const char *value)
{
    const char *space = strrchr(value, ' ');
    draft->pieces[at].text = "TIMESTAMPTZ";
    if (!space || (space[1] != '+' && space[1] != '-'))
        return;
    bergy_arena *arena = draft->parser.arena;
    const char *joined = bergy_text_format(arena, "%.*s%s", (int)(space - value), value, space + 1);
    draft->pieces[at + 1].text = bergy_quote_text(arena, "%L", joined);
}

/* A word, then a string. */
static void translate_typed_literal(bergy_draft *draft, size_t at)
{
    const char *value = bergy_draft_value(draft, at + 1);
    if (bergy_draft_is(draft, at, "TIMESTAMP") && names_zone(value))
        translate_zoned_timestamp(draft, at, value);
    else if (bergy_draft_is(draft, at, "TIME") && strpbrk(value, "+-") &&
             !bergy_draft_is(draft, at - 1, "AT"))
        draft->pieces[at].text = "TIMETZ";
    else if (bergy_draft_is(draft, at, "DECIMAL") && is_plain_decimal(value))
        bergy_draft_replace(draft, at, at + 2, decimal_sql(draft->parser.arena, value));
    else if (bergy_draft_is(draft, at, "TIMESTAMP_LTZ") ||
             bergy_draft_is(draft, at, "TIMESTAMP_NTZ"))
        translate_type_name(draft, at);
}

/* Whether the token before `at` ends an operand, so that a minus sign at `at` subtracts. */
static bool follows_operand(bergy_draft *draft, size_t at)
{
    static const char *const closers[] = {")", "]", "}", NULL};
    static const char *const openers[] = {"SELECT", "WHERE", "AND",   "OR",      "WHEN",
                                          "THEN",   "ELSE",  "LIMIT", "BETWEEN", NULL};
    if (bergy_draft_kind(draft, at - 1) == BERGY_TOKEN_SYMBOL)
        return bergy_draft_is_any(draft, at - 1, closers);
    return !bergy_draft_is_any(draft, at - 1, openers);
}

/* Trino's 0x1F and 0b101, which DuckDB would read as 0 with an alias. */
static void translate_radix_number(bergy_draft *draft, size_t at)
{
    const char *word = bergy_draft_value(draft, at + 1);
    if (strcmp(bergy_draft_value(draft, at), "0") != 0 || !strchr("xXbBoO", word[0]) ||
        bergy_draft_is(draft, at + 1, "BD"))
        return;
    const char *number = bergy_text_format(draft->parser.arena, "0%s", word);
    bergy_draft_replace(draft, at, at + 2,
                        bergy_quote_text(draft->parser.arena, "CAST(%L AS BIGINT)", number));
}

/* Spark's 10L, which DuckDB would read as 10 with the alias L. */
static void translate_suffixed_number(bergy_draft *draft, size_t at)
{
    static const char *const suffixes[][2] = {
        {"L", "BIGINT"}, {"S", "SMALLINT"}, {"Y", "TINYINT"}, {"D", "DOUBLE"}, {"F", "FLOAT"},
    };
    const bergy_token *tokens = draft->parser.tokens;
    if (bergy_draft_kind(draft, at + 1) != BERGY_TOKEN_WORD ||
        tokens[at + 1].offset != tokens[at].offset + tokens[at].size)
        return;
    translate_radix_number(draft, at);
    bergy_arena *arena = draft->parser.arena;
    const char *number = bergy_draft_value(draft, at);
    if (bergy_draft_is(draft, at + 1, "BD") && is_plain_decimal(number))
        bergy_draft_replace(draft, at, at + 2, decimal_sql(arena, number));
    for (size_t i = 0; i < BERGY_COUNT(suffixes); i++) {
        if (!bergy_draft_is(draft, at + 1, suffixes[i][0]))
            continue;
        /* The least value of each type fits only with its sign. */
        bool takes_sign = bergy_draft_is(draft, at - 1, "-") && !follows_operand(draft, at - 1);
        const char *value = bergy_text_format(arena, "%s%s", takes_sign ? "-" : "", number);
        bergy_draft_replace(draft, at - takes_sign, at + 2,
                            bergy_quote_text(arena, "CAST(%L AS %s)", value, suffixes[i][1]));
    }
}

/* The syntax tree has no position for the table in "TABLE t" or "SUMMARIZE t". */
static void spell_out_from(bergy_draft *draft, size_t at)
{
    static const char *const inspections[] = {"SUMMARIZE", "DESCRIBE", "DESC", NULL};
    bool has_operand =
        bergy_draft_is_name(draft, at + 1) || bergy_draft_kind(draft, at + 1) == BERGY_TOKEN_STRING;
    if (!has_operand || bergy_draft_is(draft, at - 1, ".") || bergy_draft_is(draft, at - 1, "AS"))
        return;
    if (bergy_draft_is(draft, at, "TABLE"))
        draft->pieces[at].text = "FROM";
    else if ((at == 0 || bergy_draft_is(draft, at - 1, "(")) &&
             bergy_draft_is_any(draft, at, inspections) && !bergy_draft_at_query(draft, at + 1))
        draft->pieces[at].after = " FROM ";
}

/* Spark's map(key, value, ...). Trino's and DuckDB's map takes two lists, and is left alone. */
static void translate_map(bergy_draft *draft, size_t open)
{
    size_t close = draft->pieces[open].partner;
    size_t commas = 0;
    for (size_t at = open + 1; at < close; at = bergy_draft_skip(draft, at))
        commas += bergy_draft_is(draft, at, ",");
    bergy_token_kind first = bergy_draft_kind(draft, open + 1);
    bool has_scalar_key = (first == BERGY_TOKEN_STRING || first == BERGY_TOKEN_NUMBER) &&
                          !bergy_draft_is(draft, open + 2, "::");
    if (commas % 2 == 0 || (commas == 1 && !has_scalar_key))
        return;

    draft->pieces[open].text = "{";
    draft->pieces[close].text = "}";
    commas = 0;
    for (size_t at = open + 1; at < close; at = bergy_draft_skip(draft, at))
        if (bergy_draft_is(draft, at, ",") && commas++ % 2 == 0)
            draft->pieces[at].text = ":";
}

static void translate_word(bergy_draft *draft, size_t at)
{
    if (bergy_draft_is(draft, at, "CAST (") || bergy_draft_is(draft, at, "TRY_CAST ("))
        translate_cast(draft, at + 1);
    else if (bergy_draft_is(draft, at, "DEFAULT .")) /* The schema, whose name DuckDB reserves. */
        draft->pieces[at].text = "\"default\"";
    else if (bergy_draft_is(draft, at, "ARRAY (") && !bergy_draft_at_query(draft, at + 1))
        draft->pieces[at].text = "list_value";
    else if (bergy_draft_is(draft, at, "MAP (") && !draft->pieces[at + 1].text)
        translate_map(draft, at + 1);
    else if (bergy_draft_is(draft, at, "NAN ( )"))
        bergy_draft_replace(draft, at, at + 3, "CAST('NaN' AS DOUBLE)");
    else if (bergy_draft_is(draft, at, "INFINITY ( )"))
        bergy_draft_replace(draft, at, at + 3, "CAST('Infinity' AS DOUBLE)");
    else if (bergy_draft_is(draft, at, "CURRENT_TIMESTAMP ( )"))
        bergy_draft_replace(draft, at + 1, at + 3, "");
    else if (bergy_draft_kind(draft, at + 1) == BERGY_TOKEN_STRING)
        translate_typed_literal(draft, at);
    spell_out_from(draft, at);
}

void bergy_dialect_translate(bergy_draft *draft)
{
    for (size_t at = 0; at < draft->parser.count; at++) {
        bergy_token token = draft->parser.tokens[at];
        if (draft->pieces[at].text)
            continue;
        if (token.kind == BERGY_TOKEN_WORD)
            translate_word(draft, at);
        else if (token.kind == BERGY_TOKEN_NUMBER)
            translate_suffixed_number(draft, at);
        else if (draft->parser.text[token.offset] == '`')
            draft->pieces[at].text =
                bergy_quote_text(draft->parser.arena, "%I", bergy_draft_value(draft, at));
        else if (bergy_draft_is(draft, at, "::"))
            translate_type(draft, at + 1, 0);
    }
}
