/* Looking things up in table metadata. */
#include <inttypes.h>
#include <string.h>

#include "base/system.h"
#include "format/metadata_document.h"

const bergy_metadata *bergy_metadata_shown_with(bergy_arena *arena, const bergy_metadata *metadata,
                                                const char *key, const char *value)
{
    bergy_metadata *shown = bergy_arena_copy(arena, metadata, sizeof *metadata);
    bergy_json *properties = bergy_json_extend(arena, metadata->properties);
    bergy_json *document = bergy_json_copy(arena, metadata->document);
    bergy_json_set_string(properties, key, value);
    bergy_json_set(document, "properties", properties);
    shown->properties = properties;
    shown->document = document;
    shown->document_text = (bergy_bytes){0};
    return shown;
}

const bergy_metadata *bergy_metadata_stored(bergy_arena *arena, const bergy_metadata *metadata,
                                            const char *file)
{
    bergy_metadata *stored = bergy_arena_copy(arena, metadata, sizeof *metadata);
    stored->file = bergy_text_copy(arena, file);
    return stored;
}

/* The names share one allocation: a hundred small ones would double the size of the arena. */
static void copy_metadata_log(bergy_history *history, bergy_arena *arena,
                              const bergy_metadata *metadata)
{
    size_t size = 0;
    for (size_t i = 0; i < metadata->metadata_log_count; i++)
        size += strlen(metadata->metadata_log[i].file) + 1;
    char *names = BERGY_NEW_ARRAY(arena, char, size);
    history->files.capacity = metadata->metadata_log_count + 1;
    history->files.items =
        BERGY_NEW_ARRAY(arena, bergy_metadata_log_entry, history->files.capacity);
    for (size_t i = 0; i < metadata->metadata_log_count; i++) {
        const bergy_metadata_log_entry *entry = &metadata->metadata_log[i];
        bergy_metadata_log_entry copy = {entry->timestamp_ms, names,
                                         bergy_text_copy(arena, entry->text)};
        names = stpcpy(names, entry->file) + 1;
        BERGY_PUSH(arena, &history->files, copy);
    }
}

bergy_history bergy_history_copy(bergy_arena *arena, const bergy_metadata *metadata)
{
    bergy_history history = {0};
    for (size_t i = 0; i < metadata->snapshot_count; i++)
        BERGY_PUSH(arena, &history.snapshots, bergy_snapshot_copy(arena, &metadata->snapshots[i]));
    for (size_t i = 0; i < metadata->snapshot_log_count; i++) {
        bergy_snapshot_log_entry entry = metadata->snapshot_log[i];
        entry.text = bergy_text_copy(arena, entry.text);
        BERGY_PUSH(arena, &history.log, entry);
    }
    copy_metadata_log(&history, arena, metadata);
    return history;
}

const bergy_metadata *bergy_metadata_copy(bergy_arena *arena, const bergy_metadata *metadata)
{
    bergy_metadata *copy = NULL;
    bergy_error valid_already;
    bergy_history history = bergy_history_copy(arena, metadata);
    bergy_metadata_assemble(&copy, arena, bergy_json_copy(arena, metadata->document), &history,
                            metadata, &valid_already);
    assert(copy);
    copy->file = bergy_text_copy(arena, metadata->file);
    copy->document_text = bergy_bytes_copy(arena, metadata->document_text);
    return copy;
}

const bergy_schema *bergy_metadata_schema(const bergy_metadata *metadata, int32_t id)
{
    for (size_t i = 0; i < metadata->schema_count; i++)
        if (metadata->schemas[i]->id == id)
            return metadata->schemas[i];
    return NULL;
}

const bergy_spec *bergy_metadata_spec(const bergy_metadata *metadata, int32_t id)
{
    for (size_t i = 0; i < metadata->spec_count; i++)
        if (metadata->specs[i]->id == id)
            return metadata->specs[i];
    return NULL;
}

const bergy_sort_order *bergy_metadata_sort_order(const bergy_metadata *metadata, int32_t id)
{
    for (size_t i = 0; i < metadata->sort_order_count; i++)
        if (metadata->sort_orders[i]->id == id)
            return metadata->sort_orders[i];
    return NULL;
}

const bergy_snapshot *bergy_metadata_snapshot(const bergy_metadata *metadata, int64_t id)
{
    return bergy_map_get(&metadata->snapshots_by_id, BERGY_KEY(id));
}

const bergy_snapshot_ref *bergy_metadata_ref(const bergy_metadata *metadata, const char *name)
{
    for (size_t i = 0; i < metadata->ref_count; i++)
        if (bergy_text_equal(metadata->refs[i].name, name))
            return &metadata->refs[i];
    return NULL;
}

