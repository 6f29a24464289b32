/* The catalog's branches and tags, and "table@ref". */
#include <string.h>
#include <unistd.h>

#include "storage/proxy.h"
#include "support/catalog.h"
#include "support/sql.h"

#define SETUP "CREATE TABLE t AS FROM (VALUES (1), (2), (3)) v (a); CREATE BRANCH etl;"

static const char *values_of(const char *table)
{
    return run_sql("SELECT string_agg(a, '' ORDER BY a) FROM %s", table);
}

static const char *head_of(const char *ref)
{
    return bergy_text_slice(test_arena, run_sql("SHOW LOG %s LIMIT 1", ref), 32);
}

#define assert_values(table, expected) assert_string_equal(values_of(table), expected)

TEST(refs_are_created_listed_assigned_and_dropped)
{
    assert_rows("LIST REFERENCES IN lakehouse", "branch|main|NULL");
    run_sql("CREATE TAG empty;" SETUP "CREATE TAG rel/v1.2-rc IN lakehouse FROM etl");
    const char *first = head_of("main");
    run_sql("INSERT INTO t VALUES (4); ASSIGN BRANCH etl TO main");
    assert_non_null(strstr(test_sql_message(), first));
    const char *second = head_of("main");
    assert_rows("LIST REFERENCES",
                bergy_text_format(test_arena,
                                  "tag|empty|NULL\nbranch|etl|%s\nbranch|main|%s\n"
                                  "tag|rel/v1.2-rc|%s",
                                  second, second, first));
    run_sql("ASSIGN BRANCH TO main AT %.8s; CREATE BRANCH IF NOT EXISTS etl", first);
    assert_values("t", "123");
    assert_values("\"t@etl\"", "1234");
    run_sql("DROP BRANCH etl; DROP BRANCH IF EXISTS etl; CREATE BRANCH back FROM %s", second);
    assert_values("\"t@back\"", "1234");
}

TEST(wrong_calls_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"CREATE BRANCH etl", "branch \"etl\" already exists"},
        {"CREATE TAG IF NOT EXISTS etl", "branch \"etl\" already exists"},
        {"CREATE BRANCH \"a b\"", "cannot name a branch or tag"},
        {"CREATE BRANCH a..b", "cannot name a branch or tag"},
        {"CREATE BRANCH ''", "cannot name a branch or tag"},
        {"CREATE BRANCH deadbeef", "reads as a commit"},
        {"CREATE BRANCH head", "reserved"},
        {"CREATE BRANCH b FROM nope", "no branch or tag \"nope\""},
        {"CREATE BRANCH b FROM main AT 0123456789", "no commit \"0123456789\""},
        {"CREATE BRANCH b FROM main AT soon", "neither a commit's id nor a time"},
        {"CREATE BRANCH b FROM main AT '2001-01-01'", "no commit as old"},
        {"CREATE BRANCH b IN other", "no catalog \"other\""},
        {"DROP BRANCH main", "cannot be dropped"},
        {"DROP TAG etl", "is a branch, not a tag"},
        {"ASSIGN BRANCH g TO main", "is a tag, not a branch"},
        {"ASSIGN BRANCH etl", "expected TO"},
        {"INSERT INTO \"t@g\" VALUES (9)", "which is a tag"},
        {"FROM \"t@nope\"", "no branch or tag \"nope\""},
        {"CREATE VIEW \"v@etl\" AS FROM t", "USE REFERENCE first"},
        {"ALTER TABLE t RENAME TO \"u@etl\"", "USE REFERENCE first"},
        {"BEGIN; INSERT INTO \"t@etl\" VALUES (9)", "a commit is on one branch"},
        {"ROLLBACK; BEGIN; CREATE BRANCH b", "cannot run inside a transaction"},
    };
    run_sql(SETUP "CREATE TAG g");
    const char *refs = run_sql("LIST REFERENCES");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(cases[i][0], cases[i][1]);
    assert_rows("ROLLBACK; LIST REFERENCES", refs);
}

TEST(a_session_stays_on_its_ref_and_can_leave_one_that_is_gone)
{
    run_sql(SETUP "USE REFERENCE etl; BEGIN; INSERT INTO \"t@etl\" SELECT a + 3 FROM \"t@main\";"
                  "DELETE FROM t WHERE a = 1; COMMIT");
    assert_values("t", "23456");
    assert_values("\"t@main\"", "123");
    assert_rows("SHOW REFERENCE", bergy_text_format(test_arena, "branch|etl|%s", head_of("etl")));
    assert_sql_fails("DROP BRANCH etl; FROM t", "no branch or tag \"etl\"");
    run_sql("USE REFERENCE main");
    assert_values("t", "123");
}

