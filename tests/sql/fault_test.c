/*
 * Each kind of commit, with each of its storage and store calls failing in turn, and with its
 * process killed. The lake must be the old one or the new one, whichever the writer was told.
 * Garbage collection, under the same faults, must lose no row and be finished by its next run.
 */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "catalog/check.h"
#include "catalog/refs.h"
#include "support/catalog.h"
#include "support/faults.h"
#include "support/garbage.h"

/* Only processes die here, never the machine, so waiting for the disk would show nothing more. */
int fsync(int fd)
{
    (void)fd;
    return 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

typedef struct commit_kind {
    const char *sql;
    const char *setup; /* After SETUP. */
    const char *shows; /* A query whose rows the commit changes. Default: those of `t`. */
    const char *rival; /* Commits just before it, so that it is retried or runs again. */
} commit_kind;

#define SETUP "CREATE TABLE t AS SELECT range AS a FROM range(4); INSERT INTO t VALUES (4), (5)"
#define TABLES "SHOW TABLES"
#define FILES "FROM t ORDER BY a; SELECT content, file_format FROM t.files ORDER BY ALL"
#define SET(key, value) "ALTER TABLE t SET TBLPROPERTIES ('" key "' = '" value "');"

static const commit_kind KINDS[] = {
    {"INSERT INTO t VALUES (9)"},
    {"INSERT INTO t VALUES (9)", .rival = "INSERT INTO t VALUES (8)"},
    {"CREATE TABLE u AS FROM t", .shows = TABLES},
    {"CREATE OR REPLACE TABLE t AS SELECT 9 AS b"},
    {"ALTER TABLE t ADD COLUMN b INT"},
    {"ALTER TABLE t RENAME TO u", .shows = TABLES},
    {"DROP TABLE t", .shows = TABLES},
    {"CREATE VIEW v AS FROM t", .shows = "SHOW VIEWS"},
    {"CALL system.rollback_to_snapshot('t', (SELECT min_by(snapshot_id, committed_at) FROM "
     "t.snapshots))"},
    {"ALTER TABLE t CREATE TAG g", .shows = "SELECT name FROM t.refs ORDER BY ALL"},
    {"CALL system.fast_forward('t', 'main', 'b')",
     "ALTER TABLE t CREATE BRANCH b; INSERT INTO t.branch_b VALUES (9)"},
    {"CALL system.publish_changes('t', 'w')",
     SET("write.wap.enabled",
         "true") "SET spark.wap.id = 'w';"
                 "INSERT INTO t VALUES (9); RESET spark.wap.id; INSERT INTO t VALUES (8)"},
    {"INSERT INTO t VALUES (9)", SET("commit.manifest.min-count-to-merge", "2")},
    {"DELETE FROM t WHERE a = 1"},
    {"DELETE FROM t WHERE a = 1", SET("format-version", "3") "DELETE FROM t WHERE a = 2"},
    {"DELETE FROM t WHERE a = 1", SET("write.delete.mode", "copy-on-write")},
    {"DELETE FROM t WHERE a = 1", SET("bergy.delete.equality", "true")},
    {"DELETE FROM t WHERE a >= 4"},
    {"UPDATE t SET a = 9 WHERE a = 1", .rival = "DELETE FROM t WHERE a = 2"},
    {"MERGE INTO t USING (VALUES (1), (9)) s (a) ON t.a = s.a "
     "WHEN MATCHED THEN UPDATE SET a = 8 WHEN NOT MATCHED THEN INSERT *"},
    {"INSERT OVERWRITE t VALUES (9)"},
    {"TRUNCATE t"},
    {"ALTER TABLE t EXECUTE optimize", "DELETE FROM t WHERE a = 1", FILES},
    {"ALTER TABLE t EXECUTE optimize", .shows = FILES, .rival = "DELETE FROM t WHERE a = 2"},
    {"CALL rewrite_position_delete_files('t')",
     "DELETE FROM t WHERE a = 1;" SET("format-version", "3"), FILES},
    {"CALL rewrite_manifests('t')", .shows = "FROM t ORDER BY a; SELECT count(*) FROM t.manifests"},
    {"CREATE TABLE u CLONE t", .shows = TABLES},
    {"UNDROP TABLE u", "CREATE TABLE u AS FROM t; DROP TABLE u", TABLES},
    {"REVERT COMMIT main"},
    {"MERGE BRANCH b", "CREATE BRANCH b; INSERT INTO \"t@b\" VALUES (9); INSERT INTO t VALUES (8)"},
    {"MERGE BRANCH b", "CREATE BRANCH b; UPDATE \"t@b\" SET a = 9 WHERE a = 1",
     .rival = "DELETE FROM t WHERE a = 2"},
    {"BEGIN; INSERT INTO u FROM t; UPDATE t SET a = 9 WHERE a = 1; COMMIT",
     "CREATE TABLE u (a INT)", "FROM t ORDER BY a; FROM u ORDER BY a"},
};

/* A tag and a catalog branch keep some of the files that the table has given up. */
#define GARBAGE                                                                    \
    SET("bergy.gc.grace-ms", "0")                                                  \
    "ALTER TABLE t CREATE TAG g; INSERT OVERWRITE t VALUES (6); CREATE BRANCH b; " \
    "INSERT OVERWRITE t VALUES (7); INSERT OVERWRITE t VALUES (8)"
#define ROOTS "FROM t; FROM \"t@b\"; FROM t VERSION AS OF 'g' ORDER BY a"

static const commit_kind COLLECTIONS[] = {
    {EXPIRE_ALL("t"), GARBAGE, ROOTS},
    {REMOVE_ORPHANS("t"), GARBAGE, ROOTS},
};

typedef struct trial {
    const commit_kind *kind;
    const char *lake;
    test_faults *faults;
    bergy_catalog *catalog;
    bergy_session *session;
    bergy_ref start;
    int64_t start_state;
    int64_t rival_state; /* The start, if there is no rival. */
    const char *new_rows;
} trial;

static const char *run(const trial *self, const char *sql)
{
    const char *rows;
    assert_ok(test_sql_in(&rows, self->session, sql, test_err));
    return rows;
}

static const char *show(const trial *self)
{
    return run(self, self->kind->shows ? self->kind->shows : "FROM t ORDER BY ALL");
}

static trial open_trial(const commit_kind *kind, const char *lake)
{
    trial self = {kind, lake};
    self.catalog = test_faults_open(&self.faults, lake);
    self.session = test_open_session(self.catalog);
    return self;
}

/* A run without faults gives the new rows. */
static trial prepare(const commit_kind *kind)
{
    trial self = open_trial(kind, test_folder());
    run(&self, SETUP);
    run(&self, kind->setup ? kind->setup : "");
    assert_ok(bergy_ref_read(&self.start, self.catalog, test_arena, "main", test_err));
    self.start_state = test_faults_state(self.faults);
    run(&self, kind->rival ? kind->rival : "");
    self.rival_state = test_faults_state(self.faults);
    const char *old_rows = show(&self);
    run(&self, kind->sql);
    self.new_rows = show(&self);
    assert_string_not_equal(old_rows, self.new_rows);
    return self;
}

static void restore(const trial *self)
{
    /* A branch that is in the history has nothing left to merge. */
    if (bergy_text_starts_with(self->kind->sql, "MERGE BRANCH"))
        assert_ok(bergy_ref_assign(self->catalog, &self->start, NULL, test_err));
    test_faults_restore(self->faults, self->start_state);
}

static void require(bool holds, const trial *self, const char *where, const char *what)
{
    if (!holds)
        fail_msg("%s: %s: %s", self->kind->sql, where, what);
}

static void require_sound(const trial *self, const char *where)
{
    bergy_txn *txn;
    bergy_check_report report;
    assert_ok(bergy_txn_begin(&txn, self->catalog, NULL, test_err));
    assert_ok(bergy_catalog_check(&report, test_arena, txn, NULL, test_err));
    bergy_txn_free(txn);
    if (report.problems.count > 0)
        require(false, self, where, report.problems.items[0].message);
}

/* Files never change, so the same tables with sound files have the same rows. */
static bool check_is_new(const trial *self, const char *where)
{
    require_sound(self, where);
    int64_t state = test_faults_state(self->faults);
    if (state == self->start_state || state == self->rival_state)
        return false;
    const char *rows = show(self);
    require(bergy_text_equal(rows, self->new_rows), self, where, rows);
    return true;
}

/* False if the commit makes no call of that number. */
static bool fail_call(const trial *self, test_fault fault, int at)
{
    const char *where = bergy_text_format(test_arena, "fault %d at call %d", fault, at);
    const char *warehouse = bergy_catalog_warehouse(self->catalog);
    int files = test_count_files(warehouse);
    const char *rows;
    bergy_error err;
    restore(self);
    test_faults_overtake(self->faults, self->rival_state);
    test_faults_arm(self->faults, fault, at);
    bergy_status status = test_sql_in(&rows, self->session, self->kind->sql, &err);
    bool is_reached = test_faults_disarm(self->faults);
    run(self, "ROLLBACK");

    bool is_new = check_is_new(self, where);
    if (status == BERGY_OK) {
        require(is_new, self, where, "an acknowledged commit is lost");
        return is_reached;
    }
    require(is_reached && strstr(err.message, "injected fault"), self, where, err.message);
    if (status == BERGY_COMMIT_UNKNOWN)
        return true;
    require(!is_new, self, where, "a commit that was reported as failed was made");
    if (fault == TEST_FAULT_ERROR || fault == TEST_FAULT_DISK_FULL)
        require(test_count_files(warehouse) == files, self, where, "files are left behind");
    return true;
}

TEST(a_failed_call_leaves_the_old_lake_or_the_new)
{
    for (size_t i = 0; i < BERGY_COUNT(KINDS); i++) {
        trial self = prepare(&KINDS[i]);
        int total = 0;
        for (test_fault fault = TEST_FAULT_ERROR; fault <= TEST_FAULT_UNKNOWN_CUT_OFF; fault++) {
            int at = 0;
            while (fail_call(&self, fault, at))
                at++;
            assert_true(at > 0);
            total += at;
        }
        print_message("%d faults: %s\n", total, KINDS[i].sql);
    }
}

/* DuckDB's threads and SQLite's connections do not survive a fork, so this program starts anew. */
#define VICTIM "BERGY_TEST_VICTIM"

static void be_victim(const char *orders)
{
    char *rest;
    test_fault fault = (test_fault)strtol(orders, &rest, 10);
    int at = (int)strtol(rest, &rest, 10);
    const char *lake = rest + 1;
    const char *sql = strchr(lake, '\n');
    assert_non_null(sql);
    trial self = open_trial(NULL, bergy_text_slice(test_arena, lake, (size_t)(sql - lake)));
    test_faults_arm(self.faults, fault, at);
    run(&self, sql);
    _exit(0);
}

/* False if it finished without reaching the fault. */
static bool kill_victim(const trial *self, test_fault fault, int at)
{
    char *words[] = {"/proc/self/exe", "a_killed_process_*", NULL};
    posix_spawn_file_actions_t quiet;
    pid_t child;
    int status;
    setenv(VICTIM,
           bergy_text_format(test_arena, "%d %d %s\n%s", fault, at, self->lake, self->kind->sql),
           1);
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    assert_int_equal(posix_spawn(&child, words[0], &quiet, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&quiet);
    unsetenv(VICTIM);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

TEST(a_killed_process_leaves_the_old_lake_or_the_new)
{
    const char *orders = getenv(VICTIM);
    if (orders)
        be_victim(orders);
    for (size_t i = 0; i < BERGY_COUNT(KINDS); i++) {
        if (KINDS[i].rival)
            continue;
        trial self = prepare(&KINDS[i]);
        for (test_fault fault = TEST_FAULT_KILL_AFTER_FILE; fault <= TEST_FAULT_KILL_AFTER_COMMIT;
             fault++) {
            const char *where = bergy_text_format(test_arena, "fault %d", fault);
            restore(&self);
            bool is_killed = kill_victim(&self, fault, 0);
            /* Some commits write no file. */
            assert_true(is_killed || fault == TEST_FAULT_KILL_AFTER_FILE);
            bool is_made = !is_killed || fault == TEST_FAULT_KILL_AFTER_COMMIT;
            require(check_is_new(&self, where) == is_made, &self, where, "the wrong lake is left");
        }
    }
}

/* Deletion cannot be undone, so each trial of a collection has a lake of its own. */
static trial prepare_garbage(const commit_kind *kind)
{
    bergy_arena_release(test_arena);
    trial self = open_trial(kind, test_folder());
    run(&self, SETUP);
    run(&self, kind->setup);
    const char *file = test_files_in(self.lake, ".parquet").items[0];
    for (int i = 0; i < 2; i++)
        test_write_file(bergy_text_format(test_arena, "%s-%d.parquet", file, i),
                        bergy_bytes_of("orphan"));
    self.new_rows = "8\n6\n0\n1\n2\n3\n4\n5";
    return self;
}

/* A failed commit may leave its metadata file, so those are not counted. */
static size_t count_stored(const trial *self)
{
    return test_files_in(self->lake, ".parquet").count + test_files_in(self->lake, ".avro").count;
}

/* How many files a run without faults leaves. */
static size_t count_needed(const commit_kind *kind)
{
    trial self = prepare_garbage(kind);
    size_t before = count_stored(&self);
    run(&self, kind->sql);
    assert_true(count_stored(&self) < before);
    return count_stored(&self);
}

static void check_collection(const trial *self, test_fault fault, int at, size_t needed)
{
    const char *where = bergy_text_format(test_arena, "fault %d at call %d", fault, at);
    require_sound(self, where);
    run(self, self->kind->sql);
    require(count_stored(self) == needed, self, where, "the next run leaves other files");
    const char *rows = show(self);
    require(bergy_text_equal(rows, self->new_rows), self, where, rows);
}

/* False if the run makes no call of that number. */
static bool fail_collection(const commit_kind *kind, test_fault fault, int at, size_t needed)
{
    trial self = prepare_garbage(kind);
    const char *rows;
    bergy_error err;
    test_faults_arm(self.faults, fault, at);
    bergy_status status = test_sql_in(&rows, self.session, kind->sql, &err);
    bool is_reached = test_faults_disarm(self.faults);
    if (status == BERGY_OK)
        assert_int_equal(count_stored(&self), needed);
    else
        require(is_reached && strstr(err.message, "injected fault"), &self, "a fault", err.message);
    check_collection(&self, fault, at, needed);
    return is_reached;
}

TEST(a_collection_with_a_failed_call_is_finished_by_the_next)
{
    for (size_t i = 0; i < BERGY_COUNT(COLLECTIONS); i++) {
        size_t needed = count_needed(&COLLECTIONS[i]);
        int total = 0;
        for (test_fault fault = TEST_FAULT_ERROR; fault <= TEST_FAULT_UNKNOWN_CUT_OFF; fault++) {
            for (int at = 0; fail_collection(&COLLECTIONS[i], fault, at, needed); at++)
                total++;
        }
        assert_true(total > 0);
        print_message("%d faults: %s\n", total, COLLECTIONS[i].sql);
    }
}

TEST(a_collection_that_is_killed_is_finished_by_the_next)
{
    for (size_t i = 0; i < BERGY_COUNT(COLLECTIONS); i++) {
        size_t needed = count_needed(&COLLECTIONS[i]);
        int total = 0;
        for (test_fault fault = TEST_FAULT_KILL_AFTER_FILE; fault <= TEST_FAULT_KILL_AFTER_COMMIT;
             fault++) {
            for (int at = 0;; at++, total++) {
                trial self = prepare_garbage(&COLLECTIONS[i]);
                if (!kill_victim(&self, fault, at))
                    break;
                check_collection(&self, fault, at, needed);
            }
        }
        assert_true(total > 1);
        print_message("%d kills: %s\n", total, COLLECTIONS[i].sql);
    }
}
