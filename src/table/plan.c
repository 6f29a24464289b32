/*
 * Delete manifests are read first, into an index, and then data manifests. Each manifest is one
 * job with results of its own, so that threads share nothing that changes and order is kept.
 */
#include "table/plan.h"

#include <string.h>

#include "base/parallel.h"
#include "format/evaluator.h"
#include "table/delete_index.h"

enum {
    /* Starting a thread costs far less than decoding this much. */
    BYTES_PER_THREAD = 128 * 1024,
    /* Opening a manifest costs about as much as decoding this much. */
    BYTES_PER_OPEN = 4 * 1024,
    /* How many manifests' tasks a stream holds for each thread. */
    STREAM_JOBS_PER_THREAD = 4,
};

/* What the manifests of one spec have in common. */
typedef struct spec_view {
    const bergy_spec *spec;
    const bergy_type *partition_type;
    const bergy_evaluator *evaluator; /* NULL without a filter. */
} spec_view;

typedef struct manifest_job {
    const bergy_manifest_file *manifest;
    const spec_view *view;
    size_t index;
    bergy_arena arena;      /* Of what its results point to. */
    bergy_arena task_arena; /* Of the array of tasks, which the plan copies. */
    bergy_plan found;
    bergy_delete_list deletes;
} manifest_job;

typedef BERGY_VECTOR(manifest_job) manifest_jobs;

/* What a thread reuses from one manifest to the next. */
typedef struct workspace {
    bergy_arena arena;
    bergy_avro_cache *cache;
    bergy_buffer key;
    bergy_buffer stats;
    bergy_delete_list deletes;
} workspace;

typedef struct bergy_planner {
    bergy_plan *plan;
    bergy_arena *arena; /* Of what tasks point to. */
    bergy_arena scratch;
    bergy_io *io;
    const bergy_metadata *metadata;
    bergy_plan_options options;
    bool keeps_tasks;
    bool streams_tasks;

    bergy_map views;
    manifest_jobs data_jobs;
    manifest_jobs delete_jobs;
    bergy_delete_index *index;
    workspace *workspaces[BERGY_PARALLEL_THREADS_MAX];
    /* Of the jobs that are running. */
    manifest_job *jobs;
    bergy_manifest_query query;
    /* How far the data jobs have come. */
    size_t thread_count;
    size_t jobs_run;
    size_t jobs_done;
    size_t tasks_given; /* Of the first job that is not done. */
} planner;

/* One job, on its thread. */
typedef struct reading {
    const planner *planner;
    manifest_job *job;
    workspace *space;
} reading;

static bool may_match(const spec_view *view, const bergy_data_file *file)
{
    return !view->evaluator || bergy_file_may_match(view->evaluator, file);
}

static bool needs_delete(const reading *self, const bergy_data_file *file)
{
    const spec_view *view = self->job->view;
    if (view->evaluator && self->planner->options.whole_files)
        return bergy_partition_may_match(view->evaluator, file->partition);
    return may_match(view, file);
}

static bergy_status read_delete(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    const reading *self = context;
    manifest_job *job = self->job;
    bergy_manifest_entry narrow = bergy_delete_narrow(&self->space->stats, entry);
    if (!needs_delete(self, &narrow.file)) {
        job->found.delete_files_skipped++;
        return BERGY_OK;
    }
    narrow.file = bergy_data_file_copy(&job->arena, &narrow.file, job->view->partition_type);
    BERGY_PUSH(&job->arena, &job->deletes, bergy_arena_copy(&job->arena, &narrow, sizeof narrow));
    return BERGY_OK;
}

static bool wants_stats(const bergy_plan_options *options, int32_t field_id)
{
    if (!(options->parts & BERGY_READ_STATS))
        return false;
    for (size_t i = 0; options->stats_ids && i < options->stats_id_count; i++) {
        if (options->stats_ids[i] == field_id)
            return true;
    }
    return !options->stats_ids;
}

