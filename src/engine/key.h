/* Transforms as SQL, for partitioning and sorting rows. Only engine/ includes this. */
#ifndef BERGY_ENGINE_KEY_H
#define BERGY_ENGINE_KEY_H

#include "engine/engine.h"
#include "format/transform.h"

/** Register the functions that keys call. */
bergy_status bergy_key_define(bergy_engine *engine, bergy_error *err);

/**
 * SQL for a key that stands for the transform of `value`: an integer or a blob, so that no
 * collation or time zone touches it. NULL if the result is always null.
 */
const char *bergy_key_sql(bergy_arena *arena, bergy_transform transform, const bergy_type *type,
                          const char *value);

/** The same, for a key that sorts as the transform's result does. */
const char *bergy_key_sort_sql(bergy_arena *arena, bergy_transform transform,
                               const bergy_type *type, const char *value);

/** A transform's result of type `result`, from the text that DuckDB prints for its key. */
bergy_status bergy_key_parse(bergy_value *out, bergy_arena *arena, const bergy_type *result,
                             const char *text, bergy_error *err);

#endif
