#include "server/rest/routes.h"

#include <string.h>

#include "server/rest/handlers.h"
#include "server/rest/idempotency.h"
#include "server/rest/planning.h"
#include "server/rest/signing.h"
#include "storage/location.h"
#include "storage/s3/config.h"

#define NAMESPACE "namespaces/{namespace}"
#define TABLE NAMESPACE "/tables/{table}"
#define VIEW NAMESPACE "/views/{view}"

static bergy_rest_handler answer_config;

static const bergy_rest_route routes[] = {
    {"GET", "config", 0, NULL, answer_config},

    {"GET", "namespaces", 0, NULL, bergy_rest_list_namespaces},
    {"POST", "namespaces", 0, bergy_rest_create_namespace, bergy_rest_load_namespace},
    {"GET", NAMESPACE, BERGY_OBJECT_NAMESPACE, NULL, bergy_rest_load_namespace},
    {"HEAD", NAMESPACE, BERGY_OBJECT_NAMESPACE},
    {"DELETE", NAMESPACE, BERGY_OBJECT_NAMESPACE, bergy_rest_drop},
    {"POST", NAMESPACE "/properties", BERGY_OBJECT_NAMESPACE, bergy_rest_change_namespace,
     bergy_rest_answer_result},

    {"GET", NAMESPACE "/tables", BERGY_OBJECT_NAMESPACE, NULL, bergy_rest_list_tables},
    {"POST", NAMESPACE "/tables", BERGY_OBJECT_NAMESPACE, bergy_rest_create_table,
     bergy_rest_answer_table},
    {"POST", NAMESPACE "/register", BERGY_OBJECT_NAMESPACE, bergy_rest_register_table,
     bergy_rest_answer_table},
    {"GET", TABLE, BERGY_OBJECT_TABLE, NULL, bergy_rest_load_table},
    {"HEAD", TABLE, BERGY_OBJECT_TABLE, .is_open = true},
    /* No subject, since it may create the table. */
    {"POST", TABLE, 0, bergy_rest_commit_table, bergy_rest_answer_table},
    {"DELETE", TABLE, BERGY_OBJECT_TABLE, bergy_rest_drop, .is_open = true},
    {"POST", TABLE "/unregister", BERGY_OBJECT_TABLE, bergy_rest_unregister_table,
     bergy_rest_answer_unregistered},
    {"POST", TABLE "/metrics", BERGY_OBJECT_TABLE, NULL, bergy_rest_report_metrics},
    {"POST", TABLE "/plan", BERGY_OBJECT_TABLE, NULL, bergy_rest_plan_scan},
    {"GET", TABLE "/plan/{plan-id}", BERGY_OBJECT_TABLE, NULL, bergy_rest_fetch_plan},
    {"DELETE", TABLE "/plan/{plan-id}", BERGY_OBJECT_TABLE, NULL, bergy_rest_cancel_plan},
    {"POST", TABLE "/tasks", BERGY_OBJECT_TABLE, NULL, bergy_rest_fetch_tasks},
    /* No subject, since the table may only be staged. */
    {"POST", TABLE "/sign", 0, NULL, bergy_rest_sign},
    {"POST", "tables/rename", 0, bergy_rest_rename_table},
    {"POST", "transactions/commit", 0, bergy_rest_commit_transaction},

    {"GET", NAMESPACE "/views", BERGY_OBJECT_NAMESPACE, NULL, bergy_rest_list_views},
    {"POST", NAMESPACE "/views", BERGY_OBJECT_NAMESPACE, bergy_rest_create_view,
     bergy_rest_load_view},
    {"POST", NAMESPACE "/register-view", BERGY_OBJECT_NAMESPACE, bergy_rest_register_view,
     bergy_rest_load_view},
    {"GET", VIEW, BERGY_OBJECT_VIEW, NULL, bergy_rest_load_view},
    {"HEAD", VIEW, BERGY_OBJECT_VIEW},
    {"POST", VIEW, BERGY_OBJECT_VIEW, bergy_rest_commit_view, bergy_rest_load_view},
    {"DELETE", VIEW, BERGY_OBJECT_VIEW, bergy_rest_drop},
    {"POST", "views/rename", 0, bergy_rest_rename_view},
};

struct bergy_rest_router {
    const char *patterns[BERGY_COUNT(routes)];
};

static const char *pattern_of(bergy_arena *arena, const char *path)
{
    bergy_buffer pattern = {.arena = arena};
    for (; *path; path++) {
        bergy_buffer_put(&pattern, *path == '{' ? '*' : (uint8_t)*path);
        if (*path == '{')
            path += strcspn(path, "}");
    }
    return bergy_buffer_text(&pattern);
}

