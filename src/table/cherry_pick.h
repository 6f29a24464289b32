/* Bringing one snapshot's changes to main, as an operation that can be tried again. */
#ifndef BERGY_TABLE_CHERRY_PICK_H
#define BERGY_TABLE_CHERRY_PICK_H

#include "format/change.h"
#include "table/manifests.h"

typedef struct bergy_cherry_pick bergy_cherry_pick;

/** It lives in `arena`, and `io` must live as long. */
bergy_cherry_pick *bergy_cherry_pick_new(bergy_arena *arena, bergy_io *io, int64_t snapshot_id);

/**
 * Add to `out`, an empty change, what moves main to the snapshot if main is at its parent, and else
 * what makes its append or dynamic overwrite again. `*head_id` is where main will be.
 * BERGY_INVALID for any other snapshot, and for one whose changes main already has.
 */
bergy_status bergy_cherry_pick_apply(int64_t *head_id, bergy_change *out, bergy_cherry_pick *pick,
                                     const bergy_metadata *base, bergy_error *err);

/** As bergy_delta_finish(). `context` is the cherry-pick. */
void bergy_cherry_pick_finish(void *context, bool committed);

#endif
