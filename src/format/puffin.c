#include "format/puffin.h"

#include <inttypes.h>
#include <string.h>

#include "base/byte_order.h"
#include "base/json_field.h"
#include "base/text.h"

#define MAGIC "PFA1"

enum {
    /* Of the magic, the payload's size and the flags. */
    WORD_SIZE = 4,
    FOOTER_FRAME_SIZE = WORD_SIZE + BERGY_PUFFIN_TRAILER_SIZE,
    FLAG_COMPRESSED = 1,
    /* The id of the metadata column _pos, which a deletion vector is computed for. */
    ROW_POSITION_ID = INT32_MAX - 2,
};

struct bergy_puffin_writer {
    bergy_buffer file;
    bergy_json *footer;
    bergy_json *blobs; /* NULL once finished. */
    bergy_compressor *compressor;
};

bergy_status bergy_puffin_footer_size(size_t *out, bergy_bytes tail, int64_t file_size,
                                      bergy_error *err)
{
    if (tail.size < BERGY_PUFFIN_TRAILER_SIZE ||
        memcmp(tail.data + tail.size - WORD_SIZE, MAGIC, WORD_SIZE) != 0)
        return bergy_fail(err, BERGY_CORRUPT, "not a Puffin file, or cut short");
    const uint8_t *trailer = tail.data + tail.size - BERGY_PUFFIN_TRAILER_SIZE;
    int64_t size = (int64_t)bergy_load_little(trailer, WORD_SIZE) + FOOTER_FRAME_SIZE;
    uint64_t flags = bergy_load_little(trailer + WORD_SIZE, WORD_SIZE);
    if (flags == FLAG_COMPRESSED)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "cannot read a Puffin footer compressed with lz4");
    if (flags != 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "unknown Puffin flags 0x%" PRIx64, flags);
    if (size + WORD_SIZE > file_size)
        return bergy_fail(err, BERGY_CORRUPT, "the Puffin footer is larger than its file");
    if (size > BERGY_PUFFIN_FOOTER_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the Puffin footer exceeds the limit of %d bytes",
                          BERGY_PUFFIN_FOOTER_SIZE_MAX);
    *out = (size_t)size;
    return BERGY_OK;
}

