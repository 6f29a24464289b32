/*
 * Deadlines for connections. libmicrohttpd times only silence, so without these a client that
 * trickles bytes would keep its connection for ever. Thread-safe.
 */
#ifndef BERGY_SERVER_DEADLINE_H
#define BERGY_SERVER_DEADLINE_H

#include <microhttpd.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct bergy_deadlines bergy_deadlines;

/** Its thread runs until `arena` is released. A new connection gets `first_s`. */
bergy_status bergy_deadlines_start(bergy_deadlines **out, bergy_arena *arena, unsigned first_s,
                                   bergy_error *err);

/** For MHD_OPTION_NOTIFY_CONNECTION, with the deadlines as `context`. */
void bergy_deadlines_notify(void *context, struct MHD_Connection *connection, void **slot,
                            enum MHD_ConnectionNotificationCode code);

/** Break the connection that long from now, unless this is called again. 0 is never. */
void bergy_deadline_set(struct MHD_Connection *connection, unsigned duration_s);

#endif
