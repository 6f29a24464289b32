#include "format/avro/container.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/system.h"

enum {
    BLOCK_SIZE = 64000,
    CACHED_SCHEMAS_MAX = 64,
    NAME_SHOWN_MAX = 40,
};

static const bergy_bytes magic = {(const uint8_t *)"Obj\x01", 4};

static const char *const codec_names[] = {
    [BERGY_CODEC_NONE] = "null",
    [BERGY_CODEC_DEFLATE] = "deflate",
    [BERGY_CODEC_ZSTD] = "zstandard",
    [BERGY_CODEC_SNAPPY] = "snappy",
};

struct bergy_avro_cache {
    bergy_map schemas; /* By their text. */
    bergy_compressor *compressor;
    bergy_buffer block;
};

bergy_avro_cache *bergy_avro_cache_new(bergy_arena *arena)
{
    bergy_avro_cache *cache = BERGY_NEW(arena, bergy_avro_cache);
    *cache = (bergy_avro_cache){{.arena = arena}, bergy_compressor_new(arena), {.arena = arena}};
    return cache;
}

static bergy_status read_header(bergy_avro_reader *reader, bergy_arena *arena, bergy_error *err)
{
    bergy_avro_cursor *in = &reader->file;
    size_t total = 0;
    for (size_t count; (count = bergy_avro_read_count(in)) > 0;) {
        total += count;
        if (total > BERGY_AVRO_HEADER_KEYS_MAX)
            return bergy_fail(err, BERGY_LIMIT, "the Avro header has more than %d keys",
                              BERGY_AVRO_HEADER_KEYS_MAX);
        for (; count > 0; count--) {
            bergy_bytes key = bergy_avro_read_bytes(in);
            bergy_bytes value = bergy_avro_read_bytes(in);
            bergy_map_put(&reader->header, key, bergy_arena_copy(arena, &value, sizeof value));
        }
    }
    reader->sync = bergy_avro_read_fixed(in, BERGY_AVRO_SYNC_SIZE);
    if (in->failed)
        return bergy_fail(err, BERGY_CORRUPT, "the Avro header is damaged or cut short");
    return BERGY_OK;
}

static bergy_status find_codec(bergy_avro_reader *reader, bergy_error *err)
{
    const bergy_bytes *name = bergy_map_get(&reader->header, bergy_bytes_of("avro.codec"));
    if (!name)
        return BERGY_OK;
    for (size_t i = 0; i < BERGY_COUNT(codec_names); i++) {
        if (codec_names[i] && bergy_bytes_equal(*name, bergy_bytes_of(codec_names[i]))) {
            reader->codec = (bergy_codec)i;
            return BERGY_OK;
        }
    }
    return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read the Avro codec \"%.*s\"",
                      name->size < NAME_SHOWN_MAX ? (int)name->size : NAME_SHOWN_MAX, name->data);
}

static bergy_status find_schema(bergy_avro_reader *reader, bergy_arena *arena, bergy_error *err)
{
    const bergy_bytes *text = bergy_map_get(&reader->header, bergy_bytes_of("avro.schema"));
    if (!text)
        return bergy_fail(err, BERGY_CORRUPT, "the Avro header has no schema");
    if (text->size > BERGY_AVRO_SCHEMA_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the Avro schema is longer than %d bytes",
                          BERGY_AVRO_SCHEMA_SIZE_MAX);
    bergy_map *known = &reader->cache->schemas;
    reader->schema = bergy_map_get(known, *text);
    if (reader->schema)
        return BERGY_OK;
    if (known->entries.count >= CACHED_SCHEMAS_MAX)
        return bergy_avro_schema_parse(&reader->schema, arena, *text, err);
    BERGY_TRY(bergy_avro_schema_parse(&reader->schema, known->arena, *text, err));
    bergy_map_put(known, *text, reader->schema);
    return BERGY_OK;
}

bergy_status bergy_avro_reader_open(bergy_avro_reader *out, bergy_arena *arena,
                                    bergy_avro_cache *cache, bergy_bytes file, bergy_error *err)
{
    if (file.size < magic.size || memcmp(file.data, magic.data, magic.size) != 0)
        return bergy_fail(err, BERGY_CORRUPT, "it is not an Avro file");
    *out = (bergy_avro_reader){
        .header = {.arena = arena},
        .cache = cache ? cache : bergy_avro_cache_new(arena),
        .file = {file.data + magic.size, file.data + file.size},
    };
    BERGY_TRY(read_header(out, arena, err));
    BERGY_TRY(find_codec(out, err));
    return find_schema(out, arena, err);
}

static bergy_status decompress_block(bergy_bytes *block, bergy_avro_reader *reader,
                                     bergy_error *err)
{
    if (reader->codec == BERGY_CODEC_NONE)
        return BERGY_OK;
    uint32_t checksum = 0;
    bool has_checksum = reader->codec == BERGY_CODEC_SNAPPY && block->size >= sizeof checksum;
    if (has_checksum) {
        block->size -= sizeof checksum;
        memcpy(&checksum, block->data + block->size, sizeof checksum);
    }
    bergy_avro_cache *cache = reader->cache;
    cache->block.size = 0;
    BERGY_TRY(bergy_decompress(&cache->block, cache->compressor, reader->codec, *block,
                               BERGY_AVRO_BLOCK_SIZE_MAX, err));
    *block = bergy_buffer_bytes(&cache->block);
    if (has_checksum && be32toh(checksum) != bergy_crc32(*block))
        return bergy_fail(err, BERGY_CORRUPT, "an Avro block does not match its checksum");
    return BERGY_OK;
}

