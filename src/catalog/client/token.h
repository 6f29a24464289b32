/* Bearer tokens for a REST catalog: a fixed one, or those that OAuth2 client credentials earn. */
#ifndef BERGY_CATALOG_CLIENT_TOKEN_H
#define BERGY_CATALOG_CLIENT_TOKEN_H

#include "base/json.h"
#include "storage/http.h"

typedef struct bergy_token_source bergy_token_source;

/** $BERGY_REST_TOKEN and $BERGY_REST_CREDENTIAL come before `settings`. Threads may share it. */
bergy_token_source *bergy_token_source_new(bergy_arena *arena, bergy_http_client *http,
                                           const char *catalog_url, const bergy_json *settings);

/** NULL if there is nothing to sign in with. `refused`, if not NULL, is replaced if it can be. */
bergy_status bergy_token_get(const char **out, bergy_token_source *source, bergy_arena *arena,
                             const char *refused, bergy_error *err);

#endif
