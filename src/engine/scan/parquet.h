/* Parquet files as relations. */
#ifndef BERGY_ENGINE_SCAN_PARQUET_H
#define BERGY_ENGINE_SCAN_PARQUET_H

#include "engine/scan/projection.h"
#include "engine/scan/relation.h"

/** As bergy_relations_add(), for Parquet files. */
bergy_status bergy_relations_add_parquet(bergy_relations *out, const bergy_file_request *request,
                                         const bergy_task_list *tasks, bergy_error *err);

/** What follows FROM to read one task's file at `path`, until `arena` is released. */
const char *bergy_parquet_from(bergy_arena *arena, const bergy_projection *projection,
                               const bergy_task *task, const char *path);

#endif
