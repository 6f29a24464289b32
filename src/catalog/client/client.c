#include "catalog/client/client.h"

#include <inttypes.h>
#include <string.h>

#include "base/json_field.h"
#include "base/system.h"
#include "catalog/client/token.h"

#define HEADER_PREFIX "header."

struct bergy_client {
    bergy_http_client *http;
    bergy_token_source *tokens;
    const char *url;
    const char *root; /* The URL that routes follow. */
    const char *separator;
    const bergy_json *settings;
    const bergy_json *config;
    bool takes_keys; /* It applies requests with one Idempotency-Key only once. */
};

bool bergy_client_is_url(const char *text)
{
    return text &&
           (bergy_text_starts_with(text, "http://") || bergy_text_starts_with(text, "https://"));
}

bergy_status bergy_client_check_settings(const bergy_json *settings, bergy_error *err)
{
    static const char *const keys[] = {
        "token", "credential", "oauth2-server-uri", "scope", "prefix", "warehouse", "ca-file"};
    bergy_json_keys known = {keys, BERGY_COUNT(keys), "REST setting", HEADER_PREFIX};
    return bergy_json_check_keys(settings, known, err);
}

/* The specification asks for version 7, which starts with the time. */
static const char *new_key(bergy_arena *arena)
{
    uint64_t now_ms = (uint64_t)bergy_clock_now_ms();
    return bergy_text_format(arena, "%08" PRIx64 "-%04" PRIx64 "-7%s", now_ms >> 16U,
                             now_ms & 0xffffU,
                             bergy_random_uuid(arena) + strlen("xxxxxxxx-xxxx-4"));
}

static bergy_http_request make_request(const bergy_client *client, bergy_arena *arena,
                                       const char *url, const bergy_client_request *request)
{
    bergy_http_request made = {request->method, url};
    bergy_http_headers *headers = &made.headers;
    BERGY_PUSH(arena, headers,
               (bergy_http_header){"X-Iceberg-Access-Delegation", "vended-credentials"});
    for (bergy_json_member member = {0}; bergy_json_next(&member, client->settings);)
        if (bergy_text_starts_with(member.key, HEADER_PREFIX))
            BERGY_PUSH(arena, headers,
                       (bergy_http_header){member.key + strlen(HEADER_PREFIX),
                                           bergy_json_as_string(member.value)});
    if (request->body) {
        made.body = bergy_bytes_of(bergy_json_text(arena, request->body));
        BERGY_PUSH(arena, headers, (bergy_http_header){"Content-Type", "application/json"});
    }
    if (request->changes && client->takes_keys)
        BERGY_PUSH(arena, headers, (bergy_http_header){"Idempotency-Key", new_key(arena)});
    made.is_once = request->changes && !client->takes_keys;
    return made;
}

/* A token that is turned down is replaced once, since it may have been revoked or have expired. */
static bergy_status send_signed(bergy_http_reply *out, bergy_client *client, bergy_arena *arena,
                                bergy_http_request request, bergy_error *err)
{
    const char *refused = NULL;
    size_t header_count = request.headers.count;
    for (;;) {
        const char *token;
        bool was_in_doubt = out->is_in_doubt;
        BERGY_TRY(bergy_token_get(&token, client->tokens, arena, refused, err));
        if (refused && bergy_text_equal(token, refused))
            return BERGY_OK;
        request.headers.count = header_count;
        if (token)
            BERGY_PUSH(
                arena, &request.headers,
                (bergy_http_header){"Authorization", bergy_text_format(arena, "Bearer %s", token)});
        bergy_status status = bergy_http_send(out, client->http, arena, &request, err);
        out->is_in_doubt |= was_in_doubt;
        if (status != BERGY_OK || refused || !token || (out->status != 401 && out->status != 419))
            return status;
        refused = token;
    }
}

