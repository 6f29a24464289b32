#include "engine/avro/rows.h"

#include <inttypes.h>

bergy_status bergy_avro_rows_open(bergy_avro_rows *out, bergy_arena *arena, bergy_io *io,
                                  const bergy_task *task, const bergy_type *columns,
                                  const bergy_name_mapping *mapping, bergy_error *err)
{
    *out = (bergy_avro_rows){.expected = task->file.record_count};
    BERGY_TRY(bergy_avro_stream_open(&out->stream, arena, io, task->file.path, err));
    return bergy_avro_decoder_new(&out->decoder, arena, out->stream->reader.schema, columns,
                                  mapping, task, err);
}

/* A file that was cut between two blocks is valid Avro. Only its manifest tells. */
static bergy_status check_count(const bergy_avro_rows *rows, bool has_more, bergy_error *err)
{
    if (rows->expected == BERGY_ABSENT || has_more == (rows->count < rows->expected))
        return BERGY_OK;
    return bergy_fail(err, BERGY_CORRUPT,
                      "it has %s%" PRId64 " rows, but its manifest records %" PRId64,
                      has_more ? "more than " : "", rows->count, rows->expected);
}

bergy_status bergy_avro_rows_next(bergy_cell *out, bergy_arena *arena, bergy_avro_rows *rows,
                                  bergy_error *err)
{
    bergy_avro_block *block = &rows->stream->block;
    *out = bergy_cell_null();
    BERGY_TRY(bergy_avro_stream_advance(rows->stream, err));
    BERGY_TRY(check_count(rows, block->count > 0, err));
    if (block->count == 0)
        return BERGY_OK;
    bergy_status status = bergy_avro_decode(out, arena, rows->decoder, &block->in, err);
    if (status != BERGY_OK && !block->in.failed)
        return status;
    block->count--;
    rows->count++;
    return bergy_avro_block_check(block, err);
}
