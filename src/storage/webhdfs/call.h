/* One WebHDFS operation: its cluster, the redirect to a data node, its errors, and retries. */
#ifndef BERGY_STORAGE_WEBHDFS_CALL_H
#define BERGY_STORAGE_WEBHDFS_CALL_H

#include <stdatomic.h>

#include "base/json.h"
#include "base/map.h"
#include "storage/http.h"
#include "storage/io.h"

typedef struct bergy_webhdfs {
    bergy_io io;
    bergy_http_client *http; /* It never tries again: we do, starting from a name node. */
    int64_t retry_count;
    const char *token;    /* Escaped, or NULL. */
    const char *identity; /* The query parameter that says who calls. */
    bergy_map clusters;   /* By authority, in lower case. */
} bergy_webhdfs;

typedef struct bergy_webhdfs_cluster {
    bergy_strings endpoints;
    atomic_size_t active; /* The endpoint to ask first. */
} bergy_webhdfs_cluster;

typedef struct bergy_webhdfs_file {
    const bergy_webhdfs *hdfs;
    bergy_webhdfs_cluster *cluster;
    const char *location; /* For errors. */
    const char *path;     /* Absolute, and not escaped. */
} bergy_webhdfs_file;

typedef struct bergy_webhdfs_call {
    bergy_webhdfs_file file;
    bergy_arena *arena;
    const char *method;
    const char *op;
    const char *parameters;   /* Optional. Escaped, each after an `&`. */
    const bergy_bytes *input; /* For CREATE. */
    size_t output_size;       /* For OPEN: how many bytes must come. */
    const char *member;       /* Optional. The reply must be JSON that has this. */
    /* Results. */
    bergy_http_reply reply;
    const bergy_json *result; /* The value of `member`. */
    bool is_transient;        /* The failure is worth another attempt. */
} bergy_webhdfs_call;

/** Fills all but `io`. */
bergy_status bergy_webhdfs_configure(bergy_webhdfs *hdfs, bergy_arena *arena,
                                     const bergy_json *settings, bergy_error *err);

/** BERGY_INVALID for a cluster that no setting names: a location alone never picks a host. */
bergy_status bergy_webhdfs_locate(bergy_webhdfs_file *out, const bergy_io *io, bergy_arena *arena,
                                  const char *location, bergy_error *err);

/** One attempt. BERGY_UNSUPPORTED if the server does not know the operation. */
bergy_status bergy_webhdfs_try(bergy_webhdfs_call *call, bergy_error *err);

/** False if attempt number `attempt`, from 0, must be the last. Otherwise it pauses. */
bool bergy_webhdfs_pause(const bergy_webhdfs_file *file, int attempt);

/** Attempts, until one succeeds or fails for good. */
bergy_status bergy_webhdfs_send(bergy_webhdfs_call *call, bergy_error *err);

#endif
