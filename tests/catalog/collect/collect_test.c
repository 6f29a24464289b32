#include "catalog/collect/collect.h"

#include <string.h>
#include <unistd.h>
#include <utime.h>

#include "base/system.h"
#include "bergy/bergy.h"
#include "catalog/collect/record.h"
#include "catalog/refs.h"
#include "format/table_change.h"
#include "support/catalog.h"
#include "support/garbage.h"

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)
#define T BERGY_NAME("default", "t")
#define OVERWRITE "INSERT OVERWRITE t VALUES (2); "

static void create(const char *clauses)
{
    run_sql("CREATE TABLE t (a INT) %s" NO_GRACE "; INSERT INTO t VALUES (1)", clauses);
}

static const char *head(void)
{
    bergy_ref ref;
    assert_ok(bergy_ref_read(&ref, test_catalog(), test_arena, "main", test_err));
    return ref.head.id;
}

static const char *folder_of_t(void)
{
    const char *file = test_files_in(TEXT("%s/warehouse", test_lake()), ".json").items[0];
    return bergy_text_slice(test_arena, file, (size_t)(strstr(file, "/metadata/") - file));
}

static const char *put_stray(const char *folder, const char *name)
{
    const char *path = TEXT("%s/%s", folder, name);
    assert_ok(bergy_io_create(bergy_io_local(), path, bergy_bytes_of("stray"), test_err));
    return path;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static int64_t collect_in_days(int64_t days)
{
    bergy_collection result;
    bergy_collect_options options = {.takes_dropped = true,
                                     .takes_orphans = true,
                                     .now_ms = bergy_clock_now_ms() + days * BERGY_DAY_MS};
    assert_ok(bergy_collect(&result, test_catalog(), test_arena, options, test_err));
    return result.deleted.files;
}

TEST(expiry_deletes_what_its_dry_run_counts)
{
    create("");
    run_sql("INSERT INTO t VALUES (5), (6); DELETE FROM t WHERE a = 5; " OVERWRITE);
    const char *stray = put_stray(folder_of_t(), "data/stray.parquet");
    size_t files = test_count_stored("");
    const char *dry = run_sql("CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01', "
                              "dry_run => true)");
    const char *promise = test_sql_message();
    assert_true(bergy_text_starts_with(promise, "dry run: 3 snapshots expired, "));
    assert_int_equal(test_count_stored(""), files);
    assert_rows("SELECT count(*) FROM t.snapshots", "4");
    assert_rows(EXPIRE_ALL("t"), dry);
    assert_true(bergy_text_starts_with(dry, "2|1|0|"));
    assert_int_equal(test_count_stored(".parquet"), 2);
    assert_int_equal(test_count_stored(".json"), 1);
    assert_true(exists(stray));
    assert_rows("FROM t", "2");
    test_assert_sound();
}

TEST(the_grace_period_spares_files_until_a_later_run)
{
    run_sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1); " OVERWRITE);
    assert_rows(EXPIRE_ALL("t"), "0|0|0|0|0|0");
    assert_non_null(strstr(test_sql_message(), "too young"));
    assert_sql_fails(REMOVE_ORPHANS("t"), "inside the grace period");
    assert_sql_fails("ALTER TABLE t EXECUTE remove_orphan_files(retention_threshold => '1h')",
                     "inside the grace period");
    run_sql("ALTER TABLE t SET" NO_GRACE);
    assert_rows("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')",
                "1|0|0|1|1|0");
}

