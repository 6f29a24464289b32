#include "base/calendar.h"

#include <time.h>

#include "support/testing.h"

static void check_day(int64_t days)
{
    time_t seconds = days * 86400;
    struct tm expected;
    assert_non_null(gmtime_r(&seconds, &expected));

    bergy_date date = bergy_date_from_days(days);
    assert_int_equal(date.year, expected.tm_year + 1900);
    assert_int_equal(date.month, expected.tm_mon + 1);
    assert_int_equal(date.day, expected.tm_mday);
    assert_true(bergy_date_is_valid(date));
    assert_int_equal(bergy_date_to_days(date), days);
}

TEST(agrees_with_the_c_library_over_a_whole_cycle_and_at_the_ends)
{
    for (int64_t days = -80000; days < 80000; days++)
        check_day(days);
    for (int64_t days = INT32_MIN; days < INT32_MAX; days += 99991)
        check_day(days);
    check_day(INT32_MAX);
}

TEST(knows_which_days_exist)
{
    assert_true(bergy_date_is_valid((bergy_date){2000, 2, 29}));
    assert_false(bergy_date_is_valid((bergy_date){1900, 2, 29}));
    assert_false(bergy_date_is_valid((bergy_date){2026, 4, 31}));
    assert_false(bergy_date_is_valid((bergy_date){2026, 13, 1}));
}
