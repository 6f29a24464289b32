/*
 * Files are read in three parts, so that each pays only for its own deletes: those with none, those
 * with deleted positions, and those with equality deletes as well.
 */
#include "engine/scan.h"

#include "engine/positions.h"
#include "engine/quote.h"
#include "engine/scan/equality.h"
#include "engine/scan/estimate.h"
#include "engine/scan/file_function.h"
#include "engine/scan/live.h"
#include "engine/scan/metadata_columns.h"
#include "format/column_properties.h"

typedef struct output {
    const char *name;
    bergy_field field;
    unsigned column; /* The flag of a metadata column, or 0. */
    bool is_stored;  /* Whether it is read from the files. */
} output;

typedef struct scanner {
    bergy_file_request table;
    const bergy_plan *plan;
    bergy_scan_options options;
    BERGY_VECTOR(output) outputs;
    const bergy_type *stored; /* A struct of the outputs that are read, in order. */
    bergy_bitmap **deleted;   /* For each task, or NULL. */
    uint64_t counted; /* The rows so far that DuckDB knows of, and that no delete touches. */
} scanner;

static bool is_wanted(const bergy_scan_options *options, int32_t id)
{
    for (size_t i = 0; i < options->column_id_count; i++) {
        if (options->column_ids[i] == id)
            return true;
    }
    return !options->column_ids;
}

static bergy_status add_metadata_column(scanner *scan, unsigned column, bergy_error *err)
{
    bergy_arena *arena = scan->table.arena;
    const char *prefix = scan->options.metadata_prefix;
    output added = {.column = column};
    added.name =
        bergy_text_format(arena, "%s%s", prefix ? prefix : "", bergy_scan_column_name(column));
    if (bergy_type_field_named(scan->table.schema->root, added.name))
        return BERGY_OK;
    BERGY_TRY(
        bergy_metadata_column_field(&added.field, arena, column, scan->options.metadata, err));
    added.field.name = added.name;
    added.is_stored = added.field.id != 0;
    BERGY_PUSH(arena, &scan->outputs, added);
    return BERGY_OK;
}

static bergy_status list_outputs(scanner *scan, bergy_error *err)
{
    bergy_arena *arena = scan->table.arena;
    const bergy_type *root = scan->table.schema->root;
    for (size_t i = 0; i < root->field_count; i++)
        BERGY_PUSH(arena, &scan->outputs,
                   (output){bergy_type_sql_field_name(arena, root, i), root->fields[i],
                            .is_stored = is_wanted(&scan->options, root->fields[i].id)});
    for (unsigned column = 1; column <= BERGY_SCAN_TASK; column <<= 1) {
        if (scan->options.metadata_columns & column)
            BERGY_TRY(add_metadata_column(scan, column, err));
    }
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, scan->outputs.count);
    size_t count = 0;
    for (size_t i = 0; i < scan->outputs.count; i++) {
        if (scan->outputs.items[i].is_stored)
            fields[count++] = scan->outputs.items[i].field;
    }
    scan->stored = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, count);
    return BERGY_OK;
}

/* `stored` is what the files hold for it, or NULL. With no relation, it is null. */
static const char *value_of(const scanner *scan, const output *column, const char *stored,
                            const bergy_relation *relation)
{
    bergy_arena *arena = scan->table.arena;
    if (!column->column || !relation)
        return stored ? stored : bergy_quote_text(arena, "CAST(NULL AS %T)", column->field.type);
    const char *value = bergy_metadata_column_sql(arena, column->column, column->field.type,
                                                  scan->options.metadata, scan->plan, relation);
    return stored ? bergy_quote_text(arena, "coalesce(%s, %s)", stored, value) : value;
}

