#include "table/delta/partitions.h"

#include "table/delete_index.h"

/* A new partition. */
typedef struct target {
    const bergy_spec *spec;
    const bergy_type *type;
    const bergy_value *values;
} target;

struct bergy_overwritten {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    BERGY_VECTOR(target) targets;
    bergy_map types;    /* By spec id. */
    bergy_map overlaps; /* By partition key, as they are found. */
    bergy_buffer key;
};

static const bergy_type *type_of(bergy_overwritten *self, int32_t spec_id)
{
    const bergy_type *type = bergy_map_get(&self->types, BERGY_KEY(spec_id));
    if (!type) {
        const bergy_spec *spec = bergy_metadata_spec(self->metadata, spec_id);
        type = bergy_partition_type_of(self->arena, self->metadata, spec);
        bergy_map_put(&self->types, BERGY_KEY(spec_id), type);
    }
    return type;
}

bergy_overwritten *bergy_overwritten_new(bergy_arena *arena, const bergy_metadata *metadata,
                                         const bergy_data_files *added)
{
    static const bergy_overlap whole = BERGY_OVERLAP_WHOLE;
    bergy_overwritten *self = BERGY_NEW(arena, bergy_overwritten);
    self->arena = self->types.arena = self->overlaps.arena = self->key.arena = arena;
    self->metadata = metadata;
    for (size_t i = 0; i < added->count; i++) {
        const bergy_data_file *file = &added->items[i];
        const bergy_type *type = type_of(self, file->spec_id);
        if (file->content == BERGY_CONTENT_DATA &&
            bergy_map_put(&self->overlaps, bergy_partition_key(&self->key, file, type), &whole))
            BERGY_PUSH(
                arena, &self->targets,
                (target){bergy_metadata_spec(metadata, file->spec_id), type, file->partition});
    }
    return self;
}

/*
 * The value that `field` has for the rows of a file of `spec`, where the file's partition tells:
 * it has the same transform of the same column. Else NULL.
 */
static const bergy_value *value_of(const bergy_partition_field *field, const bergy_spec *spec,
                                   const bergy_data_file *file)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        if (spec->fields[i].source_id == field->source_id &&
            bergy_transform_equal(spec->fields[i].transform, field->transform))
            return &file->partition[i];
    }
    return NULL;
}

static bergy_overlap compare(const target *replaced, const bergy_spec *spec,
                             const bergy_data_file *file)
{
    bergy_overlap overlap = BERGY_OVERLAP_WHOLE;
    for (size_t i = 0; i < replaced->spec->field_count; i++) {
        const bergy_partition_field *field = &replaced->spec->fields[i];
        if (field->transform.kind == BERGY_TRANSFORM_VOID)
            continue;
        const bergy_value *value = value_of(field, spec, file);
        if (!value)
            overlap = BERGY_OVERLAP_PART;
        else if (bergy_value_compare(replaced->type->fields[i].type, value, &replaced->values[i]))
            return BERGY_OVERLAP_NONE;
    }
    return overlap;
}

bergy_overlap bergy_overwritten_find(bergy_overwritten *partitions, const bergy_data_file *file)
{
    bergy_bytes key =
        bergy_partition_key(&partitions->key, file, type_of(partitions, file->spec_id));
    const bergy_overlap *known = bergy_map_get(&partitions->overlaps, key);
    if (known)
        return *known;
    const bergy_spec *spec = bergy_metadata_spec(partitions->metadata, file->spec_id);
    bergy_overlap most = BERGY_OVERLAP_NONE;
    for (size_t i = 0; i < partitions->targets.count; i++) {
        bergy_overlap overlap = compare(&partitions->targets.items[i], spec, file);
        most = overlap > most ? overlap : most;
    }
    bergy_map_put(&partitions->overlaps, key,
                  bergy_arena_copy(partitions->arena, &most, sizeof most));
    return most;
}
