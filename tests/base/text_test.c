#include "support/testing.h"

TEST(an_integer_is_the_whole_text_and_fits)
{
    int64_t value;
    assert_true(bergy_text_to_int64(&value, "-9223372036854775808") && value == INT64_MIN);
    assert_true(bergy_text_to_int64(&value, "9223372036854775807") && value == INT64_MAX);
    const char *bad[] = {"", "-", " 1", "1 ", "1.0", "0x1", "9223372036854775808"};
    for (size_t i = 0; i < BERGY_COUNT(bad); i++)
        assert_false(bergy_text_to_int64(&value, bad[i]));
}

TEST(code_points_read_back_at_each_size)
{
    const uint32_t edges[] = {0, 0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF};
    for (size_t i = 0; i < BERGY_COUNT(edges); i++) {
        bergy_buffer text = {.arena = test_arena};
        uint32_t read;
        bergy_utf8_encode(&text, edges[i]);
        assert_int_equal(bergy_utf8_decode(&read, bergy_buffer_bytes(&text)), i / 2 + 1);
        assert_int_equal(read, edges[i]);
    }
}

TEST(overlong_surrogate_and_cut_sequences_are_not_utf8)
{
    const char *bad[] = {"\xC0\x80",         "\xE0\x9F\xBF", "\xED\xA0\x80",
                         "\xF4\x90\x80\x80", "a\xE2\x82",    "\x80"};
    for (size_t i = 0; i < BERGY_COUNT(bad); i++)
        assert_false(bergy_utf8_is_valid(bergy_bytes_of(bad[i])));
    assert_true(bergy_utf8_is_valid(bergy_bytes_of("a€")));
}

TEST(only_a_close_name_is_suggested)
{
    const char *names[] = {"id", "customer", "region"};
    assert_string_equal(bergy_text_nearest("custmer", names, 3), "customer");
    assert_null(bergy_text_nearest("timestamp", names, 3));
}
