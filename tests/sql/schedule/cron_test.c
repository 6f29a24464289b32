#include "sql/schedule/cron.h"

#include <time.h>

#include "support/testing.h"

/* Saturday 2026-02-28 10:30:00 UTC. */
#define NOW_MS INT64_C(1772274600000)

static const char *next_times(const char *text)
{
    bergy_buffer out = {.arena = test_arena};
    bergy_cron cron;
    int64_t at_ms = NOW_MS;
    assert_ok(bergy_cron_parse(&cron, test_arena, text, test_err));
    for (int i = 0; i < 3; i++) {
        at_ms = bergy_cron_next_ms(&cron, at_ms);
        char printed[32];
        struct tm parts;
        time_t seconds = at_ms / 1000;
        assert_true(strftime(printed, sizeof printed, "%F %R", gmtime_r(&seconds, &parts)) > 0);
        bergy_buffer_printf(&out, "%s%s", i ? ", " : "", printed);
    }
    return bergy_buffer_text(&out);
}

TEST(the_next_times_follow_the_fields)
{
    static const char *const cases[][2] = {
        {"* * * * *", "2026-02-28 10:31, 2026-02-28 10:32, 2026-02-28 10:33"},
        {"30 10 * * *", "2026-03-01 10:30, 2026-03-02 10:30, 2026-03-03 10:30"},
        {" */25\t* * * * ", "2026-02-28 10:50, 2026-02-28 11:00, 2026-02-28 11:25"},
        {"5/30 1,9-13/2 * * *", "2026-02-28 11:05, 2026-02-28 11:35, 2026-02-28 13:05"},
        {"59 23 31 * *", "2026-03-31 23:59, 2026-05-31 23:59, 2026-07-31 23:59"},
        {"0 0 29 FEB *", "2028-02-29 00:00, 2032-02-29 00:00, 2036-02-29 00:00"},
        {"0 0 * * 7", "2026-03-01 00:00, 2026-03-08 00:00, 2026-03-15 00:00"},
        {"0 0 * * sat-sun", "2026-03-01 00:00, 2026-03-07 00:00, 2026-03-08 00:00"},
        {"0 0 4 * mon", "2026-03-02 00:00, 2026-03-04 00:00, 2026-03-09 00:00"},
        {"0 0 */2 * mon", "2026-03-09 00:00, 2026-03-23 00:00, 2026-04-13 00:00"},
        {"@monthly", "2026-03-01 00:00, 2026-04-01 00:00, 2026-05-01 00:00"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_string_equal(next_times(cases[i][0]), cases[i][1]);
}

TEST(a_bad_expression_names_its_fault)
{
    static const char *const cases[][2] = {
        {"", "has 0"},
        {"0 0 3 * * ?", "has 6"},
        {"@reboot", "has 1"},
        {"60 * * * *", "the minute must be from 0 to 59, not \"60\""},
        {"* * 0 * *", "day of the month must be from 1 to 31"},
        {"* * * * funday", "not \"funday\""},
        {"1, * * * *", "not \"\""},
        {"*/0 * * * *", "a step of the minute"},
        {"*/90 * * * *", "a step of the minute"},
        {"* 9-3 * * *", "9-3 runs backwards"},
        {"0 0 30 2 *", "no date matches"},
    };
    bergy_cron cron;
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_fails(bergy_cron_parse(&cron, test_arena, cases[i][0], test_err), BERGY_INVALID,
                     cases[i][1]);
}
