/*
 * The table function bergy_remote(). DuckDB's C API cannot register a file system, so each thread
 * reads one fetched piece at a time by a query of its own, and passes the vectors on uncopied.
 */
#include "engine/remote/stream.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "engine/fault.h"
#include "engine/native.h"
#include "engine/publication.h"
#include "engine/quote.h"
#include "engine/remote/prefetch.h"
#include "engine/scan/file_function.h"
#include "engine/scan/parquet.h"

static const char KIND[] = "remote files";

/** One run of the function. DuckDB and the scan's arena both hold it, and let go in any order. */
typedef struct run {
    bergy_arena arena;
    atomic_int holders;
    bergy_file_request request; /* For the columns that the query uses. */
    bergy_prefetch *prefetch;
    struct run *earlier;
} run;

/** The function's columns are the schema's, then file_index and file_row_number. */
typedef struct file_set {
    bergy_file_request request;
    bergy_task_list tasks;
    const bergy_name_mapping *mapping;
    duckdb_logical_type *types;
    size_t type_count;
    _Atomic(run *) last_run;
} file_set;

/** One thread's part in a run. */
typedef struct reader {
    bergy_arena arena;
    bergy_arena piece_arena;
    size_t *outputs; /* For each column that the query uses, its index among the function's. */
    size_t output_count;
    duckdb_connection connection;
    bergy_fetched fetched;
    duckdb_result result;
    int64_t row_count; /* Of the piece, so far. */
} reader;

static void release_run(void *resource)
{
    run *self = resource;
    bergy_prefetch_stop(self->prefetch);
    if (atomic_fetch_sub(&self->holders, 1) > 1)
        return;
    bergy_arena arena = self->arena;
    bergy_arena_release(&arena);
}

static void release_files(void *resource)
{
    file_set *files = resource;
    for (run *next = atomic_load(&files->last_run); next;) {
        run *self = next;
        next = self->earlier;
        release_run(self);
    }
    for (size_t i = 0; i < files->type_count; i++)
        duckdb_destroy_logical_type(&files->types[i]);
}

/* The C API cannot make a variant's type, but it can take one from a query. */
static bergy_status find_types(file_set *files, bergy_error *err)
{
    const bergy_type *columns = files->request.schema->root;
    bergy_buffer sql = {.arena = files->request.arena};
    bergy_buffer_print(&sql, "SELECT ");
    for (size_t i = 0; i < columns->field_count; i++)
        bergy_quote(&sql, "CAST(NULL AS %T), ", columns->fields[i].type);
    bergy_buffer_print(&sql, "CAST(0 AS BIGINT), CAST(0 AS BIGINT) WHERE false");
    duckdb_result result;
    BERGY_TRY(bergy_engine_run(&result, files->request.engine, bergy_buffer_text(&sql), err));
    files->type_count = columns->field_count + 2;
    files->types = BERGY_NEW_ARRAY(files->request.arena, duckdb_logical_type, files->type_count);
    for (size_t i = 0; i < files->type_count; i++)
        files->types[i] = duckdb_column_logical_type(&result, i);
    duckdb_destroy_result(&result);
    return BERGY_OK;
}

bergy_status bergy_relations_add_remote(bergy_relations *out, const bergy_file_request *request,
                                        const bergy_task_list *tasks, bergy_error *err)
{
    bergy_arena *arena = request->arena;
    file_set *files = BERGY_NEW(arena, file_set);
    files->request = *request;
    files->tasks = *tasks;
    BERGY_TRY(bergy_name_mapping_parse(&files->mapping, arena, request->name_mapping, err));
    BERGY_TRY(find_types(files, err));
    bergy_arena_defer(arena, release_files, files);
    bergy_relation relation = {
        .from = bergy_quote_text(arena, "bergy_remote(%D)", bergy_publish(arena, KIND, files)),
        .tasks = *tasks,
    };
    for (size_t i = 0; i < request->schema->root->field_count; i++)
        BERGY_PUSH(arena, &relation.columns, bergy_text_format(arena, "c%zu", i));
    BERGY_PUSH(arena, out, relation);
    return BERGY_OK;
}

