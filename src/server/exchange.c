#include "server/exchange.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/compress.h"
#include "base/system.h"
#include "server/identity/authenticator.h"
#include "server/request.h"

enum {
    /* A smaller body leaves in the first few packets anyway. */
    COMPRESSED_SIZE_MIN = 4096,
    STREAM_BLOCK_SIZE = 32 << 10,
};

typedef struct exchange {
    bergy_arena arena;
    bergy_server *server;
    bergy_request request;
    bergy_response response;
    const bergy_route *route; /* NULL if none fits. */
    int64_t start_us;
    bool is_late; /* It began after the server was told to stop. */
    bool is_refused;
    bool is_answered;
    bergy_buffer upload;
    size_t received; /* Counts what a refusal drops, too. */
    size_t charged;  /* Its share of the server's `bodies_size`. */
    size_t sent;
    size_t streamed; /* Of the part of a stream that is in `response.body`. */
} exchange;

static void refuse(exchange *self, int status, const char *type, const char *message)
{
    if (!self->is_refused)
        bergy_response_error(&self->response, status, type, message);
    self->is_refused = true;
}

static void refuse_for_now(exchange *self, const char *message)
{
    bergy_response_header(&self->response, "Retry-After", "1");
    refuse(self, 503, "ServiceUnavailableException", message);
}

static void refuse_size(exchange *self)
{
    refuse(self, 413, "RequestTooLargeException",
           bergy_text_format(&self->arena, "the request's body is over the limit of %zu MiB",
                             BERGY_HTTP_BODY_SIZE_MAX >> 20));
}

static bool charge(exchange *self, size_t size)
{
    bergy_server *server = self->server;
    if (atomic_fetch_add(&server->bodies_size, size) + size > server->options.bodies_size_max) {
        server->bodies_size -= size;
        refuse_for_now(self, "the server holds too many large requests");
        return false;
    }
    self->charged += size;
    return true;
}

static enum MHD_Result add_header(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    exchange *self = context;
    (void)kind;
    BERGY_PUSH(&self->arena, &self->request.headers, (bergy_http_field){name, value ? value : ""});
    return MHD_YES;
}

static void refuse_login(exchange *self, const bergy_error *failure)
{
    int status = bergy_response_challenge(&self->response, failure);
    if (status == 503) {
        refuse_for_now(self, BERGY_LOGIN_UNAVAILABLE);
        self->response.note = bergy_text_copy(&self->arena, failure->message);
    } else {
        refuse(self, status, status == 401 ? "NotAuthorizedException" : "TooManyRequestsException",
               failure->message);
    }
}

static void authenticate(exchange *self)
{
    bergy_http_caller *caller = &self->request.caller;
    bergy_identity identity;
    bergy_error err;

    if (bergy_authenticate(&identity, &self->request, &err) != BERGY_OK) {
        refuse_login(self, &err);
        return;
    }
    *caller =
        (bergy_http_caller){caller->address, identity.user, identity.roles, !identity.user_id};
}

static bergy_status check_site(const exchange *self, bool needs_login, bergy_error *err)
{
    if (!needs_login)
        return bergy_request_check_local(&self->request, self->server->scheme, err);
    /* A proxy may add the TLS that this server lacks. */
    if (bergy_request_check_origin(&self->request, "https", err) == BERGY_OK)
        return BERGY_OK;
    return bergy_request_check_origin(&self->request, self->server->scheme, err);
}

static const bergy_route *find_route(exchange *self)
{
    for (const bergy_route *route = self->server->options.routes; route->pattern; route++)
        if (bergy_request_match(&self->request, 0, route->pattern))
            return route;
    return NULL;
}

static bool is_public(const bergy_server *server, const bergy_api *api)
{
    return api->is_public || (api == &bergy_api_metrics && server->options.has_public_metrics);
}

/* Before the body, so that a refused one is not kept. */
static void admit(exchange *self)
{
    bool needs_login;
    bergy_error err;

    self->route = find_route(self);
    if (bergy_service_needs_login(&needs_login, self->request.service, &self->arena, &err) !=
        BERGY_OK)
        refuse_login(self, &err);
    else if (check_site(self, needs_login, &err) != BERGY_OK)
        refuse(self, 403, "ForbiddenException", err.message);
    else if (!self->route)
        refuse(self, 404, "NotFoundException", "there is nothing at this path");
    else if (needs_login && !is_public(self->server, self->route->api))
        authenticate(self);
}

