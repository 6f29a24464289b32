#include "base/compress.h"

#include "support/testing.h"

enum {
    SIZE = 300000
};

static bergy_bytes pack(bergy_codec codec, bergy_bytes input)
{
    bergy_buffer out = {.arena = test_arena};
    bergy_compress(&out, bergy_compressor_new(test_arena), codec, input);
    return bergy_buffer_bytes(&out);
}

static bergy_status unpack(bergy_bytes *out, bergy_codec codec, bergy_bytes input, size_t limit)
{
    bergy_buffer buffer = {.arena = test_arena};
    BERGY_TRY(
        bergy_decompress(&buffer, bergy_compressor_new(test_arena), codec, input, limit, test_err));
    *out = bergy_buffer_bytes(&buffer);
    return BERGY_OK;
}

TEST(each_codec_reads_back_up_to_exactly_its_limit)
{
    uint8_t *data = bergy_arena_alloc(test_arena, SIZE, 1);
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (uint8_t)(i / 1000);
    for (int codec = BERGY_CODEC_NONE; codec <= BERGY_CODEC_SNAPPY; codec++) {
        bergy_bytes read = {0};
        bergy_bytes packed = pack(codec, (bergy_bytes){data, SIZE});
        assert_ok(unpack(&read, codec, packed, SIZE));
        assert_true(bergy_bytes_equal(read, (bergy_bytes){data, SIZE}));
        assert_fails(unpack(&read, codec, packed, SIZE - 1), BERGY_LIMIT, "limit");
        assert_ok(unpack(&read, codec, pack(codec, (bergy_bytes){0}), SIZE));
        assert_int_equal(read.size, 0);
    }
}

TEST(every_cut_is_noticed)
{
    for (int codec = BERGY_CODEC_DEFLATE; codec <= BERGY_CODEC_SNAPPY; codec++) {
        bergy_bytes read;
        bergy_bytes packed = pack(codec, bergy_bytes_of("one, two, one, two, one, two, three"));
        while (packed.size-- > 0)
            assert_fails(unpack(&read, codec, packed, SIZE), BERGY_CORRUPT, "cut short");
    }
}

TEST(gzip_streams_join)
{
    bergy_buffer file = {.arena = test_arena};
    bergy_compressor *compressor = bergy_compressor_new(test_arena);
    bergy_compress(&file, compressor, BERGY_CODEC_GZIP, bergy_bytes_of("1234"));
    bergy_compress(&file, compressor, BERGY_CODEC_GZIP, bergy_bytes_of("56789"));
    bergy_bytes read = {0};
    assert_ok(unpack(&read, BERGY_CODEC_GZIP, bergy_buffer_bytes(&file), SIZE));
    assert_int_equal(bergy_crc32(read), 0xCBF43926); /* The standard's check value. */
}
