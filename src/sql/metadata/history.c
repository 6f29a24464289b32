/* The metadata tables that need only the metadata file. */
#include "sql/metadata/tables.h"

static bergy_cell summary_cell(bergy_arena *arena, const bergy_snapshot *snapshot)
{
    const bergy_json *summary = bergy_snapshot_summary(arena, snapshot);
    if (!summary)
        return bergy_cell_null();
    size_t count = 0;
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, 2 * bergy_json_size(summary));
    for (bergy_json_member member = {0}; bergy_json_next(&member, summary);) {
        items[count++] = bergy_cell_text(member.key);
        items[count++] = bergy_cell_bytes(bergy_json_as_bytes(member.value));
    }
    return (bergy_cell){.items = items, .count = count};
}

bergy_status bergy_make_snapshots(bergy_values **out, const bergy_subject *subject,
                                  bergy_error *err)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("committed_at", TIMESTAMPTZ),
        BERGY_COLUMN("snapshot_id", LONG),
        BERGY_COLUMN("parent_id", LONG),
        BERGY_COLUMN("operation", STRING),
        BERGY_COLUMN("manifest_list", STRING),
        bergy_column_map(subject->arena, "summary", BERGY_TYPE_STRING, BERGY_TYPE_STRING),
    };
    (void)err;
    *out = bergy_values_new(subject->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < subject->metadata->snapshot_count; i++) {
        const bergy_snapshot *snapshot = &subject->metadata->snapshots[i];
        const bergy_cell row[] = {
            bergy_cell_time_ms(snapshot->timestamp_ms),  bergy_cell_integer(snapshot->id),
            bergy_cell_snapshot_id(snapshot->parent_id), bergy_cell_text(snapshot->operation),
            bergy_cell_text(snapshot->manifest_list),    summary_cell(subject->arena, snapshot),
        };
        bergy_values_add(*out, row);
    }
    return BERGY_OK;
}

bergy_status bergy_make_history(bergy_values **out, const bergy_subject *subject, bergy_error *err)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("made_current_at", TIMESTAMPTZ),
        BERGY_COLUMN("snapshot_id", LONG),
        BERGY_COLUMN("parent_id", LONG),
        BERGY_COLUMN("is_current_ancestor", BOOLEAN),
    };
    const bergy_metadata *metadata = subject->metadata;
    bergy_snapshots line =
        bergy_metadata_ancestors(subject->arena, metadata, metadata->current_snapshot);
    bergy_map ancestors = {.arena = subject->arena};
    for (size_t i = 0; i < line.count; i++)
        bergy_map_put(&ancestors, BERGY_KEY(line.items[i]->id), NULL);

    (void)err;
    *out = bergy_values_new(subject->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < metadata->snapshot_log_count; i++) {
        const bergy_snapshot_log_entry *entry = &metadata->snapshot_log[i];
        const bergy_snapshot *snapshot = bergy_metadata_snapshot(metadata, entry->snapshot_id);
        const bergy_cell row[] = {
            bergy_cell_time_ms(entry->timestamp_ms),
            bergy_cell_integer(entry->snapshot_id),
            bergy_cell_snapshot_id(snapshot ? snapshot->parent_id : BERGY_NO_SNAPSHOT),
            bergy_cell_integer(bergy_map_has(&ancestors, BERGY_KEY(entry->snapshot_id))),
        };
        bergy_values_add(*out, row);
    }
    return BERGY_OK;
}

bergy_status bergy_make_refs(bergy_values **out, const bergy_subject *subject, bergy_error *err)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("name", STRING),
        BERGY_COLUMN("type", STRING),
        BERGY_COLUMN("snapshot_id", LONG),
        BERGY_COLUMN("max_reference_age_in_ms", LONG),
        BERGY_COLUMN("min_snapshots_to_keep", INT),
        BERGY_COLUMN("max_snapshot_age_in_ms", LONG),
    };
    (void)err;
    *out = bergy_values_new(subject->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < subject->metadata->ref_count; i++) {
        const bergy_snapshot_ref *ref = &subject->metadata->refs[i];
        const bergy_cell row[] = {
            bergy_cell_text(ref->name),
            bergy_cell_text(ref->is_branch ? "BRANCH" : "TAG"),
            bergy_cell_integer(ref->snapshot_id),
            bergy_cell_optional(ref->max_ref_age_ms),
            bergy_cell_optional(ref->min_snapshots_to_keep),
            bergy_cell_optional(ref->max_snapshot_age_ms),
        };
        bergy_values_add(*out, row);
    }
    return BERGY_OK;
}

static void add_log_entry(bergy_values *values, bergy_metadata_log_entry entry,
                          const bergy_snapshot *latest)
{
    const bergy_cell row[] = {
        bergy_cell_time_ms(entry.timestamp_ms),
        bergy_cell_text(entry.file),
        bergy_cell_snapshot_id(latest ? latest->id : BERGY_NO_SNAPSHOT),
        bergy_cell_optional(latest ? latest->schema_id : BERGY_ABSENT),
        bergy_cell_optional(latest ? latest->sequence_number : BERGY_ABSENT),
    };
    bergy_values_add(values, row);
}

bergy_status bergy_make_metadata_log_entries(bergy_values **out, const bergy_subject *subject,
                                             bergy_error *err)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("timestamp", TIMESTAMPTZ),       BERGY_COLUMN("file", STRING),
        BERGY_COLUMN("latest_snapshot_id", LONG),     BERGY_COLUMN("latest_schema_id", INT),
        BERGY_COLUMN("latest_sequence_number", LONG),
    };
    const bergy_metadata *metadata = subject->metadata;
    (void)err;
    *out = bergy_values_new(subject->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < metadata->metadata_log_count; i++) {
        bergy_metadata_log_entry entry = metadata->metadata_log[i];
        const bergy_snapshot *latest;
        bergy_error absent;
        if (bergy_metadata_find_as_of(&latest, metadata, entry.timestamp_ms, &absent) != BERGY_OK)
            latest = NULL;
        add_log_entry(*out, entry, latest);
    }
    add_log_entry(*out, (bergy_metadata_log_entry){metadata->last_updated_ms, metadata->file},
                  metadata->current_snapshot);
    return BERGY_OK;
}
