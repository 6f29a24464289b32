#include "support/table.h"

#include "base/system.h"
#include "format/table_change.h"
#include "storage/location.h"

const bergy_metadata *test_table(const char *properties)
{
    const char *schema = "{'type':'struct','fields':["
                         "{'id':1,'name':'id','type':'long','required':false},"
                         "{'id':2,'name':'part','type':'string','required':false}]}";
    const char *spec = "[{'source-id':2,'name':'part','transform':'identity'}]";
    bergy_table_definition table = {.location = test_folder(), .properties = test_json(properties)};
    assert_ok(bergy_schema_from_json(&table.schema, test_arena, test_json(schema), test_err));
    assert_ok(bergy_spec_from_json(&table.spec, test_arena, test_json(spec), test_err));
    bergy_change change = bergy_change_empty(test_arena);
    const bergy_metadata *metadata;
    assert_ok(bergy_change_create_table(&change, test_arena, &table, test_err));
    assert_ok(bergy_metadata_apply(&metadata, test_arena, NULL, &change, test_err));
    return metadata;
}

const bergy_metadata *test_table_update(const bergy_metadata *base, const char *updates)
{
    bergy_change change = {test_json("[]"), test_json(updates)};
    const bergy_metadata *metadata;
    assert_ok(bergy_metadata_apply(&metadata, test_arena, base, &change, test_err));
    return metadata;
}

const bergy_data_files *test_table_files(const bergy_metadata *table, size_t count)
{
    static const uint8_t contents[] = "PAR1x\1\0\0\0PAR1";
    static const bergy_value partitions[] = {{.bytes = {(const uint8_t *)"p0", 2}},
                                             {.bytes = {(const uint8_t *)"p1", 2}}};
    bergy_data_files *files = BERGY_NEW(test_arena, bergy_data_files);
    for (size_t i = 0; i < count; i++) {
        bergy_data_file file = bergy_data_file_blank();
        file.path = bergy_location_join(test_arena, table->location, bergy_random_uuid(test_arena));
        file.partition = &partitions[i % 2];
        file.partition_count = 1;
        file.record_count = 10;
        file.size_bytes = sizeof contents - 1;
        test_write_file(file.path, (bergy_bytes){contents, sizeof contents - 1});
        BERGY_PUSH(test_arena, files, file);
    }
    return files;
}

bergy_append *test_append_new(const bergy_metadata *table, size_t file_count, const char *branch)
{
    return bergy_append_new(test_arena, bergy_io_local(), table,
                            test_table_files(table, file_count), branch, NULL);
}

bergy_status test_append_try(const bergy_metadata **out, bergy_append *append,
                             const bergy_metadata *base)
{
    bergy_change change = bergy_change_empty(test_arena);
    BERGY_TRY(bergy_append_apply(test_arena, base, &change, append, test_err));
    return bergy_metadata_apply(out, test_arena, base, &change, test_err);
}

const bergy_metadata *test_append(const bergy_metadata *table, size_t file_count)
{
    assert_ok(test_append_try(&table, test_append_new(table, file_count, NULL), table));
    return table;
}

bergy_plan test_plan(const bergy_metadata *table)
{
    bergy_plan plan;
    assert_ok(bergy_plan_scan(&plan, test_arena, bergy_io_local(), table, table->current_snapshot,
                              NULL, test_err));
    return plan;
}

bergy_manifest_files test_manifests(const bergy_metadata *table)
{
    bergy_manifest_files manifests;
    assert_ok(bergy_manifests_list(&manifests, test_arena, bergy_io_local(),
                                   table->current_snapshot, test_err));
    return manifests;
}
