/* Staging what comes from other commits: stored objects, and the second parent of a merge. */
#include "catalog/access/guard.h"
#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/revive.h"
#include "catalog/stream.h"

static const char *label_of(bergy_txn *txn, const bergy_object *object)
{
    return bergy_text_format(&txn->arena, "%s \"%s\"", bergy_object_kind_name(object->kind),
                             bergy_name_text(&txn->arena, object->name));
}

static bergy_status take_out(bergy_txn *txn, bergy_object_change change, bergy_error *err)
{
    const bergy_object *subject = bergy_object_change_subject(change);
    const bergy_object *now;
    BERGY_TRY(bergy_txn_find_id(&now, txn, subject->id, err));
    if (!bergy_object_equal(now, change.before))
        return bergy_fail(err, BERGY_CONFLICT, "%s has %s", label_of(txn, now ? now : subject),
                          now ? "changed" : "been dropped");
    if (now)
        bergy_txn_link_keys(txn, now, NULL);
    return BERGY_OK;
}

static bergy_status revive(bergy_txn *txn, bergy_object_change change, bergy_error *err)
{
    const bergy_object *object = change.after;
    bergy_revival revival = {0};
    if (object->kind == BERGY_OBJECT_STREAM) {
        bergy_stream stream;
        BERGY_TRY(bergy_stream_decode(&stream, &txn->arena, object, err));
        revival.offset = stream.offset;
    } else if (object->kind == BERGY_OBJECT_TABLE &&
               !(change.before &&
                 bergy_text_equal(change.before->metadata_location, object->metadata_location))) {
        BERGY_TRY(bergy_history_load_table(&revival.table, txn->catalog, &txn->arena, object, err));
    } else {
        return BERGY_OK;
    }
    if (bergy_revive(txn->catalog, revival, err) != BERGY_OK)
        return bergy_wrap(err, "bringing back %s", label_of(txn, object));
    return BERGY_OK;
}

static bergy_status put_in(bergy_txn *txn, bergy_object_change change, bergy_error *err)
{
    const bergy_object *object = change.after;
    const bergy_object *taken;
    BERGY_TRY(bergy_name_check(object->name, err));
    if ((object->kind == BERGY_OBJECT_TABLE || object->kind == BERGY_OBJECT_VIEW) &&
        !object->metadata_location)
        return bergy_fail(err, BERGY_CONFLICT, "%s was changed in this transaction",
                          label_of(txn, object));
    BERGY_TRY(bergy_txn_get(&taken, txn, bergy_key_of_name(&txn->arena, object->name, object->kind),
                            err));
    if (taken && !bergy_object_is_implicit(taken))
        return bergy_fail(err, BERGY_CONFLICT, "another %s already exists", label_of(txn, taken));
    BERGY_TRY(revive(txn, change, err));
    bergy_draft *draft = BERGY_NEW(&txn->arena, bergy_draft);
    *draft = (bergy_draft){.object = object, .previous_file = object->metadata_location};
    bergy_txn_link_keys(txn, object, draft);
    return BERGY_OK;
}

static bergy_status check_housed(bergy_txn *txn, const bergy_object *object, bergy_error *err)
{
    const bergy_object *parent;
    bergy_name name = bergy_name_parent(object->name);
    if (name.count == 0)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_find(&parent, txn, name, BERGY_OBJECT_NAMESPACE, err));
    /* A hidden `default` stands in again once the commit is made, so it must be stored anew. */
    if (!parent && bergy_name_equal(name, BERGY_NAME(BERGY_DEFAULT_NAMESPACE))) {
        bergy_object *implicit = BERGY_NEW(&txn->arena, bergy_object);
        *implicit =
            (bergy_object){BERGY_OBJECT_NAMESPACE, "", name, NULL, bergy_json_object(&txn->arena)};
        parent = implicit;
    }
    if (!parent)
        return bergy_fail(err, BERGY_CONFLICT, "%s needs namespace \"%s\", which does not exist",
                          label_of(txn, object), bergy_name_text(&txn->arena, name));
    bergy_txn_store_if_implicit(txn, parent);
    return BERGY_OK;
}

