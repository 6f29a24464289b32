/* The stored format, and damage to it. */
#include <sqlite3.h>

#include "catalog/check.h"
#include "catalog/store/store.h"
#include "storage/location.h"
#include "support/catalog.h"

#define T TEST_TABLE("t")

static bergy_catalog *lake_with_table(void)
{
    bergy_catalog *catalog = test_open_catalog((bergy_catalog_options){test_folder()});
    test_create_table(catalog, T);
    return catalog;
}

static const char *database_of(const bergy_catalog *catalog)
{
    return bergy_location_join(test_arena, bergy_catalog_folder(catalog), "catalog.db");
}

static void tamper(const bergy_catalog *catalog, const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(database_of(catalog), &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static bergy_status reopen(const bergy_catalog *catalog)
{
    bergy_txn *txn;
    bergy_catalog_options options = {bergy_catalog_folder(catalog)};
    BERGY_TRY(bergy_txn_begin(&txn, test_open_catalog(options), NULL, test_err));
    bergy_txn_free(txn);
    return BERGY_OK;
}

static bergy_check_report check(bergy_catalog *catalog)
{
    bergy_check_report report;
    assert_ok(bergy_catalog_check(&report, test_arena, test_begin(catalog), NULL, test_err));
    return report;
}

TEST(a_newer_format_is_refused_even_by_an_open_connection)
{
    bergy_catalog *catalog = lake_with_table();
    bergy_txn *txn = test_begin(catalog);
    test_stage_table(txn, TEST_TABLE("u"), NULL);
    tamper(catalog, "UPDATE bergy_settings SET value = '2' WHERE name = 'format-version'");
    assert_fails(bergy_txn_commit(txn, NULL, test_err), BERGY_UNSUPPORTED, "format version 2");
    assert_fails(reopen(catalog), BERGY_UNSUPPORTED, "use a newer Bergy");
}

TEST(damage_never_reads_as_an_empty_catalog)
{
    static const char *const faults[] = {"DELETE FROM bergy_commits", "DELETE FROM bergy_refs",
                                         "DELETE FROM bergy_settings"};
    for (size_t i = 0; i < BERGY_COUNT(faults); i++) {
        bergy_catalog *catalog = lake_with_table();
        tamper(catalog, faults[i]);
        assert_fails(reopen(catalog), BERGY_CORRUPT, "catalog.db");
    }
    bergy_catalog *emptied = test_open_catalog((bergy_catalog_options){test_folder()});
    test_write_file(database_of(emptied), bergy_bytes_of(""));
    assert_fails(reopen(emptied), BERGY_CORRUPT, "not a Bergy catalog");
}

TEST(check_finds_damage_in_history)
{
    bergy_catalog *catalog = lake_with_table();
    test_create_table(catalog, TEST_TABLE("u"));
    bergy_check_report sound = check(catalog);
    assert_int_equal(sound.problems.count, 0);
    assert_int_equal(sound.commits, 2);
    assert_int_equal(sound.tables, 2);

    tamper(catalog, "UPDATE bergy_records SET crc = crc + 1"
                    " WHERE id = (SELECT root FROM bergy_commits WHERE generation = 1)");
    bergy_check_report damaged = check(catalog);
    assert_int_equal(damaged.problems.count, 1);
    assert_true(bergy_text_ends_with(damaged.problems.items[0].message, "is damaged"));
}

TEST(a_lost_metadata_file_is_damage_even_when_cached)
{
    bergy_catalog *catalog = lake_with_table();
    const bergy_metadata *table;
    assert_ok(bergy_txn_load_table(&table, test_begin(catalog), T, test_err));
    assert_ok(bergy_io_remove(bergy_io_local(), table->file, test_err));
    assert_fails(bergy_txn_load_table(&table, test_begin(catalog), T, test_err), BERGY_CORRUPT,
                 "default.t");
    bergy_check_report report = check(catalog);
    assert_int_equal(report.problems.count, 1);
    assert_string_equal(report.problems.items[0].object, "default.t");
}

TEST(only_a_location_that_held_no_file_is_claimed)
{
    const char *lake = test_folder();
    const char *empty = test_folder();
    const char *used = test_folder();
    test_write_file(bergy_location_join(test_arena, used, "theirs"), bergy_bytes_of("x"));
    bergy_store *store = bergy_store_sqlite(test_arena, lake);
    bergy_txn *txn = test_begin(test_open_catalog((bergy_catalog_options){lake, .store = store}));
    test_stage_table(txn, TEST_TABLE("a"), empty);
    test_stage_table(txn, TEST_TABLE("b"), used);
    test_stage_table(txn, TEST_TABLE("c"), lake);
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
    bergy_claims claims;
    assert_ok(store->ops->read_claims(&claims, store, test_arena, test_err));
    assert_int_equal(claims.count, 1);
    assert_true(bergy_text_ends_with(claims.items[0].location, empty));
}

/* Not written by the code under test. Every release must read it. */
TEST(format_version_1_is_read_and_changed)
{
    bergy_catalog *catalog = test_open_catalog((bergy_catalog_options){test_folder()});
    tamper(catalog, (const char *)test_read_file("tests/catalog/version-1.sql").data);
    const bergy_object *found;
    assert_ok(bergy_txn_resolve(&found, test_begin(catalog), BERGY_NAME("sales", "ORDERS"),
                                BERGY_OBJECT_TABLE, test_err));
    assert_string_equal(found->metadata_location, "file:///absent/1.metadata.json");
    test_create_table(catalog, BERGY_NAME("Sales", "new"));
    bergy_check_report report = check(catalog);
    assert_int_equal(report.commits, 2);
    assert_int_equal(report.tables, 2);
    assert_int_equal(report.problems.count, 1);
    assert_string_equal(report.problems.items[0].object, "Sales.Orders");
}
