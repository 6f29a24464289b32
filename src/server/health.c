/* GET /health */
#include "server/request.h"

static void handle_health(bergy_response *response, bergy_request *request, void *state)
{
    (void)state;
    if (!bergy_request_require_get(response, request))
        return;
    bergy_response_json(response, request->is_draining ? 503 : 200, NULL);
    bergy_buffer_printf(&response->body, "{\"status\":\"%s\"}",
                        request->is_draining ? "draining" : "ready");
}

const bergy_api bergy_api_health = {.handle = handle_health, .is_public = true};
