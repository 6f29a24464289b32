/*
 * A pass rewrites some groups in one snapshot. With partial progress there are several, each in a
 * transaction of its own and planned anew, so that it applies the deletes that came meanwhile.
 */
#include "sql/compact/compaction.h"

#include <inttypes.h>

#include "catalog/history.h"
#include "engine/rewriter.h"
#include "sql/compact/report.h"
#include "sql/session_state.h"
#include "table/producer.h"

enum {
    /* A pass that runs again holds the table's turn, so even a third run is rare. */
    RUNS_MAX = 3
};

typedef struct runner {
    bergy_statement *statement;
    const bergy_compaction *compaction;
    bergy_engine *engine;
    double total_bytes; /* Of all groups, for progress. */
    double done_bytes;
} runner;

typedef struct pass {
    bergy_txn *txn;
    const bergy_metadata *metadata;
    const bergy_snapshot *snapshot;
    bergy_file_groups groups;
    bergy_compaction_report report;
} pass;

static bergy_status load(pass *out, const runner *self, bergy_txn *txn, bergy_error *err)
{
    *out = (pass){txn};
    BERGY_TRY(bergy_txn_load_table(&out->metadata, txn, self->compaction->table, err));
    out->snapshot = bergy_branch_head(out->metadata, self->compaction->branch);
    return BERGY_OK;
}

static bergy_status plan_files(bergy_plan *out, const pass *run,
                               const struct bergy_expression *filter, bergy_error *err)
{
    bergy_plan_options options = {.filter = filter, .whole_files = true};
    return bergy_plan_scan(out, bergy_txn_arena(run->txn), bergy_txn_io(run->txn), run->metadata,
                           run->snapshot, &options, err);
}

static bergy_file_changes *changes_of(bergy_compaction_report *report, const bergy_data_file *file)
{
    return file->content == BERGY_CONTENT_DATA ? &report->data : &report->deletes;
}

/* Set the figures of the snapshot as it is, and of the delete files that will go. */
static bergy_status survey_pass(bergy_survey *out, const runner *self, pass *run, bergy_error *err)
{
    BERGY_TRY(bergy_compaction_survey(out, bergy_txn_arena(run->txn), bergy_txn_io(run->txn),
                                      run->metadata, run->snapshot, &run->groups,
                                      &self->compaction->options, err));
    run->report = (bergy_compaction_report){{out->data}, {out->deletes}};
    for (size_t i = 0; i < out->spent.count; i++)
        bergy_content_tally_add(&run->report.deletes.removed, &out->spent.items[i]);
    return BERGY_OK;
}

static void estimate_data(bergy_file_changes *data, const bergy_file_group *group,
                          int64_t target_bytes)
{
    int64_t live_bytes = 0;
    for (size_t i = 0; i < group->tasks.count; i++) {
        const bergy_task *task = &group->tasks.items[i];
        int64_t rows = task->file.record_count;
        bergy_content_tally_add(&data->removed, &task->file);
        if (rows > 0)
            live_bytes += (int64_t)((bergy_int128)task->file.size_bytes *
                                    (rows - bergy_task_known_deleted_rows(task)) / rows);
    }
    data->added.count += live_bytes / target_bytes + (live_bytes % target_bytes > 0);
    data->added.size_bytes += live_bytes;
}

static bergy_status estimate(const runner *self, pass *run, bergy_error *err)
{
    const bergy_compaction_options *options = &self->compaction->options;
    bergy_file_changes *deletes = &run->report.deletes;
    bergy_survey survey;
    BERGY_TRY(survey_pass(&survey, self, run, err));
    for (size_t i = 0; i < run->groups.count; i++) {
        if (options->kind == BERGY_COMPACT_DATA) {
            estimate_data(&run->report.data, &run->groups.items[i], options->target_size_bytes);
        } else {
            deletes->added.count += (int64_t)run->groups.items[i].tasks.count;
            deletes->added.size_bytes = deletes->removed.size_bytes;
        }
    }
    return BERGY_OK;
}

/* Writers take the size of their files from the table's properties. */
static const bergy_metadata *with_target_size(bergy_arena *arena, const bergy_metadata *metadata,
                                              const bergy_compaction_options *options)
{
    bergy_metadata *copy = bergy_arena_copy(arena, metadata, sizeof *metadata);
    bergy_json *properties = bergy_json_extend(arena, metadata->properties);
    bergy_json_set_string(properties,
                          options->kind == BERGY_COMPACT_DATA
                              ? "write.target-file-size-bytes"
                              : "write.delete.target-file-size-bytes",
                          bergy_text_format(arena, "%" PRId64, options->target_size_bytes));
    copy->properties = properties;
    return copy;
}

