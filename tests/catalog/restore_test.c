/* REVERT COMMIT, UNDROP TABLE and CLONE. */
#include <string.h>
#include <unistd.h>

#include "support/catalog.h"
#include "support/sql.h"

#define ROWS(table) "SELECT string_agg(a, '' ORDER BY a) FROM " table

static const char *commit(const char *sql)
{
    run_sql("%s", sql);
    return bergy_text_slice(test_arena, run_sql("SHOW LOG LIMIT 1"), 32);
}

static const char *reverting(const char *id)
{
    return bergy_text_format(test_arena, "REVERT COMMIT %s", id);
}

TEST(reverting_every_commit_in_turn_passes_through_every_earlier_state)
{
    static const char *const steps[] = {
        "CREATE TABLE t WITH (format_version = 3) AS SELECT 1 AS a",
        "INSERT INTO t VALUES (2), (3)",
        "DELETE FROM t WHERE a = 2",
        "ALTER TABLE t ADD COLUMN b INT",
        "ALTER TABLE t ADD PARTITION FIELD b",
        "ALTER TABLE t WRITE ORDERED BY b",
        "ALTER TABLE t SET TBLPROPERTIES ('k' = 'v')",
        "ALTER TABLE t CREATE TAG g",
        "CREATE SCHEMA s",
        "BEGIN; UPDATE t SET b = 5; ALTER TABLE t RENAME TO s.u; CREATE VIEW v AS FROM s.u; COMMIT",
        "ALTER SCHEMA s RENAME TO r",
        "CREATE OR REPLACE TABLE r.u AS SELECT 'x' AS c",
        "DROP SCHEMA r CASCADE",
    };
    const char *ids[BERGY_COUNT(steps)];
    for (size_t i = 0; i < BERGY_COUNT(steps); i++) {
        run_sql("CREATE TAG before%zu", i);
        ids[i] = commit(steps[i]);
    }
    for (size_t i = BERGY_COUNT(steps); i-- > 0;) {
        run_sql("%s", reverting(ids[i]));
        const char *left = run_sql("SHOW DIFF before%zu", i);
        if (*left && (!strstr(left, "|history|") || strchr(left, '\n')))
            fail_msg("after reverting %s: %s", steps[i], left);
        if (i == 2)
            assert_rows(ROWS("t"), "123");
    }
    assert_rows("SHOW TABLES", "");
}

TEST(a_revert_hands_out_no_id_twice)
{
    run_sql("CREATE TABLE t WITH (format_version = 3) AS SELECT 1 AS a");
    const char *added = commit("ALTER TABLE t ADD COLUMN b INT");
    run_sql("%s", reverting(commit("INSERT INTO t VALUES (2, 2)")));
    run_sql("%s; ALTER TABLE t ADD COLUMN c INT; INSERT INTO t VALUES (3, 3)", reverting(added));
    assert_rows("SELECT a, _row_id FROM t ORDER BY a", "1|0\n3|2");
    assert_rows("SELECT max(list_max(map_keys(value_counts))) FROM t.files", "3");
}

TEST(a_revert_that_would_undo_later_work_changes_nothing)
{
    const char *created = commit("CREATE TABLE t AS SELECT 1 AS a");
    const char *widened = commit("ALTER TABLE t ALTER COLUMN a TYPE BIGINT");
    const char *noted = commit("ALTER TABLE t SET TBLPROPERTIES ('k' = 'v')");
    const char *inserted = commit("INSERT INTO t VALUES (2)");
    const char *last = commit("INSERT INTO t VALUES (3); CREATE BRANCH side");
    assert_sql_fails(reverting(created), "a later commit changed its rows");
    assert_sql_fails(reverting(widened), "a later commit changed its rows");
    assert_sql_fails(reverting(inserted), "a later commit changed its rows");
    assert_sql_fails("INSERT INTO \"t@side\" VALUES (4); REVERT COMMIT side", "not in the history");
    assert_string_equal(commit("SELECT 1"), last);
    run_sql("%s", reverting(noted));
    assert_null(strstr(run_sql("SHOW TBLPROPERTIES t"), "k|v"));
    assert_sql_fails(reverting(commit("ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')")),
                     "cannot be lowered");
    assert_rows(ROWS("t"), "123");
}

