#include "catalog/collect/roots.h"

#include "catalog/collect/bases.h"
#include "catalog/collect/record.h"
#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/stream.h"

enum {
    RETENTION_DAYS_MIN = 7,
};

/* A commit of the last days, and the tables and views that it dropped. */
typedef struct passage {
    bergy_commit parent;
    bergy_objects dropped;
} passage;

struct bergy_root_finder {
    bergy_arena *arena;
    bergy_catalog *catalog;
    int64_t now_ms;
    bergy_map objects;  /* By record. */
    bergy_map members;  /* A map of objects by id, for each tree. */
    bergy_map passages; /* By commit. */

    /* Of one search. */
    bergy_roots roots;
    bergy_roots later;
    bergy_map purged;
    int64_t horizon_ms;
};

const char *bergy_root_kind_name(bergy_root_kind kind)
{
    static const char *const names[] = {"branch", "tag", "stream", "merge base", "dropped table"};
    return names[kind];
}

const char *bergy_root_label(bergy_arena *arena, const bergy_root *root)
{
    const bergy_object *holder = root->stream ? root->stream : root->object;
    const char *place = root->kind == BERGY_ROOT_MERGE_BASE ? "in a merge base of"
                        : root->kind == BERGY_ROOT_DROPPED  ? "dropped from"
                                                            : "on";
    return bergy_text_format(arena, "%s \"%s\" %s \"%s\"", bergy_object_kind_name(holder->kind),
                             bergy_name_text(arena, holder->name), place, root->ref);
}

bergy_root_finder *bergy_root_finder_new(bergy_arena *arena, bergy_catalog *catalog, int64_t now_ms)
{
    bergy_root_finder *self = BERGY_NEW(arena, bergy_root_finder);
    bergy_map empty = {.arena = arena};
    *self = (bergy_root_finder){arena, catalog, now_ms, empty, empty, empty};
    return self;
}

static bergy_status add_member(bergy_map *members, bergy_root_finder *self, bergy_tree_entry entry,
                               bergy_error *err)
{
    const bergy_object *object = bergy_map_get(&self->objects, BERGY_KEY(entry.record));
    if (!object) {
        BERGY_TRY(bergy_object_read(&object, self->arena, self->catalog->store, entry.record, err));
        bergy_map_put(&self->objects, BERGY_KEY(entry.record), object);
    }
    /* No default, so that a new kind of object must be thought about here. */
    switch (object->kind) {
    case BERGY_OBJECT_NAMESPACE:
        return BERGY_OK;
    case BERGY_OBJECT_TABLE:
    case BERGY_OBJECT_VIEW:
    case BERGY_OBJECT_STREAM:
        bergy_map_put(members, bergy_bytes_of(object->id), object);
        return BERGY_OK;
    case BERGY_OBJECT_RELATION:
    case BERGY_OBJECT_MEMBER:
        break;
    }
    return bergy_fail(err, BERGY_UNSUPPORTED, "cannot tell which files \"%s\" needs",
                      bergy_name_text(self->arena, object->name));
}

/* Every key is read, so one that this version does not know fails as an object. */
static bergy_status read_members(const bergy_map **out, bergy_root_finder *self, int64_t tree,
                                 bergy_error *err)
{
    *out = bergy_map_get(&self->members, BERGY_KEY(tree));
    if (*out)
        return BERGY_OK;
    bergy_map *members = BERGY_NEW(self->arena, bergy_map);
    bergy_tree_entries entries;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    members->arena = self->arena;
    bergy_status status =
        bergy_tree_scan(&entries, &scratch, self->catalog->store, tree, bergy_bytes_of(""), err);
    for (size_t i = 0; status == BERGY_OK && i < entries.count; i++)
        if (!bergy_key_is_id(entries.items[i].key))
            status = add_member(members, self, entries.items[i], err);
    bergy_arena_release(&scratch);
    BERGY_TRY(status);
    bergy_map_put(&self->members, BERGY_KEY(tree), members);
    *out = members;
    return BERGY_OK;
}

static void add_relations(bergy_roots *out, bergy_root_finder *self, const bergy_map *members,
                          bergy_root_kind kind, const bergy_ref *ref)
{
    for (size_t i = 0; i < members->entries.count; i++) {
        const bergy_object *object = members->entries.items[i].value;
        if (object->kind & BERGY_OBJECT_RELATION)
            BERGY_PUSH(self->arena, out, (bergy_root){kind, ref->name, ref->head.id, object});
    }
}

