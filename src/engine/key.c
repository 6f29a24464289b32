#include "engine/key.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "engine/native.h"
#include "engine/quote.h"
#include "format/predicate.h"

/* Both take a value, its type's kind, a transform's kind and its parameter. */
#define KEY_FUNCTION "bergy_key"
#define DECIMAL_KEY_FUNCTION "bergy_decimal_key"

static bool is_bytes(const bergy_type *type)
{
    return type->kind >= BERGY_TYPE_STRING && type->kind <= BERGY_TYPE_BINARY;
}

static duckdb_type stored_type(duckdb_vector vector)
{
    duckdb_logical_type type = duckdb_vector_get_column_type(vector);
    duckdb_type id = duckdb_get_type_id(type);
    if (id == DUCKDB_TYPE_DECIMAL)
        id = duckdb_decimal_internal_type(type);
    duckdb_destroy_logical_type(&type);
    return id;
}

static bergy_value load(void *data, idx_t row, duckdb_type stored, const bergy_type *type)
{
    int64_t integer;
    switch (stored) {
    case DUCKDB_TYPE_FLOAT:
        return (bergy_value){.real = ((float *)data)[row]};
    case DUCKDB_TYPE_DOUBLE:
        return (bergy_value){.real = ((double *)data)[row]};
    case DUCKDB_TYPE_BLOB: {
        duckdb_string_t *text = (duckdb_string_t *)data + row;
        return (bergy_value){
            .bytes = {(const uint8_t *)duckdb_string_t_data(text), duckdb_string_t_length(*text)}};
    }
    case DUCKDB_TYPE_HUGEINT: {
        duckdb_hugeint wide = ((duckdb_hugeint *)data)[row];
        return (bergy_value){.unscaled =
                                 (bergy_int128)((bergy_uint128)wide.upper << 64 | wide.lower)};
    }
    case DUCKDB_TYPE_BOOLEAN:
        integer = ((bool *)data)[row];
        break;
    case DUCKDB_TYPE_SMALLINT:
        integer = ((int16_t *)data)[row];
        break;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
        integer = ((int32_t *)data)[row];
        break;
    default:
        integer = ((int64_t *)data)[row];
    }
    return type->kind == BERGY_TYPE_DECIMAL ? (bergy_value){.unscaled = integer}
                                            : (bergy_value){.integer = integer};
}

static void store(void *data, idx_t row, const bergy_type *result, const bergy_value *value)
{
    if (result->kind == BERGY_TYPE_DECIMAL) {
        ((duckdb_hugeint *)data)[row] =
            (duckdb_hugeint){(uint64_t)value->unscaled, (int64_t)(value->unscaled >> 64)};
    } else if (bergy_type_is_real(result)) {
        /* As bits, since DuckDB would put -0 and 0 in one partition. */
        double real = isnan(value->real) ? NAN : value->real;
        memcpy((int64_t *)data + row, &real, sizeof real);
    } else {
        ((int64_t *)data)[row] = value->integer;
    }
}

static int32_t constant(duckdb_data_chunk input, idx_t column)
{
    return *(int32_t *)duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, column));
}

/* The text of a query could call these functions too, with anything. */
static bool is_sound(duckdb_type stored, const bergy_type *type, bergy_transform transform)
{
    if (type->kind <= BERGY_TYPE_UNKNOWN || type->kind > BERGY_TYPE_BINARY ||
        transform.kind >= BERGY_TRANSFORM_VOID || transform.parameter < 1 ||
        !bergy_transform_accepts(transform, type))
        return false;
    if (is_bytes(type))
        return stored == DUCKDB_TYPE_BLOB && transform.kind == BERGY_TRANSFORM_BUCKET;
    if (type->kind == BERGY_TYPE_DECIMAL)
        return stored == DUCKDB_TYPE_SMALLINT || stored == DUCKDB_TYPE_INTEGER ||
               stored == DUCKDB_TYPE_BIGINT || stored == DUCKDB_TYPE_HUGEINT;
    duckdb_logical_type native = bergy_type_to_native(type);
    bool same = duckdb_get_type_id(native) == stored;
    duckdb_destroy_logical_type(&native);
    return same;
}

static void compute(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    idx_t count = duckdb_data_chunk_get_size(input);
    if (count == 0)
        return;
    duckdb_vector values = duckdb_data_chunk_get_vector(input, 0);
    duckdb_type stored = stored_type(values);
    bergy_type type = {.kind = (bergy_type_kind)constant(input, 1)};
    bergy_transform transform = {(bergy_transform_kind)constant(input, 2), constant(input, 3)};
    const bergy_type *result = bergy_transform_result_type(transform, &type);
    if (!is_sound(stored, &type, transform) ||
        (result->kind == BERGY_TYPE_DECIMAL) != (stored_type(output) == DUCKDB_TYPE_HUGEINT)) {
        duckdb_scalar_function_set_error(info, "that transform does not apply to that value");
        return;
    }
    void *data = duckdb_vector_get_data(values);
    void *keys = duckdb_vector_get_data(output);
    uint64_t *validity = duckdb_vector_get_validity(values);
    if (validity)
        duckdb_vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < count; row++) {
        if (validity && !duckdb_validity_row_is_valid(validity, row)) {
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(output), row);
            continue;
        }
        bergy_value value = load(data, row, stored, &type);
        bergy_value key = bergy_transform_apply(transform, &type, &value);
        store(keys, row, result, &key);
    }
}

