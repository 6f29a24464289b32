/* A connection to an Iceberg REST catalog. Threads may share one. */
#ifndef BERGY_CATALOG_CLIENT_CLIENT_H
#define BERGY_CATALOG_CLIENT_CLIENT_H

#include "base/json.h"
#include "catalog/name.h"
#include "storage/http.h"

/* Routes, as a catalog's list of endpoints spells them after the prefix. */
#define BERGY_ROUTE_NAMESPACE "namespaces/{namespace}"
#define BERGY_ROUTE_TABLES BERGY_ROUTE_NAMESPACE "/tables"
#define BERGY_ROUTE_TABLE BERGY_ROUTE_TABLES "/{table}"
#define BERGY_ROUTE_VIEWS BERGY_ROUTE_NAMESPACE "/views"
#define BERGY_ROUTE_VIEW BERGY_ROUTE_VIEWS "/{view}"

typedef struct bergy_client bergy_client;

typedef struct bergy_client_request {
    const char *method;
    const char *route;
    bergy_name name;   /* Fills the route's braces. */
    const char *query; /* Escaped, or NULL. */
    const bergy_json *body;
    bool changes; /* It must not take effect twice. */
} bergy_client_request;

bool bergy_client_is_url(const char *text);

/** `settings` is an object of strings, or NULL. BERGY_INVALID for a key that is unknown. */
bergy_status bergy_client_check_settings(const bergy_json *settings, bergy_error *err);

/** Sign in, and fetch the configuration. `warehouse` and `settings` may be NULL. */
bergy_status bergy_client_open(bergy_client **out, bergy_arena *arena, const char *url,
                               const char *warehouse, const bergy_json *settings, bergy_error *err);

/** What the catalog's configuration has under "defaults" or "overrides", or NULL. */
const bergy_json *bergy_client_config(const bergy_client *client, const char *part);
bool bergy_client_offers(const bergy_client *client, const char *method, const char *route);
/** A namespace as a path or a query holds it. */
const char *bergy_client_namespace(const bergy_client *client, bergy_arena *arena, bergy_name name);

/**
 * `*out` is the reply's JSON, or NULL if it has none. A refusal fails with the catalog's message:
 * 404 as BERGY_NOT_FOUND, and 409 as BERGY_CONFLICT. BERGY_UNSUPPORTED for a route that is not
 * offered; BERGY_COMMIT_UNKNOWN if a change may have been made.
 */
bergy_status bergy_client_send(const bergy_json **out, bergy_client *client, bergy_arena *arena,
                               const bergy_client_request *request, bergy_error *err);

#endif
