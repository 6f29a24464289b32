#include "base/json_reader.h"

#include "support/testing.h"

static bool is_json(const char *text)
{
    bergy_json_reader reader = {test_arena, bergy_bytes_of(text)};
    bergy_bytes value;
    return bergy_json_reader_skip(&reader, &value) && bergy_json_reader_finish(&reader);
}

TEST(members_are_read_in_order_with_their_escapes)
{
    bergy_json_reader reader = {
        test_arena,
        bergy_bytes_of("{\"\\u0061\": [-9223372036854775808, \"\\ud83d\\ude00\\n\"]} ")};
    bergy_bytes text = {0};
    int64_t number;
    assert_true(bergy_json_reader_enter(&reader, '{') && bergy_json_reader_member(&reader, &text));
    assert_true(bergy_bytes_equal(text, bergy_bytes_of("a")));
    assert_true(bergy_json_reader_enter(&reader, '[') && bergy_json_reader_item(&reader));
    assert_true(bergy_json_reader_int(&reader, &number) && number == INT64_MIN);
    assert_true(bergy_json_reader_item(&reader) && bergy_json_reader_string(&reader, &text));
    assert_true(bergy_bytes_equal(text, bergy_bytes_of("😀\n")));
    assert_false(bergy_json_reader_item(&reader) || bergy_json_reader_member(&reader, &text));
    assert_true(bergy_json_reader_finish(&reader));
}

TEST(skipping_checks_the_syntax)
{
    assert_true(is_json("[{}, [], {\"a\": [1.5e-3, true, null]}]"));
    const char *bad[] = {"",     "[1,]",    "[,1]", "[1 2]", "{\"a\"}", "{\"a\":1,}",
                         "[01]", "\"\\x\"", "\"a",  "nul",   "[}",      "1 1"};
    for (size_t i = 0; i < BERGY_COUNT(bad); i++)
        assert_false(is_json(bad[i]));
    bergy_buffer deep = {.arena = test_arena};
    for (int i = 0; i < 200000; i++)
        bergy_buffer_put(&deep, i < 100000 ? '[' : ']');
    assert_false(is_json(bergy_buffer_text(&deep)));
}
