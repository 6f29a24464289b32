/* The way of every request: caller, ref and object; then stage, commit and answer. */
#include <string.h>

#include "server/rest/idempotency.h"
#include "server/rest/routes.h"
#include "server/rest/signing.h"

typedef struct api {
    const bergy_rest_router *router;
    const bergy_rest_signer *signer;
} api;

static void set_error(bergy_rest_call *call, int status, const char *type)
{
    call->error_status = status;
    call->error_type = type;
}

/* After a 4xx a client removes the files of its commit, so any doubt must be a 5xx. */
static void classify(bergy_rest_call *call, const bergy_error *err)
{
    if (call->error_status != 0)
        return;
    switch (err->code) {
    case BERGY_INVALID:
    case BERGY_UNSUPPORTED:
    case BERGY_LIMIT:
        set_error(call, 400, "BadRequestException");
        break;
    case BERGY_DENIED:
        set_error(call, 403, "ForbiddenException");
        break;
    case BERGY_NOT_FOUND:
        set_error(call, 404, "NotFoundException");
        break;
    case BERGY_EXISTS:
        set_error(call, 409, "AlreadyExistsException");
        break;
    case BERGY_NOT_EMPTY:
        set_error(call, 409, "NamespaceNotEmptyException");
        break;
    case BERGY_CONFLICT:
        set_error(call, 409, "CommitFailedException");
        break;
    case BERGY_COMMIT_UNKNOWN:
        set_error(call, 500, "CommitStateUnknownException");
        break;
    default:
        set_error(call, 500, "ServiceFailureException");
    }
}

static bergy_status fail_in_doubt(bergy_rest_call *call, bergy_error *err)
{
    set_error(call, 500, "CommitStateUnknownException");
    return bergy_failure(err);
}

static bergy_status read_name(bergy_rest_call *call, bergy_error *err)
{
    const bergy_strings *captures = &call->request->captures;
    if (captures->count == 0)
        return BERGY_OK;
    BERGY_TRY(bergy_rest_split_namespace(&call->name, call->arena, captures->items[0], err));
    if (captures->count > 1)
        call->name = bergy_name_child(call->arena, call->name, captures->items[1]);
    return bergy_name_check(call->name, err);
}

static bergy_status check_subject(bergy_rest_call *call, bergy_error *err)
{
    if (!call->route->is_open)
        return bergy_rights_check_load(call->access, call->txn, call->object, err);
    return bergy_access_check(call->access, BERGY_ON_OBJECT(call->txn, call->object), BERGY_MAY_SEE,
                              err);
}

/*
 * Settle at which ref the caller asks, about what, and whether they may know of it. No handler runs
 * before this has passed. The transaction checks each change as it is staged.
 */
static bergy_status admit(bergy_rest_call *call, bergy_error *err)
{
    const bergy_request *request = call->request;
    const bergy_rest_route *route = call->route;
    BERGY_TRY(read_name(call, err));
    BERGY_TRY(bergy_rest_begin(call, NULL, err));
    if (route->subject != BERGY_OBJECT_NAMESPACE && request->captures.count > 1)
        BERGY_TRY(bergy_rest_follow_ref(&call->name, call, err));
    if (route->subject) {
        BERGY_TRY(bergy_rest_resolve(&call->object, call, call->name, route->subject, err));
        BERGY_TRY(check_subject(call, err));
    }
    bergy_json *body = NULL;
    if (request->body.size > 0)
        BERGY_TRY(bergy_request_json(&body, request, err));
    call->body = body;
    return BERGY_OK;
}

static bergy_status commit(bergy_rest_call *call, const bergy_idempotency *once, bergy_error *err)
{
    BERGY_TRY(admit(call, err));
    BERGY_TRY(call->route->stage(call, err));
    BERGY_TRY(bergy_access_flush(call->access, err));
    if (once->key)
        bergy_txn_set_receipt(call->txn, once->key, once->expires_ms, once->outcome);
    return bergy_txn_commit(call->txn, call->message, err);
}

/* A failure to look the key up says nothing of what its first request did. */
static bergy_status recall(bool *is_known, bergy_rest_call *call, const bergy_idempotency *once,
                           bergy_error *err)
{
    set_error(call, 0, NULL);
    bergy_status status = bergy_idempotency_recall(is_known, once, call, err);
    return status == BERGY_OK || status == BERGY_INVALID ? status : fail_in_doubt(call, err);
}

