#include "format/literal.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/text.h"
#include "format/predicate.h"

static bool is_exact_number(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_LONG ||
           type->kind == BERGY_TYPE_DECIMAL;
}

static bool is_binary(const bergy_type *type)
{
    return type->kind == BERGY_TYPE_FIXED || type->kind == BERGY_TYPE_BINARY;
}

static bergy_int128 power(int base, int exponent)
{
    bergy_int128 result = 1;
    while (exponent-- > 0)
        result *= base;
    return result;
}

/* Integers of smaller magnitude than this stay distinct in that floating-point type. */
static int64_t exact_limit(const bergy_type *type)
{
    return INT64_C(1) << (type->kind == BERGY_TYPE_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG);
}

static bool exact_to_real(bergy_value *out, bergy_int128 unscaled, int scale, const bergy_type *to)
{
    out->real = (double)unscaled / (double)power(10, scale);
    return unscaled % power(5, scale) == 0 && unscaled < exact_limit(to) &&
           unscaled > -exact_limit(to);
}

static bool convert_exact(bergy_value *out, const bergy_literal *literal, const bergy_type *to)
{
    bool is_decimal = literal->type->kind == BERGY_TYPE_DECIMAL;
    bergy_int128 unscaled = is_decimal ? literal->value.unscaled : literal->value.integer;
    int scale = is_decimal ? literal->type->scale : 0;
    if (bergy_type_is_real(to))
        return exact_to_real(out, unscaled, scale, to);

    int wanted = to->kind == BERGY_TYPE_DECIMAL ? to->scale : 0;
    for (; scale > wanted; scale--) {
        if (unscaled % 10 != 0)
            return false;
        unscaled /= 10;
    }
    bergy_int128 limit = power(10, BERGY_DECIMAL_PRECISION_MAX - (wanted - scale));
    if (unscaled >= limit || unscaled <= -limit)
        return false;
    unscaled *= power(10, wanted - scale);

    if (to->kind == BERGY_TYPE_DECIMAL) {
        out->unscaled = unscaled;
        return true;
    }
    out->integer = (int64_t)unscaled;
    return out->integer == unscaled;
}

static bool real_to_integer(bergy_value *out, const bergy_literal *literal)
{
    double real = literal->value.real;
    if (!(fabs(real) < (double)exact_limit(literal->type)))
        return false;
    out->integer = (int64_t)real;
    return (double)out->integer == real;
}

/* How many of `to`'s units one of `from`'s is; 0 if it does not widen to that. */
static int64_t time_factor(bergy_type_kind from, bergy_type_kind to)
{
    if (from == BERGY_TYPE_DATE && to == BERGY_TYPE_TIMESTAMP)
        return BERGY_US_PER_DAY;
    if (from == BERGY_TYPE_DATE && to == BERGY_TYPE_TIMESTAMP_NS)
        return 1000 * BERGY_US_PER_DAY;
    if ((from == BERGY_TYPE_TIMESTAMP && to == BERGY_TYPE_TIMESTAMP_NS) ||
        (from == BERGY_TYPE_TIMESTAMPTZ && to == BERGY_TYPE_TIMESTAMPTZ_NS))
        return 1000;
    return 0;
}

static bool convert(bergy_value *out, const bergy_literal *literal, const bergy_type *to)
{
    const bergy_type *from = literal->type;
    if (is_exact_number(from) && (is_exact_number(to) || bergy_type_is_real(to)))
        return convert_exact(out, literal, to);
    if (bergy_type_is_real(from) && (to->kind == BERGY_TYPE_INT || to->kind == BERGY_TYPE_LONG))
        return real_to_integer(out, literal);

    int64_t factor = time_factor(from->kind, to->kind);
    if (factor != 0)
        return !__builtin_mul_overflow(literal->value.integer, factor, &out->integer);

    *out = literal->value;
    return from->kind == to->kind || (is_binary(from) && is_binary(to)) ||
           (bergy_type_is_real(from) && bergy_type_is_real(to));
}

static bergy_status from_json(bergy_value *out, bergy_arena *arena, const bergy_json *json,
                              const bergy_type *type, bergy_error *err)
{
    /* Clients send a plain integer whatever the width or scale of the column. */
    if (bergy_json_kind_of(json) == BERGY_JSON_INTEGER && is_exact_number(type)) {
        bergy_literal number = {
            .type = bergy_type_of(BERGY_TYPE_LONG),
            .value = {.integer = bergy_json_as_int(json)},
        };
        return bergy_literal_convert(out, arena, &number, type, err);
    }
    return bergy_value_from_json(out, arena, type, json, err);
}

bergy_status bergy_literal_convert(bergy_value *out, bergy_arena *arena,
                                   const bergy_literal *literal, const bergy_type *type,
                                   bergy_error *err)
{
    if (literal->json)
        return from_json(out, arena, literal->json, type, err);

    *out = (bergy_value){.is_null = literal->value.is_null};
    if (out->is_null || convert(out, literal, type))
        return BERGY_OK;

    bergy_buffer text = {.arena = arena};
    bergy_value_print(&text, literal->type, &literal->value);
    bergy_bytes printed = bergy_bytes_copy(arena, (bergy_bytes){text.data, text.size});
    const char *spelt = (const char *)printed.data;
    if (literal->type->kind == BERGY_TYPE_STRING && strlen(spelt) == printed.size)
        return bergy_value_parse(out, arena, type, spelt, err);
    return bergy_fail(err, BERGY_INVALID, "the %s %s has no exact value of type %s",
                      bergy_type_name(arena, literal->type), spelt, bergy_type_name(arena, type));
}

bool bergy_literal_fits(const bergy_value *value, const bergy_type *type)
{
    switch (type->kind) {
    case BERGY_TYPE_INT:
        return value->integer >= INT32_MIN && value->integer <= INT32_MAX;
    case BERGY_TYPE_FLOAT:
        return (double)(float)value->real == value->real;
    case BERGY_TYPE_DECIMAL:
        return value->unscaled < power(10, type->precision) &&
               value->unscaled > -power(10, type->precision);
    case BERGY_TYPE_STRING:
        return bergy_utf8_is_valid(value->bytes);
    case BERGY_TYPE_FIXED:
        return value->bytes.size == (size_t)type->length;
    default:
        return true;
    }
}
