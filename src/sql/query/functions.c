/* Each is a macro, which keeps the name in a column's label, and lets filters through it prune. */
#include "sql/query/functions.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "engine/quote.h"
#include "sql/query/date_pattern.h"

#define INSTANT(value) "CAST(" value " AS TIMESTAMPTZ)"
/* Rounded down, in integers: a double cannot hold the microseconds of a distant year. */
#define UNITS(value, size)                                                                         \
    "(epoch_us(" INSTANT(value) ") - (epoch_us(" INSTANT(value) ") % " size " + " size ") % " size \
                                                                ") // " size
#define SECONDS(value) UNITS(value, "1000000")
/* The first of each value, NULL included. */
#define DISTINCT(list)                                                          \
    "list_filter(" list ", lambda bergy_item, bergy_place: list_position(" list \
    ", bergy_item) = bergy_place)"
#define UNLESS_NULL(result) "CASE WHEN a IS NOT NULL AND b IS NOT NULL THEN " result " END"

typedef struct function {
    const char *name;
    const char *overloads;
    bergy_pattern_style pattern; /* Of its second argument. */
} function;

/* In the order of their names. A lambda's parameter has a prefix, or it would capture a column. */
static const function functions[] = {
    {"add_months", "(d, n) AS CAST(CAST(d AS DATE) + to_months(CAST(n AS INTEGER)) AS DATE)"},
    {"approx_distinct", "(x) AS approx_count_distinct(x)"},
    {"approx_percentile", "(x, p) AS approx_quantile(x, CAST(p AS FLOAT))"},
    {"array_compact", "(a) AS list_filter(a, lambda bergy_item: bergy_item IS NOT NULL)"},
    {"array_except", "(a, b) AS " UNLESS_NULL("list_filter(a, lambda bergy_item, bergy_place: "
                                              "list_position(a, bergy_item) = bergy_place AND "
                                              "list_position(b, bergy_item) IS NULL)")},
    {"array_join",
     "(a, s) AS array_to_string(a, s), (a, s, n) AS array_to_string("
     "list_transform(a, lambda bergy_item: coalesce(CAST(bergy_item AS VARCHAR), n)), s)"},
    {"array_max", "(a) AS list_max(a)"},
    {"array_min", "(a) AS list_min(a)"},
    {"array_remove",
     "(a, b) AS " UNLESS_NULL("list_filter(a, lambda bergy_item: bergy_item IS DISTINCT FROM b)")},
    {"array_size", "(a) AS len(a)"},
    {"array_union", "(a, b) AS " UNLESS_NULL(DISTINCT("list_concat(a, b)"))},
    {"arrays_overlap", "(a, b) AS list_has_any(a, b)"},
    {"bitwise_and", "(a, b) AS a & b"},
    {"bitwise_not", "(a) AS ~a"},
    {"bitwise_or", "(a, b) AS a | b"},
    {"bitwise_xor", "(a, b) AS xor(a, b)"},
    {"bround", "(x) AS round_even(x, 0), (x, n) AS round_even(x, n)"},
    {"btrim", "(s) AS trim(s, ' '), (s, c) AS trim(s, c)"},
    {"codepoint", "(s) AS unicode(s)"},
    {"collect_list", "(x) AS list(x) FILTER (WHERE x IS NOT NULL)"},
    {"collect_set", "(x) AS list(DISTINCT x) FILTER (WHERE x IS NOT NULL)"},
    {"date_format", "(t, p) AS strftime(CAST(t AS TIMESTAMP), p)", BERGY_PATTERN_EITHER},
    {"date_from_unix_date", "(n) AS DATE '1970-01-01' + CAST(n AS INTEGER)"},
    {"date_parse", "(s, p) AS strptime(s, p)", BERGY_PATTERN_MYSQL},
    {"day_of_month", "(d) AS day(d)"},
    {"day_of_week", "(d) AS isodow(d)"},
    {"day_of_year", "(d) AS dayofyear(d)"},
    {"endswith", "(s, e) AS ends_with(s, e)"},
    {"equal_null", "(a, b) AS a IS NOT DISTINCT FROM b"},
    {"every", "(x) AS bool_and(x)"},
    {"explode", "(a) AS unnest(a)"},
    {"format_datetime", "(t, p) AS strftime(CAST(t AS TIMESTAMP), p)", BERGY_PATTERN_JAVA},
    {"from_iso8601_date", "(s) AS CAST(s AS DATE)"},
    {"from_iso8601_timestamp", "(s) AS " INSTANT("s")},
    {"from_unixtime",
     "(n) AS to_timestamp(n), (n, p) AS strftime(CAST(to_timestamp(n) AS TIMESTAMP), p)",
     BERGY_PATTERN_JAVA},
    {"from_utc_timestamp", "(t, z) AS timezone(z, timezone('UTC', CAST(t AS TIMESTAMP)))"},
    {"from_utf8", "(b) AS decode(b)"},
    {"get_json_object", "(j, p) AS CASE WHEN json_valid(j) THEN json_extract_string(j, p) END"},
    {"hamming_distance", "(a, b) AS hamming(a, b)"},
    {"initcap", "(s) AS array_to_string(list_transform(string_split(s, ' '), "
                "lambda bergy_word: upper(bergy_word[1]) || lower(bergy_word[2:])), ' ')"},
    {"is_finite", "(x) AS isfinite(x)"},
    {"is_infinite", "(x) AS isinf(x)"},
    {"is_nan", "(x) AS isnan(x)"},
    {"isnotnull", "(x) AS x IS NOT NULL"},
    {"json_extract_scalar",
     "(j, p) AS CASE WHEN NOT json_valid(j) THEN NULL WHEN json_type(j, p) NOT IN ('OBJECT', "
     "'ARRAY') THEN json_extract_string(j, p) END"},
    {"json_format", "(j) AS CAST(json(j) AS VARCHAR)"},
    {"json_parse", "(s) AS json(s)"},
    {"last_day_of_month", "(d) AS last_day(d)"},
    {"levenshtein_distance", "(a, b) AS levenshtein(a, b)"},
    {"locate", "(bergy_part, s) AS strpos(s, bergy_part)"},
    {"map_contains_key", "(m, k) AS map_contains(m, k)"},
    {"map_from_arrays", "(k, v) AS map(k, v)"},
    {"nanvl", "(a, b) AS CASE WHEN isnan(a) THEN b ELSE a END"},
    {"nvl", "(a, b) AS coalesce(a, b)"},
    {"nvl2", "(x, a, b) AS CASE WHEN x IS NOT NULL THEN a ELSE b END"},
    {"percentile", "(x, p) AS quantile_cont(CAST(x AS DOUBLE), p)"},
    {"percentile_approx", "(x, p) AS quantile_disc(x, p), (x, p, accuracy) AS quantile_disc(x, p)"},
    {"pmod", "(a, b) AS CASE WHEN a % b < 0 THEN (a % b + b) % b ELSE a % b END"},
    {"raise_error", "(s) AS error(s)"},
    {"rand", "() AS random()"},
    {"regexp_count", "(s, p) AS len(regexp_extract_all(s, p))"},
    {"regexp_like", "(s, p) AS regexp_matches(s, p)"},
    {"regexp_split", "(s, p) AS regexp_split_to_array(s, p)"},
    {"sequence", "(a, b) AS generate_series(a, b, CASE WHEN a <= b THEN 1 ELSE -1 END), "
                 "(a, b, step) AS generate_series(a, b, step)"},
    {"sha2", "(s, bits) AS CASE WHEN bits IN (0, 256) THEN sha256(s) "
             "ELSE error('sha2 supports only 256 bits') END"},
    {"signum", "(x) AS CAST(sign(x) AS DOUBLE)"},
    {"size", "(a) AS len(a)"},
    {"slice", "(a, start, n) AS CASE WHEN start = 0 OR n < 0 THEN error('slice needs a start "
              "other than 0, and no negative length') WHEN start < -len(a) THEN a[1:0] "
              "WHEN start < 0 THEN a[len(a) + start + 1:len(a) + start + n] "
              "ELSE a[start:start + n - 1] END"},
    {"sort_array",
     "(a) AS list_sort(a, 'ASC', 'NULLS FIRST'), (a, up) AS CASE WHEN up THEN "
     "list_sort(a, 'ASC', 'NULLS FIRST') ELSE list_sort(a, 'DESC', 'NULLS LAST') END"},
    {"space", "(n) AS repeat(' ', n)"},
    {"startswith", "(s, p) AS starts_with(s, p)"},
    {"substring_index", "(s, d, n) AS array_to_string(CASE WHEN d = '' THEN [] WHEN n < 0 THEN "
                        "string_split(s, d)[n:] ELSE string_split(s, d)[:n] END, d)"},
    {"timestamp_micros", "(n) AS make_timestamptz(CAST(n AS BIGINT))"},
    {"timestamp_millis", "(n) AS make_timestamptz(CAST(n AS BIGINT) * 1000)"},
    {"timestamp_seconds", "(n) AS to_timestamp(n)"},
    {"to_date", "(x) AS CAST(x AS DATE), (s, p) AS CAST(strptime(s, p) AS DATE)",
     BERGY_PATTERN_JAVA},
    {"to_unixtime", "(t) AS epoch(" INSTANT("t") ")"},
    {"to_utc_timestamp", "(t, z) AS timezone('UTC', timezone(z, CAST(t AS TIMESTAMP)))"},
    {"to_utf8", "(s) AS encode(s)"},
    {"try_divide", "(a, b) AS a / nullif(b, 0)"},
    {"unbase64", "(s) AS from_base64(s)"},
    {"unix_date", "(d) AS CAST(d AS DATE) - DATE '1970-01-01'"},
    {"unix_micros", "(t) AS epoch_us(" INSTANT("t") ")"},
    {"unix_millis", "(t) AS " UNITS("t", "1000")},
    {"unix_seconds", "(t) AS " SECONDS("t")},
    {"unix_timestamp",
     "() AS " SECONDS("now()") ", (t) AS " SECONDS("t") ", (s, p) AS " SECONDS("strptime(s, p)"),
     BERGY_PATTERN_JAVA},
    {"week_of_year", "(d) AS weekofyear(d)"},
    {"year_of_week", "(d) AS isoyear(d)"},
};

