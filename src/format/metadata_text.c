/* Table metadata to and from text. Snapshots are skimmed, not parsed, and printed as they came. */
#include <string.h>

#include "base/json_field.h"
#include "base/number.h"
#include "format/metadata_document.h"
#include "format/schema_list.h"

static bergy_status read_snapshots(bergy_history *history, bergy_json_reader *reader,
                                   bergy_error *err)
{
    while (bergy_json_reader_item(reader)) {
        bergy_snapshot snapshot;
        BERGY_TRY(bergy_snapshot_read(&snapshot, reader, err));
        BERGY_PUSH(reader->arena, &history->snapshots, snapshot);
    }
    return BERGY_OK;
}

static bergy_status read_log(bergy_history *history, bergy_json_reader *reader, bergy_error *err)
{
    while (bergy_json_reader_item(reader)) {
        bergy_snapshot_log_entry entry;
        BERGY_TRY(bergy_snapshot_log_entry_read(&entry, reader, err));
        BERGY_PUSH(reader->arena, &history->log, entry);
    }
    return BERGY_OK;
}

/* Only the document holds the value, so removing the member frees it. */
static bergy_status add_member(bergy_json *document, const char *key, bergy_bytes text,
                               bergy_error *err)
{
    bergy_arena scratch;
    bergy_json *value;
    bergy_arena_init(&scratch);
    bergy_status status = bergy_json_parse(&value, &scratch, text, err);
    bergy_json_set(document, key, value);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status read_member(bergy_json *document, bergy_history *history, const char *key,
                                bergy_json_reader *reader, bergy_error *err)
{
    if (bergy_json_get(document, key))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is repeated", key);

    bergy_bytes text;
    bool is_snapshots = bergy_text_equal(key, "snapshots");
    if (!is_snapshots && !bergy_text_equal(key, "snapshot-log")) {
        if (bergy_json_reader_skip(reader, &text))
            return add_member(document, key, text, err);
    } else if (!bergy_json_reader_null(reader)) {
        if (!bergy_json_reader_enter(reader, '['))
            return bergy_fail(err, BERGY_INVALID, "\"%s\" must be an array", key);
        if ((is_snapshots ? read_snapshots : read_log)(history, reader, err) != BERGY_OK)
            return bergy_wrap(err, "in \"%s\"", key);
    }
    bergy_json_set(document, key, NULL);
    return BERGY_OK;
}

static bergy_status read_metadata_log(bergy_history *history, bergy_arena *arena,
                                      const bergy_json *document, bergy_error *err)
{
    const bergy_json *list = NULL;
    BERGY_TRY(
        bergy_json_read(&list, document, "metadata-log", BERGY_JSON_ARRAY, BERGY_OPTIONAL, err));
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        const bergy_json *item = bergy_json_at(list, i);
        bergy_metadata_log_entry entry;
        if (bergy_json_read_string(&entry.file, item, "metadata-file", BERGY_REQUIRED, err) ||
            bergy_json_read_int64(&entry.timestamp_ms, item, "timestamp-ms", BERGY_REQUIRED, err))
            return bergy_wrap(err, "in \"metadata-log\"");
        entry.file = bergy_text_copy(arena, entry.file);
        entry.text = bergy_json_size(item) > 2 ? bergy_json_text(arena, item) : NULL;
        BERGY_PUSH(arena, &history->files, entry);
    }
    return BERGY_OK;
}

static bergy_status split(bergy_json *document, bergy_history *history, bergy_arena *arena,
                          bergy_bytes text, bergy_error *err)
{
    bergy_json_reader reader = {.arena = arena, .text = text};
    bergy_json_reader_enter(&reader, '{');
    for (bergy_bytes key; bergy_json_reader_member(&reader, &key);)
        BERGY_TRY(read_member(document, history, bergy_text_slice(arena, key.data, key.size),
                              &reader, err));
    if (!bergy_json_reader_finish(&reader))
        return bergy_fail(err, BERGY_INVALID, "table metadata must be a JSON object");
    BERGY_TRY(read_metadata_log(history, arena, document, err));
    bergy_json_remove(document, "metadata-log");
    bergy_json_remove(document, "snapshots");
    bergy_json_remove(document, "snapshot-log");
    return BERGY_OK;
}

