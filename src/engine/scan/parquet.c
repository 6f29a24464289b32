/*
 * Files are grouped by how they must be read, which their footers tell. Each group is one
 * read_parquet().
 */
#include "engine/scan/parquet.h"

#include "engine/quote.h"
#include "engine/scan/footers.h"
#include "engine/scan/projection.h"
#include "engine/suspects.h"

typedef struct file_group {
    bergy_projection projection;
    bergy_values *paths;
    bergy_task_list tasks;
} file_group;

typedef struct scanner {
    const bergy_file_request *request;
    bergy_arena *arena;
    bergy_arena *scratch;
    const bergy_name_mapping *mapping;
    bergy_map groups_by_shape; /* By a file's spec and encoded schema. */
    bergy_map groups;          /* By projection, which files of several shapes may share. */
    bergy_buffer key;
} scanner;

static file_group *group_of(scanner *scan, const bergy_projection *projection)
{
    bergy_buffer key = {.arena = scan->scratch};
    bergy_buffer_print(&key, projection->arguments);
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

static bergy_status find_group(file_group **out, scanner *scan, const bergy_spec *spec,
                               const bergy_parquet_outline *outline, bergy_error *err)
{
    uintptr_t spec_key = (uintptr_t)spec;
    scan->key.size = 0;
    bergy_buffer_append(&scan->key, &spec_key, sizeof spec_key);
    bergy_buffer_append(&scan->key, outline->schema.data, outline->schema.size);
    *out = bergy_map_get(&scan->groups_by_shape, bergy_buffer_bytes(&scan->key));
    if (*out)
        return BERGY_OK;
    bergy_parquet_node root;
    BERGY_TRY(bergy_parquet_schema_decode(&root, scan->scratch, outline, err));
    bergy_projection_request asked = {scan->request->schema, &root, spec, scan->mapping};
    bergy_projection projection;
    BERGY_TRY(bergy_projection_make(&projection, scan->arena, &asked, err));
    *out = group_of(scan, &projection);
    bergy_map_put(&scan->groups_by_shape, bergy_buffer_bytes(&scan->key), *out);
    return BERGY_OK;
}

static bergy_status add_task(scanner *scan, const bergy_task *task,
                             const bergy_parquet_outline *outline, bergy_error *err)
{
    file_group *group;
    BERGY_TRY(find_group(&group, scan, task->spec, outline, err));
    const char *path;
    BERGY_TRY(bergy_io_local_path(&path, scan->request->io, scan->arena, task->file.path, err));
    bergy_cell cell = bergy_cell_text(bergy_text_copy(scan->arena, path));
    bergy_values_add(group->paths, &cell);
    BERGY_PUSH(scan->arena, &group->tasks, task);
    return BERGY_OK;
}

static const char *partition_value(const scanner *scan, const file_group *group,
                                   const bergy_field *field)
{
    bergy_cell *cells = BERGY_NEW_ARRAY(scan->arena, bergy_cell, group->tasks.count);
    for (size_t i = 0; i < group->tasks.count; i++) {
        const bergy_task *task = group->tasks.items[i];
        ptrdiff_t index = bergy_projection_identity_index(task->spec, field->id);
        assert(index >= 0 && (size_t)index < task->file.partition_count);
        cells[i] = bergy_cell_of(task->file.partition[index]);
    }
    return bergy_relation_constant(scan->arena, field->type, cells, group->tasks.count);
}

/* Left to itself, DuckDB takes a folder "id=9" for a column, and skips NaN by the bounds. */
static const char *read_call(bergy_arena *arena, const file_group *group, const bergy_values *paths)
{
    return bergy_quote_text(arena,
                            "read_parquet(%s, hive_partitioning = false, can_have_nan = true, %s)",
                            bergy_values_files_sql(paths), group->projection.arguments);
}

static const char *select_one(bergy_arena *arena, const void *files, size_t index)
{
    const file_group *group = files;
    bergy_values *path = bergy_values_new(arena, group->paths->columns, 1);
    bergy_values_add(path, group->paths->rows.items[index]);
    return bergy_quote_text(arena, "SELECT * FROM %s", read_call(arena, group, path));
}

static void add_suspects(const scanner *scan, const file_group *group)
{
    bergy_suspects suspects = {scan->request->engine, scan->request->kind, {0}, select_one, group};
    for (size_t i = 0; i < group->tasks.count; i++)
        BERGY_PUSH(scan->arena, &suspects.locations,
                   bergy_text_copy(scan->arena, group->tasks.items[i]->file.path));
    bergy_suspects_add(scan->arena, &suspects);
}

static bergy_relation relation_of(const scanner *scan, const file_group *group)
{
    const bergy_projection *projection = &group->projection;
    const char *from = read_call(scan->arena, group, group->paths);
    add_suspects(scan, group);
    if (projection->constants.count > 0) {
        bergy_buffer sql = {.arena = scan->arena};
        bergy_buffer_print(&sql, "(SELECT *, file_index, file_row_number");
        for (size_t i = 0; i < projection->constants.count; i++) {
            const bergy_field *field = projection->constants.items[i];
            bergy_quote(&sql, ", %s AS p%d", partition_value(scan, group, field), field->id);
        }
        bergy_quote(&sql, " FROM %s)", from);
        from = bergy_buffer_text(&sql);
    }
    return (bergy_relation){from, projection->columns, group->tasks};
}

static bergy_status add_relations(bergy_relations *out, scanner *scan, const bergy_task_list *tasks,
                                  bergy_error *err)
{
    const bergy_file_request *request = scan->request;
    const bergy_parquet_outline *outlines;
    BERGY_TRY(bergy_name_mapping_parse(&scan->mapping, scan->scratch, request->name_mapping, err));
    BERGY_TRY(bergy_footers_read(&outlines, scan->scratch, request, tasks, err));
    for (size_t i = 0; i < tasks->count; i++) {
        if (add_task(scan, tasks->items[i], &outlines[i], err) != BERGY_OK)
            return bergy_wrap(err, "reading %s \"%s\"", request->kind, tasks->items[i]->file.path);
    }
    for (size_t i = 0; i < scan->groups.entries.count; i++)
        BERGY_PUSH(scan->arena, out, relation_of(scan, scan->groups.entries.items[i].value));
    return BERGY_OK;
}

bergy_status bergy_relations_add_parquet(bergy_relations *out, const bergy_file_request *request,
                                         const bergy_task_list *tasks, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    scanner scan = {
        .request = request,
        .arena = request->arena,
        .scratch = &scratch,
        .groups_by_shape.arena = &scratch,
        .groups.arena = &scratch,
        .key.arena = &scratch,
    };
    bergy_status status = add_relations(out, &scan, tasks, err);
    bergy_arena_release(&scratch);
    return status;
}
