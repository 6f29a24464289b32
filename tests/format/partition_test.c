#include "format/partition.h"

#include "support/testing.h"

static const bergy_spec *parsed(const char *text)
{
    const bergy_spec *spec;
    assert_ok(bergy_spec_from_json(&spec, test_arena, test_json(text), test_err));
    return spec;
}

static bergy_status validate(const char *text)
{
    const bergy_schema *schema;
    bergy_json *json = test_json(
        "{'type': 'struct', 'fields': [{'id': 1, 'name': 'n', 'type': 'int', 'required': false},"
        "{'id': 2, 'name': 'tags', 'required': false, 'type': {'type': 'list', 'element-id': 3,"
        "'element': 'int', 'element-required': true}}]}");
    assert_ok(bergy_schema_from_json(&schema, test_arena, json, test_err));
    return bergy_spec_validate(parsed(text), schema, test_err);
}

TEST(unknown_members_and_transforms_survive)
{
    const char *text = "{'spec-id': 4, 'later': 1, 'fields': [{'name': 'z', 'transform': 'zorder',"
                       "'source-ids': [1, 2], 'field-id': 1007, 'note': 'x'}]}";
    assert_true(bergy_json_equal(bergy_spec_to_json(test_arena, parsed(text)), test_json(text)));
}

TEST(v1_fields_are_numbered_in_order)
{
    const bergy_spec *spec = parsed("[{'name': 'a', 'transform': 'void', 'source-id': 1},"
                                    "{'name': 'b', 'transform': 'void', 'source-id': 2}]");
    assert_int_equal(spec->fields[1].field_id, 1001);
    assert_true(bergy_spec_is_unpartitioned(spec));
}

TEST(a_spec_must_fit_its_schema)
{
    assert_ok(validate("[{'name': 'gone', 'transform': 'void', 'source-id': 9}]"));
    assert_fails(validate("[{'name': 'a', 'transform': 'identity', 'source-id': 9}]"),
                 BERGY_INVALID, "id 9");
    assert_fails(validate("[{'name': 'a', 'transform': 'day', 'source-id': 1}]"), BERGY_INVALID,
                 "day does not apply to column \"n\" of type int");
    assert_fails(validate("[{'name': 'a', 'transform': 'identity', 'source-id': 3}]"),
                 BERGY_INVALID, "inside a list");
    assert_fails(validate("[{'name': 'a', 'transform': 'identity', 'source-id': 1},"
                          "{'name': 'a', 'transform': 'bucket[2]', 'source-id': 1}]"),
                 BERGY_INVALID, "used twice");
}
