/* The table function bergy_avro(). Each of DuckDB's threads streams one file at a time. */
#include "engine/scan/avro.h"

#include <stdatomic.h>

#include "engine/avro/rows.h"
#include "engine/native.h"
#include "engine/publication.h"
#include "engine/quote.h"
#include "engine/scan/file_function.h"
#include "engine/suspects.h"

enum {
    /* A chunk ends early past this, because long lists of nulls take no room in a file. */
    CHUNK_VALUES_MAX = 1000000
};

static const char KIND[] = "Avro files";

/** The function's columns are those of `stored`, then file_index and file_row_number. */
typedef struct file_set {
    bergy_file_request request;
    bergy_task_list tasks;
    const bergy_name_mapping *mapping;
    const bergy_type *columns;
    const bergy_type *stored; /* The same, as vectors hold them. */
} file_set;

/** One run of the function. */
typedef struct progress {
    atomic_size_t next_task;
} progress;

/** One thread's part in it. */
typedef struct worker {
    bergy_arena arena;
    bergy_arena file_arena;
    const file_set *files;
    size_t *outputs;     /* For each column that the query uses, its index among the function's. */
    bergy_type *columns; /* Those of them that come from the files. */
    size_t task;
    bool is_open;
    bergy_avro_rows rows;
} worker;

/* The C API cannot make a variant, so its bytes are handed over and SQL decodes them. */
static const bergy_type *stored_type(bergy_arena *arena, const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_VARIANT)
        return bergy_type_of(BERGY_TYPE_BINARY);
    bergy_field *fields = NULL;
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_type *inner = stored_type(arena, type->fields[i].type);
        if (inner == type->fields[i].type)
            continue;
        if (!fields)
            fields = bergy_arena_copy(arena, type->fields, type->field_count * sizeof *fields);
        fields[i].type = inner;
    }
    return fields ? bergy_type_nested(arena, type->kind, fields, type->field_count) : type;
}

static const char *decoded(bergy_arena *arena, const bergy_field *field, const char *input);

static const char *decoded_member(bergy_arena *arena, const bergy_type *type, size_t index,
                                  const char *input)
{
    const char *name = bergy_type_sql_field_name(arena, type, index);
    return decoded(arena, &type->fields[index],
                   bergy_quote_text(arena, "struct_extract(%s, %L)", input, name));
}

static const char *decoded_struct(bergy_arena *arena, const bergy_type *type, const char *input)
{
    bergy_buffer value = {.arena = arena};
    bergy_quote(&value, "CASE WHEN %s IS NOT NULL THEN {", input);
    for (size_t i = 0; i < type->field_count; i++)
        bergy_quote(&value, "%s%I: %s", i ? ", " : "", bergy_type_sql_field_name(arena, type, i),
                    decoded_member(arena, type, i, input));
    bergy_buffer_print(&value, "} END");
    return bergy_buffer_text(&value);
}

/* An expression for the field's value, where `input` has its stored type. */
static const char *decoded(bergy_arena *arena, const bergy_field *field, const char *input)
{
    const bergy_type *type = field->type;
    if (stored_type(arena, type) == type)
        return bergy_quote_text(arena, "CAST(%s AS %T)", input, type);
    if (type->kind == BERGY_TYPE_VARIANT)
        return bergy_quote_text(arena, "variant_bytes_to_variant(%s)", input);
    if (type->kind == BERGY_TYPE_STRUCT)
        return decoded_struct(arena, type, input);
    const char *item = bergy_text_format(arena, "e%d", field->id);
    if (type->kind == BERGY_TYPE_LIST)
        return bergy_quote_text(arena, "list_transform(%s, lambda %s: %s)", input, item,
                                decoded(arena, &type->fields[0], item));
    return bergy_quote_text(
        arena, "map_from_entries(list_transform(map_entries(%s), lambda %s: {'k': %s, 'v': %s}))",
        input, item, decoded_member(arena, type, 0, item), decoded_member(arena, type, 1, item));
}

