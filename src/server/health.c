/* GET /health */
#include "server/http.h"

static void handle_health(bergy_response *response, bergy_request *request, void *state)
{
    (void)state;
    if (!bergy_text_equal(request->method, "GET") && !bergy_text_equal(request->method, "HEAD")) {
        bergy_response_header(response, "Allow", "GET, HEAD");
        bergy_response_error(response, 405, "MethodNotAllowedException", "use GET or HEAD");
        return;
    }
    bergy_response_json(response, 200, NULL);
    bergy_buffer_print(&response->body, "{\"status\":\"ready\"}");
}

const bergy_api bergy_api_health = {.handle = handle_health, .is_public = true};
