/* Checking passwords, with a limit on failures. Threads may share it. */
#ifndef BERGY_SERVER_IDENTITY_PASSWORDS_H
#define BERGY_SERVER_IDENTITY_PASSWORDS_H

#include "catalog/identity/token.h"
#include "server/http.h"

/** Failures count for this long after the first. */
#define BERGY_LOGIN_WINDOW_S 60

typedef struct bergy_passwords bergy_passwords;

bergy_passwords *bergy_passwords_new(bergy_arena *arena);

/** BERGY_DENIED for a wrong name or password; BERGY_LIMIT, even for a right one, after too many. */
bergy_status bergy_passwords_check(bergy_identity *out, bergy_passwords *self,
                                   const bergy_request *request, const char *name,
                                   const char *password, bergy_error *err);

#endif