static int compare(const void *name, const void *entry)
{
    return strcasecmp(name, ((const function *)entry)->name);
}

static const function *find(const char *name)
{
    return bsearch(name, functions, BERGY_COUNT(functions), sizeof *functions, compare);
}

bool bergy_functions_has(const char *name)
{
    return find(name) != NULL;
}

/* The first `pattern` among the arguments, outside further brackets; else the closing bracket. */
static size_t find_in_call(const bergy_draft *draft, size_t name, const char *pattern)
{
    size_t at = name + 2;
    while (at < draft->pieces[name + 1].partner && !bergy_draft_is(draft, at, pattern))
        at = bergy_draft_skip(draft, at);
    return at;
}

static bergy_status translate_pattern(bergy_draft *draft, size_t name, const function *called,
                                      bergy_error *err)
{
    bergy_arena *arena = draft->parser.arena;
    size_t close = draft->pieces[name + 1].partner;
    size_t at = find_in_call(draft, name, ",") + 1;
    /* There the pattern would be the first argument. */
    if (bergy_draft_is(draft, name - 1, "."))
        return bergy_draft_fail(draft, name, err, BERGY_UNSUPPORTED,
                                "%s cannot be called after a dot", called->name);
    if (at > close)
        return BERGY_OK;
    if (bergy_draft_kind(draft, at) != BERGY_TOKEN_STRING || at + 1 != close)
        return bergy_draft_fail(draft, at, err, BERGY_UNSUPPORTED,
                                "the pattern of %s must be a string literal, and come last",
                                called->name);
    const char *pattern = bergy_draft_value(draft, at);
    if (bergy_text_equal(called->name, "from_unixtime") && strspn(pattern, "+-") > 0)
        return bergy_draft_fail(draft, at, err, BERGY_UNSUPPORTED,
                                "from_unixtime takes a pattern, not a time zone");
    if (bergy_date_pattern_translate(&pattern, arena, pattern, called->pattern, err) != BERGY_OK)
        return bergy_draft_locate(draft, at, err);
    draft->pieces[at].text = bergy_quote_text(arena, "%L", pattern);
    return BERGY_OK;
}

bergy_status bergy_functions_define(bergy_draft *draft, bergy_engine *engine, bergy_error *err)
{
    bool is_defined[BERGY_COUNT(functions)] = {false};
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (!bergy_draft_is_name(draft, at) || !bergy_draft_is(draft, at + 1, "("))
            continue;
        /* A macro cannot take a lambda. */
        if (bergy_draft_is(draft, at, "TRANSFORM") &&
            find_in_call(draft, at, "- >") < draft->pieces[at + 1].partner)
            draft->pieces[at].text = "list_transform";
        const function *found = find(bergy_draft_value(draft, at));
        if (found && found->pattern)
            BERGY_TRY(translate_pattern(draft, at, found, err));
        if (!found || is_defined[found - functions])
            continue;
        is_defined[found - functions] = true;
        const char *sql =
            bergy_quote_text(draft->parser.arena, "CREATE TEMP MACRO IF NOT EXISTS %I%s",
                             found->name, found->overloads);
        BERGY_TRY(bergy_engine_execute(engine, sql, err));
    }
    return BERGY_OK;
}
