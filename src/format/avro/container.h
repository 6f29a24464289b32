/* Avro container files, in memory: a header, then blocks of records. */
#ifndef BERGY_FORMAT_AVRO_CONTAINER_H
#define BERGY_FORMAT_AVRO_CONTAINER_H

#include "base/compress.h"
#include "base/map.h"
#include "format/avro/binary.h"

enum {
    BERGY_AVRO_SYNC_SIZE = 16,
    BERGY_AVRO_HEADER_KEYS_MAX = 10000,
    BERGY_AVRO_SCHEMA_SIZE_MAX = 16 * 1024 * 1024,
    BERGY_AVRO_BLOCK_SIZE_MAX = 512 * 1024 * 1024, /* Once decompressed. */
};

/** What can serve one file after another: parsed schemas, the decompressor, a block's memory. */
typedef struct bergy_avro_cache bergy_avro_cache;

/** It lives as long as `arena`, and serves one reader at a time. */
bergy_avro_cache *bergy_avro_cache_new(bergy_arena *arena);

typedef struct bergy_avro_reader {
    const bergy_avro_type *schema;
    bergy_map header;       /* Of `bergy_bytes *`. */
    bergy_avro_cursor file; /* What follows the header. */
    /* The rest is private. */
    bergy_avro_cache *cache;
    bergy_codec codec;
    bergy_bytes sync;
} bergy_avro_reader;

/** The reader borrows `file`. `cache` may be NULL. */
bergy_status bergy_avro_reader_open(bergy_avro_reader *out, bergy_arena *arena,
                                    bergy_avro_cache *cache, bergy_bytes file, bergy_error *err);

/** Consumes one record. It may fail the cursor instead of returning an error. */
typedef bergy_status bergy_avro_visitor(bergy_avro_cursor *in, void *context, bergy_error *err);

/** Visit every record. Bytes that were read from a record are valid only during its visit. */
bergy_status bergy_avro_reader_visit(bergy_avro_reader *reader, bergy_avro_visitor *visit,
                                     void *context, bergy_error *err);

/** Whether the blocks claim more than `count` records. It decodes none, and ignores damage. */
bool bergy_avro_reader_exceeds(const bergy_avro_reader *reader, uint64_t count);

/** For files that are not in memory at once. Its bytes are valid until the next block opens. */
typedef struct bergy_avro_block {
    bergy_avro_cursor in;
    uint64_t count; /* Of the records left. The caller counts it down. */
} bergy_avro_block;

/** Take the block that `file` starts with. */
bergy_status bergy_avro_block_open(bergy_avro_block *out, bergy_avro_reader *reader,
                                   bergy_avro_cursor *file, bergy_error *err);
/** BERGY_CORRUPT if a read failed, or if bytes follow the last record. */
bergy_status bergy_avro_block_check(const bergy_avro_block *block, bergy_error *err);

typedef struct bergy_avro_writer {
    bergy_buffer block; /* Encode a record here, then call bergy_avro_writer_next(). */
    size_t block_size;  /* A block ends when it reaches this. */
    bergy_buffer file;
    /* The rest is private. */
    bergy_buffer compressed;
    bergy_compressor *compressor;
    bergy_codec codec;
    int64_t record_count;
    uint8_t sync[BERGY_AVRO_SYNC_SIZE];
} bergy_avro_writer;

/** A header holds numbers as text. */
void bergy_avro_header_set_long(bergy_json *header, const char *key, int64_t value);

/** `header` is an object of strings. `codec` is not gzip, which Avro lacks. */
void bergy_avro_writer_open(bergy_avro_writer *out, bergy_arena *arena, const char *schema,
                            const bergy_json *header, bergy_codec codec);
void bergy_avro_writer_next(bergy_avro_writer *writer);
/** The file, in the writer's arena. */
bergy_bytes bergy_avro_writer_finish(bergy_avro_writer *writer);

#endif
