#include "sql/schedule/statements.h"

#include <inttypes.h>

#include "base/system.h"
#include "catalog/history.h"
#include "catalog/refs.h"
#include "sql/catalog/listing.h"
#include "sql/names.h"
#include "sql/schedule/cron.h"
#include "sql/schedule/run.h"

#define FEATURE "MAINTENANCE SCHEDULE"

typedef struct request {
    const char *name;
    bool is_lenient;        /* IF [NOT] EXISTS */
    const char *cron;       /* Or NULL. */
    int64_t retention_days; /* Or 0. */
    bool suspends;
    bool resumes;
} request;

static bergy_status parse_head(request *out, bergy_statement *statement, const char *condition,
                               bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, FEATURE, err));
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID,
                          "a schedule cannot change in a transaction: ROLLBACK would not undo it");
    parser->at++;
    BERGY_TRY(bergy_parser_expect(parser, FEATURE, err));
    *out = (request){.is_lenient = bergy_parser_accept(parser, condition)};
    BERGY_TRY(bergy_parser_identifier(&out->name, parser, err));
    return bergy_name_check(BERGY_NAME(out->name), err);
}

static bergy_status parse_cron(request *out, bergy_parser *parser, bergy_error *err)
{
    bergy_cron cron;
    size_t at = parser->at;
    BERGY_TRY(bergy_parser_string(&out->cron, parser, err));
    if (bergy_cron_parse(&cron, parser->arena, out->cron, err) != BERGY_OK)
        return bergy_parser_locate(parser, at, err);
    return BERGY_OK;
}

static bergy_status parse_retention(request *out, bergy_parser *parser, bergy_error *err)
{
    size_t at = parser->at;
    BERGY_TRY(bergy_parser_integer(&out->retention_days, parser, err));
    if (!bergy_parser_accept(parser, "DAY"))
        BERGY_TRY(bergy_parser_expect(parser, "DAYS", err));
    if (out->retention_days >= BERGY_RETENTION_DAYS_MIN &&
        out->retention_days <= BERGY_RETENTION_DAYS_MAX)
        return BERGY_OK;
    bergy_error_set(err, BERGY_INVALID, "the retention must be from %d to %d days, not %" PRId64,
                    BERGY_RETENTION_DAYS_MIN, BERGY_RETENTION_DAYS_MAX, out->retention_days);
    return bergy_parser_locate(parser, at, err);
}

static bergy_status parse_settings(request *out, bergy_parser *parser, bergy_error *err)
{
    for (;;) {
        if (!out->cron && bergy_parser_accept(parser, "CRON"))
            BERGY_TRY(parse_cron(out, parser, err));
        else if (!out->retention_days && bergy_parser_accept(parser, "RETAIN"))
            BERGY_TRY(parse_retention(out, parser, err));
        else
            return BERGY_OK;
    }
}

static bergy_status parse_catalog(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *name;
    if (bergy_parser_peek(parser, "CRON") || bergy_parser_peek(parser, "RETAIN"))
        return BERGY_OK;
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    if (bergy_text_equal_folded(name, bergy_catalog_name(statement->catalog)))
        return BERGY_OK;
    return bergy_fail(err, BERGY_NOT_FOUND, "catalog \"%s\" does not exist", name);
}

static bergy_status parse_target(bergy_schedule *out, bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const bergy_object *object;
    bergy_name name;
    BERGY_TRY(bergy_parser_expect(parser, "ON", err));
    if (bergy_parser_accept(parser, "CATALOG"))
        return parse_catalog(statement, err);
    bool is_table = bergy_parser_accept(parser, "TABLE");
    if (!is_table && !bergy_listing_accept_schema(parser))
        return bergy_parser_expected(parser, "TABLE, SCHEMA or CATALOG", err);
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_names_resolve(&object, statement, name,
                                  is_table ? BERGY_OBJECT_TABLE : BERGY_OBJECT_NAMESPACE, err));
    out->scope = is_table ? BERGY_SCHEDULE_TABLE : BERGY_SCHEDULE_SCHEMA;
    /* That namespace has no lasting id: it is stored only when it is first used. */
    if (is_table || !bergy_name_equal(object->name, BERGY_NAME(BERGY_DEFAULT_NAMESPACE)))
        out->object_id = object->id;
    return BERGY_OK;
}

static bergy_status choose_branch(bergy_schedule *out, bergy_statement *statement, bergy_error *err)
{
    bergy_ref ref;
    out->branch = bergy_txn_ref(statement->txn);
    BERGY_TRY(bergy_ref_read(&ref, statement->catalog, statement->arena, out->branch, err));
    if (ref.is_tag)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a tag, and a schedule needs a branch",
                          ref.name);
    return BERGY_OK;
}

