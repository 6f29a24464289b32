#include "server/identity/authenticator.h"

#include <string.h>
#include <strings.h>

#include "server/identity/base64.h"

bergy_status bergy_authenticator_open(bergy_authenticator **out, bergy_arena *arena,
                                      bergy_catalog *catalog, bergy_error *err)
{
    const bergy_json *settings = bergy_catalog_oidc_settings(catalog);
    bergy_authenticator *self = BERGY_NEW(arena, bergy_authenticator);
    self->passwords = bergy_passwords_new(arena);
    self->is_required = settings != NULL;
    *out = self;
    if (settings && bergy_oidc_open(&self->oidc, arena, settings, err) != BERGY_OK)
        return bergy_wrap(err, "\"oidc\" in bergy.json");
    return BERGY_OK;
}

bergy_status bergy_service_needs_login(bool *out, const bergy_service *service, bergy_arena *arena,
                                       bergy_error *err)
{
    bergy_authenticator *self = service->authenticator;
    *out = self && self->is_required;
    if (*out || !self)
        return BERGY_OK;
    BERGY_TRY(bergy_logins_are_required(out, service->catalog, arena, err));
    if (*out)
        self->is_required = true;
    return BERGY_OK;
}

const char *bergy_request_credential(const bergy_request *request, const char *scheme)
{
    const char *header = bergy_request_header(request, "Authorization");
    size_t size = strlen(scheme);
    if (!header || strncasecmp(header, scheme, size) != 0 || header[size] != ' ')
        return NULL;
    return header + size + strspn(header + size, " ");
}

bergy_status bergy_authenticate_token(bergy_identity *out, const bergy_request *request,
                                      const char *token, const char *application, bergy_error *err)
{
    bergy_oidc *oidc = request->service->authenticator->oidc;
    bergy_catalog *catalog = request->service->catalog;
    if (oidc && !bergy_bearer_is_ours(token))
        return bergy_oidc_verify(out, oidc, catalog, request->arena, token, application, err);
    return bergy_bearer_verify(out, catalog, request->arena, token, err);
}

static bergy_status authenticate_basic(bergy_identity *out, const bergy_request *request,
                                       const char *credential, bergy_error *err)
{
    bergy_bytes pair = {0};
    bool is_base64 = bergy_base64_decode(&pair, request->arena, bergy_bytes_of(credential));
    const char *text = (const char *)pair.data;
    const char *colon = is_base64 && strlen(text) == pair.size ? strchr(text, ':') : NULL;
    if (!colon)
        return bergy_fail(err, BERGY_DENIED, "the Basic credential is malformed");
    const char *name = bergy_text_slice(request->arena, text, (size_t)(colon - text));
    return bergy_passwords_check(out, request->service->authenticator->passwords, request, name,
                                 colon + 1, err);
}

bergy_status bergy_authenticate(bergy_identity *out, const bergy_request *request, bergy_error *err)
{
    const char *token = bergy_request_credential(request, "Bearer");
    const char *pair = bergy_request_credential(request, "Basic");
    if (token)
        return bergy_authenticate_token(out, request, token, NULL, err);
    if (pair)
        return authenticate_basic(out, request, pair, err);
    return bergy_fail(err, BERGY_DENIED, "this server needs a login: send a token or a password");
}

int bergy_response_challenge(bergy_response *response, const bergy_error *failure)
{
    if (failure->code == BERGY_DENIED) {
        /* Not Basic, for which a browser would prompt, and then send the password unasked. */
        bergy_response_header(response, "WWW-Authenticate", "Bearer realm=\"bergy\"");
        return 401;
    }
    if (failure->code != BERGY_LIMIT)
        return 503;
    bergy_response_header(response, "Retry-After",
                          bergy_text_format(response->body.arena, "%d", BERGY_LOGIN_WINDOW_S));
    return 429;
}
