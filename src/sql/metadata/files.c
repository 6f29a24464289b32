/* The metadata tables with a row for each manifest entry. */
#include "engine/partition_column.h"
#include "sql/metadata/metrics.h"

enum {
    FILE_FIELD_COUNT = 21,
    PARTITION_INDEX = 4,
};

typedef struct listing {
    const bergy_subject *subject;
    bergy_field partition;
    bergy_field metrics;
    bergy_values *values;
} listing;

/* SQL has no empty struct, so such a column is left out. */
static bool is_shown(const bergy_field *column)
{
    return column->type->field_count > 0;
}

static bergy_fields file_fields(const listing *list)
{
    bergy_arena *arena = list->subject->arena;
    const bergy_field all[FILE_FIELD_COUNT] = {
        BERGY_COLUMN("content", INT),
        BERGY_COLUMN("file_path", STRING),
        BERGY_COLUMN("file_format", STRING),
        BERGY_COLUMN("spec_id", INT),
        [PARTITION_INDEX] = list->partition,
        BERGY_COLUMN("record_count", LONG),
        BERGY_COLUMN("file_size_in_bytes", LONG),
        bergy_column_map(arena, "column_sizes", BERGY_TYPE_INT, BERGY_TYPE_LONG),
        bergy_column_map(arena, "value_counts", BERGY_TYPE_INT, BERGY_TYPE_LONG),
        bergy_column_map(arena, "null_value_counts", BERGY_TYPE_INT, BERGY_TYPE_LONG),
        bergy_column_map(arena, "nan_value_counts", BERGY_TYPE_INT, BERGY_TYPE_LONG),
        bergy_column_map(arena, "lower_bounds", BERGY_TYPE_INT, BERGY_TYPE_BINARY),
        bergy_column_map(arena, "upper_bounds", BERGY_TYPE_INT, BERGY_TYPE_BINARY),
        BERGY_COLUMN("key_metadata", BINARY),
        bergy_column_list(arena, "split_offsets", bergy_type_of(BERGY_TYPE_LONG)),
        bergy_column_list(arena, "equality_ids", bergy_type_of(BERGY_TYPE_INT)),
        BERGY_COLUMN("sort_order_id", INT),
        BERGY_COLUMN("first_row_id", LONG),
        BERGY_COLUMN("referenced_data_file", STRING),
        BERGY_COLUMN("content_offset", LONG),
        BERGY_COLUMN("content_size_in_bytes", LONG),
    };
    bergy_fields fields = {0};
    for (size_t i = 0; i < FILE_FIELD_COUNT; i++)
        if (i != PARTITION_INDEX || is_shown(&list->partition))
            BERGY_PUSH(arena, &fields, all[i]);
    return fields;
}

static bergy_cell split_offsets_cell(bergy_arena *arena, const bergy_data_file *file)
{
    size_t count = file->split_offset_count;
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, count);
    for (size_t i = 0; i < count; i++)
        items[i] = bergy_cell_integer(file->split_offsets[i]);
    return (bergy_cell){.value.is_null = count == 0, .items = items, .count = count};
}

static bergy_cell equality_ids_cell(bergy_arena *arena, const bergy_data_file *file)
{
    size_t count = file->equality_id_count;
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, count);
    for (size_t i = 0; i < count; i++)
        items[i] = bergy_cell_integer(file->equality_ids[i]);
    return (bergy_cell){.value.is_null = count == 0, .items = items, .count = count};
}

/* Fill a cell for each of file_fields(), and give their number. */
static size_t file_cells(bergy_cell *out, const listing *list, const bergy_data_file *file)
{
    bergy_arena *arena = list->subject->arena;
    const bergy_cell all[FILE_FIELD_COUNT] = {
        bergy_cell_integer(file->content),
        bergy_cell_text(bergy_text_copy(arena, file->path)),
        bergy_cell_text(bergy_file_format_name(file->format)),
        bergy_cell_integer(file->spec_id),
        [PARTITION_INDEX] =
            bergy_partition_cell(arena, list->subject->metadata, list->partition.type, file),
        bergy_cell_integer(file->record_count),
        bergy_cell_integer(file->size_bytes),
        bergy_metric_map_cell(arena, file, BERGY_METRIC_SIZE),
        bergy_metric_map_cell(arena, file, BERGY_METRIC_VALUE_COUNT),
        bergy_metric_map_cell(arena, file, BERGY_METRIC_NULL_COUNT),
        bergy_metric_map_cell(arena, file, BERGY_METRIC_NAN_COUNT),
        bergy_metric_map_cell(arena, file, BERGY_METRIC_LOWER_BOUND),
        bergy_metric_map_cell(arena, file, BERGY_METRIC_UPPER_BOUND),
        bergy_cell_bytes(bergy_optional_bytes_copy(arena, file->key_metadata)),
        split_offsets_cell(arena, file),
        equality_ids_cell(arena, file),
        bergy_cell_optional(file->sort_order_id),
        bergy_cell_optional(file->first_row_id),
        bergy_cell_text(bergy_text_copy(arena, file->referenced_data_file)),
        bergy_cell_optional(file->content_offset),
        bergy_cell_optional(file->content_size_bytes),
    };
    size_t count = 0;
    for (size_t i = 0; i < FILE_FIELD_COUNT; i++)
        if (i != PARTITION_INDEX || is_shown(&list->partition))
            out[count++] = all[i];
    return count;
}

