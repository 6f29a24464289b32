/* Doing whatever tables need, for `bergy maintain` and for schedules. */
#ifndef BERGY_SQL_SCHEDULE_MAINTAIN_H
#define BERGY_SQL_SCHEDULE_MAINTAIN_H

#include "sql/session.h"

/** Valid only during the visit. */
typedef struct bergy_maintenance_step {
    const char *table;
    const char *procedure; /* NULL if the table could not be examined. */
    const char *reason;
    const char *outcome; /* NULL in a dry run, and after a failure. */
    const char *error;   /* Or NULL. */
} bergy_maintenance_step;

typedef struct bergy_maintenance {
    /* With neither of these two, every table of the session's branch is maintained. */
    const char *table;         /* As a user spelt it. */
    const char *schedule_name; /* The session must be on its branch. */
    bool is_dry_run;
    /* Asked before each statement, since a session forgets a cancel that comes between two. */
    bool (*should_stop)(void *context);
    void (*visit)(const bergy_maintenance_step *step, void *context);
    void *context;
} bergy_maintenance;

typedef struct bergy_maintenance_totals {
    int64_t tables_checked;
    int64_t tables_maintained;
    int64_t tables_failed;
} bergy_maintenance_totals;

/**
 * Each step is a statement of its own. A failed one is visited and counted, and the rest go on.
 * `*out` is set even if the whole fails, or is cancelled.
 */
bergy_status bergy_maintain(bergy_maintenance_totals *out, bergy_session *session,
                            const bergy_maintenance *request, bergy_error *err);

#endif
