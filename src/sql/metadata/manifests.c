/* The metadata table `manifests`. */
#include "table/manifests.h"
#include "sql/metadata/tables.h"

static bergy_values *new_table(bergy_arena *arena)
{
    const bergy_field summary[] = {
        BERGY_COLUMN("contains_null", BOOLEAN),
        BERGY_COLUMN("contains_nan", BOOLEAN),
        BERGY_COLUMN("lower_bound", STRING),
        BERGY_COLUMN("upper_bound", STRING),
    };
    const bergy_field columns[] = {
        BERGY_COLUMN("content", INT),
        BERGY_COLUMN("path", STRING),
        BERGY_COLUMN("length", LONG),
        BERGY_COLUMN("partition_spec_id", INT),
        BERGY_COLUMN("added_snapshot_id", LONG),
        BERGY_COLUMN("added_data_files_count", INT),
        BERGY_COLUMN("existing_data_files_count", INT),
        BERGY_COLUMN("deleted_data_files_count", INT),
        BERGY_COLUMN("added_delete_files_count", INT),
        BERGY_COLUMN("existing_delete_files_count", INT),
        BERGY_COLUMN("deleted_delete_files_count", INT),
        bergy_column_list(
            arena, "partition_summaries",
            bergy_type_nested(arena, BERGY_TYPE_STRUCT, summary, BERGY_COUNT(summary))),
    };
    return bergy_values_new(arena, columns, BERGY_COUNT(columns));
}

static bergy_cell bound_cell(bergy_arena *arena, bergy_transform transform, const bergy_type *type,
                             bergy_bytes bound)
{
    bergy_value value;
    if (!bound.data || !bergy_value_decode(&value, type, bound) || value.is_null)
        return bergy_cell_null();
    bergy_buffer text = {.arena = arena};
    bergy_transform_print_value(&text, transform, type, &value);
    bergy_bytes bytes = bergy_bytes_copy(arena, bergy_buffer_bytes(&text));
    return bergy_utf8_is_valid(bytes) ? bergy_cell_bytes(bytes) : bergy_cell_null();
}

static bergy_cell summaries_cell(const bergy_subject *subject, const bergy_manifest_file *manifest)
{
    bergy_arena *arena = subject->arena;
    const bergy_spec *spec = bergy_metadata_spec(subject->metadata, manifest->spec_id);
    if (!spec || spec->field_count != manifest->partition_count)
        return bergy_cell_null();

    const bergy_type *type = bergy_partition_type_of(arena, subject->metadata, spec);
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_summary *summary = &manifest->partitions[i];
        bergy_transform transform = spec->fields[i].transform;
        const bergy_cell fields[] = {
            bergy_cell_integer(summary->contains_null),
            bergy_cell_optional(summary->has_contains_nan ? summary->contains_nan : BERGY_ABSENT),
            bound_cell(arena, transform, type->fields[i].type, summary->lower_bound),
            bound_cell(arena, transform, type->fields[i].type, summary->upper_bound),
        };
        items[i] = bergy_cell_nested(arena, fields, BERGY_COUNT(fields));
    }
    return (bergy_cell){.items = items, .count = spec->field_count};
}

bergy_status bergy_make_manifests(bergy_values **out, const bergy_subject *subject,
                                  bergy_error *err)
{
    bergy_manifest_files manifests;
    BERGY_TRY(bergy_subject_manifests(&manifests, subject, err));
    *out = new_table(subject->arena);
    for (size_t i = 0; i < manifests.count; i++) {
        const bergy_manifest_file *manifest = &manifests.items[i];
        bool data = manifest->content == BERGY_MANIFEST_DATA;
        const bergy_cell row[] = {
            bergy_cell_integer(manifest->content),
            bergy_cell_text(manifest->path),
            bergy_cell_optional(manifest->size_bytes),
            bergy_cell_integer(manifest->spec_id),
            bergy_cell_snapshot_id(manifest->added_snapshot_id),
            bergy_cell_optional(data ? manifest->added_files : 0),
            bergy_cell_optional(data ? manifest->existing_files : 0),
            bergy_cell_optional(data ? manifest->deleted_files : 0),
            bergy_cell_optional(data ? 0 : manifest->added_files),
            bergy_cell_optional(data ? 0 : manifest->existing_files),
            bergy_cell_optional(data ? 0 : manifest->deleted_files),
            summaries_cell(subject, manifest),
        };
        bergy_values_add(*out, row);
    }
    return BERGY_OK;
}
