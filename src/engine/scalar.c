#include "engine/scalar.h"

#include <string.h>

size_t bergy_scalar_size(duckdb_type id)
{
    switch (id) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_UTINYINT:
        return 1;
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_USMALLINT:
        return 2;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DATE:
        return 4;
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_UUID:
    case DUCKDB_TYPE_INTERVAL:
        return 16;
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
    case DUCKDB_TYPE_BIT:
    case DUCKDB_TYPE_BIGNUM:
    case DUCKDB_TYPE_GEOMETRY:
        return 0;
    default:
        return 8;
    }
}

duckdb_type bergy_scalar_decimal_storage(int precision)
{
    if (precision <= 4)
        return DUCKDB_TYPE_SMALLINT;
    if (precision <= 9)
        return DUCKDB_TYPE_INTEGER;
    return precision <= 18 ? DUCKDB_TYPE_BIGINT : DUCKDB_TYPE_HUGEINT;
}

/* DuckDB runs on little-endian machines only, so a narrow integer is the start of a wide one. */
bergy_int128 bergy_scalar_integer(duckdb_type storage, bergy_bytes bytes)
{
    bool is_unsigned = storage >= DUCKDB_TYPE_UTINYINT && storage <= DUCKDB_TYPE_UBIGINT;
    bergy_int128 value = !is_unsigned && bytes.data[bytes.size - 1] & 0x80 ? -1 : 0;
    memcpy(&value, bytes.data, bytes.size);
    return value;
}

/* DuckDB flips the top bit, so that a signed comparison gives the order of the bytes. */
static bergy_bytes read_uuid(uint8_t uuid[16], bergy_bytes bytes)
{
    for (size_t i = 0; i < 16; i++)
        uuid[i] = bytes.data[15 - i];
    uuid[0] ^= 0x80;
    return (bergy_bytes){uuid, 16};
}

static int64_t to_micros(int64_t count, int64_t unit_us)
{
    int64_t micros;
    if (__builtin_mul_overflow(count, unit_us, &micros))
        return count < 0 ? -INT64_MAX : INT64_MAX;
    return micros;
}

/* The kinds whose values are 64-bit integers; unknown for the rest. */
static bergy_type_kind integer_kind(duckdb_type id)
{
    switch (id) {
    case DUCKDB_TYPE_BOOLEAN:
        return BERGY_TYPE_BOOLEAN;
    case DUCKDB_TYPE_DATE:
        return BERGY_TYPE_DATE;
    case DUCKDB_TYPE_TIME:
        return BERGY_TYPE_TIME;
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
        return BERGY_TYPE_TIMESTAMP;
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        return BERGY_TYPE_TIMESTAMPTZ;
    case DUCKDB_TYPE_TIMESTAMP_NS:
        return BERGY_TYPE_TIMESTAMP_NS;
    case DUCKDB_TYPE_TIMESTAMP_TZ_NS:
        return BERGY_TYPE_TIMESTAMPTZ_NS;
    default:
        return id >= DUCKDB_TYPE_TINYINT && id <= DUCKDB_TYPE_UINTEGER ? BERGY_TYPE_LONG
                                                                       : BERGY_TYPE_UNKNOWN;
    }
}

bool bergy_scalar_value(bergy_value *out, bergy_type *iceberg, uint8_t uuid[16],
                        const bergy_native_type *type, bergy_bytes bytes)
{
    *out = (bergy_value){.bytes = bytes};
    *iceberg = (bergy_type){.kind = integer_kind(type->id), .precision = 38, .scale = type->scale};
    float narrow;
    switch (type->id) {
    case DUCKDB_TYPE_FLOAT:
        iceberg->kind = BERGY_TYPE_FLOAT;
        memcpy(&narrow, bytes.data, sizeof narrow);
        out->real = narrow;
        return true;
    case DUCKDB_TYPE_DOUBLE:
        iceberg->kind = BERGY_TYPE_DOUBLE;
        memcpy(&out->real, bytes.data, sizeof out->real);
        return true;
    case DUCKDB_TYPE_DECIMAL:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT:
        iceberg->kind = BERGY_TYPE_DECIMAL;
        out->unscaled = bergy_scalar_integer(type->storage, bytes);
        return true;
    case DUCKDB_TYPE_ENUM:
        iceberg->kind = BERGY_TYPE_STRING;
        out->bytes = bergy_bytes_of(type->labels.items[bergy_scalar_integer(type->storage, bytes)]);
        return true;
    case DUCKDB_TYPE_VARCHAR:
        iceberg->kind = BERGY_TYPE_STRING;
        return true;
    case DUCKDB_TYPE_BLOB:
    case DUCKDB_TYPE_GEOMETRY:
        iceberg->kind = BERGY_TYPE_BINARY;
        return true;
    case DUCKDB_TYPE_UUID:
        iceberg->kind = BERGY_TYPE_UUID;
        out->bytes = read_uuid(uuid, bytes);
        return true;
    default:
        break;
    }
    if (iceberg->kind == BERGY_TYPE_UNKNOWN)
        return false;
    out->integer = (int64_t)bergy_scalar_integer(type->id, bytes);
    if (type->id == DUCKDB_TYPE_TIMESTAMP_S || type->id == DUCKDB_TYPE_TIMESTAMP_MS)
        out->integer =
            to_micros(out->integer, type->id == DUCKDB_TYPE_TIMESTAMP_S ? 1000000 : 1000);
    return true;
}