bergy_status bergy_avro_block_open(bergy_avro_block *out, bergy_avro_reader *reader,
                                   bergy_avro_cursor *file, bergy_error *err)
{
    uint64_t count = (uint64_t)bergy_avro_read_long(file);
    bergy_bytes block = bergy_avro_read_bytes(file);
    bergy_bytes sync = bergy_avro_read_fixed(file, BERGY_AVRO_SYNC_SIZE);
    if (!bergy_bytes_equal(sync, reader->sync))
        return bergy_fail(err, BERGY_CORRUPT, "an Avro block is damaged or cut short");
    BERGY_TRY(decompress_block(&block, reader, err));
    *out = (bergy_avro_block){{block.data, block.data + block.size}, count};
    if (count > (reader->schema->is_empty ? BERGY_AVRO_BLOCK_SIZE_MAX : block.size))
        bergy_avro_fail(&out->in);
    return bergy_avro_block_check(out, err);
}

bergy_status bergy_avro_block_check(const bergy_avro_block *block, bergy_error *err)
{
    if (block->in.failed || (block->count == 0 && bergy_avro_remaining(&block->in) > 0))
        return bergy_fail(err, BERGY_CORRUPT, "an Avro block does not match its schema");
    return BERGY_OK;
}

bergy_status bergy_avro_reader_visit(bergy_avro_reader *reader, bergy_avro_visitor *visit,
                                     void *context, bergy_error *err)
{
    while (bergy_avro_remaining(&reader->file) > 0) {
        bergy_avro_block block;
        BERGY_TRY(bergy_avro_block_open(&block, reader, &reader->file, err));
        for (; block.count > 0 && !block.in.failed; block.count--)
            BERGY_TRY(visit(&block.in, context, err));
        BERGY_TRY(bergy_avro_block_check(&block, err));
    }
    return BERGY_OK;
}

bool bergy_avro_reader_exceeds(const bergy_avro_reader *reader, uint64_t count)
{
    for (bergy_avro_cursor file = reader->file; bergy_avro_remaining(&file) > 0;) {
        int64_t claimed = bergy_avro_read_long(&file);
        bergy_avro_read_bytes(&file);
        bergy_bytes sync = bergy_avro_read_fixed(&file, BERGY_AVRO_SYNC_SIZE);
        if (claimed < 0 || !bergy_bytes_equal(sync, reader->sync))
            return false;
        if ((uint64_t)claimed > count)
            return true;
        count -= (uint64_t)claimed;
    }
    return false;
}

void bergy_avro_header_set_long(bergy_json *header, const char *key, int64_t value)
{
    char text[sizeof "-9223372036854775808"];
    snprintf(text, sizeof text, "%" PRId64, value);
    bergy_json_set_string(header, key, text);
}

void bergy_avro_writer_open(bergy_avro_writer *out, bergy_arena *arena, const char *schema,
                            const bergy_json *header, bergy_codec codec)
{
    assert(codec_names[codec]);
    *out = (bergy_avro_writer){
        .block = {.arena = arena},
        .block_size = BLOCK_SIZE,
        .file = {.arena = arena},
        .compressed = {.arena = arena},
        .compressor = bergy_compressor_new(arena),
        .codec = codec,
    };
    bergy_random_fill(out->sync, sizeof out->sync);

    bergy_buffer *file = &out->file;
    bergy_buffer_append(file, magic.data, magic.size);
    bergy_avro_write_long(file, 2 + (int64_t)bergy_json_size(header));
    bergy_avro_write_string(file, "avro.schema");
    bergy_avro_write_string(file, schema);
    bergy_avro_write_string(file, "avro.codec");
    bergy_avro_write_string(file, codec_names[codec]);
    for (bergy_json_member member = {0}; bergy_json_next(&member, header);) {
        bergy_avro_write_string(file, member.key);
        bergy_avro_write_bytes(file, bergy_json_as_bytes(member.value));
    }
    bergy_avro_write_long(file, 0);
    bergy_buffer_append(file, out->sync, sizeof out->sync);
}

static void end_block(bergy_avro_writer *writer)
{
    bergy_bytes block = bergy_buffer_bytes(&writer->block);
    writer->compressed.size = 0;
    bergy_compress(&writer->compressed, writer->compressor, writer->codec, block);
    if (writer->codec == BERGY_CODEC_SNAPPY) {
        uint32_t checksum = htobe32(bergy_crc32(block));
        bergy_buffer_append(&writer->compressed, &checksum, sizeof checksum);
    }
    bergy_avro_write_long(&writer->file, writer->record_count);
    bergy_avro_write_bytes(&writer->file, bergy_buffer_bytes(&writer->compressed));
    bergy_buffer_append(&writer->file, writer->sync, sizeof writer->sync);
    writer->block.size = 0;
    writer->record_count = 0;
}

void bergy_avro_writer_next(bergy_avro_writer *writer)
{
    writer->record_count++;
    if (writer->block.size >= writer->block_size)
        end_block(writer);
}

bergy_bytes bergy_avro_writer_finish(bergy_avro_writer *writer)
{
    if (writer->record_count > 0)
        end_block(writer);
    return bergy_buffer_bytes(&writer->file);
}
