/*
 * Idempotency keys. A request's outcome is kept as a receipt, in the same store transaction as its
 * commit. So of all requests with one key, to any server, one counts, and the others repeat it.
 */
#ifndef BERGY_SERVER_REST_IDEMPOTENCY_H
#define BERGY_SERVER_REST_IDEMPOTENCY_H

#include "catalog/receipt.h"
#include "server/rest/call.h"

enum {
    BERGY_IDEMPOTENCY_MINUTES = 30
};

typedef struct bergy_idempotency {
    const char *key; /* NULL if the request has none. */
    int64_t expires_ms;
    bergy_json *outcome; /* The request's digest, and its result or its refusal. */
} bergy_idempotency;

bergy_status bergy_idempotency_read(bergy_idempotency *out, bergy_rest_call *call,
                                    bergy_error *err);

/**
 * If the key has been used, set `*out`, and give the call that outcome: its refusal, or else its
 * result and a transaction at its commit.
 */
bergy_status bergy_idempotency_recall(bool *out, const bergy_idempotency *self,
                                      bergy_rest_call *call, bergy_error *err);

/** Keep an outcome that made no commit. `refusal` may be NULL. BERGY_EXISTS if another was first.
 */
bergy_status bergy_idempotency_keep(const bergy_idempotency *self, const bergy_rest_call *call,
                                    const bergy_error *refusal, bergy_error *err);

#endif
