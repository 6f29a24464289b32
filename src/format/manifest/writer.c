#include <math.h>

#include "format/avro/value.h"
#include "format/manifest/fields.h"

enum {
    /* v1 requires the field, and nothing reads it. */
    V1_BLOCK_SIZE = 64 * 1024 * 1024
};

/* The values that one partition field has had. Both ends are null until there is one. */
typedef struct value_range {
    bool has_null;
    bool has_nan;
    bergy_value lowest;
    bergy_value highest;
} value_range;

struct bergy_manifest_writer {
    bergy_arena *arena;
    bergy_manifest_header header;
    bergy_avro_writer avro;
    bergy_avro_slots file_slots;
    bergy_manifest_file manifest;
    value_range *ranges;
};

static bergy_json *header_properties(bergy_arena *arena, const bergy_manifest_header *header)
{
    const bergy_json *fields = bergy_json_get(bergy_spec_to_json(arena, header->spec), "fields");
    bergy_json *properties = bergy_json_object(arena);
    bergy_json_set_string(properties, "schema",
                          bergy_json_text(arena, bergy_schema_to_json(arena, header->schema)));
    bergy_avro_header_set_long(properties, "schema-id", header->schema->id);
    bergy_json_set_string(properties, "partition-spec", bergy_json_text(arena, fields));
    bergy_avro_header_set_long(properties, "partition-spec-id", header->spec->id);
    bergy_avro_header_set_long(properties, "format-version", header->format_version);
    if (header->format_version >= 2)
        bergy_json_set_string(properties, "content",
                              header->content == BERGY_MANIFEST_DATA ? "data" : "deletes");
    return properties;
}

bergy_status bergy_manifest_writer_open(bergy_manifest_writer **out, bergy_arena *arena,
                                        const bergy_manifest_header *header, bergy_error *err)
{
    const bergy_type *type = header->partition_type;
    assert(type->field_count == header->spec->field_count);
    if (header->format_version == 1 && header->content != BERGY_MANIFEST_DATA)
        return bergy_fail(err, BERGY_INVALID, "format version 1 has no delete files");
    value_range *ranges = BERGY_NEW_ARRAY(arena, value_range, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_partition_field *field = &header->spec->fields[i];
        if (field->transform.kind == BERGY_TRANSFORM_UNKNOWN)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot write partition field \"%s\", whose transform is \"%s\"",
                              field->name, field->transform.unknown_name);
        ranges[i].lowest.is_null = true;
        ranges[i].highest.is_null = true;
    }

    bergy_manifest_writer *writer = BERGY_NEW(arena, bergy_manifest_writer);
    *writer = (bergy_manifest_writer){
        .arena = arena,
        .header = *header,
        .file_slots = bergy_manifest_file_slots(arena, header->format_version),
        .ranges = ranges,
    };
    writer->manifest = (bergy_manifest_file){
        .spec_id = header->spec->id,
        .content = header->content,
        .sequence_number = BERGY_ABSENT,
        .min_sequence_number = BERGY_ABSENT,
        .added_snapshot_id = header->snapshot_id,
        .first_row_id = BERGY_ABSENT,
    };
    bergy_avro_writer_open(&writer->avro, arena,
                           bergy_manifest_schema(arena, header->format_version, type),
                           header_properties(arena, header), header->codec);
    *out = writer;
    return BERGY_OK;
}

/* False if a value does not fit its type. */
static bool write_partition(bergy_buffer *out, const bergy_type *type, const bergy_value *values)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_type *field_type = type->fields[i].type;
        if (field_type->kind == BERGY_TYPE_UNKNOWN) {
            if (!values[i].is_null)
                return false;
        } else if (bergy_avro_write_presence(out, !values[i].is_null) &&
                   !bergy_avro_write_value(out, field_type, &values[i])) {
            return false;
        }
    }
    return true;
}

static bool has_statistic(const bergy_column_stats *stats, const bergy_avro_slot *slot)
{
    const void *member = (const char *)stats + slot->offset;
    if (slot->action == BERGY_SLOT_BOUND_MAP)
        return ((const bergy_bytes *)member)->data != NULL;
    return *(const int64_t *)member >= 0;
}

/* Start an optional array, which is null if it has no items. True if it has some. */
static bool start_array(bergy_buffer *out, size_t count)
{
    if (bergy_avro_write_presence(out, count > 0))
        bergy_avro_write_long(out, (int64_t)count);
    return count > 0;
}

