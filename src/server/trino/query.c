#include "server/trino/query.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/system.h"
#include "base/wait.h"
#include "server/trino/encode.h"
#include "server/trino/run.h"

enum {
    POLL_US = 1000000,    /* How long a request waits for news, and a row for its page to fill. */
    WATCH_US = 50000,     /* How often a waiting worker looks whether its session was cancelled. */
    GRACE_US = 2000000,   /* See bergy_trino_query_stop(). */
    LINGER_US = 30000000, /* How long the last answer can be asked for again. */
    STACK_SIZE = 8 << 20, /* As a main thread's, for deep expressions. */
};

typedef struct page {
    bergy_arena arena;
    bergy_buffer text;
} page;

struct bergy_trino_query {
    bergy_arena arena; /* Which holds this too. */
    bergy_trino_job job;
    const char *secret;
    int64_t created_us;
    _Atomic(const char *) stop_cause; /* NULL, or the message of `stopped`. */
    bergy_error stopped;
    page pages[3];
    page *filling; /* The worker's, until it is done. */

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    pthread_t worker;
    bool has_worker;
    bool is_running;
    bool is_done;
    bool is_delivered;
    bergy_error failure;
    bergy_session *session;
    bool is_in_transaction;
    const char *columns; /* As JSON. */
    page *ready;
    page *answer;
    int64_t row_count;
    int64_t next_token;
    int64_t touched_us;
    int64_t interrupt_us;
};

static void clear_page(page *self)
{
    bergy_arena_release(&self->arena);
    self->text = (bergy_buffer){.arena = &self->arena};
}

static bergy_status read_request(bergy_trino_job *job, const bergy_request *request,
                                 bergy_error *err)
{
    bergy_bytes body = request->body;
    BERGY_TRY(bergy_trino_client_read(&job->client, job->arena, request, err));
    if (body.size > BERGY_TRINO_STATEMENT_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the statement has %zu bytes, and the limit is %zu",
                          body.size, BERGY_TRINO_STATEMENT_SIZE_MAX);
    if (body.size > 0 && memchr(body.data, 0, body.size))
        return bergy_fail(err, BERGY_INVALID, "the statement holds a zero byte");
    job->text = body.size > 0 ? bergy_text_slice(job->arena, body.data, body.size) : "";
    return BERGY_OK;
}

bergy_trino_query *bergy_trino_query_new(const bergy_request *request,
                                         struct bergy_trino_transactions *transactions)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_trino_query *self = BERGY_NEW(&arena, bergy_trino_query);
    self->arena = arena;
    self->job = (bergy_trino_job){
        .arena = &self->arena,
        .query = self,
        .service = request->service,
        .transactions = transactions,
        .update_count = -1,
    };
    self->job.id = bergy_random_uuid(&self->arena);
    self->job.caller = bergy_trino_caller(&self->arena, request);
    self->job.owner = bergy_trino_owner(&self->arena, request);
    self->secret = bergy_random_uuid(&self->arena);
    self->created_us = self->touched_us = bergy_clock_monotonic_us();
    for (size_t i = 0; i < BERGY_COUNT(self->pages); i++) {
        bergy_arena_init(&self->pages[i].arena);
        clear_page(&self->pages[i]);
    }
    self->filling = &self->pages[0];
    self->ready = &self->pages[1];
    self->answer = &self->pages[2];
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    bergy_error err;
    if (read_request(&self->job, request, &err) != BERGY_OK) {
        self->failure = err;
        self->is_done = true;
    }
    return self;
}

/* The lock is held. */
static void wait_for_change(bergy_trino_query *self, int64_t duration_us)
{
    bergy_wait_us(&self->changed, &self->lock, duration_us);
}

/* A session forgets an interruption when a statement starts, so this is repeated. */
static void interrupt(bergy_trino_query *self)
{
    if (self->stop_cause && self->session && bergy_clock_monotonic_us() >= self->interrupt_us)
        bergy_session_cancel(self->session);
}

