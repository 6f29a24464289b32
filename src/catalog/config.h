/* The lake's optional configuration file, bergy.json. */
#ifndef BERGY_CATALOG_CONFIG_H
#define BERGY_CATALOG_CONFIG_H

#include "base/json.h"
#include "base/text.h"

/** What the file leaves out is NULL or empty. Locations are resolved. */
typedef struct bergy_config {
    const char *name;
    const char *catalog; /* A URL. */
    const char *warehouse;
    bergy_strings allowed_locations;
    const bergy_json *storage;   /* For bergy_storage_new(). */
    const bergy_json *rest;      /* For bergy_client_open(). */
    const bergy_json *workloads; /* For bergy_workload_open(). */
    const bergy_json *oidc;      /* The server checks it. */
} bergy_config;

/** `folder` is the lake's absolute path. An unknown key is BERGY_INVALID. */
bergy_status bergy_config_read(bergy_config *out, bergy_arena *arena, const char *folder,
                               bergy_error *err);

#endif
