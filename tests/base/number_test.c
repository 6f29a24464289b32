#include "base/number.h"

#include <math.h>
#include <string.h>

#include "support/testing.h"

#define assert_prints(expected, print, ...)                      \
    do {                                                         \
        bergy_buffer text = {.arena = test_arena};               \
        print(&text, __VA_ARGS__);                               \
        assert_string_equal(bergy_buffer_text(&text), expected); \
    } while (0)

TEST(integers_and_decimals_keep_every_digit)
{
    assert_prints("-9223372036854775808", bergy_number_print_int, INT64_MIN);
    assert_prints("3.00", bergy_number_print_decimal, 300, 2);
    assert_prints("-0.005", bergy_number_print_decimal, -5, 3);
    assert_prints("1267650600228229401496703205376", bergy_number_print_decimal,
                  (bergy_int128)1 << 100, 0);
}

TEST(reals_are_short_and_never_look_like_integers)
{
    assert_prints("0.1", bergy_number_print_float, 0.1F);
    assert_prints("0.30000000000000004", bergy_number_print_double, 0.1 + 0.2);
    assert_prints("-0.0", bergy_number_print_double, -0.0);
    assert_prints("-Infinity", bergy_number_print_double, -INFINITY);
    assert_prints("NaN", bergy_number_print_float, NAN);
}

TEST(any_double_reads_back)
{
    uint64_t seed = 1;
    double read;
    for (int i = 0; i < 2000; i++) {
        uint64_t bits = test_random(&seed, UINT64_MAX);
        double value;
        memcpy(&value, &bits, sizeof value);
        bergy_buffer text = {.arena = test_arena};
        bergy_number_print_double(&text, value);
        assert_true(bergy_number_parse_double(&read, bergy_buffer_text(&text)));
        assert_true(read == value || (isnan(read) && isnan(value)));
    }
    assert_false(bergy_number_parse_double(&read, "1,5"));
}
