#include "storage/s3/call.h"

#include <openssl/evp.h>
#include <string.h>

#include "base/system.h"
#include "storage/location.h"
#include "storage/meter.h"

#define LOWER_OR_DIGIT "abcdefghijklmnopqrstuvwxyz0123456789"

enum {
    DOCUMENT_SIZE_MAX = 64 << 20
};

typedef struct exchange {
    bergy_s3_call *call;
    const char *region;
    bergy_aws_keys keys;
    int attempts; /* Of the request that is being sent. */
} exchange;

bergy_status bergy_s3_locate(bergy_s3_object *out, bergy_io *io, bergy_arena *arena,
                             const char *location, bergy_error *err)
{
    const char *resolved;
    BERGY_TRY(bergy_location_resolve(&resolved, arena, location, err));
    if (!bergy_text_starts_with(resolved, "s3://"))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is not a location on S3", location);
    const char *bucket = strstr(location, "://") + 3;
    size_t size = strcspn(bucket, "/");
    *out = (bergy_s3_object){(bergy_s3 *)io, location, bergy_text_slice(arena, bucket, size),
                             bucket + size + (bucket[size] == '/')};
    if (!bergy_utf8_is_valid(bergy_bytes_of(out->key)))
        return bergy_fail(err, BERGY_INVALID, "the key of \"%s\" is not valid UTF-8", location);
    return BERGY_OK;
}

void bergy_s3_add_header(bergy_s3_call *call, const char *name, const char *value)
{
    BERGY_PUSH(call->arena, &call->headers, (bergy_http_header){name, value});
}

static const char *url_of(const bergy_s3_call *call, const char *region)
{
    bergy_arena *arena = call->arena;
    const bergy_s3_config *config = &call->object.s3->config;
    const char *bucket = call->object.bucket;
    const char *endpoint = config->endpoint;
    if (!endpoint)
        endpoint = bergy_text_format(arena, "https://%s", bergy_aws_host(arena, "s3", region));
    const char *host = strstr(endpoint, "://") + 3;
    /* A name with a dot would not match the store's wildcard certificate. */
    bool is_virtual = !config->is_path_style && !bucket[strspn(bucket, LOWER_OR_DIGIT "-")] &&
                      *host != '[' && !strchr(":/", host[strspn(host, "0123456789.")]);
    bergy_buffer url = {.arena = arena};
    if (is_virtual)
        bergy_buffer_printf(&url, "%.*s%s.%s", (int)(host - endpoint), endpoint, bucket, host);
    else
        bergy_buffer_printf(&url, "%s/%s", endpoint, bucket);
    if (is_virtual || *call->object.key)
        bergy_buffer_printf(&url, "/%s", bergy_http_escape(arena, call->object.key, "/"));
    if (call->query)
        bergy_buffer_printf(&url, "?%s", call->query);
    return bergy_buffer_text(&url);
}

/* The one checksum that every store knows. OpenSSL has no MD5 in FIPS mode. */
static void add_checksum(bergy_s3_call *call)
{
    uint8_t digest[16];
    uint8_t text[25];
    if (!EVP_Digest(call->body.data, call->body.size, digest, NULL, EVP_md5(), NULL))
        return;
    size_t size = (size_t)EVP_EncodeBlock(text, digest, sizeof digest);
    bergy_s3_add_header(call, "Content-MD5", bergy_text_slice(call->arena, text, size));
}

static bergy_status prepare(bergy_http_request *attempt, bergy_arena *scratch, bergy_error *err)
{
    exchange *self = attempt->context;
    bergy_s3 *s3 = self->call->object.s3;
    if (self->attempts++ > 0)
        bergy_counter_add(&bergy_io_meters[BERGY_SCHEME_S3].retries, 1);
    if (s3->config.is_anonymous)
        return BERGY_OK;
    BERGY_TRY(bergy_aws_credentials_get(&self->keys, s3->credentials, self->call->arena, err));
    return bergy_sigv4_sign(attempt, scratch, self->keys, self->region, bergy_clock_now_ms(), err);
}

/* A 200 can carry an error, or end early: its status is sent before the work is done. */
static bool is_transient(const bergy_http_reply *reply, void *context)
{
    static const char *const CODES[] = {
        "InternalError", "SlowDown",         "ServiceUnavailable",         "RequestTimeout",
        "BadDigest",     "OperationAborted", "ConditionalRequestConflict", "IncompleteBody",
    };
    bergy_s3_call *call = ((exchange *)context)->call;
    bool is_success = reply->status / 100 == 2;
    if (is_success && !call->root)
        return false;
    if (is_success && (call->document = bergy_xml_parse(call->arena, reply->body, call->root)))
        return false;
    const char *code = bergy_xml_text(bergy_xml_parse(call->arena, reply->body, "Error"), "Code");
    for (size_t i = 0; i < BERGY_COUNT(CODES); i++)
        if (bergy_text_equal(code, CODES[i]))
            return true;
    return is_success && !code;
}

