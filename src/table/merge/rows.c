/*
 * Deciding what becomes of each data file. A state is its files and their deleted positions:
 * equality deletes are resolved to positions first, so sequence numbers no longer matter.
 */
#include <stddef.h>

#include "table/merge/state.h"

static bergy_diff_state current(const bergy_metadata *table)
{
    return (bergy_diff_state){table, table->current_snapshot};
}

static bergy_diff_state retype(const bergy_table_merge *merge, bergy_diff_state state)
{
    bergy_metadata *table = bergy_arena_copy(merge->arena, state.metadata, sizeof *table);
    table->schema = merge->merged->schema;
    return (bergy_diff_state){table, state.snapshot};
}

bergy_status bergy_merge_diff(bergy_diff *out, const bergy_table_merge *merge,
                              bergy_diff_state before, bergy_diff_state after, bergy_error *err)
{
    return bergy_diff_files(out, merge->arena, merge->io, retype(merge, before),
                            retype(merge, after), BERGY_READ_ALL, err);
}

static bergy_status place(bergy_file_state *state, const bergy_task *task, bergy_error *err)
{
    if (state->task)
        return bergy_fail(err, BERGY_CONFLICT, "one side lists \"%s\" twice", task->file.path);
    state->task = task;
    return BERGY_OK;
}

static bergy_bytes identity_of(const bergy_table_merge *merge, const bergy_task *task)
{
    return bergy_bytes_of(bergy_merge_identity(merge->arena, task->file.path));
}

/* A map from identity to bergy_merge_file, with `after` as the source. */
static bergy_status pair_files(bergy_map *out, const bergy_table_merge *merge,
                               const bergy_diff *diff, bergy_error *err)
{
    *out = (bergy_map){.arena = merge->arena};
    for (size_t i = 0; i < diff->files.count; i++) {
        const bergy_file_diff *change = &diff->files.items[i];
        bergy_bytes key = identity_of(merge, change->after ? change->after : change->before);
        bergy_merge_file *file = bergy_map_get(out, key);
        if (!file) {
            file = BERGY_NEW(merge->arena, bergy_merge_file);
            file->identity = (const char *)key.data;
            bergy_map_put(out, key, file);
        }
        if (change->before)
            BERGY_TRY(place(&file->base, change->before, err));
        if (change->after)
            BERGY_TRY(place(&file->source, change->after, err));
    }
    return BERGY_OK;
}

/* The target's files may have other deletes and row ids than the base's, though the same rows. */
static bergy_status find_on_target(const bergy_map *files, const bergy_table_merge *merge,
                                   bergy_error *err)
{
    bergy_diff diff;
    bergy_map pairs;
    BERGY_TRY(bergy_merge_diff(&diff, merge, current(merge->sides.target),
                               current(merge->sides.source), err));
    BERGY_TRY(pair_files(&pairs, merge, &diff, err));
    for (size_t i = 0; i < files->entries.count; i++) {
        bergy_merge_file *file = files->entries.items[i].value;
        const bergy_merge_file *pair = bergy_map_get(&pairs, files->entries.items[i].key);
        file->is_target_known = pair != NULL;
        file->target.task = pair ? pair->base.task : NULL;
    }
    return BERGY_OK;
}

static bool has_equality_deletes(const bergy_task *task)
{
    for (size_t i = 0; i < task->delete_count; i++) {
        if (task->deletes[i]->file.content == BERGY_CONTENT_EQUALITY_DELETES)
            return true;
    }
    return false;
}

