/* Whether a table's files are needed by something that another engine cannot see. */
#ifndef BERGY_CATALOG_COLLECT_SHARED_H
#define BERGY_CATALOG_COLLECT_SHARED_H

#include "catalog/txn.h"
#include "format/metadata.h"

/**
 * Whether another ref has the table, or any has a clone of it or a stream on it. It reads no file,
 * so it is cheap enough for each load.
 */
bergy_status bergy_table_seems_shared(bool *out, bergy_txn *txn, const bergy_object *object,
                                      const char *uuid, bergy_error *err);

/**
 * `*out` describes a root, other than the table on the transaction's branch, that needs one of the
 * table's snapshots or files; or is NULL. It reads every root.
 */
bergy_status bergy_table_find_sharer(const char **out, bergy_txn *txn, const bergy_object *object,
                                     const bergy_metadata *table, bergy_error *err);

#endif
