/* Making secrets, and the hashes that are stored in their place. */
#ifndef BERGY_CATALOG_IDENTITY_SECRET_H
#define BERGY_CATALOG_IDENTITY_SECRET_H

#include "base/text.h"

/** 128 random bits, in hex. */
const char *bergy_secret_new(bergy_arena *arena);
/** SHA-256 in hex: enough for a random secret, but not for a password. */
const char *bergy_secret_digest(bergy_arena *arena, const char *secret);

/** Salted, and slow on purpose. BERGY_INVALID for a password that is too short or too long. */
bergy_status bergy_password_hash(const char **out, bergy_arena *arena, const char *password,
                                 bergy_error *err);
/** Nothing matches a NULL `hash`, but that takes as long to find out. */
bergy_status bergy_password_matches(bool *out, bergy_arena *arena, const char *password,
                                    const char *hash, bergy_error *err);

#endif
