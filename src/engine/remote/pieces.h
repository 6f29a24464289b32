/* Which bytes of a Parquet file DuckDB reads for a projection. */
#ifndef BERGY_ENGINE_REMOTE_PIECES_H
#define BERGY_ENGINE_REMOTE_PIECES_H

#include "engine/remote/file.h"

/** Set `file->pieces` from its size and projection. `root` is the schema in the encoded `footer`.
 */
bergy_status bergy_pieces_plan(bergy_remote_file *file, bergy_arena *arena, bergy_bytes footer,
                               const bergy_parquet_node *root, bool starts_small, bergy_error *err);

#endif
