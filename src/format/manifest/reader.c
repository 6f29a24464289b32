/* The writer's schema is bound to steps once; each entry is then one pass over those steps. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "format/avro/value.h"
#include "format/manifest/stats.h"

enum {
    NAME_SHOWN_MAX = 40,
    LIST_SIZE_MAX = 10000000, /* Of split offsets or equality ids. */
};

typedef struct entry_reader {
    bergy_arena *arena;
    const bergy_manifest_file *manifest;
    const bergy_spec *spec;
    const bergy_type *partition_type;
    const bergy_manifest_query *query;

    bergy_avro_steps entry_steps;
    bergy_avro_steps file_steps;
    bergy_avro_steps partition_steps;
    bergy_avro_conversion *conversions; /* One for each partition step. */

    bergy_manifest_entry blank;
    int64_t next_row_id;
    int64_t entry_count;

    /* The current entry, and what it points to. */
    bergy_manifest_entry entry;
    bool has_partition;
    bergy_value *partition;
    bergy_buffer path;
    bergy_buffer referenced_file;
    bergy_stats_reader stats;
    BERGY_VECTOR(int64_t) split_offsets;
    BERGY_VECTOR(int32_t) equality_ids;
} entry_reader;

static bergy_status bind_partition(entry_reader *reader, const bergy_avro_type *record,
                                   bergy_error *err)
{
    const bergy_type *type = reader->partition_type;
    bergy_avro_slots slots = bergy_manifest_partition_slots(reader->arena, type);
    bergy_avro_steps *steps = &reader->partition_steps;
    BERGY_TRY(bergy_avro_bind(steps, reader->arena, record, slots.items, slots.count, err));
    reader->conversions = BERGY_NEW_ARRAY(reader->arena, bergy_avro_conversion, steps->count);
    bool *is_bound = BERGY_NEW_ARRAY(reader->arena, bool, type->field_count);
    for (size_t i = 0; i < steps->count; i++) {
        const bergy_avro_step *step = &steps->items[i];
        if (!step->slot)
            continue;
        size_t index = step->slot->offset;
        reader->conversions[i] = bergy_avro_conversion_of(step->type, type->fields[index].type);
        is_bound[index] = true;
    }
    /* Reading a missing value as null would put the file in the wrong partition. */
    for (size_t i = 0; i < type->field_count; i++) {
        if (!is_bound[i] && type->fields[i].type->kind != BERGY_TYPE_UNKNOWN &&
            reader->spec->fields[i].transform.kind != BERGY_TRANSFORM_VOID)
            return bergy_fail(err, BERGY_CORRUPT, "partition field \"%s\" (id %d) is missing",
                              type->fields[i].name, type->fields[i].id);
    }
    return BERGY_OK;
}

static bergy_status bind_file_field(entry_reader *reader, bergy_avro_step *step, bergy_error *err)
{
    bergy_avro_kind item;
    switch (step->slot->action) {
    case BERGY_SLOT_PARTITION:
        if (!(reader->query->parts & BERGY_READ_PARTITION))
            return BERGY_OK;
        return bind_partition(reader, step->type, err);
    case BERGY_SLOT_COUNT_MAP:
    case BERGY_SLOT_BOUND_MAP:
        return bergy_stats_check_map(step, err);
    case BERGY_SLOT_SPLIT_OFFSETS:
    case BERGY_SLOT_EQUALITY_IDS:
        item = step->type->fields[0].type->kind;
        if (item == BERGY_AVRO_INT || item == BERGY_AVRO_LONG)
            return BERGY_OK;
        return bergy_fail(err, BERGY_CORRUPT, "field \"%s\" is not a list of integers",
                          step->slot->name);
    default:
        return BERGY_OK;
    }
}

