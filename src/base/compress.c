#include "base/compress.h"

#include <libdeflate.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    DEFLATE_LEVEL = 6,
    FAST_DEFLATE_LEVEL = 1,
    ZSTD_LEVEL = 3,
    /* The first guess at the original size of a block that does not state it. */
    EXPANSION_GUESS = 8,
    ROOM_MIN = 4096,
};

/* Each member is made when it is first needed. */
struct bergy_compressor {
    bool is_fast;
    struct libdeflate_compressor *deflater;
    struct libdeflate_decompressor *inflater;
    ZSTD_CCtx *zstd_writer;
    ZSTD_DCtx *zstd_reader;
};

static void free_compressor(void *resource)
{
    bergy_compressor *compressor = resource;
    libdeflate_free_compressor(compressor->deflater);
    libdeflate_free_decompressor(compressor->inflater);
    ZSTD_freeCCtx(compressor->zstd_writer);
    ZSTD_freeDCtx(compressor->zstd_reader);
}

bergy_compressor *bergy_compressor_new(bergy_arena *arena)
{
    bergy_compressor *compressor = BERGY_NEW(arena, bergy_compressor);
    bergy_arena_defer(arena, free_compressor, compressor);
    return compressor;
}

bergy_compressor *bergy_compressor_new_fast(bergy_arena *arena)
{
    bergy_compressor *compressor = bergy_compressor_new(arena);
    compressor->is_fast = true;
    return compressor;
}

/* With room for the worst case, these libraries fail only when memory runs out. */
static void require_memory(bool succeeded)
{
    if (!succeeded)
        abort();
}

static size_t write_deflate(bergy_buffer *out, bergy_compressor *compressor, bool is_gzip,
                            bergy_bytes input)
{
    if (!compressor->deflater)
        compressor->deflater =
            libdeflate_alloc_compressor(compressor->is_fast ? FAST_DEFLATE_LEVEL : DEFLATE_LEVEL);
    require_memory(compressor->deflater);
    size_t room = libdeflate_gzip_compress_bound(compressor->deflater, input.size);
    size_t size = (is_gzip ? libdeflate_gzip_compress : libdeflate_deflate_compress)(
        compressor->deflater, input.data, input.size, bergy_buffer_reserve(out, room), room);
    require_memory(size > 0);
    return size;
}

