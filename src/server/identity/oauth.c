/* /v1/oauth: client credentials (RFC 6749), token exchange (RFC 8693) and revocation (RFC 7009). */
#include <string.h>

#include "base/system.h"
#include "server/identity/authenticator.h"
#include "server/request.h"

#define EXCHANGE "urn:ietf:params:oauth:grant-type:token-exchange"
#define TOKEN_TYPE "urn:ietf:params:oauth:token-type:"

enum {
    TOKEN_LIFETIME_MS = 60 * 60 * 1000,
    FORM_SIZE_MAX = 96 << 10,
};

typedef struct call {
    bergy_request *request;
    bergy_response *response;
    bergy_request form; /* Its query is the body. */
    const char *error;  /* OAuth's name for a failure at the present step. */
} call;

/* An empty one counts as absent. */
static const char *field(const call *self, const char *name)
{
    const char *value = bergy_request_query(&self->form, name);
    return value && *value ? value : NULL;
}

static bergy_status require_field(const char **out, const call *self, const char *name,
                                  bergy_error *err)
{
    *out = field(self, name);
    return *out ? BERGY_OK : bergy_fail(err, BERGY_INVALID, "the form lacks \"%s\"", name);
}

/* Its errors quote nothing, since the form holds secrets. */
static bergy_status read_form(call *self, bergy_error *err)
{
    bergy_arena *arena = self->request->arena;
    bergy_bytes body = self->request->body;
    if (body.size > FORM_SIZE_MAX)
        return bergy_fail(err, BERGY_INVALID, "the form is over %d KiB", FORM_SIZE_MAX >> 10);
    const char *text = (const char *)bergy_bytes_copy(arena, body).data;
    self->form = (bergy_request){.arena = arena, .target = bergy_text_format(arena, "/?%s", text)};
    if (strlen(text) != body.size || bergy_request_parse_target(&self->form, err) != BERGY_OK)
        return bergy_fail(err, BERGY_INVALID, "the body is not a URL-encoded form");
    return BERGY_OK;
}

static bool has_password(const call *self)
{
    return field(self, "client_secret") || bergy_request_credential(self->request, "Basic");
}

static bergy_status authenticate_client(bergy_identity *out, call *self, bergy_error *err)
{
    const bergy_request *request = self->request;
    const char *name = field(self, "client_id");
    const char *password = field(self, "client_secret");
    const char *actor = field(self, "actor_token");

    self->error = "invalid_client";
    if (password)
        return bergy_passwords_check(out, request->service->authenticator->passwords, request,
                                     name ? name : "", password, err);
    if (actor && !bergy_request_header(request, "Authorization"))
        return bergy_authenticate_token(out, request, actor, NULL, err);
    return bergy_authenticate(out, request, err);
}

static bergy_status grant_credentials(bergy_identity *out, call *self, bergy_error *err)
{
    self->error = "invalid_client";
    if (!has_password(self))
        return bergy_fail(err, BERGY_DENIED, "the form lacks \"client_id\" and \"client_secret\"");
    return authenticate_client(out, self, err);
}

static bergy_status check_token_types(const call *self, bergy_error *err)
{
    const char *wanted = field(self, "requested_token_type");
    const char *type;
    BERGY_TRY(require_field(&type, self, "subject_token_type", err));
    if (!bergy_text_equal(type, TOKEN_TYPE "access_token") &&
        !bergy_text_equal(type, TOKEN_TYPE "id_token") && !bergy_text_equal(type, TOKEN_TYPE "jwt"))
        return bergy_fail(err, BERGY_INVALID, "a subject of type \"%s\" is not supported", type);
    if (wanted && !bergy_text_equal(wanted, TOKEN_TYPE "access_token"))
        return bergy_fail(err, BERGY_INVALID, "a token of type \"%s\" cannot be issued", wanted);
    return BERGY_OK;
}

static bergy_status grant_exchange(bergy_identity *out, call *self, bergy_error *err)
{
    const bergy_request *request = self->request;
    bergy_identity client;
    const char *subject;

    BERGY_TRY(require_field(&subject, self, "subject_token", err));
    BERGY_TRY(check_token_types(self, err));
    BERGY_TRY(authenticate_client(&client, self, err));
    self->error = "invalid_request";
    /* This is how Iceberg's Java client logs in again after its own token has expired. */
    if (has_password(self) && bergy_bearer_names(request->arena, subject, &client)) {
        *out = client;
        return BERGY_OK;
    }
    const char *application = client.user_id ? client.user : NULL;
    bergy_status status = bergy_authenticate_token(out, request, subject, application, err);
    if (status == BERGY_DENIED)
        return bergy_fail(err, BERGY_INVALID, "subject_token: %s", err->message);
    return status;
}