TEST(retention_follows_the_specification)
{
    create("");
    run_sql("ALTER TABLE t CREATE TAG kept; " OVERWRITE "ALTER TABLE t CREATE TAG old; " OVERWRITE
            "ALTER TABLE t CREATE BRANCH b WITH SNAPSHOT RETENTION 2 SNAPSHOTS;"
            "INSERT INTO t.branch_b VALUES (3); " OVERWRITE OVERWRITE OVERWRITE);
    run_sql("CALL system.expire_snapshots('t')");
    assert_rows("SELECT count(*) FROM t.snapshots", "7");
    const char *survivors =
        run_sql("SELECT snapshot_id FROM (SELECT *, row_number() OVER (ORDER BY committed_at) AS n "
                "FROM t.snapshots) WHERE n IN (1, 3, 4, 6, 7) ORDER BY 1");
    assert_sql_fails(TEXT("CALL system.expire_snapshots('t', snapshot_ids => ARRAY(%s))",
                          run_sql("SELECT snapshot_id FROM t.refs WHERE name = 'kept'")),
                     "\"kept\" refers to it");
    run_sql("ALTER TABLE t REPLACE TAG kept AS OF VERSION %s RETAIN 9 DAYS;"
            "ALTER TABLE t REPLACE BRANCH b AS OF VERSION %s RETAIN 9 DAYS;"
            "ALTER TABLE t SET TBLPROPERTIES ('history.expire.max-ref-age-ms' = '1')",
            run_sql("SELECT snapshot_id FROM t.refs WHERE name = 'kept'"),
            run_sql("SELECT snapshot_id FROM t.refs WHERE name = 'b'"));
    run_sql("CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01', 2)");
    assert_rows("SELECT name FROM t.refs ORDER BY 1", "b\nkept\nmain");
    assert_rows("SELECT snapshot_id FROM t.snapshots ORDER BY 1", survivors);
    assert_rows("FROM t.tag_kept; FROM t.branch_b ORDER BY 1", "1\n2\n3");
    test_assert_sound();
}

TEST(each_kind_of_root_keeps_its_files_and_no_longer)
{
    static const char *const roots[][4] = {
        {"CREATE BRANCH x", "FROM \"t@x\"", "1", "DROP BRANCH x"},
        {"CREATE TAG x", "FROM \"t@x\"", "1", "DROP TAG x"},
        {"CREATE TABLE x CLONE t", "FROM x", "1", "DROP TABLE x PURGE"},
        {"CREATE STREAM x ON TABLE t", "SELECT a FROM x ORDER BY 1", "1\n2", "DROP STREAM x"},
        {"CREATE TABLE x CLONE t; DROP TABLE x", "UNDROP TABLE x; FROM x", "1",
         "DROP TABLE x PURGE"},
    };
    create("");
    for (size_t i = 0; i < BERGY_COUNT(roots); i++) {
        run_sql("INSERT OVERWRITE t VALUES (1); %s; " OVERWRITE, roots[i][0]);
        run_sql(EXPIRE_ALL("t") "; " REMOVE_ORPHANS("t"));
        assert_rows(roots[i][1], roots[i][2]);
        test_assert_sound();
        run_sql("%s; " EXPIRE_ALL("t") "; " REMOVE_ORPHANS("t"), roots[i][3]);
        assert_int_equal(test_count_stored(".parquet"), 1);
        assert_int_equal(test_count_stored(".json"), 1);
    }
}

TEST(a_merge_base_outlives_both_sides_use_of_it)
{
    create("");
    run_sql("CREATE BRANCH x; INSERT INTO t VALUES (2); INSERT INTO \"t@x\" VALUES (3)");
    run_sql(EXPIRE_ALL("t") "; " EXPIRE_ALL("\"t@x\"") "; " REMOVE_ORPHANS("t"));
    assert_int_equal(test_count_stored(".json"), 3);
    run_sql("MERGE BRANCH x INTO main; INSERT INTO \"t@x\" VALUES (4)");
    run_sql(EXPIRE_ALL("t") "; " EXPIRE_ALL("\"t@x\"") "; MERGE BRANCH x INTO main");
    assert_rows("SELECT sum(a) FROM t", "10");
}

