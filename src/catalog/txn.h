/*
 * A transaction: a view of one catalog commit, plus staged changes that only it can see.
 *
 * Use one from one thread at a time. All that it returns lives until it is freed, and names are
 * copied. Names are exact, except in bergy_txn_resolve(). A staging call that fails stages nothing.
 */
#ifndef BERGY_CATALOG_TXN_H
#define BERGY_CATALOG_TXN_H

#include "catalog/catalog.h"
#include "format/change.h"

typedef struct bergy_txn bergy_txn;
struct bergy_metadata;
struct bergy_view;

/** Bits, so that a lookup can take several. All but namespaces share names. */
typedef enum bergy_object_kind {
    BERGY_OBJECT_NAMESPACE = 1,
    BERGY_OBJECT_TABLE = 2,
    BERGY_OBJECT_VIEW = 4,
    BERGY_OBJECT_STREAM = 8, /* See catalog/stream.h. */
    BERGY_OBJECT_RELATION = BERGY_OBJECT_TABLE | BERGY_OBJECT_VIEW,
    BERGY_OBJECT_MEMBER = BERGY_OBJECT_RELATION | BERGY_OBJECT_STREAM,
} bergy_object_kind;

typedef struct bergy_object {
    bergy_object_kind kind;
    const char *id; /* Survives renames, and is never used again. */
    bergy_name name;
    const char *metadata_location; /* Of a table or view; NULL while a change is staged. */
    const bergy_json *properties;  /* Of a namespace or stream: an object of strings. */
} bergy_object;

typedef BERGY_VECTOR(const bergy_object *) bergy_objects;

typedef struct bergy_txn_options {
    const char *ref;    /* Default: "main". */
    const char *commit; /* If set, read the catalog as of this commit; nothing can be staged. */
    const char *author; /* Default: the user of `access`, else that of the process. */
    /* Unless set, the namespace `default` is always there, and is stored when first needed. */
    bool stored_namespaces_only;
    bool is_read_only;
    /* If it is overtaken, the caller will begin again, so the commit to blame is not sought. */
    bool is_repeatable;
    bool is_confined;            /* Not even an administrator may choose a location. */
    struct bergy_access *access; /* Borrowed, or NULL. See catalog/access/access.h. */
} bergy_txn_options;

/** `options` may be NULL. An open transaction holds no lock. */
bergy_status bergy_txn_begin(bergy_txn **out, bergy_catalog *catalog,
                             const bergy_txn_options *options, bergy_error *err);

/**
 * Make all that is staged one durable catalog commit, or none if nothing is. If an object that it
 * depends on has changed, everything is staged again on the newer commit, and any failure of that
 * is the result, and names the other commit. Contention alone never fails it. `message` may be
 * NULL. After success the transaction can still be read, and shows what it committed; after failure
 * it can only be freed.
 *
 * @return BERGY_COMMIT_UNKNOWN if it may have happened; any other failure changed nothing.
 */
bergy_status bergy_txn_commit(bergy_txn *txn, const char *message, bergy_error *err);

/** Whether the commit failed because another had come first, and a step no longer held. */
bool bergy_txn_was_overtaken(const bergy_txn *txn);
/**
 * Begin in place of a transaction that was overtaken, and free that. Until the new one ends, other
 * writers of the same objects wait their turn, for a bounded time, so it is unlikely to lose again.
 */
bergy_status bergy_txn_begin_again(bergy_txn **txn, const bergy_txn_options *options,
                                   bergy_error *err);

/** Drop what is staged and remove its files, unless it was, or may be, committed. NULL is fine. */
void bergy_txn_free(bergy_txn *txn);

bergy_catalog *bergy_txn_catalog(const bergy_txn *txn);
/** Released by bergy_txn_free(): the place for an operation's context. */
bergy_arena *bergy_txn_arena(bergy_txn *txn);
/** How many staging calls have succeeded. */
size_t bergy_txn_step_count(const bergy_txn *txn);
/** The commit that the transaction reads, or made. NULL in a lake that has none. */
const char *bergy_txn_commit_id(const bergy_txn *txn);
/** Whether it began at the head of a ref, whose files garbage collection retains. */
bool bergy_txn_is_at_head(const bergy_txn *txn);

