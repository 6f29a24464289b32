/* What statistics and partitions prove, in the cases that other implementations got wrong. */
#include "support/filter.h"

typedef enum verdict {
    NONE,
    SOME,
    ALL,
} verdict;

static const bergy_expression *where(const char *type, bergy_operation op, const char *text)
{
    bergy_value value = text ? test_value(test_primitive(type), text) : (bergy_value){0};
    return test_predicate(test_column(type), op, &value, text != NULL);
}

static verdict judge_under(const bergy_spec *spec, const bergy_data_file *file,
                           const bergy_expression *filter)
{
    const bergy_evaluator *evaluator = bergy_evaluator_new(test_arena, filter, spec);
    if (!bergy_file_may_match(evaluator, file))
        return NONE;
    return bergy_file_must_match(evaluator, file) ? ALL : SOME;
}

static verdict judge(const bergy_data_file *file, const bergy_expression *filter)
{
    return judge_under(&(bergy_spec){0}, file, filter);
}

static const bergy_spec *spec_of(const char *transform)
{
    bergy_partition_field *field = BERGY_NEW(test_arena, bergy_partition_field);
    field->source_id = 1;
    assert_ok(bergy_transform_parse(&field->transform, transform, test_err));
    bergy_spec spec = {.fields = field, .field_count = 1};
    return bergy_arena_copy(test_arena, &spec, sizeof spec);
}

static verdict judge_partition(const char *transform, bergy_value value,
                               const bergy_expression *filter)
{
    bergy_data_file file = {.partition = &value, .partition_count = 1, .record_count = 1};
    return judge_under(spec_of(transform), &file, filter);
}

static bergy_value integer(int64_t value)
{
    return (bergy_value){.integer = value};
}

TEST(bounds_decide_at_their_very_ends)
{
    static const struct {
        bergy_operation op;
        verdict at[4];
    } cases[] = {
        {BERGY_OP_LT, {NONE, NONE, SOME, ALL}},  {BERGY_OP_LT_EQ, {NONE, SOME, ALL, ALL}},
        {BERGY_OP_GT, {ALL, SOME, NONE, NONE}},  {BERGY_OP_GT_EQ, {ALL, ALL, SOME, NONE}},
        {BERGY_OP_EQ, {NONE, SOME, SOME, NONE}}, {BERGY_OP_NOT_EQ, {ALL, SOME, SOME, ALL}},
    };
    static const char *const literals[] = {"9", "10", "20", "21"};
    bergy_data_file file = {0};
    test_set_bounds(&file, "long", "10", "20");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        for (size_t k = 0; k < BERGY_COUNT(literals); k++)
            assert_int_equal(judge(&file, where("long", cases[i].op, literals[k])), cases[i].at[k]);
    }
}

TEST(equal_bounds_say_nothing_of_null_and_nan)
{
    bergy_data_file file = {0};
    bergy_column_stats *stats = test_set_bounds(&file, "double", "7", "7");
    assert_int_equal(judge(&file, where("double", BERGY_OP_EQ, "7")), ALL);
    stats->null_count = 1;
    assert_int_equal(judge(&file, where("double", BERGY_OP_EQ, "7")), SOME);
    assert_int_equal(judge(&file, where("double", BERGY_OP_NOT_EQ, "7")), NONE);
    assert_int_equal(judge(&file, where("double", BERGY_OP_NOT_EQ, "8")), SOME);
    stats->null_count = 0;
    stats->nan_count = 1;
    assert_int_equal(judge(&file, where("double", BERGY_OP_NOT_EQ, "7")), SOME);
    assert_int_equal(judge(&file, where("double", BERGY_OP_GT, "8")), SOME);
}

TEST(nan_as_a_bound_proves_nothing)
{
    bergy_data_file file = {0};
    test_set_bounds(&file, "double", "NaN", "3");
    assert_int_equal(judge(&file, where("double", BERGY_OP_EQ, "9")), SOME);
    test_set_bounds(&file, "double", "3", "NaN");
    assert_int_equal(judge(&file, where("double", BERGY_OP_LT, "1")), SOME);
    assert_int_equal(judge(&file, where("double", BERGY_OP_IS_NAN, NULL)), SOME);
}

TEST(an_absent_count_is_not_zero)
{
    bergy_data_file file = {0};
    bergy_column_stats *stats = test_set_bounds(&file, "float", "1", "2");
    assert_int_equal(judge(&file, where("float", BERGY_OP_IS_NULL, NULL)), NONE);
    assert_int_equal(judge(&file, where("float", BERGY_OP_IS_NAN, NULL)), NONE);
    stats->null_count = stats->nan_count = BERGY_ABSENT;
    assert_int_equal(judge(&file, where("float", BERGY_OP_IS_NULL, NULL)), SOME);
    assert_int_equal(judge(&file, where("float", BERGY_OP_IS_NAN, NULL)), SOME);
}

TEST(a_file_older_than_a_column_may_hold_its_default)
{
    bergy_data_file file = {.record_count = 10};
    assert_int_equal(judge(&file, where("int", BERGY_OP_EQ, "3")), SOME);
    assert_int_equal(judge(&file, where("int", BERGY_OP_IS_NULL, NULL)), SOME);
}

TEST(bounds_written_before_a_promotion_keep_their_meaning)
{
    bergy_data_file file = {0};
    test_set_bounds(&file, "int", "-5", "5");
    assert_int_equal(judge(&file, where("long", BERGY_OP_EQ, "-5")), SOME);
    assert_int_equal(judge(&file, where("long", BERGY_OP_GT, "5")), NONE);
    test_set_bounds(&file, "float", "1.5", "2.5");
    assert_int_equal(judge(&file, where("double", BERGY_OP_EQ, "2.5")), SOME);
    assert_int_equal(judge(&file, where("double", BERGY_OP_LT, "1.5")), NONE);
    test_set_bounds(&file, "date", "2020-01-02", "2020-01-02");
    assert_int_equal(judge(&file, where("timestamp", BERGY_OP_EQ, "2020-01-02T00:00:00")), ALL);
}

