#include <stdalign.h>
#include <string.h>

#include "support/testing.h"

TEST(memory_is_zeroed_aligned_and_apart)
{
    uint64_t seed = 1;
    bergy_bytes blocks[200];
    for (size_t i = 0; i < BERGY_COUNT(blocks); i++) {
        size_t size = 1 + test_random(&seed, i % 20 == 0 ? 200000 : 100);
        uint8_t *data = bergy_arena_alloc(test_arena, size, 1);
        assert_int_equal((uintptr_t)data % alignof(max_align_t), 0);
        assert_int_equal(data[0] | data[size - 1], 0);
        blocks[i] = (bergy_bytes){memset(data, (int)i, size), size};
    }
    for (size_t i = 0; i < BERGY_COUNT(blocks); i++) {
        assert_int_equal(blocks[i].data[0], i);
        assert_int_equal(blocks[i].data[blocks[i].size - 1], i);
    }
}

TEST(vectors_that_grow_by_turns_keep_their_items)
{
    BERGY_VECTOR(int) up = {0};
    BERGY_VECTOR(int) down = {0};
    for (int i = 0; i < 100000; i++) {
        BERGY_PUSH(test_arena, &up, i);
        BERGY_PUSH(test_arena, &down, -i);
    }
    for (int i = 0; i < 100000; i++)
        assert_true(up.items[i] == i && down.items[i] == -i);
}

static char order[4];

static void note(void *letter)
{
    order[strlen(order)] = *(const char *)letter;
}

TEST(cleanups_run_once_newest_first_and_move_with_adoption)
{
    bergy_arena parent;
    bergy_arena child;
    bergy_arena_init(&parent);
    bergy_arena_init(&child);
    bergy_arena_defer(&parent, note, bergy_text_copy(&parent, "a"));
    bergy_arena_defer(&child, note, bergy_text_copy(&child, "b"));
    bergy_arena_defer(&child, note, bergy_text_copy(&child, "c"));
    bergy_arena_adopt(&parent, &child);
    bergy_arena_release(&child);
    assert_string_equal(order, "");
    bergy_arena_release(&parent);
    bergy_arena_release(&parent);
    assert_string_equal(order, "cba");
}
