/* View metadata. Like a table's, it never changes, and borrows from nothing but its arena. */
#ifndef BERGY_FORMAT_VIEW_H
#define BERGY_FORMAT_VIEW_H

#include "base/text.h"
#include "format/change.h"
#include "format/schema.h"

typedef struct bergy_view_sql {
    const char *dialect;
    const char *sql;
} bergy_view_sql;

typedef struct bergy_view_version {
    int32_t id;
    int32_t schema_id;
    int64_t timestamp_ms;
    const char *default_catalog; /* Or NULL. */
    bergy_strings default_namespace;
    const bergy_view_sql *sql; /* The representations of type "sql". */
    size_t sql_count;
    const bergy_json *source;
} bergy_view_version;

typedef struct bergy_view {
    const char *file; /* The location of its metadata file; NULL until it has one. */
    const char *uuid;
    const char *location;
    const bergy_json *properties;      /* An object of strings; "comment" is the comment. */
    const bergy_view_version *version; /* The current one. */
    const bergy_schema *schema;        /* Of the current version. */
    const bergy_view_version *versions;
    size_t version_count;
    const bergy_schema *const *schemas;
    size_t schema_count;
    const bergy_json *document; /* All of it, with the members that we do not know. */
} bergy_view;

/** `file` may be NULL. BERGY_UNSUPPORTED for a later format version, else BERGY_CORRUPT. */
bergy_status bergy_view_parse(const bergy_view **out, bergy_arena *arena, bergy_bytes text,
                              const char *file, bergy_error *err);
void bergy_view_print(bergy_buffer *out, const bergy_view *view);
/** The same view, now stored in `file`. The result borrows from `view`. */
const bergy_view *bergy_view_stored(bergy_arena *arena, const bergy_view *view, const char *file);

/** The text in that dialect, whatever its case, or else the first. NULL if there is none. */
const bergy_view_sql *bergy_view_sql_for(const bergy_view_version *version, const char *dialect);

/** As bergy_metadata_apply(), with "assert-create" when `base` is NULL. */
bergy_status bergy_view_apply(const bergy_view **out, bergy_arena *arena, const bergy_view *base,
                              const bergy_change *change, bergy_error *err);

typedef struct bergy_view_definition {
    const bergy_schema *schema;
    const char *sql;
    const char *dialect;
    const char *default_catalog; /* Or NULL. */
    bergy_strings default_namespace;
    const char *location;         /* When replacing, NULL keeps the view's. */
    const bergy_json *properties; /* Or NULL. When replacing, they are added to the view's. */
} bergy_view_definition;

/** Add to `change` what creates the view, if `base` is NULL, or gives it a new version. */
void bergy_change_define_view(bergy_change *change, bergy_arena *arena, const bergy_view *base,
                              const bergy_view_definition *definition);

#endif