static void write_map(bergy_buffer *out, const bergy_data_file *file, const bergy_avro_slot *slot)
{
    size_t count = 0;
    for (size_t i = 0; i < file->stats_count; i++)
        count += has_statistic(&file->stats[i], slot);
    if (!start_array(out, count))
        return;
    for (size_t i = 0; i < file->stats_count; i++) {
        const void *member = (const char *)&file->stats[i] + slot->offset;
        if (!has_statistic(&file->stats[i], slot))
            continue;
        bergy_avro_write_long(out, file->stats[i].field_id);
        if (slot->action == BERGY_SLOT_BOUND_MAP)
            bergy_avro_write_bytes(out, *(const bergy_bytes *)member);
        else
            bergy_avro_write_long(out, *(const int64_t *)member);
    }
    bergy_avro_write_long(out, 0);
}

static void write_list(bergy_buffer *out, const bergy_data_file *file, bool of_offsets)
{
    size_t count = of_offsets ? file->split_offset_count : file->equality_id_count;
    if (!start_array(out, count))
        return;
    for (size_t i = 0; i < count; i++)
        bergy_avro_write_long(out, of_offsets ? file->split_offsets[i] : file->equality_ids[i]);
    bergy_avro_write_long(out, 0);
}

static void write_file_field(bergy_buffer *out, const bergy_manifest_entry *entry,
                             const bergy_avro_slot *slot)
{
    const bergy_data_file *file = &entry->file;
    switch (slot->action) {
    case BERGY_SLOT_CONTENT:
        bergy_avro_write_long(out, file->content);
        break;
    case BERGY_SLOT_PATH:
        bergy_avro_write_string(out, file->path);
        break;
    case BERGY_SLOT_FORMAT:
        bergy_avro_write_string(out, bergy_file_format_name(file->format));
        break;
    case BERGY_SLOT_BLOCK_SIZE:
        bergy_avro_write_long(out, V1_BLOCK_SIZE);
        break;
    case BERGY_SLOT_COUNT_MAP:
    case BERGY_SLOT_BOUND_MAP:
        write_map(out, file, slot);
        break;
    case BERGY_SLOT_KEY_METADATA:
        bergy_avro_write_optional_bytes(out, file->key_metadata);
        break;
    case BERGY_SLOT_SPLIT_OFFSETS:
    case BERGY_SLOT_EQUALITY_IDS:
        write_list(out, file, slot->action == BERGY_SLOT_SPLIT_OFFSETS);
        break;
    case BERGY_SLOT_REFERENCED_FILE:
        bergy_avro_write_presence(out, file->referenced_data_file != NULL);
        if (file->referenced_data_file)
            bergy_avro_write_string(out, file->referenced_data_file);
        break;
    default:
        (slot->required ? bergy_avro_write_long : bergy_avro_write_optional_count)(
            out, *(const int64_t *)((const char *)entry + slot->offset));
    }
}

/* False if a partition value does not fit its type. */
static bool write_entry(bergy_manifest_writer *writer, const bergy_manifest_entry *entry)
{
    const bergy_manifest_header *header = &writer->header;
    bergy_buffer *out = &writer->avro.block;
    bergy_avro_write_long(out, entry->status);
    if (header->format_version >= 2)
        bergy_avro_write_presence(out, true);
    bergy_avro_write_long(out, entry->status == BERGY_ENTRY_EXISTING ? entry->snapshot_id
                                                                     : header->snapshot_id);
    if (header->format_version >= 2) {
        bergy_avro_write_optional_count(out, entry->sequence_number);
        bergy_avro_write_optional_count(out, entry->file_sequence_number);
    }
    for (size_t i = 0; i < writer->file_slots.count; i++) {
        const bergy_avro_slot *slot = &writer->file_slots.items[i];
        if (slot->action != BERGY_SLOT_PARTITION)
            write_file_field(out, entry, slot);
        else if (!write_partition(out, header->partition_type, entry->file.partition))
            return false;
    }
    return true;
}

static void widen(value_range *range, bergy_arena *arena, const bergy_type *type,
                  const bergy_value *value)
{
    bool is_real = type->kind == BERGY_TYPE_FLOAT || type->kind == BERGY_TYPE_DOUBLE;
    if (value->is_null) {
        range->has_null = true;
    } else if (is_real && isnan(value->real)) {
        range->has_nan = true;
    } else {
        if (range->lowest.is_null || bergy_value_compare(type, value, &range->lowest) < 0)
            range->lowest = bergy_value_copy(arena, type, value);
        if (bergy_value_compare(type, value, &range->highest) > 0)
            range->highest = bergy_value_copy(arena, type, value);
    }
}

