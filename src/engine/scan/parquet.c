/*
 * Files are grouped by how they must be read, which their footers tell. Each group is one
 * read_parquet(). Remote files that are not cached yet are left to remote/stream.h.
 */
#include "engine/scan/parquet.h"

#include "engine/quote.h"
#include "engine/remote/stream.h"
#include "engine/scan/footers.h"
#include "engine/suspects.h"

/* Left to itself, DuckDB takes a folder "id=9" for a column, and skips NaN by the bounds. */
#define SAFE_OPTIONS "hive_partitioning = false, can_have_nan = true"

typedef struct file_group {
    bergy_projection projection;
    bergy_values *paths;
    bergy_task_list tasks;
    size_t shape_count;
    bool is_read_by_name;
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

static file_group *new_group(bergy_arena *arena, const bergy_projection *projection)
{
    bergy_field path = {.name = "path", .type = bergy_type_of(BERGY_TYPE_STRING)};
    file_group *group = BERGY_NEW(arena, file_group);
    *group = (file_group){*projection, bergy_values_new(arena, &path, 1)};
    return group;
}

static void add_file(bergy_arena *arena, file_group *group, const bergy_task *task,
                     const char *path)
{
    bergy_cell cell = bergy_cell_text(path);
    bergy_values_add(group->paths, &cell);
    BERGY_PUSH(arena, &group->tasks, task);
}

static file_group *group_of(scanner *scan, const bergy_projection *projection)
{
    bergy_buffer key = {.arena = scan->scratch};
    bergy_buffer_print(&key, projection->arguments);
    for (size_t i = 0; i < projection->columns.count; i++)
        bergy_buffer_printf(&key, ", %s", projection->columns.items[i]);
    file_group *group = bergy_map_get(&scan->groups, bergy_buffer_bytes(&key));
    if (group)
        return group;
    group = new_group(scan->arena, projection);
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
    (*out)->shape_count++;
    bergy_map_put(&scan->groups_by_shape, bergy_buffer_bytes(&scan->key), *out);
    return BERGY_OK;
}

static const char *partition_value(bergy_arena *arena, const file_group *group,
                                   const bergy_field *field)
{
    bergy_cell *cells = BERGY_NEW_ARRAY(arena, bergy_cell, group->tasks.count);
    for (size_t i = 0; i < group->tasks.count; i++) {
        const bergy_task *task = group->tasks.items[i];
        ptrdiff_t index = bergy_projection_identity_index(task->spec, field->id);
        assert(index >= 0 && (size_t)index < task->file.partition_count);
        cells[i] = bergy_cell_of(task->file.partition[index]);
    }
    return bergy_relation_constant(arena, field->type, cells, group->tasks.count);
}

static const char *read_call(bergy_arena *arena, const file_group *group, const bergy_values *paths)
{
    return bergy_quote_text(arena, "read_parquet(%s, " SAFE_OPTIONS ", %s)",
                            bergy_values_files_sql(paths), group->projection.arguments);
}

/*
 * Given a `schema`, DuckDB knows nothing of the files when it orders joins. Without one it takes
 * our count, and a single file's statistics. Names are as good as ids in files of one schema.
 */
static const char *read_by_name(bergy_arena *arena, const file_group *group)
{
    uint64_t count = bergy_task_list_row_count(&group->tasks);
    return bergy_quote_text(
        arena,
        "(SELECT %s, file_index, file_row_number FROM read_parquet(%s, " SAFE_OPTIONS
        ", explicit_cardinality = %D) AS file)",
        group->projection.renames, bergy_values_files_sql(group->paths),
        count > INT64_MAX ? INT64_MAX : (int64_t)count);
}

static const char *select_one(bergy_arena *arena, const void *files, size_t index)
{
    const file_group *group = files;
    bergy_values *path = bergy_values_new(arena, group->paths->columns, 1);
    bergy_values_add(path, group->paths->rows.items[index]);
    /* A cached copy need not hold a column that is asked for only because one must be. */
    return bergy_quote_text(arena, "SELECT %s FROM %s",
                            group->projection.is_blind ? "count(*)" : "*",
                            read_call(arena, group, path));
}

static void add_suspects(const scanner *scan, const file_group *group)
{
    bergy_suspects suspects = {scan->request->engine, scan->request->kind, {0}, select_one, group};
    for (size_t i = 0; i < group->tasks.count; i++)
        BERGY_PUSH(scan->arena, &suspects.locations,
                   bergy_text_copy(scan->arena, group->tasks.items[i]->file.path));
    bergy_suspects_add(scan->arena, &suspects);
}

static const char *from_of(bergy_arena *arena, const file_group *group)
{
    const bergy_projection *projection = &group->projection;
    const char *from =
        group->is_read_by_name ? read_by_name(arena, group) : read_call(arena, group, group->paths);
    if (projection->constants.count == 0)
        return from;
    bergy_buffer sql = {.arena = arena};
    bergy_buffer_print(&sql, "(SELECT *, file_index, file_row_number");
    for (size_t i = 0; i < projection->constants.count; i++) {
        const bergy_field *field = projection->constants.items[i];
        bergy_quote(&sql, ", %s AS p%d", partition_value(arena, group, field), field->id);
    }
    bergy_quote(&sql, " FROM %s)", from);
    return bergy_buffer_text(&sql);
}

const char *bergy_parquet_from(bergy_arena *arena, const bergy_projection *projection,
                               const bergy_task *task, const char *path)
{
    file_group *group = new_group(arena, projection);
    add_file(arena, group, task, path);
    return from_of(arena, group);
}

static bergy_status add_relations(bergy_relations *out, scanner *scan, const bergy_task_list *tasks,
                                  bergy_error *err)
{
    const bergy_file_request *request = scan->request;
    const bergy_parquet_outline *outlines;
    bergy_sources sources;
    BERGY_TRY(bergy_name_mapping_parse(&scan->mapping, scan->scratch, request->name_mapping, err));
    BERGY_TRY(bergy_sources_find(&sources, request, scan->mapping, tasks, err));
    BERGY_TRY(bergy_footers_read(&outlines, scan->scratch, request, &sources, err));
    for (size_t i = 0; i < sources.local.count; i++) {
        const bergy_task *task = sources.local.items[i];
        file_group *group;
        if (find_group(&group, scan, task->spec, &outlines[i], err) != BERGY_OK)
            return bergy_wrap(err, "reading %s \"%s\"", request->kind, task->file.path);
        add_file(scan->arena, group, task, sources.paths.items[i]);
    }
    for (size_t i = 0; i < scan->groups.entries.count; i++) {
        file_group *group = scan->groups.entries.items[i].value;
        group->is_read_by_name =
            request->is_joined && group->shape_count == 1 && group->projection.renames;
        add_suspects(scan, group);
        BERGY_PUSH(scan->arena, out,
                   (bergy_relation){from_of(scan->arena, group), group->projection.columns,
                                    group->tasks, .is_uncounted = !group->is_read_by_name});
    }
    if (sources.remote.count == 0)
        return BERGY_OK;
    return bergy_relations_add_remote(out, request, &sources.remote, err);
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