static void bind_files(duckdb_bind_info info)
{
    const file_set *files = bergy_bind_published(info, KIND);
    if (!files)
        return;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    size_t count = files->type_count - 2;
    for (size_t i = 0; i < count; i++)
        duckdb_bind_add_result_column(info, bergy_text_format(&scratch, "c%zu", i),
                                      files->types[i]);
    bergy_arena_release(&scratch);
    duckdb_bind_add_result_column(info, "file_index", files->types[count]);
    duckdb_bind_add_result_column(info, "file_row_number", files->types[count + 1]);
    duckdb_bind_set_cardinality(info, bergy_task_list_row_count(&files->tasks), false);
}

static const bergy_schema *used_columns(bergy_arena *arena, duckdb_init_info info,
                                        const bergy_type *all)
{
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, duckdb_init_get_column_count(info));
    size_t count = 0;
    for (size_t i = 0; i < duckdb_init_get_column_count(info); i++) {
        size_t column = duckdb_init_get_column_index(info, i);
        if (column < all->field_count)
            fields[count++] = all->fields[column];
    }
    bergy_schema *schema = BERGY_NEW(arena, bergy_schema);
    schema->root = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, count);
    return schema;
}

static void start_run(duckdb_init_info info)
{
    file_set *files = duckdb_init_get_bind_data(info);
    bergy_arena arena;
    bergy_arena_init(&arena);
    run *self = BERGY_NEW(&arena, run);
    atomic_init(&self->holders, 2);
    self->request = files->request;
    self->request.schema = used_columns(&arena, info, files->request.schema->root);
    self->prefetch = bergy_prefetch_new(&arena, &self->request, files->mapping, &files->tasks);
    self->arena = arena;
    self->earlier = atomic_exchange(&files->last_run, self);
    duckdb_init_set_init_data(info, self, release_run);
    duckdb_init_set_max_threads(info, BERGY_PARALLEL_THREADS_MAX);
}

static void free_reader(void *resource)
{
    reader *self = resource;
    duckdb_destroy_result(&self->result);
    duckdb_disconnect(&self->connection);
    bergy_arena_release(&self->piece_arena);
    bergy_arena arena = self->arena;
    bergy_arena_release(&arena);
}

static void start_reader(duckdb_init_info info)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    reader *self = BERGY_NEW(&arena, reader);
    self->output_count = duckdb_init_get_column_count(info);
    self->outputs = BERGY_NEW_ARRAY(&arena, size_t, self->output_count);
    for (size_t i = 0; i < self->output_count; i++)
        self->outputs[i] = duckdb_init_get_column_index(info, i);
    bergy_arena_init(&self->piece_arena);
    self->arena = arena;
    duckdb_init_set_init_data(info, self, free_reader);
}

/* DuckDB skips the other row groups by their row numbers, and so never meets their holes. */
static const char *piece_sql(reader *self, const file_set *files)
{
    const bergy_remote_file *file = self->fetched.file;
    const bergy_piece *piece = &file->pieces.items[self->fetched.piece];
    const bergy_type *columns = files->request.schema->root;
    bergy_buffer sql = {.arena = &self->piece_arena};
    for (size_t i = 0, next = 0; i < self->output_count; i++) {
        size_t column = self->outputs[i];
        bergy_buffer_print(&sql, i ? ", " : "SELECT ");
        if (column < columns->field_count)
            bergy_quote(&sql, "CAST(%s AS %T)", file->projection.columns.items[next++],
                        columns->fields[column].type);
        else if (column == columns->field_count)
            bergy_quote(&sql, "CAST(%z AS BIGINT)", self->fetched.task);
        else
            bergy_quote(&sql, "file_row_number");
    }
    bergy_quote(&sql, " FROM %s",
                bergy_parquet_from(sql.arena, &file->projection, file->task, self->fetched.path));
    if (file->pieces.count > 1)
        bergy_quote(&sql, " WHERE file_row_number >= %D AND file_row_number < %D", piece->first_row,
                    piece->first_row + piece->row_count);
    return bergy_buffer_text(&sql);
}

