/* Committing the source's net change of rows on the target, as one snapshot. */
#include <inttypes.h>

#include "table/delta/request.h"
#include "table/merge/state.h"

typedef struct writer {
    bergy_table_merge *merge;
    bergy_delta_options delta;
    bergy_marked_files losses; /* The target's files that stay, with what they lose. */
    bergy_merge_arrivals arrivals;
    BERGY_VECTOR(bool) must_copy;
    /* The source's snapshots since the base's, newest first; all if it does not descend from it. */
    bergy_snapshots line;
    bool descends;
} writer;

static bergy_bitmap *less(bergy_arena *arena, const bergy_bitmap *a, const bergy_bitmap *b)
{
    bergy_bitmap *rest = bergy_bitmap_copy(arena, a);
    bergy_bitmap_difference(rest, b);
    return rest;
}

/* Deletes cannot be taken back, so rows that a rollback revived come in a copy of their file. */
static bool is_kept(bergy_arena *arena, const bergy_merge_file *file)
{
    return file->target.task && file->deleted &&
           bergy_bitmap_cardinality(less(arena, file->target.deleted, file->deleted)) == 0;
}

static void sort_file(writer *self, const bergy_merge_file *file)
{
    bergy_arena *arena = self->merge->arena;
    const bergy_task *ours = file->target.task;
    if (is_kept(arena, file)) {
        bergy_marked_add(&self->losses, arena, *ours,
                         less(arena, file->deleted, file->target.deleted));
        return;
    }
    if (ours)
        BERGY_PUSH(arena, &self->delta.removed, ours->file);
    if (!file->deleted)
        return;
    bergy_task task = *file->source.task;
    task.delete_count = 0;
    bergy_marked_add(&self->arrivals.files, arena, task, file->deleted);
    BERGY_PUSH(arena, &self->must_copy, ours != NULL);
}

static void trace_source(writer *self)
{
    bergy_table_sides sides = self->merge->sides;
    bergy_snapshots *line = &self->line;
    *line =
        bergy_metadata_ancestors(self->merge->arena, sides.source, sides.source->current_snapshot);
    for (size_t i = 0; i < line->count; i++) {
        if (bergy_snapshot_same(line->items[i], sides.base->current_snapshot)) {
            self->descends = true;
            line->count = i;
        }
    }
}

/*
 * A file has the row ids of the branch that lists it. If the source got the base by a merge, those
 * of a file that it has since removed are only in its history.
 */
static bergy_status recall_removed(bergy_map *missing, const writer *self, bergy_error *err)
{
    const bergy_metadata *source = self->merge->sides.source;
    size_t left = missing->entries.count;
    for (size_t i = 0; left > 0 && i + 1 < self->line.count; i++) {
        bergy_diff diff;
        if (bergy_text_equal(self->line.items[i]->operation, "append"))
            continue;
        BERGY_TRY(bergy_merge_diff(&diff, self->merge,
                                   (bergy_diff_state){source, self->line.items[i + 1]},
                                   (bergy_diff_state){source, self->line.items[i]}, err));
        for (size_t k = 0; k < diff.files.count; k++) {
            const bergy_task *task = diff.files.items[k].before;
            if (!task)
                continue;
            bergy_bytes key = bergy_bytes_of(bergy_merge_identity(missing->arena, task->file.path));
            if (bergy_map_has(missing, key) && !bergy_map_get(missing, key)) {
                bergy_map_put(missing, key, task);
                left--;
            }
        }
    }
    return BERGY_OK;
}

/* The positions whose rows the target does not give up. */
static bergy_bitmap *not_lost(bergy_arena *arena, const bergy_merge_file *file)
{
    bergy_bitmap *out = bergy_bitmap_copy(arena, file->target.deleted);
    int64_t count = is_kept(arena, file) ? file->target.task->file.record_count : 0;
    for (int64_t position = 0; position < count; position++) {
        if (!bergy_bitmap_contains(file->deleted, position))
            bergy_bitmap_add(out, position);
    }
    return out;
}

