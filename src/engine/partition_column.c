#include "engine/partition_column.h"

#include <stdlib.h>

#include "table/manifests.h"

typedef struct merged_field {
    bergy_field field;
    int32_t naming_spec_id;
    bool is_void; /* In every spec so far. That is how v1 drops a field. */
} merged_field;

static bergy_status merge(merged_field *merged, const merged_field *next, bergy_error *err)
{
    if (next->naming_spec_id > merged->naming_spec_id) {
        merged->field.name = next->field.name;
        merged->naming_spec_id = next->naming_spec_id;
    }
    if (next->is_void)
        return BERGY_OK;
    if (!merged->is_void && !bergy_type_equal(merged->field.type, next->field.type))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "partition field %d has different types in different specs",
                          next->field.id);
    merged->field.type = next->field.type;
    merged->is_void = false;
    return BERGY_OK;
}

static bergy_status merge_spec(bergy_map *by_id, const bergy_metadata *metadata,
                               const bergy_spec *spec, bergy_error *err)
{
    const bergy_type *type = bergy_partition_type_of(by_id->arena, metadata, spec);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        if (!bergy_schema_field(metadata->schema, field->source_id))
            continue;
        merged_field next = {type->fields[i], spec->id,
                             field->transform.kind == BERGY_TRANSFORM_VOID};
        merged_field *merged = bergy_map_get(by_id, BERGY_KEY(field->field_id));
        if (merged)
            BERGY_TRY(merge(merged, &next, err));
        else
            bergy_map_put(by_id, BERGY_KEY(field->field_id),
                          bergy_arena_copy(by_id->arena, &next, sizeof next));
    }
    return BERGY_OK;
}

static int compare_ids(const void *a, const void *b)
{
    int32_t left = ((const bergy_field *)a)->id;
    int32_t right = ((const bergy_field *)b)->id;
    return (left > right) - (left < right);
}

bergy_status bergy_partition_column(bergy_field *out, bergy_arena *arena,
                                    const bergy_metadata *metadata, bergy_error *err)
{
    bergy_map by_id = {.arena = arena};
    for (size_t i = 0; i < metadata->spec_count; i++)
        BERGY_TRY(merge_spec(&by_id, metadata, metadata->specs[i], err));

    size_t count = by_id.entries.count;
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = ((const merged_field *)by_id.entries.items[i].value)->field;
    qsort(fields, count, sizeof *fields, compare_ids);
    *out = (bergy_field){.name = "partition",
                         .type = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, count)};
    return BERGY_OK;
}

static const bergy_value *value_of(const bergy_data_file *file, const bergy_spec *spec, int32_t id)
{
    for (size_t i = 0; spec && i < spec->field_count && i < file->partition_count; i++)
        if (spec->fields[i].field_id == id &&
            spec->fields[i].transform.kind != BERGY_TRANSFORM_VOID)
            return &file->partition[i];
    return NULL;
}

bergy_cell bergy_partition_cell(bergy_arena *arena, const bergy_metadata *metadata,
                                const bergy_type *type, const bergy_data_file *file)
{
    const bergy_spec *spec = bergy_metadata_spec(metadata, file->spec_id);
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_value *value = value_of(file, spec, type->fields[i].id);
        items[i] = value ? bergy_cell_of(bergy_value_copy(arena, type->fields[i].type, value))
                         : bergy_cell_null();
    }
    return (bergy_cell){.items = items, .count = type->field_count};
}
