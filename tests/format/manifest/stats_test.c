#include "format/manifest/stats.h"

#include "support/testing.h"

enum {
    MAP_COUNT = 3000,
    PAIR_COUNT = 12,
    PADDING = 64,
};

static const bergy_avro_slot slots[] = {
    {.action = BERGY_SLOT_COUNT_MAP, .offset = offsetof(bergy_column_stats, value_count)},
    {.action = BERGY_SLOT_BOUND_MAP, .offset = offsetof(bergy_column_stats, upper_bound)},
};

/* All have one layout, but every third is then changed by a bit. */
static bergy_avro_cursor random_map(uint64_t *seed, const bergy_avro_slot *slot)
{
    bergy_buffer out = {.arena = test_arena};
    bergy_avro_write_long(&out, PAIR_COUNT);
    for (int64_t i = 1; i <= PAIR_COUNT; i++) {
        uint64_t value = test_random(seed, UINT64_MAX);
        bergy_avro_write_long(&out, i * 7);
        if (slot->action == BERGY_SLOT_BOUND_MAP)
            bergy_avro_write_bytes(&out, (bergy_bytes){(uint8_t *)&value, (size_t)i % 9});
        else
            bergy_avro_write_long(&out, (int64_t)(value % 60) + (i % 3) * 5000);
    }
    bergy_avro_write_long(&out, 0);
    if (test_random(seed, 3) == 0)
        out.data[test_random(seed, out.size)] ^= (uint8_t)(1U << test_random(seed, 8));
    for (uint64_t i = test_random(seed, PADDING); i > 0; i--)
        bergy_buffer_put(&out, (uint8_t)test_random(seed, 256));
    const uint8_t *exact = bergy_arena_copy(test_arena, out.data, out.size);
    return (bergy_avro_cursor){exact, exact + out.size};
}

/* A new reader knows no layout, so it walks every pair. */
static void check_against_new_reader(bergy_stats_reader *used, bergy_avro_cursor in,
                                     const bergy_avro_slot *slot)
{
    bergy_stats_reader fresh;
    bergy_avro_cursor walked = in;
    bergy_stats_reader_init(&fresh, test_arena, used->query);
    bergy_stats_read_map(&fresh, &walked, slot);
    used->stats.count = 0;
    bergy_stats_read_map(used, &in, slot);

    assert_int_equal(in.failed, walked.failed);
    assert_ptr_equal(in.next, walked.next);
    assert_int_equal(used->stats.count, fresh.stats.count);
    for (size_t i = 0; i < fresh.stats.count; i++) {
        const bergy_column_stats *got = &used->stats.items[i];
        const bergy_column_stats *expected = &fresh.stats.items[i];
        assert_int_equal(got->field_id, expected->field_id);
        assert_int_equal(got->value_count, expected->value_count);
        assert_ptr_equal(got->upper_bound.data, expected->upper_bound.data);
        assert_int_equal(got->upper_bound.size, expected->upper_bound.size);
    }
}

TEST(earlier_maps_never_change_how_a_map_reads)
{
    const int32_t ids[] = {14, 77, 15};
    const unsigned both = BERGY_READ_COUNTS | BERGY_READ_BOUNDS;
    const bergy_manifest_query queries[] = {
        {.parts = 0},
        {.parts = both},
        {.parts = both, .stats_ids = ids, .stats_id_count = 1},
        {.parts = both, .stats_ids = ids, .stats_id_count = BERGY_COUNT(ids)},
    };
    uint64_t seed = 1;
    for (size_t i = 0; i < BERGY_COUNT(queries); i++) {
        bergy_stats_reader used;
        bergy_stats_reader_init(&used, test_arena, &queries[i]);
        for (size_t count = 0; count < MAP_COUNT; count++) {
            const bergy_avro_slot *slot = &slots[count % BERGY_COUNT(slots)];
            check_against_new_reader(&used, random_map(&seed, slot), slot);
        }
    }
}
