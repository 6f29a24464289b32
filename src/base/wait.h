/* Waiting for a condition, for a limited time. */
#ifndef BERGY_BASE_WAIT_H
#define BERGY_BASE_WAIT_H

#include <pthread.h>
#include <stdint.h>

/** As pthread_cond_wait(), so it may return early. Setting the system's clock does not affect it.
 */
void bergy_wait_us(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t duration_us);

#endif
