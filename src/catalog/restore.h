/* Staging what brings back an earlier state: a revert, an undrop, a clone. */
#ifndef BERGY_CATALOG_RESTORE_H
#define BERGY_CATALOG_RESTORE_H

#include "catalog/store/store.h"
#include "catalog/txn.h"
#include "format/metadata.h"

/**
 * Undo what `commit`, an ancestor of the transaction's, did to its first parent. A table goes
 * forward to its old state, so it keeps its history and hands out no id twice. After a failure,
 * some of it may be staged.
 *
 * @return BERGY_CONFLICT if a later commit changed the same thing.
 */
bergy_status bergy_txn_revert(bergy_txn *txn, const bergy_commit *commit, bergy_error *err);

/**
 * Bring back the table that was last dropped on this branch under `name`, whose namespace is exact.
 * `*out` is that table.
 */
bergy_status bergy_txn_undrop_table(const bergy_object **out, bergy_txn *txn, bergy_name name,
                                    bergy_error *err);

/** Create a table that starts from a stored state of `source`. See format/clone.h. */
bergy_status bergy_txn_clone_table(bergy_txn *txn, bergy_name name, const bergy_metadata *source,
                                   const bergy_snapshot *snapshot, const bergy_schema *schema,
                                   bergy_error *err);

#endif
