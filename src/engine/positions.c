/*
 * A function of ours takes the rows inside the query. A result would hold a copy of the path for
 * each position, and grouping by path costs more than reading the files.
 */
#include "engine/positions.h"

#include <pthread.h>
#include <string.h>

#include "engine/native.h"
#include "engine/publication.h"
#include "engine/quote.h"
#include "engine/scan/relation.h"

#define FUNCTION "bergy_take_positions"

typedef struct engine_reader {
    bergy_position_reader base;
    bergy_engine *engine;
} engine_reader;

/* One call of the reader. */
typedef struct reading {
    bergy_file_request request;
    const bergy_manifest_entry *const *files;
    bergy_task *tasks; /* One for each of `files`. */
    bergy_position_visitor *visit;
    void *context;
} reading;

/* Where the threads of one query put their rows. */
typedef struct sink {
    const reading *reading;
    const bergy_relation *relation;
    pthread_mutex_t lock; /* Of the visitor and `failure`. */
    bergy_error failure;
} sink;

/* The function's arguments. */
typedef struct chunk {
    const int64_t *files;
    duckdb_string_t *paths;
    const int64_t *positions;
    const uint64_t *path_validity;
    const uint64_t *position_validity;
    size_t count;
} chunk;

static bool is_set(const uint64_t *validity, size_t row)
{
    return !validity || validity[row / 64] >> row % 64 & 1;
}

static bool is_valid(const chunk *rows, size_t row)
{
    return is_set(rows->path_validity, row) && is_set(rows->position_validity, row);
}

static bergy_bytes path_of(const chunk *rows, size_t row)
{
    duckdb_string_t *path = &rows->paths[row];
    return (bergy_bytes){(const uint8_t *)duckdb_string_t_data(path),
                         duckdb_string_t_length(*path)};
}

/* Paths from a dictionary share their pointer. */
static bool continues_run(const chunk *rows, size_t start, size_t row)
{
    return row < rows->count && rows->files[row] == rows->files[start] && is_valid(rows, row) &&
           (memcmp(&rows->paths[row], &rows->paths[start], sizeof *rows->paths) == 0 ||
            bergy_bytes_equal(path_of(rows, row), path_of(rows, start)));
}

static bergy_status visit_run(const reading *self, const bergy_task *task, const chunk *rows,
                              size_t start, size_t count, bergy_error *err)
{
    if (!is_valid(rows, start))
        return bergy_fail(err, BERGY_CORRUPT, "delete file \"%s\" has a null path or position",
                          task->file.path);
    bergy_position_batch batch = {self->files[task - self->tasks], path_of(rows, start),
                                  rows->positions + start, count};
    return self->visit(&batch, self->context, err);
}

static void take_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    duckdb_vector paths = duckdb_data_chunk_get_vector(input, 1);
    duckdb_vector positions = duckdb_data_chunk_get_vector(input, 2);
    chunk rows = {
        duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0)),
        duckdb_vector_get_data(paths),
        duckdb_vector_get_data(positions),
        duckdb_vector_get_validity(paths),
        duckdb_vector_get_validity(positions),
        duckdb_data_chunk_get_size(input),
    };
    memset(duckdb_vector_get_data(output), false, rows.count);
    for (size_t start = 0, end = 0; start < rows.count; start = end) {
        size_t file;
        sink *const *found = bergy_published_part(&file, "positions", rows.files[start]);
        if (!found) {
            duckdb_scalar_function_set_error(info, "nothing takes those positions");
            return;
        }
        sink *to = *found;
        end = start + 1;
        while (is_valid(&rows, start) && continues_run(&rows, start, end))
            end++;
        pthread_mutex_lock(&to->lock);
        if (to->failure.code == BERGY_OK)
            to->failure.code = visit_run(to->reading, to->relation->tasks.items[file], &rows, start,
                                         end - start, &to->failure);
        pthread_mutex_unlock(&to->lock);
    }
}

