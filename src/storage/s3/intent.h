/* What someone else's request to S3 would do, so that it can be judged before it is signed. */
#ifndef BERGY_STORAGE_S3_INTENT_H
#define BERGY_STORAGE_S3_INTENT_H

#include "storage/http.h"
#include "storage/s3/config.h"

typedef enum bergy_s3_effect {
    BERGY_S3_READS,
    BERGY_S3_LISTS,   /* Its location is the folder that the prefix is in. */
    BERGY_S3_UPLOADS, /* A step of an upload in parts that shows no file yet. */
    BERGY_S3_WRITES,
    BERGY_S3_DELETES,
} bergy_s3_effect;

typedef struct bergy_s3_intent {
    bergy_s3_effect effect;
    bergy_strings locations; /* At least one, each as s3://BUCKET/KEY. */
    bool needs_body;         /* The locations are in the body, so the signature must cover it. */
} bergy_s3_intent;

/** BERGY_DENIED if it is for another store, or has a part whose effect is not known. */
bergy_status bergy_s3_intent_read(bergy_s3_intent *out, bergy_arena *arena,
                                  const bergy_http_request *request, const bergy_s3_config *config,
                                  const char *region, bergy_error *err);

#endif
