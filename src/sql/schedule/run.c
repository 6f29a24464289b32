#include "sql/schedule/run.h"

#include <inttypes.h>

#define KIND "maintenance-run"

typedef BERGY_VECTOR(bergy_item_edit) edit_list;

static bergy_run decode(bergy_item item)
{
    return (bergy_run){
        .key = item.key,
        .schedule_name = bergy_json_get_string(item.value, "schedule"),
        .server = bergy_json_get_string(item.value, "server"),
        .status = bergy_json_get_string(item.value, "status"),
        .due_ms = bergy_json_as_int(bergy_json_get(item.value, "due-ms")),
        .started_ms = bergy_json_as_int(bergy_json_get(item.value, "started-ms")),
        .finished_ms = bergy_json_as_int(bergy_json_get(item.value, "finished-ms")),
        .tables_checked = bergy_json_as_int(bergy_json_get(item.value, "tables-checked")),
        .tables_maintained = bergy_json_as_int(bergy_json_get(item.value, "tables-maintained")),
        .tables_failed = bergy_json_as_int(bergy_json_get(item.value, "tables-failed")),
        .actions = bergy_json_get_string(item.value, "actions"),
        .error = bergy_json_get_string(item.value, "error"),
    };
}

/* It needs no version: it is only ever made together with an edit of the schedule. */
static bergy_item_edit edit_of(bergy_arena *arena, const bergy_run *run)
{
    bergy_json *value = bergy_json_object(arena);
    bergy_json_set_string(value, "schedule", run->schedule_name);
    bergy_json_set_string(value, "server", run->server);
    bergy_json_set_string(value, "status", run->status);
    bergy_json_set_int(value, "due-ms", run->due_ms);
    bergy_json_set_int(value, "started-ms", run->started_ms);
    bergy_json_set_int(value, "finished-ms", run->finished_ms);
    bergy_json_set_int(value, "tables-checked", run->tables_checked);
    bergy_json_set_int(value, "tables-maintained", run->tables_maintained);
    bergy_json_set_int(value, "tables-failed", run->tables_failed);
    bergy_json_set_string(value, "actions", run->actions);
    bergy_json_set_string(value, "error", run->error);
    return (bergy_item_edit){KIND, run->key, BERGY_ITEM_ANY, value};
}

bergy_status bergy_run_list(bergy_runs *out, bergy_catalog *catalog, bergy_arena *arena,
                            const bergy_schedule *schedule, bergy_error *err)
{
    bergy_item_range range = {KIND, schedule ? schedule->id : NULL};
    bergy_items items;
    *out = (bergy_runs){0};
    if (bergy_catalog_is_rest(catalog))
        return BERGY_OK;
    BERGY_TRY(bergy_item_list(&items, bergy_catalog_store(catalog), arena, range, err));
    for (size_t i = 0; i < items.count; i++)
        BERGY_PUSH(arena, out, decode(items.items[i]));
    return BERGY_OK;
}

/* Remove all but the newest `kept` runs, and close one that a dead server left open. */
static bergy_status tidy(edit_list *edits, bergy_catalog *catalog, bergy_arena *arena,
                         const bergy_schedule *schedule, size_t kept, bergy_error *err)
{
    bergy_runs runs;
    BERGY_TRY(bergy_run_list(&runs, catalog, arena, schedule, err));
    for (size_t i = 0; i < runs.count; i++) {
        bergy_run *run = &runs.items[i];
        if (i + kept < runs.count) {
            BERGY_PUSH(arena, edits, (bergy_item_edit){KIND, run->key, BERGY_ITEM_ANY});
        } else if (bergy_text_equal(run->key, schedule->run_key)) {
            run->status = BERGY_RUN_INTERRUPTED;
            run->error = "its server stopped answering";
            BERGY_PUSH(arena, edits, edit_of(arena, run));
        }
    }
    return BERGY_OK;
}

static bergy_status start(bergy_run *run, bergy_catalog *catalog, bergy_arena *arena,
                          bergy_schedule schedule, bergy_error *err)
{
    edit_list edits = {0};
    BERGY_TRY(tidy(&edits, catalog, arena, &schedule, BERGY_RUNS_KEPT - 1, err));
    run->key = bergy_text_format(arena, "%s/%015" PRId64 "/%" PRIx64, schedule.id, run->started_ms,
                                 (uint64_t)schedule.version);
    run->schedule_name = schedule.name;
    run->due_ms = schedule.next_run_ms;
    schedule.run_key = run->key;
    schedule.held_until_ms = run->started_ms + BERGY_RUN_HOLD_MS;
    BERGY_PUSH(arena, &edits, bergy_schedule_edit(arena, &schedule));
    BERGY_PUSH(arena, &edits, edit_of(arena, run));
    return bergy_item_change(bergy_catalog_store(catalog), edits.items, edits.count, err);
}

