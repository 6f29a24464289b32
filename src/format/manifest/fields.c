#include "format/manifest/fields.h"

#include "base/text.h"
#include "format/avro/value.h"

enum {
    SNAPSHOT_ID_FIELD = 1
};

#define INTO(member) BERGY_SLOT_LONG, offsetof(bergy_manifest_entry, member)
#define COUNTS(member) BERGY_SLOT_COUNT_MAP, offsetof(bergy_column_stats, member)
#define BOUNDS(member) BERGY_SLOT_BOUND_MAP, offsetof(bergy_column_stats, member)

static const bergy_avro_slot entry_slots[] = {
    {0, "status", BERGY_AVRO_INT, 0, 1, BERGY_SLOT_STATUS},
    {SNAPSHOT_ID_FIELD, "snapshot_id", BERGY_AVRO_LONG, 0, 0, INTO(snapshot_id)},
    {3, "sequence_number", BERGY_AVRO_LONG, 2, 0, INTO(sequence_number)},
    {4, "file_sequence_number", BERGY_AVRO_LONG, 2, 0, INTO(file_sequence_number)},
    {2, "data_file", BERGY_AVRO_RECORD, 0, 1, BERGY_SLOT_FILE},
};

static const bergy_avro_slot file_slots[] = {
    {134, "content", BERGY_AVRO_INT, 2, 2, BERGY_SLOT_CONTENT},
    {100, "file_path", BERGY_AVRO_STRING, 0, 1, BERGY_SLOT_PATH},
    {101, "file_format", BERGY_AVRO_STRING, 0, 1, BERGY_SLOT_FORMAT},
    {102, "partition", BERGY_AVRO_RECORD, 0, 1, BERGY_SLOT_PARTITION},
    {103, "record_count", BERGY_AVRO_LONG, 0, 1, INTO(file.record_count)},
    {104, "file_size_in_bytes", BERGY_AVRO_LONG, 0, 1, INTO(file.size_bytes)},
    {105, "block_size_in_bytes", BERGY_AVRO_LONG, 0, 1, BERGY_SLOT_BLOCK_SIZE},
    {108, "column_sizes", BERGY_AVRO_ARRAY, 0, 0, COUNTS(size_bytes)},
    {109, "value_counts", BERGY_AVRO_ARRAY, 0, 0, COUNTS(value_count)},
    {110, "null_value_counts", BERGY_AVRO_ARRAY, 0, 0, COUNTS(null_count)},
    {137, "nan_value_counts", BERGY_AVRO_ARRAY, 0, 0, COUNTS(nan_count)},
    {125, "lower_bounds", BERGY_AVRO_ARRAY, 0, 0, BOUNDS(lower_bound)},
    {128, "upper_bounds", BERGY_AVRO_ARRAY, 0, 0, BOUNDS(upper_bound)},
    {131, "key_metadata", BERGY_AVRO_BYTES, 0, 0, BERGY_SLOT_KEY_METADATA},
    {132, "split_offsets", BERGY_AVRO_ARRAY, 0, 0, BERGY_SLOT_SPLIT_OFFSETS},
    {135, "equality_ids", BERGY_AVRO_ARRAY, 2, 0, BERGY_SLOT_EQUALITY_IDS},
    {140, "sort_order_id", BERGY_AVRO_INT, 0, 0, INTO(file.sort_order_id)},
    {142, "first_row_id", BERGY_AVRO_LONG, 3, 0, INTO(file.first_row_id)},
    {143, "referenced_data_file", BERGY_AVRO_STRING, 2, 0, BERGY_SLOT_REFERENCED_FILE},
    {144, "content_offset", BERGY_AVRO_LONG, 3, 0, INTO(file.content_offset)},
    {145, "content_size_in_bytes", BERGY_AVRO_LONG, 3, 0, INTO(file.content_size_bytes)},
};

static bergy_avro_slots slots_of(bergy_arena *arena, const bergy_avro_slot *all, size_t count,
                                 int version)
{
    bergy_avro_slots slots = {BERGY_NEW_ARRAY(arena, bergy_avro_slot, count), 0, count};
    for (size_t i = 0; i < count; i++) {
        bergy_avro_slot slot = all[i];
        /* Two fields were required in v1 only. */
        if (slot.id == SNAPSHOT_ID_FIELD && version == 1)
            slot.required = 1;
        if (slot.action == BERGY_SLOT_BLOCK_SIZE && version != 1)
            continue;
        /* Some writers give an unpartitioned table's files no partition. */
        if (slot.action == BERGY_SLOT_PARTITION && version == 0)
            slot.required = 0;
        if (version == 0 || slot.since <= version)
            slots.items[slots.count++] = slot;
    }
    return slots;
}

