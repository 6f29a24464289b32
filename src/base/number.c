#include "base/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t c_locale_handle;

static void open_c_locale(void)
{
    c_locale_handle = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* A program that embeds us may have chosen a locale with a decimal comma. */
static locale_t c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_c_locale);
    return c_locale_handle;
}

void bergy_number_print_int(bergy_buffer *out, int64_t value)
{
    char digits[24];
    size_t at = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        digits[--at] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        digits[--at] = '-';
    bergy_buffer_append(out, digits + at, sizeof digits - at);
}

void bergy_number_print_decimal(bergy_buffer *out, bergy_int128 unscaled, int scale)
{
    char digits[48];
    size_t at = sizeof digits;
    bergy_uint128 rest = unscaled < 0 ? -(bergy_uint128)unscaled : (bergy_uint128)unscaled;

    assert(scale >= 0 && scale <= 38);
    for (int place = 0; rest > 0 || place <= scale; place++) {
        if (place == scale && scale > 0)
            digits[--at] = '.';
        digits[--at] = (char)('0' + (int)(rest % 10));
        rest /= 10;
    }
    if (unscaled < 0)
        digits[--at] = '-';
    bergy_buffer_append(out, digits + at, sizeof digits - at);
}

static void print_real(bergy_buffer *out, double value, bool is_single)
{
    if (!isfinite(value)) {
        const char *infinity = value < 0 ? "-Infinity" : "Infinity";
        bergy_buffer_print(out, isnan(value) ? "NaN" : infinity);
        return;
    }
    char text[32];
    locale_t previous = uselocale(c_locale());
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    uselocale(previous);
    bergy_buffer_print(out, text);
    if (!strpbrk(text, ".e"))
        bergy_buffer_print(out, ".0");
}

void bergy_number_print_double(bergy_buffer *out, double value)
{
    print_real(out, value, false);
}

void bergy_number_print_float(bergy_buffer *out, float value)
{
    print_real(out, value, true);
}

bool bergy_number_parse_double(double *out, const char *text)
{
    char *end;
    *out = strtod_l(text, &end, c_locale());
    return end != text && *end == '\0';
}

bool bergy_number_parse_float(float *out, const char *text)
{
    char *end;
    *out = strtof_l(text, &end, c_locale());
    return end != text && *end == '\0';
}
