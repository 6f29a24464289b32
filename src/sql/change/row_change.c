#include "sql/change/row_change.h"

#include <stdlib.h>
#include <string.h>

#include "engine/delete_writer.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "engine/writer.h"
#include "format/evaluator.h"
#include "format/property_check.h"
#include "sql/change/keys.h"
#include "sql/change/select.h"
#include "sql/policy/screen.h"
#include "sql/query/subject.h"

typedef struct runner {
    bergy_row_change *change;
    bergy_delete_writer writer;
    bergy_delta_options delta;
    bergy_changes changes;
    bergy_query *query;
    bergy_reference *subject;
    bool rewrites;     /* Copy-on-write. */
    bool is_by_filter; /* It deletes just the rows that the subject's filter selects. */
    bool writes_keys;
} runner;

static bergy_status read_settings(runner *self, bergy_error *err)
{
    const bergy_metadata *metadata = self->change->metadata;
    const char *key = bergy_text_format(self->writer.arena, "write.%s.mode", self->change->command);
    const char *mode = bergy_property_string(metadata->properties, key, "merge-on-read");
    BERGY_TRY(bergy_property_check(self->writer.arena, key, mode, err));
    /* Format v1 has no delete files. */
    self->rewrites = metadata->format_version < 2 || bergy_text_equal_folded(mode, "copy-on-write");
    BERGY_TRY(bergy_property_bool(&self->writes_keys, metadata->properties, "bergy.delete.equality",
                                  false, err));
    return bergy_isolation_read(&self->delta.isolation, metadata, self->change->command, err);
}

/* An update writes back the columns that it keeps, and would read them through their masks. */
static bergy_status check_masks(runner *self, bergy_error *err)
{
    bergy_row_change *change = self->change;
    if (!self->subject->screen || self->subject->screen->masks.count == 0)
        return BERGY_OK;
    for (size_t i = 0; i < change->actions.count; i++)
        if (change->actions.items[i].kind == BERGY_ACTION_UPDATE)
            return bergy_screen_deny(self->subject->screen, "updating rows, since it has a mask",
                                     err);
    /* It is a filter of masked values, and the files' bounds are not. */
    change->filter = NULL;
    return BERGY_OK;
}

static bergy_status open_query(runner *self, bergy_error *err)
{
    const bergy_row_change *change = self->change;
    bergy_arena *arena = self->writer.arena;
    bergy_span select = bergy_row_change_select(&self->changes, change);
    BERGY_TRY(bergy_query_resolve(&self->query, change->statement, select, err));
    BERGY_TRY(bergy_query_subject(&self->subject, self->query, change->target, &change->table,
                                  change->prefix, err));
    BERGY_TRY(check_masks(self, err));
    bergy_reference *subject = self->subject;
    bool is_whole = change->from.count == 1 && change->from.items[0].span.end == change->target.end;
    if (is_whole && !subject->screen && subject->filter->op == BERGY_OP_OPAQUE) {
        subject->filter = bergy_expression_constant(true);
        subject->is_exact = true;
    }
    self->is_by_filter = subject->is_exact && change->actions.count == 1 &&
                         change->actions.items[0].kind == BERGY_ACTION_DELETE &&
                         !self->changes.has_idle_rows && !change->filter;
    if (change->filter)
        subject->filter = bergy_expression_and(arena, subject->filter, change->filter);
    const bergy_expression *others = bergy_query_other_reads(self->query, subject);
    self->delta.read_filter = bergy_expression_or(arena, subject->filter, others);
    /* Deletes commute only if each judges a row by itself, and not by which others are left. */
    if (others->op != BERGY_OP_FALSE && self->delta.isolation == BERGY_ISOLATION_SERIALIZABLE)
        self->delta.is_strict = true;
    return BERGY_OK;
}

static bergy_status plan_subject(runner *self, bergy_error *err)
{
    bergy_reference *subject = self->subject;
    bergy_expression_ids ids = bergy_expression_field_ids(self->writer.arena, subject->filter);
    bergy_plan_options options = {.filter = subject->filter, .whole_files = self->rewrites};
    if (self->is_by_filter && ids.count > 0) {
        options.parts = BERGY_READ_COUNTS | BERGY_READ_BOUNDS;
        options.stats_ids = ids.items;
        options.stats_id_count = ids.count;
    }
    return bergy_plan_scan(&subject->plan, self->writer.arena, self->writer.io,
                           subject->table.metadata, subject->table.snapshot, &options, err);
}

