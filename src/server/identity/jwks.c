#include "server/identity/jwks.h"

#include <pthread.h>
#include <string.h>

#include "base/json_field.h"
#include "base/system.h"
#include "server/address.h"
#include "storage/http.h"

#define SECOND_US INT64_C(1000000)
/* So that forged tokens cannot make us flood the provider. */
#define FETCH_PAUSE_US SECOND_US
/* How long past their age keys still serve, while the provider is down. */
#define OUTAGE_US_MAX (3600 * SECOND_US)

enum {
    DOCUMENT_SIZE_MAX = 1 << 20,
    STALL_TIMEOUT_S = 5,
};

struct bergy_jwks {
    bergy_jwks_options options;
    bergy_http_client *client;

    pthread_mutex_t fetching; /* Guards these two. It is taken before `lock`. */
    int64_t next_fetch_us;
    bergy_error failure; /* Of the last fetch. */

    pthread_mutex_t lock; /* Guards the rest. */
    bergy_arena arena;
    const bergy_json *keys;
    int64_t stale_us;
};

static bergy_status check_url(bergy_arena *arena, const char *url, bergy_error *err)
{
    if (bergy_text_starts_with(url, "https://"))
        return BERGY_OK;
    if (bergy_text_starts_with(url, "http://")) {
        const char *host = url + strlen("http://");
        if (bergy_host_is_loopback(bergy_text_slice(arena, host, strcspn(host, "/"))))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "\"%s\" must be https, or http on loopback", url);
}

static void release(void *resource)
{
    bergy_jwks *self = resource;
    bergy_arena_release(&self->arena);
}

bergy_status bergy_jwks_open(bergy_jwks **out, bergy_arena *arena, bergy_jwks_options options,
                             bergy_error *err)
{
    const char *url = options.url ? options.url : options.issuer;
    BERGY_TRY(check_url(arena, url, err));
    bergy_http_options http = {.ca_file = options.ca_file,
                               .attempts = 2,
                               .stall_timeout_s = STALL_TIMEOUT_S,
                               .is_direct = bergy_text_starts_with(url, "http://")};
    bergy_jwks *self = BERGY_NEW(arena, bergy_jwks);
    self->options = options;
    self->client = bergy_http_client_new(arena, http);
    pthread_mutex_init(&self->fetching, NULL);
    pthread_mutex_init(&self->lock, NULL);
    bergy_arena_init(&self->arena);
    bergy_arena_defer(arena, release, self);
    *out = self;
    return BERGY_OK;
}

static bergy_status get(bergy_json **out, const bergy_jwks *self, bergy_arena *arena,
                        const char *url, bergy_error *err)
{
    bergy_http_request request = {"GET", url, .reply_size_max = DOCUMENT_SIZE_MAX};
    bergy_http_reply reply;
    BERGY_TRY(check_url(arena, url, err));
    BERGY_TRY(bergy_http_send(&reply, self->client, arena, &request, err));
    if (reply.status != 200)
        return bergy_fail(err, BERGY_IO, "\"%s\" answered %d", url, reply.status);
    return bergy_json_parse(out, arena, reply.body, err);
}

static bergy_status discover(const char **out, const bergy_jwks *self, bergy_arena *arena,
                             bergy_error *err)
{
    const char *issuer = self->options.issuer;
    const char *url = bergy_text_format(arena, "%s%s.well-known/openid-configuration", issuer,
                                        bergy_text_ends_with(issuer, "/") ? "" : "/");
    bergy_json *document = NULL;
    BERGY_TRY(get(&document, self, arena, url, err));
    if (!bergy_text_equal(bergy_json_get_string(document, "issuer"), issuer))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" names another issuer", url);
    return bergy_json_read_string(out, document, "jwks_uri", BERGY_REQUIRED, err);
}

static bergy_status fetch(bergy_jwks *self, bergy_arena *arena, bergy_error *err)
{
    const char *url = self->options.url;
    bergy_json *document = NULL;
    const bergy_json *keys;

    if (!url)
        BERGY_TRY(discover(&url, self, arena, err));
    BERGY_TRY(get(&document, self, arena, url, err));
    BERGY_TRY(bergy_json_read(&keys, document, "keys", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    pthread_mutex_lock(&self->lock);
    bergy_arena_release(&self->arena);
    self->keys = bergy_json_deep_copy(&self->arena, keys);
    self->stale_us = bergy_clock_monotonic_us() + self->options.max_age_s * SECOND_US;
    pthread_mutex_unlock(&self->lock);
    return BERGY_OK;
}

/* A copy, or NULL if they have been stale for more than `grace_us`. */
static const bergy_json *keys_within(bergy_jwks *self, bergy_arena *arena, int64_t grace_us)
{
    pthread_mutex_lock(&self->lock);
    bool is_usable = self->keys && bergy_clock_monotonic_us() < self->stale_us + grace_us;
    const bergy_json *keys = is_usable ? bergy_json_deep_copy(arena, self->keys) : NULL;
    pthread_mutex_unlock(&self->lock);
    return keys;
}

static bergy_status refresh(const bergy_json **out, bergy_jwks *self, bergy_arena *arena,
                            bergy_error *err)
{
    pthread_mutex_lock(&self->fetching);
    if (bergy_clock_monotonic_us() >= self->next_fetch_us) {
        fetch(self, arena, &self->failure);
        self->next_fetch_us = bergy_clock_monotonic_us() + FETCH_PAUSE_US;
    }
    *out = keys_within(self, arena, OUTAGE_US_MAX);
    if (!*out)
        bergy_error_set(err, BERGY_IO, "fetching the OIDC provider's keys: %s",
                        self->failure.message);
    pthread_mutex_unlock(&self->fetching);
    return *out ? BERGY_OK : bergy_failure(err);
}

bergy_status bergy_jwks_verify(bergy_jwks *self, bergy_arena *arena, const bergy_jwt *token,
                               bergy_error *err)
{
    const bergy_json *keys = keys_within(self, arena, 0);
    if (bergy_jwt_is_signed_by(token, arena, keys))
        return BERGY_OK;
    BERGY_TRY(refresh(&keys, self, arena, err));
    if (bergy_jwt_is_signed_by(token, arena, keys))
        return BERGY_OK;
    return bergy_fail(err, BERGY_DENIED, "the token's signature fits none of the provider's keys");
}
