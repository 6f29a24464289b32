/*
 * How a user logs in. It is bound to the user's id, so a later namesake inherits nothing.
 * Nothing here checks who asks. Results live in `arena`.
 */
#ifndef BERGY_CATALOG_IDENTITY_LOGIN_H
#define BERGY_CATALOG_IDENTITY_LOGIN_H

#include "catalog/access/principal.h"

typedef struct bergy_login {
    const char *hash;       /* Of the password, or NULL if there is none. */
    bool is_external;       /* The OIDC provider vouches for this user. */
    const char *generation; /* New with each change, which so ends the user's tokens. Or NULL. */
} bergy_login;

bergy_status bergy_login_read(bergy_login *out, bergy_catalog *catalog, bergy_arena *arena,
                              const char *user_id, bergy_error *err);
/** The generation is chosen here. With a password, logins become required. */
bergy_status bergy_login_write(bergy_catalog *catalog, bergy_arena *arena, const char *user_id,
                               bergy_login login, bergy_error *err);
/** End the user's tokens, and change nothing else. */
bergy_status bergy_login_revoke_tokens(bergy_catalog *catalog, bergy_arena *arena,
                                       const char *user_id, bergy_error *err);
bergy_status bergy_login_remove(bergy_catalog *catalog, const char *user_id, bergy_error *err);

/** Whether servers ask callers to log in. Once they do, nothing undoes it. */
bergy_status bergy_logins_are_required(bool *out, bergy_catalog *catalog, bergy_arena *arena,
                                       bergy_error *err);
bergy_status bergy_logins_require(bergy_catalog *catalog, bergy_arena *arena, bergy_error *err);

#endif
