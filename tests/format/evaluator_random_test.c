/* Random files, specs and filters over edge values: no verdict may contradict the rows. */
#include <math.h>
#include <string.h>

#include "format/predicate.h"
#include "support/filter.h"

enum {
    ROUNDS = 3000,
    ROWS_MAX = 3,
    EDGES = 8,
};

typedef struct column {
    const char *type;
    const char *edges[EDGES];
} column;

static const column columns[] = {
    {"int", {"-2147483648", "-2147483647", "-4", "-1", "0", "2", "3", "2147483647"}},
    {"long",
     {"-9223372036854775808", "-2147483648", "-3", "-1", "0", "2", "3", "9223372036854775807"}},
    {"double", {"-Infinity", "-1", "-0.0", "0", "0.1", "7", "Infinity", "NaN"}},
    {"decimal(4, 2)", {"-99.99", "-1.28", "-0.01", "0.00", "0.02", "0.03", "1.28", "99.99"}},
    {"string", {"", "a", "ab", "abc", "abcd", "ab€", "ab€x", "b"}},
    {"date",
     {"0001-01-01", "1968-12-31", "1969-12-01", "1969-12-31", "1970-01-01", "1970-01-31",
      "1970-02-01", "1971-01-01"}},
    {"timestamp",
     {"1969-01-01T00:00:00", "1969-12-31T23:00:00", "1969-12-31T23:59:59.999999",
      "1970-01-01T00:00:00", "1970-01-01T00:59:59.999999", "1970-01-01T01:00:00",
      "1970-02-01T00:00:00", "9999-12-31T23:59:59.999999"}},
    {"timestamp_ns",
     {"1969-01-01T00:00:00", "1969-12-31T23:00:00", "1969-12-31T23:59:59.999999999",
      "1970-01-01T00:00:00", "1970-01-01T00:00:00.000000001", "1970-01-01T01:00:00",
      "1970-02-01T00:00:00", "2200-01-01T00:00:00"}},
};

typedef struct trial {
    uint64_t seed;
    const bergy_schema *schema;
    const bergy_type *type;
    bergy_value edges[EDGES + 1]; /* The last is NULL. */
    bergy_partition_field field;
    bergy_value partition;
    bergy_value rows[ROWS_MAX];
    size_t row_count;
} trial;

/* A filter, and what SQL makes of it for each row. */
typedef struct judged {
    const bergy_expression *filter;
    int truths[ROWS_MAX];
} judged;

static size_t pick(trial *t, size_t bound)
{
    return test_random(&t->seed, bound);
}

static bool is_nan(const trial *t, const bergy_value *value)
{
    return !value->is_null && bergy_type_is_real(t->type) && isnan(value->real);
}

static int compare(const trial *t, bergy_operation op, const bergy_value *row,
                   const bergy_value *literal)
{
    if (row->is_null || literal->is_null)
        return BERGY_TRUTH_UNKNOWN;
    if (op == BERGY_OP_STARTS_WITH)
        return bergy_truth_of(row->bytes.size >= literal->bytes.size &&
                              memcmp(row->bytes.data, literal->bytes.data, literal->bytes.size) ==
                                  0);
    int order = bergy_value_compare(t->type, row, literal);
    if (bergy_type_is_real(t->type) && row->real == literal->real)
        order = 0;
    return bergy_truth_of(op == BERGY_OP_LT ? order < 0 : op == BERGY_OP_GT ? order > 0 : !order);
}

static judged random_predicate(trial *t)
{
    static const bergy_operation ops[] = {BERGY_OP_IS_NULL, BERGY_OP_LT, BERGY_OP_GT,
                                          BERGY_OP_EQ,      BERGY_OP_IN, BERGY_OP_STARTS_WITH};
    bergy_operation op = ops[pick(t, BERGY_COUNT(ops) - (t->type->kind != BERGY_TYPE_STRING))];
    bergy_value literals[3];
    size_t count = op == BERGY_OP_IN ? 1 + pick(t, BERGY_COUNT(literals)) : op != BERGY_OP_IS_NULL;
    for (size_t i = 0; i < count; i++)
        literals[i] = t->edges[pick(t, EDGES + 1)];

    /* Half are written as their opposite, such as >= for <. */
    int sign = pick(t, 2) ? 1 : -1;
    bergy_operation written = sign > 0 ? op : bergy_operation_opposite(op);
    judged result = {test_predicate(t->schema, written, literals, count)};
    for (size_t row = 0; row < t->row_count; row++) {
        int truth = bergy_truth_of(op == BERGY_OP_IS_NULL && t->rows[row].is_null);
        for (size_t i = 0; i < count; i++) {
            int one = compare(t, op, &t->rows[row], &literals[i]);
            truth = one > truth ? one : truth;
        }
        result.truths[row] = sign * truth;
    }
    return result;
}

