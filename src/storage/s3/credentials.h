/* The keys that sign S3 requests. Temporary ones are renewed before they expire. Thread-safe. */
#ifndef BERGY_STORAGE_S3_CREDENTIALS_H
#define BERGY_STORAGE_S3_CREDENTIALS_H

#include "storage/s3/config.h"
#include "storage/s3/sigv4.h"

typedef struct bergy_aws_credentials bergy_aws_credentials;

/** `config` is borrowed. Nothing is fetched until keys are asked for. */
bergy_aws_credentials *bergy_aws_credentials_new(bergy_arena *arena, const bergy_s3_config *config);

/** The keys are copied to `arena`. BERGY_DENIED if no source has any. */
bergy_status bergy_aws_credentials_get(bergy_aws_keys *out, bergy_aws_credentials *credentials,
                                       bergy_arena *arena, bergy_error *err);

#endif
