/* The COPY statement that writes rows as a table's files. Only engine/ includes this. */
#ifndef BERGY_ENGINE_COPY_H
#define BERGY_ENGINE_COPY_H

#include "engine/writer.h"

typedef struct bergy_copy_key {
    const char *name; /* Among the keys that COPY reports; NULL if the value is always null. */
    const bergy_type *type; /* Of the transform's result. */
} bergy_copy_key;

typedef struct bergy_copy {
    const char *query;
    const char *options;
    bergy_schema stored;        /* The columns as DuckDB writes them, under their names there. */
    const bergy_copy_key *keys; /* One for each field of the spec, unless the partition is given. */
    bool sorts_partitions;
} bergy_copy;

/** `rows` is from bergy_source_sql(). */
bergy_status bergy_copy_plan(bergy_copy *out, bergy_arena *arena, const bergy_write_target *target,
                             const char *rows, bergy_error *err);

/** SQL for a field that is in no list or map, over the stored columns. NULL if it is omitted. */
const char *bergy_copy_stored_field(bergy_arena *arena, const bergy_copy *copy, int32_t id);

#endif
