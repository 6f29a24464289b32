/*
 * Each snapshot that the reader did not see is judged by the files that it added and removed.
 *
 * They are not just those after the one that was read. When a transaction is staged again, its
 * earlier snapshots keep their ids but move on top of the other writers'.
 */
#include "table/delta/conflicts.h"

#include <inttypes.h>

#include "format/evaluator.h"
#include "table/delete_index.h"
#include "table/delta/partitions.h"
#include "table/plan.h"

/* One snapshot under judgement. */
typedef struct review {
    const bergy_delta_request *request;
    const bergy_attempt *attempt;
    const bergy_snapshot *other;
    bergy_arena *arena;
    const bergy_expression *filter; /* The rows that must be as they were read, or NULL. */
    bergy_map evaluators;           /* By spec id. */
    bergy_map partition_types;      /* By spec id. */
    bergy_manifest_entries changes; /* What it added and deleted. */
    bool is_replace;
    bool commutes;             /* Both only delete rows, so that their order does not matter. */
    bergy_delete_index *index; /* Of the deletes that it added. */
    bergy_delete_list found;
    bergy_buffer key;
} review;

static bergy_status conflict(const review *self, const char *deed, const char *path,
                             const char *why, bergy_error *err)
{
    const char *operation = self->other->operation;
    return bergy_fail(err, BERGY_CONFLICT, "concurrent snapshot %" PRId64 " (%s) %s \"%s\", %s",
                      self->other->id, operation ? operation : "unknown", deed, path, why);
}

/* The file's spec is the base's: its manifest was read. */
static bool may_have_been_read(review *self, const bergy_data_file *file)
{
    if (!self->filter || self->is_replace)
        return false;
    const bergy_evaluator *evaluator = bergy_map_get(&self->evaluators, BERGY_KEY(file->spec_id));
    if (!evaluator) {
        evaluator = bergy_evaluator_new(self->arena, self->filter,
                                        bergy_metadata_spec(self->attempt->base, file->spec_id));
        bergy_map_put(&self->evaluators, BERGY_KEY(file->spec_id), evaluator);
    }
    return bergy_file_may_match(evaluator, file);
}

typedef struct gathering {
    review *into;
    const bergy_type *partition_type;
} gathering;

static bergy_status gather(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    const gathering *state = context;
    review *self = state->into;
    if (entry->status == BERGY_ENTRY_EXISTING || entry->snapshot_id != self->other->id)
        return BERGY_OK;
    bergy_manifest_entry copy = *entry;
    copy.file = bergy_data_file_copy(self->arena, &entry->file, state->partition_type);
    BERGY_PUSH(self->arena, &self->changes, copy);
    return BERGY_OK;
}

static bergy_status find_partition_type(const bergy_type **out, review *self, int32_t spec_id,
                                        bergy_error *err)
{
    const bergy_metadata *base = self->attempt->base;
    *out = bergy_map_get(&self->partition_types, BERGY_KEY(spec_id));
    if (*out)
        return BERGY_OK;
    const bergy_spec *spec = bergy_metadata_spec(base, spec_id);
    if (!spec)
        return bergy_fail(err, BERGY_CONFLICT, "partition spec %d was removed during the write",
                          spec_id);
    *out = bergy_partition_type_of(self->arena, base, spec);
    bergy_map_put(&self->partition_types, BERGY_KEY(spec_id), *out);
    return BERGY_OK;
}

static bergy_status read_changes(review *self, bergy_error *err)
{
    const bergy_attempt *attempt = self->attempt;
    bergy_manifest_files manifests;
    BERGY_TRY(bergy_manifests_list(&manifests, self->arena, attempt->io, self->other, err));
    gathering state = {self};
    bergy_manifest_query query = {
        .parts = BERGY_READ_PARTITION | BERGY_READ_COUNTS | BERGY_READ_BOUNDS,
        .visit = gather,
        .context = &state,
    };
    for (size_t i = 0; i < manifests.count; i++) {
        const bergy_manifest_file *manifest = &manifests.items[i];
        int64_t writer = manifest->added_snapshot_id;
        if (writer != self->other->id && writer != BERGY_ABSENT)
            continue;
        BERGY_TRY(find_partition_type(&state.partition_type, self, manifest->spec_id, err));
        BERGY_TRY(bergy_manifests_visit(attempt->io, attempt->base, manifest, &query, err));
    }
    return BERGY_OK;
}

