/* The cache of parsed metadata. */
#include "catalog/meter.h"
#include "support/catalog.h"

enum {
    CAPACITY = 64 * 1024,
    /* Their files together would fit in the capacity, but not what is parsed from them. */
    TABLE_COUNT = 20
};

static const char *name_of(int number)
{
    return bergy_text_format(test_arena, "t%d", number);
}

static bool is_hit(bergy_catalog *catalog, int number)
{
    uint64_t misses = bergy_counter_read(&bergy_metadata_cache_lookups.misses);
    const bergy_metadata *table;
    assert_ok(
        bergy_txn_load_table(&table, test_begin(catalog), TEST_TABLE(name_of(number)), test_err));
    return bergy_counter_read(&bergy_metadata_cache_lookups.misses) == misses;
}

TEST(the_capacity_bounds_memory_and_not_text)
{
    bergy_catalog *catalog =
        test_open_catalog((bergy_catalog_options){test_folder(), .cache_size = CAPACITY});
    for (int i = 0; i < TABLE_COUNT; i++)
        test_create_table(catalog, TEST_TABLE(name_of(i)));
    assert_true(is_hit(catalog, TABLE_COUNT - 1));

    /* The first round evicts what commits cached, and the second what was read. */
    for (int i = 0; i < 2 * TABLE_COUNT; i++)
        assert_false(is_hit(catalog, i % TABLE_COUNT));
    assert_true(is_hit(catalog, TABLE_COUNT - 2));
}
