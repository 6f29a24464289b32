#include "storage/webhdfs/call.h"

#include <string.h>

#include "base/system.h"
#include "storage/meter.h"

enum {
    REPLY_SIZE_MAX = 256 << 20, /* Beside a file's bytes. A gateway may list a folder at once. */
    FIRST_PAUSE_MS = 50,
    PAUSE_MAX_MS = 5000,
};

/* A gateway sends most of these with status 500, so the name decides. */
static const struct {
    const char *name;
    bergy_status code;
    bool is_transient;
} EXCEPTIONS[] = {
    {"FileNotFoundException", BERGY_NOT_FOUND, false},
    {"FileAlreadyExistsException", BERGY_EXISTS, false},
    {"AccessControlException", BERGY_DENIED, false},
    {"AuthorizationException", BERGY_DENIED, false},
    {"SecurityException", BERGY_DENIED, false},
    {"InvalidToken", BERGY_DENIED, false},
    {"InvalidPathException", BERGY_INVALID, false},
    {"ParentNotDirectoryException", BERGY_INVALID, false},
    {"DSQuotaExceededException", BERGY_IO, false},
    {"NSQuotaExceededException", BERGY_IO, false},
    {"UnsupportedOperationException", BERGY_UNSUPPORTED, false},
    {"StandbyException", BERGY_IO, true},
    {"ObserverRetryOnActiveException", BERGY_IO, true},
    {"RetriableException", BERGY_IO, true},
    {"SafeModeException", BERGY_IO, true},
    /* A data node that cannot reach its name node or its peers. */
    {"ConnectException", BERGY_IO, true},
    {"SocketTimeoutException", BERGY_IO, true},
};

static bergy_status classify(bergy_webhdfs_call *call, const char *name, const char *message)
{
    /* A standby name node cannot check a token, and wraps its refusal. */
    if (bergy_text_equal(name, "SecurityException") && strstr(message, "StandbyException"))
        name = "StandbyException";
    for (size_t i = 0; i < BERGY_COUNT(EXCEPTIONS); i++) {
        if (bergy_text_equal(name, EXCEPTIONS[i].name)) {
            call->is_transient = EXCEPTIONS[i].is_transient;
            return EXCEPTIONS[i].code;
        }
    }
    int status = call->reply.status;
    call->is_transient = status == 408 || status == 429 || (status >= 500 && status != 501);
    if (status == 401 || (status == 403 && !name))
        return BERGY_DENIED;
    /* Not even a 404 means that the file is missing, since any web server sends those. */
    return status == 400 || status == 501 ? BERGY_UNSUPPORTED : BERGY_IO;
}

static bergy_status fail_reply(bergy_webhdfs_call *call, bergy_error *err)
{
    bergy_json *body = NULL;
    bergy_error ignored;
    (void)bergy_json_parse(&body, call->arena, call->reply.body, &ignored);
    const bergy_json *exception = bergy_json_get(body, "RemoteException");
    const char *name = bergy_json_get_string(exception, "exception");
    const char *message = bergy_json_get_string(exception, "message");
    const char *token = call->file.hdfs->token;
    if (!message || (token && strstr(message, token)))
        message = "";
    bergy_status code = classify(call, name, message);
    if (name)
        return bergy_fail(err, code, "%s: %.*s", name, (int)strcspn(message, "\n"), message);
    const char *challenge = bergy_http_header_get(&call->reply.headers, "WWW-Authenticate");
    if (challenge && bergy_text_starts_with(challenge, "Negotiate"))
        return bergy_fail(err, code,
                          "the server asks for Kerberos, which is not supported; set "
                          "\"webhdfs.delegation-token\" to a valid token");
    return bergy_fail(err, code, "the server answered with HTTP status %d", call->reply.status);
}

static bergy_status exchange(bergy_webhdfs_call *call, const char *url, const bergy_bytes *body,
                             bergy_error *err)
{
    bergy_http_request request = {
        .method = call->method,
        .url = url,
        .body = body ? *body : (bergy_bytes){0},
        .reply_size_max = call->output_size + REPLY_SIZE_MAX,
    };
    /* Clusters that guard against cross-site requests ask for this, with any value. */
    BERGY_PUSH(call->arena, &request.headers, (bergy_http_header){"X-XSRF-Header", "bergy"});
    if (body)
        BERGY_PUSH(call->arena, &request.headers,
                   (bergy_http_header){"Content-Type", "application/octet-stream"});
    bergy_status status =
        bergy_http_send(&call->reply, call->file.hdfs->http, call->arena, &request, err);
    call->is_transient = status == BERGY_IO;
    return status;
}

