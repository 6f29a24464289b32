/* The columns that a MERGE's ON condition equates. */
#ifndef BERGY_SQL_CHANGE_MERGE_KEYS_H
#define BERGY_SQL_CHANGE_MERGE_KEYS_H

#include "sql/change/merge_source.h"

/** Two rows match only if they have the same value here. No rounding comes between the types. */
typedef struct bergy_merge_key {
    const bergy_field *field;   /* The target's. */
    const bergy_column *column; /* The source's. */
    bool matches_null;
} bergy_merge_key;

typedef BERGY_VECTOR(bergy_merge_key) bergy_merge_keys;

/** It may miss some, which costs only time. The source must have an alias. */
bergy_status bergy_merge_keys_find(bergy_merge_keys *out, const bergy_row_change *change,
                                   const bergy_merge_source *source, bergy_span on,
                                   bergy_error *err);

/** The target's column that a query means by `name`, or NULL. */
const bergy_field *bergy_merge_target_column(const bergy_row_change *change, const char *name);

#endif
