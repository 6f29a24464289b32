/* Layouts that no writer should make. layouts_test.py reads the legacy ones from real files. */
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
    return bergy_projection_make(&projection, test_arena,
                                 &(bergy_projection_request){schema, &root}, test_err);
}

TEST(a_layout_that_is_no_list_is_refused)
{
    bergy_parquet_node sound = list(group("list", BERGY_ABSENT, leaf(2)));
    assert_ok(project(sound));
    sound.children[0].is_repeated = false;
    assert_fails(project(sound), BERGY_UNSUPPORTED, "a list with no repeated field");
    assert_fails(project(list(group("array", 2, leaf(3)))), BERGY_CORRUPT, "another type than int");
}

TEST(an_element_with_another_id_is_not_null)
{
    assert_fails(project(list(group("list", BERGY_ABSENT, leaf(9)))), BERGY_CORRUPT, "\"l\"");
}
