#include "format/bitmap.h"

#include "support/testing.h"

enum {
    CONTAINER_SPAN = 1 << 16,
    REGION_COUNT = 5,
    SLOT_COUNT = REGION_COUNT * CONTAINER_SPAN,
};

/* The model is one flag for each slot, and these regions straddle containers and keys. */
static int64_t position_of(size_t slot)
{
    static const int64_t starts[REGION_COUNT] = {0, 100000, INT64_C(0xFFFF8000), INT64_C(7) << 32,
                                                 INT64_MAX - CONTAINER_SPAN + 1};
    return starts[slot / CONTAINER_SPAN] + (int64_t)(slot % CONTAINER_SPAN);
}

/* Each region is empty, sparse, dense or in runs. */
static bergy_bitmap *random_bitmap(bool *model, uint64_t *seed)
{
    bergy_bitmap *bitmap = bergy_bitmap_new(test_arena);
    for (size_t region = REGION_COUNT; region-- > 0;) {
        uint64_t kind = test_random(seed, 4);
        bool is_set = false;
        for (size_t slot = region * CONTAINER_SPAN; slot < (region + 1) * CONTAINER_SPAN; slot++) {
            if (kind == 3)
                is_set ^= test_random(seed, 3000) == 0;
            else
                is_set = kind > 0 && test_random(seed, kind == 1 ? 200 : 2) == 0;
            model[slot] = is_set;
            if (is_set)
                bergy_bitmap_add(bitmap, position_of(slot));
        }
    }
    return bitmap;
}

static bergy_bytes vector_of(const bergy_bitmap *bitmap)
{
    bergy_buffer out = {.arena = test_arena};
    bergy_buffer_print(&out, "PFA1");
    assert_ok(bergy_bitmap_encode_vector(&out, bitmap, test_err));
    return (bergy_bytes){out.data + 4, out.size - 4};
}

static bergy_bitmap *stored(const bergy_bitmap *bitmap)
{
    bergy_bitmap *decoded;
    assert_ok(bergy_bitmap_decode_vector(&decoded, test_arena, vector_of(bitmap), test_err));
    return decoded;
}

static void check_model(const bergy_bitmap *bitmap, const bool *model)
{
    int64_t batch[97];
    size_t count = 0;
    size_t next = 0;
    int64_t cardinality = 0;
    int64_t last = -1;
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
        if (bergy_bitmap_contains(bitmap, position_of(slot)) != model[slot])
            fail_msg("slot %zu", slot);
        if (!model[slot])
            continue;
        if (next == count) {
            count = bergy_bitmap_read(batch, BERGY_COUNT(batch), bitmap, last + 1);
            next = 0;
        }
        last = position_of(slot);
        assert_true(next < count && batch[next++] == last);
        cardinality++;
    }
    assert_int_equal(next, count);
    assert_int_equal(bergy_bitmap_cardinality(bitmap), cardinality);
    assert_int_equal(bergy_bitmap_maximum(bitmap), last);
    assert_true(last == INT64_MAX || bergy_bitmap_read(batch, 1, bitmap, last + 1) == 0);
}

TEST(operations_agree_with_an_array_of_flags)
{
    uint64_t seed = 1;
    bool *a = BERGY_NEW_ARRAY(test_arena, bool, SLOT_COUNT);
    bool *b = BERGY_NEW_ARRAY(test_arena, bool, SLOT_COUNT);
    bool *expected = BERGY_NEW_ARRAY(test_arena, bool, SLOT_COUNT);
    void (*const operations[])(bergy_bitmap *, const bergy_bitmap *) = {
        bergy_bitmap_union, bergy_bitmap_difference, bergy_bitmap_intersection};
    for (int round = 0; round < 6; round++) {
        const bergy_bitmap *left = stored(random_bitmap(a, &seed));
        const bergy_bitmap *right = stored(random_bitmap(b, &seed));
        for (size_t i = 0; i < BERGY_COUNT(operations); i++) {
            for (size_t slot = 0; slot < SLOT_COUNT; slot++)
                expected[slot] = i == 0 ? a[slot] || b[slot] : a[slot] && b[slot] == (i == 2);
            bergy_bitmap *result = bergy_bitmap_copy(test_arena, left);
            operations[i](result, right);
            check_model(round % 2 ? stored(result) : result, expected);
        }
        check_model(left, a);
    }
}

