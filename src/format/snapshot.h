/* Snapshots, and the branches and tags that name them. */
#ifndef BERGY_FORMAT_SNAPSHOT_H
#define BERGY_FORMAT_SNAPSHOT_H

#include "base/json_reader.h"
#include "base/text.h"
#include "format/data_file.h"

#define BERGY_NO_SNAPSHOT ((int64_t)-1)
#define BERGY_MAIN_BRANCH "main"
/* In a summary: the snapshot is staged for an audit, and no branch moves to it. */
#define BERGY_SUMMARY_WAP_ID "wap.id"

typedef struct bergy_snapshot {
    int64_t id;
    int64_t parent_id;       /* Or BERGY_NO_SNAPSHOT. The parent may have expired. */
    int64_t sequence_number; /* 0 in v1. */
    int64_t timestamp_ms;
    int64_t schema_id;         /* Or BERGY_ABSENT. */
    int64_t first_row_id;      /* Or BERGY_ABSENT. */
    int64_t added_rows;        /* Or BERGY_ABSENT. */
    const char *manifest_list; /* NULL if it lists its manifests itself, as v1 may. */
    const char *operation;     /* Or NULL. */
    const char *key_id;        /* Or NULL. */
    bergy_bytes text;          /* Its JSON, which is printed again as it is. */
} bergy_snapshot;

typedef struct bergy_snapshot_ref {
    const char *name;
    int64_t snapshot_id;
    bool is_branch;
    /* Each may be BERGY_ABSENT. */
    int64_t max_ref_age_ms;
    int64_t max_snapshot_age_ms;
    int64_t min_snapshots_to_keep;
} bergy_snapshot_ref;

/** The result borrows `text`. */
bergy_status bergy_snapshot_parse(bergy_snapshot *out, bergy_arena *arena, bergy_bytes text,
                                  bergy_error *err);
/** The same, for the reader's next value. */
bergy_status bergy_snapshot_read(bergy_snapshot *out, bergy_json_reader *reader, bergy_error *err);
bergy_snapshot bergy_snapshot_copy(bergy_arena *arena, const bergy_snapshot *snapshot);

/** A new object of strings, without "operation". NULL if the snapshot has no summary. */
bergy_json *bergy_snapshot_summary(bergy_arena *arena, const bergy_snapshot *snapshot);
/** The locations in "manifests", for a snapshot that has no manifest list. */
bergy_strings bergy_snapshot_manifests(bergy_arena *arena, const bergy_snapshot *snapshot);

/** The result borrows `name`. */
bergy_status bergy_snapshot_ref_from_json(bergy_snapshot_ref *out, const char *name,
                                          const bergy_json *json, bergy_error *err);
/** Without the name. */
bergy_json *bergy_snapshot_ref_to_json(bergy_arena *arena, const bergy_snapshot_ref *ref);

typedef struct bergy_snapshot_log_entry {
    int64_t timestamp_ms;
    int64_t snapshot_id;
    const char *text; /* Its JSON, if that has members that we do not know; else NULL. */
} bergy_snapshot_log_entry;

bergy_status bergy_snapshot_log_entry_read(bergy_snapshot_log_entry *out, bergy_json_reader *reader,
                                           bergy_error *err);
void bergy_snapshot_log_entry_print(bergy_buffer *out, const bergy_snapshot_log_entry *entry);

#endif
