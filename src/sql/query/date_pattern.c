#include "sql/query/date_pattern.h"

#include <ctype.h>
#include <string.h>

static const char *const fields[][2] = {
    {"yyyy", "%Y"}, {"yy", "%y"},       {"MMMM", "%B"},        {"MMM", "%b"}, {"MM", "%m"},
    {"M", "%-m"},   {"dd", "%d"},       {"d", "%-d"},          {"DDD", "%j"}, {"D", "%-j"},
    {"HH", "%H"},   {"H", "%-H"},       {"hh", "%I"},          {"h", "%-I"},  {"mm", "%M"},
    {"m", "%-M"},   {"ss", "%S"},       {"s", "%-S"},          {"SSS", "%g"}, {"SSSSSS", "%f"},
    {"EEEE", "%A"}, {"EEE", "%a"},      {"E", "%a"},           {"a", "%p"},

    {"%Y", "%Y"},   {"%y", "%y"},       {"%M", "%B"},          {"%b", "%b"},  {"%m", "%m"},
    {"%c", "%-m"},  {"%d", "%d"},       {"%e", "%-d"},         {"%j", "%j"},  {"%H", "%H"},
    {"%k", "%-H"},  {"%h", "%I"},       {"%I", "%I"},          {"%l", "%-I"}, {"%i", "%M"},
    {"%s", "%S"},   {"%S", "%S"},       {"%f", "%f"},          {"%W", "%A"},  {"%a", "%a"},
    {"%p", "%p"},   {"%T", "%H:%M:%S"}, {"%r", "%I:%M:%S %p"}, {"%%", "%%"},
};

static bergy_status put_field(bergy_buffer *out, const char **at, size_t size, bergy_error *err)
{
    const char *field = bergy_text_slice(out->arena, *at, size);
    *at += size;
    for (size_t i = 0; i < BERGY_COUNT(fields); i++) {
        if (bergy_text_equal(field, fields[i][0])) {
            bergy_buffer_print(out, fields[i][1]);
            return BERGY_OK;
        }
    }
    return bergy_fail(err, BERGY_UNSUPPORTED, "\"%s\" is not supported in a date pattern", field);
}

static bergy_status translate_java(bergy_buffer *out, const char *at, bergy_error *err)
{
    bool is_quoted = false;
    while (*at) {
        if (at[0] == '\'' && at[1] != '\'') {
            is_quoted = !is_quoted;
            at++;
        } else if (!is_quoted && (isalpha((unsigned char)*at) || strchr("[]", *at))) {
            BERGY_TRY(put_field(out, &at, strspn(at, (char[]){*at, '\0'}), err));
        } else {
            if (*at == '%')
                bergy_buffer_put(out, '%');
            bergy_buffer_put(out, *at);
            at += *at == '\'' ? 2 : 1;
        }
    }
    return is_quoted ? bergy_fail(err, BERGY_INVALID, "the date pattern has an unclosed quote")
                     : BERGY_OK;
}

static bergy_status translate_mysql(bergy_buffer *out, const char *at, bergy_error *err)
{
    while (*at) {
        if (*at == '%')
            BERGY_TRY(put_field(out, &at, isgraph((unsigned char)at[1]) ? 2 : 1, err));
        else
            bergy_buffer_put(out, *at++);
    }
    return BERGY_OK;
}

bergy_status bergy_date_pattern_translate(const char **out, bergy_arena *arena, const char *pattern,
                                          bergy_pattern_style style, bergy_error *err)
{
    bergy_buffer text = {.arena = arena};
    if (style == BERGY_PATTERN_MYSQL || (style == BERGY_PATTERN_EITHER && strchr(pattern, '%')))
        BERGY_TRY(translate_mysql(&text, pattern, err));
    else
        BERGY_TRY(translate_java(&text, pattern, err));
    *out = bergy_buffer_text(&text);
    return BERGY_OK;
}
