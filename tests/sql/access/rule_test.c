/* Each statement with each privilege missing, and then with just those that it needs. */
#include "catalog/access/rules.h"
#include "catalog/refs.h"
#include "support/access.h"

enum {
    SELECT = BERGY_MAY_SELECT,
    INSERT = BERGY_MAY_INSERT,
    UPDATE = BERGY_MAY_UPDATE,
    DELETE = BERGY_MAY_DELETE,
    ALTER = BERGY_MAY_ALTER,
    MAINTAIN = BERGY_MAY_MAINTAIN,
    CREATE = BERGY_MAY_CREATE,
    WRITE = BERGY_MAY_WRITE,
    OWN = BERGY_MAY_OWN,
    ADMINISTER = BERGY_MAY_ADMINISTER,
    SEE = BERGY_MAY_SEE,
};

typedef struct rule {
    const char *sql;
    unsigned needs;
    const char *owned; /* What OWN is about. */
    bool then_fails;   /* With the privileges it gets further, and fails for another cause. */
} rule;

#define MERGE "MERGE INTO s.t USING (SELECT 1 AS k) ON a = k WHEN "

static const rule reads[] = {
    {"SELECT * FROM s.t", SELECT},
    {"SELECT count(*) FROM s.t", SELECT},
    {"WITH c AS (FROM s.t) SELECT (SELECT max(a) FROM c)", SELECT},
    {"TABLE s.t", SELECT},
    {"SUMMARIZE s.t", SELECT},
    {"PIVOT s.t ON a USING count(*)", SELECT},
    {"EXPLAIN SELECT * FROM s.t", SELECT},
    {"DESCRIBE SELECT * FROM s.t", SELECT},
    {"FROM s.\"t@base\"", SELECT},
    {"FROM s.t VERSION AS OF 'main'", SELECT},
    {"FROM s.t.files", SELECT},
    {"FROM s.\"t$snapshots\"", SELECT},
    {"FROM s.t.changes", SELECT},
    {"FROM table_changes('s.t', NULL)", SELECT},
    {"FROM s.v", SELECT},
    {"FROM s.feed", SELECT},
    {"SELECT stream_has_data('s.feed')", SELECT},
    {"CREATE OR REPLACE TEMP VIEW mine AS FROM s.t", SELECT},
    {"DESCRIBE s.t", SEE},
    {"DESCRIBE SCHEMA s", SEE},
    {"SHOW COLUMNS FROM s.t", SEE},
    {"SHOW TBLPROPERTIES s.t", SEE},
    {"SHOW CREATE TABLE s.t", SEE},
    {"SHOW CREATE VIEW s.v", SEE},
    {"SHOW CREATE SCHEMA s", SEE},
    {"SHOW TABLES FROM s", SEE},
    {"SHOW VIEWS FROM s", SEE},
    {"SHOW STREAMS FROM s", SEE},
    {"SHOW GRANTS ON s.t", SEE},
    {"USE s", SEE},
    {"FROM system.audit_log", ADMINISTER},
    {"FROM system.table_health", ADMINISTER},
    {"FROM system.retained_files", ADMINISTER},
    {"FROM system.maintenance_runs", ADMINISTER},
    {"FROM system.maintenance_schedules", ADMINISTER},
};

static const rule row_changes[] = {
    {"INSERT INTO s.t VALUES (2)", INSERT | WRITE},
    {"INSERT INTO s.\"t@work\" VALUES (2)", INSERT | WRITE},
    {"WITH c AS (FROM s.t) INSERT INTO s.t FROM c", SELECT | INSERT | WRITE},
    {"INSERT INTO s.t SELECT a FROM s.feed", SELECT | INSERT | WRITE},
    {"INSERT OVERWRITE s.t VALUES (2)", INSERT | DELETE | WRITE},
    {"UPDATE s.t SET a = 2", SELECT | UPDATE | WRITE},
    {"DELETE FROM s.t WHERE a = 1", SELECT | DELETE | WRITE},
    {"TRUNCATE TABLE s.t", SELECT | DELETE | WRITE},
    {MERGE "MATCHED THEN DELETE", SELECT | DELETE | WRITE},
    {MERGE "MATCHED THEN UPDATE SET a = 2 WHEN NOT MATCHED THEN INSERT VALUES (3)",
     SELECT | UPDATE | INSERT | WRITE},
};

