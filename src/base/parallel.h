/* Numbered jobs, run on several threads. No thread outlives the call that started it. */
#ifndef BERGY_BASE_PARALLEL_H
#define BERGY_BASE_PARALLEL_H

#include <stddef.h>

#include "base/error.h"

enum {
    BERGY_PARALLEL_THREADS_MAX = 64
};

/** `thread` is less than the thread count, and two jobs that run at once never share it. */
typedef bergy_status bergy_parallel_job(size_t index, size_t thread, void *context,
                                        bergy_error *err);

/** The cores that this process may use, from 1 to BERGY_PARALLEL_THREADS_MAX. */
size_t bergy_parallel_cores(void);

/**
 * Run jobs 0 to `job_count` - 1 on at most `thread_count` threads, the caller's among them. A
 * failure stops later jobs from starting. The error is that of the first job in order that fails,
 * whatever the timing.
 */
bergy_status bergy_parallel_run(size_t job_count, size_t thread_count, bergy_parallel_job *job,
                                void *context, bergy_error *err);

#endif
