#include "format/schema.h"

#include "support/testing.h"

static const char SCHEMA[] =
    "{'type': 'struct', 'schema-id': 4, 'identifier-field-ids': [10], 'novel': 1, 'fields': ["
    " {'id': 20, 'name': 'points', 'required': false, 'type': {'type': 'list', 'element-id': 21,"
    "  'element-required': true, 'element': {'type': 'struct', 'fields': ["
    "   {'id': 22, 'name': 'when', 'required': false, 'type': 'timestamp_ns', 'novel': 2}]}}},"
    " {'id': 10, 'name': 'id', 'required': true, 'type': 'long', 'doc': 'key'}]}";

static const bergy_schema *sample(void)
{
    const bergy_schema *schema = NULL;

    assert_ok(bergy_schema_from_json(&schema, test_arena, test_json(SCHEMA), test_err));
    return schema;
}

TEST(json_keeps_unknown_members)
{
    assert_true(bergy_json_equal(bergy_schema_to_json(test_arena, sample()), test_json(SCHEMA)));
}

TEST(fields_are_found_at_depth)
{
    const bergy_field *field = NULL;

    assert_ok(bergy_schema_resolve(&field, sample(), (const char *[]){"POINTS", "element", "when"},
                                   3, test_err));
    assert_int_equal(field->id, 22);
    assert_string_equal(bergy_schema_field_name(test_arena, sample(), 22), "points.element.when");
    assert_fails(bergy_schema_resolve(&field, sample(), (const char *[]){"pionts"}, 1, test_err),
                 BERGY_NOT_FOUND, "did you mean \"points\"");
}

TEST(a_type_needs_its_format_version)
{
    assert_ok(bergy_schema_validate(sample(), 3, test_err));
    assert_fails(bergy_schema_validate(sample(), 2, test_err), BERGY_INVALID, "version 3");
}

TEST(a_struct_is_numbered_before_what_it_holds)
{
    int32_t last_id = 0;
    bergy_schema fresh = {.root = bergy_type_assign_ids(test_arena, sample()->root, &last_id)};

    assert_int_equal(last_id, 4);
    assert_string_equal(bergy_schema_field_name(test_arena, &fresh, 2), "id");
    assert_string_equal(bergy_schema_field_name(test_arena, &fresh, 3), "points.element");
}