static bergy_status list_origins(writer *self, bergy_error *err)
{
    const bergy_table_merge *merge = self->merge;
    bergy_arena *arena = merge->arena;
    const bergy_snapshot *base = merge->sides.base->current_snapshot;
    bool had_base = base && bergy_metadata_snapshot(merge->sides.source, base->id);
    bergy_map removed = {.arena = arena};
    for (size_t i = 0; i < merge->files.count && !self->descends; i++) {
        if (!merge->files.items[i]->source.task)
            bergy_map_put(&removed, bergy_bytes_of(merge->files.items[i]->identity), NULL);
    }
    BERGY_TRY(recall_removed(&removed, self, err));
    for (size_t i = 0; i < merge->files.count; i++) {
        const bergy_merge_file *file = merge->files.items[i];
        const bergy_task *theirs = file->source.task;
        if (!theirs)
            theirs = bergy_map_get(&removed, bergy_bytes_of(file->identity));
        if (!theirs && had_base)
            theirs = file->base.task;
        if (!theirs || !file->target.task)
            continue;
        bergy_marked_add(&self->arrivals.origins, arena, *file->target.task, not_lost(arena, file));
        BERGY_PUSH(arena, &self->arrivals.source_origins, *theirs);
    }
    return BERGY_OK;
}

static int64_t sort_order_on_target(const bergy_table_merge *merge, int64_t id)
{
    const bergy_sort_order *order =
        id == BERGY_ABSENT ? NULL : bergy_metadata_sort_order(merge->sides.source, (int32_t)id);
    for (size_t i = 0; order && i < merge->merged->sort_order_count; i++) {
        if (bergy_sort_order_same(merge->merged->sort_orders[i], order))
            return merge->merged->sort_orders[i]->id;
    }
    return BERGY_ABSENT;
}

static bergy_status add_arrivals(writer *self, bergy_error *err)
{
    const bergy_table_merge *merge = self->merge;
    bergy_merge_place place = bergy_merge_place_of(merge);
    const bergy_marked_files *files = &self->arrivals.files;
    if (files->tasks.count == 0)
        return BERGY_OK;
    if (merge->merged->format_version >= 3)
        BERGY_TRY(list_origins(self, err));
    self->arrivals.must_copy = self->must_copy.items;
    BERGY_TRY(merge->engine->copy_files(&self->arrivals, merge->engine, place, err));

    bergy_marked_files with_deletes = {0};
    for (size_t i = 0; i < files->tasks.count; i++) {
        bergy_task task = files->tasks.items[i];
        int64_t deleted_count = bergy_bitmap_cardinality(files->positions.items[i]);
        if (deleted_count == task.file.record_count)
            continue;
        task.file.sort_order_id = sort_order_on_target(merge, task.file.sort_order_id);
        BERGY_PUSH(merge->arena, &self->delta.added, task.file);
        if (deleted_count > 0)
            bergy_marked_add(&with_deletes, merge->arena, task, files->positions.items[i]);
    }
    /* The delta would seek referenced files on the target. */
    bergy_delta_options deletes = {0};
    BERGY_TRY(merge->engine->delete_rows(&deletes, merge->engine, place, &with_deletes, err));
    for (size_t i = 0; i < deletes.added.count; i++)
        BERGY_PUSH(merge->arena, &self->delta.added, deletes.added.items[i]);
    return BERGY_OK;
}

static bool is_compaction(const writer *self)
{
    for (size_t i = 0; i < self->line.count; i++) {
        if (!bergy_text_equal(self->line.items[i]->operation, "replace"))
            return false;
    }
    return self->descends && bergy_delta_may_replace(&self->delta);
}

bergy_status bergy_merge_write_rows(bergy_table_merge *merge, bergy_error *err)
{
    writer self = {merge};
    for (size_t i = 0; i < merge->files.count; i++)
        sort_file(&self, merge->files.items[i]);
    trace_source(&self);
    BERGY_TRY(add_arrivals(&self, err));
    BERGY_TRY(merge->engine->delete_rows(&self.delta, merge->engine, bergy_merge_place_of(merge),
                                         &self.losses, err));
    self.delta.is_replace = is_compaction(&self);

    const bergy_snapshot *head = merge->sides.source->current_snapshot;
    bergy_json *summary = bergy_json_object(merge->arena);
    if (head)
        bergy_json_set_string(summary, "bergy.merged-snapshot-id",
                              bergy_text_format(merge->arena, "%" PRId64, head->id));
    self.delta.summary = summary;
    bergy_change change = bergy_change_empty(merge->arena);
    bergy_delta *delta = bergy_delta_new(merge->arena, merge->io, merge->merged, &self.delta);
    BERGY_TRY(bergy_delta_apply(merge->arena, merge->merged, &change, delta, err));
    /* This removes only manifests that the snapshot does not use. */
    bergy_delta_finish(delta, true);
    return bergy_merge_step(merge, change, err);
}
