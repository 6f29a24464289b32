/* An HTTP client that keeps its connections and tries again. Threads may share one. */
#ifndef BERGY_STORAGE_HTTP_H
#define BERGY_STORAGE_HTTP_H

#include "base/text.h"

typedef struct bergy_http_client bergy_http_client;

typedef struct bergy_http_header {
    const char *name;
    const char *value;
} bergy_http_header;

typedef BERGY_VECTOR(bergy_http_header) bergy_http_headers;

/** Zero picks the default. Strings are copied. */
typedef struct bergy_http_options {
    const char *ca_file; /* The certificates to trust. Default: the system's. */
    int attempts;        /* Default: 8. Pauses start near 50 ms, double, and stop at 5 s. */
    int stall_timeout_s; /* How long a transfer may make no progress. Default: 60. */
    bool is_direct;      /* Ignore the proxy that the environment names. */
} bergy_http_options;

typedef struct bergy_http_reply {
    int status;
    bergy_http_headers headers;
    bergy_bytes body; /* Followed by a zero byte. */
    /** An earlier attempt may have taken effect. Set also when sending fails. */
    bool is_in_doubt;
} bergy_http_reply;

typedef struct bergy_http_request bergy_http_request;

struct bergy_http_request {
    const char *method;
    const char *url; /* http or https, already escaped. Errors show it without user and query. */
    bergy_http_headers headers;
    bergy_bytes body;
    size_t reply_size_max; /* Past it, BERGY_LIMIT. Default: 2 GiB. */
    /** It must not take effect twice: try again only after a failed connection, or a 429. */
    bool is_once;
    /** Optional. Adds to a copy of the request before each attempt, as for a signature. */
    bergy_status (*prepare)(bergy_http_request *attempt, bergy_arena *scratch, bergy_error *err);
    /** Optional. Names more replies that are worth another attempt. */
    bool (*is_transient)(const bergy_http_reply *reply, void *context);
    void *context;
};

/** It lives as long as `arena`, and connects to nothing until used. */
bergy_http_client *bergy_http_client_new(bergy_arena *arena, bergy_http_options options);

/**
 * Any whole reply is a success, whatever its status. Redirects are not followed. Resets, stalls,
 * short bodies, 408, 429, 500, 502, 503 and 504 are tried again, and the last outcome is returned.
 * BERGY_IO if that was no whole reply; BERGY_INVALID for a header that holds a line break.
 */
bergy_status bergy_http_send(bergy_http_reply *out, bergy_http_client *client, bergy_arena *arena,
                             const bergy_http_request *request, bergy_error *err);

/** The first value of that name, in any case, or NULL. */
const char *bergy_http_header_get(const bergy_http_headers *headers, const char *name);

/** With %XX for each byte but letters, digits, `-._~` and those in `kept`. */
char *bergy_http_escape(bergy_arena *arena, const char *text, const char *kept);
/** Undo that; `+` is a space if `is_form`. A broken escape stays as it is. */
bergy_bytes bergy_http_unescape(bergy_arena *arena, bergy_bytes text, bool is_form);

#endif
