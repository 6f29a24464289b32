/* How to reach S3: from the settings, else the AWS_* variables, else the AWS profile. */
#ifndef BERGY_STORAGE_S3_CONFIG_H
#define BERGY_STORAGE_S3_CONFIG_H

#include "base/json.h"

typedef struct bergy_s3_config {
    const bergy_json *settings;
    const bergy_json *profile; /* Its keys from both files. */
    const char *profile_name;
    const char *endpoint; /* NULL for AWS. No slash ends it. */
    const char *region;
    const char *ca_file;
    bool is_path_style;
    bool is_anonymous;
    int64_t part_size;
    int64_t attempts;
} bergy_s3_config;

/** Reads local files only. `settings` is borrowed, and may be NULL. */
bergy_status bergy_s3_config_read(bergy_s3_config *out, bergy_arena *arena,
                                  const bergy_json *settings, bergy_error *err);

/** The first of the three that is named, set and not empty; or NULL. */
const char *bergy_s3_config_get(const bergy_s3_config *config, const char *setting,
                                const char *variable, const char *profile_key);

/** Add the properties by which an Iceberg client finds the same store. None is a secret. */
void bergy_s3_config_describe(bergy_json *properties, const bergy_s3_config *config);

bool bergy_aws_is_region(const char *text);
/** The host of one of AWS's own services in a region. */
const char *bergy_aws_host(bergy_arena *arena, const char *service, const char *region);

#endif
