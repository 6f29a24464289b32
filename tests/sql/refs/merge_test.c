#include <string.h>

#include "support/sql.h"

#define MERGE "MERGE BRANCH b INTO main"
#define ROWS "FROM t ORDER BY ALL"

/* Make the table `t` and the branch `b`, and run statements on that and then on main. */
static void diverge(int version, const char *source, const char *target)
{
    run_sql("CREATE TABLE t (k INT, v STRING) TBLPROPERTIES ('format-version' = '%d');"
            "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');"
            "CREATE BRANCH b; USE REFERENCE b; %s; USE REFERENCE main; %s",
            version, source, target);
}

static void reset(void)
{
    run_sql("DROP BRANCH b; DROP TABLE IF EXISTS t; DROP TABLE IF EXISTS u");
}

TEST(conflicts_name_their_cause_and_change_nothing)
{
#define ALTER "ALTER TABLE t "
#define BY_KEY ALTER "SET TBLPROPERTIES ('bergy.delete.equality' = 'true');"
    static const struct {
        const char *one;
        const char *other;
        const char *cause;
    } cases[] = {
        {"UPDATE t SET v = 'x' WHERE k = 1", "DELETE FROM t WHERE k = 1", "a row was changed"},
        {"TRUNCATE t", "DELETE FROM t WHERE k = 1", "removed or rewrote rows"},
        {"DROP TABLE t", "INSERT INTO t VALUES (4, 'd')", "dropped on the"},
        {"DROP TABLE t", ALTER "RENAME TO u", "dropped on the"},
        {ALTER "RENAME TO u", ALTER "RENAME TO u; ALTER TABLE u RENAME TO w", "different names"},
        {"CREATE TABLE u (a INT)", "CREATE TABLE u (a INT)", "another table of that name"},
        {ALTER "ADD COLUMN x INT", ALTER "ADD COLUMN y INT", "field id 3"},
        {ALTER "ADD COLUMN x INT; INSERT INTO t VALUES (4, 'd', 9);" ALTER "DROP COLUMN x",
         ALTER "ADD COLUMN x INT", "field id 3"},
        {ALTER "RENAME COLUMN v TO x", ALTER "DROP COLUMN v", "column \"v\" was changed"},
        {ALTER "RENAME COLUMN v TO x", ALTER "RENAME COLUMN k TO x", "do not fit together"},
        {ALTER "ADD PARTITION FIELD k", ALTER "ADD PARTITION FIELD v", "different partition specs"},
        {ALTER "SET TBLPROPERTIES ('p' = '1')", ALTER "SET TBLPROPERTIES ('p' = '2')", "\"p\""},
        {"CREATE OR REPLACE TABLE t (k INT, v STRING, x INT NOT NULL)",
         "INSERT INTO t VALUES (4, NULL)", "may not fit"},
        {"CREATE OR REPLACE TABLE t (k INT, v INT)", "INSERT INTO t VALUES (4, 'd')", "replaced"},
        {BY_KEY "DELETE FROM t WHERE k IN (2, 4)", "INSERT INTO t VALUES (4, 'd')", "equality"},
        {ALTER "CREATE TAG g", "INSERT INTO t VALUES (4, 'd');" ALTER "CREATE TAG g", "tag \"g\""},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        diverge(2, cases[i].one, cases[i].other);
        const char *refs = run_sql("LIST REFERENCES");
        assert_sql_fails(MERGE, cases[i].cause);
        assert_sql_fails("MERGE BRANCH main INTO b", cases[i].cause);
        assert_rows("LIST REFERENCES", refs);
        reset();
    }
}

TEST(definitions_merge_with_the_other_sides_rows)
{
    diverge(2,
            ALTER "ADD COLUMN x INT;" ALTER
                  "ADD PARTITION FIELD k; INSERT INTO t VALUES (4, 'd', 9);" ALTER
                  "SET TBLPROPERTIES ('p' = '1', 'format-version' = '3');" ALTER "RENAME TO u",
            ALTER "RENAME COLUMN v TO w;" ALTER "ALTER COLUMN k TYPE BIGINT;" ALTER
                  "SET TBLPROPERTIES ('q' = '2'); DELETE FROM t WHERE k = 1");
    run_sql(MERGE);
    assert_rows("SELECT k, w, x FROM u ORDER BY k", "2|b|NULL\n3|c|NULL\n4|d|9");
    assert_rows("SELECT w FROM u WHERE k = 4", "d");
    assert_rows("SELECT count(DISTINCT _row_id) FROM u", "3");
    assert_rows("SHOW TBLPROPERTIES u ('p'); SHOW TBLPROPERTIES u ('q')", "p|1\nq|2");
}

