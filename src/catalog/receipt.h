/* Receipts: what became of a request, for any process that is asked the same again. */
#ifndef BERGY_CATALOG_RECEIPT_H
#define BERGY_CATALOG_RECEIPT_H

#include "catalog/store/store.h"
#include "catalog/txn.h"

/** `out->key` is NULL if there is none. */
bergy_status bergy_receipt_read(bergy_receipt *out, bergy_catalog *catalog, bergy_arena *arena,
                                const char *key, bergy_error *err);
/** For a request that made no commit. BERGY_EXISTS if the key is taken. */
bergy_status bergy_receipt_write(bergy_catalog *catalog, const bergy_receipt *receipt,
                                 bergy_error *err);

/**
 * Store a receipt in the transaction's commit, if it makes one. That fails with BERGY_EXISTS if the
 * key is taken. `key` and `body` are borrowed, and operations may change `body` until then.
 */
void bergy_txn_set_receipt(bergy_txn *txn, const char *key, int64_t expires_ms,
                           const bergy_json *body);
/** Whether it has committed, and had something to store. */
bool bergy_txn_made_commit(const bergy_txn *txn);

#endif
