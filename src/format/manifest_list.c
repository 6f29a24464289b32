#include "format/manifest_list.h"

#include <string.h>

#include "base/text.h"
#include "format/avro/container.h"
#include "format/avro/record.h"

enum {
    /* A file that is cut between blocks looks whole, so a list is rarely more than one. */
    BLOCK_SIZE = 16 * 1024 * 1024,
};

enum {
    READ_LONG,
    READ_PATH,
    READ_SPEC_ID,
    READ_CONTENT,
    READ_PARTITIONS,
    READ_KEY_METADATA,
    READ_CONTAINS_NULL,
    READ_CONTAINS_NAN,
    READ_LOWER_BOUND,
    READ_UPPER_BOUND,
};

#define INTO(member) READ_LONG, offsetof(bergy_manifest_file, member)

static const bergy_avro_slot manifest_slots[] = {
    {500, "manifest_path", BERGY_AVRO_STRING, 0, 1, READ_PATH},
    {501, "manifest_length", BERGY_AVRO_LONG, 0, 1, INTO(size_bytes)},
    {502, "partition_spec_id", BERGY_AVRO_INT, 0, 1, READ_SPEC_ID},
    {517, "content", BERGY_AVRO_INT, 2, 2, READ_CONTENT},
    {515, "sequence_number", BERGY_AVRO_LONG, 2, 2, INTO(sequence_number)},
    {516, "min_sequence_number", BERGY_AVRO_LONG, 2, 2, INTO(min_sequence_number)},
    {503, "added_snapshot_id", BERGY_AVRO_LONG, 0, 2, INTO(added_snapshot_id)},
    {504, "added_files_count", BERGY_AVRO_INT, 0, 2, INTO(added_files)},
    {505, "existing_files_count", BERGY_AVRO_INT, 0, 2, INTO(existing_files)},
    {506, "deleted_files_count", BERGY_AVRO_INT, 0, 2, INTO(deleted_files)},
    {512, "added_rows_count", BERGY_AVRO_LONG, 0, 2, INTO(added_rows)},
    {513, "existing_rows_count", BERGY_AVRO_LONG, 0, 2, INTO(existing_rows)},
    {514, "deleted_rows_count", BERGY_AVRO_LONG, 0, 2, INTO(deleted_rows)},
    {507, "partitions", BERGY_AVRO_ARRAY, 0, 0, READ_PARTITIONS},
    {519, "key_metadata", BERGY_AVRO_BYTES, 0, 0, READ_KEY_METADATA},
    {520, "first_row_id", BERGY_AVRO_LONG, 3, 0, INTO(first_row_id)},
};

static const bergy_avro_slot summary_slots[] = {
    {509, "contains_null", BERGY_AVRO_BOOLEAN, 0, 1, READ_CONTAINS_NULL},
    {518, "contains_nan", BERGY_AVRO_BOOLEAN, 0, 0, READ_CONTAINS_NAN},
    {510, "lower_bound", BERGY_AVRO_BYTES, 0, 0, READ_LOWER_BOUND},
    {511, "upper_bound", BERGY_AVRO_BYTES, 0, 0, READ_UPPER_BOUND},
};

bergy_manifest_file bergy_manifest_file_blank(void)
{
    return (bergy_manifest_file){
        .size_bytes = BERGY_ABSENT,
        .added_snapshot_id = BERGY_ABSENT,
        .added_files = BERGY_ABSENT,
        .existing_files = BERGY_ABSENT,
        .deleted_files = BERGY_ABSENT,
        .added_rows = BERGY_ABSENT,
        .existing_rows = BERGY_ABSENT,
        .deleted_rows = BERGY_ABSENT,
        .first_row_id = BERGY_ABSENT,
    };
}

bool bergy_manifest_file_has_counts(const bergy_manifest_file *manifest)
{
    return manifest->added_files >= 0 && manifest->existing_files >= 0 &&
           manifest->deleted_files >= 0 && manifest->added_rows >= 0 &&
           manifest->existing_rows >= 0 && manifest->deleted_rows >= 0;
}

