/* Transactions and single statements, with a second session as the other writer. */
#include <string.h>
#include <unistd.h>

#include "catalog/store/store.h"
#include "storage/proxy.h"
#include "support/catalog.h"
#include "support/sql.h"

static bergy_session *open_session(bergy_io *io)
{
    return test_open_session(test_open_catalog((bergy_catalog_options){test_lake(), .io = io}));
}

/* Each statement's text is overwritten after it has run, as a shell's is. */
static bergy_status run_in(bergy_session *session, const char *sql)
{
    char *text = bergy_text_copy(test_arena, sql);
    bergy_status status = BERGY_OK;
    for (bergy_script script = {text}; status == BERGY_OK && bergy_script_has_next(&script);) {
        bergy_result result;
        status = bergy_session_execute(&result, session, &script, test_err);
    }
    bergy_session_finish(session);
    memset(text, '?', strlen(text));
    return status;
}

static bergy_commit head(void)
{
    bergy_store *store = bergy_store_sqlite(test_arena, test_lake());
    bergy_commit commit;
    assert_ok(store->ops->read_ref(&commit, store, test_arena, BERGY_MAIN_BRANCH, test_err));
    return commit;
}

static int count_files(void)
{
    return test_count_files(bergy_catalog_warehouse(test_catalog()));
}

TEST(a_transaction_reads_one_commit_and_its_own_writes_and_is_one_commit)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a; CREATE TABLE u AS SELECT 10 AS a");
    bergy_session *other = open_session(NULL);
    run_sql("BEGIN");
    assert_ok(run_in(other, "INSERT INTO t VALUES (2); INSERT INTO u VALUES (20)"));
    int64_t generation = head().generation;
    run_sql("INSERT INTO t VALUES (3); CREATE SCHEMA s; CREATE TABLE s.n AS FROM t;"
            "CREATE VIEW v AS FROM s.n; INSERT INTO u FROM v");
    assert_rows("SELECT sum(a) FROM t; SELECT sum(a) FROM u", "4\n14");
    assert_rows("SELECT count(*) FROM t.snapshots; SELECT count(*) FROM s.n.files", "2\n1");
    run_sql("DESCRIBE EXTENDED s.n; FROM t.metadata_log_entries; SHOW CREATE TABLE s.n");
    assert_fails(run_in(other, "FROM v"), BERGY_NOT_FOUND, "does not exist");
    assert_int_equal(head().generation, generation);

    run_sql("COMMIT");
    assert_int_equal(head().generation, generation + 1);
    assert_true(bergy_text_starts_with(head().message, "1 row inserted; "));
    test_reopen();
    assert_rows("SELECT sum(a) FROM t; SELECT sum(a) FROM u; SELECT sum(a) FROM v", "6\n34\n4");
}

TEST(rolling_back_or_closing_leaves_no_file)
{
    static const char *const work = "INSERT INTO t VALUES (2); CREATE TABLE u AS FROM t;"
                                    "ALTER TABLE t ADD COLUMN b INT; DROP TABLE t";
    run_sql("CREATE TABLE t AS SELECT 1 AS a");
    int files = count_files();
    run_sql("START TRANSACTION; %s; ROLLBACK WORK", work);
    assert_int_equal(count_files(), files);
    run_sql("BEGIN TRANSACTION; %s", work);
    test_reopen();
    assert_int_equal(count_files(), files);
    assert_rows("FROM t; SELECT table_name FROM information_schema.tables WHERE table_name = 'u'",
                "1");
}

TEST(after_any_failure_nothing_commits)
{
    static const char *const failures[][2] = {
        {"INSERT INTO t VALUES (NULL)", "\"a\""},
        {"INSRT INTO t VALUES (1)", "unknown statement"},
        {"SELECT 'open", "line 1"},
        {"SELECT if(range < 900000, 1, error('late')) FROM range(1000000)", "late"},
        {"BEGIN", "already open"},
        {"ROLLBACK TO SAVEPOINT s", "savepoints are not supported"},
    };
    run_sql("CREATE TABLE t (a INT NOT NULL)");
    for (size_t i = 0; i < BERGY_COUNT(failures); i++) {
        run_sql("BEGIN; INSERT INTO t VALUES (1)");
        assert_sql_fails(failures[i][0], failures[i][1]);
        assert_sql_fails("INSERT INTO t VALUES (2)", "end it with ROLLBACK");
        assert_sql_fails("COMMIT", "rolled back: one of its statements had failed");
        assert_rows("SELECT count(*) FROM t", "0");
        assert_int_equal(count_files(), 1);
    }
}

TEST(modes_and_stray_endings)
{
    run_sql("CREATE TABLE t (a INT)");
    assert_sql_fails("COMMIT", "no transaction is open");
    run_sql("ROLLBACK; START TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE; END");
    assert_sql_fails("BEGIN READ ONLY; FROM t; INSERT INTO t VALUES (1)", "read-only");
    assert_sql_fails("ABORT; BEGIN ISOLATION LEVEL SERIALIZABLE", "SERIALIZABLE is not supported");
    assert_sql_fails("INSERT INTO t VALUES (1)", "end it with ROLLBACK");
    assert_rows("ROLLBACK; SELECT count(*) FROM t", "0");
}

