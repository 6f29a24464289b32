/* Merging a new snapshot's small manifests, so that lists stay short and commits cheap. */
#ifndef BERGY_TABLE_MANIFEST_MERGE_H
#define BERGY_TABLE_MANIFEST_MERGE_H

#include "table/producer.h"

/** Merge as the base's `commit.manifest*` properties say. The newest come first, and stay so. */
bergy_status bergy_manifests_merge(bergy_manifest_files *manifests, bergy_producer *producer,
                                   const bergy_attempt *attempt, bergy_error *err);

/** False if the spec's partition values are of unknown type, which a copy would turn to null. */
bool bergy_manifests_can_copy(bergy_arena *arena, const bergy_metadata *metadata, int32_t spec_id);

#endif
