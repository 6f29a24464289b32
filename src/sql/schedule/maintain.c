#include "sql/schedule/maintain.h"

#include <inttypes.h>
#include <string.h>

#include "base/system.h"
#include "catalog/collect/collect.h"
#include "sql/access/rule.h"
#include "sql/names.h"
#include "sql/schedule/health.h"
#include "sql/schedule/schedule.h"

typedef struct candidate {
    const char *id;
    bergy_name name;
    int64_t retention_days;
} candidate;

/* Tables whose files are collected together. Their old metadata stays for their retention. */
typedef struct cohort {
    int64_t retention_ms;
    bergy_strings ids;
} cohort;

typedef struct maintenance {
    bergy_arena *arena;
    bergy_session *session;
    const bergy_maintenance *request;
    bergy_maintenance_totals *totals;
    BERGY_VECTOR(candidate) tables;
    BERGY_VECTOR(cohort) cohorts;
    bool is_for_catalog;
} maintenance;

/* The work on one table. */
typedef struct visit {
    maintenance *owner;
    bergy_arena arena;
    candidate table;
    const char *table_sql;
    bergy_health health;
    bool was_needy;
} visit;

static bergy_status check_stop(const maintenance *self, bergy_error *err)
{
    if (self->request->should_stop(self->request->context))
        return bergy_fail(err, BERGY_CANCELLED, "maintenance was cancelled");
    return BERGY_OK;
}

static bergy_status run_step(bergy_result *out, maintenance *self,
                             bergy_statement_callback *callback, void *context, bergy_error *err)
{
    BERGY_TRY(check_stop(self, err));
    return bergy_session_run(out, self->session, callback, context, err);
}

static bergy_status list_in_scope(bergy_objects *out, bergy_schedule *schedule, maintenance *self,
                                  bergy_statement *statement, bergy_error *err)
{
    const bergy_maintenance *request = self->request;
    const bergy_object *table = NULL;
    bergy_name name = {0};
    if (request->schedule_name) {
        BERGY_TRY(bergy_schedule_get(schedule, statement->catalog, statement->arena,
                                     request->schedule_name, err));
        if (!schedule->id)
            return bergy_fail(err, BERGY_CANCELLED, "its schedule was dropped");
        BERGY_TRY(bergy_schedule_target(&name, statement->txn, schedule, err));
        if (schedule->scope == BERGY_SCHEDULE_TABLE)
            BERGY_TRY(bergy_txn_find(&table, statement->txn, name, BERGY_OBJECT_TABLE, err));
    } else if (request->table) {
        BERGY_TRY(bergy_name_parse(&name, statement->arena, request->table, err));
        BERGY_TRY(bergy_names_resolve(&table, statement, name, BERGY_OBJECT_TABLE, err));
    }
    self->is_for_catalog = name.count == 0;
    if (!table)
        return bergy_txn_list_all(out, statement->txn, name, BERGY_OBJECT_TABLE, err);
    BERGY_PUSH(statement->arena, out, table);
    return BERGY_OK;
}

static bergy_status choose_tables(bergy_statement *statement, void *context, bergy_error *err)
{
    maintenance *self = context;
    bergy_schedules schedules;
    bergy_schedule own = {0};
    bergy_objects objects = {0};
    unsigned needs = self->request->table ? BERGY_MAY_MAINTAIN : BERGY_MAY_ADMINISTER;
    BERGY_TRY(bergy_rule_apply(statement, "MAINTAIN", needs, err));
    BERGY_TRY(list_in_scope(&objects, &own, self, statement, err));
    BERGY_TRY(bergy_schedule_list(&schedules, statement->catalog, statement->arena, err));
    for (size_t i = 0; i < objects.count; i++) {
        candidate table = {bergy_text_copy(self->arena, objects.items[i]->id),
                           bergy_name_copy(self->arena, objects.items[i]->name)};
        bool decides;
        BERGY_TRY(bergy_schedules_decide(&table.retention_days, &decides, schedules, own.id,
                                         statement->txn, table.name, err));
        if (decides || !own.id)
            BERGY_PUSH(self->arena, &self->tables, table);
    }
    return BERGY_OK;
}

/* `*out` is NULL if the table is gone. A REST catalog lists no ids. */
static bergy_status find_again(const bergy_object **out, const visit *self, bergy_txn *txn,
                               bergy_error *err)
{
    if (bergy_catalog_is_rest(bergy_txn_catalog(txn)))
        return bergy_txn_find(out, txn, self->table.name, BERGY_OBJECT_TABLE, err);
    return bergy_txn_find_id(out, txn, self->table.id, err);
}

