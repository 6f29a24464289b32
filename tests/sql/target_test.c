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

/* The branch holds a row that main lacks, and the reverse. */
static void change_branch(int version, const char *mode, const char *name)
{
    run_sql("CREATE TABLE t TBLPROPERTIES ('format-version' = '%d', "
            "'write.wap.enabled' = 'true', 'write.delete.mode' = '%s', 'write.update.mode' = '%s', "
            "'write.merge.mode' = '%s') AS SELECT i AS id, 0 AS v FROM range(3) r(i);"
            "ALTER TABLE t CREATE BRANCH b;"
            "INSERT INTO t.branch_main VALUES (9, 0)",
            version, mode, mode, mode);
    run_sql("INSERT INTO %s VALUES (3, 0); DELETE FROM %s WHERE id = 0;"
            "UPDATE %s SET v = 1 WHERE id > 1;"
            "MERGE INTO %s a USING (VALUES (3), (9)) s(id) ON a.id = s.id "
            "WHEN MATCHED THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 5)",
            name, name, name, name);
    assert_rows("FROM t.branch_b ORDER BY id", "1|0\n2|1\n3|2\n9|5");
    assert_string_equal(run_sql("INSERT OVERWRITE %s VALUES (7, 7); FROM t.branch_b", name), "7|7");
    assert_string_equal(run_sql("TRUNCATE TABLE %s; FROM t.branch_b", name), "");
    assert_rows("FROM t.branch_main ORDER BY id; DROP TABLE t", "0|0\n1|0\n2|0\n9|0");
}

TEST(row_changes_on_a_branch_leave_main_alone)
{
    change_branch(2, "merge-on-read", "t.branch_b");
    change_branch(3, "copy-on-write", "t.branch_b");
    run_sql("SET spark.wap.branch = b");
    change_branch(3, "merge-on-read", "t");
}

TEST(row_changes_are_staged_too)
{
    run_sql(AUDITED "INSERT INTO t VALUES (2), (3);"
                    "SET spark.wap.id = 'a'; UPDATE t SET id = 20 WHERE id = 2;"
                    "SET spark.wap.id = 'b'; TRUNCATE TABLE t; DELETE FROM t WHERE id = 1;"
                    "INSERT OVERWRITE t VALUES (7)");
    assert_rows("SELECT sum(id) FROM t", "6");
    run_sql("CALL publish_changes('t', 'a')");
    assert_rows("SELECT sum(id) FROM t", "24");
}
