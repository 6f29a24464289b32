#include "server/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bergy_status bergy_url_decode(const char **out, bergy_arena *arena, const char *text, size_t size,
                              bergy_error *err)
{
    uint8_t *bytes = bergy_arena_alloc(arena, size + 1, 1);
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '%') {
            bytes[count++] = text[i] == '+' ? ' ' : (uint8_t)text[i];
            continue;
        }
        if (size - i < 3 || !isxdigit((uint8_t)text[i + 1]) || !isxdigit((uint8_t)text[i + 2]))
            return bergy_fail(err, BERGY_INVALID, "the URL has a %% without two hex digits");
        const char digits[] = {text[i + 1], text[i + 2], '\0'};
        bytes[count++] = (uint8_t)strtoul(digits, NULL, 16);
        i += 2;
    }
    if (memchr(bytes, 0, count) || !bergy_utf8_is_valid((bergy_bytes){bytes, count}))
        return bergy_fail(err, BERGY_INVALID, "the URL has a zero byte, or is not UTF-8");
    *out = (const char *)bytes;
    return BERGY_OK;
}

/* `text` is at the `?`, or at the end. */
static bergy_status parse_query(bergy_request *request, const char *text, bergy_error *err)
{
    while (*text) {
        text++;
        size_t size = strcspn(text, "&");
        size_t name_size = strcspn(text, "&=");
        size_t value_start = name_size < size ? name_size + 1 : size;
        bergy_http_field field;
        BERGY_TRY(bergy_url_decode(&field.name, request->arena, text, name_size, err));
        BERGY_TRY(bergy_url_decode(&field.value, request->arena, text + value_start,
                                   size - value_start, err));
        if (size > 0)
            BERGY_PUSH(request->arena, &request->query, field);
        text += size;
    }
    return BERGY_OK;
}

bergy_status bergy_request_parse_target(bergy_request *request, bergy_error *err)
{
    const char *text = request->target;
    if (*text != '/')
        return bergy_fail(err, BERGY_INVALID, "the path does not start with a slash");
    while (*text == '/') {
        text++;
        size_t size = strcspn(text, "/?");
        const char *segment;
        BERGY_TRY(bergy_url_decode(&segment, request->arena, text, size, err));
        BERGY_PUSH(request->arena, &request->segments, segment);
        text += size;
    }
    return parse_query(request, text, err);
}

const char *bergy_request_header(const bergy_request *request, const char *name)
{
    for (size_t i = 0; i < request->headers.count; i++)
        if (bergy_text_equal_folded(request->headers.items[i].name, name))
            return request->headers.items[i].value;
    return NULL;
}

const char *bergy_request_query(const bergy_request *request, const char *name)
{
    for (size_t i = 0; i < request->query.count; i++)
        if (bergy_text_equal(request->query.items[i].name, name))
            return request->query.items[i].value;
    return NULL;
}

bergy_status bergy_request_json(bergy_json **out, const bergy_request *request, bergy_error *err)
{
    if (request->body.size == 0)
        return bergy_fail(err, BERGY_INVALID, "the request has no body");
    if (bergy_json_parse(out, request->arena, request->body, err) != BERGY_OK)
        return bergy_wrap(err, "reading the request's body");
    if (bergy_json_kind_of(*out) != BERGY_JSON_OBJECT)
        return bergy_fail(err, BERGY_INVALID, "the request's body is not a JSON object");
    return BERGY_OK;
}

bool bergy_request_accepts_gzip(const bergy_request *request)
{
    const char *header = bergy_request_header(request, "Accept-Encoding");
    if (!header)
        return false;
    char *rest = bergy_text_lower(request->arena, header);
    while (rest) {
        const char *item = strsep(&rest, ",");
        item += strspn(item, " \t");
        if (strcspn(item, " \t;") == strlen("gzip") && bergy_text_starts_with(item, "gzip")) {
            const char *weight = strstr(item, "q=");
            return !weight || strpbrk(weight, "123456789");
        }
    }
    return false;
}

bool bergy_request_match(bergy_request *request, size_t first, const char *pattern)
{
    bergy_strings captures = {0};
    size_t next = first;
    while (*pattern && !bergy_text_equal(pattern, "**")) {
        if (next >= request->segments.count)
            return false;
        const char *segment = request->segments.items[next++];
        size_t size = strcspn(pattern, "/");
        if (size == 1 && *pattern == '*' && *segment)
            BERGY_PUSH(request->arena, &captures, segment);
        else if (strncmp(segment, pattern, size) != 0 || segment[size])
            return false;
        pattern += size + (pattern[size] == '/');
    }
    if (!*pattern && next != request->segments.count)
        return false;
    request->captures = captures;
    return true;
}

const bergy_caller *bergy_request_caller(const bergy_request *request, const char *origin)
{
    const bergy_http_caller *peer = &request->caller;
    bergy_caller caller = {peer->user, peer->roles, peer->is_external, origin};
    return peer->user ? bergy_arena_copy(request->arena, &caller, sizeof caller) : NULL;
}

bool bergy_request_require_get(bergy_response *response, const bergy_request *request)
{
    if (bergy_text_equal(request->method, "GET") || bergy_text_equal(request->method, "HEAD"))
        return true;
    bergy_response_header(response, "Allow", "GET, HEAD");
    bergy_response_error(response, 405, "MethodNotAllowedException", "use GET or HEAD");
    return false;
}
