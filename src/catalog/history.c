/* Walking the graph of commits, and comparing two of them. */
#include "catalog/history.h"

#include "catalog/internal.h"

#define FEATURE "the history of the catalog"

bergy_status bergy_history_commit(bergy_commit *out, bergy_catalog *catalog, bergy_arena *arena,
                                  const char *id, bergy_error *err)
{
    bergy_store *store = catalog->store;
    BERGY_TRY(bergy_catalog_require_own(catalog, FEATURE, err));
    *out = (bergy_commit){0};
    return id ? store->ops->read_commit(out, store, arena, id, err) : BERGY_OK;
}

/* Generations must fall, which ends every walk even in a damaged store. `out` may be `child`. */
static bergy_status read_parent(bergy_commit *out, bergy_catalog *catalog, bergy_arena *arena,
                                const bergy_commit *child, const char *id, bergy_error *err)
{
    bergy_commit parent;
    bergy_status status = bergy_history_commit(&parent, catalog, arena, id, err);
    if (status == BERGY_NOT_FOUND || (status == BERGY_OK && parent.generation >= child->generation))
        return bergy_fail(err, BERGY_CORRUPT, "the catalog has lost a parent of commit %s",
                          child->id);
    BERGY_TRY(status);
    *out = parent;
    return BERGY_OK;
}

bergy_status bergy_history_step_back(bergy_commit *commit, bergy_catalog *catalog,
                                     bergy_arena *arena, bergy_error *err)
{
    return read_parent(commit, catalog, arena, commit, commit->parent, err);
}

bergy_status bergy_history_log(bergy_commits *out, bergy_catalog *catalog, bergy_arena *arena,
                               const bergy_commit *head, size_t limit, bergy_error *err)
{
    *out = (bergy_commits){0};
    for (bergy_commit commit = *head; commit.id && (limit == 0 || out->count < limit);) {
        BERGY_PUSH(arena, out, commit);
        BERGY_TRY(bergy_history_step_back(&commit, catalog, arena, err));
    }
    return BERGY_OK;
}

bergy_status bergy_history_at_time(bergy_commit *out, bergy_catalog *catalog, bergy_arena *arena,
                                   const bergy_commit *head, int64_t time_ms, bergy_error *err)
{
    *out = *head;
    while (out->id && out->time_ms > time_ms)
        BERGY_TRY(bergy_history_step_back(out, catalog, arena, err));
    if (!out->id)
        return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no commit as old as that time");
    return BERGY_OK;
}

enum {
    FROM_A = 1,
    FROM_B = 2,
    FROM_BOTH = FROM_A | FROM_B,
    BELOW_BASE = 4,
};

typedef struct visit {
    bergy_commit commit;
    unsigned marks;
} visit;

/* The commits that are reached but not yet left. It is as small as the graph is narrow. */
typedef BERGY_VECTOR(visit) frontier;

static void reach(frontier *open, bergy_arena *arena, const bergy_commit *commit, unsigned marks)
{
    for (size_t i = 0; i < open->count; i++) {
        if (bergy_text_equal(open->items[i].commit.id, commit->id)) {
            open->items[i].marks |= marks;
            return;
        }
    }
    BERGY_PUSH(arena, open, (visit){*commit, marks});
}

/* The newest goes first, so its marks are final. False once no further base can be found. */
static bool take_newest(visit *out, frontier *open)
{
    unsigned live_marks = 0;
    size_t newest = 0;
    for (size_t i = 0; i < open->count; i++) {
        if (!(open->items[i].marks & BELOW_BASE))
            live_marks |= open->items[i].marks;
        if (open->items[i].commit.generation > open->items[newest].commit.generation)
            newest = i;
    }
    if (live_marks != FROM_BOTH)
        return false;
    *out = open->items[newest];
    open->items[newest] = open->items[--open->count];
    return true;
}

bergy_status bergy_history_merge_bases(bergy_commits *out, bergy_catalog *catalog,
                                       bergy_arena *arena, const bergy_commit *a,
                                       const bergy_commit *b, bergy_error *err)
{
    frontier open = {0};
    *out = (bergy_commits){0};
    reach(&open, arena, a, FROM_A);
    reach(&open, arena, b, FROM_B);
    for (visit next; take_newest(&next, &open);) {
        const bergy_commit *commit = &next.commit;
        if (next.marks == FROM_BOTH) {
            BERGY_PUSH(arena, out, *commit);
            next.marks |= BELOW_BASE;
        }
        const char *parents[] = {commit->parent, commit->merge_parent};
        for (size_t i = 0; i < BERGY_COUNT(parents) && commit->id; i++) {
            bergy_commit parent;
            /* A first parent of NULL is the empty catalog. */
            if (i > 0 && !parents[i])
                break;
            BERGY_TRY(read_parent(&parent, catalog, arena, commit, parents[i], err));
            reach(&open, arena, &parent, next.marks);
        }
    }
    return BERGY_OK;
}

