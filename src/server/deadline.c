#include "server/deadline.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "base/system.h"
#include "base/wait.h"

typedef struct deadline {
    LIST_ENTRY(deadline) link;
    int socket;
    _Atomic int64_t at_us;
} deadline;

struct bergy_deadlines {
    unsigned first_s;
    pthread_t thread;
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t stopped;
    bool is_stopped;
    LIST_HEAD(, deadline) all;
};

static int64_t moment_after(unsigned duration_s)
{
    return duration_s ? bergy_clock_monotonic_us() + (int64_t)duration_s * 1000000 : INT64_MAX;
}

static void *watch(void *context)
{
    bergy_deadlines *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopped) {
        int64_t now_us = bergy_clock_monotonic_us();
        /* The library reports a connection's end before it closes the socket, so it is ours. */
        for (deadline *each = LIST_FIRST(&self->all); each; each = LIST_NEXT(each, link))
            if (each->at_us <= now_us)
                shutdown(each->socket, SHUT_RDWR);
        bergy_wait_us(&self->stopped, &self->lock, 1000000);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void stop(void *resource)
{
    bergy_deadlines *self = resource;
    pthread_mutex_lock(&self->lock);
    self->is_stopped = true;
    pthread_cond_signal(&self->stopped);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
}

bergy_status bergy_deadlines_start(bergy_deadlines **out, bergy_arena *arena, unsigned first_s,
                                   bergy_error *err)
{
    bergy_deadlines *self = BERGY_NEW(arena, bergy_deadlines);
    self->first_s = first_s;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->stopped, NULL);
    LIST_INIT(&self->all);
    if (pthread_create(&self->thread, NULL, watch, self) != 0)
        return bergy_fail(err, BERGY_IO, "cannot start the thread that keeps deadlines");
    bergy_arena_defer(arena, stop, self);
    *out = self;
    return BERGY_OK;
}

static deadline *new_deadline(struct MHD_Connection *connection, unsigned duration_s)
{
    deadline *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    self->at_us = moment_after(duration_s);
    return self;
}

void bergy_deadlines_notify(void *context, struct MHD_Connection *connection, void **slot,
                            enum MHD_ConnectionNotificationCode code)
{
    bergy_deadlines *self = context;
    deadline *entry = *slot;
    pthread_mutex_lock(&self->lock);
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        entry = new_deadline(connection, self->first_s);
        LIST_INSERT_HEAD(&self->all, entry, link);
        *slot = entry;
    } else if (entry) {
        LIST_REMOVE(entry, link);
        free(entry);
        *slot = NULL;
    }
    pthread_mutex_unlock(&self->lock);
}

void bergy_deadline_set(struct MHD_Connection *connection, unsigned duration_s)
{
    deadline *self =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (self)
        self->at_us = moment_after(duration_s);
}
