/* How to read a Parquet column as a primitive type of Iceberg's. */
#ifndef BERGY_ENGINE_SCAN_PRIMITIVE_H
#define BERGY_ENGINE_SCAN_PRIMITIVE_H

#include "format/parquet_schema.h"

typedef struct bergy_conversion {
    const char *type;  /* What to ask DuckDB for. */
    const char *value; /* What makes the table's value of that; NULL if it already is. */
} bergy_conversion;

/** Whether the column holds this type, or one that is promoted to it. DuckDB would cast any. */
bool bergy_primitive_is_held(const bergy_parquet_node *node, const bergy_type *type);

/** `input` is the expression for what DuckDB reads. */
bergy_conversion bergy_primitive_conversion(bergy_arena *arena, const bergy_parquet_node *node,
                                            const bergy_type *type, const char *input);

#endif
