#include "sql/schedule/run.h"

#include "base/system.h"
#include "support/sql.h"

#define DAY_MS INT64_C(86400000)
#define RUNS "SELECT server, status, error FROM system.maintenance_runs"

/* When it is first due. */
static int64_t create_schedule(void)
{
    bergy_schedule schedule;
    run_sql("CREATE MAINTENANCE SCHEDULE n ON CATALOG CRON '@daily'");
    assert_ok(bergy_schedule_get(&schedule, test_catalog(), test_arena, "n", test_err));
    return schedule.next_run_ms;
}

static bergy_run claim(const char *server, int64_t now_ms)
{
    bergy_run run;
    assert_ok(bergy_run_claim(&run, test_catalog(), test_arena, server, now_ms, test_err));
    return run;
}

static bergy_status finish(bergy_run run, const char *status)
{
    assert_non_null(run.key);
    run.status = status;
    run.finished_ms = run.started_ms + 1;
    return bergy_run_finish(test_catalog(), &run, test_err);
}

TEST(missed_times_are_caught_up_by_one_run)
{
    assert_null(claim("a", bergy_clock_now_ms() + DAY_MS).key);
    int64_t due_ms = create_schedule();
    assert_null(claim("a", due_ms - 1).key);
    bergy_run run = claim("a", due_ms + 5 * DAY_MS);
    assert_int_equal(run.due_ms, due_ms);
    assert_null(claim("b", due_ms + 5 * DAY_MS).key);
    assert_ok(finish(run, BERGY_RUN_SUCCEEDED));
    assert_null(claim("b", due_ms + 6 * DAY_MS - 1).key);
    assert_non_null(claim("b", due_ms + 6 * DAY_MS).key);
    assert_rows(RUNS, "a|succeeded|NULL\nb|running|NULL");
}

TEST(the_run_of_a_dead_server_is_taken_over)
{
    int64_t due_ms = create_schedule();
    bergy_run first = claim("a", due_ms);
    assert_ok(bergy_run_renew(test_catalog(), &first, due_ms + 1000, test_err));
    assert_null(claim("b", due_ms + BERGY_RUN_HOLD_MS).key);
    bergy_run second = claim("b", due_ms + BERGY_RUN_HOLD_MS + 1000);
    assert_fails(finish(first, BERGY_RUN_SUCCEEDED), BERGY_CANCELLED, "took over");
    assert_ok(finish(second, BERGY_RUN_INTERRUPTED));
    assert_int_equal(claim("c", second.started_ms + 2).due_ms, due_ms);
    assert_rows(RUNS, "a|interrupted|its server stopped answering\n"
                      "b|interrupted|NULL\nc|running|NULL");
}

TEST(suspending_or_dropping_a_schedule_stops_its_run)
{
    int64_t due_ms = create_schedule();
    bergy_run run = claim("a", due_ms);
    run_sql("ALTER MAINTENANCE SCHEDULE n SUSPEND");
    assert_fails(bergy_run_renew(test_catalog(), &run, due_ms, test_err), BERGY_CANCELLED,
                 "suspended");
    assert_null(claim("b", due_ms + DAY_MS).key);
    run_sql("DROP MAINTENANCE SCHEDULE n");
    create_schedule();
    assert_fails(finish(run, BERGY_RUN_SUCCEEDED), BERGY_CANCELLED, "dropped");
    assert_rows(RUNS, "");
}

TEST(only_the_newest_runs_are_kept)
{
    int64_t due_ms = create_schedule();
    for (int i = 0; i < BERGY_RUNS_KEPT + 2; i++)
        assert_ok(finish(claim(bergy_text_format(test_arena, "%d", i), due_ms + i * DAY_MS),
                         BERGY_RUN_FAILED));
    assert_rows("SELECT count(*), min(server::INT) FROM system.maintenance_runs", "100|2");
}
