#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "support/sql.h"

TEST(a_script_is_complete_at_a_semicolon_outside_quotes)
{
    assert_true(bergy_script_is_complete("SELECT 1; -- done"));
    assert_false(bergy_script_is_complete("SELECT ';"));
    assert_false(bergy_script_has_next(&(bergy_script){.text = " ;; /* */"}));
}

TEST(unknown_statements_are_named_and_create_no_lake)
{
    assert_sql_fails("SELECT 1;\n SELCT 2",
                     "line 2, column 2: unknown statement \"SELCT\"; did you mean \"SELECT\"?");
    assert_sql_fails("CREATE TABEL t (a INT)", "did you mean \"TABLE\"?");
    assert_sql_fails("ATTACH 'x.db'", "ATTACH is not supported");
    assert_int_equal(access(test_lake(), F_OK), -1);
}

static bergy_session *running;

static void cancel(int number)
{
    (void)number;
    bergy_session_cancel(running);
}

TEST(a_signal_handler_cancels_only_the_statement)
{
    run_sql("CREATE TABLE t (a BIGINT)");
    running = test_session();
    struct sigaction action = {.sa_handler = cancel, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
    assert_sql_fails("INSERT INTO t SELECT count(*) FROM range(1000000000000000)", "cancelled");
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    assert_rows("SELECT count(*) FROM t", "0");
}

TEST(the_time_zone_is_utc_until_it_is_set)
{
    static const char *const cases[][2] = {
        {"RESET threads", "12"},
        {"SET TIME ZONE 'Asia/Tokyo'", "21"},
        {"RESET TimeZone", "12"},
        {"SET TIME ZONE '+02:00'", "14"},
        {"SET SESSION timezone TO 'UTC-5'", "7"},
        {"SET spark.sql.session.timeZone = Europe/Oslo", "13"},
        {"SET TIME ZONE '+00:00'", "12"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        run_sql("%s", cases[i][0]);
        assert_rows("SELECT hour(TIMESTAMPTZ '2026-01-01 12:00:00+00')", cases[i][1]);
    }
    assert_sql_fails("SET TIME ZONE '+05:30'", "name the zone");
    assert_sql_fails("SET TIME ZONE 'Mars/Olympus'", "Mars/Olympus");
}

TEST(settings_and_variables)
{
    assert_rows("SET threads = 3; SET memory_limit = '1GiB'; SET",
                "timezone|UTC\nmemory_limit|1.0 GiB\nthreads|3\nbergy.pruning|true");
    assert_sql_fails("SET treads = 1", "did you mean \"threads\"?");
    assert_sql_fails("SET preserve_insertion_order = false", "not supported");
    assert_rows("SET VARIABLE n = (SELECT 41); SELECT getvariable('n') + 1", "42");
    assert_rows("RESET VARIABLE n; SELECT getvariable('n')", "NULL");
}
