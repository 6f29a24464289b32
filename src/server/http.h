/*
 * What an API sees of HTTP: a request, a response to fill, and a router.
 *
 * Each connection has its own thread, so a handler may block. Handlers run at the same time.
 */
#ifndef BERGY_SERVER_HTTP_H
#define BERGY_SERVER_HTTP_H

#include "base/json.h"
#include "base/text.h"
#include "catalog/access/access.h"
#include "catalog/catalog.h"

/** What all requests share. It outlives them, and nothing in it changes. */
typedef struct bergy_service {
    bergy_catalog *catalog;
    /* The folders that the configuration allows beside the warehouse, already resolved. */
    bergy_strings allowed_locations;
    struct bergy_authenticator *authenticator; /* If NULL, nobody is asked to log in. */
    struct bergy_workload *workload;           /* Which every SQL statement enters. */
} bergy_service;

typedef struct bergy_http_caller {
    const char *address; /* The peer's, in digits. */
    const char *user;    /* NULL for the administrator of a lake that has no logins. */
    bergy_strings roles; /* These two are as in bergy_caller. */
    bool is_external;
} bergy_http_caller;

typedef struct bergy_http_field {
    const char *name;
    const char *value;
} bergy_http_field;

typedef BERGY_VECTOR(bergy_http_field) bergy_http_fields;

/** The path and the query are decoded, `+` as a space, and are UTF-8 without zero bytes. */
typedef struct bergy_request {
    bergy_arena *arena; /* Lives until the response has been sent. */
    const bergy_service *service;
    bergy_http_caller caller;
    const char *scheme; /* "http" or "https". */
    const char *method;
    const char *target;     /* The path and the query, as they were sent. */
    bergy_strings segments; /* The path, split at slashes before it was decoded. */
    bergy_strings captures; /* What each `*` of the route matched. */
    bergy_http_fields query;
    bergy_http_fields headers;
    bergy_bytes body; /* Whole, inflated, and within the server's limit. */
    bool is_draining; /* The server will stop once its clients have finished. */
} bergy_request;

/** Who has been authenticated, in the request's arena. NULL for the nameless administrator. */
const bergy_caller *bergy_request_caller(const bergy_request *request, const char *origin);

/** The name's case is ignored. NULL if it is absent. */
const char *bergy_request_header(const bergy_request *request, const char *name);
/** NULL if it is absent; empty if it has no value. */
const char *bergy_request_query(const bergy_request *request, const char *name);
/** BERGY_INVALID unless the body is a JSON object. */
bergy_status bergy_request_json(bergy_json **out, const bergy_request *request, bergy_error *err);

/** One part of a URL, decoded as the request's were. BERGY_INVALID if it is malformed. */
bergy_status bergy_url_decode(const char **out, bergy_arena *arena, const char *text, size_t size,
                              bergy_error *err);

/** Append more of a body to `out`, or nothing at its end. A failure breaks the connection. */
typedef bergy_status bergy_body_source(bergy_buffer *out, void *context, bergy_error *err);

/** It starts as an empty 200. The server compresses `body`, and leaves it out for HEAD. */
typedef struct bergy_response {
    int status;
    const char *content_type;
    bergy_http_fields headers;
    bergy_buffer body;         /* In the request's arena. */
    bergy_body_source *source; /* If set, streams the body instead. */
    void *source_context;
    const char *note; /* For the log line, or NULL. */
} bergy_response;

/** Both are copied. */
void bergy_response_header(bergy_response *response, const char *name, const char *value);
/** These two replace the body. A NULL `value` leaves it empty, for you to print JSON into. */
void bergy_response_json(bergy_response *response, int status, const bergy_json *value);
/** In the shape of Iceberg's errors. `type` is such as "NoSuchTableException". */
void bergy_response_error(bergy_response *response, int status, const char *type,
                          const char *message);

/**
 * Whether the path, from segment `first` to its end, fits `pattern`. In a pattern, slashes part the
 * segments, `*` is any one that is not empty, and a final `**` is any number. A match sets
 * `request->captures`.
 */
bool bergy_request_match(bergy_request *request, size_t first, const char *pattern);

typedef struct bergy_api {
    /** Optional. Makes the state that `handle` is given; `arena` lives as long as the server. */
    bergy_status (*open)(void **state, bergy_arena *arena, const bergy_service *service,
                         bergy_error *err);
    void (*handle)(bergy_response *response, bergy_request *request, void *state);
    bool is_public; /* Nobody is authenticated for it, so `request->caller` has only an address. */
    /** Optional. Whether it holds work that a client will come back for. Thread-safe. */
    bool (*is_busy)(void *state);
} bergy_api;

/* server/routes.c gives each of these its paths. */
extern const bergy_api bergy_api_console;
extern const bergy_api bergy_api_health;
extern const bergy_api bergy_api_nessie;
extern const bergy_api bergy_api_oauth;
extern const bergy_api bergy_api_rest;
extern const bergy_api bergy_api_trino;
extern const bergy_api bergy_api_trino_rules;

#endif
