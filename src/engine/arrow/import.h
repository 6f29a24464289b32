/* An Arrow stream as a relation that one query can read. */
#ifndef BERGY_ENGINE_ARROW_IMPORT_H
#define BERGY_ENGINE_ARROW_IMPORT_H

#include "bergy/arrow.h"
#include "engine/engine.h"

typedef struct bergy_arrow_importer bergy_arrow_importer;

/** An engine may have one. It must run no statement once `arena` is released. */
bergy_arrow_importer *bergy_arrow_importer_new(bergy_arena *arena, bergy_engine *engine);

/**
 * A SELECT that gives the stream's rows, or NULL if it has none. It can be run once, until `arena`
 * is released. The stream is borrowed for as long, and the importer takes no other meanwhile.
 */
bergy_status bergy_arrow_import(const char **out, bergy_arena *arena,
                                bergy_arrow_importer *importer, struct ArrowArrayStream *stream,
                                bergy_error *err);

#endif
