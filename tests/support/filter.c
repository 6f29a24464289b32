#include "support/filter.h"

const bergy_schema *test_column(const char *type)
{
    bergy_field field = {.id = 1, .name = "x", .type = test_primitive(type)};
    bergy_schema *schema = BERGY_NEW(test_arena, bergy_schema);
    schema->root = bergy_type_nested(test_arena, BERGY_TYPE_STRUCT, &field, 1);
    return schema;
}

const bergy_expression *test_predicate(const bergy_schema *schema, bergy_operation op,
                                       const bergy_value *values, size_t count)
{
    bergy_literal *literals = BERGY_NEW_ARRAY(test_arena, bergy_literal, count);
    for (size_t i = 0; i < count; i++)
        literals[i] = (bergy_literal){.type = schema->root->fields[0].type, .value = values[i]};
    const bergy_expression *filter = bergy_expression_predicate(
        test_arena, BERGY_LOGIC_SQL, op, (bergy_term){.field_id = 1}, literals, count);
    assert_ok(bergy_expression_bind(&filter, test_arena, filter, schema, test_err));
    return filter;
}

bergy_status test_filter_try(const bergy_expression **out, const bergy_schema *schema,
                             const char *json)
{
    BERGY_TRY(bergy_expression_from_json(out, test_arena, test_json(json), test_err));
    return bergy_expression_bind(out, test_arena, *out, schema, test_err);
}

const bergy_expression *test_filter(const bergy_schema *schema, const char *json)
{
    const bergy_expression *filter;
    assert_ok(test_filter_try(&filter, schema, json));
    return filter;
}

bergy_bytes test_bound(const bergy_type *type, bergy_value value)
{
    bergy_buffer bytes = {.arena = test_arena};
    bergy_buffer_reserve(&bytes, 1); /* An empty bound is not an absent one. */
    bergy_value_encode(&bytes, type, &value);
    return bergy_buffer_bytes(&bytes);
}

bergy_column_stats *test_set_bounds(bergy_data_file *file, const char *type, const char *lower,
                                    const char *upper)
{
    const bergy_type *written = test_primitive(type);
    bergy_column_stats *stats = BERGY_NEW(test_arena, bergy_column_stats);
    *stats = (bergy_column_stats){
        .field_id = 1,
        .value_count = 10,
        .lower_bound = test_bound(written, test_value(written, lower)),
        .upper_bound = test_bound(written, test_value(written, upper)),
    };
    file->record_count = 10;
    file->stats = stats;
    file->stats_count = 1;
    return stats;
}