/* The relation has the columns of `read`. Numbers for names leave any other name free to use. */
static void print_select(bergy_buffer *out, const scanner *scan, const bergy_type *read,
                         const bergy_relation *relation)
{
    size_t next = 0;
    for (size_t i = 0; i < scan->outputs.count; i++) {
        const output *column = &scan->outputs.items[i];
        const char *stored = NULL;
        if (relation && column->is_stored) {
            stored = relation->columns.items[next];
            /* A struct may have been read with a dropped key in it. */
            if (!bergy_type_equal(read->fields[next++].type, column->field.type))
                stored = bergy_quote_text(out->arena, "CAST(%s AS %T)", stored, column->field.type);
        }
        bergy_quote(out, "%s %s AS o%z", i ? "," : "SELECT",
                    value_of(scan, column, stored, relation), i);
    }
}

static bergy_status print_from(bergy_buffer *out, const scanner *scan,
                               const bergy_relation *relation, bergy_error *err)
{
    size_t count = relation->tasks.count;
    bergy_bitmap **deleted = BERGY_NEW_ARRAY(out->arena, bergy_bitmap *, count);
    bool has_deletes = false;
    for (size_t i = 0; i < count; i++) {
        deleted[i] = scan->deleted[relation->tasks.items[i] - scan->plan->tasks.items];
        has_deletes = has_deletes || deleted[i];
    }
    bergy_quote(out, " FROM %s", relation->from);
    if (!has_deletes)
        return BERGY_OK;
    const char *live;
    BERGY_TRY(bergy_live_condition(&live, out->arena, scan->table.engine, deleted, count, err));
    bergy_quote(out, " WHERE %s", live);
    return BERGY_OK;
}

/* The rows of the task that no position deletes. */
static uint64_t live_count(const scanner *scan, const bergy_task *task)
{
    const bergy_bitmap *deleted = scan->deleted[task - scan->plan->tasks.items];
    int64_t gone = deleted ? bergy_bitmap_cardinality(deleted) : 0;
    return task->file.record_count > gone ? (uint64_t)(task->file.record_count - gone) : 0;
}

/* `rows` is a union, whose columns start with the outputs. DuckDB then expects `count` more. */
static const char *with_estimate(const scanner *scan, const char *rows, uint64_t count)
{
    if (count == 0)
        return rows;
    bergy_buffer sql = {.arena = scan->table.arena};
    for (size_t i = 0; i < scan->outputs.count; i++)
        bergy_quote(&sql, "%s %s AS o%z", i ? "," : "SELECT",
                    bergy_estimate_column(sql.arena, scan->outputs.items[i].field.type), i);
    bergy_quote(&sql, " FROM %s UNION ALL BY NAME (%s)", bergy_estimate_from(sql.arena, count),
                rows);
    return bergy_buffer_text(&sql);
}

/* With `equality`, the rows also have the columns that its joins need. */
static bergy_status print_files(bergy_buffer *out, scanner *scan, const bergy_task_list *tasks,
                                bergy_equality *equality, bergy_error *err)
{
    bergy_schema *schema = BERGY_NEW(out->arena, bergy_schema);
    schema->root = equality ? bergy_equality_add_keys(equality, scan->stored) : scan->stored;
    bergy_file_request request = scan->table;
    request.schema = schema;
    bergy_relations relations = {0};
    BERGY_TRY(bergy_relations_add(&relations, &request, tasks, err));
    for (size_t i = 0; i < relations.count; i++) {
        bergy_buffer_print(out, out->size > 0 ? " UNION ALL " : "");
        print_select(out, scan, schema->root, &relations.items[i]);
        if (equality)
            bergy_equality_print_columns(out, equality, schema->root, &relations.items[i]);
        BERGY_TRY(print_from(out, scan, &relations.items[i], err));
        if (!relations.items[i].is_uncounted && !equality)
            scan->counted += bergy_task_list_row_count(&relations.items[i].tasks);
    }
    return BERGY_OK;
}

