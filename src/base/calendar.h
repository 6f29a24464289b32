/* The proleptic Gregorian calendar, in days since 1970-01-01. Year 0 is 1 BC. */
#ifndef BERGY_BASE_CALENDAR_H
#define BERGY_BASE_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

#define BERGY_US_PER_SECOND INT64_C(1000000)
#define BERGY_US_PER_HOUR (3600 * BERGY_US_PER_SECOND)
#define BERGY_US_PER_DAY (24 * BERGY_US_PER_HOUR)

typedef struct bergy_date {
    int32_t year;
    int month; /* From 1. */
    int day;   /* From 1. */
} bergy_date;

bool bergy_date_is_valid(bergy_date date);
int64_t bergy_date_to_days(bergy_date date);
/** `days` must fit 32 bits. */
bergy_date bergy_date_from_days(int64_t days);

/** Rounds down, where C's division rounds toward zero. `divisor` is positive. */
static inline int64_t bergy_floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/** What that division leaves; never negative. */
static inline int64_t bergy_floor_remainder(int64_t value, int64_t divisor)
{
    int64_t remainder = value % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

#endif
