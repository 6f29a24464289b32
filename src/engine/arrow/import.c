/*
 * DuckDB converts Arrow arrays, and a table function of ours feeds them to a query. It takes one
 * vector's worth of rows at a time, so each batch is converted in slices.
 */
#include "engine/arrow/import.h"

#include <string.h>

#include "engine/native.h"
#include "engine/quote.h"

typedef struct reader {
    bergy_arrow_importer *importer;
    duckdb_connection connection;
    struct ArrowArrayStream *stream;
    struct ArrowSchema schema;
    duckdb_arrow_converted_schema converted;
    duckdb_selection_vector identity;
    bool is_started;
    bool is_finished;

    struct ArrowArray batch;
    int64_t next_row;          /* In the batch. */
    struct ArrowArray *slices; /* One for each column. */
    struct ArrowArray **slice_pointers;
    duckdb_data_chunk chunk; /* The next rows to give, which borrow from the batch; or NULL. */
} reader;

struct bergy_arrow_importer {
    bergy_engine *engine;
    bool is_registered;
    reader *current;
};

bergy_arrow_importer *bergy_arrow_importer_new(bergy_arena *arena, bergy_engine *engine)
{
    bergy_arrow_importer *importer = BERGY_NEW(arena, bergy_arrow_importer);
    importer->engine = engine;
    return importer;
}

static bergy_status check_stream(reader *self, int code, bergy_error *err)
{
    if (code == 0)
        return BERGY_OK;
    const char *message = self->stream->get_last_error(self->stream);
    return bergy_fail(err, BERGY_IO, "the Arrow stream failed: %s",
                      message ? message : strerror(code));
}

static bool has_null_row(const struct ArrowArray *batch)
{
    const uint8_t *valid = batch->null_count != 0 && batch->n_buffers ? batch->buffers[0] : NULL;
    for (int64_t i = batch->offset; valid && i < batch->offset + batch->length; i++) {
        if (!(valid[i / 8] >> (i % 8) & 1))
            return true;
    }
    return false;
}

static bergy_status check_batch(const reader *self, bergy_error *err)
{
    const struct ArrowArray *batch = &self->batch;
    bool fits =
        batch->n_children == self->schema.n_children && batch->length >= 0 && batch->offset >= 0;
    for (int64_t i = 0; fits && i < batch->n_children; i++)
        fits = batch->children[i]->length >= batch->offset + batch->length;
    if (!fits)
        return bergy_fail(err, BERGY_INVALID, "an Arrow batch does not fit its stream's schema");
    if (has_null_row(batch))
        return bergy_fail(err, BERGY_INVALID, "an Arrow batch has a row that is itself null");
    return BERGY_OK;
}

static void drop_batch(reader *self)
{
    if (self->batch.release)
        self->batch.release(&self->batch);
    self->batch = (struct ArrowArray){0};
    self->next_row = 0;
}

static bergy_status next_batch(reader *self, bergy_error *err)
{
    struct ArrowArray batch = {0};
    drop_batch(self);
    BERGY_TRY(check_stream(self, self->stream->get_next(self->stream, &batch), err));
    self->is_finished = !batch.release;
    if (self->is_finished)
        return BERGY_OK;
    self->batch = batch;
    return check_batch(self, err);
}

/* A slice owns nothing. */
static void release_slice(struct ArrowArray *slice)
{
    slice->release = NULL;
}

static struct ArrowArray next_slice(reader *self)
{
    int64_t length = self->batch.length - self->next_row;
    if (length > (int64_t)duckdb_vector_size())
        length = (int64_t)duckdb_vector_size();
    for (int64_t i = 0; i < self->batch.n_children; i++) {
        struct ArrowArray *column = &self->slices[i];
        *column = *self->batch.children[i];
        column->offset += self->batch.offset + self->next_row;
        column->length = length;
        column->null_count = column->null_count == 0 ? 0 : -1;
        self->slice_pointers[i] = column;
    }
    self->next_row += length;
    struct ArrowArray slice = self->batch;
    slice.length = length;
    slice.offset = slice.null_count = 0;
    slice.children = self->slice_pointers;
    slice.release = release_slice;
    return slice;
}

static bergy_status next_chunk(reader *self, bergy_error *err)
{
    duckdb_destroy_data_chunk(&self->chunk);
    while (!self->is_finished && self->next_row == self->batch.length)
        BERGY_TRY(next_batch(self, err));
    if (self->is_finished)
        return BERGY_OK;
    struct ArrowArray slice = next_slice(self);
    return bergy_native_check(
        duckdb_data_chunk_from_arrow(self->connection, &slice, self->converted, &self->chunk),
        "cannot read the Arrow rows", err);
}

static void bind_rows(duckdb_bind_info info)
{
    const bergy_arrow_importer *importer = duckdb_bind_get_extra_info(info);
    reader *self = importer->current;
    if (!self || self->is_started) {
        duckdb_bind_set_error(info, "there is no Arrow stream to read");
        return;
    }
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    for (size_t i = 0; i < (size_t)self->schema.n_children; i++) {
        duckdb_logical_type type =
            duckdb_vector_get_column_type(duckdb_data_chunk_get_vector(self->chunk, i));
        duckdb_bind_add_result_column(info, bergy_text_format(&scratch, "c%zu", i), type);
        duckdb_destroy_logical_type(&type);
    }
    bergy_arena_release(&scratch);
    duckdb_bind_set_bind_data(info, self, NULL);
}