TEST(undrop_brings_back_the_last_table_of_that_name_and_never_a_stale_state)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a; DROP TABLE t; CREATE TABLE t AS SELECT 2 AS a");
    assert_sql_fails("UNDROP TABLE t", "already exists; rename it first");
    assert_rows("DROP TABLE t; UNDROP TABLE T;" ROWS("t"), "2");
    run_sql("ALTER TABLE t RENAME TO u; INSERT INTO u VALUES (3); DROP TABLE u");
    assert_rows("UNDROP TABLE t;" ROWS("t") "; UNDROP TABLE u;" ROWS("u"), "1\n23");
    assert_sql_fails("ALTER TABLE t RENAME TO w; UNDROP TABLE t", "no table \"default.t\" was");
    assert_sql_fails("BEGIN; INSERT INTO u VALUES (4); DROP TABLE u; UNDROP TABLE u", "ROLLBACK");
}

TEST(a_table_whose_files_are_gone_does_not_come_back)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a");
    const char *list = run_sql("SELECT manifest_list FROM t.snapshots");
    assert_int_equal(unlink(strstr(list, test_lake())), 0);
    assert_sql_fails("CREATE TABLE c CLONE t", "its files are gone");
    assert_sql_fails("DROP TABLE t; UNDROP TABLE t", "its files are gone");
}

TEST(a_clone_of_any_version_writes_one_file_and_then_goes_its_own_way)
{
    const char *warehouse = bergy_text_format(test_arena, "%s/warehouse", test_lake());
    for (int version = 1; version <= 3; version++) {
        run_sql("CREATE TABLE t (x INT, a INT) WITH (format_version = %d); ALTER TABLE t DROP "
                "COLUMN x; INSERT INTO t VALUES (1), (2), (3); ALTER TABLE t ADD PARTITION FIELD a;"
                "INSERT INTO t VALUES (4); DELETE FROM t WHERE a = 1",
                version);
        int files = test_count_files(warehouse);
        run_sql("CREATE TABLE c CLONE t");
        assert_int_equal(test_count_files(warehouse), files + 1);
        run_sql("DELETE FROM c WHERE a = 2; INSERT INTO c VALUES (5); INSERT INTO t VALUES (6)");
        assert_rows(ROWS("c") ";" ROWS("t"), "345\n2346");
        assert_rows("SELECT count(*) FROM c.files WHERE file_path LIKE '%/c-%/a=5/%'", "1");
        if (version == 3)
            assert_rows("SELECT count(DISTINCT _row_id) FROM c", "3");
        assert_non_null(strstr(run_sql("SHOW TBLPROPERTIES c"), "gc.enabled|false"));
        run_sql("DROP TABLE t; DROP TABLE c");
    }
}

TEST(a_clone_of_a_past_state_has_the_layout_of_that_time)
{
    run_sql(
        "CREATE TABLE t AS SELECT 1 AS a; ALTER TABLE t CREATE TAG old; CREATE TAG then;"
        "ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t ADD PARTITION FIELD b;"
        "ALTER TABLE t WRITE ORDERED BY b; INSERT INTO t VALUES (2, 2); CREATE BRANCH etl;"
        "CREATE TABLE c CLONE t VERSION AS OF 'old'; INSERT INTO c VALUES (7);"
        "CREATE TABLE \"d@etl\" CLONE \"t@then\"; CREATE TABLE e CLONE t AT (TIMESTAMP => "
        "now()); CREATE TABLE bare (a INT); CREATE TABLE f CLONE bare; CREATE VIEW v AS FROM t");
    assert_rows("FROM c ORDER BY a; FROM \"d@etl\"; FROM f;" ROWS("e"), "1\n7\n1\n12");
    assert_sql_fails("CREATE TABLE g CLONE t WHERE a = 1", "found \"WHERE\"");
    assert_sql_fails("CREATE TABLE g CLONE t VERSION AS OF 'old' LIMIT 1", "found \"LIMIT\"");
    assert_sql_fails("CREATE TABLE g CLONE v", "only a table");
    assert_sql_fails("CREATE OR REPLACE TABLE c CLONE t", "drop that first");
    assert_sql_fails("BEGIN; INSERT INTO c VALUES (8); CREATE TABLE g CLONE c", "has changed");
}