static judged random_filter(trial *t, int depth)
{
    size_t kind = depth > 0 ? pick(t, 5) : 0;
    if (kind < 2)
        return random_predicate(t);
    judged left = random_filter(t, depth - 1);
    if (kind == 2) {
        left.filter = bergy_expression_not(test_arena, left.filter);
        for (size_t row = 0; row < t->row_count; row++)
            left.truths[row] *= -1;
        return left;
    }
    judged right = random_filter(t, depth - 1);
    bool is_or = kind == 3;
    left.filter =
        (is_or ? bergy_expression_or : bergy_expression_and)(test_arena, left.filter, right.filter);
    for (size_t row = 0; row < t->row_count; row++) {
        if ((right.truths[row] > left.truths[row]) == is_or)
            left.truths[row] = right.truths[row];
    }
    return left;
}

/* Choose a transform, and rows that it puts in one partition. */
static void random_rows(trial *t)
{
    bergy_transform *transform = &t->field.transform;
    do {
        *transform = (bergy_transform){(bergy_transform_kind)pick(t, BERGY_TRANSFORM_UNKNOWN), 3};
    } while (!bergy_transform_accepts(*transform, t->type));
    const bergy_type *result = bergy_transform_result_type(*transform, t->type);
    t->row_count = 0;
    for (size_t i = 0; i < ROWS_MAX; i++) {
        bergy_value row = t->edges[pick(t, EDGES + 1)];
        bergy_value partition = bergy_transform_apply(*transform, t->type, &row);
        if (i == 0)
            t->partition = partition;
        if (bergy_value_compare(result, &partition, &t->partition) == 0)
            t->rows[t->row_count++] = row;
    }
}

/* True statistics, of which any may be missing. */
static bergy_column_stats random_stats(trial *t)
{
    bergy_column_stats stats = {.field_id = 1, .value_count = (int64_t)t->row_count};
    const bergy_value *lower = NULL;
    const bergy_value *upper = NULL;
    for (const bergy_value *row = t->rows; row < t->rows + t->row_count; row++) {
        stats.null_count += row->is_null;
        stats.nan_count += is_nan(t, row);
        if (row->is_null || is_nan(t, row))
            continue;
        lower = lower && bergy_value_compare(t->type, lower, row) < 0 ? lower : row;
        upper = upper && bergy_value_compare(t->type, upper, row) > 0 ? upper : row;
    }
    if (lower && pick(t, 4))
        stats.lower_bound = test_bound(t->type, *lower);
    if (upper && pick(t, 4))
        stats.upper_bound = test_bound(t->type, *upper);
    int64_t *counts[] = {&stats.value_count, &stats.null_count, &stats.nan_count};
    for (size_t i = 0; i < BERGY_COUNT(counts); i++)
        *counts[i] = pick(t, 4) ? *counts[i] : BERGY_ABSENT;
    return stats;
}

static bool manifest_may_match(trial *t, const bergy_evaluator *evaluator)
{
    bergy_partition_summary summary = {.contains_null = t->partition.is_null};
    bool has_nan = is_nan(t, &t->partition);
    summary.has_contains_nan = pick(t, 2);
    summary.contains_nan = summary.has_contains_nan && has_nan;
    if (!t->partition.is_null && !has_nan)
        summary.lower_bound = summary.upper_bound =
            test_bound(bergy_transform_result_type(t->field.transform, t->type), t->partition);
    bergy_manifest_file manifest = {.partitions = &summary, .partition_count = 1};
    return bergy_manifest_may_match(evaluator, &manifest);
}

/* Whether the metadata settled the filter for the whole file. */
static bool check_round(trial *t)
{
    random_rows(t);
    judged truth = random_filter(t, 2);
    size_t matches = 0;
    for (size_t row = 0; row < t->row_count; row++)
        matches += truth.truths[row] == BERGY_TRUTH_TRUE;

    bergy_column_stats stats = random_stats(t);
    bergy_data_file file = {
        .partition = &t->partition,
        .partition_count = 1,
        .record_count = (int64_t)t->row_count,
        .stats = &stats,
        .stats_count = pick(t, 2),
    };
    bergy_spec spec = {.fields = &t->field, .field_count = 1};
    const bergy_evaluator *evaluator = bergy_evaluator_new(test_arena, truth.filter, &spec);
    bool may = bergy_file_may_match(evaluator, &file) && manifest_may_match(t, evaluator);
    bool must = bergy_file_must_match(evaluator, &file);
    if ((!may && matches > 0) || (must && matches < t->row_count))
        fail_msg(
            "%s under %s, first row %s: %s", bergy_type_name(test_arena, t->type),
            bergy_transform_name(test_arena, t->field.transform),
            test_value_text(t->type, t->rows[0]),
            bergy_json_text(test_arena, test_filter_json(test_arena, truth.filter, t->schema)));
    return !may || must;
}

TEST(no_verdict_contradicts_the_rows)
{
    for (size_t i = 0; i < BERGY_COUNT(columns); i++) {
        trial t = {i + 1, test_column(columns[i].type), test_primitive(columns[i].type)};
        t.field.source_id = 1;
        for (size_t k = 0; k < EDGES; k++)
            t.edges[k] = test_value(t.type, columns[i].edges[k]);
        t.edges[EDGES].is_null = true;
        size_t settled = 0;
        for (size_t round = 0; round < ROUNDS; round++)
            settled += check_round(&t);
        /* An evaluator that always answered "perhaps" would contradict nothing either. */
        assert_true(settled > ROUNDS / 2);
    }
}
