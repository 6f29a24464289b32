/* bergy load */
#include "sql/load/load.h"

#include <string.h>

#include "cli/lake.h"
#include "cli/output.h"

enum {
    YEAR_MAX = 9900
};

static const bergy_option load_options[] = {
    {"partition-by", "FIELDS", "partition a new table, as in 'month(day), region'"},
    {"property", "KEY=VALUE", "a property of a new table; may be repeated"},
    {"type", "COLUMN=TYPE", "the type of a new column; may be repeated"},
    {"add-columns", NULL, "add the columns that the table lacks"},
    {"ignore-column", "NAME", "leave a column out; may be repeated"},
    {"input-format", "FORMAT", "csv, json or parquet"},
    {"encoding", "NAME", "such as utf-16le or shift_jis"},
    {"separator", "CHAR", "one character, tab or none"},
    {"quote", "CHAR", "one character or none"},
    {"backslash-escapes", NULL, "a quote inside quotes is written \\\""},
    {"header-line", "N", "the header is on this line; what is above is left out"},
    {"no-header", NULL, "the first row is data, and columns go by position"},
    {"skip-lines", "N[-M]", "leave these lines out; may be repeated"},
    {"fill-short-rows", NULL, "the missing end of a row is NULL"},
    {"keep-spaces", NULL, "keep the spaces around unquoted text"},
    {"null", "TEXT", "a missing value, in place of NA, NULL and the like; may be repeated"},
    {"decimal-mark", "CHAR", ". or ,"},
    {"date-order", "ORDER", "dmy, mdy or ymd"},
    {"first-year", "YEAR", "the earliest year that two digits can mean"},
    {NULL},
};

/* `*out` is 0 if the option is absent, else the place of its value in `words`, from 1. */
static bergy_status read_choice(int *out, bergy_call *call, const char *name,
                                const char *const *words, size_t count, bergy_error *err)
{
    const char *value = bergy_call_value(call, name);

    *out = 0;
    for (size_t i = 0; value && i < count; i++) {
        if (bergy_text_equal_folded(value, words[i]))
            *out = (int)i + 1;
    }
    if (value && *out == 0)
        return bergy_call_fail(call, err, "--%s takes %s, not \"%s\"", name,
                               bergy_text_join(call->arena, words, count, " or "), value);
    return BERGY_OK;
}

static bergy_status read_character(uint8_t *out, bergy_call *call, const char *name,
                                   bergy_error *err)
{
    const char *value = bergy_call_value(call, name);

    if (!value)
        return BERGY_OK;
    if (bergy_text_equal(value, "tab") || bergy_text_equal(value, "\\t"))
        *out = '\t';
    else if (bergy_text_equal(value, "none"))
        *out = BERGY_LOAD_NO_CHARACTER;
    else if (strlen(value) == 1 && (uint8_t)*value < 0x80 && !strchr("\r\n", *value))
        *out = (uint8_t)*value;
    else
        return bergy_call_fail(call, err, "--%s takes one ASCII character, tab or none, not \"%s\"",
                               name, value);
    return BERGY_OK;
}

static bergy_status read_number(int64_t *out, bergy_call *call, const char *name, int64_t most,
                                bergy_error *err)
{
    const char *value = bergy_call_value(call, name);

    if (value && (!bergy_text_to_int64(out, value) || *out < 1 || *out > most))
        return bergy_call_fail(call, err, "--%s cannot be \"%s\"", name, value);
    return BERGY_OK;
}

static bergy_status read_skipped_lines(bergy_load_options *out, bergy_call *call, bergy_error *err)
{
    bergy_strings values = bergy_call_values(call, "skip-lines");

    for (size_t i = 0; i < values.count; i++) {
        const char *value = values.items[i];
        size_t size = strcspn(value, "-");
        bergy_line_range range;
        if (!bergy_text_to_int64(&range.first, bergy_text_slice(call->arena, value, size)) ||
            !bergy_text_to_int64(&range.last, value[size] ? value + size + 1 : value) ||
            range.first < 1 || range.last < range.first)
            return bergy_call_fail(
                call, err, "--skip-lines takes a line or a range such as 7-9, not \"%s\"", value);
        BERGY_PUSH(call->arena, &out->skipped_lines, range);
    }
    return BERGY_OK;
}

static bergy_status read_conventions(bergy_load_options *out, bergy_call *call, bergy_error *err)
{
    static const char *const formats[] = {"csv", "json", "parquet"};
    static const char *const orders[] = {"dmy", "mdy", "ymd"};
    static const char *const marks[] = {".", ","};
    int64_t year = 0;
    int choice;

    BERGY_TRY(read_choice(&choice, call, "input-format", formats, BERGY_COUNT(formats), err));
    out->format = (bergy_load_format)choice;
    BERGY_TRY(read_choice(&choice, call, "date-order", orders, BERGY_COUNT(orders), err));
    out->date_order = (bergy_date_order)choice;
    BERGY_TRY(read_choice(&choice, call, "decimal-mark", marks, BERGY_COUNT(marks), err));
    out->decimal_mark = choice ? (uint8_t)*marks[choice - 1] : 0;
    BERGY_TRY(read_number(&year, call, "first-year", YEAR_MAX, err));
    out->first_year = (int)year;
    BERGY_TRY(read_character(&out->separator, call, "separator", err));
    BERGY_TRY(read_character(&out->quote, call, "quote", err));
    if (out->separator == (out->quote ? out->quote : '"') &&
        out->separator != BERGY_LOAD_NO_CHARACTER)
        return bergy_call_fail(call, err, "--separator and --quote must differ");
    BERGY_TRY(read_number(&out->header_line, call, "header-line", INT64_MAX, err));
    return read_skipped_lines(out, call, err);
}

static bergy_status run_load(bergy_call *call, bergy_error *err)
{
    bergy_load load = {
        .table = call->operands.items[0],
        .files = {call->operands.items + 1, call->operands.count - 1},
        .options.encoding = bergy_call_value(call, "encoding"),
        .options.backslash_escapes = bergy_call_has(call, "backslash-escapes"),
        .options.no_header = bergy_call_has(call, "no-header"),
        .options.fill_short_rows = bergy_call_has(call, "fill-short-rows"),
        .options.keep_spaces = bergy_call_has(call, "keep-spaces"),
        .options.nulls = bergy_call_values(call, "null"),
        .options.types = bergy_call_values(call, "type"),
        .options.ignored_columns = bergy_call_values(call, "ignore-column"),
        .options.add_columns = bergy_call_has(call, "add-columns"),
        .options.partition_by = bergy_call_value(call, "partition-by"),
        .options.properties = bergy_call_values(call, "property"),
    };
    bergy_session *session;
    bergy_result result;

    BERGY_TRY(read_conventions(&load.options, call, err));
    BERGY_TRY(bergy_call_session(&session, call, err));
    BERGY_TRY(bergy_session_run(&result, session, bergy_load_run, &load, err));
    for (size_t i = 0; i < load.notes.count; i++)
        bergy_output_status("note: %s", load.notes.items[i]);
    return bergy_output_result(NULL, call, result, err);
}

const bergy_command bergy_command_load = {
    .name = "load",
    .operands = "TABLE FILE...",
    .summary = "append CSV, JSON or Parquet files in one commit, creating the table if need be",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .options = load_options,
    .run = run_load,
};