bool bergy_object_equal(const bergy_object *a, const bergy_object *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || !bergy_text_equal(a->id, b->id) ||
        !bergy_name_equal(a->name, b->name) ||
        !bergy_text_equal(a->metadata_location, b->metadata_location))
        return false;
    if (!a->properties || !b->properties)
        return a->properties == b->properties;
    return bergy_json_equal(a->properties, b->properties);
}

/* Fill one side of the changes, which are kept by id. */
static bergy_status pair_objects(bergy_map *changes, bergy_store *store, bergy_tree_entries entries,
                                 bool is_after, bergy_error *err)
{
    for (size_t i = 0; i < entries.count; i++) {
        const bergy_object *object;
        if (bergy_key_is_id(entries.items[i].key))
            continue;
        BERGY_TRY(bergy_object_read(&object, changes->arena, store, entries.items[i].record, err));
        bergy_object_change *change = bergy_map_get(changes, bergy_bytes_of(object->id));
        if (!change) {
            change = BERGY_NEW(changes->arena, bergy_object_change);
            bergy_map_put(changes, bergy_bytes_of(object->id), change);
        }
        *(is_after ? &change->after : &change->before) = object;
    }
    return BERGY_OK;
}

const bergy_object *bergy_object_change_subject(bergy_object_change change)
{
    assert(change.before || change.after);
    return change.after ? change.after : change.before;
}

bool bergy_object_change_is_implicit(bergy_object_change change)
{
    const bergy_object *subject = bergy_object_change_subject(change);
    return (!change.before || !change.after) && subject->kind == BERGY_OBJECT_NAMESPACE &&
           bergy_name_equal(subject->name, BERGY_NAME(BERGY_DEFAULT_NAMESPACE)) &&
           bergy_json_size(subject->properties) == 0;
}

static void take_changes(bergy_object_changes *out, const bergy_map *changes, bool of_namespaces)
{
    for (size_t i = 0; i < changes->entries.count; i++) {
        const bergy_object_change *change = changes->entries.items[i].value;
        bool is_namespace = bergy_object_change_subject(*change)->kind == BERGY_OBJECT_NAMESPACE;
        if (is_namespace == of_namespaces && !bergy_object_equal(change->before, change->after))
            BERGY_PUSH(changes->arena, out, *change);
    }
}

bergy_status bergy_history_diff(bergy_object_changes *out, bergy_catalog *catalog,
                                bergy_arena *arena, const bergy_commit *from,
                                const bergy_commit *to, bergy_error *err)
{
    bergy_tree_entries removed;
    bergy_tree_entries added;
    bergy_map changes = {.arena = arena};
    BERGY_TRY(bergy_catalog_require_own(catalog, FEATURE, err));
    BERGY_TRY(bergy_tree_diff(&removed, &added, arena, catalog->store, from->root, to->root, err));
    BERGY_TRY(pair_objects(&changes, catalog->store, added, true, err));
    BERGY_TRY(pair_objects(&changes, catalog->store, removed, false, err));
    *out = (bergy_object_changes){0};
    take_changes(out, &changes, true);
    take_changes(out, &changes, false);
    return BERGY_OK;
}

bergy_status bergy_history_load_table(const bergy_metadata **out, bergy_catalog *catalog,
                                      bergy_arena *arena, const bergy_object *table,
                                      bergy_error *err)
{
    bergy_contents contents;
    assert(table->kind == BERGY_OBJECT_TABLE && table->metadata_location);
    if (bergy_cache_load(&contents, catalog->cache, arena, table, err) == BERGY_OK) {
        *out = contents.table;
        return BERGY_OK;
    }
    if (err->code == BERGY_NOT_FOUND)
        err->code = BERGY_CORRUPT;
    return bergy_wrap(err, "loading table \"%s\"", bergy_name_text(arena, table->name));
}

const bergy_commit *bergy_txn_base(const bergy_txn *txn)
{
    return &txn->base;
}

const char *bergy_txn_ref(const bergy_txn *txn)
{
    return txn->options.ref;
}