/**
 * Storage that remembers the files created or published through it, and removes them if the
 * transaction surely does not commit. Write data files through it. Threads may share it.
 */
bergy_io *bergy_txn_io(bergy_txn *txn);
/**
 * The same, but its files are also removed before the operations run again. It is for what an
 * operation writes anew on each run, such as a manifest list, and never for what it reuses.
 */
bergy_io *bergy_txn_attempt_io(bergy_txn *txn);

/**
 * Call `finish` once it is known whether the transaction committed, in bergy_txn_commit() or
 * bergy_txn_free(). It is not called if the outcome is unknown. `context` must live until then.
 */
void bergy_txn_on_finish(bergy_txn *txn, void (*finish)(void *context, bool committed),
                         void *context);

/* Reading. `kinds` is either BERGY_OBJECT_NAMESPACE, or any of the others. */

/** `*out` is NULL if there is no such object. */
bergy_status bergy_txn_find(const bergy_object **out, bergy_txn *txn, bergy_name name,
                            bergy_object_kind kinds, bergy_error *err);

/** The same by id, so that renames do not matter. */
bergy_status bergy_txn_find_id(const bergy_object **out, bergy_txn *txn, const char *id,
                               bergy_error *err);

/**
 * Find as SQL does: each part as spelt, else in any case. `(*out)->name` is the exact name.
 *
 * @return BERGY_NOT_FOUND, suggesting the nearest name; BERGY_INVALID if several differ from it
 * only in case, or if it is a view where a table is wanted or the reverse.
 */
bergy_status bergy_txn_resolve(const bergy_object **out, bergy_txn *txn, bergy_name name,
                               bergy_object_kind kinds, bergy_error *err);
/** The same, but cheaply gives NULL in place of BERGY_NOT_FOUND. */
bergy_status bergy_txn_try_resolve(const bergy_object **out, bergy_txn *txn, bergy_name name,
                                   bergy_object_kind kinds, bergy_error *err);
/** The exact name for a new object: its namespace resolved, and its last part as spelt. */
bergy_status bergy_txn_resolve_new(bergy_name *out, bergy_txn *txn, bergy_name name,
                                   bergy_error *err);

/** What is directly in the namespace `parent`, sorted by name without regard to case. */
bergy_status bergy_txn_list(bergy_objects *out, bergy_txn *txn, bergy_name parent,
                            bergy_object_kind kinds, bergy_error *err);
/** The same for all depths under `parent`. A namespace comes before those in it. */
bergy_status bergy_txn_list_all(bergy_objects *out, bergy_txn *txn, bergy_name parent,
                                bergy_object_kind kinds, bergy_error *err);

bergy_status bergy_txn_load_table(const struct bergy_metadata **out, bergy_txn *txn,
                                  bergy_name name, bergy_error *err);
bergy_status bergy_txn_load_view(const struct bergy_view **out, bergy_txn *txn, bergy_name name,
                                 bergy_error *err);

/*
 * Staging. An operation fills `out`, which starts empty, with the change to make to `base`; `base`
 * is NULL for a new object. It runs at once, and again inside bergy_txn_commit() if the catalog has
 * moved, so `context` must live until then. It must not call the transaction, except for storage.
 * It fails with BERGY_CONFLICT if it cannot be made on `base`. `arena` is the transaction's.
 */
typedef bergy_status (*bergy_table_operation)(bergy_arena *arena, const struct bergy_metadata *base,
                                              bergy_change *out, void *context, bergy_error *err);
typedef bergy_status (*bergy_view_operation)(bergy_arena *arena, const struct bergy_view *base,
                                             bergy_change *out, void *context, bergy_error *err);

/** Operations whose context is a `bergy_change *`, which they give whatever the base. */
bergy_status bergy_operation_fixed(bergy_arena *arena, const struct bergy_metadata *base,
                                   bergy_change *out, void *context, bergy_error *err);
bergy_status bergy_view_operation_fixed(bergy_arena *arena, const struct bergy_view *base,
                                        bergy_change *out, void *context, bergy_error *err);