static bergy_status issue(call *self, bergy_identity *identity, bergy_error *err)
{
    bergy_arena *arena = self->request->arena;
    int64_t now_ms = bergy_clock_now_ms();
    int64_t left_ms = identity->renewable_until_ms - now_ms;
    const char *token;

    if (left_ms < 1000)
        return bergy_fail(err, BERGY_INVALID, "the token cannot be renewed further: log in again");
    int64_t lifetime_ms = left_ms < TOKEN_LIFETIME_MS ? left_ms : TOKEN_LIFETIME_MS;
    identity->expires_ms = now_ms + lifetime_ms;
    BERGY_TRY(bergy_bearer_issue(&token, self->request->service->catalog, arena, identity, err));
    bergy_json *answer = bergy_json_object(arena);
    bergy_json_set_string(answer, "access_token", token);
    bergy_json_set_string(answer, "token_type", "bearer");
    bergy_json_set_string(answer, "issued_token_type", TOKEN_TYPE "access_token");
    bergy_json_set_int(answer, "expires_in", lifetime_ms / 1000);
    bergy_response_json(self->response, 200, answer);
    self->response->note = bergy_text_format(arena, "a token for \"%s\"", identity->user);
    return BERGY_OK;
}

static bergy_status post_tokens(call *self, bergy_error *err)
{
    bergy_identity identity;
    const char *grant;

    BERGY_TRY(read_form(self, err));
    BERGY_TRY(require_field(&grant, self, "grant_type", err));
    if (bergy_text_equal(grant, "client_credentials")) {
        BERGY_TRY(grant_credentials(&identity, self, err));
    } else if (bergy_text_equal(grant, EXCHANGE)) {
        BERGY_TRY(grant_exchange(&identity, self, err));
    } else {
        self->error = "unsupported_grant_type";
        return bergy_fail(err, BERGY_INVALID, "grant type \"%s\" is not supported", grant);
    }
    return issue(self, &identity, err);
}

static bergy_status post_revoke(call *self, bergy_error *err)
{
    const char *token;
    BERGY_TRY(read_form(self, err));
    BERGY_TRY(require_field(&token, self, "token", err));
    return bergy_bearer_revoke(self->request->service->catalog, self->request->arena, token, err);
}

static bergy_status get_userinfo(call *self, bergy_error *err)
{
    const bergy_service *service = self->request->service;
    bergy_arena *arena = self->request->arena;
    bergy_access *access = NULL;
    bool needs_login;

    BERGY_TRY(bergy_service_needs_login(&needs_login, service, arena, err));
    if (needs_login) {
        bergy_identity identity;
        self->error = "invalid_token";
        BERGY_TRY(bergy_authenticate(&identity, self->request, err));
        bergy_caller caller = {identity.user, identity.roles, !identity.user_id, "oauth"};
        BERGY_TRY(bergy_access_open(&access, arena, service->catalog, &caller, err));
    }
    bergy_json *answer = bergy_json_object(arena);
    bergy_json_set_string(answer, "sub", bergy_access_user(access));
    bergy_json *roles = bergy_json_set_array(answer, "roles");
    bergy_strings held = bergy_access_roles(access);
    for (size_t i = 0; i < held.count; i++)
        bergy_json_push_string(roles, held.items[i]);
    bergy_response_json(self->response, 200, answer);
    return BERGY_OK;
}

static void answer_failure(const call *self, const bergy_error *failure)
{
    bergy_arena *arena = self->request->arena;
    int status =
        failure->code == BERGY_INVALID ? 400 : bergy_response_challenge(self->response, failure);
    bergy_json *answer = bergy_json_object(arena);
    bergy_json_set_string(answer, "error", status == 503 ? "temporarily_unavailable" : self->error);
    bergy_json_set_string(answer, "error_description",
                          status == 503 ? BERGY_LOGIN_UNAVAILABLE : failure->message);
    bergy_response_json(self->response, status, answer);
    self->response->note = bergy_text_copy(arena, failure->message);
}

static void handle_oauth(bergy_response *response, bergy_request *request, void *state)
{
    const char *name = request->segments.items[request->segments.count - 1];
    bool is_userinfo = bergy_text_equal(name, "userinfo");
    const char *method = is_userinfo ? "GET" : "POST";
    call self = {request, response, .error = "invalid_request"};
    bergy_error err;

    (void)state;
    bergy_response_header(response, "Cache-Control", "no-store");
    /* A careless client may have put a secret in the query, which would reach the log. */
    request->target =
        bergy_text_slice(request->arena, request->target, strcspn(request->target, "?"));
    if (!bergy_text_equal(request->method, method)) {
        bergy_response_header(response, "Allow", method);
        bergy_response_error(response, 405, "MethodNotAllowedException",
                             bergy_text_format(request->arena, "use %s", method));
        return;
    }
    bergy_status (*post)(call *, bergy_error *) =
        bergy_text_equal(name, "revoke") ? post_revoke : post_tokens;
    if ((is_userinfo ? get_userinfo : post)(&self, &err) != BERGY_OK)
        answer_failure(&self, &err);
}

const bergy_api bergy_api_oauth = {.handle = handle_oauth, .is_public = true};
