/*
 * The runs of maintenance schedules, and how servers share them out. Results live in `arena`.
 *
 * A server claims a run by changing the schedule's item, so only one can. It holds the schedule for
 * a short time, and keeps renewing that. If it dies, another claims the run again.
 */
#ifndef BERGY_SQL_SCHEDULE_RUN_H
#define BERGY_SQL_SCHEDULE_RUN_H

#include "sql/schedule/schedule.h"

enum {
    BERGY_RUN_HOLD_MS = 60000,
    /** For each schedule. */
    BERGY_RUNS_KEPT = 100,
};

#define BERGY_RUN_RUNNING "running"
#define BERGY_RUN_SUCCEEDED "succeeded"
#define BERGY_RUN_FAILED "failed"
#define BERGY_RUN_INTERRUPTED "interrupted"

typedef struct bergy_run {
    const char *key; /* NULL for no run. */
    const char *schedule_name;
    const char *server;
    const char *status;
    int64_t due_ms;
    int64_t started_ms;
    int64_t finished_ms; /* 0 if it has not, or its server died. */
    int64_t tables_checked;
    int64_t tables_maintained;
    int64_t tables_failed;
    const char *actions; /* These two are lines of text, or NULL. */
    const char *error;
} bergy_run;

typedef BERGY_VECTOR(bergy_run) bergy_runs;

/** Those of one schedule are together, oldest first. `schedule` is NULL for all. */
bergy_status bergy_run_list(bergy_runs *out, bergy_catalog *catalog, bergy_arena *arena,
                            const bergy_schedule *schedule, bergy_error *err);

/** Start the run that has been due longest, if there is one. */
bergy_status bergy_run_claim(bergy_run *out, bergy_catalog *catalog, bergy_arena *arena,
                             const char *server, int64_t now_ms, bergy_error *err);

/** BERGY_CANCELLED if it should stop: its schedule was dropped, suspended or claimed again. */
bergy_status bergy_run_renew(bergy_catalog *catalog, const bergy_run *run, int64_t now_ms,
                             bergy_error *err);

/** Record its end, and let go of the schedule. That stays due if the run was interrupted. */
bergy_status bergy_run_finish(bergy_catalog *catalog, const bergy_run *run, bergy_error *err);

/** Remove a schedule with its runs. BERGY_CONFLICT if it has changed since it was read. */
bergy_status bergy_run_drop_schedule(bergy_catalog *catalog, bergy_arena *arena,
                                     const bergy_schedule *schedule, bergy_error *err);

#endif
