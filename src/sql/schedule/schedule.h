/* Maintenance schedules, which are items of the catalog's store. Results live in `arena`. */
#ifndef BERGY_SQL_SCHEDULE_SCHEDULE_H
#define BERGY_SQL_SCHEDULE_SCHEDULE_H

#include "catalog/store/item.h"
#include "catalog/txn.h"

enum {
    BERGY_RETENTION_DAYS_MIN = 7,
    BERGY_RETENTION_DAYS_MAX = 365,
};

typedef enum bergy_schedule_scope {
    BERGY_SCHEDULE_CATALOG,
    BERGY_SCHEDULE_SCHEMA,
    BERGY_SCHEDULE_TABLE,
} bergy_schedule_scope;

typedef struct bergy_schedule {
    const char *name; /* Unique in any case. */
    const char *id;   /* Never used again. NULL if there is no such schedule. */
    bergy_schedule_scope scope;
    const char *branch;
    const char *object_id; /* NULL for the catalog, and for the namespace `default`. */
    const char *cron;
    int64_t retention_days;
    bool is_suspended;
    int64_t next_run_ms;   /* It stays in the past until that run has finished. */
    const char *run_key;   /* Of the run that holds it, or NULL. */
    int64_t held_until_ms; /* After this, that run's server counts as dead. */
    int64_t version;       /* Of its item. */
} bergy_schedule;

typedef BERGY_VECTOR(bergy_schedule) bergy_schedules;

/** "catalog", "schema" or "table". */
const char *bergy_schedule_scope_name(bergy_schedule_scope scope);

bergy_status bergy_schedule_get(bergy_schedule *out, bergy_catalog *catalog, bergy_arena *arena,
                                const char *name, bergy_error *err);
/** By name. A REST catalog has none. */
bergy_status bergy_schedule_list(bergy_schedules *out, bergy_catalog *catalog, bergy_arena *arena,
                                 bergy_error *err);
/** The edit that stores it, unless another has since it was read. */
bergy_item_edit bergy_schedule_edit(bergy_arena *arena, const bergy_schedule *schedule);

/** Set its next run to the first time after `now_ms` that its cron expression matches. */
bergy_status bergy_schedule_advance(bergy_schedule *schedule, bergy_arena *arena, int64_t now_ms,
                                    bergy_error *err);

/** The present name of what it is on. BERGY_NOT_FOUND if `txn` does not have that. */
bergy_status bergy_schedule_target(bergy_name *out, bergy_txn *txn, const bergy_schedule *schedule,
                                   bergy_error *err);

/**
 * Of `schedules`, those on the transaction's branch that are nearest to a table decide for it: its
 * own, else its innermost schema's, else the catalog's. `*retention_days` is the longest of theirs,
 * or 0 if there is none. `*decides`, unless NULL, says whether the one with `id` is among them.
 */
bergy_status bergy_schedules_decide(int64_t *retention_days, bool *decides,
                                    bergy_schedules schedules, const char *id, bergy_txn *txn,
                                    bergy_name table, bergy_error *err);

#endif
