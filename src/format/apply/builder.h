/*
 * Metadata while a change is being applied to it. Private to format/apply/.
 *
 * Updates edit a shallow copy of the base's JSON, so members that we do not know survive, and
 * the result is then validated just as a file would be.
 */
#ifndef BERGY_FORMAT_APPLY_BUILDER_H
#define BERGY_FORMAT_APPLY_BUILDER_H

#include "base/json_field.h"
#include "format/change.h"
#include "format/metadata_document.h"

/** In place of an id: the one that this change added last. */
#define BERGY_LAST_ADDED (-1)

/** The kinds of thing that metadata keeps in a list, under an id. */
typedef enum bergy_part {
    BERGY_PART_SCHEMA,
    BERGY_PART_SPEC,
    BERGY_PART_SORT_ORDER,
    BERGY_PART_VIEW_VERSION,
    BERGY_PART_COUNT,
} bergy_part;

typedef struct bergy_part_keys {
    const char *noun;
    const char *list;
    const char *id;
    const char *current; /* The member with the id of the one in use. */
} bergy_part_keys;

extern const bergy_part_keys BERGY_PART_KEYS[BERGY_PART_COUNT];

typedef struct bergy_builder {
    bergy_arena *arena;   /* The result's. */
    bergy_arena *scratch; /* Released once the change is applied. */
    bergy_json *document;
    const bergy_json *base; /* The base's document, or NULL. */
    const char *noun;       /* "table" or "view". */
    int64_t now_ms;
    const bergy_json *last_added[BERGY_PART_COUNT]; /* The base or `scratch` keeps them alive. */

    /* Tables only. */
    bergy_history history;
    size_t first_new_snapshot; /* Those from this index on were added by the change. */
    size_t first_new_log_entry;
    bool removed_snapshots;
} bergy_builder;

typedef struct bergy_action {
    const char *name;
    bergy_status (*apply)(bergy_builder *builder, const bergy_json *update, bergy_error *err);
} bergy_action;

/** Check the change's requirements against `builder->base`. */
bergy_status bergy_builder_check(const bergy_builder *builder, const bergy_change *change,
                                 bergy_error *err);
/** Apply its updates: those that tables and views share, and `actions`. */
bergy_status bergy_builder_update(bergy_builder *builder, const bergy_change *change,
                                  const bergy_action *actions, size_t count, bergy_error *err);

/** An integer of the document, or 0. */
int64_t bergy_builder_int(const bergy_builder *builder, const char *key);
/** Raise an integer of the document to at least `value`. */
void bergy_builder_raise(bergy_builder *builder, const char *key, int64_t value);
/** An array or object of the document that may be changed. It is made if it is absent. */
bergy_json *bergy_builder_edit(bergy_builder *builder, const char *key, bergy_json_kind kind);
/** Whether a member differs from the base's. */
bool bergy_builder_changed(const bergy_builder *builder, const char *key);
/** Give it a random uuid if it has none. */
void bergy_builder_ensure_uuid(bergy_builder *builder);

const bergy_json *bergy_builder_list(const bergy_builder *builder, bergy_part part);
int32_t bergy_builder_id_of(const bergy_json *item, bergy_part part);
/** The one in use, or NULL. */
const bergy_json *bergy_builder_current(const bergy_builder *builder, bergy_part part);
/** A deep copy of the object `key` of `update`, with an id above all others and at least `first`.
 */
bergy_status bergy_builder_take(bergy_json **out, bergy_builder *builder, bergy_part part,
                                const bergy_json *update, const char *key, int32_t first,
                                bergy_error *err);
void bergy_builder_add(bergy_builder *builder, bergy_part part, const bergy_json *item);
/** Find what the integer `key` of `object` names, which may be BERGY_LAST_ADDED. */
bergy_status bergy_builder_resolve(const bergy_json **out, const bergy_builder *builder,
                                   bergy_part part, const bergy_json *object, const char *key,
                                   bergy_error *err);
/** Put what it names in use. */
bergy_status bergy_builder_select(bergy_builder *builder, bergy_part part, const bergy_json *update,
                                  const char *key, bergy_error *err);
/** Add the update's schema, unless the same one is there already. */
bergy_status bergy_builder_add_schema(const bergy_schema **out, bergy_builder *builder,
                                      const bergy_json *update, int format_version,
                                      bergy_error *err);

/** Read an array of integers as a set, whose keys are int64_t. */
bergy_status bergy_builder_read_ids(bergy_map *out, bergy_builder *builder,
                                    const bergy_json *update, const char *key, bergy_error *err);
/** Remove the items of the array `key` whose `id_key` is in that set. */
void bergy_builder_remove(bergy_builder *builder, const char *key, const char *id_key,
                          const bergy_map *ids);

#endif
