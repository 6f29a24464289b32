#include "base/wait.h"

#include <time.h>

#include "base/system.h"

void bergy_wait_us(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t duration_us)
{
    int64_t until_us = bergy_clock_monotonic_us() + duration_us;
    struct timespec until = {until_us / 1000000, until_us % 1000000 * 1000};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}
