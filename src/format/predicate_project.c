/*
 * From a predicate on a column to one on its partition values.
 *
 * A stored partition value is not always the ideal one. Early Java wrote times before 1970 one
 * unit too high, and `truncate` and `hour` wrap round at the ends of their range.
 */
#include "base/calendar.h"
#include "format/predicate.h"

typedef struct projection {
    bergy_arena *arena;
    const bergy_expression *source;
    bergy_transform transform;
} projection;

typedef BERGY_VECTOR(bergy_value) value_list;

static const bergy_expression *projected(const projection *p, bergy_operation op,
                                         const bergy_value *values, size_t count)
{
    bergy_expression *result = bergy_arena_copy(p->arena, p->source, sizeof *p->source);
    result->op = op;
    result->type = bergy_transform_result_type(p->transform, p->source->type);
    bergy_predicate_set_values(result, p->arena, values, count);
    return result;
}

static const bergy_expression *projected_integer(const projection *p, bergy_operation op,
                                                 int64_t integer)
{
    return projected(p, op, &(bergy_value){.integer = integer}, 1);
}

/* It tells only whether the partition value may be null. */
static const bergy_expression *any_value(const projection *p)
{
    return projected(p, BERGY_OP_NOT_IN, NULL, 0);
}

static bergy_value apply(const projection *p, const bergy_value *value)
{
    return bergy_transform_apply(p->transform, p->source->type, value);
}

static bool truncates_integers(const projection *p)
{
    bergy_type_kind kind = p->source->type->kind;
    return p->transform.kind == BERGY_TRANSFORM_TRUNCATE &&
           (kind == BERGY_TYPE_INT || kind == BERGY_TYPE_LONG);
}

/* A long column may have been an int when a file was written, so both widths matter. */
static int64_t truncate_as(const projection *p, bergy_type_kind kind, int64_t integer)
{
    bergy_value value = {.integer = integer};
    return bergy_transform_apply(p->transform, bergy_type_of(kind), &value).integer;
}

static bool may_be_one_too_high(const projection *p, int64_t unit)
{
    bool is_time = p->transform.kind >= BERGY_TRANSFORM_YEAR;
    bool is_same_day =
        p->transform.kind == BERGY_TRANSFORM_DAY && p->source->type->kind == BERGY_TYPE_DATE;
    return is_time && !is_same_day && unit < 0;
}

static const bergy_expression *project_list(const projection *p)
{
    value_list values = {0};
    for (size_t i = 0; i < p->source->value_count; i++) {
        const bergy_value *value = &p->source->values[i];
        bergy_value result = apply(p, value);
        BERGY_PUSH(p->arena, &values, result);
        if (may_be_one_too_high(p, result.integer))
            BERGY_PUSH(p->arena, &values, (bergy_value){.integer = result.integer + 1});
        if (truncates_integers(p) && value->integer < 0 && value->integer >= INT32_MIN) {
            result.integer = truncate_as(p, BERGY_TYPE_INT, value->integer);
            BERGY_PUSH(p->arena, &values, result);
        }
    }
    return projected(p, BERGY_OP_IN, values.items, values.count);
}

static const bergy_expression *project_truncated_integer(const projection *p, bergy_operation op,
                                                         int64_t limit)
{
    int64_t result = truncate_as(p, BERGY_TYPE_LONG, limit);
    if (result > limit)
        return any_value(p);
    const bergy_expression *range = projected_integer(p, op, result);
    if (op == BERGY_OP_GT_EQ)
        return range;

    bergy_value wrapped[2];
    size_t count = 0;
    int64_t least_int = truncate_as(p, BERGY_TYPE_INT, INT32_MIN);
    int64_t least_long = truncate_as(p, BERGY_TYPE_LONG, INT64_MIN);
    if (least_int != INT32_MIN)
        wrapped[count++] = (bergy_value){.integer = least_int};
    if (least_long != INT64_MIN)
        wrapped[count++] = (bergy_value){.integer = least_long};
    return bergy_expression_or(p->arena, range, projected(p, BERGY_OP_IN, wrapped, count));
}

