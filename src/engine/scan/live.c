#include "engine/scan/live.h"

#include <string.h>

#include "engine/native.h"
#include "engine/publication.h"
#include "engine/quote.h"

#define FUNCTION "bergy_live"
#define FENCE_FUNCTION "bergy_fence"

enum {
    WINDOW_SIZE = 4096, /* In positions. DuckDB reads 2048 rows at a time. */
    BATCH_SIZE = 128,
};

typedef struct deleted_rows {
    bergy_bitmap *const *files;
    size_t count;
} deleted_rows;

/* Set `live[i]` for the `size` positions from `first` on. */
static void fill_window(bool *live, const bergy_bitmap *deleted, int64_t first, int64_t size)
{
    memset(live, true, (size_t)size);
    int64_t batch[BATCH_SIZE];
    int64_t start = first;
    while (deleted) {
        size_t count = bergy_bitmap_read(batch, BATCH_SIZE, deleted, start);
        for (size_t i = 0; i < count; i++) {
            if (batch[i] - first >= size)
                return;
            live[batch[i] - first] = false;
        }
        if (count < BATCH_SIZE)
            return;
        start = batch[BATCH_SIZE - 1] + 1;
    }
}

/* The usual chunk: consecutive rows of one file. No branch, so that the loop is vectorised. */
static bool is_consecutive(const uint64_t *files, const int64_t *positions, size_t count)
{
    uint64_t differences = 0;
    for (size_t i = 0; i < count; i++)
        differences |=
            (files[i] ^ files[0]) | (((uint64_t)positions[i] - i) ^ (uint64_t)*positions);
    return differences == 0;
}

/* Answer for the leading rows that share a file and a window, and return their number. */
static size_t mark_run(bool *live, const bergy_bitmap *deleted, const uint64_t *files,
                       const int64_t *positions, size_t count)
{
    if (is_consecutive(files, positions, count)) {
        fill_window(live, deleted, positions[0], (int64_t)count);
        return count;
    }
    size_t end = 1;
    while (end < count && files[end] == files[0] && positions[end] > positions[end - 1] &&
           positions[end] - positions[0] < WINDOW_SIZE)
        end++;
    bool window[WINDOW_SIZE];
    fill_window(window, deleted, positions[0], positions[end - 1] - positions[0] + 1);
    for (size_t i = 0; i < end; i++)
        live[i] = window[positions[i] - positions[0]];
    return end;
}

static void mark_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const int64_t *ids = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    const uint64_t *files = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1));
    const int64_t *positions = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 2));
    bool *live = duckdb_vector_get_data(output);
    size_t count = duckdb_data_chunk_get_size(input);
    for (size_t row = 0; row < count;) {
        const deleted_rows *deleted = bergy_published("deleted rows", ids[row]);
        if (!deleted || files[row] >= deleted->count || positions[row] < 0) {
            duckdb_scalar_function_set_error(info, "those deletes are no longer there");
            return;
        }
        row += mark_run(live + row, deleted->files[files[row]], files + row, positions + row,
                        count - row);
    }
}

static void define(duckdb_scalar_function function)
{
    duckdb_logical_type integer = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_logical_type boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
    for (int i = 0; i < 3; i++)
        duckdb_scalar_function_add_parameter(function, integer);
    duckdb_scalar_function_set_return_type(function, boolean);
    duckdb_scalar_function_set_function(function, mark_rows);
    duckdb_destroy_logical_type(&integer);
    duckdb_destroy_logical_type(&boolean);
}

bergy_status bergy_live_condition(const char **out, bergy_arena *arena, bergy_engine *engine,
                                  bergy_bitmap *const *deleted, size_t count, bergy_error *err)
{
    BERGY_TRY(bergy_engine_define(engine, FUNCTION, define, err));
    deleted_rows *rows = BERGY_NEW(arena, deleted_rows);
    *rows = (deleted_rows){deleted, count};
    *out = bergy_quote_text(arena, FUNCTION "(%D, CAST(file_index AS BIGINT), file_row_number)",
                            bergy_publish(arena, "deleted rows", rows));
    return BERGY_OK;
}

static void pass_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    (void)info;
    memset(duckdb_vector_get_data(output), true, duckdb_data_chunk_get_size(input));
}

static void define_fence(duckdb_scalar_function function)
{
    duckdb_logical_type boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
    duckdb_scalar_function_set_return_type(function, boolean);
    duckdb_scalar_function_set_function(function, pass_rows);
    duckdb_scalar_function_set_volatile(function);
    duckdb_destroy_logical_type(&boolean);
}

bergy_status bergy_live_fence(const char **out, bergy_engine *engine, bergy_error *err)
{
    *out = FENCE_FUNCTION "()";
    return bergy_engine_define(engine, FENCE_FUNCTION, define_fence, err);
}
