/* The session that a Trino client keeps, and sends in headers with each statement. */
#ifndef BERGY_SERVER_TRINO_CLIENT_H
#define BERGY_SERVER_TRINO_CLIENT_H

#include "server/http.h"
#include "sql/session.h"

/** How long a query or a transaction waits for its client. */
#define BERGY_TRINO_CLIENT_TIMEOUT_MS_MAX 300000

#define BERGY_TRINO_REF "ref"
#define BERGY_TRINO_TIMEOUT "client_timeout_ms"

/** What the client did not send is NULL. */
typedef struct bergy_trino_client {
    const char *catalog;
    const char *schema;
    const char *time_zone;
    const char *ref;
    const char *transaction_id;
    bool knows_transactions;
    int64_t timeout_ms;
    bergy_http_fields settings;
    bergy_http_fields prepared; /* Statements by name. */
} bergy_trino_client;

/** Everything is copied. */
bergy_status bergy_trino_client_read(bergy_trino_client *out, bergy_arena *arena,
                                     const bergy_request *request, bergy_error *err);

/** Equal for two requests only if they come from one user with the same roles from a provider. */
const char *bergy_trino_owner(bergy_arena *arena, const bergy_request *request);

/**
 * Whether a caller who has `held` of the server's places may take one of the `vacant` ones. A user
 * must leave as many as they hold, so a few cannot shut the rest out. Without logins there is no
 * rest.
 */
bool bergy_trino_may_take(bool has_login, size_t held, size_t vacant);
/** A copy of the request's caller, or NULL. */
const bergy_caller *bergy_trino_caller(bergy_arena *arena, const bergy_request *request);

bergy_status bergy_trino_timeout_parse(int64_t *out_ms, const char *text, bergy_error *err);

/** Give a session the client's catalog, schema, time zone and settings, but not its ref. */
bergy_status bergy_trino_client_apply(bergy_session *session, bergy_arena *arena,
                                      const bergy_trino_client *client, const char *catalog,
                                      bergy_error *err);

/** As a name or a value stands in a header's `name=value`. */
const char *bergy_trino_escape(bergy_arena *arena, const char *text);

#endif
