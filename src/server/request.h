/* Making a request from what a client sent. */
#ifndef BERGY_SERVER_REQUEST_H
#define BERGY_SERVER_REQUEST_H

#include "server/http.h"

/** Fill the segments and the query from `request->target`. */
bergy_status bergy_request_parse_target(bergy_request *request, bergy_error *err);

bool bergy_request_accepts_gzip(const bergy_request *request);

#endif
