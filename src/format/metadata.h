/*
 * Table metadata, in format versions 1 to 3.
 *
 * It never changes once made, so threads may share it. It lives as long as the arena that made it
 * and borrows from nothing else. format/table_change.h derives new metadata from it.
 */
#ifndef BERGY_FORMAT_METADATA_H
#define BERGY_FORMAT_METADATA_H

#include "base/map.h"
#include "format/partition.h"
#include "format/properties.h"
#include "format/snapshot.h"
#include "format/sort_order.h"

enum {
    BERGY_FORMAT_VERSION_DEFAULT = 2,
    BERGY_FORMAT_VERSION_MAX = 3,
};

typedef struct bergy_metadata_log_entry {
    int64_t timestamp_ms;
    const char *file;
    const char *text; /* Its JSON if that has members that we do not know, else NULL. */
} bergy_metadata_log_entry;

typedef struct bergy_metadata {
    const char *file; /* The location of its metadata file; NULL until it has one. */
    int format_version;
    const char *uuid;     /* May be NULL in v1. */
    const char *location; /* The table's, with no slash at the end. */
    int64_t last_sequence_number;
    int64_t last_updated_ms;
    int32_t last_column_id;
    int32_t last_partition_id;
    int64_t next_row_id;          /* 0 before v3. */
    const bergy_json *properties; /* An object of strings: see format/properties.h. */

    const bergy_schema *schema;             /* The current one. */
    const bergy_spec *spec;                 /* The default one. */
    const bergy_sort_order *sort_order;     /* The default one. */
    const bergy_snapshot *current_snapshot; /* Or NULL. */

    const bergy_schema *const *schemas;
    size_t schema_count;
    const bergy_spec *const *specs;
    size_t spec_count;
    const bergy_sort_order *const *sort_orders;
    size_t sort_order_count;
    const bergy_snapshot *snapshots;
    size_t snapshot_count;
    const bergy_snapshot_ref *refs; /* Has "main" whenever there is a current snapshot. */
    size_t ref_count;
    const bergy_snapshot_log_entry *snapshot_log; /* Oldest first. */
    size_t snapshot_log_count;
    const bergy_metadata_log_entry *metadata_log; /* Earlier files, oldest first. */
    size_t metadata_log_count;

    /* Arrays as the specification has them, or NULL. Both kinds of file have "statistics-path". */
    const bergy_json *statistics;
    const bergy_json *partition_statistics;
    const bergy_json *encryption_keys;

    /* Every member but the snapshots and the two logs. Empty until bergy_metadata_keep_text(). */
    bergy_bytes document_text;

    /* Private to format/. */
    const bergy_json *document; /* The same members. */
    bergy_map snapshots_by_id;
    struct bergy_schema_list *schema_list;
} bergy_metadata;

/**
 * Parse and validate uncompressed JSON. `text` and `file`, which may be NULL, are copied.
 *
 * @return BERGY_UNSUPPORTED for a later format version, else BERGY_CORRUPT for any fault.
 */
bergy_status bergy_metadata_parse(const bergy_metadata **out, bergy_arena *arena, bergy_bytes text,
                                  const char *file, bergy_error *err);
/** The same metadata, which it borrows, but which prints, as do its copies, by copying text. */
const bergy_metadata *bergy_metadata_keep_text(bergy_arena *arena, const bergy_metadata *metadata);
/** Members that we do not know are printed as they were read. */
void bergy_metadata_print(bergy_buffer *out, const bergy_metadata *metadata);

/** The same metadata, now stored in `file`. The result borrows from `metadata`. */
const bergy_metadata *bergy_metadata_stored(bergy_arena *arena, const bergy_metadata *metadata,
                                            const char *file);
/** The same metadata, which it borrows, with one more property. It is only for showing. */
const bergy_metadata *bergy_metadata_shown_with(bergy_arena *arena, const bergy_metadata *metadata,
                                                const char *key, const char *value);
/** A copy that lives as long as `arena`, whatever becomes of the original. */
const bergy_metadata *bergy_metadata_copy(bergy_arena *arena, const bergy_metadata *metadata);

/* Each of these gives NULL if there is none. */
const bergy_schema *bergy_metadata_schema(const bergy_metadata *metadata, int32_t id);
const bergy_spec *bergy_metadata_spec(const bergy_metadata *metadata, int32_t id);
const bergy_sort_order *bergy_metadata_sort_order(const bergy_metadata *metadata, int32_t id);
const bergy_snapshot *bergy_metadata_snapshot(const bergy_metadata *metadata, int64_t id);
const bergy_snapshot_ref *bergy_metadata_ref(const bergy_metadata *metadata, const char *name);
/** From the current schema or, if it was dropped, from the newest schema that has it. */
const bergy_field *bergy_metadata_field(const bergy_metadata *metadata, int32_t id);

/* These fail with BERGY_NOT_FOUND, and a message for the user. */
bergy_status bergy_metadata_find_snapshot(const bergy_snapshot **out,
                                          const bergy_metadata *metadata, int64_t id,
                                          bergy_error *err);
bergy_status bergy_metadata_find_ref(const bergy_snapshot_ref **out, const bergy_metadata *metadata,
                                     const char *name, bergy_error *err);
/** The snapshot that was current at that time, by the snapshot log. */
bergy_status bergy_metadata_find_as_of(const bergy_snapshot **out, const bergy_metadata *metadata,
                                       int64_t timestamp_ms, bergy_error *err);

/** The schema that `snapshot` was written with; the current one if it is NULL or names none. */
const bergy_schema *bergy_metadata_snapshot_schema(const bergy_metadata *metadata,
                                                   const bergy_snapshot *snapshot);

typedef BERGY_VECTOR(const bergy_snapshot *) bergy_snapshots;

/** `snapshot`, its parent, and so on while they are retained. Empty if `snapshot` is NULL. */
bergy_snapshots bergy_metadata_ancestors(bergy_arena *arena, const bergy_metadata *metadata,
                                         const bergy_snapshot *snapshot);
/** Whether `ancestor_id` is among those. */
bool bergy_metadata_is_ancestor(const bergy_metadata *metadata, int64_t ancestor_id,
                                const bergy_snapshot *snapshot);

/** For the next snapshot: its sequence number, which is 0 in v1, and an unused random id. */
int64_t bergy_metadata_next_sequence_number(const bergy_metadata *metadata);
int64_t bergy_metadata_new_snapshot_id(const bergy_metadata *metadata);

#endif
