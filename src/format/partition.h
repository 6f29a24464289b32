/* Partition specs. */
#ifndef BERGY_FORMAT_PARTITION_H
#define BERGY_FORMAT_PARTITION_H

#include "format/schema.h"
#include "format/transform.h"

enum {
    BERGY_PARTITION_FIELD_ID_START = 1000
};

typedef struct bergy_partition_field {
    int32_t source_id;
    int32_t field_id;
    const char *name;
    bergy_transform transform;
    const bergy_json *source; /* What it was parsed from, or NULL. Unknown members are kept. */
} bergy_partition_field;

typedef struct bergy_spec {
    int32_t id;
    const bergy_partition_field *fields;
    size_t field_count;
    const bergy_json *source;
} bergy_spec;

/** Takes a spec, or v1's bare array of fields. The result borrows from `json`. */
bergy_status bergy_spec_from_json(const bergy_spec **out, bergy_arena *arena,
                                  const bergy_json *json, bergy_error *err);
bergy_json *bergy_spec_to_json(bergy_arena *arena, const bergy_spec *spec);

/** Whether rows of `schema` can be partitioned so. */
bergy_status bergy_spec_validate(const bergy_spec *spec, const bergy_schema *schema,
                                 bergy_error *err);
/** Whether they differ in nothing but the spec's id. */
bool bergy_spec_same(const bergy_spec *a, const bergy_spec *b);
/** True if it has no field but void ones. */
bool bergy_spec_is_unpartitioned(const bergy_spec *spec);

#endif
