/* Applying a change to a table, and stating the usual changes. */
#ifndef BERGY_FORMAT_TABLE_CHANGE_H
#define BERGY_FORMAT_TABLE_CHANGE_H

#include "format/change.h"
#include "format/metadata.h"

/**
 * Check the requirements against `base`, then apply the updates. `base` is NULL for a table that
 * does not exist, and the change must then have "assert-create".
 *
 * `*out` is `base` itself if nothing changed. Otherwise it borrows from neither argument, has no
 * file yet, and has `base->file` in its metadata log. If `base` has no file either, as when
 * changes are staged one on another, the log stays as it is.
 *
 * @return BERGY_CONFLICT if a requirement fails, or a snapshot's sequence number or first row id
 *         is stale; BERGY_INVALID for a malformed or impossible update.
 */
bergy_status bergy_metadata_apply(const bergy_metadata **out, bergy_arena *arena,
                                  const bergy_metadata *base, const bergy_change *change,
                                  bergy_error *err);

/** What a new table looks like. Field ids need only agree among its parts: fresh ones are given. */
typedef struct bergy_table_definition {
    const bergy_schema *schema;
    const bergy_spec *spec;             /* NULL for unpartitioned. */
    const bergy_sort_order *sort_order; /* NULL for unsorted. */
    const char *location;               /* When replacing, NULL keeps the table's. */
    const bergy_json *properties;       /* Or NULL. "format-version" picks the version. */
    const char *uuid;                   /* When creating; NULL for a random one. */
} bergy_table_definition;

/* Each of the following adds requirements and updates to `change`. */

bergy_status bergy_change_create_table(bergy_change *change, bergy_arena *arena,
                                       const bergy_table_definition *definition, bergy_error *err);
/** The table becomes empty, but keeps its history, and the ids of columns that stay as they were.
 */
bergy_status bergy_change_replace_table(bergy_change *change, bergy_arena *arena,
                                        const bergy_metadata *base,
                                        const bergy_table_definition *definition, bergy_error *err);

/** Require that it is still the same table, and that the ref is where `base` has it, or absent. */
void bergy_change_require_ref(bergy_change *change, const bergy_metadata *base, const char *name);
/** Require the same, and point a branch at a snapshot. The branch keeps its retention. */
void bergy_change_set_branch(bergy_change *change, const bergy_metadata *base, const char *name,
                             int64_t snapshot_id);
/** Require the same, and make the branch or tag just as `ref` is. */
void bergy_change_set_ref(bergy_change *change, bergy_arena *arena, const bergy_metadata *base,
                          const bergy_snapshot_ref *ref);

/** The last snapshot that the change adds, or BERGY_NO_SNAPSHOT. */
int64_t bergy_change_added_snapshot_id(const bergy_change *change);

#endif
