#include "engine/rows.h"

#include "engine/print.h"

struct bergy_rows {
    bergy_arena arena; /* Which holds this too. */
    bergy_columns columns;
    size_t next;  /* One past the current row, in the values or the chunk. */
    size_t count; /* Of the rows there. */

    const bergy_values *values; /* Or NULL, for the rows of a query. */

    bergy_engine *engine;
    bool is_open; /* Whether `result` is still there. */
    duckdb_result result;
    duckdb_data_chunk chunk;
    bergy_vector_reader **readers;
    bool finished;
    bergy_error failure;
};

static bergy_rows *new_rows(void)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_rows *rows = BERGY_NEW(&arena, bergy_rows);
    rows->arena = arena;
    return rows;
}

bergy_rows *bergy_rows_from_values(const bergy_values *values)
{
    bergy_rows *rows = new_rows();
    rows->values = values;
    rows->count = values->rows.count;
    rows->finished = true;
    for (size_t i = 0; i < values->column_count; i++) {
        const bergy_field *field = &values->columns[i];
        BERGY_PUSH(&rows->arena, &rows->columns,
                   bergy_column_of(&rows->arena, field->name, field->type));
    }
    return rows;
}

bergy_status bergy_rows_from_native(bergy_rows **out, bergy_engine *engine, duckdb_result *result,
                                    bergy_error *err)
{
    bergy_rows *rows = new_rows();
    rows->engine = engine;
    rows->is_open = true;
    bergy_engine_set_open_rows(engine, rows);
    rows->result = *result;
    size_t count = duckdb_column_count(&rows->result);
    rows->readers = BERGY_NEW_ARRAY(&rows->arena, bergy_vector_reader *, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = duckdb_column_name(&rows->result, i);
        duckdb_logical_type type = duckdb_column_logical_type(&rows->result, i);
        BERGY_PUSH(&rows->arena, &rows->columns,
                   bergy_column_from_native(&rows->arena, name, type));
        rows->readers[i] = bergy_vector_reader_new(&rows->arena, type);
        duckdb_destroy_logical_type(&type);
        if (!bergy_native_type_is_known(rows->readers[i]->type)) {
            bergy_error_set(err, BERGY_UNSUPPORTED,
                            "column \"%s\" has a type that cannot be shown; cast it to VARCHAR",
                            name);
            bergy_rows_free(rows);
            return BERGY_UNSUPPORTED;
        }
    }
    *out = rows;
    return BERGY_OK;
}

void bergy_rows_close(bergy_rows *rows)
{
    if (!rows->is_open)
        return;
    rows->is_open = false;
    bergy_engine_set_open_rows(rows->engine, NULL);
    duckdb_destroy_result(&rows->result);
    if (!rows->finished)
        bergy_engine_abandon(rows->engine);
}

void bergy_rows_free(bergy_rows *rows)
{
    if (!rows)
        return;
    if (rows->engine) {
        duckdb_destroy_data_chunk(&rows->chunk);
        bergy_rows_close(rows);
    }
    bergy_arena arena = rows->arena;
    bergy_arena_release(&arena);
}

bergy_arena *bergy_rows_arena(bergy_rows *rows)
{
    return &rows->arena;
}

bergy_columns bergy_rows_columns(const bergy_rows *rows)
{
    return rows->columns;
}

void bergy_rows_rename(bergy_rows *rows, size_t column, const char *name)
{
    assert(column < rows->columns.count);
    rows->columns.items[column].name = bergy_text_copy(&rows->arena, name);
}

