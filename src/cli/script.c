#include "cli/script.h"

#include <inttypes.h>

#include "base/system.h"
#include "cli/output.h"
#include "cli/watch.h"

static void print_timing(int64_t rows, int64_t start_us)
{
    double seconds = (double)(bergy_clock_monotonic_us() - start_us) / 1e6;
    if (rows < 0)
        bergy_output_status("(%.3f s)", seconds);
    else
        bergy_output_status("(%" PRId64 " row%s, %.3f s)", rows, rows == 1 ? "" : "s", seconds);
}

static bergy_status run_next(const bergy_call *call, bergy_session *session, bergy_script *script,
                             bool is_timed, bergy_error *err)
{
    int64_t start_us = bergy_clock_monotonic_us();
    int64_t rows = -1;
    bergy_result result;

    bergy_watch_start(session);
    bergy_status status = bergy_session_execute(&result, session, script, err);
    if (status == BERGY_OK)
        status = bergy_output_result(&rows, call, result, err);
    bergy_watch_stop();
    bergy_session_finish(session);
    if (status == BERGY_OK && is_timed)
        print_timing(rows, start_us);
    return status;
}

bergy_status bergy_call_script(const bergy_call *call, bergy_session *session, const char *text,
                               bool is_timed, bergy_error *err)
{
    bergy_script script = {.text = text};
    while (bergy_script_has_next(&script)) {
        BERGY_TRY(run_next(call, session, &script, is_timed, err));
        /* The statement may have been past cancelling. */
        if (bergy_watch_was_interrupted() && bergy_script_has_next(&script))
            return bergy_fail(err, BERGY_CANCELLED, "cancelled before the next statement");
    }
    return BERGY_OK;
}
