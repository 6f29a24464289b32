#include "catalog/merge.h"

#include "catalog/internal.h"
#include "catalog/merge/state.h"
#include "catalog/revive.h"
#include "catalog/stream.h"

static const bergy_object *subject_of(const bergy_merge_item *item)
{
    if (item->result)
        return item->result;
    if (item->source)
        return item->source;
    return item->target ? item->target : item->base;
}

static bool is_namespace(const bergy_object *object)
{
    return object && object->kind == BERGY_OBJECT_NAMESPACE;
}

static bergy_bytes name_key(const bergy_merger *self, const bergy_object *object)
{
    return bergy_key_of_name(self->arena, object->name, object->kind);
}

/* Two branches may each have made a namespace, so one that gave way to its namesake is the same. */
static void list_items(bergy_merger *self, const bergy_object_changes *changes)
{
    bergy_map halves = {.arena = self->arena};
    for (size_t i = 0; i < changes->count; i++) {
        bergy_object_change change = changes->items[i];
        const bergy_object *object = bergy_object_change_subject(change);
        bool is_half = is_namespace(object) && (!change.before || !change.after);
        bergy_merge_item *item = is_half ? bergy_map_get(&halves, name_key(self, object)) : NULL;
        if (!item) {
            item = BERGY_NEW(self->arena, bergy_merge_item);
            BERGY_PUSH(self->arena, &self->items, item);
        }
        if (is_half)
            bergy_map_put(&halves, name_key(self, object), item);
        item->base = change.before ? change.before : item->base;
        item->source = change.after ? change.after : item->source;
        bergy_map_put(&self->by_id, bergy_bytes_of(object->id), item);
    }
}

/* What the target has under the object's name, or NULL. */
static bergy_status find_namesake(const bergy_object **out, bergy_merger *self,
                                  const bergy_object *object, bergy_error *err)
{
    BERGY_TRY(bergy_txn_get(out, self->txn, name_key(self, object), err));
    if (*out && bergy_object_is_implicit(*out))
        *out = NULL;
    return BERGY_OK;
}

static bergy_status find_target(bergy_merger *self, bergy_merge_item *item, bergy_error *err)
{
    const bergy_object *known = item->base ? item->base : item->source;
    BERGY_TRY(bergy_txn_find_id(&item->target, self->txn, known->id, err));
    if (item->target || !is_namespace(known))
        return BERGY_OK;
    const bergy_object *namesake;
    BERGY_TRY(find_namesake(&namesake, self, known, err));
    const bergy_merge_item *owner =
        namesake ? bergy_map_get(&self->by_id, bergy_bytes_of(namesake->id)) : NULL;
    if (namesake && (!owner || owner == item)) {
        item->target = namesake;
        bergy_map_put(&self->by_id, bergy_bytes_of(namesake->id), item);
    }
    return BERGY_OK;
}

/* The result's name must be free once the merge has dropped and renamed what it does. */
static bergy_status claim_name(bergy_merger *self, bergy_merge_item *item, bergy_error *err)
{
    const bergy_object *holder;
    if (!item->result)
        return BERGY_OK;
    BERGY_TRY(find_namesake(&holder, self, item->result, err));
    bergy_merge_item *owner =
        holder ? bergy_map_get(&self->by_id, bergy_bytes_of(holder->id)) : NULL;
    if (!holder || owner == item ||
        (owner && (!owner->result || !bergy_name_equal(owner->result->name, holder->name))))
        return BERGY_OK;
    const char *conflict = bergy_text_format(self->arena, "the target has another %s of that name",
                                             bergy_object_kind_name(holder->kind));
    BERGY_TRY(bergy_merge_item_settle(self, item, conflict, err));
    if (item->choice != BERGY_MERGE_TAKE_SOURCE || owner ||
        !bergy_name_equal(item->result->name, holder->name))
        return BERGY_OK;
    owner = BERGY_NEW(self->arena, bergy_merge_item);
    owner->target = holder;
    BERGY_PUSH(self->arena, &self->items, owner);
    return BERGY_OK;
}

/* Its offset would be a state that the merged table never passes through. */
static bergy_status check_stream(bergy_merger *self, bergy_merge_item *item, bergy_error *err)
{
    bergy_stream stream;
    bool differs;
    if (item->conflict || !item->base || !item->result || item->result->kind != BERGY_OBJECT_STREAM)
        return BERGY_OK;
    BERGY_TRY(bergy_merge_contents_differ(&differs, self, item->base, item->source, err));
    BERGY_TRY(bergy_stream_decode(&stream, self->arena, item->result, err));
    const bergy_merge_item *table = bergy_map_get(&self->by_id, bergy_bytes_of(stream.table_id));
    if (!differs || !table || !table->base)
        return BERGY_OK;
    BERGY_TRY(bergy_merge_contents_differ(&differs, self, table->base, table->target, err));
    if (!differs)
        return BERGY_OK;
    return bergy_merge_item_settle(
        self, item, "it was consumed on the source, and its table changed on both sides", err);
}

static bergy_status check_rules(const bergy_merger *self, bergy_error *err)
{
    for (size_t i = 0; i < self->options->rules.count; i++) {
        const bergy_merge_rule *rule = &self->options->rules.items[i];
        bool is_used = false;
        for (size_t k = 0; k < self->items.count && !is_used; k++)
            is_used = bergy_merge_rule_matches(rule, self->items.items[k]);
        if (!is_used)
            return bergy_fail(err, BERGY_NOT_FOUND, "the source has changed nothing called \"%s\"",
                              bergy_name_text(self->arena, rule->name));
    }
    return BERGY_OK;
}