/* A copy without the statistics that were read only to prune. */
static bergy_data_file copy_file(const reading *self, bergy_data_file file)
{
    bergy_buffer *stats = &self->space->stats;
    stats->size = 0;
    for (size_t i = 0; i < file.stats_count; i++) {
        if (wants_stats(&self->planner->options, file.stats[i].field_id))
            bergy_buffer_append(stats, &file.stats[i], sizeof file.stats[i]);
    }
    file.stats = (const void *)stats->data;
    file.stats_count = stats->size / sizeof *file.stats;
    return bergy_data_file_copy(&self->job->arena, &file, self->job->view->partition_type);
}

static const bergy_manifest_entry *const *copy_deletes(manifest_job *job,
                                                       const bergy_delete_list *deletes)
{
    if (deletes->count == 0)
        return NULL;
    size_t size = deletes->count * sizeof(bergy_manifest_entry *);
    const bergy_tasks *tasks = &job->found.tasks;
    const bergy_task *last = tasks->count > 0 ? &tasks->items[tasks->count - 1] : NULL;
    if (last && last->delete_count == deletes->count &&
        memcmp(last->deletes, deletes->items, size) == 0)
        return last->deletes;
    return bergy_arena_copy(&job->arena, deletes->items, size);
}

static bergy_status add_sizes(bergy_plan *plan, int64_t record_count, int64_t size_bytes,
                              bergy_error *err)
{
    if (__builtin_add_overflow(plan->record_count, record_count, &plan->record_count) ||
        __builtin_add_overflow(plan->size_bytes, size_bytes, &plan->size_bytes))
        return bergy_fail(err, BERGY_CORRUPT, "its record counts or file sizes overflow");
    return BERGY_OK;
}

static bergy_status read_data(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    const reading *self = context;
    manifest_job *job = self->job;
    bool is_too_old = self->planner->options.added_by && entry->status != BERGY_ENTRY_ADDED;
    if (is_too_old || !may_match(job->view, &entry->file)) {
        job->found.data_files_skipped++;
        return BERGY_OK;
    }
    job->found.data_files++;
    BERGY_TRY(add_sizes(&job->found, entry->file.record_count, entry->file.size_bytes, err));
    bergy_delete_list *deletes = &self->space->deletes;
    BERGY_TRY(bergy_delete_index_find(deletes, &self->space->key, self->planner->index, entry,
                                      job->view->partition_type, err));
    if (!self->planner->keeps_tasks && !self->planner->streams_tasks)
        return BERGY_OK;
    bergy_task task = {
        .file = copy_file(self, entry->file),
        .spec = job->view->spec,
        .partition_type = job->view->partition_type,
        .sequence_number = entry->sequence_number,
        .file_sequence_number = entry->file_sequence_number,
        .deletes = copy_deletes(job, deletes),
        .delete_count = deletes->count,
        .manifest_index = job->index,
    };
    BERGY_PUSH(&job->task_arena, &job->found.tasks, task);
    return BERGY_OK;
}

static bergy_status run_job(size_t index, size_t thread, void *context, bergy_error *err)
{
    const planner *self = context;
    /* Neighbouring jobs share cache lines, so each works on a copy. */
    manifest_job job = self->jobs[index];
    reading state = {self, &job, self->workspaces[thread]};
    bergy_manifest_query query = self->query;
    query.context = &state;
    query.cache = state.space->cache;
    bergy_status status =
        bergy_manifests_visit(self->io, self->metadata, job.manifest, &query, err);
    self->jobs[index] = job;
    return status;
}

static void release_arena(void *arena)
{
    bergy_arena_release(arena);
}

