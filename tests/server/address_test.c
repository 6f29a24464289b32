/* These are rules about text: no socket is opened. */
#include "server/address.h"

#include "support/testing.h"

static bergy_status check_listening(const char *text)
{
    bergy_address address;
    BERGY_TRY(bergy_address_parse(&address, text, test_err));
    return bergy_address_check_loopback(&address, test_err);
}

static bergy_status check_request(const char *host, const char *origin)
{
    bergy_request request = {.arena = test_arena};
    BERGY_PUSH(test_arena, &request.headers, (bergy_http_field){"Host", host});
    if (origin)
        BERGY_PUSH(test_arena, &request.headers, (bergy_http_field){"Origin", origin});
    return bergy_request_check_local(&request, "http", test_err);
}

TEST(only_loopback_may_be_listened_on)
{
    assert_ok(check_listening("localhost:0"));
    assert_ok(check_listening("127.1.2.3:65535"));
    assert_ok(check_listening("[::1]:1"));
    const char *const open[] = {"0.0.0.0:1", "[::]:1", "192.0.2.127:1", "[::ffff:192.0.2.1]:1"};
    for (size_t i = 0; i < BERGY_COUNT(open); i++)
        assert_fails(check_listening(open[i]), BERGY_DENIED, "loopback");
    const char *const bad[] = {"", ":1", "[:1", "::1:1", "a.invalid:1", "[::1]", "[::1]:65536"};
    for (size_t i = 0; i < BERGY_COUNT(bad); i++)
        assert_fails(check_listening(bad[i]), BERGY_INVALID, "HOST:PORT");
}

TEST(other_addresses_need_logins_and_privacy)
{
    bergy_address address;
    assert_ok(bergy_address_parse(&address, "192.0.2.1:1", test_err));
    assert_ok(bergy_address_check_exposure(&address, true, true, test_err));
    assert_fails(bergy_address_check_exposure(&address, true, false, test_err), BERGY_DENIED,
                 "--tls-cert");
    assert_fails(bergy_address_check_exposure(&address, false, true, test_err), BERGY_DENIED,
                 "bergy user create");
}

TEST(a_foreign_host_is_denied)
{
    assert_ok(check_request("LocalHost", NULL));
    assert_ok(check_request("[::1]:9", NULL));
    const char *const hosts[] = {"",        "a.invalid",           "localhost.invalid",
                                 "0.0.0.0", "127.0.0.1.invalid:1", "localhost:1@a.invalid"};
    for (size_t i = 0; i < BERGY_COUNT(hosts); i++)
        assert_fails(check_request(hosts[i], NULL), BERGY_DENIED, "Host");
}

TEST(only_the_servers_own_origin_passes)
{
    assert_ok(check_request("localhost:1", "http://localhost:1"));
    const char *const origins[] = {"", "null", "http://a.invalid:1", "http://localhost:12",
                                   "https://localhost:1"};
    for (size_t i = 0; i < BERGY_COUNT(origins); i++)
        assert_fails(check_request("localhost:1", origins[i]), BERGY_DENIED, "Origin");
}
