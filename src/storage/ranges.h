/* Sets of byte ranges. */
#ifndef BERGY_STORAGE_RANGES_H
#define BERGY_STORAGE_RANGES_H

#include "base/buffer.h"

typedef struct bergy_range {
    int64_t start;
    int64_t end; /* The first byte after it. */
} bergy_range;

typedef BERGY_VECTOR(bergy_range) bergy_ranges;

/** Sort them, drop the empty ones, and join those that touch. The functions below need that. */
void bergy_ranges_normalise(bergy_ranges *ranges);

/** The parts of `ranges` that are not in `taken`. */
bergy_ranges bergy_ranges_subtract(bergy_arena *arena, const bergy_ranges *ranges,
                                   const bergy_ranges *taken);

int64_t bergy_ranges_size(const bergy_ranges *ranges);

#endif
