#include <string.h>

#include "support/sql.h"

/* SHOW CREATE TABLE from its columns on, less the location. */
static const char *shape(const char *table)
{
    const char *text = strchr(run_sql("SHOW CREATE TABLE %s", table), '(');
    const char *location = strstr(text, "\nLOCATION");

    return bergy_text_format(test_arena, "%.*s%s", (int)(location - text), text,
                             strchr(location + 1, '\n'));
}

TEST(spark_and_trino_spell_the_same_table)
{
    run_sql("CREATE TABLE spark (id LONG NOT NULL COMMENT 'key', at TIMESTAMP_LTZ,"
            " s STRUCT<a: STRING, b: ARRAY<INT>>, m MAP<STRING, FLOAT>) USING iceberg"
            " PARTITIONED BY (days(at), bucket(8, id)) SORTED BY (s.a DESC) COMMENT 'c'"
            " TBLPROPERTIES ('format-version' = '1', 'write.parquet.compression-codec' = 'gzip');"
            "CREATE TABLE trino (id BIGINT NOT NULL COMMENT 'key', at TIMESTAMP(6) WITH TIME ZONE,"
            " s ROW(a VARCHAR, b ARRAY(INTEGER)), m MAP(VARCHAR, REAL)) COMMENT 'c'"
            " WITH (partitioning = ARRAY['day(at)', 'bucket(id, 8)'],"
            " sorted_by = ARRAY['s.a DESC'], format_version = 1, compression_codec = 'GZIP')");
    assert_string_equal(shape("spark"),
                        "(\n  id BIGINT NOT NULL COMMENT 'key',\n  at TIMESTAMPTZ,\n"
                        "  s STRUCT<a: STRING, b: ARRAY<INT>>,\n  m MAP<STRING, FLOAT>\n)\n"
                        "USING iceberg\nPARTITIONED BY (day(at), bucket(8, id))\n"
                        "SORTED BY (s.a DESC)\nCOMMENT 'c'\nTBLPROPERTIES (\n"
                        "  'format-version' = '1',\n"
                        "  'write.parquet.compression-codec' = 'gzip'\n)");
    assert_string_equal(shape("trino"), shape("spark"));
}

TEST(what_is_shown_makes_the_same_table)
{
    run_sql("CREATE TABLE t (\"a\"\"b; c\" INT, \"like\" DECIMAL(9, 2) DEFAULT 1.5, u UUID,"
            " f FIXED(2) DEFAULT X'00ff', n TIMESTAMP(9), d DATE DEFAULT DATE '2026-01-02',"
            " l ARRAY<STRUCT<\"x.y\": STRING NOT NULL COMMENT 'it''s'> NOT NULL>, v VARIANT,"
            " PRIMARY KEY (u) NOT ENFORCED) PARTITIONED BY (truncate(3, \"a\"\"b; c\") AS \"p q\")"
            " SORTED BY (d NULLS LAST) TBLPROPERTIES ('format-version' = '3', 'o''k' = 'v''')");
    run_sql("CREATE TABLE again %s", shape("t"));
    assert_string_equal(shape("again"), shape("t"));
    assert_non_null(strstr(shape("t"), "u UUID NOT NULL"));
}

TEST(like_copies_columns_and_on_request_the_rest)
{
    run_sql("CREATE TABLE t (a INT) PARTITIONED BY (b STRING) SORTED BY (a)"
            " TBLPROPERTIES ('k' = 'v', 'format-version' = '3');"
            "CREATE TABLE spark LIKE t; CREATE TABLE trino (LIKE t INCLUDING PROPERTIES);"
            "CREATE TABLE bare (z INT, LIKE t)");
    assert_string_equal(shape("spark"), shape("t"));
    assert_string_equal(shape("trino"), shape("t"));
    assert_non_null(strstr(shape("bare"), "z INT,\n  a INT,\n  b STRING\n)\nUSING iceberg\nTBL"));
}

