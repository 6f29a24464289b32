/* Our writers make the seeds. A paragraph is the first line, and for a data file the second too. */
#include <string.h>

#include "fuzz/targets/avro.h"

enum {
    RECORD_COUNT = 2
};

static const uint8_t ZEROS[16];

static void write_sample(bergy_buffer *out, const bergy_avro_type *type);

static void write_fields(bergy_buffer *out, const bergy_avro_type *type)
{
    for (size_t i = 0; i < type->field_count; i++)
        write_sample(out, type->fields[i].type);
}

static void write_sample(bergy_buffer *out, const bergy_avro_type *type)
{
    bool is_uuid = bergy_text_equal(type->logical_type, "uuid");
    switch (type->kind) {
    case BERGY_AVRO_NULL:
        break;
    case BERGY_AVRO_FLOAT:
        bergy_avro_write_float(out, 1.5F);
        break;
    case BERGY_AVRO_DOUBLE:
        bergy_avro_write_double(out, 2.5);
        break;
    case BERGY_AVRO_BYTES:
    case BERGY_AVRO_STRING:
        bergy_avro_write_string(out, is_uuid ? "00000000-0000-4000-8000-00000000000a" : "a");
        break;
    case BERGY_AVRO_FIXED:
        bergy_buffer_append(out, ZEROS, type->size);
        break;
    case BERGY_AVRO_RECORD:
        write_fields(out, type);
        break;
    case BERGY_AVRO_ARRAY:
    case BERGY_AVRO_MAP:
        bergy_avro_write_long(out, 1);
        write_fields(out, type);
        bergy_avro_write_long(out, 0);
        break;
    case BERGY_AVRO_UNION:
        bergy_avro_write_long(out, (int64_t)type->field_count - 1);
        write_sample(out, type->fields[type->field_count - 1].type);
        break;
    default:
        bergy_avro_write_long(out, 0);
    }
}

static bergy_bytes write_rows(bergy_arena *arena, bergy_bytes schema, bergy_codec codec)
{
    const bergy_avro_type *type;
    bergy_error err;
    fuzz_require(bergy_avro_schema_parse(&type, arena, schema, &err), &err);
    bergy_avro_writer writer;
    bergy_avro_writer_open(&writer, arena, (const char *)schema.data, NULL, codec);
    for (int i = 0; i < RECORD_COUNT; i++) {
        write_sample(&writer.block, type);
        bergy_avro_writer_next(&writer);
    }
    return bergy_avro_writer_finish(&writer);
}

static bergy_value sample_value(const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_STRING || type->kind == BERGY_TYPE_BINARY)
        return (bergy_value){.bytes = bergy_bytes_of("ab")};
    if (type->kind == BERGY_TYPE_UUID || type->kind == BERGY_TYPE_FIXED)
        return (bergy_value){.bytes = {ZEROS, type->length ? (size_t)type->length : sizeof ZEROS}};
    return (bergy_value){.unscaled = 1};
}

static bergy_data_file sample_file(bergy_arena *arena, const bergy_manifest_header *header)
{
    static const int64_t offsets[] = {4, 900};
    const bergy_type *columns = header->schema->root;
    bergy_column_stats *stats = BERGY_NEW_ARRAY(arena, bergy_column_stats, columns->field_count);
    for (size_t i = 0; i < columns->field_count; i++) {
        bergy_buffer bound = {.arena = arena};
        bergy_value value = sample_value(columns->fields[i].type);
        bergy_value_encode(&bound, columns->fields[i].type, &value);
        bergy_bytes bytes = bergy_buffer_bytes(&bound);
        stats[i] = (bergy_column_stats){columns->fields[i].id, 40, 10, 1, 0, bytes, bytes};
    }
    bergy_value *partition = BERGY_NEW_ARRAY(arena, bergy_value, header->spec->field_count);
    for (size_t i = 0; i < header->spec->field_count; i++)
        partition[i] = sample_value(header->partition_type->fields[i].type);

    bergy_data_file file = bergy_data_file_blank();
    file.path = "f";
    file.partition = partition;
    file.partition_count = header->spec->field_count;
    file.record_count = 10;
    file.size_bytes = 1000;
    file.stats = stats;
    file.stats_count = columns->field_count;
    file.split_offsets = offsets;
    file.split_offset_count = BERGY_COUNT(offsets);
    return file;
}

static void make_delete_file(bergy_data_file *file, bool is_vector)
{
    static const int32_t ids[] = {1};
    file->content = is_vector ? BERGY_CONTENT_POSITION_DELETES : BERGY_CONTENT_EQUALITY_DELETES;
    if (is_vector) {
        file->format = BERGY_FILE_PUFFIN;
        file->referenced_data_file = "g";
        file->content_offset = 4;
        file->content_size_bytes = 40;
    } else {
        file->equality_ids = ids;
        file->equality_id_count = BERGY_COUNT(ids);
    }
}