TEST(statements_are_staged_again_after_their_text_has_gone)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS SELECT 1 AS a");
    bergy_session *session = open_session(NULL);
    assert_ok(run_in(session, "BEGIN; INSERT INTO t VALUES (2)"));
    assert_ok(run_in(session, "COMMENT ON TABLE t IS 'kept'; ALTER TABLE t RENAME COLUMN a TO b"));
    assert_ok(run_in(session, "CREATE TABLE u (c INT) TBLPROPERTIES ('k' = 'v')"));
    assert_ok(run_in(session, "CREATE OR REPLACE VIEW v AS SELECT sum(b) FROM t"));
    run_sql("INSERT INTO t VALUES (4)");
    assert_ok(run_in(session, "COMMIT"));
    assert_rows("FROM v; SHOW TBLPROPERTIES t ('comment'); SHOW TBLPROPERTIES u ('k')",
                "7\ncomment|kept\nk|v");
}

TEST(a_conflict_names_the_table_and_the_commit_that_caused_it)
{
    run_sql("CREATE TABLE t (a INT); CREATE TABLE u (a INT)");
    bergy_session *session = open_session(NULL);
    assert_ok(run_in(session, "BEGIN; INSERT INTO u VALUES (1); INSERT INTO t VALUES (1)"));
    run_sql(
        "INSERT INTO t VALUES (2); COMMENT ON TABLE u IS 'x'; CREATE OR REPLACE TABLE t (b INT)");
    const char *culprit = head().id;
    run_sql("INSERT INTO t VALUES (3); COMMENT ON TABLE t IS 'y'; COMMENT ON TABLE u IS 'z'");
    assert_fails(run_in(session, "COMMIT"), BERGY_CONFLICT, culprit);
    assert_non_null(strstr(test_err->message, "table \"default.t\""));
    assert_false(bergy_session_in_transaction(session));
    assert_rows("FROM t; FROM u", "3");
}

/* Commits `sql` just after the session under test has written a file that ends in `suffix`. */
typedef struct rival {
    const char *suffix;
    const char *sql;
    int times;
    int data_files; /* That the session under test wrote. */
} rival;

static bergy_status overtake(const char *location, bergy_io_call call, void *context,
                             bergy_error *err)
{
    rival *self = context;
    const char *rows;
    if (call != BERGY_IO_CALL_CREATE && call != BERGY_IO_CALL_PUBLISH)
        return BERGY_OK;
    self->data_files += bergy_text_ends_with(location, ".parquet");
    if (self->times == 0 || !bergy_text_ends_with(location, self->suffix))
        return BERGY_OK;
    self->times--;
    return test_sql(&rows, self->sql, err);
}

/* Nobody gets a turn, or the rival would wait for the session that it interrupts. */
static bergy_status run_against(rival *other, const char *sql)
{
    const char *lock = bergy_text_format(test_arena, "%s/catalog.lock", test_lake());
    unlink(lock);
    assert_int_equal(symlink("no/file", lock), 0);
    bergy_io_hooks hooks = {.after = overtake, .context = other};
    return run_in(open_session(bergy_io_proxy(test_arena, bergy_io_local(), hooks)), sql);
}

TEST(an_append_that_loses_every_race_commits_and_writes_its_rows_once)
{
    run_sql("CREATE TABLE t (a INT)");
    /* The rival could not commit during the fifth attempt, which holds the store's lock. */
    rival other = {".json", "INSERT INTO t VALUES (10)", 4};
    assert_ok(run_against(&other, "INSERT INTO t VALUES (1)"));
    assert_int_equal(other.data_files, 1);
    assert_rows("SELECT sum(a) FROM t", "41");
    assert_int_equal(count_files(), 1 + 5 * 4);
}

TEST(a_statement_that_conflicts_runs_again_on_the_new_state)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a");
    rival other = {".parquet", "CREATE OR REPLACE TABLE t AS SELECT 20 AS b", 1};
    assert_ok(run_against(&other, "INSERT INTO t SELECT #1 + 1 FROM t"));
    assert_rows("SELECT b FROM t ORDER BY b", "20\n21");

    other = (rival){".parquet", "CREATE TABLE u AS SELECT 1", 1};
    assert_ok(run_against(&other, "CREATE TABLE IF NOT EXISTS u AS SELECT 2"));
    assert_rows("FROM u", "1");
}

TEST(two_deletes_of_the_least_row_take_one_each)
{
    const char *take = "DELETE FROM t WHERE a = (SELECT min(a) FROM t)";
    run_sql("CREATE TABLE t AS SELECT * FROM range(4) r(a)");
    assert_ok(run_against(&(rival){"-deletes.parquet", take, 1}, take));
    assert_rows("FROM t ORDER BY a", "2\n3");
}