static bergy_status write_groups(bergy_delta_options *delta, const runner *self, const pass *run,
                                 bergy_error *err)
{
    const bergy_compaction *compaction = self->compaction;
    const bergy_compaction_options *options = &compaction->options;
    bergy_arena *arena = bergy_txn_arena(run->txn);
    bergy_delete_writer writer = {arena, self->engine, bergy_txn_io(run->txn),
                                  with_target_size(arena, run->metadata, options), delta};
    bergy_row_layout layout = {
        bergy_metadata_spec(run->metadata, (int32_t)options->output_spec_id),
        compaction->sort_order ? compaction->sort_order : run->metadata->sort_order,
        compaction->is_z_order,
    };
    if (!layout.spec)
        return bergy_fail(err, BERGY_CONFLICT,
                          "partition spec %" PRId64 " was removed during the write",
                          options->output_spec_id);
    double done_bytes = self->done_bytes;
    for (size_t i = 0; i < run->groups.count; i++) {
        const bergy_file_group *group = &run->groups.items[i];
        BERGY_TRY(bergy_statement_check_cancelled(self->statement, err));
        bergy_statement_set_progress(self->statement, done_bytes / self->total_bytes,
                                     (double)group->size_bytes / self->total_bytes);
        BERGY_TRY(options->kind == BERGY_COMPACT_DATA
                      ? bergy_rewrite_rows(&writer, &group->tasks, &layout, err)
                      : bergy_rewrite_positions(&writer, &group->tasks, err));
        done_bytes += (double)group->size_bytes;
    }
    bergy_statement_set_progress(self->statement, done_bytes / self->total_bytes, 0);
    return BERGY_OK;
}

/* Equality deletes that come during the rewrite then apply to the new files, and need not stop it.
 */
static void keep_sequence_number(bergy_delta_options *delta, const pass *run)
{
    int64_t *numbers = BERGY_NEW_ARRAY(bergy_txn_arena(run->txn), int64_t, delta->added.count);
    for (size_t i = 0; i < delta->added.count; i++)
        numbers[i] = run->snapshot->sequence_number;
    delta->sequence_numbers = numbers;
}

static bergy_status stage(const runner *self, pass *run, bergy_error *err)
{
    const bergy_compaction *compaction = self->compaction;
    bergy_arena *arena = bergy_txn_arena(run->txn);
    bergy_delta_options options = {.branch = compaction->branch, .is_replace = true};
    bergy_survey survey;
    BERGY_TRY(survey_pass(&survey, self, run, err));
    BERGY_TRY(write_groups(&options, self, run, err));
    for (size_t i = 0; i < options.added.count; i++)
        bergy_content_tally_add(&changes_of(&run->report, &options.added.items[i])->added,
                                &options.added.items[i]);
    for (size_t i = 0; i < options.removed.count; i++)
        bergy_content_tally_add(&run->report.data.removed, &options.removed.items[i]);
    for (size_t i = 0; i < survey.spent.count; i++)
        BERGY_PUSH(arena, &options.removed, survey.spent.items[i]);
    if (options.added.count == 0 && options.removed.count == 0)
        return BERGY_OK;
    if (compaction->options.kind == BERGY_COMPACT_DATA && compaction->options.keeps_sequence_number)
        keep_sequence_number(&options, run);
    bergy_delta *delta = bergy_delta_new(arena, bergy_txn_io(run->txn), run->metadata, &options);
    bergy_txn_on_finish(run->txn, bergy_delta_finish, delta);
    return bergy_txn_change_table(run->txn, compaction->table, bergy_delta_apply, delta, err);
}

/* Give the pass those files of `wanted` that its snapshot still has, with their deletes there. */
static bergy_status find_again(pass *run, const bergy_file_groups *wanted, bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(run->txn);
    bergy_file_group *groups = BERGY_NEW_ARRAY(arena, bergy_file_group, wanted->count);
    bergy_map by_path = {.arena = arena};
    for (size_t i = 0; i < wanted->count; i++) {
        const bergy_tasks *tasks = &wanted->items[i].tasks;
        for (size_t k = 0; k < tasks->count; k++)
            bergy_map_put(&by_path, bergy_bytes_of(tasks->items[k].file.path), &tasks->items[k]);
    }
    bergy_plan plan;
    BERGY_TRY(plan_files(&plan, run, NULL, err));
    bergy_map found = {.arena = arena};
    for (size_t i = 0; i < plan.tasks.count; i++) {
        const bergy_task *task = &plan.tasks.items[i];
        const bergy_task *old = bergy_map_get(&by_path, bergy_bytes_of(task->file.path));
        /* A file that was removed and added again may be in another partition. */
        if (old && old->sequence_number == task->sequence_number && old->spec->id == task->spec->id)
            bergy_map_put(&found, bergy_bytes_of(task->file.path), task);
    }
    for (size_t i = 0; i < wanted->count; i++) {
        const bergy_tasks *tasks = &wanted->items[i].tasks;
        for (size_t k = 0; k < tasks->count; k++) {
            const bergy_task *task =
                bergy_map_get(&found, bergy_bytes_of(tasks->items[k].file.path));
            if (task)
                bergy_file_group_add(&groups[i], arena, task);
        }
    }
    run->groups = (bergy_file_groups){groups, wanted->count};
    return BERGY_OK;
}

