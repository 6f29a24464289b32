/* Types and values from their spellings. */
#ifndef BERGY_TESTS_SUPPORT_VALUES_H
#define BERGY_TESTS_SUPPORT_VALUES_H

#include "format/value.h"
#include "support/testing.h"

/** A primitive type, such as "decimal(9, 2)". */
const bergy_type *test_primitive(const char *name);
bergy_value test_value(const bergy_type *type, const char *text);
const char *test_value_text(const bergy_type *type, bergy_value value);

#endif
