#include "catalog/stream.h"

#include <inttypes.h>

#include "base/json_field.h"
#include "base/system.h"
#include "catalog/internal.h"
#include "format/properties.h"

#define TABLE_ID "table-id"
#define SNAPSHOT "snapshot"
#define MOVED_MS "moved-ms"
#define MAX_AGE_MS "max-age-ms"
#define APPEND_ONLY "append-only"
#define INITIAL_ROWS "initial-rows"

static const bergy_json *encode(bergy_arena *arena, const char *table_id,
                                const bergy_snapshot *offset, bergy_stream_options options)
{
    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_string(json, TABLE_ID, table_id);
    if (offset)
        bergy_json_set(json, SNAPSHOT, bergy_json_bytes(arena, offset->text));
    bergy_json_set_string(json, MOVED_MS,
                          bergy_text_format(arena, "%" PRId64, bergy_clock_now_ms()));
    bergy_json_set_string(json, MAX_AGE_MS,
                          bergy_text_format(arena, "%" PRId64, options.max_age_ms));
    bergy_json_set_string(json, APPEND_ONLY, options.is_append_only ? "true" : "false");
    bergy_json_set_string(json, INITIAL_ROWS, options.has_initial_rows ? "true" : "false");
    return json;
}

static bergy_status decode(bergy_stream *out, bergy_arena *arena, const bergy_json *json,
                           bergy_error *err)
{
    bergy_stream_options *options = &out->options;
    BERGY_TRY(bergy_json_read_string(&out->table_id, json, TABLE_ID, BERGY_REQUIRED, err));
    BERGY_TRY(bergy_property_int(&out->moved_ms, json, MOVED_MS, 0, 0, err));
    BERGY_TRY(bergy_property_int(&options->max_age_ms, json, MAX_AGE_MS,
                                 BERGY_STREAM_MAX_AGE_MS_DEFAULT, 1, err));
    BERGY_TRY(bergy_property_bool(&options->is_append_only, json, APPEND_ONLY, false, err));
    BERGY_TRY(bergy_property_bool(&options->has_initial_rows, json, INITIAL_ROWS, false, err));
    const char *text = bergy_json_get_string(json, SNAPSHOT);
    if (!text)
        return BERGY_OK;
    bergy_snapshot *offset = BERGY_NEW(arena, bergy_snapshot);
    out->offset = offset;
    return bergy_snapshot_parse(offset, arena, bergy_bytes_of(text), err);
}

bergy_status bergy_stream_decode(bergy_stream *out, bergy_arena *arena, const bergy_object *object,
                                 bergy_error *err)
{
    *out = (bergy_stream){object, .stale_after_ms = BERGY_ABSENT};
    if (decode(out, arena, object->properties, err) != BERGY_OK)
        return bergy_fail(err, BERGY_CORRUPT, "stream \"%s\" is damaged: %s",
                          bergy_name_text(arena, object->name), err->message);
    return BERGY_OK;
}

/* NULL if the table has no snapshot, or is the transaction's own. */
static bergy_status find_head(const bergy_snapshot **out, bergy_txn *txn, const char *table_id,
                              bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_object *table;
    *out = NULL;
    BERGY_TRY(bergy_txn_find_stored(&table, txn, table_id, err));
    if (!table)
        return BERGY_OK;
    bergy_contents contents;
    BERGY_TRY(bergy_cache_load(&contents, txn->catalog->cache, arena, table, err));
    *out = contents.table->current_snapshot;
    return BERGY_OK;
}

/* The step of this transaction that consumes it, or NULL. */
static const bergy_step *find_move(const bergy_txn *txn, const bergy_object *stream)
{
    for (size_t i = 0; i < txn->steps.count; i++) {
        const bergy_step *step = &txn->steps.items[i];
        if (step->expected_properties && bergy_text_equal(step->id, stream->id))
            return step;
    }
    return NULL;
}

static bool is_at_head(const bergy_stream *stream)
{
    if (!stream->offset || !stream->head)
        return stream->offset == stream->head;
    return stream->offset->id == stream->head->id;
}

/* A quiet table does not age its streams: the clock starts when the table leaves the offset. */
static int64_t unread_since_ms(const bergy_stream *stream)
{
    const bergy_metadata *table = stream->table;
    for (size_t i = table->snapshot_log_count; i-- > 1;) {
        int64_t left_ms = table->snapshot_log[i].timestamp_ms;
        if (table->snapshot_log[i - 1].snapshot_id == stream->offset->id)
            return left_ms > stream->moved_ms ? left_ms : stream->moved_ms;
    }
    return stream->moved_ms;
}

bergy_status bergy_stream_open(bergy_stream *out, bergy_txn *txn, const bergy_object *object,
                               bergy_error *err)
{
    const bergy_step *move = find_move(txn, object);
    if (move) {
        bergy_object *unmoved = bergy_arena_copy(&txn->arena, object, sizeof *object);
        unmoved->properties = move->expected_properties;
        object = unmoved;
    }
    BERGY_TRY(bergy_stream_decode(out, &txn->arena, object, err));
    BERGY_TRY(bergy_txn_find_id(&out->table_object, txn, out->table_id, err));
    if (!out->table_object)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_load_table(&out->table, txn, out->table_object->name, err));
    BERGY_TRY(find_head(&out->head, txn, out->table_id, err));
    if (!out->offset || is_at_head(out))
        return BERGY_OK;
    if (__builtin_add_overflow(unread_since_ms(out), out->options.max_age_ms, &out->stale_after_ms))
        out->stale_after_ms = INT64_MAX;
    out->is_stale = bergy_clock_now_ms() > out->stale_after_ms;
    return BERGY_OK;
}

bergy_status bergy_stream_check(const bergy_stream *stream, bergy_arena *arena, bergy_error *err)
{
    const char *name = bergy_name_text(arena, stream->object->name);
    if (!stream->table)
        return bergy_fail(err, BERGY_INVALID, "the table of stream \"%s\" was dropped", name);
    if (stream->is_stale)
        return bergy_fail(err, BERGY_INVALID,
                          "stream \"%s\" is stale: its changes went unread for more than %" PRId64
                          " ms; CREATE OR REPLACE STREAM starts it again",
                          name, stream->options.max_age_ms);
    return BERGY_OK;
}

bergy_status bergy_stream_create(bergy_txn *txn, bergy_name name, const bergy_object *table,
                                 bergy_stream_options options, bergy_error *err)
{
    const bergy_snapshot *offset = NULL;
    BERGY_TRY(bergy_catalog_require_own(txn->catalog, "CREATE STREAM", err));
    if (!options.has_initial_rows)
        BERGY_TRY(find_head(&offset, txn, table->id, err));
    return bergy_txn_set_stream(txn, name, NULL, encode(&txn->arena, table->id, offset, options),
                                err);
}

bergy_status bergy_stream_consume(bergy_txn *txn, const bergy_stream *stream, bergy_error *err)
{
    if (is_at_head(stream) || find_move(txn, stream->object))
        return BERGY_OK;
    bergy_stream_options options = stream->options;
    options.has_initial_rows = false;
    return bergy_txn_set_stream(txn, stream->object->name, stream->object->properties,
                                encode(&txn->arena, stream->table_id, stream->head, options), err);
}
