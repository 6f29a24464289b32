/* Parquet files as relations. */
#ifndef BERGY_ENGINE_SCAN_PARQUET_H
#define BERGY_ENGINE_SCAN_PARQUET_H

#include "engine/scan/relation.h"

/** As bergy_relations_add(), for Parquet files. */
bergy_status bergy_relations_add_parquet(bergy_relations *out, const bergy_file_request *request,
                                         const bergy_task_list *tasks, bergy_error *err);

#endif
