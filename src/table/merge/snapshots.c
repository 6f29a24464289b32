/* Taking over the source's own snapshots: for a fast-forward, and for the table's refs. */
#include "format/table_change.h"
#include "format/three_way.h"
#include "table/delta/request.h"
#include "table/merge/state.h"

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The snapshot's JSON, with the id that its schema has on the target. */
static bergy_status describe(bergy_json **out, const bergy_table_merge *merge,
                             const bergy_snapshot *snapshot, bergy_error *err)
{
    const bergy_schema *schema = bergy_metadata_snapshot_schema(merge->sides.source, snapshot);
    BERGY_TRY(bergy_json_parse(out, merge->arena, snapshot->text, err));
    for (size_t i = 0; i < merge->merged->schema_count; i++) {
        if (bergy_schema_same(merge->merged->schemas[i], schema))
            bergy_json_set_int(*out, "schema-id", merge->merged->schemas[i]->id);
    }
    return BERGY_OK;
}

static bool sort_orders_agree(const bergy_table_merge *merge)
{
    const bergy_metadata *source = merge->sides.source;
    for (size_t i = 0; i < source->sort_order_count; i++) {
        const bergy_sort_order *theirs = source->sort_orders[i];
        const bergy_sort_order *ours = bergy_metadata_sort_order(merge->merged, theirs->id);
        if (!ours || !bergy_sort_order_same(ours, theirs))
            return false;
    }
    return true;
}

/* Whether the target has not handed out the numbers that the snapshot uses. */
static bool is_ahead(const bergy_metadata *table, const bergy_snapshot *snapshot)
{
    return (table->format_version < 2 || snapshot->sequence_number > table->last_sequence_number) &&
           (table->format_version < 3 || snapshot->first_row_id >= table->next_row_id);
}

/* Add `head` and those of its ancestors that the target lacks, as they are, if that can be. */
static bergy_status adopt(bool *is_done, bergy_table_merge *merge, const bergy_snapshot *head,
                          bergy_error *err)
{
    bergy_snapshots line = bergy_metadata_ancestors(merge->arena, merge->sides.source, head);
    size_t count = 0;
    *is_done = false;
    for (; count < line.count; count++) {
        const bergy_snapshot *known = bergy_metadata_snapshot(merge->merged, line.items[count]->id);
        if (known && !bergy_snapshot_same(known, line.items[count]))
            return bergy_fail(err, BERGY_CONFLICT, "the two sides gave one id to two snapshots");
        if (known)
            break;
        if (!is_ahead(merge->merged, line.items[count]))
            return BERGY_OK;
    }
    /* What expired snapshots handed out cannot be told. */
    bool is_cut = count == line.count && line.items[count - 1]->parent_id != BERGY_NO_SNAPSHOT;
    if (is_cut || (count > 0 && !sort_orders_agree(merge)))
        return BERGY_OK;
    bergy_change change = bergy_change_empty(merge->arena);
    while (count-- > 0) {
        bergy_json *snapshot;
        BERGY_TRY(describe(&snapshot, merge, line.items[count], err));
        bergy_json_set(bergy_change_update(&change, "add-snapshot"), "snapshot", snapshot);
    }
    *is_done = true;
    return bergy_merge_step(merge, change, err);
}

bergy_status bergy_merge_fast_forward(bool *is_done, bergy_table_merge *merge, bergy_error *err)
{
    bergy_table_sides sides = merge->sides;
    const bergy_snapshot *head = sides.source->current_snapshot;
    const bergy_snapshot *base = sides.base->current_snapshot;
    *is_done = false;
    if (!head || bergy_snapshot_same(base, head) ||
        !bergy_snapshot_same(base, sides.target->current_snapshot))
        return BERGY_OK;
    BERGY_TRY(adopt(is_done, merge, head, err));
    if (!*is_done)
        return BERGY_OK;
    BERGY_TRY(bergy_merge_check_fit(merge, sides.source, err));
    /* In a change of its own, so that the log has the time of the merge and not the snapshot's. */
    bergy_change change = bergy_change_empty(merge->arena);
    bergy_change_set_branch(&change, merge->merged, BERGY_MAIN_BRANCH, head->id);
    return bergy_merge_step(merge, change, err);
}

