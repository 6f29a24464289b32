/* Advice, the lag of streams, and the history of schemas. */
#include "storage/proxy.h"
#include "support/sql.h"

static void create_small_files(void)
{
    run_sql("CREATE TABLE \"it's\" (id INT)");
    for (int i = 0; i < 6; i++)
        run_sql("INSERT INTO \"it's\" VALUES (%d)", i);
}

TEST(the_statement_of_an_advice_does_what_it_advises)
{
    create_small_files();
    assert_rows("SELECT step FROM \"it's\".advice", "rewrite_data_files\nrewrite_manifests");
    assert_rows("SELECT table_name, count(*) FROM system.advice GROUP BY 1", "default.it's|2");
    run_sql("%s", run_sql("SELECT statement FROM \"it's\".advice LIMIT 1"));
    assert_rows("SELECT count(*), count(DISTINCT _file) FROM \"it's\"", "6|1");
    assert_rows("FROM \"it's\".advice WHERE step = 'rewrite_data_files'", "");
}

TEST(advice_to_expire_keeps_to_the_longer_retention)
{
    run_sql("CREATE TABLE t (id INT) TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '0');"
            "INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
    run_sql("CREATE MAINTENANCE SCHEDULE s ON CATALOG CRON '@daily' RETAIN 30 DAYS");
    assert_rows("FROM t.advice", "");
    run_sql("DROP MAINTENANCE SCHEDULE s");
    run_sql("%s", run_sql("SELECT statement FROM t.advice WHERE step = 'expire_snapshots'"));
    assert_rows("SELECT count(*) FROM t.snapshots", "1");
}

TEST(advice_on_another_branch_is_refused)
{
    run_sql("CREATE TABLE t (id INT); CREATE BRANCH b; INSERT INTO \"t@b\" VALUES (1)");
    assert_sql_fails("FROM \"t@b\".advice", "USE REFERENCE first");
}

TEST(a_stream_is_behind_by_the_snapshots_that_changed_rows)
{
    const char *lag = "SELECT state, pending_snapshots FROM system.streams";
    run_sql("CREATE TABLE t AS SELECT 1 AS id; CREATE STREAM s ON TABLE t");
    const char *start = run_sql("SELECT snapshot_id FROM t.snapshots");
    assert_rows(lag, "caught up|0");
    run_sql("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3);"
            "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))");
    assert_rows(lag, "behind|2");
    assert_rows("SELECT behind_since = committed_at FROM system.streams, t.snapshots "
                "WHERE parent_id IS NOT NULL ORDER BY committed_at LIMIT 1",
                "true");
    run_sql("CREATE TABLE sink AS SELECT id FROM s");
    assert_rows(lag, "caught up|0");
    run_sql("CALL system.rollback_to_snapshot('t', %s)", start);
    assert_rows("SELECT state FROM system.streams", "behind");
    run_sql("DROP TABLE t");
    assert_rows(lag, "table dropped|NULL");
}

TEST(schemas_lists_the_columns_of_each_schema)
{
    run_sql("CREATE TABLE t (id INT NOT NULL COMMENT 'key'); INSERT INTO t VALUES (1);"
            "ALTER TABLE t RENAME COLUMN id TO k; ALTER TABLE t ADD COLUMN tags ARRAY<STRING>");
    assert_rows(
        "SELECT * REPLACE (first_written_at IS NOT NULL AS first_written_at) FROM t.schemas",
        "0|false|true|1|id|int|true|key\n"
        "1|false|false|1|k|int|true|key\n"
        "2|true|false|1|k|int|true|key\n"
        "2|true|false|2|tags|list<string>|false|NULL");
}

static bergy_status refuse_listing(const char **location, bergy_io_call call, bergy_arena *scratch,
                                   void *context, bergy_error *err)
{
    (void)scratch;
    (void)context;
    if (call == BERGY_IO_CALL_LIST)
        return bergy_fail(err, BERGY_IO, "listed \"%s\"", *location);
    return BERGY_OK;
}

static void close_catalog(void *catalog)
{
    bergy_catalog_close(catalog);
}

TEST(figures_and_advice_need_no_listing)
{
    create_small_files();
    bergy_catalog *catalog;
    bergy_io *io = bergy_io_proxy(test_arena, bergy_io_local(), (bergy_io_hooks){refuse_listing});
    assert_ok(bergy_catalog_open(&catalog, &(bergy_catalog_options){.lake = test_lake(), .io = io},
                                 test_err));
    bergy_arena_defer(test_arena, close_catalog, catalog);
    const char *rows;
    assert_ok(test_sql_in(&rows, test_open_session(catalog),
                          "SELECT count(error) FROM system.tables;"
                          "SELECT count(error) FROM system.storage;"
                          "SELECT count(error) FROM system.advice;"
                          "SELECT count(error) FROM system.table_health",
                          test_err));
    assert_string_equal(rows, "0\n0\n0\n1");
}