static bergy_status code_of(int status)
{
    switch (status) {
    case 401:
    case 403:
    case 419:
        return BERGY_DENIED;
    case 404:
        return BERGY_NOT_FOUND;
    case 405:
    case 406:
    case 501:
        return BERGY_UNSUPPORTED;
    case 409:
        return BERGY_CONFLICT;
    case 408:
    case 429:
        return BERGY_IO;
    default:
        return status >= 400 && status < 500 ? BERGY_INVALID : BERGY_IO;
    }
}

static bergy_status fail_refused(int status, const bergy_json *body, bergy_error *err)
{
    const char *message = bergy_json_get_string(bergy_json_get(body, "error"), "message");
    bergy_status code = code_of(status);
    return bergy_fail(err, code, "%sthe REST catalog answered %d%s%s",
                      code == BERGY_DENIED ? "denied: " : "", status, message ? ": " : "",
                      message ? message : "");
}

/* A catalog may also answer 409 to a repeat while it is still at work on the first attempt. */
static bool is_final_conflict(const bergy_http_reply *reply, const bergy_json *body)
{
    const char *type = bergy_json_get_string(bergy_json_get(body, "error"), "type");
    return reply->status == 409 && !bergy_http_header_get(&reply->headers, "Retry-After") &&
           (bergy_text_equal(type, "CommitFailedException") ||
            bergy_text_equal(type, "AlreadyExistsException") ||
            bergy_text_equal(type, "NamespaceNotEmptyException"));
}

/* A catalog that takes keys repeats its verdict on the first attempt; a gateway's 401 is none. */
static bool is_undecided(const bergy_http_reply *reply, const bergy_json *body, bergy_status status)
{
    if (status == BERGY_IO && (reply->status >= 500 || reply->status == 408))
        return true;
    return reply->is_in_doubt && !is_final_conflict(reply, body);
}

static bergy_status exchange(const bergy_json **out, bergy_client *client, bergy_arena *arena,
                             const char *url, const bergy_client_request *request, bergy_error *err)
{
    bergy_http_reply reply = {0};
    bergy_json *body = NULL;
    bergy_error unparsed;
    bergy_status status =
        send_signed(&reply, client, arena, make_request(client, arena, url, request), err);
    if (status == BERGY_OK && bergy_json_parse(&body, arena, reply.body, &unparsed) != BERGY_OK)
        body = NULL;
    if (status == BERGY_OK && (reply.status < 200 || reply.status > 299))
        status = fail_refused(reply.status, body, err);
    *out = body;
    if (status != BERGY_OK && request->changes && is_undecided(&reply, body, status))
        return bergy_fail(err, BERGY_COMMIT_UNKNOWN, "%s", err->message);
    if (status == BERGY_OK && !request->changes && bergy_json_kind_of(body) != BERGY_JSON_OBJECT)
        return bergy_fail(err, BERGY_CORRUPT, "the REST catalog's answer is not a JSON object");
    return status;
}

const char *bergy_client_namespace(const bergy_client *client, bergy_arena *arena, bergy_name name)
{
    const char **parts = BERGY_NEW_ARRAY(arena, const char *, name.count);
    for (size_t i = 0; i < name.count; i++)
        parts[i] = bergy_http_escape(arena, name.parts[i], "");
    return bergy_text_join(arena, parts, name.count, client->separator);
}

static const char *url_of(const bergy_client *client, bergy_arena *arena,
                          const bergy_client_request *request)
{
    bergy_name name = request->name;
    bergy_buffer url = {.arena = arena};
    bool names_relation = strchr(request->route, '{') != strrchr(request->route, '{');
    bergy_buffer_print(&url, client->root);
    for (const char *at = request->route; *at; at++) {
        if (*at != '{') {
            bergy_buffer_put(&url, (uint8_t)*at);
            continue;
        }
        if (bergy_text_starts_with(at, "{namespace}"))
            bergy_buffer_print(
                &url, bergy_client_namespace(client, arena,
                                             names_relation ? bergy_name_parent(name) : name));
        else
            bergy_buffer_print(&url, bergy_http_escape(arena, bergy_name_last(name), ""));
        at += strcspn(at, "}");
    }
    if (request->query)
        bergy_buffer_printf(&url, "?%s", request->query);
    return bergy_buffer_text(&url);
}

