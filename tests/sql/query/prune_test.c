#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/sql.h"

/* Three manifests of one file each. */
static void create_events(void)
{
    run_sql("CREATE TABLE t (id INT, kind STRING, seen TIMESTAMPTZ, page STRUCT<size: BIGINT>) "
            "PARTITIONED BY (days(seen));"
            "INSERT INTO t VALUES (1, 'apple', '2020-01-01 10:00:00', {size: 10});"
            "INSERT INTO t VALUES (2, 'berry', '2021-06-01 23:00:00', {size: 20});"
            "INSERT INTO t VALUES (3, 'cherry', now(), NULL);"
            "CREATE VIEW v AS SELECT id AS n, kind FROM t");
}

/* The number after `label` in each table's line: "1 3". */
static const char *explained(const char *sql, const char *label)
{
    bergy_strings numbers = {0};
    const char *plan = run_sql("EXPLAIN %s", sql);
    while ((plan = strstr(plan, ": snapshot "))) {
        plan = strstr(plan, label);
        assert_non_null(plan);
        BERGY_PUSH(test_arena, &numbers,
                   bergy_text_format(test_arena, "%ld", strtol(plan + strlen(label), NULL, 10)));
    }
    return bergy_text_join(test_arena, numbers.items, numbers.count, " ");
}

static void check(const char *sql, const char *rows, const char *label, const char *numbers)
{
    const char *actual =
        bergy_text_format(test_arena, "%s: %s, %s", sql, run_sql("%s", sql), explained(sql, label));
    assert_string_equal(actual, bergy_text_format(test_arena, "%s: %s, %s", sql, rows, numbers));
}

TEST(each_kind_of_condition_keeps_one_file)
{
    static const char *const cases[][2] = {
        {"id = 1 + 1", "2"},
        {"id IN (2, 5, 6, 7, 8, 9, 10, 11)", "2"},
        {"id NOT IN (1, 2)", "3"},
        {"id > 2.5", "3"},
        {"id::BIGINT BETWEEN 2 AND 2", "2"},
        {"id = 7 OR kind = 'apple'", "1"},
        {"kind LIKE 'b%'", "2"},
        {"kind LIKE 'ch_r%y'", "3"},
        {"starts_with(kind, 'a')", "1"},
        {"page.size = 20", "2"},
        {"page.size IS NULL", "3"},
        {"seen > now() - INTERVAL 1 DAY", "3"},
        {"seen > current_timestamp - INTERVAL 1 DAY", "3"},
        {"seen >= current_date - 1", "3"},
        {"seen::DATE = '2021-06-01'", "2"},
        {"year(seen) = 2020", "1"},
        {"date_trunc('month', seen) = '2021-06-01'", "2"},
    };
    create_events();
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        check(bergy_text_format(test_arena, "SELECT id FROM t WHERE %s", cases[i][0]), cases[i][1],
              "data files", "1");
    assert_non_null(strstr(run_sql("EXPLAIN FROM t WHERE seen < '2021-01-01'"),
                           "manifests 1 (2 skipped), data files 1 (2 skipped), "
                           "delete files 0 (0 skipped), columns 4 of 4, rows 1\n"));
    check("SELECT id FROM t WHERE lower(kind) = 'berry'", "2", "data files", "3");
    assert_non_null(strstr(run_sql("SET bergy.pruning = false; EXPLAIN FROM t WHERE id = 1"),
                           "data files 3 (0 skipped)"));
    assert_sql_fails("SET bergy.pruning = 'perhaps'", "is true or false");
}

