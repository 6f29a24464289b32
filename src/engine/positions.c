#include "engine/positions.h"

#include "engine/native.h"
#include "engine/quote.h"
#include "engine/scan/relation.h"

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

static bool all_valid(duckdb_vector vector, duckdb_list_entry range)
{
    const uint64_t *validity = duckdb_vector_get_validity(vector);
    for (size_t row = range.offset; validity && row < range.offset + range.length; row++) {
        if (!(validity[row / 64] >> row % 64 & 1))
            return false;
    }
    return true;
}

static bergy_status visit_chunk(const reading *self, const bergy_relation *relation,
                                duckdb_data_chunk chunk, bergy_error *err)
{
    const int64_t *indexes = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
    duckdb_vector paths = duckdb_data_chunk_get_vector(chunk, 1);
    duckdb_vector lists = duckdb_data_chunk_get_vector(chunk, 2);
    duckdb_vector positions = duckdb_list_vector_get_child(lists);
    for (size_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++) {
        const bergy_task *task = relation->tasks.items[indexes[row]];
        duckdb_list_entry range = ((const duckdb_list_entry *)duckdb_vector_get_data(lists))[row];
        if (!all_valid(paths, (duckdb_list_entry){row, 1}) || !all_valid(positions, range))
            return bergy_fail(err, BERGY_CORRUPT, "delete file \"%s\" has a null path or position",
                              task->file.path);
        duckdb_string_t *path = (duckdb_string_t *)duckdb_vector_get_data(paths) + row;
        bergy_position_batch batch = {
            self->files[task - self->tasks],
            {(const uint8_t *)duckdb_string_t_data(path), duckdb_string_t_length(*path)},
            (const int64_t *)duckdb_vector_get_data(positions) + range.offset,
            range.length,
        };
        BERGY_TRY(self->visit(&batch, self->context, err));
    }
    return BERGY_OK;
}

/* Grouping leaves one copy of each path, which is some twenty times as long as a position. */
static bergy_status read_relation(const reading *self, const bergy_relation *relation,
                                  bergy_error *err)
{
    const char *sql = bergy_quote_text(
        self->request.arena,
        "SELECT CAST(file_index AS BIGINT), CAST(%s AS VARCHAR), list(CAST(%s AS BIGINT)) "
        "FROM %s GROUP BY 1, 2",
        relation->columns.items[0], relation->columns.items[1], relation->from);
    duckdb_result result;
    if (bergy_engine_run(&result, self->request.engine, sql, err) != BERGY_OK)
        return bergy_wrap(err, "reading position delete files");
    bergy_status status = BERGY_OK;
    duckdb_data_chunk chunk;
    while (status == BERGY_OK && (chunk = duckdb_fetch_chunk(result))) {
        status = visit_chunk(self, relation, chunk, err);
        duckdb_destroy_data_chunk(&chunk);
    }
    if (status == BERGY_OK && duckdb_result_error(&result)) {
        bergy_engine_set_error(self->request.engine, duckdb_result_error(&result), err);
        status = bergy_failure(err);
    }
    duckdb_destroy_result(&result);
    return status;
}

static bergy_status read_files(bergy_position_reader *reader, bergy_io *io,
                               const bergy_manifest_entry *const *files, size_t count,
                               bergy_position_visitor *visit, void *context, bergy_error *err)
{
    const bergy_field fields[] = {
        {BERGY_FIELD_ID_DELETED_PATH, "file_path", bergy_type_of(BERGY_TYPE_STRING), true},
        {BERGY_FIELD_ID_DELETED_POS, "pos", bergy_type_of(BERGY_TYPE_LONG), true},
    };
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_schema schema = {.root = bergy_type_nested(&scratch, BERGY_TYPE_STRUCT, fields, 2)};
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
