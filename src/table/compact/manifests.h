/* Rewriting the current snapshot's manifests as few, ordered by partition, with only live files. */
#ifndef BERGY_TABLE_COMPACT_MANIFESTS_H
#define BERGY_TABLE_COMPACT_MANIFESTS_H

#include "base/text.h"
#include "format/change.h"
#include "table/compact/survey.h"

/** Zeroed, it is for the manifests of every spec. */
typedef struct bergy_manifest_choice {
    const bergy_spec *spec; /* Or NULL. */
    bergy_strings sort_by;  /* Partition fields to order by, ahead of the others. */
} bergy_manifest_choice;

typedef struct bergy_manifest_figures {
    bergy_content_tally before; /* All of the snapshot's. */
    bergy_content_tally rewritten;
    bergy_content_tally added;
} bergy_manifest_figures;

/** What a rewrite would do, from the manifest list alone. `added` is an estimate. */
bergy_status bergy_manifest_rewrite_plan(bergy_manifest_figures *out, bergy_arena *arena,
                                         bergy_io *io, const bergy_metadata *metadata,
                                         const bergy_manifest_choice *choice, bergy_error *err);

typedef struct bergy_manifest_rewrite bergy_manifest_rewrite;

/** It lives in `arena`, and all the arguments must live as long. Each try sets `*figures`. */
bergy_manifest_rewrite *bergy_manifest_rewrite_new(bergy_arena *arena, bergy_io *io,
                                                   const bergy_metadata *metadata,
                                                   const bergy_manifest_choice *choice,
                                                   bergy_manifest_figures *figures);

/* As bergy_delta_apply() and bergy_delta_finish(). Other writers' files never conflict. */
bergy_status bergy_manifest_rewrite_apply(bergy_arena *arena, const bergy_metadata *base,
                                          bergy_change *out, void *context, bergy_error *err);
void bergy_manifest_rewrite_finish(void *context, bool committed);

#endif
