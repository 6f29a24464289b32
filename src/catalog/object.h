/* How objects are stored: their keys in a commit's tree, and their records. */
#ifndef BERGY_CATALOG_OBJECT_H
#define BERGY_CATALOG_OBJECT_H

#include "catalog/store/store.h"
#include "catalog/txn.h"

/* No key is the start of another. */
bergy_bytes bergy_key_of_name(bergy_arena *arena, bergy_name name, bergy_object_kind kinds);
/** Leads to the object's record as of its last naming, so only the name in that is current. */
bergy_bytes bergy_key_of_id(bergy_arena *arena, const char *id);
bool bergy_key_is_id(bergy_bytes key);

/* The start of the keys of: what is at any depth in a namespace; what is directly in it; and what
 * has a name but for the case of its last part. */
bergy_bytes bergy_key_of_descendants(bergy_arena *arena, bergy_name parent,
                                     bergy_object_kind kinds);
bergy_bytes bergy_key_of_children(bergy_arena *arena, bergy_name parent, bergy_object_kind kinds);
bergy_bytes bergy_key_of_any_case(bergy_arena *arena, bergy_name name, bergy_object_kind kinds);

/** What the key of a name, or one of those three starts, was made of. */
typedef struct bergy_key_parts {
    bergy_object_kind kinds;
    bergy_name parent;
    bool is_deep;       /* It is that of descendants. */
    const char *folded; /* The last part in lower case, or NULL. */
    const char *last;   /* The same as spelt, or NULL. */
} bergy_key_parts;

bergy_key_parts bergy_key_split(bergy_arena *arena, bergy_bytes key);

/** For an object or a commit: 32 random hex digits. */
const char *bergy_catalog_new_id(bergy_arena *arena);

/** NULL gives NULL. */
const bergy_object *bergy_object_copy(bergy_arena *arena, const bergy_object *object);
bergy_bytes bergy_object_encode(bergy_arena *arena, const bergy_object *object);
bergy_status bergy_object_read(const bergy_object **out, bergy_arena *arena, bergy_store *store,
                               int64_t record, bergy_error *err);

#endif
