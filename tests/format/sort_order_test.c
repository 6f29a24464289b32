#include "format/sort_order.h"

#include "support/testing.h"

TEST(an_order_survives_a_rewrite_with_its_unknown_members)
{
    bergy_json *json =
        test_json("{'order-id': 2, 'later': 1, 'fields': [{'transform': 'bucket[4]', 'note': 'x',"
                  "'source-id': 3, 'direction': 'desc', 'null-order': 'nulls-last'}]}");
    const bergy_sort_order *order;
    assert_ok(bergy_sort_order_from_json(&order, test_arena, json, test_err));
    assert_true(order->fields[0].descending);
    assert_false(order->fields[0].nulls_first);
    assert_true(bergy_json_equal(bergy_sort_order_to_json(test_arena, order), json));
}

TEST(an_unknown_direction_is_refused)
{
    bergy_json *json =
        test_json("{'order-id': 1, 'fields': [{'transform': 'identity',"
                  "'source-id': 3, 'direction': 'up', 'null-order': 'nulls-last'}]}");
    const bergy_sort_order *order;
    assert_fails(bergy_sort_order_from_json(&order, test_arena, json, test_err), BERGY_INVALID,
                 "not \"up\"");
}
