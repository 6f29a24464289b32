#include "catalog/access/audit.h"
#include "sql/procedures/procedure.h"

static bergy_status purge(const bergy_invocation *call, bergy_error *err)
{
    bergy_statement *statement = call->statement;
    int64_t count;
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID, "purge_audit_log cannot run inside a transaction");
    BERGY_TRY(bergy_audit_purge(&count, statement->catalog, call->arguments[0].integer, err));
    /* The purge may have taken its own entry along. */
    bergy_access_note(statement->access, "system.audit_log", true);
    bergy_invocation_add_row(call)[0] = bergy_cell_integer(count);
    return BERGY_OK;
}

const bergy_procedure bergy_procedure_purge_audit_log = {
    .name = "purge_audit_log",
    .run = purge,
    .needs = BERGY_MAY_ADMINISTER,
    .parameters = {{"older_than", BERGY_PARAMETER_TIMESTAMP, true}},
    .columns = {{"deleted_events_count", BERGY_TYPE_LONG}},
};
