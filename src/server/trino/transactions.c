#include "server/trino/transactions.h"

#include <pthread.h>

#include "base/system.h"

typedef struct slot {
    bergy_session *session; /* NULL if the slot is free. */
    bergy_arena arena;
    const char *id;
    const char *owner;
    const char *ref;
    bergy_trino_query *holder;
    int64_t expires_us;
} slot;

struct bergy_trino_transactions {
    pthread_mutex_t lock; /* Taken before a query's. */
    pthread_cond_t returned;
    slot slots[BERGY_TRINO_TRANSACTIONS_MAX];
};

/* The caller closes the session, outside the lock: a rollback deletes files. */
static bergy_session *vacate(slot *self)
{
    bergy_session *session = self->session;
    if (session)
        bergy_arena_release(&self->arena);
    *self = (slot){0};
    return session;
}

static void free_transactions(void *context)
{
    bergy_trino_transactions *self = context;
    for (size_t i = 0; i < BERGY_COUNT(self->slots); i++)
        bergy_session_close(vacate(&self->slots[i]));
    pthread_cond_destroy(&self->returned);
    pthread_mutex_destroy(&self->lock);
}

bergy_trino_transactions *bergy_trino_transactions_new(bergy_arena *arena)
{
    bergy_trino_transactions *self = BERGY_NEW(arena, bergy_trino_transactions);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->returned, NULL);
    bergy_arena_defer(arena, free_transactions, self);
    return self;
}

/* A NULL `id` finds a free slot. */
static slot *find(bergy_trino_transactions *self, const char *id)
{
    for (size_t i = 0; i < BERGY_COUNT(self->slots); i++)
        if (bergy_text_equal(self->slots[i].id, id))
            return &self->slots[i];
    return NULL;
}

static bool is_within_share(const bergy_trino_transactions *self, const bergy_trino_job *job)
{
    size_t held = 0;
    size_t vacant = 0;
    for (size_t i = 0; i < BERGY_COUNT(self->slots); i++) {
        held += bergy_text_equal(self->slots[i].owner, job->owner);
        vacant += !self->slots[i].session;
    }
    return bergy_trino_may_take(job->caller != NULL, held, vacant);
}

static int64_t expiry_us(const bergy_trino_job *job)
{
    return bergy_clock_monotonic_us() + job->client.timeout_ms * 1000;
}

bergy_status bergy_trino_transaction_add(const char **id, const bergy_trino_job *job,
                                         bergy_session *session, bergy_error *err)
{
    bergy_trino_transactions *self = job->transactions;
    *id = bergy_random_uuid(job->arena);
    pthread_mutex_lock(&self->lock);
    slot *vacant = is_within_share(self, job) ? find(self, NULL) : NULL;
    if (vacant) {
        bergy_arena_init(&vacant->arena);
        vacant->session = session;
        vacant->id = bergy_text_copy(&vacant->arena, *id);
        vacant->owner = bergy_text_copy(&vacant->arena, job->owner);
        vacant->ref = bergy_text_copy(&vacant->arena, job->client.ref);
        vacant->expires_us = expiry_us(job);
    }
    pthread_mutex_unlock(&self->lock);
    if (!vacant)
        return bergy_fail(err, BERGY_LIMIT,
                          "too many transactions are open: the server has room for %d, and a user "
                          "for half of those that others leave",
                          BERGY_TRINO_TRANSACTIONS_MAX);
    return BERGY_OK;
}

static bergy_status take(bergy_session **out, const bergy_trino_job *job, bool ends_it,
                         bergy_error *err)
{
    bergy_trino_transactions *self = job->transactions;
    for (;;) {
        slot *found = find(self, job->client.transaction_id);
        if (!found || !bergy_text_equal(found->owner, job->owner))
            return bergy_fail(err, BERGY_NOT_FOUND,
                              "the transaction is not open: it has ended, or was rolled back "
                              "after its client fell silent or the server stopped");
        if (!ends_it && !bergy_text_equal(found->ref, job->client.ref))
            return bergy_fail(err, BERGY_INVALID, "the ref cannot change inside a transaction");
        if (!found->holder) {
            found->holder = job->query;
            *out = found->session;
            return BERGY_OK;
        }
        if (ends_it)
            bergy_trino_query_stop(found->holder, "the query's transaction has ended");
        if (!bergy_trino_query_is_stopping(found->holder))
            return bergy_fail(err, BERGY_INVALID,
                              "another statement of this transaction is still running; read all "
                              "of its rows, or close it");
        pthread_cond_wait(&self->returned, &self->lock);
    }
}

bergy_status bergy_trino_transaction_take(bergy_session **out, const bergy_trino_job *job,
                                          bool ends_it, bergy_error *err)
{
    pthread_mutex_lock(&job->transactions->lock);
    bergy_status status = take(out, job, ends_it, err);
    pthread_mutex_unlock(&job->transactions->lock);
    return status;
}

void bergy_trino_transaction_return(const bergy_trino_job *job)
{
    bergy_trino_transactions *self = job->transactions;
    pthread_mutex_lock(&self->lock);
    slot *held = find(self, job->client.transaction_id);
    assert(held && held->holder == job->query);
    held->holder = NULL;
    held->expires_us = expiry_us(job);
    bergy_session *ended = bergy_session_in_transaction(held->session) ? NULL : vacate(held);
    pthread_cond_broadcast(&self->returned);
    pthread_mutex_unlock(&self->lock);
    bergy_session_close(ended);
}

bool bergy_trino_transactions_are_open(bergy_trino_transactions *self)
{
    bool is_open = false;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < BERGY_COUNT(self->slots); i++)
        is_open |= self->slots[i].session != NULL;
    pthread_mutex_unlock(&self->lock);
    return is_open;
}

void bergy_trino_transactions_reap(bergy_trino_transactions *self)
{
    int64_t now_us = bergy_clock_monotonic_us();
    for (size_t i = 0; i < BERGY_COUNT(self->slots); i++) {
        slot *each = &self->slots[i];
        pthread_mutex_lock(&self->lock);
        bergy_session *expired = !each->holder && each->expires_us < now_us ? vacate(each) : NULL;
        pthread_mutex_unlock(&self->lock);
        bergy_session_close(expired);
    }
}
