#include "catalog/client/token.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

/* A token is replaced once nine tenths of its life have passed. */
#define USED_US_PER_S 900000

struct bergy_token_source {
    bergy_http_client *http;
    const char *url;
    const char *form; /* The body that asks for a token, or NULL if there is no credential. */
    pthread_mutex_t lock;
    bergy_arena arena; /* Holds `token`. */
    const char *token;
    int64_t renew_at_us;
};

static void close_source(void *resource)
{
    bergy_token_source *source = resource;
    bergy_arena_release(&source->arena);
    pthread_mutex_destroy(&source->lock);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* As in Iceberg's other clients, a credential is `id:secret`, or only a secret. */
static const char *make_form(bergy_arena *arena, const char *credential, const char *scope)
{
    bergy_buffer form = {.arena = arena};
    const char *colon = strchr(credential, ':');
    bergy_buffer_printf(&form, "grant_type=client_credentials&scope=%s&client_secret=%s",
                        bergy_http_escape(arena, scope ? scope : "catalog", ""),
                        bergy_http_escape(arena, colon ? colon + 1 : credential, ""));
    if (colon) {
        const char *id = bergy_text_slice(arena, credential, (size_t)(colon - credential));
        bergy_buffer_printf(&form, "&client_id=%s", bergy_http_escape(arena, id, ""));
    }
    return bergy_buffer_text(&form);
}

bergy_token_source *bergy_token_source_new(bergy_arena *arena, bergy_http_client *http,
                                           const char *catalog_url, const bergy_json *settings)
{
    bergy_token_source *source = BERGY_NEW(arena, bergy_token_source);
    const char *token = variable("BERGY_REST_TOKEN");
    const char *credential = variable("BERGY_REST_CREDENTIAL");
    if (!token && !credential) {
        token = bergy_json_get_string(settings, "token");
        credential = bergy_json_get_string(settings, "credential");
    }
    pthread_mutex_init(&source->lock, NULL);
    bergy_arena_init(&source->arena);
    bergy_arena_defer(arena, close_source, source);
    source->http = http;
    source->token = bergy_text_copy(&source->arena, token);
    source->renew_at_us = token ? INT64_MAX : INT64_MIN;
    source->url = bergy_json_get_string(settings, "oauth2-server-uri");
    if (!source->url)
        source->url = bergy_text_format(arena, "%s/v1/oauth/tokens", catalog_url);
    if (credential)
        source->form = make_form(arena, credential, bergy_json_get_string(settings, "scope"));
    return source;
}

/* The description is left out, since a server may repeat the secret in it. */
static bergy_status fail_refused(int status, const bergy_json *body, bergy_error *err)
{
    const char *code = bergy_json_get_string(body, "error");
    if (status != 400 && status != 401 && status != 403)
        return bergy_fail(err, BERGY_IO, "the token server answered %d, with no token", status);
    return bergy_fail(err, BERGY_DENIED, "denied: the token server answered %d%s%s", status,
                      code ? ": " : "", code ? code : "");
}

static bergy_status renew(bergy_token_source *source, bergy_arena *scratch, bergy_error *err)
{
    bergy_http_request request = {"POST", source->url, .body = bergy_bytes_of(source->form)};
    bergy_http_reply reply;
    bergy_json *body;
    bergy_error unparsed;
    BERGY_PUSH(scratch, &request.headers,
               (bergy_http_header){"Content-Type", "application/x-www-form-urlencoded"});
    int64_t asked_us = bergy_clock_monotonic_us();
    BERGY_TRY(bergy_http_send(&reply, source->http, scratch, &request, err));
    if (bergy_json_parse(&body, scratch, reply.body, &unparsed) != BERGY_OK)
        body = NULL;
    const char *token = bergy_json_get_string(body, "access_token");
    if (reply.status != 200 || !token)
        return fail_refused(reply.status, body, err);
    int64_t life_s = bergy_json_as_int(bergy_json_get(body, "expires_in"));
    bergy_arena_release(&source->arena);
    source->token = bergy_text_copy(&source->arena, token);
    source->renew_at_us =
        life_s > 0 && life_s < INT32_MAX ? asked_us + life_s * USED_US_PER_S : INT64_MAX;
    return BERGY_OK;
}

bergy_status bergy_token_get(const char **out, bergy_token_source *source, bergy_arena *arena,
                             const char *refused, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    pthread_mutex_lock(&source->lock);
    bool is_spent = bergy_clock_monotonic_us() >= source->renew_at_us ||
                    (refused && bergy_text_equal(refused, source->token));
    if (source->form && is_spent)
        status = renew(source, arena, err);
    *out = bergy_text_copy(arena, source->token);
    pthread_mutex_unlock(&source->lock);
    return status == BERGY_OK ? BERGY_OK : bergy_wrap(err, "getting an OAuth2 token");
}
