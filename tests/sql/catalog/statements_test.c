#include <string.h>

#include "support/catalog.h"
#include "support/sql.h"

TEST(schemas_nest_and_take_every_spelling)
{
    run_sql("CREATE SCHEMA lakehouse.Raw; CREATE NAMESPACE raw.eu; CREATE DATABASE `a b`;"
            "CREATE SCHEMA IF NOT EXISTS RAW COMMENT 'ignored'");
    assert_rows("SHOW SCHEMAS FROM lakehouse", "a b\ndefault\nRaw");
    assert_rows("SHOW NAMESPACES IN raw", "Raw.eu");
    assert_rows("DESCRIBE SCHEMA raw", "name|Raw");
    assert_sql_fails("CREATE SCHEMA raw", "\"Raw\" already exists");
    assert_sql_fails("CREATE SCHEMA rae.us", "did you mean \"Raw\"");
    assert_sql_fails("CREATE SCHEMA lakehouse", "reserved");
    assert_sql_fails("ALTER SCHEMA raw RENAME TO INFORMATION_SCHEMA", "reserved");
    assert_sql_fails("CREATE SCHEMA s AUTHORIZATION ada", "not supported; use GRANT OWNERSHIP");
    assert_sql_fails("CREATE SCHEMA s COMMENT 'a' COMMENT 'b'", "given twice");
}

TEST(properties_are_set_removed_and_shown)
{
    run_sql("CREATE SCHEMA s COMMENT 'it''s' WITH DBPROPERTIES (b = 2, 'a.x' = 'y', c = true);"
            "ALTER SCHEMA s SET PROPERTIES (b = '3'); ALTER DATABASE s UNSET DBPROPERTIES ('c')");
    const char *expected = "name|s\na.x|y\nb|3\ncomment|it's";
    assert_rows("DESC NAMESPACE EXTENDED s", expected);
    const char *create = run_sql("SHOW CREATE SCHEMA s");
    run_sql("DROP SCHEMA s; %s", create);
    assert_rows("DESCRIBE SCHEMA s", expected);
    assert_rows("COMMENT ON SCHEMA s IS NULL; DESCRIBE SCHEMA s", "name|s\na.x|y\nb|3");
    assert_rows("COMMENT ON SCHEMA default IS 'x'; DESCRIBE SCHEMA default",
                "name|default\ncomment|x");
}

TEST(new_tables_go_under_the_nearest_location)
{
    const char *first = test_folder();
    const char *second = test_folder();
    run_sql("CREATE SCHEMA s WITH (LOCATION = '%s'); CREATE SCHEMA s.n; CREATE TABLE s.n.t (a INT);"
            "ALTER SCHEMA s SET LOCATION '%s'; CREATE TABLE s.u (a INT)",
            first, second);
    assert_int_equal(test_count_files(first), 1);
    assert_int_equal(test_count_files(second), 1);
    assert_sql_fails("CREATE SCHEMA z LOCATION 'ftp://a/b'", "ftp");
}

TEST(a_rename_and_a_cascade_take_the_contents_along)
{
    run_sql("CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE SCHEMA a.b.c; CREATE SCHEMA ab;"
            "CREATE TABLE a.b.t (x INT); CREATE TABLE ab.t (x INT); ALTER SCHEMA a RENAME TO z");
    assert_rows("SHOW TABLES IN z.b", "t");
    assert_sql_fails("ALTER SCHEMA z RENAME TO z.b.d", "into itself");
    assert_sql_fails("DROP SCHEMA z", "CASCADE");
    assert_sql_fails("DROP SCHEMA z CASCADE now", "expected the end");
    assert_sql_fails("CREATE TABLE t (x INT); DROP SCHEMA default CASCADE", "cannot be dropped");
    run_sql("DROP SCHEMA z CASCADE; DROP SCHEMA IF EXISTS z");
    assert_rows("SHOW SCHEMAS; SHOW TABLES; SHOW TABLES FROM ab", "ab\ndefault\nt\nt");
    assert_int_equal(test_count_files(bergy_catalog_warehouse(test_catalog())), 3);
}

