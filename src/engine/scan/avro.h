/* Avro files as relations. */
#ifndef BERGY_ENGINE_SCAN_AVRO_H
#define BERGY_ENGINE_SCAN_AVRO_H

#include "engine/scan/relation.h"

/** As bergy_relations_add(), for Avro files. They are opened only when the query reaches them. */
bergy_status bergy_relations_add_avro(bergy_relations *out, const bergy_file_request *request,
                                      const bergy_task_list *tasks, bergy_error *err);

#endif
