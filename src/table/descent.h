/* Lines of descent among a table's snapshots, as the stretches in which rows changed. No I/O. */
#ifndef BERGY_TABLE_DESCENT_H
#define BERGY_TABLE_DESCENT_H

#include "format/metadata.h"

/** Two states of a table to compare. NULL is the state with no rows. */
typedef struct bergy_stretch {
    const bergy_snapshot *from;
    const bergy_snapshot *to;
} bergy_stretch;

typedef BERGY_VECTOR(bergy_stretch) bergy_stretches;

/**
 * One for each commit after `from` up to `to`, oldest first, but none for a compaction. A NULL
 * `from` goes back as far as there are parents to compare with. BERGY_INVALID if it is no ancestor.
 */
bergy_status bergy_descent_commits(bergy_stretches *out, bergy_arena *arena,
                                   const bergy_metadata *metadata, const bergy_snapshot *from,
                                   const bergy_snapshot *to, bergy_error *err);

/**
 * The same for the commits that lead to `to` and not to `from`, which may be any state, even an
 * expired one. Commits that have expired count as one.
 */
bergy_stretches bergy_descent_unseen(bergy_arena *arena, const bergy_metadata *metadata,
                                     const bergy_snapshot *from, const bergy_snapshot *to);

/** Stretches whose changes sum to those between any two states, and that avoid compactions. */
bergy_stretches bergy_descent_net(bergy_arena *arena, const bergy_metadata *metadata,
                                  const bergy_snapshot *from, const bergy_snapshot *to);

/** Whether every row of both states has a row id. */
bool bergy_stretch_has_row_ids(bergy_stretch stretch);

#endif
