/*
 * Keeping files that garbage collection has deleted, or is deleting, out of new roots.
 *
 * A writer reads the epoch, checks its files, and writes only if the epoch is still the same.
 */
#ifndef BERGY_CATALOG_COLLECT_INTACT_H
#define BERGY_CATALOG_COLLECT_INTACT_H

#include "catalog/store/store.h"
#include "catalog/txn.h"
#include "format/metadata.h"

/* Each fails with BERGY_NOT_FOUND, naming a file that is missing or condemned. */

/** What the transaction's drafts add to its base. `epoch` was read before they were written. */
bergy_status bergy_intact_drafts(bergy_txn *txn, int64_t epoch, bergy_error *err);
/** All that a ref to the commit would need. */
bergy_status bergy_intact_commit(bergy_catalog *catalog, const bergy_commit *commit,
                                 bergy_error *err);
/** The table's current snapshot. */
bergy_status bergy_intact_table(bergy_catalog *catalog, const bergy_metadata *table,
                                bergy_error *err);

/** Add what collection must know of the transaction's steps to its commit. */
void bergy_collect_note_steps(bergy_store_batch *batch, const bergy_txn *txn);

#endif