/* A second pass would see only some of the rows. */
static void start_rows(duckdb_init_info info)
{
    reader *self = duckdb_init_get_bind_data(info);
    if (self->is_started)
        duckdb_init_set_error(info, "an Arrow stream can be read only once");
    self->is_started = true;
    duckdb_init_set_max_threads(info, 1);
}

/* The output is a copy, since the query may hold it for longer than we hold the batch. */
static void read_rows(duckdb_function_info info, duckdb_data_chunk output)
{
    reader *self = duckdb_function_get_bind_data(info);
    idx_t count = self->chunk ? duckdb_data_chunk_get_size(self->chunk) : 0;
    for (size_t i = 0; count > 0 && i < (size_t)self->schema.n_children; i++)
        duckdb_vector_copy_sel(duckdb_data_chunk_get_vector(self->chunk, i),
                               duckdb_data_chunk_get_vector(output, i), self->identity, count, 0,
                               0);
    duckdb_data_chunk_set_size(output, count);
    bergy_error err;
    if (next_chunk(self, &err) != BERGY_OK)
        duckdb_function_set_error(info, err.message);
}

static bergy_status register_function(bergy_arrow_importer *importer, duckdb_connection connection,
                                      bergy_error *err)
{
    if (importer->is_registered)
        return BERGY_OK;
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "bergy_arrow");
    duckdb_table_function_set_extra_info(function, importer, NULL);
    duckdb_table_function_set_bind(function, bind_rows);
    duckdb_table_function_set_init(function, start_rows);
    duckdb_table_function_set_function(function, read_rows);
    importer->is_registered = duckdb_register_table_function(connection, function) == DuckDBSuccess;
    duckdb_destroy_table_function(&function);
    if (!importer->is_registered)
        return bergy_fail(err, BERGY_UNSUPPORTED, "DuckDB refuses the function \"bergy_arrow\"");
    return BERGY_OK;
}

static void close_reader(void *resource)
{
    reader *self = resource;
    self->importer->current = NULL;
    duckdb_destroy_data_chunk(&self->chunk);
    drop_batch(self);
    duckdb_destroy_selection_vector(self->identity);
    duckdb_destroy_arrow_converted_schema(&self->converted);
    if (self->schema.release)
        self->schema.release(&self->schema);
}

static bergy_status read_schema(reader *self, bergy_arena *arena, bergy_error *err)
{
    struct ArrowSchema schema = {0};
    BERGY_TRY(check_stream(self, self->stream->get_schema(self->stream, &schema), err));
    self->schema = schema;
    if (!schema.format || !bergy_text_equal(schema.format, "+s") || schema.n_children < 1)
        return bergy_fail(err, BERGY_INVALID, "the Arrow stream must be a struct of columns");
    for (int64_t i = 0; i < schema.n_children; i++) {
        if (!schema.children[i]->name || !schema.children[i]->name[0])
            return bergy_fail(err, BERGY_INVALID, "a column of the Arrow stream has no name");
    }
    self->slices = BERGY_NEW_ARRAY(arena, struct ArrowArray, (size_t)schema.n_children);
    self->slice_pointers = BERGY_NEW_ARRAY(arena, struct ArrowArray *, (size_t)schema.n_children);
    return bergy_native_check(
        duckdb_schema_from_arrow(self->connection, &self->schema, &self->converted),
        "cannot read the Arrow schema", err);
}

static duckdb_selection_vector identity_selection(void)
{
    duckdb_selection_vector selection = duckdb_create_selection_vector(duckdb_vector_size());
    sel_t *rows = duckdb_selection_vector_get_data_ptr(selection);
    for (sel_t i = 0; i < duckdb_vector_size(); i++)
        rows[i] = i;
    return selection;
}

bergy_status bergy_arrow_import(const char **out, bergy_arena *arena,
                                bergy_arrow_importer *importer, struct ArrowArrayStream *stream,
                                bergy_error *err)
{
    assert(!importer->current);
    *out = NULL;
    duckdb_connection connection;
    BERGY_TRY(bergy_engine_connect(&connection, importer->engine, err));
    BERGY_TRY(register_function(importer, connection, err));
    reader *self = BERGY_NEW(arena, reader);
    *self = (reader){importer, connection, stream, .identity = identity_selection()};
    bergy_arena_defer(arena, close_reader, self);
    BERGY_TRY(read_schema(self, arena, err));
    /* Only converted rows tell which of DuckDB's types the columns have. */
    BERGY_TRY(next_chunk(self, err));
    if (!self->chunk)
        return BERGY_OK;
    importer->current = self;
    bergy_buffer sql = {.arena = arena};
    for (size_t i = 0; i < (size_t)self->schema.n_children; i++)
        bergy_quote(&sql, "%s c%z AS %I", i ? "," : "SELECT", i, self->schema.children[i]->name);
    bergy_quote(&sql, " FROM bergy_arrow()");
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}
