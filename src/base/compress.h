/* Compression of whole blocks, with a bound on what they may expand to. */
#ifndef BERGY_BASE_COMPRESS_H
#define BERGY_BASE_COMPRESS_H

#include "base/buffer.h"

typedef enum bergy_codec {
    BERGY_CODEC_NONE,
    BERGY_CODEC_DEFLATE, /* Raw, with no header. */
    BERGY_CODEC_GZIP,
    BERGY_CODEC_ZSTD,
    BERGY_CODEC_SNAPPY, /* Raw, with no framing. */
} bergy_codec;

/** Keeps each library's state from one block to the next. Not thread-safe. */
typedef struct bergy_compressor bergy_compressor;

/** It lives as long as `arena`. */
bergy_compressor *bergy_compressor_new(bergy_arena *arena);
/** The same, but deflates several times as fast and a little less well. */
bergy_compressor *bergy_compressor_new_fast(bergy_arena *arena);

/** Append the compressed bytes to `out`. */
void bergy_compress(bergy_buffer *out, bergy_compressor *compressor, bergy_codec codec,
                    bergy_bytes input);

/**
 * Append the original bytes to `out`. BERGY_CORRUPT for damaged or truncated input, and
 * BERGY_LIMIT if they are more than `limit`.
 */
bergy_status bergy_decompress(bergy_buffer *out, bergy_compressor *compressor, bergy_codec codec,
                              bergy_bytes input, size_t limit, bergy_error *err);

/** Whether `bytes` start as a gzip file does. */
bool bergy_is_gzip(bergy_bytes bytes);

/** The CRC-32 of gzip and Avro. */
uint32_t bergy_crc32(bergy_bytes bytes);

#endif