static bergy_status commit_pass(bergy_compaction_report *out, const runner *self, bergy_txn *txn,
                                const pass *wanted, bergy_error *err)
{
    const char *branch = self->compaction->branch;
    pass run;
    BERGY_TRY(load(&run, self, txn, err));
    if (!bergy_text_equal(run.metadata->uuid, wanted->metadata->uuid) ||
        (branch && !bergy_metadata_ref(run.metadata, branch)))
        return bergy_fail(err, BERGY_NOT_FOUND, "the table or branch was dropped during the write");
    BERGY_TRY(find_again(&run, &wanted->groups, err));
    BERGY_TRY(stage(self, &run, err));
    BERGY_TRY(bergy_statement_check_cancelled(self->statement, err));
    *out = run.report;
    return bergy_txn_commit(
        txn, bergy_compaction_describe(bergy_txn_arena(txn), self->compaction, out), err);
}

static bergy_status run_pass(bergy_compaction_report *out, const runner *self, const pass *wanted,
                             bergy_error *err)
{
    bergy_txn_options options = {.ref = bergy_txn_ref(wanted->txn),
                                 .is_repeatable = true,
                                 .access = bergy_txn_access(wanted->txn)};
    bergy_txn *txn;
    BERGY_TRY(bergy_txn_begin(&txn, self->statement->catalog, &options, err));
    bergy_status status = BERGY_OK;
    for (int runs = 1; status == BERGY_OK; runs++) {
        status = commit_pass(out, self, txn, wanted, err);
        if (!bergy_txn_was_overtaken(txn) || runs == RUNS_MAX)
            break;
        options.is_repeatable = runs + 1 < RUNS_MAX;
        status = bergy_txn_begin_again(&txn, &options, err);
    }
    bergy_txn_free(txn);
    return status;
}

static void add_tally(bergy_content_tally *sum, bergy_content_tally more)
{
    sum->count += more.count;
    sum->size_bytes += more.size_bytes;
}

/* Other writers add files between passes, so "before" is what the newest pass implies. */
static void add_changes(bergy_file_changes *sum, const bergy_file_changes *more)
{
    sum->before = more->before;
    add_tally(&sum->before, (bergy_content_tally){sum->removed.count - sum->added.count,
                                                  sum->removed.size_bytes - sum->added.size_bytes});
    add_tally(&sum->removed, more->removed);
    add_tally(&sum->added, more->added);
}

static bergy_status run_passes(runner *self, pass *whole, bergy_error *err)
{
    const bergy_compaction_options *options = &self->compaction->options;
    size_t count = whole->groups.count;
    size_t size = (count - 1) / (size_t)options->max_commits + 1;
    int64_t failures = 0;
    bergy_survey survey;
    BERGY_TRY(survey_pass(&survey, self, whole, err));
    whole->report.deletes.removed = (bergy_content_tally){0};
    for (size_t first = 0; first < count; first += size) {
        pass wanted = *whole;
        wanted.groups.items += first;
        wanted.groups.count = size < count - first ? size : count - first;
        bergy_compaction_report report = {0};
        bergy_status status = run_pass(&report, self, &wanted, err);
        if (status == BERGY_OK) {
            add_changes(&whole->report.data, &report.data);
            add_changes(&whole->report.deletes, &report.deletes);
        } else if (status != BERGY_CONFLICT || ++failures > options->max_failed_commits) {
            return bergy_wrap(err, "after %zu of %zu file groups", first, count);
        }
        for (size_t i = 0; i < wanted.groups.count; i++) {
            self->done_bytes += (double)wanted.groups.items[i].size_bytes;
            if (status != BERGY_OK)
                whole->report.failed_files += (int64_t)wanted.groups.items[i].tasks.count;
        }
    }
    return BERGY_OK;
}

bergy_status bergy_compaction_run(bergy_compaction_report *out, bergy_statement *statement,
                                  const bergy_compaction *compaction, bergy_error *err)
{
    const bergy_compaction_options *options = &compaction->options;
    const bergy_session *session = statement->session;
    if (options->has_partial_progress && bergy_session_in_transaction(session))
        return bergy_fail(err, BERGY_INVALID,
                          "partial progress makes commits of its own, so it cannot run inside a "
                          "transaction");
    runner self = {statement, compaction, .total_bytes = 1};
    pass whole;
    bergy_plan plan;
    BERGY_TRY(bergy_statement_engine(&self.engine, statement, err));
    BERGY_TRY(load(&whole, &self, statement->txn, err));
    BERGY_TRY(plan_files(&plan, &whole, compaction->filter, err));
    whole.groups = bergy_compaction_groups(statement->arena, whole.metadata, &plan.tasks, options);
    for (size_t i = 0; i < whole.groups.count; i++)
        self.total_bytes += (double)whole.groups.items[i].size_bytes;

    /* A session at an old commit must not reach the branch's head; staging refuses it. */
    bool is_pinned = session->commit && !session->written_branch;
    if (compaction->is_dry_run)
        BERGY_TRY(estimate(&self, &whole, err));
    else if (options->has_partial_progress && whole.groups.count > 1 && !is_pinned)
        BERGY_TRY(run_passes(&self, &whole, err));
    else
        BERGY_TRY(stage(&self, &whole, err));
    *out = whole.report;
    statement->message = bergy_compaction_describe(statement->arena, compaction, out);
    return BERGY_OK;
}
