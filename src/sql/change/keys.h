/* A filter as the list of keys that it selects, for an equality delete. */
#ifndef BERGY_SQL_CHANGE_KEYS_H
#define BERGY_SQL_CHANGE_KEYS_H

#include "engine/values.h"
#include "format/expression.h"

enum {
    BERGY_KEY_COLUMNS_MAX = 63,
    BERGY_KEY_ROWS_MAX = 100 * 1000,
};

/** NULL unless the bound filter is true for just the rows whose columns equal one of a list. */
const bergy_values *bergy_keys_of_filter(bergy_arena *arena, const bergy_expression *filter,
                                         const bergy_schema *schema);

#endif
