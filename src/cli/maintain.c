/* bergy maintain */
#include "sql/schedule/maintain.h"

#include <inttypes.h>

#include "cli/lake.h"
#include "cli/output.h"
#include "cli/watch.h"
#include "sql/catalog/listing.h"

static bool should_stop(void *context)
{
    (void)context;
    return bergy_watch_was_interrupted();
}

static void note_step(const bergy_maintenance_step *step, void *context)
{
    bergy_values *steps = context;
    bergy_arena *arena = steps->arena;
    const char *outcome = step->error ? bergy_text_format(arena, "failed: %s", step->error)
                                      : bergy_text_copy(arena, step->outcome);
    BERGY_LISTING_ADD(steps, bergy_text_copy(arena, step->table), step->procedure,
                      bergy_text_copy(arena, step->reason), outcome);
}

static bergy_status print_steps(bergy_call *call, const bergy_values *steps, bergy_error *err)
{
    bergy_watch_hide();
    if (steps->rows.count == 0)
        return BERGY_OK;
    bergy_result result = {bergy_rows_from_values(steps)};
    bergy_status status = bergy_output_result(NULL, call, result, err);
    bergy_rows_free(result.rows);
    return status;
}

static bergy_status run_maintain(bergy_call *call, bergy_error *err)
{
    const bergy_field columns[] = {
        {.name = "table", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "step", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "reason", .type = bergy_type_of(BERGY_TYPE_STRING)},
        {.name = "outcome", .type = bergy_type_of(BERGY_TYPE_STRING)},
    };
    bergy_values *steps = bergy_values_new(call->arena, columns, BERGY_COUNT(columns));
    bergy_maintenance request = {
        .table = call->operands.count > 0 ? call->operands.items[0] : NULL,
        .is_dry_run = bergy_call_has(call, "dry-run"),
        .should_stop = should_stop,
        .visit = note_step,
        .context = steps,
    };
    bergy_maintenance_totals totals;
    bergy_session *session;

    BERGY_TRY(bergy_call_session(&session, call, err));
    bergy_error stopped;
    bergy_status status = bergy_maintain(&totals, session, &request, &stopped);
    BERGY_TRY(print_steps(call, steps, err));
    if (status != BERGY_OK)
        return bergy_fail(err, status, "%s", stopped.message);
    bergy_output_status("tables checked: %" PRId64 "; %s: %" PRId64, totals.tables_checked,
                        request.is_dry_run ? "in need of work" : "maintained",
                        totals.tables_maintained);
    if (totals.tables_failed > 0)
        return bergy_fail(err, BERGY_IO, "tables that failed: %" PRId64, totals.tables_failed);
    return BERGY_OK;
}

static const bergy_option OPTIONS[] = {
    {"dry-run", NULL, "say what is needed, and change nothing"},
    {NULL},
};

const bergy_command bergy_command_maintain = {
    .name = "maintain",
    .operands = "[TABLE]",
    .summary = "compact and clean up the tables that need it, and say why",
    .max_operands = 1,
    .options = OPTIONS,
    .run = run_maintain,
};