TEST(a_dropped_table_goes_after_the_retention)
{
    create("");
    put_stray(folder_of_t(), "data/stray.parquet");
    run_sql("DROP TABLE t");
    assert_int_equal(collect_in_days(6), 0);
    run_sql("UNDROP TABLE t; DROP TABLE t");
    assert_true(collect_in_days(8) > 0);
    assert_int_equal(test_count_stored(""), 0);
    assert_sql_fails("UNDROP TABLE t", "metadata.json");
}

TEST(a_purge_needs_no_grace_and_spares_what_others_need)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a; CREATE TABLE c CLONE t; INSERT INTO t VALUES (2)");
    assert_sql_fails("BEGIN; DROP TABLE t PURGE", "in a transaction");
    run_sql("ROLLBACK; DROP TABLE t PURGE");
    assert_int_equal(test_count_stored(".parquet"), 1);
    assert_rows("FROM c", "1");
    run_sql("DROP TABLE c PURGE");
    collect_in_days(2);
    assert_int_equal(test_count_stored(""), 0);
}

TEST(a_chosen_location_loses_only_its_tables_files)
{
    const char *folder = test_folder();
    create(TEXT("LOCATION '%s'", folder));
    const char *stray = put_stray(folder, "data/mine.parquet");
    run_sql("DROP TABLE t");
    collect_in_days(400);
    assert_int_equal(test_files_in(folder, "").count, 1);
    assert_true(exists(stray));
}

TEST(locations_that_are_shared_or_were_not_empty_are_left_alone)
{
    const char *shared = test_folder();
    const char *used = test_folder();
    const char *stray = put_stray(used, "notes.txt");
    create(TEXT("LOCATION '%s'", shared));
    run_sql("CREATE TABLE inner_t (a INT) LOCATION '%s/inner'" NO_GRACE, shared);
    run_sql("CREATE TABLE u (a INT) LOCATION '%s'" NO_GRACE "; INSERT INTO u VALUES (1)", used);
    const char *inner = put_stray(shared, "inner/data/writing.parquet");
    const char *outer = put_stray(shared, "data/orphan.parquet");
    assert_rows(REMOVE_ORPHANS("t"), TEXT("file://%s", outer));
    assert_true(exists(inner));
    run_sql("CREATE TABLE twin (a INT) LOCATION '%s'; INSERT INTO twin VALUES (7)", shared);
    run_sql("DROP TABLE t PURGE; " REMOVE_ORPHANS("u") "; DROP TABLE u PURGE");
    assert_rows("FROM twin", "7");
    assert_true(exists(stray));
    assert_int_equal(test_files_in(used, ".parquet").count, 1);
}

TEST(a_table_registered_in_a_dropped_ones_location_is_never_ours)
{
    create("");
    const char *folder = folder_of_t();
    const char *file = run_sql("SELECT max(file) FROM t.metadata_log_entries");
    size_t files = test_files_in(folder, "").count;
    run_sql("DROP TABLE t; CALL system.register_table('r', '%s'); DROP TABLE r PURGE", file);
    assert_int_equal(collect_in_days(400), 0);
    assert_int_equal(test_files_in(folder, "").count, files);
}

TEST(gc_enabled_false_keeps_everything)
{
    create("");
    run_sql(OVERWRITE "ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false')");
    assert_sql_fails(EXPIRE_ALL("t"), "gc.enabled");
    assert_sql_fails(REMOVE_ORPHANS("t"), "gc.enabled");
    run_sql("DROP TABLE t PURGE");
    assert_int_equal(collect_in_days(400), 0);
    assert_int_equal(test_count_stored(".parquet"), 2);
}

TEST(gc_enabled_false_holds_wherever_the_metadata_went)
{
    create("");
    run_sql("ALTER TABLE t SET TBLPROPERTIES ('write.metadata.path' = '%s');"
            "ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false'); DROP TABLE t PURGE",
            test_folder());
    assert_int_equal(collect_in_days(400), 0);
    assert_int_equal(test_count_stored(".parquet"), 1);

    create("");
    run_sql("ALTER TABLE t SET TBLPROPERTIES ('write.metadata.path' = '%s'); DROP TABLE t PURGE",
            test_folder());
    assert_int_equal(test_count_stored(".parquet"), 1);
}

