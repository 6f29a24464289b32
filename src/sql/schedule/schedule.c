#include "sql/schedule/schedule.h"

#include "catalog/history.h"
#include "sql/schedule/cron.h"

/* Garbage collection reads "retention-days" from these, to know how long dropped tables stay. */
#define KIND "schedule"

static const char *const SCOPES[] = {"catalog", "schema", "table"};

const char *bergy_schedule_scope_name(bergy_schedule_scope scope)
{
    return SCOPES[scope];
}

static bergy_status decode(bergy_schedule *out, bergy_item item, bergy_error *err)
{
    *out = (bergy_schedule){
        .name = bergy_json_get_string(item.value, "name"),
        .id = bergy_json_get_string(item.value, "id"),
        .branch = bergy_json_get_string(item.value, "branch"),
        .object_id = bergy_json_get_string(item.value, "object-id"),
        .cron = bergy_json_get_string(item.value, "cron"),
        .retention_days = bergy_json_as_int(bergy_json_get(item.value, "retention-days")),
        .is_suspended = bergy_json_as_bool(bergy_json_get(item.value, "suspended")),
        .next_run_ms = bergy_json_as_int(bergy_json_get(item.value, "next-run-ms")),
        .run_key = bergy_json_get_string(item.value, "run"),
        .held_until_ms = bergy_json_as_int(bergy_json_get(item.value, "held-until-ms")),
        .version = item.version,
    };
    if (!item.value)
        return BERGY_OK;
    bool is_whole = out->name && out->id && out->branch && out->cron &&
                    out->retention_days >= BERGY_RETENTION_DAYS_MIN &&
                    out->retention_days <= BERGY_RETENTION_DAYS_MAX;
    for (out->scope = 0; is_whole && out->scope < BERGY_COUNT(SCOPES); out->scope++)
        if (bergy_text_equal(bergy_json_get_string(item.value, "scope"), SCOPES[out->scope]))
            return BERGY_OK;
    return bergy_fail(err, BERGY_CORRUPT, "the record of maintenance schedule \"%s\" is damaged",
                      item.key);
}

bergy_item_edit bergy_schedule_edit(bergy_arena *arena, const bergy_schedule *schedule)
{
    bergy_json *value = bergy_json_object(arena);
    bergy_json_set_string(value, "name", schedule->name);
    bergy_json_set_string(value, "id", schedule->id);
    bergy_json_set_string(value, "scope", SCOPES[schedule->scope]);
    bergy_json_set_string(value, "branch", schedule->branch);
    bergy_json_set_string(value, "object-id", schedule->object_id);
    bergy_json_set_string(value, "cron", schedule->cron);
    bergy_json_set_int(value, "retention-days", schedule->retention_days);
    bergy_json_set_bool(value, "suspended", schedule->is_suspended);
    bergy_json_set_int(value, "next-run-ms", schedule->next_run_ms);
    bergy_json_set_string(value, "run", schedule->run_key);
    bergy_json_set_int(value, "held-until-ms", schedule->held_until_ms);
    return (bergy_item_edit){KIND, bergy_text_lower(arena, schedule->name), schedule->version,
                             value};
}

bergy_status bergy_schedule_get(bergy_schedule *out, bergy_catalog *catalog, bergy_arena *arena,
                                const char *name, bergy_error *err)
{
    bergy_item item;
    BERGY_TRY(bergy_item_get(&item, bergy_catalog_store(catalog), arena, KIND,
                             bergy_text_lower(arena, name), err));
    return decode(out, item, err);
}

bergy_status bergy_schedule_list(bergy_schedules *out, bergy_catalog *catalog, bergy_arena *arena,
                                 bergy_error *err)
{
    bergy_items items;
    *out = (bergy_schedules){0};
    if (bergy_catalog_is_rest(catalog))
        return BERGY_OK;
    BERGY_TRY(bergy_item_list(&items, bergy_catalog_store(catalog), arena, (bergy_item_range){KIND},
                              err));
    for (size_t i = 0; i < items.count; i++) {
        bergy_schedule schedule;
        BERGY_TRY(decode(&schedule, items.items[i], err));
        BERGY_PUSH(arena, out, schedule);
    }
    return BERGY_OK;
}

bergy_status bergy_schedule_advance(bergy_schedule *schedule, bergy_arena *arena, int64_t now_ms,
                                    bergy_error *err)
{
    bergy_cron cron;
    BERGY_TRY(bergy_cron_parse(&cron, arena, schedule->cron, err));
    schedule->next_run_ms = bergy_cron_next_ms(&cron, now_ms);
    return BERGY_OK;
}

bergy_status bergy_schedule_target(bergy_name *out, bergy_txn *txn, const bergy_schedule *schedule,
                                   bergy_error *err)
{
    static const char *const default_namespace[] = {BERGY_DEFAULT_NAMESPACE};
    const bergy_object *object;
    *out = (bergy_name){default_namespace, schedule->scope != BERGY_SCHEDULE_CATALOG};
    if (!schedule->object_id)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_find_id(&object, txn, schedule->object_id, err));
    if (!object)
        return bergy_fail(err, BERGY_NOT_FOUND, "the %s of schedule \"%s\" has been dropped",
                          SCOPES[schedule->scope], schedule->name);
    *out = object->name;
    return BERGY_OK;
}

/* More for a schedule that is nearer to the table; 0 if it does not cover it. */
static bergy_status measure_nearness(size_t *out, const bergy_schedule *schedule, bergy_txn *txn,
                                     bergy_name table, bergy_error *err)
{
    bergy_name target;
    *out = 0;
    if (!bergy_text_equal(schedule->branch, bergy_txn_ref(txn)))
        return BERGY_OK;
    bergy_status status = bergy_schedule_target(&target, txn, schedule, err);
    if (status != BERGY_OK)
        return status == BERGY_NOT_FOUND ? BERGY_OK : status;
    if (schedule->scope == BERGY_SCHEDULE_TABLE
            ? bergy_name_equal(table, target)
            : bergy_name_starts_with(bergy_name_parent(table), target))
        *out = target.count + 1;
    return BERGY_OK;
}

bergy_status bergy_schedules_decide(int64_t *retention_days, bool *decides,
                                    bergy_schedules schedules, const char *id, bergy_txn *txn,
                                    bergy_name table, bergy_error *err)
{
    size_t nearest = 1;
    size_t own = 0;
    *retention_days = 0;
    for (size_t i = 0; i < schedules.count; i++) {
        const bergy_schedule *schedule = &schedules.items[i];
        size_t nearness;
        BERGY_TRY(measure_nearness(&nearness, schedule, txn, table, err));
        if (nearness > nearest ||
            (nearness == nearest && schedule->retention_days > *retention_days)) {
            nearest = nearness;
            *retention_days = schedule->retention_days;
        }
        if (bergy_text_equal(schedule->id, id))
            own = nearness;
    }
    if (decides)
        *decides = own == nearest;
    return BERGY_OK;
}