TEST(conditions_reach_tables_through_the_query)
{
    static const char *const cases[][3] = {
        {"SELECT kind FROM v WHERE n = 2", "berry", "1"},
        {"WITH c AS (FROM t) SELECT kind FROM c WHERE id = 2", "berry", "1"},
        {"WITH c AS (FROM t) SELECT a.id, b.id FROM c a, c b WHERE a.id = 1 AND b.id = 3", "1|3",
         "2"},
        {"SELECT b.kind FROM t a JOIN t b USING (id) WHERE a.id = 2", "berry", "1 1"},
        {"SELECT count(b.id) FROM t a LEFT JOIN t b ON a.id = b.id AND b.kind = 'apple'", "1",
         "3 1"},
        {"SELECT id FROM t WHERE id IN (SELECT n FROM v WHERE kind = 'apple')", "1", "3 1"},
        {"SELECT id FROM t, t.snapshots WHERE id = 1 AND parent_id IS NULL", "1", "1"},
        {"SELECT id FROM t VERSION AS OF 'main' WHERE id = 1", "1", "1"},
        {"SELECT id FROM (FROM t ORDER BY id LIMIT 1) WHERE id = 2", "", "3"},
        {"SELECT k FROM (SELECT seen, upper(kind) AS k FROM t WHERE id < 9) WHERE seen::DATE = "
         "'2021-06-01'",
         "BERRY", "1"},
        {"SELECT k FROM (SELECT a.seen, b.id, upper(b.kind) AS k FROM t a JOIN t b ON a.id < b.id) "
         "WHERE seen::DATE = '2021-06-01' AND id > 2.5",
         "CHERRY", "1 1"},
        {"SELECT n FROM (SELECT a.id + 1 AS n, b.id FROM t a LEFT JOIN t b ON a.id = b.id + 1) "
         "WHERE id > 1.5 OR id IS NULL ORDER BY n",
         "2\n4", "3 3"},
        {"SELECT id FROM t WHERE id = 1 AND id = 2", "", "0"},
    };
    create_events();
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        check(cases[i][0], cases[i][1], "data files", cases[i][2]);
}

/* Where DuckDB cannot print a plan, pruning is lost without a sign. */
TEST(each_kind_of_operator_lets_pruning_through)
{
    static const char *const shapes[] = {
        "SELECT kind, sum(id), median(id), list(id ORDER BY seen) FROM c GROUP BY ROLLUP (kind)",
        "SELECT approx_count_distinct(id), string_agg(DISTINCT kind), avg(1.5 * id) FROM c",
        "SELECT DISTINCT ON (kind) id FROM c ORDER BY kind, seen LIMIT 2",
        "SELECT lag(id) OVER (ORDER BY seen) FROM c QUALIFY row_number() OVER (ORDER BY id) = 1",
        "SELECT kind FROM c a WHERE EXISTS (FROM range(5) r (n) WHERE n > a.id)",
        "SELECT kind, (SELECT max(n) FROM range(5) r (n) WHERE n < a.id) FROM c a",
        "SELECT kind FROM c a ASOF JOIN range(5) r (n) ON a.id > n",
        "SELECT kind, x FROM c a FULL JOIN (VALUES (1, 'x')) r (id, x) USING (id)",
        "SELECT unnest(string_split(kind, 'r')) FROM c INTERSECT SELECT 'y'",
        "WITH RECURSIVE r (n) AS (SELECT id FROM c UNION SELECT n - 1 FROM r WHERE n > 0) FROM r",
        "SELECT strftime(seen, '%Y'), time_bucket(INTERVAL 1 HOUR, seen), hour(seen) FROM c",
        "SELECT regexp_extract(kind, 'b+'), to_json(page) ->> 'size', kind::VARIANT FROM c",
        "FROM c PIVOT (sum(id) FOR kind IN ('berry'))",
        "FROM c USING SAMPLE 1",
        "SUMMARIZE FROM c",
    };
    create_events();
    run_sql("CREATE TEMP VIEW c AS FROM t WHERE id = 2");
    for (size_t i = 0; i < BERGY_COUNT(shapes); i++)
        if (!bergy_text_equal(explained(shapes[i], "data files"), "1"))
            fail_msg("not pruned: %s", shapes[i]);
}

TEST(only_the_needed_columns_are_asked_for)
{
    static const char *const cases[][3] = {
        {"SELECT max(kind) FROM t", "cherry", "1"},
        {"SELECT kind FROM t WHERE page.size = 10", "apple", "2"},
        {"SELECT max(n) FROM v", "3", "1"},
        {"SELECT count(*) FROM (SELECT DISTINCT * FROM t)", "3", "4"},
        {"SELECT count(*) FROM t a NATURAL JOIN t b", "2", "4 4"},
        {"SELECT list_transform([1], x -> x + page.size) FROM t WHERE kind < 'b'", "[11]", "2"},
        {"SELECT CASE WHEN page.size = 20 THEN kind END FROM t ORDER BY 1 LIMIT 1", "berry", "2"},
        {"SELECT kind FROM t ORDER BY seen DESC LIMIT 1", "cherry", "2"},
        {"SELECT b.kind FROM t a JOIN t b USING (id) WHERE a.id = 2", "berry", "1 2"},
        {"SELECT a.id FROM t a JOIN t b ON a.id = b.id AND a.page.size + length(b.kind) = 25", "2",
         "2 2"},
        {"SELECT a.id FROM t a SEMI JOIN t b ON a.id = b.id AND a.page.size + length(b.kind) = 25",
         "2", "2 2"},
        {"SELECT max(b.kind) FROM t a FULL JOIN t b ON a.id = b.id", "cherry", "1 2"},
        {"SELECT max(b.kind) FROM t a, t b, t c WHERE a.id = b.id AND c.seen = b.seen", "cherry",
         "1 3 1"},
        {"SELECT max(kind) FROM range(3) r (n) LEFT JOIN t ON n = id", "berry", "2"},
        {"SELECT max(kind) FILTER (id < 3) FROM t", "berry", "2"},
    };
    create_events();
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        check(cases[i][0], cases[i][1], "columns", cases[i][2]);
    /* DuckDB exchanges the sides of one of these. */
    const char *on = "ON a.id = b.id AND a.page.size + length(b.kind) = 25";
    assert_string_equal(run_sql("SELECT a.id FROM (FROM t LIMIT 9) a SEMI JOIN t b %s", on), "2");
    assert_string_equal(run_sql("SELECT a.id FROM t a SEMI JOIN (FROM t LIMIT 9) b %s", on), "2");
}