/* `offset` is that of one state in bergy_merge_file. */
static bergy_status read_deleted(const bergy_map *files, size_t offset,
                                 const bergy_table_merge *merge, bergy_error *err)
{
    bergy_arena *arena = merge->arena;
    BERGY_VECTOR(bergy_file_state *) states = {0};
    bergy_tasks tasks = {0};
    bergy_marked_files keyed = {0};
    for (size_t i = 0; i < files->entries.count; i++) {
        bergy_file_state *state = (void *)((char *)files->entries.items[i].value + offset);
        if (!state->task)
            continue;
        state->deleted = bergy_bitmap_new(arena);
        if (has_equality_deletes(state->task)) {
            bergy_marked_add(&keyed, arena, *state->task, state->deleted);
        } else {
            BERGY_PUSH(arena, &states, state);
            BERGY_PUSH(arena, &tasks, *state->task);
        }
    }
    bergy_bitmap **found = BERGY_NEW_ARRAY(arena, bergy_bitmap *, tasks.count);
    BERGY_TRY(bergy_deleted_positions(found, arena, merge->io, merge->engine->reader, tasks.items,
                                      tasks.count, err));
    for (size_t i = 0; i < states.count; i++) {
        if (found[i])
            states.items[i]->deleted = found[i];
    }
    return merge->engine->find_deleted(merge->engine, bergy_merge_place_of(merge), &keyed, err);
}

static bool has_rows(bergy_file_state state)
{
    return state.task && bergy_bitmap_cardinality(state.deleted) < state.task->file.record_count;
}

/* The positions that just one of them has. */
static bergy_bitmap *toggled(bergy_arena *arena, const bergy_bitmap *a, const bergy_bitmap *b)
{
    bergy_bitmap *either = bergy_bitmap_copy(arena, a);
    bergy_bitmap *both = bergy_bitmap_copy(arena, a);
    bergy_bitmap_union(either, b);
    bergy_bitmap_intersection(both, b);
    bergy_bitmap_difference(either, both);
    return either;
}

static bool differs(bergy_arena *arena, bergy_file_state base, bergy_file_state side)
{
    if (!has_rows(base) || !has_rows(side))
        return has_rows(base) != has_rows(side);
    return bergy_bitmap_cardinality(toggled(arena, base.deleted, side.deleted)) > 0;
}

static bergy_status clash(const bergy_merge_file *file, const char *cause, bergy_error *err)
{
    const bergy_task *task = file->base.task ? file->base.task : file->source.task;
    assert(task);
    return bergy_fail(err, BERGY_CONFLICT, "%s, in \"%s\"", cause, task->file.path);
}

static bergy_status decide(bergy_merge_file *file, bergy_arena *arena, bergy_error *err)
{
    static const char same_row[] = "a row was changed on both sides";
    static const char rewritten[] = "one side removed or rewrote rows that the other changed";
    if (!file->is_target_known)
        return clash(file, file->source.task ? same_row : rewritten, err);
    if (!has_rows(file->base) || !has_rows(file->source)) {
        if (differs(arena, file->base, file->target))
            return clash(file, rewritten, err);
        file->deleted = has_rows(file->source) ? file->source.deleted : NULL;
        return BERGY_OK;
    }
    if (!file->target.task)
        return clash(file, rewritten, err);
    bergy_bitmap *theirs = toggled(arena, file->base.deleted, file->source.deleted);
    bergy_bitmap *shared = toggled(arena, file->base.deleted, file->target.deleted);
    bergy_bitmap_intersection(shared, theirs);
    if (bergy_bitmap_cardinality(shared) > 0)
        return clash(file, same_row, err);
    file->deleted = toggled(arena, file->target.deleted, theirs);
    return BERGY_OK;
}

static bergy_status refuse_keys(const bergy_task *task, bergy_error *err)
{
    return bergy_fail(err, BERGY_CONFLICT,
                      "an equality delete of one side may match rows that the other added, in "
                      "\"%s\"",
                      task->file.path);
}

/* Add the file to `out`, as if it were older than all the deletes that may reach it. */
static bergy_status expose(bergy_marked_files *out, const bergy_table_merge *merge, bergy_task task,
                           const bergy_delete_index *index, const bergy_map *specs,
                           bergy_error *err)
{
    bergy_arena *arena = merge->arena;
    bergy_delete_list found = {0};
    bergy_buffer key = {.arena = arena};
    /* Partitions of different specs cannot be compared. */
    if (specs->entries.count > (size_t)bergy_map_has(specs, BERGY_KEY(task.file.spec_id)))
        return refuse_keys(&task, err);
    BERGY_TRY(bergy_delete_index_find(
        &found, &key, index, &(bergy_manifest_entry){.file = task.file}, task.partition_type, err));
    task.sequence_number = 0;
    task.deletes = found.items;
    task.delete_count = found.count;
    if (found.count > 0)
        bergy_marked_add(out, arena, task, bergy_bitmap_new(arena));
    return BERGY_OK;
}

