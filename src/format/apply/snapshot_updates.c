/* Updates to a table's snapshots and what hangs on them: refs, statistics and keys. */
#include <inttypes.h>

#include "format/apply/table_updates.h"

/* Java refuses to read metadata whose times run backwards by more than this. */
enum {
    CLOCK_SKEW_MAX_MS = 60 * 1000
};

/* From the newest, which is nearly always the one wanted. */
static const bergy_snapshot *find(const bergy_builder *builder, int64_t id, size_t first)
{
    for (size_t i = builder->history.snapshots.count; i-- > first;)
        if (builder->history.snapshots.items[i].id == id)
            return &builder->history.snapshots.items[i];
    return NULL;
}

static bool is_new(const bergy_builder *builder, int64_t id)
{
    return find(builder, id, builder->first_new_snapshot) != NULL;
}

static bergy_status claim_sequence_number(bergy_builder *builder, const bergy_snapshot *snapshot,
                                          bergy_error *err)
{
    if (bergy_builder_int(builder, "format-version") == 1) {
        if (snapshot->sequence_number != 0)
            return bergy_fail(err, BERGY_INVALID, "a v1 snapshot cannot have a sequence number");
        return BERGY_OK;
    }
    if (!snapshot->manifest_list)
        return bergy_fail(err, BERGY_INVALID, "\"manifest-list\" is missing");

    /* One with no parent replaces the table, so no other snapshot's files can meet its own. */
    int64_t last = bergy_builder_int(builder, "last-sequence-number");
    if (snapshot->sequence_number <= last && snapshot->parent_id != BERGY_NO_SNAPSHOT)
        return bergy_fail(err, BERGY_CONFLICT,
                          "sequence number %" PRId64 " is not after the table's last, %" PRId64,
                          snapshot->sequence_number, last);
    bergy_builder_raise(builder, "last-sequence-number", snapshot->sequence_number);
    return BERGY_OK;
}

static bergy_status claim_row_ids(bergy_builder *builder, const bergy_snapshot *snapshot,
                                  bergy_error *err)
{
    int64_t next = bergy_builder_int(builder, "next-row-id");
    if (snapshot->first_row_id == BERGY_ABSENT || snapshot->added_rows == BERGY_ABSENT)
        return bergy_fail(err, BERGY_INVALID,
                          "a v3 snapshot needs \"first-row-id\" and \"added-rows\"");
    if (snapshot->first_row_id < next)
        return bergy_fail(err, BERGY_CONFLICT,
                          "first-row-id %" PRId64 " is behind the table's next-row-id, %" PRId64,
                          snapshot->first_row_id, next);
    if (__builtin_add_overflow(snapshot->first_row_id, snapshot->added_rows, &next))
        return bergy_fail(err, BERGY_INVALID, "its row ids do not fit in 64 bits");
    bergy_json_set_int(builder->document, "next-row-id", next);
    return BERGY_OK;
}

