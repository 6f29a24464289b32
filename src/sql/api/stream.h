/* The Arrow streams that the public functions give. */
#ifndef BERGY_SQL_API_STREAM_H
#define BERGY_SQL_API_STREAM_H

#include "bergy/arrow.h"
#include "engine/arrow/export.h"

/** Where a stream's batches come from. Each function is given `context`. */
typedef struct bergy_stream_source {
    bergy_status (*schema)(struct ArrowSchema *out, void *context, bergy_error *err);
    /** After the last batch, it leaves `out` released. It is not called again then, or on error. */
    bergy_status (*next)(struct ArrowArray *out, void *context, bergy_error *err);
} bergy_stream_source;

/** Releasing the stream drops one reference to `handle`, which is also the source's context. */
struct ArrowArrayStream bergy_stream_new(const bergy_stream_source *source, void *handle);

#endif
