/* A transform's results, for people to read. */
#include <inttypes.h>

#include "base/calendar.h"
#include "format/transform.h"

enum {
    EPOCH_YEAR = 1970
};

static void print_day(bergy_buffer *out, int64_t days)
{
    bergy_value_print(out, bergy_type_of(BERGY_TYPE_DATE), &(bergy_value){.integer = days});
}

void bergy_transform_print_value(bergy_buffer *out, bergy_transform transform,
                                 const bergy_type *result, const bergy_value *value)
{
    switch (value->is_null ? BERGY_TRANSFORM_VOID : transform.kind) {
    case BERGY_TRANSFORM_YEAR:
        bergy_buffer_printf(out, "%04" PRId64, EPOCH_YEAR + value->integer);
        break;
    case BERGY_TRANSFORM_MONTH:
        bergy_buffer_printf(out, "%04" PRId64 "-%02" PRId64,
                            EPOCH_YEAR + bergy_floor_divide(value->integer, 12),
                            1 + bergy_floor_remainder(value->integer, 12));
        break;
    case BERGY_TRANSFORM_DAY:
        print_day(out, value->integer);
        break;
    case BERGY_TRANSFORM_HOUR:
        print_day(out, bergy_floor_divide(value->integer, 24));
        bergy_buffer_printf(out, "-%02" PRId64, bergy_floor_remainder(value->integer, 24));
        break;
    default:
        bergy_value_print(out, result, value);
    }
}
