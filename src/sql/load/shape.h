/* What the JSON values at one place in a file's records have in common, and the type for them. */
#ifndef BERGY_SQL_LOAD_SHAPE_H
#define BERGY_SQL_LOAD_SHAPE_H

#include "base/map.h"
#include "format/type.h"

enum {
    BERGY_SHAPE_BOOLEAN = 1 << 0,
    BERGY_SHAPE_INTEGER = 1 << 1,
    BERGY_SHAPE_REAL = 1 << 2,
    BERGY_SHAPE_STRING = 1 << 3,
    BERGY_SHAPE_ARRAY = 1 << 4,
    BERGY_SHAPE_OBJECT = 1 << 5,
    BERGY_SHAPE_NOT_DOUBLE = 1 << 6, /* A number that a double would round. */
    BERGY_SHAPE_NOT_LONG = 1 << 7,
    BERGY_SHAPE_FRACTION = 1 << 8,
};

typedef struct bergy_shape {
    unsigned seen;
    struct bergy_shape *element;
    bergy_map members;          /* Of shapes. */
    struct bergy_shape *others; /* All the members of an object that has too many to list. */
    size_t position;            /* Among its parent's members. */
    int64_t last_object;        /* The one that last had this member, to catch a repeated key. */
} bergy_shape;

bergy_shape *bergy_shape_new(bergy_arena *arena);
bergy_shape *bergy_shape_element(bergy_shape *shape);
/** Once there are `limit` members, a new key gives `others`. */
bergy_shape *bergy_shape_member(bergy_shape *shape, bergy_bytes key, size_t limit);
void bergy_shape_merge(bergy_shape *shape, const bergy_shape *other);

/** A struct, list or map that holds the values exactly, or else string, for their JSON text. */
const bergy_type *bergy_shape_type(bergy_arena *arena, const bergy_shape *shape);

/**
 * Check that no key or digit is lost in the nested type `target`. `*out` is the type to read the
 * JSON as before casting: it has the file's keys, and strings for leaves.
 */
bergy_status bergy_shape_fit(const bergy_type **out, bergy_arena *arena, const bergy_shape *shape,
                             const bergy_type *target, const char *path, bergy_error *err);

#endif
