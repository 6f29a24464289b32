#include "format/puffin.h"

#include "base/byte_order.h"
#include "support/testing.h"

static bergy_status decode(bergy_puffin_footer *footer, bergy_bytes file)
{
    return bergy_puffin_footer_decode(footer, test_arena, file, (int64_t)file.size, test_err);
}

static bergy_bytes stored_at(bergy_bytes file, const bergy_blob *blob)
{
    return (bergy_bytes){file.data + blob->offset, (size_t)blob->length};
}

/* A file with four bytes of blobs. */
static bergy_bytes file_of(const char *json, uint32_t flags)
{
    const char *payload = bergy_json_text(test_arena, test_json(json));
    uint8_t words[8];
    bergy_store_little(words, 4, bergy_bytes_of(payload).size);
    bergy_store_little(words + 4, 4, flags);
    bergy_buffer file = {.arena = test_arena};
    bergy_buffer_printf(&file, "PFA1blobPFA1%s", payload);
    bergy_buffer_append(&file, words, sizeof words);
    bergy_buffer_print(&file, "PFA1");
    return bergy_buffer_bytes(&file);
}

static bergy_bytes file_with_blob(const char *members)
{
    const char *json = bergy_text_format(
        test_arena, "{'blobs':[{'type':'t','snapshot-id':1,'sequence-number':1,%s}]}", members);
    return file_of(json, 0);
}

TEST(a_written_file_reads_back_from_its_tail)
{
    bergy_puffin_writer *writer = bergy_puffin_writer_new(test_arena);
    bergy_blob sketch = {"sketch", (int32_t[]){3, 2}, 2, 9007199254740993, 7};
    bergy_puffin_add(writer, &sketch, BERGY_CODEC_ZSTD, bergy_bytes_of("contents"));
    bergy_bitmap *deleted = bergy_bitmap_new(test_arena);
    bergy_bitmap_add(deleted, 42);
    bergy_blob vector;
    bergy_bytes file;
    assert_ok(bergy_puffin_add_vector(&vector, writer, "/a.parquet", deleted, test_err));
    assert_ok(bergy_puffin_finish(&file, writer, test_err));

    size_t size = BERGY_PUFFIN_TRAILER_SIZE;
    bergy_bytes tail = {file.data + file.size - size, size};
    assert_ok(bergy_puffin_footer_size(&size, tail, (int64_t)file.size, test_err));
    tail = (bergy_bytes){file.data + file.size - size, size};
    bergy_puffin_footer footer;
    assert_ok(bergy_puffin_footer_decode(&footer, test_arena, tail, (int64_t)file.size, test_err));
    assert_int_equal(footer.blob_count, 2);

    const bergy_blob *blob = &footer.blobs[0];
    bergy_bytes contents;
    assert_true(blob->snapshot_id == 9007199254740993 && blob->sequence_number == 7);
    assert_true(blob->field_count == 2 && blob->fields[0] == 3 && blob->fields[1] == 2);
    assert_ok(bergy_blob_decode(&contents, test_arena, blob, stored_at(file, blob), test_err));
    assert_true(bergy_bytes_equal(contents, bergy_bytes_of("contents")));

    blob = &footer.blobs[1];
    assert_true(blob->offset == vector.offset && blob->length == vector.length);
    assert_true(bergy_json_equal(
        blob->properties, test_json("{'referenced-data-file':'/a.parquet','cardinality':'1'}")));
    assert_ok(bergy_bitmap_decode_vector(&deleted, test_arena, stored_at(file, blob), test_err));
    assert_int_equal(bergy_bitmap_maximum(deleted), 42);

    for (size = 0; size < file.size; size++)
        assert_int_not_equal(decode(&footer, (bergy_bytes){file.data, size}), BERGY_OK);
}

TEST(a_bad_footer_is_refused_with_its_cause)
{
    static const char *const faults[][2] = {
        {"'fields':[],'offset':4,'length':5", "no blob of 5 bytes"},
        {"'fields':[],'offset':0,'length':4", "at offset 0"},
        {"'fields':[],'offset':4,'length':-1", "no blob of -1 bytes"},
        {"'fields':[],'offset':9223372036854775807,'length':1", "no blob of 1 bytes"},
        {"'fields':[4294967296],'offset':4,'length':4", "field ids"},
        {"'fields':[],'length':4", "offset"},
        {"'fields':[],'offset':4,'length':4,'properties':{'a':1}", "properties"},
    };
    bergy_puffin_footer footer;
    for (size_t i = 0; i < BERGY_COUNT(faults); i++)
        assert_fails(decode(&footer, file_with_blob(faults[i][0])), BERGY_CORRUPT, faults[i][1]);
    assert_fails(decode(&footer, file_of("[]", 0)), BERGY_CORRUPT, "Puffin footer");
    assert_fails(decode(&footer, file_of("{'blobs':[]}", 256)), BERGY_UNSUPPORTED, "flags 0x100");
    bergy_bytes file = file_of("{'blobs':[]}", 0);
    assert_fails(decode(&footer, (bergy_bytes){file.data + 1, file.size - 1}), BERGY_CORRUPT,
                 "magic");
}

TEST(a_footer_past_the_limit_is_refused_before_it_is_read)
{
    bergy_bytes trailer = {(const uint8_t *)"\0\0\0\x10\0\0\0\0PFA1", BERGY_PUFFIN_TRAILER_SIZE};
    size_t size;
    assert_fails(bergy_puffin_footer_size(&size, trailer, INT32_MAX, test_err), BERGY_LIMIT,
                 "limit of 268435456 bytes");
}

TEST(a_blob_of_a_terabyte_is_refused_at_the_limit)
{
    enum {
        MIB = 1 << 20
    };
    bergy_buffer frame = {.arena = test_arena};
    bergy_compress(&frame, bergy_compressor_new(test_arena), BERGY_CODEC_ZSTD,
                   (bergy_bytes){bergy_arena_alloc(test_arena, MIB, 16), 16 * MIB});
    bergy_buffer stored = {.arena = test_arena};
    for (int i = 0; i < MIB / 16; i++)
        bergy_buffer_append(&stored, frame.data, frame.size);
    bergy_blob blob = {.length = (int64_t)stored.size, .compression_codec = "zstd"};
    bergy_bytes contents;
    assert_fails(
        bergy_blob_decode(&contents, test_arena, &blob, bergy_buffer_bytes(&stored), test_err),
        BERGY_LIMIT, "limit of 1073741824 bytes");
}

TEST(lz4_is_refused_by_name)
{
    bergy_puffin_footer footer;
    bergy_bytes contents;
    assert_fails(decode(&footer, file_of("{'blobs':[]}", 1)), BERGY_UNSUPPORTED, "lz4");
    bergy_bytes file =
        file_with_blob("'fields':[],'offset':4,'length':4,'compression-codec':'lz4'");
    assert_ok(decode(&footer, file));
    assert_fails(bergy_blob_decode(&contents, test_arena, footer.blobs,
                                   stored_at(file, footer.blobs), test_err),
                 BERGY_UNSUPPORTED, "lz4");
}
