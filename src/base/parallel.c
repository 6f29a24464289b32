#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>

typedef struct batch {
    bergy_parallel_job *job;
    void *context;
    pthread_mutex_t lock; /* Over all that follows. */
    size_t next;
    size_t end; /* The job count, or the first job that failed. */
    bergy_status status;
    bergy_error *err;
} batch;

typedef struct worker {
    batch *batch;
    size_t number;
    pthread_t thread;
} worker;

size_t bergy_parallel_cores(void)
{
    cpu_set_t allowed;
    /* It fails only where there are more cores than the set holds. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return BERGY_PARALLEL_THREADS_MAX;
    size_t count = (size_t)CPU_COUNT(&allowed);
    return count < BERGY_PARALLEL_THREADS_MAX ? count : BERGY_PARALLEL_THREADS_MAX;
}

static void *work(void *argument)
{
    const worker *self = argument;
    batch *jobs = self->batch;
    bergy_error err = {0};
    pthread_mutex_lock(&jobs->lock);
    while (jobs->next < jobs->end) {
        size_t index = jobs->next++;
        pthread_mutex_unlock(&jobs->lock);
        bergy_status status = jobs->job(index, self->number, jobs->context, &err);
        pthread_mutex_lock(&jobs->lock);
        if (status != BERGY_OK && index < jobs->end) {
            jobs->end = index;
            jobs->status = status;
            *jobs->err = err;
        }
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

/* False if the system has no thread to spare. The program's signals stay with its own threads. */
static bool start(worker *self)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_started = pthread_create(&self->thread, NULL, work, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

bergy_status bergy_parallel_run(size_t job_count, size_t thread_count, bergy_parallel_job *job,
                                void *context, bergy_error *err)
{
    batch jobs = {job, context, PTHREAD_MUTEX_INITIALIZER, .end = job_count, .err = err};
    worker workers[BERGY_PARALLEL_THREADS_MAX] = {{&jobs}};
    size_t count = 1;
    for (; count < thread_count && count < job_count && count < BERGY_PARALLEL_THREADS_MAX;
         count++) {
        workers[count] = (worker){&jobs, count};
        if (!start(&workers[count]))
            break;
    }
    work(&workers[0]);
    for (size_t i = 1; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_mutex_destroy(&jobs.lock);
    return jobs.status;
}
