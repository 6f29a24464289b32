/* The quick parser must agree with jansson on every text: on its value, or on its error. */
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "support/testing.h"

enum {
    ROUNDS = 40000,
    PIECES_MAX = 3,
};

static const char *const documents[] = {
    "{\"a\":[1,-0,true,false,null,\"é😀\"],\"b\":{\"a\":{},\"\":[[]]},\"c\":\"x\\n\\u0000\"}",
    " [ -9223372036854775808 , 9223372036854775807 , { \"\\u0061\" : \"a\" , \"b\" : 0 } ]\n",
    "\"text\"",
    "10",
};

static const char *const pieces[] = {
    "\"",
    "\\",
    ",",
    ":",
    "{",
    "}",
    "[",
    "]",
    " ",
    "\t",
    "\f",
    "-",
    "+",
    "0",
    "9",
    ".5",
    "e1",
    "a",
    "b",
    "true",
    "null",
    "\\u0000",
    "\\ud800",
    "\x7f",
    "\x1f",
    "\xc0\x80",
    "\xed\xa0\x80",
    "\xf4\x90\x80\x80",
    "\xef\xbb\xbf",
    "\"a\":1,",
};

/* Returns whether the text is JSON. */
static bool check_agreement(bergy_bytes text)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_json *quick;
    bergy_json *slow;
    bergy_error quick_err;
    bergy_error slow_err;
    bergy_status status = bergy_json_parse_slowly(&slow, &scratch, text, &slow_err);
    assert_int_equal(bergy_json_parse(&quick, &scratch, text, &quick_err), status);
    if (status == BERGY_OK) {
        assert_true(bergy_json_equal(quick, slow));
        assert_string_equal(bergy_json_text(&scratch, quick), bergy_json_text(&scratch, slow));
    } else {
        assert_null(quick);
        assert_string_equal(quick_err.message, slow_err.message);
    }
    bergy_arena_release(&scratch);
    return status == BERGY_OK;
}

/* Put a piece, a zero byte or nothing in place of up to one byte. */
static bergy_bytes mutate(bergy_bytes text, uint64_t *seed)
{
    bergy_buffer out = {.arena = test_arena};
    size_t start = test_random(seed, text.size + 1);
    size_t end = start + (start < text.size && test_random(seed, 2));
    size_t choice = test_random(seed, BERGY_COUNT(pieces) + 2);
    bergy_buffer_append(&out, text.data, start);
    if (choice < BERGY_COUNT(pieces))
        bergy_buffer_print(&out, pieces[choice]);
    else if (choice == BERGY_COUNT(pieces))
        bergy_buffer_put(&out, 0);
    bergy_buffer_append(&out, text.data + end, text.size - end);
    return bergy_bytes_copy(test_arena, bergy_buffer_bytes(&out));
}

TEST(changed_documents_parse_alike)
{
    uint64_t seed = 1;
    size_t valid_count = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        bergy_bytes text = bergy_bytes_of(documents[round % BERGY_COUNT(documents)]);
        for (uint64_t i = test_random(&seed, PIECES_MAX); i < PIECES_MAX; i++)
            text = mutate(text, &seed);
        valid_count += check_agreement(text);
    }
    assert_in_range(valid_count, ROUNDS / 20, ROUNDS / 2);
}

TEST(deep_nesting_and_long_keys_parse_alike)
{
    const size_t sizes[] = {63, 64, 65, 255, 256, 2048, 2049};
    for (size_t i = 0; i < BERGY_COUNT(sizes); i++) {
        size_t size = sizes[i];
        uint8_t *nested = BERGY_NEW_ARRAY(test_arena, uint8_t, 2 * size);
        memset(nested, '[', size);
        memset(nested + size, ']', size);
        assert_int_equal(check_agreement((bergy_bytes){nested, 2 * size}), size <= 2048);
        const char *object = bergy_text_format(test_arena, "{\"%*s\":1}", (int)size, "k");
        assert_true(check_agreement(bergy_bytes_of(object)));
    }
    assert_false(check_agreement((bergy_bytes){0}));
}