static bergy_status read_fields(bergy_blob *out, bergy_arena *arena, const bergy_json *json,
                                bergy_error *err)
{
    const bergy_json *ids;
    BERGY_TRY(bergy_json_read(&ids, json, "fields", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    out->field_count = bergy_json_size(ids);
    int32_t *fields = BERGY_NEW_ARRAY(arena, int32_t, out->field_count);
    for (size_t i = 0; i < out->field_count; i++) {
        int64_t id = bergy_json_as_int(bergy_json_at(ids, i));
        if (bergy_json_kind_of(bergy_json_at(ids, i)) != BERGY_JSON_INTEGER || id != (int32_t)id)
            return bergy_fail(err, BERGY_CORRUPT, "\"fields\" must hold field ids");
        fields[i] = (int32_t)id;
    }
    out->fields = fields;
    return BERGY_OK;
}

static bergy_status read_blob(bergy_blob *out, bergy_arena *arena, const bergy_json *json,
                              int64_t blobs_end, bergy_error *err)
{
    BERGY_TRY(bergy_json_read_string(&out->type, json, "type", BERGY_REQUIRED, err));
    BERGY_TRY(read_fields(out, arena, json, err));
    BERGY_TRY(bergy_json_read_int64(&out->snapshot_id, json, "snapshot-id", BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_json_read_int64(&out->sequence_number, json, "sequence-number", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&out->offset, json, "offset", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&out->length, json, "length", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&out->compression_codec, json, "compression-codec",
                                     BERGY_OPTIONAL, err));
    if (out->offset < WORD_SIZE || out->length < 0 || out->length > blobs_end - out->offset)
        return bergy_fail(err, BERGY_CORRUPT,
                          "no blob of %" PRId64 " bytes can be at offset %" PRId64, out->length,
                          out->offset);
    return bergy_json_read_string_map(&out->properties, json, "properties", BERGY_OPTIONAL, err);
}

static bergy_status read_payload(bergy_puffin_footer *out, bergy_arena *arena, bergy_bytes payload,
                                 int64_t blobs_end, bergy_error *err)
{
    bergy_json *json;
    const bergy_json *listed;
    BERGY_TRY(bergy_json_parse(&json, arena, payload, err));
    BERGY_TRY(bergy_json_read(&listed, json, "blobs", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    BERGY_VECTOR(bergy_blob) blobs = {0};
    for (size_t i = 0; i < bergy_json_size(listed); i++) {
        bergy_blob blob = {0};
        BERGY_TRY(read_blob(&blob, arena, bergy_json_at(listed, i), blobs_end, err));
        BERGY_PUSH(arena, &blobs, blob);
    }
    *out = (bergy_puffin_footer){blobs.items, blobs.count, NULL};
    return bergy_json_read_string_map(&out->properties, json, "properties", BERGY_OPTIONAL, err);
}

bergy_status bergy_puffin_footer_decode(bergy_puffin_footer *out, bergy_arena *arena,
                                        bergy_bytes tail, int64_t file_size, bergy_error *err)
{
    size_t size;
    BERGY_TRY(bergy_puffin_footer_size(&size, tail, file_size, err));
    if (size > tail.size)
        return bergy_fail(err, BERGY_CORRUPT, "the Puffin footer is cut short");
    const uint8_t *footer = tail.data + tail.size - size;
    bool is_whole = (int64_t)tail.size == file_size;
    if (memcmp(footer, MAGIC, WORD_SIZE) != 0 ||
        (is_whole && memcmp(tail.data, MAGIC, WORD_SIZE) != 0))
        return bergy_fail(err, BERGY_CORRUPT, "the Puffin file lacks its magic bytes");
    bergy_bytes payload = {footer + WORD_SIZE, size - FOOTER_FRAME_SIZE};
    if (read_payload(out, arena, payload, file_size - (int64_t)size, err) != BERGY_OK)
        return bergy_fail(err, BERGY_CORRUPT, "reading the Puffin footer: %s", err->message);
    return BERGY_OK;
}

bergy_status bergy_blob_decode(bergy_bytes *out, bergy_arena *arena, const bergy_blob *blob,
                               bergy_bytes stored, bergy_error *err)
{
    if ((int64_t)stored.size != blob->length)
        return bergy_fail(err, BERGY_CORRUPT, "the blob has %zu of its %" PRId64 " bytes",
                          stored.size, blob->length);
    if (!blob->compression_codec) {
        *out = stored;
        return BERGY_OK;
    }
    if (!bergy_text_equal(blob->compression_codec, "zstd"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read a blob compressed with \"%s\"",
                          blob->compression_codec);
    bergy_buffer contents = {.arena = arena};
    BERGY_TRY(bergy_decompress(&contents, bergy_compressor_new(arena), BERGY_CODEC_ZSTD, stored,
                               BERGY_PUFFIN_BLOB_SIZE_MAX, err));
    *out = bergy_buffer_bytes(&contents);
    return BERGY_OK;
}

bergy_puffin_writer *bergy_puffin_writer_new(bergy_arena *arena)
{
    bergy_puffin_writer *writer = BERGY_NEW(arena, bergy_puffin_writer);
    writer->file.arena = arena;
    writer->compressor = bergy_compressor_new(arena);
    writer->footer = bergy_json_object(arena);
    writer->blobs = bergy_json_set_array(writer->footer, "blobs");
    bergy_json_set_string(bergy_json_set_object(writer->footer, "properties"), "created-by",
                          "Bergy " BERGY_VERSION);
    bergy_buffer_print(&writer->file, MAGIC);
    return writer;
}

/* List `blob`, whose bytes are those from `start` to the end of the file so far. */
static void describe(bergy_puffin_writer *writer, bergy_blob *blob, size_t start)
{
    assert(writer->blobs);
    blob->offset = (int64_t)start;
    blob->length = (int64_t)(writer->file.size - start);
    bergy_json *json = bergy_json_push_object(writer->blobs);
    bergy_json_set_string(json, "type", blob->type);
    bergy_json *fields = bergy_json_set_array(json, "fields");
    for (size_t i = 0; i < blob->field_count; i++)
        bergy_json_push_int(fields, blob->fields[i]);
    bergy_json_set_int(json, "snapshot-id", blob->snapshot_id);
    bergy_json_set_int(json, "sequence-number", blob->sequence_number);
    bergy_json_set_int(json, "offset", blob->offset);
    bergy_json_set_int(json, "length", blob->length);
    if (blob->compression_codec)
        bergy_json_set_string(json, "compression-codec", blob->compression_codec);
    if (blob->properties)
        bergy_json_set(json, "properties", blob->properties);
}

void bergy_puffin_add(bergy_puffin_writer *writer, bergy_blob *blob, bergy_codec codec,
                      bergy_bytes contents)
{
    assert(codec == BERGY_CODEC_NONE || codec == BERGY_CODEC_ZSTD);
    size_t start = writer->file.size;
    bergy_compress(&writer->file, writer->compressor, codec, contents);
    blob->compression_codec = codec == BERGY_CODEC_ZSTD ? "zstd" : NULL;
    describe(writer, blob, start);
}

bergy_status bergy_puffin_add_vector(bergy_blob *out, bergy_puffin_writer *writer,
                                     const char *referenced_data_file, const bergy_bitmap *deleted,
                                     bergy_error *err)
{
    static const int32_t fields[] = {ROW_POSITION_ID};
    size_t start = writer->file.size;
    BERGY_TRY(bergy_bitmap_encode_vector(&writer->file, deleted, err));

    bergy_arena *arena = writer->file.arena;
    bergy_json *properties = bergy_json_object(arena);
    bergy_json_set_string(properties, "referenced-data-file", referenced_data_file);
    bergy_json_set_string(properties, "cardinality",
                          bergy_text_format(arena, "%" PRId64, bergy_bitmap_cardinality(deleted)));
    *out = (bergy_blob){.type = BERGY_BLOB_DELETION_VECTOR,
                        .fields = fields,
                        .field_count = BERGY_COUNT(fields),
                        .snapshot_id = -1,
                        .sequence_number = -1,
                        .properties = properties};
    describe(writer, out, start);
    return BERGY_OK;
}

bergy_status bergy_puffin_finish(bergy_bytes *out, bergy_puffin_writer *writer, bergy_error *err)
{
    assert(writer->blobs);
    writer->blobs = NULL;
    bergy_buffer *file = &writer->file;
    bergy_buffer_print(file, MAGIC);
    size_t start = file->size;
    bergy_json_print(file, writer->footer);
    size_t size = file->size - start;
    if (size > BERGY_PUFFIN_FOOTER_SIZE_MAX - FOOTER_FRAME_SIZE)
        return bergy_fail(err, BERGY_LIMIT, "the Puffin footer would exceed the limit of %d bytes",
                          BERGY_PUFFIN_FOOTER_SIZE_MAX);
    uint8_t size_and_flags[2 * WORD_SIZE] = {0};
    bergy_store_little(size_and_flags, WORD_SIZE, size);
    bergy_buffer_append(file, size_and_flags, sizeof size_and_flags);
    bergy_buffer_print(file, MAGIC);
    *out = bergy_buffer_bytes(file);
    return BERGY_OK;
}
