#include "sql/query/allow.h"

#include <string.h>
#include <unistd.h>

#include "support/access.h"

/* "@" stands for a data file's path, and "#" for a path at which there is no file. */
static const char *const ways_round[] = {
    "FROM read_parquet('@')",
    "FROM parquet_metadata('@')",
    "FROM read_blob('@')",
    "FROM glob('@')",
    "FROM '@'",
    "FROM \"@\"",
    "FROM \"x\".parquet",
    "FROM query('FROM ''@''')",
    "FROM query_table('@')",
    "FROM histogram('@', id)",
    "SUMMARIZE '@'",
    "DESCRIBE '@'",
    "FROM (SUMMARIZE '@')",
    "FROM json_execute_serialized_sql(json_serialize_sql('FROM ''@'''))",
    "SELECT json_serialize_plan('FROM ''@''')",
    "VALUES (json_serialize_plan('FROM ''@'''))",
    "WITH d AS (COPY (SELECT 1) TO '#') SELECT 1",
    "COPY (SELECT 1) TO '#'",
    "SELECT stats(id) FROM t",
    "SELECT id.stats() FROM t",
    "SELECT system.main.\"STATS\"(id) FROM t",
    "SELECT getvariable('x')",
    "SELECT current_setting('temp_directory')",
    "SELECT current_query()",
    "SELECT bergy_files(0)",
    "FROM bergy_remote(0)",
    "FROM bergy_avro(0)",
    "FROM duckdb_settings()",
    "FROM range((SELECT count(*) FROM '@'))",
    "FROM t ORDER BY (FROM read_parquet('@') SELECT 1 LIMIT 1)",
    "FROM t VERSION AS OF (SELECT count(*) FROM '@')",
    "PIVOT read_parquet('@') ON id",
    "PIVOT t ON id IN (FROM '@')",
    "PIVOT t ON id IN (SELECT current_query())",
    "WITH RECURSIVE \"@\" AS (FROM \"@\") FROM \"@\"",
    "WITH parquet AS (SELECT 1) FROM recurring.parquet",
    "WITH duckdb_tables AS (SELECT 1) FROM duckdb_tables",
    "INSERT INTO t SELECT id FROM '@'",
    "INSERT INTO t VALUES (length(current_query()))",
    "DELETE FROM t WHERE stats(id) = ''",
    "MERGE INTO t USING '@' s ON t.id = s.id WHEN MATCHED THEN DELETE",
    "CREATE TABLE u AS FROM '@'",
    "CREATE VIEW u AS FROM '@'",
    "FROM over_file",
    "EXPLAIN FROM '@'",
    "SET VARIABLE x = 1",
    "SET memory_limit = '1TB'",
    "RESET threads",
    "ALTER TABLE t EXECUTE optimize WHERE id = length(json_serialize_plan('FROM ''@'''))",
    "ALTER TABLE t EXECUTE optimize WHERE EXISTS (DESCRIBE '@')",
    "ALTER TABLE t EXECUTE optimize WHERE DESCRIBE '@'",
    "CALL system.rewrite_data_files('t', where => 'id = length(current_query())')",
    "CALL system.rewrite_position_delete_files('t', where => 'stats(id) IS NULL')",
    "CALL system.add_files('t', '@')",
    "CALL system.register_table('u', '@')",
    "CREATE TABLE u (id INT) LOCATION '#'",
    "CREATE TABLE u (id INT) TBLPROPERTIES ('write.data.path' = '#')",
    "CREATE SCHEMA u LOCATION '#'",
    "ALTER TABLE t SET LOCATION '#'",
    "ALTER TABLE \"t@b\" SET LOCATION '#'",
    "BEGIN; ALTER TABLE t SET LOCATION '#'",
};

static void try_each_way(bergy_session *session)
{
    run_sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1); CREATE BRANCH b");
    const char *file = run_sql("SELECT file_path FROM t.files");
    const char *absent = bergy_text_format(test_arena, "%s/absent.csv", test_lake());
    file += bergy_text_starts_with(file, "file://") ? strlen("file://") : 0;
    assert_string_equal(run_sql("CREATE VIEW over_file AS FROM '%s'; FROM over_file", file), "1");
    for (size_t i = 0; i < BERGY_COUNT(ways_round); i++) {
        bergy_buffer sql = {.arena = test_arena};
        for (const char *at = ways_round[i]; *at; at++) {
            if ((*at == '@' && at[1] != 'b') || *at == '#')
                bergy_buffer_print(&sql, *at == '@' ? file : absent);
            else
                bergy_buffer_put(&sql, *at);
        }
        const char *rows;
        bergy_error error = {0};
        if (test_sql_in(&rows, session, bergy_buffer_text(&sql), &error) != BERGY_DENIED)
            fail_msg("%s: %s", ways_round[i], error.message);
    }
    assert_int_not_equal(access(absent, F_OK), 0);
}