/* Add the snapshot with the same files but no parent, numbered after all that both sides have. */
static bergy_status graft(bergy_table_merge *merge, const bergy_snapshot *snapshot,
                          bergy_error *err)
{
    const bergy_metadata *source = merge->sides.source;
    const bergy_metadata *table = merge->merged;
    bergy_json *json;
    BERGY_TRY(describe(&json, merge, snapshot, err));
    bergy_json_remove(json, "parent-snapshot-id");
    if (table->format_version >= 2)
        bergy_json_set_int(json, "sequence-number",
                           larger(source->last_sequence_number, table->last_sequence_number) + 1);
    if (table->format_version >= 3) {
        bergy_json_set_int(json, "first-row-id", larger(source->next_row_id, table->next_row_id));
        bergy_json_set_int(json, "added-rows", 0);
    }
    bergy_change change = bergy_change_empty(merge->arena);
    bergy_json_set(bergy_change_update(&change, "add-snapshot"), "snapshot", json);
    return bergy_merge_step(merge, change, err);
}

/* By name. Main has only its retention. */
static bergy_json *refs_of(bergy_arena *arena, const bergy_metadata *table)
{
    bergy_json *refs = bergy_json_object(arena);
    bergy_snapshot_ref main = {BERGY_MAIN_BRANCH, 0,           true, BERGY_ABSENT,
                               BERGY_ABSENT,      BERGY_ABSENT};
    bergy_json_set(refs, main.name, bergy_snapshot_ref_to_json(arena, &main));
    for (size_t i = 0; i < table->ref_count; i++) {
        bergy_snapshot_ref ref = table->refs[i];
        if (bergy_text_equal(ref.name, main.name))
            ref.snapshot_id = main.snapshot_id;
        bergy_json_set(refs, ref.name, bergy_snapshot_ref_to_json(arena, &ref));
    }
    return refs;
}

static bergy_status set_ref(bergy_table_merge *merge, const char *name, const bergy_json *json,
                            bergy_error *err)
{
    bergy_snapshot_ref ref;
    BERGY_TRY(bergy_snapshot_ref_from_json(&ref, name, json, err));
    if (bergy_text_equal(name, BERGY_MAIN_BRANCH)) {
        if (!merge->merged->current_snapshot)
            return bergy_fail(err, BERGY_CONFLICT, "the target has no snapshot to keep on main");
        ref.snapshot_id = merge->merged->current_snapshot->id;
    } else {
        const bergy_snapshot *snapshot;
        bool is_there;
        BERGY_TRY(
            bergy_metadata_find_snapshot(&snapshot, merge->sides.source, ref.snapshot_id, err));
        BERGY_TRY(adopt(&is_there, merge, snapshot, err));
        if (!is_there)
            BERGY_TRY(graft(merge, snapshot, err));
    }
    bergy_change change = bergy_change_empty(merge->arena);
    bergy_change_set_ref(&change, merge->arena, merge->merged, &ref);
    return bergy_merge_step(merge, change, err);
}

bergy_status bergy_merge_refs(bergy_table_merge *merge, bergy_error *err)
{
    bergy_arena *arena = merge->arena;
    bergy_json_sides sides = {refs_of(arena, merge->sides.base),
                              refs_of(arena, merge->sides.source),
                              refs_of(arena, merge->sides.target)};
    bergy_json *refs;
    BERGY_TRY(bergy_three_way_members(&refs, arena, sides, "the table's branch or tag", err));
    for (bergy_json_member ref = {0}; bergy_json_next(&ref, refs);) {
        if (ref.value != bergy_json_get(sides.target, ref.key))
            BERGY_TRY(set_ref(merge, ref.key, ref.value, err));
    }
    bergy_change change = bergy_change_empty(arena);
    for (bergy_json_member ref = {0}; bergy_json_next(&ref, sides.target);) {
        if (!bergy_json_get(refs, ref.key))
            bergy_json_set_string(bergy_change_update(&change, "remove-snapshot-ref"), "ref-name",
                                  ref.key);
    }
    return bergy_merge_step(merge, change, err);
}
