#include "sql/parser.h"

#include "support/testing.h"

static bergy_parser *parser_of(const char *text)
{
    bergy_parser *parser = BERGY_NEW(test_arena, bergy_parser);
    assert_ok(bergy_parser_open_text(parser, test_arena, text, test_err));
    return parser;
}

TEST(a_pattern_matches_whole_and_never_a_quoted_name)
{
    bergy_parser *parser = parser_of("if Not \"exists\"");
    assert_false(bergy_parser_accept(parser, "IF NOT EXISTS"));
    assert_int_equal(parser->at, 0);
    assert_true(bergy_parser_accept(parser, "IF NOT"));
    assert_fails(bergy_parser_expect_end(parser, test_err), BERGY_INVALID, "line 1, column 8");
}

TEST(a_dot_in_quotes_is_part_of_the_name)
{
    bergy_name name;
    assert_ok(bergy_name_parse(&name, test_arena, "Raw.`a.b`", test_err));
    assert_true(bergy_name_equal(name, BERGY_NAME("Raw", "a.b")));
    assert_fails(bergy_name_parse(&name, test_arena, "a.", test_err), BERGY_INVALID,
                 "not a valid name");
}

TEST(integers_keep_all_64_bits)
{
    int64_t value;
    assert_ok(bergy_parser_integer(&value, parser_of("-9223372036854775808L"), test_err));
    assert_true(value == INT64_MIN);
    assert_fails(bergy_parser_integer(&value, parser_of("9223372036854775808"), test_err),
                 BERGY_INVALID, "9223372036854775808");
}

TEST(an_expression_ends_outside_brackets)
{
    static const char *const stops[] = {"TO", NULL};
    bergy_span span;
    assert_ok(bergy_parser_expression(&span, parser_of("f(a, [b TO]) + 1 to c"), stops, test_err));
    assert_string_equal(bergy_span_text(span), "f(a, [b TO]) + 1");
}

TEST(bad_text_is_refused_and_skipped)
{
    bergy_parser parser;
    size_t offset = 0;
    const char *text = "a '\xff'; b";
    assert_fails(bergy_parser_open(&parser, test_arena, text, &offset, test_err), BERGY_INVALID,
                 "UTF-8");
    assert_ok(bergy_parser_open(&parser, test_arena, text, &offset, test_err));
    assert_true(bergy_parser_peek(&parser, "B"));
}
