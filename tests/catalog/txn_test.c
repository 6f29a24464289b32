/* Transactions: isolation, conflicts, faults and several processes. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "catalog/store/store.h"
#include "storage/location.h"
#include "storage/proxy.h"
#include "support/catalog.h"

#define T TEST_TABLE("t")
#define U TEST_TABLE("u")

static bergy_catalog *open_lake(const char *lake)
{
    return test_open_catalog((bergy_catalog_options){.lake = lake});
}

static bergy_catalog *lake_with_table(void)
{
    bergy_catalog *catalog = open_lake(test_folder());
    test_create_table(catalog, T);
    return catalog;
}

static bergy_txn *begin_increment(bergy_catalog *catalog, bergy_name name)
{
    bergy_txn *txn = test_begin(catalog);
    assert_ok(bergy_txn_change_table(txn, name, test_increment, NULL, test_err));
    return txn;
}

static bergy_txn *begin_drop(bergy_catalog *catalog, bergy_name name, bergy_object_kind kind)
{
    bergy_txn *txn = test_begin(catalog);
    assert_ok(bergy_txn_drop(txn, name, kind, test_err));
    return txn;
}

static bergy_status commit(bergy_txn *txn)
{
    return bergy_txn_commit(txn, NULL, test_err);
}

static void rename_t_to_u(bergy_catalog *catalog)
{
    bergy_txn *txn = test_begin(catalog);
    assert_ok(bergy_txn_rename(txn, T, U, BERGY_OBJECT_TABLE, test_err));
    assert_ok(commit(txn));
}

static bool has_table(bergy_txn *txn, bergy_name name)
{
    const bergy_object *found;
    assert_ok(bergy_txn_find(&found, txn, name, BERGY_OBJECT_TABLE, test_err));
    return found != NULL;
}

static void write_data_file(bergy_txn *txn)
{
    const char *folder = bergy_catalog_warehouse(bergy_txn_catalog(txn));
    assert_ok(bergy_io_create(bergy_txn_io(txn), bergy_location_join(test_arena, folder, "data"),
                              bergy_bytes_of("rows"), test_err));
}

static int count_files(const bergy_catalog *catalog)
{
    return test_count_files(bergy_catalog_warehouse(catalog));
}

TEST(reading_creates_nothing)
{
    const char *lake = bergy_location_join(test_arena, test_folder(), "lake");
    bergy_txn *txn = test_begin(open_lake(lake));
    assert_false(has_table(txn, T));
    assert_ok(commit(txn));
    assert_int_equal(access(lake, F_OK), -1);
}

TEST(a_transaction_sees_one_commit_and_its_own_changes)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *reader = test_begin(catalog);
    bergy_txn *writer = begin_drop(catalog, T, BERGY_OBJECT_TABLE);
    test_stage_table(writer, U, NULL);
    assert_true(has_table(writer, U) && !has_table(writer, T));
    assert_false(has_table(test_begin(catalog), U));
    assert_ok(commit(writer));
    assert_true(has_table(reader, T) && !has_table(reader, U));

    bergy_txn *past;
    bergy_txn_options options = {.commit = bergy_txn_commit_id(reader)};
    assert_ok(bergy_txn_begin(&past, catalog, &options, test_err));
    assert_true(has_table(past, T));
    assert_fails(bergy_txn_drop(past, T, BERGY_OBJECT_TABLE, test_err), BERGY_INVALID, "as of");
    bergy_txn_free(past);
}

TEST(a_change_that_came_second_is_made_again)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *late = begin_increment(catalog, T);
    assert_ok(commit(begin_increment(catalog, T)));
    assert_ok(commit(late));
    assert_int_equal(test_count(catalog, T), 2);
    assert_int_equal(count_files(catalog), 3);
}

static bergy_status count_runs(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                               void *runs, bergy_error *err)
{
    ++*(int *)runs;
    return test_increment(arena, base, out, NULL, err);
}

TEST(writers_of_different_tables_do_not_retry)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *late = test_begin(catalog);
    int runs = 0;
    assert_ok(bergy_txn_change_table(late, T, count_runs, &runs, test_err));
    test_create_table(catalog, U);
    assert_ok(commit(late));
    assert_int_equal(runs, 1);
    assert_int_equal(test_count(catalog, T), 1);
    assert_int_equal(test_count(catalog, U), 0);
}

TEST(a_change_follows_its_table_through_a_rename)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *late = begin_increment(catalog, T);
    rename_t_to_u(catalog);
    test_create_table(catalog, T);
    assert_ok(commit(late));
    assert_int_equal(test_count(catalog, U), 1);
    assert_int_equal(test_count(catalog, T), 0);
}

TEST(a_drop_spares_a_table_that_was_moved_aside)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *late = begin_drop(catalog, T, BERGY_OBJECT_TABLE);
    rename_t_to_u(catalog);
    assert_fails(commit(late), BERGY_CONFLICT, "renamed table \"default.t\" to \"default.u\"");
    assert_true(has_table(test_begin(catalog), U));
}

TEST(a_conflict_undoes_every_step_and_removes_the_files)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *late = begin_increment(catalog, T);
    test_stage_table(late, U, NULL);
    write_data_file(late);
    assert_ok(commit(begin_drop(catalog, T, BERGY_OBJECT_TABLE)));
    test_create_table(catalog, T);
    assert_fails(commit(late), BERGY_CONFLICT, "dropped table \"default.t\"");
    assert_false(has_table(test_begin(catalog), U));
    assert_int_equal(count_files(catalog), 2);
}

static bergy_status count_removal(const char *location, bergy_io_call call, void *count,
                                  bergy_error *err)
{
    (void)location;
    (void)err;
    *(int *)count += call == BERGY_IO_CALL_REMOVE;
    return BERGY_OK;
}

TEST(a_file_that_its_writer_removed_is_not_removed_again)
{
    int removals = 0;
    bergy_io_hooks hooks = {.after = count_removal, .context = &removals};
    bergy_catalog *catalog = test_open_catalog((bergy_catalog_options){
        .lake = test_folder(), .io = bergy_io_proxy(test_arena, bergy_io_local(), hooks)});
    const char *list = bergy_location_join(test_arena, bergy_catalog_warehouse(catalog), "list");
    bergy_txn *txn;
    assert_ok(bergy_txn_begin(&txn, catalog, NULL, test_err));
    write_data_file(txn);
    assert_ok(bergy_io_create(bergy_txn_io(txn), list, bergy_bytes_of("files"), test_err));
    assert_ok(bergy_io_remove(bergy_txn_io(txn), list, test_err));
    bergy_txn_free(txn);
    assert_int_equal(removals, 2);
    assert_int_equal(count_files(catalog), 0);
}

TEST(one_of_two_creations_wins)
{
    bergy_catalog *catalog = open_lake(test_folder());
    bergy_txn *late = test_begin(catalog);
    test_stage_table(late, T, NULL);
    test_create_table(catalog, T);
    assert_fails(commit(late), BERGY_EXISTS, "already exists");
}

TEST(both_may_ensure_a_namespace)
{
    bergy_catalog *catalog = open_lake(test_folder());
    bergy_txn *txns[] = {test_begin(catalog), test_begin(catalog)};
    for (size_t i = 0; i < BERGY_COUNT(txns); i++) {
        assert_ok(bergy_txn_ensure_namespace(txns[i], BERGY_NAME("s"), NULL, test_err));
        assert_ok(commit(txns[i]));
    }
    assert_string_equal(bergy_txn_commit_id(txns[0]), bergy_txn_commit_id(txns[1]));
}

TEST(no_table_is_left_without_its_namespace)
{
    for (int drops_first = 0; drops_first < 2; drops_first++) {
        bergy_catalog *catalog = open_lake(test_folder());
        bergy_txn *setup = test_begin(catalog);
        assert_ok(bergy_txn_create_namespace(setup, BERGY_NAME("s"), NULL, test_err));
        assert_ok(commit(setup));
        bergy_txn *drop = begin_drop(catalog, BERGY_NAME("s"), BERGY_OBJECT_NAMESPACE);
        bergy_txn *create = test_begin(catalog);
        test_stage_table(create, BERGY_NAME("s", "t"), NULL);
        assert_ok(commit(drops_first ? drop : create));
        if (drops_first)
            assert_fails(commit(create), BERGY_NOT_FOUND, "namespace \"s\"");
        else
            assert_fails(commit(drop), BERGY_NOT_EMPTY, "s.t");
    }
}

/* Faults. */