/* As by a writer whose clock is ahead. Until ours catches up, each state has the same time. */
static bergy_status commit_ahead(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                 void *context, bergy_error *err)
{
    bergy_json *snapshot;
    (void)context;
    BERGY_TRY(bergy_json_parse(&snapshot, arena, base->current_snapshot->text, err));
    bergy_json_set_int(snapshot, "snapshot-id", 1);
    bergy_json_set_int(snapshot, "sequence-number", base->last_sequence_number + 1);
    bergy_json_set_int(snapshot, "timestamp-ms", bergy_clock_now_ms() + 50000);
    bergy_json_set(bergy_change_update(out, "add-snapshot"), "snapshot", snapshot);
    bergy_change_set_branch(out, base, "main", 1);
    return BERGY_OK;
}

static void create_ahead(void)
{
    create("");
    bergy_txn *txn = test_begin(test_catalog());
    assert_ok(bergy_txn_change_table(txn, T, commit_ahead, NULL, test_err));
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
}

TEST(of_states_with_one_time_the_last_decides)
{
    create_ahead();
    run_sql("ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false'); DROP TABLE t PURGE");
    assert_int_equal(test_count_stored(".parquet"), 1);

    create_ahead();
    run_sql("ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false');"
            "ALTER TABLE t UNSET TBLPROPERTIES ('gc.enabled'); DROP TABLE t PURGE");
    assert_int_equal(test_count_stored(".parquet"), 1);
}

TEST(a_tag_of_the_same_time_does_not_overrule_the_last_state)
{
    create_ahead();
    run_sql("CREATE TAG g; INSERT INTO t VALUES (2);"
            "ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false'); DROP TABLE t PURGE");
    assert_int_equal(collect_in_days(400), 0);
    assert_int_equal(test_count_stored(".parquet"), 2);
}

TEST(a_root_that_cannot_be_read_stops_it)
{
    create("");
    run_sql("CREATE TAG x; " OVERWRITE);
    const char *list = run_sql("SELECT manifest_list FROM \"t@x\".snapshots");
    const char *stray = put_stray(folder_of_t(), "data/stray.parquet");
    run_sql(EXPIRE_ALL("t"));
    assert_ok(bergy_io_remove(bergy_io_local(), list, test_err));
    assert_sql_fails(REMOVE_ORPHANS("t"), "on \"x\"");
    assert_true(exists(stray));
}

static void change_t(const char *update)
{
    bergy_txn *txn;
    bergy_change change = bergy_change_empty(test_arena);
    bergy_json_push(change.updates, test_json(update));
    assert_ok(bergy_txn_begin(&txn, test_catalog(), NULL, test_err));
    assert_ok(bergy_txn_change_table(txn, T, bergy_operation_fixed, &change, test_err));
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
    bergy_txn_free(txn);
}

TEST(statistics_stay_however_their_paths_are_spelt)
{
    create("");
    const char *folder = folder_of_t();
    const char *link = TEXT("%s/link", test_folder());
    const char *id = run_sql("SELECT snapshot_id FROM t.snapshots");
    put_stray(folder, "metadata/a.stats");
    put_stray(folder, "metadata/b.stats");
    assert_int_equal(symlink(folder, link), 0);
    change_t(TEXT("{'action': 'set-statistics', 'statistics': {'snapshot-id': %s, "
                  "'statistics-path': 'file:%s/metadata/a.stats', 'file-size-in-bytes': 5, "
                  "'file-footer-size-in-bytes': 1, 'blob-metadata': []}}",
                  id, folder));
    change_t(TEXT("{'action': 'set-partition-statistics', 'partition-statistics': {'snapshot-id': "
                  "%s, 'statistics-path': '%s/metadata/b.stats', 'file-size-in-bytes': 5}}",
                  id, link));
    assert_rows(REMOVE_ORPHANS("t"), "");
    run_sql(EXPIRE_ALL("t"));
    assert_int_equal(test_count_stored(".stats"), 2);
    run_sql(OVERWRITE EXPIRE_ALL("t") "; " REMOVE_ORPHANS("t"));
    assert_int_equal(test_count_stored(".stats"), 0);
}