/**
 * A location that nothing has used, for the new table or view `name`: under the `location` property
 * of the nearest namespace that has one, else under the warehouse.
 */
bergy_status bergy_txn_new_location(const char **out, bergy_txn *txn, bergy_name name,
                                    bergy_error *err);

/** The folder in which a namespace's new tables go. */
bergy_status bergy_txn_namespace_location(const char **out, bergy_txn *txn, bergy_name name,
                                          bergy_error *err);
/**
 * For a table whose files are written before it is created. If its location holds no file now, a
 * transaction that creates it within a week records that as this lake's own. It is stored at once.
 */
bergy_status bergy_txn_reserve_location(bergy_txn *txn, const struct bergy_metadata *table,
                                        bergy_error *err);

/**
 * The change must set a location. If that holds no file yet, it is recorded as this lake's own, so
 * stage the table before writing its rows.
 *
 * @return BERGY_EXISTS; BERGY_NOT_FOUND for a missing namespace.
 */
bergy_status bergy_txn_create_table(bergy_txn *txn, bergy_name name,
                                    bergy_table_operation operation, void *context,
                                    bergy_error *err);
/**
 * Give a name to a table that exists. No file is written, and none becomes this lake's own.
 *
 * @return as for creating; BERGY_INVALID if it lies in the location of an object of this lake.
 */
bergy_status bergy_txn_register_table(bergy_txn *txn, bergy_name name, const char *metadata_file,
                                      bergy_error *err);
/** The same for a view that was read from its file. */
bergy_status bergy_txn_register_view(bergy_txn *txn, bergy_name name, const struct bergy_view *view,
                                     bergy_error *err);
/**
 * BERGY_INVALID if `location` is in, or holds, one that this lake created. Clean-up could not tell
 * files that are brought in from there from the lake's own.
 */
bergy_status bergy_txn_check_foreign(bergy_txn *txn, const char *location, bergy_error *err);
/** Follows the table through a concurrent rename. BERGY_CONFLICT at commit if it was dropped. */
bergy_status bergy_txn_change_table(bergy_txn *txn, bergy_name name,
                                    bergy_table_operation operation, void *context,
                                    bergy_error *err);
bergy_status bergy_txn_create_view(bergy_txn *txn, bergy_name name, bergy_view_operation operation,
                                   void *context, bergy_error *err);
bergy_status bergy_txn_change_view(bergy_txn *txn, bergy_name name, bergy_view_operation operation,
                                   void *context, bergy_error *err);

/** Its parent must exist. `properties` is an object of strings, or NULL. */
bergy_status bergy_txn_create_namespace(bergy_txn *txn, bergy_name name,
                                        const bergy_json *properties, bergy_error *err);
/** The same, but does nothing if it exists, now or by the time of the commit. */
bergy_status bergy_txn_ensure_namespace(bergy_txn *txn, bergy_name name,
                                        const bergy_json *properties, bergy_error *err);
/** Set the members of `changes` that are strings, and remove those that are null. */
bergy_status bergy_txn_change_namespace(bergy_txn *txn, bergy_name name, const bergy_json *changes,
                                        bergy_error *err);

/* These two fail at commit with BERGY_CONFLICT if another commit renamed the object. */

/** Deletes no file. BERGY_NOT_EMPTY for a namespace that holds anything. */
bergy_status bergy_txn_drop(bergy_txn *txn, bergy_name name, bergy_object_kind kinds,
                            bergy_error *err);
/** Drop a table that is not to be retained. bergy_collect_purged() then deletes its files. */
bergy_status bergy_txn_purge_table(bergy_txn *txn, bergy_name name, bergy_error *err);
/** Drop a table that lives on elsewhere: no file in its location is ever deleted. */
bergy_status bergy_txn_unregister_table(bergy_txn *txn, bergy_name name, bergy_error *err);
/** Moves no file. A namespace takes its contents along. */
bergy_status bergy_txn_rename(bergy_txn *txn, bergy_name from, bergy_name to,
                              bergy_object_kind kinds, bergy_error *err);

/** "namespace", "table", "view", or "table or view". */
const char *bergy_object_kind_name(bergy_object_kind kinds);

#endif
