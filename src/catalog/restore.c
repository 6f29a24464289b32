/* Undrop and clone. */
#include "catalog/restore.h"

#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/revive.h"
#include "format/clone.h"

typedef struct search {
    bergy_txn *txn;
    bergy_name name;
    BERGY_VECTOR(int64_t) later_roots; /* Of the commits that were passed, newest first. */
    bergy_map passed_over;             /* The ids of tables that lived on. */
} search;

/* A table that left the name by a rename, or that came back, has a later state than this. */
static bergy_status lived_on(bool *out, search *self, bergy_arena *scratch, const char *id,
                             bergy_error *err)
{
    bergy_bytes key = bergy_key_of_id(scratch, id);
    *out = bergy_map_has(&self->passed_over, key);
    for (size_t i = self->later_roots.count; i-- > 0 && !*out;) {
        bergy_tree_entries found;
        bergy_arena nodes;
        bergy_arena_init(&nodes);
        bergy_status status = bergy_tree_scan(&found, &nodes, self->txn->catalog->store,
                                              self->later_roots.items[i], key, err);
        bergy_arena_release(&nodes);
        BERGY_TRY(status);
        *out = found.count > 0;
    }
    if (!*out && self->later_roots.count == 0) {
        const bergy_object *kept;
        BERGY_TRY(bergy_txn_find_id(&kept, self->txn, id, err));
        *out = kept != NULL;
    }
    if (*out)
        bergy_map_put(&self->passed_over, key, NULL);
    return BERGY_OK;
}

/* `*record` is that of a table which has the name at `root` and never again, or stays 0. */
static bergy_status look_in(int64_t *record, search *self, bergy_arena *scratch, int64_t root,
                            bergy_error *err)
{
    bergy_store *store = self->txn->catalog->store;
    bergy_tree_entries named;
    BERGY_TRY(bergy_tree_scan(&named, scratch, store, root,
                              bergy_key_of_any_case(scratch, self->name, BERGY_OBJECT_TABLE), err));
    for (size_t i = 0; i < named.count; i++) {
        const bergy_object *object;
        bool is_alive = true;
        BERGY_TRY(bergy_object_read(&object, scratch, store, named.items[i].record, err));
        if (object->kind == BERGY_OBJECT_TABLE)
            BERGY_TRY(lived_on(&is_alive, self, scratch, object->id, err));
        if (!is_alive && (*record == 0 || bergy_name_equal(object->name, self->name)))
            *record = named.items[i].record;
    }
    return BERGY_OK;
}

static bergy_status find_dropped(const bergy_object **out, bergy_txn *txn, bergy_name name,
                                 bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    search self = {txn, name, .passed_over = {.arena = arena}};
    int64_t record = 0;
    for (bergy_commit commit = txn->base; commit.id;) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = look_in(&record, &self, &scratch, commit.root, err);
        bergy_arena_release(&scratch);
        BERGY_TRY(status);
        if (record != 0)
            break;
        BERGY_PUSH(arena, &self.later_roots, commit.root);
        BERGY_TRY(bergy_history_step_back(&commit, txn->catalog, arena, err));
    }
    if (record == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "no table \"%s\" was dropped on \"%s\"",
                          bergy_name_text(arena, name), txn->options.ref);
    /* What the transaction wrote to it before the drop is no longer staged. */
    if (self.later_roots.count == 0)
        return bergy_fail(err, BERGY_INVALID,
                          "table \"%s\" was dropped in this transaction; ROLLBACK brings it back",
                          bergy_name_text(arena, name));
    return bergy_object_read(out, arena, txn->catalog->store, record, err);
}

bergy_status bergy_txn_undrop_table(const bergy_object **out, bergy_txn *txn, bergy_name name,
                                    bergy_error *err)
{
    BERGY_TRY(bergy_catalog_require_own(txn->catalog, "UNDROP TABLE", err));
    BERGY_TRY(find_dropped(out, txn, name, err));
    bergy_object_change change = {.after = *out};
    return bergy_txn_replace_objects(txn, (bergy_object_changes){&change, 1}, err);
}

bergy_status bergy_txn_clone_table(bergy_txn *txn, bergy_name name, const bergy_metadata *source,
                                   const bergy_snapshot *snapshot, const bergy_schema *schema,
                                   bergy_error *err)
{
    bergy_revival revival = {0};
    const char *location;
    BERGY_TRY(bergy_catalog_require_own(txn->catalog, "CLONE", err));
    /* A staged snapshot is made again at the commit, and its first manifest list is removed. */
    if (!source->file)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot clone a table that this transaction has changed");
    BERGY_TRY(bergy_txn_new_location(&location, txn, name, err));
    BERGY_TRY(
        bergy_metadata_clone(&revival.table, &txn->arena, source, snapshot, schema, location, err));
    BERGY_TRY(bergy_revive(txn->catalog, revival, err));
    return bergy_txn_stage_clone(txn, name, revival.table, err);
}
