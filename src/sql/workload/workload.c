#include "sql/workload/workload.h"

#include <pthread.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "base/system.h"
#include "base/wait.h"
#include "sql/session_state.h"
#include "sql/workload/classes.h"

enum {
    WATCH_US = 50000, /* How often time limits, and the clients of queued queries, are checked. */
};

struct bergy_ticket {
    bergy_arena arena; /* Which holds this too. Guarded, like the rest, by the workload's lock. */
    bergy_workload *workload;
    TAILQ_ENTRY(bergy_ticket) link;
    bergy_applicant applicant;
    bergy_query_record record;
    const char *user_id;
    bergy_class_id class_id;
    bool holds_secret;
    bool is_queued;
    bool has_turn;
    int64_t deadline_us; /* Monotonic. */
    const char *stop_cause;
    bool is_overdue;
};

TAILQ_HEAD(ticket_list, bergy_ticket);

struct bergy_workload {
    bergy_classes classes;
    pthread_t watcher;

    pthread_mutex_t lock; /* Guards the rest. It is held around calls of an applicant's `stop`. */
    pthread_cond_t changed;
    bool is_closing;
    int32_t running[BERGY_CLASS_COUNT];
    int32_t queued[BERGY_CLASS_COUNT];
    struct ticket_list active; /* In order of arrival. */
    struct ticket_list history;
    size_t history_count;
};

static const bergy_class *class_of(const bergy_ticket *ticket)
{
    return &ticket->workload->classes.items[ticket->class_id];
}

static void wait_for_change(bergy_workload *self)
{
    bergy_wait_us(&self->changed, &self->lock, WATCH_US);
}

static void stop(bergy_ticket *ticket, const char *cause)
{
    ticket->stop_cause = cause;
    ticket->applicant.stop(ticket->applicant.context, cause);
}

static void stop_if_overdue(bergy_ticket *ticket, int64_t now_us)
{
    if (ticket->is_queued || ticket->stop_cause || now_us < ticket->deadline_us)
        return;
    const bergy_class *class = class_of(ticket);
    ticket->is_overdue = true;
    stop(ticket, bergy_text_format(&ticket->arena,
                                   "the query passed the time limit of workload class %s, %d s",
                                   class->name, class->time_limit_s));
}

static void *watch(void *context)
{
    bergy_workload *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_closing) {
        int64_t now_us = bergy_clock_monotonic_us();
        for (bergy_ticket *each = TAILQ_FIRST(&self->active); each; each = TAILQ_NEXT(each, link))
            stop_if_overdue(each, now_us);
        wait_for_change(self);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void forget_oldest(bergy_workload *self)
{
    bergy_ticket *oldest = TAILQ_FIRST(&self->history);
    TAILQ_REMOVE(&self->history, oldest, link);
    self->history_count--;
    bergy_arena arena = oldest->arena;
    bergy_arena_release(&arena);
}

static void close_workload(void *context)
{
    bergy_workload *self = context;
    pthread_mutex_lock(&self->lock);
    assert(TAILQ_EMPTY(&self->active));
    self->is_closing = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->watcher, NULL);
    while (self->history_count > 0)
        forget_oldest(self);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
}

bergy_status bergy_workload_open(bergy_workload **out, bergy_arena *arena,
                                 const bergy_json *settings, bergy_error *err)
{
    bergy_workload *self = BERGY_NEW(arena, bergy_workload);
    if (bergy_classes_read(&self->classes, arena, settings, err) != BERGY_OK)
        return bergy_wrap(err, "reading \"workloads\" of bergy.json");
    TAILQ_INIT(&self->active);
    TAILQ_INIT(&self->history);
    pthread_cond_init(&self->changed, NULL);
    pthread_mutex_init(&self->lock, NULL);
    if (pthread_create(&self->watcher, NULL, watch, self) != 0)
        return bergy_fail(err, BERGY_LIMIT, "cannot start the thread that times queries");
    bergy_arena_defer(arena, close_workload, self);
    *out = self;
    return BERGY_OK;
}

/* Even a misspelt statement may have one. */
static bool may_hold_secret(bergy_parser cursor)
{
    static const char *const words[] = {"PASSWORD", "SECRET", "IDENTIFIED", NULL};
    if (bergy_parser_at_query(&cursor))
        return false;
    for (; !bergy_parser_at_end(&cursor); cursor.at++)
        if (bergy_parser_peek_any(&cursor, words))
            return true;
    return false;
}

