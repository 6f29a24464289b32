#include "catalog/check.h"

#include <inttypes.h>

#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/refs.h"
#include "table/verify.h"

typedef struct checker {
    bergy_check_report *report;
    bergy_arena *arena;
    bergy_txn *txn;
    bergy_store *store;
} checker;

static void note(const checker *check, const bergy_object *object, const char *message)
{
    BERGY_PUSH(check->arena, &check->report->problems,
               (bergy_check_problem){object ? bergy_name_text(check->arena, object->name) : NULL,
                                     bergy_text_copy(check->arena, message)});
}

static bergy_status check_entry(const checker *check, bergy_arena *scratch, bergy_tree_entry entry,
                                bergy_error *err)
{
    const bergy_object *object;
    BERGY_TRY(bergy_object_read(&object, scratch, check->store, entry.record, err));
    bergy_bytes key = bergy_key_is_id(entry.key)
                          ? bergy_key_of_id(scratch, object->id)
                          : bergy_key_of_name(scratch, object->name, object->kind);
    if (!bergy_bytes_equal(key, entry.key))
        return bergy_fail(err, BERGY_CORRUPT, "record %" PRId64 " is filed under the wrong key",
                          entry.record);
    return BERGY_OK;
}

static void check_tree(const checker *check, const bergy_commit *commit, bergy_map *seen)
{
    bergy_error fault;
    bergy_tree_entries entries = {0};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    if (bergy_tree_check(&entries, &scratch, check->store, commit->root, seen, &fault) != BERGY_OK)
        note(check, NULL, fault.message);
    for (size_t i = 0; i < entries.count; i++) {
        bergy_tree_entry entry = entries.items[i];
        if (bergy_map_put(seen, BERGY_KEY(entry.record), NULL) &&
            check_entry(check, &scratch, entry, &fault) != BERGY_OK)
            note(check, NULL, fault.message);
    }
    bergy_arena_release(&scratch);
}

static void check_history(const checker *check, bergy_refs refs)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_map seen_records = {.arena = &scratch};
    bergy_map seen_commits = {.arena = &scratch};
    if (check->txn->base.id)
        bergy_map_put(&seen_commits, bergy_bytes_of(check->txn->base.id), NULL);
    for (size_t i = 0; i < refs.count; i++)
        if (refs.items[i].head.id)
            bergy_map_put(&seen_commits, bergy_bytes_of(refs.items[i].head.id), NULL);
    for (size_t i = 0; i < seen_commits.entries.count; i++) {
        const char *id = (const char *)seen_commits.entries.items[i].key.data;
        bergy_commit commit;
        bergy_error fault;
        if (check->store->ops->read_commit(&commit, check->store, &scratch, id, &fault) !=
            BERGY_OK) {
            note(check, NULL, fault.message);
            continue;
        }
        check->report->commits++;
        check_tree(check, &commit, &seen_records);
        if (commit.parent)
            bergy_map_put(&seen_commits, bergy_bytes_of(commit.parent), NULL);
        if (commit.merge_parent)
            bergy_map_put(&seen_commits, bergy_bytes_of(commit.merge_parent), NULL);
    }
    bergy_arena_release(&scratch);
}

/* Its namespace exists, and its id leads back to its name. */
static bergy_status check_links(bergy_txn *txn, const bergy_object *object, bergy_error *err)
{
    const bergy_object *found;
    if (bergy_object_is_implicit(object))
        return BERGY_OK;
    if (object->name.count > 1)
        BERGY_TRY(bergy_txn_require(&found, txn, bergy_name_parent(object->name),
                                    BERGY_OBJECT_NAMESPACE, err));
    if (txn->mirror)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_get(&found, txn, bergy_key_of_id(&txn->arena, object->id), err));
    if (!found || !bergy_name_equal(found->name, object->name))
        return bergy_fail(err, BERGY_CORRUPT, "the catalog does not know its id %s", object->id);
    return BERGY_OK;
}

