/* The insides of catalogs and transactions, for the files of catalog/ only. */
#ifndef BERGY_CATALOG_INTERNAL_H
#define BERGY_CATALOG_INTERNAL_H

#include <pthread.h>
#include <stdatomic.h>

#include "catalog/cache.h"
#include "catalog/config.h"
#include "catalog/object.h"
#include "catalog/tree.h"

struct bergy_catalog {
    bergy_arena arena;
    const char *name;
    const char *folder;
    const char *folder_location;
    const char *warehouse;
    atomic_bool is_warehouse_new; /* The next commit records it. */
    bool is_warehouse_lost;       /* Its record cannot be read. */
    bergy_config config;
    const char *user;
    bergy_io *io;
    bergy_store *store;
    bergy_cache *cache;
    _Atomic int64_t epoch;       /* Of garbage collection, as a commit last saw it. */
    struct bergy_client *client; /* Set for a REST catalog, whose store refuses every call. */
    struct bergy_vended *vended; /* Its storage. */
};

bergy_status bergy_warehouse_recall(bergy_catalog *catalog, bergy_error *err);
void bergy_warehouse_remember(bergy_store_batch *batch, const bergy_catalog *catalog);

/** Storage that remembers its new files. It has its own arena, as other threads add to it. */
typedef struct bergy_tracker {
    bergy_io *io;
    pthread_mutex_t lock;
    bergy_arena arena;
    bergy_map files; /* By location. The value is NULL once the file is removed. */
} bergy_tracker;

/** A staged object. The keys of its name and of its id may share one. */
typedef struct bergy_draft {
    const bergy_object *object;
    bergy_contents contents;   /* If changed. */
    const char *previous_file; /* The stored metadata that `contents` follows, or NULL. */
    size_t size;               /* Of the new metadata file, once written. */
    int64_t record;            /* Once in a batch. */
} bergy_draft;

/** What a step saw of the stored tree. If a newer commit shows the same, the step still holds. */
typedef struct bergy_observation {
    bergy_bytes prefix;
    bergy_tree_entries entries;
} bergy_observation;

/** A staging call, kept so that it can be made again on a newer commit. */
typedef struct bergy_step {
    bergy_status (*run)(bergy_txn *txn, struct bergy_step *step, bergy_error *err);
    bergy_object_kind kinds;
    bergy_name name;
    bergy_name new_name;
    const char *id; /* Of its object, from the first run on. */
    const bergy_json *properties;
    bergy_table_operation table_operation;
    bergy_view_operation view_operation;
    void *context;
    const char *metadata_file;             /* Of a table that is registered. */
    const bergy_metadata *cloned;          /* What a clone starts as, in place of an operation. */
    const bergy_json *expected_properties; /* Of a stream that is consumed. */
    bool creates;
    bool may_exist;
    bool drops;
    bool purges;
    const char *foreign_location; /* One that is never the lake's from this step on. */
    const char *claim;            /* The location that it creates, or NULL. */
    /* What its last run did, to tell a REST catalog. */
    bool found_existing;
    bergy_contents base;
    bergy_contents result;
    const bergy_json *updates;
    const bergy_json *proposal; /* The metadata that such a catalog proposed for a new table. */
} bergy_step;

typedef struct bergy_finisher {
    void (*finish)(void *context, bool committed);
    void *context;
} bergy_finisher;

typedef enum bergy_txn_state {
    BERGY_TXN_OPEN,
    BERGY_TXN_COMMITTED,
    BERGY_TXN_ABORTED,
    BERGY_TXN_IN_DOUBT,
} bergy_txn_state;

struct bergy_txn {
    bergy_arena arena;
    bergy_catalog *catalog;
    bergy_txn_options options;
    bergy_txn_state state;
    bergy_commit base;
    struct bergy_mirror *mirror; /* In place of `base`, on a REST catalog. */
    bergy_commit merge_source;   /* The second parent, if it has an id. */
    bergy_commit merge_target;   /* The base that the merge was worked out on. */
    const char *made_commit;
    int64_t epoch; /* One that garbage collection had before it began. */
    bool was_overtaken;
    bool has_turn;
    bergy_arena turn; /* Releasing it ends the turn. */
    bergy_map drafts; /* By key. NULL hides a stored object. */
    bergy_map found;  /* What lookups of one key found in `base`. One statement repeats many. */
    BERGY_VECTOR(bergy_step) steps;
    bool is_observing;
    BERGY_VECTOR(bergy_observation) observations;
    BERGY_VECTOR(bergy_finisher) finishers;
    bergy_receipt receipt; /* Its body is `receipt_body`, as that is at the commit. */
    const bergy_json *receipt_body;
    bergy_tracker files;
    bergy_tracker attempt_files;
};

