#include <stdio.h>

#include "support/sql.h"

#define COPY_ON_WRITE "'write.delete.mode' = 'copy-on-write', 'write.update.mode' = 'copy-on-write'"
#define V3 "'format-version' = '3'"
#define EQUALITY "'bergy.delete.equality' = 'true'"
#define LAST_OPERATION "SELECT operation FROM t.snapshots JOIN t.refs USING (snapshot_id)"

static const char *const MODES[] = {"'format-version' = '1'", "'format-version' = '2'", V3,
                                    COPY_ON_WRITE, (V3 ", " COPY_ON_WRITE)};

static void create(const char *definition, const char *properties)
{
    run_sql("DROP TABLE IF EXISTS t; CREATE TABLE t %s TBLPROPERTIES (%s)", definition, properties);
}

TEST(rows_change_alike_in_every_mode)
{
    for (size_t i = 0; i < BERGY_COUNT(MODES); i++) {
        create("(id INT NOT NULL, v INT, p STRING) PARTITIONED BY (p)", MODES[i]);
        run_sql("INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'a'), (3, NULL, 'a'), (4, 40, NULL)");
        run_sql("DELETE FROM t WHERE v = 20");
        assert_string_equal(test_sql_message(), "1 row deleted");
        run_sql("UPDATE t AS x SET x.v = id, id = v, p = 'b' WHERE x.v >= 10");
        assert_string_equal(test_sql_message(), "2 rows updated");
        assert_rows("FROM t ORDER BY id", "3|NULL|a\n10|1|b\n40|4|b");
        run_sql("WITH w AS (SELECT max(id) AS m FROM t) DELETE FROM t WHERE id IN (FROM w)");
        assert_rows("SELECT id FROM t ORDER BY id", "3\n10");
        run_sql("TRUNCATE TABLE t");
        assert_string_equal(test_sql_message(), "2 rows deleted");
        assert_rows("SELECT count(*) FROM t.files", "0");
    }
}

TEST(bounds_alone_do_not_prove_that_a_file_matches)
{
    create("(x INT, f DOUBLE)", "'format-version' = '2'");
    run_sql("INSERT INTO t VALUES (7, 7), (NULL, 'NaN')");
    run_sql("DELETE FROM t WHERE x <> 7");
    assert_rows("SELECT count(*) FROM t; SELECT count(*) FROM t.snapshots", "2\n1");
    run_sql("DELETE FROM t WHERE f <= 7");
    assert_rows("SELECT x, isnan(f) FROM t", "NULL|true");
}

TEST(a_delete_of_whole_files_reads_and_writes_none)
{
    create("(id INT, p INT) PARTITIONED BY (p)", "'format-version' = '2'");
    run_sql("INSERT INTO t SELECT i, i // 3 FROM range(9) r(i)");
    assert_int_equal(
        remove(run_sql("SELECT DISTINCT regexp_replace(_file, '^file:', '') FROM t WHERE p < 1")),
        0);
    run_sql("DELETE FROM t WHERE id < 4");
    assert_string_equal(test_sql_message(), "4 rows deleted");
    assert_rows("SELECT sum(record_count) FROM t.delete_files", "1");
    run_sql("DELETE FROM t WHERE p = 1");
    assert_string_equal(test_sql_message(), "2 rows deleted");
    assert_rows("SELECT content, record_count FROM t.files;" LAST_OPERATION, "0|3\ndelete");
}

TEST(a_file_keeps_one_delete_file_until_it_has_no_row)
{
    static const char *const expected[] = {"PARQUET|3", "PUFFIN|3"};
    for (size_t i = 0; i < 2; i++) {
        create("(id INT)", MODES[i + 1]);
        run_sql("INSERT INTO t FROM range(5)");
        for (int id = 3; id > 0; id--)
            run_sql("DELETE FROM t WHERE id = %d", id);
        assert_rows("SELECT file_format, record_count FROM t.delete_files", expected[i]);
        assert_rows("FROM t ORDER BY 1", "0\n4");
        run_sql("DELETE FROM t WHERE id %% 4 = 0");
        assert_rows("SELECT count(*) FROM t.files", "0");
    }
}

TEST(vectors_share_a_file_and_take_in_older_position_deletes)
{
    create("(id INT, p INT) PARTITIONED BY (p)", "'format-version' = '2'");
    run_sql("INSERT INTO t SELECT i, i %% 2 FROM range(8) r(i); DELETE FROM t WHERE id = 0");
    run_sql("ALTER TABLE t SET TBLPROPERTIES (" V3 "); DELETE FROM t WHERE id IN (2, 3)");
    assert_rows("SELECT count(*), count(DISTINCT file_path), sum(record_count) FROM t.delete_files",
                "2|1|3");
    run_sql("DELETE FROM t WHERE id = 5");
    assert_rows("SELECT id FROM t ORDER BY 1", "1\n4\n6\n7");
}