static size_t write_zstd(bergy_buffer *out, bergy_compressor *compressor, bergy_bytes input)
{
    if (!compressor->zstd_writer) {
        compressor->zstd_writer = ZSTD_createCCtx();
        require_memory(compressor->zstd_writer);
        ZSTD_CCtx_setParameter(compressor->zstd_writer, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(compressor->zstd_writer, ZSTD_c_checksumFlag, 1);
    }
    size_t room = ZSTD_compressBound(input.size);
    size_t size = ZSTD_compress2(compressor->zstd_writer, bergy_buffer_reserve(out, room), room,
                                 input.data, input.size);
    require_memory(!ZSTD_isError(size));
    return size;
}

static size_t write_snappy(bergy_buffer *out, bergy_bytes input)
{
    size_t size = snappy_max_compressed_length(input.size);
    char *room = (char *)bergy_buffer_reserve(out, size);
    require_memory(snappy_compress((const char *)input.data, input.size, room, &size) == SNAPPY_OK);
    return size;
}

void bergy_compress(bergy_buffer *out, bergy_compressor *compressor, bergy_codec codec,
                    bergy_bytes input)
{
    size_t size = 0;
    if (!input.data)
        input = bergy_bytes_of("");
    if (codec == BERGY_CODEC_NONE)
        bergy_buffer_append(out, input.data, input.size);
    else if (codec == BERGY_CODEC_ZSTD)
        size = write_zstd(out, compressor, input);
    else if (codec == BERGY_CODEC_SNAPPY)
        size = write_snappy(out, input);
    else
        size = write_deflate(out, compressor, codec == BERGY_CODEC_GZIP, input);
    out->size += size;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Reserve at least `wanted` bytes, if `limit` allows, and return how many may be used. */
static size_t make_room(bergy_buffer *out, size_t wanted, size_t limit)
{
    bergy_buffer_reserve(out, smaller(wanted < ROOM_MIN ? ROOM_MIN : wanted, limit));
    return smaller(out->capacity - out->size, limit);
}

/* Consume one stream from `*input`. */
static bergy_status read_deflate(bergy_buffer *out, bergy_compressor *compressor, bool is_gzip,
                                 bergy_bytes *input, size_t limit)
{
    if (!compressor->inflater)
        compressor->inflater = libdeflate_alloc_decompressor();
    require_memory(compressor->inflater);
    size_t room = make_room(out, input->size * EXPANSION_GUESS, limit);
    for (;;) {
        size_t consumed = 0;
        size_t produced = 0;
        enum libdeflate_result result =
            (is_gzip ? libdeflate_gzip_decompress_ex : libdeflate_deflate_decompress_ex)(
                compressor->inflater, input->data, input->size, out->data + out->size, room,
                &consumed, &produced);
        if (result == LIBDEFLATE_SUCCESS) {
            out->size += produced;
            *input = (bergy_bytes){input->data + consumed, input->size - consumed};
            return BERGY_OK;
        }
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            return BERGY_CORRUPT;
        if (room == limit)
            return BERGY_LIMIT;
        room = make_room(out, room * 4, limit);
    }
}

/* A gzip file is any number of streams, one after another. */
static bergy_status read_gzip(bergy_buffer *out, bergy_compressor *compressor, bergy_bytes input,
                              size_t limit)
{
    size_t start = out->size;
    do {
        BERGY_TRY(read_deflate(out, compressor, true, &input, limit - (out->size - start)));
    } while (input.size > 0);
    return BERGY_OK;
}

/* As a stream, since Java's frames do not state their size. */
static bergy_status read_zstd(bergy_buffer *out, bergy_compressor *compressor, bergy_bytes input,
                              size_t limit)
{
    if (!compressor->zstd_reader)
        compressor->zstd_reader = ZSTD_createDCtx();
    require_memory(compressor->zstd_reader);
    ZSTD_DCtx_reset(compressor->zstd_reader, ZSTD_reset_session_only);
    ZSTD_inBuffer source = {input.data, input.size, 0};
    for (size_t total = 0;;) {
        /* One byte past the limit tells a block that fits exactly from one that does not. */
        size_t room = make_room(out, total + input.size, smaller(limit - total, SIZE_MAX - 1) + 1);
        ZSTD_outBuffer target = {out->data + out->size, room, 0};
        size_t pending = ZSTD_decompressStream(compressor->zstd_reader, &target, &source);
        if (ZSTD_isError(pending))
            return BERGY_CORRUPT;
        out->size += target.pos;
        total += target.pos;
        if (total > limit)
            return BERGY_LIMIT;
        if (source.pos == source.size && pending == 0)
            return BERGY_OK;
        if (source.pos == source.size && target.pos < room)
            return BERGY_CORRUPT;
    }
}

static bergy_status read_snappy(bergy_buffer *out, bergy_bytes input, size_t limit)
{
    const char *source = (const char *)input.data;
    size_t size = 0;
    if (snappy_uncompressed_length(source, input.size, &size) != SNAPPY_OK)
        return BERGY_CORRUPT;
    if (size > limit)
        return BERGY_LIMIT;
    char *room = (char *)bergy_buffer_reserve(out, size);
    if (snappy_uncompress(source, input.size, room, &size) != SNAPPY_OK)
        return BERGY_CORRUPT;
    out->size += size;
    return BERGY_OK;
}

static bergy_status read_any(bergy_buffer *out, bergy_compressor *compressor, bergy_codec codec,
                             bergy_bytes input, size_t limit)
{
    if (codec == BERGY_CODEC_NONE) {
        if (input.size > limit)
            return BERGY_LIMIT;
        bergy_buffer_append(out, input.data, input.size);
        return BERGY_OK;
    }
    if (input.size == 0)
        return BERGY_CORRUPT;
    if (codec == BERGY_CODEC_GZIP)
        return read_gzip(out, compressor, input, limit);
    if (codec == BERGY_CODEC_ZSTD)
        return read_zstd(out, compressor, input, limit);
    if (codec == BERGY_CODEC_SNAPPY)
        return read_snappy(out, input, limit);
    /* Bytes may follow the stream: Python's Avro writers leave part of zlib's checksum there. */
    return read_deflate(out, compressor, false, &input, limit);
}

bergy_status bergy_decompress(bergy_buffer *out, bergy_compressor *compressor, bergy_codec codec,
                              bergy_bytes input, size_t limit, bergy_error *err)
{
    static const char *const names[] = {"uncompressed", "deflate", "gzip", "zstd", "snappy"};
    bergy_status status = read_any(out, compressor, codec, input, limit);
    if (status == BERGY_LIMIT)
        return bergy_fail(err, status, "%s data holds more than the limit of %zu bytes",
                          names[codec], limit);
    if (status != BERGY_OK)
        return bergy_fail(err, status, "%s data is damaged or cut short", names[codec]);
    return BERGY_OK;
}

bool bergy_is_gzip(bergy_bytes bytes)
{
    return bytes.size >= 2 && bytes.data[0] == 0x1F && bytes.data[1] == 0x8B;
}

uint32_t bergy_crc32(bergy_bytes bytes)
{
    return libdeflate_crc32(0, bytes.data, bytes.size);
}
