#include "server/scheduler.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/system.h"
#include "base/wait.h"
#include "sql/schedule/maintain.h"
#include "sql/schedule/run.h"

enum {
    POLL_MS = 2000,
    TICK_MS = 100,
    RENEW_MS = BERGY_RUN_HOLD_MS / 12,
    /* Of the actions, and of the errors, that a run's record holds. */
    TEXT_SIZE_MAX = 8192,
};

bergy_run_counts bergy_scheduler_runs;

struct bergy_scheduler {
    bergy_arena arena;
    bergy_catalog *catalog;
    const char *server;
    void (*log)(const char *line);
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool is_stopping;    /* Under the lock. */
    bergy_error trouble; /* Of the last poll, so that it is logged once. */
};

/* One run. Until `is_done`, its arena, texts and totals are the worker's. */
typedef struct job {
    bergy_scheduler *scheduler;
    bergy_arena arena;
    bergy_run run;
    bergy_session *session;
    bergy_buffer actions;
    bergy_buffer errors;
    bergy_maintenance_totals totals;
    bergy_status status;
    bergy_error error;
    atomic_bool stops;
    atomic_bool is_done;
} job;

/* False if the scheduler is stopping. */
static bool rest(bergy_scheduler *self, int64_t duration_ms)
{
    pthread_mutex_lock(&self->lock);
    if (!self->is_stopping)
        bergy_wait_us(&self->woken, &self->lock, duration_ms * 1000);
    bool goes_on = !self->is_stopping;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static void log_run(job *self, const char *text)
{
    self->scheduler->log(
        bergy_text_format(&self->arena, "maintenance \"%s\": %s", self->run.schedule_name, text));
}

static void add_line(bergy_buffer *lines, const char *line)
{
    if (lines->size > TEXT_SIZE_MAX)
        return;
    bergy_buffer_printf(lines, "%s%s", lines->size ? "\n" : "", line);
    if (lines->size > TEXT_SIZE_MAX)
        bergy_buffer_print(lines, "\n(the server's log has any more)");
}

static void note_step(const bergy_maintenance_step *step, void *context)
{
    job *self = context;
    bergy_buffer line = {.arena = &self->arena};
    bergy_buffer_printf(&line, "%s: ", step->table);
    if (step->procedure)
        bergy_buffer_printf(&line, "%s: ", step->procedure);
    bergy_buffer_print(&line, step->error ? step->error : step->outcome);
    add_line(step->error ? &self->errors : &self->actions, bergy_buffer_text(&line));
    log_run(self, bergy_buffer_text(&line));
}

static bool should_stop(void *context)
{
    return ((job *)context)->stops;
}

static bergy_status maintain(job *self, bergy_error *err)
{
    bergy_schedule schedule;
    bergy_maintenance request = {.schedule_name = self->run.schedule_name,
                                 .should_stop = should_stop,
                                 .visit = note_step,
                                 .context = self};
    BERGY_TRY(bergy_schedule_get(&schedule, self->scheduler->catalog, &self->arena,
                                 request.schedule_name, err));
    if (!bergy_text_equal(schedule.run_key, self->run.key))
        return bergy_fail(err, BERGY_CANCELLED, "its schedule was dropped");
    BERGY_TRY(bergy_session_use_reference(self->session, schedule.branch, err));
    return bergy_maintain(&self->totals, self->session, &request, err);
}

static void *work(void *context)
{
    job *self = context;
    self->status = maintain(self, &self->error);
    self->is_done = true;
    return NULL;
}

/* Hold the schedule until the worker is done, or until it must stop, for the reason in `cause`. */
static void supervise(job *self, bergy_error *cause)
{
    int64_t renewed_ms = bergy_clock_monotonic_us() / 1000;
    while (!self->is_done) {
        if (!rest(self->scheduler, TICK_MS)) {
            bergy_error_set(cause, BERGY_CANCELLED, "its server was stopped");
            return;
        }
        int64_t now_ms = bergy_clock_monotonic_us() / 1000;
        if (now_ms - renewed_ms < RENEW_MS)
            continue;
        bergy_status status =
            bergy_run_renew(self->scheduler->catalog, &self->run, bergy_clock_now_ms(), cause);
        if (status == BERGY_OK)
            renewed_ms = now_ms;
        /* If the catalog stays out of reach, give up before another server can take over. */
        else if (status == BERGY_CANCELLED || now_ms - renewed_ms > BERGY_RUN_HOLD_MS / 2)
            return;
    }
}

static void perform(job *self)
{
    bergy_error cause = {0};
    pthread_t worker;
    int code = pthread_create(&worker, NULL, work, self);
    if (code != 0) {
        self->status =
            bergy_fail(&self->error, BERGY_IO, "cannot start a thread: %s", strerror(code));
        return;
    }
    supervise(self, &cause);
    self->stops = true;
    while (!self->is_done) {
        bergy_session_cancel(self->session);
        bergy_clock_sleep_us(10000);
    }
    pthread_join(worker, NULL);
    if (self->status == BERGY_CANCELLED && cause.code != BERGY_OK)
        self->error = cause;
}

static void conclude(job *self)
{
    if (self->status == BERGY_CANCELLED) {
        self->run.status = BERGY_RUN_INTERRUPTED;
        bergy_counter_add(&bergy_scheduler_runs.interrupted, 1);
    } else if (self->errors.size) {
        self->run.status = BERGY_RUN_FAILED;
        bergy_counter_add(&bergy_scheduler_runs.failed, 1);
    } else {
        self->run.status = BERGY_RUN_SUCCEEDED;
        bergy_counter_add(&bergy_scheduler_runs.succeeded, 1);
    }
}

static bergy_status record(job *self, bergy_error *err)
{
    bergy_run *run = &self->run;
    if (self->status != BERGY_OK) {
        add_line(&self->errors, self->error.message);
        log_run(self, self->error.message);
    }
    conclude(self);
    run->finished_ms = bergy_clock_now_ms();
    run->tables_checked = self->totals.tables_checked;
    run->tables_maintained = self->totals.tables_maintained;
    run->tables_failed = self->totals.tables_failed;
    run->actions = self->actions.size ? bergy_buffer_text(&self->actions) : NULL;
    run->error = self->errors.size ? bergy_buffer_text(&self->errors) : NULL;
    bergy_status status = bergy_run_finish(self->scheduler->catalog, run, err);
    log_run(self, run->status);
    return status;
}

static bergy_status run_next(bool *found, bergy_scheduler *scheduler, bergy_error *err)
{
    job self = {.scheduler = scheduler};
    bergy_arena_init(&self.arena);
    self.actions.arena = &self.arena;
    self.errors.arena = &self.arena;
    bergy_status status = bergy_run_claim(&self.run, scheduler->catalog, &self.arena,
                                          scheduler->server, bergy_clock_now_ms(), err);
    *found = self.run.key != NULL;
    if (*found) {
        log_run(&self, "started");
        self.session = bergy_session_open(scheduler->catalog);
        perform(&self);
        bergy_session_close(self.session);
        status = record(&self, err);
    }
    bergy_arena_release(&self.arena);
    return status;
}

static void *poll_schedules(void *context)
{
    bergy_scheduler *self = context;
    bool found;
    do {
        bergy_error error;
        if (run_next(&found, self, &error) == BERGY_OK) {
            self->trouble = (bergy_error){0};
            continue;
        }
        bergy_error_prefix(&error, "maintenance");
        if (!bergy_text_equal(error.message, self->trouble.message))
            self->log(error.message);
        self->trouble = error;
    } while (rest(self, found ? 0 : POLL_MS));
    return NULL;
}

static void free_scheduler(bergy_scheduler *self)
{
    bergy_arena arena = self->arena;
    pthread_cond_destroy(&self->woken);
    pthread_mutex_destroy(&self->lock);
    bergy_arena_release(&arena);
}

bergy_status bergy_scheduler_start(bergy_scheduler **out, bergy_catalog *catalog,
                                   const char *server, void (*log)(const char *line),
                                   bergy_error *err)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_scheduler *self = BERGY_NEW(&arena, bergy_scheduler);
    *self = (bergy_scheduler){.arena = arena, .catalog = catalog, .server = server, .log = log};
    *out = NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->woken, NULL);
    int code = pthread_create(&self->thread, NULL, poll_schedules, self);
    if (code != 0) {
        free_scheduler(self);
        return bergy_fail(err, BERGY_IO, "cannot start the scheduler: %s", strerror(code));
    }
    *out = self;
    return BERGY_OK;
}

void bergy_scheduler_stop(bergy_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_stopping = true;
    pthread_cond_signal(&scheduler->woken);
    pthread_mutex_unlock(&scheduler->lock);
    pthread_join(scheduler->thread, NULL);
    free_scheduler(scheduler);
}
