/* Undoing one commit by a new one. */
#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/restore.h"
#include "catalog/revive.h"
#include "format/aspect.h"
#include "format/table_change.h"

/* A table on either side of the commit. */
typedef struct undoing {
    bergy_catalog *catalog;
    const bergy_metadata *before;
    const bergy_metadata *after;
} undoing;

static bergy_status fail_changed(bergy_arena *arena, unsigned aspects, bergy_error *err)
{
    return bergy_fail(err, BERGY_CONFLICT, "a later commit changed its %s",
                      bergy_aspects_text(arena, aspects));
}

/* Rows that were written under a layout may not fit the one before it, and the reverse. */
static unsigned dependants_of(unsigned aspects)
{
    unsigned layout = BERGY_ASPECT_SCHEMA | BERGY_ASPECT_SPEC | BERGY_ASPECT_SORT_ORDER;
    if (aspects & layout)
        aspects |= layout;
    if (aspects & BERGY_ASPECT_SCHEMA)
        aspects |= BERGY_ASPECT_ROWS | BERGY_ASPECT_REFS;
    if (aspects & BERGY_ASPECT_ROWS)
        aspects |= BERGY_ASPECT_SCHEMA | BERGY_ASPECT_FORMAT_VERSION;
    return aspects & ~(unsigned)BERGY_ASPECT_PROPERTIES;
}

static bergy_status undo_property(bergy_change *out, const undoing *undo,
                                  const bergy_metadata *base, const char *key, bergy_error *err)
{
    const char *before = bergy_json_get_string(undo->before->properties, key);
    const char *after = bergy_json_get_string(undo->after->properties, key);
    if (bergy_text_equal(before, after))
        return BERGY_OK;
    if (!bergy_text_equal(after, bergy_json_get_string(base->properties, key)))
        return bergy_fail(err, BERGY_CONFLICT, "a later commit changed its property \"%s\"", key);
    if (before)
        bergy_json_set_string(
            bergy_json_set_object(bergy_change_update(out, "set-properties"), "updates"), key,
            before);
    else
        bergy_json_push_string(
            bergy_json_set_array(bergy_change_update(out, "remove-properties"), "removals"), key);
    return BERGY_OK;
}

static bergy_status undo_properties(bergy_change *out, const undoing *undo,
                                    const bergy_metadata *base, bergy_error *err)
{
    for (bergy_json_member member = {0}; bergy_json_next(&member, undo->before->properties);)
        BERGY_TRY(undo_property(out, undo, base, member.key, err));
    for (bergy_json_member member = {0}; bergy_json_next(&member, undo->after->properties);)
        if (!bergy_json_get(undo->before->properties, member.key))
            BERGY_TRY(undo_property(out, undo, base, member.key, err));
    return BERGY_OK;
}

static bergy_status undo_refs(bergy_change *out, bergy_arena *arena, const undoing *undo,
                              const bergy_metadata *base, bergy_error *err)
{
    for (size_t i = 0; i < undo->after->ref_count; i++) {
        const char *name = undo->after->refs[i].name;
        if (!bergy_metadata_ref(undo->before, name))
            bergy_json_set_string(bergy_change_update(out, "remove-snapshot-ref"), "ref-name",
                                  name);
    }
    for (size_t i = 0; i < undo->before->ref_count; i++) {
        bergy_snapshot_ref ref = undo->before->refs[i];
        const bergy_snapshot_ref *after = bergy_metadata_ref(undo->after, ref.name);
        const bergy_snapshot_ref *now = bergy_metadata_ref(base, ref.name);
        if (bergy_snapshot_ref_equal(&ref, after))
            continue;
        if (!bergy_snapshot_ref_equal(after, now))
            return bergy_fail(err, BERGY_CONFLICT, "a later commit changed its ref \"%s\"",
                              ref.name);
        if (!bergy_metadata_snapshot(base, ref.snapshot_id))
            return bergy_fail(err, BERGY_CONFLICT, "its snapshot %lld has expired",
                              (long long)ref.snapshot_id);
        bergy_change_set_ref(out, arena, base, &ref);
    }
    return BERGY_OK;
}

/* Adding a part that the table still has only selects it, whatever its id is by now. */
static void bring_back(bergy_change *out, const char *add, const char *key, const bergy_json *part,
                       const char *select, const char *id_key)
{
    bergy_json_set(bergy_change_update(out, add), key, part);
    bergy_json_set_int(bergy_change_update(out, select), id_key, -1);
}

static void undo_layout(bergy_change *out, bergy_arena *arena, const bergy_metadata *before,
                        unsigned aspects)
{
    if (aspects & BERGY_ASPECT_SCHEMA)
        bring_back(out, "add-schema", "schema", bergy_schema_to_json(arena, before->schema),
                   "set-current-schema", "schema-id");
    if (aspects & BERGY_ASPECT_SPEC)
        bring_back(out, "add-spec", "spec", bergy_spec_to_json(arena, before->spec),
                   "set-default-spec", "spec-id");
    if (aspects & BERGY_ASPECT_SORT_ORDER)
        bring_back(out, "add-sort-order", "sort-order",
                   bergy_sort_order_to_json(arena, before->sort_order), "set-default-sort-order",
                   "sort-order-id");
    if (aspects & BERGY_ASPECT_LOCATION)
        bergy_json_set_string(bergy_change_update(out, "set-location"), "location",
                              before->location);
}

