#include "base/calendar.h"

enum {
    DAYS_PER_400_YEARS = 146097
};

static bool is_leap(int64_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* Month 13 gives the year's length. */
static int days_before_month(int64_t year, int month)
{
    static const int common[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    return common[month - 1] + (month > 2 && is_leap(year));
}

static int64_t leap_years_through(int64_t year)
{
    return bergy_floor_divide(year, 4) - bergy_floor_divide(year, 100) +
           bergy_floor_divide(year, 400);
}

static int64_t first_day_of(int64_t year)
{
    return (year - 1970) * 365 + leap_years_through(year - 1) - leap_years_through(1969);
}

bool bergy_date_is_valid(bergy_date date)
{
    if (date.month < 1 || date.month > 12 || date.day < 1)
        return false;
    return date.day <=
           days_before_month(date.year, date.month + 1) - days_before_month(date.year, date.month);
}

int64_t bergy_date_to_days(bergy_date date)
{
    return first_day_of(date.year) + days_before_month(date.year, date.month) + date.day - 1;
}

bergy_date bergy_date_from_days(int64_t days)
{
    /* The mean length of a year lands within one year of the answer. */
    int64_t year = 1970 + bergy_floor_divide(days * 400, DAYS_PER_400_YEARS);
    int64_t start = first_day_of(year);
    if (days < start)
        start = first_day_of(--year);
    else if (days - start >= days_before_month(year, 13))
        start = first_day_of(++year);

    int day = (int)(days - start);
    int month = day / 32 + 1;
    if (day >= days_before_month(year, month + 1))
        month++;
    return (bergy_date){(int32_t)year, month, day - days_before_month(year, month) + 1};
}