/* Why the manifest cannot hold the entry, or NULL. */
static const char *find_fault(const bergy_manifest_header *header,
                              const bergy_manifest_entry *entry)
{
    const bergy_data_file *file = &entry->file;
    if ((file->content == BERGY_CONTENT_DATA) != (header->content == BERGY_MANIFEST_DATA))
        return "data files and delete files need separate manifests";
    if (file->spec_id != header->spec->id || file->partition_count != header->spec->field_count)
        return "its partition is not of the manifest's spec";
    if (file->record_count < 0 || file->size_bytes < 0)
        return "it has no record count or size";
    if (header->format_version < 3 && file->content_offset >= 0)
        return "deletion vectors need format version 3";
    if (header->format_version >= 2 && entry->status == BERGY_ENTRY_EXISTING &&
        entry->sequence_number < 0)
        return "it has no sequence number";
    return NULL;
}

bergy_status bergy_manifest_writer_add(bergy_manifest_writer *writer,
                                       const bergy_manifest_entry *entry, bergy_error *err)
{
    const bergy_data_file *file = &entry->file;
    bergy_manifest_file counted = writer->manifest;
    const char *fault = find_fault(&writer->header, entry);
    size_t start = writer->avro.block.size;
    if (!fault && !bergy_manifest_file_count(&counted, entry))
        fault = "the manifest would count too many rows";
    if (!fault && !write_entry(writer, entry))
        fault = "a partition value does not fit its type";
    if (fault) {
        writer->avro.block.size = start;
        return bergy_fail(err, BERGY_INVALID, "cannot list \"%s\" in a manifest: %s", file->path,
                          fault);
    }
    bergy_avro_writer_next(&writer->avro);
    if (entry->status != BERGY_ENTRY_DELETED && entry->sequence_number >= 0 &&
        (counted.min_sequence_number < 0 || entry->sequence_number < counted.min_sequence_number))
        counted.min_sequence_number = entry->sequence_number;
    writer->manifest = counted;
    for (size_t i = 0; i < file->partition_count; i++)
        widen(&writer->ranges[i], writer->arena, writer->header.partition_type->fields[i].type,
              &file->partition[i]);
    return BERGY_OK;
}

bool bergy_manifest_file_count(bergy_manifest_file *manifest, const bergy_manifest_entry *entry)
{
    int64_t *files[] = {&manifest->existing_files, &manifest->added_files,
                        &manifest->deleted_files};
    int64_t *rows[] = {&manifest->existing_rows, &manifest->added_rows, &manifest->deleted_rows};
    int64_t *total = rows[entry->status];
    ++*files[entry->status];
    return !__builtin_add_overflow(*total, entry->file.record_count, total);
}

size_t bergy_manifest_writer_size(const bergy_manifest_writer *writer)
{
    return writer->avro.file.size;
}

static bergy_bytes encode_bound(bergy_arena *arena, const bergy_type *type,
                                const bergy_value *value)
{
    if (value->is_null)
        return (bergy_bytes){0};
    bergy_buffer bound = {.arena = arena};
    bergy_buffer_reserve(&bound, 0); /* An empty string is a bound too. */
    bergy_value_encode(&bound, type, value);
    return bergy_buffer_bytes(&bound);
}

/*
 * Java orders UUIDs as two signed halves and other readers as bytes, so one of them would skip the
 * manifest wrongly. Missing bounds mean that every value is null: only a missing summary is safe.
 */
static bool has_disputed_order(const bergy_type *type, const value_range *range)
{
    return type->kind == BERGY_TYPE_UUID && !range->lowest.is_null &&
           bergy_value_compare(type, &range->lowest, &range->highest) != 0;
}

static const bergy_partition_summary *summarize(bergy_arena *arena,
                                                const bergy_manifest_writer *writer)
{
    const bergy_type *type = writer->header.partition_type;
    bergy_partition_summary *summaries =
        BERGY_NEW_ARRAY(arena, bergy_partition_summary, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const value_range *range = &writer->ranges[i];
        if (has_disputed_order(type->fields[i].type, range))
            return NULL;
        summaries[i] = (bergy_partition_summary){
            .contains_null = range->has_null,
            .has_contains_nan = true,
            .contains_nan = range->has_nan,
            .lower_bound = encode_bound(arena, type->fields[i].type, &range->lowest),
            .upper_bound = encode_bound(arena, type->fields[i].type, &range->highest),
        };
    }
    return summaries;
}

bergy_bytes bergy_manifest_writer_finish(bergy_manifest_file *manifest, bergy_arena *arena,
                                         bergy_manifest_writer *writer)
{
    bergy_bytes file = bergy_avro_writer_finish(&writer->avro);
    *manifest = writer->manifest;
    manifest->size_bytes = (int64_t)file.size;
    manifest->partitions = summarize(arena, writer);
    manifest->partition_count =
        manifest->partitions ? writer->header.partition_type->field_count : 0;
    return file;
}
