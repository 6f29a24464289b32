/*
 * A step's rows are those that left a file or came into one, with a sign of -1 or 1. Rows that a
 * rewrite only carried over then sum to nothing. Steps that only add files share one scan.
 */
#include "engine/row_diff.h"

#include "engine/positions.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "table/diff.h"

#define METADATA_PREFIX "bergy diff"

/* Files to scan, whose position deletes have been read already. */
typedef struct file_set {
    bergy_plan plan;
    BERGY_VECTOR(bergy_bitmap *) skipped;
    /* If each file is read for a few positions, their range lets DuckDB skip row groups. */
    bool is_ranged;
    int64_t first;
    int64_t last;
} file_set;

/* The rows that one state of a stretch has, and the other lacks. */
typedef struct surplus {
    file_set whole;  /* Files that only it has. */
    file_set picked; /* Rows that the other deletes by position. */
    file_set keyed;  /* Files in which the other may delete rows by their keys, */
    file_set rival;  /* and the same files as the other has them. */
} surplus;

typedef struct printer {
    const bergy_row_diff *request;
    bergy_row_diff_report *report;
    bergy_arena *arena;
    bergy_engine *engine;
    const char *columns; /* "c0, c1" */
    bergy_strings parts; /* Of the result. */
    file_set appended;
    bergy_buffer appended_steps; /* "0, 0, 1": one for each of those files. */
} printer;

static bool is_equality(const bergy_manifest_entry *entry)
{
    return entry->file.content == BERGY_CONTENT_EQUALITY_DELETES;
}

static void add_file(file_set *set, bergy_arena *arena, const bergy_task *task,
                     bergy_bitmap *skipped)
{
    bergy_delete_list deletes = {0};
    for (size_t i = 0; i < task->delete_count; i++) {
        if (is_equality(task->deletes[i]))
            BERGY_PUSH(arena, &deletes, task->deletes[i]);
    }
    bergy_task copy = *task;
    copy.deletes = deletes.items;
    copy.delete_count = deletes.count;
    BERGY_PUSH(arena, &set->plan.tasks, copy);
    BERGY_PUSH(arena, &set->skipped, skipped);
}

/* `other` without `own`, or NULL if that is empty. */
static bergy_bitmap *only_in(bergy_arena *arena, const bergy_bitmap *other, const bergy_bitmap *own)
{
    if (!other)
        return NULL;
    bergy_bitmap *rest = bergy_bitmap_copy(arena, other);
    if (own)
        bergy_bitmap_difference(rest, own);
    return bergy_bitmap_cardinality(rest) > 0 ? rest : NULL;
}

static void add_positions(file_set *set, bergy_arena *arena, const bergy_task *task,
                          const bergy_bitmap *wanted)
{
    int64_t first;
    int64_t last = bergy_bitmap_maximum(wanted);
    bergy_bitmap_read(&first, 1, wanted, 0);
    set->first = set->is_ranged && set->first < first ? set->first : first;
    set->last = set->last > last ? set->last : last;
    set->is_ranged = true;
    bergy_bitmap *skipped = bergy_bitmap_below(arena, task->file.record_count);
    bergy_bitmap_difference(skipped, wanted);
    add_file(set, arena, task, skipped);
}

static bool has_other_keys(const bergy_task *other, const bergy_task *own)
{
    for (size_t i = 0; i < other->delete_count; i++) {
        bool is_shared = !is_equality(other->deletes[i]);
        /* The lists are mostly in one order, so the search starts at the same place. */
        for (size_t k = 0; k < own->delete_count && !is_shared; k++)
            is_shared = own->deletes[(i + k) % own->delete_count] == other->deletes[i];
        if (!is_shared)
            return true;
    }
    return false;
}

/* Its "before" is the state whose surplus this is. */
static void add_surplus(surplus *out, bergy_arena *arena, const bergy_file_diff *file)
{
    if (!file->before)
        return;
    if (!file->after) {
        add_file(&out->whole, arena, file->before, file->deleted_before);
    } else if (file->equality_differs && has_other_keys(file->after, file->before)) {
        add_file(&out->keyed, arena, file->before, file->deleted_before);
        add_file(&out->rival, arena, file->after, file->deleted_after);
    } else {
        const bergy_bitmap *wanted = only_in(arena, file->deleted_after, file->deleted_before);
        if (wanted)
            add_positions(&out->picked, arena, file->before, wanted);
    }
}

