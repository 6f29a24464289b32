/*
 * Finding out who made a request. Threads may share an authenticator.
 *
 * BERGY_DENIED is a missing or wrong credential, and BERGY_LIMIT too many of them. Any other
 * failure means that it could not be checked.
 */
#ifndef BERGY_SERVER_IDENTITY_AUTHENTICATOR_H
#define BERGY_SERVER_IDENTITY_AUTHENTICATOR_H

#include "server/identity/oidc.h"
#include "server/identity/passwords.h"

/** What a caller is told in the last case. The cause goes to the log only. */
#define BERGY_LOGIN_UNAVAILABLE "logins cannot be checked now; the log of the server says why"

typedef struct bergy_authenticator {
    bergy_passwords *passwords;
    bergy_oidc *oidc;         /* Or NULL. */
    _Atomic bool is_required; /* Once it has been seen to be. */
} bergy_authenticator;

bergy_status bergy_authenticator_open(bergy_authenticator **out, bergy_arena *arena,
                                      bergy_catalog *catalog, bergy_error *err);

/** Whether callers must log in. That may begin while the server runs. */
bergy_status bergy_service_needs_login(bool *out, const bergy_service *service, bergy_arena *arena,
                                       bergy_error *err);

/** By the request's Authorization header, Basic or Bearer. */
bergy_status bergy_authenticate(bergy_identity *out, const bergy_request *request,
                                bergy_error *err);
/** Ours or the provider's. `application` is as in bergy_oidc_verify(). */
bergy_status bergy_authenticate_token(bergy_identity *out, const bergy_request *request,
                                      const char *token, const char *application, bergy_error *err);

/** What follows `scheme` in the Authorization header. NULL if that has another. */
const char *bergy_request_credential(const bergy_request *request, const char *scheme);

/** Add the headers that go with a failure of the above, and return its HTTP status. */
int bergy_response_challenge(bergy_response *response, const bergy_error *failure);

#endif
