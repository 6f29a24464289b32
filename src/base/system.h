/* The clock and randomness. Thread-safe. */
#ifndef BERGY_BASE_SYSTEM_H
#define BERGY_BASE_SYSTEM_H

#include "base/buffer.h"

/** Since the Unix epoch. */
int64_t bergy_clock_now_us(void);
int64_t bergy_clock_now_ms(void);
/** Since an arbitrary moment; never goes back. */
int64_t bergy_clock_monotonic_us(void);
void bergy_clock_sleep_us(int64_t duration_us);

/** From the kernel, so fit for secrets, and distinct after a fork. */
void bergy_random_fill(void *out, size_t size);
/** A positive number of 63 bits, such as a snapshot id. */
int64_t bergy_random_id(void);
/** A version 4 UUID, in lower case with hyphens. */
char *bergy_random_uuid(bergy_arena *arena);

#endif