static bool is_added_data(const bergy_manifest_entry *entry)
{
    return entry->status == BERGY_ENTRY_ADDED && entry->file.content == BERGY_CONTENT_DATA;
}

static bergy_status check_files(review *self, bergy_error *err)
{
    const bergy_delta_request *request = self->request;
    for (size_t i = 0; i < self->changes.count; i++) {
        const bergy_manifest_entry *entry = &self->changes.items[i];
        const bergy_data_file *file = &entry->file;
        if (is_added_data(entry) && may_have_been_read(self, file))
            return conflict(self, "added", file->path, "which may hold matching rows", err);
        if (entry->status != BERGY_ENTRY_DELETED)
            continue;
        bergy_bytes key = bergy_file_key(&self->key, file);
        if (bergy_map_has(&request->touched, key) || bergy_map_has(&request->removed, key))
            return conflict(self, "removed", file->path, "which this write changes", err);
        if (file->content == BERGY_CONTENT_DATA && !self->commutes &&
            may_have_been_read(self, file))
            return conflict(self, "removed", file->path, "which may hold matching rows", err);
    }
    return BERGY_OK;
}

/* Set `found` to the snapshot's deletes that apply to a file which was there before it. */
static bergy_status find_deletes(review *self, const bergy_data_file *file, bergy_error *err)
{
    const bergy_type *type;
    bergy_manifest_entry data = {.file = *file};
    BERGY_TRY(find_partition_type(&type, self, file->spec_id, err));
    return bergy_delete_index_find(&self->found, &self->key, self->index, &data, type, err);
}

/* Whether an equality delete also applies to the files that take the place of its own. */
static bool reaches_new_files(const review *self, const bergy_data_file *deletes)
{
    const bergy_delta_request *request = self->request;
    if (deletes->content != BERGY_CONTENT_EQUALITY_DELETES || !request->keeps_all)
        return false;
    if (bergy_spec_is_unpartitioned(bergy_metadata_spec(self->attempt->base, deletes->spec_id)))
        return true;
    for (size_t i = 0; i < request->options.added.count; i++) {
        if (request->options.added.items[i].spec_id != deletes->spec_id)
            return false;
    }
    return true;
}

static bool is_harmless(const review *self, const bergy_data_file *deletes, bergy_bytes path)
{
    /* Our vector would take the place of these positions, and lacks them. */
    if (deletes->content == BERGY_CONTENT_POSITION_DELETES &&
        bergy_map_has(&self->request->vectors, path))
        return false;
    return self->is_replace || self->commutes ||
           (self->request->options.is_replace && reaches_new_files(self, deletes));
}

static bergy_status check_touched(review *self, bergy_error *err)
{
    const bergy_map *touched = &self->request->touched;
    for (size_t i = 0; i < touched->entries.count; i++) {
        const bergy_data_file *file = touched->entries.items[i].value;
        BERGY_TRY(find_deletes(self, file, err));
        for (size_t k = 0; k < self->found.count; k++) {
            if (!is_harmless(self, &self->found.items[k]->file, bergy_bytes_of(file->path)))
                return conflict(self, "deleted rows of", file->path, "which this write changes",
                                err);
        }
    }
    return BERGY_OK;
}

static bergy_status check_task(const bergy_task *task, void *context, bergy_error *err)
{
    review *self = context;
    BERGY_TRY(find_deletes(self, &task->file, err));
    for (size_t i = 0; i < self->found.count; i++) {
        if (may_have_been_read(self, &self->found.items[i]->file))
            return conflict(self, "deleted rows of", task->file.path,
                            "which may hold matching rows", err);
    }
    return BERGY_OK;
}

