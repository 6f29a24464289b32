#include "format/sort_order.h"

#include "base/json_field.h"
#include "base/text.h"

static bergy_status read_choice(bool *out, const bergy_json *json, const char *key, const char *yes,
                                const char *no, bergy_error *err)
{
    const char *text;
    BERGY_TRY(bergy_json_read_string(&text, json, key, BERGY_REQUIRED, err));
    *out = bergy_text_equal_folded(text, yes);
    if (!*out && !bergy_text_equal_folded(text, no))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must be \"%s\" or \"%s\", not \"%s\"", key,
                          yes, no, text);
    return BERGY_OK;
}

static bergy_status field_from_json(bergy_sort_field *out, const bergy_json *json, bergy_error *err)
{
    BERGY_TRY(bergy_transform_from_field(&out->transform, &out->source_id, json, err));
    BERGY_TRY(read_choice(&out->descending, json, "direction", "desc", "asc", err));
    return read_choice(&out->nulls_first, json, "null-order", "nulls-first", "nulls-last", err);
}

bergy_status bergy_sort_order_from_json(const bergy_sort_order **out, bergy_arena *arena,
                                        const bergy_json *json, bergy_error *err)
{
    bergy_sort_order *order = BERGY_NEW(arena, bergy_sort_order);
    const bergy_json *list;

    BERGY_TRY(bergy_json_read_int32(&order->id, json, "order-id", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read(&list, json, "fields", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    order->source = json;
    order->field_count = bergy_json_size(list);
    bergy_sort_field *fields = BERGY_NEW_ARRAY(arena, bergy_sort_field, order->field_count);
    for (size_t i = 0; i < order->field_count; i++) {
        if (field_from_json(&fields[i], bergy_json_at(list, i), err) != BERGY_OK)
            return bergy_wrap(err, "sort field %zu", i + 1);
    }
    order->fields = fields;
    *out = order;
    return BERGY_OK;
}

bergy_json *bergy_sort_order_to_json(bergy_arena *arena, const bergy_sort_order *order)
{
    const bergy_json *sources = bergy_json_get(order->source, "fields");
    bergy_json *json = bergy_json_extend(arena, order->source);
    bergy_json_set_int(json, "order-id", order->id);

    bergy_json *list = bergy_json_set_array(json, "fields");
    for (size_t i = 0; i < order->field_count; i++) {
        const bergy_sort_field *field = &order->fields[i];
        bergy_json *item = bergy_json_extend(arena, bergy_json_at(sources, i));
        bergy_transform_to_field(item, arena, field->transform, field->source_id);
        bergy_json_set_string(item, "direction", field->descending ? "desc" : "asc");
        bergy_json_set_string(item, "null-order",
                              field->nulls_first ? "nulls-first" : "nulls-last");
        bergy_json_push(list, item);
    }
    return json;
}

bergy_status bergy_sort_order_validate(const bergy_sort_order *order, const bergy_schema *schema,
                                       bergy_error *err)
{
    for (size_t i = 0; i < order->field_count; i++) {
        const bergy_sort_field *field = &order->fields[i];
        if (bergy_transform_validate(field->transform, schema, field->source_id, err) != BERGY_OK)
            return bergy_wrap(err, "sort field %zu", i + 1);
    }
    return BERGY_OK;
}

bool bergy_sort_order_same(const bergy_sort_order *a, const bergy_sort_order *b)
{
    if (a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++) {
        const bergy_sort_field *left = &a->fields[i];
        const bergy_sort_field *right = &b->fields[i];
        if (left->source_id != right->source_id || left->descending != right->descending ||
            left->nulls_first != right->nulls_first ||
            !bergy_transform_equal(left->transform, right->transform))
            return false;
    }
    return true;
}
