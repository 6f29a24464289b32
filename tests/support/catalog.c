#include "support/catalog.h"

#include "format/table_change.h"

static void close_catalog(void *catalog)
{
    bergy_catalog_close(catalog);
}

bergy_catalog *test_open_catalog(bergy_catalog_options options)
{
    bergy_catalog *catalog;
    assert_ok(bergy_catalog_open(&catalog, &options, test_err));
    bergy_arena_defer(test_arena, close_catalog, catalog);
    return catalog;
}

static void free_txn(void *txn)
{
    bergy_txn_free(txn);
}

bergy_txn *test_begin(bergy_catalog *catalog)
{
    bergy_txn *txn;
    assert_ok(bergy_txn_begin(&txn, catalog, NULL, test_err));
    bergy_arena_defer(test_arena, free_txn, txn);
    return txn;
}

void test_stage_table(bergy_txn *txn, bergy_name name, const char *location)
{
    bergy_table_definition table = {.location = location};
    const bergy_json *schema = test_json("{'type':'struct','schema-id':0,'fields':"
                                         "[{'id':1,'name':'a','type':'int','required':false}]}");
    bergy_change *change = BERGY_NEW(test_arena, bergy_change);
    *change = bergy_change_empty(test_arena);
    assert_ok(bergy_schema_from_json(&table.schema, test_arena, schema, test_err));
    if (!location)
        assert_ok(bergy_txn_new_location(&table.location, txn, name, test_err));
    assert_ok(bergy_change_create_table(change, test_arena, &table, test_err));
    assert_ok(bergy_txn_create_table(txn, name, bergy_operation_fixed, change, test_err));
}

void test_create_table(bergy_catalog *catalog, bergy_name name)
{
    bergy_txn *txn = test_begin(catalog);
    test_stage_table(txn, name, NULL);
    assert_ok(bergy_txn_commit(txn, NULL, test_err));
}

bergy_status test_increment(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                            void *context, bergy_error *err)
{
    (void)context;
    int64_t count;
    BERGY_TRY(bergy_property_int(&count, base->properties, "count", 0, 0, err));
    bergy_json_set_string(
        bergy_json_set_object(bergy_change_update(out, "set-properties"), "updates"), "count",
        bergy_text_format(arena, "%d", (int)count + 1));
    return BERGY_OK;
}

int64_t test_count(bergy_catalog *catalog, bergy_name name)
{
    const bergy_metadata *table;
    int64_t count;
    assert_ok(bergy_txn_load_table(&table, test_begin(catalog), name, test_err));
    assert_ok(bergy_property_int(&count, table->properties, "count", 0, 0, test_err));
    return count;
}

static bergy_status count_file(const bergy_io_file *file, void *count, bergy_error *err)
{
    (void)file;
    (void)err;
    ++*(int *)count;
    return BERGY_OK;
}

int test_count_files(const char *folder)
{
    int count = 0;
    assert_ok(bergy_io_list(bergy_io_local(), folder, count_file, &count, test_err));
    return count;
}
