#include "catalog/receipt.h"

#include "catalog/internal.h"

bergy_status bergy_receipt_read(bergy_receipt *out, bergy_catalog *catalog, bergy_arena *arena,
                                const char *key, bergy_error *err)
{
    return catalog->store->ops->read_receipt(out, catalog->store, arena, key, err);
}

bergy_status bergy_receipt_write(bergy_catalog *catalog, const bergy_receipt *receipt,
                                 bergy_error *err)
{
    return catalog->store->ops->write_receipt(catalog->store, receipt, err);
}

void bergy_txn_set_receipt(bergy_txn *txn, const char *key, int64_t expires_ms,
                           const bergy_json *body)
{
    txn->receipt = (bergy_receipt){.key = key, .expires_ms = expires_ms};
    txn->receipt_body = body;
}

bool bergy_txn_made_commit(const bergy_txn *txn)
{
    return txn->made_commit != NULL;
}