bergy_avro_slots bergy_manifest_entry_slots(bergy_arena *arena, int version)
{
    return slots_of(arena, entry_slots, BERGY_COUNT(entry_slots), version);
}

bergy_avro_slots bergy_manifest_file_slots(bergy_arena *arena, int version)
{
    return slots_of(arena, file_slots, BERGY_COUNT(file_slots), version);
}

bergy_avro_slots bergy_manifest_partition_slots(bergy_arena *arena,
                                                const bergy_type *partition_type)
{
    bergy_avro_slots slots = {0};
    bergy_map taken = {.arena = arena};
    for (size_t i = 0; i < partition_type->field_count; i++) {
        const bergy_field *field = &partition_type->fields[i];
        const char *name = bergy_avro_name(arena, field->name);
        /* "a b" and "a_x20b" would have one name. */
        while (!bergy_map_put(&taken, bergy_bytes_of(name), NULL))
            name = bergy_text_format(arena, "%s_%zu", name, i);
        BERGY_PUSH(arena, &slots, (bergy_avro_slot){field->id, name, .offset = i});
    }
    return slots;
}

typedef struct schema_writer {
    bergy_arena *arena;
    int version;
    const bergy_type *partition_type;
} schema_writer;

/* A map whose keys are not strings is an array of pairs. The value's id follows the key's. */
static const char *map_schema(bergy_arena *arena, const bergy_avro_slot *slot)
{
    int key = slot->id + 1;
    if (slot->id >= 108 && slot->id <= 110)
        key = 117 + 2 * (slot->id - 108);
    bool has_bounds = slot->action == BERGY_SLOT_BOUND_MAP;
    const bergy_avro_slot pair[] = {
        {key, "key", BERGY_AVRO_INT, 0, 1},
        {key + 1, "value", has_bounds ? BERGY_AVRO_BYTES : BERGY_AVRO_LONG, 0, 1},
    };
    const char *name = bergy_text_format(arena, "k%d_v%d", key, key + 1);
    return bergy_text_format(arena, "{\"type\":\"array\",\"items\":%s,\"logicalType\":\"map\"}",
                             bergy_avro_record_schema(arena, name, pair, 2, 1, NULL, NULL));
}

static const char *describe_partition_field(const bergy_avro_slot *slot, const void *context)
{
    const schema_writer *writer = context;
    const bergy_type *type = writer->partition_type->fields[slot->offset].type;
    return bergy_avro_value_schema(writer->arena, type, slot->id);
}

static const char *record_schema(const schema_writer *writer, const char *name,
                                 bergy_avro_slots slots, bergy_avro_describer *describer)
{
    return bergy_avro_record_schema(writer->arena, name, slots.items, slots.count, writer->version,
                                    describer, writer);
}

static const char *describe(const bergy_avro_slot *slot, const void *context)
{
    const schema_writer *writer = context;
    bergy_arena *arena = writer->arena;
    switch (slot->action) {
    case BERGY_SLOT_FILE:
        return record_schema(writer, "r2", bergy_manifest_file_slots(arena, writer->version),
                             describe);
    case BERGY_SLOT_PARTITION:
        return record_schema(writer, "r102",
                             bergy_manifest_partition_slots(arena, writer->partition_type),
                             describe_partition_field);
    case BERGY_SLOT_COUNT_MAP:
    case BERGY_SLOT_BOUND_MAP:
        return map_schema(arena, slot);
    case BERGY_SLOT_SPLIT_OFFSETS:
        return "{\"type\":\"array\",\"items\":\"long\",\"element-id\":133}";
    case BERGY_SLOT_EQUALITY_IDS:
        return "{\"type\":\"array\",\"items\":\"int\",\"element-id\":136}";
    default:
        return NULL;
    }
}

const char *bergy_manifest_schema(bergy_arena *arena, int version, const bergy_type *partition_type)
{
    schema_writer writer = {arena, version, partition_type};
    return record_schema(&writer, "manifest_entry", bergy_manifest_entry_slots(arena, version),
                         describe);
}
