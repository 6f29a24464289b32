#include "base/json_field.h"
#include "support/testing.h"

static bergy_status parse(const char *text)
{
    bergy_json *value;
    return bergy_json_parse(&value, test_arena, bergy_bytes_of(text), test_err);
}

TEST(printing_keeps_order_digits_and_text)
{
    const char *text = "{\"z\":9007199254740993,\"a\":[-9223372036854775808,0.1,1.0,true,null],"
                       "\"s\":\"\\\"\\\\\\n\\u0000\xe2\x82\xac\"}";
    assert_string_equal(bergy_json_text(test_arena, test_json(text)), text);
}

TEST(doubtful_input_is_refused)
{
    assert_fails(parse("{\"a\":1,\"a\":2}"), BERGY_INVALID, "duplicate");
    assert_fails(parse("9223372036854775808"), BERGY_INVALID, "too big");
    assert_fails(parse("[1,\n"), BERGY_INVALID, "line 2");
    assert_fails(parse(""), BERGY_INVALID, "invalid JSON");
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    bergy_json *object = bergy_json_object(test_arena);
    bergy_json_set_string(object, "k\xff", "a\xc3");
    assert_string_equal(bergy_json_get_string(object, "k\xef\xbf\xbd"), "a\xef\xbf\xbd");
}

TEST(a_member_can_be_removed_while_visiting)
{
    bergy_json *object = test_json("{'a':1,'b':2,'c':3}");
    for (bergy_json_member member = {0}; bergy_json_next(&member, object);) {
        if (bergy_json_as_int(member.value) != 2)
            bergy_json_remove(object, member.key);
    }
    assert_string_equal(bergy_json_text(test_arena, object), "{\"b\":2}");
}

TEST(checked_reads_name_the_key)
{
    bergy_json *object = test_json("{'big':2147483648,'cut':'a\\u0000b','map':{'k':1}}");
    const bergy_json *map;
    const char *text;
    int32_t number = 7;

    assert_ok(bergy_json_read_int32(&number, object, "none", BERGY_OPTIONAL, test_err));
    assert_int_equal(number, 7);
    assert_fails(bergy_json_read_int32(&number, object, "none", BERGY_REQUIRED, test_err),
                 BERGY_INVALID, "\"none\" is missing");
    assert_fails(bergy_json_read_int32(&number, object, "big", BERGY_REQUIRED, test_err),
                 BERGY_INVALID, "32 bits");
    assert_fails(bergy_json_read_string(&text, object, "big", BERGY_OPTIONAL, test_err),
                 BERGY_INVALID, "must be a string, not an integer");
    assert_fails(bergy_json_read_string(&text, object, "cut", BERGY_REQUIRED, test_err),
                 BERGY_INVALID, "zero byte");
    assert_fails(bergy_json_read_string_map(&map, object, "map", BERGY_REQUIRED, test_err),
                 BERGY_INVALID, "\"k\" in \"map\"");
}

TEST(every_byte_prints_alike_at_every_place_in_a_long_string)
{
    for (int byte = 0; byte < 256; byte++) {
        bergy_buffer alone = {.arena = test_arena};
        bergy_json_print_string(&alone, (bergy_bytes){&(uint8_t){(uint8_t)byte}, 1});
        for (int at = 0; at < 17; at++) {
            uint8_t text[] = "aaaaaaaaaaaaaaaaa";
            bergy_buffer out = {.arena = test_arena};
            text[at] = (uint8_t)byte;
            bergy_json_print_string(&out, (bergy_bytes){text, 17});
            assert_string_equal(bergy_buffer_text(&out),
                                bergy_text_format(test_arena, "\"%.*s%.*s%s\"", at, text,
                                                  (int)alone.size - 2, alone.data + 1,
                                                  text + at + 1));
        }
    }
}