static bergy_status commit_once(bergy_rest_call *call, const bergy_idempotency *once,
                                bergy_error *err)
{
    bool is_known;
    BERGY_TRY(recall(&is_known, call, once, err));
    if (is_known)
        return BERGY_OK;
    bergy_status status = commit(call, once, err);
    if (status == BERGY_OK && bergy_txn_made_commit(call->txn))
        return BERGY_OK;
    if (status != BERGY_OK)
        classify(call, err);
    if (call->error_status >= 500)
        return status;
    /* A twin may have committed meanwhile, and be the very cause of this refusal. */
    bergy_error keeping;
    if (bergy_idempotency_keep(once, call, status == BERGY_OK ? NULL : err, &keeping) == BERGY_OK)
        return status;
    *err = keeping;
    if (keeping.code == BERGY_EXISTS)
        BERGY_TRY(recall(&is_known, call, once, err));
    return is_known ? BERGY_OK : fail_in_doubt(call, err);
}

static bergy_status answer(bergy_rest_call *call, bergy_error *err)
{
    if (call->route->answer)
        return call->route->answer(call, err);
    call->response->status = 204;
    return BERGY_OK;
}

/* A repeated answer shows its object again, and the caller may have lost the right to that. */
static bergy_status check_repeat(bergy_rest_call *call, bergy_error *err)
{
    const char *id = bergy_json_get_string(call->result, "id");
    const bergy_object *object;
    if (!id || !call->route->answer)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_find_id(&object, call->txn, id, err));
    if (object)
        return bergy_rights_check_load(call->access, call->txn, object, err);
    BERGY_TRY(read_name(call, err));
    bergy_object unregistered = {BERGY_OBJECT_TABLE, id, call->name};
    return bergy_rights_check_load(call->access, call->txn, &unregistered, err);
}

static bergy_status run(bergy_rest_call *call, const bergy_rest_router *router, bergy_error *err)
{
    BERGY_TRY(bergy_rest_find_route(call, router, err));
    const char *action =
        bergy_text_format(call->arena, "%s %s", call->route->method, call->route->path);
    BERGY_TRY(bergy_rights_open(&call->access, call->request, "rest", action, err));
    if (!call->route->stage) {
        BERGY_TRY(admit(call, err));
        return bergy_rights_record(call->access, answer(call, err), err);
    }
    bergy_idempotency once;
    BERGY_TRY(bergy_idempotency_read(&once, call, err));
    BERGY_TRY(once.key ? commit_once(call, &once, err) : commit(call, &once, err));
    /* Even a denial is a doubt now: the commit stands, and its files must stay. */
    if (call->is_repeat && check_repeat(call, err) != BERGY_OK)
        return fail_in_doubt(call, err);
    if (bergy_rights_record(call->access, answer(call, err), err) != BERGY_OK)
        return fail_in_doubt(call, err);
    return BERGY_OK;
}

/* Clients match the start of a failed requirement's message, so its context goes last. */
static const char *message_of(const bergy_rest_call *call, const bergy_error *err)
{
    const char *cause = strstr(err->message, ": Requirement failed: ");
    if (call->error_status != 409 || !cause)
        return err->message;
    return bergy_text_format(call->arena, "%s (%.*s)", cause + strlen(": "),
                             (int)(cause - err->message), err->message);
}

static void handle(bergy_response *response, bergy_request *request, void *state)
{
    const api *self = state;
    bergy_rest_call call = {
        .signer = self->signer,
        .request = request,
        .response = response,
        .arena = request->arena,
        .ref = BERGY_MAIN_BRANCH,
        .result = bergy_json_object(request->arena),
    };
    bergy_error err;
    if (run(&call, self->router, &err) != BERGY_OK) {
        (void)bergy_rights_record(call.access, err.code, &err);
        classify(&call, &err);
        bergy_response_error(response, call.error_status, call.error_type, message_of(&call, &err));
    }
    bergy_txn_free(call.txn);
}

static bergy_status open_api(void **state, bergy_arena *arena, const bergy_service *service,
                             bergy_error *err)
{
    api *self = BERGY_NEW(arena, api);
    (void)err;
    *self = (api){bergy_rest_router_new(arena), bergy_rest_signer_new(arena, service->catalog)};
    *state = self;
    return BERGY_OK;
}

const bergy_api bergy_api_rest = {open_api, handle};
