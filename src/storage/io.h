/*
 * Bytes by location. Files are written once and never changed. Every backend is thread-safe.
 *
 * A location is literal text: no escapes, wildcards or `~`. Errors name the location, and a file
 * that is not there is BERGY_NOT_FOUND.
 */
#ifndef BERGY_STORAGE_IO_H
#define BERGY_STORAGE_IO_H

#include "base/buffer.h"

typedef struct bergy_io bergy_io;

typedef struct bergy_io_file {
    const char *location;
    int64_t size;
    int64_t modified_ms;
} bergy_io_file;

/** `file` is valid during the call. A failure ends the listing. */
typedef bergy_status (*bergy_io_visitor)(const bergy_io_file *file, void *context,
                                         bergy_error *err);

/** As the size of a range: all that follows the offset. */
#define BERGY_IO_REST (-1)

/** See the functions below for each member's contract. Remote backends leave `stage` NULL. */
typedef struct bergy_io_ops {
    bergy_status (*read)(bergy_bytes *out, bergy_io *io, bergy_arena *arena, const char *location,
                         int64_t offset, int64_t size, bergy_error *err);
    bergy_status (*stat)(bergy_io_file *out, bergy_io *io, const char *location, bergy_error *err);
    bergy_status (*create)(bergy_io *io, const char *location, bergy_bytes contents,
                           bergy_error *err);
    bergy_status (*list)(bergy_io *io, const char *folder, bergy_io_visitor visit, void *context,
                         bergy_error *err);
    bergy_status (*remove)(bergy_io *io, const char *location, bergy_error *err);
    bergy_status (*local_path)(const char **out, bergy_io *io, bergy_arena *arena,
                               const char *location, bergy_error *err);
    bergy_status (*stage)(const char **out, bergy_io *io, bergy_arena *arena, const char *location,
                          bergy_error *err);
    bergy_status (*publish)(bergy_io *io, const char *path, const char *location, bergy_error *err);
    /** Optional. */
    bergy_status (*remove_all)(bergy_io *io, const char *const *locations, size_t count,
                               bergy_error *err);
} bergy_io_ops;

/** Backends embed this as their first member. */
struct bergy_io {
    const bergy_io_ops *ops;
};

/** The local file system, by path or `file:` URI. Other schemes are BERGY_UNSUPPORTED. Static. */
bergy_io *bergy_io_local(void);

/** The bytes are followed by a zero byte that their size does not count. */
bergy_status bergy_io_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena, const char *location,
                           bergy_error *err);

/** Exactly `size` bytes. BERGY_CORRUPT, before any is allocated, if the file ends sooner. */
bergy_status bergy_io_read_range(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                                 const char *location, int64_t offset, int64_t size,
                                 bergy_error *err);

/** A folder is not a file: BERGY_NOT_FOUND. `out->location` is the argument. */
bergy_status bergy_io_stat(bergy_io_file *out, bergy_io *io, const char *location,
                           bergy_error *err);

/**
 * Write a new file, and the folders above it. On success it survives a power cut. BERGY_EXISTS
 * leaves the file that was there; after any other failure none is left, unless a remote store
 * stopped answering.
 */
bergy_status bergy_io_create(bergy_io *io, const char *location, bergy_bytes contents,
                             bergy_error *err);

/**
 * Visit the files at any depth under `folder`, in no order, with locations that start as `folder`
 * is spelt. A missing folder is empty. Symbolic links inside it are skipped.
 */
bergy_status bergy_io_list(bergy_io *io, const char *folder, bergy_io_visitor visit, void *context,
                           bergy_error *err);

/** Succeeds also if the file is not there. */
bergy_status bergy_io_remove(bergy_io *io, const char *location, bergy_error *err);

/** The same for many files, in batches where the backend has them. A failure may leave any. */
bergy_status bergy_io_remove_all(bergy_io *io, const char *const *locations, size_t count,
                                 bergy_error *err);

/**
 * An absolute path at which the engine can read the file while `arena` lives. It need not check
 * that the file exists. The path is literal, and may hold characters such as `*` and `[`.
 *
 * A remote file has none. It gives its URL at the service instead, which never starts with a slash.
 */
bergy_status bergy_io_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                 const char *location, bergy_error *err);

/**
 * An absolute path, in a folder that exists, at which the engine may write the new file
 * `location`. Then publish it, or else unlink() the path, before `arena` is released.
 */
bergy_status bergy_io_stage(const char **out, bergy_io *io, bergy_arena *arena,
                            const char *location, bergy_error *err);

/**
 * Make the closed local file at `path` the durable file `location`, as bergy_io_create() would.
 * `path` is from bergy_io_stage(), for this location or another of the same table, or is any
 * scratch file. On success it is no longer the caller's.
 */
bergy_status bergy_io_publish(bergy_io *io, const char *path, const char *location,
                              bergy_error *err);

/** For remote backends, as their `publish`: create the file from `path`, and unlink that. */
bergy_status bergy_io_upload(bergy_io *io, const char *path, const char *location,
                             bergy_error *err);

/** For backends: check that a read lies within its file, and settle a `*size` of BERGY_IO_REST. */
bergy_status bergy_io_check_range(int64_t *size, const char *location, int64_t file_size,
                                  int64_t offset, bergy_error *err);

#endif
