/* Numbers as people write them: "1,234.5", "1 234,5", "(12)", "1.2E+3". */
#ifndef BERGY_SQL_LOAD_NUMERAL_H
#define BERGY_SQL_LOAD_NUMERAL_H

#include <endian.h>
#include <string.h>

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

typedef struct bergy_numeral_size {
    int whole_digits;
    int scale;
    bool has_point;
} bergy_numeral_size;

/** The end of the digits that start at `at`, up to `end`. It reads up to 8 bytes past that. */
static inline const uint8_t *bergy_numeral_skip_digits(const uint8_t *at, const uint8_t *end)
{
    const uint64_t ones = 0x0101010101010101U;

    for (uint64_t word; at < end; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        /* Digits become 0 to 9. Only they keep their top bit clear, and they carry nothing. */
        word = le64toh(word) ^ '0' * ones;
        uint64_t others = (word | (word + (0x80 - 10) * ones)) & 0x80 * ones;
        if (others) {
            at += __builtin_ctzll(others) / 8;
            break;
        }
    }
    return at < end ? at : end;
}

/**
 * A quick reading of a cell that is like 0, -12 or 0.50, and so has no traits but those of its
 * point. False for any other spelling. `text` is not empty, and 8 more bytes may be read.
 */
static inline bool bergy_numeral_measure_plain(bergy_numeral_size *out, bergy_bytes text)
{
    const uint8_t *end = text.data + text.size;
    const uint8_t *first = text.data + (*text.data == '-');
    const uint8_t *point = bergy_numeral_skip_digits(first, end);

    if (point == first || text.size >= BERGY_NUMERAL_DIGITS_MAX ||
        (point - first > 1 && *first == '0'))
        return false;
    *out = (bergy_numeral_size){(int)(point - first) - (*first == '0'), 0, point < end};
    if (point == end)
        return true;
    if (*point != '.' || point + 1 == end || bergy_numeral_skip_digits(point + 1, end) != end)
        return false;
    while (end[-1] == '0')
        end--;
    out->scale = (int)(end - point - 1);
    return true;
}

#endif