typedef struct faulty_store {
    bergy_store_ops ops;
    const bergy_store_ops *real;
    bool applies;
} faulty_store;

static bergy_status commit_in_doubt(bergy_store *store, const char *branch,
                                    bergy_store_builder build, void *context, bergy_error *err)
{
    const faulty_store *faulty = (const faulty_store *)store->ops;
    if (faulty->applies)
        BERGY_TRY(faulty->real->commit(store, branch, build, context, err));
    return bergy_fail(err, BERGY_COMMIT_UNKNOWN, "the disk went away");
}

TEST(a_commit_in_doubt_removes_nothing_and_is_never_made_twice)
{
    for (int applies = 0; applies < 2; applies++) {
        const char *lake = test_folder();
        bergy_store *store = bergy_store_sqlite(test_arena, lake);
        bergy_catalog *catalog = test_open_catalog((bergy_catalog_options){lake, .store = store});
        test_create_table(catalog, T);
        faulty_store *faulty = BERGY_NEW(test_arena, faulty_store);
        *faulty = (faulty_store){*store->ops, store->ops, applies};
        faulty->ops.commit = commit_in_doubt;
        store->ops = &faulty->ops;
        bergy_txn *txn = begin_increment(catalog, T);
        write_data_file(txn);
        if (applies)
            assert_ok(commit(txn));
        else
            assert_fails(commit(txn), BERGY_COMMIT_UNKNOWN, "may or may not");
        assert_int_equal(test_count(catalog, T), applies);
        assert_int_equal(count_files(catalog), 3);
    }
}

