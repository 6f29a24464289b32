/* bergy check */
#include "catalog/check.h"

#include <inttypes.h>

#include "cli/lake.h"
#include "cli/output.h"
#include "cli/watch.h"
#include "sql/names.h"

typedef struct check {
    bergy_arena *arena;
    const char *table; /* Or NULL. */
    bergy_check_report report;
} check;

static bergy_rows *problem_rows(const check *self)
{
    const bergy_field columns[] = {
        {.name = "object", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "problem", .type = bergy_type_of(BERGY_TYPE_STRING)},
    };
    bergy_values *values = bergy_values_new(self->arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < self->report.problems.count; i++) {
        bergy_check_problem problem = self->report.problems.items[i];
        bergy_cell cells[] = {bergy_cell_text(problem.object), bergy_cell_text(problem.message)};
        bergy_values_add(values, cells);
    }
    return bergy_rows_from_values(values);
}

static bergy_status check_statement(bergy_statement *statement, void *context, bergy_error *err)
{
    check *self = context;
    const bergy_object *only = NULL;
    if (self->table) {
        bergy_name name;
        BERGY_TRY(bergy_name_parse(&name, statement->arena, self->table, err));
        BERGY_TRY(bergy_names_resolve(&only, statement, name, BERGY_OBJECT_RELATION, err));
    }
    BERGY_TRY(bergy_catalog_check(&self->report, self->arena, statement->txn, only, err));
    if (self->report.problems.count > 0)
        statement->rows = problem_rows(self);
    return BERGY_OK;
}

static bergy_status run_check(bergy_call *call, bergy_error *err)
{
    check self = {call->arena, call->operands.count > 0 ? call->operands.items[0] : NULL};
    bergy_session *session;
    bergy_result result;

    BERGY_TRY(bergy_call_session(&session, call, err));
    BERGY_TRY(bergy_session_run(&result, session, check_statement, &self, err));
    BERGY_TRY(bergy_output_result(NULL, call, result, err));

    const bergy_check_report *report = &self.report;
    bergy_output_status("checked: tables %" PRId64 ", views %" PRId64 ", files %" PRId64
                        ", catalog commits %" PRId64,
                        report->tables, report->views, report->files, report->commits);
    if (report->problems.count > 0)
        return bergy_fail(err, BERGY_CORRUPT, "problems found: %zu; the first: %s",
                          report->problems.count, report->problems.items[0].message);
    bergy_output_status("no problems found");
    return BERGY_OK;
}

const bergy_command bergy_command_check = {
    .name = "check",
    .operands = "[TABLE]",
    .summary = "verify the catalog, and that every file it reaches is there and sound",
    .max_operands = 1,
    .run = run_check,
};
