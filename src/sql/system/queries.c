/* system.queries */
#include "sql/session_state.h"
#include "sql/system/table.h"
#include "sql/workload/workload.h"

static bergy_cell time_cell(int64_t time_us)
{
    return time_us > 0 ? bergy_cell_integer(time_us) : bergy_cell_null();
}

static bergy_status read_queries(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    const bergy_session *session = statement->session;
    bergy_query_records records =
        bergy_workload_list(out->arena, session->workload, bergy_session_access(session));
    (void)err;
    for (size_t i = 0; i < records.count; i++) {
        const bergy_query_record *query = &records.items[i];
        bergy_cell row[] = {
            bergy_cell_text(query->id),
            bergy_cell_text(query->user),
            bergy_cell_text(query->class_name),
            bergy_cell_text(query->state),
            bergy_cell_text(query->text),
            time_cell(query->created_us),
            time_cell(query->started_us),
            time_cell(query->finished_us),
            bergy_cell_optional(query->progress < 0 ? -1 : (int64_t)(100 * query->progress)),
            bergy_cell_optional(query->row_count),
            bergy_cell_text(query->error),
        };
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_queries = {
    "queries",
    read_queries,
    {
        {"query_id", BERGY_TYPE_STRING},
        {"user_name", BERGY_TYPE_STRING},
        {"class", BERGY_TYPE_STRING},
        {"state", BERGY_TYPE_STRING},
        {"query", BERGY_TYPE_STRING},
        {"created_at", BERGY_TYPE_TIMESTAMPTZ},
        {"started_at", BERGY_TYPE_TIMESTAMPTZ},
        {"finished_at", BERGY_TYPE_TIMESTAMPTZ},
        {"percent_done", BERGY_TYPE_INT},
        {"row_count", BERGY_TYPE_LONG},
        {"error", BERGY_TYPE_STRING},
    },
    .is_open = true,
};
