#include <stdio.h>
#include <string.h>

#include "support/sql.h"

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)
#define ROWS "FROM t ORDER BY ALL"
#define MERGE "MERGE INTO t USING s ON t.id = s.id "
#define UPSERT "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"

static void create_tables(void)
{
    run_sql("CREATE TABLE t (id INT, v STRING); CREATE TABLE s (V STRING, id BIGINT, extra INT);"
            "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (NULL, 'n');"
            "INSERT INTO s VALUES ('B', 2, 0), ('C', 3, 1), ('D', 4, 0), ('N', NULL, 1)");
}

TEST(stars_go_by_name_and_null_matches_nothing)
{
    create_tables();
    run_sql(MERGE UPSERT);
    assert_string_equal(test_sql_message(), "2 rows inserted, 2 updated, 0 deleted");
    assert_rows(ROWS, "1|a\n2|B\n3|C\n4|D\nNULL|N\nNULL|n");
    assert_rows("SELECT count(*) FROM t.snapshots", "2");
}

TEST(a_row_takes_the_first_clause_that_fits)
{
    create_tables();
    run_sql(MERGE "WHEN NOT MATCHED BY SOURCE AND id = 1 THEN UPDATE SET v = upper(v) || id "
                  "WHEN MATCHED AND CASE WHEN extra = 1 THEN true END THEN DELETE "
                  "WHEN NOT MATCHED AND id IS NULL THEN DO NOTHING "
                  "WHEN MATCHED THEN UPDATE SET t.v = t.v || s.v, id = -s.id "
                  "WHEN NOT MATCHED BY TARGET THEN INSERT (v, id) VALUES (v || '!', id * 10) "
                  "WHEN NOT MATCHED BY SOURCE THEN DELETE");
    assert_string_equal(test_sql_message(), "1 row inserted, 2 updated, 2 deleted");
    assert_rows(ROWS, "-2|bB\n1|A1\n40|D!");
}

TEST(a_row_of_nulls_is_still_a_row)
{
    run_sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (NULL);"
            "MERGE INTO t USING (SELECT NULL::INT AS id) s ON t.id IS NOT DISTINCT FROM s.id "
            "WHEN NOT MATCHED BY SOURCE THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (1) "
            "WHEN MATCHED THEN UPDATE SET id = 2");
    assert_rows(ROWS, "2");
}

TEST(a_condition_sees_only_rows_of_its_kind)
{
    create_tables();
    run_sql("MERGE INTO t USING (VALUES (1, '5'), (9, 'x')) s(id, n) ON t.id = s.id "
            "WHEN MATCHED AND n::INT = 5 THEN UPDATE SET id = n::INT "
            "WHEN NOT MATCHED THEN INSERT VALUES (id, n)");
    assert_rows(ROWS, "2|b\n3|c\n5|a\n9|x\nNULL|n");
}

TEST(words_that_look_like_columns_keep_their_meaning)
{
    run_sql("CREATE TABLE t (day DATE, time STRING, n INT);"
            "MERGE INTO t USING (SELECT DATE '2026-01-30' AS day, 5 AS n) s ON t.day = s.day "
            "WHEN NOT MATCHED THEN INSERT VALUES (day + INTERVAL 1 DAY, "
            "{day: extract(day FROM day), time: (SELECT max(n) FROM range(3) r(n))}, "
            "list_transform([1], lambda n: n + s.n)[1])");
    assert_rows("SELECT day, n, time LIKE '%30%2%' FROM t", "2026-01-31|6|true");
}

TEST(the_source_is_anything_that_from_takes)
{
    static const char *const sources[] = {
        "lakehouse.default.s ON lakehouse.default.t.id = lakehouse.default.s.id",
        "s VERSION AS OF 'main' AS x ON x.id = t.id",
        "s FOR TIMESTAMP AS OF now() + INTERVAL 1 DAY ON s.id = t.id",
        "s ON t.id = s.id AND s._pos >= 0",
        "(SELECT id AS n FROM s) ON id = n",
        "(s JOIN range(9) r(n) ON n = s.id) ON t.id = n",
        "range(2, 5) AS r(n) ON (id = n)",
        "w ON w.id = t.id",
    };
    create_tables();
    for (size_t i = 0; i < BERGY_COUNT(sources); i++) {
        run_sql("WITH w AS (FROM s) MERGE INTO t USING %s WHEN MATCHED THEN UPDATE SET v = '%zu'",
                sources[i], i);
        assert_rows(ROWS, TEXT("1|a\n2|%zu\n3|%zu\nNULL|n", i, i));
    }
}

