/* Bergy's own bearer tokens. The store holds only their hashes, and every server shares them. */
#ifndef BERGY_CATALOG_IDENTITY_TOKEN_H
#define BERGY_CATALOG_IDENTITY_TOKEN_H

#include "catalog/identity/login.h"

/** Whom a credential stands for, and for how long. */
typedef struct bergy_identity {
    const char *user;
    const char *user_id;    /* NULL for a person whom only the provider knows. */
    const char *generation; /* Of the user's login, when the credential was checked. */
    bergy_strings roles;    /* From the provider's claims. */
    int64_t expires_ms;
    int64_t renewable_until_ms; /* No token that descends from the credential lasts longer. */
} bergy_identity;

/** Only by its looks. */
bool bergy_bearer_is_ours(const char *token);
/** Only by its looks, too; but also once it has expired and been forgotten. */
bool bergy_bearer_names(bergy_arena *arena, const char *token, const bergy_identity *identity);

bergy_status bergy_bearer_issue(const char **out, bergy_catalog *catalog, bergy_arena *arena,
                                const bergy_identity *identity, bergy_error *err);
/** BERGY_DENIED if it is unknown, expired or revoked, or its user has changed since. */
bergy_status bergy_bearer_verify(bergy_identity *out, bergy_catalog *catalog, bergy_arena *arena,
                                 const char *token, bergy_error *err);
/** An unknown one is no failure. */
bergy_status bergy_bearer_revoke(bergy_catalog *catalog, bergy_arena *arena, const char *token,
                                 bergy_error *err);

#endif
