/* A Parquet file's footer, from storage. */
#ifndef BERGY_TABLE_FOOTER_H
#define BERGY_TABLE_FOOTER_H

#include "storage/io.h"

/** `*out` is still encoded: see format/parquet.h. */
bergy_status bergy_footer_read(bergy_bytes *out, int64_t *file_size, bergy_arena *arena,
                               bergy_io *io, const char *location, bergy_error *err);

#endif
