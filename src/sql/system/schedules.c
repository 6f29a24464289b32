/* system.maintenance_schedules and system.maintenance_runs */
#include "sql/schedule/run.h"
#include "sql/system/table.h"

/* `*out` is NULL for the catalog. BERGY_NOT_FOUND if the object or its branch is gone. */
static bergy_status name_target(const char **out, bergy_statement *statement,
                                const bergy_schedule *schedule, bergy_error *err)
{
    bergy_txn_options options = {.ref = schedule->branch, .is_read_only = true};
    bergy_txn *txn;
    bergy_name name;
    *out = NULL;
    BERGY_TRY(bergy_txn_begin(&txn, statement->catalog, &options, err));
    bergy_status status = bergy_schedule_target(&name, txn, schedule, err);
    if (status == BERGY_OK && name.count > 0)
        *out = bergy_name_text(statement->arena, name);
    bergy_txn_free(txn);
    return status;
}

static const char *state_of(const bergy_schedule *schedule, bool has_target)
{
    if (!has_target)
        return "target dropped";
    if (schedule->is_suspended)
        return "suspended";
    return schedule->run_key ? "running" : "waiting";
}

static bergy_status read_schedules(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_schedules schedules;
    BERGY_TRY(bergy_schedule_list(&schedules, statement->catalog, out->arena, err));
    for (size_t i = 0; i < schedules.count; i++) {
        const bergy_schedule *schedule = &schedules.items[i];
        const char *target;
        bergy_status status = name_target(&target, statement, schedule, err);
        if (status != BERGY_NOT_FOUND)
            BERGY_TRY(status);
        bergy_cell row[] = {
            bergy_cell_text(schedule->name),
            bergy_cell_text(bergy_schedule_scope_name(schedule->scope)),
            bergy_cell_text(target),
            bergy_cell_text(schedule->branch),
            bergy_cell_text(schedule->cron),
            bergy_cell_integer(schedule->retention_days),
            bergy_cell_text(state_of(schedule, status == BERGY_OK)),
            bergy_system_time(schedule->is_suspended ? 0 : schedule->next_run_ms),
        };
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_maintenance_schedules = {
    "maintenance_schedules",
    read_schedules,
    {
        {"name", BERGY_TYPE_STRING},
        {"scope", BERGY_TYPE_STRING},
        {"target", BERGY_TYPE_STRING},
        {"branch", BERGY_TYPE_STRING},
        {"cron", BERGY_TYPE_STRING},
        {"retention_days", BERGY_TYPE_INT},
        {"state", BERGY_TYPE_STRING},
        {"next_run_at", BERGY_TYPE_TIMESTAMPTZ},
    },
};

static bergy_status read_runs(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_runs runs;
    BERGY_TRY(bergy_run_list(&runs, statement->catalog, out->arena, NULL, err));
    for (size_t i = 0; i < runs.count; i++) {
        const bergy_run *run = &runs.items[i];
        bergy_cell row[] = {
            bergy_cell_text(run->schedule_name),
            bergy_cell_text(run->status),
            bergy_system_time(run->due_ms),
            bergy_system_time(run->started_ms),
            bergy_system_time(run->finished_ms),
            bergy_cell_text(run->server),
            bergy_cell_integer(run->tables_checked),
            bergy_cell_integer(run->tables_maintained),
            bergy_cell_integer(run->tables_failed),
            bergy_cell_text(run->actions),
            bergy_cell_text(run->error),
        };
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_maintenance_runs = {
    "maintenance_runs",
    read_runs,
    {
        {"schedule_name", BERGY_TYPE_STRING},
        {"status", BERGY_TYPE_STRING},
        {"due_at", BERGY_TYPE_TIMESTAMPTZ},
        {"started_at", BERGY_TYPE_TIMESTAMPTZ},
        {"finished_at", BERGY_TYPE_TIMESTAMPTZ},
        {"server", BERGY_TYPE_STRING},
        {"tables_checked", BERGY_TYPE_LONG},
        {"tables_maintained", BERGY_TYPE_LONG},
        {"tables_failed", BERGY_TYPE_LONG},
        {"actions", BERGY_TYPE_STRING},
        {"error", BERGY_TYPE_STRING},
    },
};
