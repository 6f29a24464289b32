#include "format/view.h"

#include <unistd.h>

#include "catalog/txn.h"
#include "support/sql.h"

TEST(a_view_keeps_its_columns_and_its_schema)
{
    run_sql("CREATE SCHEMA raw; USE raw; CREATE TABLE t AS SELECT 1 AS a, 2 AS b;"
            "CREATE VIEW plain AS SELECT * FROM t; CREATE VIEW swapped (b, a) AS FROM t;"
            "CREATE VIEW total (n, m) AS SELECT sum(a), sum(a) FROM plain;"
            "CREATE VIEW unnamed AS SELECT count(*), (SELECT max(b) FROM t), NULL AS c FROM t;"
            "ALTER TABLE t ADD COLUMN c INT FIRST; ALTER TABLE t ALTER COLUMN b FIRST");
    test_reopen();
    run_sql("CREATE TEMP VIEW t AS SELECT 8 AS a, 9 AS b");
    assert_rows("FROM raw.plain; SELECT a, b FROM raw.swapped; FROM raw.total; FROM raw.unnamed",
                "1|2\n2|1\n1|1\n1|2|NULL");
    run_sql("ALTER TABLE raw.t DROP COLUMN a");
    assert_sql_fails("FROM raw.plain", "in view \"raw.plain\"");
    assert_sql_fails("FROM (SELECT 5 AS a) o, LATERAL (FROM raw.plain)", "in view \"raw.plain\"");
}

TEST(replace_alter_rename_and_drop)
{
    run_sql("CREATE VIEW v (a COMMENT 'it''s') COMMENT 'one' TBLPROPERTIES ('k' = '1', j = 2) "
            "AS SELECT 1 AS a -- note");
    assert_sql_fails("CREATE VIEW V AS SELECT 2", "already exists");
    run_sql("CREATE VIEW IF NOT EXISTS v AS SELECT 2; COMMENT ON VIEW v IS 'two';"
            "ALTER VIEW v SET TBLPROPERTIES ('k' = '3'); ALTER VIEW v UNSET TBLPROPERTIES ('j');"
            "ALTER VIEW v RENAME TO w");
    const char *shown = "CREATE VIEW lakehouse.default.w (a COMMENT 'it''s')\nCOMMENT 'two'\n"
                        "TBLPROPERTIES ('k' = '3')\nAS SELECT 1 AS a";
    assert_rows("SHOW CREATE VIEW w", shown);
    assert_string_equal(run_sql("DROP VIEW w; %s; SHOW CREATE VIEW w", shown), shown);
    assert_sql_fails("ALTER VIEW w UNSET TBLPROPERTIES ('j')", "no property \"j\"");
    assert_rows("CREATE OR REPLACE VIEW w AS SELECT 'x' AS b; SELECT b FROM w", "x");
    assert_rows("ALTER VIEW w AS SELECT 5 AS c; SELECT c FROM w", "5");
    run_sql("DROP VIEW w; DROP VIEW IF EXISTS w");
    assert_sql_fails("FROM w", "does not exist");
}

TEST(bad_definitions_change_nothing)
{
    run_sql("CREATE TABLE t (a INT); CREATE VIEW v AS SELECT 1 AS a; CREATE VIEW w AS FROM v");
    assert_sql_fails("CREATE OR REPLACE VIEW v AS FROM w", "cannot read from itself");
    assert_sql_fails("CREATE OR REPLACE VIEW v AS SELECT nope FROM t", "line 1, column 36");
    assert_sql_fails("CREATE OR REPLACE VIEW v AS SELECT a, a FROM t", "several columns");
    assert_sql_fails("CREATE OR REPLACE VIEW v (x, y) AS FROM t", "names 2 columns");
    assert_sql_fails("CREATE OR REPLACE VIEW v SECURITY DEFINER AS FROM t", "SECURITY");
    assert_sql_fails("CREATE OR REPLACE VIEW t AS SELECT 1", "table \"default.t\" already exists");
    assert_sql_fails("DROP VIEW t", "table");
    assert_sql_fails("FROM v VERSION AS OF 1", "no history");
    assert_rows("FROM w; SELECT count(*) FROM t", "1\n0");
}

TEST(temporary_views_belong_to_the_session)
{
    run_sql("CREATE TEMPORARY VIEW v AS SELECT INTERVAL 2 DAY AS i");
    assert_rows("SELECT day(i) FROM V", "2");
    assert_int_equal(access(test_lake(), F_OK), -1);
    assert_sql_fails("CREATE VIEW w AS FROM v", "cannot read from the temporary view");
    assert_sql_fails("CREATE TEMP VIEW v AS SELECT 1", "already exists");
    run_sql("CREATE TABLE t AS SELECT 1 AS a");
    assert_sql_fails("CREATE TEMP VIEW t AS FROM t", "cannot read from itself");
    assert_rows("CREATE TEMP VIEW t AS SELECT a + 1 AS a FROM default.t; FROM t", "2");
    assert_sql_fails("INSERT INTO t VALUES (3)", "temporary view");
    assert_rows("DROP VIEW t; FROM t", "1");
    test_reopen();
    assert_sql_fails("FROM v", "does not exist");
}

TEST(another_engines_view_names_its_columns_by_position)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a, 2 AS b");
    bergy_view_definition definition = {.sql = "SELECT * FROM `t`", .dialect = "spark"};
    const char *schema = "{'type': 'struct', 'schema-id': 0, 'fields': ["
                         "{'id': 1, 'name': 'b', 'type': 'int', 'required': false},"
                         "{'id': 2, 'name': 'a', 'type': 'int', 'required': false}]}";
    assert_ok(bergy_schema_from_json(&definition.schema, test_arena, test_json(schema), test_err));
    definition.location = test_folder();
    bergy_change change = bergy_change_empty(test_arena);
    bergy_change_define_view(&change, test_arena, NULL, &definition);
    bergy_txn *txn;
    assert_ok(bergy_txn_begin(&txn, test_catalog(), NULL, test_err));
    assert_ok(bergy_txn_create_view(txn, BERGY_NAME("default", "v"), bergy_view_operation_fixed,
                                    &change, test_err));
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
    bergy_txn_free(txn);

    assert_rows("SELECT a, b FROM v", "2|1");
    run_sql("ALTER TABLE t ADD COLUMN c INT FIRST");
    assert_sql_fails("FROM v", "its query now gives 3");
}
