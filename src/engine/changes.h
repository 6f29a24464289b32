/*
 * The outcome of a statement that changes rows. Its query runs once, into a temporary table, so
 * that the positions to delete and the rows to add agree even if the query is not repeatable.
 */
#ifndef BERGY_ENGINE_CHANGES_H
#define BERGY_ENGINE_CHANGES_H

#include "engine/engine.h"
#include "format/bitmap.h"
#include "format/schema.h"

typedef struct bergy_new_value {
    int32_t field_id; /* A column, or a field inside structs. */
    size_t member;    /* Its index in the query's struct, or 0 for the field's default. */
} bergy_new_value;

/** What happens to a row. An update both removes and adds, and keeps the values not given. */
typedef struct bergy_effect {
    bool removes;
    bool adds;
    BERGY_VECTOR(bergy_new_value) values;
    int64_t row_count; /* Set by staging. */
} bergy_effect;

typedef struct bergy_changes {
    bergy_engine *engine;
    const bergy_schema *schema;
    /*
     * Its columns are a task's index, a position, a row id and a struct; then, if an effect is an
     * update, the table's. The struct's first member is the index of the row's effect.
     */
    const char *query;
    bool has_idle_rows; /* Their struct or index is null. */
    bool allows_repeats;
    bergy_effect *effects;
    size_t effect_count;
    size_t task_count;

    /* Set by staging. */
    bergy_bitmap **removed; /* For each task, or NULL. */
    const char *table;
} bergy_changes;

/** Run the query. Call bergy_changes_drop() afterwards, even on failure. */
bergy_status bergy_changes_stage(bergy_changes *changes, bergy_arena *arena, bergy_error *err);

/** A SELECT of the rows to add, or NULL for none. `lineage` appends the two lineage columns. */
const char *bergy_changes_added_sql(const bergy_changes *changes, bergy_arena *arena, bool lineage);

void bergy_changes_drop(bergy_changes *changes);

#endif