/* Servers spell some names wrongly in a redirect, so the file's path stays as we wrote it. */
static bergy_status follow(bergy_webhdfs_call *call, const char *endpoint, const char *path,
                           bergy_error *err)
{
    static const char API[] = "/webhdfs/v1";
    const char *target = bergy_http_header_get(&call->reply.headers, "Location");
    const char *api = target ? strstr(target, API) : NULL;
    const char *query = target ? strrchr(target, '?') : NULL;
    if (!api || !query || query < api)
        return bergy_fail(err, BERGY_IO, "the server's redirect does not lead to WebHDFS");
    if (bergy_text_starts_with(endpoint, "https://") && !bergy_text_starts_with(target, "https://"))
        return bergy_fail(err, BERGY_DENIED, "the server redirects from HTTPS to plain HTTP");
    const char *url =
        bergy_text_format(call->arena, "%.*s%s%s%s", (int)(api - target), target, API, path, query);
    return exchange(call, url, call->input, err);
}

static bergy_status read_result(bergy_webhdfs_call *call, bergy_error *err)
{
    if (call->output_size > 0 && call->reply.body.size != call->output_size) {
        call->is_transient = true;
        return bergy_fail(err, BERGY_IO, "the server sent %zu bytes instead of %zu",
                          call->reply.body.size, call->output_size);
    }
    if (!call->member)
        return BERGY_OK;
    bergy_json *body = NULL;
    bergy_error ignored;
    (void)bergy_json_parse(&body, call->arena, call->reply.body, &ignored);
    call->result = bergy_json_get(body, call->member);
    if (call->result)
        return BERGY_OK;
    /* A name node ends a reply by closing the connection, so this may be one cut short. */
    call->is_transient = true;
    return bergy_fail(err, BERGY_IO, "the reply is not JSON with \"%s\" in it", call->member);
}

static bergy_status ask(bergy_webhdfs_call *call, const char *endpoint, bergy_error *err)
{
    const char *path = bergy_http_escape(call->arena, call->file.path, "/");
    const char *url =
        bergy_text_format(call->arena, "%s%s?op=%s&%s%s", endpoint, path, call->op,
                          call->file.hdfs->identity, call->parameters ? call->parameters : "");
    BERGY_TRY(exchange(call, url, NULL, err));
    if (call->reply.status == 307 && (call->input || call->output_size > 0))
        BERGY_TRY(follow(call, endpoint, path, err));
    if (call->reply.status / 100 != 2)
        return fail_reply(call, err);
    return read_result(call, err);
}

bergy_status bergy_webhdfs_try(bergy_webhdfs_call *call, bergy_error *err)
{
    bergy_webhdfs_cluster *cluster = call->file.cluster;
    size_t active = atomic_load(&cluster->active);
    if (ask(call, cluster->endpoints.items[active], err) == BERGY_OK)
        return BERGY_OK;
    /* Threads that fail together move on by one endpoint, not one each. */
    if (call->is_transient)
        atomic_compare_exchange_strong(&cluster->active, &active,
                                       (active + 1) % cluster->endpoints.count);
    return bergy_wrap(err, "WebHDFS %s of \"%s\"", call->op, call->file.location);
}

/* A retry is a round of all the endpoints. */
bool bergy_webhdfs_pause(const bergy_webhdfs_file *file, int attempt)
{
    int endpoint_count = (int)file->cluster->endpoints.count;
    int round = attempt / endpoint_count;
    bool ends_round = (attempt + 1) % endpoint_count == 0;
    if (ends_round && round >= file->hdfs->retry_count)
        return false;
    bergy_counter_add(&bergy_io_meters[BERGY_SCHEME_HDFS].retries, 1);
    if (!ends_round)
        return true;
    int64_t pause_ms = (int64_t)FIRST_PAUSE_MS << (round < 10 ? round : 10);
    pause_ms = pause_ms < PAUSE_MAX_MS ? pause_ms : PAUSE_MAX_MS;
    bergy_clock_sleep_us(1000 * (pause_ms / 2 + bergy_random_id() % (pause_ms / 2)));
    return true;
}

bergy_status bergy_webhdfs_send(bergy_webhdfs_call *call, bergy_error *err)
{
    bergy_arena *arena = call->arena;
    bergy_arena scratch;
    bergy_status status;
    int attempt = 0;
    bergy_arena_init(&scratch);
    call->arena = &scratch;
    do {
        bergy_arena_release(&scratch);
        status = bergy_webhdfs_try(call, err);
    } while (status != BERGY_OK && call->is_transient &&
             bergy_webhdfs_pause(&call->file, attempt++));
    call->arena = arena;
    bergy_arena_adopt(arena, &scratch);
    return status;
}