/* A namespace that has left its name must leave nothing behind there. */
static bergy_status check_vacated(bergy_txn *txn, bergy_name name, bergy_error *err)
{
    static const bergy_object_kind spaces[] = {BERGY_OBJECT_NAMESPACE, BERGY_OBJECT_MEMBER};
    const bergy_object_kind any = (bergy_object_kind)~0U;
    const bergy_object *heir;
    BERGY_TRY(bergy_txn_find(&heir, txn, name, BERGY_OBJECT_NAMESPACE, err));
    for (size_t i = 0; i < BERGY_COUNT(spaces) && !heir; i++) {
        bergy_objects inside;
        BERGY_TRY(bergy_txn_scan(&inside, txn, bergy_key_of_children(&txn->arena, name, spaces[i]),
                                 any, err));
        if (inside.count > 0)
            BERGY_TRY(check_housed(txn, inside.items[0], err));
    }
    return BERGY_OK;
}

static bergy_status replace(bergy_txn *txn, const bergy_object_changes *changes, bergy_error *err)
{
    for (size_t i = 0; i < changes->count; i++)
        BERGY_TRY(take_out(txn, changes->items[i], err));
    for (size_t i = 0; i < changes->count; i++)
        if (changes->items[i].after)
            BERGY_TRY(put_in(txn, changes->items[i], err));
    for (size_t i = 0; i < changes->count; i++) {
        bergy_object_change change = changes->items[i];
        if (change.after)
            BERGY_TRY(check_housed(txn, change.after, err));
        if (change.before && change.before->kind == BERGY_OBJECT_NAMESPACE)
            BERGY_TRY(check_vacated(txn, change.before->name, err));
    }
    return BERGY_OK;
}

/* Only the result can be judged, so it works on a copy of the drafts. */
static bergy_status run_replace(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    bergy_map drafts = txn->drafts;
    txn->drafts = (bergy_map){.arena = &txn->arena};
    for (size_t i = 0; i < drafts.entries.count; i++)
        bergy_map_put(&txn->drafts, drafts.entries.items[i].key, drafts.entries.items[i].value);
    bergy_status status = replace(txn, step->context, err);
    if (status != BERGY_OK)
        txn->drafts = drafts;
    return status;
}

bergy_status bergy_txn_replace_objects(bergy_txn *txn, bergy_object_changes changes,
                                       bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_object_changes *kept = BERGY_NEW(arena, bergy_object_changes);
    BERGY_TRY(bergy_catalog_require_own(txn->catalog, "bringing back objects", err));
    BERGY_TRY(bergy_guard_replacement(txn, changes, err));
    for (size_t i = 0; i < changes.count; i++)
        BERGY_PUSH(arena, kept,
                   (bergy_object_change){bergy_object_copy(arena, changes.items[i].before),
                                         bergy_object_copy(arena, changes.items[i].after)});
    return bergy_txn_stage(txn, (bergy_step){run_replace, .context = kept}, err);
}

bergy_status bergy_txn_keeps_merge_base(bool *out, const bergy_txn *txn, const bergy_commit *head,
                                        bergy_error *err)
{
    const bergy_commit *planned = &txn->merge_target;
    bergy_commit commit = *head;
    bergy_status status = BERGY_OK;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    while (status == BERGY_OK && commit.generation > planned->generation && !commit.merge_parent)
        status = bergy_history_step_back(&commit, txn->catalog, &scratch, err);
    *out = bergy_text_equal(commit.id, planned->id);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status run_merge(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    bool holds;
    (void)step;
    BERGY_TRY(bergy_txn_keeps_merge_base(&holds, txn, &txn->base, err));
    if (!holds)
        return bergy_fail(err, BERGY_CONFLICT,
                          "branch \"%s\" was merged into, or assigned, during this merge",
                          txn->options.ref);
    return BERGY_OK;
}

bergy_status bergy_txn_set_merge_parent(bergy_txn *txn, const bergy_commit *source,
                                        bergy_error *err)
{
    bergy_commit kept;
    assert(source->id);
    if (txn->merge_source.id)
        return bergy_fail(err, BERGY_INVALID, "a transaction can merge only once");
    BERGY_TRY(bergy_history_commit(&kept, txn->catalog, &txn->arena, source->id, err));
    txn->merge_target = txn->base;
    BERGY_TRY(bergy_txn_stage(txn, (bergy_step){run_merge}, err));
    txn->merge_source = kept;
    return BERGY_OK;
}
