/* Reading through a transaction: its drafts, over the tree of its commit. */
#include <stdlib.h>

#include "catalog/client/mirror.h"
#include "catalog/internal.h"

typedef struct match {
    bergy_bytes key;
    const bergy_object *object;
} match;

/* What the stored tree has at one key. */
typedef struct finding {
    bergy_tree_entries entries;
    const bergy_object *object; /* Or NULL. */
} finding;

bool bergy_object_is_implicit(const bergy_object *object)
{
    return !*object->id;
}

/* NULL unless the transaction has it, and its key starts with `prefix`. */
static match implicit_namespace(bergy_txn *txn, bergy_bytes prefix)
{
    static const char *const parts[] = {BERGY_DEFAULT_NAMESPACE};
    bergy_name name = {parts, 1};
    bergy_bytes key = bergy_key_of_name(&txn->arena, name, BERGY_OBJECT_NAMESPACE);
    if (txn->options.stored_namespaces_only || !bergy_key_starts_with(key, prefix))
        return (match){0};
    bergy_object *object = BERGY_NEW(&txn->arena, bergy_object);
    *object =
        (bergy_object){BERGY_OBJECT_NAMESPACE, "", name, NULL, bergy_json_object(&txn->arena)};
    return (match){key, object};
}

static void observe(bergy_txn *txn, bergy_bytes prefix, bergy_tree_entries entries)
{
    if (txn->is_observing)
        BERGY_PUSH(&txn->arena, &txn->observations, (bergy_observation){prefix, entries});
}

static bergy_status scan_stored(bergy_tree_entries *out, bergy_txn *txn, bergy_bytes prefix,
                                bergy_error *err)
{
    BERGY_TRY(bergy_tree_scan(out, &txn->arena, txn->catalog->store, txn->base.root, prefix, err));
    observe(txn, prefix, *out);
    return BERGY_OK;
}

static bergy_status look_up(const finding **out, bergy_txn *txn, bergy_bytes key, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_store *store = txn->catalog->store;
    *out = bergy_map_get(&txn->found, key);
    if (*out)
        return BERGY_OK;
    finding *found = BERGY_NEW(arena, finding);
    BERGY_TRY(bergy_tree_scan(&found->entries, arena, store, txn->base.root, key, err));
    if (found->entries.count > 0)
        BERGY_TRY(
            bergy_object_read(&found->object, arena, store, found->entries.items[0].record, err));
    bergy_map_put(&txn->found, key, found);
    *out = found;
    return BERGY_OK;
}

bergy_status bergy_txn_get(const bergy_object **out, bergy_txn *txn, bergy_bytes key,
                           bergy_error *err)
{
    if (bergy_map_has(&txn->drafts, key)) {
        const bergy_draft *draft = bergy_map_get(&txn->drafts, key);
        *out = draft ? draft->object : NULL;
        return BERGY_OK;
    }
    if (txn->mirror) {
        const bergy_draft *seen;
        BERGY_TRY(bergy_mirror_get(&seen, txn, key, err));
        *out = seen ? seen->object : implicit_namespace(txn, key).object;
        return BERGY_OK;
    }
    const finding *found;
    BERGY_TRY(look_up(&found, txn, key, err));
    observe(txn, key, found->entries);
    *out = found->object ? found->object : implicit_namespace(txn, key).object;
    return BERGY_OK;
}

static int compare_matches(const void *a, const void *b)
{
    return bergy_bytes_compare(((const match *)a)->key, ((const match *)b)->key);
}

static bergy_status read_stored(bergy_objects *out, bergy_txn *txn, bergy_bytes prefix,
                                bergy_error *err)
{
    bergy_tree_entries stored;
    if (txn->mirror)
        return bergy_mirror_scan(out, txn, prefix, err);
    BERGY_TRY(scan_stored(&stored, txn, prefix, err));
    *out = (bergy_objects){0};
    for (size_t i = 0; i < stored.count; i++) {
        const bergy_object *object;
        BERGY_TRY(bergy_object_read(&object, &txn->arena, txn->catalog->store,
                                    stored.items[i].record, err));
        BERGY_PUSH(&txn->arena, out, object);
    }
    return BERGY_OK;
}

bergy_status bergy_txn_scan(bergy_objects *out, bergy_txn *txn, bergy_bytes prefix,
                            bergy_object_kind kinds, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_objects stored;
    BERGY_TRY(read_stored(&stored, txn, prefix, err));
    BERGY_VECTOR(match) matches = {0};
    match implicit = implicit_namespace(txn, prefix);
    for (size_t i = 0; i < stored.count; i++) {
        const bergy_object *object = stored.items[i];
        match found = {bergy_key_of_name(arena, object->name, object->kind), object};
        if (bergy_bytes_equal(found.key, implicit.key))
            implicit.object = NULL;
        if (!bergy_map_has(&txn->drafts, found.key))
            BERGY_PUSH(arena, &matches, found);
    }
    if (implicit.object && !bergy_map_has(&txn->drafts, implicit.key))
        BERGY_PUSH(arena, &matches, implicit);
    for (size_t i = 0; i < txn->drafts.entries.count; i++) {
        const bergy_map_entry *entry = &txn->drafts.entries.items[i];
        const bergy_draft *draft = entry->value;
        if (draft && bergy_key_starts_with(entry->key, prefix))
            BERGY_PUSH(arena, &matches, (match){entry->key, draft->object});
    }
    if (matches.count > 1)
        qsort(matches.items, matches.count, sizeof(match), compare_matches);
    *out = (bergy_objects){0};
    for (size_t i = 0; i < matches.count; i++)
        if (matches.items[i].object->kind & kinds)
            BERGY_PUSH(arena, out, matches.items[i].object);
    return BERGY_OK;
}

