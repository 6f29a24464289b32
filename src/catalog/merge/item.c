/* What becomes of one object. */
#include "catalog/merge/state.h"
#include "format/three_way.h"

static bergy_status load(const bergy_metadata **out, const bergy_merger *merger,
                         const bergy_object *table, bergy_error *err)
{
    return bergy_history_load_table(out, bergy_txn_catalog(merger->txn), merger->arena, table, err);
}

static bool stores_the_same(const bergy_object *a, const bergy_object *b)
{
    return a->kind == b->kind && bergy_text_equal(a->metadata_location, b->metadata_location) &&
           (bergy_json_size(a->properties) + bergy_json_size(b->properties) == 0 ||
            bergy_json_equal(a->properties, b->properties));
}

bergy_status bergy_merge_contents_differ(bool *out, const bergy_merger *merger,
                                         const bergy_object *base, const bergy_object *side,
                                         bergy_error *err)
{
    const bergy_metadata *before;
    const bergy_metadata *after;
    *out = !side || !stores_the_same(base, side);
    if (!*out || !side || base->kind != BERGY_OBJECT_TABLE)
        return BERGY_OK;
    /* A merge gives a table new metadata, though it may hold just what the source's did. */
    BERGY_TRY(load(&before, merger, base, err));
    BERGY_TRY(load(&after, merger, side, err));
    return bergy_table_merge_differs(out, bergy_txn_io(merger->txn), merger->engine, before, after,
                                     err);
}

static const bergy_object *named(bergy_arena *arena, const bergy_object *object, bergy_name name)
{
    bergy_object *copy = bergy_arena_copy(arena, object, sizeof *object);
    copy->name = name;
    return copy;
}

/* If `base` holds what the target does, a conflict is no reason to stop: the source's will do. */
static bergy_status plan_table(const bergy_merger *merger, bergy_merge_item *item,
                               const bergy_object *base, bergy_error *err)
{
    bergy_table_sides sides;
    BERGY_TRY(load(&sides.base, merger, base, err));
    BERGY_TRY(load(&sides.source, merger, item->source, err));
    BERGY_TRY(load(&sides.target, merger, item->target, err));
    bergy_status status = bergy_table_merge_plan(
        &item->table, merger->arena, bergy_txn_io(merger->txn), merger->engine, sides, err);
    if (status != BERGY_CONFLICT)
        return status;
    bergy_error cause = *err;
    bool differs;
    BERGY_TRY(bergy_merge_contents_differ(&differs, merger, base, item->target, err));
    if (differs) {
        *err = cause;
        return BERGY_CONFLICT;
    }
    item->result = named(merger->arena, item->source, item->result->name);
    return BERGY_OK;
}

static bergy_status plan_namespace(const bergy_merger *merger, bergy_merge_item *item,
                                   bergy_error *err)
{
    bergy_json_sides sides = {item->base ? item->base->properties : NULL, item->source->properties,
                              item->target->properties};
    bergy_object *result = bergy_arena_copy(merger->arena, item->result, sizeof *result);
    bergy_json *properties;
    BERGY_TRY(bergy_three_way_members(&properties, merger->arena, sides, "property", err));
    result->properties = properties;
    item->result = result;
    return BERGY_OK;
}

/* Both sides have it. */
static bergy_status plan_change(const bergy_merger *merger, bergy_merge_item *item,
                                bergy_error *err)
{
    const bergy_object *base = item->base;
    const bergy_object *source = item->source;
    const bergy_object *target = item->target;
    bool is_renamed = !base || !bergy_name_equal(base->name, source->name);
    if (is_renamed && !bergy_name_equal(source->name, target->name) &&
        (!base || !bergy_name_equal(base->name, target->name)))
        return bergy_fail(err, BERGY_CONFLICT, "the two sides gave it different names");
    item->result = named(merger->arena, target, is_renamed ? source->name : target->name);
    if (source->kind == BERGY_OBJECT_NAMESPACE)
        return plan_namespace(merger, item, err);
    if (base && stores_the_same(base, source))
        return BERGY_OK;
    /* Two readers of a stream that stopped at one offset have still both had its rows. */
    if (source->metadata_location && stores_the_same(source, target))
        return BERGY_OK;
    if (!base)
        return bergy_fail(err, BERGY_CONFLICT, "both sides have it, and their merge base does not");
    if (source->kind == BERGY_OBJECT_TABLE)
        return plan_table(merger, item, base, err);
    if (!stores_the_same(base, target))
        return bergy_fail(err, BERGY_CONFLICT, "it was %s on both sides",
                          source->metadata_location ? "changed" : "consumed");
    item->result = named(merger->arena, source, item->result->name);
    return BERGY_OK;
}

/* One side has dropped it. */
static bergy_status plan_drop(const bergy_merger *merger, bergy_merge_item *item, bergy_error *err)
{
    const bergy_object *kept = item->source ? item->source : item->target;
    bool differs = kept && !bergy_name_equal(item->base->name, kept->name);
    if (kept && !differs)
        BERGY_TRY(bergy_merge_contents_differ(&differs, merger, item->base, kept, err));
    if (differs)
        return bergy_fail(err, BERGY_CONFLICT, "it was dropped on the %s and changed on the %s",
                          item->source ? "target" : "source", item->source ? "source" : "target");
    item->result = NULL;
    return BERGY_OK;
}

bergy_status bergy_merge_item_plan(bergy_merger *merger, bergy_merge_item *item, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    item->result = item->source;
    if (item->source && item->target)
        status = plan_change(merger, item, err);
    else if (item->base)
        status = plan_drop(merger, item, err);
    if (status != BERGY_CONFLICT)
        return status;
    return bergy_merge_item_settle(merger, item, bergy_text_copy(merger->arena, err->message), err);
}

static bool has_name(const bergy_object *object, bergy_name name)
{
    if (!object || object->name.count != name.count)
        return false;
    for (size_t i = 0; i < name.count; i++) {
        if (!bergy_text_equal_folded(object->name.parts[i], name.parts[i]))
            return false;
    }
    return true;
}

bool bergy_merge_rule_matches(const bergy_merge_rule *rule, const bergy_merge_item *item)
{
    return has_name(item->base, rule->name) || has_name(item->source, rule->name) ||
           has_name(item->target, rule->name);
}

bergy_status bergy_merge_item_settle(bergy_merger *merger, bergy_merge_item *item,
                                     const char *conflict, bergy_error *err)
{
    const bergy_merge_options *options = merger->options;
    item->conflict = conflict;
    item->choice = options->choice;
    for (size_t i = 0; i < options->rules.count; i++) {
        if (bergy_merge_rule_matches(&options->rules.items[i], item))
            item->choice = options->rules.items[i].choice;
    }
    item->table = NULL;
    item->result = item->choice == BERGY_MERGE_TAKE_SOURCE ? item->source : item->target;
    if (item->choice != BERGY_MERGE_TAKE_SOURCE || !item->source || !item->target ||
        item->source->kind != BERGY_OBJECT_TABLE)
        return BERGY_OK;
    /* As a change of the target's table, so that it keeps its history. */
    item->result = named(merger->arena, item->target, item->source->name);
    return plan_table(merger, item, item->target, err);
}