/* A relation with the columns c0…, pos, row_id if that is asked for, and task. */
static bergy_status scan(const char **out, printer *self, const file_set *set,
                         bergy_scan_options options, bergy_error *err)
{
    const bergy_row_diff *request = self->request;
    bergy_plan *plan = bergy_arena_copy(self->arena, &set->plan, sizeof set->plan);
    const char *rows;
    options.metadata = request->metadata;
    options.metadata_columns |= BERGY_SCAN_POS | BERGY_SCAN_TASK;
    options.metadata_prefix = METADATA_PREFIX;
    options.skipped = set->skipped.items;
    options.is_joined = true;
    self->report->data_files += plan->tasks.count;
    BERGY_TRY(bergy_engine_scan(&rows, self->arena, self->engine, request->io, request->schema,
                                plan, &options, err));
    *out = bergy_quote_text(self->arena, "(SELECT * FROM (%s) AS r(%s, pos, %stask))", rows,
                            self->columns,
                            options.metadata_columns & BERGY_SCAN_ROW_ID ? "row_id, " : "");
    return BERGY_OK;
}

/* The rows of one step, as they are gathered. */
typedef struct signed_rows {
    bergy_strings parts;
    bool has_row_ids;
    bool has_removed;
    bool has_added;
} signed_rows;

static bergy_status add_rows(signed_rows *out, printer *self, const file_set *set,
                             const file_set *rival, int sign, bergy_error *err)
{
    static const int32_t no_columns[1];
    if (set->plan.tasks.count == 0)
        return BERGY_OK;
    const char *rows;
    bergy_scan_options options = {.metadata_columns = out->has_row_ids ? BERGY_SCAN_ROW_ID : 0};
    BERGY_TRY(scan(&rows, self, set, options, err));
    bergy_buffer sql = {.arena = self->arena};
    bergy_quote(&sql, "SELECT %s, %s%d AS sign FROM %s AS own", self->columns,
                out->has_row_ids ? "row_id, " : "", sign, rows);
    if (rival) {
        BERGY_TRY(scan(&rows, self, rival, (bergy_scan_options){.column_ids = no_columns}, err));
        bergy_quote(&sql, " ANTI JOIN %s AS other ON own.task = other.task AND own.pos = other.pos",
                    rows);
    }
    if (set->is_ranged)
        bergy_quote(&sql, " WHERE pos BETWEEN %D AND %D", set->first, set->last);
    BERGY_PUSH(self->arena, &out->parts, bergy_buffer_text(&sql));
    out->has_removed |= sign < 0;
    out->has_added |= sign > 0;
    return BERGY_OK;
}

static bergy_status add_side(signed_rows *out, printer *self, const surplus *side, int sign,
                             bergy_error *err)
{
    BERGY_TRY(add_rows(out, self, &side->whole, NULL, sign, err));
    BERGY_TRY(add_rows(out, self, &side->picked, NULL, sign, err));
    return add_rows(out, self, &side->keyed, &side->rival, sign, err);
}

static bergy_status diff_files(bergy_diff *out, printer *self, bergy_stretch stretch,
                               bergy_error *err)
{
    const bergy_row_diff *request = self->request;
    BERGY_TRY(bergy_diff_files(out, self->arena, request->io,
                               (bergy_diff_state){request->metadata, stretch.from},
                               (bergy_diff_state){request->metadata, stretch.to}, 0, err));
    self->report->manifests_read += out->manifests_read;
    return bergy_diff_read_positions(out, self->arena, request->io,
                                     bergy_engine_position_reader(self->arena, self->engine), err);
}