TEST(only_an_update_moves_a_sequence_number_and_nothing_a_row_id)
{
    static const char *const modes[] = {V3, (V3 ", " COPY_ON_WRITE)};
    for (size_t i = 0; i < BERGY_COUNT(modes); i++) {
        create("(id INT, v INT)", modes[i]);
        run_sql("INSERT INTO t SELECT i, 0 FROM range(4) r(i); UPDATE t SET v = 1 WHERE id = 2");
        run_sql("DELETE FROM t WHERE id = 0; UPDATE t SET v = _pos * 0 + 2 WHERE _row_id = 3");
        assert_rows("SELECT *, _row_id, _last_updated_sequence_number FROM t ORDER BY id",
                    "1|0|1|1\n2|1|2|2\n3|2|3|4");
    }
}

TEST(nested_fields_and_defaults_are_set)
{
    create("(id INT, s STRUCT<a: INT, b: STRUCT<c: STRING, d: INT>>, l ARRAY<INT>, "
           "n INT DEFAULT 3, j VARIANT)",
           V3);
    run_sql("INSERT INTO t VALUES (1, {a: 1, b: {c: 'x', d: 2}}, [1], 9, 5), "
            "(2, NULL, NULL, 9, NULL)");
    run_sql("UPDATE t SET s.b.d = id * 10, t.l = [id, 7], n = DEFAULT");
    assert_rows("SELECT s.a, s.b.c, s.b.d, l[2], n, j FROM t ORDER BY id",
                "1|x|10|7|3|5\nNULL|NULL|20|7|3|NULL");
    run_sql("UPDATE t SET s = NULL, l = NULL, j = NULL, n = (1 IS DISTINCT FROM 2)::INT + "
            "CASE WHEN id IS DISTINCT FROM 1 THEN 1 ELSE 0 END");
    assert_rows("FROM t ORDER BY id", "1|NULL|NULL|1|NULL\n2|NULL|NULL|2|NULL");
    assert_sql_fails("UPDATE t SET s.a = 1, s = NULL", "\"s.a\" is given twice");
    assert_sql_fails("UPDATE t SET l.element = 1", "can only be set whole");
}

TEST(values_of_every_type_outlast_a_rewrite)
{
    static const char *const select = "SELECT * EXCLUDE (n), variant_typeof(v.d), signbit(r) "
                                      "FROM t WHERE id > 0 ORDER BY id";
    create("(id INT, n INT, u UUID, f FIXED(16), b BINARY, d DECIMAL(9, 2), z TIMESTAMPTZ, "
           "ns TIMESTAMP_NS, k UNKNOWN, m MAP<STRING, INT>, s STRUCT<k: UNKNOWN, x: INT>, "
           "r FLOAT, v VARIANT, tm TIME) PARTITIONED BY (day(z))",
           V3 ", " COPY_ON_WRITE);
    run_sql("INSERT INTO t SELECT i, 0, uuid(), '0123456789abcdef'::BLOB, 'x'::BLOB, 1.5, "
            "'2020-01-01', '2020-01-01 00:00:00.123456789', NULL, map{'a': 1}, {x: 2}, "
            "'-0.0'::FLOAT, {d: DATE '2020-01-01'}::VARIANT, '01:02:03' FROM range(3) r(i)");
    const char *before = run_sql("%s", select);
    run_sql("UPDATE t SET n = 1, s.x = 2 WHERE id < 2; DELETE FROM t WHERE id = 0");
    assert_rows(select, before);
    assert_rows("SELECT n FROM t ORDER BY id", "1\n0");
}

TEST(a_condition_is_evaluated_once_and_a_value_only_for_its_rows)
{
    for (size_t i = 0; i < BERGY_COUNT(MODES); i++) {
        create("(id INT, s STRING)", MODES[i]);
        run_sql("INSERT INTO t SELECT i, 'x' FROM range(5000) r(i)");
        run_sql("UPDATE t SET s = '7' WHERE random() < 0.5");
        assert_rows("SELECT count(*), count(DISTINCT id) FROM t", "5000|5000");
        run_sql("UPDATE t SET id = s::INT WHERE s IN (SELECT '7')");
        assert_rows("SELECT DISTINCT id FROM t WHERE s = '7'", "7");
    }
}