TEST(the_log_gains_one_entry_at_the_time_of_the_merge)
{
    static const char *const targets[] = {"SELECT 1", "INSERT INTO t VALUES (6, 'f')"};
    for (size_t i = 0; i < BERGY_COUNT(targets); i++) {
        diverge(2, "INSERT INTO t VALUES (4, 'd'); INSERT INTO t VALUES (5, 'e')", targets[i]);
        run_sql(MERGE);
        assert_rows("SELECT count(*) FROM t.history", i ? "3" : "2");
        assert_rows("SELECT DISTINCT operation FROM t.snapshots", "append");
        assert_rows("SELECT (SELECT max(made_current_at) FROM t.history) > "
                    "(SELECT max(made_current_at) FROM \"t@b\".history)",
                    "true");
        reset();
    }
}

TEST(a_dry_run_lists_outcomes_and_sides_can_be_taken)
{
    diverge(2, "UPDATE t SET v = 's'; CREATE TABLE u AS SELECT 1 a; CREATE VIEW w AS FROM u",
            "DELETE FROM t WHERE k = 1; CREATE TABLE u AS SELECT 2 a");
    const char *refs = run_sql("LIST REFERENCES");
    const char *rows = run_sql(MERGE " ON CONFLICT (t) TAKE SOURCE DRY RUN");
    assert_non_null(strstr(rows, "default.t|table|take source|one side removed"));
    assert_non_null(strstr(rows, "default.u|table|conflict|the target has another"));
    assert_non_null(strstr(rows, "default.w|view|create|NULL"));
    run_sql(MERGE " ON CONFLICT TAKE SOURCE DRY RUN");
    assert_sql_fails(MERGE, "2 conflicts");
    assert_sql_fails(MERGE " ON CONFLICT (tt) TAKE SOURCE", "nothing called \"default.tt\"");
    assert_rows("LIST REFERENCES", refs);

    run_sql("CREATE BRANCH c;" MERGE " ON CONFLICT (T) TAKE TARGET ON CONFLICT TAKE SOURCE");
    assert_rows(ROWS "; FROM w", "2|b\n3|c\n1");
    run_sql("MERGE BRANCH b INTO c ON CONFLICT (t) TAKE SOURCE ON CONFLICT (u) TAKE TARGET");
    assert_rows("USE REFERENCE c;" ROWS "; FROM w", "1|s\n2|s\n3|s\n2");
}

TEST(a_column_that_lost_a_conflict_is_never_read_as_the_winner)
{
    diverge(2, ALTER "ADD COLUMN x INT", ALTER "ADD COLUMN y INT");
    run_sql(MERGE " ON CONFLICT TAKE TARGET; INSERT INTO \"t@b\" VALUES (4, 'd', 9)");
    assert_sql_fails(MERGE, "never had the columns");
    run_sql(MERGE " ON CONFLICT TAKE SOURCE");
    assert_rows("SELECT sum(x) FROM t", "9");
}

TEST(a_rollback_on_the_source_brings_rows_back)
{
    for (int version = 2; version <= 3; version++) {
        diverge(version, "UPDATE t SET v = 'x' WHERE k = 1", "INSERT INTO t VALUES (4, 'd')");
        run_sql(MERGE "; DELETE FROM t WHERE k = 2; USE REFERENCE b;"
                      "CALL system.rollback_to_snapshot('t', (SELECT min_by(snapshot_id, "
                      "committed_at) FROM t.snapshots)); USE REFERENCE main;" MERGE);
        assert_rows(ROWS, "1|a\n3|c\n4|d");
        assert_rows("SELECT _row_id FROM t WHERE k < 4 ORDER BY k",
                    version == 3 ? "0\n2" : "NULL\nNULL");
        reset();
    }
}

