#include "storage/http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

enum {
    IDLE_HANDLES_MAX = 64,
    HEADER_COUNT_MAX = 1000,
    CONNECT_TIMEOUT_S = 10,
    FIRST_PAUSE_MS = 50,
    PAUSE_MAX_MS = 5000,
    RETRY_AFTER_MAX_S = 30,
};

struct bergy_http_client {
    bergy_http_options options;
    pthread_mutex_t lock;
    CURL *idle[IDLE_HANDLES_MAX]; /* Each keeps its own connections. */
    size_t idle_count;
};

/* One attempt. */
typedef struct transfer {
    bergy_arena arena;
    bergy_http_request request;
    bergy_http_reply reply;
    bergy_buffer body;
    CURL *handle;
    CURLcode result;
    char message[CURL_ERROR_SIZE];
    bool is_too_large;
    bool was_sent;
    bool was_resent;
} transfer;

static void free_client(void *resource)
{
    bergy_http_client *client = resource;
    while (client->idle_count > 0)
        curl_easy_cleanup(client->idle[--client->idle_count]);
    pthread_mutex_destroy(&client->lock);
}

bergy_http_client *bergy_http_client_new(bergy_arena *arena, bergy_http_options options)
{
    bergy_http_client *client = BERGY_NEW(arena, bergy_http_client);
    client->options = options;
    client->options.ca_file = bergy_text_copy(arena, options.ca_file);
    client->options.attempts = options.attempts ? options.attempts : 8;
    client->options.stall_timeout_s = options.stall_timeout_s ? options.stall_timeout_s : 60;
    pthread_mutex_init(&client->lock, NULL);
    bergy_arena_defer(arena, free_client, client);
    return client;
}

static void start_curl(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        abort();
}

static CURL *take_handle(bergy_http_client *client)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    pthread_mutex_lock(&client->lock);
    CURL *handle = client->idle_count > 0 ? client->idle[--client->idle_count] : NULL;
    pthread_mutex_unlock(&client->lock);
    if (!handle)
        handle = curl_easy_init();
    if (!handle)
        abort();
    return handle;
}

static void return_handle(bergy_http_client *client, CURL *handle)
{
    curl_easy_reset(handle);
    pthread_mutex_lock(&client->lock);
    bool has_room = client->idle_count < IDLE_HANDLES_MAX;
    if (has_room)
        client->idle[client->idle_count++] = handle;
    pthread_mutex_unlock(&client->lock);
    if (!has_room)
        curl_easy_cleanup(handle);
}

