/* The updates that only tables have, each named after its action. Private to format/apply/. */
#ifndef BERGY_FORMAT_APPLY_TABLE_UPDATES_H
#define BERGY_FORMAT_APPLY_TABLE_UPDATES_H

#include "format/apply/builder.h"

typedef bergy_status bergy_update(bergy_builder *builder, const bergy_json *update,
                                  bergy_error *err);

/* layout_updates.c */
bergy_update bergy_apply_upgrade_format_version;
bergy_update bergy_apply_add_schema;
bergy_update bergy_apply_set_current_schema;
bergy_update bergy_apply_remove_schemas;
bergy_update bergy_apply_add_spec;
bergy_update bergy_apply_set_default_spec;
bergy_update bergy_apply_remove_partition_specs;
bergy_update bergy_apply_add_sort_order;
bergy_update bergy_apply_set_default_sort_order;

/** After the updates: check that the schema, spec and sort order agree. */
bergy_status bergy_apply_finish_layout(bergy_builder *builder, bergy_error *err);

/* snapshot_updates.c */
bergy_update bergy_apply_add_snapshot;
bergy_update bergy_apply_remove_snapshots;
bergy_update bergy_apply_set_snapshot_ref;
bergy_update bergy_apply_remove_snapshot_ref;
bergy_update bergy_apply_set_statistics;
bergy_update bergy_apply_remove_statistics;
bergy_update bergy_apply_set_partition_statistics;
bergy_update bergy_apply_remove_partition_statistics;
bergy_update bergy_apply_add_encryption_key;
bergy_update bergy_apply_remove_encryption_key;

/** After the updates: set the current snapshot, and prune the snapshot log. */
void bergy_apply_finish_snapshots(bergy_builder *builder);

#endif
