#include "support/sql.h"

TEST(rows_come_from_values_or_a_query)
{
    run_sql("CREATE TABLE t (id BIGINT NOT NULL, name STRING)");
    run_sql("INSERT INTO t VALUES (1, 'it''s'), (1 + 1, NULL), ('3', DEFAULT)");
    assert_string_equal(test_sql_message(), "3 rows inserted");
    run_sql("INSERT INTO t (NAME, id) VALUES (upper('d'), 4)");
    run_sql("INSERT INTO t (id) VALUES 5, 6");
    run_sql("INSERT INTO TABLE t VALUES ROW(7, 'g')");
    run_sql("INSERT INTO t BY NAME SELECT 'h' AS name, 8 AS id");
    run_sql("WITH w AS (SELECT 9 AS n) INSERT INTO t SELECT n, 'i' FROM w");
    run_sql("INSERT INTO t (SELECT max(id) + 1, 'j' FROM t)");
    run_sql("INSERT INTO t VALUES (12, 'l'), (11, 'k') ORDER BY 1 LIMIT 1");
    assert_rows("FROM t ORDER BY id",
                "1|it's\n2|NULL\n3|NULL\n4|D\n5|NULL\n6|NULL\n7|g\n8|h\n9|i\n10|j\n11|k");
}

TEST(no_cell_passes_through_the_type_of_another)
{
    run_sql("CREATE TABLE t (n BIGINT, d DECIMAL(38, 20), s STRING)");
    run_sql("INSERT INTO t VALUES (9007199254740993, 0.12345678901234567891, '007'),"
            "(1e0::DOUBLE, 1e0::DOUBLE, 8), (-2, -3, true)");
    assert_rows("FROM t ORDER BY n", "-2|-3.00000000000000000000|true\n"
                                     "1|1.00000000000000000000|8\n"
                                     "9007199254740993|0.12345678901234567891|007");
}

TEST(a_partition_clause_fills_its_columns)
{
    run_sql("CREATE TABLE t (region STRING, id INT) PARTITIONED BY (region)");
    run_sql("INSERT INTO t PARTITION (region = 'a/b') VALUES (1)");
    run_sql("INSERT INTO t PARTITION (region) SELECT 'c', 2");
    run_sql("INSERT INTO t DEFAULT VALUES");
    assert_rows("FROM t ORDER BY id", "a/b|1\nc|2\nNULL|NULL");
    assert_sql_fails("INSERT INTO t PARTITION (id = 1) VALUES ('a')", "not partitioned by");
}

TEST(a_bad_or_empty_insert_makes_no_snapshot)
{
    run_sql("CREATE TABLE t (id INT NOT NULL, name STRING)");
    assert_sql_fails("INSERT INTO t VALUES (1, 'a'), (2)", "each row needs 2 values");
    assert_sql_fails("INSERT INTO t SELECT 1, 2, 3", "each row needs 2 values");
    assert_sql_fails("INSERT INTO t (id, nmae) VALUES (1, 'a')", "\"name\"");
    assert_sql_fails("INSERT INTO t (id, ID) VALUES (1, 2)", "given twice");
    assert_sql_fails("INSERT INTO t (name) VALUES ('a')", "\"id\" is required");
    assert_sql_fails("INSERT INTO t VALUES (1, 'a'), (NULL, 'b')", "is required");
    assert_sql_fails("INSERT INTO t VALUES (1.5, 'a')", "cannot hold \"1.5\"");
    run_sql("INSERT INTO t SELECT 1, 'a' WHERE false");
    assert_string_equal(test_sql_message(), "0 rows inserted");
    assert_rows("SELECT count(*) FROM t.snapshots", "0");
}

TEST(a_nested_variant_is_refused_by_name)
{
    run_sql("CREATE TABLE t (s STRUCT<a: VARIANT>) TBLPROPERTIES ('format-version' = '3')");
    run_sql("CREATE TABLE u (l ARRAY<VARIANT>) TBLPROPERTIES ('format-version' = '3')");
    assert_sql_fails("INSERT INTO t VALUES ({'a': 1::VARIANT})", "\"s.a\" is not supported");
    assert_sql_fails("INSERT INTO u VALUES ([1::VARIANT])", "\"l.element\" is not supported");
}

TEST(an_escape_string_is_stored_as_a_query_reads_it)
{
    static const char *const texts[] = {
        "\\b\\f\\n\\r\\t\\v\\q", "\\x4\\x4G\\xg\\x414\\X41\\x", "\\7\\18\\8\\1011\\501",
        "\\xC3\\xa9\\303\\251",  "\\u0041\\\\x41\\'a''",
    };
    run_sql("CREATE TABLE t (s STRING)");
    for (size_t i = 0; i < BERGY_COUNT(texts); i++)
        assert_string_equal(
            run_sql("INSERT OVERWRITE t VALUES (E'%s'); SELECT hex(s) FROM t", texts[i]),
            run_sql("SELECT hex(E'%s')", texts[i]));
    assert_sql_fails("INSERT INTO t VALUES (E'a\\0b')", "zero byte");
    assert_sql_fails("INSERT INTO t VALUES (E'\\400')", "zero byte");
    assert_sql_fails("COMMENT ON TABLE t IS e'\\xC3'", "not valid UTF-8");
}
