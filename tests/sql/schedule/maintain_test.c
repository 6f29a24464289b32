#include "sql/schedule/maintain.h"

#include "support/access.h"

#define SETUP                                                                            \
    "CREATE TABLE t (a INT) TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '0');" \
    "INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); INSERT INTO t VALUES (3);"      \
    "INSERT INTO t VALUES (4); INSERT INTO t VALUES (5);"
#define STATE "SELECT data_files, snapshots FROM system.table_health"

static void count_step(const bergy_maintenance_step *step, void *steps_left)
{
    assert_null(step->error);
    --*(int *)steps_left;
}

static bool has_no_steps_left(void *steps_left)
{
    return *(int *)steps_left == 0;
}

static bergy_status maintain(bergy_session *session, const char *table, int steps)
{
    bergy_maintenance_totals totals;
    bergy_maintenance request = {table, .should_stop = has_no_steps_left, .visit = count_step,
                                 .context = &steps};
    return bergy_maintain(&totals, session, &request, test_err);
}

TEST(a_user_needs_the_privilege_on_the_table)
{
    bergy_session *ann = test_user("ann");
    run_sql(SETUP "GRANT SELECT ON t TO ann");
    assert_fails(maintain(ann, "t", 10), BERGY_DENIED, "MAINTAIN");
    run_sql("GRANT MAINTAIN ON t TO ann");
    assert_fails(maintain(ann, NULL, 10), BERGY_DENIED, "denied");
    assert_rows(STATE, "5|5");
    assert_ok(maintain(ann, "t", 10));
    assert_rows(STATE, "1|1");
}

TEST(an_interrupted_run_is_finished_by_the_next)
{
    run_sql(SETUP);
    assert_fails(maintain(test_session(), NULL, 1), BERGY_CANCELLED, "cancelled");
    assert_rows(STATE, "1|6");
    assert_ok(maintain(test_session(), NULL, 10));
    assert_rows(STATE "; SELECT sum(a) FROM t", "1|1\n15");
}