/*
 * Position deletes show only a partition, so plan to learn which files they are of. The plan is of
 * the other snapshot, since a compaction may have moved the rows that we read.
 */
static bergy_status check_read(review *self, bergy_error *err)
{
    const bergy_field_ids *keys = bergy_delete_index_keys(self->index);
    bergy_plan_options options = {
        .parts = keys->count > 0 ? BERGY_READ_COUNTS | BERGY_READ_BOUNDS : 0,
        .stats_ids = keys->items,
        .stats_id_count = keys->count,
        .filter = self->filter,
    };
    bergy_plan plan;
    return bergy_plan_stream(&plan, self->attempt->io, self->attempt->base, self->other, &options,
                             check_task, self, err);
}

static bergy_status check_deletes(review *self, bergy_error *err)
{
    bergy_delete_list deletes = {0};
    bool may_be_of_read_rows = false;
    for (size_t i = 0; i < self->changes.count; i++) {
        const bergy_manifest_entry *entry = &self->changes.items[i];
        if (entry->status != BERGY_ENTRY_ADDED || entry->file.content == BERGY_CONTENT_DATA)
            continue;
        BERGY_PUSH(self->arena, &deletes, entry);
        may_be_of_read_rows |= may_have_been_read(self, &entry->file);
    }
    if (deletes.count == 0)
        return BERGY_OK;
    BERGY_TRY(
        bergy_delete_index_build(&self->index, self->arena, self->attempt->base, &deletes, err));
    BERGY_TRY(check_touched(self, err));
    return may_be_of_read_rows && !self->commutes ? check_read(self, err) : BERGY_OK;
}

static bool is_strict_overwrite(const bergy_delta_options *options)
{
    return options->is_strict && (options->overwrite_filter || options->overwrites_partitions);
}

static bergy_status check_overwritten(review *self, bergy_error *err)
{
    const bergy_delta_options *options = &self->request->options;
    bergy_overwritten *partitions = NULL;
    if (options->overwrites_partitions && self->request->adds_data)
        partitions = bergy_overwritten_new(self->arena, self->attempt->base, &options->added);
    review overwrite = *self;
    overwrite.filter = options->overwrite_filter;
    overwrite.evaluators = (bergy_map){.arena = self->arena};
    for (size_t i = 0; i < self->changes.count; i++) {
        const bergy_manifest_entry *entry = &self->changes.items[i];
        if (may_have_been_read(&overwrite, &entry->file) ||
            (partitions && bergy_overwritten_find(partitions, &entry->file) != BERGY_OVERLAP_NONE))
            return conflict(self, entry->status == BERGY_ENTRY_ADDED ? "added" : "removed",
                            entry->file.path, "where this write overwrites", err);
    }
    return BERGY_OK;
}

static bergy_status check_other(review *self, bergy_error *err)
{
    BERGY_TRY(read_changes(self, err));
    self->is_replace = bergy_text_equal(self->other->operation, "replace");
    self->commutes = !self->request->adds_data && !self->request->options.is_strict;
    for (size_t i = 0; i < self->changes.count; i++)
        self->commutes &= !is_added_data(&self->changes.items[i]);
    BERGY_TRY(check_files(self, err));
    if (is_strict_overwrite(&self->request->options) && !self->is_replace)
        BERGY_TRY(check_overwritten(self, err));
    return check_deletes(self, err);
}

/*
 * An earlier snapshot of our transaction now has other numbers. Our files must not repeat the old
 * ones: as the sequence numbers that they keep, or as the lineage of rows that they copy.
 */
static bergy_status check_moved(review *self, bergy_error *err)
{
    const bergy_delta_request *request = self->request;
    bool repeats = request->keeps_some;
    if (request->adds_data && request->metadata->format_version >= 3) {
        BERGY_TRY(read_changes(self, err));
        for (size_t i = 0; i < self->changes.count; i++) {
            const bergy_manifest_entry *entry = &self->changes.items[i];
            repeats |= is_added_data(entry) &&
                       bergy_map_has(&request->touched, bergy_bytes_of(entry->file.path));
        }
    }
    if (!repeats)
        return BERGY_OK;
    return bergy_fail(err, BERGY_CONFLICT,
                      "a concurrent snapshot took the row ids or sequence numbers of rows that "
                      "this transaction both added and rewrote");
}

