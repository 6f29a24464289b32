#include "support/sql.h"

#define REFS                                                                                     \
    "SELECT name, type, max_reference_age_in_ms, min_snapshots_to_keep, max_snapshot_age_in_ms " \
    "FROM t.refs WHERE name <> 'main' ORDER BY 1"

TEST(refs_keep_the_retention_that_a_replacement_leaves_out)
{
    const char *first =
        run_sql("CREATE TABLE t AS SELECT 1 AS id; SELECT snapshot_id FROM t.snapshots");
    run_sql(
        "INSERT INTO t VALUES (2);"
        "ALTER TABLE t CREATE BRANCH b RETAIN 2 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS 4 HOURS;"
        "ALTER TABLE t CREATE OR REPLACE BRANCH c WITH SNAPSHOT RETENTION 1 MINUTES;"
        "ALTER TABLE t CREATE TAG `it's-1` AS OF VERSION %s RETAIN 1 HOURS",
        first);
    assert_rows(REFS, "b|BRANCH|172800000|3|14400000\nc|BRANCH|NULL|NULL|60000\n"
                      "it's-1|TAG|3600000|NULL|NULL");
    assert_rows("SELECT sum(id) FROM t VERSION AS OF 'it''s-1'", "1");

    run_sql("ALTER TABLE t REPLACE BRANCH b AS OF VERSION %s WITH SNAPSHOT RETENTION 5 SNAPSHOTS;"
            "INSERT INTO t.branch_b VALUES (10); ALTER TABLE t DROP BRANCH c;"
            "ALTER TABLE t CREATE OR REPLACE TAG `it's-1`",
            first);
    test_reopen();
    assert_rows(REFS, "b|BRANCH|172800000|5|14400000\nit's-1|TAG|3600000|NULL|NULL");
    assert_rows("SELECT sum(id) FROM t.branch_b; SELECT sum(id) FROM t.\"tag_it's-1\"", "11\n3");
    run_sql("ALTER TABLE t CREATE BRANCH IF NOT EXISTS b");
    assert_string_equal(test_sql_message(), "branch b already exists");
    assert_rows("ALTER TABLE t DROP TAG IF EXISTS c; SELECT sum(id) FROM t.branch_b", "11");
}

TEST(a_branch_of_an_empty_table_leaves_main_empty)
{
    run_sql("CREATE TABLE t (id INT)");
    assert_sql_fails("ALTER TABLE t CREATE TAG a", "has no snapshot");
    run_sql("ALTER TABLE t CREATE BRANCH b RETAIN 1 MINUTES; INSERT INTO t.branch_b VALUES (1)");
    assert_rows(REFS, "b|BRANCH|60000|NULL|NULL");
    assert_rows("SELECT count(*) FROM t; SELECT count(*) FROM t.history; FROM t.branch_b",
                "0\n0\n1");
    assert_rows("SELECT 1 FROM t.refs WHERE name = 'main'", "");
    run_sql("CALL fast_forward('t', 'main', 'b')");
    assert_rows("FROM t", "1");
}

TEST(a_bad_clause_changes_nothing)
{
    static const char *const cases[][2] = {
        {"CREATE BRANCH b", "already exists"},
        {"CREATE BRANCH IF NOT EXISTS g", "is a tag, not a branch"},
        {"CREATE OR REPLACE TAG main", "is a branch, not a tag"},
        {"REPLACE BRANCH absent", "\"absent\""},
        {"DROP TAG absent", "\"absent\""},
        {"DROP TAG b", "is a branch, not a tag"},
        {"DROP BRANCH main", "cannot be dropped"},
        {"CREATE TAG x AS OF VERSION 12", "snapshot 12"},
        {"CREATE TAG x AS OF VERSION -1", "snapshot -1"},
        {"CREATE TAG x RETAIN 0 DAYS", "must be from 1"},
        {"CREATE TAG x RETAIN 9223372036854775807 DAYS", "must be from 1"},
        {"CREATE TAG x RETAIN 1 YEARS", "DAYS, HOURS or MINUTES"},
        {"CREATE TAG x WITH SNAPSHOT RETENTION 1 DAYS", "only a branch"},
        {"CREATE INDEX x", "BRANCH or TAG"},
    };
    run_sql("CREATE TABLE t AS SELECT 1 AS id; ALTER TABLE t CREATE BRANCH b;"
            "ALTER TABLE t CREATE TAG g");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(bergy_text_format(test_arena, "ALTER TABLE t %s", cases[i][0]),
                         cases[i][1]);
    assert_rows(REFS, "b|BRANCH|NULL|NULL|NULL\ng|TAG|NULL|NULL|NULL");
}

TEST(fast_forward_only_goes_ahead)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS id; ALTER TABLE t CREATE BRANCH b;"
            "ALTER TABLE t CREATE TAG g; INSERT INTO t.branch_b VALUES (2)");
    const char *old = run_sql("SELECT snapshot_id FROM t.refs WHERE name = 'main'");
    const char *head = run_sql("SELECT snapshot_id FROM t.refs WHERE name = 'b'");
    assert_rows("CALL fast_forward('t', 'main', 'b')",
                bergy_text_format(test_arena, "main|%s|%s", old, head));
    assert_rows("CALL fast_forward('t', 'new', 'g')",
                bergy_text_format(test_arena, "new|NULL|%s", old));
    assert_sql_fails("CALL fast_forward('t', 'g', 'b')", "is a tag");
    assert_sql_fails("CALL fast_forward('t', 'main', 'g')", "not an ancestor");
    run_sql("INSERT INTO t VALUES (4); INSERT INTO t.branch_b VALUES (8)");
    assert_sql_fails("CALL fast_forward('t', 'main', 'b')", "not an ancestor");
    assert_rows("SELECT sum(id) FROM t", "7");
}
