/* Partition transforms. */
#ifndef BERGY_FORMAT_TRANSFORM_H
#define BERGY_FORMAT_TRANSFORM_H

#include "format/schema.h"
#include "format/value.h"

typedef enum bergy_transform_kind {
    BERGY_TRANSFORM_IDENTITY,
    BERGY_TRANSFORM_BUCKET,
    BERGY_TRANSFORM_TRUNCATE,
    BERGY_TRANSFORM_YEAR,
    BERGY_TRANSFORM_MONTH,
    BERGY_TRANSFORM_DAY,
    BERGY_TRANSFORM_HOUR,
    BERGY_TRANSFORM_VOID,
    /** From a later specification: such a table can be read, but not written. */
    BERGY_TRANSFORM_UNKNOWN,
} bergy_transform_kind;

typedef struct bergy_transform {
    bergy_transform_kind kind;
    int32_t parameter;        /* The number of buckets, or the width. */
    const char *unknown_name; /* For BERGY_TRANSFORM_UNKNOWN. */
} bergy_transform;

/** From the specification's spelling, such as "bucket[16]". The result may borrow `text`. */
bergy_status bergy_transform_parse(bergy_transform *out, const char *text, bergy_error *err);
const char *bergy_transform_name(bergy_arena *arena, bergy_transform transform);
bool bergy_transform_equal(bergy_transform a, bergy_transform b);

/**
 * Read the members that partition fields and sort fields share. A transform of several columns is
 * an unknown one, and `*source_id` is then the first of them.
 */
bergy_status bergy_transform_from_field(bergy_transform *out, int32_t *source_id,
                                        const bergy_json *field, bergy_error *err);
void bergy_transform_to_field(bergy_json *field, bergy_arena *arena, bergy_transform transform,
                              int32_t source_id);

/** Whether `schema` has that column, outside any list or map, and the transform accepts it. */
bergy_status bergy_transform_validate(bergy_transform transform, const bergy_schema *schema,
                                      int32_t source_id, bergy_error *err);
bool bergy_transform_accepts(bergy_transform transform, const bergy_type *source);
const bergy_type *bergy_transform_result_type(bergy_transform transform, const bergy_type *source);

/** The transform must accept `source`. The result may borrow from `value`. */
bergy_value bergy_transform_apply(bergy_transform transform, const bergy_type *source,
                                  const bergy_value *value);

/** A transform's result, of type `result`, for people: a month is "2026-01", not 672. */
void bergy_transform_print_value(bergy_buffer *out, bergy_transform transform,
                                 const bergy_type *result, const bergy_value *value);

/** The specification's 32-bit hash of a value that the bucket transform accepts. */
int32_t bergy_value_hash(const bergy_type *type, const bergy_value *value);

#endif