static bergy_status add_diff(signed_rows *out, printer *self, const bergy_diff *diff,
                             bergy_error *err)
{
    surplus removed = {0};
    surplus added = {0};
    for (size_t i = 0; i < diff->files.count; i++) {
        const bergy_file_diff *file = &diff->files.items[i];
        add_surplus(&removed, self->arena, file);
        add_surplus(&added, self->arena,
                    &(bergy_file_diff){file->after, file->before, file->equality_differs,
                                       file->deleted_after, file->deleted_before});
    }
    BERGY_TRY(add_side(out, self, &removed, -1, err));
    return add_side(out, self, &added, 1, err);
}

static bool holds_kind(const bergy_type *type, bergy_type_kind kind)
{
    for (size_t i = 0; i < type->field_count; i++) {
        if (holds_kind(type->fields[i].type, kind))
            return true;
    }
    return type->kind == kind;
}

/* SQL takes -0 for 0, and compares variants loosely. Their text tells such values apart. */
static const char *sum_equal_rows(const printer *self, const char *rows, bool has_row_ids)
{
    const bergy_type *root = self->request->schema->root;
    bergy_buffer values = {.arena = self->arena};
    bergy_buffer keys = {.arena = self->arena};
    for (size_t i = 0; i < root->field_count; i++) {
        const bergy_type *type = root->fields[i].type;
        bool has_variant = holds_kind(type, BERGY_TYPE_VARIANT);
        bergy_quote(&values, has_variant ? "first(c%z) AS c%z, " : "c%z AS c%z, ", i, i);
        bergy_quote(&keys, has_variant ? "%sto_json(r.c%z)" : "%sr.c%z", i ? ", " : "", i);
        if (has_variant || holds_kind(type, BERGY_TYPE_FLOAT) ||
            holds_kind(type, BERGY_TYPE_DOUBLE))
            bergy_quote(&keys, ", CAST(r.c%z AS VARCHAR)", i);
    }
    const char *row_id = has_row_ids ? ", row_id" : "";
    return bergy_quote_text(
        self->arena,
        "SELECT %s%s, CASE WHEN net > 0 THEN 1 ELSE -1 END AS sign, unnest(range(abs(net))) AS "
        "copy "
        "FROM (SELECT %sCAST(sum(sign) AS BIGINT) AS net%s FROM (%s) AS r GROUP BY %s%s) "
        "WHERE net <> 0",
        self->columns, row_id, bergy_buffer_text(&values), row_id, rows, bergy_buffer_text(&keys),
        row_id);
}

/* NULL if the table has no identifier fields. */
static const char *identifiers_of(const printer *self)
{
    const bergy_schema *schema = self->request->schema;
    bergy_strings keys = {0};
    for (size_t i = 0; i < schema->identifier_count; i++) {
        bergy_field_path path = bergy_schema_path(self->arena, schema, schema->identifier_ids[i]);
        if (path.count == 0)
            return NULL;
        const char *key = bergy_quote_text(self->arena, "c%z",
                                           bergy_type_field_index(schema->root, path.items[0]->id));
        for (size_t k = 1; k < path.count; k++)
            key = bergy_quote_text(
                self->arena, "struct_extract_at(%s, %z)", key,
                bergy_type_field_index(path.items[k - 1]->type, path.items[k]->id) + 1);
        BERGY_PUSH(self->arena, &keys, key);
    }
    return keys.count > 0 ? bergy_text_join(self->arena, keys.items, keys.count, ", ") : NULL;
}

static const char *union_of(bergy_arena *arena, const bergy_strings *parts)
{
    return bergy_text_join(arena, parts->items, parts->count, " UNION ALL ");
}

/* A writer may give an unchanged row a new id, so rows that pair with none cancel by value. */
static const char *sum_unpaired_rows(const printer *self, const char *rows)
{
    const char *unpaired =
        bergy_quote_text(self->arena,
                         "SELECT %s, sign, CASE WHEN count(*) OVER (PARTITION BY r.row_id) = 2 "
                         "THEN r.row_id END AS row_id FROM (%s) AS r",
                         self->columns, rows);
    return sum_equal_rows(self, unpaired, true);
}

