/* Building a partition spec, or evolving a table's. Files already written keep their own spec. */
#ifndef BERGY_FORMAT_SPEC_UPDATE_H
#define BERGY_FORMAT_SPEC_UPDATE_H

#include "format/change.h"
#include "format/metadata.h"

typedef struct bergy_spec_update {
    bergy_arena *arena;
    const bergy_metadata *base; /* NULL for a new table. */
    const bergy_schema *schema;
    BERGY_VECTOR(bergy_partition_field) fields; /* With the edits so far. */
    int32_t last_field_id;
} bergy_spec_update;

bergy_spec_update bergy_spec_update_begin(bergy_arena *arena, const bergy_metadata *base);
/** For a table that does not exist yet. */
bergy_spec_update bergy_spec_update_begin_new(bergy_arena *arena, const bergy_schema *schema);

/**
 * Add a field at the end. From format version 2 on, one that an earlier spec had gets its old id.
 * `name` is borrowed, or NULL for the name that Iceberg would give it.
 */
bergy_status bergy_spec_update_add(bergy_spec_update *update, int32_t source_id,
                                   bergy_transform transform, const char *name, bergy_error *err);

/** The index in `update->fields` of the field of that transform, or of that name; else -1. */
ptrdiff_t bergy_spec_update_find(const bergy_spec_update *update, int32_t source_id,
                                 bergy_transform transform);
ptrdiff_t bergy_spec_update_find_named(const bergy_spec_update *update, const char *name);

/** In format version 1, where fields are known by position, it stays as a void field. */
void bergy_spec_update_drop(bergy_spec_update *update, size_t index);
bergy_status bergy_spec_update_rename(bergy_spec_update *update, size_t index, const char *name,
                                      bergy_error *err);
/** Have exactly the fields of `wanted`. Those that stay keep their ids and their names. */
bergy_status bergy_spec_update_assign(bergy_spec_update *update, const bergy_spec_update *wanted,
                                      bergy_error *err);

/** The spec so far. It borrows from the update until the next edit. */
const bergy_spec *bergy_spec_update_spec(const bergy_spec_update *update);
/** Add the new spec to `change` and make it the default. Adds nothing if it is as it was. */
void bergy_spec_update_finish(bergy_change *change, const bergy_spec_update *update);

/** The name that a new table's field gets by default, such as "id_bucket". */
const char *bergy_partition_default_name(bergy_arena *arena, const char *column,
                                         bergy_transform transform);

#endif
