#include "support/faults.h"
#include "support/sql.h"

#define V2 "'format-version' = '2'"
#define V3 "'format-version' = '3'"
#define EQUALITY ", 'bergy.delete.equality' = 'true'"
#define ALL "options => map('rewrite-all', 'true')"
#define ROWS "FROM t ORDER BY ALL"
#define LINEAGE "SELECT _row_id, _last_updated_sequence_number, * FROM t ORDER BY ALL"
#define FILES "SELECT (SELECT count(*) FROM t.data_files), (SELECT count(*) FROM t.delete_files)"
#define SNAPSHOTS "SELECT count(*) FROM t.snapshots"
#define INSERT "INSERT INTO t SELECT range, range %% 2, 'x' FROM range(%d, %d)"

/* Each commit adds ten rows, and one file to each of two partitions. */
static void create(const char *properties, int commits)
{
    run_sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id INT, p INT, v STRING) PARTITIONED BY (p) "
            "TBLPROPERTIES (%s)",
            properties);
    for (int i = 0; i < commits; i++)
        run_sql(INSERT, 10 * i, 10 * i + 10);
}

static void assert_starts(const char *text, const char *start)
{
    if (!bergy_text_starts_with(text, start))
        fail_msg("\"%s\" does not start with \"%s\"", text, start);
}

TEST(small_files_merge_and_deletes_go_in_every_mode)
{
    static const char *const modes[] = {"'format-version' = '1'", V2, V3, (V2 EQUALITY)};
    for (size_t i = 0; i < BERGY_COUNT(modes); i++) {
        create(modes[i], 5);
        run_sql("DELETE FROM t WHERE id = 12; UPDATE t SET v = 'y' WHERE id = 23");
        const char *rows = run_sql(ROWS);
        const char *expected = run_sql(
            "SELECT count(*), 2, sum(file_size_in_bytes), 0, (SELECT count(*) FROM t.delete_files) "
            "FROM t.data_files");
        assert_rows("CALL rewrite_data_files('t', dry_run => true)", expected);
        assert_starts(test_sql_message(), "would compact default.t: 1");
        assert_rows("CALL rewrite_data_files('t')", expected);
        assert_rows(FILES, "2|0");
        assert_rows(ROWS, rows);
        assert_rows("SELECT operation FROM t.snapshots JOIN t.refs USING (snapshot_id)", "replace");
        assert_rows("CALL rewrite_data_files('t')", "0|0|0|0|0");
        assert_starts(test_sql_message(), "nothing to compact in default.t: 2 data files (");
        assert_rows(SNAPSHOTS, "8");
    }
}

TEST(many_small_files_merge_and_reading_ahead_comes_back)
{
    static const char *const strategies[] = {"", ", strategy => 'sort', sort_order => 'id'"};
    const char *setting = "SELECT current_setting('async_threads') > 0";
    for (size_t i = 0; i < BERGY_COUNT(strategies); i++) {
        create(V2, 32);
        run_sql("DELETE FROM t WHERE id = 12");
        const char *rows = run_sql(ROWS);
        run_sql("CALL rewrite_data_files('t'%s)", strategies[i]);
        assert_rows(FILES, "2|0");
        assert_rows(ROWS, rows);
        assert_rows(setting, "true");
    }
}

TEST(thresholds_filters_and_branches_choose_the_files)
{
    run_sql("CREATE TABLE t (a INT)");
    assert_rows("CALL rewrite_data_files('t'); CALL rewrite_manifests('t')", "0|0|0|0|0\n0|0");
    create(V2, 3);
    assert_rows("CALL rewrite_data_files('t')", "0|0|0|0|0");
    run_sql("ALTER TABLE t CREATE BRANCH b; CALL rewrite_data_files('t', branch => 'b', " ALL ")");
    assert_rows("SELECT count(DISTINCT _file) FROM t.branch_b;" FILES, "2\n6|0");
    run_sql("DELETE FROM t WHERE id = 0");
    assert_rows("CALL rewrite_data_files('t')", "0|0|0|0|0");
    run_sql("DELETE FROM t WHERE id IN (2, 1); CALL rewrite_data_files('t')");
    assert_rows(FILES, "4|1");
    run_sql("ALTER TABLE t EXECUTE optimize(file_size_threshold => '1B') WHERE p = 0");
    assert_rows(FILES, "4|1");
    run_sql("ALTER TABLE t EXECUTE optimize(file_size_threshold => '1 B')");
    assert_rows(FILES, "4|0");
    run_sql("CALL rewrite_data_files('t', where => 'p = 1', options => map('min-input-files', '2', "
            "'max-files-to-rewrite', '2'))");
    assert_rows(FILES, "3|0");
    run_sql("ALTER TABLE t EXECUTE optimize");
    assert_rows(FILES "; SELECT count(*), sum(id) FROM t", "2|0\n27|432");
}

