#include "support/sql.h"

#define AUDITED "CREATE TABLE t TBLPROPERTIES ('write.wap.enabled' = 'true') AS SELECT 1 AS id;"

TEST(only_a_branch_that_exists_takes_writes)
{
    run_sql(AUDITED "ALTER TABLE t CREATE TAG g");
    assert_sql_fails("INSERT INTO t.branch_absent VALUES (2)", "\"absent\"");
    assert_sql_fails("INSERT INTO t.branch_g VALUES (2)", "is a tag");
    assert_sql_fails("INSERT INTO t.tag_g VALUES (2)", "not a branch");
    assert_sql_fails("INSERT INTO t.snapshot_id_1 VALUES (2)", "not a branch");
    assert_rows("INSERT INTO lakehouse.default.t.branch_main VALUES (2); SELECT sum(id) FROM t",
                "3");
}

TEST(a_table_may_be_named_like_a_branch)
{
    run_sql("CREATE SCHEMA s; CREATE TABLE s.branch_offices (id INT)");
    assert_rows("INSERT INTO s.branch_offices VALUES (1); FROM s.branch_offices", "1");
    assert_sql_fails("INSERT INTO s.branch_office VALUES (1)", "branch_offices");
}

TEST(the_audit_branch_takes_the_reads_and_writes_of_tables_that_ask)
{
    run_sql(AUDITED "CREATE TABLE plain (id INT); SET spark.wap.branch = audit");
    assert_rows("FROM t; INSERT INTO t VALUES (2); INSERT INTO t SELECT id * 10 FROM t;"
                "INSERT INTO plain VALUES (5); SELECT sum(id), count(*) FROM t;"
                "SELECT count(*) FROM t; FROM t VERSION AS OF 'main'; FROM t.branch_main",
                "1\n33|4\n4\n1\n1");
    assert_sql_fails("SET spark.wap.id = 'a'", "cannot both be set");
    assert_rows("RESET spark.wap.branch; FROM t; FROM plain", "1\n5");
}

TEST(a_wap_id_stages_the_snapshot)
{
    run_sql(AUDITED "SET spark.wap.id = 'job'; INSERT INTO t VALUES (2)");
    const char *id = run_sql("SELECT snapshot_id FROM t.snapshots WHERE summary['wap.id'] = 'job'");
    assert_string_equal(run_sql("FROM t; SELECT sum(id) FROM t VERSION AS OF %s", id), "1\n3");
    assert_sql_fails("SET spark.wap.id = ''", "cannot be empty");
}

TEST(upgrades_keep_rows_and_bring_row_ids_and_defaults)
{
    run_sql(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('format-version' = '1');"
        "INSERT INTO t VALUES (1, 1), (2, 2); ALTER TABLE t CREATE BRANCH b;"
        "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '2'); INSERT INTO t VALUES (3, 1)");
    assert_sql_fails("ALTER TABLE t ADD COLUMN d INT DEFAULT 7", "3");
    run_sql("ALTER TABLE t SET PROPERTIES format_version = 3");
    test_reopen();
    assert_rows("SELECT count(*), count(_row_id) FROM t", "3|0");
    run_sql(
        "ALTER TABLE t ADD COLUMN d INT DEFAULT 7; INSERT INTO t (id) VALUES (4);"
        "ALTER TABLE t ALTER COLUMN d SET DEFAULT 8;"
        "INSERT INTO t VALUES (5, 1, DEFAULT), (6, 1, NULL); INSERT INTO t.branch_b (id) SELECT 9");
    assert_rows("SELECT list(d ORDER BY id), count(DISTINCT _row_id), max(_row_id) FROM t",
                "[7,7,7,7,8,null]|6|5");
    assert_rows("SELECT list(d ORDER BY id), count(DISTINCT _row_id), min(_row_id) FROM t.branch_b",
                "[7,7,8]|3|6");
    assert_sql_fails("ALTER TABLE t SET PROPERTIES format_version = 2", "cannot downgrade");
}
