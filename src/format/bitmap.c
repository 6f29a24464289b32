#include "format/bitmap.h"

#include <inttypes.h>
#include <roaring/roaring.h>
#include <stdlib.h>
#include <string.h>

#include "base/byte_order.h"
#include "base/compress.h"
#include "format/roaring_check.h"

enum {
    COUNT_SIZE = 8,
    /* Of a key, and of a vector's length, magic and checksum. */
    WORD_SIZE = 4,
    VECTOR_FRAME_SIZE = 3 * WORD_SIZE,
};

static const uint8_t vector_magic[WORD_SIZE] = {0xD1, 0xD3, 0x39, 0x64};

/* The positions that share their high 32 bits. */
typedef struct bucket {
    uint32_t key;
    roaring_bitmap_t *lows;
} bucket;

struct bergy_bitmap {
    bergy_arena *arena;
    BERGY_VECTOR(bucket) buckets; /* In order of key. Any may be empty. */
};

static roaring_bitmap_t *allocated(roaring_bitmap_t *lows)
{
    if (!lows)
        abort();
    return lows;
}

static void free_bitmap(void *resource)
{
    bergy_bitmap *bitmap = resource;
    for (size_t i = 0; i < bitmap->buckets.count; i++)
        roaring_bitmap_free(bitmap->buckets.items[i].lows);
}

bergy_bitmap *bergy_bitmap_new(bergy_arena *arena)
{
    bergy_bitmap *bitmap = BERGY_NEW(arena, bergy_bitmap);
    bitmap->arena = arena;
    bergy_arena_defer(arena, free_bitmap, bitmap);
    return bitmap;
}

bergy_bitmap *bergy_bitmap_copy(bergy_arena *arena, const bergy_bitmap *bitmap)
{
    bergy_bitmap *copy = bergy_bitmap_new(arena);
    bergy_bitmap_union(copy, bitmap);
    return copy;
}

static uint32_t key_of(int64_t position)
{
    return (uint32_t)((uint64_t)position >> 32);
}

static int64_t position_of(uint32_t key, uint32_t low)
{
    return (int64_t)((uint64_t)key << 32 | low);
}

