/* What a table needs, and why. */
#ifndef BERGY_SQL_SCHEDULE_HEALTH_H
#define BERGY_SQL_SCHEDULE_HEALTH_H

#include "catalog/txn.h"
#include "table/compact/needs.h"
#include "table/expiry.h"

/** In the order in which they are done. */
typedef enum bergy_chore {
    BERGY_CHORE_DATA_FILES,
    BERGY_CHORE_DELETE_FILES,
    BERGY_CHORE_MANIFESTS,
    BERGY_CHORE_SNAPSHOTS,
    BERGY_CHORE_COUNT,
} bergy_chore;

typedef struct bergy_health {
    bergy_compaction_needs needs;
    bool is_collected; /* Its `gc.enabled` allows that. If not, no snapshot expires. */
    int64_t retention_ms;
    bergy_expiry expiry;
    size_t expirable_snapshots;
    const char *reasons[BERGY_CHORE_COUNT]; /* NULL for what is not needed. */
} bergy_health;

/** The last step, which deletes the files that nothing needs. */
#define BERGY_CHORE_CLEAN_UP "clean-up"

/** The name of the procedure that does it. */
const char *bergy_chore_name(bergy_chore chore);

/**
 * `retention_days` is that of the table's schedule, or 0. If the table's properties state a
 * retention too, the longer counts. The reasons live in `arena`.
 */
bergy_status bergy_health_read(bergy_health *out, bergy_arena *arena, bergy_txn *txn,
                               const bergy_metadata *table, int64_t retention_days,
                               bergy_error *err);

/** The CALL that does a chore. `table_sql` is the table's name as SQL. */
const char *bergy_chore_sql(bergy_arena *arena, bergy_chore chore, const char *table_sql,
                            const bergy_health *health);

#endif