bool bergy_client_offers(const bergy_client *client, const char *method, const char *route)
{
    static const char middle[] = " /v1/{prefix}/";
    const bergy_json *endpoints = bergy_json_get(client->config, "endpoints");
    /* Without a list, the specification promises every route that we use but those of views. */
    if (bergy_json_size(endpoints) == 0)
        return !strstr(route, "views");
    for (size_t i = 0; i < bergy_json_size(endpoints); i++) {
        const char *endpoint = bergy_json_as_string(bergy_json_at(endpoints, i));
        if (endpoint && bergy_text_starts_with(endpoint, method) &&
            bergy_text_starts_with(endpoint + strlen(method), middle) &&
            bergy_text_equal(endpoint + strlen(method) + strlen(middle), route))
            return true;
    }
    return false;
}

bergy_status bergy_client_send(const bergy_json **out, bergy_client *client, bergy_arena *arena,
                               const bergy_client_request *request, bergy_error *err)
{
    *out = NULL;
    if (!bergy_client_offers(client, request->method, request->route))
        return bergy_fail(err, BERGY_UNSUPPORTED, "the REST catalog does not offer %s %s",
                          request->method, request->route);
    return exchange(out, client, arena, url_of(client, arena, request), request, err);
}

const bergy_json *bergy_client_config(const bergy_client *client, const char *part)
{
    return bergy_json_get(client->config, part);
}

static const char *property(const bergy_client *client, const char *key, const char *otherwise)
{
    const bergy_json *sources[] = {bergy_client_config(client, "overrides"), client->settings,
                                   bergy_client_config(client, "defaults")};
    for (size_t i = 0; i < BERGY_COUNT(sources); i++)
        if (bergy_json_get_string(sources[i], key))
            return bergy_json_get_string(sources[i], key);
    return otherwise;
}

static bergy_status configure(bergy_client *client, bergy_arena *arena, const char *warehouse,
                              bergy_error *err)
{
    const char *url =
        bergy_text_format(arena, "%s/v1/config%s%s", client->url, warehouse ? "?warehouse=" : "",
                          warehouse ? bergy_http_escape(arena, warehouse, "") : "");
    BERGY_TRY(exchange(&client->config, client, arena, url, &(bergy_client_request){"GET"}, err));
    /* Catalogs send these two escaped already. */
    const char *prefix = bergy_http_escape(arena, property(client, "prefix", ""), "%/:@");
    client->separator =
        bergy_http_escape(arena, property(client, "namespace-separator", "%1F"), "%");
    client->root = bergy_text_format(arena, "%s/v1/%s%s", client->url, prefix, *prefix ? "/" : "");
    client->takes_keys = bergy_json_get_string(client->config, "idempotency-key-lifetime") != NULL;
    return BERGY_OK;
}

bergy_status bergy_client_open(bergy_client **out, bergy_arena *arena, const char *url,
                               const char *warehouse, const bergy_json *settings, bergy_error *err)
{
    /* Messages show the URL, so it must hold no secret. */
    if (strpbrk(url, "@?#"))
        return bergy_fail(err, BERGY_INVALID,
                          "the URL of a REST catalog cannot hold a user, a query or a fragment");
    size_t size = strlen(url);
    while (url[size - 1] == '/')
        size--;
    bergy_client *client = BERGY_NEW(arena, bergy_client);
    client->url = bergy_text_slice(arena, url, size);
    client->settings = settings;
    client->http = bergy_http_client_new(
        arena, (bergy_http_options){.ca_file = bergy_json_get_string(settings, "ca-file")});
    client->tokens = bergy_token_source_new(arena, client->http, client->url, settings);
    if (!warehouse)
        warehouse = bergy_json_get_string(settings, "warehouse");
    if (configure(client, arena, warehouse, err) != BERGY_OK)
        return bergy_wrap(err, "opening catalog \"%s\"", client->url);
    *out = client;
    return BERGY_OK;
}
