/*
 * Items: the catalog's unversioned records, such as users, grants and schedules.
 *
 * An item is a JSON value under a kind and a key. It belongs to no commit, so it is the same on
 * every branch. All processes on a catalog share its items, and backups hold them. A feature
 * picks a kind, and needs no table or SQL of its own.
 *
 * To change one safely, read it, and pass its version in an edit. On BERGY_CONFLICT, read again.
 * Edits that must stand or fall with a commit go in that commit's `bergy_store_batch`.
 */
#ifndef BERGY_CATALOG_STORE_ITEM_H
#define BERGY_CATALOG_STORE_ITEM_H

#include "base/json.h"

/** Kind and key are UTF-8, and have at most this many bytes together. */
#define BERGY_ITEM_NAME_SIZE_MAX 2560
/** The version of an item that does not exist. */
#define BERGY_ITEM_ABSENT 0
/** In an edit: whatever is there, or nothing. */
#define BERGY_ITEM_ANY (-1)

struct bergy_store;
struct bergy_lease;

typedef struct bergy_item {
    const char *key;
    const bergy_json *value; /* NULL if it is absent. */
    int64_t version;         /* Random, and new with each write. */
} bergy_item;

typedef BERGY_VECTOR(bergy_item) bergy_items;

typedef struct bergy_item_range {
    const char *kind;
    const char *prefix; /* NULL for all keys. */
    const char *after;  /* The last key of the page before, or NULL. */
    int64_t limit;      /* 0 for none. */
} bergy_item_range;

typedef struct bergy_item_edit {
    const char *kind;
    const char *key;
    int64_t version;         /* What it must have now. */
    const bergy_json *value; /* NULL removes it. */
    bool only_checks;        /* Require the version, and leave the item as it is. */
} bergy_item_edit;

/** An absent item is no failure. Results live in `arena`. */
bergy_status bergy_item_get(bergy_item *out, struct bergy_store *store, bergy_arena *arena,
                            const char *kind, const char *key, bergy_error *err);
/** In the order of their keys' bytes, and all as of one moment. */
bergy_status bergy_item_list(bergy_items *out, struct bergy_store *store, bergy_arena *arena,
                             bergy_item_range range, bergy_error *err);
/**
 * Make all the edits, in order and durably, or none. BERGY_CONFLICT if a version differs.
 * BERGY_COMMIT_UNKNOWN if they may have been made.
 */
bergy_status bergy_item_change(struct bergy_store *store, const bergy_item_edit *edits,
                               size_t count, bergy_error *err);

/** For the store itself: make the edits in its open transaction. */
bergy_status bergy_item_apply(struct bergy_lease *db, const bergy_item_edit *edits, size_t count,
                              bergy_error *err);

#endif