TEST(a_copy_of_many_row_groups_keeps_its_positions)
{
    diverge(3,
            "INSERT INTO t SELECT range + 10, 'n' FROM range(130000); UPDATE t SET v = 'u' WHERE k "
            ">= 10",
            "INSERT INTO t VALUES (4, 'd')");
    run_sql(MERGE "; DELETE FROM \"t@b\" WHERE k %% 1000 = 999; DELETE FROM t WHERE k = 77;" MERGE);
    assert_rows("SELECT count(*) > 0 FROM t.files WHERE file_path LIKE '%.copy.parquet'", "true");
    assert_rows(
        "SELECT count(*), count(DISTINCT _row_id), count_if(k % 1000 = 999 OR k = 77) FROM t",
        "129873|129873|0");
}

TEST(a_tables_own_refs_come_along)
{
    diverge(3, "INSERT INTO t VALUES (4, 'd');" ALTER "CREATE BRANCH audit",
            "INSERT INTO t VALUES (5, 'e')");
    run_sql(MERGE "; INSERT INTO t.branch_audit VALUES (6, 'f')");
    assert_rows("SELECT list(k ORDER BY k), count(DISTINCT _row_id) FROM t.branch_audit",
                "[1,2,3,4,6]|5");
    run_sql("USE REFERENCE b;" ALTER "DROP BRANCH audit");
    assert_sql_fails(MERGE, "\"audit\" was changed on both sides");
}

TEST(a_table_that_only_a_merge_changed_can_be_dropped)
{
    diverge(2, "DELETE FROM t WHERE k = 1", "SELECT 1");
    run_sql(MERGE "; USE REFERENCE b; DROP TABLE t; MERGE BRANCH; USE REFERENCE main");
    assert_rows("SHOW TABLES", "");
    run_sql(MERGE);
    assert_string_equal(test_sql_message(), "\"main\" already has all of \"b\"");
}

TEST(namespaces_that_both_sides_made_are_one)
{
    run_sql(
        "CREATE BRANCH b; CREATE SCHEMA n; CREATE TABLE n.x (a INT); CREATE TABLE x (a INT);"
        "USE REFERENCE b; CREATE SCHEMA n; CREATE TABLE n.y (a INT); CREATE TABLE y (a INT);" MERGE
        "; COMMENT ON SCHEMA n IS 'hi';" MERGE "; MERGE BRANCH main INTO b");
    assert_rows("FROM x, y, n.x p, n.y q; USE REFERENCE main; FROM x, y, n.x p, n.y q", "");
    assert_non_null(strstr(run_sql("SHOW CREATE SCHEMA n; USE REFERENCE b"), "'hi'"));
    run_sql("DROP SCHEMA n CASCADE; USE REFERENCE main; CREATE TABLE n.z (a INT)");
    assert_sql_fails(MERGE, "needs namespace \"n\"");
}

TEST(a_stream_is_never_consumed_twice)
{
#define CONSUME "INSERT INTO u SELECT k FROM s"
    run_sql("CREATE TABLE t (k INT); CREATE TABLE u (k INT); CREATE STREAM s ON TABLE t;"
            "INSERT INTO t VALUES (1); CREATE BRANCH b; CREATE BRANCH c; CREATE BRANCH d;"
            "USE REFERENCE c;" CONSUME "; USE REFERENCE d; INSERT INTO t VALUES (3);"
            "USE REFERENCE b; INSERT INTO t VALUES (2);" CONSUME "; USE REFERENCE main");
    assert_sql_fails("MERGE BRANCH b INTO c", "consumed on both sides");
    assert_sql_fails("MERGE BRANCH b INTO d", "its table changed on both sides");
    run_sql(MERGE "; INSERT INTO t VALUES (4);" CONSUME);
    assert_rows("FROM u ORDER BY k", "1\n2\n4");
}

TEST(wrong_calls_are_refused)
{
    diverge(2, "DELETE FROM t WHERE k = 1", "CREATE TAG g");
    assert_sql_fails("MERGE BRANCH b INTO g", "which is a tag");
    assert_sql_fails("MERGE BRANCH nowhere", "nowhere");
    assert_sql_fails(MERGE " ON CONFLICT TAKE BOTH", "TAKE SOURCE or TAKE TARGET");
    assert_sql_fails("BEGIN;" MERGE, "inside a transaction");
}
