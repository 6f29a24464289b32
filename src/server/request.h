/* Making a request from what a client sent, and checking it. */
#ifndef BERGY_SERVER_REQUEST_H
#define BERGY_SERVER_REQUEST_H

#include "server/http.h"

/** Fill the segments and the query from `request->target`. */
bergy_status bergy_request_parse_target(bergy_request *request, bergy_error *err);

bool bergy_request_accepts_gzip(const bergy_request *request);

/** False, with the refusal in `response`, unless the method is GET or HEAD. */
bool bergy_request_require_get(bergy_response *response, const bergy_request *request);

#endif