static workspace *workspace_new(bergy_arena *arena)
{
    workspace *space = BERGY_NEW(arena, workspace);
    bergy_arena_init(&space->arena);
    bergy_arena_defer(arena, release_arena, &space->arena);
    space->cache = bergy_avro_cache_new(&space->arena);
    space->key.arena = &space->arena;
    space->stats.arena = &space->arena;
    return space;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t count_threads(const planner *self, const manifest_jobs *jobs)
{
    if (self->options.thread_count > 0)
        return smaller(self->options.thread_count, BERGY_PARALLEL_THREADS_MAX);
    size_t bytes = 0;
    for (size_t i = 0; i < jobs->count; i++)
        bytes += BYTES_PER_OPEN + smaller((size_t)jobs->items[i].manifest->size_bytes, INT32_MAX);
    size_t count = smaller(bytes / BYTES_PER_THREAD, jobs->count);
    return count > 1 ? smaller(count, bergy_parallel_cores()) : 1;
}

static bergy_status run_jobs(planner *self, manifest_job *jobs, size_t count, size_t thread_count,
                             bergy_error *err)
{
    for (size_t i = 0; i < smaller(thread_count, count); i++) {
        if (!self->workspaces[i])
            self->workspaces[i] = workspace_new(&self->scratch);
    }
    self->jobs = jobs;
    return bergy_parallel_run(count, thread_count, run_job, self, err);
}

static bergy_status index_deletes(planner *self, bergy_error *err)
{
    const manifest_jobs *jobs = &self->delete_jobs;
    self->query = (bergy_manifest_query){
        .parts = BERGY_READ_PARTITION | BERGY_READ_COUNTS | BERGY_READ_BOUNDS,
        .live_only = true,
        .visit = read_delete,
    };
    BERGY_TRY(run_jobs(self, jobs->items, jobs->count, count_threads(self, jobs), err));
    bergy_delete_list deletes = {0};
    for (size_t i = 0; i < jobs->count; i++) {
        manifest_job *job = &jobs->items[i];
        for (size_t k = 0; k < job->deletes.count; k++)
            BERGY_PUSH(&self->scratch, &deletes, job->deletes.items[k]);
        self->plan->delete_files_skipped += job->found.delete_files_skipped + job->deletes.count;
        bergy_arena_adopt(self->arena, &job->arena);
    }
    return bergy_delete_index_build(&self->index, &self->scratch, self->metadata, &deletes, err);
}

static void add_ids(bergy_field_ids *out, bergy_arena *arena, const int32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        BERGY_PUSH(arena, out, ids[i]);
}

/* Decode the statistics that the caller, the filter and equality deletes need, and no others. */
static bergy_manifest_query data_query(planner *self)
{
    const bergy_plan_options *options = &self->options;
    bergy_manifest_query query = {
        .parts = options->parts | BERGY_READ_PARTITION,
        .live_only = true,
        .visit = read_data,
    };
    bergy_field_ids ids = {0};
    const bergy_field_ids *keys = bergy_delete_index_keys(self->index);
    add_ids(&ids, &self->scratch, keys->items, keys->count);
    if (options->filter) {
        bergy_expression_ids named = bergy_expression_field_ids(&self->scratch, options->filter);
        add_ids(&ids, &self->scratch, named.items, named.count);
    }
    if (ids.count > 0)
        query.parts |= BERGY_READ_COUNTS | BERGY_READ_BOUNDS;
    if (options->parts & BERGY_READ_STATS) {
        if (!options->stats_ids)
            return query;
        add_ids(&ids, &self->scratch, options->stats_ids, options->stats_id_count);
    }
    if (ids.count == 0)
        query.parts &= ~(unsigned)BERGY_READ_STATS;
    query.stats_ids = ids.items;
    query.stats_id_count = ids.count;
    return query;
}

static bergy_status run_more_jobs(planner *self, bergy_error *err)
{
    size_t count = self->data_jobs.count - self->jobs_run;
    if (self->streams_tasks)
        count = smaller(count, self->thread_count * STREAM_JOBS_PER_THREAD);
    manifest_job *jobs = &self->data_jobs.items[self->jobs_run];
    self->jobs_run += count;
    return run_jobs(self, jobs, count, self->thread_count, err);
}

static bergy_status finish_job(planner *self, manifest_job *job, bergy_error *err)
{
    bergy_plan *plan = self->plan;
    plan->data_files += job->found.data_files;
    plan->data_files_skipped += job->found.data_files_skipped;
    if (add_sizes(plan, job->found.record_count, job->found.size_bytes, err) != BERGY_OK)
        return bergy_wrap(err, "reading manifest \"%s\"", job->manifest->path);
    if (self->keeps_tasks)
        bergy_arena_adopt(self->arena, &job->arena);
    bergy_arena_release(&job->arena);
    bergy_arena_release(&job->task_arena);
    self->jobs_done++;
    self->tasks_given = 0;
    return BERGY_OK;
}

bergy_status bergy_planner_next(const bergy_task **out, bergy_planner *self, bergy_error *err)
{
    *out = NULL;
    while (!*out && self->jobs_done < self->data_jobs.count) {
        if (self->jobs_done == self->jobs_run)
            BERGY_TRY(run_more_jobs(self, err));
        manifest_job *job = &self->data_jobs.items[self->jobs_done];
        if (self->tasks_given < job->found.tasks.count)
            *out = &job->found.tasks.items[self->tasks_given++];
        else
            BERGY_TRY(finish_job(self, job, err));
    }
    return BERGY_OK;
}

static bergy_status find_view(const spec_view **out, planner *self,
                              const bergy_manifest_file *manifest, bergy_error *err)
{
    *out = bergy_map_get(&self->views, BERGY_KEY(manifest->spec_id));
    if (*out)
        return BERGY_OK;
    spec_view *view = BERGY_NEW(&self->scratch, spec_view);
    BERGY_TRY(bergy_manifests_spec(&view->spec, self->metadata, manifest, err));
    view->partition_type = bergy_partition_type_of(self->arena, self->metadata, view->spec);
    if (self->options.filter)
        view->evaluator = bergy_evaluator_new(&self->scratch, self->options.filter, view->spec);
    bergy_map_put(&self->views, BERGY_KEY(manifest->spec_id), view);
    *out = view;
    return BERGY_OK;
}

static void skip_manifest(bergy_plan *plan, const bergy_manifest_file *manifest)
{
    size_t *skipped = manifest->content == BERGY_MANIFEST_DATA ? &plan->data_files_skipped
                                                               : &plan->delete_files_skipped;
    plan->manifests_skipped++;
    if (bergy_manifest_file_has_counts(manifest))
        *skipped += (size_t)manifest->added_files + (size_t)manifest->existing_files;
}

/* Make a job of each manifest of that content that may matter. */
static bergy_status choose(manifest_jobs *out, planner *self, const bergy_manifest_files *manifests,
                           bergy_manifest_content content, bergy_error *err)
{
    bool is_needed = content == BERGY_MANIFEST_DATA || self->data_jobs.count > 0;
    size_t first = content == BERGY_MANIFEST_DATA ? self->options.first_manifest : 0;
    for (size_t i = first; i < manifests->count; i++) {
        const bergy_manifest_file *manifest = &manifests->items[i];
        if (manifest->content != content)
            continue;
        const spec_view *view = NULL;
        if (is_needed && bergy_manifest_file_may_be_live(manifest))
            BERGY_TRY(find_view(&view, self, manifest, err));
        if (view && (!view->evaluator || bergy_manifest_may_match(view->evaluator, manifest)))
            BERGY_PUSH(&self->scratch, out, (manifest_job){manifest, view, i});
        else
            skip_manifest(self->plan, manifest);
    }
    self->plan->manifests_read += out->count;
    return BERGY_OK;
}

static void release_jobs(const manifest_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++) {
        bergy_arena_release(&jobs->items[i].arena);
        bergy_arena_release(&jobs->items[i].task_arena);
    }
}

