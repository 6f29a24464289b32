#include <string.h>

#include "catalog/access/principal.h"
#include "support/access.h"

#define SETUP "CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 AS a;"

static void drop_user(const char *name)
{
    assert_ok(bergy_principal_drop(test_catalog(), test_arena, name, false, test_err));
}

TEST(roles_nest_and_a_revoke_holds_from_the_next_statement)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "CREATE ROLE inner_role; CREATE ROLE Outer_Role; GRANT inner_role TO outer_role;"
                  "GRANT ROLE OUTER_ROLE TO USER ann; GRANT SELECT ON TABLE s.t TO inner_role");
    assert_rows_as(ann, "BEGIN; FROM s.t", "1");
    assert_sql_fails("GRANT outer_role TO inner_role", "would hold itself");
    run_sql("REVOKE inner_role FROM outer_role");
    assert_denied(ann, "FROM s.t", "access denied: \"ann\" lacks SELECT on table \"s.t\"");
}

TEST(a_grant_follows_the_object_and_not_its_name)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "GRANT SELECT ON s.t TO ann; CREATE BRANCH b; ALTER TABLE s.t RENAME TO s.u;"
                  "CREATE TABLE s.t AS SELECT 2 AS a; CREATE TABLE s.c CLONE s.u");
    assert_rows_as(ann, "FROM s.u; FROM s.\"t@b\"", "1\n1");
    assert_denied(ann, "FROM s.t", "s.t");
    assert_denied(ann, "FROM s.c", "s.c");
    run_sql("REVOKE ALL ON s.u FROM ann");
    assert_denied(ann, "FROM s.\"t@b\"", "s.t");
}

TEST(a_schema_grant_reaches_down_and_to_later_tables)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "GRANT SELECT ON SCHEMA s TO public; GRANT SELECT ON SCHEMA default TO ann;"
                  "CREATE SCHEMA s.deep; CREATE TABLE s.deep.t AS SELECT 2; CREATE SCHEMA other;"
                  "CREATE TABLE t AS SELECT 3; CREATE TABLE other.t AS SELECT 4");
    assert_rows_as(ann, "FROM s.deep.t; FROM t", "2\n3");
    assert_denied(ann, "FROM other.t", "other.t");
}

TEST(a_namesake_inherits_nothing)
{
    bergy_session *ann = test_user("ann");
    bergy_session *bob = test_user("bob");
    run_sql(SETUP "CREATE ROLE r; GRANT r TO ann; GRANT SELECT ON s.t TO bob;"
                  "DROP ROLE r; CREATE ROLE r; GRANT SELECT ON s.t TO r;"
                  "CREATE BRANCH b; GRANT OWNERSHIP ON BRANCH b TO ann; DROP BRANCH b;"
                  "CREATE BRANCH b");
    assert_denied(ann, "FROM s.t", "SELECT");
    assert_denied(ann, "DROP BRANCH b", "does not own");
    drop_user("bob");
    assert_denied(test_user("bob"), "FROM s.t", "SELECT");
    assert_denied(bob, "SELECT 1", "there is no user \"bob\"");
}

TEST(creators_own_what_they_make_even_before_the_commit)
{
    bergy_session *ann = test_user("ann");
    bergy_session *bob = test_user("bob");
    run_sql(SETUP "GRANT CREATE ON SCHEMA s TO ann, bob");
    assert_rows_as(ann,
                   "BEGIN; CREATE TABLE s.n (a INT); INSERT INTO s.n VALUES (1); COMMIT;"
                   "DROP TABLE s.n; UNDROP TABLE s.n; FROM s.n",
                   "1");
    assert_denied(bob, "FROM s.n", "SELECT");
    run_as(ann, "GRANT SELECT ON s.n TO bob");
    assert_rows_as(bob, "FROM s.n", "1");
    assert_denied(bob, "GRANT SELECT ON s.n TO public", "does not own");
    run_sql("GRANT OWNERSHIP ON s.n TO bob");
    assert_denied(ann, "FROM s.n", "SELECT");
}

TEST(a_view_reads_with_its_owners_rights)
{
    bergy_session *ann = test_user("ann");
    bergy_session *bob = test_user("bob");
    run_sql(SETUP "GRANT CREATE, SELECT ON SCHEMA s TO ann");
    run_as(ann, "CREATE VIEW s.v AS FROM s.t; GRANT SELECT ON VIEW s.v TO bob");
    assert_rows_as(bob, "FROM s.v", "1");
    assert_denied(bob, "FROM s.v, s.t", "\"bob\" lacks SELECT");
    assert_denied(ann, "GRANT OWNERSHIP ON s.v TO admin", "not an administrator");
    run_sql("REVOKE SELECT ON SCHEMA s FROM ann");
    assert_denied(bob, "FROM s.v", "\"ann\" lacks SELECT");
    drop_user("ann");
    assert_denied(bob, "FROM s.v", "has been dropped");
}