TEST(an_equality_delete_stays_while_another_file_needs_it)
{
    run_sql("CREATE TABLE t (id INT, p INT) TBLPROPERTIES (" V2 EQUALITY ");"
            "INSERT INTO t VALUES (1, 0), (2, 0); INSERT INTO t VALUES (1, 1), (2, 1);"
            "INSERT INTO t VALUES (8, 2), (9, 2); DELETE FROM t WHERE id = 1");
    run_sql("CALL rewrite_data_files('t', where => 'p = 0', " ALL ")");
    assert_rows(FILES ";" ROWS, "3|1\n2|0\n2|1\n8|2\n9|2");
    run_sql("CALL rewrite_data_files('t', where => 'p = 1', " ALL ")");
    assert_rows(FILES ";" ROWS, "3|0\n2|0\n2|1\n8|2\n9|2");
}

TEST(lineage_outlives_every_strategy_and_a_new_spec)
{
    static const char *const steps[] = {
        "CALL rewrite_manifests('t')",
        "CALL rewrite_position_delete_files('t', " ALL ")",
        "CALL rewrite_data_files('t', " ALL ")",
        "CALL rewrite_data_files('t', 'sort', 'id DESC', " ALL ")",
        "ALTER TABLE t REPLACE PARTITION FIELD p WITH truncate(10, id)",
        "CALL rewrite_data_files('t', 'sort', 'zorder(v, p)', " ALL ")",
    };
    create(V3, 3);
    run_sql("UPDATE t SET v = 'y' WHERE id = 3; DELETE FROM t WHERE id = 14");
    const char *rows = run_sql(LINEAGE);
    for (size_t i = 0; i < BERGY_COUNT(steps); i++) {
        run_sql("%s", steps[i]);
        assert_rows(LINEAGE, rows);
    }
    assert_rows("SELECT spec_id, record_count FROM t.files ORDER BY ALL", "1|9\n1|10\n1|10");
    /* No draft of the split is left among the new spec's files. */
    assert_rows(bergy_text_format(test_arena, "SELECT count(*) FROM glob('%s/**/id_trunc*/*')",
                                  test_lake()),
                "3");
}

static void assert_sorted(void)
{
    assert_rows("SELECT count(*) > 2, count(*) FILTER (low < earlier) FROM (SELECT min(h) AS low, "
                "lag(max(h)) OVER (ORDER BY min(h)) AS earlier FROM t GROUP BY _file)",
                "true|0");
    assert_rows("SELECT count(*) FROM (SELECT h < lag(h) OVER (PARTITION BY _file ORDER BY _pos) "
                "AS falls FROM t) WHERE falls",
                "0");
}

TEST(sorted_rows_stay_in_order_across_row_groups_and_files)
{
    run_sql("CREATE TABLE t AS SELECT CAST(hash(range) >> 1 AS BIGINT) AS h FROM range(400000)");
    run_sql("CALL rewrite_data_files('t', sort_order => 'h', options => "
            "map('target-file-size-bytes', '500000'))");
    assert_sorted();
    run_sql("ALTER TABLE t SET TBLPROPERTIES ('write.target-file-size-bytes' = '500000');"
            "ALTER TABLE t WRITE ORDERED BY h; INSERT OVERWRITE t SELECT -h FROM t");
    assert_sorted();
}

TEST(a_z_order_weighs_columns_alike_whatever_their_range)
{
    run_sql("CREATE TABLE t AS SELECT x * 1000000 - 5 AS x, chr(97 + y::INT) AS y "
            "FROM range(4) a(x), range(4) b(y) ORDER BY hash(x, y)");
    run_sql("CALL rewrite_data_files('t', sort_order => 'zorder(x, y)', " ALL ")");
    assert_rows("SELECT string_agg(((x + 5) // 1000000) || y, ' ' ORDER BY _pos) FROM t",
                "0a 0b 1a 1b 0c 0d 1c 1d 2a 2b 3a 3b 2c 2d 3c 3d");
}

static void write_elsewhere(const char *sql)
{
    const char *rows;
    assert_ok(test_sql_in(&rows, test_open_session(test_catalog()), sql, test_err));
}

TEST(it_commits_over_appends_and_equality_deletes_but_never_revives_a_row)
{
    create(V3 EQUALITY, 2);
    run_sql("BEGIN; ALTER TABLE t EXECUTE optimize; ALTER TABLE t EXECUTE optimize_manifests");
    run_sql("ROLLBACK; BEGIN; ALTER TABLE t EXECUTE optimize");
    write_elsewhere("DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (3, 1, 'new')");
    run_sql("COMMIT; CALL rewrite_manifests('t')");
    assert_rows("SELECT v FROM t WHERE id = 3; SELECT count(*) FROM t.data_files", "new\n3");
    run_sql("BEGIN; ALTER TABLE t EXECUTE optimize");
    write_elsewhere("DELETE FROM t WHERE id % 100 = 5");
    assert_sql_fails("COMMIT", "deleted rows of");
    assert_rows("SELECT count(*) FROM t WHERE id = 5", "0");
}

