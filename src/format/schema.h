/* A table's columns at one time. */
#ifndef BERGY_FORMAT_SCHEMA_H
#define BERGY_FORMAT_SCHEMA_H

#include "format/type.h"

typedef struct bergy_schema {
    int32_t id;
    const bergy_type *root; /* A struct. */
    const int32_t *identifier_ids;
    size_t identifier_count;
    const bergy_json *source; /* What it was parsed from, or NULL. Unknown members are kept. */
} bergy_schema;

/** The result borrows from `json`. */
bergy_status bergy_schema_from_json(const bergy_schema **out, bergy_arena *arena,
                                    const bergy_json *json, bergy_error *err);
bergy_json *bergy_schema_to_json(bergy_arena *arena, const bergy_schema *schema);

/** Whether a table of that format version may have this schema. */
bergy_status bergy_schema_validate(const bergy_schema *schema, int format_version,
                                   bergy_error *err);
/** Whether they differ in nothing but the schema's id. */
bool bergy_schema_same(const bergy_schema *a, const bergy_schema *b);
int32_t bergy_schema_highest_field_id(const bergy_schema *schema);

/** At any depth; NULL if there is none. */
const bergy_field *bergy_schema_field(const bergy_schema *schema, int32_t id);
const bergy_field *bergy_type_field(const bergy_type *type, int32_t id);
/** Among the type's own fields; their number if there is none. */
size_t bergy_type_field_index(const bergy_type *type, int64_t id);
/** One of the type's own fields, as spelt or else in any case; NULL if there is none. */
const bergy_field *bergy_type_field_named(const bergy_type *type, const char *name);
/** The type itself, a list's element or a map's value, if that is a struct; else NULL. */
const bergy_type *bergy_type_inner_struct(const bergy_type *type);
bool bergy_schema_is_identifier(const bergy_schema *schema, int32_t id);

/** The fields from a column down to a field inside it. */
typedef BERGY_VECTOR(const bergy_field *) bergy_field_path;

/** Empty if there is no such field. */
bergy_field_path bergy_schema_path(bergy_arena *arena, const bergy_schema *schema, int32_t id);
/** The names of that path, joined by dots; NULL if there is no such field. */
const char *bergy_schema_field_name(bergy_arena *arena, const bergy_schema *schema, int32_t id);

/** Find a field by its names, as spelt or else in any case. BERGY_NOT_FOUND names the nearest. */
bergy_status bergy_schema_resolve(const bergy_field **out, const bergy_schema *schema,
                                  const char *const *names, size_t count, bergy_error *err);

/** A copy whose fields are numbered from `*last_id + 1`, in the order that Iceberg uses. */
const bergy_type *bergy_type_assign_ids(bergy_arena *arena, const bergy_type *type,
                                        int32_t *last_id);

#endif
