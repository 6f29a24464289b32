/* What a transaction checks for its caller, whichever statement or route stages the step. */
#ifndef BERGY_CATALOG_ACCESS_GUARD_H
#define BERGY_CATALOG_ACCESS_GUARD_H

#include "catalog/history.h"
#include "catalog/internal.h"

/** Before the step first runs. */
bergy_status bergy_guard_step(bergy_txn *txn, const bergy_step *step, bergy_error *err);
/** Where a table or view keeps its files, once the step has worked that out. */
bergy_status bergy_guard_placement(bergy_txn *txn, const bergy_step *step, bergy_contents base,
                                   bergy_contents next, bergy_error *err);
/** Before whole objects are put back as they once were. */
bergy_status bergy_guard_replacement(bergy_txn *txn, bergy_object_changes changes,
                                     bergy_error *err);

/** Make the caller the owner of what a step has created: at once, and then in the store. */
void bergy_guard_adopt(bergy_txn *txn, const bergy_step *step);
void bergy_guard_store_owners(bergy_store_batch *batch, const bergy_txn *txn);

#endif