static bergy_status count_live_rows(runner *self, const bergy_plan *plan, bergy_error *err)
{
    static const int32_t no_columns[1];
    const bergy_delete_writer *writer = &self->writer;
    bergy_scan_options options = {.metadata = writer->metadata, .column_ids = no_columns};
    const char *rows;
    const char *count;
    BERGY_TRY(bergy_engine_scan(&rows, writer->arena, writer->engine, writer->io,
                                writer->metadata->schema, plan, &options, err));
    BERGY_TRY(bergy_engine_query_text(
        &count, writer->arena, writer->engine,
        bergy_quote_text(writer->arena, "SELECT count(*) FROM (%s)", rows), err));
    self->change->deleted_count += strtoll(count, NULL, 10);
    return BERGY_OK;
}

/* Take out of the plan the files whose metadata proves that every row is to be deleted. */
static bergy_status remove_whole_files(runner *self, bool counts, bergy_error *err)
{
    bergy_arena *arena = self->writer.arena;
    bergy_tasks *tasks = &self->subject->plan.tasks;
    bergy_map evaluators = {.arena = arena};
    bergy_plan with_deletes = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        bergy_task task = tasks->items[i];
        const bergy_evaluator *evaluator = bergy_map_get(&evaluators, BERGY_KEY(task.spec->id));
        if (!evaluator) {
            evaluator = bergy_evaluator_new(arena, self->subject->filter, task.spec);
            bergy_map_put(&evaluators, BERGY_KEY(task.spec->id), evaluator);
        }
        if (!bergy_file_must_match(evaluator, &task.file)) {
            tasks->items[kept++] = task;
            continue;
        }
        BERGY_PUSH(arena, &self->delta.removed, task.file);
        if (task.delete_count > 0)
            BERGY_PUSH(arena, &with_deletes.tasks, task);
        else
            self->change->deleted_count += task.file.record_count;
    }
    tasks->count = kept;
    if (with_deletes.tasks.count == 0)
        return BERGY_OK;
    if (counts)
        return count_live_rows(self, &with_deletes, err);
    self->change->deleted_count = -1;
    return BERGY_OK;
}

static bergy_status delete_by_keys(runner *self, const bergy_values *keys, bergy_error *err)
{
    bool is_global;
    BERGY_TRY(bergy_delete_keys(&is_global, &self->writer, &self->subject->plan.tasks, keys, err));
    self->change->deleted_count = -1;
    /* It then deletes the keys from whatever it is committed on, and nothing can conflict. */
    if (is_global && !self->delta.is_strict)
        self->delta.read_filter = NULL;
    return BERGY_OK;
}

static bergy_status delete_by_filter(bool *is_done, runner *self, bergy_error *err)
{
    const bergy_values *keys = NULL;
    if (self->writes_keys && !self->rewrites)
        keys = bergy_keys_of_filter(self->writer.arena, self->subject->filter,
                                    self->writer.metadata->schema);
    BERGY_TRY(remove_whole_files(self, !keys, err));
    bool has_rest = self->subject->plan.tasks.count > 0;
    *is_done = keys || !has_rest;
    return keys && has_rest ? delete_by_keys(self, keys, err) : BERGY_OK;
}

/* The data files that lose rows, each with its positions. */
typedef struct losses {
    bergy_plan plan;
    BERGY_VECTOR(bergy_bitmap *) positions;
} losses;

static bergy_status list_losses(losses *out, const runner *self, bergy_error *err)
{
    bergy_arena *arena = self->writer.arena;
    const bergy_tasks *tasks = &self->subject->plan.tasks;
    bergy_map seen = {.arena = arena};
    for (size_t i = 0; i < tasks->count; i++) {
        bergy_bitmap *positions = self->changes.removed[i];
        bergy_bytes path = bergy_bytes_of(tasks->items[i].file.path);
        /* Deletes and removals go by path, so they could not tell the two apart. */
        if (bergy_map_has(&seen, path) && (positions || bergy_map_get(&seen, path)))
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot change rows of \"%s\", which the table lists twice",
                              tasks->items[i].file.path);
        bergy_map_put(&seen, path, positions);
        if (!positions)
            continue;
        BERGY_PUSH(arena, &out->plan.tasks, tasks->items[i]);
        BERGY_PUSH(arena, &out->positions, positions);
    }
    return BERGY_OK;
}

/* The rows that stay are read from the files, not through the query: it may not see them all. */
static bergy_status select_survivors(const char **out, runner *self, const losses *lost,
                                     bergy_error *err)
{
    const bergy_delete_writer *writer = &self->writer;
    for (size_t i = 0; i < lost->plan.tasks.count; i++)
        BERGY_PUSH(writer->arena, &self->delta.removed, lost->plan.tasks.items[i].file);
    bergy_scan_options options = {.metadata = writer->metadata,
                                  .metadata_prefix = self->change->prefix,
                                  .skipped = lost->positions.items};
    if (writer->metadata->format_version >= 3)
        options.metadata_columns = BERGY_SCAN_ROW_ID | BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER;
    return bergy_engine_scan(out, writer->arena, writer->engine, writer->io,
                             writer->metadata->schema, &lost->plan, &options, err);
}

