/*
 * A token is `bergy_EXPIRY_OWNER_SECRET`. Its item's key is the expiry and the token's hash, so
 * that a listing starts with the expired ones.
 */
#include "catalog/identity/token.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "catalog/identity/secret.h"

#define KIND "token"
#define PREFIX "bergy_"

enum {
    EXPIRY_AT = sizeof PREFIX - 1,
    EXPIRY_SIZE = 12,
    OWNER_AT = EXPIRY_AT + EXPIRY_SIZE + 1,
    OWNER_SIZE = 16,
    TOKEN_SIZE = OWNER_AT + OWNER_SIZE + 1 + 32,
    /* For each that is issued, so they go faster than they come. */
    SWEPT_MAX = 8,
};

bool bergy_bearer_is_ours(const char *token)
{
    return bergy_text_starts_with(token, PREFIX) && strlen(token) == TOKEN_SIZE &&
           strspn(token + EXPIRY_AT, "0123456789abcdef_") == TOKEN_SIZE - EXPIRY_AT;
}

static const char *owner_of(bergy_arena *arena, const bergy_identity *identity)
{
    const char *digest = bergy_secret_digest(arena, identity->user_id ? identity->user_id : "");
    return bergy_text_slice(arena, digest, OWNER_SIZE);
}

bool bergy_bearer_names(bergy_arena *arena, const char *token, const bergy_identity *identity)
{
    return identity->user_id && bergy_bearer_is_ours(token) &&
           bergy_text_starts_with(token + OWNER_AT, owner_of(arena, identity));
}

static const char *key_of(bergy_arena *arena, const char *token)
{
    return bergy_text_format(arena, "%.*s_%s", EXPIRY_SIZE, token + EXPIRY_AT,
                             bergy_secret_digest(arena, token));
}

static bool has_expired(const char *key)
{
    return strtoll(key, NULL, 16) <= bergy_clock_now_ms();
}

static const bergy_json *encode(bergy_arena *arena, const bergy_identity *identity)
{
    bergy_json *value = bergy_json_object(arena);
    bergy_json_set_string(value, "user", identity->user);
    bergy_json_set_string(value, "user-id", identity->user_id);
    bergy_json_set_string(value, "generation", identity->generation);
    bergy_json_set_int(value, "expires-ms", identity->expires_ms);
    bergy_json_set_int(value, "renewable-until-ms", identity->renewable_until_ms);
    bergy_json *roles = bergy_json_set_array(value, "roles");
    for (size_t i = 0; i < identity->roles.count; i++)
        bergy_json_push_string(roles, identity->roles.items[i]);
    return value;
}

static bergy_status decode(bergy_identity *out, bergy_arena *arena, const bergy_json *value,
                           bergy_error *err)
{
    *out = (bergy_identity){
        .user = bergy_json_get_string(value, "user"),
        .user_id = bergy_json_get_string(value, "user-id"),
        .generation = bergy_json_get_string(value, "generation"),
        .expires_ms = bergy_json_as_int(bergy_json_get(value, "expires-ms")),
        .renewable_until_ms = bergy_json_as_int(bergy_json_get(value, "renewable-until-ms")),
    };
    if (!out->user)
        return bergy_fail(err, BERGY_CORRUPT, "a token in the catalog is damaged");
    const bergy_json *roles = bergy_json_get(value, "roles");
    for (size_t i = 0; i < bergy_json_size(roles); i++) {
        const char *role = bergy_json_as_string(bergy_json_at(roles, i));
        if (role)
            BERGY_PUSH(arena, &out->roles, role);
    }
    return BERGY_OK;
}

bergy_status bergy_bearer_issue(const char **out, bergy_catalog *catalog, bergy_arena *arena,
                                const bergy_identity *identity, bergy_error *err)
{
    struct bergy_store *store = bergy_catalog_store(catalog);
    bergy_item_edit edits[SWEPT_MAX + 1];
    size_t count = 0;
    bergy_items oldest;

    bergy_item_range range = {KIND, .limit = SWEPT_MAX};
    BERGY_TRY(bergy_item_list(&oldest, store, arena, range, err));
    for (size_t i = 0; i < oldest.count && has_expired(oldest.items[i].key); i++)
        edits[count++] = (bergy_item_edit){KIND, oldest.items[i].key, BERGY_ITEM_ANY};
    *out = bergy_text_format(arena, PREFIX "%0*" PRIx64 "_%s_%s", EXPIRY_SIZE, identity->expires_ms,
                             owner_of(arena, identity), bergy_secret_new(arena));
    assert(bergy_bearer_is_ours(*out));
    edits[count++] =
        (bergy_item_edit){KIND, key_of(arena, *out), BERGY_ITEM_ANY, encode(arena, identity)};
    return bergy_item_change(store, edits, count, err);
}

static bergy_status refuse_unknown(bergy_error *err)
{
    return bergy_fail(err, BERGY_DENIED, "the token is unknown, or has been revoked");
}

bergy_status bergy_bearer_verify(bergy_identity *out, bergy_catalog *catalog, bergy_arena *arena,
                                 const char *token, bergy_error *err)
{
    bergy_item item;
    bergy_principal user;
    bergy_login login = {0};

    if (!bergy_bearer_is_ours(token))
        return refuse_unknown(err);
    const char *key = key_of(arena, token);
    if (has_expired(key))
        return bergy_fail(err, BERGY_DENIED, "the token has expired");
    BERGY_TRY(bergy_item_get(&item, bergy_catalog_store(catalog), arena, KIND, key, err));
    if (!item.value)
        return refuse_unknown(err);
    BERGY_TRY(decode(out, arena, item.value, err));
    BERGY_TRY(bergy_principal_find(&user, catalog, arena, out->user, err));
    if (!bergy_text_equal(user.id, out->user_id))
        return refuse_unknown(err);
    if (user.id)
        BERGY_TRY(bergy_login_read(&login, catalog, arena, user.id, err));
    return bergy_text_equal(login.generation, out->generation) ? BERGY_OK : refuse_unknown(err);
}

bergy_status bergy_bearer_revoke(bergy_catalog *catalog, bergy_arena *arena, const char *token,
                                 bergy_error *err)
{
    struct bergy_store *store = bergy_catalog_store(catalog);
    bergy_item item;

    if (!bergy_bearer_is_ours(token))
        return BERGY_OK;
    /* Anyone may ask, so a made-up token must not cost a write. */
    bergy_item_edit edit = {KIND, key_of(arena, token), BERGY_ITEM_ANY};
    BERGY_TRY(bergy_item_get(&item, store, arena, KIND, edit.key, err));
    return item.value ? bergy_item_change(store, &edit, 1, err) : BERGY_OK;
}