static bergy_status undo_table(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                               void *context, bergy_error *err)
{
    const undoing *undo = context;
    unsigned aspects = bergy_aspects_differing(undo->before, undo->after);
    unsigned later = bergy_aspects_differing(undo->after, base) & dependants_of(aspects);
    if (aspects & BERGY_ASPECT_FORMAT_VERSION)
        return bergy_fail(err, BERGY_CONFLICT, "its format version cannot be lowered");
    if (aspects == 0)
        return bergy_fail(err, BERGY_CONFLICT,
                          "the commit changed only its history or statistics, which cannot be "
                          "undone");
    if (later)
        return fail_changed(arena, later, err);
    undo_layout(out, arena, undo->before, aspects);
    BERGY_TRY(undo_properties(out, undo, base, err));
    BERGY_TRY(undo_refs(out, arena, undo, base, err));
    if (aspects & BERGY_ASPECT_ROWS)
        return bergy_revive(undo->catalog, (bergy_revival){.table = undo->before}, err);
    return BERGY_OK;
}

static bool keeps_table(bergy_object_change change)
{
    return change.before && change.after && change.after->kind == BERGY_OBJECT_TABLE;
}

/* Later commits may have changed a new table and been reverted, which leaves another file. */
static bergy_status check_as_created(bergy_txn *txn, const bergy_object *created,
                                     const bergy_object *now, bergy_error *err)
{
    const bergy_metadata *first;
    const bergy_metadata *last;
    BERGY_TRY(bergy_history_load_table(&first, txn->catalog, &txn->arena, created, err));
    BERGY_TRY(bergy_txn_load_table(&last, txn, now->name, err));
    unsigned aspects = bergy_aspects_differing(first, last);
    if (aspects == 0)
        return BERGY_OK;
    (void)fail_changed(&txn->arena, aspects, err);
    return bergy_wrap(err, "dropping table \"%s\"", bergy_name_text(&txn->arena, now->name));
}

/* What undoes `change`, but for the contents of a table that stays. */
static bergy_status invert(bergy_object_changes *out, bergy_txn *txn, bergy_object_change change,
                           bergy_error *err)
{
    bergy_object_change inverse = {change.after, change.before};
    const bergy_object *now = NULL;
    if (change.after && change.after->kind == BERGY_OBJECT_TABLE)
        BERGY_TRY(bergy_txn_find_id(&now, txn, change.after->id, err));
    if (now && change.before && bergy_name_equal(change.before->name, change.after->name))
        return BERGY_OK;
    if (now && bergy_name_equal(now->name, change.after->name)) {
        inverse.before = now;
        if (change.before) {
            bergy_object *renamed = bergy_arena_copy(&txn->arena, now, sizeof *now);
            renamed->name = change.before->name;
            inverse.after = renamed;
        } else {
            BERGY_TRY(check_as_created(txn, change.after, now, err));
        }
    }
    BERGY_PUSH(&txn->arena, out, inverse);
    return BERGY_OK;
}

static bergy_status stage_contents(bergy_txn *txn, bergy_object_change change, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_object *now;
    if (!keeps_table(change) ||
        bergy_text_equal(change.before->metadata_location, change.after->metadata_location))
        return BERGY_OK;
    undoing *undo = BERGY_NEW(arena, undoing);
    undo->catalog = txn->catalog;
    BERGY_TRY(bergy_history_load_table(&undo->before, txn->catalog, arena, change.before, err));
    BERGY_TRY(bergy_history_load_table(&undo->after, txn->catalog, arena, change.after, err));
    BERGY_TRY(bergy_txn_find_id(&now, txn, change.after->id, err));
    assert(now); /* Otherwise the replacement has failed. */
    return bergy_txn_change_table(txn, now->name, undo_table, undo, err);
}

static bergy_status read_changes(bergy_object_changes *out, bergy_txn *txn,
                                 const bergy_commit *commit, bergy_error *err)
{
    bergy_commits bases;
    bergy_commit parent = *commit;
    BERGY_TRY(
        bergy_history_merge_bases(&bases, txn->catalog, &txn->arena, &txn->base, commit, err));
    if (!bergy_text_equal(bases.items[0].id, commit->id))
        return bergy_fail(err, BERGY_INVALID, "it is not in the history of \"%s\"",
                          txn->options.ref);
    BERGY_TRY(bergy_history_step_back(&parent, txn->catalog, &txn->arena, err));
    return bergy_history_diff(out, txn->catalog, &txn->arena, &parent, commit, err);
}

bergy_status bergy_txn_revert(bergy_txn *txn, const bergy_commit *commit, bergy_error *err)
{
    bergy_object_changes changes = {0};
    bergy_object_changes inverse = {0};
    BERGY_TRY(read_changes(&changes, txn, commit, err));
    for (size_t i = 0; i < changes.count; i++)
        if (!bergy_object_change_is_implicit(changes.items[i]))
            BERGY_TRY(invert(&inverse, txn, changes.items[i], err));
    BERGY_TRY(bergy_txn_replace_objects(txn, inverse, err));
    for (size_t i = 0; i < changes.count; i++)
        BERGY_TRY(stage_contents(txn, changes.items[i], err));
    return BERGY_OK;
}
