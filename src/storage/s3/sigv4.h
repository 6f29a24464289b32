/* AWS Signature Version 4, as S3 takes it. No I/O. */
#ifndef BERGY_STORAGE_S3_SIGV4_H
#define BERGY_STORAGE_S3_SIGV4_H

#include "storage/http.h"

typedef struct bergy_aws_keys {
    const char *id;
    const char *secret;
    const char *token; /* NULL unless the keys are temporary. */
} bergy_aws_keys;

/**
 * Add Authorization and the headers that it needs to a request, and so sign all of its headers.
 * The body is hashed unless x-amz-content-sha256 is there. BERGY_INVALID if the URL has no host.
 */
bergy_status bergy_sigv4_sign(bergy_http_request *request, bergy_arena *arena, bergy_aws_keys keys,
                              const char *region, int64_t time_ms, bergy_error *err);

#endif
