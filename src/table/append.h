/* Appending data files to a table, as an operation that can be tried again on a newer base. */
#ifndef BERGY_TABLE_APPEND_H
#define BERGY_TABLE_APPEND_H

#include "format/change.h"
#include "table/manifests.h"

typedef struct bergy_append bergy_append;

/**
 * `files` were written for `metadata`, each under the spec that it names; there may be none.
 * `branch` is NULL for main. `summary`, an object of strings or NULL, joins the snapshot's.
 * The append lives in `arena`, and all the arguments must live as long.
 */
bergy_append *bergy_append_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                               const bergy_data_files *files, const char *branch,
                               const bergy_json *summary);

/**
 * Add to `out`, an empty change, what commits the append on `base`. `context` is the append.
 * Manifests are written by the first call; each call writes a manifest list.
 * BERGY_CONFLICT if `base` is no longer the table that the files were written for.
 */
bergy_status bergy_append_apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                void *context, bergy_error *err);

/**
 * Remove the manifests and lists that the outcome leaves unused: those of earlier attempts if
 * the last one was committed, and else all. Data files are the caller's. Don't call it when the
 * outcome is unknown.
 */
void bergy_append_clean(bergy_append *append, bool committed);

#endif