TEST(an_insert_takes_defaults_and_an_update_takes_fields)
{
    run_sql("CREATE TABLE t (id INT DEFAULT 7, s STRUCT(x INT, y INT)) "
            "TBLPROPERTIES ('format-version' = '3'); INSERT INTO t VALUES (0, {'x': 1, 'y': 2});"
            "MERGE INTO t USING range(3) r(n) ON id = n WHEN MATCHED THEN UPDATE SET s.y = 5 "
            "WHEN NOT MATCHED AND n = 1 THEN INSERT VALUES (DEFAULT, {'y': 4, 'x': 3}) "
            "WHEN NOT MATCHED THEN INSERT DEFAULT VALUES");
    assert_rows("SELECT id, s.x, s.y, _row_id = 0 " ROWS,
                "0|1|5|true\n7|3|4|false\n7|NULL|NULL|false");
}

TEST(one_row_cannot_change_twice)
{
    create_tables();
    run_sql("INSERT INTO s VALUES ('again', 2, 5), ('again', 4, 5)");
    assert_sql_fails(MERGE UPSERT, "more than one");
    assert_sql_fails(MERGE "WHEN MATCHED AND extra = 5 THEN DELETE WHEN MATCHED THEN UPDATE SET *",
                     "more than one");
    assert_rows("SELECT count(*) FROM t.snapshots", "1");
    run_sql(MERGE "WHEN MATCHED AND extra = 5 THEN UPDATE SET *");
    assert_rows(ROWS, "1|a\n2|again\n3|c\nNULL|n");
    run_sql(MERGE "WHEN MATCHED THEN DELETE WHEN NOT MATCHED AND id = 4 THEN INSERT *");
    assert_string_equal(test_sql_message(), "2 rows inserted, 0 updated, 2 deleted");
    assert_rows(ROWS, "1|a\n4|D\n4|again\nNULL|n");
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {MERGE, "expected WHEN"},
        {MERGE "WHEN MATCHED THEN INSERT *", "expected UPDATE, DELETE or DO NOTHING"},
        {MERGE "WHEN NOT MATCHED THEN DELETE", "expected INSERT or DO NOTHING"},
        {MERGE "WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE", "never reached"},
        {MERGE "WHEN NOT MATCHED BY SOURCE THEN UPDATE SET *", "no row of the source"},
        {MERGE "WHEN NOT MATCHED BY SOURCE AND extra = 1 THEN DELETE", "no row of the source"},
        {MERGE "WHEN NOT MATCHED THEN INSERT VALUES (t.id, v)", "no row of the target"},
        {MERGE "WHEN NOT MATCHED THEN INSERT VALUES (1)", "needs 2 values"},
        {MERGE "WHEN NOT MATCHED THEN INSERT (id, ID) VALUES (1, 2)", "\"id\""},
        {MERGE "WHEN NOT MATCHED THEN INSERT VALUES (v, v)", "\"id\""},
        {MERGE "WHEN MATCHED THEN UPDATE SET v = v", "mbiguous"},
        {MERGE "\nWHEN MATCHED AND nope THEN DELETE", "line 2, column 18"},
        {"MERGE INTO t USING (SELECT 1 AS id) s ON true " UPSERT, "source has no \"v\""},
        {MERGE "WHEN MATCHED AND EXISTS (FROM temp.main.bergy_merge_source) THEN DELETE",
         "does not exist"},
        {"MERGE INTO t USING s x y ON true " UPSERT, "expected ON, found \"y\""},
        {"MERGE INTO t USING\nnope ON true " UPSERT, "line 2, column 1"},
    };
    create_tables();
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(cases[i][0], cases[i][1]);
    assert_rows("SELECT count(*) FROM t.snapshots", "1");
}

/* Whether a MERGE from these keys does without the file of 100 to 199, which is gone. */
static bool skips_lost_file(const char *keys, const char *on)
{
    const char *rows;
    const char *sql = TEXT("MERGE INTO t USING (%s) s(n) ON %s "
                           "WHEN MATCHED THEN UPDATE SET v = 'seen'",
                           keys, on);
    if (test_sql(&rows, sql, test_err) == BERGY_OK)
        return true;
    assert_non_null(strstr(test_err->message, ".parquet"));
    return false;
}

