/* The rows of the store that name commits. catalog/refs.h has the rules for their names. */
#ifndef BERGY_CATALOG_STORE_REF_H
#define BERGY_CATALOG_STORE_REF_H

#include "catalog/store/store.h"

typedef struct bergy_stored_ref {
    const char *name;
    bool is_tag;
    const char *commit_id; /* NULL for the empty catalog. */
} bergy_stored_ref;

typedef BERGY_VECTOR(bergy_stored_ref) bergy_stored_refs;

typedef enum bergy_ref_action {
    BERGY_REF_CREATE,
    BERGY_REF_ASSIGN,
    BERGY_REF_DROP,
} bergy_ref_action;

typedef struct bergy_ref_edit {
    bergy_ref_action action;
    bergy_stored_ref ref;
    const bergy_commit *expected; /* What it must name now, or NULL for anything. */
    bergy_item_edit rules;        /* Of access, unless its kind is NULL. It requires no version. */
    const bergy_item_edit *check; /* Or NULL. It must only check. */
} bergy_ref_edit;

/** The ref called `name`, or all of them by name if that is NULL. None if there is no database. */
bergy_status bergy_store_read_refs(bergy_stored_refs *out, bergy_store *store, bergy_arena *arena,
                                   const char *name, bergy_error *err);

/** Atomically and durably. BERGY_COMMIT_UNKNOWN if it may have happened. */
bergy_status bergy_store_edit_ref(bergy_store *store, bergy_ref_edit edit, bergy_error *err);

/** The first two ids of commits that start with `prefix`, which is hex digits. */
bergy_status bergy_store_match_commits(bergy_strings *out, bergy_store *store, bergy_arena *arena,
                                       const char *prefix, bergy_error *err);

#endif
