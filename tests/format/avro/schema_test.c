#include "format/avro/schema.h"

#include "support/testing.h"

static bergy_status parse(const bergy_avro_type **out, const char *json)
{
    const char *text = bergy_json_text(test_arena, test_json(json));
    return bergy_avro_schema_parse(out, test_arena, bergy_bytes_of(text), test_err);
}

TEST(fields_keep_their_ids_and_may_name_earlier_types)
{
    const bergy_avro_type *type;
    assert_ok(parse(&type, "{'type':'record','name':'r','namespace':'n','fields':["
                           "{'name':'a','field-id':7,'type':{'type':'fixed','name':'f','size':3}},"
                           "{'name':'b','type':'n.f'}]}"));
    assert_int_equal(type->fields[0].id, 7);
    assert_int_equal(type->fields[1].id, BERGY_AVRO_NO_ID);
    assert_int_equal(type->fields[1].type->size, 3);
}

TEST(malformed_and_recursive_schemas_are_refused)
{
    const bergy_avro_type *type;
    assert_fails(parse(&type, "{'type':'record','name':'r','fields':[{'name':'a','type':'r'}]}"),
                 BERGY_CORRUPT, "recursive");
    assert_fails(parse(&type, "{'type':'fixed','name':'f','size':-1}"), BERGY_CORRUPT, "size");
    assert_fails(parse(&type, "{'type':'array'}"), BERGY_CORRUPT, "missing");
}
