/* What schema_update, spec_update and column_properties do to metadata that SQL does not show. */
#include <string.h>

#include "format/column_properties.h"
#include "format/schema_update.h"
#include "format/spec_update.h"
#include "format/table_change.h"
#include "support/testing.h"

static const bergy_transform IDENTITY = {BERGY_TRANSFORM_IDENTITY};

static const bergy_metadata *apply(const bergy_metadata *base, const bergy_change *change)
{
    const bergy_metadata *next = NULL;

    assert_ok(bergy_metadata_apply(&next, test_arena, base, change, test_err));
    return next;
}

/* Columns a and b, with ids 1 and 2. */
static const bergy_metadata *new_table(const bergy_json *properties)
{
    bergy_field fields[] = {{1, "a", bergy_type_of(BERGY_TYPE_INT)},
                            {2, "b", bergy_type_of(BERGY_TYPE_DATE)}};
    bergy_schema schema = {.root = bergy_type_nested(test_arena, BERGY_TYPE_STRUCT, fields, 2)};
    bergy_table_definition definition = {&schema, .location = "/t", .properties = properties};
    bergy_change change = bergy_change_empty(test_arena);

    assert_ok(bergy_change_create_table(&change, test_arena, &definition, test_err));
    return apply(NULL, &change);
}

static const bergy_metadata *with_schema(const bergy_schema_update *update)
{
    bergy_change change = bergy_change_empty(test_arena);

    assert_ok(bergy_schema_update_finish(&change, update, test_err));
    return apply(update->base, &change);
}

/* Add an identity field of `source_id`, or drop the one that is there. */
static const bergy_metadata *toggle_partition(const bergy_metadata *base, int32_t source_id)
{
    bergy_spec_update update = bergy_spec_update_begin(test_arena, base);
    ptrdiff_t index = bergy_spec_update_find(&update, source_id, IDENTITY);
    bergy_change change = bergy_change_empty(test_arena);

    if (index >= 0)
        bergy_spec_update_drop(&update, (size_t)index);
    else
        assert_ok(bergy_spec_update_add(&update, source_id, IDENTITY, NULL, test_err));
    bergy_spec_update_finish(&change, &update);
    return apply(base, &change);
}

TEST(a_dropped_columns_id_is_never_used_again)
{
    bergy_schema_update update = bergy_schema_update_begin(test_arena, new_table(NULL));
    bergy_field again = {.name = "b", .type = bergy_type_of(BERGY_TYPE_DATE)};

    assert_ok(bergy_schema_update_drop(&update, 2, test_err));
    update = bergy_schema_update_begin(test_arena, with_schema(&update));
    assert_ok(bergy_schema_update_add(&update, BERGY_SCHEMA_ROOT, &again, test_err));
    assert_int_equal(with_schema(&update)->schema->root->fields[1].id, 3);
}

TEST(a_change_to_an_outdated_definition_conflicts)
{
    const bergy_metadata *base = new_table(NULL);
    bergy_schema_update update = bergy_schema_update_begin(test_arena, base);
    bergy_change change = bergy_change_empty(test_arena);
    const bergy_metadata *next = NULL;

    assert_ok(bergy_schema_update_drop(&update, 2, test_err));
    assert_ok(bergy_schema_update_finish(&change, &update, test_err));
    assert_int_equal(
        bergy_metadata_apply(&next, test_arena, toggle_partition(base, 2), &change, test_err),
        BERGY_CONFLICT);
}

TEST(a_date_that_ever_partitioned_by_identity_stays_a_date)
{
    const bergy_metadata *base = new_table(test_json("{'format-version': '3'}"));
    bergy_schema_update update =
        bergy_schema_update_begin(test_arena, toggle_partition(toggle_partition(base, 2), 2));

    assert_fails(
        bergy_schema_update_widen(&update, 2, bergy_type_of(BERGY_TYPE_TIMESTAMP), test_err),
        BERGY_INVALID, "partition field \"b\"");
}

TEST(a_partition_field_that_returns_has_its_old_id)
{
    const bergy_metadata *table = toggle_partition(toggle_partition(new_table(NULL), 1), 1);

    table = toggle_partition(toggle_partition(table, 2), 1);
    assert_int_equal(table->spec->field_count, 2);
    assert_int_equal(table->spec->fields[0].field_id, 1001);
    assert_int_equal(table->spec->fields[1].field_id, 1000);
}

TEST(format_version_1_keeps_a_dropped_partition_field_as_void)
{
    const bergy_metadata *table = new_table(test_json("{'format-version': '1'}"));

    table = toggle_partition(toggle_partition(toggle_partition(table, 1), 1), 1);
    assert_int_equal(table->spec->field_count, 2);
    assert_int_equal(table->spec->fields[0].transform.kind, BERGY_TRANSFORM_VOID);
    assert_string_equal(table->spec->fields[0].name, "a_1000");
    assert_int_equal(table->spec->fields[1].field_id, 1001);
}

TEST(properties_follow_their_columns)
{
    bergy_json *properties = test_json("{'write.metadata.metrics.column.a': 'full',"
                                       " 'write.metadata.metrics.column.b': 'none'}");
    bergy_json_set_string(properties, BERGY_NAME_MAPPING_PROPERTY,
                          "[{\"field-id\": 1, \"names\": [\"a\"]}]");
    bergy_schema_update update = bergy_schema_update_begin(test_arena, new_table(properties));

    assert_ok(bergy_schema_update_drop(&update, 2, test_err));
    assert_ok(bergy_schema_update_rename(&update, 1, "c", test_err));
    const bergy_json *after = with_schema(&update)->properties;
    assert_string_equal(bergy_json_get_string(after, "write.metadata.metrics.column.c"), "full");
    assert_null(bergy_json_get(after, "write.metadata.metrics.column.a"));
    assert_null(bergy_json_get(after, "write.metadata.metrics.column.b"));
    assert_non_null(
        strstr(bergy_json_get_string(after, BERGY_NAME_MAPPING_PROPERTY), "[\"a\",\"c\"]"));
}