static bergy_status check_files(const checker *check, bergy_arena *scratch,
                                const bergy_object *object, bergy_error *err)
{
    bergy_io *io = check->txn->catalog->io;
    bergy_contents contents;
    size_t size;
    if (object->kind == BERGY_OBJECT_VIEW)
        check->report->views++;
    else
        check->report->tables++;
    BERGY_TRY(bergy_contents_read(&contents, &size, scratch, io, object, err));
    if (contents.view) {
        check->report->files++;
        return BERGY_OK;
    }
    bergy_verify_report files = {0};
    bergy_status status = bergy_verify_table(&files, scratch, io, contents.table, err);
    check->report->files += files.file_count;
    for (size_t i = 0; i < files.problems.count; i++)
        note(check, object, files.problems.items[i]);
    return status;
}

static void check_object(const checker *check, const bergy_object *object)
{
    bergy_error fault;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    if (check_links(check->txn, object, &fault) != BERGY_OK)
        note(check, object, fault.message);
    if (object->metadata_location && check_files(check, &scratch, object, &fault) != BERGY_OK)
        note(check, object, fault.message);
    bergy_arena_release(&scratch);
}

static void check_objects(const checker *check, bergy_object_kind kinds)
{
    bergy_error fault;
    bergy_objects objects;
    if (bergy_txn_list_all(&objects, check->txn, (bergy_name){0}, kinds, &fault) != BERGY_OK) {
        note(check, NULL,
             bergy_text_format(check->arena, "no %s was checked: %s", bergy_object_kind_name(kinds),
                               fault.message));
        return;
    }
    for (size_t i = 0; i < objects.count; i++) {
        const bergy_object *object = objects.items[i];
        if (check->txn->mirror &&
            bergy_txn_find(&object, check->txn, object->name, kinds, &fault) != BERGY_OK)
            note(check, objects.items[i], fault.message);
        else if (object)
            check_object(check, object);
    }
}

/* The files of the tables and views that `ref` has in a state which is not yet `seen`. */
static void check_ref(const checker *check, const bergy_ref *ref, bergy_map *seen)
{
    bergy_error fault;
    bergy_object_changes changes = {0};
    if (bergy_history_diff(&changes, check->txn->catalog, check->arena, &check->txn->base,
                           &ref->head, &fault) != BERGY_OK)
        note(check, NULL, fault.message);
    for (size_t i = 0; i < changes.count; i++) {
        const bergy_object *object = changes.items[i].after;
        if (!object || !object->metadata_location ||
            !bergy_map_put(seen, bergy_bytes_of(object->metadata_location), NULL))
            continue;
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_object shown = *object;
        shown.name = bergy_name_child(
            &scratch, bergy_name_parent(object->name),
            bergy_text_format(&scratch, "%s@%s", bergy_name_last(object->name), ref->name));
        if (check_files(check, &scratch, &shown, &fault) != BERGY_OK)
            note(check, &shown, fault.message);
        bergy_arena_release(&scratch);
    }
}

bergy_status bergy_catalog_check(bergy_check_report *out, bergy_arena *arena, bergy_txn *txn,
                                 const bergy_object *only, bergy_error *err)
{
    checker check = {out, arena, txn, txn->catalog->store};
    *out = (bergy_check_report){0};
    if (only) {
        check_object(&check, only);
        return BERGY_OK;
    }
    if (txn->mirror) {
        check_objects(&check, BERGY_OBJECT_RELATION);
        return BERGY_OK;
    }
    bergy_strings faults = {0};
    bergy_status status = check.store->ops->check(&faults, check.store, arena, err);
    if (status == BERGY_CORRUPT)
        note(&check, NULL, err->message);
    else if (status != BERGY_OK)
        return status;
    for (size_t i = 0; i < faults.count; i++)
        note(&check, NULL, faults.items[i]);
    bergy_refs refs = {0};
    bergy_map seen = {.arena = arena};
    if (bergy_ref_list(&refs, txn->catalog, arena, err) != BERGY_OK)
        note(&check, NULL, err->message);
    check_history(&check, refs);
    for (size_t i = 0; i < refs.count; i++)
        check_ref(&check, &refs.items[i], &seen);
    check_objects(&check, BERGY_OBJECT_NAMESPACE);
    check_objects(&check, BERGY_OBJECT_MEMBER);
    return BERGY_OK;
}
