#include "format/avro/binary.h"

#include "support/testing.h"

#define CURSOR(text)                                                        \
    {                                                                       \
        (const uint8_t *)(text), (const uint8_t *)(text) + sizeof(text) - 1 \
    }

TEST(longs_are_zigzag_varints)
{
    const int64_t values[] = {0, -1, 1, -64, 64, INT64_MIN};
    bergy_buffer out = {.arena = test_arena};
    bergy_buffer hex = {.arena = test_arena};
    for (size_t i = 0; i < BERGY_COUNT(values); i++)
        bergy_avro_write_long(&out, values[i]);
    bergy_buffer_print_hex(&hex, bergy_buffer_bytes(&out));
    assert_string_equal(bergy_buffer_text(&hex), "0001027f8001ffffffffffffffffff01");
    bergy_avro_cursor in = {out.data, out.data + out.size};
    for (size_t i = 0; i < BERGY_COUNT(values); i++)
        assert_int_equal(bergy_avro_read_long(&in), values[i]);
    assert_false(in.failed);
}

TEST(skipping_longs_stops_where_reading_does)
{
    uint64_t seed = 1;
    bergy_buffer out = {.arena = test_arena};
    size_t ends[100];
    for (size_t i = 0; i < BERGY_COUNT(ends); i++) {
        bergy_avro_write_long(&out, (int64_t)1 << test_random(&seed, 62));
        ends[i] = out.size;
    }
    for (size_t i = 0; i <= BERGY_COUNT(ends); i++) {
        bergy_avro_cursor in = {out.data, out.data + out.size};
        bergy_avro_skip_longs(&in, i + 1);
        assert_int_equal(in.failed, i == BERGY_COUNT(ends));
        assert_int_equal(in.next - out.data, i < BERGY_COUNT(ends) ? ends[i] : out.size);
    }
}

TEST(sizes_past_the_end_fail_the_cursor)
{
    bergy_avro_cursor negative = CURSOR("\x01xyz");
    assert_int_equal(bergy_avro_read_bytes(&negative).size, 0);
    assert_true(negative.failed);
    bergy_avro_cursor many = CURSOR("\x7exyz");
    assert_int_equal(bergy_avro_read_count(&many), 0);
    assert_true(many.failed);
    bergy_avro_cursor wide = CURSOR("\x80\x80\x80\x80\x10");
    assert_int_equal(bergy_avro_read_int(&wide), 0);
    assert_true(wide.failed);
}

TEST(a_negative_count_is_followed_by_a_size)
{
    bergy_avro_cursor in = CURSOR("\x03\x04\x02\x04");
    assert_int_equal(bergy_avro_read_count(&in), 2);
    assert_int_equal(bergy_avro_read_long(&in), 1);
}
