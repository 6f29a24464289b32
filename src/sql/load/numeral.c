#include "sql/load/numeral.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"

enum {
    DECIMAL_DIGITS = 38,
    SHORTEST_PHONE_NUMBER = 8,
    EXPONENT_MAX = 9999,
    NOT_FINITE = BERGY_NUMERAL_NAN | BERGY_NUMERAL_INFINITE,
};

typedef struct cursor {
    const uint8_t *at;
    const uint8_t *end;
} cursor;

static inline bool accept(cursor *c, const char *text)
{
    size_t size = strlen(text);

    if ((size_t)(c->end - c->at) < size || memcmp(c->at, text, size) != 0)
        return false;
    c->at += size;
    return true;
}

static bool at_digit(const cursor *c)
{
    return c->at < c->end && *c->at >= '0' && *c->at <= '9';
}

static int take_digits(bergy_numeral *out, cursor *c)
{
    cursor rest = *c;
    int count = out->digit_count;

    for (; at_digit(&rest); rest.at++) {
        out->digits[count] = (char)*rest.at;
        count += count > 0 || *rest.at != '0';
    }
    out->digit_count = count;
    count = (int)(rest.at - c->at);
    c->at = rest.at;
    return count;
}

/* A byte that stands for the separator of thousands that was taken, or 0. */
static uint8_t take_group_mark(cursor *c, uint8_t mark)
{
    if (c->at == c->end || *c->at == mark)
        return 0;
    if (*c->at == '.' || *c->at == ',')
        return *c->at++;
    if (accept(c, " ") || accept(c, "\u00A0") || accept(c, "\u202F") || accept(c, "\u2009"))
        return ' ';
    return accept(c, "'") || accept(c, "\u2019") ? '\'' : 0;
}

/* Groups have three digits; in India's 12,34,567 only the last has. */
static bool take_groups(bergy_numeral *out, cursor *c, int lead, uint8_t mark)
{
    uint8_t separator = take_group_mark(c, mark);
    int inner = 0;

    if (!separator)
        return true;
    if (lead < 1 || lead > 3 || out->digit_count != lead)
        return false;
    out->traits |= BERGY_NUMERAL_GROUPED | BERGY_NUMERAL_RESPELT;
    if (separator == '.' || separator == ',')
        out->traits |= separator == '.' ? BERGY_NUMERAL_POINT : BERGY_NUMERAL_COMMA;
    for (;;) {
        int size = take_digits(out, c);
        uint8_t next = take_group_mark(c, mark);
        if (!next)
            return size == 3;
        bool is_indian = size == 2 && separator == ',' && lead <= 2;
        if (next != separator || (size != 3 && !is_indian) || (inner && size != inner))
            return false;
        inner = size;
    }
}

static bool take_exponent(bergy_numeral *out, cursor *c)
{
    int exponent = 0;

    if (!accept(c, "e") && !accept(c, "E"))
        return true;
    bool is_negative = !accept(c, "+") && accept(c, "-");
    if (!at_digit(c))
        return false;
    for (; at_digit(c) && exponent <= EXPONENT_MAX; c->at++)
        exponent = exponent * 10 + (*c->at - '0');
    out->exponent += is_negative ? -exponent : exponent;
    out->traits |= BERGY_NUMERAL_REAL;
    return exponent <= EXPONENT_MAX;
}

static void take_sign(bergy_numeral *out, cursor *c)
{
    if (accept(c, "-")) {
        out->is_negative = true;
    } else if (accept(c, "+")) {
        out->traits |= BERGY_NUMERAL_RESPELT;
    } else if (accept(c, "\u2212")) {
        out->is_negative = true;
        out->traits |= BERGY_NUMERAL_RESPELT;
    } else if (c->end[-1] == '-' || (c->end[-1] == ')' && accept(c, "("))) {
        c->end--;
        out->is_negative = true;
        out->traits |= BERGY_NUMERAL_RESPELT | BERGY_NUMERAL_ACCOUNTING;
    }
}

static bool is_rest(const cursor *c, const char *word)
{
    size_t size = strlen(word);

    return (size_t)(c->end - c->at) == size && strncasecmp((const char *)c->at, word, size) == 0;
}

static bool parse_word(bergy_numeral *out, const cursor *c)
{
    out->traits |= BERGY_NUMERAL_REAL | BERGY_NUMERAL_RESPELT;
    if (is_rest(c, "nan"))
        out->traits |= BERGY_NUMERAL_NAN;
    else if (is_rest(c, "inf") || is_rest(c, "infinity"))
        out->traits |= BERGY_NUMERAL_INFINITE;
    return out->traits & NOT_FINITE;
}

bool bergy_numeral_parse(bergy_numeral *out, bergy_bytes text, uint8_t mark)
{
    if (text.size == 0 || text.size >= BERGY_NUMERAL_DIGITS_MAX)
        return false;
    cursor c = {text.data, text.data + text.size};

    out->traits = 0;
    out->is_negative = false;
    out->exponent = 0;
    out->digit_count = 0;
    if (!at_digit(&c) || c.end[-1] == '-')
        take_sign(out, &c);
    if (!at_digit(&c) && (c.at == c.end || *c.at != mark))
        return parse_word(out, &c);

    int lead = take_digits(out, &c);
    if ((lead > 1 && out->digit_count < lead) ||
        (*text.data == '+' && c.at == c.end && lead >= SHORTEST_PHONE_NUMBER))
        out->traits |= BERGY_NUMERAL_CODE;
    if (!take_groups(out, &c, lead, mark))
        return false;
    if (*text.data == '+' && c.at == c.end && (out->traits & BERGY_NUMERAL_GROUPED) &&
        memchr(text.data, ' ', text.size))
        out->traits |= BERGY_NUMERAL_CODE;
    if (c.at < c.end && *c.at == mark) {
        c.at++;
        out->exponent = -take_digits(out, &c);
        if (out->exponent == 0)
            return false;
        out->traits |= BERGY_NUMERAL_REAL;
        out->traits |=
            mark == '.' ? BERGY_NUMERAL_POINT : BERGY_NUMERAL_COMMA | BERGY_NUMERAL_RESPELT;
    }
    if (!take_exponent(out, &c) || c.at != c.end)
        return false;
    for (; out->digit_count > 0 && out->digits[out->digit_count - 1] == '0'; out->digit_count--)
        out->exponent++;
    if (out->digit_count == 0)
        out->exponent = 0;
    return true;
}

