/* Single values as text and as JSON. */
#include <inttypes.h>
#include <math.h>

#include "base/calendar.h"
#include "format/value.h"

static void print_date(bergy_buffer *out, int64_t days)
{
    bergy_date date = bergy_date_from_days(days);
    /* ISO 8601 gives a sign to a year that four digits cannot hold. */
    if (date.year < 0 || date.year > 9999)
        bergy_buffer_printf(out, "%+05d", date.year);
    else
        bergy_buffer_printf(out, "%04d", date.year);
    bergy_buffer_printf(out, "-%02d-%02d", date.month, date.day);
}

static int64_t ticks_per_second(int digits)
{
    return digits == 9 ? 1000 * BERGY_US_PER_SECOND : BERGY_US_PER_SECOND;
}

static void print_time(bergy_buffer *out, int64_t ticks, int digits)
{
    int64_t seconds = ticks / ticks_per_second(digits);
    bergy_buffer_printf(out, "%02" PRId64 ":%02d:%02d.%0*" PRId64, seconds / 3600,
                        (int)(seconds / 60 % 60), (int)(seconds % 60), digits,
                        ticks % ticks_per_second(digits));
}

static void print_timestamp(bergy_buffer *out, int64_t ticks, int digits, const char *zone)
{
    int64_t ticks_per_day = ticks_per_second(digits) * 86400;
    print_date(out, bergy_floor_divide(ticks, ticks_per_day));
    bergy_buffer_put(out, 'T');
    print_time(out, bergy_floor_remainder(ticks, ticks_per_day), digits);
    bergy_buffer_print(out, zone);
}

void bergy_value_print(bergy_buffer *out, const bergy_type *type, const bergy_value *value)
{
    switch (value->is_null ? BERGY_TYPE_UNKNOWN : type->kind) {
    case BERGY_TYPE_UNKNOWN:
        bergy_buffer_print(out, "null");
        break;
    case BERGY_TYPE_BOOLEAN:
        bergy_buffer_print(out, value->integer ? "true" : "false");
        break;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_LONG:
        bergy_number_print_int(out, value->integer);
        break;
    case BERGY_TYPE_FLOAT:
        bergy_number_print_float(out, (float)value->real);
        break;
    case BERGY_TYPE_DOUBLE:
        bergy_number_print_double(out, value->real);
        break;
    case BERGY_TYPE_DECIMAL:
        bergy_number_print_decimal(out, value->unscaled, type->scale);
        break;
    case BERGY_TYPE_DATE:
        print_date(out, value->integer);
        break;
    case BERGY_TYPE_TIME:
        print_time(out, value->integer, 6);
        break;
    case BERGY_TYPE_TIMESTAMP:
        print_timestamp(out, value->integer, 6, "");
        break;
    case BERGY_TYPE_TIMESTAMPTZ:
        print_timestamp(out, value->integer, 6, "+00:00");
        break;
    case BERGY_TYPE_TIMESTAMP_NS:
        print_timestamp(out, value->integer, 9, "");
        break;
    case BERGY_TYPE_TIMESTAMPTZ_NS:
        print_timestamp(out, value->integer, 9, "+00:00");
        break;
    case BERGY_TYPE_STRING:
        bergy_buffer_append(out, value->bytes.data, value->bytes.size);
        break;
    case BERGY_TYPE_UUID:
        bergy_buffer_print_uuid(out, value->bytes.data);
        break;
    default:
        bergy_buffer_print_hex(out, value->bytes);
        break;
    }
}

bergy_json *bergy_value_to_json(bergy_arena *arena, const bergy_type *type,
                                const bergy_value *value)
{
    if (value->is_null)
        return bergy_json_null();
    if (type->kind == BERGY_TYPE_BOOLEAN)
        return bergy_json_bool(value->integer != 0);
    if (type->kind == BERGY_TYPE_INT || type->kind == BERGY_TYPE_LONG)
        return bergy_json_int(arena, value->integer);
    /* JSON has no number for NaN and the infinities, so those become strings. */
    bool is_real = type->kind == BERGY_TYPE_FLOAT || type->kind == BERGY_TYPE_DOUBLE;
    if (is_real && isfinite(value->real))
        return bergy_json_real(arena, value->real);

    bergy_buffer text = {.arena = arena};
    bergy_value_print(&text, type, value);
    return bergy_json_bytes(arena, bergy_buffer_bytes(&text));
}