TEST(a_user_has_no_way_round_the_catalog)
{
    bergy_session *user = test_user("ann");
    run_sql("GRANT ALL ON CATALOG TO ann; GRANT WRITE ON BRANCH main TO ann");
    try_each_way(user);
    run_as(user, "ROLLBACK; ALTER TABLE t EXECUTE optimize WHERE t.id > abs(-1L)");
}

TEST(nor_has_a_confined_administrator)
{
    bergy_session *session = test_open_session(test_catalog());
    bergy_session_confine(session);
    try_each_way(session);
}

TEST(ordinary_sql_passes)
{
    static const char *const cases[][2] = {
        {"CREATE SCHEMA s; CREATE TABLE s.t (a INT, b STRING); CREATE VIEW v AS FROM s.t;"
         "CREATE TABLE c CLONE s.t; INSERT INTO s.t VALUES (1, 'x'), (-2, NULL);"
         "UPDATE s.t SET a = 2 WHERE a < 0; MERGE INTO s.t USING (SELECT 3 AS k) ON a = k "
         "WHEN NOT MATCHED THEN INSERT (a) VALUES (k); SELECT sum(a) FROM v",
         "6"},
        {"SELECT rank() OVER (ORDER BY a), coalesce(b, 'y') FROM v WHERE b LIKE 'x' ESCAPE '!'",
         "1|x"},
        {"SELECT extract(year FROM DATE '2020-01-01' + INTERVAL 1 YEAR), trim(BOTH 'a' FROM 'ab'),"
         "substring('abc' FROM 2), position('b' IN 'ab'), 'a' SIMILAR TO 'a', nullif(1, 2), -a "
         "FROM v WHERE a BETWEEN 1 AND 1",
         "2021|b|bc|2|true|1|-1"},
        {"SELECT [x + 1 FOR x IN [1]][1], {k: 1}.k, map{1: 2}[1], '{\"a\":1}'->>'a', unnest([7])",
         "2|1|2|1|7"},
        {"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) "
         "SELECT count(*) FROM r, range(2), json_each('[1]'), generate_series(1, 1)",
         "6"},
        {"SELECT grouping(a), count(*) FROM v GROUP BY ROLLUP (a) ORDER BY 1 DESC LIMIT 1", "1|3"},
        {"SELECT now() AT TIME ZONE 'UTC' > current_date - 2, 'a' COLLATE nocase = 'A', "
         "1 IN (SELECT 1), if(true, 1, 2), try_cast('x' AS INT), current_catalog",
         "true|true|true|1|NULL|lakehouse"},
    };
    bergy_session *session = test_open_session(test_catalog());
    bergy_session_confine(session);
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_rows_as(session, cases[i][0], cases[i][1]);
}

/* The list is searched by halves, so one name out of order would hide others. */
TEST(every_list_and_string_function_is_found)
{
    char *names = bergy_text_copy(
        test_arena,
        run_sql("SELECT DISTINCT function_name FROM duckdb_functions() WHERE "
                "function_type IN ('scalar', 'aggregate', 'macro') AND "
                "regexp_matches(function_name, '^(list|array|str|reg|date|to_[b-z])')"));
    size_t count = 0;
    for (const char *name; (name = strsep(&names, "\n")); count++)
        if (!bergy_allow_has_function(name))
            fail_msg("%s is not found", name);
    assert_true(count > 100);
}

TEST(a_view_leaves_no_list_of_its_pivots_values)
{
    run_sql("CREATE TABLE t AS SELECT 'secret' AS s;"
            "CREATE VIEW v AS SELECT count(*) AS n FROM (PIVOT t ON s)");
    assert_rows("FROM v; SELECT count(*) FROM duckdb_types() WHERE labels = ['secret']", "1\n0");
}
