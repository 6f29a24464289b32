#include <string.h>

#include "base/system.h"
#include "support/sql.h"

#define CHANGES "SELECT k, v, _change_type FROM s ORDER BY ALL"
#define CONSUME "INSERT INTO sink SELECT k FROM s"

static void start(const char *properties, const char *options)
{
    run_sql("CREATE TABLE t (k INT NOT NULL, v STRING) TBLPROPERTIES (%s);"
            "CREATE TABLE sink (k INT); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');"
            "CREATE STREAM s ON TABLE t %s",
            properties, options);
}

#define V2 "'format-version' = '2'"

TEST(row_ids_pair_updates_without_a_key)
{
    start("'format-version' = '3', 'write.update.mode' = 'copy-on-write'", "");
    run_sql("UPDATE t SET k = k + 10 WHERE k = 1; DELETE FROM t WHERE k = 2;"
            "INSERT INTO t VALUES (2, 'z')");
    assert_rows(CHANGES, "1|a|UPDATE_BEFORE\n2|b|DELETE\n2|z|INSERT\n11|a|UPDATE_AFTER");

    /* An overwrite gives every row a new id. */
    assert_rows(CONSUME "; INSERT OVERWRITE t FROM t;" CHANGES, "");
}

TEST(identifier_fields_pair_updates_across_an_upgrade)
{
    start(V2, "");
    run_sql("UPDATE t SET v = 'z' WHERE k = 1");
    assert_rows(CHANGES, "1|a|DELETE\n1|z|INSERT");
    run_sql("ALTER TABLE t SET IDENTIFIER FIELDS k;"
            "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3'); DELETE FROM t WHERE k = 2");
    assert_rows(CHANGES, "1|a|UPDATE_BEFORE\n1|z|UPDATE_AFTER\n2|b|DELETE");
}

TEST(an_append_only_stream_has_every_insert)
{
    start("'format-version' = '3'", "APPEND_ONLY = TRUE");
    run_sql("UPDATE t SET v = 'z'; INSERT INTO t VALUES (4, 'd'); TRUNCATE TABLE t;"
            "INSERT INTO t VALUES (1, 'a');"
            "MERGE INTO t USING (VALUES (1), (5)) n(k) ON t.k = n.k "
            "WHEN MATCHED THEN UPDATE SET v = 'y' WHEN NOT MATCHED THEN INSERT VALUES (n.k, 'e')");
    assert_rows(CHANGES, "1|a|INSERT\n4|d|INSERT\n5|e|INSERT");
    run_sql(CONSUME "; DELETE FROM t WHERE k = 5");
    assert_rows("SELECT stream_has_data('s')", "false");
    const char *first = run_sql("SELECT snapshot_id FROM t.snapshots WHERE parent_id IS NULL");
    run_sql("CALL system.rollback_to_snapshot('t', %s); INSERT INTO t VALUES (6, 'f')", first);
    assert_rows(CHANGES, "6|f|INSERT");
}

TEST(a_write_that_starts_with_a_with_clause_consumes_it)
{
    static const char *const writes[] = {
        "INSERT INTO sink FROM c",
        "INSERT OVERWRITE sink FROM c",
        "UPDATE sink SET k = (SELECT max(k) FROM c)",
        "MERGE INTO sink USING c ON sink.k = c.k WHEN NOT MATCHED THEN INSERT VALUES (c.k)",
        "DELETE FROM sink WHERE k IN (FROM c)",
    };
    start(V2, "");
    for (size_t i = 0; i < BERGY_COUNT(writes); i++) {
        run_sql("INSERT INTO t VALUES (4, 'd'); WITH c AS (FROM s) FROM c");
        assert_rows("SELECT count(*) FROM s", "1");
        run_sql("WITH c AS (SELECT k FROM s) %s", writes[i]);
        assert_rows("SELECT count(*) FROM s", "0");
    }
}

TEST(initial_rows_come_once)
{
    start(V2, "APPEND_ONLY = TRUE SHOW_INITIAL_ROWS = TRUE");
    run_sql("DELETE FROM t WHERE k = 2");
    assert_rows(CHANGES, "1|a|INSERT\n3|c|INSERT");
    run_sql(CONSUME "; INSERT INTO t VALUES (4, 'd'); DELETE FROM t WHERE k = 4");
    assert_rows(CHANGES, "4|d|INSERT");
}

TEST(only_a_write_consumes)
{
    static const char *const writes[] = {
        "INSERT INTO sink SELECT k FROM w WHERE false",
        "INSERT OVERWRITE sink SELECT k FROM s",
        "UPDATE sink SET k = (SELECT max(k) FROM s)",
        "DELETE FROM sink WHERE k IN (SELECT k FROM s)",
        "MERGE INTO sink USING s ON sink.k = s.k WHEN NOT MATCHED THEN INSERT VALUES (s.k)",
        "CREATE TABLE copied AS FROM s",
    };
    start(V2, "");
    for (size_t i = 0; i < BERGY_COUNT(writes); i++) {
        run_sql("INSERT INTO t VALUES (9, 'x'); CREATE OR REPLACE VIEW w AS FROM s;"
                "CREATE OR REPLACE TABLE shape AS FROM s WITH NO DATA");
        assert_sql_fails("INSERT INTO sink SELECT v FROM s", "x");
        assert_rows("SELECT stream_has_data('s'), count(*) FROM s", "true|1");
        run_sql("%s", writes[i]);
        assert_rows("SELECT stream_has_data('s'), count(*) FROM s", "false|0");
    }
}

