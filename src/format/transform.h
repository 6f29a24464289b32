/* Partition transforms. */
#ifndef BERGY_FORMAT_TRANSFORM_H
#define BERGY_FORMAT_TRANSFORM_H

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

bool bergy_transform_accepts(bergy_transform transform, const bergy_type *source);
const bergy_type *bergy_transform_result_type(bergy_transform transform, const bergy_type *source);

/** The transform must accept `source`. The result may borrow from `value`. */
bergy_value bergy_transform_apply(bergy_transform transform, const bergy_type *source,
                                  const bergy_value *value);

#endif