static void read_head(exchange *self, struct MHD_Connection *connection, const char *method)
{
    bergy_request *request = &self->request;
    bergy_error err;

    request->method = bergy_text_copy(&self->arena, method);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, self);
    if (self->is_late)
        refuse_for_now(self, "the server is stopping");
    else if (bergy_request_parse_target(request, &err) != BERGY_OK)
        refuse(self, 400, "BadRequestException", err.message);
    else
        admit(self);
}

static bool announces_too_much(const bergy_request *request)
{
    const char *length = bergy_request_header(request, "Content-Length");
    return length && strtoull(length, NULL, 10) > BERGY_HTTP_BODY_SIZE_MAX;
}

/* The library cannot answer in mid-body. So drop the rest of a refused one, up to a point. */
static enum MHD_Result receive(exchange *self, const char *data, size_t size)
{
    self->received += size;
    if (self->received > BERGY_HTTP_BODY_SIZE_MAX)
        refuse_size(self);
    if (!self->is_refused && charge(self, size))
        bergy_buffer_append(&self->upload, data, size);
    return self->received > 2 * BERGY_HTTP_BODY_SIZE_MAX ? MHD_NO : MHD_YES;
}

static void inflate_body(exchange *self)
{
    bergy_buffer inflated = {.arena = &self->arena};
    bergy_error err;

    bergy_status status =
        bergy_decompress(&inflated, bergy_compressor_new(&self->arena), BERGY_CODEC_GZIP,
                         self->request.body, BERGY_HTTP_BODY_SIZE_MAX, &err);
    if (status == BERGY_LIMIT) {
        refuse_size(self);
    } else if (status != BERGY_OK) {
        bergy_error_prefix(&err, "inflating the request's body");
        refuse(self, 400, "BadRequestException", err.message);
    } else if (charge(self, inflated.size)) {
        self->request.body = bergy_buffer_bytes(&inflated);
    }
}

static void decode_body(exchange *self)
{
    const char *encoding = bergy_request_header(&self->request, "Content-Encoding");
    self->request.body = bergy_buffer_bytes(&self->upload);
    if (!encoding || self->upload.size == 0 || bergy_text_equal_folded(encoding, "identity"))
        return;
    if (bergy_text_equal_folded(encoding, "gzip"))
        inflate_body(self);
    else
        refuse(self, 415, "UnsupportedMediaTypeException",
               bergy_text_format(&self->arena, "Content-Encoding \"%s\" is not supported; gzip is",
                                 encoding));
}

static void dispatch(exchange *self)
{
    void *state = self->server->states[self->route - self->server->options.routes];
    self->route->api->handle(&self->response, &self->request, state);
}

static void compress_body(exchange *self)
{
    bergy_response *response = &self->response;
    if (response->body.size < COMPRESSED_SIZE_MIN)
        return;
    bergy_response_header(response, "Vary", "Accept-Encoding");
    if (!bergy_request_accepts_gzip(&self->request))
        return;
    bergy_buffer packed = {.arena = &self->arena};
    bergy_compress(&packed, bergy_compressor_new_fast(&self->arena), BERGY_CODEC_GZIP,
                   bergy_buffer_bytes(&response->body));
    response->body = packed;
    bergy_response_header(response, "Content-Encoding", "gzip");
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room)
{
    exchange *self = context;
    bergy_response *response = &self->response;
    bergy_error err;

    (void)position;
    if (self->streamed == response->body.size) {
        self->streamed = 0;
        response->body.size = 0;
        if (response->source(&response->body, response->source_context, &err) != BERGY_OK) {
            response->note = bergy_text_copy(&self->arena, err.message);
            return MHD_CONTENT_READER_END_WITH_ERROR;
        }
        if (response->body.size == 0)
            return MHD_CONTENT_READER_END_OF_STREAM;
    }
    size_t left = response->body.size - self->streamed;
    size_t size = left < room ? left : room;
    memcpy(out, response->body.data + self->streamed, size);
    self->streamed += size;
    self->sent += size;
    return (ssize_t)size;
}

