/*
 * The graph of commits, and how two of them differ. Results live in `arena`.
 *
 * A commit whose id is NULL stands for the empty catalog, which is an ancestor of every commit.
 */
#ifndef BERGY_CATALOG_HISTORY_H
#define BERGY_CATALOG_HISTORY_H

#include "catalog/store/store.h"
#include "catalog/txn.h"

typedef BERGY_VECTOR(bergy_commit) bergy_commits;

/** `id` is exact, or NULL. BERGY_NOT_FOUND if there is none. */
bergy_status bergy_history_commit(bergy_commit *out, bergy_catalog *catalog, bergy_arena *arena,
                                  const char *id, bergy_error *err);

/** Move `commit`, which has an id, to its first parent. */
bergy_status bergy_history_step_back(bergy_commit *commit, bergy_catalog *catalog,
                                     bergy_arena *arena, bergy_error *err);

/** `head` and its first parents, newest first: the states that a branch had. 0 is no limit. */
bergy_status bergy_history_log(bergy_commits *out, bergy_catalog *catalog, bergy_arena *arena,
                               const bergy_commit *head, size_t limit, bergy_error *err);

/** The newest of those that is not after `time_ms`. BERGY_NOT_FOUND if all are. */
bergy_status bergy_history_at_time(bergy_commit *out, bergy_catalog *catalog, bergy_arena *arena,
                                   const bergy_commit *head, int64_t time_ms, bergy_error *err);

/**
 * The common ancestors that are not ancestors of another: at least one, and several only after
 * merges that crossed. A commit is its own ancestor. It reads only the commits since they parted.
 */
bergy_status bergy_history_merge_bases(bergy_commits *out, bergy_catalog *catalog,
                                       bergy_arena *arena, const bergy_commit *a,
                                       const bergy_commit *b, bergy_error *err);

/** One object in two states, matched by id. It is NULL in a state that lacks it. */
typedef struct bergy_object_change {
    const bergy_object *before;
    const bergy_object *after;
} bergy_object_change;

typedef BERGY_VECTOR(bergy_object_change) bergy_object_changes;

/** `after`, or else `before`. */
const bergy_object *bergy_object_change_subject(bergy_object_change change);

/** Whether it only stores the namespace `default`, which SQL shows either way. */
bool bergy_object_change_is_implicit(bergy_object_change change);

/** Whether id, name and stored contents are the same. Either may be NULL. */
bool bergy_object_equal(const bergy_object *a, const bergy_object *b);

/** The objects that differ, at a cost that follows their number. Namespaces come first. */
bergy_status bergy_history_diff(bergy_object_changes *out, bergy_catalog *catalog,
                                bergy_arena *arena, const bergy_commit *from,
                                const bergy_commit *to, bergy_error *err);

/** The metadata of a stored table from any commit. It lasts as long as `arena`. */
bergy_status bergy_history_load_table(const struct bergy_metadata **out, bergy_catalog *catalog,
                                      bergy_arena *arena, const bergy_object *table,
                                      bergy_error *err);

/** The commit that the transaction reads. */
const bergy_commit *bergy_txn_base(const bergy_txn *txn);
/** The name of the ref that it began at. */
const char *bergy_txn_ref(const bergy_txn *txn);

/**
 * Stage stored objects of other commits, ids and all, as one step, so names may be swapped. Each
 * `before` is what the transaction must have under that id, and `after` takes its place; its name
 * may be changed. A namespace takes nothing along: list what moves with it.
 *
 * @return BERGY_CONFLICT, now or at the commit, if an object is not as `before` says, a name is
 * taken, or an object is left without its namespace.
 */
bergy_status bergy_txn_replace_objects(bergy_txn *txn, bergy_object_changes changes,
                                       bergy_error *err);

/**
 * Give the commit `source` as its second parent, and make it even if nothing else is staged. It is
 * overtaken if the branch meanwhile gets another merge or is assigned, since the base then differs.
 */
bergy_status bergy_txn_set_merge_parent(bergy_txn *txn, const bergy_commit *source,
                                        bergy_error *err);

#endif