TEST(an_old_commit_cannot_come_back_without_its_files)
{
    create("");
    const char *old = head();
    run_sql(OVERWRITE "CREATE BRANCH x; DROP BRANCH x; " EXPIRE_ALL("t"));
    assert_sql_fails(TEXT("CREATE BRANCH x FROM \"%s\"", old), "garbage collection");
    assert_sql_fails(TEXT("ASSIGN BRANCH main TO \"%s\"", old), "garbage collection");
    assert_sql_fails(TEXT("FROM \"t#%s\"", old), "garbage collection");
    test_assert_sound();
}

TEST(a_metadata_file_ages_from_when_it_was_replaced)
{
    run_sql("CREATE TABLE t AS SELECT 1 AS a");
    const char *old = head();
    const char *file = test_files_in(folder_of_t(), ".json").items[0];
    assert_int_equal(utime(file, &(struct utimbuf){1, 1}), 0);
    run_sql("INSERT INTO t VALUES (2); CALL system.expire_snapshots('t')");
    assert_rows(TEXT("FROM \"t#%s\"", old), "1");
}

TEST(an_open_transaction_cannot_commit_what_was_collected)
{
    static const char *const staged[] = {"INSERT INTO t VALUES (9)", "CREATE TABLE c CLONE t",
                                         "CREATE STREAM s ON TABLE t"};
    const char *rows;
    create("");
    bergy_session *other = test_open_session(test_catalog());
    for (size_t i = 0; i < BERGY_COUNT(staged); i++) {
        assert_ok(test_sql_in(&rows, other, TEXT("BEGIN; %s", staged[i]), test_err));
        run_sql(OVERWRITE EXPIRE_ALL("t") "; " REMOVE_ORPHANS("t"));
        assert_fails(test_sql_in(&rows, other, "COMMIT", test_err), BERGY_CONFLICT,
                     "garbage collection");
        assert_rows("FROM t", "2");
        test_assert_sound();
    }
}

typedef struct interruption {
    int calls_left;
    const char *sql; /* Or NULL, to stop the run. */
    bergy_status status;
} interruption;

static bergy_status interrupt(double done, void *context, bergy_error *err)
{
    interruption *self = context;
    const char *rows;
    assert_true(done >= 0 && done <= 1);
    if (self->calls_left-- != 0)
        return BERGY_OK;
    if (!self->sql)
        return bergy_fail(err, BERGY_CANCELLED, "stopped");
    self->status = test_sql(&rows, self->sql, test_err);
    return BERGY_OK;
}

static bergy_status expire_with(interruption *plan)
{
    bergy_txn *txn;
    bergy_collection result;
    bergy_expiry expiry = {true, INT64_MAX};
    assert_ok(bergy_txn_begin(&txn, test_catalog(), NULL, test_err));
    bergy_status status = bergy_collect_expired(
        &result, txn, test_arena, T, &expiry,
        (bergy_collect_options){.progress = interrupt, .context = plan}, test_err);
    bergy_txn_free(txn);
    return status;
}

