/* What bergy_io promises of one file or folder, made of WebHDFS's operations. */
#ifndef BERGY_STORAGE_WEBHDFS_FILE_H
#define BERGY_STORAGE_WEBHDFS_FILE_H

#include "storage/webhdfs/call.h"

typedef enum bergy_webhdfs_kind {
    BERGY_WEBHDFS_ABSENT,
    BERGY_WEBHDFS_FILE,
    BERGY_WEBHDFS_FOLDER,
    BERGY_WEBHDFS_LINK,
} bergy_webhdfs_kind;

typedef struct bergy_webhdfs_entry {
    bergy_webhdfs_kind kind;
    bergy_io_file file;
} bergy_webhdfs_entry;

/** What is at the path. That nothing is, is no failure. */
bergy_status bergy_webhdfs_inspect(bergy_webhdfs_entry *out, bergy_webhdfs_file file,
                                   bergy_arena *scratch, bergy_error *err);

/* These are as in storage/io.h. */
bergy_status bergy_webhdfs_stat(bergy_io_file *out, bergy_webhdfs_file file, bergy_arena *scratch,
                                bergy_error *err);
bergy_status bergy_webhdfs_read(bergy_bytes *out, bergy_webhdfs_file file, bergy_arena *arena,
                                int64_t offset, int64_t size, bergy_error *err);
bergy_status bergy_webhdfs_list(bergy_webhdfs_file folder, bergy_arena *scratch,
                                bergy_io_visitor visit, void *context, bergy_error *err);
bergy_status bergy_webhdfs_create(bergy_webhdfs_file file, bergy_arena *scratch,
                                  bergy_bytes contents, bergy_error *err);
bergy_status bergy_webhdfs_remove(bergy_webhdfs_file file, bergy_arena *scratch, bergy_error *err);

#endif
