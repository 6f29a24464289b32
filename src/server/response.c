#include "server/http.h"

void bergy_response_header(bergy_response *response, const char *name, const char *value)
{
    bergy_arena *arena = response->body.arena;
    bergy_http_field field = {bergy_text_copy(arena, name), bergy_text_copy(arena, value)};
    BERGY_PUSH(arena, &response->headers, field);
}

void bergy_response_json(bergy_response *response, int status, const bergy_json *value)
{
    response->status = status;
    response->content_type = "application/json";
    response->source = NULL;
    response->body.size = 0;
    if (value)
        bergy_json_print(&response->body, value);
}

void bergy_response_error(bergy_response *response, int status, const char *type,
                          const char *message)
{
    bergy_arena *arena = response->body.arena;
    bergy_json *document = bergy_json_object(arena);
    bergy_json *error = bergy_json_set_object(document, "error");
    bergy_json_set_string(error, "message", message);
    bergy_json_set_string(error, "type", type);
    bergy_json_set_int(error, "code", status);
    response->note = bergy_text_copy(arena, message);
    bergy_response_json(response, status, document);
}
