/* Single values of primitive types. A value does not know its type: the caller does. */
#ifndef BERGY_FORMAT_VALUE_H
#define BERGY_FORMAT_VALUE_H

#include "base/number.h"
#include "format/type.h"

typedef struct bergy_value {
    bool is_null;
    union {
        /* Boolean, int, long; date in days; time and timestamps in their own unit. */
        int64_t integer;
        double real;           /* Float and double. */
        bergy_int128 unscaled; /* Decimal. */
        bergy_bytes bytes;     /* String, uuid, fixed, binary. Borrowed. */
    };
} bergy_value;

/** Iceberg's order: null first, -0 before 0, NaN last, bytes unsigned. */
int bergy_value_compare(const bergy_type *type, const bergy_value *a, const bergy_value *b);
bergy_value bergy_value_copy(bergy_arena *arena, const bergy_type *type, const bergy_value *value);

/** The specification's binary single-value serialization, as bounds use it. */
void bergy_value_encode(bergy_buffer *out, const bergy_type *type, const bergy_value *value);
/** Also takes what was written before a type promotion. False if the size fits neither. */
bool bergy_value_decode(bergy_value *out, const bergy_type *type, bergy_bytes bytes);

/** The fewest big-endian bytes that hold a decimal's unscaled value. They end `room`. */
bergy_bytes bergy_unscaled_encode(uint8_t room[16], bergy_int128 unscaled);

/** The specification's JSON single-value serialization, as defaults use it. */
bergy_status bergy_value_from_json(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                                   const bergy_json *json, bergy_error *err);
bergy_json *bergy_value_to_json(bergy_arena *arena, const bergy_type *type,
                                const bergy_value *value);

/** The text inside that JSON: ISO 8601, a decimal's full scale, lower-case hex; "null". */
void bergy_value_print(bergy_buffer *out, const bergy_type *type, const bergy_value *value);
bergy_status bergy_value_parse(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                               const char *text, bergy_error *err);

#endif
