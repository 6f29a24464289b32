/*
 * Each function here never falls as its argument rises, so the values that give one result are a
 * range. Values below that range give less, and those above it give more.
 */
#include "engine/probe/range.h"

#include <math.h>

#include "base/calendar.h"
#include "base/text.h"

#define NS_PER_HOUR (1000 * BERGY_US_PER_HOUR)
#define NS_PER_DAY (24 * NS_PER_HOUR)
/* No zone is further from UTC than this, and no clock has jumped further. */
#define ZONE_SLACK_NS (25 * NS_PER_HOUR)
#define YEAR_MAX 200000

/* In the column's own units: days, microseconds, or the last digit of a decimal. */
typedef struct value_range {
    bergy_int128 first;
    bergy_int128 end;
    bergy_int128 slack; /* How far either may be off. */
    bool is_loose;      /* Not every value in it need give the result. */
    bool overlaps;      /* Some values in it may give more or less. */
} value_range;

static bergy_int128 divide_up(bergy_int128 value, bergy_int128 divisor)
{
    return value / divisor + (value % divisor > 0);
}

static bergy_int128 power_of_ten(int exponent)
{
    bergy_int128 power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* 0 for a type that is not a date or timestamp. */
static int64_t unit_ns(const bergy_type *type)
{
    switch (type->kind) {
    case BERGY_TYPE_DATE:
        return NS_PER_DAY;
    case BERGY_TYPE_TIMESTAMP:
    case BERGY_TYPE_TIMESTAMPTZ:
        return 1000;
    case BERGY_TYPE_TIMESTAMP_NS:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        return 1;
    default:
        return 0;
    }
}

static bool has_zone(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_TIMESTAMPTZ || type->kind == BERGY_TYPE_TIMESTAMPTZ_NS;
}

static bool is_integer(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_LONG;
}

static bool is_exact_number(const bergy_type *type)
{
    return is_integer(type) || type->kind == BERGY_TYPE_DECIMAL;
}

/* DuckDB's infinite dates and timestamps are the greatest integer and its negative. */
static bergy_int128 greatest(const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_DECIMAL)
        return power_of_ten(type->precision) - 1;
    return type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_DATE ? INT32_MAX : INT64_MAX;
}

static bool is_finite_time(const bergy_literal *time)
{
    return unit_ns(time->type) && time->value.integer < greatest(time->type) &&
           time->value.integer > -greatest(time->type);
}

static value_range time_range(const bergy_type *column, bergy_int128 first_ns, bergy_int128 end_ns,
                              bool is_shifted)
{
    int64_t unit = unit_ns(column);
    /* On the way to microseconds, nanoseconds may be rounded either way. */
    int64_t slack_ns = (is_shifted ? ZONE_SLACK_NS : 0) + (unit == 1 ? 1000 : 0);
    return (value_range){divide_up(first_ns, unit), divide_up(end_ns, unit),
                         divide_up(slack_ns, unit), slack_ns > 0, false};
}

static bool invert_time_cast(value_range *out, const bergy_bound_scope *scope,
                             const bergy_type *column, const bergy_literal *result)
{
    if (!is_finite_time(result))
        return false;
    bergy_int128 first_ns = (bergy_int128)result->value.integer * unit_ns(result->type);
    *out = time_range(column, first_ns, first_ns + unit_ns(result->type),
                      !scope->is_utc && has_zone(column) != has_zone(result->type));
    return true;
}

static bool invert_number_cast(value_range *out, const bergy_type *column,
                               const bergy_literal *result)
{
    if (is_integer(column) && result->type->kind == BERGY_TYPE_DOUBLE) {
        double real = result->value.real;
        if (!(fabs(real) < 0x1p53))
            return false;
        int64_t whole = (int64_t)real;
        *out = (value_range){.first = whole + (real > (double)whole),
                             .end = whole + (real >= (double)whole)};
        return true;
    }
    /* A cast that drops digits rounds. */
    if (!is_exact_number(column) || !is_exact_number(result->type) ||
        result->type->scale < column->scale)
        return false;
    bergy_int128 value = is_integer(result->type) ? result->value.integer : result->value.unscaled;
    bergy_int128 step = power_of_ten(result->type->scale - column->scale);
    if (value >= power_of_ten(BERGY_DECIMAL_PRECISION_MAX))
        return false;
    *out = (value_range){.first = divide_up(value, step), .end = divide_up(value + 1, step)};
    return true;
}

static bergy_int128 start_of_year_ns(int64_t year)
{
    return (bergy_int128)bergy_date_to_days((bergy_date){(int32_t)year, 1, 1}) * NS_PER_DAY;
}

static bool invert_year(value_range *out, const bergy_bound_scope *scope, const bergy_type *column,
                        const bergy_literal *result)
{
    int64_t year = result->value.integer;
    if (!unit_ns(column) || !is_integer(result->type) || year < -YEAR_MAX || year > YEAR_MAX)
        return false;
    *out = time_range(column, start_of_year_ns(year), start_of_year_ns(year + 1),
                      !scope->is_utc && has_zone(column));
    out->is_loose = true; /* Infinity has no year. */
    return true;
}

/* A time is at or after its truncation, by less than the part's greatest length. */
static bool invert_truncation(value_range *out, const bergy_bound_scope *scope, const char *part,
                              const bergy_type *column, const bergy_literal *result)
{
    static const struct {
        const char *part;
        int hours;
    } lengths[] = {{"second", 1},    {"minute", 1},      {"hour", 1},          {"day", 24},
                   {"week", 7 * 24}, {"month", 31 * 24}, {"quarter", 92 * 24}, {"year", 366 * 24}};
    if (!unit_ns(column) || !is_finite_time(result) || has_zone(column) != has_zone(result->type))
        return false;
    bergy_int128 first_ns = (bergy_int128)result->value.integer * unit_ns(result->type);
    for (size_t i = 0; i < BERGY_COUNT(lengths); i++) {
        if (!bergy_text_equal_folded(part, lengths[i].part))
            continue;
        *out = time_range(column, first_ns, first_ns + (bergy_int128)lengths[i].hours * NS_PER_HOUR,
                          !scope->is_utc && has_zone(column));
        out->is_loose = out->overlaps = true;
        return true;
    }
    return false;
}

