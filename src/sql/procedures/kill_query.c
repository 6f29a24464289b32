/* Stopping a query of this server. */
#include "sql/procedures/procedure.h"
#include "sql/session_state.h"
#include "sql/workload/workload.h"

static bergy_status kill_query(const bergy_invocation *call, bergy_error *err)
{
    const bergy_session *session = call->statement->session;
    return bergy_workload_kill(session->workload, bergy_session_access(session),
                               call->arguments[0].text, call->arguments[1].text, err);
}

const bergy_procedure bergy_procedure_kill_query = {
    .name = "kill_query",
    .run = kill_query,
    .parameters = {{"query_id", BERGY_PARAMETER_STRING, true},
                   {"message", BERGY_PARAMETER_STRING, false}},
    .needs = BERGY_MAY_SEE, /* Open to all: it has no tables, and others' queries are not found. */
};
