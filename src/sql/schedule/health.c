#include "sql/schedule/health.h"

#include <inttypes.h>

#include "base/system.h"
#include "catalog/collect/collect.h"
#include "engine/quote.h"
#include "sql/schedule/schedule.h"

const char *bergy_chore_name(bergy_chore chore)
{
    static const char *const names[BERGY_CHORE_COUNT] = {
        "rewrite_data_files",
        "rewrite_position_delete_files",
        "rewrite_manifests",
        "expire_snapshots",
    };
    return names[chore];
}

static void explain_compaction(bergy_health *out, bergy_arena *arena)
{
    const bergy_compaction_needs *needs = &out->needs;
    if (needs->data_to_rewrite.count > 0)
        out->reasons[BERGY_CHORE_DATA_FILES] = bergy_text_format(
            arena, "%" PRId64 " of %" PRId64 " data files are too small, too large or much deleted",
            (int64_t)needs->data_to_rewrite.count, (int64_t)needs->data.count);
    else if (needs->deletes_to_remove > 0)
        out->reasons[BERGY_CHORE_DATA_FILES] = bergy_text_format(
            arena, "delete files that apply to nothing: %" PRId64, needs->deletes_to_remove);
    if (needs->scattered_deletes > 0)
        out->reasons[BERGY_CHORE_DELETE_FILES] = bergy_text_format(
            arena, "data files whose deletes are scattered: %" PRId64, needs->scattered_deletes);
    /* One more manifest after each write is not worth a commit. */
    if (needs->surplus_manifests >= 4)
        out->reasons[BERGY_CHORE_MANIFESTS] =
            bergy_text_format(arena, "%" PRId64 " manifests would fit in about %" PRId64,
                              needs->manifests, needs->manifests - needs->surplus_manifests);
}

static bergy_status read_expiry(bergy_health *out, bergy_arena *arena, const bergy_metadata *table,
                                int64_t retention_days, bergy_error *err)
{
    int64_t now_ms = bergy_clock_now_ms();
    int64_t age_ms;
    BERGY_TRY(bergy_property_int(&age_ms, table->properties, "history.expire.max-snapshot-age-ms",
                                 BERGY_RETENTION_DAYS_MIN * BERGY_DAY_MS, 0, err));
    if (age_ms < retention_days * BERGY_DAY_MS)
        age_ms = retention_days * BERGY_DAY_MS;
    out->retention_ms = age_ms;
    out->expiry = (bergy_expiry){.has_older_than = true, .older_than_ms = now_ms - age_ms};

    bergy_change change = bergy_change_empty(arena);
    BERGY_TRY(bergy_expiry_state(&out->expirable_snapshots, &change, arena, table, &out->expiry,
                                 now_ms, err));
    if (out->expirable_snapshots > 0)
        out->reasons[BERGY_CHORE_SNAPSHOTS] =
            bergy_text_format(arena, "%zu of %zu snapshots are past their retention",
                              out->expirable_snapshots, table->snapshot_count);
    else if (bergy_json_size(change.updates) > 0)
        out->reasons[BERGY_CHORE_SNAPSHOTS] = "a branch or tag of the table is past its retention";
    return BERGY_OK;
}

bergy_status bergy_health_read(bergy_health *out, bergy_arena *arena, bergy_txn *txn,
                               const bergy_metadata *table, int64_t retention_days,
                               bergy_error *err)
{
    *out = (bergy_health){0};
    BERGY_TRY(bergy_compaction_needs_read(&out->needs, bergy_txn_io(txn), table, err));
    explain_compaction(out, arena);
    if (bergy_collect_check_enabled(bergy_txn_catalog(txn), table, err) != BERGY_OK)
        return BERGY_OK;
    BERGY_TRY(read_expiry(out, arena, table, retention_days, err));
    out->is_collected = true;
    return BERGY_OK;
}

const char *bergy_chore_sql(bergy_arena *arena, bergy_chore chore, const char *table_sql,
                            const bergy_health *health)
{
    bergy_buffer sql = {.arena = arena};
    bergy_quote(&sql, "CALL system.%s(table => %L", bergy_chore_name(chore), table_sql);
    if (chore == BERGY_CHORE_DATA_FILES)
        bergy_quote(&sql, ", options => map('partial-progress.enabled', 'true')");
    if (chore == BERGY_CHORE_SNAPSHOTS) {
        int64_t cutoff_ms = health->expiry.older_than_ms;
        bergy_value cutoff = {.integer = cutoff_ms > 0 ? cutoff_ms * 1000 : 0};
        bergy_quote(&sql, ", older_than => %V", bergy_type_of(BERGY_TYPE_TIMESTAMPTZ), &cutoff);
    }
    bergy_quote(&sql, ")");
    return bergy_buffer_text(&sql);
}
