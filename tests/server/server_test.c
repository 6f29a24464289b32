/* The server on real sockets, with an API that shows what it was given. */
#include "server/server.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compress.h"
#include "base/system.h"
#include "support/testing.h"

#define POST_ECHO "POST /echo HTTP/1.1\r\nConnection: close\r\n"

static bergy_address address;
static int opened_apis;

static bergy_status open_echo(void **state, bergy_arena *arena, const bergy_service *service,
                              bergy_error *err)
{
    (void)service;
    (void)err;
    *state = bergy_text_format(arena, "%d", ++opened_apis);
    return BERGY_OK;
}

/* Two parts larger than the server's block. */
static bergy_status next_part(bergy_buffer *out, void *context, bergy_error *err)
{
    bergy_request *request = context;
    if (request->body.size++ < 2)
        bergy_buffer_printf(out, "%40000zu", request->body.size + 700);
    else if (bergy_request_query(request, "fail"))
        return bergy_fail(err, BERGY_IO, "the source failed");
    return BERGY_OK;
}

static void handle_echo(bergy_response *response, bergy_request *request, void *state)
{
    if (bergy_request_query(request, "slow"))
        bergy_clock_sleep_us(2100000);
    bergy_response_header(response, "State", state);
    bergy_response_header(response, "Broken", "a\r\nInjected: b");
    bergy_buffer_append(&response->body, request->body.data, request->body.size);
    if (bergy_request_match(request, 0, "stream")) {
        response->source = next_part;
        response->source_context = request;
    }
}

static void drop_line(const char *line)
{
    (void)line;
}

static void stop(void *server)
{
    bergy_server_stop(server);
}

static void start(bergy_server_options options)
{
    static const bergy_api ECHO = {open_echo, handle_echo};
    static const bergy_route ROUTES[] = {{"echo", &ECHO}, {"stream", &ECHO}, {NULL}};
    bergy_server *server;

    options.routes = ROUTES;
    options.log = drop_line;
    opened_apis = 0;
    assert_ok(bergy_address_parse(&options.address, "127.0.0.1:0", test_err));
    assert_ok(bergy_server_start(&server, &options, test_err));
    bergy_arena_defer(test_arena, stop, server);
    assert_ok(
        bergy_address_parse(&address, bergy_server_url(server) + strlen("http://"), test_err));
}

static void send_bytes(int client, bergy_bytes bytes)
{
    send(client, bytes.data, bytes.size, MSG_NOSIGNAL);
}

static int connect_and_send(const char *text)
{
    int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client, &address.any, sizeof address.v4), 0);
    send_bytes(client, bergy_bytes_of(text));
    return client;
}

/* All that the server sends until it closes the connection. */
static bergy_bytes finish(int client)
{
    bergy_buffer reply = {.arena = test_arena};
    ssize_t size;
    while ((size = read(client, bergy_buffer_reserve(&reply, 1 << 16), 1 << 16)) > 0)
        reply.size += (size_t)size;
    close(client);
    bergy_buffer_text(&reply);
    return bergy_buffer_bytes(&reply);
}

static bergy_bytes post(const char *headers, bergy_bytes body)
{
    int client = connect_and_send(bergy_text_format(
        test_arena, POST_ECHO "%sContent-Length: %zu\r\n\r\n", headers, body.size));
    send_bytes(client, body);
    return finish(client);
}

static bergy_bytes get(const char *target)
{
    return finish(connect_and_send(
        bergy_text_format(test_arena, "GET %s HTTP/1.1\r\nConnection: close\r\n\r\n", target)));
}

static bool has(bergy_bytes reply, const char *text)
{
    return memmem(reply.data, reply.size, text, strlen(text));
}

static long status_of(bergy_bytes reply)
{
    assert_true(has(reply, "HTTP/1.1 "));
    return strtol((const char *)reply.data + strlen("HTTP/1.1 "), NULL, 10);
}

static bergy_bytes body_of(bergy_bytes reply)
{
    const uint8_t *end = memmem(reply.data, reply.size, "\r\n\r\n", 4);
    assert_non_null(end);
    return (bergy_bytes){end + 4, reply.size - (size_t)(end + 4 - reply.data)};
}

static bergy_bytes zeros(size_t size)
{
    return (bergy_bytes){bergy_arena_alloc(test_arena, size, 1), size};
}

static bergy_bytes gzip(bergy_bytes bytes)
{
    bergy_buffer packed = {.arena = test_arena};
    bergy_compress(&packed, bergy_compressor_new_fast(test_arena), BERGY_CODEC_GZIP, bytes);
    return bergy_buffer_bytes(&packed);
}

TEST(routes_to_one_api_share_its_state)
{
    start((bergy_server_options){0});
    assert_true(has(get("/echo"), "State: 1\r\n"));
    assert_true(has(get("/stream"), "State: 1\r\n"));
    assert_false(has(get("/echo"), "Injected"));
    assert_int_equal(status_of(get("/echo/more")), 404);
    assert_int_equal(status_of(get("/echo?%zz")), 400);
}

