/* The routes of Trino's client protocol, the queries that they find, and the thread that reaps. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/system.h"
#include "server/trino/transactions.h"

enum {
    QUERIES_MAX = 1000,
    REAP_US = 50000,
};

typedef struct entry {
    bergy_trino_query *query; /* NULL if the entry is free. */
    int requests;             /* That are using it. */
} entry;

typedef struct registry {
    bergy_trino_transactions *transactions;
    pthread_t reaper;
    atomic_bool is_closing;
    pthread_mutex_t lock; /* Guards the entries, and is taken before a query's. */
    entry entries[QUERIES_MAX];
} registry;

/* The lock is held. A query that is over has no work left to wait for. */
static void tend(entry *self, bool needs_room)
{
    if (self->query && bergy_trino_query_tend(self->query, needs_room) && self->requests == 0) {
        bergy_trino_query_free(self->query);
        self->query = NULL;
    }
}

static void *reap(void *context)
{
    registry *self = context;
    while (!self->is_closing) {
        bergy_clock_sleep_us(REAP_US);
        pthread_mutex_lock(&self->lock);
        for (size_t i = 0; i < QUERIES_MAX; i++)
            tend(&self->entries[i], false);
        pthread_mutex_unlock(&self->lock);
        bergy_trino_transactions_reap(self->transactions);
    }
    return NULL;
}

/* No request is left. The reaper runs to the end, since one query may be waiting for another. */
static void close_registry(void *context)
{
    registry *self = context;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < QUERIES_MAX; i++)
        if (self->entries[i].query)
            bergy_trino_query_stop(self->entries[i].query, "the server is stopping");
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < QUERIES_MAX; i++) {
        pthread_mutex_lock(&self->lock);
        bergy_trino_query *query = self->entries[i].query;
        self->entries[i].query = NULL;
        pthread_mutex_unlock(&self->lock);
        if (query)
            bergy_trino_query_free(query);
    }
    self->is_closing = true;
    pthread_join(self->reaper, NULL);
    pthread_mutex_destroy(&self->lock);
}

static bergy_status open_registry(void **state, bergy_arena *arena, const bergy_service *service,
                                  bergy_error *err)
{
    (void)service;
    registry *self = BERGY_NEW(arena, registry);
    self->transactions = bergy_trino_transactions_new(arena);
    pthread_mutex_init(&self->lock, NULL);
    if (pthread_create(&self->reaper, NULL, reap, self) != 0)
        return bergy_fail(err, BERGY_IO, "cannot start the thread that reaps queries");
    bergy_arena_defer(arena, close_registry, self);
    *state = self;
    return BERGY_OK;
}

/* The lock is held. Old answers give way only when nothing is free. */
static entry *find_room(registry *self)
{
    for (size_t i = 0; i < (size_t)2 * QUERIES_MAX; i++) {
        entry *each = &self->entries[i % QUERIES_MAX];
        if (i >= QUERIES_MAX)
            tend(each, true);
        if (!each->query)
            return each;
    }
    return NULL;
}

/* The lock is held. A query that is over gives way to any other, so it counts as free. */
static bool is_within_share(const registry *self, const bergy_request *request)
{
    const char *owner = bergy_trino_owner(request->arena, request);
    size_t held = 0;
    size_t vacant = 0;
    for (size_t i = 0; i < QUERIES_MAX; i++) {
        bergy_trino_query *query = self->entries[i].query;
        if (!query || bergy_trino_query_tend(query, true))
            vacant++;
        else
            held += bergy_text_equal(bergy_trino_query_owner(query), owner);
    }
    return bergy_trino_may_take(request->caller.user != NULL, held, vacant);
}

static void submit(bergy_response *response, const bergy_request *request, registry *self)
{
    bergy_trino_query *query = bergy_trino_query_new(request, self->transactions);
    bergy_trino_query_fetch(response, query, request, 0);
    pthread_mutex_lock(&self->lock);
    entry *room = is_within_share(self, request) ? find_room(self) : NULL;
    if (room)
        room->query = query;
    pthread_mutex_unlock(&self->lock);
    if (room)
        return;
    bergy_trino_query_free(query);
    bergy_response_header(response, "Retry-After", "1");
    bergy_response_error(response, 503, "ServiceUnavailableException",
                         "the server, or this user, has too many open queries");
}

static entry *hold(registry *self, const bergy_request *request)
{
    const char *const *captures = request->captures.items;
    const char *owner = bergy_trino_owner(request->arena, request);
    entry *found = NULL;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < QUERIES_MAX && !found; i++) {
        entry *each = &self->entries[i];
        if (each->query && bergy_trino_query_matches(each->query, captures[0], captures[1], owner))
            found = each;
    }
    if (found)
        found->requests++;
    pthread_mutex_unlock(&self->lock);
    return found;
}

static void refuse_method(bergy_response *response, const char *allowed)
{
    bergy_response_header(response, "Allow", allowed);
    bergy_response_error(response, 405, "MethodNotAllowedException",
                         "this path does not take that method");
}

static void follow(bergy_response *response, const bergy_request *request, bergy_trino_query *query)
{
    int64_t token;
    if (bergy_text_equal(request->method, "DELETE")) {
        bergy_trino_query_stop(query, "the query was cancelled by its client");
        response->status = 204;
    } else if (bergy_text_equal(request->method, "HEAD")) {
        bergy_trino_query_touch(query);
    } else if (!bergy_text_equal(request->method, "GET")) {
        refuse_method(response, "GET, HEAD, DELETE");
    } else if (!bergy_text_to_int64(&token, request->captures.items[2]) ||
               !bergy_trino_query_fetch(response, query, request, token)) {
        bergy_response_error(response, 410, "GoneException",
                             "a query keeps only its last answer and gives only its next");
    }
}

static void handle(bergy_response *response, bergy_request *request, void *state)
{
    registry *self = state;
    if (bergy_request_match(request, 0, "v1/statement")) {
        /* HEAD is how JDBC validates a connection. */
        if (bergy_text_equal(request->method, "POST"))
            submit(response, request, self);
        else if (!bergy_text_equal(request->method, "HEAD"))
            refuse_method(response, "POST, HEAD");
        return;
    }
    entry *held =
        bergy_request_match(request, 0, "v1/statement/*/*/*") ? hold(self, request) : NULL;
    if (!held) {
        bergy_response_error(response, 404, "NotFoundException",
                             "there is no such query; it may have been abandoned");
        return;
    }
    follow(response, request, held->query);
    pthread_mutex_lock(&self->lock);
    held->requests--;
    pthread_mutex_unlock(&self->lock);
}

static bool is_busy(void *state)
{
    registry *self = state;
    bool has_query = false;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < QUERIES_MAX && !has_query; i++)
        has_query = self->entries[i].query && !bergy_trino_query_tend(self->entries[i].query, true);
    pthread_mutex_unlock(&self->lock);
    return has_query || bergy_trino_transactions_are_open(self->transactions);
}

const bergy_api bergy_api_trino = {open_registry, handle, .is_busy = is_busy};