static bergy_status blame(reader *self, const char *message, bergy_error *err)
{
    bergy_fault_read(&self->piece_arena, message ? message : "DuckDB failed", err);
    if (err->code == BERGY_INVALID)
        err->code = BERGY_CORRUPT;
    const bergy_remote_file *file = self->fetched.file;
    return bergy_wrap(err, "reading %s \"%s\"", file->request->kind, file->task->file.path);
}

static bergy_status open_piece(reader *self, const file_set *files, bergy_error *err)
{
    if (!self->connection)
        BERGY_TRY(bergy_engine_connect_again(&self->connection, files->request.engine, err));
    self->row_count = 0;
    duckdb_prepared_statement prepared = NULL;
    duckdb_pending_result pending = NULL;
    bergy_status status = BERGY_OK;
    if (duckdb_prepare(self->connection, piece_sql(self, files), &prepared) != DuckDBSuccess)
        status = blame(self, duckdb_prepare_error(prepared), err);
    else if (duckdb_pending_prepared_streaming(prepared, &pending) != DuckDBSuccess)
        status = blame(self, duckdb_pending_error(pending), err);
    else if (duckdb_execute_pending(pending, &self->result) != DuckDBSuccess)
        status = blame(self, duckdb_result_error(&self->result), err);
    duckdb_destroy_pending(&pending);
    duckdb_destroy_prepare(&prepared);
    return status;
}

static bergy_status close_piece(reader *self, const run *current, bergy_error *err)
{
    if (duckdb_result_error(&self->result))
        return blame(self, duckdb_result_error(&self->result), err);
    if (self->row_count != self->fetched.file->pieces.items[self->fetched.piece].row_count)
        return blame(self, "its row groups hold other numbers of rows than its footer says", err);
    duckdb_destroy_result(&self->result);
    bergy_arena_release(&self->piece_arena);
    bergy_prefetch_finish(current->prefetch, &self->fetched);
    self->fetched.file = NULL;
    return BERGY_OK;
}

/* `*out` is NULL once every piece is taken. */
static bergy_status next_chunk(duckdb_data_chunk *out, reader *self, const run *current,
                               const file_set *files, bergy_error *err)
{
    for (*out = NULL;;) {
        if (!self->fetched.file) {
            BERGY_TRY(bergy_prefetch_take(&self->fetched, current->prefetch, err));
            if (!self->fetched.file)
                return BERGY_OK;
            BERGY_TRY(open_piece(self, files, err));
        }
        *out = duckdb_fetch_chunk(self->result);
        if (*out && duckdb_data_chunk_get_size(*out) > 0)
            return BERGY_OK;
        if (!*out)
            BERGY_TRY(close_piece(self, current, err));
        duckdb_destroy_data_chunk(out);
    }
}

static void read_files(duckdb_function_info info, duckdb_data_chunk output)
{
    const file_set *files = duckdb_function_get_bind_data(info);
    reader *self = duckdb_function_get_local_init_data(info);
    duckdb_data_chunk chunk;
    bergy_error err;
    if (next_chunk(&chunk, self, duckdb_function_get_init_data(info), files, &err) != BERGY_OK) {
        bergy_engine_fail_function(files->request.engine, info, &err);
        return;
    }
    for (size_t i = 0; chunk && i < self->output_count; i++)
        duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                       duckdb_data_chunk_get_vector(chunk, i));
    size_t count = chunk ? duckdb_data_chunk_get_size(chunk) : 0;
    self->row_count += (int64_t)count;
    duckdb_data_chunk_set_size(output, count);
    duckdb_destroy_data_chunk(&chunk);
}

bool bergy_remote_register(duckdb_connection connection)
{
    const bergy_file_function function = {"bergy_remote", bind_files, start_run, start_reader,
                                          read_files};
    return bergy_file_function_register(connection, &function);
}
