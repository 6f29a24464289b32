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
    STRIDE = 64,
};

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

/* Zero if the row is where a consecutive run would have it. */
static inline uint64_t difference(const int64_t *files, const int64_t *positions, size_t row)
{
    return (uint64_t)(files[row] ^ *files) |
           (((uint64_t)positions[row] - row) ^ (uint64_t)*positions);
}

/* The usual chunk: consecutive rows of one file. A fixed stride lets -O2 vectorise the loop. */
static bool is_consecutive(const int64_t *files, const int64_t *positions, size_t count)
{
    uint64_t differences = 0;
    size_t row = 0;
    for (; row + STRIDE <= count; row += STRIDE) {
        for (size_t i = 0; i < STRIDE; i++)
            differences |= difference(files, positions, row + i);
    }
    for (; row < count; row++)
        differences |= difference(files, positions, row);
    return differences == 0;
}

/* Answer for the leading rows that share a file and a window, and return their number. */
static size_t mark_run(bool *live, const bergy_bitmap *deleted, const int64_t *files,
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
    const int64_t *files = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    const int64_t *positions = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1));
    bool *live = duckdb_vector_get_data(output);
    size_t count = duckdb_data_chunk_get_size(input);
    for (size_t row = 0; row < count;) {
        size_t file;
        bergy_bitmap *const *deleted = bergy_published_part(&file, "deleted rows", files[row]);
        if (!deleted || positions[row] < 0) {
            duckdb_scalar_function_set_error(info, "those deletes are no longer there");
            return;
        }
        row += mark_run(live + row, deleted[file], files + row, positions + row, count - row);
    }
}

static void define(duckdb_scalar_function function)
{
    duckdb_logical_type integer = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_logical_type boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
    for (int i = 0; i < 2; i++)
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
    /* DuckDB copies a constant argument out for every row, so one number names scan and file. */
    *out = bergy_quote_text(arena, FUNCTION "(%D + CAST(file_index AS BIGINT), file_row_number)",
                            bergy_publish_parts(arena, "deleted rows", deleted, count));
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
