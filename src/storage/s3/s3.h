/* Storage on S3, and on stores that speak its API. */
#ifndef BERGY_STORAGE_S3_S3_H
#define BERGY_STORAGE_S3_S3_H

#include "base/json.h"
#include "storage/io.h"

/** It lives as long as `arena`, and borrows `settings`. */
bergy_status bergy_s3_open(bergy_io **out, bergy_arena *arena, const bergy_json *settings,
                           bergy_error *err);

#endif