TEST(files_outside_the_keys_are_not_read)
{
    run_sql("CREATE TABLE t (id INT, v STRING); INSERT INTO t SELECT *, 'x' FROM range(100, 200)");
    assert_int_equal(remove(run_sql("SELECT replace(file_path, 'file://', '') FROM t.files")), 0);
    run_sql("INSERT INTO t VALUES (1, 'a'), (300, 'b'), (2000, 'c')");
    assert_true(skips_lost_file("VALUES (1), (300), (NULL), (9000000000)", "id = n"));
    assert_true(skips_lost_file("FROM range(2000, 5000)", "(v <> '' AND s.n == t.id)"));
    assert_true(skips_lost_file("SELECT 1 WHERE false", "id IS NOT DISTINCT FROM n"));
    assert_rows("SELECT count(*) FROM t WHERE v = 'seen' AND id NOT BETWEEN 100 AND 199", "3");

    assert_false(skips_lost_file("FROM range(199, 5000)", "id = n"));
    assert_false(skips_lost_file("SELECT 1", "id = n AND true OR v = 'x'"));
    assert_false(skips_lost_file("SELECT 1", "id = n + 100"));
    assert_false(skips_lost_file("SELECT 1", "NOT id = n"));
    assert_false(skips_lost_file("SELECT 1", "id = n IS NOT NULL"));
    assert_false(skips_lost_file("SELECT 1", "false BETWEEN false AND id = n"));
    assert_false(skips_lost_file("SELECT 1", "CASE WHEN v > '' AND id = n AND true THEN false "
                                             "ELSE true END"));
}

TEST(pruning_misses_no_match)
{
    static const char *const cases[][3] = {
        {"STRING", "'abc'", "'ABC' COLLATE nocase"},
        {"INT", "7", "'07'"},
        {"INT", "7", "7.00"},
        {"BIGINT", "9007199254740993", "9007199254740992::DOUBLE"},
        {"DECIMAL(9, 2)", "7", "7::HUGEINT"},
        {"DOUBLE", "'NaN'", "'NaN'::DOUBLE"},
        {"FLOAT", "'-0.0'", "0::FLOAT"},
        {"TIMESTAMP", "'2026-01-01'", "DATE '2026-01-01'"},
        {"TIMESTAMPTZ", "'2026-01-01'", "unnest([TIMESTAMPTZ '2026-01-01', 'infinity'])"},
        {"UUID", "'f0000000-0000-0000-8000-000000000001'",
         "'f0000000-0000-0000-8000-000000000001'::UUID"},
        {"BINARY", "X'ff00'", "X'ff00'"},
        {"INT", "NULL", "NULL::INT"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        run_sql("CREATE TABLE t%zu (k %s) PARTITIONED BY (k); INSERT INTO t%zu VALUES (%s);"
                "MERGE INTO t%zu USING (SELECT %s AS n) s ON k IS NOT DISTINCT FROM n "
                "WHEN MATCHED THEN DELETE",
                i, cases[i][0], i, cases[i][1], i, cases[i][2]);
        assert_rows(TEXT("SELECT count(*), %zu FROM t%zu", i, i), TEXT("0|%zu", i));
    }
}

TEST(a_session_may_close_with_merges_uncommitted)
{
    create_tables();
    run_sql("BEGIN;" MERGE UPSERT ";" MERGE "WHEN MATCHED THEN DELETE");
    assert_rows(ROWS, "1|a\nNULL|N\nNULL|n");
    assert_sql_fails(MERGE "WHEN NOT MATCHED THEN INSERT VALUES (v, v)", "\"id\"");
    test_reopen();
    assert_rows(ROWS, "1|a\n2|b\n3|c\nNULL|n");
}

TEST(a_source_that_is_random_is_read_once)
{
    run_sql("CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t FROM range(16)");
    for (int i = 0; i < 4; i++)
        run_sql("MERGE INTO t USING (SELECT floor(random() * 16)::INT AS id) s ON t.id = s.id "
                "WHEN NOT MATCHED THEN INSERT *");
    assert_rows("SELECT count(*) FROM t", "16");
}
