/*
 * Streams: offsets into tables' histories, versioned with the rest of the catalog.
 *
 * A transaction sees a stream, and its table, as they were at the commit that it began on. So each
 * of its statements reads the same changes, and an offset never names a snapshot that is only
 * staged.
 */
#ifndef BERGY_CATALOG_STREAM_H
#define BERGY_CATALOG_STREAM_H

#include "catalog/txn.h"
#include "format/metadata.h"

#define BERGY_STREAM_MAX_AGE_MS_DEFAULT (INT64_C(14) * 24 * 60 * 60 * 1000)

typedef struct bergy_stream_options {
    bool is_append_only;
    bool has_initial_rows; /* Until it is first consumed, it gives all of the table's rows. */
    int64_t max_age_ms;
} bergy_stream_options;

/** All of it lives as long as the transaction. */
typedef struct bergy_stream {
    const bergy_object *object;
    bergy_stream_options options;
    const char *table_id;
    /*
     * NULL for no rows. The stream keeps its own copy, which the table may have expired. Unless it
     * is stale or its table is dropped, this is a root of garbage collection, to be read with
     * `table`.
     */
    const bergy_snapshot *offset;
    int64_t moved_ms; /* When it was created or last consumed. */

    /* Set by opening. */
    const bergy_object *table_object; /* NULL, as the next is, if the table was dropped. */
    const bergy_metadata *table;
    const bergy_snapshot *head; /* What it reads up to; or NULL. */
    int64_t stale_after_ms;     /* BERGY_ABSENT while it holds on to nothing of its own. */
    bool is_stale;
} bergy_stream;

/** What the object itself records, in `arena`. It may be of any commit. */
bergy_status bergy_stream_decode(bergy_stream *out, bergy_arena *arena, const bergy_object *object,
                                 bergy_error *err);

/** `object` is one that the transaction found or listed as BERGY_OBJECT_STREAM. */
bergy_status bergy_stream_open(bergy_stream *out, bergy_txn *txn, const bergy_object *object,
                               bergy_error *err);

/** Fails, saying why, if the stream is stale or its table is dropped. */
bergy_status bergy_stream_check(const bergy_stream *stream, bergy_arena *arena, bergy_error *err);

bergy_status bergy_stream_create(bergy_txn *txn, bergy_name name, const bergy_object *table,
                                 bergy_stream_options options, bergy_error *err);

/**
 * Stage the move of its offset to its head. The commit fails with BERGY_CONFLICT if another has
 * moved it first.
 */
bergy_status bergy_stream_consume(bergy_txn *txn, const bergy_stream *stream, bergy_error *err);

#endif
