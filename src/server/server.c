#include "server/server.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "server/exchange.h"
#include "server/identity/authenticator.h"

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

enum {
    STOP_POLL_US = 5000
};

static bergy_status open_apis(bergy_server *server, bergy_error *err)
{
    const bergy_route *routes = server->options.routes;
    size_t count = 0;
    while (routes[count].pattern)
        count++;
    server->states = BERGY_NEW_ARRAY(&server->arena, void *, count);
    for (size_t i = 0; i < count; i++) {
        const bergy_api *api = routes[i].api;
        size_t first = 0;
        while (routes[first].api != api)
            first++;
        if (first < i)
            server->states[i] = server->states[first];
        else if (api->open)
            BERGY_TRY(api->open(&server->states[i], &server->arena, &server->options.service, err));
    }
    return BERGY_OK;
}

static bergy_status check_address(bergy_server *server, bergy_error *err)
{
    const bergy_server_options *options = &server->options;
    bool needs_login;
    BERGY_TRY(bergy_service_needs_login(&needs_login, &options->service, &server->arena, err));
    return bergy_address_check_exposure(&options->address, needs_login,
                                        options->certificate || options->allows_plain_http, err);
}

/* Not left to the library, which does not say why it failed. Fills in a port that was 0. */
static bergy_status open_listener(int *out, bergy_address *address, bergy_error *err)
{
    const int yes = 1;
    socklen_t size = address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;

    *out = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*out >= 0 && setsockopt(*out, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(*out, &address->any, size) == 0 && listen(*out, SOMAXCONN) == 0 &&
        getsockname(*out, &address->any, &size) == 0)
        return BERGY_OK;
    bergy_error_set(err, BERGY_IO, "%s", strerror(errno));
    if (*out >= 0)
        close(*out);
    return bergy_failure(err);
}

/* The daemon takes `listener`, and closes it also if it fails. */
static bergy_status start_daemon(bergy_server *server, int listener, bergy_error *err)
{
    const bergy_server_options *options = &server->options;
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (options->certificate ? MHD_USE_TLS : 0);
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener},
        {MHD_OPTION_CONNECTION_LIMIT, options->connections_max},
        {MHD_OPTION_CONNECTION_TIMEOUT, options->idle_s_max},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, BERGY_HTTP_HEAD_SIZE_MAX},
        /* Without TLS the list ends here. */
        {options->certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
         (void *)options->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END},
    };
    server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, bergy_exchange_advance, server,
                                      MHD_OPTION_URI_LOG_CALLBACK, bergy_exchange_begin, server,
                                      MHD_OPTION_NOTIFY_COMPLETED, bergy_exchange_end, server,
                                      MHD_OPTION_NOTIFY_CONNECTION, bergy_deadlines_notify,
                                      server->deadlines, MHD_OPTION_ARRAY, items, MHD_OPTION_END);
    if (server->daemon)
        return BERGY_OK;
    if (options->certificate)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot start TLS: the certificate and the key must be PEM, belong "
                          "together, and have no password");
    return bergy_fail(err, BERGY_IO, "cannot start the server's thread");
}

static bergy_status start(bergy_server *server, bergy_error *err)
{
    bergy_arena *arena = &server->arena;
    bergy_address *address = &server->options.address;
    int listener;

    BERGY_TRY(bergy_library_load(&bergy_library_microhttpd, err));
    BERGY_TRY(open_apis(server, err));
    BERGY_TRY(
        bergy_deadlines_start(&server->deadlines, arena, server->options.transfer_s_max, err));
    if (check_address(server, err) != BERGY_OK ||
        open_listener(&listener, address, err) != BERGY_OK)
        return bergy_wrap(err, "cannot listen on %s", bergy_address_text(arena, address));
    server->scheme = server->options.certificate ? "https" : "http";
    server->url =
        bergy_text_format(arena, "%s://%s", server->scheme, bergy_address_text(arena, address));
    return start_daemon(server, listener, err);
}

static void free_server(bergy_server *server)
{
    bergy_arena_release(&server->arena);
    free(server);
}

bergy_status bergy_server_start(bergy_server **out, const bergy_server_options *options,
                                bergy_error *err)
{
    bergy_server *server = calloc(1, sizeof *server);
    if (!server)
        abort();
    bergy_arena_init(&server->arena);
    server->options = *options;
    if (!options->bodies_size_max)
        server->options.bodies_size_max = BERGY_HTTP_BODIES_SIZE_MAX;
    if (!options->connections_max)
        server->options.connections_max = BERGY_HTTP_CONNECTIONS_MAX;
    if (!options->idle_s_max)
        server->options.idle_s_max = BERGY_HTTP_IDLE_S_MAX;
    if (!options->transfer_s_max)
        server->options.transfer_s_max = BERGY_HTTP_TRANSFER_S_MAX;
    *out = NULL;
    if (start(server, err) != BERGY_OK) {
        free_server(server);
        return bergy_failure(err);
    }
    *out = server;
    return BERGY_OK;
}

const char *bergy_server_url(const bergy_server *server)
{
    return server->url;
}

static bool is_busy(const bergy_server *server)
{
    const bergy_route *routes = server->options.routes;
    for (size_t i = 0; routes[i].pattern; i++)
        if (routes[i].api->is_busy && routes[i].api->is_busy(server->states[i]))
            return true;
    return false;
}

void bergy_server_drain(bergy_server *server, int64_t limit_s)
{
    int64_t now_us = bergy_clock_monotonic_us();
    int64_t deadline_us = now_us + limit_s * 1000000;
    int64_t busy_us = now_us;

    server->is_draining = true;
    while (now_us < deadline_us && now_us - busy_us < (int64_t)BERGY_HTTP_DRAIN_IDLE_S * 1000000) {
        bergy_clock_sleep_us(STOP_POLL_US);
        now_us = bergy_clock_monotonic_us();
        if (is_busy(server))
            busy_us = now_us;
    }
}

void bergy_server_stop(bergy_server *server)
{
    int64_t deadline_us = bergy_clock_monotonic_us() + (int64_t)BERGY_HTTP_STOP_S_MAX * 1000000;

    server->is_stopping = true;
    /* The library may touch the socket until it has stopped, so for now only refuse callers. */
    int listener = MHD_quiesce_daemon(server->daemon);
    shutdown(listener, SHUT_RDWR);
    while (server->exchanges > 0 && bergy_clock_monotonic_us() < deadline_us)
        bergy_clock_sleep_us(STOP_POLL_US);
    /* This closes every connection, and then still waits for any handler to return. */
    MHD_stop_daemon(server->daemon);
    close(listener);
    free_server(server);
}