const bergy_field *bergy_metadata_field(const bergy_metadata *metadata, int32_t id)
{
    const bergy_field *field = bergy_schema_field(metadata->schema, id);
    if (field)
        return field;

    int32_t newest = INT32_MIN;
    for (size_t i = metadata->schema_count; i-- > 0;) {
        const bergy_schema *schema = metadata->schemas[i];
        const bergy_field *found = schema->id > newest ? bergy_schema_field(schema, id) : NULL;
        if (found) {
            field = found;
            newest = schema->id;
        }
    }
    return field;
}

bergy_status bergy_metadata_find_snapshot(const bergy_snapshot **out,
                                          const bergy_metadata *metadata, int64_t id,
                                          bergy_error *err)
{
    *out = bergy_metadata_snapshot(metadata, id);
    if (!*out)
        return bergy_fail(err, BERGY_NOT_FOUND, "the table has no snapshot %" PRId64, id);
    return BERGY_OK;
}

bergy_status bergy_metadata_find_ref(const bergy_snapshot_ref **out, const bergy_metadata *metadata,
                                     const char *name, bergy_error *err)
{
    *out = bergy_metadata_ref(metadata, name);
    if (*out)
        return BERGY_OK;

    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char **names = BERGY_NEW_ARRAY(&scratch, const char *, metadata->ref_count);
    for (size_t i = 0; i < metadata->ref_count; i++)
        names[i] = metadata->refs[i].name;
    bergy_error_set(err, BERGY_NOT_FOUND, "the table has no branch or tag \"%s\"", name);
    bergy_error_suggest(err, name, names, metadata->ref_count);
    bergy_arena_release(&scratch);
    return BERGY_NOT_FOUND;
}

static const char *format_time(bergy_arena *arena, int64_t timestamp_ms)
{
    bergy_buffer text = {.arena = arena};
    bergy_value value = {0};
    if (__builtin_mul_overflow(timestamp_ms, 1000, &value.integer))
        return bergy_text_format(arena, "%" PRId64 " ms", timestamp_ms);
    bergy_value_print(&text, bergy_type_of(BERGY_TYPE_TIMESTAMPTZ), &value);
    return bergy_buffer_text(&text);
}

bergy_status bergy_metadata_find_as_of(const bergy_snapshot **out, const bergy_metadata *metadata,
                                       int64_t timestamp_ms, bergy_error *err)
{
    const bergy_snapshot_log_entry *log = metadata->snapshot_log;
    size_t count = metadata->snapshot_log_count;
    while (count > 0 && log[count - 1].timestamp_ms > timestamp_ms)
        count--;
    *out = count > 0 ? bergy_metadata_snapshot(metadata, log[count - 1].snapshot_id) : NULL;
    if (*out)
        return BERGY_OK;

    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *cause = "it has no history";
    if (count > 0)
        cause = "the snapshot of that time has expired";
    else if (metadata->snapshot_log_count > 0)
        cause = bergy_text_format(&scratch, "its history starts at %s",
                                  format_time(&scratch, log[0].timestamp_ms));
    bergy_error_set(err, BERGY_NOT_FOUND, "the table has no snapshot as of %s: %s",
                    format_time(&scratch, timestamp_ms), cause);
    bergy_arena_release(&scratch);
    return BERGY_NOT_FOUND;
}

const bergy_schema *bergy_metadata_snapshot_schema(const bergy_metadata *metadata,
                                                   const bergy_snapshot *snapshot)
{
    const bergy_schema *schema =
        snapshot ? bergy_metadata_schema(metadata, (int32_t)snapshot->schema_id) : NULL;
    return schema ? schema : metadata->schema;
}

/* Both walks are bounded, because the parents in a damaged file may form a cycle. */
bergy_snapshots bergy_metadata_ancestors(bergy_arena *arena, const bergy_metadata *metadata,
                                         const bergy_snapshot *snapshot)
{
    bergy_snapshots line = {0};
    while (snapshot && line.count < metadata->snapshot_count) {
        BERGY_PUSH(arena, &line, snapshot);
        snapshot = bergy_metadata_snapshot(metadata, snapshot->parent_id);
    }
    return line;
}

bool bergy_metadata_is_ancestor(const bergy_metadata *metadata, int64_t ancestor_id,
                                const bergy_snapshot *snapshot)
{
    for (size_t i = 0; snapshot && i < metadata->snapshot_count; i++) {
        if (snapshot->id == ancestor_id)
            return true;
        snapshot = bergy_metadata_snapshot(metadata, snapshot->parent_id);
    }
    return false;
}

int64_t bergy_metadata_next_sequence_number(const bergy_metadata *metadata)
{
    return metadata->format_version > 1 ? metadata->last_sequence_number + 1 : 0;
}

int64_t bergy_metadata_new_snapshot_id(const bergy_metadata *metadata)
{
    int64_t id = bergy_random_id();
    while (bergy_metadata_snapshot(metadata, id))
        id = bergy_random_id();
    return id;
}