bool bergy_manifest_file_may_be_live(const bergy_manifest_file *manifest)
{
    return manifest->added_files != 0 || manifest->existing_files != 0;
}

typedef struct list_decoder {
    bergy_arena *arena;
    bergy_manifest_files *manifests;
    bergy_avro_steps steps;
    bergy_avro_steps summary_steps;
} list_decoder;

static bergy_partition_summary read_summary(const list_decoder *decoder, bergy_avro_cursor *in)
{
    bergy_partition_summary summary = {0};
    for (size_t i = 0; i < decoder->summary_steps.count; i++) {
        const bergy_avro_step *step = &decoder->summary_steps.items[i];
        if (!bergy_avro_enter(in, step))
            continue;
        switch (step->slot->action) {
        case READ_CONTAINS_NULL:
            summary.contains_null = bergy_avro_read_boolean(in);
            break;
        case READ_CONTAINS_NAN:
            summary.has_contains_nan = true;
            summary.contains_nan = bergy_avro_read_boolean(in);
            break;
        case READ_LOWER_BOUND:
            summary.lower_bound = bergy_bytes_copy(decoder->arena, bergy_avro_read_bytes(in));
            break;
        default:
            summary.upper_bound = bergy_bytes_copy(decoder->arena, bergy_avro_read_bytes(in));
        }
    }
    return summary;
}

static bergy_status read_summaries(bergy_manifest_file *manifest, const list_decoder *decoder,
                                   bergy_avro_cursor *in, bergy_error *err)
{
    static const bergy_partition_summary none[1];
    BERGY_VECTOR(bergy_partition_summary) summaries = {0};
    for (size_t count; (count = bergy_avro_read_count(in)) > 0;) {
        if (summaries.count + count > BERGY_MANIFEST_LIST_PARTITIONS_MAX)
            return bergy_fail(err, BERGY_LIMIT, "a manifest has more than %d partition fields",
                              BERGY_MANIFEST_LIST_PARTITIONS_MAX);
        for (; count > 0; count--)
            BERGY_PUSH(decoder->arena, &summaries, read_summary(decoder, in));
    }
    manifest->partitions = summaries.items ? summaries.items : none;
    manifest->partition_count = summaries.count;
    return BERGY_OK;
}

static bergy_status read_field(bergy_manifest_file *manifest, const list_decoder *decoder,
                               const bergy_avro_slot *slot, bergy_avro_cursor *in, bergy_error *err)
{
    bergy_bytes path;
    switch (slot->action) {
    case READ_PATH:
        path = bergy_bytes_copy(decoder->arena, bergy_avro_read_bytes(in));
        manifest->path = (const char *)path.data;
        if (strlen(manifest->path) != path.size)
            bergy_avro_fail(in);
        break;
    case READ_SPEC_ID:
        manifest->spec_id = bergy_avro_read_int(in);
        break;
    case READ_CONTENT:
        manifest->content = (bergy_manifest_content)bergy_avro_read_int(in);
        if (manifest->content != BERGY_MANIFEST_DATA && manifest->content != BERGY_MANIFEST_DELETES)
            return bergy_fail(err, BERGY_CORRUPT, "a manifest has the unknown content %d",
                              manifest->content);
        break;
    case READ_PARTITIONS:
        return read_summaries(manifest, decoder, in, err);
    case READ_KEY_METADATA:
        manifest->key_metadata = bergy_bytes_copy(decoder->arena, bergy_avro_read_bytes(in));
        break;
    default:
        *(int64_t *)((char *)manifest + slot->offset) = bergy_avro_read_long(in);
    }
    return BERGY_OK;
}

