#include <string.h>

#include "support/sql.h"

static void create_table(void)
{
    run_sql("CREATE TABLE t (id INT, kind STRING);"
            "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'a')");
}

TEST(spark_and_trino_spellings)
{
    assert_rows("SELECT typeof(10L), typeof(-128Y), 1.50BD, DECIMAL '0.12345'",
                "BIGINT|TINYINT|1.50|0.12345");
    assert_rows("SELECT `a\"b` FROM (SELECT 1 AS `a\"b`)", "1");
    assert_rows("SELECT typeof(CAST(NULL AS ARRAY<STRUCT<a: MAP<STRING, LONG>>>))",
                "STRUCT(a MAP(VARCHAR, BIGINT))[]");
    assert_rows("SELECT typeof(NULL::ARRAY(ROW(a INTEGER)))", "STRUCT(a INTEGER)[]");
    assert_rows("SELECT TIMESTAMP '2026-01-01 01:00:00+01:00'", "2026-01-01 00:00:00+00:00");
    assert_rows("SELECT list_transform(array(1, 2), x -> x + 1), ARRAY(SELECT 1)", "[2,3]|[1]");
    assert_rows("SELECT typeof(X'ab'), octet_length(X'ab00')", "BLOB|2");
    assert_rows("SELECT 0x1f, 0b101, 1 * -128Y, 5 -1L", "31|5|-128|4");
    assert_rows("SELECT map('a', 1)['a'], map(1, 'x', 2, 'y')[2], map(['b'], [3])['b']", "1|y|3");
    assert_rows("SELECT '`x` 10L VERSION AS OF 1'", "`x` 10L VERSION AS OF 1");
}

TEST(an_escaped_quote_leaves_no_break_spaces_alone)
{
    assert_rows("SELECT E'\\'', hex('\u00a0')", "'|C2A0");
    assert_rows("SELECT hex(e'\\'\u00a0'), E'\\\\', E'\\\\\\'''', hex('\u00a0')",
                "27C2A0|\\|\\''|C2A0");
}

TEST(every_form_of_query_reads_tables)
{
    static const char *const cases[][2] = {
        {"FROM t WHERE id = 2", "2|b"},
        {"TABLE t ORDER BY id DESC LIMIT 1", "3|a"},
        {"(SELECT max(id) FROM t) UNION ALL (SELECT min(id) FROM t) ORDER BY 1", "1\n3"},
        {"(WITH c AS (FROM t) SELECT count(*) FROM c)", "3"},
        {"WITH t AS (SELECT id + 10 AS id FROM t) SELECT min(id) FROM t", "11"},
        {"WITH RECURSIVE r(n) AS (SELECT min(id) FROM t UNION ALL SELECT n + 1 FROM r, t "
         "WHERE id = n) SELECT max(n) FROM r",
         "4"},
        {"SELECT count(*) FROM t a JOIN t b USING (kind)", "5"},
        {"SELECT id FROM t QUALIFY rank() OVER (PARTITION BY kind ORDER BY id) = 2", "3"},
        {"SELECT * EXCLUDE (kind) FROM t WHERE id = (SELECT max(id) FROM t)", "3"},
        {"SELECT x.id FROM x: t ORDER BY 1 LIMIT 1", "1"},
        {"SELECT t FROM t WHERE id = 1", "{\"id\":1,\"kind\":\"a\"}"},
        {"SELECT n FROM t, LATERAL (SELECT id * 2 AS n) WHERE kind = 'b'", "4"},
        {"SELECT count(*) FROM t USING SAMPLE 2 ROWS", "2"},
        {"SELECT count(*) FROM t TABLESAMPLE (2 ROWS)", "2"},
        {"SELECT max(b.id) FROM t a ASOF JOIN t b ON a.id > b.id", "2"},
        {"PIVOT t ON kind USING sum(id)", "4|2"},
        {"PIVOT t ON kind IN (SELECT kind FROM t WHERE id = 2) USING sum(id)", "2"},
        {"PIVOT t ON kind IN (SELECT kind FROM t ORDER BY 1 DESC) USING sum(id)", "2|4"},
        {"PIVOT t ON kind IN (VALUES ('b'), (NULL)), id USING count(*)", "0|1|0"},
        {"WITH c AS (SELECT 'B') PIVOT t ON upper(kind) IN (FROM c) USING sum(id)", "2"},
        {"PIVOT t ON id IN (SELECT * FROM t WHERE _pos = 1) USING count(*) ORDER BY 1", "a|0\nb|1"},
        {"PIVOT t ON id IN (SELECT b FROM (PIVOT t ON kind USING sum(id))) USING max(kind)", "b"},
        {"FROM t PIVOT (sum(id) FOR kind IN ('b'))", "2"},
        {"SELECT count(*) FROM (UNPIVOT t ON id)", "3"},
        {"SELECT max FROM (SUMMARIZE t)", "3\nb"},
        {"SELECT column_name FROM (DESCRIBE t)", "id\nkind"},
        {"DESCRIBE SELECT id FROM t", "id|INTEGER"},
        {"SELECT sum(count) FROM histogram_values(t, kind)", "3"},
        {"SELECT count(*) FROM t.snapshots, \"t$files\"", "1"},
        {"SELECT table_name FROM information_schema.tables WHERE table_schema = 'default'", "t"},
    };
    create_table();
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_rows(cases[i][0], cases[i][1]);
    assert_non_null(strstr(run_sql("EXPLAIN FROM t"), "data files 1 (0 skipped)"));
    assert_non_null(strstr(run_sql("EXPLAIN ANALYZE FROM t"), "Total Time"));
}

