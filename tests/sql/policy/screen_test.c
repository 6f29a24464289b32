#include <string.h>

#include "catalog/access/principal.h"
#include "support/access.h"

#define NORTH "1|north|***\n3|north|***"

/* Hidden values all hold "secret". "north" may do all but own, and sees rows 1 and 3. */
static bergy_session *set_up(const char *clauses)
{
    bergy_session *north = test_user("north");
    run_sql("CREATE TABLE t (id INT, region STRING, email STRING) %s;"
            "INSERT INTO t VALUES (1, 'north', 'secret1'), (2, 'secret', 'secret2');"
            "INSERT INTO t VALUES (3, 'north', 'secret3'); INSERT INTO t VALUES (4, NULL, 'x');"
            "GRANT ALL ON CATALOG TO north; GRANT WRITE ON BRANCH main TO north;"
            "ALTER TABLE t SET ROW FILTER (has_role('auditor') OR region = current_user);"
            "ALTER TABLE t ALTER COLUMN email SET MASK "
            "(CASE WHEN has_role('auditor') THEN email ELSE '***' END)",
            clauses);
    return north;
}

static const char *failure_of(bergy_session *session, const char *sql)
{
    const char *rows;
    bergy_error error;
    if (test_sql_in(&rows, session, sql, &error) == BERGY_OK)
        return "";
    return bergy_text_copy(test_arena, error.message);
}

TEST(each_caller_gets_their_own_rows)
{
    bergy_session *north = set_up("");
    assert_rows_as(north, "FROM t ORDER BY id", NORTH);
    assert_rows_as(north, "SELECT current_user, has_role('PUBLIC'), has_role('auditor')",
                   "north|true|false");
    assert_rows("SELECT count(*), max(email) FROM t", "4|x");
    run_sql("CREATE ROLE auditor; GRANT auditor TO north");
    assert_rows_as(north, "SELECT count(*), min(email) FROM t", "4|secret1");
    run_sql("REVOKE auditor FROM north; ALTER TABLE t ALTER COLUMN email DROP MASK");
    assert_rows_as(north, "SELECT email FROM t ORDER BY id", "secret1\nsecret3");
    run_sql("ALTER TABLE t DROP ROW FILTER");
    assert_rows_as(north, "SELECT sum(record_count) FROM t.files", "4");
}

TEST(no_short_cut_counts_or_matches_hidden_values)
{
    bergy_session *north = set_up("PARTITIONED BY (email)");
    static const char *const cases[][2] = {
        {"SELECT count(*) FROM t", "2"},
        {"SELECT count(*) FROM (SELECT 1 FROM t) WHERE true", "2"},
        {"SELECT max(id), min(email) FROM t", "3|***"},
        {"SELECT count(*) FROM t WHERE email = 'secret1'", "0"},
        {"SELECT count(*) FROM t WHERE email = '***'", "2"},
        {"SELECT count(*) FROM t WHERE id = 2", "0"},
        {"SELECT count(*) FROM t a JOIN t b USING (email)", "4"},
        {"SELECT t FROM t WHERE id = 1", "{\"id\":1,\"region\":\"north\",\"email\":\"***\"}"},
        {"SELECT max FROM (SUMMARIZE t)", "3\nnorth\n***"},
        {"PIVOT t ON region USING count(*) GROUP BY email", "***|2"},
        {"SELECT (SELECT count(*) FROM t) FROM (SELECT 'secret' AS \"current_user\")", "2"},
    };
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < BERGY_COUNT(cases); i++)
            assert_rows_as(north, cases[i][0], cases[i][1]);
        run_as(north, "SET bergy.pruning = false");
    }
}

