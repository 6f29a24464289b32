#include "server/rest/idempotency.h"

#include <ctype.h>
#include <string.h>

#include "base/system.h"

enum {
    /* Twice what is advertised, for slow retries and for clocks that differ. */
    KEPT_MS = 2 * BERGY_IDEMPOTENCY_MINUTES * 60 * 1000
};

static bool is_uuid(const char *text)
{
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (strlen(text) != strlen(shape))
        return false;
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == 'x' ? !isxdigit((unsigned char)text[i]) : text[i] != '-')
            return false;
    return true;
}

bergy_status bergy_idempotency_read(bergy_idempotency *out, bergy_rest_call *call, bergy_error *err)
{
    const bergy_request *request = call->request;
    bergy_arena *arena = call->arena;
    const char *key = bergy_request_header(request, "Idempotency-Key");
    *out = (bergy_idempotency){0};
    if (!key)
        return BERGY_OK;
    if (!is_uuid(key))
        return bergy_fail(err, BERGY_INVALID, "the Idempotency-Key \"%s\" is not a UUID", key);
    /* One user's keys mean nothing to another. */
    out->key = bergy_text_format(arena, "request %s %s", bergy_text_lower(arena, key),
                                 request->caller.user ? request->caller.user : "");
    out->expires_ms = bergy_clock_now_ms() + KEPT_MS;
    out->outcome = bergy_json_object(arena);
    const char *whole = bergy_text_format(arena, "%s %s %s", request->method, request->target,
                                          bergy_rest_digest(arena, request->body));
    bergy_json_set_string(out->outcome, "request", bergy_rest_digest(arena, bergy_bytes_of(whole)));
    bergy_json_set(out->outcome, "result", call->result);
    return BERGY_OK;
}

static bergy_status repeat(bergy_rest_call *call, const bergy_json *outcome, const char *commit_id,
                           bergy_error *err)
{
    int status = (int)bergy_json_as_int(bergy_json_get(outcome, "status"));
    if (status != 0)
        return bergy_rest_refuse(call, status, bergy_json_get_string(outcome, "type"), err, "%s",
                                 bergy_json_get_string(outcome, "message"));
    call->result = bergy_json_get(outcome, "result");
    call->is_repeat = true;
    bergy_txn_free(call->txn);
    return bergy_txn_begin(&call->txn, call->request->service->catalog,
                           &(bergy_txn_options){.ref = call->ref, .commit = commit_id}, err);
}

bergy_status bergy_idempotency_recall(bool *out, const bergy_idempotency *self,
                                      bergy_rest_call *call, bergy_error *err)
{
    bergy_receipt receipt;
    bergy_json *outcome;
    *out = false;
    BERGY_TRY(
        bergy_receipt_read(&receipt, call->request->service->catalog, call->arena, self->key, err));
    if (!receipt.key)
        return BERGY_OK;
    *out = true;
    if (bergy_json_parse(&outcome, call->arena, bergy_bytes_of(receipt.body), err) != BERGY_OK)
        return bergy_fail(err, BERGY_CORRUPT, "the receipt for this Idempotency-Key is damaged");
    if (!bergy_text_equal(bergy_json_get_string(outcome, "request"),
                          bergy_json_get_string(self->outcome, "request")))
        return bergy_fail(err, BERGY_INVALID, "this Idempotency-Key was used for another request");
    return repeat(call, outcome, receipt.commit_id, err);
}

bergy_status bergy_idempotency_keep(const bergy_idempotency *self, const bergy_rest_call *call,
                                    const bergy_error *refusal, bergy_error *err)
{
    if (refusal) {
        bergy_json_remove(self->outcome, "result");
        bergy_json_set_int(self->outcome, "status", call->error_status);
        bergy_json_set_string(self->outcome, "type", call->error_type);
        bergy_json_set_string(self->outcome, "message", refusal->message);
    }
    bergy_receipt receipt = {self->key, refusal ? NULL : bergy_txn_commit_id(call->txn),
                             self->expires_ms, bergy_json_text(call->arena, self->outcome)};
    return bergy_receipt_write(call->request->service->catalog, &receipt, err);
}
