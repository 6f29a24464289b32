#include <string.h>

#include "support/sql.h"

#define LOG "SELECT _change_ordinal, _change_type, k, v FROM "

static const char *head(void)
{
    return run_sql("SELECT snapshot_id FROM t.refs WHERE name = 'main'");
}

static void assert_plan(const char *query, const char *fragment)
{
    const char *plan = run_sql("EXPLAIN %s", query);
    if (!strstr(plan, fragment))
        fail_msg("no \"%s\" in %.200s", fragment, plan);
}

TEST(every_way_of_writing_gives_the_same_log)
{
    static const char *const ways[] = {
        "'format-version' = '1'",
        "'format-version' = '2'",
        "'format-version' = '3'",
        "'bergy.delete.equality' = 'true'",
        ("'format-version' = '3', 'write.delete.mode' = 'copy-on-write', "
         "'write.update.mode' = 'copy-on-write'"),
    };
    for (size_t i = 0; i < BERGY_COUNT(ways); i++) {
        run_sql("DROP TABLE IF EXISTS t; CREATE TABLE t (k INT, v STRING) TBLPROPERTIES (%s);"
                "INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, 'b'), (3, NULL), (4, 'd');"
                "DELETE FROM t WHERE k = 2; UPDATE t SET v = 'c' WHERE k >= 3 AND v IS NULL;"
                "INSERT INTO t VALUES (2, 'b'); DELETE FROM t WHERE k IN (1, 2);"
                "UPDATE t SET v = v WHERE k = 4",
                ways[i]);
        assert_rows(LOG "t.changes ORDER BY ALL",
                    "0|INSERT|1|a\n0|INSERT|1|a\n0|INSERT|2|b\n0|INSERT|3|NULL\n0|INSERT|4|d\n"
                    "1|DELETE|2|b\n2|DELETE|3|NULL\n2|INSERT|3|c\n3|INSERT|2|b\n"
                    "4|DELETE|1|a\n4|DELETE|1|a\n4|DELETE|2|b");
    }
}

TEST(values_that_sql_takes_for_equal_are_a_change)
{
    run_sql(
        "CREATE TABLE t (k INT, d DOUBLE, s STRUCT<f: FLOAT>, m MAP<STRING, INT>, x VARIANT) "
        "TBLPROPERTIES ('format-version' = '3', 'write.update.mode' = 'copy-on-write');"
        "INSERT INTO t SELECT range, 0, {f: 'NaN'}, map{'a': 1}, 1::VARIANT FROM range(4);"
        "UPDATE t SET d = '-0.0'::DOUBLE WHERE k = 1; UPDATE t SET x = '1'::VARIANT WHERE k = 2");
    assert_rows("SELECT _change_ordinal, k, count(*) FROM t.changes WHERE _change_ordinal > 0 "
                "GROUP BY ALL ORDER BY ALL",
                "1|1|2\n2|2|2");
}