TEST(pruning_changes_no_answer)
{
    static const char *const conditions[] = {
        "id = 7",
        "id BETWEEN 3 AND 20 AND d > 2",
        "d IS NULL",
        "NOT d < 5",
        "id < 3 OR d = 'NaN'",
        "m = 0",
        "m > 5 AND id <> 9",
        "m IS NULL",
        "s LIKE '1%'",
        "s IN ('4', '5')",
    };
    bergy_session *ann = test_user("ann");
    run_sql(
        "CREATE TABLE t PARTITIONED BY (truncate(10, id)) AS SELECT range::INT AS id, range AS "
        "m, range::STRING AS s, [range, NULL, 'NaN'::DOUBLE][range %% 3 + 1] AS d FROM range(40);"
        "CREATE TABLE seen AS SELECT * REPLACE (if(id < 15, 0, m) AS m) FROM t "
        "WHERE id > 2 AND id %% 4 <> 0; GRANT SELECT ON t TO ann;"
        "ALTER TABLE t SET ROW FILTER (id > 2 AND id %% 4 <> 0);"
        "ALTER TABLE t ALTER m SET MASK (if(id < 15, 0, m))");
    for (size_t i = 0; i < BERGY_COUNT(conditions); i++) {
        const char *end = bergy_text_format(test_arena, "WHERE %s ORDER BY 1", conditions[i]);
        assert_rows_as(ann, bergy_text_format(test_arena, "SELECT s FROM t %s", end),
                       run_sql("SELECT s FROM seen %s", end));
    }
}

TEST(errors_and_plans_show_nothing_hidden)
{
    bergy_session *north = set_up("");
    assert_rows_as(north, "SELECT count(*) FROM t WHERE region = 'north' OR error(region)", "2");
    assert_rows_as(north, "SELECT count(*) FROM t WHERE 1 / (id - 2) <> 0 AND ln(abs(id - 2)) = 0",
                   "2");
    assert_non_null(strstr(failure_of(north, "FROM t WHERE region::INT = 1"), "'north'"));
    assert_non_null(strstr(failure_of(north, "FROM t WHERE email::INT = 1"), "'***'"));
    assert_rows_as(north, "EXPLAIN ANALYZE FROM t WHERE id = 2", "table default.t: under a policy");
    run_sql("CREATE VIEW v AS FROM t");
    assert_rows_as(north, "EXPLAIN FROM v", "table default.t: under a policy");

    run_sql("ALTER TABLE t SET ROW FILTER (CASE id WHEN 2 THEN region::INT > 0 ELSE true END);"
            "ALTER TABLE t ALTER COLUMN email SET MASK (email::INT)");
    assert_rows_as(north, "SELECT id, email FROM t ORDER BY id", "1|NULL\n3|NULL\n4|NULL");
}

TEST(metadata_is_denied)
{
    bergy_session *north = set_up("PARTITIONED BY (email)");
    static const char *const queries[] = {
        "FROM t.files",
        "FROM \"t$partitions\"",
        "FROM t.snapshots",
        "FROM t.manifests",
        "FROM t.entries",
        "FROM t.data_files",
        "SELECT _file FROM t",
        "SELECT _pos FROM t",
        "SELECT _partition FROM t",
        "FROM over_files",
        "DELETE FROM t WHERE _file LIKE '%secret1%'",
    };
    run_sql("CREATE VIEW over_files AS SELECT file_path FROM t.files");
    for (size_t i = 0; i < BERGY_COUNT(queries); i++)
        assert_denied(north, queries[i], "the policy of table \"default.t\" rules out");
    assert_rows_as(north, "SELECT name FROM t.refs; SELECT count(*) FROM t.history", "main\n3");
    assert_denied(north, "ALTER TABLE t RENAME COLUMN email TO e", "lacks ALTER");
    assert_denied(north, "CALL system.rewrite_data_files('t')", "lacks MAINTAIN");
    assert_denied(north, "ALTER TABLE t DROP ROW FILTER", "denied");
}

TEST(it_holds_in_views_history_branches_feeds_and_streams)
{
    bergy_session *north = set_up("");
    run_sql("CREATE VIEW v AS FROM t; CREATE BRANCH b; ALTER TABLE t CREATE TAG old;"
            "CREATE STREAM s ON TABLE t SHOW_INITIAL_ROWS = TRUE");
    static const char *const sources[] = {
        "v",         "\"t@b\"", "t VERSION AS OF 'old'",    "t.tag_old",
        "t.changes", "s",       "table_changes('t', NULL)", "t TIMESTAMP AS OF '2999-01-01'",
    };
    for (size_t i = 0; i < BERGY_COUNT(sources); i++)
        assert_rows_as(north,
                       bergy_text_format(test_arena, "SELECT id, region, email FROM %s ORDER BY id",
                                         sources[i]),
                       NORTH);
    assert_rows_as(north, "SELECT count(*) FROM t.changes WHERE email = '***'", "2");

    /* The view's owner may read the table, but the policy is about the caller. */
    bergy_session *guest = test_user("guest");
    run_sql("GRANT SELECT ON v TO guest; INSERT INTO t VALUES (5, 'guest', 'secret5')");
    assert_rows_as(guest, "FROM v", "5|guest|***");
}