static void stop(bergy_trino_query *self, const char *cause)
{
    if (self->stop_cause)
        return;
    bergy_error_set(&self->stopped, BERGY_CANCELLED, "%s", cause);
    self->stop_cause = self->stopped.message;
    /* Closing a result early must not fail its transaction, as an interruption would. */
    if (self->is_in_transaction && self->columns)
        self->interrupt_us = bergy_clock_monotonic_us() + GRACE_US;
    interrupt(self);
    if (!self->has_worker && !self->is_done) {
        bergy_error_set(&self->failure, BERGY_CANCELLED, "%s", cause);
        self->is_done = true;
    }
    pthread_cond_broadcast(&self->changed);
}

void bergy_trino_query_stop(bergy_trino_query *query, const char *cause)
{
    pthread_mutex_lock(&query->lock);
    stop(query, cause);
    pthread_mutex_unlock(&query->lock);
}

bool bergy_trino_query_is_stopping(bergy_trino_query *query)
{
    return query->stop_cause != NULL;
}

void bergy_trino_query_free(bergy_trino_query *query)
{
    pthread_mutex_lock(&query->lock);
    stop(query, "the server is stopping");
    while (!query->is_done) {
        interrupt(query);
        wait_for_change(query, WATCH_US);
    }
    pthread_mutex_unlock(&query->lock);
    if (query->has_worker)
        pthread_join(query->worker, NULL);
    pthread_cond_destroy(&query->changed);
    pthread_mutex_destroy(&query->lock);
    for (size_t i = 0; i < BERGY_COUNT(query->pages); i++)
        clear_page(&query->pages[i]);
    bergy_arena arena = query->arena;
    bergy_arena_release(&arena);
}

const char *bergy_trino_query_owner(const bergy_trino_query *query)
{
    return query->job.owner;
}

bool bergy_trino_query_matches(const bergy_trino_query *query, const char *id, const char *secret,
                               const char *owner)
{
    size_t size = strlen(query->secret);
    return bergy_text_equal(query->job.id, id) && bergy_text_equal(query->job.owner, owner) &&
           strlen(secret) == size && CRYPTO_memcmp(secret, query->secret, size) == 0;
}

void bergy_trino_query_touch(bergy_trino_query *query)
{
    pthread_mutex_lock(&query->lock);
    query->touched_us = bergy_clock_monotonic_us();
    pthread_mutex_unlock(&query->lock);
}

bool bergy_trino_query_tend(bergy_trino_query *query, bool needs_room)
{
    pthread_mutex_lock(&query->lock);
    int64_t now_us = bergy_clock_monotonic_us();
    int64_t idle_us = now_us - query->touched_us;
    if (!query->is_delivered && !query->stop_cause &&
        idle_us > query->job.client.timeout_ms * 1000) {
        stop(query, "the query was abandoned: its client stopped asking for results");
        query->touched_us = now_us;
        idle_us = 0;
    }
    interrupt(query);
    bool is_over = query->is_done && (query->is_delivered || query->stop_cause) &&
                   (needs_room || idle_us > LINGER_US);
    pthread_mutex_unlock(&query->lock);
    return is_over;
}

void bergy_trino_query_attach(bergy_trino_query *query, bergy_session *session)
{
    pthread_mutex_lock(&query->lock);
    query->session = session;
    query->is_running = true;
    query->is_in_transaction = session && bergy_session_in_transaction(session);
    pthread_mutex_unlock(&query->lock);
}

bergy_status bergy_trino_query_check(bergy_trino_query *query, bergy_error *err)
{
    const char *cause = query->stop_cause;
    return cause ? bergy_fail(err, BERGY_CANCELLED, "%s", cause) : BERGY_OK;
}