static void release_planner(void *resource)
{
    planner *self = resource;
    release_jobs(&self->data_jobs);
    release_jobs(&self->delete_jobs);
    bergy_arena_release(&self->scratch);
}

static bergy_status list_manifests(bergy_manifest_files *out, planner *self,
                                   const bergy_snapshot *snapshot, bergy_error *err)
{
    const bergy_snapshots *added_by = self->options.added_by;
    if (!added_by)
        return bergy_manifests_list(out, &self->scratch, self->io, snapshot, err);
    *out = (bergy_manifest_files){0};
    for (size_t i = 0; i < added_by->count; i++)
        BERGY_TRY(bergy_manifests_added(out, &self->scratch, self->io, self->metadata,
                                        added_by->items[i], err));
    return BERGY_OK;
}

/* Do all that comes before the data manifests. Release the planner, even after a failure. */
static bergy_status start(planner *self, const bergy_snapshot *snapshot,
                          const bergy_plan_options *options, bergy_error *err)
{
    *self->plan = (bergy_plan){0};
    if (options)
        self->options = *options;
    bergy_arena_init(&self->scratch);
    self->views.arena = &self->scratch;
    bergy_manifest_files manifests;
    BERGY_TRY(list_manifests(&manifests, self, snapshot, err));
    BERGY_TRY(choose(&self->data_jobs, self, &manifests, BERGY_MANIFEST_DATA, err));
    BERGY_TRY(choose(&self->delete_jobs, self, &manifests, BERGY_MANIFEST_DELETES, err));
    BERGY_TRY(index_deletes(self, err));
    self->thread_count = count_threads(self, &self->data_jobs);
    self->query = data_query(self);
    return BERGY_OK;
}

