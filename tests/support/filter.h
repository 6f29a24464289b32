/* Filters on a table of one column, x, and the statistics that they are judged by. */
#ifndef BERGY_TESTS_SUPPORT_FILTER_H
#define BERGY_TESTS_SUPPORT_FILTER_H

#include "format/evaluator.h"
#include "support/values.h"

/** The optional column x, with id 1. */
const bergy_schema *test_column(const char *type);

/** Bound, under SQL's logic. The values have x's type. */
const bergy_expression *test_predicate(const bergy_schema *schema, bergy_operation op,
                                       const bergy_value *values, size_t count);

/** Parse a filter in the REST specification's form, as test_json() takes it, and bind it. */
bergy_status test_filter_try(const bergy_expression **out, const bergy_schema *schema,
                             const char *json);
const bergy_expression *test_filter(const bergy_schema *schema, const char *json);

/** The other way. It selects at least the same rows: what the form cannot say becomes true. */
bergy_json *test_filter_json(bergy_arena *arena, const bergy_expression *bound,
                             const bergy_schema *schema);

bergy_bytes test_bound(const bergy_type *type, bergy_value value);

/** Give the file ten rows, and these bounds for field 1. No row is NULL or NaN. */
bergy_column_stats *test_set_bounds(bergy_data_file *file, const char *type, const char *lower,
                                    const char *upper);

#endif