TEST(a_range_of_ids_is_a_line_of_descent)
{
    const char *ids[12];
    run_sql("CREATE TABLE t (k INT, v STRING)");
    assert_rows("FROM t.changes", "");
    for (size_t i = 0; i < BERGY_COUNT(ids); i++) {
        run_sql("INSERT INTO t VALUES (%zu, 'x')", i);
        ids[i] = head();
    }
    static const char *const cases[][2] = {
        {"snapshot_id BETWEEN %s AND %s", "[2, 3, 4, 5, 6, 7, 8, 9]"},
        {"snapshot_id NOT BETWEEN %s AND %s", "[0, 1, 10, 11]"},
        {"c._commit_snapshot_id > %s AND (snapshot_id <= (SELECT %s))", "[3, 4, 5, 6, 7, 8, 9]"},
        {"snapshot_id < %s OR snapshot_id >= %s", "[0, 1, 9, 10, 11]"},
        {"snapshot_id = %s AND snapshot_id <> %s", "[2]"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_string_equal(run_sql("SELECT list(k ORDER BY k)::VARCHAR FROM t.changes c WHERE %s",
                                    bergy_text_format(test_arena, cases[i][0], ids[2], ids[9])),
                            cases[i][1]);
    assert_string_equal(run_sql("WITH c AS (FROM \"t$changes\") SELECT count(*) FROM c "
                                "WHERE _commit_snapshot_id >= %s",
                                ids[4]),
                        "8");
    assert_string_equal(run_sql("SELECT * FROM t.changes WHERE snapshot_id = %s", ids[1]),
                        bergy_text_format(test_arena, "1|x|INSERT|1|%s", ids[1]));
    assert_string_equal(run_sql(LOG "table_changes('t', %s, %s) c ORDER BY c.k", ids[2], ids[4]),
                        "0|INSERT|3|x\n1|INSERT|4|x");
    assert_string_equal(run_sql("SELECT k FROM table_changes('T', %s)", ids[10]), "11");
    assert_string_equal(run_sql("SELECT k FROM table_changes('t', NULL, %s)", ids[0]), "0");
    assert_string_equal(run_sql("SELECT count(*) FROM t.changes VERSION AS OF %s", ids[2]), "3");
    assert_plan(bergy_text_format(test_arena, "FROM t.changes WHERE snapshot_id BETWEEN %s AND %s",
                                  ids[2], ids[9]),
                "comparisons 8 (4 skipped), manifests 8, data files 8");

    assert_sql_fails(
        bergy_text_format(test_arena, "FROM table_changes('t', %s, %s)", ids[4], ids[2]),
        "is not an ancestor");
    assert_sql_fails("FROM t.changes WHERE snapshot_id > 7", "snapshot 7");
    assert_sql_fails("FROM t.changes WHERE 7 <= snapshot_id", "the column must come first");
    assert_sql_fails("FROM table_changes('t')", "table_changes takes");
    assert_sql_fails("FROM table_changes('u', NULL)", "does not exist");
}

TEST(a_range_of_snapshots_is_refused_where_it_would_compare_numbers)
{
    static const char *const refused[] = {
        "FROM v WHERE _commit_snapshot_id > 7",
        "FROM v WHERE 7 <= v._commit_snapshot_id",
        "FROM nested WHERE at_id NOT BETWEEN 1 AND 2",
        "FROM (SELECT snapshot_id AS s FROM t.changes) WHERE s < 7",
        "FROM (SELECT s u FROM (SELECT k, _commit_snapshot_id s FROM t.changes)) WHERE u >= 7",
        "FROM (SELECT * RENAME (_commit_snapshot_id AS s) FROM t.changes) WHERE s > 7",
    };
    run_sql("CREATE TABLE t AS SELECT 1 AS k; CREATE VIEW v AS SELECT * FROM t.changes;"
            "CREATE VIEW nested AS SELECT k, _commit_snapshot_id AS at_id FROM v");
    for (size_t i = 0; i < BERGY_COUNT(refused); i++)
        assert_sql_fails(refused[i], "holds snapshot ids");
    assert_rows("SELECT k FROM nested WHERE at_id <> 7 AND k > 0 AND 7 <> at_id", "1");
    assert_rows("SELECT k FROM v WHERE _commit_snapshot_id = (SELECT snapshot_id FROM t.refs)",
                "1");
}

TEST(a_change_reads_only_what_it_touched)
{
    run_sql("CREATE TABLE t (k INT, p INT) PARTITIONED BY (p)");
    for (int p = 0; p < 6; p++)
        run_sql("INSERT INTO t SELECT range, %d FROM range(10)", p);
    run_sql("DELETE FROM t WHERE p = 3 AND k = 5");
    assert_plan("FROM t.changes WHERE _change_ordinal = 6",
                "comparisons 1 (6 skipped), manifests 2, data files 1");
}

TEST(a_tables_own_columns_keep_their_names)
{
    run_sql(
        "CREATE TABLE t AS SELECT 5 AS snapshot_id; CREATE TABLE u AS SELECT 1 AS _change_type");
    assert_rows("SELECT snapshot_id FROM t.changes WHERE snapshot_id > 4", "5");
    assert_sql_fails("FROM u.changes", "has a column \"_change_type\"");
}