static bergy_relation relation_of(bergy_arena *arena, const file_set *files)
{
    bergy_relation relation = {
        .from = bergy_quote_text(arena, "bergy_avro(%D)", bergy_publish(arena, KIND, files)),
        .tasks = files->tasks,
    };
    for (size_t i = 0; i < files->columns->field_count; i++)
        BERGY_PUSH(arena, &relation.columns,
                   decoded(arena, &files->columns->fields[i], bergy_text_format(arena, "c%zu", i)));
    return relation;
}

static const char *select_one(bergy_arena *arena, const void *files, size_t index)
{
    file_set *one = bergy_arena_copy(arena, files, sizeof *one);
    one->tasks.items += index;
    one->tasks.count = 1;
    bergy_relation relation = relation_of(arena, one);
    bergy_buffer sql = {.arena = arena};
    for (size_t i = 0; i < relation.columns.count; i++)
        bergy_quote(&sql, "%s%s", i ? ", " : "SELECT ", relation.columns.items[i]);
    bergy_quote(&sql, " FROM %s", relation.from);
    return bergy_buffer_text(&sql);
}

static void add_suspects(bergy_arena *arena, const file_set *files)
{
    bergy_suspects suspects = {files->request.engine, files->request.kind, {0}, select_one, files};
    for (size_t i = 0; i < files->tasks.count; i++)
        BERGY_PUSH(arena, &suspects.locations, files->tasks.items[i]->file.path);
    bergy_suspects_add(arena, &suspects);
}

bergy_status bergy_relations_add_avro(bergy_relations *out, const bergy_file_request *request,
                                      const bergy_task_list *tasks, bergy_error *err)
{
    bergy_arena *arena = request->arena;
    const bergy_type *columns = request->schema->root;
    const bergy_name_mapping *mapping;
    BERGY_TRY(bergy_name_mapping_parse(&mapping, arena, request->name_mapping, err));
    file_set *files = BERGY_NEW(arena, file_set);
    *files = (file_set){*request, *tasks, mapping, columns, stored_type(arena, columns)};
    BERGY_PUSH(arena, out, relation_of(arena, files));
    /* Our own errors name the file, but it is DuckDB that decodes variants. */
    if (files->stored != columns)
        add_suspects(arena, files);
    return BERGY_OK;
}

static void add_column(duckdb_bind_info info, const char *name, const bergy_type *type)
{
    duckdb_logical_type native = bergy_type_to_native(type);
    duckdb_bind_add_result_column(info, name, native);
    duckdb_destroy_logical_type(&native);
}

static void bind_files(duckdb_bind_info info)
{
    const file_set *files = bergy_bind_published(info, KIND);
    if (!files)
        return;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    for (size_t i = 0; i < files->stored->field_count; i++)
        add_column(info, bergy_text_format(&scratch, "c%zu", i), files->stored->fields[i].type);
    bergy_arena_release(&scratch);
    add_column(info, "file_index", bergy_type_of(BERGY_TYPE_LONG));
    add_column(info, "file_row_number", bergy_type_of(BERGY_TYPE_LONG));
    duckdb_bind_set_cardinality(info, bergy_task_list_row_count(&files->tasks), false);
}

