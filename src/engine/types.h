/* Iceberg's types as DuckDB's, and back. */
#ifndef BERGY_ENGINE_TYPES_H
#define BERGY_ENGINE_TYPES_H

#include "format/type.h"

/** A column of a query. */
typedef struct bergy_column {
    const char *name;
    /*
     * The narrowest Iceberg type for its values, with every field optional but map keys, and
     * every id 0. A bare NULL is unknown. NULL if there is none, as for INTERVAL.
     */
    const bergy_type *type;
    const char *sql_type; /* As DuckDB spells it. */
    bool is_number;
} bergy_column;

typedef BERGY_VECTOR(bergy_column) bergy_columns;

/** A column of an Iceberg type. It borrows `name` and `type`. */
bergy_column bergy_column_of(bergy_arena *arena, const char *name, const bergy_type *type);

/** The columns as a struct, with every id 0. BERGY_UNSUPPORTED names one that has no type. */
bergy_status bergy_columns_to_struct(const bergy_type **out, bergy_arena *arena,
                                     const bergy_columns *columns, bergy_error *err);

/** The DuckDB type that queries see for an Iceberg type: `STRUCT("a" BIGINT)[]`. */
void bergy_type_print_sql(bergy_buffer *out, const bergy_type *type);
const char *bergy_type_sql(bergy_arena *arena, const bergy_type *type);

/**
 * What queries call a struct's field. DuckDB ignores case, so a name that repeats an earlier one
 * in another case gains a suffix: `k`, `K_1`.
 */
const char *bergy_type_sql_field_name(bergy_arena *arena, const bergy_type *type, size_t index);

#endif