TEST(a_join_is_not_planned_for_fewer_rows_than_it_has)
{
    run_sql(
        "CREATE TABLE t AS SELECT 1 AS id FROM range(8000000); CREATE TABLE u AS SELECT 1 AS k");
    assert_rows("SELECT id FROM t, u GROUP BY id HAVING count(*) > 7999999", "1");
    assert_rows("SELECT id, k FROM (FROM t OFFSET 7999999), u", "1|1");
}

TEST(counting_opens_no_data_file)
{
    create_events();
    for (int i = 0; i < 3; i++) {
        const char *file = run_sql("SELECT file_path FROM t.files ORDER BY 1 LIMIT 1 OFFSET %d", i);
        assert_int_equal(unlink(strchr(file, '/')), 0);
    }
    assert_rows("SELECT count(*) FROM t", "3");
    assert_rows("SELECT count(1) AS n FROM t VERSION AS OF 'main' AS e", "3");
    assert_rows("SELECT count(*) + 1, (SELECT count(*) FROM v) FROM t", "4|3");
    assert_rows("SELECT count(*) FROM t a, t b", "9");
    assert_rows("SELECT count(*) FROM t WHERE false", "0");
    assert_rows("DESCRIBE SELECT count(*) FROM t", "count_star()|BIGINT");
    assert_sql_fails("SELECT count(id) FROM t", ".parquet");
    assert_sql_fails("SET bergy.pruning = false; SELECT count(*) FROM t", ".parquet");
}

TEST(the_clock_is_fixed_for_one_statement)
{
    create_events();
    const char *first = run_sql("SELECT epoch_us(now()) FROM t WHERE seen < now() LIMIT 1");
    assert_rows(bergy_text_format(test_arena, "SELECT epoch_us(now()) > %s", first), "true");
    assert_rows("SELECT now() = current_timestamp, current_date = now()::DATE", "true|true");
}

TEST(metadata_columns_are_left_out_of_stars)
{
    static const char *const cases[][2] = {
        {"SELECT *, _pos FROM t WHERE id = 8", "8|b|1"},
        {"FROM t WHERE _pos = 1", "8|b"},
        {"FROM t SELECT * WHERE \"_POS\" = 1", "8|b"},
        {"SELECT * EXCLUDE (id) FROM t WHERE _pos = 1", "b"},
        {"SELECT * EXCLUDE id FROM t WHERE _pos = 1", "b"},
        {"SELECT b.*, a._spec_id FROM t a JOIN t b ON a._pos < b._pos", "8|b|0"},
        {"SELECT * FROM t a JOIN t b USING (_pos) WHERE a.id = 7", "7|a|7|a"},
        {"SELECT * FROM (SELECT id, _pos FROM t) WHERE id = 7", "7|0"},
        {"SELECT id * 2, count(*) FROM t WHERE _pos = 0 GROUP BY ALL", "14|1"},
        {"SELECT count(*) FROM t JOIN t.files ON _file = file_path", "2"},
        {"SELECT * FROM own WHERE _pos = 'mine'", "mine"},
    };
    run_sql("CREATE TABLE t (id INT, kind STRING); INSERT INTO t VALUES (7, 'a'), (8, 'b');"
            "CREATE TABLE own AS SELECT 'mine' AS _pos");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_rows(cases[i][0], cases[i][1]);
}
