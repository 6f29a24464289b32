/*
 * Where the keys and sizes lie in a map of statistics. Files of one table mostly have the same
 * columns with values of the same sizes, and comparing a map with a layout is several times as
 * fast as walking its pairs.
 */
#ifndef BERGY_FORMAT_MANIFEST_LAYOUT_H
#define BERGY_FORMAT_MANIFEST_LAYOUT_H

#include "format/avro/binary.h"

/** All zeros is a layout that nothing fits. */
typedef struct bergy_map_layout {
    size_t size; /* In bytes. */
    /* The rest is private. */
    size_t padded_size;
    uint8_t *model; /* The map that it was taken from. */
    uint8_t *mask;  /* The bits of that which hold its keys, or decide where its pairs lie. */
} bergy_map_layout;

/** `map` is one whole map, whose values are bytes if `has_bounds` and else longs. */
bergy_map_layout bergy_map_layout_of(bergy_arena *arena, bergy_bytes map, bool has_bounds);

/** Whether the next map has the same keys in the same places. It may miss one near the end. */
bool bergy_map_layout_fits(const bergy_map_layout *layout, const bergy_avro_cursor *in);

#endif
