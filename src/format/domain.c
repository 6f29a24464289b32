#include "format/domain.h"

#include <math.h>
#include <string.h>

enum {
    UUID_SIZE = 16,
    UUID_HALF = 8,
};

/* The bounds of values that are neither NULL nor NaN. A null bound is an unknown one. */
typedef struct range {
    bergy_value lower;
    bergy_value upper;
    uint8_t room[2][UUID_SIZE];
} range;

static bool starts_with(bergy_bytes text, bergy_bytes prefix)
{
    return text.size >= prefix.size &&
           bergy_bytes_equal((bergy_bytes){text.data, prefix.size}, prefix);
}

/* The first of the predicate's values that is not below `lower`, or NULL. */
static const bergy_value *first_from(const bergy_expression *predicate, const bergy_value *lower)
{
    size_t low = 0;
    size_t high = predicate->value_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bergy_value_compare(predicate->type, &predicate->values[middle], lower) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < predicate->value_count ? &predicate->values[low] : NULL;
}

static bool range_meets_list(const bergy_expression *predicate, const bergy_value *lower,
                             const bergy_value *upper)
{
    const bergy_value *first = first_from(predicate, lower);
    return first && (upper->is_null || bergy_value_compare(predicate->type, first, upper) <= 0);
}

static bool range_may_satisfy(const bergy_expression *predicate, const bergy_value *lower,
                              const bergy_value *upper)
{
    const bergy_type *type = predicate->type;
    const bergy_value *literal = predicate->values;
    bool is_open = lower->is_null || upper->is_null;

    switch (predicate->op) {
    case BERGY_OP_LT:
        return lower->is_null || bergy_value_compare(type, lower, literal) < 0;
    case BERGY_OP_LT_EQ:
        return lower->is_null || bergy_value_compare(type, lower, literal) <= 0;
    case BERGY_OP_GT:
        return upper->is_null || bergy_value_compare(type, upper, literal) > 0;
    case BERGY_OP_GT_EQ:
        return upper->is_null || bergy_value_compare(type, upper, literal) >= 0;
    case BERGY_OP_IN:
        return range_meets_list(predicate, lower, upper);
    case BERGY_OP_NOT_IN:
        return is_open || !range_meets_list(predicate, lower, upper) ||
               bergy_value_compare(type, lower, upper) != 0;
    case BERGY_OP_STARTS_WITH:
        if (!upper->is_null && bergy_value_compare(type, upper, literal) < 0)
            return false;
        return lower->is_null || bergy_value_compare(type, lower, literal) < 0 ||
               starts_with(lower->bytes, literal->bytes);
    default:
        assert(predicate->op == BERGY_OP_NOT_STARTS_WITH);
        return is_open || !starts_with(lower->bytes, literal->bytes) ||
               !starts_with(upper->bytes, literal->bytes);
    }
}

static bool is_nan(const bergy_type *type, const bergy_value *value)
{
    return !value->is_null && bergy_type_is_real(type) && isnan(value->real);
}

/* Both logics hold the two zeros equal, where bergy_value_compare() does not. */
static void drop_sign_of_zero(const bergy_type *type, bergy_value *value)
{
    if (!value->is_null && bergy_type_is_real(type) && value->real == 0)
        value->real = 0;
}

static void decode_bound(bergy_value *out, const bergy_type *type, bergy_bytes bytes)
{
    if (!bytes.data || !bergy_value_decode(out, type, bytes))
        *out = (bergy_value){.is_null = true};
    drop_sign_of_zero(type, out);
}

static void widen_uuid(bergy_value *bound, uint8_t room[UUID_SIZE], int filler)
{
    memcpy(room, bound->bytes.data, UUID_HALF);
    memset(room + UUID_HALF, filler, UUID_HALF);
    bound->bytes.data = room;
}

/*
 * Java has ordered UUIDs as two signed halves. Where that differs from the order of bytes the
 * bounds come out inverted, unless their first halves differ and hide what the second ones do.
 */
