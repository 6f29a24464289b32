#include "support/testing.h"

TEST(context_goes_before_the_fact_and_keeps_its_code)
{
    bergy_error_set(test_err, BERGY_IO, "disk is %s", "100% full");
    assert_int_equal(bergy_wrap(test_err, "writing %d", 7), BERGY_IO);
    assert_string_equal(test_err->message, "writing 7: disk is 100% full");
}

TEST(a_long_message_keeps_both_ends_and_whole_characters)
{
    bergy_error_set(test_err, BERGY_IO, "the cause");
    for (int i = 0; i < 1000; i++) {
        bergy_error_prefix(test_err, "€€");
        assert_true(bergy_utf8_is_valid(bergy_bytes_of(test_err->message)));
    }
    bergy_error_prefix(test_err, "start");
    assert_true(bergy_text_starts_with(test_err->message, "start: "));
    assert_true(bergy_text_ends_with(test_err->message, ": the cause"));
}