static size_t on_body(char *data, size_t unit, size_t size, void *context)
{
    (void)unit;
    transfer *self = context;
    curl_off_t announced = -1;
    curl_easy_getinfo(self->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    size_t limit = self->request.reply_size_max ? self->request.reply_size_max : (size_t)2 << 30;
    self->is_too_large = size > limit - self->body.size || announced > (curl_off_t)limit;
    if (self->is_too_large)
        return 0;
    if (self->body.size == 0 && announced > 0)
        bergy_buffer_reserve(&self->body, (size_t)announced + 1);
    bergy_buffer_append(&self->body, data, size);
    return size;
}

static size_t on_header(char *data, size_t unit, size_t size, void *context)
{
    (void)unit;
    transfer *self = context;
    char *name = bergy_text_slice(&self->arena, data, size);
    char *colon = strchr(name, ':');
    if (bergy_text_starts_with(name, "HTTP/")) {
        self->reply.headers.count = 0;
    } else if (colon) {
        *colon = '\0';
        char *value = colon + 1 + strspn(colon + 1, " \t");
        for (size_t end = strlen(value); end > 0 && strchr(" \t\r\n", value[end - 1]);)
            value[--end] = '\0';
        BERGY_PUSH(&self->arena, &self->reply.headers, (bergy_http_header){name, value});
    }
    return self->reply.headers.count > HEADER_COUNT_MAX ? 0 : size;
}

/* When a kept connection dies without a reply, libcurl sends the request again by itself. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl fixes the signature. */
static int on_connected(void *context, char *peer, char *own, int peer_port, int own_port)
{
    (void)peer, (void)own, (void)peer_port, (void)own_port;
    transfer *self = context;
    self->was_resent = self->was_sent;
    self->was_sent = true;
    return self->was_resent ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void free_lines(void *lines)
{
    curl_slist_free_all(lines);
}

static bergy_status list_headers(struct curl_slist **out, transfer *self, bergy_error *err)
{
    const bergy_http_headers *headers = &self->request.headers;
    bergy_strings lines = {0};
    /* A name alone removes a header that libcurl would add. */
    BERGY_PUSH(&self->arena, &lines, "Expect:");
    if (!bergy_http_header_get(headers, "Content-Type"))
        BERGY_PUSH(&self->arena, &lines, "Content-Type:");
    for (size_t i = 0; i < headers->count; i++) {
        bergy_http_header header = headers->items[i];
        const char *line = bergy_text_format(&self->arena, "%s%s%s", header.name,
                                             *header.value ? ": " : ";", header.value);
        if (strpbrk(line, "\r\n"))
            return bergy_fail(err, BERGY_INVALID, "the header \"%s\" holds a line break",
                              header.name);
        BERGY_PUSH(&self->arena, &lines, line);
    }
    for (size_t i = 0; i < lines.count; i++) {
        *out = curl_slist_append(*out, lines.items[i]);
        if (!*out)
            abort();
    }
    bergy_arena_defer(&self->arena, free_lines, *out);
    return BERGY_OK;
}

static void set_options(CURL *handle, const bergy_http_options *options)
{
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "bergy/" BERGY_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)options->stall_timeout_s);
    if (options->is_direct)
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    if (options->ca_file) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, options->ca_file);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
}

static void set_request(transfer *self)
{
    CURL *handle = self->handle;
    const bergy_http_request *request = &self->request;
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)bergy_text_equal(request->method, "HEAD"));
    if (request->body.size > 0 || request->method[0] == 'P') {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS,
                         request->body.size > 0 ? (const char *)request->body.data : "");
    }
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, self->message);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, self);
}

/* Fails only before anything is sent. What then happened is in `self->result`. */
static bergy_status perform(transfer *self, bergy_http_client *client,
                            const bergy_http_request *request, bergy_error *err)
{
    struct curl_slist *headers = NULL;
    long status = 0;

    self->body.arena = &self->arena;
    self->request = *request;
    self->request.headers = (bergy_http_headers){0};
    for (size_t i = 0; i < request->headers.count; i++)
        BERGY_PUSH(&self->arena, &self->request.headers, request->headers.items[i]);
    if (request->prepare)
        BERGY_TRY(request->prepare(&self->request, &self->arena, err));
    BERGY_TRY(list_headers(&headers, self, err));

    self->handle = take_handle(client);
    set_options(self->handle, &client->options);
    set_request(self);
    curl_easy_setopt(self->handle, CURLOPT_HTTPHEADER, headers);
    self->result = curl_easy_perform(self->handle);
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    return_handle(client, self->handle);

    self->reply.status = (int)status;
    bergy_buffer_text(&self->body);
    self->reply.body = bergy_buffer_bytes(&self->body);
    return BERGY_OK;
}

static bool is_transient(const transfer *self)
{
    int status = self->reply.status;
    switch (self->result) {
    case CURLE_OK:
        return status == 408 || status == 429 || status == 500 ||
               (status >= 502 && status <= 504) ||
               (self->request.is_transient &&
                self->request.is_transient(&self->reply, self->request.context));
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
        return true;
    default:
        return self->was_sent && !self->is_too_large;
    }
}

static bool may_have_acted(const transfer *self)
{
    return self->was_sent && (self->result != CURLE_OK || self->reply.status / 100 != 4);
}