int bergy_numeral_whole_digits(const bergy_numeral *numeral)
{
    int count = numeral->digit_count + numeral->exponent;

    return count > 0 ? count : 0;
}

int bergy_numeral_scale(const bergy_numeral *numeral)
{
    return numeral->exponent < 0 ? -numeral->exponent : 0;
}

/* There must be at most 19 digits. */
static uint64_t digits_as_integer(const bergy_numeral *numeral)
{
    uint64_t value = 0;

    for (int i = 0; i < numeral->digit_count; i++)
        value = value * 10 + (uint64_t)(numeral->digits[i] - '0');
    return value;
}

bool bergy_numeral_fits_integer(const bergy_numeral *numeral, int bits)
{
    int whole_digits = bergy_numeral_whole_digits(numeral);

    if (numeral->exponent < 0 || whole_digits > 19 || (numeral->traits & NOT_FINITE))
        return false;
    if (whole_digits < 10)
        return true;
    uint64_t value = digits_as_integer(numeral);
    for (int i = 0; i < numeral->exponent; i++)
        value *= 10;
    return value - numeral->is_negative < (uint64_t)1 << (bits - 1);
}

/* Whether the nearest binary value, printed to as many digits, gives the same ones. */
static bool survives_rounding(const bergy_numeral *numeral, bool as_float)
{
    char text[BERGY_NUMERAL_DIGITS_MAX + 16];
    int count = numeral->digit_count;
    double value;

    (void)snprintf(text, sizeof text, "%.*se%d", count, numeral->digits, numeral->exponent);
    if (!bergy_number_parse_double(&value, text) || value > (as_float ? FLT_MAX : DBL_MAX))
        return false;
    (void)snprintf(text, sizeof text, "%.*e", count - 1, as_float ? (double)(float)value : value);
    return text[0] == numeral->digits[0] &&
           memcmp(text + 2, numeral->digits + 1, (size_t)count - 1) == 0;
}

/* The same test without printing, for the 16 or 17 digits that programs write for a double. */
static bool surely_survives_rounding(const bergy_numeral *numeral)
{
    enum {
        EXACT_POWERS = 27
    };
    long double power = 1;

    if (LDBL_MANT_DIG < 64 || numeral->digit_count > DBL_DECIMAL_DIG || numeral->exponent > 0 ||
        numeral->exponent < -EXACT_POWERS)
        return false;
    for (int i = numeral->exponent; i < 0; i++)
        power *= 10;
    long double digits = (long double)digits_as_integer(numeral);
    double nearest = (double)(digits / power);
    return fabsl(nearest * power - digits) < 0.48L;
}

bool bergy_numeral_fits_double(const bergy_numeral *numeral)
{
    if (numeral->digit_count <= DBL_DIG && numeral->exponent > DBL_MIN_10_EXP &&
        numeral->exponent < DBL_MAX_10_EXP - DBL_DIG)
        return true;
    return surely_survives_rounding(numeral) || survives_rounding(numeral, false);
}

bool bergy_numeral_fits_float(const bergy_numeral *numeral)
{
    if (numeral->digit_count <= FLT_DIG && numeral->exponent > FLT_MIN_10_EXP &&
        numeral->exponent < FLT_MAX_10_EXP - FLT_DIG)
        return true;
    return survives_rounding(numeral, true);
}

static void print_zeros(bergy_buffer *out, int count)
{
    for (int i = 0; i < count; i++)
        bergy_buffer_put(out, '0');
}

void bergy_numeral_print(bergy_buffer *out, const bergy_numeral *numeral)
{
    int count = numeral->digit_count;
    int whole = bergy_numeral_whole_digits(numeral);
    int scale = bergy_numeral_scale(numeral);

    if (numeral->is_negative && !(numeral->traits & BERGY_NUMERAL_NAN))
        bergy_buffer_put(out, '-');
    if (numeral->traits & NOT_FINITE) {
        bergy_buffer_print(out, numeral->traits & BERGY_NUMERAL_NAN ? "nan" : "inf");
    } else if (whole + scale > DECIMAL_DIGITS) {
        bergy_buffer_printf(out, "%.*se%d", count, numeral->digits, numeral->exponent);
    } else if (scale == 0) {
        bergy_buffer_append(out, numeral->digits, (size_t)count);
        print_zeros(out, count == 0 ? 1 : numeral->exponent);
    } else {
        bergy_buffer_append(out, numeral->digits, (size_t)whole);
        bergy_buffer_print(out, whole == 0 ? "0." : ".");
        print_zeros(out, scale - (count - whole));
        bergy_buffer_append(out, numeral->digits + whole, (size_t)(count - whole));
    }
}
