/* Network addresses, and the rules that keep a server without users to its own machine. */
#ifndef BERGY_SERVER_ADDRESS_H
#define BERGY_SERVER_ADDRESS_H

#include <netinet/in.h>

#include "server/http.h"

typedef union bergy_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} bergy_address;

/** `IPV4:PORT`, `[IPV6]:PORT` or `localhost:PORT`. No name is looked up. */
bergy_status bergy_address_parse(bergy_address *out, const char *text, bergy_error *err);
/** In digits, with brackets round IPv6. */
const char *bergy_address_host(bergy_arena *arena, const struct sockaddr *address);
/** As bergy_address_parse() reads it. */
const char *bergy_address_text(bergy_arena *arena, const bergy_address *address);

/** BERGY_DENIED if other machines could connect to it. */
bergy_status bergy_address_check_loopback(const bergy_address *address, bergy_error *err);
/** The same, unless callers must log in, and their secrets are safe on the way. */
bergy_status bergy_address_check_exposure(const bergy_address *address, bool needs_login,
                                          bool is_private, bergy_error *err);
/** `HOST` or `HOST:PORT`. */
bool bergy_host_is_loopback(const char *host);

/** BERGY_DENIED if its Origin shows that another site's page made the request. */
bergy_status bergy_request_check_origin(const bergy_request *request, const char *scheme,
                                        bergy_error *err);
/** The same, and unless its Host is loopback. */
bergy_status bergy_request_check_local(const bergy_request *request, const char *scheme,
                                       bergy_error *err);

#endif
