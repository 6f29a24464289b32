/* Which route a request takes. */
#ifndef BERGY_SERVER_REST_ROUTES_H
#define BERGY_SERVER_REST_ROUTES_H

#include "server/rest/call.h"

typedef struct bergy_rest_router bergy_rest_router;

bergy_rest_router *bergy_rest_router_new(bergy_arena *arena);

/** Set the call's ref and route, and the request's captures; or refuse with 404 or 405. */
bergy_status bergy_rest_find_route(bergy_rest_call *call, const bergy_rest_router *router,
                                   bergy_error *err);

#endif
