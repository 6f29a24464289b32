/* A text file as a stream of well-formed UTF-8, however it was compressed and encoded. */
#ifndef BERGY_SQL_LOAD_SOURCE_H
#define BERGY_SQL_LOAD_SOURCE_H

#include "base/buffer.h"

typedef struct bergy_source bergy_source;

/** `encoding` is a name that iconv knows, or NULL to detect it. The arena closes the file. */
bergy_status bergy_source_open(bergy_source **out, bergy_arena *arena, const char *path,
                               const char *encoding, bergy_error *err);

/**
 * Append more text to `out`, or nothing at the end of the file. All the text before a fault is
 * delivered first, so that the caller can tell where the fault is.
 */
bergy_status bergy_source_read(bergy_buffer *out, bergy_source *source, bergy_error *err);

/** Whether the text so far is the file's own bytes. */
bool bergy_source_is_verbatim(const bergy_source *source);
/** Whether the text was taken for Windows-1252, which no file announces. */
bool bergy_source_is_guessed(const bergy_source *source);

#endif