TEST(names)
{
    create_table();
    run_sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 7 AS id");
    assert_rows("SELECT count(*) FROM T, lakehouse.t a, lakehouse.default.t b, default.t c", "81");
    assert_rows("SELECT lakehouse.raw.t.id, raw.t.* FROM raw.t", "7|7");
    assert_rows("SELECT max(default.t.id), max(raw.t.id) FROM default.t, raw.t", "3|7");
    assert_rows("USE raw; SELECT id FROM t; SELECT count(*) FROM lakehouse.t", "7\n3");
    assert_rows("SELECT current_catalog, current_schema, current_schema(), current_database()",
                "lakehouse|raw|raw|lakehouse");
}

TEST(errors_have_a_position_and_the_nearest_name)
{
    run_sql("CREATE TABLE events (amount INT)");
    assert_sql_fails("SELECT 1\nFROM evnts", "line 2, column 6");
    assert_sql_fails("FROM evnts", "did you mean \"events\"?");
    assert_sql_fails("FROM evnts.files", "did you mean \"events\"?");
    assert_sql_fails("FROM events.snapshot", "did you mean \"snapshots\"?");
    assert_sql_fails("WITH totals AS (SELECT 1) FROM total", "did you mean \"totals\"?");
    assert_sql_fails("SELECT 'é', 1L, amont FROM `events`", "line 1, column 17");
    assert_sql_fails("SELECT amont FROM events", "\"amount\"");
    assert_sql_fails("INSERT INTO events\nSELECT amont FROM events", "line 2, column 8");
    assert_sql_fails("SELECT 1 FROM events WHERE AND", "line 1, column 28");
    assert_sql_fails("WITH d AS (DELETE FROM events) SELECT 1", "not supported");
    assert_sql_fails("FROM query_table('events')", "not supported");
}

TEST(the_past_has_the_schema_of_its_day)
{
    create_table();
    const char *id = run_sql("SELECT snapshot_id FROM t.snapshots");
    const char *time = run_sql("SELECT committed_at FROM t.snapshots");
    run_sql("ALTER TABLE t RENAME COLUMN kind TO sort; INSERT INTO t VALUES (4, 'z')");
    const char *const forms[][3] = {
        {"t VERSION AS OF ", id, ""},
        {"t FOR SYSTEM_VERSION AS OF ", id, "L old"},
        {"t FOR VERSION AS OF '", id, "' AS old"},
        {"t old AT (VERSION => ", id, ")"},
        {"t.snapshot_id_", id, ""},
        {"t TIMESTAMP AS OF '", time, "' old"},
        {"t FOR TIMESTAMP AS OF TIMESTAMP '", time, "' + INTERVAL 0 DAY WHERE true"},
        {"t VERSION AS OF (SELECT snapshot_id FROM t.snapshots WHERE parent_id IS NULL)", "", ""},
    };
    for (size_t i = 0; i < BERGY_COUNT(forms); i++)
        assert_string_equal(run_sql("SELECT max(kind), count(*) FROM %s%s%s", forms[i][0],
                                    forms[i][1], forms[i][2]),
                            "b|3");
    assert_rows("SELECT max(sort) FROM t VERSION AS OF 'main'", "z");
    assert_rows("SELECT count(*) FROM t TIMESTAMP AS OF now() + INTERVAL 1 HOUR", "4");
    assert_string_equal(run_sql("SELECT count(*) FROM t.files VERSION AS OF %s", id), "1");
    assert_sql_fails("FROM t VERSION AS OF 12", "12");
    assert_sql_fails("FROM t VERSION AS OF 'mian'", "did you mean \"main\"?");
    assert_sql_fails("FROM t TIMESTAMP AS OF '2001-01-01'", "snapshot");
    assert_sql_fails("FROM t TIMESTAMP AS OF NULL", "NULL");
    assert_sql_fails("WITH c AS (FROM t) FROM c VERSION AS OF 1", "must follow a table");
}

TEST(travel_words_are_also_ordinary_names)
{
    run_sql("CREATE TABLE t (version INT, timestamp INT); INSERT INTO t VALUES (1, 2)");
    assert_rows("SELECT version AS v, timestamp FROM t", "1|2");
}