static const char *region_of(const bergy_s3_object *object)
{
    pthread_mutex_lock(&object->s3->lock);
    const char *region = bergy_map_get(&object->s3->regions, bergy_bytes_of(object->bucket));
    pthread_mutex_unlock(&object->s3->lock);
    return region ? region : object->s3->config.region;
}

static bool learn_region(exchange *self)
{
    const bergy_http_reply *reply = &self->call->reply;
    const char *region = bergy_http_header_get(&reply->headers, "x-amz-bucket-region");
    if ((reply->status != 301 && reply->status != 400) || !bergy_aws_is_region(region) ||
        bergy_text_equal(region, self->region))
        return false;
    bergy_s3 *s3 = self->call->object.s3;
    pthread_mutex_lock(&s3->lock);
    self->region = bergy_text_copy(&s3->arena, region);
    bergy_map_put(&s3->regions, bergy_bytes_of(self->call->object.bucket), self->region);
    pthread_mutex_unlock(&s3->lock);
    return true;
}

static bergy_status send_once(exchange *self, bergy_error *err)
{
    bergy_s3_call *call = self->call;
    bergy_http_request request = {
        .method = call->method,
        .url = url_of(call, self->region),
        .headers = call->headers,
        .body = call->body,
        .reply_size_max = call->root ? DOCUMENT_SIZE_MAX : 0,
        .prepare = prepare,
        .is_transient = is_transient,
        .context = self,
    };
    self->attempts = 0;
    if (bergy_http_send(&call->reply, call->object.s3->http, call->arena, &request, err))
        return bergy_wrap(err, "reaching \"%s\"", call->object.location);
    return BERGY_OK;
}

static bool holds(const char *text, const char *secret)
{
    return secret && strstr(text, secret);
}

static bergy_status explain(const exchange *self, bergy_error *err)
{
    bergy_s3_call *call = self->call;
    const bergy_xml *failure = bergy_xml_parse(call->arena, call->reply.body, "Error");
    const char *message = bergy_xml_text(failure, "Message");
    const char *location = call->object.location;
    int status = call->reply.status;
    call->code = bergy_xml_text(failure, "Code");
    if (bergy_text_equal(call->code, "NoSuchBucket"))
        return bergy_fail(err, BERGY_IO, "the bucket of \"%s\" does not exist", location);
    if (status == 404 && !call->query && !bergy_text_equal(call->method, "PUT"))
        return bergy_fail(err, BERGY_NOT_FOUND, "file \"%s\" does not exist", location);
    if (status == 412 || bergy_text_equal(call->code, "PreconditionFailed"))
        return bergy_fail(err, BERGY_EXISTS, "cannot create \"%s\": it exists", location);

    bergy_buffer cause = {.arena = call->arena};
    bergy_buffer_printf(&cause, "HTTP %d", status);
    if (call->code)
        bergy_buffer_printf(&cause, " %s", call->code);
    else if (status / 100 == 2)
        bergy_buffer_printf(&cause, " without a %s", call->root);
    if (message && !holds(message, self->keys.secret) && !holds(message, self->keys.token))
        bergy_buffer_printf(&cause, " (%s)", message);
    bool is_denied = status == 401 || status == 403;
    return bergy_fail(err, is_denied ? BERGY_DENIED : BERGY_IO, "S3 %s %s of \"%s\": %s",
                      is_denied ? "denied" : "failed", call->method, location,
                      bergy_buffer_text(&cause));
}

bergy_status bergy_s3_send(bergy_s3_call *call, bergy_error *err)
{
    exchange self = {.call = call, .region = region_of(&call->object)};
    if (call->body.size > 0 || bergy_text_equal(call->method, "PUT"))
        add_checksum(call);
    BERGY_TRY(send_once(&self, err));
    if (learn_region(&self))
        BERGY_TRY(send_once(&self, err));
    if (call->reply.status / 100 == 2 && call->root && !call->document)
        call->document = bergy_xml_parse(call->arena, call->reply.body, call->root);
    if (call->reply.status / 100 == 2 && (!call->root || call->document))
        return BERGY_OK;
    return explain(&self, err);
}
