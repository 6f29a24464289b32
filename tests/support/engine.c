#include "support/engine.h"

#include <stdlib.h>

static bergy_engine *shared;

static void free_shared(void)
{
    bergy_engine_free(shared);
}

bergy_engine *test_engine(void)
{
    if (!shared) {
        shared = bergy_engine_new(NULL);
        /* Started first, so that DuckDB's own exit handlers run after ours. */
        assert_ok(bergy_engine_execute(shared, "SELECT 1", test_err));
        assert_int_equal(atexit(free_shared), 0);
    }
    return shared;
}

const char *test_engine_drain(bergy_rows *rows)
{
    bergy_buffer out = {.arena = test_arena};
    bool found;
    bergy_status status;
    while ((status = bergy_rows_next(&found, rows, test_err)) == BERGY_OK && found) {
        bergy_buffer_print(&out, out.size ? ";" : "");
        for (size_t i = 0; i < bergy_rows_columns(rows).count; i++) {
            bergy_buffer_print(&out, i ? "," : "");
            bergy_rows_print_json(&out, rows, i);
        }
    }
    bergy_rows_free(rows);
    assert_ok(status);
    for (size_t i = 0; i < out.size; i++) {
        if (out.data[i] == '"')
            out.data[i] = '\'';
    }
    return bergy_buffer_text(&out);
}

const char *test_engine_rows(const char *sql)
{
    bergy_rows *rows;
    assert_ok(bergy_engine_query(&rows, test_engine(), sql, test_err));
    return test_engine_drain(rows);
}