static bergy_status read_manifest(bergy_avro_cursor *in, void *context, bergy_error *err)
{
    const list_decoder *decoder = context;
    bergy_manifest_file manifest = bergy_manifest_file_blank();
    for (size_t i = 0; i < decoder->steps.count; i++) {
        const bergy_avro_step *step = &decoder->steps.items[i];
        if (bergy_avro_enter(in, step))
            BERGY_TRY(read_field(&manifest, decoder, step->slot, in, err));
    }
    if (manifest.sequence_number < 0)
        return bergy_fail(err, BERGY_CORRUPT, "a manifest has a negative sequence number");
    /* Some writers leave it unassigned. Zero is never too high. */
    if (manifest.min_sequence_number < 0)
        manifest.min_sequence_number = 0;
    BERGY_PUSH(decoder->arena, decoder->manifests, manifest);
    return BERGY_OK;
}

static bergy_status decode(list_decoder *decoder, bergy_arena *scratch, bergy_bytes file,
                           bergy_error *err)
{
    bergy_avro_reader reader;
    BERGY_TRY(bergy_avro_reader_open(&reader, scratch, NULL, file, err));
    if (bergy_avro_reader_exceeds(&reader, BERGY_MANIFEST_LIST_COUNT_MAX))
        return bergy_fail(err, BERGY_LIMIT, "it lists more than %d manifests",
                          BERGY_MANIFEST_LIST_COUNT_MAX);
    BERGY_TRY(bergy_avro_bind(&decoder->steps, scratch, reader.schema, manifest_slots,
                              BERGY_COUNT(manifest_slots), err));
    for (size_t i = 0; i < decoder->steps.count; i++) {
        const bergy_avro_step *step = &decoder->steps.items[i];
        if (step->slot && step->slot->action == READ_PARTITIONS)
            BERGY_TRY(bergy_avro_bind(&decoder->summary_steps, scratch, step->type->fields[0].type,
                                      summary_slots, BERGY_COUNT(summary_slots), err));
    }
    return bergy_avro_reader_visit(&reader, read_manifest, decoder, err);
}

bergy_status bergy_manifest_list_decode(bergy_manifest_files *out, bergy_arena *arena,
                                        bergy_bytes file, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    *out = (bergy_manifest_files){0};
    bergy_status status = decode(&(list_decoder){arena, out}, &scratch, file, err);
    bergy_arena_release(&scratch);
    return status;
}

static void write_summaries(bergy_buffer *out, const bergy_manifest_file *manifest)
{
    if (!bergy_avro_write_presence(out, manifest->partitions != NULL))
        return;
    if (manifest->partition_count > 0)
        bergy_avro_write_long(out, (int64_t)manifest->partition_count);
    for (size_t i = 0; manifest->partitions && i < manifest->partition_count; i++) {
        const bergy_partition_summary *summary = &manifest->partitions[i];
        bergy_buffer_put(out, summary->contains_null);
        if (bergy_avro_write_presence(out, summary->has_contains_nan))
            bergy_buffer_put(out, summary->contains_nan);
        bergy_avro_write_optional_bytes(out, summary->lower_bound);
        bergy_avro_write_optional_bytes(out, summary->upper_bound);
    }
    bergy_avro_write_long(out, 0);
}

/* In the order of manifest_slots. */
static void write_manifest(bergy_buffer *out, const bergy_manifest_file *manifest, int version)
{
    bergy_avro_write_string(out, manifest->path);
    bergy_avro_write_long(out, manifest->size_bytes);
    bergy_avro_write_long(out, manifest->spec_id);
    if (version >= 2) {
        bergy_avro_write_long(out, manifest->content);
        bergy_avro_write_long(out, manifest->sequence_number);
        bergy_avro_write_long(out, manifest->min_sequence_number);
    }
    if (version >= 2 || bergy_avro_write_presence(out, manifest->added_snapshot_id != BERGY_ABSENT))
        bergy_avro_write_long(out, manifest->added_snapshot_id);
    const int64_t counts[] = {manifest->added_files,   manifest->existing_files,
                              manifest->deleted_files, manifest->added_rows,
                              manifest->existing_rows, manifest->deleted_rows};
    for (size_t i = 0; i < BERGY_COUNT(counts); i++)
        (version >= 2 ? bergy_avro_write_long : bergy_avro_write_optional_count)(out, counts[i]);
    write_summaries(out, manifest);
    bergy_avro_write_optional_bytes(out, manifest->key_metadata);
    if (version >= 3)
        bergy_avro_write_optional_count(out, manifest->first_row_id);
}

