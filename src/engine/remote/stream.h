/* Remote Parquet files as a relation that fetches them while it is read. */
#ifndef BERGY_ENGINE_REMOTE_STREAM_H
#define BERGY_ENGINE_REMOTE_STREAM_H

#include "engine/scan/relation.h"

/** As bergy_relations_add(). A file is opened only when the query comes near it. */
bergy_status bergy_relations_add_remote(bergy_relations *out, const bergy_file_request *request,
                                        const bergy_task_list *tasks, bergy_error *err);

#endif
