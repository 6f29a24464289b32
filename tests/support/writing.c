#include "support/writing.h"

#include "engine/quote.h"
#include "format/table_change.h"
#include "support/engine.h"

static const bergy_json *wrap(const char *before, const char *members, const char *after)
{
    return test_json(
        bergy_text_format(test_arena, "%s%s%s", before, members ? members : "", after));
}

bergy_write_target test_write_target(test_layout layout)
{
    bergy_table_definition table = {
        .location = test_folder(),
        .properties =
            wrap(layout.properties ? "{'format-version': '3', " : "{'format-version': '3'",
                 layout.properties, "}"),
    };
    const bergy_json *json = wrap("{'type': 'struct', 'fields': [", layout.fields, "]}");
    assert_ok(bergy_schema_from_json(&table.schema, test_arena, json, test_err));
    json = wrap("{'spec-id': 0, 'fields': [", layout.partition_fields, "]}");
    assert_ok(bergy_spec_from_json(&table.spec, test_arena, json, test_err));
    if (layout.sort_fields) {
        json = wrap("{'order-id': 1, 'fields': [", layout.sort_fields, "]}");
        assert_ok(bergy_sort_order_from_json(&table.sort_order, test_arena, json, test_err));
    }
    bergy_change change = bergy_change_empty(test_arena);
    const bergy_metadata *metadata;
    assert_ok(bergy_change_create_table(&change, test_arena, &table, test_err));
    assert_ok(bergy_metadata_apply(&metadata, test_arena, NULL, &change, test_err));
    return bergy_write_target_of(bergy_io_local(), metadata);
}

bergy_engine *test_write_engine(void)
{
    static bergy_engine *engine;
    if (!engine)
        engine = test_lasting_engine(&(bergy_engine_options){.threads = 2});
    return engine;
}

bergy_status test_write_rows(bergy_data_files *out, const bergy_write_target *target,
                             const char *sql)
{
    *out = (bergy_data_files){0};
    return bergy_engine_write(out, test_arena, test_write_engine(), target,
                              &(bergy_source){.sql = sql}, test_err);
}

const char *test_written_value(const bergy_data_file *file, const char *select)
{
    const char *sql =
        bergy_quote_text(test_arena, "SELECT %s FROM read_parquet(%L, hive_partitioning = false)",
                         select, file->path);
    const char *text;
    assert_ok(bergy_engine_query_text(&text, test_arena, test_write_engine(), sql, test_err));
    return text ? text : "null";
}

static bergy_status count_file(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)file;
    (void)err;
    ++*(size_t *)context;
    return BERGY_OK;
}

size_t test_written_count(const bergy_write_target *target)
{
    size_t count = 0;
    assert_ok(bergy_io_list(target->io, target->metadata->location, count_file, &count, test_err));
    return count;
}