TEST(a_branch_made_at_any_moment_is_whole_or_refused)
{
    int made = 0;
    int refused = 0;
    create("");
    for (int at = 0;; at++) {
        run_sql("INSERT OVERWRITE t VALUES (1); " EXPIRE_ALL("t"));
        interruption plan = {at, TEXT("CREATE BRANCH x FROM \"%s\"", head())};
        run_sql(OVERWRITE);
        assert_ok(expire_with(&plan));
        if (plan.calls_left >= 0)
            break;
        refused += plan.status == BERGY_NOT_FOUND;
        if (plan.status == BERGY_OK) {
            made++;
            assert_rows("FROM \"t@x\"; DROP BRANCH x", "1");
        }
    }
    assert_true(made > 0 && refused > 0);
}

static bergy_status append_file(bergy_lake *lake, const char *path)
{
    bergy_table *table;
    assert_ok(bergy_table_load(&table, lake, (const char *[]){"t", NULL}, NULL, test_err));
    bergy_status status =
        bergy_table_append_files(table, TEXT("[{\"file-path\": \"%s\"}]", path), NULL, test_err);
    bergy_table_free(table);
    return status;
}

/* Deleting is the second half of a run. The first try leaves the lake aware of the run. */
static bergy_status append_while_deleting(double done, void *orphan, bergy_error *err)
{
    bergy_lake *lake;
    (void)err;
    if (done < 0.5)
        return BERGY_OK;
    assert_ok(bergy_lake_open(&lake, test_lake(), NULL, test_err));
    bergy_status first = append_file(lake, orphan);
    bergy_status second = append_file(lake, orphan);
    bergy_lake_free(lake);
    assert_int_equal(first, BERGY_CONFLICT);
    assert_fails(second, BERGY_CONFLICT, "is being deleted");
    return BERGY_OK;
}

TEST(a_condemned_file_cannot_be_appended)
{
    create("");
    run_sql(EXPIRE_ALL("t"));
    char *orphan = TEXT("%s/data/late.parquet", folder_of_t());
    test_write_file(orphan, test_read_file(test_files_in(folder_of_t(), ".parquet").items[0]));
    const bergy_object *table;
    assert_ok(bergy_txn_find(&table, test_begin(test_catalog()), T, BERGY_OBJECT_TABLE, test_err));
    bergy_collection result;
    bergy_collect_options options = {&table->id, 1, .takes_orphans = true,
                                     .progress = append_while_deleting, .context = orphan};
    assert_ok(bergy_collect(&result, test_catalog(), test_arena, options, test_err));
    assert_false(exists(orphan));
    assert_rows("FROM t", "1");
    test_assert_sound();
}

TEST(a_run_stopped_at_any_moment_is_finished_by_the_next)
{
    create("");
    for (int at = 0;; at++) {
        interruption plan = {at};
        bergy_map condemned = {.arena = test_arena};
        run_sql(OVERWRITE);
        if (expire_with(&plan) == BERGY_OK)
            break;
        run_sql(EXPIRE_ALL("t"));
        assert_int_equal(test_count_stored(".parquet"), 1);
        assert_int_equal(test_count_stored(".json"), 1);
        assert_rows(REMOVE_ORPHANS("t") "; FROM t", "2");
        assert_ok(bergy_condemned_read(&condemned, bergy_catalog_store(test_catalog()), test_err));
        assert_int_equal(condemned.entries.count, 0);
    }
}

TEST(bad_arguments_are_refused)
{
    create("");
    assert_sql_fails("CALL system.expire_snapshots('t', retain_last => 0)", "at least 1");
    assert_sql_fails("CALL system.expire_snapshots('t', clean_expired_metadata => true)",
                     "not supported");
    assert_sql_fails("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '-1d')",
                     "a duration");
    assert_sql_fails(TEXT("CALL system.remove_orphan_files('t', location => '%s')", test_folder()),
                     "not in the table's location");
    assert_sql_fails("CALL system.remove_orphan_files('t', prefix_mismatch_mode => 'DELETE')",
                     "'ERROR' or 'IGNORE'");
    assert_sql_fails("BEGIN; " EXPIRE_ALL("t"), "in a transaction");
}