static bergy_status bind(entry_reader *reader, const bergy_avro_type *schema, bergy_error *err)
{
    bergy_arena *arena = reader->arena;
    bergy_avro_slots slots = bergy_manifest_entry_slots(arena, 0);
    BERGY_TRY(bergy_avro_bind(&reader->entry_steps, arena, schema, slots.items, slots.count, err));
    slots = bergy_manifest_file_slots(arena, 0);
    for (size_t i = 0; i < reader->entry_steps.count; i++) {
        const bergy_avro_step *step = &reader->entry_steps.items[i];
        if (step->slot && step->slot->action == BERGY_SLOT_FILE)
            BERGY_TRY(bergy_avro_bind(&reader->file_steps, arena, step->type, slots.items,
                                      slots.count, err));
    }
    for (size_t i = 0; i < reader->file_steps.count; i++) {
        if (reader->file_steps.items[i].slot)
            BERGY_TRY(bind_file_field(reader, &reader->file_steps.items[i], err));
    }
    return BERGY_OK;
}

static bergy_status read_partition(entry_reader *reader, bergy_avro_cursor *in,
                                   const bergy_avro_type *record, bergy_error *err)
{
    if (!(reader->query->parts & BERGY_READ_PARTITION)) {
        bergy_avro_skip(in, record);
        return BERGY_OK;
    }
    reader->has_partition = true;
    for (size_t i = 0; i < reader->partition_steps.count; i++) {
        const bergy_avro_step *step = &reader->partition_steps.items[i];
        bool is_present = bergy_avro_enter(in, step);
        if (!step->slot)
            continue;
        bergy_value *value = &reader->partition[step->slot->offset];
        *value = (bergy_value){.is_null = true};
        if (!is_present || bergy_avro_read_value(value, in, &reader->conversions[i]) || in->failed)
            continue;
        const bergy_field *field = &reader->partition_type->fields[step->slot->offset];
        return bergy_fail(err, BERGY_CORRUPT, "partition field \"%s\" holds a value that is no %s",
                          field->name, bergy_type_name(reader->arena, field->type));
    }
    return BERGY_OK;
}

static const char *read_location(bergy_buffer *out, bergy_avro_cursor *in)
{
    bergy_bytes text = bergy_avro_read_bytes(in);
    if (memchr(text.data, '\0', text.size))
        bergy_avro_fail(in);
    char *copy = (char *)bergy_buffer_reserve(out, text.size + 1);
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

static bergy_status read_format(bergy_data_file *file, bergy_avro_cursor *in, bergy_error *err)
{
    bergy_bytes name = bergy_avro_read_bytes(in);
    if (bergy_file_format_parse(&file->format, name) || in->failed)
        return BERGY_OK;
    return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read the file format \"%.*s\"",
                      name.size < NAME_SHOWN_MAX ? (int)name.size : NAME_SHOWN_MAX, name.data);
}

static bergy_status read_list(entry_reader *reader, bergy_avro_cursor *in,
                              const bergy_avro_slot *slot, bergy_error *err)
{
    size_t total = 0;
    for (size_t count; (count = bergy_avro_read_count(in)) > 0;) {
        total += count;
        if (total > LIST_SIZE_MAX)
            return bergy_fail(err, BERGY_LIMIT, "field \"%s\" has more than %d items", slot->name,
                              LIST_SIZE_MAX);
        if (slot->action == BERGY_SLOT_EQUALITY_IDS) {
            for (; count > 0; count--)
                BERGY_PUSH(reader->arena, &reader->equality_ids, bergy_avro_read_int(in));
        } else if (reader->query->parts & BERGY_READ_SPLIT_OFFSETS) {
            for (; count > 0; count--)
                BERGY_PUSH(reader->arena, &reader->split_offsets, bergy_avro_read_long(in));
        } else {
            bergy_avro_skip_longs(in, count);
        }
    }
    return BERGY_OK;
}