static bergy_status read_passage(const passage **out, bergy_root_finder *self,
                                 const bergy_commit *commit, bergy_error *err)
{
    *out = bergy_map_get(&self->passages, bergy_bytes_of(commit->id));
    if (*out)
        return BERGY_OK;
    passage *made = BERGY_NEW(self->arena, passage);
    made->parent = *commit;
    BERGY_TRY(bergy_history_step_back(&made->parent, self->catalog, self->arena, err));
    bergy_object_changes changes;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status =
        bergy_history_diff(&changes, self->catalog, &scratch, &made->parent, commit, err);
    for (size_t i = 0; status == BERGY_OK && i < changes.count; i++) {
        bergy_object_change change = changes.items[i];
        if (!change.after && (change.before->kind & BERGY_OBJECT_RELATION))
            BERGY_PUSH(self->arena, &made->dropped, bergy_object_copy(self->arena, change.before));
    }
    bergy_arena_release(&scratch);
    BERGY_TRY(status);
    bergy_map_put(&self->passages, bergy_bytes_of(commit->id), made);
    *out = made;
    return BERGY_OK;
}

/* Only a table's last drop counts. `dropped` gets its object, or NULL if that was a purge. */
static bergy_status add_dropped(bergy_map *dropped, bergy_root_finder *self, const bergy_ref *ref,
                                const bergy_map *members, bergy_error *err)
{
    for (bergy_commit commit = ref->head; commit.id && commit.time_ms >= self->horizon_ms;) {
        const passage *step;
        BERGY_TRY(read_passage(&step, self, &commit, err));
        for (size_t i = 0; i < step->dropped.count; i++) {
            const bergy_object *object = step->dropped.items[i];
            bergy_bytes id = bergy_bytes_of(object->id);
            if (bergy_map_has(members, id) || bergy_map_has(dropped, id))
                continue;
            const char *key = bergy_text_format(self->arena, "%s %s", commit.id, object->id);
            bool is_purged = bergy_map_has(&self->purged, bergy_bytes_of(key));
            bergy_map_put(dropped, id, is_purged ? NULL : object);
            if (!is_purged)
                BERGY_PUSH(self->arena, &self->later,
                           (bergy_root){BERGY_ROOT_DROPPED, ref->name, step->parent.id, object});
        }
        commit = step->parent;
    }
    return BERGY_OK;
}

static bergy_status is_stale(bool *out, const bergy_root_finder *self, const bergy_root *root,
                             bergy_error *err)
{
    bergy_txn *txn;
    bergy_stream stream = {0};
    BERGY_TRY(
        bergy_txn_begin(&txn, self->catalog, &(bergy_txn_options){.commit = root->commit_id}, err));
    bergy_status status = bergy_stream_open(&stream, txn, root->stream, err);
    bergy_txn_free(txn);
    *out = stream.is_stale;
    return status;
}

static bergy_status add_stream(bergy_root_finder *self, bergy_root root, const bergy_map *members,
                               const bergy_map *dropped, bergy_error *err)
{
    bergy_stream stream;
    BERGY_TRY(bergy_stream_decode(&stream, self->arena, root.stream, err));
    if (!stream.offset)
        return BERGY_OK;
    root.offset = stream.offset;
    root.object = bergy_map_get(dropped, bergy_bytes_of(stream.table_id));
    if (root.object) { /* UNDROP would bring the stream back to life too. */
        root.kind = BERGY_ROOT_DROPPED;
        BERGY_PUSH(self->arena, &self->later, root);
        return BERGY_OK;
    }
    root.object = bergy_map_get(members, bergy_bytes_of(stream.table_id));
    if (root.object)
        BERGY_TRY(is_stale(&stream.is_stale, self, &root, err));
    if (root.object && !stream.is_stale)
        BERGY_PUSH(self->arena, &self->roots, root);
    return BERGY_OK;
}

static bergy_status add_ref(bergy_root_finder *self, const bergy_ref *ref, bergy_error *err)
{
    const bergy_map *members;
    bergy_map dropped = {.arena = self->arena};
    BERGY_TRY(read_members(&members, self, ref->head.root, err));
    add_relations(&self->roots, self, members, ref->is_tag ? BERGY_ROOT_TAG : BERGY_ROOT_BRANCH,
                  ref);
    if (!ref->is_tag)
        BERGY_TRY(add_dropped(&dropped, self, ref, members, err));
    for (size_t i = 0; i < members->entries.count; i++) {
        bergy_root root = {BERGY_ROOT_STREAM, ref->name, ref->head.id,
                           .stream = members->entries.items[i].value};
        if (root.stream->kind == BERGY_OBJECT_STREAM)
            BERGY_TRY(add_stream(self, root, members, &dropped, err));
    }
    return BERGY_OK;
}

