/*
 * One statement of a client: a worker thread fills pages of rows, and requests take them.
 *
 * The worker waits while a page is unread, so a query holds three at most: the one being filled,
 * the one that is ready, and the last answer, in case the client asks for it again.
 */
#ifndef BERGY_SERVER_TRINO_QUERY_H
#define BERGY_SERVER_TRINO_QUERY_H

#include "server/trino/client.h"

#define BERGY_TRINO_STATEMENT_SIZE_MAX ((size_t)1 << 20)
#define BERGY_TRINO_PAGE_SIZE ((size_t)500 << 10)

typedef struct bergy_trino_query bergy_trino_query;

/** What a query runs, and what it then tells the client. Once it starts, its worker owns this. */
typedef struct bergy_trino_job {
    bergy_arena *arena;
    bergy_trino_query *query;
    const bergy_service *service;
    struct bergy_trino_transactions *transactions;
    const char *id;
    const bergy_caller *caller; /* NULL for the nameless administrator. */
    const char *owner;          /* As bergy_trino_owner() gives it. */
    const char *text;
    bergy_trino_client client;

    bergy_http_fields changes; /* Headers that change the client's session. */
    const char *update_type;   /* NULL for a statement that gives rows. */
    int64_t update_count;      /* Negative if there is none. */
} bergy_trino_job;

/* For requests. All are thread-safe but the first two. */

/** It does not start until its first fetch, so a repeated POST never runs a statement twice. */
bergy_trino_query *bergy_trino_query_new(const bergy_request *request,
                                         struct bergy_trino_transactions *transactions);
/** Stops it, and waits for its worker. */
void bergy_trino_query_free(bergy_trino_query *query);

const char *bergy_trino_query_owner(const bergy_trino_query *query);
bool bergy_trino_query_matches(const bergy_trino_query *query, const char *id, const char *secret,
                               const char *owner);

/** Answer number `token`, within a second. The POST takes 0. False if it is not next or last. */
bool bergy_trino_query_fetch(bergy_response *response, bergy_trino_query *query,
                             const bergy_request *request, int64_t token);

/** The client is still there. */
void bergy_trino_query_touch(bergy_trino_query *query);

/** Ask it to stop; `cause` is copied. A statement that commits first still succeeds. */
void bergy_trino_query_stop(bergy_trino_query *query, const char *cause);
bool bergy_trino_query_is_stopping(bergy_trino_query *query);

/**
 * Call this often: it stops an abandoned query. True once the query may be freed. With
 * `needs_room`, that is as soon as it has given its last answer.
 */
bool bergy_trino_query_tend(bergy_trino_query *query, bool needs_room);

/* For the worker. */

/** The session to interrupt and to ask for progress; NULL before that is closed or put away. */
void bergy_trino_query_attach(bergy_trino_query *query, bergy_session *session);
/** BERGY_CANCELLED if it was asked to stop. */
bergy_status bergy_trino_query_check(bergy_trino_query *query, bergy_error *err);
/** Send all of the rows. It returns once only the last pages are left for the client to take. */
bergy_status bergy_trino_query_send(bergy_trino_query *query, bergy_rows *rows, bergy_error *err);
int64_t bergy_trino_query_row_count(bergy_trino_query *query);

#endif
