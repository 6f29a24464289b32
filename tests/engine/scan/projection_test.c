/* Layouts that older writers made, and DuckDB cannot. By field id it reads them as null. */
#include "engine/scan/projection.h"

#include "support/testing.h"

static bergy_parquet_node leaf(int64_t id)
{
    return (bergy_parquet_node){.name = "leaf", .field_id = id, .type = BERGY_PARQUET_INT32};
}

static bergy_parquet_node group(const char *name, int64_t id, bergy_parquet_node child)
{
    return (bergy_parquet_node){.name = name,
                                .field_id = id,
                                .is_group = true,
                                .children = bergy_arena_copy(test_arena, &child, sizeof child),
                                .child_count = 1};
}

static bergy_parquet_node repeated(bergy_parquet_node node)
{
    node.is_repeated = true;
    return node;
}

static bergy_parquet_node list(bergy_parquet_node entry)
{
    bergy_parquet_node node = group("l", 1, repeated(entry));
    node.annotation = BERGY_PARQUET_LIST;
    return node;
}

static bergy_status project(bergy_parquet_node column)
{
    const bergy_schema *schema;
    bergy_json *json =
        test_json("{'type':'struct','fields':[{'id':1,'name':'l','required':false,'type':"
                  "{'type':'list','element-id':2,'element-required':false,'element':'int'}}]}");
    assert_ok(bergy_schema_from_json(&schema, test_arena, json, test_err));
    bergy_parquet_node root = group("root", BERGY_ABSENT, column);
    bergy_projection projection;
    return bergy_projection_make(&projection, test_arena, schema, &root, test_err);
}

TEST(only_a_list_of_three_levels_is_read)
{
    assert_ok(project(list(group("list", BERGY_ABSENT, leaf(2)))));
    assert_fails(project(list(leaf(2))), BERGY_UNSUPPORTED, "\"l\", which is stored as a list in");
    assert_fails(project(list(group("array", 2, leaf(3)))), BERGY_UNSUPPORTED, "legacy layout");
    assert_fails(project(list(group("l_tuple", 2, leaf(3)))), BERGY_UNSUPPORTED, "legacy layout");
    assert_fails(project(repeated(leaf(1))), BERGY_UNSUPPORTED, "repeated field");
}

TEST(an_element_with_another_id_is_not_null)
{
    assert_fails(project(list(group("list", BERGY_ABSENT, leaf(9)))), BERGY_CORRUPT, "\"l\"");
}
