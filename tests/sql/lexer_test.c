#include "sql/lexer.h"

#include <string.h>

#include "support/testing.h"

/* Each token as a letter for its kind, and its value in brackets. */
static const char *tokens(const char *text)
{
    bergy_buffer out = {.arena = test_arena};
    for (bergy_token token = bergy_token_next(text, 0); token.kind != BERGY_TOKEN_END;
         token = bergy_token_next(text, token.offset + token.size))
        bergy_buffer_printf(&out, "%c[%s]", "ewqsnyu"[token.kind],
                            bergy_token_value(test_arena, text, token));
    return bergy_buffer_text(&out);
}

TEST(quotes_and_escapes_are_undone)
{
    assert_string_equal(tokens("'it''s' \"a\"\"b\" `c``d`"), "s[it's]q[a\"b]q[c`d]");
    assert_string_equal(tokens("E'a\\'\\n' 'a\\' $x$';$$ $x$"), "s[a'\n]s[a\\]s[';$$ ]");
}

TEST(numbers_words_and_symbols)
{
    assert_string_equal(tokens("1.5e-3 .5 10L é_1"), "n[1.5e-3]n[.5]n[10]w[L]w[é_1]");
    assert_string_equal(tokens("a=>b::c>>"), "w[a]y[=>]w[b]y[::]w[c]y[>]y[>]");
}

TEST(comments_are_dropped)
{
    assert_string_equal(tokens("a -- ';\nb /* ; /* nested */ ' */ c"), "w[a]w[b]w[c]");
}

TEST(unclosed_text_is_one_token)
{
    const char *texts[] = {"'a;", "\"a;", "`a;", "/* a;", "$$a;", "E'a\\'"};
    for (size_t i = 0; i < BERGY_COUNT(texts); i++) {
        bergy_token token = bergy_token_next(texts[i], 0);
        assert_int_equal(token.kind, BERGY_TOKEN_UNCLOSED);
        assert_int_equal(token.size, strlen(texts[i]));
    }
}

TEST(a_column_is_a_code_point)
{
    bergy_position position = bergy_position_of("a\néé x", 7);
    assert_int_equal(position.line, 2);
    assert_int_equal(position.column, 4);
}

TEST(tokens_of_random_text_advance_and_stay_inside_it)
{
    static const char alphabet[] = "'\"`$-/*\\Eexu1.\n ;";
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        size_t size = test_random(&seed, 12);
        char *text = bergy_arena_alloc(test_arena, size + 1, 1);
        for (size_t i = 0; i < size; i++)
            text[i] = alphabet[test_random(&seed, sizeof alphabet - 1)];
        for (bergy_token token = bergy_token_next(text, 0); token.kind != BERGY_TOKEN_END;
             token = bergy_token_next(text, token.offset + token.size)) {
            assert_in_range(token.size, 1, size - token.offset);
            assert_non_null(bergy_token_value(test_arena, text, token));
        }
    }
}
