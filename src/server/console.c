/* GET /ui/: the web console's files. They hold nothing of the lake, so they need no login. */
#include "server/console.h"

#include "server/http.h"
#include "server/request.h"

#include <string.h>

/* Even if a value became markup, it could run nothing and reach no other server. Chromium itself
 * sets style attributes when one types over a selection in the editor. */
#define CONTENT_POLICY                                                                          \
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; " \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors " \
    "'none'"

static const char *content_type(const char *name)
{
    const char *extension = strrchr(name, '.');
    if (bergy_text_equal(extension, ".js"))
        return "text/javascript; charset=utf-8";
    if (bergy_text_equal(extension, ".css"))
        return "text/css; charset=utf-8";
    if (bergy_text_equal(extension, ".svg"))
        return "image/svg+xml";
    return "text/html; charset=utf-8";
}

static const bergy_console_file *find_file(bergy_request *request)
{
    if (request->segments.count != 2)
        return NULL;
    const char *name = request->segments.items[1];
    for (const bergy_console_file *file = bergy_console_files; file->name; file++)
        if (bergy_text_equal(file->name, *name ? name : "index.html"))
            return file;
    return NULL;
}

static void send_file(bergy_response *response, const bergy_request *request,
                      const bergy_console_file *file)
{
    /* The tag is weak because the server may compress the body. */
    const char *tag = bergy_text_format(request->arena, "W/\"%s\"", file->digest);
    bergy_response_header(response, "ETag", tag);
    bergy_response_header(response, "Cache-Control", "no-cache");
    bergy_response_header(response, "Content-Security-Policy", CONTENT_POLICY);

    const char *known = bergy_request_header(request, "If-None-Match");
    if (known && strstr(known, file->digest)) {
        response->status = 304;
        return;
    }
    response->content_type = content_type(file->name);
    bergy_buffer_append(&response->body, file->data, file->size);
}

static void handle_console(bergy_response *response, bergy_request *request, void *state)
{
    (void)state;
    if (!bergy_request_require_get(response, request))
        return;
    const bergy_console_file *file = find_file(request);
    if (request->segments.count < 2) {
        response->status = 302;
        bergy_response_header(response, "Location", "/ui/");
    } else if (file) {
        send_file(response, request, file);
    } else {
        bergy_response_error(response, 404, "NotFoundException", "the console has no such file");
    }
}

const bergy_api bergy_api_console = {.handle = handle_console, .is_public = true};