static bergy_status write_rows(runner *self, const losses *lost, bergy_error *err)
{
    const bergy_delete_writer *writer = &self->writer;
    bergy_write_target target = bergy_write_target_of(writer->io, writer->metadata);
    bool has_lineage =
        writer->metadata->format_version >= 3 &&
        (self->rewrites ? lost->plan.tasks.count > 0 : self->change->updated_count > 0);
    if (has_lineage)
        target.columns = bergy_scan_type_with_lineage(writer->arena, target.columns);
    const char *rows = bergy_changes_added_sql(&self->changes, writer->arena, has_lineage);
    if (rows && self->subject->screen)
        rows = bergy_screen_write(self->subject->screen, rows);
    if (self->rewrites && lost->plan.tasks.count > 0) {
        const char *kept;
        BERGY_TRY(select_survivors(&kept, self, lost, err));
        rows = rows ? bergy_quote_text(writer->arena, "%s UNION ALL %s", kept, rows) : kept;
    }
    if (!rows)
        return BERGY_OK;
    return bergy_engine_write(&self->delta.added, writer->arena, writer->engine, &target,
                              &(bergy_source){rows}, err);
}

static void add_counts(const runner *self)
{
    bergy_row_change *change = self->change;
    for (size_t i = 0; i < self->changes.effect_count; i++) {
        const bergy_effect *effect = &self->changes.effects[i];
        if (!effect->adds)
            change->deleted_count += effect->row_count;
        else if (effect->removes)
            change->updated_count += effect->row_count;
        else
            change->inserted_count += effect->row_count;
    }
}

/* DuckDB would ask the user to group by one of our hidden columns. */
static bergy_status explain_failure(const bergy_row_change *change, bergy_error *err)
{
    if (!strstr(err->message, change->prefix) || !strstr(err->message, "GROUP BY"))
        return bergy_failure(err);
    bergy_error_set(err, BERGY_INVALID, "an aggregate function must be in a subquery here");
    return bergy_parser_locate(change->target.parser, change->with.end, err);
}

static bergy_status change_rows(runner *self, bergy_error *err)
{
    BERGY_TRY(bergy_query_render(&self->changes.query, self->query, err));
    self->changes.task_count = self->subject->plan.tasks.count;
    if (bergy_changes_stage(&self->changes, self->writer.arena, err) != BERGY_OK)
        return explain_failure(self->change, err);
    add_counts(self);
    losses *lost = BERGY_NEW(self->writer.arena, losses);
    BERGY_TRY(list_losses(lost, self, err));
    BERGY_TRY(write_rows(self, lost, err));
    if (self->rewrites)
        return BERGY_OK;
    return bergy_delete_positions(&self->writer, &lost->plan.tasks, lost->positions.items, err);
}

static bergy_status write_files(runner *self, bergy_error *err)
{
    BERGY_TRY(read_settings(self, err));
    BERGY_TRY(open_query(self, err));
    BERGY_TRY(plan_subject(self, err));
    bool is_done = false;
    if (self->is_by_filter)
        BERGY_TRY(delete_by_filter(&is_done, self, err));
    if (is_done)
        return BERGY_OK;
    bergy_status status = change_rows(self, err);
    bergy_changes_drop(&self->changes);
    return status;
}

bergy_status bergy_row_change_run(bergy_row_change *change, bergy_error *err)
{
    bergy_statement *statement = change->statement;
    bergy_txn *txn = statement->txn;
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    runner self = {
        .change = change,
        .writer = {statement->arena, engine, bergy_txn_io(txn), change->metadata, &self.delta},
        .delta = {.branch = change->table.branch, .summary = change->table.summary},
        .changes = {engine, change->metadata->schema, .allows_repeats = change->allows_repeats},
    };
    self.delta.is_strict = bergy_session_in_transaction(statement->session);
    BERGY_TRY(write_files(&self, err));
    if (self.delta.added.count == 0 && self.delta.removed.count == 0)
        return BERGY_OK;
    bergy_delta *delta =
        bergy_delta_new(bergy_txn_arena(txn), self.writer.io, change->metadata, &self.delta);
    bergy_txn_on_finish(txn, bergy_delta_finish, delta);
    return bergy_txn_change_table(txn, change->table.table, bergy_delta_apply, delta, err);
}
