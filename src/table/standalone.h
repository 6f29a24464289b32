/* A table that is named by a path, with no catalog. It is for reading only. */
#ifndef BERGY_TABLE_STANDALONE_H
#define BERGY_TABLE_STANDALONE_H

#include "format/metadata.h"
#include "storage/io.h"

/**
 * `path` is a metadata file, or a table's folder, which stands for the file of the highest version
 * in its `metadata/`. BERGY_INVALID if the names there do not tell which that is.
 */
bergy_status bergy_standalone_open(const bergy_metadata **out, bergy_arena *arena, bergy_io *io,
                                   const char *path, bergy_error *err);

/**
 * Storage for a table that was copied: it finds what is under the recorded location in the folder
 * above the metadata file's, and refuses every other location. It borrows from `metadata`.
 */
bergy_status bergy_standalone_moved(bergy_io **out, bergy_arena *arena, bergy_io *io,
                                    const bergy_metadata *metadata, bergy_error *err);

/**
 * The storage for the table at `path`. A local path gets only local files, so that a table which
 * someone sent cannot direct requests elsewhere. `settings` are as for bergy_storage_new().
 */
bergy_io *bergy_standalone_io(bergy_arena *arena, const char *path, const bergy_json *settings);

#endif