/* A delete by key was meant for every row with that key, and so was an upsert. */
static bergy_status check_keys(const bergy_table_merge *merge, const bergy_diff *deleter,
                               const bergy_map *others, bergy_error *err)
{
    bergy_delete_list deletes = {0};
    bergy_map specs = {.arena = merge->arena}; /* Of those that apply to one partition. */
    for (size_t i = 0; i < deleter->added_deletes.count; i++) {
        const bergy_manifest_entry *entry = deleter->added_deletes.items[i];
        if (entry->file.content != BERGY_CONTENT_EQUALITY_DELETES)
            continue;
        BERGY_PUSH(merge->arena, &deletes, entry);
        if (entry->file.partition_count > 0)
            bergy_map_put(&specs, BERGY_KEY(entry->file.spec_id), NULL);
    }
    if (deletes.count == 0)
        return BERGY_OK;
    bergy_delete_index *index;
    bergy_marked_files exposed = {0};
    BERGY_TRY(bergy_delete_index_build(&index, merge->arena, merge->merged, &deletes, err));
    for (size_t i = 0; i < others->entries.count; i++) {
        const bergy_merge_file *file = others->entries.items[i].value;
        if (!file->base.task)
            BERGY_TRY(expose(&exposed, merge, *file->source.task, index, &specs, err));
    }
    BERGY_TRY(
        merge->engine->find_deleted(merge->engine, bergy_merge_place_of(merge), &exposed, err));
    for (size_t i = 0; i < exposed.tasks.count; i++) {
        if (bergy_bitmap_cardinality(exposed.positions.items[i]) > 0)
            return refuse_keys(&exposed.tasks.items[i], err);
    }
    return BERGY_OK;
}

static bergy_status decide_all(bergy_table_merge *merge, const bergy_map *files, bergy_error *err)
{
    bergy_map changed = {.arena = merge->arena};
    BERGY_TRY(read_deleted(files, offsetof(bergy_merge_file, base), merge, err));
    BERGY_TRY(read_deleted(files, offsetof(bergy_merge_file, source), merge, err));
    for (size_t i = 0; i < files->entries.count; i++) {
        bergy_merge_file *file = files->entries.items[i].value;
        if (!differs(merge->arena, file->base, file->source))
            continue;
        bergy_map_put(&changed, files->entries.items[i].key, file);
        BERGY_PUSH(merge->arena, &merge->files, file);
    }
    if (merge->files.count == 0)
        return BERGY_OK;
    BERGY_TRY(find_on_target(&changed, merge, err));
    BERGY_TRY(read_deleted(&changed, offsetof(bergy_merge_file, target), merge, err));
    for (size_t i = 0; i < merge->files.count; i++)
        BERGY_TRY(decide(merge->files.items[i], merge->arena, err));
    return bergy_merge_check_fit(merge, merge->sides.source, err);
}

bergy_status bergy_merge_plan_rows(bergy_table_merge *merge, bergy_error *err)
{
    bergy_table_sides sides = merge->sides;
    bergy_diff theirs;
    bergy_diff ours;
    bergy_map their_files;
    bergy_map our_files;
    BERGY_TRY(bergy_merge_diff(&theirs, merge, current(sides.base), current(sides.source), err));
    BERGY_TRY(bergy_merge_diff(&ours, merge, current(sides.base), current(sides.target), err));
    BERGY_TRY(pair_files(&their_files, merge, &theirs, err));
    BERGY_TRY(pair_files(&our_files, merge, &ours, err));
    if (ours.files.count > 0)
        BERGY_TRY(bergy_merge_check_fit(merge, sides.target, err));
    BERGY_TRY(decide_all(merge, &their_files, err));
    BERGY_TRY(check_keys(merge, &theirs, &our_files, err));
    return check_keys(merge, &ours, &their_files, err);
}