TEST(use_chooses_where_short_names_are)
{
    run_sql("CREATE SCHEMA catalog; USE catalog; CREATE TABLE t (x INT)");
    assert_rows("SHOW CURRENT SCHEMA; SHOW TABLES", "lakehouse|catalog\nt");
    assert_rows("USE CATALOG lakehouse; SHOW CURRENT NAMESPACE; SHOW TABLES", "lakehouse|default");
    assert_sql_fails("USE catalgo", "did you mean \"catalog\"");
    assert_sql_fails("USE CATALOG hive", "no catalog \"hive\"");
    assert_sql_fails("USE lakehouse.catalog; DROP SCHEMA catalog CASCADE; SHOW TABLES",
                     "does not exist");
}

TEST(patterns_are_sqls_or_sparks)
{
    run_sql("CREATE SCHEMA a_b; CREATE SCHEMA \"aéb\"; CREATE SCHEMA Abab");
    assert_rows("SHOW SCHEMAS LIKE 'A_B'", "a_b\naéb");
    assert_rows("SHOW SCHEMAS LIKE 'a!_%' ESCAPE '!'", "a_b");
    assert_rows("SHOW SCHEMAS LIKE '%ab'", "Abab");
    assert_rows("SHOW DATABASES 'a_*|def*'", "a_b\ndefault");
    assert_rows("SHOW CATALOGS LIKE 'lake%'; SHOW CATALOGS LIKE ''", "lakehouse");
    assert_sql_fails("SHOW SCHEMAS LIKE 'a!' ESCAPE '!'", "ends in its escape");
}

TEST(tables_are_described)
{
    run_sql("CREATE TABLE t (id BIGINT NOT NULL COMMENT 'key', s STRUCT<d: DATE>)"
            " PARTITIONED BY (month(s.d)) TBLPROPERTIES ('k' = 'v')");
    const char *columns = "id|BIGINT|NO|NULL|NULL|key\ns|STRUCT<d: DATE>|YES|NULL|month(s.d)|NULL";
    assert_rows("DESCRIBE t", columns);
    assert_rows("SHOW COLUMNS FROM t IN default", columns);
    assert_rows("DESC TABLE t s.d", "d|DATE|YES|NULL|month(s.d)|NULL");
    assert_non_null(strstr(run_sql("DESCRIBE EXTENDED t"), "# Format version|2|"));
    assert_rows("SHOW TBLPROPERTIES t (k); SHOW TBLPROPERTIES t ('z')", "k|v\nz|NULL");
    assert_non_null(strstr(run_sql("SHOW TBLPROPERTIES t"), "format-version|2\nk|v"));
    assert_sql_fails("DESCRIBE tt", "does not exist");
}

TEST(metadata_tables_are_described)
{
    run_sql("CREATE TABLE t (id INT)");
    assert_non_null(strstr(run_sql("DESCRIBE t.snapshots"), "snapshot_id|BIGINT|"));
    assert_rows("DESCRIBE information_schema.schemata",
                "catalog_name|STRING|YES|NULL|NULL|NULL\nschema_name|STRING|YES|NULL|NULL|NULL");
}

TEST(views_are_listed_and_described)
{
    run_sql("CREATE TABLE t (a INT); CREATE VIEW v AS SELECT 1 AS a;"
            "CREATE TEMPORARY VIEW b AS SELECT 'x' AS c");
    assert_rows("SHOW TABLES", "t\nv\nb");
    assert_rows("SHOW VIEWS IN default", "v");
    assert_rows("DESCRIBE b", "c|STRING|YES|NULL|NULL|NULL");
    assert_rows("FROM information_schema.views", "lakehouse|default|v|SELECT 1 AS a");
}

TEST(information_schema_can_be_queried)
{
    run_sql("CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE TABLE a.b.t (x INT NOT NULL, y STRING)");
    assert_rows("SELECT schema_name FROM information_schema.schemata", "a\ndefault\na.b");
    assert_rows("FROM lakehouse.information_schema.tables", "lakehouse|a.b|t|BASE TABLE");
    assert_rows("SELECT column_name, ordinal_position + 1, is_nullable, data_type"
                " FROM INFORMATION_SCHEMA.COLUMNS WHERE table_name = 't'",
                "x|2|NO|INT\ny|3|YES|STRING");
    assert_rows("SHOW TABLES FROM information_schema", "columns\nschemata\ntables\nviews");
    assert_sql_fails("FROM information_schema.colums", "did you mean \"columns\"");
}
