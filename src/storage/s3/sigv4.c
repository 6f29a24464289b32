#include "storage/s3/sigv4.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *hex(bergy_arena *arena, bergy_bytes bytes)
{
    bergy_buffer text = {.arena = arena};
    bergy_buffer_print_hex(&text, bytes);
    return bergy_buffer_text(&text);
}

static const char *hash(bergy_arena *arena, bergy_bytes data)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    if (!SHA256(data.data, data.size, digest))
        abort();
    return hex(arena, (bergy_bytes){digest, sizeof digest});
}

static bergy_bytes mac(bergy_arena *arena, bergy_bytes key, const char *text)
{
    uint8_t *digest = BERGY_NEW_ARRAY(arena, uint8_t, SHA256_DIGEST_LENGTH);
    if (!HMAC(EVP_sha256(), key.data, (int)key.size, (const uint8_t *)text, strlen(text), digest,
              NULL))
        abort();
    return (bergy_bytes){digest, SHA256_DIGEST_LENGTH};
}

/* Clients escape more or less than they must; the signature covers one spelling. */
static const char *respell(bergy_arena *arena, const char *text, size_t size, bool is_path)
{
    bergy_bytes plain =
        bergy_http_unescape(arena, (bergy_bytes){(const uint8_t *)text, size}, false);
    return bergy_http_escape(arena, (const char *)plain.data, is_path ? "/" : "");
}

static int compare_pairs(const void *a, const void *b)
{
    const bergy_http_header *first = a;
    const bergy_http_header *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : strcmp(first->value, second->value);
}

static void print_query(bergy_buffer *out, const char *query)
{
    bergy_arena *arena = out->arena;
    bergy_http_headers pairs = {0};
    while (*(query += strspn(query, "&"))) {
        size_t size = strcspn(query, "&");
        size_t name_size = strcspn(query, "&=");
        size_t value_start = name_size + (name_size < size);
        BERGY_PUSH(
            arena, &pairs,
            (bergy_http_header){respell(arena, query, name_size, false),
                                respell(arena, query + value_start, size - value_start, false)});
        query += size;
    }
    if (pairs.count > 0)
        qsort(pairs.items, pairs.count, sizeof *pairs.items, compare_pairs);
    for (size_t i = 0; i < pairs.count; i++)
        bergy_buffer_printf(out, "%s%s=%s", i ? "&" : "", pairs.items[i].name,
                            pairs.items[i].value);
}

static void print_trimmed(bergy_buffer *out, const char *value)
{
    for (bool is_first = true; *(value += strspn(value, " \t")); is_first = false) {
        size_t size = strcspn(value, " \t");
        bergy_buffer_printf(out, "%s%.*s", is_first ? "" : " ", (int)size, value);
        value += size;
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns the list of their names. The values of a repeated name keep their order. */
static const char *print_headers(bergy_buffer *out, const bergy_http_headers *headers)
{
    const char **names = BERGY_NEW_ARRAY(out->arena, const char *, headers->count);
    for (size_t i = 0; i < headers->count; i++)
        names[i] = bergy_text_lower(out->arena, headers->items[i].name);
    qsort(names, headers->count, sizeof *names, compare_names);
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++)
        if (count == 0 || !bergy_text_equal(names[i], names[count - 1]))
            names[count++] = names[i];

    for (size_t i = 0; i < count; i++) {
        char separator = ':';
        bergy_buffer_print(out, names[i]);
        for (size_t j = 0; j < headers->count; j++) {
            if (!bergy_text_equal_folded(headers->items[j].name, names[i]))
                continue;
            bergy_buffer_put(out, (uint8_t)separator);
            print_trimmed(out, headers->items[j].value);
            separator = ',';
        }
        bergy_buffer_put(out, '\n');
    }
    return bergy_text_join(out->arena, names, count, ";");
}

/* Returns the names of the signed headers. `path` is the URL after its host. */
static const char *print_request(bergy_buffer *out, const bergy_http_request *request,
                                 const char *path)
{
    size_t path_size = strcspn(path, "?");
    bergy_buffer_printf(out, "%s\n%s\n", request->method,
                        path_size ? respell(out->arena, path, path_size, true) : "/");
    print_query(out, path[path_size] ? path + path_size + 1 : "");
    bergy_buffer_put(out, '\n');
    const char *names = print_headers(out, &request->headers);
    bergy_buffer_printf(out, "\n%s\n%s", names,
                        bergy_http_header_get(&request->headers, "x-amz-content-sha256"));
    return names;
}

static void set_header(bergy_http_request *request, bergy_arena *arena, const char *name,
                       const char *value)
{
    bergy_http_headers kept = {0};
    for (size_t i = 0; i < request->headers.count; i++)
        if (!bergy_text_equal_folded(request->headers.items[i].name, name))
            BERGY_PUSH(arena, &kept, request->headers.items[i]);
    if (value)
        BERGY_PUSH(arena, &kept, (bergy_http_header){name, value});
    request->headers = kept;
}

static const char *timestamp(bergy_arena *arena, int64_t time_ms)
{
    char text[32];
    struct tm parts;
    time_t seconds = time_ms / 1000;
    size_t size = strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &parts));
    return bergy_text_slice(arena, text, size);
}

bergy_status bergy_sigv4_sign(bergy_http_request *request, bergy_arena *arena, bergy_aws_keys keys,
                              const char *region, int64_t time_ms, bergy_error *err)
{
    const char *host = strstr(request->url, "://");
    size_t host_size = host ? strcspn(host += 3, "/?") : 0;
    if (host_size == 0)
        return bergy_fail(err, BERGY_INVALID, "cannot sign a URL that has no host");
    const char *moment = timestamp(arena, time_ms);
    set_header(request, arena, "Authorization", NULL);
    set_header(request, arena, "Host", bergy_text_slice(arena, host, host_size));
    set_header(request, arena, "x-amz-date", moment);
    set_header(request, arena, "x-amz-security-token", keys.token);
    if (!bergy_http_header_get(&request->headers, "x-amz-content-sha256"))
        set_header(request, arena, "x-amz-content-sha256", hash(arena, request->body));

    bergy_buffer canonical = {.arena = arena};
    const char *names = print_request(&canonical, request, host + host_size);
    const char *scope_parts[] = {bergy_text_slice(arena, moment, 8), region, "s3", "aws4_request"};
    const char *scope = bergy_text_join(arena, scope_parts, BERGY_COUNT(scope_parts), "/");
    bergy_bytes key = bergy_bytes_of(bergy_text_format(arena, "AWS4%s", keys.secret));
    for (size_t i = 0; i < BERGY_COUNT(scope_parts); i++)
        key = mac(arena, key, scope_parts[i]);
    const char *claim = bergy_text_format(arena, "AWS4-HMAC-SHA256\n%s\n%s\n%s", moment, scope,
                                          hash(arena, bergy_buffer_bytes(&canonical)));
    set_header(request, arena, "Authorization",
               bergy_text_format(
                   arena, "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                   keys.id, scope, names, hex(arena, mac(arena, key, claim))));
    return BERGY_OK;
}
