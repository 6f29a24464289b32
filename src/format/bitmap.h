/*
 * Sets of row positions, from 0 to INT64_MAX, and their two stored forms.
 *
 * A bitmap lives as long as its arena. Threads may share one that nobody changes.
 */
#ifndef BERGY_FORMAT_BITMAP_H
#define BERGY_FORMAT_BITMAP_H

#include "base/buffer.h"

typedef struct bergy_bitmap bergy_bitmap;

bergy_bitmap *bergy_bitmap_new(bergy_arena *arena) __attribute__((returns_nonnull));
bergy_bitmap *bergy_bitmap_copy(bergy_arena *arena, const bergy_bitmap *bitmap)
    __attribute__((returns_nonnull));

/** Every position below `end`. */
bergy_bitmap *bergy_bitmap_below(bergy_arena *arena, int64_t end) __attribute__((returns_nonnull));

/** `position` must not be negative: check one that comes from a file. */
void bergy_bitmap_add(bergy_bitmap *bitmap, int64_t position);

/* Each changes `bitmap`. `other` must be another bitmap, and nothing of it is kept. */
void bergy_bitmap_union(bergy_bitmap *bitmap, const bergy_bitmap *other);
void bergy_bitmap_difference(bergy_bitmap *bitmap, const bergy_bitmap *other);
void bergy_bitmap_intersection(bergy_bitmap *bitmap, const bergy_bitmap *other);

bool bergy_bitmap_contains(const bergy_bitmap *bitmap, int64_t position);
int64_t bergy_bitmap_cardinality(const bergy_bitmap *bitmap);
/** -1 if the bitmap is empty. */
int64_t bergy_bitmap_maximum(const bergy_bitmap *bitmap);

/**
 * Iterate: fill `out` with the first positions that are at least `start`, in order, and return
 * their number. It is less than `capacity` only when there are no more.
 */
size_t bergy_bitmap_read(int64_t *out, size_t capacity, const bergy_bitmap *bitmap, int64_t start);

/*
 * The encoders append to `out`. The decoders check every byte, and fail with BERGY_CORRUPT unless
 * `bytes` are exactly one bitmap. Their results keep no pointer into `bytes`.
 */

/** Roaring's portable 64-bit form. */
void bergy_bitmap_encode(bergy_buffer *out, const bergy_bitmap *bitmap);
bergy_status bergy_bitmap_decode(bergy_bitmap **out, bergy_arena *arena, bergy_bytes bytes,
                                 bergy_error *err);

/**
 * A deletion-vector-v1 blob: what a manifest entry's content offset and size point at. Encoding
 * fails with BERGY_LIMIT past the form's 2 GiB. After decoding, compare the cardinality with the
 * entry's record count.
 */
bergy_status bergy_bitmap_encode_vector(bergy_buffer *out, const bergy_bitmap *bitmap,
                                        bergy_error *err);
bergy_status bergy_bitmap_decode_vector(bergy_bitmap **out, bergy_arena *arena, bergy_bytes bytes,
                                        bergy_error *err);

#endif
