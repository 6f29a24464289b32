#include "engine/avro/stream.h"

enum {
    HEADER_SIZE_GUESS = 64 * 1024,
    HEADER_SIZE_MAX = 4 * BERGY_AVRO_SCHEMA_SIZE_MAX,
    WINDOW_SIZE = 1024 * 1024,
    BLOCK_PREFIX_SIZE_MAX = 20, /* Its count and its size. */
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void release_window(void *arena)
{
    bergy_arena_release(arena);
}

/* A header does not state its size, so take more of the file until it fits. */
static bergy_status read_header(bergy_avro_stream *stream, bergy_arena *arena, bergy_error *err)
{
    for (int64_t wanted = HEADER_SIZE_GUESS;; wanted *= 4) {
        bergy_bytes start;
        stream->window_end = smaller(wanted, stream->size);
        BERGY_TRY(bergy_io_read_range(&start, stream->io, arena, stream->location, 0,
                                      stream->window_end, err));
        bergy_status status = bergy_avro_reader_open(&stream->reader, arena, NULL, start, err);
        stream->window = stream->reader.file;
        if (!stream->window.failed || wanted >= smaller(stream->size, HEADER_SIZE_MAX))
            return status;
    }
}

bergy_status bergy_avro_stream_open(bergy_avro_stream **out, bergy_arena *arena, bergy_io *io,
                                    const char *location, bergy_error *err)
{
    bergy_io_file file;
    BERGY_TRY(bergy_io_stat(&file, io, location, err));
    bergy_avro_stream *stream = BERGY_NEW(arena, bergy_avro_stream);
    *stream = (bergy_avro_stream){.io = io, .location = location, .size = file.size};
    bergy_arena_init(&stream->window_arena);
    bergy_arena_defer(arena, release_window, &stream->window_arena);
    *out = stream;
    return read_header(stream, arena, err);
}

/* Make the window hold `size` bytes, or else all that is left of the file. */
static bergy_status fill_window(bergy_avro_stream *stream, int64_t size, bergy_error *err)
{
    int64_t held = (int64_t)bergy_avro_remaining(&stream->window);
    if (held >= size || stream->window_end == stream->size)
        return BERGY_OK;
    int64_t offset = stream->window_end - held;
    size = smaller(size + WINDOW_SIZE, stream->size - offset);
    bergy_bytes bytes;
    bergy_arena_release(&stream->window_arena);
    BERGY_TRY(bergy_io_read_range(&bytes, stream->io, &stream->window_arena, stream->location,
                                  offset, size, err));
    stream->window = (bergy_avro_cursor){bytes.data, bytes.data + bytes.size};
    stream->window_end = offset + size;
    return BERGY_OK;
}

static bergy_status open_block(bergy_avro_stream *stream, bergy_error *err)
{
    BERGY_TRY(fill_window(stream, BLOCK_PREFIX_SIZE_MAX, err));
    bergy_avro_cursor prefix = stream->window;
    bergy_avro_read_long(&prefix);
    uint64_t size = (uint64_t)bergy_avro_read_long(&prefix);
    if (size > BERGY_AVRO_BLOCK_SIZE_MAX)
        return bergy_fail(err, BERGY_CORRUPT, "an Avro block is damaged, or longer than %d bytes",
                          BERGY_AVRO_BLOCK_SIZE_MAX);
    BERGY_TRY(
        fill_window(stream, BLOCK_PREFIX_SIZE_MAX + (int64_t)size + BERGY_AVRO_SYNC_SIZE, err));
    return bergy_avro_block_open(&stream->block, &stream->reader, &stream->window, err);
}

bergy_status bergy_avro_stream_advance(bergy_avro_stream *stream, bergy_error *err)
{
    while (stream->block.count == 0 &&
           (bergy_avro_remaining(&stream->window) > 0 || stream->window_end < stream->size))
        BERGY_TRY(open_block(stream, err));
    return BERGY_OK;
}