/* The index of the first bucket whose key is at least `key`. */
static size_t seek(const bergy_bitmap *bitmap, uint32_t key)
{
    size_t low = 0;
    size_t high = bitmap->buckets.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bitmap->buckets.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static roaring_bitmap_t *find(const bergy_bitmap *bitmap, uint32_t key)
{
    size_t index = seek(bitmap, key);
    if (index == bitmap->buckets.count || bitmap->buckets.items[index].key != key)
        return NULL;
    return bitmap->buckets.items[index].lows;
}

static roaring_bitmap_t *find_or_insert(bergy_bitmap *bitmap, uint32_t key)
{
    roaring_bitmap_t *lows = find(bitmap, key);
    if (lows)
        return lows;
    size_t index = seek(bitmap, key);
    size_t later = bitmap->buckets.count - index;
    BERGY_PUSH(bitmap->arena, &bitmap->buckets, (bucket){0});
    bucket *place = bitmap->buckets.items + index;
    memmove(place + 1, place, later * sizeof *place);
    *place = (bucket){key, allocated(roaring_bitmap_create())};
    return place->lows;
}

bergy_bitmap *bergy_bitmap_below(bergy_arena *arena, int64_t end)
{
    bergy_bitmap *bitmap = bergy_bitmap_new(arena);
    for (uint32_t key = 0; end > 0 && key <= key_of(end - 1); key++)
        roaring_bitmap_add_range_closed(find_or_insert(bitmap, key), 0,
                                        key < key_of(end - 1) ? UINT32_MAX : (uint32_t)(end - 1));
    return bitmap;
}

void bergy_bitmap_add(bergy_bitmap *bitmap, int64_t position)
{
    assert(position >= 0);
    roaring_bitmap_add(find_or_insert(bitmap, key_of(position)), (uint32_t)position);
}

void bergy_bitmap_union(bergy_bitmap *bitmap, const bergy_bitmap *other)
{
    assert(bitmap != other);
    for (size_t i = 0; i < other->buckets.count; i++) {
        const bucket *theirs = &other->buckets.items[i];
        roaring_bitmap_or_inplace(find_or_insert(bitmap, theirs->key), theirs->lows);
    }
}

void bergy_bitmap_difference(bergy_bitmap *bitmap, const bergy_bitmap *other)
{
    assert(bitmap != other);
    for (size_t i = 0; i < bitmap->buckets.count; i++) {
        const roaring_bitmap_t *theirs = find(other, bitmap->buckets.items[i].key);
        if (theirs)
            roaring_bitmap_andnot_inplace(bitmap->buckets.items[i].lows, theirs);
    }
}

void bergy_bitmap_intersection(bergy_bitmap *bitmap, const bergy_bitmap *other)
{
    assert(bitmap != other);
    for (size_t i = 0; i < bitmap->buckets.count; i++) {
        const roaring_bitmap_t *theirs = find(other, bitmap->buckets.items[i].key);
        if (theirs)
            roaring_bitmap_and_inplace(bitmap->buckets.items[i].lows, theirs);
        else
            roaring_bitmap_clear(bitmap->buckets.items[i].lows);
    }
}

bool bergy_bitmap_contains(const bergy_bitmap *bitmap, int64_t position)
{
    const roaring_bitmap_t *lows = find(bitmap, key_of(position));
    return lows && roaring_bitmap_contains(lows, (uint32_t)position);
}

int64_t bergy_bitmap_cardinality(const bergy_bitmap *bitmap)
{
    int64_t cardinality = 0;
    for (size_t i = 0; i < bitmap->buckets.count; i++)
        cardinality += (int64_t)roaring_bitmap_get_cardinality(bitmap->buckets.items[i].lows);
    return cardinality;
}

int64_t bergy_bitmap_maximum(const bergy_bitmap *bitmap)
{
    for (size_t i = bitmap->buckets.count; i-- > 0;) {
        const bucket *last = &bitmap->buckets.items[i];
        if (!roaring_bitmap_is_empty(last->lows))
            return position_of(last->key, roaring_bitmap_maximum(last->lows));
    }
    return -1;
}

size_t bergy_bitmap_read(int64_t *out, size_t capacity, const bergy_bitmap *bitmap, int64_t start)
{
    assert(start >= 0);
    size_t count = 0;
    for (size_t i = seek(bitmap, key_of(start)); i < bitmap->buckets.count && count < capacity;
         i++) {
        const bucket *current = &bitmap->buckets.items[i];
        roaring_uint32_iterator_t lows;
        roaring_init_iterator(current->lows, &lows);
        if (current->key == key_of(start) && lows.has_value)
            roaring_move_uint32_iterator_equalorlarger(&lows, (uint32_t)start);
        for (; lows.has_value && count < capacity; roaring_advance_uint32_iterator(&lows))
            out[count++] = position_of(current->key, lows.current_value);
    }
    return count;
}

static uint8_t *extend(bergy_buffer *out, size_t size)
{
    uint8_t *room = bergy_buffer_reserve(out, size);
    out->size += size;
    return room;
}

static void encode_bucket(bergy_buffer *out, const bucket *source)
{
    roaring_bitmap_t *compact = allocated(roaring_bitmap_copy(source->lows));
    roaring_bitmap_run_optimize(compact);
    bergy_store_little(extend(out, WORD_SIZE), WORD_SIZE, source->key);
    uint8_t *room = extend(out, roaring_bitmap_portable_size_in_bytes(compact));
    roaring_bitmap_portable_serialize(compact, (char *)room);
    roaring_bitmap_free(compact);
}

void bergy_bitmap_encode(bergy_buffer *out, const bergy_bitmap *bitmap)
{
    size_t start = out->size;
    size_t count = 0;
    extend(out, COUNT_SIZE);
    for (size_t i = 0; i < bitmap->buckets.count; i++) {
        if (roaring_bitmap_is_empty(bitmap->buckets.items[i].lows))
            continue;
        encode_bucket(out, &bitmap->buckets.items[i]);
        count++;
    }
    bergy_store_little(out->data + start, COUNT_SIZE, count);
}

static bergy_bytes skip(bergy_bytes bytes, size_t size)
{
    return (bergy_bytes){bytes.data + size, bytes.size - size};
}

static bergy_status decode_bucket(bergy_bitmap *bitmap, bergy_bytes *rest, bergy_error *err)
{
    if (rest->size < WORD_SIZE)
        return bergy_fail(err, BERGY_CORRUPT, "the bitmap is cut short");
    uint32_t key = (uint32_t)bergy_load_little(rest->data, WORD_SIZE);
    if (key > INT32_MAX)
        return bergy_fail(err, BERGY_CORRUPT, "the bitmap holds negative positions");
    if (seek(bitmap, key) != bitmap->buckets.count)
        return bergy_fail(err, BERGY_CORRUPT, "the bitmap's keys are out of order");

    bergy_bytes body = skip(*rest, WORD_SIZE);
    size_t size;
    BERGY_TRY(bergy_roaring_check(&size, body, err));
    roaring_bitmap_t *lows =
        allocated(roaring_bitmap_portable_deserialize_safe((const char *)body.data, size));
    BERGY_PUSH(bitmap->arena, &bitmap->buckets, (bucket){key, lows});
    *rest = skip(body, size);
    return BERGY_OK;
}

bergy_status bergy_bitmap_decode(bergy_bitmap **out, bergy_arena *arena, bergy_bytes bytes,
                                 bergy_error *err)
{
    *out = NULL;
    if (bytes.size < COUNT_SIZE)
        return bergy_fail(err, BERGY_CORRUPT, "the bitmap is cut short");
    bergy_bitmap *bitmap = bergy_bitmap_new(arena);
    bergy_bytes rest = skip(bytes, COUNT_SIZE);
    for (uint64_t left = bergy_load_little(bytes.data, COUNT_SIZE); left > 0; left--)
        BERGY_TRY(decode_bucket(bitmap, &rest, err));
    if (rest.size > 0)
        return bergy_fail(err, BERGY_CORRUPT, "%zu stray bytes follow the bitmap", rest.size);
    *out = bitmap;
    return BERGY_OK;
}

bergy_status bergy_bitmap_encode_vector(bergy_buffer *out, const bergy_bitmap *bitmap,
                                        bergy_error *err)
{
    size_t start = out->size;
    extend(out, WORD_SIZE);
    bergy_buffer_append(out, vector_magic, WORD_SIZE);
    bergy_bitmap_encode(out, bitmap);
    bergy_bytes body = skip(bergy_buffer_bytes(out), start + WORD_SIZE);
    if (body.size > INT32_MAX - VECTOR_FRAME_SIZE) {
        out->size = start;
        return bergy_fail(err, BERGY_LIMIT, "a deletion vector cannot take %zu bytes", body.size);
    }
    uint32_t checksum = bergy_crc32(body);
    bergy_store_big(out->data + start, WORD_SIZE, body.size);
    bergy_store_big(extend(out, WORD_SIZE), WORD_SIZE, checksum);
    return BERGY_OK;
}

bergy_status bergy_bitmap_decode_vector(bergy_bitmap **out, bergy_arena *arena, bergy_bytes bytes,
                                        bergy_error *err)
{
    *out = NULL;
    if (bytes.size < VECTOR_FRAME_SIZE)
        return bergy_fail(err, BERGY_CORRUPT, "the deletion vector is cut short");
    bergy_bytes body = {bytes.data + WORD_SIZE, bytes.size - WORD_SIZE - WORD_SIZE};
    if (memcmp(body.data, vector_magic, WORD_SIZE) != 0)
        return bergy_fail(err, BERGY_CORRUPT, "the deletion vector lacks its magic bytes");
    uint64_t stated = bergy_load_big(bytes.data, WORD_SIZE);
    if (stated != body.size)
        return bergy_fail(err, BERGY_CORRUPT,
                          "the deletion vector holds %zu bytes, but claims %" PRIu64, body.size,
                          stated);
    if (bergy_load_big(body.data + body.size, WORD_SIZE) != bergy_crc32(body))
        return bergy_fail(err, BERGY_CORRUPT, "the deletion vector fails its checksum");
    return bergy_bitmap_decode(out, arena, skip(body, WORD_SIZE), err);
}
