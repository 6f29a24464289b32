/* One signed request to S3, and the operations that are built from such requests. */
#ifndef BERGY_STORAGE_S3_CALL_H
#define BERGY_STORAGE_S3_CALL_H

#include <pthread.h>

#include "base/map.h"
#include "storage/io.h"
#include "storage/s3/credentials.h"
#include "storage/s3/xml.h"

#define BERGY_S3_NAMESPACE "xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\""

typedef struct bergy_s3 {
    bergy_io io;
    bergy_s3_config config;
    bergy_aws_credentials *credentials;
    bergy_http_client *http;
    pthread_mutex_t lock; /* Guards what follows. */
    bergy_arena arena;
    bergy_map regions; /* Of the buckets that are not in the configured one. */
} bergy_s3;

typedef struct bergy_s3_object {
    bergy_s3 *s3;
    const char *location;
    const char *bucket;
    const char *key; /* Empty for the bucket itself. */
} bergy_s3_object;

typedef struct bergy_s3_call {
    bergy_s3_object object;
    bergy_arena *arena;
    const char *method;
    const char *query; /* Escaped, or NULL. */
    bergy_http_headers headers;
    bergy_bytes body;
    const char *root; /* The XML element that a success must hold, if any. */

    bergy_http_reply reply; /* Its status is 0 if none came. */
    bergy_xml *document;
    const char *code; /* S3's name for a failure, or NULL. */
} bergy_s3_call;

/** BERGY_INVALID for a key with a `.` or `..` segment, on whose meaning stores differ. */
bergy_status bergy_s3_locate(bergy_s3_object *out, bergy_io *io, bergy_arena *arena,
                             const char *location, bergy_error *err);

void bergy_s3_add_header(bergy_s3_call *call, const char *name, const char *value);

/** Fails unless S3 reports success. A missing key is BERGY_NOT_FOUND, and a missing bucket is not.
 */
bergy_status bergy_s3_send(bergy_s3_call *call, bergy_error *err);

/* These do the work of bergy_io's functions. `scratch` takes what the caller does not keep. */
bergy_status bergy_s3_stat(bergy_io_file *out, bergy_s3_object object, bergy_arena *scratch,
                           bergy_error *err);
bergy_status bergy_s3_read(bergy_bytes *out, bergy_s3_object object, bergy_arena *arena,
                           int64_t offset, int64_t size, bergy_error *err);
bergy_status bergy_s3_write(bergy_s3_object object, bergy_arena *scratch, bergy_bytes contents,
                            bergy_error *err);

#endif
