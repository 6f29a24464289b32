/* The way of every request: route, caller and ref; then the handler, and its answer or error. */
#include <string.h>

#include "server/nessie/call.h"
#include "server/nessie/model.h"

enum {
    REF_SEGMENT = 3, /* After api/v2/trees. */
    PARAMETERS_MAX = 3,
};

typedef enum ref_use {
    NO_REF,
    READS_REF,
    CHANGES_REF, /* The path must hold the hash that the client last saw. */
    WRITES_BRANCH,
} ref_use;

typedef struct route {
    const char *method;
    ref_use use;
    const char *path; /* After "/api/v2/", or after "trees/{ref}/" if it uses one. */
    bergy_nessie_handler *handle;
    const char *parameters[PARAMETERS_MAX];
} route;

static bergy_status get_config(bergy_nessie_call *call, bergy_error *err)
{
    bergy_json *config = call->result;
    BERGY_TRY(bergy_catalog_require_own(call->catalog, "Nessie's API", err));
    bergy_json_set_string(config, "defaultBranch", BERGY_MAIN_BRANCH);
    bergy_json_set_int(config, "minSupportedApiVersion", 2);
    bergy_json_set_int(config, "maxSupportedApiVersion", 2);
    bergy_json_set_int(config, "actualApiVersion", 2);
    bergy_json_set_string(config, "specVersion", "2.2.0");
    bergy_json_set_string(config, "noAncestorHash", BERGY_NESSIE_EMPTY_HASH);
    return BERGY_OK;
}

/* "max-records" is only a hint, and no content has documentation for "with-doc" to add. */
static const route ROUTES[] = {
    {"GET", NO_REF, "config", get_config},
    {"GET", NO_REF, "trees", bergy_nessie_list_refs, {"fetch", "max-records"}},
    {"POST", NO_REF, "trees", bergy_nessie_create_ref, {"name", "type"}},
    {"GET", READS_REF, "", bergy_nessie_get_ref, {"fetch"}},
    {"PUT", CHANGES_REF, "", bergy_nessie_assign_ref, {"type"}},
    {"DELETE", CHANGES_REF, "", bergy_nessie_delete_ref, {"type"}},
    {"GET", READS_REF, "entries", bergy_nessie_list_entries, {"filter", "content", "max-records"}},
    {"GET", READS_REF, "contents/*", bergy_nessie_get_content, {"with-doc", "for-write"}},
    {"POST", READS_REF, "contents", bergy_nessie_get_contents, {"with-doc", "for-write"}},
    {"GET", READS_REF, "history", bergy_nessie_log, {"fetch", "max-records", "page-token"}},
    {"POST", WRITES_BRANCH, "history/commit", bergy_nessie_commit},
    {"POST", WRITES_BRANCH, "history/merge", bergy_nessie_merge},
};

/* Among the routes with a ref, or those without. Its own path starts at segment `first`. */
static const route *match(bergy_request *request, size_t first, bool has_ref)
{
    for (size_t i = 0; i < BERGY_COUNT(ROUTES); i++)
        if ((ROUTES[i].use != NO_REF) == has_ref &&
            bergy_text_equal(request->method, ROUTES[i].method) &&
            bergy_request_match(request, first, ROUTES[i].path))
            return &ROUTES[i];
    return NULL;
}

/* The ref is one segment, or else several, of which the last has the `@`. */
static const route *match_ref(const char **ref, bergy_request *request)
{
    const char *const *parts = request->segments.items + REF_SEGMENT;
    size_t count = 1;
    const route *found = match(request, REF_SEGMENT + count, true);
    if (!found) {
        while (REF_SEGMENT + count < request->segments.count && !strchr(parts[count - 1], '@'))
            count++;
        if (strchr(parts[count - 1], '@'))
            found = match(request, REF_SEGMENT + count, true);
    }
    *ref = bergy_text_join(request->arena, parts, count, "/");
    return found;
}

static bergy_status find_route(const route **out, const char **ref, bergy_request *request,
                               bergy_error *err)
{
    if (!bergy_request_match(request, 0, "api/v2/**"))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "only version 2 of Nessie's API is served: use the path /api/v2");
    if (bergy_request_match(request, 0, "api/v2/trees/*/**"))
        *out = match_ref(ref, request);
    else
        *out = match(request, REF_SEGMENT - 1, false);
    if (!*out)
        return bergy_fail(err, BERGY_UNSUPPORTED, "%s %.*s is not supported", request->method,
                          (int)strcspn(request->target, "?"), request->target);
    return BERGY_OK;
}