static bergy_status plan(bergy_merger *self, const bergy_commit *base, bergy_error *err)
{
    bergy_object_changes changes;
    BERGY_TRY(bergy_history_diff(&changes, bergy_txn_catalog(self->txn), self->arena, base,
                                 &self->options->source, err));
    list_items(self, &changes);
    size_t count = self->items.count;
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(find_target(self, self->items.items[i], err));
    BERGY_TRY(check_rules(self, err));
    for (size_t i = 0; i < count; i++) {
        bergy_merge_item *item = self->items.items[i];
        if (bergy_merge_item_plan(self, item, err) != BERGY_OK)
            return bergy_wrap(err, "merging \"%s\"",
                              bergy_name_text(self->arena, subject_of(item)->name));
    }
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(check_stream(self, self->items.items[i], err));
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(claim_name(self, self->items.items[i], err));
    return BERGY_OK;
}

/* NULL if the target stays as it is. */
static const char *action_of(const bergy_merge_item *item)
{
    static const char *const choices[] = {"conflict", "take source", "take target"};
    if (item->conflict)
        return choices[item->choice];
    if (bergy_object_equal(item->target, item->result))
        return item->table && !bergy_table_merge_is_empty(item->table) ? "change" : NULL;
    if (!item->target)
        return "create";
    return item->result ? "change" : "drop";
}

static void report(bergy_merge_report *out, const bergy_merger *self)
{
    for (size_t i = 0; i < self->items.count; i++) {
        const bergy_merge_item *item = self->items.items[i];
        const bergy_object *subject = subject_of(item);
        bergy_merge_outcome outcome = {subject->kind, subject->name, action_of(item),
                                       item->conflict,
                                       item->conflict && item->choice == BERGY_MERGE_REFUSE};
        out->refused_count += outcome.is_refused;
        if (outcome.action)
            BERGY_PUSH(self->arena, &out->outcomes, outcome);
    }
}

static bergy_status refuse(const bergy_merge_report *report, bergy_arena *arena, bergy_error *err)
{
    const bergy_merge_outcome *first = report->outcomes.items;
    while (!first->is_refused)
        first++;
    if (report->refused_count > 1)
        return bergy_fail(err, BERGY_CONFLICT,
                          "%zu conflicts, which a dry run lists; the first is in %s \"%s\": %s",
                          report->refused_count, bergy_object_kind_name(first->kind),
                          bergy_name_text(arena, first->name), first->conflict);
    return bergy_fail(err, BERGY_CONFLICT, "conflict in %s \"%s\": %s",
                      bergy_object_kind_name(first->kind), bergy_name_text(arena, first->name),
                      first->conflict);
}

static bergy_status stage_objects(const bergy_merger *self, bergy_error *err)
{
    bergy_object_changes changes = {0};
    for (size_t i = 0; i < self->items.count; i++) {
        const bergy_merge_item *item = self->items.items[i];
        /* A table that is planned for must still be as it was, when the merge commits. */
        if (item->table || !bergy_object_equal(item->target, item->result))
            BERGY_PUSH(self->arena, &changes, (bergy_object_change){item->target, item->result});
    }
    return bergy_txn_replace_objects(self->txn, changes, err);
}

static bergy_status stage_table(const bergy_merger *self, const bergy_merge_item *item,
                                bergy_error *err)
{
    bergy_catalog *catalog = bergy_txn_catalog(self->txn);
    bergy_revival revival = {0};
    bergy_change_list changes;
    BERGY_TRY(bergy_history_load_table(&revival.table, catalog, self->arena, item->source, err));
    BERGY_TRY(bergy_revive(catalog, revival, err));
    BERGY_TRY(bergy_table_merge_write(&changes, item->table, err));
    for (size_t i = 0; i < changes.count; i++)
        BERGY_TRY(bergy_txn_change_table(self->txn, item->result->name, bergy_operation_fixed,
                                         &changes.items[i], err));
    return BERGY_OK;
}

static bergy_status find_base(bergy_merge_report *out, bergy_txn *txn, const bergy_commit *source,
                              bergy_error *err)
{
    bergy_commits bases;
    BERGY_TRY(bergy_history_merge_bases(&bases, bergy_txn_catalog(txn), bergy_txn_arena(txn),
                                        source, bergy_txn_base(txn), err));
    if (bases.count > 1)
        return bergy_fail(
            err, BERGY_CONFLICT,
            "earlier merges crossed, so there are several merge bases: commits %s and "
            "%s",
            bases.items[0].id, bases.items[1].id);
    out->base = bases.items[0];
    out->is_up_to_date = bergy_text_equal(out->base.id, source->id);
    return BERGY_OK;
}

bergy_status bergy_merge_stage(bergy_merge_report *out, bergy_txn *txn,
                               const bergy_merge_options *options, bergy_merge_engine *engine,
                               bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(txn);
    bergy_merger self = {txn, arena, options, engine, .by_id = {.arena = arena}};
    *out = (bergy_merge_report){0};
    assert(bergy_txn_step_count(txn) == 0);
    BERGY_TRY(find_base(out, txn, &options->source, err));
    if (out->is_up_to_date)
        return BERGY_OK;
    BERGY_TRY(plan(&self, &out->base, err));
    report(out, &self);
    if (out->refused_count > 0)
        return options->is_dry_run ? BERGY_OK : refuse(out, arena, err);
    BERGY_TRY(bergy_txn_set_merge_parent(txn, &options->source, err));
    BERGY_TRY(stage_objects(&self, err));
    for (size_t i = 0; i < self.items.count && !options->is_dry_run; i++) {
        const bergy_merge_item *item = self.items.items[i];
        if (item->table && stage_table(&self, item, err) != BERGY_OK)
            return bergy_wrap(err, "merging \"%s\"", bergy_name_text(arena, item->result->name));
    }
    return BERGY_OK;
}
