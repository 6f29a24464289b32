/* system.streams: how far each stream that the caller may see is behind its table. */
#include "catalog/stream.h"
#include "sql/system/table.h"

enum {
    COLUMN_TABLE = 2,
    COLUMN_STATE,
    COLUMN_CONSUMED_AT,
    COLUMN_PENDING,
    COLUMN_BEHIND_SINCE,
    COLUMN_STALE_AFTER,
    COLUMN_ERROR,
    COLUMN_COUNT,
};

/* Compactions change no row. After a rollback or an expiry, the offset is not on this line. */
static void put_lag(bergy_cell *row, bergy_arena *arena, const bergy_stream *stream)
{
    bergy_snapshots line = bergy_metadata_ancestors(arena, stream->table, stream->head);
    const bergy_snapshot *offset = stream->offset;
    int64_t pending = 0;
    size_t i = 0;
    for (; i < line.count && !(offset && line.items[i]->id == offset->id); i++) {
        const bergy_snapshot *each = line.items[i];
        bool is_new = !offset || each->timestamp_ms >= offset->timestamp_ms;
        if (!is_new || bergy_text_equal(each->operation, "replace"))
            continue;
        pending++;
        row[COLUMN_BEHIND_SINCE] = bergy_system_time(each->timestamp_ms);
    }
    bool has_left_line = offset && i == line.count;
    row[COLUMN_PENDING] = bergy_cell_integer(pending);
    row[COLUMN_STATE] = bergy_cell_text(pending > 0 || has_left_line ? "behind" : "caught up");
}

static void put_state(bergy_cell *row, bergy_arena *arena, const bergy_stream *stream)
{
    row[COLUMN_CONSUMED_AT] = bergy_system_time(stream->moved_ms);
    if (!stream->table) {
        row[COLUMN_STATE] = bergy_cell_text("table dropped");
        return;
    }
    row[COLUMN_TABLE] = bergy_cell_text(bergy_name_text(arena, stream->table_object->name));
    row[COLUMN_STALE_AFTER] = bergy_system_time(stream->stale_after_ms);
    put_lag(row, arena, stream);
    if (stream->is_stale)
        row[COLUMN_STATE] = bergy_cell_text("stale");
}

static bergy_status read_streams(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_objects streams;
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, "system.streams", err));
    BERGY_TRY(bergy_txn_list_all(&streams, txn, (bergy_name){0}, BERGY_OBJECT_STREAM, err));
    BERGY_TRY(bergy_access_filter(&streams, bergy_session_access(statement->session), txn, err));
    for (size_t i = 0; i < streams.count; i++) {
        bergy_cell row[COLUMN_COUNT];
        bergy_stream stream;
        bergy_system_start_row(row, COLUMN_COUNT, out->arena, streams.items[i]->name);
        if (bergy_stream_open(&stream, txn, streams.items[i], err) == BERGY_OK)
            put_state(row, out->arena, &stream);
        else
            row[COLUMN_ERROR] = bergy_cell_text(bergy_text_copy(out->arena, err->message));
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_streams = {
    "streams",
    read_streams,
    {
        {"stream_name", BERGY_TYPE_STRING},
        {"name_parts", BERGY_TYPE_LIST},
        {"table_name", BERGY_TYPE_STRING},
        {"state", BERGY_TYPE_STRING},
        {"consumed_at", BERGY_TYPE_TIMESTAMPTZ},
        {"pending_snapshots", BERGY_TYPE_LONG},
        {"behind_since", BERGY_TYPE_TIMESTAMPTZ},
        {"stale_after", BERGY_TYPE_TIMESTAMPTZ},
        {"error", BERGY_TYPE_STRING},
    },
    .is_open = true,
};