static void define(duckdb_scalar_function function, duckdb_type result)
{
    static const duckdb_type parameters[] = {DUCKDB_TYPE_ANY, DUCKDB_TYPE_INTEGER,
                                             DUCKDB_TYPE_INTEGER, DUCKDB_TYPE_INTEGER};
    for (size_t i = 0; i < BERGY_COUNT(parameters); i++) {
        duckdb_logical_type type = duckdb_create_logical_type(parameters[i]);
        duckdb_scalar_function_add_parameter(function, type);
        duckdb_destroy_logical_type(&type);
    }
    duckdb_logical_type type = duckdb_create_logical_type(result);
    duckdb_scalar_function_set_return_type(function, type);
    duckdb_destroy_logical_type(&type);
    duckdb_scalar_function_set_function(function, compute);
}

static void define_key(duckdb_scalar_function function)
{
    define(function, DUCKDB_TYPE_BIGINT);
}

static void define_decimal_key(duckdb_scalar_function function)
{
    define(function, DUCKDB_TYPE_HUGEINT);
}

bergy_status bergy_key_define(bergy_engine *engine, bergy_error *err)
{
    BERGY_TRY(bergy_engine_define(engine, KEY_FUNCTION, define_key, err));
    return bergy_engine_define(engine, DECIMAL_KEY_FUNCTION, define_decimal_key, err);
}

const char *bergy_key_sql(bergy_arena *arena, bergy_transform transform, const bergy_type *type,
                          const char *value)
{
    if (transform.kind == BERGY_TRANSFORM_VOID || type->kind == BERGY_TYPE_UNKNOWN)
        return NULL;
    if (is_bytes(type)) {
        bool is_text = type->kind == BERGY_TYPE_STRING;
        /* left() counts code points, as Iceberg does. */
        if (transform.kind == BERGY_TRANSFORM_TRUNCATE)
            value = bergy_quote_text(arena, is_text ? "left(%s, %d)" : "array_slice(%s, 1, %d)",
                                     value, transform.parameter);
        value = bergy_quote_text(arena, is_text ? "encode(%s)" : "CAST(%s AS BLOB)", value);
        if (transform.kind != BERGY_TRANSFORM_BUCKET)
            return value;
    }
    bool is_decimal = bergy_transform_result_type(transform, type)->kind == BERGY_TYPE_DECIMAL;
    return bergy_quote_text(
        arena, "%s(%s, %d, %d, %d)", is_decimal ? DECIMAL_KEY_FUNCTION : KEY_FUNCTION, value,
        (int)type->kind, (int)transform.kind, transform.parameter > 0 ? transform.parameter : 1);
}

const char *bergy_key_sort_sql(bergy_arena *arena, bergy_transform transform,
                               const bergy_type *type, const char *value)
{
    if (transform.kind == BERGY_TRANSFORM_IDENTITY && type->kind != BERGY_TYPE_STRING)
        return value;
    return bergy_key_sql(arena, transform, type, value);
}

/* DuckDB prints the bytes of a blob as they are, or else as \xNN. */
static bergy_bytes parse_blob(bergy_arena *arena, const char *text)
{
    uint8_t *bytes = BERGY_NEW_ARRAY(arena, uint8_t, strlen(text) + 1);
    size_t size = 0;
    while (*text) {
        if (text[0] == '\\' && text[1] == 'x' && text[2] && text[3]) {
            bytes[size++] = (uint8_t)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16);
            text += 4;
        } else {
            bytes[size++] = (uint8_t)*text++;
        }
    }
    return (bergy_bytes){bytes, size};
}

bergy_status bergy_key_parse(bergy_value *out, bergy_arena *arena, const bergy_type *result,
                             const char *text, bergy_error *err)
{
    *out = (bergy_value){.is_null = !text};
    if (!text)
        return BERGY_OK;
    if (is_bytes(result)) {
        out->bytes = parse_blob(arena, text);
        return BERGY_OK;
    }
    if (result->kind == BERGY_TYPE_DECIMAL) {
        /* Truncating a negative number can add a digit, which no manifest could then record. */
        bergy_type unscaled = {BERGY_TYPE_DECIMAL, .precision = result->precision};
        if (bergy_value_parse(out, arena, &unscaled, text, err) != BERGY_OK)
            return bergy_fail(err, BERGY_INVALID, "a value is truncated to more than %s can hold",
                              bergy_type_name(arena, result));
        return BERGY_OK;
    }
    int64_t integer;
    if (!bergy_text_to_int64(&integer, text))
        return bergy_fail(err, BERGY_CORRUPT, "DuckDB gave \"%s\" for an integer", text);
    if (bergy_type_is_real(result))
        memcpy(&out->real, &integer, sizeof integer);
    else
        out->integer = integer;
    return BERGY_OK;
}