TEST(a_bound_cut_inside_a_character_still_orders_by_bytes)
{
    bergy_data_file file = {0};
    bergy_column_stats *stats = test_set_bounds(&file, "string", "", "");
    stats->lower_bound = bergy_bytes_of("abcdefghijklmno\xE2");
    stats->upper_bound = bergy_bytes_of("abcdefghijklmno\xE3");
    assert_int_equal(judge(&file, where("string", BERGY_OP_EQ, "abcdefghijklmno€uro")), SOME);
    assert_int_equal(judge(&file, where("string", BERGY_OP_STARTS_WITH, "abcdefghijklmno€")), SOME);
    assert_int_equal(judge(&file, where("string", BERGY_OP_STARTS_WITH, "abc")), ALL);
    assert_int_equal(judge(&file, where("string", BERGY_OP_STARTS_WITH, "abd")), NONE);
}

TEST(uuid_bounds_in_signed_order_lose_no_row)
{
    const char *low = "10000000-0000-0000-1000-000000000000";
    const char *signed_half = "10000000-0000-0000-f000-000000000000";
    const char *middle = "20000000-0000-0000-0000-000000000000";
    const char *high = "f0000000-0000-0000-0000-000000000000";
    bergy_data_file file = {0};
    test_set_bounds(&file, "uuid", high, low);
    assert_int_equal(judge(&file, where("uuid", BERGY_OP_EQ, low)), SOME);
    assert_int_equal(judge(&file, where("uuid", BERGY_OP_EQ, high)), SOME);
    test_set_bounds(&file, "uuid", signed_half, middle);
    assert_int_equal(judge(&file, where("uuid", BERGY_OP_EQ, low)), SOME);
    assert_int_equal(judge(&file, where("uuid", BERGY_OP_EQ, high)), NONE);
}

TEST(a_time_before_1970_may_be_one_partition_too_high)
{
    static const char *const transforms[] = {"hour", "day", "month", "year"};
    static const bergy_operation ops[] = {BERGY_OP_EQ, BERGY_OP_LT_EQ};
    for (size_t i = 0; i < BERGY_COUNT(transforms); i++) {
        for (size_t k = 0; k < BERGY_COUNT(ops); k++) {
            const bergy_expression *filter = where("timestamp", ops[k], "1969-12-31T23:45:00");
            assert_int_equal(judge_partition(transforms[i], integer(-1), filter), SOME);
            assert_int_equal(judge_partition(transforms[i], integer(0), filter), SOME);
            assert_int_equal(judge_partition(transforms[i], integer(1), filter), NONE);
        }
    }
}

TEST(a_range_that_ends_at_midnight_takes_whole_days)
{
    const bergy_expression *filter = where("timestamp", BERGY_OP_LT, "1970-01-11T00:00:00");
    assert_int_equal(judge_partition("day", integer(9), filter), ALL);
    assert_int_equal(judge_partition("day", integer(10), filter), NONE);
}

TEST(an_identity_value_is_exact)
{
    assert_int_equal(judge_partition("identity", integer(0), where("int", BERGY_OP_EQ, "0")), ALL);
    const bergy_expression *filter = where("int", BERGY_OP_IS_NULL, NULL);
    assert_int_equal(judge_partition("identity", integer(0), filter), NONE);
    assert_int_equal(judge_partition("identity", (bergy_value){.is_null = true}, filter), ALL);
    filter = where("double", BERGY_OP_EQ, "0.1");
    assert_int_equal(judge_partition("identity", (bergy_value){.real = 0.1}, filter), ALL);
    assert_int_equal(judge_partition("identity", (bergy_value){.real = 0.1F}, filter), NONE);
}

TEST(a_bucket_prunes_only_equality)
{
    /* The specification gives 2017239379 as the hash of 34, which is 3 modulo 16. */
    const bergy_expression *filter = where("int", BERGY_OP_EQ, "34");
    assert_int_equal(judge_partition("bucket[16]", integer(3), filter), SOME);
    assert_int_equal(judge_partition("bucket[16]", integer(4), filter), NONE);
    filter = where("int", BERGY_OP_LT, "34");
    assert_int_equal(judge_partition("bucket[16]", integer(4), filter), SOME);
}

TEST(void_and_unknown_transforms_prove_nothing)
{
    const bergy_expression *filter = where("int", BERGY_OP_NOT_NULL, NULL);
    assert_int_equal(judge_partition("void", (bergy_value){.is_null = true}, filter), SOME);
    assert_int_equal(judge_partition("zorder", (bergy_value){.is_null = true}, filter), SOME);
}

TEST(an_opaque_condition_may_go_either_way)
{
    bergy_data_file file = {0};
    test_set_bounds(&file, "int", "1", "1");
    const bergy_expression *opaque = bergy_expression_opaque();
    const bergy_expression *one = where("int", BERGY_OP_EQ, "1");
    const bergy_expression *both = bergy_expression_and(test_arena, opaque, one);
    const bergy_expression *either = bergy_expression_or(test_arena, opaque, one);
    assert_int_equal(judge(&file, both), SOME);
    assert_int_equal(judge(&file, bergy_expression_not(test_arena, both)), SOME);
    assert_int_equal(judge(&file, either), ALL);
    assert_int_equal(judge(&file, bergy_expression_not(test_arena, either)), NONE);
}