TEST(a_transaction_reads_the_same_changes_throughout)
{
    start(V2, "");
    run_sql("INSERT INTO t VALUES (4, 'd'); BEGIN;" CONSUME
            "; INSERT INTO t VALUES (5, 'e');" CONSUME "; COMMIT");
    assert_rows("FROM sink", "4\n4");
    assert_rows(CHANGES, "5|e|INSERT");
}

TEST(of_two_consumers_one_loses)
{
    const char *rows;
    start(V2, "");
    bergy_session *other = test_open_session(test_catalog());
    run_sql("INSERT INTO t VALUES (4, 'd'); BEGIN;" CONSUME);
    assert_ok(test_sql_in(&rows, other, CONSUME, test_err));
    assert_sql_fails("COMMIT", "consumed stream \"default.s\"");

    /* A writer of the table is no rival. */
    run_sql("INSERT INTO t VALUES (5, 'e'); BEGIN;" CONSUME);
    assert_ok(test_sql_in(&rows, other, "INSERT INTO t VALUES (6, 'f')", test_err));
    assert_rows("COMMIT; FROM sink ORDER BY k", "4\n5");
    assert_rows(CHANGES, "6|f|INSERT");
}

TEST(each_catalog_branch_has_its_own_offset)
{
    start(V2, "");
    run_sql("INSERT INTO t VALUES (4, 'd'); CREATE BRANCH dev;"
            "INSERT INTO \"t@dev\" VALUES (5, 'e')");
    assert_sql_fails("INSERT INTO \"sink@dev\" SELECT k FROM s", "a write to its own branch");
    run_sql("INSERT INTO \"sink@dev\" SELECT k FROM \"s@dev\";"
            "INSERT INTO \"sink@dev\" SELECT max(k) FROM table_changes('t', NULL)");
    assert_rows("FROM \"sink@dev\" ORDER BY k", "4\n4\n5");
    assert_rows("SELECT stream_has_data('s'), stream_has_data('\"s@dev\"')", "true|false");
}

TEST(unread_changes_make_it_stale)
{
    start(V2, "MAX_AGE_MS = 1");
    bergy_clock_sleep_us(3000);
    assert_rows(CHANGES, "");
    run_sql("INSERT INTO t VALUES (4, 'd')");
    bergy_clock_sleep_us(3000);
    assert_sql_fails(CONSUME, "stream \"default.s\" is stale");
    assert_non_null(strstr(run_sql("SHOW STREAMS"), "|NULL|true|"));
    assert_rows("CREATE OR REPLACE STREAM s ON TABLE t;" CHANGES, "");
}

TEST(it_follows_its_table_and_shares_its_names)
{
    start(V2, "");
    run_sql("CREATE SCHEMA a; CREATE STREAM a.s ON TABLE t SHOW_INITIAL_ROWS = TRUE;"
            "ALTER TABLE t RENAME TO u; ALTER TABLE u ADD COLUMN n INT; ALTER SCHEMA a RENAME TO b;"
            "INSERT INTO u VALUES (4, 'd', 7); CREATE STREAM IF NOT EXISTS s ON TABLE u");
    test_reopen();
    assert_rows("FROM s", "4|d|7|INSERT");
    assert_rows("SHOW STREAMS IN b", "s|default.u|false|NULL|true|false|NULL");
    assert_rows("SHOW STREAMS LIKE 'x%'; SHOW TABLES", "sink\nu");
    assert_sql_fails("CREATE TABLE S (k INT)", "stream \"default.s\" already exists");
    assert_sql_fails("CREATE OR REPLACE TABLE s (k INT)", "stream");
    assert_sql_fails("CREATE OR REPLACE STREAM u ON TABLE sink",
                     "table \"default.u\" already exists");
    assert_sql_fails("INSERT INTO s VALUES (1)", "is a stream");
    assert_sql_fails("DROP STREAM u", "is a table, not a stream");
    assert_sql_fails("CREATE STREAM x ON TABLE u INSERT_ONLY = TRUE", "expected APPEND_ONLY");
    assert_sql_fails("DROP SCHEMA b", "holds stream");
    run_sql("DROP SCHEMA b CASCADE; DROP TABLE u; CREATE TABLE u (k INT)");
    assert_sql_fails("FROM s", "was dropped");
    assert_rows("DROP STREAM s; DROP STREAM IF EXISTS s; SHOW STREAMS", "");
}
