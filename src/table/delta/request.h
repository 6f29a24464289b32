/* What a delta asks for, checked and indexed once for all its attempts. */
#ifndef BERGY_TABLE_DELTA_REQUEST_H
#define BERGY_TABLE_DELTA_REQUEST_H

#include "table/delta.h"

typedef struct bergy_delta_request {
    bergy_delta_options options;
    const bergy_metadata *metadata; /* As it was read. */
    const bergy_snapshot *snapshot; /* The head that was read, or NULL. */

    bergy_map removed; /* Data and delete files, by bergy_file_key(). */
    bergy_map touched; /* The data files that are removed or deleted from, by path. */
    bergy_map vectors; /* The added ones, by the path of their data file. */
    bool adds_data;
    bool adds_deletes;
    bool removes_data;
    /* The lowest sequence number that an added data file keeps, or INT64_MAX. */
    int64_t oldest_kept;
    bool keeps_some; /* Some added file keeps a sequence number. */
    bool keeps_all;  /* Every added data file does. */
} bergy_delta_request;

/** BERGY_INVALID if the options contradict themselves or the format version. */
bergy_status bergy_delta_request_init(bergy_delta_request *out, bergy_arena *arena,
                                      const bergy_metadata *metadata,
                                      const bergy_delta_options *options, bergy_error *err);

/** Whether it adds no more rows than it removes, as `is_replace` needs. */
bool bergy_delta_may_replace(const bergy_delta_options *options);

/** What tells files apart: the path, and for a vector its offset. It may be held in `room`. */
bergy_bytes bergy_file_key(bergy_buffer *room, const bergy_data_file *file);

/** The snapshot's operation. */
const char *bergy_delta_operation(const bergy_delta_request *request);

/** Whether `head` is the snapshot that was read, and not one made again under its id. */
bool bergy_snapshot_same(const bergy_snapshot *read, const bergy_snapshot *head);

#endif
