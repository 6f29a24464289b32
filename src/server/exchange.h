/* One request and its response, as libmicrohttpd drives them. For server.c only. */
#ifndef BERGY_SERVER_EXCHANGE_H
#define BERGY_SERVER_EXCHANGE_H

#include <microhttpd.h>
#include <stdatomic.h>

#include "server/deadline.h"
#include "server/server.h"

struct bergy_server {
    bergy_arena arena;
    bergy_server_options options;
    void **states; /* One for each route. */
    const char *scheme;
    const char *url;
    bergy_deadlines *deadlines;
    struct MHD_Daemon *daemon;
    atomic_bool is_draining;
    atomic_bool is_stopping;
    atomic_size_t exchanges;   /* In progress. */
    atomic_size_t bodies_size; /* That they hold. */
};

/* The library's callbacks. In each, `context` is the server. */
void *bergy_exchange_begin(void *context, const char *target, struct MHD_Connection *connection);
enum MHD_Result bergy_exchange_advance(void *context, struct MHD_Connection *connection,
                                       const char *path, const char *method, const char *version,
                                       const char *data, size_t *size, void **slot);
void bergy_exchange_end(void *context, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode code);

#endif