TEST(an_overtaken_compaction_runs_again_with_or_without_partial_progress)
{
    for (int is_partial = 0; is_partial < 2; is_partial++) {
        test_faults *faults;
        const char *rows;
        bergy_session *session = test_open_session(test_faults_open(&faults, test_lake()));
        create(V2, 2);
        int64_t start = test_faults_state(faults);
        run_sql("UPDATE t SET v = 'new' WHERE id = 4");
        const char *expected = run_sql(ROWS);
        int64_t rival = test_faults_state(faults);
        test_faults_restore(faults, start);
        test_faults_overtake(faults, rival);
        assert_ok(test_sql_in(&rows, session,
                              bergy_text_format(test_arena,
                                                "CALL rewrite_data_files('t', options => map("
                                                "'rewrite-all', 'true', "
                                                "'partial-progress.enabled', '%s'))",
                                                is_partial ? "true" : "false"),
                              test_err));
        assert_starts(rows, is_partial ? "4|2|" : "5|2|");
        assert_rows(ROWS, expected);
        assert_rows(SNAPSHOTS, is_partial ? "5" : "4");
        assert_rows(FILES, is_partial ? "3|0" : "2|0");
    }
}

TEST(position_deletes_become_vectors_after_an_upgrade)
{
    create(V2, 2);
    run_sql("DELETE FROM t WHERE id IN (1, 2, 12)");
    const char *rows = run_sql(ROWS);
    assert_rows("CALL rewrite_position_delete_files('t')", "0|0|0|0");
    assert_starts(run_sql("CALL rewrite_position_delete_files('t', " ALL ", where => 'p = 0')"),
                  "2|2|");
    run_sql("ALTER TABLE t SET TBLPROPERTIES (" V3 ")");
    assert_starts(run_sql("CALL rewrite_position_delete_files('t', dry_run => true)"), "3|3|");
    assert_starts(run_sql("CALL rewrite_position_delete_files('t')"), "3|3|");
    assert_rows("SELECT file_format, count(*) FROM t.delete_files GROUP BY 1", "PUFFIN|3");
    assert_rows(ROWS, rows);
    assert_rows("CALL rewrite_position_delete_files('t')", "0|0|0|0");
}

TEST(manifests_merge_in_partition_order_and_forget_deleted_files)
{
    create(V2, 3);
    run_sql("DELETE FROM t WHERE id >= 20");
    assert_rows("CALL rewrite_manifests('t', dry_run => true);" SNAPSHOTS, "3|1\n4");
    run_sql("BEGIN; CALL rewrite_manifests('t', sort_by => ['p'])");
    write_elsewhere("INSERT INTO t VALUES (99, 2, 'z')");
    assert_rows("COMMIT; SELECT count(*) FROM t.manifests; SELECT count(*) FROM t", "2\n21");
    run_sql("BEGIN; CALL rewrite_manifests('t')");
    write_elsewhere("DELETE FROM t WHERE p = 2");
    assert_rows("COMMIT; SELECT count(*) FROM t.manifests; SELECT count(*) FROM t", "1\n20");
    assert_rows("SELECT status, data_file.partition.p, sequence_number FROM t.entries",
                "0|0|2\n0|0|1\n0|1|2\n0|1|1");
    assert_rows("CALL rewrite_manifests('t')", "0|0");
}

TEST(a_replaced_files_entry_keeps_no_bounds)
{
    create(V2, 2);
    run_sql("ALTER TABLE t EXECUTE optimize");
    assert_rows(
        "SELECT status, count(*), count(*) FILTER (cardinality(data_file.upper_bounds) > 0) "
        "FROM t.entries GROUP BY 1 ORDER BY 1",
        "1|2|2\n2|4|0");
}

TEST(a_bad_call_names_its_cause_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"options => map('min-input-file', '2')", "did you mean \"min-input-files\""},
        {"options => map('target-file-size-bytes', '0')", "target-file-size-bytes"},
        {"options => map('max-file-size-bytes', '9')", "must lie between"},
        {"options => map('delete-ratio-threshold', '2')", "at most 1"},
        {"options => map('output-spec-id', '7')", "no partition spec 7"},
        {"strategy => 'fast'", "binpack or sort"},
        {"strategy => 'sort'", "no sort order"},
        {"strategy => 'binpack', sort_order => 'id'", "takes no"},
        {"sort_order => 'zorder(id, nope)'", "nope"},
        {"where => 'nope = 1'", "nope"},
        {"where => 'random() < 1'", "cannot choose files"},
        {"branch => 'nope'", "nope"},
    };
    create(V2, 2);
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_sql_fails(
            bergy_text_format(test_arena, "CALL rewrite_data_files('t', %s)", cases[i][0]),
            cases[i][1]);
    assert_sql_fails("ALTER TABLE t EXECUTE optimize(file_size_threshold => '9')", "'128MB'");
    assert_sql_fails("ALTER TABLE t EXECUTE optimize(where => 'p = 1') WHERE p = 0", "twice");
    assert_sql_fails("CALL rewrite_manifests('t', sort_by => ['id'])", "not a partition field");
    assert_sql_fails("BEGIN; CALL rewrite_data_files('t', options => "
                     "map('partial-progress.enabled', 'true'))",
                     "inside a transaction");
    assert_rows("ROLLBACK;" SNAPSHOTS, "2");
}