TEST(it_follows_columns_by_id)
{
    bergy_session *north = set_up("");
    run_sql("ALTER TABLE t CREATE TAG old; ALTER TABLE t RENAME COLUMN email TO \"e \"\"m\";"
            "ALTER TABLE t RENAME COLUMN region TO email; ALTER TABLE t RENAME TO u");
    assert_rows_as(north, "FROM u ORDER BY id", NORTH);
    assert_rows_as(north, "FROM u.tag_old ORDER BY id", NORTH);
    assert_rows_as(north, "CREATE TABLE c CLONE u; FROM c ORDER BY id; DROP TABLE c", NORTH);
    assert_rows(
        "FROM system.policies",
        "default.u|row filter|NULL|has_role('auditor') OR \"email\" = current_user\n"
        "default.u|mask|e \"m|CASE WHEN has_role('auditor') THEN \"e \"\"m\" ELSE '***' END");
    assert_rows_as(north, "FROM system.policies", "");
    run_sql("ALTER TABLE u DROP COLUMN email; ALTER TABLE u ADD COLUMN email STRING");
    assert_denied(north, "FROM u", "lacks a column of its row filter");
}

TEST(another_branchs_column_of_the_same_id_does_not_pass_for_it)
{
    bergy_session *north = set_up("");
    run_sql("CREATE BRANCH b; ALTER TABLE \"t@b\" ADD COLUMN other STRING;"
            "UPDATE \"t@b\" SET other = 'open'; ALTER TABLE t ADD COLUMN level STRING;"
            "ALTER TABLE t ALTER COLUMN email SET MASK (coalesce(level, email))");
    assert_rows_as(north, "SELECT email FROM \"t@b\" WHERE id = 1", "NULL");
    run_sql("ALTER TABLE t SET ROW FILTER (level = 'open')");
    assert_denied(north, "FROM \"t@b\"", "lacks a column of its row filter");
}

TEST(a_clone_follows_its_source_and_its_owner_cannot_shed_that)
{
    bergy_session *north = set_up("");
    run_as(north, "CREATE TABLE c CLONE t; CREATE TABLE d CLONE c");
    assert_rows_as(north, "FROM d ORDER BY id", NORTH);
    assert_denied(north, "ALTER TABLE c DROP ROW FILTER", "denied");
    assert_denied(north, "ALTER TABLE c ALTER COLUMN id SET MASK (length(email))", "denied");
    assert_denied(north, "CREATE OR REPLACE TABLE c (id INT)", "replacing it");
    assert_denied(north, "FROM c.files", "rules out");
    run_sql("ALTER TABLE t SET ROW FILTER (id = 3)");
    assert_rows_as(north, "SELECT id FROM d", "3");
    run_sql("ALTER TABLE c SET ROW FILTER (id = 1); DROP TABLE t");
    assert_rows_as(north, "FROM d", "1|north|***");
    run_as(north, "DROP TABLE d");
}

TEST(an_owner_sets_it_and_is_not_bound)
{
    bergy_session *north = set_up("");
    bergy_session *guest = test_user("guest");
    run_as(north, "CREATE TABLE own AS SELECT range AS n FROM range(3); GRANT SELECT ON own TO "
                  "guest; ALTER TABLE own SET ROW FILTER (n = 1); CREATE TABLE copy CLONE own");
    assert_rows_as(north, "SELECT count(*) FROM own; SELECT count(*) FROM copy", "3\n3");
    assert_rows_as(guest, "FROM own", "1");
}

