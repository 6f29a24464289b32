#include <string.h>

#include "sql/dispatch.h"
#include "support/sql.h"

#define assert_shown(fragment) assert_true(is_shown(fragment))

static bool is_shown(const char *fragment)
{
    return strstr(run_sql("SHOW CREATE TABLE t"), fragment) != NULL;
}

static void alter(const char *clause)
{
    run_sql("ALTER TABLE t %s", clause);
}

TEST(columns_evolve_at_any_depth)
{
    run_sql("CREATE TABLE t (id INT NOT NULL, l ARRAY<STRUCT<a: INT>>,"
            " m MAP<STRING, STRUCT<x: FLOAT, y: INT>>)");
    alter(
        "ADD COLUMNS (z STRING COMMENT 'z' FIRST, l.element.b DATE FIRST, m.value.w INT AFTER x)");
    alter("ADD COLUMN IF NOT EXISTS z INT AFTER id");
    alter("ALTER COLUMN l.element.a TYPE BIGINT, m.value.x SET DATA TYPE DOUBLE");
    alter("ALTER COLUMN id DROP NOT NULL LAST");
    alter("RENAME COLUMN l.element.b TO c");
    alter("DROP COLUMNS IF EXISTS (m.value.y, absent)");
    run_sql("COMMENT ON COLUMN t.m.value.w IS 'w'; COMMENT ON COLUMN default.t.z IS NULL");
    assert_shown("(\n  z STRING,\n  l ARRAY<STRUCT<c: DATE, a: BIGINT>>,\n"
                 "  m MAP<STRING, STRUCT<x: DOUBLE, w: INT COMMENT 'w'>>,\n  id INT\n)");
}

TEST(old_rows_follow_field_ids)
{
    run_sql("CREATE TABLE t (a INT, b STRING, s STRUCT<x: INT, y: INT>)"
            " TBLPROPERTIES ('format-version' = '3');"
            "INSERT INTO t VALUES (1, 'old', {'x': 2, 'y': 3})");
    alter("DROP COLUMNS (b, s.y)");
    alter("RENAME COLUMN a TO b");
    alter("ADD COLUMNS (a STRING, s.y INT, d INT NOT NULL DEFAULT 7)");
    alter("ALTER COLUMN d SET DEFAULT 8");
    run_sql("INSERT INTO t (b) VALUES (2)");
    assert_rows("SELECT b, a, s.x, s.y, d FROM t ORDER BY b",
                "1|NULL|2|NULL|7\n2|NULL|NULL|NULL|8");
    assert_sql_fails("ALTER TABLE t ALTER COLUMN a SET NOT NULL", "may hold nulls");
}

TEST(partitioning_evolves_in_every_format_version)
{
    for (int version = 1; version <= 3; version++) {
        run_sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id INT, at TIMESTAMP)"
                " PARTITIONED BY (days(at)) WITH (format_version = %d)",
                version);
        alter("ADD PARTITION FIELD bucket(4, id) AS shard");
        alter("REPLACE PARTITION FIELD at_day WITH hours(at)");
        alter("REPLACE PARTITION FIELD shard WITH bucket(4, id) AS part");
        assert_shown("PARTITIONED BY (bucket(4, id) AS part, hour(at))");
        alter("DROP PARTITION FIELD bucket(id, 4)");
        assert_shown("PARTITIONED BY (hour(at))");
        alter("SET PROPERTIES partitioning = ARRAY['id']");
        assert_shown("PARTITIONED BY (id)");
        alter("DROP PARTITION FIELD id");
        assert_false(is_shown("PARTITIONED"));
    }
}

TEST(order_identifiers_and_properties_change)
{
    run_sql("CREATE TABLE t (a INT NOT NULL, b STRING NOT NULL)");
    alter("WRITE ORDERED BY b DESC NULLS FIRST, truncate(10, a)");
    assert_shown("SORTED BY (b DESC NULLS FIRST, truncate(10, a))");
    assert_shown("'write.distribution-mode' = 'range'");
    alter("WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY a");
    assert_shown("'write.distribution-mode' = 'hash'");
    alter("WRITE UNORDERED");
    assert_false(is_shown("SORTED"));
    alter("SET IDENTIFIER FIELDS a, b");
    alter("DROP IDENTIFIER FIELDS a");
    assert_shown("PRIMARY KEY (b)");
    alter("SET TBLPROPERTIES ('k' = 'v', 'gone' = 1, 'format-version' = '3')");
    alter("UNSET TBLPROPERTIES IF EXISTS ('gone', 'absent')");
    assert_shown("'format-version' = '3'");
    assert_shown("'k' = 'v'");
    assert_false(is_shown("gone"));
    run_sql("COMMENT ON TABLE t IS 'it''s'; ALTER TABLE t SET LOCATION '%s/there'", test_folder());
    assert_shown("COMMENT 'it''s'");
    assert_shown("/there'");
}