/* Bad syntax, which only the full parser can place, or a later version, is the better cause. */
static void find_deeper_cause(bergy_bytes text, bergy_error *err)
{
    bergy_arena scratch;
    bergy_json *whole;
    int version;
    bergy_arena_init(&scratch);
    if (bergy_json_parse(&whole, &scratch, text, err) == BERGY_OK)
        bergy_document_read_version(&version, whole, BERGY_FORMAT_VERSION_MAX, err);
    bergy_arena_release(&scratch);
}

bergy_status bergy_metadata_parse(const bergy_metadata **out, bergy_arena *arena, bergy_bytes text,
                                  const char *file, bergy_error *err)
{
    bergy_json *document = bergy_json_object(arena);
    bergy_history history = {0};
    bergy_metadata *metadata;

    *out = NULL;
    if (split(document, &history, arena, bergy_bytes_copy(arena, text), err) != BERGY_OK) {
        find_deeper_cause(text, err);
        return bergy_document_blame(err);
    }
    if (bergy_metadata_assemble(&metadata, arena, document, &history, NULL, err) != BERGY_OK)
        return bergy_document_blame(err);
    metadata->file = bergy_text_copy(arena, file);
    *out = metadata;
    return BERGY_OK;
}

static void print_document(bergy_buffer *out, const bergy_metadata *metadata)
{
    const bergy_schema_list *schemas = metadata->schema_list;
    uint8_t separator = '{';
    for (bergy_json_member member = {0}; bergy_json_next(&member, metadata->document);) {
        bergy_buffer_put(out, separator);
        bergy_json_print_string(out, bergy_bytes_of(member.key));
        bergy_buffer_put(out, ':');
        if (member.value == schemas->json)
            bergy_buffer_append(out, schemas->text.data, schemas->text.size);
        else
            bergy_json_print(out, member.value);
        separator = ',';
    }
    bergy_buffer_put(out, '}');
}

const bergy_metadata *bergy_metadata_keep_text(bergy_arena *arena, const bergy_metadata *metadata)
{
    bergy_metadata *kept = bergy_arena_copy(arena, metadata, sizeof *kept);
    bergy_buffer text = {.arena = arena};
    print_document(&text, metadata);
    kept->document_text = bergy_buffer_bytes(&text);
    return kept;
}

static void print_file(bergy_buffer *out, const bergy_metadata_log_entry *entry)
{
    if (entry->text) {
        bergy_buffer_print(out, entry->text);
        return;
    }
    bergy_buffer_print(out, "{\"timestamp-ms\":");
    bergy_number_print_int(out, entry->timestamp_ms);
    bergy_buffer_print(out, ",\"metadata-file\":");
    bergy_json_print_string(out, bergy_bytes_of(entry->file));
    bergy_buffer_put(out, '}');
}

void bergy_metadata_print(bergy_buffer *out, const bergy_metadata *metadata)
{
    if (metadata->document_text.size > 0)
        bergy_buffer_append(out, metadata->document_text.data, metadata->document_text.size);
    else
        print_document(out, metadata);
    out->size--; /* Reopen the object. */

    size_t size = metadata->snapshot_log_count * 72;
    for (size_t i = 0; i < metadata->snapshot_count; i++)
        size += metadata->snapshots[i].text.size + 1;
    for (size_t i = 0; i < metadata->metadata_log_count; i++)
        size += strlen(metadata->metadata_log[i].file) + 52;
    bergy_buffer_reserve(out, size + 64);

    bergy_buffer_print(out, ",\"metadata-log\":[");
    for (size_t i = 0; i < metadata->metadata_log_count; i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        print_file(out, &metadata->metadata_log[i]);
    }
    bergy_buffer_print(out, "],\"snapshots\":[");
    for (size_t i = 0; i < metadata->snapshot_count; i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        bergy_bytes text = metadata->snapshots[i].text;
        bergy_buffer_append(out, text.data, text.size);
    }
    bergy_buffer_print(out, "],\"snapshot-log\":[");
    for (size_t i = 0; i < metadata->snapshot_log_count; i++) {
        if (i > 0)
            bergy_buffer_put(out, ',');
        bergy_snapshot_log_entry_print(out, &metadata->snapshot_log[i]);
    }
    bergy_buffer_print(out, "]}");
}
