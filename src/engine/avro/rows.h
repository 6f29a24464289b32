/* The rows of one Avro data file or delete file. */
#ifndef BERGY_ENGINE_AVRO_ROWS_H
#define BERGY_ENGINE_AVRO_ROWS_H

#include "engine/avro/decoder.h"
#include "engine/avro/stream.h"

typedef struct bergy_avro_rows {
    bergy_avro_stream *stream;
    bergy_avro_decoder *decoder;
    int64_t count;    /* Of those that were read. */
    int64_t expected; /* The task's record count, which may be BERGY_ABSENT. */
} bergy_avro_rows;

/** The arguments are as for bergy_avro_decoder_new(). The rows live as long as `arena`. */
bergy_status bergy_avro_rows_open(bergy_avro_rows *out, bergy_arena *arena, bergy_io *io,
                                  const bergy_task *task, const bergy_type *columns,
                                  const bergy_name_mapping *mapping, bergy_error *err);

/**
 * The next row, as from bergy_avro_decode() and valid until the next call; null after the last.
 * BERGY_CORRUPT if the file has another number of rows than was expected.
 */
bergy_status bergy_avro_rows_next(bergy_cell *out, bergy_arena *arena, bergy_avro_rows *rows,
                                  bergy_error *err);

#endif
