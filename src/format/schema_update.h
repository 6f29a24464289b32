/*
 * Evolving a table's schema. No edit rewrites data: each is one that readers follow by field id.
 *
 * Begin, edit, then finish. Each edit sees the ones before it, so look fields up in
 * `update.schema`. Names, docs, types and defaults are borrowed until the update is finished.
 */
#ifndef BERGY_FORMAT_SCHEMA_UPDATE_H
#define BERGY_FORMAT_SCHEMA_UPDATE_H

#include "format/change.h"
#include "format/metadata.h"

/** As a parent's id: the table itself. */
#define BERGY_SCHEMA_ROOT (-1)

typedef struct bergy_schema_update {
    bergy_arena *arena;
    const bergy_metadata *base;
    bergy_schema schema; /* With the edits so far. */
    int32_t last_column_id;
} bergy_schema_update;

bergy_schema_update bergy_schema_update_begin(bergy_arena *arena, const bergy_metadata *base);

/**
 * Add a field at the end of a struct, which may be the element or the value of `parent_id`.
 * It and all inside it get fresh ids. A required one needs an initial default.
 *
 * @return BERGY_EXISTS if the struct has that name in any case.
 */
bergy_status bergy_schema_update_add(bergy_schema_update *update, int32_t parent_id,
                                     const bergy_field *field, bergy_error *err);

/* Each `id` below must be that of a field in `update->schema`. */

/** Refused while the partition spec, the sort order or the identifier fields need it. */
bergy_status bergy_schema_update_drop(bergy_schema_update *update, int32_t id, bergy_error *err);
bergy_status bergy_schema_update_rename(bergy_schema_update *update, int32_t id, const char *name,
                                        bergy_error *err);
/** Put it just after a field of the same struct, or first if `after` is NULL. */
bergy_status bergy_schema_update_move(bergy_schema_update *update, int32_t id,
                                      const bergy_field *after, bergy_error *err);
/**
 * Widen its type. A nested type is matched by name, ignoring ids: fields inside it may be widened,
 * reordered, made optional or added, but none may be left out.
 */
bergy_status bergy_schema_update_widen(bergy_schema_update *update, int32_t id,
                                       const bergy_type *type, bergy_error *err);
/** A field can become required only while the table has no snapshot, which might hold nulls. */
bergy_status bergy_schema_update_set_required(bergy_schema_update *update, int32_t id,
                                              bool required, bergy_error *err);
/** NULL removes it. */
bergy_status bergy_schema_update_set_doc(bergy_schema_update *update, int32_t id, const char *doc,
                                         bergy_error *err);
/** What later writes use. NULL removes it. */
bergy_status bergy_schema_update_set_default(bergy_schema_update *update, int32_t id,
                                             const bergy_json *value, bergy_error *err);
void bergy_schema_update_set_identifiers(bergy_schema_update *update, const int32_t *ids,
                                         size_t count);

/**
 * Add the new schema to `change` and make it current. The name mapping and the properties that
 * name a column follow it. Adds nothing if the schema is as it was.
 */
bergy_status bergy_schema_update_finish(bergy_change *change, const bergy_schema_update *update,
                                        bergy_error *err);

/** Require that the table still has the schema, the spec and the sort order of `base`. */
void bergy_change_require_definition(bergy_change *change, const bergy_metadata *base);

#endif