bergy_status bergy_txn_find(const bergy_object **out, bergy_txn *txn, bergy_name name,
                            bergy_object_kind kinds, bergy_error *err)
{
    *out = NULL;
    if (name.count == 0)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_get(out, txn, bergy_key_of_name(&txn->arena, name, kinds), err));
    if (*out && !((*out)->kind & kinds))
        *out = NULL;
    return BERGY_OK;
}

bergy_status bergy_txn_find_id(const bergy_object **out, bergy_txn *txn, const char *id,
                               bergy_error *err)
{
    BERGY_TRY(bergy_txn_get(out, txn, bergy_key_of_id(&txn->arena, id), err));
    return *out ? bergy_txn_find(out, txn, (*out)->name, (*out)->kind, err) : BERGY_OK;
}

static bergy_status get_stored(const bergy_object **out, bergy_txn *txn, bergy_bytes key,
                               bergy_error *err)
{
    bergy_store *store = txn->catalog->store;
    bergy_tree_entries found;
    *out = NULL;
    BERGY_TRY(bergy_tree_scan(&found, &txn->arena, store, txn->base.root, key, err));
    if (found.count == 0)
        return BERGY_OK;
    return bergy_object_read(out, &txn->arena, store, found.items[0].record, err);
}

bergy_status bergy_txn_find_stored(const bergy_object **out, bergy_txn *txn, const char *id,
                                   bergy_error *err)
{
    BERGY_TRY(get_stored(out, txn, bergy_key_of_id(&txn->arena, id), err));
    if (!*out)
        return BERGY_OK;
    return get_stored(out, txn, bergy_key_of_name(&txn->arena, (*out)->name, (*out)->kind), err);
}

bergy_status bergy_txn_require(const bergy_object **out, bergy_txn *txn, bergy_name name,
                               bergy_object_kind kinds, bergy_error *err)
{
    BERGY_TRY(bergy_txn_find(out, txn, name, kinds, err));
    if (!*out)
        return bergy_fail(err, BERGY_NOT_FOUND, "%s \"%s\" does not exist",
                          bergy_object_kind_name(kinds), bergy_name_text(&txn->arena, name));
    return BERGY_OK;
}

static bergy_status require_parent(bergy_txn *txn, bergy_name parent, bergy_error *err)
{
    const bergy_object *found;
    if (parent.count == 0)
        return BERGY_OK;
    return bergy_txn_require(&found, txn, parent, BERGY_OBJECT_NAMESPACE, err);
}

bergy_status bergy_txn_list(bergy_objects *out, bergy_txn *txn, bergy_name parent,
                            bergy_object_kind kinds, bergy_error *err)
{
    BERGY_TRY(require_parent(txn, parent, err));
    return bergy_txn_scan(out, txn, bergy_key_of_children(&txn->arena, parent, kinds), kinds, err);
}

bergy_status bergy_txn_list_all(bergy_objects *out, bergy_txn *txn, bergy_name parent,
                                bergy_object_kind kinds, bergy_error *err)
{
    BERGY_TRY(require_parent(txn, parent, err));
    return bergy_txn_scan(out, txn, bergy_key_of_descendants(&txn->arena, parent, kinds), kinds,
                          err);
}

bergy_status bergy_txn_contents(bergy_contents *out, bergy_txn *txn, const bergy_object *object,
                                bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_bytes key = bergy_key_of_name(arena, object->name, object->kind);
    const bergy_draft *draft = bergy_map_get(&txn->drafts, key);
    if (!draft && txn->mirror)
        BERGY_TRY(bergy_mirror_get(&draft, txn, key, err));
    if (draft && (draft->contents.table || draft->contents.view)) {
        *out = draft->contents;
        return BERGY_OK;
    }
    bergy_cache *cache = txn->catalog->cache;
    bergy_status status = bergy_txn_is_at_head(txn)
                              ? bergy_cache_load_current(out, cache, arena, object, err)
                              : bergy_cache_load(out, cache, arena, object, err);
    if (status == BERGY_OK)
        return BERGY_OK;
    /* A caller must not take a table with a lost file for one that does not exist. */
    if (err->code == BERGY_NOT_FOUND && txn->options.commit)
        bergy_error_prefix(err, "its files are gone, as after garbage collection");
    if (err->code == BERGY_NOT_FOUND)
        err->code = BERGY_CORRUPT;
    return bergy_wrap(err, "loading %s \"%s\"", bergy_object_kind_name(object->kind),
                      bergy_name_text(arena, object->name));
}

static bergy_status load(bergy_contents *out, bergy_txn *txn, bergy_name name,
                         bergy_object_kind kind, bergy_error *err)
{
    const bergy_object *object;
    *out = (bergy_contents){0};
    BERGY_TRY(bergy_txn_require(&object, txn, name, kind, err));
    return bergy_txn_contents(out, txn, object, err);
}

bergy_status bergy_txn_load_table(const bergy_metadata **out, bergy_txn *txn, bergy_name name,
                                  bergy_error *err)
{
    bergy_contents contents;
    bergy_status status = load(&contents, txn, name, BERGY_OBJECT_TABLE, err);
    *out = contents.table;
    return status;
}

bergy_status bergy_txn_load_view(const bergy_view **out, bergy_txn *txn, bergy_name name,
                                 bergy_error *err)
{
    bergy_contents contents;
    bergy_status status = load(&contents, txn, name, BERGY_OBJECT_VIEW, err);
    *out = contents.view;
    return status;
}
