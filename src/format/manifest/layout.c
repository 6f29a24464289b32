#include "format/manifest/layout.h"

#include <string.h>

/* What one instruction compares, on x86-64 and on ARM. */
typedef uint64_t chunk __attribute__((vector_size(2 * sizeof(uint64_t))));

enum {
    CONTINUATION_BIT = 0x80,
    STEP = 2 * sizeof(chunk),
};

static bergy_bytes read_value(bergy_avro_cursor *in, bool has_bounds)
{
    if (has_bounds)
        return bergy_avro_read_bytes(in);
    const uint8_t *start = in->next;
    bergy_avro_skip_longs(in, 1);
    return (bergy_bytes){start, (size_t)(in->next - start)};
}

static void fill_mask(uint8_t *mask, bergy_bytes map, bool has_bounds)
{
    memset(mask, UINT8_MAX, map.size);
    bergy_avro_cursor in = {map.data, map.data + map.size};
    for (size_t count; (count = bergy_avro_read_count(&in)) > 0;) {
        for (; count > 0; count--) {
            bergy_avro_skip_longs(&in, 1);
            bergy_bytes value = read_value(&in, has_bounds);
            memset(mask + (value.data - map.data), has_bounds ? 0 : CONTINUATION_BIT, value.size);
        }
    }
}

bergy_map_layout bergy_map_layout_of(bergy_arena *arena, bergy_bytes map, bool has_bounds)
{
    size_t padded_size = (map.size + STEP - 1) / STEP * STEP;
    bergy_map_layout layout = {
        .size = map.size,
        .padded_size = padded_size,
        .model = BERGY_NEW_ARRAY(arena, uint8_t, padded_size),
        .mask = BERGY_NEW_ARRAY(arena, uint8_t, padded_size),
    };
    memcpy(layout.model, map.data, map.size);
    fill_mask(layout.mask, map, has_bounds);
    return layout;
}

static inline chunk load(const uint8_t *bytes)
{
    chunk loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

static inline chunk compare(const bergy_map_layout *layout, const uint8_t *map, size_t at)
{
    return (load(map + at) ^ load(layout->model + at)) & load(layout->mask + at);
}

bool bergy_map_layout_fits(const bergy_map_layout *layout, const bergy_avro_cursor *in)
{
    if (layout->size == 0 || bergy_avro_remaining(in) < layout->padded_size)
        return false;
    chunk differences = {0};
    for (size_t at = 0; at < layout->padded_size; at += STEP)
        differences |=
            compare(layout, in->next, at) | compare(layout, in->next, at + sizeof(chunk));
    return (differences[0] | differences[1]) == 0;
}