static bergy_status check_parameter(const route *chosen, bergy_http_field field, bergy_error *err)
{
    bool is_known = false;
    for (size_t i = 0; i < PARAMETERS_MAX; i++)
        is_known = is_known || bergy_text_equal(field.name, chosen->parameters[i]);
    if (!is_known)
        return bergy_fail(err, BERGY_UNSUPPORTED, "parameter \"%s\" is not supported", field.name);
    if (bergy_text_equal(field.name, "fetch") && !bergy_text_equal_folded(field.value, "MINIMAL"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "fetch=%s is not supported", field.value);
    return BERGY_OK;
}

static bergy_status read_ref(bergy_nessie_call *call, const char *text, ref_use use,
                             bergy_error *err)
{
    const bergy_ref *ref = &call->revision.ref;
    size_t size = strcspn(text, "@" BERGY_NESSIE_STEPS);
    const char *hash = text + size + (text[size] == '@');
    BERGY_TRY(bergy_nessie_resolve(&call->revision, call, bergy_text_slice(call->arena, text, size),
                                   hash, err));
    if (use == READS_REF)
        return BERGY_OK;
    if (!ref->name || !call->revision.is_pinned)
        return bergy_fail(err, BERGY_INVALID,
                          "a change needs a name and its expected hash, as NAME@HASH, not \"%s\"",
                          text);
    if (use == WRITES_BRANCH && ref->is_tag)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a tag, and cannot be written to",
                          ref->name);
    return BERGY_OK;
}

static const char *action_of(bergy_arena *arena, const route *chosen)
{
    if (chosen->use == NO_REF)
        return bergy_text_format(arena, "%s %s", chosen->method, chosen->path);
    return bergy_text_format(arena, "%s trees/{ref}%s%s", chosen->method, *chosen->path ? "/" : "",
                             chosen->path);
}

/* Settle who asks for what, and at which ref. No handler runs before this has passed. */
static bergy_status admit(const route **out, bergy_nessie_call *call, bergy_error *err)
{
    bergy_request *request = call->request;
    const char *ref = NULL;
    bergy_json *body = NULL;
    BERGY_TRY(find_route(out, &ref, request, err));
    BERGY_TRY(
        bergy_rights_open(&call->access, request, "nessie", action_of(call->arena, *out), err));
    for (size_t i = 0; i < request->query.count; i++)
        BERGY_TRY(check_parameter(*out, request->query.items[i], err));
    if (ref)
        BERGY_TRY(read_ref(call, ref, (*out)->use, err));
    if (request->body.size > 0)
        BERGY_TRY(bergy_request_json(&body, request, err));
    call->body = body;
    return BERGY_OK;
}

typedef struct refusal {
    int status;
    const char *reason;
    const char *code;
} refusal;

/* After a 400, 404 or 409 a client removes the files of its commit, so any doubt must be a 500. */
static refusal classify(bergy_status status)
{
    switch (status) {
    case BERGY_INVALID:
    case BERGY_UNSUPPORTED:
    case BERGY_LIMIT:
        return (refusal){400, "Bad Request", "BAD_REQUEST"};
    case BERGY_DENIED:
        return (refusal){403, "Forbidden", "FORBIDDEN"};
    case BERGY_NOT_FOUND:
        return (refusal){404, "Not Found", "REFERENCE_NOT_FOUND"};
    case BERGY_EXISTS:
    case BERGY_NOT_EMPTY:
    case BERGY_CONFLICT:
        return (refusal){409, "Conflict", "REFERENCE_CONFLICT"};
    default:
        return (refusal){500, "Internal Server Error", "UNKNOWN"};
    }
}

static void answer_error(bergy_response *response, bergy_nessie_call *call, const bergy_error *err)
{
    refusal kind = classify(err->code);
    bergy_json *json = bergy_json_object(call->arena);
    bergy_json_set_int(json, "status", kind.status);
    bergy_json_set_string(json, "reason", kind.reason);
    bergy_json_set_string(json, "message", err->message);
    bergy_json_set_string(json, "errorCode", call->error_code ? call->error_code : kind.code);
    if (kind.status == 409 && bergy_json_size(call->conflicts) > 0) {
        bergy_json *details = bergy_json_set_object(json, "errorDetails");
        bergy_json_set_string(details, "type", "REFERENCE_CONFLICTS");
        bergy_json_set(details, "conflicts", call->conflicts);
    }
    response->note = bergy_text_copy(call->arena, err->message);
    bergy_response_json(response, kind.status, json);
}

static void handle(bergy_response *response, bergy_request *request, void *state)
{
    (void)state;
    bergy_nessie_call call = {
        .request = request,
        .arena = request->arena,
        .catalog = request->service->catalog,
        .result = bergy_json_object(request->arena),
        .conflicts = bergy_json_array(request->arena),
    };
    const route *chosen;
    bergy_error err;
    bergy_status status = admit(&chosen, &call, &err);
    if (status == BERGY_OK)
        status = chosen->handle(&call, &err);
    if (bergy_rights_record(call.access, status, &err) == BERGY_OK)
        bergy_response_json(response, 200, call.result);
    else
        answer_error(response, &call, &err);
    bergy_txn_free(call.view);
}

const bergy_api bergy_api_nessie = {NULL, handle};