static void start_run(duckdb_init_info info)
{
    const file_set *files = duckdb_init_get_bind_data(info);
    progress *run = duckdb_malloc(sizeof *run);
    if (!run) {
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    atomic_init(&run->next_task, 0);
    duckdb_init_set_init_data(info, run, duckdb_free);
    duckdb_init_set_max_threads(info, files->tasks.count);
}

static void free_worker(void *resource)
{
    worker *self = resource;
    bergy_arena arena = self->arena;
    bergy_arena_release(&self->file_arena);
    bergy_arena_release(&arena);
}

static void start_worker(duckdb_init_info info)
{
    const file_set *files = duckdb_init_get_bind_data(info);
    size_t count = duckdb_init_get_column_count(info);
    bergy_arena arena;
    bergy_arena_init(&arena);
    worker *self = BERGY_NEW(&arena, worker);
    bergy_field *fields = BERGY_NEW_ARRAY(&arena, bergy_field, count);
    self->files = files;
    self->outputs = BERGY_NEW_ARRAY(&arena, size_t, count);
    self->columns = BERGY_NEW(&arena, bergy_type);
    *self->columns = (bergy_type){.kind = BERGY_TYPE_STRUCT, .fields = fields};
    for (size_t i = 0; i < count; i++) {
        self->outputs[i] = duckdb_init_get_column_index(info, i);
        if (self->outputs[i] < files->columns->field_count)
            fields[self->columns->field_count++] = files->columns->fields[self->outputs[i]];
    }
    bergy_arena_init(&self->file_arena);
    self->arena = arena;
    duckdb_init_set_init_data(info, self, free_worker);
}

/* `*out` is null once every file is taken. */
static bergy_status next_row(bergy_cell *out, bergy_arena *arena, worker *self, progress *run,
                             bergy_error *err)
{
    const file_set *files = self->files;
    for (*out = bergy_cell_null(); out->value.is_null;) {
        if (!self->is_open) {
            bergy_arena_release(&self->file_arena);
            self->task = atomic_fetch_add(&run->next_task, 1);
            if (self->task >= files->tasks.count)
                break;
            BERGY_TRY(bergy_avro_rows_open(&self->rows, &self->file_arena, files->request.io,
                                           files->tasks.items[self->task], self->columns,
                                           files->mapping, err));
        }
        BERGY_TRY(bergy_avro_rows_next(out, arena, &self->rows, err));
        self->is_open = !out->value.is_null;
    }
    return BERGY_OK;
}

static void write_row(const duckdb_vector *vectors, size_t width, size_t at, const worker *self,
                      const bergy_cell *cells)
{
    const bergy_type *stored = self->files->stored;
    for (size_t i = 0; i < width; i++) {
        size_t column = self->outputs[i];
        if (column < stored->field_count)
            bergy_vector_write(vectors[i], at, stored->fields[column].type, cells++);
        else if (column == stored->field_count)
            ((int64_t *)duckdb_vector_get_data(vectors[i]))[at] = (int64_t)self->task;
        else if (column == stored->field_count + 1)
            ((int64_t *)duckdb_vector_get_data(vectors[i]))[at] = self->rows.count - 1;
    }
}

static bergy_status fill_chunk(duckdb_data_chunk output, bergy_arena *arena, worker *self,
                               progress *run, bergy_error *err)
{
    size_t width = duckdb_data_chunk_get_column_count(output);
    duckdb_vector *vectors = BERGY_NEW_ARRAY(arena, duckdb_vector, width);
    for (size_t i = 0; i < width; i++)
        vectors[i] = duckdb_data_chunk_get_vector(output, i);
    size_t count = 0;
    for (size_t values = 0; count < duckdb_vector_size() && values < CHUNK_VALUES_MAX; count++) {
        bergy_cell row;
        BERGY_TRY(next_row(&row, arena, self, run, err));
        if (row.value.is_null)
            break;
        write_row(vectors, width, count, self, row.items);
        values += bergy_avro_last_value_count(self->rows.decoder);
    }
    duckdb_data_chunk_set_size(output, count);
    return BERGY_OK;
}

static void read_files(duckdb_function_info info, duckdb_data_chunk output)
{
    worker *self = duckdb_function_get_local_init_data(info);
    bergy_error err;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    if (fill_chunk(output, &scratch, self, duckdb_function_get_init_data(info), &err) != BERGY_OK) {
        bergy_error_prefix(&err, "reading %s \"%s\"", self->files->request.kind,
                           self->files->tasks.items[self->task]->file.path);
        bergy_engine_fail_function(self->files->request.engine, info, &err);
    }
    bergy_arena_release(&scratch);
}

bool bergy_avro_register(duckdb_connection connection)
{
    const bergy_file_function function = {"bergy_avro", bind_files, start_run, start_worker,
                                          read_files};
    return bergy_file_function_register(connection, &function);
}
