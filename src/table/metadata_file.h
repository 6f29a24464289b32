/* Table and view metadata files, plain or gzipped. */
#ifndef BERGY_TABLE_METADATA_FILE_H
#define BERGY_TABLE_METADATA_FILE_H

#include "format/metadata.h"
#include "storage/io.h"

/** The file's JSON text. Gzip is recognised by content, whatever the name. */
bergy_status bergy_metadata_file_read_text(bergy_bytes *out, bergy_arena *arena, bergy_io *io,
                                           const char *location, bergy_error *err);
/** Durably create the file, gzipped if its name says so. */
bergy_status bergy_metadata_file_write_text(bergy_io *io, const char *location, bergy_bytes text,
                                            bergy_error *err);

/** Read and parse a table's metadata. Errors name the file. */
bergy_status bergy_metadata_file_read(const bergy_metadata **out, bergy_arena *arena, bergy_io *io,
                                      const char *location, bergy_error *err);

#endif