TEST(a_bad_definition_makes_no_table)
{
    static const char *const cases[][2] = {
        {"", "a list of columns"},
        {"(a)", "\"a\" has no type"},
        {"(a, b INT)", "\"a\" has no type"},
        {"(a INT, A INT)", "named twice"},
        {"(s STRUCT<a: INT, A: INT>)", "named twice"},
        {"(a STRNG)", "did you mean \"STRING\""},
        {"(a DECIMAL(39))", "from 1 to 38"},
        {"(a INT UNIQUE)", "UNIQUE is not supported"},
        {"(a INT, PRIMARY KEY (a))", "NOT ENFORCED"},
        {"(a INT DEFAULT 1)", "version 3"},
        {"(a VARIANT)", "version 3"},
        {"(a INT) USING delta", "iceberg"},
        {"(amount INT) PARTITIONED BY (amuont)", "did you mean \"amount\""},
        {"(a INT) PARTITIONED BY (day(a))", "day"},
        {"(a INT) PARTITIONED BY (bucket(0, a))", "number of buckets"},
        {"(a INT) PARTITIONED BY (a) WITH (partitioning = ARRAY['a'])", "twice"},
        {"(a INT) WITH (partitoning = ARRAY['a'])", "did you mean \"partitioning\""},
        {"(a INT) TBLPROPERTIES ('write.target-file-size-bytes' = 'big')", "big"},
        {"(a INT) TBLPROPERTIES ('write.metadata.metrics.column.b' = 'full')", "does not exist"},
        {"(a INT) nonsense", "nonsense"},
    };

    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(bergy_text_format(test_arena, "CREATE TABLE t %s", cases[i][0]),
                         cases[i][1]);
    assert_sql_fails("SHOW CREATE TABLE t", "does not exist");
}

TEST(names_are_taken_and_freed)
{
    run_sql("CREATE TABLE t (a INT)");
    assert_sql_fails("CREATE TABLE T (b INT)", "already exists");
    run_sql("CREATE TABLE IF NOT EXISTS t (b INT)");
    assert_non_null(strstr(shape("t"), "a INT"));
    assert_sql_fails("REPLACE TABLE u (b INT)", "does not exist");
    assert_sql_fails("DROP TABLE t PURGE NOW", "NOW");
    run_sql("ALTER TABLE t RENAME TO u; DROP TABLE IF EXISTS t; DROP TABLE u");
    assert_sql_fails("DROP TABLE u", "does not exist");
}

TEST(a_query_gives_columns_and_rows)
{
    run_sql("CREATE TABLE t PARTITIONED BY (n) AS SELECT range AS n, 'x' AS s FROM range(3)");
    assert_string_equal(test_sql_message(), "table default.t created with 3 rows");
    assert_rows("CREATE TABLE u (p, q) AS (FROM t) WITH DATA; SELECT sum(p), max(q) FROM u", "3|x");
    assert_rows("CREATE TABLE e AS FROM t WITH NO DATA; SELECT count(n) FROM e", "0");
    assert_sql_fails("CREATE TABLE bad (p) AS FROM t", "the query gives 2");
    assert_sql_fails("CREATE TABLE bad AS SELECT n, n FROM t", "named twice");
    assert_sql_fails("CREATE TABLE bad AS SELECT NULL AS nothing", "nothing");
    assert_sql_fails("CREATE TABLE bad (n INT NOT NULL) AS VALUES (1), (NULL)", "\"n\"");
    assert_sql_fails("FROM bad", "does not exist");
}

TEST(a_replacement_may_read_what_it_replaces)
{
    run_sql("CREATE TABLE t AS SELECT range AS n FROM range(3)");
    assert_sql_fails("CREATE OR REPLACE TABLE t AS SELECT ('x' || n)::INT AS m FROM t", "x");
    assert_rows("SELECT sum(n) FROM t", "3");
    run_sql("CREATE OR REPLACE TABLE t AS SELECT 'v' || n AS n, n AS m FROM t WHERE n > 0");
    assert_rows("FROM t ORDER BY m", "v1|1\nv2|2");
    assert_rows("REPLACE TABLE t (z DATE); SELECT count(z), count(*) FROM t", "0|0");
}
