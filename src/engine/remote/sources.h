/* Where a scan's Parquet files are read from. */
#ifndef BERGY_ENGINE_REMOTE_SOURCES_H
#define BERGY_ENGINE_REMOTE_SOURCES_H

#include "base/text.h"
#include "engine/scan/relation.h"
#include "format/name_mapping.h"

typedef struct bergy_sources {
    bergy_task_list local; /* On a local disk, or cached as far as the request needs. */
    bergy_strings paths;   /* For each of those. */
    bergy_task_list remote;
} bergy_sources;

/** The result is in the request's arena, and its paths work until that is released. */
bergy_status bergy_sources_find(bergy_sources *out, const bergy_file_request *request,
                                const bergy_name_mapping *mapping, const bergy_task_list *tasks,
                                bergy_error *err);

#endif