static bergy_status read_record(entry_reader *reader, bergy_avro_cursor *in,
                                const bergy_avro_steps *steps, bergy_error *err)
{
    bergy_manifest_entry *entry = &reader->entry;
    const bergy_avro_step *end = steps->items + steps->count;
    for (const bergy_avro_step *step = steps->items; step < end; step++) {
        if (!bergy_avro_enter(in, step))
            continue;
        switch (step->slot->action) {
        case BERGY_SLOT_STATUS:
            entry->status = (bergy_entry_status)bergy_avro_read_int(in);
            break;
        case BERGY_SLOT_FILE:
            BERGY_TRY(read_record(reader, in, &reader->file_steps, err));
            break;
        case BERGY_SLOT_CONTENT:
            entry->file.content = (bergy_file_content)bergy_avro_read_int(in);
            break;
        case BERGY_SLOT_PATH:
            entry->file.path = read_location(&reader->path, in);
            break;
        case BERGY_SLOT_FORMAT:
            BERGY_TRY(read_format(&entry->file, in, err));
            break;
        case BERGY_SLOT_PARTITION:
            BERGY_TRY(read_partition(reader, in, step->type, err));
            break;
        case BERGY_SLOT_COUNT_MAP:
        case BERGY_SLOT_BOUND_MAP:
            bergy_stats_read_map(&reader->stats, in, step->slot);
            break;
        case BERGY_SLOT_KEY_METADATA:
            entry->file.key_metadata = bergy_avro_read_bytes(in);
            break;
        case BERGY_SLOT_SPLIT_OFFSETS:
        case BERGY_SLOT_EQUALITY_IDS:
            BERGY_TRY(read_list(reader, in, step->slot, err));
            break;
        case BERGY_SLOT_REFERENCED_FILE:
            entry->file.referenced_data_file = read_location(&reader->referenced_file, in);
            break;
        default:
            *(int64_t *)((char *)entry + step->slot->offset) = bergy_avro_read_long(in);
        }
    }
    return BERGY_OK;
}

static void inherit_sequence_number(int64_t *number, bergy_entry_status status, int64_t inherited)
{
    /* A manifest with sequence number 0 is from v1, where every file has 0. */
    if (*number < 0)
        *number = status == BERGY_ENTRY_ADDED || inherited == 0 ? inherited : BERGY_ABSENT;
}

static void inherit(entry_reader *reader)
{
    bergy_manifest_entry *entry = &reader->entry;
    bergy_data_file *file = &entry->file;
    int64_t inherited = reader->manifest->sequence_number;
    inherit_sequence_number(&entry->sequence_number, entry->status, inherited);
    inherit_sequence_number(&entry->file_sequence_number, entry->status, inherited);
    if (file->first_row_id >= 0 || reader->next_row_id < 0 || entry->status == BERGY_ENTRY_DELETED)
        return;
    file->first_row_id = reader->next_row_id;
    if (__builtin_add_overflow(file->first_row_id, file->record_count, &reader->next_row_id))
        reader->next_row_id = BERGY_ABSENT;
}

/* What is wrong with the current entry, or NULL. */
static const char *find_fault(const entry_reader *reader)
{
    const bergy_manifest_entry *entry = &reader->entry;
    const bergy_data_file *file = &entry->file;
    if ((unsigned)entry->status > BERGY_ENTRY_DELETED)
        return "has an unknown status";
    if ((unsigned)file->content > BERGY_CONTENT_EQUALITY_DELETES)
        return "has an unknown content";
    if ((file->content == BERGY_CONTENT_DATA) != (reader->manifest->content == BERGY_MANIFEST_DATA))
        return "has the wrong content for its manifest";
    if (file->record_count < 0 || file->size_bytes < 0)
        return "has a negative record count or size";
    if (file->partition_count > 0 && !reader->has_partition)
        return "has no partition";
    if (entry->status == BERGY_ENTRY_EXISTING && entry->sequence_number < 0)
        return "has no sequence number";
    return NULL;
}

static bergy_status read_entry(bergy_avro_cursor *in, void *context, bergy_error *err)
{
    entry_reader *reader = context;
    bergy_data_file *file = &reader->entry.file;
    reader->entry = reader->blank;
    reader->has_partition = false;
    reader->stats.stats.count = 0;
    reader->split_offsets.count = 0;
    reader->equality_ids.count = 0;
    BERGY_TRY(read_record(reader, in, &reader->entry_steps, err));
    if (in->failed)
        return BERGY_OK;
    if (reader->stats.is_over_limit)
        return bergy_fail(err, BERGY_LIMIT, "it has statistics for more than %d columns",
                          BERGY_MANIFEST_COLUMNS_MAX);
    file->stats = reader->stats.stats.items;
    file->stats_count = reader->stats.stats.count;
    file->split_offsets = reader->split_offsets.items;
    file->split_offset_count = reader->split_offsets.count;
    file->equality_ids = reader->equality_ids.items;
    file->equality_id_count = reader->equality_ids.count;
    inherit(reader);

    const char *fault = find_fault(reader);
    if (fault)
        return bergy_fail(err, BERGY_CORRUPT, "the entry of \"%s\" %s", file->path, fault);
    reader->entry_count++;
    if (reader->query->live_only && reader->entry.status == BERGY_ENTRY_DELETED)
        return BERGY_OK;
    return reader->query->visit(&reader->entry, reader->query->context, err);
}

