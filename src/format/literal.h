/* A filter's literal as a value of the column that it is compared with. */
#ifndef BERGY_FORMAT_LITERAL_H
#define BERGY_FORMAT_LITERAL_H

#include "format/expression.h"

/**
 * BERGY_INVALID unless the result compares with every value of `type` as the literal does. It may
 * lie outside the type: a long for an int, a double for a float, a decimal of too many digits.
 */
bergy_status bergy_literal_convert(bergy_value *out, bergy_arena *arena,
                                   const bergy_literal *literal, const bergy_type *type,
                                   bergy_error *err);

/** Whether such a result lies inside the type. */
bool bergy_literal_fits(const bergy_value *value, const bergy_type *type);

#endif
