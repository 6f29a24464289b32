#include "support/sql.h"

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)
#define PICK(id) TEXT("CALL cherrypick_snapshot('t', %s)", id)
#define IDS "SELECT list(id ORDER BY id) FROM t"

static void create(int version)
{
    run_sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) "
            "TBLPROPERTIES ('format-version' = '%d', 'write.wap.enabled' = 'true');"
            "INSERT INTO t VALUES (1, 1), (2, 2); ALTER TABLE t CREATE BRANCH b",
            version);
}

static const char *head_of(const char *ref)
{
    return run_sql("SELECT snapshot_id FROM t.refs WHERE name = '%s'", ref);
}

TEST(an_append_is_picked_alone_and_once)
{
    for (int version = 1; version <= 3; version++) {
        create(version);
        run_sql(
            "ALTER TABLE t SET TBLPROPERTIES ('commit.manifest.min-count-to-merge' = '2');"
            "INSERT INTO t.branch_b VALUES (3, 1); INSERT INTO t.branch_b VALUES (4, 1), (5, NULL);"
            "INSERT INTO t VALUES (6, 1); ALTER TABLE t ALTER COLUMN p TYPE BIGINT");
        const char *id = head_of("b");
        const char *result = run_sql("%s", PICK(id));
        assert_string_equal(result, TEXT("%s|%s", id, head_of("main")));
        assert_sql_fails(PICK(id), "already published");
        assert_rows(IDS "; SELECT id FROM t WHERE p = 1 AND id BETWEEN 3 AND 5", "[1,2,4,5,6]\n4");
    }
    assert_rows("SELECT count(DISTINCT _row_id) FROM t", "5");
}

TEST(a_pick_of_a_pick_does_not_double_rows)
{
    create(2);
    run_sql("INSERT INTO t.branch_b VALUES (3, 1); INSERT INTO t VALUES (4, 1)");
    run_sql("%s", PICK(head_of("b")));
    const char *copy = head_of("main");
    run_sql("CALL set_current_snapshot(table => 't', ref => 'b')");
    assert_sql_fails(PICK(copy), "already has its file");
    assert_rows(IDS, "[1,2,3]");
}

TEST(rows_of_a_replaced_table_are_not_picked)
{
    create(2);
    run_sql(
        "INSERT INTO t.branch_b VALUES (3, 1); CREATE OR REPLACE TABLE t AS SELECT 'a' AS name");
    assert_sql_fails(PICK(head_of("b")), "do not fit");
}

TEST(a_wap_id_is_published_once)
{
    create(2);
    run_sql("SET spark.wap.id = 'a'; INSERT INTO t VALUES (3, 1);"
            "SET spark.wap.id = 'b'; INSERT INTO t VALUES (4, 1); RESET spark.wap.id");
    const char *id = run_sql("SELECT snapshot_id FROM t.snapshots WHERE summary['wap.id'] = 'a'");
    assert_rows("CALL publish_changes('t', 'a')", TEXT("%s|%s", id, id));
    assert_rows(IDS, "[1,2,3]");
    run_sql("CALL publish_changes('t', 'b')");
    assert_sql_fails("CALL publish_changes('t', 'a')", "already published");
    assert_sql_fails("CALL publish_changes('t', 'b')", "already published");
    assert_sql_fails("CALL publish_changes('t', 'c')", "no snapshot has");

    run_sql("SET spark.wap.id = 'b'; INSERT INTO t VALUES (4, 1)");
    assert_sql_fails("CALL publish_changes('t', 'b')", "more than one");
    assert_sql_fails(PICK(run_sql("SELECT max_by(snapshot_id, committed_at) FROM t.snapshots")),
                     "already published");
    assert_rows(IDS, "[1,2,3,4]");
}

static void commit_elsewhere(const char *sql)
{
    const char *rows;
    assert_ok(test_sql_in(&rows, test_open_session(test_catalog()), sql, test_err));
}

TEST(publishing_is_checked_again_after_another_commit)
{
    create(3);
    run_sql("INSERT INTO t.branch_b VALUES (3, 1)");
    run_sql("BEGIN; %s", PICK(head_of("b")));
    commit_elsewhere("INSERT INTO t VALUES (4, 1)");
    assert_rows("COMMIT;" IDS, "[1,2,3,4]");

    run_sql("INSERT INTO t.branch_b VALUES (5, 1)");
    const char *pick = PICK(head_of("b"));
    run_sql("BEGIN; %s", pick);
    commit_elsewhere(pick);
    assert_sql_fails("COMMIT", "already published");
    assert_rows(IDS, "[1,2,3,4,5]");
}

TEST(a_write_does_not_bring_back_a_dropped_branch)
{
    create(2);
    run_sql("BEGIN; INSERT INTO t.branch_b VALUES (3, 1)");
    commit_elsewhere("ALTER TABLE t DROP BRANCH b");
    assert_sql_fails("COMMIT", "was dropped");
    assert_string_equal(head_of("b"), "");
}

TEST(a_fast_forward_takes_only_what_it_saw)
{
    create(2);
    run_sql("INSERT INTO t.branch_b VALUES (3, 1); BEGIN; CALL fast_forward('t', 'main', 'b')");
    commit_elsewhere("INSERT INTO t.branch_b VALUES (4, 1)");
    assert_rows("COMMIT;" IDS, "[1,2,3]");
}

TEST(a_dynamic_overwrite_is_picked_while_its_partitions_are_unchanged)
{
    static const char *const changes[] = {
        "INSERT INTO t VALUES (9, 1)", "DELETE FROM t WHERE id = 3", "DELETE FROM t WHERE p = 1"};
    for (int version = 2; version <= 3; version++) {
        create(version);
        run_sql("INSERT INTO t VALUES (3, 1), (4, 1); ALTER TABLE t REPLACE BRANCH b;"
                "SET spark.sql.sources.partitionOverwriteMode = dynamic;"
                "INSERT OVERWRITE t.branch_b VALUES (5, 1); INSERT INTO t VALUES (6, 2)");
        const char *before = head_of("main");
        for (size_t i = 0; i < BERGY_COUNT(changes); i++) {
            run_sql("%s", changes[i]);
            assert_sql_fails(PICK(head_of("b")), "changed in a partition");
            run_sql("CALL rollback_to_snapshot('t', %s)", before);
        }
        run_sql("%s", PICK(head_of("b")));
        assert_rows(IDS, "[2,5,6]");
    }
}

TEST(a_delete_is_picked_only_from_its_parent)
{
    create(2);
    const char *parent = head_of("main");
    run_sql("DELETE FROM t.branch_b WHERE id = 1; INSERT INTO t VALUES (3, 1)");
    assert_sql_fails(PICK(head_of("b")), "not an append");
    run_sql("CALL rollback_to_snapshot('t', %s); %s", parent, PICK(head_of("b")));
    assert_rows(IDS, "[2]");
}