static void define(duckdb_scalar_function function)
{
    const duckdb_type parameters[] = {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_BIGINT};
    for (size_t i = 0; i < BERGY_COUNT(parameters); i++) {
        duckdb_logical_type type = duckdb_create_logical_type(parameters[i]);
        duckdb_scalar_function_add_parameter(function, type);
        duckdb_destroy_logical_type(&type);
    }
    duckdb_logical_type boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
    duckdb_scalar_function_set_return_type(function, boolean);
    duckdb_destroy_logical_type(&boolean);
    duckdb_scalar_function_set_function(function, take_rows);
    duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_special_handling(function);
}

static bergy_status run_query(sink *to, bergy_arena *arena, bergy_error *err)
{
    bergy_engine *engine = to->reading->request.engine;
    const bergy_relation *relation = to->relation;
    BERGY_TRY(bergy_engine_define(engine, FUNCTION, define, err));
    int64_t id = bergy_publish_parts(arena, "positions", bergy_arena_copy(arena, &to, sizeof to),
                                     relation->tasks.count);
    const char *sql = bergy_quote_text(
        arena,
        "SELECT count(*) FROM %s WHERE " FUNCTION
        "(%D + CAST(file_index AS BIGINT), CAST(%s AS VARCHAR), CAST(%s AS BIGINT))",
        relation->from, id, relation->columns.items[0], relation->columns.items[1]);
    duckdb_result result;
    if (bergy_engine_run(&result, engine, sql, err) != BERGY_OK)
        return bergy_wrap(err, "reading position delete files");
    /* The count comes after the last row, whether or not the result streams. */
    duckdb_data_chunk count = duckdb_fetch_chunk(result);
    bergy_status status = BERGY_OK;
    if (duckdb_result_error(&result)) {
        bergy_engine_set_error(engine, duckdb_result_error(&result), err);
        status = bergy_failure(err);
    }
    duckdb_destroy_data_chunk(&count);
    duckdb_destroy_result(&result);
    return status;
}

static bergy_status read_relation(const reading *self, const bergy_relation *relation,
                                  bergy_error *err)
{
    sink to = {self, relation, PTHREAD_MUTEX_INITIALIZER};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = run_query(&to, &scratch, err);
    bergy_arena_release(&scratch);
    pthread_mutex_destroy(&to.lock);
    if (status != BERGY_OK || to.failure.code == BERGY_OK)
        return status;
    *err = to.failure;
    return err->code;
}

const bergy_type *bergy_position_delete_type(bergy_arena *arena)
{
    const bergy_field fields[] = {
        {BERGY_FIELD_ID_DELETED_PATH, "file_path", bergy_type_of(BERGY_TYPE_STRING), true},
        {BERGY_FIELD_ID_DELETED_POS, "pos", bergy_type_of(BERGY_TYPE_LONG), true},
    };
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, BERGY_COUNT(fields));
}

static bergy_status read_files(bergy_position_reader *reader, bergy_io *io,
                               const bergy_manifest_entry *const *files, size_t count,
                               bergy_position_visitor *visit, void *context, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_schema schema = {.root = bergy_position_delete_type(&scratch)};
    reading self = {
        {&scratch, ((engine_reader *)reader)->engine, io, &schema, .kind = "delete file"},
        files,
        BERGY_NEW_ARRAY(&scratch, bergy_task, count),
        visit,
        context,
    };
    bergy_task_list tasks = {0};
    for (size_t i = 0; i < count; i++) {
        self.tasks[i].file = files[i]->file;
        BERGY_PUSH(&scratch, &tasks, &self.tasks[i]);
    }
    bergy_relations relations = {0};
    bergy_status status = bergy_relations_add(&relations, &self.request, &tasks, err);
    for (size_t i = 0; status == BERGY_OK && i < relations.count; i++)
        status = read_relation(&self, &relations.items[i], err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_position_reader *bergy_engine_position_reader(bergy_arena *arena, bergy_engine *engine)
{
    engine_reader *reader = BERGY_NEW(arena, engine_reader);
    *reader = (engine_reader){{read_files}, engine};
    return &reader->base;
}
