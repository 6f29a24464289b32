/* A statement's rows as Arrow record batches. */
#ifndef BERGY_ENGINE_ARROW_EXPORT_H
#define BERGY_ENGINE_ARROW_EXPORT_H

#include "bergy/arrow.h"
#include "engine/engine.h"

typedef struct bergy_arrow_export bergy_arrow_export;

/**
 * None of `rows` may have been read. The export lasts until they are freed, and uses `engine`,
 * which is the one that they came from, if any. BERGY_UNSUPPORTED if Arrow lacks a column's type.
 */
bergy_status bergy_arrow_export_open(bergy_arrow_export **out, bergy_engine *engine,
                                     bergy_rows *rows, bergy_error *err);

/* The caller releases what these give, and may keep it after the engine is freed. */

bergy_status bergy_arrow_export_schema(struct ArrowSchema *out, bergy_arrow_export *export,
                                       bergy_error *err);
/** After the last batch, `out->release` is NULL. */
bergy_status bergy_arrow_export_next(struct ArrowArray *out, bergy_arrow_export *export,
                                     bergy_error *err);
/** A schema of no columns. */
struct ArrowSchema bergy_arrow_empty_schema(void);

#endif