TEST(a_foreign_page_never_reaches_an_api)
{
    start((bergy_server_options){0});
    bergy_bytes reply = post("Origin: null\r\n", bergy_bytes_of("text"));
    assert_int_equal(status_of(reply), 403);
    assert_false(has(reply, "State:"));
}

TEST(gzip_goes_both_ways)
{
    start((bergy_server_options){0});
    bergy_bytes body = zeros(100000);
    assert_true(bergy_bytes_equal(body_of(post("Content-Encoding: GZIP\r\n", gzip(body))), body));
    bergy_bytes reply = post("Accept-Encoding: br, gzip\r\n", body);
    assert_true(has(reply, "Content-Encoding: gzip\r\n"));
    assert_true(bergy_bytes_equal(body_of(reply), gzip(body)));
    assert_int_equal(status_of(post("Content-Encoding: gzip\r\n", body)), 400);
    assert_int_equal(status_of(post("Content-Encoding: br\r\n", body)), 415);
}

TEST(a_body_is_limited_however_it_comes)
{
    start((bergy_server_options){0});
    bergy_bytes over = zeros(BERGY_HTTP_BODY_SIZE_MAX + 1);
    assert_int_equal(body_of(post("", zeros(over.size - 1))).size, over.size - 1);
    assert_int_equal(status_of(post("Content-Encoding: gzip\r\n", gzip(over))), 413);

    const char *head =
        bergy_text_format(test_arena, POST_ECHO "Content-Length: %zu\r\n\r\n", over.size);
    assert_int_equal(status_of(finish(connect_and_send(head))), 413);

    int client = connect_and_send(bergy_text_format(
        test_arena, POST_ECHO "Transfer-Encoding: chunked\r\n\r\n%zx\r\n", over.size));
    send_bytes(client, over);
    send_bytes(client, bergy_bytes_of("\r\n0\r\n\r\n"));
    assert_int_equal(status_of(finish(client)), 413);
}

TEST(bodies_share_a_budget_and_give_it_back)
{
    start((bergy_server_options){.bodies_size_max = 1000});
    for (int i = 0; i < 3; i++) {
        assert_int_equal(status_of(post("", zeros(1001))), 503);
        assert_int_equal(status_of(post("Content-Encoding: gzip\r\n", gzip(zeros(1001)))), 503);
        assert_int_equal(status_of(post("", zeros(1000))), 200);
    }
}

TEST(a_head_is_limited)
{
    start((bergy_server_options){0});
    int width = (int)BERGY_HTTP_HEAD_SIZE_MAX;
    assert_int_equal(status_of(get(bergy_text_format(test_arena, "/%0*d", width, 0))), 414);
    const char *header = bergy_text_format(test_arena, "Long: %0*d\r\n", width, 0);
    assert_int_equal(status_of(post(header, zeros(0))), 431);
}

TEST(a_connection_past_the_limit_is_closed_and_the_others_go_on)
{
    start((bergy_server_options){.connections_max = 2});
    int clients[] = {connect_and_send(POST_ECHO), connect_and_send(POST_ECHO)};
    assert_int_equal(get("/echo").size, 0);
    for (size_t i = 0; i < BERGY_COUNT(clients); i++) {
        send_bytes(clients[i], bergy_bytes_of("\r\n"));
        assert_int_equal(status_of(finish(clients[i])), 200);
    }
}

TEST(a_silent_client_is_dropped)
{
    start((bergy_server_options){.idle_s_max = 1});
    int clients[] = {connect_and_send(""), connect_and_send(POST_ECHO "Content-Length: 9\r\n\r\n")};
    for (size_t i = 0; i < BERGY_COUNT(clients); i++)
        assert_int_equal(finish(clients[i]).size, 0);
}

TEST(a_client_that_trickles_is_dropped_but_a_slow_handler_is_not)
{
    start((bergy_server_options){.transfer_s_max = 1});
    int patient = connect_and_send("GET /echo?slow HTTP/1.0\r\n\r\n");
    int clients[] = {
        connect_and_send("GET /"),
        connect_and_send(POST_ECHO "Long: "),
        connect_and_send(POST_ECHO "Content-Length: 9999\r\n\r\n"),
        connect_and_send("GET /echo HTTP/1.1\r\n\r\nGET /"),
    };
    for (size_t i = 0; i < BERGY_COUNT(clients); i++) {
        struct pollfd hangup = {clients[i], POLLRDHUP};
        for (int sent = 0; poll(&hangup, 1, 100) == 0; sent++) {
            assert_true(sent < 300);
            send_bytes(clients[i], bergy_bytes_of("x"));
        }
        close(clients[i]);
    }
    assert_int_equal(status_of(finish(patient)), 200);
}

TEST(a_stream_that_fails_does_not_look_complete)
{
    start((bergy_server_options){0});
    bergy_bytes whole = body_of(finish(connect_and_send("GET /stream HTTP/1.0\r\n\r\n")));
    assert_string_equal(whole.data, bergy_text_format(test_arena, "%40000d%40000d", 701, 702));
    assert_true(has(get("/stream"), "\r\n0\r\n\r\n"));
    assert_false(has(get("/stream?fail"), "\r\n0\r\n\r\n"));
}