static const char *shown_text(bergy_ticket *ticket, const bergy_parser *statement)
{
    size_t count = ticket->holds_secret ? 1 : statement->count;
    if (ticket->holds_secret && bergy_parser_token(statement, 1).kind == BERGY_TOKEN_WORD)
        count++;
    bergy_token last = statement->tokens[count - 1];
    const char *text = statement->text + statement->tokens[0].offset;
    size_t size = last.offset + last.size - statement->tokens[0].offset;
    bool is_cut = ticket->holds_secret || size > BERGY_WORKLOAD_TEXT_SIZE_MAX;
    if (size > BERGY_WORKLOAD_TEXT_SIZE_MAX)
        for (size = BERGY_WORKLOAD_TEXT_SIZE_MAX; (text[size] & 0xC0) == 0x80;)
            size--;
    return bergy_text_format(&ticket->arena, "%.*s%s", (int)size, text, is_cut ? " ..." : "");
}

static bergy_ticket *new_ticket(bergy_workload *workload, const bergy_applicant *applicant)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_ticket *ticket = BERGY_NEW(&arena, bergy_ticket);
    *ticket = (bergy_ticket){.arena = arena, .workload = workload, .applicant = *applicant};
    const bergy_access *access = bergy_session_access(applicant->session);
    ticket->user_id = bergy_text_copy(&ticket->arena, bergy_access_user_id(access));
    ticket->holds_secret = may_hold_secret(*applicant->statement);
    /* A transaction keeps one engine, which must not start with the control class's limits. */
    bool is_control = !bergy_session_in_transaction(applicant->session) &&
                      bergy_class_is_control(applicant->statement);
    ticket->class_id = is_control
                           ? BERGY_CLASS_CONTROL
                           : bergy_classes_choose(&workload->classes, bergy_access_roles(access));
    ticket->record = (bergy_query_record){
        .id = bergy_text_copy(&ticket->arena, applicant->id),
        .user = bergy_text_copy(&ticket->arena, bergy_access_user(access)),
        .class_name = class_of(ticket)->name,
        .state = "queued",
        .text = shown_text(ticket, applicant->statement),
        .row_count = -1,
        .progress = -1,
    };
    return ticket;
}

static void start(bergy_ticket *ticket)
{
    ticket->record.state = "running";
    ticket->record.started_us = bergy_clock_now_us();
    ticket->deadline_us =
        bergy_clock_monotonic_us() + (int64_t)class_of(ticket)->time_limit_s * 1000000;
}

/* Turns are handed out here alone, so that a newcomer never passes one who waits. */
static void give_turns(bergy_workload *self, bergy_class_id id)
{
    for (bergy_ticket *each = TAILQ_FIRST(&self->active); each; each = TAILQ_NEXT(each, link)) {
        if (self->running[id] == self->classes.items[id].running_max)
            break;
        if (each->class_id != id || !each->is_queued)
            continue;
        each->is_queued = false;
        each->has_turn = true;
        self->queued[id]--;
        self->running[id]++;
        start(each);
        pthread_cond_broadcast(&self->changed);
    }
}

static bergy_status await_turn(bergy_ticket *ticket, bergy_error *err)
{
    bergy_workload *self = ticket->workload;
    const bergy_class *class = class_of(ticket);
    ticket->is_queued = true;
    self->queued[ticket->class_id]++;
    give_turns(self, ticket->class_id);
    bergy_status status = BERGY_OK;
    if (self->queued[ticket->class_id] > class->queued_max)
        status = bergy_fail(err, BERGY_LIMIT,
                            "workload class %s is full, with %d running and %d queued; try again "
                            "later",
                            class->name, class->running_max, class->queued_max);
    while (status == BERGY_OK && ticket->is_queued) {
        wait_for_change(self);
        status = ticket->applicant.check(ticket->applicant.context, err);
    }
    if (ticket->is_queued) {
        ticket->is_queued = false;
        ticket->deadline_us = INT64_MAX;
        self->queued[ticket->class_id]--;
    }
    return status;
}

/* On Linux a priority is a thread's own, and DuckDB's threads inherit it. */
static void lower_priority(int niceness)
{
#ifdef __linux__
    if (niceness > 0)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
#else
    (void)niceness;
#endif
}

bergy_status bergy_workload_enter(bergy_ticket **out, bergy_workload *workload,
                                  const bergy_applicant *applicant, bergy_error *err)
{
    bergy_session *session = applicant->session;
    bergy_ticket *ticket = new_ticket(workload, applicant);
    /* Refusing these would lose a transaction's work, or keep its memory taken. */
    bool ends_transaction = bergy_session_in_transaction(session) &&
                            bergy_sql_controls_transaction(applicant->statement);
    bergy_status status = BERGY_OK;
    *out = ticket;
    pthread_mutex_lock(&workload->lock);
    ticket->record.created_us = bergy_clock_now_us();
    TAILQ_INSERT_TAIL(&workload->active, ticket, link);
    if (ends_transaction)
        start(ticket);
    else
        status = await_turn(ticket, err);
    pthread_mutex_unlock(&workload->lock);
    BERGY_TRY(status);

    const bergy_class *class = class_of(ticket);
    session->workload = workload;
    bergy_engine_limit(session->engine, class->memory_mb, class->threads);
    lower_priority(class->niceness);
    return BERGY_OK;
}