static bergy_status examine(bergy_statement *statement, void *context, bergy_error *err)
{
    visit *self = context;
    const bergy_object *object;
    const bergy_metadata *metadata;
    self->health = (bergy_health){0};
    BERGY_TRY(find_again(&object, self, statement->txn, err));
    if (!object)
        return BERGY_OK;
    self->table.name = bergy_name_copy(&self->arena, object->name);
    self->table_sql = bergy_text_copy(&self->arena, bergy_names_sql(statement, object->name));
    BERGY_TRY(bergy_txn_load_table(&metadata, statement->txn, object->name, err));
    return bergy_health_read(&self->health, &self->arena, statement->txn, metadata,
                             self->table.retention_days, err);
}

static bergy_status compact(bergy_result *out, visit *self, bergy_chore chore, bergy_error *err)
{
    bergy_script script = {bergy_chore_sql(&self->arena, chore, self->table_sql, &self->health)};
    BERGY_TRY(check_stop(self->owner, err));
    if (bergy_session_execute(out, self->owner->session, &script, err) == BERGY_OK)
        return BERGY_OK;
    return bergy_error_unlocate(err);
}

static bergy_status state_expiry(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                 void *context, bergy_error *err)
{
    bergy_health *health = context;
    return bergy_expiry_state(&health->expirable_snapshots, out, arena, base, &health->expiry,
                              bergy_clock_now_ms(), err);
}

/* The files are collected later, for all tables at once, since that reads every root. */
static bergy_status expire(bergy_statement *statement, void *context, bergy_error *err)
{
    visit *self = context;
    const bergy_object *object;
    bergy_collection found;
    BERGY_TRY(bergy_rule_apply(statement, "MAINTAIN", BERGY_MAY_MAINTAIN, err));
    BERGY_TRY(find_again(&object, self, statement->txn, err));
    if (!object)
        return bergy_fail(err, BERGY_NOT_FOUND, "the table has been dropped");
    /* Another catalog keeps no history, from which a later sweep could tell what was ours. */
    if (bergy_catalog_is_rest(statement->catalog))
        BERGY_TRY(bergy_collect_expired(&found, statement->txn, statement->arena, object->name,
                                        &self->health.expiry, (bergy_collect_options){0}, err));
    else
        BERGY_TRY(
            bergy_txn_change_table(statement->txn, object->name, state_expiry, &self->health, err));
    bergy_statement_report(statement, "snapshots expired: %zu", self->health.expirable_snapshots);
    return BERGY_OK;
}

static bergy_status do_chore(visit *self, bergy_chore chore, bergy_error *err)
{
    const bergy_maintenance *request = self->owner->request;
    bergy_result result = {0};
    bergy_status status = BERGY_OK;
    if (!request->is_dry_run && chore == BERGY_CHORE_SNAPSHOTS)
        status = run_step(&result, self->owner, expire, self, err);
    else if (!request->is_dry_run)
        status = compact(&result, self, chore, err);
    if (status == BERGY_CANCELLED)
        return status;
    bergy_maintenance_step step = {bergy_name_text(&self->arena, self->table.name),
                                   bergy_chore_name(chore), self->health.reasons[chore],
                                   result.message, status == BERGY_OK ? NULL : err->message};
    request->visit(&step, request->context);
    return status;
}

static bergy_status examine_table(visit *self, bergy_error *err)
{
    const bergy_maintenance *request = self->owner->request;
    bergy_result result;
    bergy_status status = run_step(&result, self->owner, examine, self, err);
    if (status != BERGY_OK && status != BERGY_CANCELLED)
        request->visit(&(bergy_maintenance_step){bergy_name_text(&self->arena, self->table.name),
                                                 .error = err->message},
                       request->context);
    return status;
}

/* A failed compaction does not keep old snapshots from expiring. */
static bergy_status do_chores(visit *self, bergy_error *err)
{
    bergy_status worst = BERGY_OK;
    BERGY_TRY(examine_table(self, err));
    for (bergy_chore chore = 0; chore < BERGY_CHORE_COUNT; chore++) {
        if (!self->health.reasons[chore])
            continue;
        bergy_status status = do_chore(self, chore, err);
        if (status == BERGY_CANCELLED)
            return status;
        self->was_needy |= status == BERGY_OK;
        worst = status == BERGY_OK ? worst : status;
        if (chore != BERGY_CHORE_SNAPSHOTS && !self->owner->request->is_dry_run)
            BERGY_TRY(examine_table(self, err));
    }
    return worst;
}