TEST(nobody_else_may_write_a_view_that_lends_rights)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "CREATE SCHEMA hers; CREATE VIEW hers.v AS FROM s.t;"
                  "GRANT OWNERSHIP ON SCHEMA hers TO ann; GRANT SELECT ON s.t TO ann");
    assert_denied(ann, "ALTER VIEW hers.v AS SELECT 2 AS a", "does not own view");
    run_as(ann, "CREATE TEMP VIEW mine AS FROM s.t; BEGIN; CREATE VIEW hers.w AS FROM s.t");
    run_sql("REVOKE SELECT ON s.t FROM ann");
    assert_denied(ann, "FROM hers.w", "lacks SELECT");
    assert_denied(ann, "ROLLBACK; FROM mine", "lacks SELECT");
}

TEST(a_stream_needs_its_table_too)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "CREATE STREAM s.feed ON TABLE s.t; GRANT SELECT ON STREAM s.feed TO ann");
    assert_denied(ann, "FROM s.feed", "table \"s.t\"");
}

TEST(main_can_be_open_to_merges_by_one_role_only)
{
    bergy_session *ann = test_user("ann");
    bergy_session *bob = test_user("bob");
    run_sql(SETUP "GRANT CREATE BRANCH ON CATALOG lakehouse TO ann; GRANT INSERT ON s.t TO public;"
                  "CREATE ROLE releaser; GRANT releaser TO bob");
    run_as(ann, "INSERT INTO s.t VALUES (2); CREATE BRANCH b; INSERT INTO s.\"t@b\" VALUES (3)");
    run_sql("REVOKE WRITE ON BRANCH main FROM public; GRANT MERGE ON BRANCH main TO releaser");
    assert_denied(ann, "INSERT INTO s.t VALUES (4)", "WRITE on branch \"main\"");
    assert_denied(bob, "INSERT INTO s.\"t@b\" VALUES (4)", "WRITE on branch \"b\"");
    assert_denied(ann, "MERGE BRANCH b INTO main", "MERGE on branch \"main\"");
    run_as(bob, "MERGE BRANCH b INTO main");
    assert_rows("SELECT sum(a) FROM s.t", "6");
    assert_non_null(strstr(run_as(bob, "SHOW LOG LIMIT 1"), "|bob|merged"));
    assert_non_null(strstr(run_as(ann, "SHOW LOG LIMIT 1"), "|bob|NULL|"));
}

TEST(an_old_place_gives_no_control)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "GRANT OWNERSHIP ON SCHEMA s TO ann; CREATE TAG old;"
                  "ALTER TABLE s.t RENAME TO default.t");
    assert_denied(ann, "USE REFERENCE old; GRANT SELECT ON s.t TO ann", "\"default.t\"");
    assert_denied(ann, "ALTER TABLE s.t DROP ROW FILTER", "\"default.t\"");
}

TEST(only_administrators_choose_locations)
{
    static const char *const statements[] = {
        "CREATE TABLE s.n (a INT) LOCATION '%s'",
        "CREATE TABLE s.n (a INT) TBLPROPERTIES ('write.data.path' = '%s')",
        "ALTER TABLE s.t SET LOCATION '%s'",
        "ALTER TABLE s.t SET TBLPROPERTIES ('write.metadata.path' = '%s')",
        "CREATE SCHEMA s.n LOCATION '%s'",
        "ALTER SCHEMA s SET LOCATION '%s'",
    };
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "GRANT OWNERSHIP ON SCHEMA s TO ann");
    const char *place = bergy_text_format(test_arena, "%s/warehouse/s/later", test_lake());
    for (size_t i = 0; i < BERGY_COUNT(statements); i++)
        assert_denied(ann, bergy_text_format(test_arena, statements[i], place), "denied");
}

