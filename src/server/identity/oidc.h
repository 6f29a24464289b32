/* Tokens of an OpenID Connect provider, and whom they stand for. Threads may share one. */
#ifndef BERGY_SERVER_IDENTITY_OIDC_H
#define BERGY_SERVER_IDENTITY_OIDC_H

#include "catalog/identity/token.h"

typedef struct bergy_oidc bergy_oidc;

/** `settings` is the configuration's "oidc", and must outlive the provider. */
bergy_status bergy_oidc_open(bergy_oidc **out, bergy_arena *arena, const bergy_json *settings,
                             bergy_error *err);

/**
 * BERGY_DENIED if the token is refused. `application` is the user who offers it in an exchange, or
 * NULL: the settings may give that user an audience of its own.
 */
bergy_status bergy_oidc_verify(bergy_identity *out, bergy_oidc *self, bergy_catalog *catalog,
                               bergy_arena *arena, const char *token, const char *application,
                               bergy_error *err);

#endif
