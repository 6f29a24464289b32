#include "table/compact/groups.h"

#include <stdlib.h>

#include "table/delete_index.h"

typedef struct chooser {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    const bergy_compaction_options *options;
} chooser;

void bergy_file_group_add(bergy_file_group *group, bergy_arena *arena, const bergy_task *task)
{
    BERGY_PUSH(arena, &group->tasks, *task);
    group->size_bytes += task->file.size_bytes;
}

int64_t bergy_task_known_deleted_rows(const bergy_task *task)
{
    bergy_int128 count = 0;
    for (size_t i = 0; i < task->delete_count; i++) {
        const bergy_data_file *file = &task->deletes[i]->file;
        if (file->content == BERGY_CONTENT_POSITION_DELETES &&
            bergy_delete_referenced_path(file).data)
            count += file->record_count;
    }
    return count < task->file.record_count ? (int64_t)count : task->file.record_count;
}

static bool has_many_deletes(const bergy_compaction_options *options, const bergy_task *task)
{
    if ((int64_t)task->delete_count >= options->delete_file_threshold)
        return true;
    int64_t deleted = bergy_task_known_deleted_rows(task);
    return deleted > 0 &&
           (double)deleted / (double)task->file.record_count >= options->delete_ratio_threshold;
}

/* At best a data file has one file of positions, which is its own, and in v3 is a vector. */
static bool has_scattered_positions(const chooser *self, const bergy_task *task)
{
    size_t count = 0;
    for (size_t i = 0; i < task->delete_count; i++) {
        const bergy_data_file *file = &task->deletes[i]->file;
        if (file->content != BERGY_CONTENT_POSITION_DELETES)
            continue;
        if (++count > 1 || self->options->rewrites_all ||
            !bergy_delete_referenced_path(file).data ||
            (self->metadata->format_version >= 3 && !bergy_file_is_vector(file)))
            return true;
    }
    return false;
}

static bool is_candidate(const chooser *self, const bergy_task *task)
{
    const bergy_compaction_options *options = self->options;
    if (options->kind == BERGY_COMPACT_POSITION_DELETES)
        return has_scattered_positions(self, task);
    return options->rewrites_all || task->file.size_bytes < options->min_size_bytes ||
           task->file.size_bytes > options->max_size_bytes || has_many_deletes(options, task);
}

static int64_t count_position_files(bergy_arena *arena, const bergy_file_group *group)
{
    bergy_map seen = {.arena = arena};
    for (size_t i = 0; i < group->tasks.count; i++) {
        const bergy_task *task = &group->tasks.items[i];
        for (size_t k = 0; k < task->delete_count; k++) {
            if (task->deletes[k]->file.content == BERGY_CONTENT_POSITION_DELETES)
                bergy_map_put(&seen, bergy_bytes_of(task->deletes[k]->file.path), NULL);
        }
    }
    return (int64_t)seen.entries.count;
}

static bool is_worthwhile(const chooser *self, const bergy_file_group *group)
{
    const bergy_compaction_options *options = self->options;
    if (options->rewrites_all)
        return true;
    if (options->kind == BERGY_COMPACT_POSITION_DELETES)
        return self->metadata->format_version >= 3 ||
               count_position_files(self->arena, group) >= options->min_input_files;
    for (size_t i = 0; i < group->tasks.count; i++) {
        if (has_many_deletes(options, &group->tasks.items[i]))
            return true;
    }
    int64_t count = (int64_t)group->tasks.count;
    return group->size_bytes > options->max_size_bytes ||
           (count > 1 &&
            (count >= options->min_input_files || group->size_bytes > options->target_size_bytes));
}

static bool has_room(const bergy_compaction_options *options, const bergy_file_group *group,
                     const bergy_task *task)
{
    return (int64_t)group->tasks.count < options->max_group_files &&
           task->file.size_bytes <= options->max_group_size_bytes - group->size_bytes;
}

/* Files that were written near in time stay together, since their values tend to be near too. */
static int oldest_first(const void *left, const void *right)
{
    const bergy_task *a = *(const bergy_task *const *)left;
    const bergy_task *b = *(const bergy_task *const *)right;
    if (a->sequence_number != b->sequence_number)
        return a->sequence_number < b->sequence_number ? -1 : 1;
    return (a > b) - (a < b);
}

typedef struct ranked_group {
    bergy_file_group group;
    int64_t rank;
    size_t position;
} ranked_group;

typedef BERGY_VECTOR(ranked_group *) ranked_groups;

static ranked_groups pack(const chooser *self, const bergy_tasks *tasks)
{
    const bergy_compaction_options *options = self->options;
    const bergy_task **candidates = BERGY_NEW_ARRAY(self->arena, const bergy_task *, tasks->count);
    size_t count = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        if (is_candidate(self, &tasks->items[i]))
            candidates[count++] = &tasks->items[i];
    }
    qsort(candidates, count, sizeof(const bergy_task *), oldest_first);

    ranked_groups groups = {0};
    bergy_map open = {.arena = self->arena};
    bergy_buffer room = {.arena = self->arena};
    for (size_t i = 0; i < count; i++) {
        const bergy_task *task = candidates[i];
        bool moves =
            options->kind == BERGY_COMPACT_DATA && task->spec->id != options->output_spec_id;
        bergy_bytes key = moves ? bergy_bytes_of("")
                                : bergy_partition_key(&room, &task->file, task->partition_type);
        ranked_group *into = bergy_map_get(&open, key);
        if (!into || !has_room(options, &into->group, task)) {
            into = BERGY_NEW(self->arena, ranked_group);
            into->position = groups.count;
            bergy_map_put(&open, key, into);
            BERGY_PUSH(self->arena, &groups, into);
        }
        bergy_file_group_add(&into->group, self->arena, task);
        into->rank += options->order_sign * (options->orders_by_bytes ? task->file.size_bytes : 1);
    }
    return groups;
}

static int by_rank(const void *left, const void *right)
{
    const ranked_group *a = *(ranked_group *const *)left;
    const ranked_group *b = *(ranked_group *const *)right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

bergy_file_groups bergy_compaction_groups(bergy_arena *arena, const bergy_metadata *metadata,
                                          const bergy_tasks *tasks,
                                          const bergy_compaction_options *options)
{
    chooser self = {arena, metadata, options};
    ranked_groups packed = pack(&self, tasks);
    if (packed.count > 1)
        qsort(packed.items, packed.count, sizeof(ranked_group *), by_rank);
    bergy_file_groups groups = {0};
    int64_t files_left = options->max_files;
    for (size_t i = 0; i < packed.count && files_left > 0; i++) {
        bergy_file_group group = packed.items[i]->group;
        if (!is_worthwhile(&self, &group))
            continue;
        while ((int64_t)group.tasks.count > files_left)
            group.size_bytes -= group.tasks.items[--group.tasks.count].file.size_bytes;
        files_left -= (int64_t)group.tasks.count;
        BERGY_PUSH(arena, &groups, group);
    }
    return groups;
}
