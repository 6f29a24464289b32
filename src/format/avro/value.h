/* Iceberg's primitive values in Avro. */
#ifndef BERGY_FORMAT_AVRO_VALUE_H
#define BERGY_FORMAT_AVRO_VALUE_H

#include "format/avro/binary.h"
#include "format/value.h"

/** The JSON of the Avro type, or NULL for unknown. `id` makes a fixed type's name unique. */
const char *bergy_avro_value_schema(bergy_arena *arena, const bergy_type *type, int32_t id);

/** `value` is not null. False if it does not fit the type. */
bool bergy_avro_write_value(bergy_buffer *out, const bergy_type *type, const bergy_value *value);

/** How values that were written as one type are read as another. */
typedef struct bergy_avro_conversion {
    const bergy_avro_type *written;
    const bergy_type *type;
    bool is_possible;
    int64_t factor;   /* From the written unit of time to the type's. */
    uint8_t uuid[16]; /* Holds the last one that was written as text. */
} bergy_avro_conversion;

bergy_avro_conversion bergy_avro_conversion_of(const bergy_avro_type *written,
                                               const bergy_type *type);

/** False if it is no value of the type. The result borrows from the cursor or the conversion. */
bool bergy_avro_read_value(bergy_value *out, bergy_avro_cursor *in,
                           bergy_avro_conversion *conversion);

#endif
