/*
 * Files are grouped by how they must be read, which their footers tell. Each group is one
 * read_parquet().
 */
#include "engine/scan/parquet.h"

#include <inttypes.h>

#include "engine/quote.h"
#include "engine/scan/projection.h"
#include "storage/io.h"

typedef struct file_group {
    bergy_projection projection;
    bergy_values *paths;
    bergy_task_list tasks;
} file_group;

typedef struct scanner {
    bergy_arena *arena;
    bergy_io *io;
    const bergy_schema *schema;
    bergy_map groups_by_schema; /* By a file's encoded schema. */
    bergy_map groups;           /* By projection, which files of several schemas may share. */
} scanner;

static bool has_identity_value(const bergy_task *task, const bergy_field *field)
{
    for (size_t i = 0; task->spec && i < task->spec->field_count; i++) {
        const bergy_partition_field *partition = &task->spec->fields[i];
        if (partition->transform.kind == BERGY_TRANSFORM_IDENTITY &&
            i < task->file.partition_count && !task->file.partition[i].is_null &&
            (partition->source_id == field->id ||
             bergy_type_field(field->type, partition->source_id)))
            return true;
    }
    return false;
}

/* A field that the file lacks is its identity partition value, else its default, else null. */
static bergy_status check_absent(const scanner *scan, const bergy_projection *projection,
                                 const bergy_task *task, bergy_error *err)
{
    for (size_t i = 0; i < projection->absent.count; i++) {
        const bergy_field *field = projection->absent.items[i];
        if (has_identity_value(task, field))
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot read \"%s\", whose value is only in the file's partition",
                              bergy_schema_field_name(scan->arena, scan->schema, field->id));
        if (field->required && !field->initial_default)
            return bergy_fail(err, BERGY_CORRUPT, "it lacks the required field \"%s\"",
                              bergy_schema_field_name(scan->arena, scan->schema, field->id));
    }
    return BERGY_OK;
}

static bergy_status read_outline(bergy_parquet_outline *out, bergy_arena *arena, bergy_io *io,
                                 const char *location, bergy_error *err)
{
    bergy_io_file file;
    BERGY_TRY(bergy_io_stat(&file, io, location, err));
    int64_t end = file.size - BERGY_PARQUET_TAIL_SIZE;
    bergy_bytes tail = {0};
    if (end >= 0)
        BERGY_TRY(
            bergy_io_read_range(&tail, io, arena, location, end, BERGY_PARQUET_TAIL_SIZE, err));
    size_t size;
    BERGY_TRY(bergy_parquet_footer_size(&size, tail, file.size, err));
    bergy_bytes footer;
    BERGY_TRY(
        bergy_io_read_range(&footer, io, arena, location, end - (int64_t)size, (int64_t)size, err));
    return bergy_parquet_outline_decode(out, footer, err);
}

static file_group *group_of(scanner *scan, const bergy_projection *projection)
{
    bergy_buffer key = {.arena = scan->arena};
    bergy_buffer_print(&key, projection->request);
    for (size_t i = 0; i < projection->columns.count; i++)
        bergy_buffer_printf(&key, ", %s", projection->columns.items[i]);
    file_group *group = bergy_map_get(&scan->groups, bergy_buffer_bytes(&key));
    if (group)
        return group;
    bergy_field path = {.name = "path", .type = bergy_type_of(BERGY_TYPE_STRING)};
    group = BERGY_NEW(scan->arena, file_group);
    *group = (file_group){*projection, bergy_values_new(scan->arena, &path, 1)};
    bergy_map_put(&scan->groups, bergy_buffer_bytes(&key), group);
    return group;
}

static bergy_status find_group(file_group **out, scanner *scan, bergy_arena *scratch,
                               const bergy_parquet_outline *outline, bergy_error *err)
{
    *out = bergy_map_get(&scan->groups_by_schema, outline->schema);
    if (*out)
        return BERGY_OK;
    bergy_parquet_node root;
    BERGY_TRY(bergy_parquet_schema_decode(&root, scratch, outline, err));
    bergy_projection projection;
    BERGY_TRY(bergy_projection_make(&projection, scan->arena, scan->schema, &root, err));
    *out = group_of(scan, &projection);
    bergy_map_put(&scan->groups_by_schema, outline->schema, *out);
    return BERGY_OK;
}

static bergy_status add_task(scanner *scan, bergy_arena *scratch, const bergy_task *task,
                             bergy_error *err)
{
    bergy_parquet_outline outline;
    BERGY_TRY(read_outline(&outline, scratch, scan->io, task->file.path, err));
    if (outline.row_count != task->file.record_count)
        return bergy_fail(err, BERGY_CORRUPT,
                          "it has %" PRId64 " rows, but its manifest records %" PRId64,
                          outline.row_count, task->file.record_count);
    file_group *group;
    BERGY_TRY(find_group(&group, scan, scratch, &outline, err));
    BERGY_TRY(check_absent(scan, &group->projection, task, err));
    const char *path;
    BERGY_TRY(bergy_io_local_path(&path, scan->io, scan->arena, task->file.path, err));
    bergy_cell cell = bergy_cell_text(bergy_text_copy(scan->arena, path));
    bergy_values_add(group->paths, &cell);
    BERGY_PUSH(scan->arena, &group->tasks, task);
    return BERGY_OK;
}

/* Left to itself, DuckDB takes a folder "id=9" for a column, and skips NaN by the bounds. */
static bergy_relation relation_of(bergy_arena *arena, const file_group *group)
{
    const char *from = bergy_quote_text(
        arena, "read_parquet(%s, hive_partitioning = false, can_have_nan = true, schema = %s)",
        bergy_values_files_sql(group->paths), group->projection.request);
    return (bergy_relation){from, group->projection.columns, group->tasks};
}

bergy_status bergy_relations_add_parquet(bergy_relations *out, const bergy_file_request *request,
                                         const bergy_task_list *tasks, bergy_error *err)
{
    bergy_arena *arena = request->arena;
    scanner scan = {arena, request->io, request->schema, {.arena = arena}, {.arena = arena}};
    for (size_t i = 0; i < tasks->count; i++) {
        if (bergy_engine_is_interrupted(request->engine))
            return bergy_fail(err, BERGY_CANCELLED, "the statement was cancelled");
        const bergy_task *task = tasks->items[i];
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = add_task(&scan, &scratch, task, err);
        bergy_arena_release(&scratch);
        if (status != BERGY_OK)
            return bergy_wrap(err, "reading %s \"%s\"", request->kind, task->file.path);
    }
    for (size_t i = 0; i < scan.groups.entries.count; i++)
        BERGY_PUSH(arena, out, relation_of(arena, scan.groups.entries.items[i].value));
    return BERGY_OK;
}
