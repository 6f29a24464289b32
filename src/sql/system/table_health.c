/* system.table_health */
#include "catalog/collect/collect.h"
#include "sql/schedule/health.h"
#include "sql/schedule/schedule.h"
#include "sql/system/table.h"

enum {
    COLUMN_RECLAIMABLE = 10,
    COLUMN_ADVICE,
    COLUMN_ERROR,
    COLUMN_COUNT,
};

static const char *advise(bergy_arena *arena, const bergy_health *health, int64_t reclaimable_bytes)
{
    bergy_strings parts = {0};
    for (bergy_chore chore = 0; chore < BERGY_CHORE_COUNT; chore++)
        if (health->reasons[chore])
            BERGY_PUSH(arena, &parts,
                       bergy_text_format(arena, "%s: %s", bergy_chore_name(chore),
                                         health->reasons[chore]));
    if (reclaimable_bytes > 0 && !health->reasons[BERGY_CHORE_SNAPSHOTS])
        BERGY_PUSH(arena, &parts, BERGY_CHORE_CLEAN_UP ": there are files that nothing needs");
    return parts.count ? bergy_text_join(arena, parts.items, parts.count, "; ") : NULL;
}

static void put_figures(bergy_cell *row, const bergy_metadata *table, const bergy_health *health)
{
    const bergy_compaction_needs *needs = &health->needs;
    double share =
        needs->record_count ? (double)needs->deleted_rows / (double)needs->record_count : 0;
    row[1] = bergy_cell_integer(needs->data.count);
    row[2] = bergy_cell_integer(needs->data.size_bytes);
    row[3] = bergy_cell_integer(needs->small_files);
    row[4] = bergy_cell_integer(needs->deletes.count);
    row[5] = bergy_cell_integer(needs->deleted_rows);
    row[6] = bergy_cell_of((bergy_value){.real = share});
    row[7] = bergy_cell_integer(needs->manifests);
    row[8] = bergy_cell_integer((int64_t)table->snapshot_count);
    row[9] = bergy_cell_integer((int64_t)health->expirable_snapshots);
}

static bergy_status examine(bergy_cell *row, bergy_statement *statement, bergy_arena *scratch,
                            bergy_schedules schedules, bergy_name name, bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    bergy_collect_options options = {.takes_orphans = !bergy_catalog_is_rest(statement->catalog),
                                     .is_dry_run = true};
    bergy_collection garbage = {0};
    const bergy_metadata *table;
    bergy_health health;
    int64_t retention_days;
    BERGY_TRY(bergy_schedules_decide(&retention_days, NULL, schedules, NULL, txn, name, err));
    BERGY_TRY(bergy_txn_load_table(&table, txn, name, err));
    BERGY_TRY(bergy_health_read(&health, scratch, txn, table, retention_days, err));
    put_figures(row, table, &health);
    row[COLUMN_ADVICE] = bergy_cell_text(advise(statement->arena, &health, 0));
    if (health.is_collected)
        BERGY_TRY(
            bergy_collect_expired(&garbage, txn, scratch, name, &health.expiry, options, err));
    row[COLUMN_RECLAIMABLE] = bergy_cell_integer(garbage.deleted.bytes);
    row[COLUMN_ADVICE] = bergy_cell_text(advise(statement->arena, &health, garbage.deleted.bytes));
    return BERGY_OK;
}

static bergy_status read_health(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_schedules schedules;
    bergy_objects tables;
    BERGY_TRY(bergy_schedule_list(&schedules, statement->catalog, out->arena, err));
    BERGY_TRY(
        bergy_txn_list_all(&tables, statement->txn, (bergy_name){0}, BERGY_OBJECT_TABLE, err));
    for (size_t i = 0; i < tables.count; i++) {
        bergy_name name = tables.items[i]->name;
        bergy_cell row[COLUMN_COUNT] = {bergy_cell_text(bergy_name_text(out->arena, name))};
        bergy_arena scratch;
        BERGY_TRY(bergy_statement_check_cancelled(statement, err));
        for (size_t column = 1; column < COLUMN_COUNT; column++)
            row[column] = bergy_cell_null();
        bergy_arena_init(&scratch);
        /* One damaged table must not hide the state of the others. */
        if (examine(row, statement, &scratch, schedules, name, err) != BERGY_OK)
            row[COLUMN_ERROR] = bergy_cell_text(bergy_text_copy(out->arena, err->message));
        bergy_arena_release(&scratch);
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_table_health = {
    "table_health",
    read_health,
    {
        {"table_name", BERGY_TYPE_STRING},
        {"data_files", BERGY_TYPE_LONG},
        {"data_bytes", BERGY_TYPE_LONG},
        {"small_files", BERGY_TYPE_LONG},
        {"delete_files", BERGY_TYPE_LONG},
        {"deleted_rows", BERGY_TYPE_LONG},
        {"delete_share", BERGY_TYPE_DOUBLE},
        {"manifests", BERGY_TYPE_LONG},
        {"snapshots", BERGY_TYPE_LONG},
        {"expirable_snapshots", BERGY_TYPE_LONG},
        {"reclaimable_bytes", BERGY_TYPE_LONG},
        {"advice", BERGY_TYPE_STRING},
        {"error", BERGY_TYPE_STRING},
    },
};
