#include "base/parallel.h"

#include <stdatomic.h>

#include "support/testing.h"

enum {
    JOBS = 200,
    THREADS = 4,
};

typedef struct tally {
    size_t first_failure;
    atomic_int runs[JOBS];
    atomic_bool is_busy[THREADS];
} tally;

static bergy_status count(size_t index, size_t thread, void *context, bergy_error *err)
{
    tally *seen = context;
    if (thread >= THREADS || atomic_exchange(&seen->is_busy[thread], true))
        return bergy_fail(err, BERGY_INVALID, "thread %zu is shared", thread);
    seen->runs[index]++;
    seen->is_busy[thread] = false;
    if (index >= seen->first_failure)
        return bergy_fail(err, BERGY_CORRUPT, "job %zu failed", index);
    return BERGY_OK;
}

TEST(each_job_runs_once)
{
    tally seen = {.first_failure = JOBS};
    assert_ok(bergy_parallel_run(JOBS, THREADS, count, &seen, test_err));
    for (size_t i = 0; i < JOBS; i++)
        assert_int_equal(seen.runs[i], 1);
}

TEST(the_first_failure_in_order_is_reported_and_stops_the_rest)
{
    tally seen = {.first_failure = 50};
    assert_fails(bergy_parallel_run(JOBS, THREADS, count, &seen, test_err), BERGY_CORRUPT,
                 "job 50 failed");
    assert_int_equal(seen.runs[50 + THREADS], 0);
}
