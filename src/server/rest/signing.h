/* Remote signing: an engine with no keys has each of its requests to S3 signed by the server. */
#ifndef BERGY_SERVER_REST_SIGNING_H
#define BERGY_SERVER_REST_SIGNING_H

#include "server/rest/call.h"

typedef struct bergy_rest_signer bergy_rest_signer;

/** Threads may share it. A fault in the settings is reported when it is used. */
bergy_rest_signer *bergy_rest_signer_new(bergy_arena *arena, const bergy_catalog *catalog);

bergy_rest_handler bergy_rest_sign;

/** The "config" of a table's answer. It is empty unless the client asked for signing. */
bergy_json *bergy_rest_signing_config(const bergy_rest_call *call, bergy_name name,
                                      const char *location);

/** Let the caller have requests signed for the location of a table that is not committed yet. */
bergy_status bergy_rest_lend_location(bergy_rest_call *call, const char *location,
                                      bergy_error *err);

#endif
