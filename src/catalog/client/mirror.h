/*
 * What a transaction has seen of a REST catalog. It stands in for the tree of a commit: each object
 * is fetched when it is first wanted, and then stays as it was.
 */
#ifndef BERGY_CATALOG_CLIENT_MIRROR_H
#define BERGY_CATALOG_CLIENT_MIRROR_H

#include "catalog/internal.h"

/** Stands for a new object's location until the catalog has chosen one. */
#define BERGY_LOCATION_OPEN "rest:/open"

typedef struct bergy_mirror {
    bergy_map objects;  /* Of bergy_draft, by the key of a name. NULL if it does not exist. */
    bergy_map listings; /* Of bergy_objects, by the key of a namespace's children. */
} bergy_mirror;

/** Refuses options that need our own catalog. */
bergy_status bergy_mirror_begin(bergy_txn *txn, bergy_error *err);
/** Fetch objects anew from here on. */
void bergy_mirror_forget(bergy_txn *txn);

/** The object with that key and its contents, or NULL. Its id is its UUID, if it has one. */
bergy_status bergy_mirror_get(const bergy_draft **out, bergy_txn *txn, bergy_bytes key,
                              bergy_error *err);
/** Those whose keys start with `prefix`. Those of a whole namespace have only a kind and a name. */
bergy_status bergy_mirror_scan(bergy_objects *out, bergy_txn *txn, bergy_bytes prefix,
                               bergy_error *err);

/** Give the change that creates a table the location and UUID that the catalog proposes for it. */
bergy_status bergy_mirror_place(bergy_change *change, bergy_txn *txn, bergy_step *step,
                                bergy_error *err);

/** As bergy_txn_commit(), for a transaction that has steps. */
bergy_status bergy_mirror_commit(bergy_txn *txn, bergy_error *err);

#endif