static const bergy_expression *bound_at(const bergy_bound_scope *scope, bergy_operation op,
                                        const bergy_field *field, bergy_int128 value)
{
    if (value >= greatest(field->type) || value <= -greatest(field->type))
        return bergy_expression_opaque();
    bergy_literal literal = {.type = field->type};
    if (field->type->kind == BERGY_TYPE_DECIMAL)
        literal.value.unscaled = value;
    else
        literal.value.integer = (int64_t)value;
    return bergy_bound_predicate(scope, op, field, &literal, 1);
}

static const bergy_expression *compare_range(const bergy_bound_scope *scope, bergy_operation op,
                                             const bergy_field *field, value_range range)
{
    /* One value, unlike a range, also prunes buckets. */
    if (op == BERGY_OP_EQ && !range.is_loose && range.end == range.first + 1)
        return bound_at(scope, op, field, range.first);
    bergy_int128 from = op == BERGY_OP_GT && !range.overlaps ? range.end : range.first;
    bergy_int128 until = op == BERGY_OP_LT && !range.overlaps ? range.first : range.end;
    const bergy_expression *lower = bound_at(scope, BERGY_OP_GT_EQ, field, from - range.slack);
    const bergy_expression *upper = bound_at(scope, BERGY_OP_LT, field, until + range.slack);
    const bergy_expression *filter = op == BERGY_OP_GT || op == BERGY_OP_GT_EQ ? lower : upper;
    if (op == BERGY_OP_EQ)
        filter = bergy_expression_and(scope->arena, lower, upper);
    return range.is_loose ? bergy_bound_implying(scope, filter) : filter;
}

/* A float that is widened lies on one side of a double just when it does of the nearest float. */
static const bergy_expression *compare_float(const bergy_bound_scope *scope, bergy_operation op,
                                             const bergy_field *field, double real)
{
    if (isfinite(real) && fabs(real) > 0x1p127)
        return bergy_expression_opaque();
    bergy_literal nearest = {.type = field->type, .value.real = (float)real};
    if (nearest.value.real == real || isnan(real))
        return bergy_bound_predicate(scope, op, field, &nearest, 1);
    if (op == BERGY_OP_EQ)
        return bergy_bound_implying(scope, bergy_bound_predicate(scope, op, field, &nearest, 1));
    bool is_above = nearest.value.real > real;
    if (op == BERGY_OP_GT || op == BERGY_OP_GT_EQ)
        op = is_above ? BERGY_OP_GT_EQ : BERGY_OP_GT;
    else
        op = is_above ? BERGY_OP_LT : BERGY_OP_LT_EQ;
    return bergy_bound_predicate(scope, op, field, &nearest, 1);
}

/* For a timestamp with a zone, DuckDB gives 2020 BC the year 2020. */
static const bergy_expression *or_before_year_one(const bergy_bound_scope *scope,
                                                  const bergy_field *field,
                                                  const bergy_expression *filter)
{
    if (unit_ns(field->type) == 1)
        return filter;
    const bergy_expression *is_early =
        bound_at(scope, BERGY_OP_LT, field, (start_of_year_ns(1) + ZONE_SLACK_NS) / 1000);
    return bergy_expression_or(scope->arena, filter, bergy_bound_implying(scope, is_early));
}

static bool is_cast(const bergy_json *node)
{
    return bergy_bound_is(node, "OPERATOR_CAST") &&
           !bergy_json_as_bool(bergy_json_get(bergy_json_get(node, "function_data"), "try_cast"));
}

const bergy_expression *bergy_range_compare(const bergy_bound_scope *scope, bergy_operation op,
                                            const bergy_json *operand,
                                            const bergy_literal *constant)
{
    size_t count = bergy_json_size(bergy_json_get(operand, "children"));
    const bergy_field *field = bergy_bound_field(scope, bergy_bound_child(operand, count - 1));
    if (!field || constant->value.is_null)
        return bergy_expression_opaque();
    const bergy_type *column = field->type;
    const char *part =
        bergy_json_get_string(bergy_json_get(bergy_bound_child(operand, 0), "value"), "value");
    bool takes_part = count == 2 && (bergy_bound_calls(operand, "date_part") ||
                                     bergy_bound_calls(operand, "datepart"));
    bool is_year =
        bergy_bound_calls(operand, "year") || (takes_part && bergy_text_equal_folded(part, "year"));

    value_range range;
    bool is_known = false;
    if (is_cast(operand) && column->kind == BERGY_TYPE_FLOAT &&
        constant->type->kind == BERGY_TYPE_DOUBLE)
        return compare_float(scope, op, field, constant->value.real);
    if (is_cast(operand))
        is_known = unit_ns(column) ? invert_time_cast(&range, scope, column, constant)
                                   : invert_number_cast(&range, column, constant);
    else if (is_year)
        is_known = invert_year(&range, scope, column, constant);
    else if (count == 2 && bergy_bound_calls(operand, "date_trunc"))
        is_known = invert_truncation(&range, scope, part, column, constant);
    if (!is_known)
        return bergy_expression_opaque();
    const bergy_expression *filter = compare_range(scope, op, field, range);
    return is_year && has_zone(column) ? or_before_year_one(scope, field, filter) : filter;
}