static bergy_status print_joined(bergy_buffer *out, scanner *scan, const bergy_task_list *tasks,
                                 bergy_error *err)
{
    bergy_equality *equality;
    BERGY_TRY(bergy_equality_new(&equality, &scan->table, scan->options.metadata, tasks, err));
    bergy_buffer files = {.arena = out->arena};
    BERGY_TRY(print_files(&files, scan, tasks, equality, err));
    bergy_buffer_print(out, out->size > 0 ? " UNION ALL " : "");
    for (size_t i = 0; i < scan->outputs.count; i++)
        bergy_quote(out, "%s o%z", i ? "," : "SELECT", i);
    /* Without an estimate, the anti joins could build on the data. */
    const char *fence;
    BERGY_TRY(bergy_live_fence(&fence, scan->table.engine, err));
    bergy_quote(out, " FROM (SELECT *, %s AS fence FROM (%s) AS t", fence,
                with_estimate(scan, bergy_buffer_text(&files), bergy_task_list_row_count(tasks)));
    BERGY_TRY(bergy_equality_print_joins(out, equality, err));
    bergy_buffer_print(out, ") WHERE fence");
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

static bergy_status print_tasks(bergy_buffer *out, scanner *scan, bergy_error *err)
{
    bergy_arena *arena = out->arena;
    const bergy_tasks *tasks = &scan->plan->tasks;
    scan->deleted = BERGY_NEW_ARRAY(arena, bergy_bitmap *, tasks->count);
    BERGY_TRY(bergy_deleted_positions(scan->deleted, arena, scan->table.io,
                                      bergy_engine_position_reader(arena, scan->table.engine),
                                      tasks->items, tasks->count, err));
    bergy_task_list clean = {0};
    bergy_task_list filtered = {0};
    bergy_task_list joined = {0};
    for (size_t i = 0; i < tasks->count; i++) {
        const bergy_task *task = &tasks->items[i];
        bergy_bitmap *skipped = scan->options.skipped ? scan->options.skipped[i] : NULL;
        if (skipped && scan->deleted[i])
            bergy_bitmap_union(scan->deleted[i], skipped);
        else if (skipped)
            scan->deleted[i] = skipped;
        bergy_task_list *part = scan->deleted[i] ? &filtered : &clean;
        part = has_equality_deletes(task) ? &joined : part;
        BERGY_PUSH(arena, part, task);
    }
    BERGY_TRY(print_files(out, scan, &clean, NULL, err));
    BERGY_TRY(print_files(out, scan, &filtered, NULL, err));
    return joined.count > 0 ? print_joined(out, scan, &joined, err) : BERGY_OK;
}

/* The rows that a join above the scan would not know of. */
static uint64_t uncounted_rows(const scanner *scan)
{
    if (!scan->options.is_joined || !scan->plan)
        return 0;
    uint64_t count = 0;
    for (size_t i = 0; i < scan->plan->tasks.count; i++)
        count += live_count(scan, &scan->plan->tasks.items[i]);
    return count > scan->counted ? count - scan->counted : 0;
}

bergy_status bergy_engine_scan(const char **out, bergy_arena *arena, bergy_engine *engine,
                               struct bergy_io *io, const bergy_schema *schema,
                               const struct bergy_plan *plan, const bergy_scan_options *options,
                               bergy_error *err)
{
    *out = NULL;
    if (schema->root->field_count == 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read a table that has no columns");
    scanner scan = {{arena, engine, io, schema, .kind = "data file"}, plan};
    if (options)
        scan.options = *options;
    scan.table.is_joined = scan.options.is_joined;
    if (scan.options.metadata) {
        scan.table.name_mapping =
            bergy_json_get_string(scan.options.metadata->properties, BERGY_NAME_MAPPING_PROPERTY);
        scan.table.table_uuid = scan.options.metadata->uuid;
    }
    BERGY_TRY(list_outputs(&scan, err));
    bergy_buffer rows = {.arena = arena};
    if (plan && plan->tasks.count > 0) {
        BERGY_TRY(print_tasks(&rows, &scan, err));
    } else {
        print_select(&rows, &scan, NULL, NULL);
        bergy_buffer_print(&rows, " WHERE false");
    }
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "SELECT * FROM (%s) AS scan",
                with_estimate(&scan, bergy_buffer_text(&rows), uncounted_rows(&scan)));
    for (size_t i = 0; i < scan.outputs.count; i++)
        bergy_quote(&sql, "%s%I", i ? ", " : " (", scan.outputs.items[i].name);
    bergy_buffer_put(&sql, ')');
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}
