/* Reading a snapshot's manifests from storage. Errors name the file. */
#ifndef BERGY_TABLE_MANIFESTS_H
#define BERGY_TABLE_MANIFESTS_H

#include "format/manifest.h"
#include "format/metadata.h"
#include "storage/io.h"

/**
 * The struct of a spec's partition values, with the spec's field ids and names. A source column
 * that was dropped is looked up in older schemas; where that fails, the type is unknown.
 */
const bergy_type *bergy_partition_type_of(bergy_arena *arena, const bergy_metadata *metadata,
                                          const bergy_spec *spec);

/** A NULL snapshot has none. Also takes a v1 snapshot that has no manifest list. */
bergy_status bergy_manifests_list(bergy_manifest_files *out, bergy_arena *arena, bergy_io *io,
                                  const bergy_snapshot *snapshot, bergy_error *err);

/** Append the data manifests that the snapshot itself wrote, without partition summaries. */
bergy_status bergy_manifests_added(bergy_manifest_files *out, bergy_arena *arena, bergy_io *io,
                                   const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                   bergy_error *err);

/** BERGY_CORRUPT if the table lacks the manifest's spec. */
bergy_status bergy_manifests_spec(const bergy_spec **out, const bergy_metadata *metadata,
                                  const bergy_manifest_file *manifest, bergy_error *err);

/** Fill in the counts and snapshot id that v1 may leave out, reading the manifest if need be. */
bergy_status bergy_manifests_count(bergy_manifest_file *manifest, bergy_io *io,
                                   const bergy_metadata *metadata, bergy_error *err);

/** Stream one manifest's entries to the query's visitor. Thread-safe. */
bergy_status bergy_manifests_visit(bergy_io *io, const bergy_metadata *metadata,
                                   const bergy_manifest_file *manifest,
                                   const bergy_manifest_query *query, bergy_error *err);

/** Append copies of its entries to `out`. The query's visitor is not used. */
bergy_status bergy_manifests_read(bergy_manifest_entries *out, bergy_arena *arena, bergy_io *io,
                                  const bergy_metadata *metadata,
                                  const bergy_manifest_file *manifest,
                                  const bergy_manifest_query *query, bergy_error *err);

#endif