static const rule definitions[] = {
    {"CREATE SCHEMA n", CREATE | WRITE},
    {"CREATE SCHEMA s.n", CREATE | WRITE},
    {"ALTER SCHEMA s RENAME TO n", OWN | CREATE | WRITE, "SCHEMA s"},
    {"ALTER SCHEMA s SET PROPERTIES ('k' = 'v')", OWN | WRITE, "SCHEMA s"},
    {"COMMENT ON SCHEMA s IS 'c'", OWN | WRITE, "SCHEMA s"},
    {"DROP SCHEMA s CASCADE", OWN | WRITE, "SCHEMA s"},
    {"CREATE TABLE s.n (a INT)", CREATE | WRITE},
    {"CREATE TABLE n LIKE s.t", SEE | CREATE | WRITE},
    {"CREATE TABLE s.n AS FROM s.t", SELECT | CREATE | WRITE},
    {"CREATE TABLE s.n CLONE s.t", SELECT | CREATE | WRITE},
    {"CREATE OR REPLACE TABLE s.t (b INT)", OWN | WRITE, "s.t"},
    {"REPLACE TABLE s.t (b INT)", OWN | WRITE, "s.t"},
    {"ALTER TABLE s.t ADD COLUMN b INT", ALTER | WRITE},
    {"ALTER TABLE s.t SET TBLPROPERTIES ('k' = 'v')", ALTER | WRITE},
    {"ALTER TABLE s.t CREATE TAG mark", ALTER | WRITE},
    {"COMMENT ON TABLE s.t IS 'c'", ALTER | WRITE},
    {"COMMENT ON COLUMN s.t.a IS 'c'", ALTER | WRITE},
    {"ALTER TABLE s.t RENAME TO s.n", OWN | CREATE | WRITE, "s.t"},
    {"DROP TABLE s.t", OWN | WRITE, "s.t"},
    {"DROP TABLE s.empty PURGE", OWN | WRITE, "s.empty"},
    {"UNDROP TABLE s.gone", OWN, "CATALOG"},
    {"CREATE VIEW s.n AS FROM s.t", SELECT | CREATE | WRITE},
    {"CREATE OR REPLACE VIEW s.v AS SELECT 1 AS a", OWN | WRITE, "s.v"},
    {"ALTER VIEW s.v AS SELECT 1 AS a", OWN | WRITE, "s.v"},
    {"COMMENT ON VIEW s.v IS 'c'", OWN | WRITE, "s.v"},
    {"DROP VIEW s.v", OWN | WRITE, "s.v"},
    {"CREATE STREAM s.n ON TABLE s.t", SELECT | CREATE | WRITE},
    {"CREATE OR REPLACE STREAM s.feed ON TABLE s.t", OWN | SELECT | CREATE | WRITE, "s.feed"},
    {"DROP STREAM s.feed", OWN | WRITE, "s.feed"},
};

static const rule procedures[] = {
    {"CALL rewrite_data_files('s.t', options => map('rewrite-all', 'true'))", MAINTAIN | WRITE},
    {"CALL rewrite_data_files('s.t', options => map('rewrite-all', 'true', "
     "'partial-progress.enabled', 'true'))",
     MAINTAIN | WRITE},
    {"CALL expire_snapshots('s.empty')", MAINTAIN | WRITE},
    {"CALL remove_orphan_files('s.t')", MAINTAIN},
    {"CALL rewrite_position_delete_files('s.t')", MAINTAIN},
    {"CALL rewrite_manifests('s.t', dry_run => true)", MAINTAIN},
    {"ALTER TABLE s.empty EXECUTE optimize", MAINTAIN},
    {"ALTER TABLE s.empty EXECUTE optimize_manifests", MAINTAIN},
    {"CALL rollback_to_snapshot('s.t', 1)", ALTER | WRITE, .then_fails = true},
    {"CALL rollback_to_timestamp('s.t', TIMESTAMP '2000-01-01')", ALTER | WRITE,
     .then_fails = true},
    {"CALL set_current_snapshot('s.t', 1)", ALTER | WRITE, .then_fails = true},
    {"CALL cherrypick_snapshot('s.t', 1)", ALTER | WRITE, .then_fails = true},
    {"CALL publish_changes('s.t', 'none')", ALTER | WRITE, .then_fails = true},
    {"CALL fast_forward('s.t', 'side', 'main')", ALTER | WRITE},
    {"CALL register_table('s.n', 'missing.json')", ADMINISTER, .then_fails = true},
    {"CALL add_files('s.t', '`parquet`.`missing`')", ADMINISTER, .then_fails = true},
    {"CALL purge_audit_log(TIMESTAMP '2000-01-01')", ADMINISTER},
};

