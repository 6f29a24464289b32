/* Values of any Iceberg type, nested ones too. As with bergy_value, the caller knows the type. */
#ifndef BERGY_ENGINE_CELL_H
#define BERGY_ENGINE_CELL_H

#include "format/value.h"

typedef struct bergy_cell {
    bergy_value value; /* Of a nested type, only `is_null` counts. A variant is its JSON text. */
    /* A struct's fields; a list's elements; a map's keys and values, in turn. Borrowed. */
    const struct bergy_cell *items;
    size_t count;
} bergy_cell;

bergy_cell bergy_cell_null(void);
bergy_cell bergy_cell_of(bergy_value value);
/** A boolean, int, long, date, time or timestamp. */
bergy_cell bergy_cell_integer(int64_t integer);
/** Null if `integer` is negative, as BERGY_ABSENT is. */
bergy_cell bergy_cell_optional(int64_t integer);
/** Borrows `text`. NULL gives null. */
bergy_cell bergy_cell_text(const char *text);
/** Borrows `bytes`. NULL data gives null. */
bergy_cell bergy_cell_bytes(bergy_bytes bytes);
/** A struct, list or map. The array is copied; `count` is twice the size of a map. */
bergy_cell bergy_cell_nested(bergy_arena *arena, const bergy_cell *items, size_t count);

/** The type of `items[index]` in a cell of a nested type. */
const bergy_type *bergy_cell_item_type(const bergy_type *type, size_t index);

/** From the specification's JSON single-value serialization, as defaults use it. */
bergy_status bergy_cell_from_json(bergy_cell *out, bergy_arena *arena, const bergy_type *type,
                                  const bergy_json *json, bergy_error *err);

#endif