static struct MHD_Response *wrap_body(exchange *self)
{
    if (self->response.source)
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_SIZE, read_stream,
                                                 self, NULL);
    compress_body(self);
    if (!bergy_text_equal(self->request.method, "HEAD"))
        self->sent = self->response.body.size;
    return MHD_create_response_from_buffer(self->response.body.size, self->response.body.data,
                                           MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result answer(exchange *self, struct MHD_Connection *connection)
{
    bergy_response *response = &self->response;
    struct MHD_Response *reply = wrap_body(self);
    if (!reply)
        return MHD_NO;
    if (response->content_type) {
        bergy_response_header(response, "Content-Type", response->content_type);
        bergy_response_header(response, "X-Content-Type-Options", "nosniff");
    }
    if (self->server->is_stopping)
        bergy_response_header(response, "Connection", "close");
    /* The library leaves out a header with a line break in it. */
    for (size_t i = 0; i < response->headers.count; i++)
        MHD_add_response_header(reply, response->headers.items[i].name,
                                response->headers.items[i].value);
    /* Before it is sent, so that a client who has the answer finds it counted. */
    bergy_traffic_count(self->route ? self->route->traffic : BERGY_TRAFFIC_OTHER, response->status,
                        bergy_clock_monotonic_us() - self->start_us);
    enum MHD_Result result = MHD_queue_response(connection, (unsigned)response->status, reply);
    MHD_destroy_response(reply);
    self->is_answered = result == MHD_YES;
    return result;
}

void *bergy_exchange_begin(void *context, const char *target, struct MHD_Connection *connection)
{
    exchange *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    bergy_arena *arena = &self->arena;
    bergy_arena_init(arena);
    self->server = context;
    /* In this order, a server that stops either waits for the exchange or has it refused. */
    self->server->exchanges++;
    self->is_late = self->server->is_stopping;
    self->start_us = bergy_clock_monotonic_us();
    bergy_deadline_set(connection, self->server->options.transfer_s_max);
    const struct sockaddr *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    self->request = (bergy_request){
        .arena = arena,
        .service = &self->server->options.service,
        .scheme = self->server->scheme,
        .caller.address = bergy_address_host(arena, peer),
        .target = bergy_text_copy(arena, target ? target : ""),
        .is_draining = self->server->is_draining,
    };
    self->response = (bergy_response){.status = 200, .body.arena = arena};
    self->upload.arena = arena;
    return self;
}

/* Called for the head, for each part of the body, and once more at its end. */
enum MHD_Result bergy_exchange_advance(void *context, struct MHD_Connection *connection,
                                       const char *path, const char *method, const char *version,
                                       const char *data, size_t *size, void **slot)
{
    exchange *self = *slot;
    (void)context;
    (void)path;
    (void)version;
    if (!self->request.method) {
        read_head(self, connection, method);
        if (!announces_too_much(&self->request))
            return MHD_YES;
        refuse_size(self);
    } else if (*size > 0) {
        size_t taken = *size;
        *size = 0;
        return receive(self, data, taken);
    }
    bergy_deadline_set(connection, 0);
    if (!self->is_refused)
        decode_body(self);
    if (!self->is_refused)
        dispatch(self);
    bergy_deadline_set(connection, self->server->options.transfer_s_max);
    return answer(self, connection);
}

static void log_exchange(exchange *self, bool is_complete)
{
    const bergy_request *request = &self->request;
    bergy_buffer line = {.arena = &self->arena};
    int64_t now_ms = bergy_clock_now_ms();
    time_t now_s = now_ms / 1000;
    struct tm parts;
    char moment[32];

    strftime(moment, sizeof moment, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now_s, &parts));
    bergy_buffer_printf(&line, "%s.%03dZ %s %.20s %.1000s ", moment, (int)(now_ms % 1000),
                        request->caller.address, request->method ? request->method : "-",
                        request->target);
    if (self->is_answered)
        bergy_buffer_printf(&line, "%d", self->response.status);
    else
        bergy_buffer_put(&line, '-');
    bergy_buffer_printf(&line, " %zuB %.1fms", self->sent,
                        (double)(bergy_clock_monotonic_us() - self->start_us) / 1000);
    if (!is_complete)
        bergy_buffer_print(&line, " (cut short)");
    if (self->response.note)
        bergy_buffer_printf(&line, " %.1000s", self->response.note);
    self->server->options.log(bergy_buffer_text(&line));
}

void bergy_exchange_end(void *context, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode code)
{
    bergy_server *server = context;
    exchange *self = *slot;
    if (!self)
        return;
    /* For the first line of the next request. */
    bergy_deadline_set(connection, server->options.transfer_s_max);
    *slot = NULL;
    log_exchange(self, code == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    server->bodies_size -= self->charged;
    bergy_arena_release(&self->arena);
    free(self);
    server->exchanges--;
}