TEST(an_emptied_bitmap_is_stored_as_a_new_one)
{
    bergy_bitmap *bitmap = bergy_bitmap_new(test_arena);
    bergy_bitmap_add(bitmap, INT64_MAX);
    assert_false(bergy_bitmap_contains(bitmap, -1));
    bergy_bitmap_intersection(bitmap, bergy_bitmap_new(test_arena));
    assert_int_equal(bergy_bitmap_maximum(bitmap), -1);
    assert_true(bergy_bytes_equal(vector_of(bitmap), vector_of(bergy_bitmap_new(test_arena))));
}

static bergy_bitmap *every_container(void)
{
    bergy_bitmap *bitmap = bergy_bitmap_new(test_arena);
    for (int64_t i = 0; i < 5000; i++) {
        bergy_bitmap_add(bitmap, i % 3 * 7);
        bergy_bitmap_add(bitmap, CONTAINER_SPAN + i % 20 + i % 40 / 20 * 100);
        bergy_bitmap_add(bitmap, (INT64_C(1) << 32) + 2 * i);
    }
    return bitmap;
}

TEST(any_damage_to_a_vector_is_found)
{
    bergy_bytes vector = vector_of(every_container());
    uint8_t *copy = bergy_arena_copy(test_arena, vector.data, vector.size);
    bergy_bitmap *bitmap;
    for (size_t i = 0; i < vector.size; i++) {
        copy[i] ^= 0x10;
        assert_fails(bergy_bitmap_decode_vector(&bitmap, test_arena,
                                                (bergy_bytes){copy, vector.size}, test_err),
                     BERGY_CORRUPT, "deletion vector");
        copy[i] ^= 0x10;
        assert_fails(
            bergy_bitmap_decode_vector(&bitmap, test_arena, (bergy_bytes){copy, i}, test_err),
            BERGY_CORRUPT, "deletion vector");
    }
}

TEST(a_broken_structure_is_found_without_a_checksum)
{
    static const struct {
        size_t at;
        uint8_t byte;
        const char *cause;
    } faults[] = {
        {0, 1, "stray bytes"},
        {7, 0x7F, "cut short"},
        {8, 1, "keys are out of order"},
        {11, 0x80, "negative positions"},
        {12, 0, "cookie"},
        {21, 0, "containers are out of order"},
        {23, 38, "holds 40 values, but claims 39"},
        {27, 0, "values are out of order"},
        {37, 19, "runs overlap or overflow"},
        {52, 1, "claims 16777217 containers"},
        {57, 0, "wrong offset"},
        {61, 0x57, "holds 5001 values, but claims 5000"},
    };
    bergy_buffer out = {.arena = test_arena};
    bergy_bitmap_encode(&out, every_container());
    bergy_bitmap *bitmap;
    for (size_t i = 0; i < BERGY_COUNT(faults); i++) {
        bergy_bytes copy = bergy_bytes_copy(test_arena, bergy_buffer_bytes(&out));
        ((uint8_t *)copy.data)[faults[i].at] = faults[i].byte;
        assert_fails(bergy_bitmap_decode(&bitmap, test_arena, copy, test_err), BERGY_CORRUPT,
                     faults[i].cause);
    }
    for (size_t size = 0; size < out.size; size++)
        assert_fails(
            bergy_bitmap_decode(&bitmap, test_arena, (bergy_bytes){out.data, size}, test_err),
            BERGY_CORRUPT, "cut short");
}
