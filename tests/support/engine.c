#include "support/engine.h"

static void free_engine(void *engine)
{
    bergy_engine_free(engine);
}

bergy_engine *test_lasting_engine(const bergy_engine_options *options)
{
    bergy_engine *engine = bergy_engine_new(options);
    bergy_arena_defer(test_program_arena, free_engine, engine);
    return engine;
}

bergy_engine *test_engine(void)
{
    static bergy_engine *shared;
    if (!shared)
        shared = test_lasting_engine(NULL);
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
