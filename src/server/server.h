/* The HTTP server: starting it, and stopping it without cutting a request short. */
#ifndef BERGY_SERVER_SERVER_H
#define BERGY_SERVER_SERVER_H

#include "server/address.h"
#include "server/http.h"
#include "server/metrics/traffic.h"

#define BERGY_HTTP_BODY_SIZE_MAX ((size_t)16 << 20)
/** Of all requests in progress together. */
#define BERGY_HTTP_BODIES_SIZE_MAX ((size_t)256 << 20)
#define BERGY_HTTP_HEAD_SIZE_MAX ((size_t)32 << 10)
#define BERGY_HTTP_CONNECTIONS_MAX 1000
#define BERGY_HTTP_IDLE_S_MAX 60
/** For a request to arrive, and again for its answer to leave. A handler's time is not counted. */
#define BERGY_HTTP_TRANSFER_S_MAX 120
#define BERGY_HTTP_STOP_S_MAX 30
/** Long enough for a load balancer to notice that a server is draining. */
#define BERGY_HTTP_DRAIN_IDLE_S 5

typedef struct bergy_server bergy_server;

typedef struct bergy_route {
    const char *pattern; /* As bergy_request_match() takes it. NULL ends a list. */
    const bergy_api *api;
    bergy_traffic traffic; /* What its requests are counted as. */
} bergy_route;

/** The first that fits wins. Routes to one API share its state. */
extern const bergy_route bergy_routes[];

extern const bergy_api bergy_api_metrics;

/** What it points to must outlive the server. */
typedef struct bergy_server_options {
    bergy_service service;
    const bergy_route *routes;
    bergy_address address;
    const char *certificate; /* PEM text; or NULL for plain HTTP. */
    const char *key;
    bool allows_plain_http;  /* Beyond loopback. */
    bool has_public_metrics; /* They need no login. */
    /** Called by many threads. A line may hold any bytes that a client sent. */
    void (*log)(const char *line);
    /* Zero stands for the limit above. */
    size_t bodies_size_max;
    unsigned connections_max;
    unsigned idle_s_max;
    unsigned transfer_s_max;
} bergy_server_options;

/** On success it is answering requests, on threads that inherit the caller's signal mask. */
bergy_status bergy_server_start(bergy_server **out, const bergy_server_options *options,
                                bergy_error *err);

/** With the port that it was given, and no final slash. */
const char *bergy_server_url(const bergy_server *server);

/** Fail /health but go on serving, until no API has been busy for a while, or for `limit_s`. */
void bergy_server_drain(bergy_server *server, int64_t limit_s);

/** Refuse new requests, wait for those in progress, and free the server. */
void bergy_server_stop(bergy_server *server);

#endif