static void join_cohort(maintenance *self, const char *id, int64_t retention_ms)
{
    size_t i = 0;
    while (i < self->cohorts.count && self->cohorts.items[i].retention_ms != retention_ms)
        i++;
    if (i == self->cohorts.count)
        BERGY_PUSH(self->arena, &self->cohorts, (cohort){retention_ms});
    BERGY_PUSH(self->arena, &self->cohorts.items[i].ids, id);
}

static bergy_status maintain_table(maintenance *self, candidate table, bergy_error *err)
{
    visit work = {self, .table = table};
    bergy_arena_init(&work.arena);
    bergy_status status = do_chores(&work, err);
    bergy_session_finish(self->session);
    if (work.health.is_collected && table.id)
        join_cohort(self, table.id, work.health.retention_ms);
    bergy_arena_release(&work.arena);
    self->totals->tables_maintained += work.was_needy;
    if (status == BERGY_CANCELLED)
        return status;
    self->totals->tables_checked++;
    self->totals->tables_failed += status != BERGY_OK;
    return BERGY_OK;
}

static bergy_status show_progress(double done, void *statement, bergy_error *err)
{
    bergy_statement_set_progress(statement, done, 0);
    return bergy_statement_check_cancelled(statement, err);
}

static bergy_status collect(int64_t *files, int64_t *bytes, const maintenance *self,
                            bergy_statement *statement, bergy_collect_options options,
                            bergy_error *err)
{
    bergy_collection found;
    options.is_dry_run = self->request->is_dry_run;
    options.progress = show_progress;
    options.context = statement;
    if (bergy_collect(&found, statement->catalog, statement->arena, options, err) != BERGY_OK)
        return bergy_wrap(err, BERGY_CHORE_CLEAN_UP);
    *files += found.deleted.files;
    *bytes += found.deleted.bytes;
    return BERGY_OK;
}

static bergy_status clean_up(bergy_statement *statement, void *context, bergy_error *err)
{
    const maintenance *self = context;
    bergy_arena *arena = statement->arena;
    int64_t files = 0;
    int64_t bytes = 0;
    if (bergy_catalog_is_rest(statement->catalog))
        return BERGY_OK;
    for (size_t i = 0; i < self->cohorts.count; i++) {
        const cohort *tables = &self->cohorts.items[i];
        int64_t cutoff_ms = bergy_clock_now_ms() - tables->retention_ms;
        bergy_collect_options options = {tables->ids.items, tables->ids.count,
                                         .takes_orphans = true,
                                         .older_than_ms = cutoff_ms > 0 ? cutoff_ms : 1};
        BERGY_TRY(collect(&files, &bytes, self, statement, options, err));
    }
    if (self->is_for_catalog)
        BERGY_TRY(collect(&files, &bytes, self, statement,
                          (bergy_collect_options){.takes_dropped = true}, err));
    if (files == 0)
        return BERGY_OK;
    bergy_maintenance_step step = {
        "*", BERGY_CHORE_CLEAN_UP,
        bergy_text_format(arena, "files that nothing needs: %" PRId64, files)};
    if (!self->request->is_dry_run)
        step.outcome = bergy_text_format(arena, "files removed: %" PRId64 ", of %" PRId64 " bytes",
                                         files, bytes);
    self->request->visit(&step, self->request->context);
    return BERGY_OK;
}

static bergy_status maintain_all(maintenance *self, bergy_error *err)
{
    bergy_result result;
    BERGY_TRY(run_step(&result, self, choose_tables, self, err));
    for (size_t i = 0; i < self->tables.count; i++)
        BERGY_TRY(maintain_table(self, self->tables.items[i], err));
    return run_step(&result, self, clean_up, self, err);
}

bergy_status bergy_maintain(bergy_maintenance_totals *out, bergy_session *session,
                            const bergy_maintenance *request, bergy_error *err)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    *out = (bergy_maintenance_totals){0};
    bergy_status status = maintain_all(&(maintenance){&arena, session, request, out}, err);
    bergy_session_finish(session);
    bergy_arena_release(&arena);
    return status;
}