/* Microseconds reach further than an int of hours does, and DuckDB's infinity lies out there. */
static const bergy_expression *wrapped_hours(const projection *p, bergy_operation op)
{
    int64_t end = op == BERGY_OP_GT_EQ ? INT64_MAX : INT64_MIN;
    int32_t hour = (int32_t)bergy_floor_divide(end, BERGY_US_PER_HOUR);
    return projected_integer(p, op == BERGY_OP_GT_EQ ? BERGY_OP_LT_EQ : BERGY_OP_GT_EQ, hour);
}

static const bergy_expression *project_time(const projection *p, bergy_operation op, int64_t limit)
{
    bergy_type_kind kind = p->source->type->kind;
    bool may_wrap = p->transform.kind == BERGY_TRANSFORM_HOUR &&
                    (kind == BERGY_TYPE_TIMESTAMP || kind == BERGY_TYPE_TIMESTAMPTZ);
    int64_t unit = may_wrap ? bergy_floor_divide(limit, BERGY_US_PER_HOUR)
                            : apply(p, &(bergy_value){.integer = limit}).integer;
    if (op == BERGY_OP_LT_EQ && may_be_one_too_high(p, unit))
        unit++;
    const bergy_expression *range = projected_integer(p, op, unit);
    return may_wrap ? bergy_expression_or(p->arena, range, wrapped_hours(p, op)) : range;
}

static const bergy_expression *project_range(const projection *p)
{
    const bergy_type *type = p->source->type;
    bergy_operation op = p->source->op;
    bergy_value limit = p->source->values[0];
    bergy_operation closed =
        op == BERGY_OP_LT || op == BERGY_OP_LT_EQ ? BERGY_OP_LT_EQ : BERGY_OP_GT_EQ;
    /* Among whole numbers, x < 10 is x <= 9. */
    int step = (op == BERGY_OP_GT) - (op == BERGY_OP_LT);

    if (type->kind == BERGY_TYPE_STRING || type->kind == BERGY_TYPE_BINARY) {
        bergy_value cut = apply(p, &limit);
        bool stays_open = op == BERGY_OP_LT && cut.bytes.size == limit.bytes.size;
        return projected(p, stays_open ? op : closed, &cut, 1);
    }
    if (type->kind == BERGY_TYPE_DECIMAL) {
        limit.unscaled += step;
        bergy_value cut = apply(p, &limit);
        return projected(p, closed, &cut, 1);
    }

    int64_t integer;
    if (__builtin_add_overflow(limit.integer, step, &integer) ||
        (type->kind == BERGY_TYPE_DATE && integer != (int32_t)integer))
        return any_value(p);
    if (truncates_integers(p))
        return project_truncated_integer(p, closed, integer);
    return project_time(p, closed, integer);
}

static const bergy_expression *project_prefix(const projection *p)
{
    const bergy_value *prefix = &p->source->values[0];
    bergy_value cut = apply(p, prefix);
    if (p->source->op == BERGY_OP_NOT_STARTS_WITH && cut.bytes.size < prefix->bytes.size)
        return any_value(p);
    return projected(p, p->source->op, &cut, 1);
}

const bergy_expression *bergy_predicate_project(bergy_arena *arena,
                                                const bergy_expression *predicate,
                                                bergy_transform transform)
{
    if (transform.kind == BERGY_TRANSFORM_VOID || transform.kind == BERGY_TRANSFORM_UNKNOWN ||
        !bergy_transform_accepts(transform, predicate->type))
        return bergy_expression_constant(true);
    if (transform.kind == BERGY_TRANSFORM_IDENTITY)
        return predicate;

    projection p = {.arena = arena, .source = predicate, .transform = transform};
    if (predicate->op == BERGY_OP_IN)
        return project_list(&p);
    if (predicate->op == BERGY_OP_NOT_IN || transform.kind == BERGY_TRANSFORM_BUCKET)
        return any_value(&p);
    if (predicate->op == BERGY_OP_STARTS_WITH || predicate->op == BERGY_OP_NOT_STARTS_WITH)
        return project_prefix(&p);
    return project_range(&p);
}