TEST(writes_reach_only_visible_rows_and_keep_the_others)
{
    static const char *const ways[] = {
        "'format-version' = '2'", "'format-version' = '3'", "'bergy.delete.equality' = 'true'",
        ("'format-version' = '3', 'write.delete.mode' = 'copy-on-write', "
         "'write.update.mode' = 'copy-on-write', 'write.merge.mode' = 'copy-on-write'")};
    for (size_t i = 0; i < BERGY_COUNT(ways); i++) {
        bergy_session *north = set_up(bergy_text_format(test_arena, "TBLPROPERTIES (%s)", ways[i]));
        assert_denied(north, "UPDATE t SET id = 9", "since it has a mask");
        run_as(north, "DELETE FROM t WHERE email = 'secret1'; DELETE FROM t WHERE id IN (2, 4)");
        run_as(north, "MERGE INTO t USING (SELECT '***' AS e) ON email = e "
                      "WHEN MATCHED AND id = 3 THEN DELETE");
        assert_rows("SELECT id FROM t ORDER BY id", "1\n2\n4");
        run_sql("ALTER TABLE t ALTER COLUMN email DROP MASK");
        run_as(north, "UPDATE t SET id = id + 10; INSERT INTO t (region, id) VALUES ('north', 5)");
        assert_rows("FROM t ORDER BY id",
                    "2|secret|secret2\n4|NULL|x\n5|north|NULL\n11|north|secret1");
        run_as(north, i % 2 ? "TRUNCATE TABLE t" : "DELETE FROM t");
        assert_rows("FROM t ORDER BY id; DROP TABLE t", "2|secret|secret2\n4|NULL|x");
    }
}

TEST(a_new_row_must_pass_the_filter)
{
    bergy_session *north = set_up("");
    static const char *const writes[] = {
        "INSERT INTO t VALUES (5, 'north', ''), (6, 'south', '')",
        "INSERT INTO t (id) VALUES (5)",
        "UPDATE t SET region = 'south'",
        "MERGE INTO t USING (SELECT 2 AS k) ON id = k WHEN NOT MATCHED THEN INSERT (id) VALUES (k)",
    };
    run_sql("ALTER TABLE t ALTER COLUMN email DROP MASK");
    for (size_t i = 0; i < BERGY_COUNT(writes); i++)
        assert_non_null(strstr(failure_of(north, writes[i]), "denied: the row filter of table"));
    assert_denied(north, "INSERT OVERWRITE t VALUES (5, 'north', '')", "an overwrite");
    run_as(north, "INSERT INTO t SELECT 5, r, '' FROM unnest(['north', 'x']) u(r) WHERE r <> 'x'");
    assert_rows("SELECT count(*), count(region) FROM t", "5|4");
}

TEST(the_clock_is_the_statements)
{
    bergy_session *north = set_up("");
    run_sql("ALTER TABLE t SET ROW FILTER (id = 1 OR current_date < DATE '2000-01-01' "
            "OR now() < TIMESTAMP '2000-01-01' OR current_timestamp IS NULL -- why\n)");
    assert_rows_as(
        north,
        "SELECT (SELECT count(*) FROM t) FROM (SELECT DATE '1999-01-01' AS \"current_date\")", "1");
}

TEST(a_rule_that_cannot_be_kept_is_refused)
{
    static const char *const cases[][2] = {
        {"SET ROW FILTER (nope = 1)", "column \"nope\" does not exist"},
        {"SET ROW FILTER (id)", "must be BOOLEAN"},
        {"SET ROW FILTER (id IN (SELECT 1))", "a subquery is not supported"},
        {"SET ROW FILTER (has_role(region))", "string literal"},
        {"SET ROW FILTER (random() > 0.5)", "volatile"},
        {"SET ROW FILTER (sum(id) > 1)", "aggregate"},
        {"SET ROW FILTER (getvariable('x') = 1)", "denied"},
        {"SET ROW FILTER (s.a = 1)", "holds a struct"},
        {"SET ROW FILTER (region.upper() = 'A')", "a call with a dot"},
        {"SET ROW FILTER (true) OR true", "expected the end"},
        {"ALTER COLUMN nope SET MASK (1)", "column \"nope\" does not exist"},
        {"ALTER COLUMN s.a SET MASK (1)", "nested field"},
        {"ALTER COLUMN id SET MASK ('none')", "'none'"},
    };
    bergy_session *north = set_up("");
    run_sql("ALTER TABLE t ADD COLUMN s STRUCT<a: INT>");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(bergy_text_format(test_arena, "ALTER TABLE t %s", cases[i][0]),
                         cases[i][1]);
    assert_sql_fails("BEGIN; ALTER TABLE t DROP ROW FILTER", "in a transaction");
    assert_rows_as(north, "SELECT id, region, email FROM t ORDER BY id", NORTH);
}