static bergy_status save(bergy_statement *statement, const bergy_schedule *schedule,
                         bergy_error *err)
{
    bergy_item_edit edit = bergy_schedule_edit(statement->arena, schedule);
    return bergy_item_change(bergy_catalog_store(statement->catalog), &edit, 1, err);
}

bergy_status bergy_sql_create_schedule(bergy_statement *statement, bergy_error *err)
{
    bergy_schedule schedule = {.id = bergy_random_uuid(statement->arena)};
    request self;
    BERGY_TRY(parse_head(&self, statement, "IF NOT EXISTS", err));
    BERGY_TRY(parse_target(&schedule, statement, err));
    BERGY_TRY(parse_settings(&self, statement->parser, err));
    if (!self.cron)
        return bergy_parser_expected(statement->parser, "CRON", err);
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));

    schedule.name = self.name;
    schedule.cron = self.cron;
    schedule.retention_days = self.retention_days ? self.retention_days : BERGY_RETENTION_DAYS_MIN;
    BERGY_TRY(choose_branch(&schedule, statement, err));
    BERGY_TRY(bergy_schedule_advance(&schedule, statement->arena, bergy_clock_now_ms(), err));
    bergy_status status = save(statement, &schedule, err);
    if (status == BERGY_CONFLICT && self.is_lenient)
        return BERGY_OK;
    if (status == BERGY_CONFLICT)
        return bergy_fail(err, BERGY_EXISTS, "maintenance schedule \"%s\" already exists",
                          self.name);
    BERGY_TRY(status);
    bergy_statement_report(statement, "maintenance schedule \"%s\" created; bergy serve runs it",
                           self.name);
    return BERGY_OK;
}

typedef bergy_status schedule_change(bergy_statement *statement, bergy_schedule *schedule,
                                     const request *self, bergy_error *err);

/* A server changes the schedule too, as it runs it. */
static bergy_status change_existing(bergy_statement *statement, const request *self,
                                    schedule_change *change, bergy_error *err)
{
    bergy_status status = BERGY_CONFLICT;
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    while (status == BERGY_CONFLICT) {
        bergy_schedule schedule;
        BERGY_TRY(bergy_statement_check_cancelled(statement, err));
        BERGY_TRY(
            bergy_schedule_get(&schedule, statement->catalog, statement->arena, self->name, err));
        if (!schedule.id && self->is_lenient)
            return BERGY_OK;
        if (!schedule.id)
            return bergy_fail(err, BERGY_NOT_FOUND, "maintenance schedule \"%s\" does not exist",
                              self->name);
        status = change(statement, &schedule, self, err);
    }
    return status;
}

static bergy_status alter(bergy_statement *statement, bergy_schedule *schedule, const request *self,
                          bergy_error *err)
{
    if (self->cron)
        schedule->cron = self->cron;
    if (self->retention_days)
        schedule->retention_days = self->retention_days;
    if (self->cron || (self->resumes && schedule->is_suspended))
        BERGY_TRY(bergy_schedule_advance(schedule, statement->arena, bergy_clock_now_ms(), err));
    if (self->suspends || self->resumes)
        schedule->is_suspended = self->suspends;
    BERGY_TRY(save(statement, schedule, err));
    bergy_statement_report(statement, "maintenance schedule \"%s\" altered", schedule->name);
    return BERGY_OK;
}

bergy_status bergy_sql_alter_schedule(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    request self;
    BERGY_TRY(parse_head(&self, statement, "IF EXISTS", err));
    self.suspends = bergy_parser_accept(parser, "SUSPEND");
    self.resumes = !self.suspends && bergy_parser_accept(parser, "RESUME");
    if (!self.suspends && !self.resumes) {
        bergy_parser_accept(parser, "SET");
        BERGY_TRY(parse_settings(&self, parser, err));
        if (!self.cron && !self.retention_days)
            return bergy_parser_expected(parser, "CRON, RETAIN, SUSPEND or RESUME", err);
    }
    return change_existing(statement, &self, alter, err);
}

static bergy_status drop(bergy_statement *statement, bergy_schedule *schedule, const request *self,
                         bergy_error *err)
{
    (void)self;
    BERGY_TRY(bergy_run_drop_schedule(statement->catalog, statement->arena, schedule, err));
    bergy_statement_report(statement, "maintenance schedule \"%s\" dropped", schedule->name);
    return BERGY_OK;
}

bergy_status bergy_sql_drop_schedule(bergy_statement *statement, bergy_error *err)
{
    request self;
    BERGY_TRY(parse_head(&self, statement, "IF EXISTS", err));
    return change_existing(statement, &self, drop, err);
}
