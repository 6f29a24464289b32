#include "storage/cache.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/testing.h"

enum {
    SIZE = 100 * 1000
};

static void use_cache(const char *size)
{
    setenv("BERGY_CACHE_DIR", test_folder(), 1);
    setenv("BERGY_CACHE_SIZE", size, 1);
}

static bergy_cache *open_cache(bergy_arena *arena)
{
    bergy_cache *cache;
    assert_ok(bergy_cache_open(&cache, arena, test_err));
    return cache;
}

static bergy_arena *new_arena(void)
{
    bergy_arena *arena = BERGY_NEW(test_arena, bergy_arena);
    bergy_arena_init(arena);
    return arena;
}

/* The copy is pinned until `arena` is released. */
static bergy_cached fill(bergy_arena *arena, const char *key, bergy_range range)
{
    bergy_cached copy;
    bergy_ranges wanted = {&range, 1};
    size_t size = (size_t)(range.end - range.start);
    assert_ok(bergy_cache_reserve(&copy, open_cache(arena), key, SIZE, &wanted, test_err));
    bergy_bytes bytes = {bergy_arena_alloc(arena, size, 1), size};
    assert_ok(bergy_cache_write(&copy, range.start, bytes, test_err));
    assert_ok(bergy_cache_record(&copy, &wanted, test_err));
    return copy;
}

static void add(const char *key)
{
    bergy_arena *arena = new_arena();
    fill(arena, key, (bergy_range){0, SIZE});
    bergy_arena_release(arena);
}

/* The bytes that the cache records of it. */
static int64_t held(const char *key)
{
    bergy_cached copy;
    if (!bergy_cache_find(&copy, open_cache(test_arena), test_arena, key))
        return 0;
    return bergy_ranges_size(&copy.ranges);
}

static const char *record_of(const bergy_cached *copy)
{
    char *path = bergy_text_copy(test_arena, copy->path);
    *strrchr(path, '.') = '\0';
    return path;
}

TEST(ranges_subtract_as_sets_of_bytes_do)
{
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        bergy_ranges sets[2] = {0};
        uint64_t bits[3] = {0};
        for (int i = 0; i < 8; i++) {
            int64_t start = (int64_t)test_random(&seed, 50);
            int64_t size = (int64_t)test_random(&seed, 12);
            BERGY_PUSH(test_arena, &sets[i % 2], (bergy_range){start, start + size});
            bits[i % 2] |= ((1ULL << size) - 1) << start;
        }
        bergy_ranges_normalise(&sets[0]);
        bergy_ranges_normalise(&sets[1]);
        bergy_ranges left = bergy_ranges_subtract(test_arena, &sets[0], &sets[1]);
        for (size_t i = 0; i < left.count; i++)
            bits[2] |= (1ULL << left.items[i].end) - (1ULL << left.items[i].start);
        assert_int_equal(bits[2], bits[0] & ~bits[1]);
        assert_int_equal(bergy_ranges_size(&left), __builtin_popcountll(bits[2]));
    }
}

TEST(a_range_counts_only_once_it_is_recorded)
{
    use_cache("1MB");
    bergy_cached copy;
    bergy_ranges wanted = {&(bergy_range){0, 5}, 1};
    assert_ok(bergy_cache_reserve(&copy, open_cache(test_arena), "a", SIZE, &wanted, test_err));
    assert_ok(bergy_cache_write(&copy, 0, bergy_bytes_of("hello"), test_err));
    assert_int_equal(held("a"), 0);
    assert_ok(bergy_cache_record(&copy, &wanted, test_err));
    assert_string_equal(fill(test_arena, "a", (bergy_range){10, 20}).path, copy.path);
    assert_int_equal(held("a"), 15);
    assert_int_equal(held("b"), 0);
}

TEST(eviction_spares_what_is_pinned)
{
    use_cache("250KB");
    fill(test_arena, "pinned", (bergy_range){0, SIZE});
    add("a");
    add("b");
    assert_int_equal(held("pinned"), SIZE);
    assert_int_equal(held("a"), 0);
    assert_int_equal(held("b"), SIZE);
}

TEST(a_copy_that_has_no_room_is_private_and_goes_with_its_handle)
{
    use_cache("150KB");
    fill(test_arena, "pinned", (bergy_range){0, SIZE});
    bergy_arena *arena = new_arena();
    const char *path = bergy_text_copy(test_arena, fill(arena, "a", (bergy_range){0, SIZE}).path);
    assert_int_equal(access(path, R_OK), 0);
    assert_int_equal(held("a"), 0);
    bergy_arena_release(arena);
    assert_int_equal(access(path, F_OK), -1);
}

TEST(a_new_copy_inherits_no_range_of_one_that_was_removed)
{
    use_cache("1MB");
    bergy_cached old = fill(test_arena, "a", (bergy_range){0, 100});
    bergy_bytes contents = test_read_file(old.path);
    assert_int_equal(unlink(old.path), 0);
    assert_int_equal(held("a"), 0);
    assert_false(bergy_cache_pin(open_cache(test_arena), &old));
    fill(test_arena, "a", (bergy_range){200, 210});
    test_write_file(old.path, contents);
    assert_ok(bergy_cache_record(&old, &(bergy_ranges){&(bergy_range){0, 100}, 1}, test_err));
    assert_int_equal(held("a"), 10);
}

TEST(a_damaged_record_is_not_believed)
{
    use_cache("1MB");
    bergy_cached copy = fill(test_arena, "a", (bergy_range){0, 100});
    bergy_bytes record = test_read_file(record_of(&copy));
    for (size_t i = 0; i < record.size; i++) {
        uint8_t *changed = bergy_arena_copy(test_arena, record.data, record.size);
        changed[i] ^= 1;
        test_write_file(record_of(&copy), (bergy_bytes){changed, record.size});
        assert_int_equal(held("a"), 0);
    }
    add("a");
    assert_int_equal(held("a"), SIZE);
}

TEST(bad_settings_are_named)
{
    bergy_cache *cache;
    const char *const sizes[] = {"lots", "-1", "1.5GB", "GB", "99999999999TB"};
    for (size_t i = 0; i < BERGY_COUNT(sizes); i++) {
        use_cache(sizes[i]);
        assert_fails(bergy_cache_open(&cache, test_arena, test_err), BERGY_INVALID,
                     "BERGY_CACHE_SIZE needs a size");
    }
    use_cache("0");
    setenv("BERGY_CACHE_DIR", "/dev/null/cache", 1);
    assert_fails(bergy_cache_open(&cache, test_arena, test_err), BERGY_IO, "BERGY_CACHE_DIR");
}