static void record_failure(bergy_ticket *ticket, bergy_error *err)
{
    if (err->code == BERGY_CANCELLED && ticket->is_overdue)
        bergy_error_set(err, BERGY_LIMIT, "%s", ticket->stop_cause);
    else if (err->code == BERGY_CANCELLED)
        ticket->applicant.check(ticket->applicant.context, err);
    const char *message = ticket->holds_secret ? "not shown: it may quote a secret" : err->message;
    ticket->record.error = bergy_text_copy(&ticket->arena, message);
    if (err->code == BERGY_CANCELLED)
        ticket->record.state = ticket->stop_cause ? "killed" : "cancelled";
    else
        ticket->record.state = ticket->record.started_us ? "failed" : "refused";
}

bergy_status bergy_workload_leave(bergy_ticket *ticket, bergy_status status, int64_t row_count,
                                  bergy_error *err)
{
    bergy_workload *self = ticket->workload;
    pthread_mutex_lock(&self->lock);
    ticket->record.finished_us = bergy_clock_now_us();
    if (status == BERGY_OK) {
        ticket->record.state = "finished";
        ticket->record.row_count = row_count;
    } else {
        record_failure(ticket, err);
    }
    ticket->applicant = (bergy_applicant){0};
    TAILQ_REMOVE(&self->active, ticket, link);
    TAILQ_INSERT_TAIL(&self->history, ticket, link);
    if (ticket->has_turn) {
        self->running[ticket->class_id]--;
        give_turns(self, ticket->class_id);
    }
    if (++self->history_count > BERGY_WORKLOAD_HISTORY_MAX)
        forget_oldest(self);
    pthread_mutex_unlock(&self->lock);
    return status == BERGY_OK ? BERGY_OK : bergy_failure(err);
}

bergy_class_loads bergy_workload_loads(bergy_arena *arena, bergy_workload *workload)
{
    bergy_class_loads loads = {0};
    pthread_mutex_lock(&workload->lock);
    for (size_t id = 0; id < BERGY_CLASS_COUNT; id++) {
        bergy_class_load load = {workload->classes.items[id].name, (size_t)workload->running[id],
                                 (size_t)workload->queued[id]};
        BERGY_PUSH(arena, &loads, load);
    }
    pthread_mutex_unlock(&workload->lock);
    return loads;
}

static bool may_see(const bergy_access *access, const bergy_ticket *ticket)
{
    return bergy_access_is_administrator(access) ||
           bergy_text_equal(bergy_access_user_id(access), ticket->user_id);
}

static void copy_records(bergy_query_records *out, bergy_arena *arena,
                         const struct ticket_list *tickets, const bergy_access *access)
{
    for (const bergy_ticket *each = TAILQ_FIRST(tickets); each; each = TAILQ_NEXT(each, link)) {
        if (!may_see(access, each))
            continue;
        bergy_query_record copy = each->record;
        copy.id = bergy_text_copy(arena, copy.id);
        copy.user = bergy_text_copy(arena, copy.user);
        copy.text = bergy_text_copy(arena, copy.text);
        copy.error = bergy_text_copy(arena, copy.error);
        if (copy.started_us && !copy.finished_us)
            copy.progress = bergy_session_progress(each->applicant.session);
        BERGY_PUSH(arena, out, copy);
    }
}

bergy_query_records bergy_workload_list(bergy_arena *arena, bergy_workload *workload,
                                        const bergy_access *access)
{
    bergy_query_records records = {0};
    if (!workload)
        return records;
    pthread_mutex_lock(&workload->lock);
    copy_records(&records, arena, &workload->history, access);
    copy_records(&records, arena, &workload->active, access);
    pthread_mutex_unlock(&workload->lock);
    return records;
}

bergy_status bergy_workload_kill(bergy_workload *workload, const bergy_access *access,
                                 const char *id, const char *reason, bergy_error *err)
{
    if (!workload)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "only a server has queries to kill; send this statement to it");
    const char *user = bergy_access_user(access);
    pthread_mutex_lock(&workload->lock);
    bergy_ticket *found = TAILQ_FIRST(&workload->active);
    while (found && !(bergy_text_equal(found->record.id, id) && may_see(access, found)))
        found = TAILQ_NEXT(found, link);
    if (found && !found->stop_cause) {
        stop(found, bergy_text_format(&found->arena, "the query was killed by %s%s%s",
                                      user ? user : "the administrator", reason ? ": " : "",
                                      reason ? reason : ""));
        pthread_cond_broadcast(&workload->changed);
    }
    pthread_mutex_unlock(&workload->lock);
    if (!found)
        return bergy_fail(err, BERGY_NOT_FOUND, "no query \"%s\" is queued or running", id);
    return BERGY_OK;
}