static const rule others[] = {
    {"CREATE BRANCH n", BERGY_MAY_CREATE_BRANCH},
    {"CREATE TAG m", BERGY_MAY_CREATE_BRANCH},
    {"MERGE BRANCH work INTO main", BERGY_MAY_MERGE},
    {"MERGE BRANCH work INTO main DRY RUN", BERGY_MAY_MERGE},
    {"REVERT COMMIT base", OWN | WRITE, "s.t"},
    {"ASSIGN BRANCH work TO base", OWN, "BRANCH work"},
    {"DROP BRANCH work", OWN, "BRANCH work"},
    {"DROP TAG m", OWN, "TAG m"},
    {"GRANT SELECT ON s.t TO r", OWN, "s.t"},
    {"REVOKE SELECT ON SCHEMA s FROM r", OWN, "SCHEMA s"},
    {"GRANT MERGE ON BRANCH main TO r", OWN, "BRANCH main"},
    {"GRANT OWNERSHIP ON s.t TO r", ADMINISTER},
    {"ALTER TABLE s.empty SET ROW FILTER (a > 0)", OWN, "s.empty"},
    {"CREATE USER bob", ADMINISTER},
    {"ALTER USER bob PASSWORD 'long enough to be taken'", ADMINISTER},
    {"SHOW USERS", ADMINISTER},
    {"DROP USER bob", ADMINISTER},
    {"CREATE ROLE n", ADMINISTER},
    {"GRANT n TO r", ADMINISTER},
    {"REVOKE n FROM r", ADMINISTER},
    {"DROP ROLE n", ADMINISTER},
    {"CREATE MAINTENANCE SCHEDULE m ON TABLE s.t CRON '@daily'", ADMINISTER},
    {"ALTER MAINTENANCE SCHEDULE m SUSPEND", ADMINISTER},
    {"DROP MAINTENANCE SCHEDULE m", ADMINISTER},
    {"COPY s.t TO 'missing/out.csv'", ADMINISTER, .then_fails = true},
};

static const char *head(void)
{
    bergy_ref ref;
    assert_ok(bergy_ref_read(&ref, test_catalog(), test_arena, "main", test_err));
    return ref.head.id;
}

static void give(const rule *tried, unsigned privileges)
{
    unsigned grantable = bergy_securable_privileges(BERGY_ON_CATALOG);
    run_sql("REVOKE ALL ON CATALOG FROM ann; REVOKE admin FROM ann");
    for (unsigned bit = 1; bit & grantable; bit <<= 1)
        if (privileges & bit)
            run_sql("GRANT %s ON CATALOG TO ann", bergy_privilege_name(bit));
    if (privileges & ADMINISTER)
        run_sql("GRANT admin TO ann");
    if (tried->owned)
        run_sql("GRANT OWNERSHIP ON %s TO %s", tried->owned, privileges & OWN ? "ann" : "admin");
}

static void try_without(bergy_session *ann, const rule *tried, unsigned missing)
{
    unsigned rest = bergy_securable_privileges(BERGY_ON_CATALOG) | OWN;
    const char *before = head();
    const char *rows;
    give(tried, missing == SEE ? tried->needs & WRITE : rest & ~missing);
    bergy_status status = test_sql_in(&rows, ann, tried->sql, test_err);
    if (status != BERGY_DENIED)
        fail_msg("without %s, %s: %s", bergy_privilege_name(missing), tried->sql,
                 status == BERGY_OK ? "it ran" : test_err->message);
    assert_string_equal(head(), before);
}

static void try_with(bergy_session *ann, const rule *tried)
{
    const char *rows;
    give(tried, tried->needs | (tried->needs & SEE ? SELECT : 0));
    bergy_status status = test_sql_in(&rows, ann, tried->sql, test_err);
    if (status == BERGY_DENIED || (status != BERGY_OK) != tried->then_fails)
        fail_msg("%s: %s", tried->sql, status == BERGY_OK ? "it ran" : test_err->message);
    run_sql("ASSIGN BRANCH main TO base");
    /* What was dropped with its branch has no owner to take back. */
    if (tried->owned && !bergy_text_starts_with(tried->sql, "DROP BRANCH") &&
        !bergy_text_starts_with(tried->sql, "DROP TAG"))
        give(tried, 0);
}

static void try_all(const rule *rules, size_t count)
{
    bergy_session *ann = test_user("ann");
    run_sql("CREATE SCHEMA s; CREATE TABLE s.t (a INT); INSERT INTO s.t VALUES (1);"
            "CREATE TABLE s.empty (a INT); CREATE TABLE s.gone (a INT); DROP TABLE s.gone;"
            "CREATE VIEW s.v AS FROM s.t; CREATE STREAM s.feed ON TABLE s.t;"
            "INSERT INTO s.t VALUES (5); CREATE TAG base; CREATE BRANCH work;"
            "INSERT INTO s.\"t@work\" VALUES (7);"
            "CREATE ROLE r; REVOKE WRITE ON BRANCH main FROM public");
    for (size_t i = 0; i < count; i++) {
        for (unsigned bit = 1; bit <= rules[i].needs; bit <<= 1)
            if (rules[i].needs & bit)
                try_without(ann, &rules[i], bit);
        try_with(ann, &rules[i]);
    }
}

TEST(reads_need_their_privileges)
{
    try_all(reads, BERGY_COUNT(reads));
}

TEST(row_changes_need_their_privileges)
{
    try_all(row_changes, BERGY_COUNT(row_changes));
}

TEST(definitions_need_their_privileges)
{
    try_all(definitions, BERGY_COUNT(definitions));
}

TEST(procedures_need_their_privileges)
{
    try_all(procedures, BERGY_COUNT(procedures));
}

TEST(refs_grants_and_schedules_need_their_privileges)
{
    try_all(others, BERGY_COUNT(others));
}
