/* DuckDB's clock moves between its statements. Macros hide it, and keep the names of columns. */
#include "sql/query/clock.h"

#include <string.h>

#include "base/text.h"
#include "engine/quote.h"

typedef struct clock_function {
    const char *word;
    const char *function; /* The one that DuckDB calls for the word. */
    const char *type;
} clock_function;

static const clock_function functions[] = {
    {"now", "now", "TIMESTAMPTZ"},
    {"unix_timestamp", "now", "TIMESTAMPTZ"},
    {"transaction_timestamp", "transaction_timestamp", "TIMESTAMPTZ"},
    {"current_timestamp", "get_current_timestamp", "TIMESTAMPTZ"},
    {"get_current_timestamp", "get_current_timestamp", "TIMESTAMPTZ"},
    {"ago", "get_current_timestamp", "TIMESTAMPTZ"},
    {"pg_conf_load_time", "get_current_timestamp", "TIMESTAMPTZ"},
    {"pg_postmaster_start_time", "get_current_timestamp", "TIMESTAMPTZ"},
    {"today", "today", "DATE"},
    {"current_date", "current_date", "DATE"},
    {"localtimestamp", "current_localtimestamp", "TIMESTAMP"},
    {"current_localtimestamp", "current_localtimestamp", "TIMESTAMP"},
};

/* These are rare in a filter, so a query that has one is not pruned. */
static const char *const unrepeatable[] = {
    "current_time",      "get_current_time", "localtime",
    "current_localtime", "current_query",    "txid_current",
};

bergy_status bergy_clock_fix(const bergy_draft *draft, bergy_engine *engine, bergy_error *err)
{
    for (size_t i = 0; i < BERGY_COUNT(functions); i++) {
        if (!bergy_draft_has_word(draft, functions[i].word))
            continue;
        const char *sql = bergy_quote_text(
            draft->parser.arena,
            "CREATE OR REPLACE TEMP MACRO %I() AS CAST(make_timestamptz(CAST(%D AS BIGINT)) AS %s)",
            functions[i].function, bergy_engine_now_us(engine), functions[i].type);
        BERGY_TRY(bergy_engine_execute(engine, sql, err));
    }
    return BERGY_OK;
}

bool bergy_clock_is_repeatable(const bergy_draft *draft)
{
    for (size_t i = 0; i < BERGY_COUNT(unrepeatable); i++)
        if (bergy_draft_has_word(draft, unrepeatable[i]))
            return false;
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (!bergy_draft_is_name(draft, at) || !bergy_draft_is(draft, at + 1, "("))
            continue;
        /* age(x) counts from today, and system.now() passes the macro by. */
        if (bergy_draft_is_word(draft, at, "age"))
            return false;
        for (size_t i = 0; i < BERGY_COUNT(functions); i++)
            if (bergy_draft_is_word(draft, at, functions[i].word) &&
                bergy_draft_is(draft, at - 1, "."))
                return false;
    }
    return true;
}