static bergy_status visit_tasks(planner *self, bergy_task_visitor *visit, void *context,
                                bergy_error *err)
{
    for (;;) {
        const bergy_task *task;
        BERGY_TRY(bergy_planner_next(&task, self, err));
        if (!task)
            break;
        if (visit)
            BERGY_TRY(visit(task, context, err));
        else
            BERGY_PUSH(self->arena, &self->plan->tasks, *task);
    }
    self->plan->delete_files = bergy_delete_index_found_count(self->index);
    self->plan->delete_files_skipped -= self->plan->delete_files;
    return BERGY_OK;
}

bergy_status bergy_plan_scan(bergy_plan *out, bergy_arena *arena, bergy_io *io,
                             const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                             const bergy_plan_options *options, bergy_error *err)
{
    planner self = {out, arena, .io = io, .metadata = metadata, .keeps_tasks = true};
    bergy_status status = start(&self, snapshot, options, err);
    if (status == BERGY_OK)
        status = visit_tasks(&self, NULL, NULL, err);
    release_planner(&self);
    return status;
}

bergy_status bergy_plan_stream(bergy_plan *out, bergy_io *io, const bergy_metadata *metadata,
                               const bergy_snapshot *snapshot, const bergy_plan_options *options,
                               bergy_task_visitor *visit, void *context, bergy_error *err)
{
    planner self = {out, .io = io, .metadata = metadata, .streams_tasks = visit != NULL};
    self.arena = &self.scratch;
    bergy_status status = start(&self, snapshot, options, err);
    if (status == BERGY_OK)
        status = visit_tasks(&self, visit, context, err);
    release_planner(&self);
    return status;
}

bergy_status bergy_planner_open(bergy_planner **out, bergy_arena *arena, bergy_io *io,
                                const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                const bergy_plan_options *options, bergy_error *err)
{
    planner *self = BERGY_NEW(arena, planner);
    *self = (planner){BERGY_NEW(arena, bergy_plan), &self->scratch, .io = io, .metadata = metadata,
                      .streams_tasks = true};
    bergy_status status = start(self, snapshot, options, err);
    bergy_arena_defer(arena, release_planner, self);
    *out = status == BERGY_OK ? self : NULL;
    return status;
}