/* Give a manifest what it can get only once its snapshot is known. */
static bergy_status assign(bergy_manifest_file *manifest, int64_t *next_row_id,
                           const bergy_manifest_list_header *header, bergy_error *err)
{
    int version = header->format_version;
    if (version == 1 && manifest->content != BERGY_MANIFEST_DATA)
        return bergy_fail(err, BERGY_INVALID, "format version 1 has no delete files");
    if (version >= 2 && !bergy_manifest_file_has_counts(manifest))
        return bergy_fail(err, BERGY_INVALID, "manifest \"%s\" has no counts", manifest->path);
    if (manifest->sequence_number == BERGY_ABSENT)
        manifest->sequence_number = header->sequence_number;
    if (manifest->min_sequence_number == BERGY_ABSENT)
        manifest->min_sequence_number = header->sequence_number;
    if (version < 3 || manifest->content != BERGY_MANIFEST_DATA || manifest->first_row_id >= 0)
        return BERGY_OK;
    manifest->first_row_id = *next_row_id;
    if (__builtin_add_overflow(*next_row_id, manifest->added_rows, next_row_id) ||
        __builtin_add_overflow(*next_row_id, manifest->existing_rows, next_row_id))
        return bergy_fail(err, BERGY_LIMIT, "the table has run out of row ids");
    return BERGY_OK;
}

static const char *describe_partitions(const bergy_avro_slot *slot, const void *context)
{
    return slot->action == READ_PARTITIONS ? context : NULL;
}

static const char *list_schema(bergy_arena *arena, int version)
{
    const char *summary = bergy_avro_record_schema(arena, "r508", summary_slots,
                                                   BERGY_COUNT(summary_slots), version, NULL, NULL);
    const char *partitions =
        bergy_text_format(arena, "{\"type\":\"array\",\"items\":%s,\"element-id\":508}", summary);
    return bergy_avro_record_schema(arena, "manifest_file", manifest_slots,
                                    BERGY_COUNT(manifest_slots), version, describe_partitions,
                                    partitions);
}

static bergy_json *list_properties(bergy_arena *arena, const bergy_manifest_list_header *header)
{
    bergy_json *properties = bergy_json_object(arena);
    bergy_avro_header_set_long(properties, "snapshot-id", header->snapshot_id);
    if (header->parent_snapshot_id)
        bergy_avro_header_set_long(properties, "parent-snapshot-id", *header->parent_snapshot_id);
    else
        bergy_json_set_string(properties, "parent-snapshot-id", "null");
    if (header->format_version >= 2)
        bergy_avro_header_set_long(properties, "sequence-number", header->sequence_number);
    if (header->format_version >= 3)
        bergy_avro_header_set_long(properties, "first-row-id", header->first_row_id);
    bergy_avro_header_set_long(properties, "format-version", header->format_version);
    return properties;
}

bergy_status bergy_manifest_list_encode(bergy_buffer *out, int64_t *added_rows,
                                        const bergy_manifest_list_header *header,
                                        const bergy_manifest_files *manifests, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_avro_writer writer;
    bergy_avro_writer_open(&writer, &scratch, list_schema(&scratch, header->format_version),
                           list_properties(&scratch, header), header->codec);
    writer.block_size = BLOCK_SIZE;

    bergy_status status = BERGY_OK;
    int64_t next_row_id = header->first_row_id;
    for (size_t i = 0; i < manifests->count; i++) {
        bergy_manifest_file manifest = manifests->items[i];
        status = assign(&manifest, &next_row_id, header, err);
        if (status != BERGY_OK)
            goto done;
        write_manifest(&writer.block, &manifest, header->format_version);
        bergy_avro_writer_next(&writer);
    }
    bergy_bytes file = bergy_avro_writer_finish(&writer);
    bergy_buffer_append(out, file.data, file.size);
    *added_rows = next_row_id - header->first_row_id;

done:
    bergy_arena_release(&scratch);
    return status;
}
