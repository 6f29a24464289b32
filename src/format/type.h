/* Iceberg's types. They never change once built, so they are shared freely. */
#ifndef BERGY_FORMAT_TYPE_H
#define BERGY_FORMAT_TYPE_H

#include "base/json.h"

enum {
    BERGY_DECIMAL_PRECISION_MAX = 38,
    /** How deep the type of a column may nest. */
    BERGY_TYPE_DEPTH_MAX = 100,
};

typedef enum bergy_type_kind {
    BERGY_TYPE_UNKNOWN,
    BERGY_TYPE_BOOLEAN,
    BERGY_TYPE_INT,
    BERGY_TYPE_LONG,
    BERGY_TYPE_FLOAT,
    BERGY_TYPE_DOUBLE,
    BERGY_TYPE_DECIMAL,
    BERGY_TYPE_DATE,
    BERGY_TYPE_TIME,
    BERGY_TYPE_TIMESTAMP,
    BERGY_TYPE_TIMESTAMPTZ,
    BERGY_TYPE_TIMESTAMP_NS,
    BERGY_TYPE_TIMESTAMPTZ_NS,
    BERGY_TYPE_STRING,
    BERGY_TYPE_UUID,
    BERGY_TYPE_FIXED,
    BERGY_TYPE_BINARY,
    BERGY_TYPE_GEOMETRY,
    BERGY_TYPE_GEOGRAPHY,
    BERGY_TYPE_VARIANT,
    BERGY_TYPE_STRUCT,
    BERGY_TYPE_LIST,
    BERGY_TYPE_MAP,
} bergy_type_kind;

typedef struct bergy_type bergy_type;

typedef struct bergy_field {
    int32_t id;
    const char *name;
    const bergy_type *type;
    bool required;
    const char *doc;                   /* Or NULL. */
    const bergy_json *initial_default; /* A JSON single value, or NULL. */
    const bergy_json *write_default;
    const bergy_json *source; /* What it was parsed from, or NULL. Unknown members are kept. */
} bergy_field;

struct bergy_type {
    bergy_type_kind kind;
    int precision; /* Of a decimal. */
    int scale;
    int length;             /* Of a fixed. */
    const char *parameters; /* Of a geometry or geography: the text in its parentheses, or NULL. */
    /* A struct's fields; a list's "element"; a map's "key" and "value". */
    const bergy_field *fields;
    size_t field_count;
};

/** The one instance of a kind that takes no parameters. */
const bergy_type *bergy_type_of(bergy_type_kind kind);
const bergy_type *bergy_type_decimal(bergy_arena *arena, int precision, int scale);
const bergy_type *bergy_type_fixed(bergy_arena *arena, int length);
/** A struct, list or map. The array of fields is copied. */
const bergy_type *bergy_type_nested(bergy_arena *arena, bergy_type_kind kind,
                                    const bergy_field *fields, size_t count);

bool bergy_type_is_nested(const bergy_type *type);
/** Ids, names and requiredness count; docs and defaults do not. */
bool bergy_type_equal(const bergy_type *a, const bergy_type *b);
/** As the specification spells it: "decimal(9, 2)", "list<string>". */
const char *bergy_type_name(bergy_arena *arena, const bergy_type *type);

/** The first format version that has this kind of type. */
int bergy_type_first_version(const bergy_type *type);
/** Whether a column's type may be widened from one to the other. False if they are equal. */
bool bergy_type_promotes(const bergy_type *from, const bergy_type *to, int format_version);

/** A type that is not nested, as the specification spells it. */
bergy_status bergy_type_parse(const bergy_type **out, bergy_arena *arena, const char *text,
                              bergy_error *err);
/** The result borrows from `json`. */
bergy_status bergy_type_from_json(const bergy_type **out, bergy_arena *arena,
                                  const bergy_json *json, bergy_error *err);
bergy_json *bergy_type_to_json(bergy_arena *arena, const bergy_type *type);

#endif