/* Runs when a file has just become durable. */
static bergy_status fail_after_create(const char *location, bergy_io_call call, void *other,
                                      bergy_error *err)
{
    if (call != BERGY_IO_CALL_CREATE || !bergy_text_ends_with(location, ".json"))
        return BERGY_OK;
    assert_int_equal(test_count(other, T), 0);
    return bergy_fail(err, BERGY_IO, "the disk is full");
}

TEST(the_metadata_file_is_durable_before_the_commit_that_names_it)
{
    bergy_catalog *other = lake_with_table();
    bergy_io_hooks hooks = {.after = fail_after_create, .context = other};
    bergy_catalog *catalog = test_open_catalog((bergy_catalog_options){
        bergy_catalog_folder(other), .io = bergy_io_proxy(test_arena, bergy_io_local(), hooks)});
    assert_fails(commit(begin_increment(catalog, T)), BERGY_IO, "the disk is full");
    assert_int_equal(test_count(other, T), 0);
}

/* Processes. */

enum {
    WRITERS = 4,
    COMMITS = 15
};

static bergy_status increment(bergy_catalog *catalog, bergy_error *err)
{
    bergy_txn *txn;
    BERGY_TRY(bergy_txn_begin(&txn, catalog, NULL, err));
    bergy_status status = bergy_txn_change_table(txn, T, test_increment, NULL, err);
    if (status == BERGY_OK)
        status = bergy_txn_commit(txn, NULL, err);
    bergy_txn_free(txn);
    return status;
}

/* It writes a byte to `fd` after each commit. */
static pid_t start_writer(const char *lake, int commits, int fd)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    bergy_catalog *catalog;
    if (bergy_catalog_open(&catalog, &(bergy_catalog_options){lake}, test_err) != BERGY_OK)
        _exit(1);
    for (int i = 0; i < commits; i++)
        if (increment(catalog, test_err) != BERGY_OK || write(fd, "x", 1) != 1)
            _exit(1);
    _exit(0);
}

/* SQLite's connections must not cross a fork, so none is left open. */
static const char *closed_lake_with_table(void)
{
    bergy_catalog_options options = {test_folder()};
    bergy_catalog *catalog;
    bergy_txn *txn;
    assert_ok(bergy_catalog_open(&catalog, &options, test_err));
    assert_ok(bergy_txn_begin(&txn, catalog, NULL, test_err));
    test_stage_table(txn, T, NULL);
    assert_ok(commit(txn));
    bergy_txn_free(txn);
    bergy_catalog_close(catalog);
    return options.lake;
}

TEST(processes_lose_no_commit_even_without_taking_turns)
{
    for (int has_lock = 0; has_lock < 2; has_lock++) {
        const char *lake = closed_lake_with_table();
        if (!has_lock)
            assert_int_equal(
                symlink("no/file", bergy_location_join(test_arena, lake, "catalog.lock")), 0);
        pid_t writers[WRITERS];
        int fds[2];
        assert_int_equal(pipe(fds), 0);
        for (int i = 0; i < WRITERS; i++)
            writers[i] = start_writer(lake, COMMITS, fds[1]);
        for (int i = 0; i < WRITERS; i++) {
            int status;
            assert_int_equal(waitpid(writers[i], &status, 0), writers[i]);
            assert_int_equal(status, 0);
        }
        close(fds[0]);
        close(fds[1]);
        bergy_catalog *catalog = open_lake(lake);
        assert_int_equal(test_count(catalog, T), WRITERS * COMMITS);
        assert_int_equal(count_files(catalog), WRITERS * COMMITS + 1);
    }
}

TEST(a_killed_writer_keeps_what_it_reported_and_blocks_nobody)
{
    const char *lake = closed_lake_with_table();
    int fds[2];
    assert_int_equal(pipe(fds), 0);
    pid_t writer = start_writer(lake, 10000, fds[1]);
    close(fds[1]);
    int reported = 0;
    for (char byte; read(fds[0], &byte, 1) == 1;)
        if (++reported == COMMITS)
            kill(writer, SIGKILL);
    close(fds[0]);
    assert_int_equal(waitpid(writer, NULL, 0), writer);
    assert_true(reported >= COMMITS);
    bergy_catalog *catalog = open_lake(lake);
    assert_ok(increment(catalog, test_err));
    assert_in_range(test_count(catalog, T), reported + 1, reported + 2);
}
