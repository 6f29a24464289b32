/*
 * Where a catalog is kept: refs that name commits, and numbered records that never change.
 * docs/catalog.md describes the stored format. Every store is thread-safe.
 */
#ifndef BERGY_CATALOG_STORE_STORE_H
#define BERGY_CATALOG_STORE_STORE_H

#include "base/text.h"
#include "catalog/store/item.h"

#define BERGY_STORE_FORMAT_VERSION 1
#define BERGY_MAIN_BRANCH "main"

typedef struct bergy_store bergy_store;

typedef struct bergy_commit {
    const char *id;           /* NULL stands for the empty catalog before the first commit. */
    const char *parent;       /* NULL for the first commit. */
    const char *merge_parent; /* NULL unless it is a merge. */
    int64_t generation;       /* More than that of either parent; 1 for the first commit. */
    int64_t root;             /* The record at the root of its tree, or 0 if that is empty. */
    const char *author;
    int64_t time_ms;
    const char *message;
} bergy_commit;

/** A location that held no file until the lake gave it to an object. */
typedef struct bergy_claim {
    const char *location;
    const char *object_id;
    const char *home; /* Which lake that was. A copy of the lake has another. */
} bergy_claim;

typedef BERGY_VECTOR(bergy_claim) bergy_claims;

/** What became of a request, kept for a time. It is part of no commit's tree. */
typedef struct bergy_receipt {
    const char *key;       /* NULL stands for no receipt. */
    const char *commit_id; /* The commit that the request made or read, or NULL. */
    int64_t expires_ms;
    const char *body;
} bergy_receipt;

/** What one commit adds. */
typedef struct bergy_store_batch {
    bergy_arena *arena;
    int64_t first_record;
    BERGY_VECTOR(bergy_bytes) records; /* Numbered from `first_record`. */
    bergy_claims claims;
    bergy_commit commit;
    bergy_receipt receipt; /* If its key is taken, the commit fails with BERGY_EXISTS. */
    BERGY_VECTOR(bergy_item_edit) items; /* If one conflicts, so does the commit. */
} bergy_store_batch;

/** Fills `batch` to follow `head` while other writers wait. It may read commits and records. */
typedef bergy_status (*bergy_store_builder)(bergy_store_batch *batch, const bergy_commit *head,
                                            void *context, bergy_error *err);

/** Reading creates nothing. Results live in `arena`. */
typedef struct bergy_store_ops {
    /** BERGY_NOT_FOUND, except for the main branch, which starts at the empty catalog. */
    bergy_status (*read_ref)(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                             const char *name, bergy_error *err);
    /** BERGY_NOT_FOUND if there is none. */
    bergy_status (*read_commit)(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                                const char *id, bergy_error *err);
    /** BERGY_CORRUPT if it is missing or damaged. */
    bergy_status (*read_record)(bergy_bytes *out, bergy_store *store, bergy_arena *arena,
                                int64_t number, bergy_error *err);
    bergy_status (*read_claims)(bergy_claims *out, bergy_store *store, bergy_arena *arena,
                                bergy_error *err);

    /**
     * Atomically and durably store a batch, and move the branch to its commit.
     * BERGY_COMMIT_UNKNOWN if that may have happened; any other failure changed nothing.
     */
    bergy_status (*commit)(bergy_store *store, const char *branch, bergy_store_builder build,
                           void *context, bergy_error *err);

    /**
     * Wait for a turn at these keys, and keep it until `arena` is released. It only spares writers
     * from trying again and again, so it gives up in silence, and nothing may depend on it.
     */
    void (*take_turn)(bergy_store *store, bergy_arena *arena, const uint32_t *keys, size_t count);

    /** Append a message for each fault in the database. BERGY_NOT_FOUND if there is none yet. */
    bergy_status (*check)(bergy_strings *out, bergy_store *store, bergy_arena *arena,
                          bergy_error *err);

    /** A receipt may outlast its time. */
    bergy_status (*read_receipt)(bergy_receipt *out, bergy_store *store, bergy_arena *arena,
                                 const char *key, bergy_error *err);
    /** Durably. BERGY_EXISTS if its key is taken. */
    bergy_status (*write_receipt)(bergy_store *store, const bergy_receipt *receipt,
                                  bergy_error *err);

    /** What this lake is called in its claims. It is the same for every process. */
    bergy_status (*read_home)(const char **out, bergy_store *store, bergy_arena *arena,
                              bergy_error *err);
} bergy_store_ops;

/** Stores embed this as their first member. */
struct bergy_store {
    const bergy_store_ops *ops;
    struct bergy_pool *pool; /* Its database, for item.h and backup.h. */
};

/** The store in a lake's folder. It lives as long as `arena`, and opens nothing until used. */
bergy_store *bergy_store_sqlite(bergy_arena *arena, const char *folder);
/**
 * Stop SQLite from counting its memory, for which all threads share one lock. This affects the
 * whole process, so it is for a program to call, before it opens a store, and never for a library.
 */
void bergy_store_sqlite_stop_counting(void);
/** The same for the database at a libpq URL. The first write makes its tables. */
bergy_status bergy_store_postgres(bergy_store **out, bergy_arena *arena, const char *url,
                                  bergy_error *err);

#endif
