/* Numbers as people write them: "1,234.5", "1 234,5", "(12)", "1.2E+3". */
#ifndef BERGY_SQL_LOAD_NUMERAL_H
#define BERGY_SQL_LOAD_NUMERAL_H

#include "base/buffer.h"

enum {
    BERGY_NUMERAL_DIGITS_MAX = 80
};

/** What is remarkable in the spelling of a number. */
enum {
    BERGY_NUMERAL_POINT = 1 << 0,
    BERGY_NUMERAL_COMMA = 1 << 1,
    BERGY_NUMERAL_GROUPED = 1 << 2,
    BERGY_NUMERAL_REAL = 1 << 3,       /* With a decimal mark or an exponent, or not finite. */
    BERGY_NUMERAL_CODE = 1 << 4,       /* As a number it would lose something: 007, +4930123456. */
    BERGY_NUMERAL_ACCOUNTING = 1 << 5, /* (12) or 12-. */
    BERGY_NUMERAL_RESPELT = 1 << 6,    /* Not as SQL would write it. */
    BERGY_NUMERAL_NAN = 1 << 7,
    BERGY_NUMERAL_INFINITE = 1 << 8,
};

/** The value is `digits` times ten to the power of `exponent`. */
typedef struct bergy_numeral {
    unsigned traits;
    bool is_negative;
    int exponent;
    int digit_count; /* No zero leads or trails. */
    char digits[BERGY_NUMERAL_DIGITS_MAX];
} bergy_numeral;

/** `mark` is the decimal mark, '.' or ','. The other one may separate thousands. */
bool bergy_numeral_parse(bergy_numeral *out, bergy_bytes text, uint8_t mark);

/** How many digits it needs before the decimal mark, and after. */
int bergy_numeral_whole_digits(const bergy_numeral *numeral);
int bergy_numeral_scale(const bergy_numeral *numeral);

/** Whether a signed integer of 32 or 64 bits holds it. */
bool bergy_numeral_fits_integer(const bergy_numeral *numeral, int bits);
/** Whether a double, or a float, gives back every digit that was written. */
bool bergy_numeral_fits_double(const bergy_numeral *numeral);
bool bergy_numeral_fits_float(const bergy_numeral *numeral);

/** As SQL reads it: with an exponent only if no decimal type could hold it. */
void bergy_numeral_print(bergy_buffer *out, const bergy_numeral *numeral);

#endif