TEST(an_equality_delete_reads_no_data_and_spares_nulls_and_later_rows)
{
    create("(n INT, k STRING)", EQUALITY);
    run_sql("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL), (4, 'c'), (5, 'c')");
    const char *path = run_sql("SELECT regexp_replace(file_path, '^file:', '') FROM t.files");
    const char *away = bergy_text_format(test_arena, "%s.away", path);
    assert_int_equal(rename(path, away), 0);
    run_sql("DELETE FROM t WHERE k = 'a'");
    assert_string_equal(test_sql_message(), "rows deleted by key");
    assert_int_equal(rename(away, path), 0);
    assert_rows("INSERT INTO t VALUES (6, 'a'); SELECT n FROM t ORDER BY 1", "2\n3\n4\n5\n6");
    assert_rows("DELETE FROM t WHERE k IS NULL; SELECT n FROM t ORDER BY 1", "2\n4\n5\n6");
    run_sql("DELETE FROM t WHERE (k = 'c' AND n IN (2, 4)) OR (n = 9 AND k = 'b')");
    assert_rows("SELECT content, record_count FROM t.delete_files ORDER BY 2", "2|1\n2|1\n2|3");
    assert_rows("SELECT n FROM t ORDER BY 1", "2\n5\n6");
    run_sql("DELETE FROM t WHERE n = 2 OR k = 'z'");
    assert_string_equal(test_sql_message(), "1 row deleted");
    assert_rows("ALTER TABLE t DROP COLUMN k; FROM t ORDER BY 1", "5\n6");
}

TEST(equality_deletes_reach_every_partition_and_outlast_a_rewrite)
{
    create("(id INT, p INT, v INT) PARTITIONED BY (p)",
           EQUALITY ", 'write.update.mode' = 'copy-on-write'");
    run_sql("INSERT INTO t SELECT i // 2, i %% 2, 0 FROM range(6) r(i)");
    run_sql("ALTER TABLE t ADD PARTITION FIELD bucket(2, v); INSERT INTO t VALUES (1, 0, 0), "
            "(2, 0, 0); DELETE FROM t WHERE id = 1");
    assert_rows("SELECT count(*) FROM t.delete_files WHERE content = 2", "3");
    run_sql("UPDATE t SET v = 1 WHERE id = 2");
    assert_rows("SELECT id, count(*), sum(v) FROM t GROUP BY 1 ORDER BY 1", "0|2|0\n2|3|3");
}

TEST(names_of_any_kind_stay_names)
{
    run_sql("CREATE SCHEMA s; CREATE TABLE s.t (_pos INT, task INT, `a\"b` STRING, _row_id INT) "
            "TBLPROPERTIES (" V3 "); CREATE TABLE t AS SELECT 2 AS task");
    run_sql("INSERT INTO s.t VALUES (9, 1, 'x', 7), (9, 2, 'y', 8)");
    run_sql("UPDATE s.t SET `a\"b` = 'it''s' -- note\nWHERE EXISTS "
            "(FROM default.t WHERE default.t.task = s.t.task)");
    assert_rows("FROM s.t ORDER BY task", "9|1|x|7\n9|2|it's|8");
}

TEST(a_branch_changes_alone)
{
    run_sql("CREATE TABLE t AS FROM range(3); ALTER TABLE t CREATE BRANCH b");
    run_sql("ALTER TABLE t ADD COLUMN v INT; DELETE FROM t.branch_b WHERE range = 0");
    run_sql("UPDATE t.branch_b SET v = 1 WHERE range = 1");
    assert_rows("FROM t.branch_b ORDER BY 1; SELECT count(*) FROM t", "1|1\n2|NULL\n3");
}

TEST(a_bad_statement_names_its_cause_and_changes_nothing)
{
    run_sql("CREATE TABLE t (id INT NOT NULL, v INT); CREATE VIEW w AS FROM t");
    assert_sql_fails("DELETE FROM t WHERE nope = 1", "line 1, column 21");
    run_sql("INSERT INTO t VALUES (1, 1), (2, 2)");
    assert_sql_fails("UPDATE t\nSET v = nope WHERE id = 1", "line 2, column 9");
    assert_sql_fails("UPDATE t SET idd = 1", "did you mean \"id\"");
    assert_sql_fails("UPDATE t SET id = NULL WHERE v = 1", "is required");
    assert_sql_fails("UPDATE t SET v = 1.5", "column \"v\" of type int cannot hold");
    assert_sql_fails("UPDATE t SET v = max(v)", "must be in a subquery");
    assert_sql_fails("UPDATE t SET v = COLUMNS('^(id|v)$')", "must give one value");
    assert_sql_fails("UPDATE t SET v = 1 FROM w", "FROM is not supported");
    assert_sql_fails("DELETE FROM t LIMIT 1", "LIMIT is not supported");
    assert_sql_fails("DELETE FROM t WHERE", "expected");
    assert_sql_fails("DELETE FROM t WHER", "expected");
    assert_sql_fails("DELETE FROM w", "view");
    assert_sql_fails("WITH t AS (SELECT 1) DELETE FROM t", "hides the table");
    assert_sql_fails("TRUNCATE t PARTITION (v = 1)", "PARTITION is not supported");
    assert_sql_fails("TRUNCATE t CASCADE", "expected");
    assert_rows("FROM t ORDER BY 1; SELECT count(*) FROM t.snapshots", "1|1\n2|2\n1");
}