TEST(a_statement_that_always_conflicts_gives_up)
{
    run_sql("CREATE TABLE t (a INT)");
    rival other = {".parquet", "DROP TABLE t; CREATE TABLE t (a INT)", 100};
    assert_fails(run_against(&other, "INSERT INTO t VALUES (1)"), BERGY_CONFLICT,
                 "conflict with commit");
    assert_int_equal(other.data_files, 5);
    assert_int_equal(count_files(), 1 + 5);
}

TEST(moving_rows_neither_loses_nor_doubles_one)
{
#define MOVE \
    "BEGIN; INSERT INTO u FROM t WHERE p = 1 AND a = 1; DELETE FROM t WHERE p = 1 AND a = 1"
#define COPY "BEGIN; INSERT INTO u FROM t WHERE p = 1;"
#define KEYS "'bergy.delete.equality' = 'true', 'write.delete.isolation-level' = 'snapshot'"
    static const struct {
        const char *transaction;
        const char *rival;
        bergy_status outcome;
        const char *properties;
    } cases[] = {
        {MOVE, MOVE "; COMMIT", BERGY_CONFLICT},
        {MOVE, MOVE "; COMMIT", BERGY_CONFLICT, "'write.delete.isolation-level' = 'snapshot'"},
        {MOVE, MOVE "; COMMIT", BERGY_CONFLICT, KEYS},
        {MOVE, "INSERT INTO t VALUES (1, 1)", BERGY_CONFLICT, KEYS},
        {MOVE, "INSERT INTO t VALUES (2, 1)", BERGY_OK},
        {"BEGIN; INSERT INTO u FROM t; TRUNCATE t", "INSERT INTO t VALUES (2, 1)", BERGY_CONFLICT},
        {COPY "DELETE FROM t WHERE p = 1", MOVE "; COMMIT", BERGY_CONFLICT},
        {COPY "INSERT OVERWRITE t PARTITION (p = 1) VALUES (5)", MOVE "; COMMIT", BERGY_CONFLICT},
        {COPY "INSERT OVERWRITE t PARTITION (p = 1) VALUES (5)", "INSERT INTO t VALUES (2, 1)",
         BERGY_OK},
        {COPY "INSERT OVERWRITE t VALUES (1, 5)", "INSERT INTO t VALUES (1, 3)", BERGY_CONFLICT},
        {COPY "INSERT OVERWRITE t VALUES (1, 5)", "INSERT INTO t VALUES (2, 3)", BERGY_OK},
    };
    bergy_session *session = open_session(NULL);
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        run_sql("CREATE TABLE u (p INT, a INT);"
                "CREATE TABLE t (p INT, a INT) PARTITIONED BY (p) TBLPROPERTIES (%s);"
                "INSERT INTO t VALUES (1, 1), (1, 2)",
                cases[i].properties ? cases[i].properties : "'k' = 'v'");
        assert_ok(run_in(
            session,
            bergy_text_format(test_arena, "SET spark.sql.sources.partitionOverwriteMode = %s",
                              strstr(cases[i].transaction, "PARTITION") ? "static" : "dynamic")));
        assert_ok(run_in(session, cases[i].transaction));
        run_sql("%s", cases[i].rival);
        if (run_in(session, "COMMIT") != cases[i].outcome)
            fail_msg("%s, against %s", cases[i].transaction, cases[i].rival);
        run_sql("DROP TABLE t; DROP TABLE u");
    }
}

TEST(a_transaction_changes_its_own_rows_on_top_of_another_commit)
{
    static const char *const properties[] = {
        "'format-version' = '2'",
        "'format-version' = '3'",
        "'write.update.mode' = 'copy-on-write', 'write.delete.mode' = 'copy-on-write'",
    };
    bergy_session *session = open_session(NULL);
    for (size_t i = 0; i < BERGY_COUNT(properties); i++) {
        run_sql("CREATE TABLE t (a INT) TBLPROPERTIES (%s); INSERT INTO t VALUES (1), (2), (3)",
                properties[i]);
        assert_ok(run_in(session, "BEGIN; INSERT INTO t VALUES (4), (5), (6);"
                                  "DELETE FROM t WHERE a IN (1, 4); DELETE FROM t WHERE a = 5;"
                                  "UPDATE t SET a = 7 WHERE a = 2"));
        run_sql("INSERT INTO t VALUES (100)");
        assert_ok(run_in(session, "COMMIT"));
        assert_rows("FROM t ORDER BY a", "3\n6\n7\n100");

        /* The update read a snapshot of its own transaction, which now comes after the rival's. */
        assert_ok(
            run_in(session, "BEGIN; INSERT INTO t VALUES (8); UPDATE t SET a = 9 WHERE a = 100"));
        run_sql("UPDATE t SET a = 101 WHERE a = 100");
        assert_fails(run_in(session, "COMMIT"), BERGY_CONFLICT, "concurrent snapshot");
        assert_rows("FROM t ORDER BY a; DROP TABLE t", "3\n6\n7\n101");
    }
}

TEST(an_update_that_conflicts_is_made_on_the_other_s_result)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a");
    rival other = {".parquet", "UPDATE t SET a = a * 10", 1};
    assert_ok(run_against(&other, "UPDATE t SET a = a + 1"));
    assert_rows("FROM t", "11");
}
