/* system.advice and t.advice: the maintenance that tables need, judged from their metadata. */
#include "sql/metadata/tables.h"
#include "sql/names.h"
#include "sql/schedule/health.h"
#include "sql/schedule/schedule.h"
#include "sql/system/table.h"

enum {
    COLUMN_STEP = 2,
    COLUMN_REASON,
    COLUMN_STATEMENT,
    COLUMN_ERROR,
    COLUMN_COUNT,
};

/* Adds `row` for each chore, from the cell `first` on. */
static bergy_status add_chores(bergy_values *out, bergy_cell *row, size_t first,
                               bergy_statement *statement, bergy_schedules schedules,
                               bergy_name name, bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    const bergy_metadata *table;
    bergy_health health;
    int64_t retention_days;
    BERGY_TRY(bergy_schedules_decide(&retention_days, NULL, schedules, NULL, txn, name, err));
    BERGY_TRY(bergy_txn_load_table(&table, txn, name, err));
    BERGY_TRY(bergy_health_read(&health, out->arena, txn, table, retention_days, err));
    for (bergy_chore chore = 0; chore < BERGY_CHORE_COUNT; chore++) {
        if (!health.reasons[chore])
            continue;
        row[COLUMN_STEP] = bergy_cell_text(bergy_chore_name(chore));
        row[COLUMN_REASON] = bergy_cell_text(health.reasons[chore]);
        row[COLUMN_STATEMENT] = bergy_cell_text(
            bergy_chore_sql(out->arena, chore, bergy_names_sql(statement, name), &health));
        bergy_values_add(out, row + first);
    }
    return BERGY_OK;
}

bergy_status bergy_make_advice(bergy_values **out, const bergy_subject *subject, bergy_error *err)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("step", STRING),
        BERGY_COLUMN("reason", STRING),
        BERGY_COLUMN("statement", STRING),
    };
    bergy_statement *statement = subject->statement;
    bergy_cell row[COLUMN_COUNT];
    bergy_schedules schedules;
    const bergy_metadata *own;
    BERGY_TRY(bergy_txn_load_table(&own, statement->txn, subject->name, err));
    /* The statements name no ref, so they would change another state of the table. */
    if (!bergy_text_equal(own->file, subject->metadata->file))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "advice is only for the session's branch; USE REFERENCE first");
    *out = bergy_values_new(subject->arena, columns, BERGY_COUNT(columns));
    BERGY_TRY(bergy_schedule_list(&schedules, statement->catalog, subject->arena, err));
    return add_chores(*out, row, COLUMN_STEP, statement, schedules, subject->name, err);
}

static bergy_status read_advice(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_schedules schedules;
    bergy_objects tables;
    BERGY_TRY(bergy_schedule_list(&schedules, statement->catalog, out->arena, err));
    BERGY_TRY(bergy_system_measurable_tables(&tables, statement, err));
    for (size_t i = 0; i < tables.count; i++) {
        bergy_name name = tables.items[i]->name;
        bergy_cell row[COLUMN_COUNT];
        bergy_system_start_row(row, COLUMN_COUNT, out->arena, name);
        BERGY_TRY(bergy_statement_check_cancelled(statement, err));
        if (add_chores(out, row, 0, statement, schedules, name, err) == BERGY_OK)
            continue;
        row[COLUMN_ERROR] = bergy_cell_text(bergy_text_copy(out->arena, err->message));
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_advice = {
    "advice",
    read_advice,
    {
        {"table_name", BERGY_TYPE_STRING},
        {"name_parts", BERGY_TYPE_LIST},
        {"step", BERGY_TYPE_STRING},
        {"reason", BERGY_TYPE_STRING},
        {"statement", BERGY_TYPE_STRING},
        {"error", BERGY_TYPE_STRING},
    },
    .is_open = true,
};
