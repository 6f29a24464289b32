#include "support/sql.h"

#define MOMENT "TIMESTAMP '2026-03-01 14:05:09.123456'"

static void assert_values(const char *const (*cases)[2], size_t count)
{
    size_t wrong = 0;
    /* So that the allow-list must pass each. */
    bergy_session_confine(test_session());
    for (size_t i = 0; i < count; i++) {
        const char *rows;
        bergy_error err;
        const char *sql = bergy_text_format(test_arena, "SELECT CAST(%s AS VARCHAR)", cases[i][0]);
        if (test_sql(&rows, sql, &err) != BERGY_OK)
            rows = err.message;
        if (!bergy_text_equal(rows, cases[i][1])) {
            print_error("%s gives %s, not %s\n", cases[i][0], rows, cases[i][1]);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(lists_and_maps)
{
    static const char *const cases[][2] = {
        {"array_compact([1, NULL, 2])", "[1, 2]"},
        {"array_except([3, 1, 3, NULL, 2], [2])", "[3, 1, NULL]"},
        {"array_except([1, NULL], [NULL])", "[1]"},
        {"array_except([1], NULL::INT[])", "NULL"},
        {"array_join(['a', NULL, 'b'], '-')", "a-b"},
        {"array_join([1, NULL], '-', '?')", "1-?"},
        {"array_join([]::INT[], '-')", ""},
        {"array_max([1, 3]) || array_min([1, 3]) || array_size([1, NULL])", "312"},
        {"array_remove([1, NULL, 2, 1], 1)", "[NULL, 2]"},
        {"array_union([2, 1, NULL], [1, NULL, 3])", "[2, 1, NULL, 3]"},
        {"arrays_overlap([1, 2], [2])", "true"},
        {"map_contains_key(map_from_arrays(['a'], [1]), 'a')", "true"},
        {"sequence(1, 3) || sequence(3, 2) || sequence(0, 5, 5)", "[1, 2, 3, 3, 2, 0, 5]"},
        {"size([1, 2])", "2"},
        {"slice([1, 2, 3, 4], 2, 2)", "[2, 3]"},
        {"slice([1, 2, 3, 4], -2, 5)", "[3, 4]"},
        {"slice([1, 2], -3, 2) || slice([1, 2], 1, 0) || slice([1, 2], -2, 0)", "[]"},
        {"sort_array([2, NULL, 1]) || sort_array([1, NULL, 2], false)", "[NULL, 1, 2, 2, 1, NULL]"},
        {"transform([1, 2], x -> x + 1)", "[2, 3]"},
    };
    assert_values(cases, BERGY_COUNT(cases));
    assert_rows("SELECT explode([1, 2])", "1\n2");
    assert_rows("SELECT array_remove([1, 2], item) FROM (VALUES (1)) t (item)", "[2]");
    assert_sql_fails("SELECT slice([1], 0, 1)", "a start other than 0");
}

TEST(times)
{
    static const char *const cases[][2] = {
        {"add_months('2026-01-31', 1)", "2026-02-28"},
        {"date_format(" MOMENT ", 'yyyy-MM-dd''T''HH:mm:ss.SSS')", "2026-03-01T14:05:09.123"},
        {"date_format(" MOMENT ", 'EEE d MMM yy, h a')", "Sun 1 Mar 26, 2 PM"},
        {"date_format(" MOMENT ", '%Y %M %e, %H:%i:%s')", "2026 March 1, 14:05:09"},
        {"format_datetime(" MOMENT ", 'MM% ''at'' D')", "03% at 60"},
        {"date_parse('01/03/2026 14:05', '%d/%m/%Y %H:%i')", "2026-03-01 14:05:00"},
        {"date_from_unix_date(1) || unix_date(DATE '1969-12-31')", "1970-01-02-1"},
        {"day_of_month(" MOMENT ") || day_of_week(" MOMENT ") || day_of_year(" MOMENT ")", "1760"},
        {"week_of_year(DATE '2027-01-01') || year_of_week(DATE '2027-01-01')", "532026"},
        {"from_iso8601_date('2026-03-01')", "2026-03-01"},
        {"from_iso8601_timestamp('2026-03-01T01:00:00+01:00')", "2026-03-01 00:00:00+00"},
        {"from_unixtime(60)", "1970-01-01 00:01:00+00"},
        {"from_unixtime(60, 'yyyy mm')", "1970 01"},
        {"from_utc_timestamp('2016-08-31', 'Asia/Seoul')", "2016-08-31 09:00:00"},
        {"to_utc_timestamp('2016-08-31', 'Asia/Seoul')", "2016-08-30 15:00:00"},
        {"last_day_of_month(DATE '2028-02-03')", "2028-02-29"},
        {"timestamp_micros(1)", "1970-01-01 00:00:00.000001+00"},
        {"unix_millis(timestamp_millis(1500)) || unix_seconds(timestamp_seconds(2.9))", "15002"},
        {"unix_seconds(TIMESTAMP '9999-01-01 00:00:00.999999')", "253370764800"},
        {"unix_millis(TIMESTAMP '1969-12-31 23:59:59.9995')", "-1"},
        {"unix_micros(" MOMENT ")", "1772373909123456"},
        {"to_date('2026-03-01 10:00:00') || to_date('1.3.2026', 'd.M.yyyy')",
         "2026-03-012026-03-01"},
        {"to_unixtime(TIMESTAMP '1970-01-01 00:00:01.5')", "1.5"},
        {"unix_timestamp('1970-01-02') || unix_timestamp('1970 01', 'yyyy ss')", "864001"},
        {"unix_timestamp() = floor(epoch(now()))", "true"},
    };
    assert_values(cases, BERGY_COUNT(cases));
    assert_sql_fails("SELECT date_format(" MOMENT ", 'YYYY')", "\"YYYY\" is not supported");
    assert_sql_fails("SELECT date_format(" MOMENT ", '%v')", "\"%v\" is not supported");
    assert_sql_fails("SELECT to_date('1', 'd' || '')", "must be a string literal");
    assert_sql_fails("SELECT from_unixtime(0, '+01:00')", "not a time zone");
    assert_sql_fails("SELECT ('1').to_date('d')", "after a dot");
    assert_sql_fails("SELECT to_date('1', 'd''')", "unclosed quote");
    assert_rows("SET TIME ZONE 'Asia/Seoul'; SELECT from_unixtime(0, 'HH'), "
                "unix_timestamp('1970-01-01 09:00:00')",
                "09|0");
}

TEST(text_and_numbers)
{
    static const char *const cases[][2] = {
        {"bitwise_and(6, 3) || bitwise_or(6, 3) || bitwise_xor(6, 3) || bitwise_not(6)", "275-7"},
        {"bround(2.5)::INT || bround(35, -1)::INT", "240"},
        {"btrim(' a ') || btrim('xax', 'x') || space(1) || codepoint('A')", "aa 65"},
        {"startswith('ab', 'a') AND endswith('ab', 'b')", "true"},
        {"equal_null(NULL, NULL) AND isnotnull(1)", "true"},
        {"from_utf8(to_utf8('é')) || from_utf8(unbase64('YQ=='))", "éa"},
        {"get_json_object('{\"a\":{\"b\":1}}', '$.a')", "{\"b\":1}"},
        {"get_json_object('{', '$.a')", "NULL"},
        {"json_extract_scalar('{\"a\":\"x\"}', '$.a')", "x"},
        {"json_extract_scalar('{\"a\":[1]}', '$.a')", "NULL"},
        {"json_format(json_parse('[1, 2]'))", "[1,2]"},
        {"hamming_distance('ab', 'ac') || levenshtein_distance('a', 'abc')", "12"},
        {"initcap('sPark  sql')", "Spark  Sql"},
        {"is_finite(1.0) AND is_infinite('inf'::DOUBLE) AND is_nan('nan'::DOUBLE)", "true"},
        {"locate('b', 'abc')", "2"},
        {"nanvl('nan'::DOUBLE, 1)", "1.0"},
        {"NVL(NULL, 1) || nvl2(NULL, 2, 3) || `nvl`(4, 5)", "134"},
        {"pmod(-10, 3) || pmod(10, 3) || pmod(7, -3)", "211"},
        {"rand() < 1", "true"},
        {"regexp_count('aXbX', 'X') || regexp_like('ab', 'b') || regexp_split('a1b', '\\d')[2]",
         "2trueb"},
        {"sha2('', 256)[:8]", "e3b0c442"},
        {"signum(-4)", "-1.0"},
        {"substring_index('a.b.c', '.', 2) || substring_index('a.b.c', '.', -1)", "a.bc"},
        {"substring_index('a.b', '.', 0) || substring_index('a.b', '.', -5)", "a.b"},
        {"substring_index(NULL, '.', 1)", "NULL"},
        {"try_divide(1, 0)", "NULL"},
    };
    assert_values(cases, BERGY_COUNT(cases));
    assert_sql_fails("SELECT sha2('', 512)", "only 256 bits");
    assert_sql_fails("SELECT raise_error('no good')", "no good");
}

TEST(aggregates)
{
    run_sql("CREATE TABLE t AS FROM (VALUES (1), (NULL), (1), (4), (6)) v (x)");
    assert_rows("SELECT approx_distinct(x), every(x > 0), percentile(x, 0.5), "
                "percentile_approx(x, 0.5, 100), approx_percentile(x, 1.0), "
                "sort_array(collect_list(x)), sort_array(collect_set(x)) FROM t",
                "3|true|2.5|1|6|[1,1,4,6]|[1,4,6]");
    assert_rows(
        "SELECT collect_list(x) OVER (ORDER BY x NULLS FIRST) FROM t ORDER BY x DESC LIMIT 1",
        "[1,1,4,6]");
}

TEST(they_work_in_views_and_writes_of_a_later_session)
{
    run_sql("CREATE TABLE t (size INT); INSERT INTO t VALUES (NULL), (2);"
            "CREATE VIEW v AS SELECT nvl(size, 0) AS n FROM t");
    test_reopen();
    assert_rows("SELECT sum(n) FROM v", "2");
    test_reopen();
    assert_rows("UPDATE t SET size = pmod(-1, 5) WHERE equal_null(size, NULL);"
                "WITH size (n) AS (FROM t) FROM size ORDER BY n",
                "2\n4");
}
