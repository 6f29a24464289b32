#include "server/identity/oidc.h"

#include <math.h>
#include <string.h>

#include "base/json_field.h"
#include "base/system.h"
#include "server/identity/jwks.h"

enum {
    KEYS_MAX_AGE_S = 300,
    /* How far the provider's clock may be ahead. An expiry gets no such grace. */
    CLOCK_SKEW_S = 60,
    RENEWABLE_S_MAX = 24 * 60 * 60,
};

struct bergy_oidc {
    const char *issuer;
    const char *audience;
    const char *user_claim;
    const char *roles_claim;
    const bergy_json *roles;        /* Ours, by the claim's value. */
    const bergy_json *applications; /* Audiences, by user. */
    bergy_jwks *keys;
};

static bergy_status check_keys(const bergy_json *settings, bergy_error *err)
{
    static const char *const KEYS[] = {"issuer",       "audience",       "user-claim",
                                       "roles-claim",  "roles",          "jwks-uri",
                                       "applications", "jwks-max-age-s", "ca-file"};
    bergy_json_keys known = {KEYS, BERGY_COUNT(KEYS)};
    return bergy_json_check_keys(settings, known, err);
}

static bergy_status open_keys(bergy_oidc *self, bergy_arena *arena, const bergy_json *settings,
                              bergy_error *err)
{
    bergy_jwks_options options = {self->issuer, .max_age_s = KEYS_MAX_AGE_S};
    BERGY_TRY(bergy_json_read_string(&options.url, settings, "jwks-uri", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string(&options.ca_file, settings, "ca-file", BERGY_OPTIONAL, err));
    BERGY_TRY(
        bergy_json_read_int32(&options.max_age_s, settings, "jwks-max-age-s", BERGY_OPTIONAL, err));
    if (options.max_age_s < 1)
        return bergy_fail(err, BERGY_INVALID, "\"jwks-max-age-s\" must be at least 1");
    return bergy_jwks_open(&self->keys, arena, options, err);
}

bergy_status bergy_oidc_open(bergy_oidc **out, bergy_arena *arena, const bergy_json *settings,
                             bergy_error *err)
{
    bergy_oidc *self = BERGY_NEW(arena, bergy_oidc);
    *self = (bergy_oidc){.user_claim = "sub", .roles_claim = "groups"};
    *out = self;
    BERGY_TRY(check_keys(settings, err));
    BERGY_TRY(bergy_json_read_string(&self->issuer, settings, "issuer", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&self->audience, settings, "audience", BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_json_read_string(&self->user_claim, settings, "user-claim", BERGY_OPTIONAL, err));
    BERGY_TRY(
        bergy_json_read_string(&self->roles_claim, settings, "roles-claim", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string_map(&self->roles, settings, "roles", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string_map(&self->applications, settings, "applications",
                                         BERGY_OPTIONAL, err));
    return open_keys(self, arena, settings, err);
}

/* Whether a claim is that string, or a list with it. */
static bool holds(const bergy_json *claim, const char *wanted)
{
    if (!wanted)
        return false;
    if (bergy_json_kind_of(claim) != BERGY_JSON_ARRAY)
        return bergy_text_equal(bergy_json_as_string(claim), wanted);
    for (size_t i = 0; i < bergy_json_size(claim); i++)
        if (bergy_text_equal(bergy_json_as_string(bergy_json_at(claim, i)), wanted))
            return true;
    return false;
}

/* By its whole name, which may be a URL; or else by a path, such as "realm_access.roles". */
static const bergy_json *find_claim(bergy_arena *arena, const bergy_json *claims, const char *name)
{
    const char *dot;
    while (!bergy_json_get(claims, name) && (dot = strchr(name, '.'))) {
        claims = bergy_json_get(claims, bergy_text_slice(arena, name, (size_t)(dot - name)));
        name = dot + 1;
    }
    return bergy_json_get(claims, name);
}

static bergy_status check_audience(const bergy_oidc *self, const bergy_json *claims,
                                   const char *application, bergy_error *err)
{
    const bergy_json *audience = bergy_json_get(claims, "aud");
    if (holds(audience, self->audience))
        return BERGY_OK;
    for (bergy_json_member member = {0}; bergy_json_next(&member, self->applications);)
        if (application && bergy_text_equal_folded(member.key, application) &&
            holds(audience, bergy_json_as_string(member.value)))
            return BERGY_OK;
    return bergy_fail(err, BERGY_DENIED, "the token is meant for another audience");
}

static bergy_status read_lifetime(bergy_identity *out, const bergy_json *claims, bergy_error *err)
{
    double now_s = (double)bergy_clock_now_ms() / 1000;
    double expires_s = bergy_json_as_real(bergy_json_get(claims, "exp"));
    if (expires_s <= now_s)
        return bergy_fail(err, BERGY_DENIED, "the token has expired, or has no expiry");
    if (bergy_json_as_real(bergy_json_get(claims, "nbf")) > now_s + CLOCK_SKEW_S)
        return bergy_fail(err, BERGY_DENIED, "the token is not valid yet");
    out->expires_ms = (int64_t)(fmin(expires_s, now_s + RENEWABLE_S_MAX) * 1000);
    out->renewable_until_ms = out->expires_ms;
    return BERGY_OK;
}

static bergy_status read_user(bergy_identity *out, const bergy_oidc *self, bergy_arena *arena,
                              const bergy_json *claims, bergy_error *err)
{
    out->user = bergy_json_as_string(find_claim(arena, claims, self->user_claim));
    if (!out->user || !bergy_principal_name_is_valid(out->user))
        return bergy_fail(err, BERGY_DENIED, "the token's claim \"%s\" holds no name for a user",
                          self->user_claim);
    const bergy_json *verified = bergy_json_get(claims, "email_verified");
    if (bergy_text_equal(self->user_claim, "email") && verified && !bergy_json_as_bool(verified) &&
        !holds(verified, "true"))
        return bergy_fail(err, BERGY_DENIED, "the token's email address is not verified");
    const bergy_json *groups = find_claim(arena, claims, self->roles_claim);
    for (bergy_json_member member = {0}; bergy_json_next(&member, self->roles);) {
        const char *role = bergy_json_as_string(member.value);
        if (role && holds(groups, member.key))
            BERGY_PUSH(arena, &out->roles, role);
    }
    return BERGY_OK;
}

/* A person who picks a stored user's name at the provider must not get that user's rights. */
static bergy_status link_user(bergy_identity *identity, bergy_catalog *catalog, bergy_arena *arena,
                              bergy_error *err)
{
    bergy_principal user;
    bergy_login login;
    BERGY_TRY(bergy_principal_find(&user, catalog, arena, identity->user, err));
    if (!user.name)
        return BERGY_OK;
    BERGY_TRY(bergy_login_read(&login, catalog, arena, user.id, err));
    if (!login.is_external)
        return bergy_fail(err, BERGY_DENIED, "\"%s\" is a %s of this lake, and is not EXTERNAL",
                          user.name, bergy_principal_kind_name(user.is_role));
    identity->user = user.name;
    identity->user_id = user.id;
    identity->generation = login.generation;
    return BERGY_OK;
}

bergy_status bergy_oidc_verify(bergy_identity *out, bergy_oidc *self, bergy_catalog *catalog,
                               bergy_arena *arena, const char *token, const char *application,
                               bergy_error *err)
{
    bergy_jwt jwt;
    *out = (bergy_identity){0};
    BERGY_TRY(bergy_jwt_parse(&jwt, arena, token, err));
    if (!bergy_text_equal(bergy_json_get_string(jwt.claims, "iss"), self->issuer))
        return bergy_fail(err, BERGY_DENIED, "the token is from another issuer");
    BERGY_TRY(bergy_jwks_verify(self->keys, arena, &jwt, err));
    BERGY_TRY(check_audience(self, jwt.claims, application, err));
    BERGY_TRY(read_lifetime(out, jwt.claims, err));
    BERGY_TRY(read_user(out, self, arena, jwt.claims, err));
    return link_user(out, catalog, arena, err);
}