static const bergy_schedule *longest_due(bergy_schedules schedules, int64_t now_ms)
{
    const bergy_schedule *found = NULL;
    for (size_t i = 0; i < schedules.count; i++) {
        const bergy_schedule *schedule = &schedules.items[i];
        if (!schedule->is_suspended && schedule->next_run_ms <= now_ms &&
            schedule->held_until_ms <= now_ms &&
            (!found || schedule->next_run_ms < found->next_run_ms))
            found = schedule;
    }
    return found;
}

bergy_status bergy_run_claim(bergy_run *out, bergy_catalog *catalog, bergy_arena *arena,
                             const char *server, int64_t now_ms, bergy_error *err)
{
    bergy_run run = {.server = server, .status = BERGY_RUN_RUNNING, .started_ms = now_ms};
    bergy_status status = BERGY_CONFLICT;
    *out = (bergy_run){0};
    while (status == BERGY_CONFLICT) {
        bergy_schedules schedules;
        BERGY_TRY(bergy_schedule_list(&schedules, catalog, arena, err));
        const bergy_schedule *due = longest_due(schedules, now_ms);
        if (!due)
            return BERGY_OK;
        status = start(&run, catalog, arena, *due, err);
    }
    BERGY_TRY(status);
    *out = run;
    return BERGY_OK;
}

typedef bergy_status holder_step(bergy_catalog *catalog, bergy_arena *arena,
                                 bergy_schedule *schedule, const bergy_run *run, int64_t now_ms,
                                 bergy_error *err);

static bergy_status as_holder(holder_step *step, bergy_catalog *catalog, const bergy_run *run,
                              int64_t now_ms, bergy_error *err)
{
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_arena arena;
        bergy_schedule schedule;
        bergy_arena_init(&arena);
        status = bergy_schedule_get(&schedule, catalog, &arena, run->schedule_name, err);
        if (status == BERGY_OK && !bergy_text_equal(schedule.run_key, run->key))
            status = bergy_fail(err, BERGY_CANCELLED,
                                "its schedule was dropped, or another server took over");
        if (status == BERGY_OK)
            status = step(catalog, &arena, &schedule, run, now_ms, err);
        bergy_arena_release(&arena);
    }
    return status;
}

static bergy_status renew(bergy_catalog *catalog, bergy_arena *arena, bergy_schedule *schedule,
                          const bergy_run *run, int64_t now_ms, bergy_error *err)
{
    (void)run;
    if (schedule->is_suspended)
        return bergy_fail(err, BERGY_CANCELLED, "its schedule was suspended");
    schedule->held_until_ms = now_ms + BERGY_RUN_HOLD_MS;
    bergy_item_edit edit = bergy_schedule_edit(arena, schedule);
    return bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
}

bergy_status bergy_run_renew(bergy_catalog *catalog, const bergy_run *run, int64_t now_ms,
                             bergy_error *err)
{
    return as_holder(renew, catalog, run, now_ms, err);
}

static bergy_status finish(bergy_catalog *catalog, bergy_arena *arena, bergy_schedule *schedule,
                           const bergy_run *run, int64_t now_ms, bergy_error *err)
{
    if (!bergy_text_equal(run->status, BERGY_RUN_INTERRUPTED))
        BERGY_TRY(bergy_schedule_advance(schedule, arena, now_ms, err));
    schedule->run_key = NULL;
    schedule->held_until_ms = 0;
    bergy_item_edit edits[] = {bergy_schedule_edit(arena, schedule), edit_of(arena, run)};
    return bergy_item_change(bergy_catalog_store(catalog), edits, BERGY_COUNT(edits), err);
}

bergy_status bergy_run_finish(bergy_catalog *catalog, const bergy_run *run, bergy_error *err)
{
    /* A clock that was set back must not make the same time due twice. */
    int64_t now_ms = run->finished_ms > run->due_ms ? run->finished_ms : run->due_ms;
    return as_holder(finish, catalog, run, now_ms, err);
}

bergy_status bergy_run_drop_schedule(bergy_catalog *catalog, bergy_arena *arena,
                                     const bergy_schedule *schedule, bergy_error *err)
{
    edit_list edits = {0};
    BERGY_PUSH(arena, &edits, bergy_schedule_edit(arena, schedule));
    edits.items[0].value = NULL;
    BERGY_TRY(tidy(&edits, catalog, arena, schedule, 0, err));
    return bergy_item_change(bergy_catalog_store(catalog), edits.items, edits.count, err);
}
