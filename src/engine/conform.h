/*
 * SQL that makes a query's values fit a table's columns.
 *
 * A value that does not fit fails the query, with a message that names its column. Struct fields
 * pair by name, or by position if they have none.
 */
#ifndef BERGY_ENGINE_CONFORM_H
#define BERGY_ENGINE_CONFORM_H

#include "engine/native.h"

/** `value` is SQL of type `from`, and may be evaluated several times. Nulls pass. */
bergy_status bergy_conform_cast(const char **out, bergy_arena *arena, const char *value,
                                const bergy_native_type *from, const bergy_field *column,
                                bergy_error *err);

/** The type that a cast gives, but JSON for a variant. */
const bergy_native_type *bergy_conform_native_type(bergy_arena *arena, const bergy_type *type);
/** Whether they are cast alike. Their own names do not count. */
bool bergy_conform_same_type(const bergy_native_type *a, const bergy_native_type *b);

/** The field's write default, or else null. */
bergy_status bergy_conform_default(const char **out, bergy_arena *arena, const bergy_field *field,
                                   bergy_error *err);

/**
 * Append clauses " WHEN ... THEN error(...)" that catch, at any depth of a value that was cast,
 * what its type allows in DuckDB but not in a data file: a null that is required, an infinite date.
 */
void bergy_conform_checks(bergy_buffer *out, const char *value, const bergy_field *column);

/** Whether DuckDB can write this primitive type as the specification demands. */
bool bergy_conform_is_writable(const bergy_type *type);

#endif
