/* An Avro file in storage, read a block at a time. */
#ifndef BERGY_ENGINE_AVRO_STREAM_H
#define BERGY_ENGINE_AVRO_STREAM_H

#include "format/avro/container.h"
#include "storage/io.h"

typedef struct bergy_avro_stream {
    bergy_avro_reader reader;
    bergy_avro_block block;
    /* The rest is private. */
    bergy_io *io;
    const char *location;
    int64_t size;
    bergy_arena window_arena;
    bergy_avro_cursor window; /* The bytes that were fetched and are not yet used. */
    int64_t window_end;       /* As an offset in the file. */
} bergy_avro_stream;

/** Read the header. The stream lives as long as `arena`, and borrows `location`. */
bergy_status bergy_avro_stream_open(bergy_avro_stream **out, bergy_arena *arena, bergy_io *io,
                                    const char *location, bergy_error *err);

/** Make `block` one that has a record left. Its count stays 0 at the end of the file. */
bergy_status bergy_avro_stream_advance(bergy_avro_stream *stream, bergy_error *err);

#endif