/* A dropped table has no schedule any more, so the longest retention of any holds for it. */
static bergy_status read_retention(bergy_root_finder *self, bergy_error *err)
{
    bergy_store *store = self->catalog->store;
    bergy_items items;
    int64_t days = RETENTION_DAYS_MIN;
    BERGY_TRY(bergy_item_list(&items, store, self->arena, (bergy_item_range){"schedule"}, err));
    for (size_t i = 0; i < items.count; i++) {
        int64_t own = bergy_json_as_int(bergy_json_get(items.items[i].value, "retention-days"));
        days = own > days ? own : days;
    }
    self->horizon_ms = self->now_ms - days * BERGY_DAY_MS;
    BERGY_TRY(
        bergy_item_list(&items, store, self->arena, (bergy_item_range){BERGY_ITEM_PURGED}, err));
    self->purged = (bergy_map){.arena = self->arena};
    for (size_t i = 0; i < items.count; i++)
        bergy_map_put(&self->purged, bergy_bytes_of(items.items[i].key), NULL);
    return BERGY_OK;
}

static bergy_status find_own(bergy_root_finder *self, bergy_error *err)
{
    bergy_refs refs;
    bergy_refs bases;
    BERGY_TRY(bergy_ref_list(&refs, self->catalog, self->arena, err));
    BERGY_TRY(read_retention(self, err));
    for (size_t i = 0; i < refs.count; i++)
        BERGY_TRY(add_ref(self, &refs.items[i], err));
    BERGY_TRY(bergy_bases_find(&bases, self->catalog, self->arena, refs, err));
    for (size_t i = 0; i < bases.count; i++) {
        const bergy_map *members;
        BERGY_TRY(read_members(&members, self, bases.items[i].head.root, err));
        add_relations(&self->roots, self, members, BERGY_ROOT_MERGE_BASE, &bases.items[i]);
    }
    for (size_t i = 0; i < self->later.count; i++)
        BERGY_PUSH(self->arena, &self->roots, self->later.items[i]);
    return BERGY_OK;
}

static bergy_status list_remote(bergy_root_finder *self, bergy_txn *txn, bergy_error *err)
{
    bergy_objects listed;
    BERGY_TRY(bergy_txn_list_all(&listed, txn, (bergy_name){0}, BERGY_OBJECT_RELATION, err));
    for (size_t i = 0; i < listed.count; i++) {
        const bergy_object *object;
        BERGY_TRY(bergy_txn_find(&object, txn, listed.items[i]->name, BERGY_OBJECT_RELATION, err));
        if (object)
            BERGY_PUSH(self->arena, &self->roots,
                       (bergy_root){BERGY_ROOT_BRANCH, BERGY_MAIN_BRANCH,
                                    .object = bergy_object_copy(self->arena, object)});
    }
    return BERGY_OK;
}

static bergy_status find_remote(bergy_root_finder *self, bergy_error *err)
{
    bergy_txn *txn;
    BERGY_TRY(bergy_txn_begin(&txn, self->catalog, NULL, err));
    bergy_status status = list_remote(self, txn, err);
    bergy_txn_free(txn);
    return status;
}

bergy_status bergy_roots_find(bergy_roots *out, bergy_root_finder *finder, bergy_error *err)
{
    finder->roots = (bergy_roots){0};
    finder->later = (bergy_roots){0};
    BERGY_TRY(bergy_catalog_is_rest(finder->catalog) ? find_remote(finder, err)
                                                     : find_own(finder, err));
    *out = finder->roots;
    return BERGY_OK;
}

static bool may_have_lost_files(const bergy_root *root)
{
    return root->kind == BERGY_ROOT_MERGE_BASE || root->kind == BERGY_ROOT_DROPPED;
}

bergy_status bergy_root_load(bergy_contents *out, bergy_catalog *catalog, bergy_arena *arena,
                             const bergy_root *root, bergy_error *err)
{
    size_t size;
    bergy_status status = bergy_contents_read(out, &size, arena, catalog->io, root->object, err);
    if (status != BERGY_NOT_FOUND || !may_have_lost_files(root))
        return status;
    *out = (bergy_contents){0};
    return BERGY_OK;
}

bergy_status bergy_root_walk(bergy_catalog *catalog, const bergy_root *root,
                             const bergy_metadata *table, bergy_walk walk, bergy_error *err)
{
    walk.unreadable = may_have_lost_files(root) ? bergy_walk_pass_missing : NULL;
    if (root->offset)
        return bergy_reachable_walk_snapshot(catalog->io, table, root->offset, &walk, err);
    return bergy_reachable_walk(catalog->io, table, &walk, err);
}
