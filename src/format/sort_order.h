/* Sort orders. */
#ifndef BERGY_FORMAT_SORT_ORDER_H
#define BERGY_FORMAT_SORT_ORDER_H

#include "format/schema.h"
#include "format/transform.h"

typedef struct bergy_sort_field {
    int32_t source_id;
    bergy_transform transform;
    bool descending;
    bool nulls_first;
} bergy_sort_field;

typedef struct bergy_sort_order {
    int32_t id; /* 0 is the order with no fields. */
    const bergy_sort_field *fields;
    size_t field_count;
    const bergy_json *source; /* What it was parsed from, or NULL. Unknown members are kept. */
} bergy_sort_order;

/** The result borrows from `json`. */
bergy_status bergy_sort_order_from_json(const bergy_sort_order **out, bergy_arena *arena,
                                        const bergy_json *json, bergy_error *err);
bergy_json *bergy_sort_order_to_json(bergy_arena *arena, const bergy_sort_order *order);

/** Whether rows of `schema` can be sorted so. */
bergy_status bergy_sort_order_validate(const bergy_sort_order *order, const bergy_schema *schema,
                                       bergy_error *err);
/** Whether they differ in nothing but the order's id. */
bool bergy_sort_order_same(const bergy_sort_order *a, const bergy_sort_order *b);

#endif
