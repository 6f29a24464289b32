/*
 * A copy-on-write B+ tree from keys to record numbers, whose nodes are records too. A tree is known
 * by the number of its root, or 0 when empty. Trees share every node that an update left alone.
 */
#ifndef BERGY_CATALOG_TREE_H
#define BERGY_CATALOG_TREE_H

#include "base/map.h"
#include "catalog/store/store.h"

typedef struct bergy_tree_entry {
    bergy_bytes key; /* At most 65,535 bytes. */
    int64_t record;
} bergy_tree_entry;

typedef BERGY_VECTOR(bergy_tree_entry) bergy_tree_entries;

bool bergy_key_starts_with(bergy_bytes key, bergy_bytes prefix);

/** Add a record to the batch, and return its number. `body` must live as long as the batch. */
int64_t bergy_store_batch_add(bergy_store_batch *batch, bergy_bytes body);

/** The entries whose keys start with `prefix`, in order. */
bergy_status bergy_tree_scan(bergy_tree_entries *out, bergy_arena *arena, bergy_store *store,
                             int64_t root, bergy_bytes prefix, bergy_error *err);

/** The entries that only one of two trees has, in order. Nodes that they share are not opened. */
bergy_status bergy_tree_diff(bergy_tree_entries *removed, bergy_tree_entries *added,
                             bergy_arena *arena, bergy_store *store, int64_t from, int64_t to,
                             bergy_error *err);

/**
 * Add to `batch` the nodes of a tree that differs from `*root` by `edits`, and point `*root` at it.
 * An edit with the record 0 removes its key. No key may be there twice. Sorts `edits`.
 */
bergy_status bergy_tree_update(int64_t *root, bergy_store_batch *batch, bergy_store *store,
                               bergy_tree_entries edits, bergy_error *err);

/**
 * Check the shape of the nodes that are not in `seen`, add them to it, and append the entries of
 * those that are leaves to `out`.
 */
bergy_status bergy_tree_check(bergy_tree_entries *out, bergy_arena *arena, bergy_store *store,
                              int64_t root, bergy_map *seen, bergy_error *err);

#endif
