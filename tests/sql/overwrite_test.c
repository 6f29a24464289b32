#include "support/sql.h"

#define DYNAMIC "SET spark.sql.sources.partitionOverwriteMode = dynamic"
#define IDS "SELECT string_agg(id, ' ' ORDER BY id) FROM t"
#define SNAPSHOTS "SELECT count(*) FROM t.snapshots"

static void create_table(void)
{
    run_sql("CREATE TABLE t (id INT NOT NULL, city STRING, day DATE) PARTITIONED BY (city, day);"
            "INSERT INTO t VALUES (1, 'Oslo', '2026-01-01'), (2, 'Oslo', '2026-01-02'),"
            "(3, 'Lima', '2026-01-01'), (4, NULL, '2026-01-01')");
}

TEST(a_static_overwrite_replaces_the_whole_table)
{
    create_table();
    run_sql("INSERT OVERWRITE TABLE t SELECT id + 10, city, day FROM t WHERE id < 3");
    assert_string_equal(test_sql_message(), "2 rows inserted");
    assert_rows(IDS, "11 12");
    assert_rows("SELECT operation, summary['deleted-records'] FROM t.snapshots "
                "WHERE parent_id IS NOT NULL",
                "overwrite|4");
    run_sql("WITH none AS (FROM t WHERE false) INSERT OVERWRITE t FROM none");
    assert_rows("SELECT count(*) FROM t", "0");
}

TEST(a_partition_clause_limits_a_static_overwrite)
{
    create_table();
    run_sql("INSERT OVERWRITE t PARTITION (city = 'Oslo', day) VALUES (5, '2026-01-01')");
    assert_rows(IDS, "3 4 5");
    run_sql("INSERT OVERWRITE t PARTITION (CITY = NULL) VALUES (6, '2026-01-03')");
    assert_rows(IDS, "3 5 6");
    run_sql("INSERT OVERWRITE t PARTITION (day = '2026-1-1', city = 'Lima') SELECT 1 WHERE false");
    assert_rows(IDS, "5 6");
}

TEST(a_dynamic_overwrite_replaces_the_partitions_that_it_writes)
{
    create_table();
    run_sql(DYNAMIC);
    run_sql("INSERT OVERWRITE t VALUES (5, 'Oslo', '2026-01-01'), (6, NULL, '2026-01-01')");
    assert_rows(IDS, "2 3 5 6");
    run_sql("INSERT OVERWRITE t PARTITION (city = 'Oslo') VALUES (7, '2026-01-02')");
    assert_rows(IDS, "3 5 6 7");
    run_sql("INSERT OVERWRITE t FROM t WHERE false");
    assert_rows(IDS "; " SNAPSHOTS, "3 5 6 7\n3");

    run_sql("RESET spark.sql.sources.partitionOverwriteMode");
    run_sql("INSERT OVERWRITE t VALUES (8, 'Oslo', '2026-01-01')");
    assert_rows(IDS, "8");
}

TEST(an_overwrite_of_a_branch_spares_main)
{
    create_table();
    run_sql("ALTER TABLE t CREATE BRANCH b; INSERT OVERWRITE t.branch_b VALUES (5, NULL, NULL)");
    assert_rows(IDS "; " IDS ".branch_b", "1 2 3 4\n5");
}

TEST(a_file_that_is_partly_in_the_partition_is_refused)
{
    run_sql("CREATE TABLE t (id INT, city STRING); INSERT INTO t VALUES (1, 'Oslo'), (2, 'Lima');"
            "ALTER TABLE t ADD PARTITION FIELD city");
    assert_sql_fails("INSERT OVERWRITE t PARTITION (city = 'Oslo') VALUES (3)", "some");
    assert_rows(IDS, "1 2");
}

TEST(a_failed_overwrite_keeps_the_rows)
{
    create_table();
    assert_sql_fails("INSERT OVERWRITE t VALUES (NULL, 'a', NULL)", "\"id\"");
    assert_sql_fails("INSERT OVERWRITE t PARTITION (day = 'soon') VALUES (1, 'a')", "\"day\"");
    assert_sql_fails("INSERT OVERWRITE t PARTITION (id = 1) VALUES ('a', NULL)", "not partitioned");
    assert_sql_fails("SET spark.sql.sources.partitionOverwriteMode = both", "static or dynamic");
    assert_rows(IDS "; " SNAPSHOTS, "1 2 3 4\n1");
}

/* Another session appends while this one has read, but not committed. */
static void overtake(const char *overwrite)
{
    run_sql("BEGIN; %s", overwrite);
    bergy_session *other = bergy_session_open(test_catalog());
    bergy_script script = {.text = "INSERT INTO t VALUES (9, 'Oslo', '2026-01-01')"};
    bergy_result result;
    assert_ok(bergy_session_execute(&result, other, &script, test_err));
    bergy_session_close(other);
}

TEST(an_overwrite_from_its_own_table_loses_no_concurrent_row)
{
    create_table();
    run_sql("CREATE VIEW v AS FROM t");
    overtake("INSERT OVERWRITE t FROM v");
    assert_sql_fails("COMMIT", "default.t");
    assert_rows(IDS, "1 2 3 4 9");

    overtake("INSERT OVERWRITE t PARTITION (city = 'Lima') "
             "SELECT id + 10, day FROM t WHERE city = 'Lima'");
    assert_rows("COMMIT; " IDS, "1 2 4 9 9 13");

    /* Another statement of the transaction may have copied the rows that this one replaces. */
    overtake("INSERT OVERWRITE t VALUES (5, NULL, NULL)");
    assert_sql_fails("COMMIT", "where this write overwrites");
    assert_rows(IDS, "1 2 4 9 9 9 13");
}