static void allow_signed_uuids(range *bounds)
{
    if (memcmp(bounds->lower.bytes.data, bounds->upper.bytes.data, UUID_HALF) == 0)
        return;
    widen_uuid(&bounds->lower, bounds->room[0], 0x00);
    widen_uuid(&bounds->upper, bounds->room[1], 0xFF);
}

static bool bounds_may_satisfy(const bergy_expression *predicate, bergy_bytes lower,
                               bergy_bytes upper)
{
    const bergy_type *type = predicate->type;
    range bounds;
    decode_bound(&bounds.lower, type, lower);
    decode_bound(&bounds.upper, type, upper);
    /* Such a writer did not keep NaN apart, so neither its bounds nor its NaN count hold. */
    if (is_nan(type, &bounds.lower) || is_nan(type, &bounds.upper))
        return predicate->on_nan == BERGY_TRUTH_TRUE || predicate->op != BERGY_OP_IN ||
               predicate->value_count > 0;

    bool has_both = !bounds.lower.is_null && !bounds.upper.is_null;
    bool is_uuid = type->kind == BERGY_TYPE_UUID;
    if (has_both ? bergy_value_compare(type, &bounds.lower, &bounds.upper) > 0 : is_uuid)
        bounds.lower.is_null = bounds.upper.is_null = true;
    else if (is_uuid)
        allow_signed_uuids(&bounds);
    return range_may_satisfy(predicate, &bounds.lower, &bounds.upper);
}

static bool accepts_nan(const bergy_expression *predicate)
{
    return bergy_type_is_real(predicate->type) && predicate->on_nan == BERGY_TRUTH_TRUE;
}

bool bergy_value_satisfies(const bergy_expression *predicate, const bergy_value *value)
{
    if (value->is_null)
        return predicate->on_null == BERGY_TRUTH_TRUE;
    if (is_nan(predicate->type, value))
        return accepts_nan(predicate);
    bergy_value point = *value;
    drop_sign_of_zero(predicate->type, &point);
    return range_may_satisfy(predicate, &point, &point);
}

bool bergy_summary_may_satisfy(const bergy_expression *predicate,
                               const bergy_partition_summary *summary)
{
    if (summary->contains_null && predicate->on_null == BERGY_TRUTH_TRUE)
        return true;
    if ((summary->contains_nan || !summary->has_contains_nan) && accepts_nan(predicate))
        return true;
    /* The specification leaves the bounds out when there is nothing but NULL and NaN. */
    if (!summary->lower_bound.data && !summary->upper_bound.data &&
        (summary->contains_null || summary->contains_nan))
        return false;
    return bounds_may_satisfy(predicate, summary->lower_bound, summary->upper_bound);
}

static bool holds_only_null_and_nan(const bergy_column_stats *stats, int64_t record_count)
{
    int64_t nulls = stats->null_count > 0 ? stats->null_count : 0;
    int64_t nans = stats->nan_count > 0 ? stats->nan_count : 0;
    return record_count > 0 && stats->value_count == record_count && record_count - nulls == nans;
}

bool bergy_stats_may_satisfy(const bergy_expression *predicate, const bergy_column_stats *stats,
                             int64_t record_count)
{
    if (!bergy_type_is_ordered(predicate->type))
        return true;
    /* Not every writer counts a field as null in the rows where its struct is. */
    bool may_miss_nulls = predicate->in_optional_struct && stats->value_count != record_count;
    if ((stats->null_count != 0 || may_miss_nulls) && predicate->on_null == BERGY_TRUTH_TRUE)
        return true;

    bool only_special = holds_only_null_and_nan(stats, record_count);
    bool only_null = only_special && stats->nan_count <= 0;
    if (stats->nan_count != 0 && !only_null && accepts_nan(predicate))
        return true;
    return !only_special && bounds_may_satisfy(predicate, stats->lower_bound, stats->upper_bound);
}
