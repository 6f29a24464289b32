/* The threads that run maintenance schedules as they fall due, one run at a time. */
#ifndef BERGY_SERVER_SCHEDULER_H
#define BERGY_SERVER_SCHEDULER_H

#include "base/counter.h"
#include "catalog/catalog.h"

typedef struct bergy_scheduler bergy_scheduler;

/**
 * `server` names this server in the records of its runs. The arguments must outlive the scheduler,
 * whose threads inherit the caller's signal mask.
 */
bergy_status bergy_scheduler_start(bergy_scheduler **out, bergy_catalog *catalog,
                                   const char *server, void (*log)(const char *line),
                                   bergy_error *err);

/** Interrupt any run, which then stays due, and free the scheduler. */
void bergy_scheduler_stop(bergy_scheduler *scheduler);

typedef struct bergy_run_counts {
    bergy_counter succeeded;
    bergy_counter failed;
    bergy_counter interrupted;
} bergy_run_counts;

/** The runs that have ended in this process. */
extern bergy_run_counts bergy_scheduler_runs;

#endif
