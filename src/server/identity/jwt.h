/* Signed JSON Web Tokens: their form (RFC 7515) and their signatures (RFC 7518). */
#ifndef BERGY_SERVER_IDENTITY_JWT_H
#define BERGY_SERVER_IDENTITY_JWT_H

#include "base/json.h"

typedef struct bergy_jwt {
    const struct bergy_jwt_algorithm *algorithm;
    const char *key_id; /* Or NULL. */
    bergy_json *claims;
    bergy_bytes signed_part;
    bergy_bytes signature;
} bergy_jwt;

/** BERGY_DENIED if it is malformed, or its algorithm is not one of public keys. */
bergy_status bergy_jwt_parse(bergy_jwt *out, bergy_arena *arena, const char *text,
                             bergy_error *err);

/** `keys` is an array of JWKs. Those that are weak, unusable or meant otherwise are passed over. */
bool bergy_jwt_is_signed_by(const bergy_jwt *token, bergy_arena *arena, const bergy_json *keys);

#endif