static void pause_after(const transfer *self, int attempt)
{
    int64_t pause_ms = (int64_t)FIRST_PAUSE_MS << (attempt < 10 ? attempt - 1 : 9);
    pause_ms = pause_ms < PAUSE_MAX_MS ? pause_ms : PAUSE_MAX_MS;
    pause_ms = pause_ms / 2 + bergy_random_id() % (pause_ms / 2);
    int64_t asked_s;
    const char *asked = bergy_http_header_get(&self->reply.headers, "Retry-After");
    if (asked && bergy_text_to_int64(&asked_s, asked) && asked_s > pause_ms / 1000)
        pause_ms = 1000 * (asked_s < RETRY_AFTER_MAX_S ? asked_s : RETRY_AFTER_MAX_S);
    bergy_clock_sleep_us(pause_ms * 1000);
}

/* The user and the query may hold secrets. */
static bergy_status fail_transfer(transfer *self, bergy_error *err)
{
    const char *url = self->request.url;
    const char *slashes = strstr(url, "://");
    const char *host = slashes ? slashes + 3 : url;
    const char *at = memrchr(host, '@', strcspn(host, "/?#"));
    const char *rest = at ? at + 1 : host;
    const char *shown = bergy_text_format(&self->arena, "%.*s%.*s", (int)(host - url), url,
                                          (int)strcspn(rest, "?#"), rest);
    if (self->is_too_large)
        return bergy_fail(err, BERGY_LIMIT, "the reply from %s is too large", shown);
    const char *cause = *self->message ? self->message : curl_easy_strerror(self->result);
    return bergy_fail(err, BERGY_IO, "%s %s failed: %s", self->request.method, shown,
                      self->was_resent ? "the connection closed without a reply" : cause);
}

bergy_status bergy_http_send(bergy_http_reply *out, bergy_http_client *client, bergy_arena *arena,
                             const bergy_http_request *request, bergy_error *err)
{
    *out = (bergy_http_reply){0};
    BERGY_TRY(bergy_library_load(&bergy_library_curl, err));
    for (int attempt = 1;; attempt++) {
        transfer self = {0};
        bergy_arena_init(&self.arena);
        bergy_status status = perform(&self, client, request, err);
        bool is_last = status != BERGY_OK || attempt >= client->options.attempts ||
                       !is_transient(&self) || (request->is_once && may_have_acted(&self));
        if (status == BERGY_OK && self.result != CURLE_OK)
            status = fail_transfer(&self, err);
        if (is_last && status == BERGY_OK) {
            self.reply.is_in_doubt = out->is_in_doubt;
            *out = self.reply;
            bergy_arena_adopt(arena, &self.arena);
            return BERGY_OK;
        }
        out->is_in_doubt |= may_have_acted(&self);
        if (!is_last)
            pause_after(&self, attempt);
        bergy_arena_release(&self.arena);
        if (is_last)
            return status;
    }
}

const char *bergy_http_header_get(const bergy_http_headers *headers, const char *name)
{
    for (size_t i = 0; i < headers->count; i++)
        if (bergy_text_equal_folded(headers->items[i].name, name))
            return headers->items[i].value;
    return NULL;
}

char *bergy_http_escape(bergy_arena *arena, const char *text, const char *kept)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
    bergy_buffer out = {.arena = arena};
    for (; *text; text++) {
        if (strchr(PLAIN, *text) || strchr(kept, *text))
            bergy_buffer_put(&out, (uint8_t)*text);
        else
            bergy_buffer_printf(&out, "%%%02X", (uint8_t)*text);
    }
    return bergy_buffer_text(&out);
}

bergy_bytes bergy_http_unescape(bergy_arena *arena, bergy_bytes text, bool is_form)
{
    bergy_buffer out = {.arena = arena};
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.data + i;
        if (*at == '%' && i + 2 < text.size && isxdigit(at[1]) && isxdigit(at[2])) {
            char digits[] = {(char)at[1], (char)at[2], '\0'};
            bergy_buffer_put(&out, (uint8_t)strtol(digits, NULL, 16));
            i += 2;
        } else {
            bergy_buffer_put(&out, is_form && *at == '+' ? ' ' : *at);
        }
    }
    bergy_buffer_text(&out);
    return bergy_buffer_bytes(&out);
}
