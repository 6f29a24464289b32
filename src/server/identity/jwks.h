/* An OIDC provider's public keys: fetched when needed, and kept fresh. Threads may share them. */
#ifndef BERGY_SERVER_IDENTITY_JWKS_H
#define BERGY_SERVER_IDENTITY_JWKS_H

#include "server/identity/jwt.h"

typedef struct bergy_jwks bergy_jwks;

/** The strings must outlive the keys. */
typedef struct bergy_jwks_options {
    const char *issuer;
    const char *url;     /* If NULL, the issuer's discovery document gives it. */
    const char *ca_file; /* Or NULL. */
    int32_t max_age_s;
} bergy_jwks_options;

/** It fetches nothing yet. BERGY_INVALID for a URL that is neither HTTPS nor on loopback. */
bergy_status bergy_jwks_open(bergy_jwks **out, bergy_arena *arena, bergy_jwks_options options,
                             bergy_error *err);

/** BERGY_DENIED if none of the keys signed it; BERGY_IO if there are none to be had. */
bergy_status bergy_jwks_verify(bergy_jwks *self, bergy_arena *arena, const bergy_jwt *token,
                               bergy_error *err);

#endif
