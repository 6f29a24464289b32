#include "base/lru.h"

#include "base/text.h"
#include "support/testing.h"

enum {
    VALUE_SIZE = 10000,
    CAPACITY = 7 * VALUE_SIZE / 2,
};

static void note_freed(void *is_freed)
{
    *(bool *)is_freed = true;
}

/* The value is a copy of the key. The result becomes true once the value is freed. */
static const bool *put(bergy_lru *lru, const char *key, size_t size)
{
    bool *is_freed = BERGY_NEW(test_arena, bool);
    bergy_arena memory;
    bergy_arena borrower;
    bergy_arena_init(&memory);
    bergy_arena_init(&borrower);
    bergy_arena_defer(&memory, note_freed, is_freed);
    bergy_lru_put(lru, &borrower, key, bergy_text_copy(&memory, key), &memory, size);
    bergy_arena_release(&borrower);
    return is_freed;
}

TEST(the_least_recently_used_goes_first)
{
    bergy_lru *lru = bergy_lru_new(test_arena, CAPACITY);
    put(lru, "a", VALUE_SIZE);
    const bool *is_b_freed = put(lru, "b", VALUE_SIZE);
    put(lru, "c", VALUE_SIZE);
    assert_string_equal(bergy_lru_get(lru, test_arena, "a"), "a");
    assert_false(*is_b_freed);
    put(lru, "d", VALUE_SIZE);
    assert_true(*is_b_freed);
    assert_null(bergy_lru_get(lru, test_arena, "b"));
    assert_string_equal(bergy_lru_get(lru, test_arena, "a"), "a");
    assert_string_equal(bergy_lru_get(lru, test_arena, "c"), "c");
}

TEST(a_replaced_value_gives_its_room_back_and_a_huge_one_stays)
{
    bergy_lru *lru = bergy_lru_new(test_arena, CAPACITY);
    const bool *is_first_freed = put(lru, "first", VALUE_SIZE);
    for (int i = 0; i < 10; i++)
        put(lru, "again", VALUE_SIZE);
    assert_false(*is_first_freed);
    put(lru, "huge", (size_t)CAPACITY * 2);
    assert_true(*is_first_freed);
    assert_string_equal(bergy_lru_get(lru, test_arena, "huge"), "huge");
}

TEST(a_removed_value_lives_while_it_is_lent)
{
    bergy_lru *lru = bergy_lru_new(test_arena, CAPACITY);
    const bool *is_freed = put(lru, "a", VALUE_SIZE);
    bergy_arena borrower;
    bergy_arena_init(&borrower);
    const char *value = bergy_lru_get(lru, &borrower, "a");
    bergy_lru_remove(lru, "a");
    assert_null(bergy_lru_get(lru, test_arena, "a"));
    assert_string_equal(value, "a");
    assert_false(*is_freed);
    bergy_arena_release(&borrower);
    assert_true(*is_freed);
}
