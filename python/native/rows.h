/* Arrow batches in memory, which any number of streams share without a copy. It needs no GIL. */
#ifndef BERGY_PYTHON_ROWS_H
#define BERGY_PYTHON_ROWS_H

#include <stdatomic.h>

#include "bergy/sql.h"

typedef struct python_rows {
    atomic_size_t references;
    struct ArrowSchema schema;
    struct ArrowArray *batches;
    size_t batch_count;
    size_t batch_capacity;
    int64_t row_count;
} python_rows;

/** Read batches until there are at least `wanted` rows, or the stream ends. */
bergy_status python_rows_read(python_rows **out, struct ArrowArrayStream *stream, int64_t wanted,
                              bergy_error *err);
void python_rows_release(python_rows *rows);

/** The stream keeps the rows alive, and so does each schema and array that it gives. */
struct ArrowArrayStream python_rows_stream(python_rows *rows);

#endif
