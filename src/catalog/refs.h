/*
 * The branches and tags of the whole catalog. Results live in `arena`.
 *
 * A commit whose id is NULL stands for the empty catalog. A REST catalog refuses every call.
 */
#ifndef BERGY_CATALOG_REFS_H
#define BERGY_CATALOG_REFS_H

#include "catalog/catalog.h"
#include "catalog/store/store.h"

#define BERGY_REF_NAME_SIZE_MAX 255

typedef struct bergy_ref {
    const char *name;
    bool is_tag;
    bergy_commit head;
    const struct bergy_principal *creator; /* Read only by bergy_ref_create(); or NULL. */
} bergy_ref;

typedef BERGY_VECTOR(bergy_ref) bergy_refs;

/** "branch" or "tag". */
const char *bergy_ref_kind_name(bool is_tag);

/** BERGY_NOT_FOUND if there is none. Names are exact. */
bergy_status bergy_ref_read(bergy_ref *out, bergy_catalog *catalog, bergy_arena *arena,
                            const char *name, bergy_error *err);
/** By name, and all as of one moment. */
bergy_status bergy_ref_list(bergy_refs *out, bergy_catalog *catalog, bergy_arena *arena,
                            bergy_error *err);

/*
 * These three are atomic and durable, and fail with BERGY_COMMIT_UNKNOWN if they may have happened.
 * `expected` is the commit that the ref must still name, or else BERGY_CONFLICT; or NULL for any.
 * A ref of the other kind is BERGY_INVALID.
 */

/** BERGY_EXISTS; BERGY_INVALID for a name that Nessie would refuse. */
bergy_status bergy_ref_create(bergy_catalog *catalog, const bergy_ref *ref, bergy_error *err);
bergy_status bergy_ref_assign(bergy_catalog *catalog, const bergy_ref *ref,
                              const bergy_commit *expected, bergy_error *err);
/** `ref->head` is not read. The commits stay. The main branch cannot be dropped. */
bergy_status bergy_ref_drop(bergy_catalog *catalog, const bergy_ref *ref,
                            const bergy_commit *expected, bergy_error *err);

/** A state of the catalog, as a user names it. */
typedef struct bergy_revision {
    bergy_ref ref;       /* Its name is NULL if only a commit was named. */
    bergy_commit commit; /* The ref's head, unless it is pinned. */
    bool is_pinned;      /* A commit or a time was named, so it cannot be written to. */
} bergy_revision;

/**
 * `text` is REF, COMMIT, REF#COMMIT or REF#TIME. COMMIT is an id or its first eight digits or more.
 * TIME is ISO 8601, in UTC unless it has an offset.
 */
bergy_status bergy_revision_find(bergy_revision *out, bergy_catalog *catalog, bergy_arena *arena,
                                 const char *text, bergy_error *err);

/** The same, but `text` may also be #COMMIT or #TIME, on the ref called `ref`. */
bergy_status bergy_revision_find_from(bergy_revision *out, bergy_catalog *catalog,
                                      bergy_arena *arena, const char *ref, const char *text,
                                      bergy_error *err);
/** Whether `text` has the form of a COMMIT. No ref's name has. */
bool bergy_revision_is_commit(const char *text);

/**
 * Split Nessie's `table@ref`, `table@ref#at` or `table#at`. `*revision` is `ref`, `ref#at` or
 * `#at`. False if `name` has no such form.
 */
bool bergy_revision_split(const char **table, const char **revision, bergy_arena *arena,
                          const char *name);

#endif