static bergy_bytes write_manifest(bergy_manifest_file *manifest, bergy_arena *arena,
                                  const bergy_manifest_header *header)
{
    bergy_manifest_writer *writer;
    bergy_error err;
    fuzz_require(bergy_manifest_writer_open(&writer, arena, header, &err), &err);
    bergy_manifest_entry entries[RECORD_COUNT] = {
        {BERGY_ENTRY_ADDED, 7, BERGY_ABSENT, BERGY_ABSENT, sample_file(arena, header)},
        {BERGY_ENTRY_EXISTING, 6, 2, 2, sample_file(arena, header)},
    };
    for (size_t i = 0; i < RECORD_COUNT; i++) {
        if (header->content == BERGY_MANIFEST_DELETES)
            make_delete_file(&entries[i].file, i > 0);
        fuzz_require(bergy_manifest_writer_add(writer, &entries[i], &err), &err);
    }
    return bergy_manifest_writer_finish(manifest, arena, writer);
}

static bergy_bytes write_metadata(bergy_arena *arena, const bergy_json *context, bergy_codec codec)
{
    bergy_manifest_header header;
    bergy_error err;
    fuzz_require(fuzz_avro_header(&header, arena, context, &err), &err);
    header.format_version = (int)bergy_json_as_int(bergy_json_get(context, "version"));
    header.codec = codec;
    bergy_manifest_file manifest;
    bergy_bytes file = write_manifest(&manifest, arena, &header);
    if (!bergy_json_get(context, "list"))
        return file;

    manifest.path = "m";
    bergy_manifest_files manifests = {0};
    for (int i = 0; i < RECORD_COUNT; i++)
        BERGY_PUSH(arena, &manifests, manifest);
    bergy_manifest_list_header list = {header.format_version, codec, 7, NULL, 5, 100};
    bergy_buffer out = {.arena = arena};
    int64_t added_rows;
    fuzz_require(bergy_manifest_list_encode(&out, &added_rows, &list, &manifests, &err), &err);
    return bergy_buffer_bytes(&out);
}

static void append_parts(bergy_buffer *seed, bergy_bytes file)
{
    bergy_avro_reader reader;
    bergy_avro_block block;
    bergy_error err;
    fuzz_require(bergy_avro_reader_open(&reader, seed->arena, NULL, file, &err), &err);
    fuzz_require(bergy_avro_block_open(&block, &reader, &reader.file, &err), &err);
    const bergy_bytes *schema = bergy_map_get(&reader.header, bergy_bytes_of("avro.schema"));
    bergy_buffer_printf(seed, "%.*s\n%c", (int)schema->size, schema->data, (int)block.count);
    bergy_buffer_append(seed, block.in.next, bergy_avro_remaining(&block.in));
}

/* The sync markers are random, and a seed must be the same on every run. */
static void append_whole(bergy_buffer *seed, bergy_bytes file)
{
    const uint8_t *sync = file.data + file.size - BERGY_AVRO_SYNC_SIZE;
    bergy_buffer_put(seed, '\n');
    bergy_buffer_append(seed, file.data, file.size);
    for (uint8_t *found; (found = memmem(seed->data, seed->size, sync, BERGY_AVRO_SYNC_SIZE));)
        memset(found, 's', BERGY_AVRO_SYNC_SIZE);
}

void fuzz_avro_make_seeds(fuzz_inputs *out, bergy_arena *arena, bergy_bytes paragraph)
{
    static const bergy_codec codecs[] = {BERGY_CODEC_NONE, BERGY_CODEC_DEFLATE, BERGY_CODEC_ZSTD,
                                         BERGY_CODEC_SNAPPY};
    bergy_json *context;
    bergy_error err;
    fuzz_require(fuzz_take_json(&context, arena, &paragraph, &err), &err);
    for (size_t i = 0; i < BERGY_COUNT(codecs); i++) {
        bergy_bytes file = paragraph.size > 0 ? write_rows(arena, paragraph, codecs[i])
                                              : write_metadata(arena, context, codecs[i]);
        bergy_buffer seed = {.arena = arena};
        bergy_buffer_printf(&seed, "%s\n", bergy_json_text(arena, context));
        if (codecs[i] == BERGY_CODEC_NONE)
            append_parts(&seed, file);
        else
            append_whole(&seed, file);
        BERGY_PUSH(arena, out, bergy_buffer_bytes(&seed));
    }
}