static bergy_status hand_over(bergy_trino_query *self, int64_t row_count, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    pthread_mutex_lock(&self->lock);
    while (self->ready->text.size > 0 && status == BERGY_OK) {
        wait_for_change(self, WATCH_US);
        status = bergy_trino_query_check(self, err);
        if (status == BERGY_OK && self->session && bergy_session_is_cancelled(self->session))
            status = bergy_fail(err, BERGY_CANCELLED, "the statement was cancelled");
    }
    if (status == BERGY_OK) {
        page *full = self->filling;
        self->filling = self->ready;
        self->ready = full;
        self->row_count = row_count;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

bergy_status bergy_trino_query_send(bergy_trino_query *query, bergy_rows *rows, bergy_error *err)
{
    bergy_arena *arena = &query->arena;
    const char *columns =
        bergy_json_text(arena, bergy_trino_columns(arena, bergy_rows_columns(rows)));
    pthread_mutex_lock(&query->lock);
    query->columns = columns;
    pthread_mutex_unlock(&query->lock);

    int64_t count = 0;
    int64_t due_us = 0;
    for (bool found;;) {
        BERGY_TRY(bergy_rows_next(&found, rows, err));
        if (!found)
            break;
        int64_t now_us = bergy_clock_monotonic_us();
        size_t size = query->filling->text.size;
        if (size >= BERGY_TRINO_PAGE_SIZE || (size > 0 && now_us > due_us))
            BERGY_TRY(hand_over(query, count, err));
        /* Not before the first row: a statement that has committed must say so. */
        if (count++ > 0)
            BERGY_TRY(bergy_trino_query_check(query, err));
        bergy_buffer *text = &query->filling->text;
        if (text->size > 0)
            bergy_buffer_put(text, ',');
        else
            due_us = bergy_clock_monotonic_us() + POLL_US;
        bergy_trino_print_row(text, rows);
    }
    pthread_mutex_lock(&query->lock);
    query->row_count = count;
    pthread_mutex_unlock(&query->lock);
    return BERGY_OK;
}

int64_t bergy_trino_query_row_count(bergy_trino_query *query)
{
    pthread_mutex_lock(&query->lock);
    int64_t count = query->row_count;
    pthread_mutex_unlock(&query->lock);
    return count;
}

static void *work(void *context)
{
    bergy_trino_query *self = context;
    bergy_error err;
    bergy_status status = bergy_trino_run(&self->job, &err);
    if (status == BERGY_CANCELLED)
        bergy_trino_query_check(self, &err);
    pthread_mutex_lock(&self->lock);
    if (status != BERGY_OK) {
        self->failure = err;
        clear_page(self->filling);
        clear_page(self->ready);
    }
    self->is_done = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void start(bergy_trino_query *self)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    self->has_worker = pthread_create(&self->worker, &attributes, work, self) == 0;
    pthread_attr_destroy(&attributes);
    if (!self->has_worker) {
        bergy_error_set(&self->failure, BERGY_LIMIT, "cannot start a thread for the query");
        self->is_done = true;
    }
}

static bergy_json *statistics(bergy_arena *arena, const bergy_trino_query *self)
{
    static const char *const unmeasured[] = {
        "totalSplits",     "queuedSplits",     "runningSplits",  "completedSplits",
        "cpuTimeMillis",   "wallTimeMillis",   "processedBytes", "physicalInputBytes",
        "peakMemoryBytes", "queuedTimeMillis", "spilledBytes",
    };
    bool is_queued = !self->is_running && !self->is_delivered;
    const char *state = is_queued ? "QUEUED" : "RUNNING";
    double progress = self->session ? bergy_session_progress(self->session) : -1;
    if (self->is_delivered) {
        state = self->failure.code == BERGY_OK ? "FINISHED" : "FAILED";
        progress = self->failure.code == BERGY_OK ? 1 : -1;
    }
    bergy_json *out = bergy_json_object(arena);
    bergy_json_set_string(out, "state", state);
    bergy_json_set_bool(out, "queued", is_queued);
    bergy_json_set_bool(out, "scheduled", !is_queued);
    if (progress >= 0 && progress <= 1)
        bergy_json_set(out, "progressPercentage", bergy_json_real(arena, 100 * progress));
    bergy_json_set_int(out, "nodes", 1);
    bergy_json_set_int(out, "elapsedTimeMillis",
                       (bergy_clock_monotonic_us() - self->created_us) / 1000);
    bergy_json_set_int(out, "processedRows", self->row_count);
    for (size_t i = 0; i < BERGY_COUNT(unmeasured); i++)
        bergy_json_set_int(out, unmeasured[i], 0);
    return out;
}

/* As the client reached us, perhaps through a proxy that ends TLS. */
static const char *base_url(const bergy_request *request)
{
    const char *host = bergy_request_header(request, "Host");
    bool is_secure = bergy_text_equal(bergy_request_header(request, "X-Forwarded-Proto"), "https");
    return bergy_text_format(request->arena, "%s://%s", is_secure ? "https" : request->scheme,
                             host ? host : "localhost");
}

static bergy_json *envelope(const bergy_trino_query *self, const bergy_request *request)
{
    bergy_arena *arena = request->arena;
    const bergy_trino_job *job = &self->job;
    const char *base = base_url(request);
    bergy_json *out = bergy_json_object(arena);
    bergy_json_set_string(out, "id", job->id);
    bergy_json_set_string(out, "infoUri", bergy_text_format(arena, "%s/ui/", base));
    bergy_json_set(out, "stats", statistics(arena, self));
    bergy_json_set_array(out, "warnings");
    if (!self->is_delivered) {
        bergy_json_set_string(out, "nextUri",
                              bergy_text_format(arena, "%s/v1/statement/%s/%s/%" PRId64, base,
                                                job->id, self->secret, self->next_token));
    } else if (self->failure.code != BERGY_OK) {
        bergy_json_set(out, "error", bergy_trino_error(arena, &self->failure));
    } else if (job->update_type) {
        bergy_json_set_string(out, "updateType", job->update_type);
        if (job->update_count >= 0)
            bergy_json_set_int(out, "updateCount", job->update_count);
    }
    return out;
}

static void make_answer(bergy_trino_query *self, const bergy_request *request)
{
    bool is_last = self->is_done && self->ready->text.size == 0;
    bergy_buffer *rows = is_last ? &self->filling->text : &self->ready->text;
    bergy_buffer *out = &self->answer->text;
    self->is_delivered = is_last;
    self->next_token++;
    if (is_last)
        clear_page(self->answer);
    out->size = 0;
    bergy_json_print(out, envelope(self, request));
    out->size--;
    /* JDBC tells a query from an update by the first answer that has columns. */
    if (self->columns && (is_last ? self->failure.code == BERGY_OK : rows->size > 0))
        bergy_buffer_printf(out, ",\"columns\":%s", self->columns);
    if (rows->size > 0) {
        bergy_buffer_print(out, ",\"data\":[");
        bergy_buffer_append(out, rows->data, rows->size);
        bergy_buffer_put(out, ']');
    }
    bergy_buffer_put(out, '}');
    rows->size = 0;
    if (is_last) {
        clear_page(self->filling);
        clear_page(self->ready);
    }
    pthread_cond_broadcast(&self->changed);
}

/* A repeated request may take the answer meanwhile. */
static void await_news(bergy_trino_query *self, int64_t token)
{
    if (!self->has_worker && !self->is_done)
        start(self);
    int64_t left_us = POLL_US;
    int64_t until_us = bergy_clock_monotonic_us() + left_us;
    while (left_us > 0 && token == self->next_token && !self->is_done &&
           self->ready->text.size == 0) {
        wait_for_change(self, left_us);
        left_us = until_us - bergy_clock_monotonic_us();
    }
}

bool bergy_trino_query_fetch(bergy_response *response, bergy_trino_query *query,
                             const bergy_request *request, int64_t token)
{
    pthread_mutex_lock(&query->lock);
    query->touched_us = bergy_clock_monotonic_us() + POLL_US;
    if (token > 0 && token == query->next_token)
        await_news(query, token);
    if (token == query->next_token && !query->is_delivered)
        make_answer(query, request);
    query->touched_us = bergy_clock_monotonic_us();
    bool has_answer = token == query->next_token - 1;
    if (has_answer) {
        const bergy_http_fields *changes = &query->job.changes;
        bergy_response_json(response, 200, NULL);
        bergy_buffer_append(&response->body, query->answer->text.data, query->answer->text.size);
        for (size_t i = 0; query->is_delivered && i < changes->count; i++)
            bergy_response_header(response, changes->items[i].name, changes->items[i].value);
    }
    pthread_mutex_unlock(&query->lock);
    return has_answer;
}
