/* Whether a Parquet column that another program wrote may be taken for a table's primitive type. */
#ifndef BERGY_FORMAT_PARQUET_FIT_H
#define BERGY_FORMAT_PARQUET_FIT_H

#include "format/parquet_schema.h"

typedef enum bergy_parquet_fit {
    BERGY_FIT_NONE,
    /* As the specification stores that type, or one that is promoted to it. */
    BERGY_FIT_EXACT,
    /* As older writers do. Its bounds compare as the type's values, once in the type's unit. */
    BERGY_FIT_LEGACY,
    /* It can be read, but its bounds say nothing. */
    BERGY_FIT_UNORDERED,
} bergy_parquet_fit;

bergy_parquet_fit bergy_parquet_fit_of(const bergy_parquet_node *node, const bergy_type *type);

/** BERGY_PARQUET_NO_UNIT unless it is a time or a timestamp. */
bergy_parquet_unit bergy_parquet_unit_of(const bergy_type *type);

#endif
