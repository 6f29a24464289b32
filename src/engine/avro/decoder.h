/* Avro records of one schema as a table's rows. */
#ifndef BERGY_ENGINE_AVRO_DECODER_H
#define BERGY_ENGINE_AVRO_DECODER_H

#include "engine/cell.h"
#include "format/avro/binary.h"
#include "format/name_mapping.h"
#include "table/plan.h"

enum {
    BERGY_AVRO_ROW_VALUES_MAX = 20000000 /* In all the lists and maps of one row. */
};

typedef struct bergy_avro_decoder bergy_avro_decoder;

/**
 * `columns` is a struct. Its fields are found by id, else through `mapping`, which may be NULL.
 * One that the file lacks is the task's identity partition value, else its default, else null.
 */
bergy_status bergy_avro_decoder_new(bergy_avro_decoder **out, bergy_arena *arena,
                                    const bergy_avro_type *written, const bergy_type *columns,
                                    const bergy_name_mapping *mapping, const bergy_task *task,
                                    bergy_error *err);

/**
 * One record, as a struct that lives in `arena` and borrows from the cursor. A variant is the bytes
 * of its metadata, then those of its value. It may fail the cursor instead of returning an error.
 */
bergy_status bergy_avro_decode(bergy_cell *out, bergy_arena *arena, bergy_avro_decoder *decoder,
                               bergy_avro_cursor *in, bergy_error *err);

/** How many values the lists and maps of the last record held. */
size_t bergy_avro_last_value_count(const bergy_avro_decoder *decoder);

#endif