TEST(listings_and_hints_show_only_what_may_be_seen)
{
    bergy_session *ann = test_user("ann");
    run_sql("CREATE TAG start; " SETUP "CREATE TABLE s.secret (b INT); CREATE SCHEMA hidden;"
            "CREATE STREAM s.feed ON TABLE s.t; GRANT INSERT ON s.t TO ann");
    for (int i = 0; i < 40; i++)
        run_sql("CREATE SCHEMA hidden.n%d", i);
    assert_rows_as(ann, "SHOW SCHEMAS", "default\ns");
    assert_rows_as(ann, "SHOW TABLES FROM s; SHOW STREAMS FROM s", "t");
    assert_rows_as(ann, "SELECT table_name, column_name FROM information_schema.columns", "t|a");
    assert_rows_as(ann, "SHOW DIFF start",
                   "namespace|s|added|NULL|NULL\ntable|s.t|added|NULL|NULL");
    assert_int_equal(test_sql_in(&(const char *){0}, ann, "FROM s.secrets", test_err),
                     BERGY_NOT_FOUND);
    assert_null(strstr(test_err->message, "did you mean"));
    bergy_strings words = {0};
    bergy_session_completions(&words, test_arena, ann);
    const char *offered = bergy_text_join(test_arena, words.items, words.count, " ");
    assert_non_null(strstr(offered, "s.t"));
    assert_null(strstr(offered, "secret"));
}

TEST(callers_see_their_own_grants)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP
            "CREATE ROLE r; CREATE ROLE q; GRANT r TO ann; GRANT SELECT, INSERT ON s.t TO r, q;"
            "REVOKE INSERT ON s.t FROM r");
    assert_rows("SHOW GRANTS ON s.t FOR q", "q|role|SELECT|table|s.t\nq|role|INSERT|table|s.t");
    assert_rows_as(ann, "SHOW GRANTS",
                   "ann|user|MEMBER|role|r\npublic|role|WRITE|branch|main\n"
                   "r|role|SELECT|table|s.t");
    assert_rows_as(ann, "SHOW ROLES", "public\nr");
    assert_rows("DROP ROLE q; SHOW ROLES; SHOW GRANTS ON s.t",
                "admin\npublic\nr\nr|role|SELECT|table|s.t");
}

TEST(an_external_user_has_only_the_roles_given)
{
    test_user("ann");
    run_sql(SETUP "CREATE ROLE r; GRANT INSERT ON s.t TO r; GRANT SELECT ON s.t TO ann");
    const char *roles[] = {"r", "unknown", "ann"};
    bergy_session *session = test_open_session(test_catalog());
    assert_ok(
        bergy_session_set_caller(session, &(bergy_caller){"ann", {roles, 3}, true}, test_err));
    run_as(session, "INSERT INTO s.t VALUES (2)");
    assert_denied(session, "FROM s.t", "SELECT");
}

TEST(mistakes_are_named)
{
    test_user("ann");
    run_sql(SETUP "CREATE ROLE r; CREATE ROLE IF NOT EXISTS r; DROP ROLE IF EXISTS none");
    assert_sql_fails("CREATE ROLE ANN", "user \"ann\" already exists");
    assert_sql_fails("DROP ROLE admin", "built-in");
    assert_sql_fails("GRANT r TO public", "built-in");
    assert_sql_fails("GRANT ann TO r", "is a user, not a role");
    assert_sql_fails("GRANT SELECT ON s.t TO ROLE ann", "is a user, not a role");
    assert_sql_fails("GRANT SELECT ON s.t TO r, nobody", "no user or role \"nobody\"");
    assert_sql_fails("GRANT MERGE ON s.t TO r", "MERGE does not apply to a table");
    assert_sql_fails("GRANT USAGE ON SCHEMA s TO r", "expected a privilege");
    assert_sql_fails("GRANT SELECT (a) ON s.t TO r", "on columns");
    assert_sql_fails("GRANT SELECT ON s.t TO r WITH GRANT OPTION", "not supported");
    assert_sql_fails("GRANT WRITE ON BRANCH none TO r", "no branch or tag");
    assert_sql_fails("REVOKE OWNERSHIP ON s.t FROM r", "never revoked");
    assert_sql_fails("BEGIN; GRANT SELECT ON s.t TO r", "inside a transaction");
    assert_rows("ROLLBACK; SHOW GRANTS FOR r", "");
}

TEST(the_audit_log_says_who_read_changed_or_was_denied_what)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "GRANT SELECT, INSERT ON s.t TO ann");
    run_as(ann, "FROM s.t, s.t AS again; INSERT INTO s.t VALUES (2)");
    assert_denied(ann, "DROP TABLE s.t", "does not own");
    test_reopen();
    assert_rows("SELECT * EXCLUDE (event_time) FROM system.audit_log ORDER BY event_time, object",
                "ann|test|SELECT|SELECT|s.t|allowed\n"
                "ann|test|INSERT|WRITE|main|allowed\n"
                "ann|test|INSERT|INSERT|s.t|allowed\n"
                "ann|test|DROP TABLE|OWNERSHIP|s.t|denied");
    assert_rows("CALL purge_audit_log(TIMESTAMP '2000-01-01')", "0");
    assert_rows("CALL purge_audit_log(TIMESTAMP '2999-01-01'); FROM system.audit_log", "4");
}
