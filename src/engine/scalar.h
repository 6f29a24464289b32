/* Single values in DuckDB's memory layout, as vectors and variants both hold them. */
#ifndef BERGY_ENGINE_SCALAR_H
#define BERGY_ENGINE_SCALAR_H

#include "engine/native.h"

/** The size of a value; 0 if it varies. */
size_t bergy_scalar_size(duckdb_type id);

/** The integers that hold a decimal. */
duckdb_type bergy_scalar_decimal_storage(int precision);

/** Any integer, date or time, given its `storage` type. */
bergy_int128 bergy_scalar_integer(duckdb_type storage, bergy_bytes bytes);

/**
 * As an Iceberg value of the type that goes to `*iceberg`. It borrows `bytes`, or `uuid`.
 * False if Iceberg has no such type.
 */
bool bergy_scalar_value(bergy_value *out, bergy_type *iceberg, uint8_t uuid[16],
                        const bergy_native_type *type, bergy_bytes bytes);

#endif
