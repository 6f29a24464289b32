/* The files that a table's metadata leads to. */
#ifndef BERGY_TABLE_REACHABLE_H
#define BERGY_TABLE_REACHABLE_H

#include "base/map.h"
#include "table/manifests.h"

typedef enum bergy_reachable_kind {
    BERGY_REACHABLE_MANIFEST_LIST,
    BERGY_REACHABLE_MANIFEST,
    BERGY_REACHABLE_CONTENT,      /* A data or delete file that is live in some snapshot. */
    BERGY_REACHABLE_STATISTICS,   /* Table or partition statistics. */
    BERGY_REACHABLE_OLD_METADATA, /* In the metadata log. A table does not need it. */
} bergy_reachable_kind;

/** Valid only during the visit. */
typedef struct bergy_reachable {
    bergy_reachable_kind kind;
    const char *location;
    int64_t size_bytes;          /* As recorded, or BERGY_ABSENT. */
    const bergy_data_file *file; /* For BERGY_REACHABLE_CONTENT; without partition or statistics. */
} bergy_reachable;

typedef struct bergy_walk {
    bergy_status (*visit)(const bergy_reachable *file, void *context, bergy_error *err);
    /**
     * Gets the error of a list or manifest that cannot be read, and returns BERGY_OK to go on
     * without what it leads to. If NULL, the walk fails: clean-up must never go on.
     */
    bergy_status (*unreadable)(void *context, bergy_error *err);
    void *context;
    bergy_map *seen; /* The locations visited. Share it to walk several states of a table. */
} bergy_walk;

/** For `unreadable`: go on without a list or manifest that is missing, and fail for any other. */
bergy_status bergy_walk_pass_missing(void *context, bergy_error *err);

/** Visit each file of every snapshot once. The metadata's own file is not among them. */
bergy_status bergy_reachable_walk(bergy_io *io, const bergy_metadata *metadata,
                                  const bergy_walk *walk, bergy_error *err);
/** The same for one snapshot, which the metadata need not have any more. */
bergy_status bergy_reachable_walk_snapshot(bergy_io *io, const bergy_metadata *metadata,
                                           const bergy_snapshot *snapshot, const bergy_walk *walk,
                                           bergy_error *err);

#endif
