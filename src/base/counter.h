/* A count that any thread adds to. It orders no other memory, which keeps it cheap. */
#ifndef BERGY_BASE_COUNTER_H
#define BERGY_BASE_COUNTER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct bergy_counter {
    _Atomic uint64_t value;
} bergy_counter;

static inline void bergy_counter_add(bergy_counter *counter, uint64_t amount)
{
    atomic_fetch_add_explicit(&counter->value, amount, memory_order_relaxed);
}

static inline uint64_t bergy_counter_read(bergy_counter *counter)
{
    return atomic_load_explicit(&counter->value, memory_order_relaxed);
}

typedef struct bergy_lookups {
    bergy_counter hits;
    bergy_counter misses;
} bergy_lookups;

static inline void bergy_lookups_count(bergy_lookups *lookups, bool is_hit)
{
    bergy_counter_add(is_hit ? &lookups->hits : &lookups->misses, 1);
}

#endif
