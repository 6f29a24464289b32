/* A table's changes as something that a query reads: `t.changes`, table_changes() or a stream. */
#ifndef BERGY_SQL_STREAM_FEED_H
#define BERGY_SQL_STREAM_FEED_H

#include "catalog/stream.h"
#include "engine/row_diff.h"
#include "format/expression.h"
#include "sql/statement.h"

#define BERGY_FEED_SUFFIX "changes"
#define BERGY_FEED_SNAPSHOT_COLUMN "_commit_snapshot_id"
#define BERGY_FEED_SHORT_SNAPSHOT_COLUMN "snapshot_id"

/** It lives as long as the statement. */
typedef struct bergy_feed {
    bergy_txn *txn;
    const bergy_metadata *metadata;
    const bergy_snapshot *head; /* Or NULL. */
    const bergy_stream *stream; /* NULL for the log of each commit. */
    bergy_stretches stretches;
    bool has_short_column; /* The log ends with "snapshot_id" as well. */

    /* Set by rendering. */
    size_t stretches_read;
    bergy_row_diff_report report;
} bergy_feed;

/** The log of the commits after `from`, or of all if that is NULL, up to `to`. */
bergy_status bergy_feed_open_log(bergy_feed **out, bergy_statement *statement,
                                 const bergy_metadata *metadata, const bergy_snapshot *from,
                                 const bergy_snapshot *to, bergy_error *err);

bergy_status bergy_feed_open_stream(bergy_feed **out, bergy_statement *statement,
                                    const bergy_object *object, bergy_error *err);

/** The table's columns, and then the feed's own. */
const bergy_schema *bergy_feed_schema(bergy_arena *arena, const bergy_feed *feed);

/** `filter` is NULL, or bound to that schema. Commits that it rules out are not read. */
bergy_status bergy_feed_render(const char **out, bergy_feed *feed, bergy_statement *statement,
                               const bergy_expression *filter, bergy_error *err);

/** From manifests alone. False only if the stream is empty. It must not be stale. */
bergy_status bergy_feed_may_have_rows(bool *out, bergy_statement *statement,
                                      const bergy_stream *stream, bergy_error *err);

#endif
