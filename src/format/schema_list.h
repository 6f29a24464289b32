/*
 * A table's schemas, read and printed once. Most commits leave them alone, so the versions of a
 * table share them. Private to format/.
 */
#ifndef BERGY_FORMAT_SCHEMA_LIST_H
#define BERGY_FORMAT_SCHEMA_LIST_H

#include <stdatomic.h>

#include "base/json.h"
#include "format/schema.h"

typedef struct bergy_schema_list {
    const bergy_schema *const *items;
    size_t count;
    const bergy_json *json; /* The array that it was read from. */
    bergy_bytes text;       /* Of that array. */
    /* The rest is private. */
    bergy_arena arena;
    atomic_size_t holders;
} bergy_schema_list;

/**
 * The "schemas" of `document`, which live as long as `arena`. `earlier`, which may be NULL, is the
 * result if it was read from the very same array.
 */
bergy_status bergy_schema_list_read(bergy_schema_list **out, bergy_arena *arena,
                                    const bergy_json *document, bergy_schema_list *earlier,
                                    bergy_error *err);

#endif