/** What this lake is called in its claims. */
bergy_status bergy_catalog_home(const char **out, const bergy_catalog *catalog, bergy_arena *arena,
                                bergy_error *err);

/** The object with that key, staged or stored, or NULL. */
bergy_status bergy_txn_get(const bergy_object **out, bergy_txn *txn, bergy_bytes key,
                           bergy_error *err);
/** The objects of `kinds`, staged or stored, whose keys start with `prefix`, in their order. */
bergy_status bergy_txn_scan(bergy_objects *out, bergy_txn *txn, bergy_bytes prefix,
                            bergy_object_kind kinds, bergy_error *err);
/** The object with that id as the base has it, whatever is staged, or NULL. */
bergy_status bergy_txn_find_stored(const bergy_object **out, bergy_txn *txn, const char *id,
                                   bergy_error *err);
/** As bergy_txn_find(), but fails with BERGY_NOT_FOUND. */
bergy_status bergy_txn_require(const bergy_object **out, bergy_txn *txn, bergy_name name,
                               bergy_object_kind kinds, bergy_error *err);
bergy_status bergy_txn_contents(bergy_contents *out, bergy_txn *txn, const bergy_object *object,
                                bergy_error *err);
/** Stage a new stream or, unless `expected` is NULL, new properties for one that has those. */
bergy_status bergy_txn_set_stream(bergy_txn *txn, bergy_name name, const bergy_json *expected,
                                  const bergy_json *properties, bergy_error *err);
/** Whether it is the namespace `default` standing in for one that is not stored. */
bool bergy_object_is_implicit(const bergy_object *object);

/** Run a step, and keep it if it succeeds. */
bergy_status bergy_txn_stage(bergy_txn *txn, bergy_step step, bergy_error *err);
/** Stage a new table that starts as `table`, which has no file yet. */
bergy_status bergy_txn_stage_clone(bergy_txn *txn, bergy_name name, const bergy_metadata *table,
                                   bergy_error *err);
/** Point both of the object's keys at `draft`, or at nothing. */
void bergy_txn_link_keys(bergy_txn *txn, const bergy_object *object, const bergy_draft *draft);
/** `space` may be NULL, for the root. */
const bergy_object *bergy_txn_store_if_implicit(bergy_txn *txn, const bergy_object *space);
/** Whether only plain commits lead from the base of the transaction's merge to `head`. */
bergy_status bergy_txn_keeps_merge_base(bool *out, const bergy_txn *txn, const bergy_commit *head,
                                        bergy_error *err);

/** Forget the drafts, and stage every step again on `head`. */
bergy_status bergy_txn_rebase(bergy_txn *txn, const bergy_commit *head, bergy_error *err);
/** Whether another commit may have caused that failure of a step. Damage and faults are not so. */
bool bergy_status_is_clash(bergy_status status);
/**
 * Staging on `txn->base` has failed with `err`, but had succeeded on its ancestor `held`. Find the
 * commit between them that broke it, and name that in `err`. The drafts are then of no use.
 */
bergy_status bergy_txn_blame(bergy_txn *txn, const bergy_commit *held, bergy_error *err);
/** Wait for a turn at the objects that `like` changes, unless `txn` has one. */
void bergy_txn_take_turn(bergy_txn *txn, const bergy_txn *like);
void bergy_txn_remove_attempt_files(bergy_txn *txn);
/** Leave the open state, and clean up as the new one allows. */
void bergy_txn_finish(bergy_txn *txn, bergy_txn_state state);

/** A resolved location, without the symbolic links in a local one. */
const char *bergy_real_location(bergy_arena *arena, const char *location);
/** Whether the file, which need not exist, is under a location that one of the claims names. */
bergy_status bergy_claims_cover(bool *out, bergy_arena *arena, const bergy_claims *claims,
                                const char *location, bergy_error *err);
/** `*out` is the resolved `location` if the lake may call it its own, and else NULL. */
bergy_status bergy_txn_claim(const char **out, bergy_txn *txn, const char *location,
                             const char *uuid, bergy_error *err);
/** As bergy_txn_check_foreign(), but the locations of dropped objects pass. */
bergy_status bergy_txn_check_unused(bergy_txn *txn, const char *location, bergy_error *err);

#endif