static void prepare(entry_reader *reader)
{
    const bergy_manifest_file *manifest = reader->manifest;
    size_t field_count = reader->partition_type->field_count;
    reader->partition = BERGY_NEW_ARRAY(reader->arena, bergy_value, field_count);
    for (size_t i = 0; i < field_count; i++)
        reader->partition[i].is_null = true;
    reader->blank = (bergy_manifest_entry){
        .snapshot_id = manifest->added_snapshot_id,
        .sequence_number = BERGY_ABSENT,
        .file_sequence_number = BERGY_ABSENT,
        .file = bergy_data_file_blank(),
    };
    reader->blank.file.spec_id = manifest->spec_id;
    if (reader->query->parts & BERGY_READ_PARTITION) {
        reader->blank.file.partition = reader->partition;
        reader->blank.file.partition_count = field_count;
    }
    bool has_rows = manifest->content == BERGY_MANIFEST_DATA;
    reader->next_row_id = has_rows ? manifest->first_row_id : BERGY_ABSENT;
    reader->path.arena = reader->arena;
    reader->referenced_file.arena = reader->arena;
    bergy_stats_reader_init(&reader->stats, reader->arena, reader->query);
}

/*
 * A file that is cut between blocks is valid Avro. Some writers record a wrong size and others
 * wrong counts, so it takes both to show that entries are lost.
 */
static bergy_status check_complete(const entry_reader *reader, size_t size, bergy_error *err)
{
    const bergy_manifest_file *manifest = reader->manifest;
    if (manifest->size_bytes <= (int64_t)size)
        return BERGY_OK;
    bergy_int128 expected =
        (bergy_int128)manifest->added_files + manifest->existing_files + manifest->deleted_files;
    if (bergy_manifest_file_has_counts(manifest) && reader->entry_count >= expected)
        return BERGY_OK;
    return bergy_fail(err, BERGY_CORRUPT, "it is cut short, at %zu of %" PRId64 " bytes", size,
                      manifest->size_bytes);
}

static bergy_status decode(entry_reader *reader, bergy_bytes file, bergy_error *err)
{
    bergy_avro_reader avro;
    BERGY_TRY(bergy_avro_reader_open(&avro, reader->arena, reader->query->cache, file, err));
    BERGY_TRY(bind(reader, avro.schema, err));
    prepare(reader);
    BERGY_TRY(bergy_avro_reader_visit(&avro, read_entry, reader, err));
    return check_complete(reader, file.size, err);
}

bergy_status bergy_manifest_decode(bergy_bytes file, const bergy_manifest_file *manifest,
                                   const bergy_spec *spec, const bergy_type *partition_type,
                                   const bergy_manifest_query *query, bergy_error *err)
{
    assert(spec->field_count == partition_type->field_count);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    entry_reader reader = {&scratch, manifest, spec, partition_type, query};
    bergy_status status = decode(&reader, file, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status read_spec_id(int32_t *out, bergy_arena *arena, bergy_bytes file,
                                 bergy_error *err)
{
    bergy_avro_reader avro;
    BERGY_TRY(bergy_avro_reader_open(&avro, arena, NULL, file, err));
    const bergy_bytes *text = bergy_map_get(&avro.header, bergy_bytes_of("partition-spec-id"));
    int64_t id = 0;
    if (text && (!bergy_text_to_int64(&id, bergy_text_slice(arena, text->data, text->size)) ||
                 id != (int32_t)id))
        return bergy_fail(err, BERGY_CORRUPT, "its \"partition-spec-id\" is not an integer");
    *out = (int32_t)id;
    return BERGY_OK;
}

bergy_status bergy_manifest_spec_id(int32_t *out, bergy_bytes file, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = read_spec_id(out, &scratch, file, err);
    bergy_arena_release(&scratch);
    return status;
}