static const char *print_step(const printer *self, const signed_rows *found, size_t step)
{
    const char *rows = union_of(self->arena, &found->parts);
    const char *key = NULL;
    if (found->has_removed && found->has_added) {
        rows = sum_equal_rows(self, rows, found->has_row_ids);
        if (found->has_row_ids)
            rows = sum_unpaired_rows(self, rows);
        if (self->request->pairs_updates)
            key = found->has_row_ids ? "row_id" : identifiers_of(self);
    }
    bergy_buffer sql = {.arena = self->arena};
    bergy_quote(&sql, "SELECT %s, CASE ", self->columns);
    if (key)
        bergy_quote(&sql,
                    "WHEN count(%s) OVER same = 2 AND sum(sign) OVER same = 0 THEN "
                    "CASE WHEN sign > 0 THEN 'UPDATE_AFTER' ELSE 'UPDATE_BEFORE' END ",
                    found->has_row_ids ? key : "*");
    bergy_quote(&sql, "WHEN sign > 0 THEN 'INSERT' ELSE 'DELETE' END AS kind, %z AS step FROM (%s)",
                step, rows);
    if (key)
        bergy_quote(&sql, " WINDOW same AS (PARTITION BY %s)", key);
    return bergy_buffer_text(&sql);
}

/* One scan applies equality deletes across all its files, so files that have any keep their own. */
static bool only_appends(const bergy_diff *diff)
{
    for (size_t i = 0; i < diff->files.count; i++) {
        const bergy_file_diff *file = &diff->files.items[i];
        if (file->before || file->after->delete_count > 0)
            return false;
    }
    return true;
}

static bergy_status add_step(printer *self, size_t index, bergy_error *err)
{
    bergy_diff_step step = self->request->steps[index];
    signed_rows found = {
        .has_row_ids = self->request->pairs_updates && step.count == 1 &&
                       bergy_stretch_has_row_ids(step.stretches[0]),
    };
    for (size_t i = 0; i < step.count; i++) {
        bergy_diff diff;
        BERGY_TRY(diff_files(&diff, self, step.stretches[i], err));
        if (step.count > 1 || !only_appends(&diff)) {
            BERGY_TRY(add_diff(&found, self, &diff, err));
            continue;
        }
        for (size_t k = 0; k < diff.files.count; k++) {
            add_file(&self->appended, self->arena, diff.files.items[k].after, NULL);
            bergy_quote(&self->appended_steps, "%s%z", self->appended_steps.size ? ", " : "",
                        index);
        }
    }
    if (found.parts.count > 0)
        BERGY_PUSH(self->arena, &self->parts, print_step(self, &found, index));
    return BERGY_OK;
}

/* With no files, it still gives the result its columns. */
static bergy_status add_appended(printer *self, bergy_error *err)
{
    const char *rows;
    const char *step = "0";
    BERGY_TRY(scan(&rows, self, &self->appended, (bergy_scan_options){0}, err));
    if (self->request->step_count > 1 && self->appended_steps.size > 0)
        step = bergy_quote_text(self->arena, "[%s][task + 1]",
                                bergy_buffer_text(&self->appended_steps));
    BERGY_PUSH(self->arena, &self->parts,
               bergy_quote_text(self->arena, "SELECT %s, 'INSERT' AS kind, %s AS step FROM %s",
                                self->columns, step, rows));
    return BERGY_OK;
}

bergy_status bergy_engine_row_diff(const char **out, bergy_row_diff_report *report,
                                   bergy_arena *arena, bergy_engine *engine,
                                   const bergy_row_diff *request, bergy_error *err)
{
    bergy_buffer columns = {.arena = arena};
    for (size_t i = 0; i < request->schema->root->field_count; i++)
        bergy_quote(&columns, "%sc%z", i ? ", " : "", i);
    *report = (bergy_row_diff_report){0};
    printer self = {request, report, arena, engine, bergy_buffer_text(&columns)};
    self.appended_steps.arena = arena;
    for (size_t i = 0; i < request->step_count; i++) {
        if (bergy_engine_is_interrupted(engine))
            return bergy_fail(err, BERGY_CANCELLED, "cancelled");
        BERGY_TRY(add_step(&self, i, err));
    }
    if (self.parts.count == 0 || self.appended.plan.tasks.count > 0)
        BERGY_TRY(add_appended(&self, err));
    *out = union_of(arena, &self.parts);
    return BERGY_OK;
}