TEST(a_refused_clause_changes_nothing)
{
    static const char *const cases[][2] = {
        {"ADD COLUMNS (fine INT, ID INT)", "already exists"},
        {"ADD COLUMN x INT NOT NULL", "without a default"},
        {"ADD COLUMN id.x INT", "cannot add a field"},
        {"ADD COLUMN x INT extra", "extra"},
        {"ADD COLUMN id_bucket INT", "partition field"},
        {"ALTER COLUMN id TYPE INT", "from long to int"},
        {"ALTER COLUMN m.key TYPE BIGINT", "key"},
        {"ALTER COLUMN name SET DEFAULT 'x'", "version 3"},
        {"ALTER COLUMN s.only AFTER id", "same struct"},
        {"DROP COLUMN id", "partition field \"id_bucket\" needs it"},
        {"DROP COLUMN name", "sort order"},
        {"DROP COLUMN s.only", "only field"},
        {"DROP COLUMN nmae", "did you mean \"name\""},
        {"RENAME COLUMN name TO id", "already exists"},
        {"ADD PARTITION FIELD bucket(4, id)", "already"},
        {"DROP PARTITION FIELD bucket(8, id)", "the table has bucket(4, id)"},
        {"SET IDENTIFIER FIELDS name", "name"},
        {"SET TBLPROPERTIES ('k' = 'v', 'format-version' = '1')", "version"},
        {"SET TBLPROPERTIES ('uuid' = 'x')", "not a property"},
        {"SET TBLPROPERTIES ('write.metadata.metrics.default' = 'some')", "truncate(N)"},
        {"SET TBLPROPERTIES ('write.metadata.metrics.column.id' = 'truncate(0)')", "truncate(N)"},
        {"UNSET TBLPROPERTIES ('absent')", "is not set"},
        {"REPLACE COLUMNS (a INT)", "not supported"},
    };

    run_sql("CREATE TABLE t (id BIGINT, name STRING, s STRUCT<only: INT>, m MAP<INT, INT>)"
            " PARTITIONED BY (bucket(4, id)) SORTED BY (name)");
    const char *before = run_sql("SHOW CREATE TABLE t");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(bergy_text_format(test_arena, "ALTER TABLE t %s", cases[i][0]),
                         cases[i][1]);
    assert_rows("SHOW CREATE TABLE t", before);
}

/* Stages one statement, then lets the test's own session commit another first. */
static bergy_status race(bergy_statement *statement, void *context, bergy_error *err)
{
    const char *const *sql = context;
    const char *rows = NULL;

    BERGY_TRY(bergy_parser_open_text(statement->parser, statement->arena, sql[0], err));
    BERGY_TRY(bergy_dispatch(statement, err));
    return test_sql(&rows, sql[1], err);
}

static bergy_status lose_race(const char *loser, const char *winner)
{
    bergy_session *session = bergy_session_open(test_catalog());
    const char *sql[] = {loser, winner};
    bergy_result result;

    bergy_status status = bergy_session_run(&result, session, race, sql, test_err);
    bergy_session_close(session);
    return status;
}

TEST(a_clause_runs_again_on_a_table_that_moved)
{
    run_sql("CREATE TABLE t (a INT)");
    assert_ok(lose_race("ALTER TABLE t ADD COLUMN c INT", "ALTER TABLE t ADD COLUMN b INT"));
    assert_shown("a INT,\n  b INT,\n  c INT\n");
    assert_fails(lose_race("ALTER TABLE t ALTER a SET NOT NULL", "INSERT INTO t (b) VALUES (1)"),
                 BERGY_INVALID, "may hold nulls");
}

TEST(rows_are_not_committed_to_a_definition_that_they_break)
{
    run_sql("CREATE TABLE t (a INT)");
    assert_int_equal(lose_race("INSERT INTO t VALUES (NULL)", "ALTER TABLE t ALTER a SET NOT NULL"),
                     BERGY_CONFLICT);
    assert_int_equal(
        lose_race("REPLACE TABLE t AS SELECT 'x' AS b", "ALTER TABLE t ADD COLUMN c DATE"),
        BERGY_CONFLICT);
    assert_int_equal(lose_race("CREATE TABLE u AS SELECT 1 AS a", "CREATE TABLE u (b DATE)"),
                     BERGY_EXISTS);
    assert_rows("SELECT count(*), count(c) FROM t; SELECT count(*) FROM u", "0|0\n0");
}
