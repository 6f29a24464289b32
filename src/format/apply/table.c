/* Applying a change to table metadata. */
#include <string.h>

#include "base/system.h"
#include "format/apply/table_updates.h"
#include "format/table_change.h"

#define PREVIOUS_VERSIONS_MAX "write.metadata.previous-versions-max"

static const bergy_action ACTIONS[] = {
    {"add-snapshot", bergy_apply_add_snapshot},
    {"set-snapshot-ref", bergy_apply_set_snapshot_ref},
    {"remove-snapshots", bergy_apply_remove_snapshots},
    {"remove-snapshot-ref", bergy_apply_remove_snapshot_ref},
    {"upgrade-format-version", bergy_apply_upgrade_format_version},
    {"add-schema", bergy_apply_add_schema},
    {"set-current-schema", bergy_apply_set_current_schema},
    {"remove-schemas", bergy_apply_remove_schemas},
    {"add-spec", bergy_apply_add_spec},
    {"set-default-spec", bergy_apply_set_default_spec},
    {"remove-partition-specs", bergy_apply_remove_partition_specs},
    {"add-sort-order", bergy_apply_add_sort_order},
    {"set-default-sort-order", bergy_apply_set_default_sort_order},
    {"set-statistics", bergy_apply_set_statistics},
    {"remove-statistics", bergy_apply_remove_statistics},
    {"set-partition-statistics", bergy_apply_set_partition_statistics},
    {"remove-partition-statistics", bergy_apply_remove_partition_statistics},
    {"add-encryption-key", bergy_apply_add_encryption_key},
    {"remove-encryption-key", bergy_apply_remove_encryption_key},
};

/* A new table starts in the version of its first upgrade, which may be below the default. */
static bergy_status start_empty(bergy_builder *builder, const bergy_change *change,
                                bergy_error *err)
{
    int version = BERGY_FORMAT_VERSION_DEFAULT;
    for (size_t i = 0; i < bergy_json_size(change->updates); i++) {
        const bergy_json *update = bergy_json_at(change->updates, i);
        if (bergy_text_equal(bergy_json_get_string(update, "action"), "upgrade-format-version")) {
            BERGY_TRY(bergy_document_read_version(&version, update, BERGY_FORMAT_VERSION_MAX, err));
            break;
        }
    }
    bergy_json *document = bergy_json_object(builder->arena);
    bergy_json_set_int(document, "format-version", version);
    bergy_json_set(document, "table-uuid", NULL);
    bergy_json_set(document, "location", NULL);
    if (version >= 2)
        bergy_json_set_int(document, "last-sequence-number", 0);
    if (version >= 3)
        bergy_json_set_int(document, "next-row-id", 0);
    bergy_json_set_int(document, "last-updated-ms", 0);
    bergy_json_set_int(document, "last-column-id", 0);
    bergy_json_set_int(document, "last-partition-id", BERGY_PARTITION_FIELD_ID_START - 1);
    bergy_json_set_array(document, "statistics");
    bergy_json_set_array(document, "partition-statistics");
    builder->document = document;
    return BERGY_OK;
}

static void start_from(bergy_builder *builder, const bergy_metadata *base)
{
    builder->document = bergy_json_copy(builder->arena, base->document);
    builder->history = bergy_history_copy(builder->arena, base);
    builder->first_new_snapshot = base->snapshot_count;
    builder->first_new_log_entry = base->snapshot_log_count;
    if (builder->now_ms < base->last_updated_ms)
        builder->now_ms = base->last_updated_ms;
}

/* Refuse values that would stop other engines from committing. */
static bergy_status check_properties(const bergy_builder *builder, bergy_error *err)
{
    static const char *const counts[] = {
        "commit.retry.num-retries",      "commit.retry.min-wait-ms", "commit.retry.max-wait-ms",
        "commit.retry.total-timeout-ms", PREVIOUS_VERSIONS_MAX,
    };
    const bergy_json *before = bergy_json_get(builder->base, "properties");
    const bergy_json *after = bergy_json_get(builder->document, "properties");
    for (bergy_json_member member = {0}; bergy_json_next(&member, after);) {
        if (bergy_json_equal(member.value, bergy_json_get(before, member.key)))
            continue;
        if (bergy_property_is_reserved(member.key))
            return bergy_fail(err, BERGY_INVALID, "property \"%s\" is reserved", member.key);
        int64_t value;
        for (size_t i = 0; i < BERGY_COUNT(counts); i++)
            if (bergy_text_equal(member.key, counts[i]))
                BERGY_TRY(bergy_property_int(&value, after, member.key, 0, 0, err));
    }
    return BERGY_OK;
}

static bergy_status log_previous_file(bergy_builder *builder, const bergy_metadata *base,
                                      bergy_error *err)
{
    int64_t limit;
    BERGY_TRY(bergy_property_int(&limit, bergy_json_get(builder->document, "properties"),
                                 PREVIOUS_VERSIONS_MAX, 100, 0, err));
    bergy_history *history = &builder->history;
    bergy_metadata_log_entry entry = {base->last_updated_ms,
                                      bergy_text_copy(builder->arena, base->file)};
    BERGY_PUSH(builder->arena, &history->files, entry);
    /* The newest entry stays whatever the limit. */
    size_t kept = limit > 1 ? (size_t)limit : 1;
    if (history->files.count > kept) {
        memmove(history->files.items, history->files.items + history->files.count - kept,
                kept * sizeof entry);
        history->files.count = kept;
    }
    return BERGY_OK;
}

static bool is_unchanged(const bergy_builder *builder)
{
    return !builder->removed_snapshots &&
           builder->history.snapshots.count == builder->first_new_snapshot &&
           builder->history.log.count == builder->first_new_log_entry &&
           bergy_json_equal(builder->document, builder->base);
}

static bergy_status apply(const bergy_metadata **out, bergy_builder *builder,
                          const bergy_metadata *base, const bergy_change *change, bergy_error *err)
{
    BERGY_TRY(bergy_builder_check(builder, change, err));
    if (base)
        start_from(builder, base);
    else
        BERGY_TRY(start_empty(builder, change, err));
    BERGY_TRY(bergy_builder_update(builder, change, ACTIONS, BERGY_COUNT(ACTIONS), err));
    if (base && is_unchanged(builder)) {
        *out = base;
        return BERGY_OK;
    }

    BERGY_TRY(check_properties(builder, err));
    BERGY_TRY(bergy_apply_finish_layout(builder, err));
    bergy_apply_finish_snapshots(builder);
    bergy_builder_ensure_uuid(builder);
    bergy_json_set_int(builder->document, "last-updated-ms", builder->now_ms);
    if (base && base->file)
        BERGY_TRY(log_previous_file(builder, base, err));

    bergy_metadata *result;
    BERGY_TRY(bergy_metadata_assemble(&result, builder->arena, builder->document, &builder->history,
                                      base, err));
    *out = result;
    return BERGY_OK;
}

bergy_status bergy_metadata_apply(const bergy_metadata **out, bergy_arena *arena,
                                  const bergy_metadata *base, const bergy_change *change,
                                  bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_builder builder = {.arena = arena,
                             .scratch = &scratch,
                             .base = base ? base->document : NULL,
                             .noun = "table",
                             .now_ms = bergy_clock_now_ms()};
    *out = NULL;
    bergy_status status = apply(out, &builder, base, change, err);
    bergy_arena_release(&scratch);
    return status;
}
