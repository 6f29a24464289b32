#include "cli/watch.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system.h"
#include "base/wait.h"

enum {
    QUIET_US = 700000, /* Shorter work shows no progress. */
    REDRAW_US = 200000,
    BAR_WIDTH = 30,
};

#define ERASE_LINE "\r\033[K"

/* Global, because a signal handler has no argument to bring it. */
static _Atomic(bergy_session *) watched;
static atomic_bool interrupted;
static struct sigaction earlier_action;

static struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t hidden;
    bool is_running;
} painter = {.lock = PTHREAD_MUTEX_INITIALIZER, .hidden = PTHREAD_COND_INITIALIZER};

static void on_interrupt(int number)
{
    (void)number;
    interrupted = true;
    bergy_session_cancel(watched);
}

static void draw(double done, int64_t elapsed_us)
{
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(done * BAR_WIDTH) ? '#' : '.';
    if (done < 0)
        fprintf(stderr, ERASE_LINE "working, %.1f s", (double)elapsed_us / 1e6);
    else
        fprintf(stderr, ERASE_LINE "[%s] %3.0f%%, %.1f s", bar, done * 100,
                (double)elapsed_us / 1e6);
}

/* False once the line is to be hidden. */
static bool wait_us(int64_t duration_us)
{
    pthread_mutex_lock(&painter.lock);
    if (painter.is_running)
        bergy_wait_us(&painter.hidden, &painter.lock, duration_us);
    bool is_running = painter.is_running;
    pthread_mutex_unlock(&painter.lock);
    return is_running;
}

static void *paint(void *session)
{
    int64_t start_us = bergy_clock_monotonic_us();
    if (!wait_us(QUIET_US))
        return NULL;
    do {
        draw(bergy_session_progress(session), bergy_clock_monotonic_us() - start_us);
    } while (wait_us(REDRAW_US));
    fputs(ERASE_LINE, stderr);
    return NULL;
}

void bergy_watch_hide(void)
{
    pthread_mutex_lock(&painter.lock);
    bool was_running = painter.is_running;
    painter.is_running = false;
    pthread_cond_signal(&painter.hidden);
    pthread_mutex_unlock(&painter.lock);
    if (was_running)
        pthread_join(painter.thread, NULL);
}

void bergy_watch_start(bergy_session *session)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART | SA_RESETHAND};

    bergy_watch_stop();
    interrupted = false;
    watched = session;
    sigaction(SIGINT, &action, &earlier_action);
    if (!isatty(STDERR_FILENO))
        return;
    pthread_mutex_lock(&painter.lock);
    painter.is_running = pthread_create(&painter.thread, NULL, paint, session) == 0;
    pthread_mutex_unlock(&painter.lock);
}

void bergy_watch_stop(void)
{
    if (!watched)
        return;
    bergy_watch_hide();
    sigaction(SIGINT, &earlier_action, NULL);
    watched = NULL;
}

bool bergy_watch_was_interrupted(void)
{
    return interrupted;
}
