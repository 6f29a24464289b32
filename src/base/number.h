/* Numbers as text, the same in every locale. */
#ifndef BERGY_BASE_NUMBER_H
#define BERGY_BASE_NUMBER_H

#include "base/buffer.h"

__extension__ typedef __int128 bergy_int128;
__extension__ typedef unsigned __int128 bergy_uint128;

void bergy_number_print_int(bergy_buffer *out, int64_t value);

/** With all `scale` fraction digits: 300 at scale 2 is "3.00". `scale` is at most 38. */
void bergy_number_print_decimal(bergy_buffer *out, bergy_int128 unscaled, int scale);

/**
 * The fewest digits that read back as the same value, always with a point or an exponent; or
 * "NaN", "Infinity" or "-Infinity".
 */
void bergy_number_print_double(bergy_buffer *out, double value);
void bergy_number_print_float(bergy_buffer *out, float value);

/** True if all of `text` is a number, as strtod() reads it in the C locale. */
bool bergy_number_parse_double(double *out, const char *text);
bool bergy_number_parse_float(float *out, const char *text);

#endif
