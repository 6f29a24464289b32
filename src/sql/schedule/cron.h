/* Cron expressions, in UTC: minute, hour, day of the month, month and day of the week. */
#ifndef BERGY_SQL_SCHEDULE_CRON_H
#define BERGY_SQL_SCHEDULE_CRON_H

#include "base/text.h"

enum {
    BERGY_CRON_FIELDS = 5,
};

typedef struct bergy_cron {
    uint64_t allowed[BERGY_CRON_FIELDS]; /* A bit for each value. */
    bool takes_either_day;               /* Neither field of days starts with a star. */
} bergy_cron;

/** BERGY_INVALID also for an expression that no date matches. `arena` is for temporaries. */
bergy_status bergy_cron_parse(bergy_cron *out, bergy_arena *arena, const char *text,
                              bergy_error *err);

/** The first time that matches, strictly after `after_ms`. */
int64_t bergy_cron_next_ms(const bergy_cron *cron, int64_t after_ms);

#endif
