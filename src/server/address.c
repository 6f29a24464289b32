#include "server/address.h"

#include <arpa/inet.h>
#include <string.h>

/* The size of the host in `HOST` or `HOST:PORT`. */
static size_t host_size(const char *text)
{
    const char *bracket = text[0] == '[' ? strchr(text, ']') : NULL;
    return bracket ? (size_t)(bracket - text) + 1 : strcspn(text, ":");
}

static bool parse_host(bergy_address *out, const char *text)
{
    char host[INET6_ADDRSTRLEN + 2] = {0};
    size_t size = host_size(text);
    if (size == 0 || size >= sizeof host)
        return false;
    memcpy(host, text, size);
    memset(out, 0, sizeof *out);
    if (host[0] == '[' && host[size - 1] == ']') {
        host[size - 1] = '\0';
        out->v6.sin6_family = AF_INET6;
        return inet_pton(AF_INET6, host + 1, &out->v6.sin6_addr) == 1;
    }
    out->v4.sin_family = AF_INET;
    const char *digits = bergy_text_equal_folded(host, "localhost") ? "127.0.0.1" : host;
    return inet_pton(AF_INET, digits, &out->v4.sin_addr) == 1;
}

static bool parse_port(bergy_address *out, const char *suffix)
{
    int64_t port;
    if (*suffix != ':' || !bergy_text_to_int64(&port, suffix + 1) || port < 0 || port > UINT16_MAX)
        return false;
    if (out->any.sa_family == AF_INET6)
        out->v6.sin6_port = htons((uint16_t)port);
    else
        out->v4.sin_port = htons((uint16_t)port);
    return true;
}

bergy_status bergy_address_parse(bergy_address *out, const char *text, bergy_error *err)
{
    if (!parse_host(out, text) || !parse_port(out, text + host_size(text)))
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" is not HOST:PORT, where HOST is an IP address or localhost",
                          text);
    return BERGY_OK;
}

const char *bergy_address_host(bergy_arena *arena, const struct sockaddr *address)
{
    char host[INET6_ADDRSTRLEN];
    if (address->sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &((const struct sockaddr_in6 *)address)->sin6_addr, host, sizeof host);
        return bergy_text_format(arena, "[%s]", host);
    }
    inet_ntop(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, host, sizeof host);
    return bergy_text_copy(arena, host);
}

const char *bergy_address_text(bergy_arena *arena, const bergy_address *address)
{
    bool is_v6 = address->any.sa_family == AF_INET6;
    return bergy_text_format(arena, "%s:%d", bergy_address_host(arena, &address->any),
                             ntohs(is_v6 ? address->v6.sin6_port : address->v4.sin_port));
}

static bool is_loopback(const bergy_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bergy_status bergy_address_check_loopback(const bergy_address *address, bergy_error *err)
{
    if (is_loopback(address))
        return BERGY_OK;
    return bergy_fail(
        err, BERGY_DENIED,
        "the server takes every caller for the administrator, so it listens only on "
        "loopback addresses, such as 127.0.0.1; `bergy user create NAME --admin` changes that");
}

bergy_status bergy_address_check_exposure(const bergy_address *address, bool needs_login,
                                          bool is_private, bergy_error *err)
{
    if (!needs_login)
        return bergy_address_check_loopback(address, err);
    if (is_private || is_loopback(address))
        return BERGY_OK;
    return bergy_fail(err, BERGY_DENIED,
                      "passwords and tokens would cross the network in the clear: give --tls-cert "
                      "and --tls-key, or --plain-http");
}

/* Any port passes, as a tunnel may change it. */
bool bergy_host_is_loopback(const char *host)
{
    bergy_address address;
    const char *suffix = host + host_size(host);
    return parse_host(&address, host) && (!*suffix || parse_port(&address, suffix)) &&
           is_loopback(&address);
}

bergy_status bergy_request_check_local(const bergy_request *request, const char *scheme,
                                       bergy_error *err)
{
    /* A browser always sends Host, and there gives away a name that was rebound to this machine. */
    const char *host = bergy_request_header(request, "Host");
    if (host && !bergy_host_is_loopback(host))
        return bergy_fail(err, BERGY_DENIED,
                          "Host \"%s\" is denied: use localhost or a loopback address", host);
    return bergy_request_check_origin(request, scheme, err);
}

bergy_status bergy_request_check_origin(const bergy_request *request, const char *scheme,
                                        bergy_error *err)
{
    const char *host = bergy_request_header(request, "Host");
    const char *origin = bergy_request_header(request, "Origin");
    if (!origin)
        return BERGY_OK;
    const char *own = bergy_text_format(request->arena, "%s://%s", scheme, host ? host : "");
    if (!bergy_text_equal_folded(origin, own))
        return bergy_fail(err, BERGY_DENIED, "Origin \"%s\" is denied: it is not this server",
                          origin);
    return BERGY_OK;
}
