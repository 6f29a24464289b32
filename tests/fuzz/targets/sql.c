/* The SQL front, up to the point where DuckDB would run a query. The input is a script. */
#include "fuzz/lake.h"
#include "sql/parameters.h"
#include "sql/session.h"
#include "sql/workload/classes.h"

/* What the shell and the server ask of a text before they run it. */
static void inspect(bergy_arena *arena, const char *text)
{
    bergy_parser parser;
    bergy_name name;
    bergy_error ignored;
    size_t count;
    bergy_script_is_complete(text);
    bergy_parameters_bind_nulls(&count, arena, text);
    (void)bergy_name_parse(&name, arena, text, &ignored);
    if (bergy_parser_open_text(&parser, arena, text, &ignored) == BERGY_OK)
        bergy_class_is_control(&parser);
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    const char *text = bergy_text_slice(arena, input.data, input.size);
    inspect(arena, text);
    return fuzz_execute(fuzz_lake(), text, err);
}

const fuzz_target fuzz_sql = {"sql", run};
