#include "base/map.h"

#include "support/testing.h"

TEST(keys_keep_their_order_and_values_as_it_grows)
{
    static char values[5000];
    bergy_map map = {.arena = test_arena};
    for (size_t i = 0; i < sizeof values; i++) {
        assert_false(bergy_map_has(&map, BERGY_KEY(i)));
        assert_true(bergy_map_put(&map, BERGY_KEY(i), &values[i]));
    }
    for (size_t i = 0; i < sizeof values; i++) {
        assert_ptr_equal(bergy_map_get(&map, BERGY_KEY(i)), &values[i]);
        assert_ptr_equal(map.entries.items[i].value, &values[i]);
    }
}

TEST(an_empty_key_is_a_key_and_null_is_a_value)
{
    bergy_map map = {.arena = test_arena};
    assert_true(bergy_map_put(&map, (bergy_bytes){0}, "old"));
    assert_false(bergy_map_put(&map, bergy_bytes_of(""), NULL));
    assert_true(bergy_map_has(&map, (bergy_bytes){0}));
    assert_null(bergy_map_get(&map, (bergy_bytes){0}));
    assert_false(bergy_map_has(&map, (bergy_bytes){(const uint8_t *)"", 1}));
}