static bergy_status fetch_chunk(bergy_rows *rows, bergy_error *err)
{
    duckdb_destroy_data_chunk(&rows->chunk);
    rows->next = 0;
    rows->count = 0;
    BERGY_TRY(bergy_engine_check_interrupt(rows->engine, err));
    if (!rows->is_open)
        return bergy_fail(err, BERGY_INVALID, "another statement began before the rows were read");
    rows->chunk = duckdb_fetch_chunk(rows->result);
    if (!rows->chunk) {
        rows->finished = true;
        const char *message = duckdb_result_error(&rows->result);
        if (!message)
            return BERGY_OK;
        bergy_engine_set_error(rows->engine, message, err);
        return bergy_failure(err);
    }
    rows->count = duckdb_data_chunk_get_size(rows->chunk);
    for (size_t i = 0; i < rows->columns.count; i++)
        bergy_vector_reader_load(rows->readers[i], duckdb_data_chunk_get_vector(rows->chunk, i));
    return BERGY_OK;
}

bool bergy_rows_have_failed(const bergy_rows *rows)
{
    return rows->failure.code != BERGY_OK;
}

bergy_status bergy_rows_next(bool *found, bergy_rows *rows, bergy_error *err)
{
    bergy_status status = rows->failure.code;
    while (status == BERGY_OK && rows->next == rows->count && !rows->finished)
        status = fetch_chunk(rows, &rows->failure);
    *found = rows->next < rows->count;
    rows->next += *found;
    if (status != BERGY_OK)
        *err = rows->failure;
    return status;
}

const bergy_values *bergy_rows_values(const bergy_rows *rows)
{
    return rows->values;
}

duckdb_result *bergy_rows_result(bergy_rows *rows)
{
    assert(rows->is_open);
    return &rows->result;
}

bergy_status bergy_rows_next_chunk(duckdb_data_chunk *out, bergy_rows *rows, bergy_error *err)
{
    bool found;
    rows->next = rows->count;
    bergy_status status = bergy_rows_next(&found, rows, err);
    *out = found ? rows->chunk : NULL;
    return status;
}

static const bergy_cell *own_cell(const bergy_rows *rows, size_t column)
{
    return &rows->values->rows.items[rows->next - 1][column];
}

bool bergy_rows_is_null(const bergy_rows *rows, size_t column)
{
    if (rows->values)
        return own_cell(rows, column)->value.is_null;
    return bergy_vector_is_null(rows->readers[column], rows->next - 1);
}

static void print(bergy_buffer *out, const bergy_rows *rows, size_t column, bergy_style style)
{
    assert(rows->next > 0 && column < rows->columns.count);
    if (rows->values)
        bergy_print_cell(out, rows->columns.items[column].type, own_cell(rows, column), style);
    else
        bergy_print_vector(out, rows->readers[column], rows->next - 1, style);
}

void bergy_rows_print_text(bergy_buffer *out, const bergy_rows *rows, size_t column)
{
    print(out, rows, column, BERGY_STYLE_TEXT);
}

void bergy_rows_print_json(bergy_buffer *out, const bergy_rows *rows, size_t column)
{
    print(out, rows, column, BERGY_STYLE_JSON);
}

static bergy_cell copy_cell(bergy_arena *arena, const bergy_type *type, const bergy_cell *cell)
{
    if (cell->value.is_null)
        return *cell;
    if (type->kind == BERGY_TYPE_VARIANT)
        return bergy_cell_bytes(bergy_bytes_copy(arena, cell->value.bytes));
    if (!bergy_type_is_nested(type))
        return bergy_cell_of(bergy_value_copy(arena, type, &cell->value));
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, cell->count);
    for (size_t i = 0; i < cell->count; i++)
        items[i] = copy_cell(arena, bergy_cell_item_type(type, i), &cell->items[i]);
    return (bergy_cell){.items = items, .count = cell->count};
}

bergy_cell bergy_rows_cell(bergy_arena *arena, const bergy_rows *rows, size_t column)
{
    const bergy_type *type = rows->columns.items[column].type;
    if (rows->values)
        return copy_cell(arena, type, own_cell(rows, column));
    if (type || bergy_rows_is_null(rows, column))
        return bergy_vector_cell(arena, rows->readers[column], rows->next - 1);
    bergy_buffer text = {.arena = arena};
    bergy_rows_print_text(&text, rows, column);
    return bergy_cell_text(bergy_buffer_text(&text));
}