bergy_rest_router *bergy_rest_router_new(bergy_arena *arena)
{
    bergy_rest_router *router = BERGY_NEW(arena, bergy_rest_router);
    for (size_t i = 0; i < BERGY_COUNT(routes); i++)
        router->patterns[i] = pattern_of(arena, routes[i].path);
    return router;
}

/* The number of segments up to "v1", or 0 if the path has none in its place. */
static size_t read_prefix(bergy_rest_call *call)
{
    bergy_request *request = call->request;
    if (bergy_request_match(request, 0, "iceberg/*/v1/**")) {
        call->ref = request->segments.items[1];
        return 3;
    }
    if (bergy_request_match(request, 0, "iceberg/v1/**"))
        return 2;
    return bergy_request_match(request, 0, "v1/**") ? 1 : 0;
}

bergy_status bergy_rest_find_route(bergy_rest_call *call, const bergy_rest_router *router,
                                   bergy_error *err)
{
    bergy_request *request = call->request;
    bergy_strings methods = {0};
    size_t first = read_prefix(call);
    for (size_t i = 0; first > 0 && i < BERGY_COUNT(routes); i++) {
        if (!bergy_request_match(request, first, router->patterns[i]))
            continue;
        if (bergy_text_equal(request->method, routes[i].method)) {
            call->route = &routes[i];
            return BERGY_OK;
        }
        BERGY_PUSH(call->arena, &methods, routes[i].method);
    }
    if (methods.count == 0)
        return bergy_rest_refuse(call, 404, "NotFoundException", err,
                                 "the catalog has no route \"%s\"", request->target);
    const char *allowed = bergy_text_join(call->arena, methods.items, methods.count, ", ");
    bergy_response_header(call->response, "Allow", allowed);
    return bergy_rest_refuse(call, 405, "MethodNotAllowedException", err, "\"%s\" takes only %s",
                             request->target, allowed);
}

static bool names_catalog(const bergy_rest_call *call, const char *warehouse)
{
    const bergy_catalog *catalog = call->request->service->catalog;
    const char *resolved;
    bergy_error ignored;
    return bergy_text_equal(warehouse, bergy_catalog_name(catalog)) ||
           (bergy_location_resolve(&resolved, call->arena, warehouse, &ignored) == BERGY_OK &&
            bergy_text_equal(resolved, bergy_catalog_warehouse(catalog)));
}

/* As defaults, since a client may know a better way to the store. */
static bergy_status describe_storage(bergy_json *defaults, bergy_rest_call *call, bergy_error *err)
{
    const bergy_catalog *catalog = call->request->service->catalog;
    bergy_strings allowed = bergy_catalog_allowed_locations(catalog);
    bool uses_s3 = bergy_location_scheme(bergy_catalog_warehouse(catalog)) == BERGY_SCHEME_S3;
    for (size_t i = 0; i < allowed.count; i++)
        uses_s3 |= bergy_location_scheme(allowed.items[i]) == BERGY_SCHEME_S3;
    if (!uses_s3)
        return BERGY_OK;
    bergy_s3_config config;
    BERGY_TRY(
        bergy_s3_config_read(&config, call->arena, bergy_catalog_storage_settings(catalog), err));
    bergy_s3_config_describe(defaults, &config);
    return BERGY_OK;
}

static bergy_status answer_config(bergy_rest_call *call, bergy_error *err)
{
    const char *warehouse = bergy_request_query(call->request, "warehouse");
    if (warehouse && *warehouse && !names_catalog(call, warehouse))
        return bergy_rest_refuse(call, 404, "NoSuchWarehouseException", err,
                                 "there is no warehouse \"%s\"; leave it out, or use \"%s\"",
                                 warehouse, bergy_catalog_name(call->request->service->catalog));
    BERGY_TRY(describe_storage(bergy_json_set_object(call->result, "defaults"), call, err));
    bergy_json_set_object(call->result, "overrides");
    bergy_json *endpoints = bergy_json_set_array(call->result, "endpoints");
    for (size_t i = 0; i < BERGY_COUNT(routes); i++)
        if (routes[i].answer != answer_config)
            bergy_json_push_string(endpoints, bergy_text_format(call->arena, "%s /v1/{prefix}/%s",
                                                                routes[i].method, routes[i].path));
    bergy_json_set_string(call->result, "idempotency-key-lifetime",
                          bergy_text_format(call->arena, "PT%dM", BERGY_IDEMPOTENCY_MINUTES));
    return bergy_rest_answer_result(call, err);
}
