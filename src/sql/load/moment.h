/* Dates and times as people write them: "2026-04-03", "3 Apr 2026", "4/3/2026 1:05 PM". */
#ifndef BERGY_SQL_LOAD_MOMENT_H
#define BERGY_SQL_LOAD_MOMENT_H

#include "sql/load/options.h"

/** What is remarkable in the spelling of a date or time. */
enum {
    BERGY_MOMENT_CLOCK = 1 << 0,
    BERGY_MOMENT_ZONED = 1 << 1,
    BERGY_MOMENT_UNZONED = 1 << 2,
    BERGY_MOMENT_NANOS = 1 << 3,      /* Finer than a microsecond. */
    BERGY_MOMENT_ORDERED = 1 << 4,    /* The order asked for was needed to read it. */
    BERGY_MOMENT_SWAPPABLE = 1 << 5,  /* The other order gives another date. */
    BERGY_MOMENT_SHORT_YEAR = 1 << 6, /* The century is a guess, unless the options give it. */
    BERGY_MOMENT_RESPELT = 1 << 7,    /* Not as SQL would write it. */
};

typedef struct bergy_moment {
    unsigned traits;
    int year;
    int month;
    int day;
    int hour;
    int minute;
    int second;
    int nanosecond;
    int offset_minutes;
} bergy_moment;

/** A date, perhaps with a time and a zone. `order` is DMY or MDY, and yields to the options'. */
bool bergy_moment_parse(bergy_moment *out, bergy_bytes text, bergy_date_order order,
                        const bergy_load_options *options);
/** Whether it is a date like 2026-04-03, whose one trait is BERGY_MOMENT_UNZONED. This is quick. */
bool bergy_moment_is_plain_date(bergy_bytes text);
/** A time of day alone. */
bool bergy_moment_parse_time(bergy_moment *out, bergy_bytes text);

/** In ISO 8601, with the parts that its traits say it has. */
void bergy_moment_print(bergy_buffer *out, const bergy_moment *moment);

#endif
