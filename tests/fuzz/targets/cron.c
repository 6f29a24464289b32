/* Cron expressions. The input is one. */
#include "sql/schedule/cron.h"
#include "fuzz/fuzz.h"

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    /* The last minute of 1969, and the first of March 2096, eight years before a leap day. */
    static const int64_t moments_ms[] = {-60000, INT64_C(3981398400000)};
    bergy_cron cron;
    BERGY_TRY(bergy_cron_parse(&cron, arena, bergy_text_slice(arena, input.data, input.size), err));
    for (size_t i = 0; i < BERGY_COUNT(moments_ms); i++) {
        int64_t next_ms = bergy_cron_next_ms(&cron, moments_ms[i]);
        assert(next_ms > moments_ms[i] && next_ms % 60000 == 0);
        assert(bergy_cron_next_ms(&cron, next_ms - 1) == next_ms);
    }
    return BERGY_OK;
}

const fuzz_target fuzz_cron = {"cron", run};