bergy_status bergy_apply_add_snapshot(bergy_builder *builder, const bergy_json *update,
                                      bergy_error *err)
{
    const bergy_json *json;
    bergy_snapshot snapshot;
    BERGY_TRY(bergy_json_read(&json, update, "snapshot", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(bergy_snapshot_parse(&snapshot, builder->arena,
                                   bergy_bytes_of(bergy_json_text(builder->arena, json)), err));
    if (find(builder, snapshot.id, 0))
        return bergy_fail(err, BERGY_INVALID, "snapshot %" PRId64 " already exists", snapshot.id);
    BERGY_TRY(claim_sequence_number(builder, &snapshot, err));
    if (bergy_builder_int(builder, "format-version") >= 3)
        BERGY_TRY(claim_row_ids(builder, &snapshot, err));
    BERGY_PUSH(builder->arena, &builder->history.snapshots, snapshot);
    return BERGY_OK;
}

bergy_status bergy_apply_remove_snapshots(bergy_builder *builder, const bergy_json *update,
                                          bergy_error *err)
{
    bergy_map ids;
    BERGY_TRY(bergy_builder_read_ids(&ids, builder, update, "snapshot-ids", err));

    bergy_snapshot *snapshots = builder->history.snapshots.items;
    size_t old_count = builder->first_new_snapshot;
    size_t kept = 0;
    for (size_t i = 0; i < builder->history.snapshots.count; i++) {
        if (!bergy_map_has(&ids, BERGY_KEY(snapshots[i].id)))
            snapshots[kept++] = snapshots[i];
        else if (i < old_count)
            builder->first_new_snapshot--;
    }
    builder->removed_snapshots |= kept < builder->history.snapshots.count;
    builder->history.snapshots.count = kept;

    bergy_builder_remove(builder, "statistics", "snapshot-id", &ids);
    bergy_builder_remove(builder, "partition-statistics", "snapshot-id", &ids);
    bergy_json *refs = bergy_builder_edit(builder, "refs", BERGY_JSON_OBJECT);
    for (bergy_json_member ref = {0}; bergy_json_next(&ref, refs);) {
        int64_t id = bergy_json_as_int(bergy_json_get(ref.value, "snapshot-id"));
        if (bergy_map_has(&ids, BERGY_KEY(id)))
            bergy_json_remove(refs, ref.key);
    }
    return BERGY_OK;
}

static bergy_status log_snapshot(bergy_builder *builder, const bergy_snapshot *snapshot,
                                 bergy_error *err)
{
    int64_t time_ms = is_new(builder, snapshot->id) ? snapshot->timestamp_ms : builder->now_ms;
    if (time_ms > builder->now_ms && time_ms - CLOCK_SKEW_MAX_MS > builder->now_ms)
        return bergy_fail(err, BERGY_INVALID,
                          "snapshot %" PRId64 " is dated more than a minute in the future",
                          snapshot->id);

    /* Time travel needs a log in order, whatever the writers' clocks say. */
    size_t count = builder->history.log.count;
    if (count > 0 && time_ms < builder->history.log.items[count - 1].timestamp_ms)
        time_ms = builder->history.log.items[count - 1].timestamp_ms;
    if (time_ms > builder->now_ms)
        builder->now_ms = time_ms;
    BERGY_PUSH(builder->arena, &builder->history.log,
               (bergy_snapshot_log_entry){time_ms, snapshot->id});
    return BERGY_OK;
}

bergy_status bergy_apply_set_snapshot_ref(bergy_builder *builder, const bergy_json *update,
                                          bergy_error *err)
{
    const char *name;
    bergy_snapshot_ref ref;
    BERGY_TRY(bergy_json_read_string(&name, update, "ref-name", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_snapshot_ref_from_json(&ref, name, update, err));
    const bergy_snapshot *snapshot = find(builder, ref.snapshot_id, 0);
    if (!snapshot)
        return bergy_fail(err, BERGY_INVALID, "cannot set \"%s\" to unknown snapshot %" PRId64,
                          name, ref.snapshot_id);

    bergy_json *refs = bergy_builder_edit(builder, "refs", BERGY_JSON_OBJECT);
    const bergy_json *old = bergy_json_get(refs, name);
    bergy_json *json = bergy_snapshot_ref_to_json(builder->scratch, &ref);
    bool moved =
        !bergy_json_equal(bergy_json_get(old, "snapshot-id"), bergy_json_get(json, "snapshot-id"));
    if (moved && bergy_text_equal(name, BERGY_MAIN_BRANCH))
        BERGY_TRY(log_snapshot(builder, snapshot, err));

    bergy_json *merged = old ? bergy_json_copy(builder->scratch, old) : json;
    if (old) {
        bergy_json_remove(merged, "min-snapshots-to-keep");
        bergy_json_remove(merged, "max-snapshot-age-ms");
        bergy_json_remove(merged, "max-ref-age-ms");
        for (bergy_json_member member = {0}; bergy_json_next(&member, json);)
            bergy_json_set(merged, member.key, member.value);
    }
    bergy_json_set(refs, name, merged);
    return BERGY_OK;
}

bergy_status bergy_apply_remove_snapshot_ref(bergy_builder *builder, const bergy_json *update,
                                             bergy_error *err)
{
    const char *name;
    BERGY_TRY(bergy_json_read_string(&name, update, "ref-name", BERGY_REQUIRED, err));
    bergy_json_remove(bergy_builder_edit(builder, "refs", BERGY_JSON_OBJECT), name);
    return BERGY_OK;
}

/* Remove the file of the snapshot that `naming` names. */
static bergy_status remove_file(bergy_builder *builder, const char *key, const bergy_json *naming,
                                bergy_error *err)
{
    int64_t id;
    bergy_map ids = {.arena = builder->scratch};
    BERGY_TRY(bergy_json_read_int64(&id, naming, "snapshot-id", BERGY_REQUIRED, err));
    bergy_map_put(&ids, BERGY_KEY(id), NULL);
    bergy_builder_remove(builder, key, "snapshot-id", &ids);
    return BERGY_OK;
}

/* The file's other members are checked when the result is assembled. */
static bergy_status set_file(bergy_builder *builder, const char *key, const bergy_json *update,
                             bergy_error *err)
{
    const bergy_json *file;
    BERGY_TRY(bergy_json_read(&file, update, key, BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(remove_file(builder, key, file, err));
    bergy_json_push(bergy_builder_edit(builder, key, BERGY_JSON_ARRAY),
                    bergy_json_deep_copy(builder->scratch, file));
    return BERGY_OK;
}

bergy_status bergy_apply_set_statistics(bergy_builder *builder, const bergy_json *update,
                                        bergy_error *err)
{
    return set_file(builder, "statistics", update, err);
}

bergy_status bergy_apply_remove_statistics(bergy_builder *builder, const bergy_json *update,
                                           bergy_error *err)
{
    return remove_file(builder, "statistics", update, err);
}

bergy_status bergy_apply_set_partition_statistics(bergy_builder *builder, const bergy_json *update,
                                                  bergy_error *err)
{
    return set_file(builder, "partition-statistics", update, err);
}

bergy_status bergy_apply_remove_partition_statistics(bergy_builder *builder,
                                                     const bergy_json *update, bergy_error *err)
{
    return remove_file(builder, "partition-statistics", update, err);
}

/* Where the key that `naming` names is in "encryption-keys"; SIZE_MAX if it is not there. */
static bergy_status find_key(size_t *out, const bergy_builder *builder, const bergy_json *naming,
                             bergy_error *err)
{
    const char *id;
    BERGY_TRY(bergy_json_read_string(&id, naming, "key-id", BERGY_REQUIRED, err));
    const bergy_json *keys = bergy_json_get(builder->document, "encryption-keys");
    *out = SIZE_MAX;
    for (size_t i = 0; i < bergy_json_size(keys); i++)
        if (bergy_text_equal(bergy_json_get_string(bergy_json_at(keys, i), "key-id"), id))
            *out = i;
    return BERGY_OK;
}

bergy_status bergy_apply_add_encryption_key(bergy_builder *builder, const bergy_json *update,
                                            bergy_error *err)
{
    const bergy_json *key;
    size_t index;
    BERGY_TRY(
        bergy_json_read(&key, update, "encryption-key", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(find_key(&index, builder, key, err));
    if (index == SIZE_MAX)
        bergy_json_push(bergy_builder_edit(builder, "encryption-keys", BERGY_JSON_ARRAY),
                        bergy_json_deep_copy(builder->scratch, key));
    return BERGY_OK;
}

bergy_status bergy_apply_remove_encryption_key(bergy_builder *builder, const bergy_json *update,
                                               bergy_error *err)
{
    size_t index;
    BERGY_TRY(find_key(&index, builder, update, err));
    if (index != SIZE_MAX)
        bergy_json_remove_at(bergy_builder_edit(builder, "encryption-keys", BERGY_JSON_ARRAY),
                             index);
    return BERGY_OK;
}

/* An entry without its snapshot takes all before it: a gap would make time travel lie. */
static void prune_log(bergy_builder *builder, int64_t current_id)
{
    bergy_history *history = &builder->history;
    bergy_map retained = {.arena = builder->scratch};
    for (size_t i = 0; builder->removed_snapshots && i < history->snapshots.count; i++)
        bergy_map_put(&retained, BERGY_KEY(history->snapshots.items[i].id), NULL);

    size_t kept = builder->removed_snapshots ? 0 : builder->first_new_log_entry;
    for (size_t i = kept; i < history->log.count; i++) {
        bergy_snapshot_log_entry entry = history->log.items[i];
        /* Nobody ever saw a snapshot that this change both added and passed. */
        bool passed = entry.snapshot_id != current_id && is_new(builder, entry.snapshot_id);
        if (builder->removed_snapshots && !bergy_map_has(&retained, BERGY_KEY(entry.snapshot_id)))
            kept = 0;
        else if (!passed)
            history->log.items[kept++] = entry;
    }
    history->log.count = kept;
}

void bergy_apply_finish_snapshots(bergy_builder *builder)
{
    const bergy_json *refs = bergy_json_get(builder->document, "refs");
    const bergy_json *id = bergy_json_get(bergy_json_get(refs, BERGY_MAIN_BRANCH), "snapshot-id");
    if (id || bergy_builder_int(builder, "format-version") >= 3)
        bergy_json_set(builder->document, "current-snapshot-id", id);
    else
        bergy_json_set_int(builder->document, "current-snapshot-id", BERGY_NO_SNAPSHOT);
    prune_log(builder, id ? bergy_json_as_int(id) : BERGY_NO_SNAPSHOT);
}