static const bergy_expression *guarded_rows(const bergy_delta_options *options)
{
    bool is_guarded = options->isolation == BERGY_ISOLATION_SERIALIZABLE;
    /* An equality delete would also reach the rows that were added meanwhile. */
    for (size_t i = 0; options->is_strict && i < options->added.count; i++)
        is_guarded |= options->added.items[i].content == BERGY_CONTENT_EQUALITY_DELETES;
    return is_guarded ? options->read_filter : NULL;
}

static bergy_status judge(const bergy_delta_request *request, const bergy_attempt *attempt,
                          const bergy_snapshot *other, bool is_own, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    review self = {
        .request = request,
        .attempt = attempt,
        .other = other,
        .arena = &scratch,
        .filter = guarded_rows(&request->options),
        .evaluators = {.arena = &scratch},
        .partition_types = {.arena = &scratch},
        .key = {.arena = &scratch},
    };
    bergy_status status = is_own ? check_moved(&self, err) : check_other(&self, err);
    bergy_arena_release(&scratch);
    return status;
}

/* Walk both lines of descent back to where they are one. */
static bergy_status check_history(const bergy_delta_request *request, const bergy_attempt *attempt,
                                  bergy_error *err)
{
    bergy_snapshots line = bergy_metadata_ancestors(attempt->arena, attempt->base, attempt->parent);
    int64_t read_id = request->snapshot ? request->snapshot->id : BERGY_NO_SNAPSHOT;
    int64_t reached_id = BERGY_NO_SNAPSHOT;
    bergy_snapshots others = {0};
    bergy_snapshots moved = {0};
    for (size_t i = 0; i < line.count; i++) {
        const bergy_snapshot *snapshot = line.items[i];
        const bergy_snapshot *read = bergy_metadata_snapshot(request->metadata, read_id);
        reached_id = snapshot->id;
        if (snapshot->id != read_id) {
            BERGY_PUSH(attempt->arena, &others, snapshot);
        } else if (!read || bergy_snapshot_same(read, snapshot)) {
            break;
        } else {
            if (read->sequence_number != snapshot->sequence_number ||
                read->first_row_id != snapshot->first_row_id)
                BERGY_PUSH(attempt->arena, &moved, snapshot);
            read_id = read->parent_id;
        }
        reached_id = snapshot->parent_id;
    }
    if (reached_id != read_id)
        return bergy_fail(err, BERGY_CONFLICT,
                          "the table was rolled back, replaced or had its history expired during "
                          "the write");
    for (size_t i = others.count; i-- > 0;)
        BERGY_TRY(judge(request, attempt, others.items[i], false, err));
    for (size_t i = 0; i < moved.count; i++)
        BERGY_TRY(judge(request, attempt, moved.items[i], true, err));
    return BERGY_OK;
}

bergy_status bergy_delta_check(const bergy_delta_request *request, const bergy_attempt *attempt,
                               bergy_error *err)
{
    bool changes_files = request->touched.entries.count > 0 || request->removed.entries.count > 0;
    /* Versions differ in how positions are deleted, and in whether copied rows keep ids. */
    if (changes_files && request->options.added.count > 0 &&
        attempt->base->format_version != request->metadata->format_version)
        return bergy_fail(err, BERGY_CONFLICT,
                          "the table was upgraded to format version %d during the write",
                          attempt->base->format_version);
    if (!changes_files && !request->keeps_some && !guarded_rows(&request->options) &&
        !is_strict_overwrite(&request->options))
        return BERGY_OK;
    if (bergy_snapshot_same(request->snapshot, attempt->parent))
        return BERGY_OK;
    return check_history(request, attempt, err);
}