TEST(a_commit_or_a_time_gives_a_state_that_can_only_be_read)
{
    run_sql(SETUP);
    const char *commit = head_of("main");
    const char *time = run_sql("SELECT strftime(now(), '%%Y-%%m-%%dT%%H:%%M:%%S.%%f')");
    usleep(2000);
    run_sql("INSERT INTO t VALUES (4)");
    const char *const marks[] = {bergy_text_format(test_arena, "@%s", commit),
                                 bergy_text_format(test_arena, "#%.8s", commit),
                                 bergy_text_format(test_arena, "@main#%s", time),
                                 bergy_text_format(test_arena, "#%sZ", time)};
    for (size_t i = 0; i < BERGY_COUNT(marks); i++)
        assert_values(bergy_text_format(test_arena, "\"t%s\"", marks[i]), "123");
    run_sql("USE REFERENCE main AT TIMESTAMP '%s'", time);
    assert_values("t", "123");
    assert_sql_fails("INSERT INTO t VALUES (9)", "as of commit");
    run_sql("INSERT INTO \"t@main\" FROM t WHERE a > 2");
    assert_values("\"t@main\"", "12334");
}

TEST(a_write_to_another_branch_reads_plain_names_at_the_sessions)
{
    run_sql(SETUP "INSERT INTO t VALUES (4); CREATE VIEW v AS FROM t;"
                  "DELETE FROM \"t@etl\" WHERE a + 3 IN (FROM v);"
                  "MERGE INTO \"t@etl\" e USING t ON e.a = t.a + 0 WHEN MATCHED AND e.a = 2 THEN "
                  "UPDATE SET a = 9 WHEN NOT MATCHED AND t.a = 4 THEN INSERT *;"
                  "CREATE TABLE \"u@etl\" AS FROM t; ALTER TABLE \"u@etl\" ADD COLUMN b INT;"
                  "CREATE TABLE like_u LIKE \"u@etl\"");
    assert_values("\"t@etl\"", "349");
    assert_values("lakehouse.default.\"u@etl\"", "1234");
    assert_values("t", "1234");
    assert_string_equal(run_sql("DESCRIBE \"u@etl\""), run_sql("DESCRIBE like_u"));
    assert_rows("SELECT count(*) FROM \"t@etl\".snapshots; SELECT count(*) FROM \"t@etl$history\"",
                "3\n3");
    run_sql("CALL system.rollback_to_snapshot('\"t@etl\"', "
            "(SELECT min_by(snapshot_id, committed_at) FROM t.snapshots));"
            "DROP TABLE \"u@etl\"");
    assert_values("\"t@etl\"", "123");
    assert_sql_fails("FROM \"u@etl\"", "does not exist");
}

TEST(a_view_at_a_ref_reads_its_tables_there_and_a_literal_name_wins)
{
    run_sql("CREATE TABLE \"t@x\" AS SELECT 7 AS a;" SETUP "CREATE VIEW v AS FROM t; CREATE TAG x;"
            "INSERT INTO t VALUES (4); INSERT INTO \"t@x\" VALUES (8)");
    assert_values("\"v@x\"", "123");
    assert_values("\"t@x\"", "78");
    assert_rows("SELECT count(*) FROM \"t@x\".snapshots", "2");
}

static bergy_status overtake(const char *location, bergy_io_call call, void *context,
                             bergy_error *err)
{
    const char **rival = context;
    const char *sql = *rival;
    const char *rows;
    (void)location;
    if (call != BERGY_IO_CALL_CREATE || !sql)
        return BERGY_OK;
    *rival = NULL;
    return test_sql(&rows, sql, err);
}

TEST(an_overtaken_write_to_another_branch_runs_again_there)
{
    const char *rival = "UPDATE \"t@etl\" SET a = 4 WHERE a = 3";
    const char *rows;
    run_sql(SETUP "INSERT INTO t VALUES (5)");
    bergy_io *io = bergy_io_proxy(test_arena, bergy_io_local(),
                                  (bergy_io_hooks){.after = overtake, .context = &rival});
    bergy_session *session =
        test_open_session(test_open_catalog((bergy_catalog_options){test_lake(), .io = io}));
    assert_ok(test_sql_in(&rows, session,
                          "UPDATE \"t@etl\" SET a = a + (SELECT max(a) FROM t) WHERE a > 2",
                          test_err));
    assert_null(rival);
    assert_values("\"t@etl\"", "129");
    assert_values("t", "1235");
}

TEST(a_diff_names_what_changed_and_counts_live_rows)
{
    run_sql("CREATE TAG empty;" SETUP "CREATE TABLE gone (a INT); CREATE TABLE same (a INT);"
            "CREATE VIEW v AS FROM t; ASSIGN BRANCH etl TO main; USE REFERENCE etl;"
            "DELETE FROM t WHERE a = 1; ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t RENAME TO u;"
            "DROP TABLE gone; CREATE SCHEMA s; CREATE OR REPLACE VIEW v AS FROM u");
    assert_rows("SHOW DIFF main", "namespace|s|added|NULL|NULL\n"
                                  "table|default.u|renamed from default.t, rows, schema|3|2\n"
                                  "view|default.v|definition|NULL|NULL\n"
                                  "table|default.gone|dropped|0|NULL");
    assert_rows("SHOW DIFF FROM etl TO etl", "");
    assert_null(strstr(run_sql("SHOW DIFF empty TO main"), "namespace"));
}
