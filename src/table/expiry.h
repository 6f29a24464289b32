/* Which snapshots and refs a table gives up, by the specification's retention policy. */
#ifndef BERGY_TABLE_EXPIRY_H
#define BERGY_TABLE_EXPIRY_H

#include "format/change.h"
#include "format/metadata.h"

/** A ref's own retention comes before these, and these before the table's properties. */
typedef struct bergy_expiry {
    bool has_older_than;
    int64_t older_than_ms;
    int64_t retain_last;            /* 0 if it is not given. */
    const bergy_json *snapshot_ids; /* An array of further snapshots to expire, or NULL. */
} bergy_expiry;

/** The time before which snapshots may go, on a branch with no age of its own. */
bergy_status bergy_expiry_cutoff(int64_t *out_ms, const bergy_metadata *table,
                                 const bergy_expiry *expiry, int64_t now_ms, bergy_error *err);

/** Add the removals to `change`, if there are any. `*count` is that of the snapshots. */
bergy_status bergy_expiry_state(size_t *count, bergy_change *change, bergy_arena *arena,
                                const bergy_metadata *table, const bergy_expiry *expiry,
                                int64_t now_ms, bergy_error *err);

#endif