static bergy_status add_file(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    listing *list = context;
    bergy_cell row[FILE_FIELD_COUNT + 1];
    (void)err;
    size_t count = file_cells(row, list, &entry->file);
    row[count] =
        bergy_readable_metrics_cell(list->subject->arena, list->metrics.type, &entry->file);
    bergy_values_add(list->values, row);
    return BERGY_OK;
}

static bergy_status add_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    listing *list = context;
    bergy_arena *arena = list->subject->arena;
    bergy_cell file[FILE_FIELD_COUNT];
    (void)err;
    size_t count = file_cells(file, list, &entry->file);
    const bergy_cell row[] = {
        bergy_cell_integer(entry->status),
        bergy_cell_snapshot_id(entry->snapshot_id),
        bergy_cell_optional(entry->sequence_number),
        bergy_cell_optional(entry->file_sequence_number),
        bergy_cell_nested(arena, file, count),
        bergy_readable_metrics_cell(arena, list->metrics.type, &entry->file),
    };
    bergy_values_add(list->values, row);
    return BERGY_OK;
}

static bergy_status start_listing(listing *out, const bergy_subject *subject, bergy_error *err)
{
    out->subject = subject;
    out->metrics = bergy_readable_metrics_column(subject->arena, subject->metadata->schema);
    return bergy_partition_column(&out->partition, subject->arena, subject->metadata, err);
}

static bergy_status list_files(bergy_values **out, const bergy_subject *subject,
                               const bergy_manifest_content *only, bergy_error *err)
{
    listing list;
    BERGY_TRY(start_listing(&list, subject, err));
    bergy_fields columns = file_fields(&list);
    if (is_shown(&list.metrics))
        BERGY_PUSH(subject->arena, &columns, list.metrics);
    list.values = bergy_values_new(subject->arena, columns.items, columns.count);
    *out = list.values;
    bergy_manifest_query query = {
        .parts = BERGY_READ_ALL, .live_only = true, .visit = add_file, .context = &list};
    return bergy_subject_visit(subject, only, &query, err);
}

bergy_status bergy_make_files(bergy_values **out, const bergy_subject *subject, bergy_error *err)
{
    return list_files(out, subject, NULL, err);
}

bergy_status bergy_make_data_files(bergy_values **out, const bergy_subject *subject,
                                   bergy_error *err)
{
    return list_files(out, subject, &(bergy_manifest_content){BERGY_MANIFEST_DATA}, err);
}

bergy_status bergy_make_delete_files(bergy_values **out, const bergy_subject *subject,
                                     bergy_error *err)
{
    return list_files(out, subject, &(bergy_manifest_content){BERGY_MANIFEST_DELETES}, err);
}

bergy_status bergy_make_entries(bergy_values **out, const bergy_subject *subject, bergy_error *err)
{
    listing list;
    BERGY_TRY(start_listing(&list, subject, err));
    bergy_fields file = file_fields(&list);
    const bergy_field columns[] = {
        BERGY_COLUMN("status", INT),
        BERGY_COLUMN("snapshot_id", LONG),
        BERGY_COLUMN("sequence_number", LONG),
        BERGY_COLUMN("file_sequence_number", LONG),
        bergy_column_struct(subject->arena, "data_file", file.items, file.count),
        list.metrics,
    };
    size_t count = BERGY_COUNT(columns) - !is_shown(&list.metrics);
    list.values = bergy_values_new(subject->arena, columns, count);
    *out = list.values;
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .visit = add_entry, .context = &list};
    return bergy_subject_visit(subject, NULL, &query, err);
}
