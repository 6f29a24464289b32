/* system.audit_log */
#include "catalog/access/audit.h"
#include "sql/system/table.h"

static bergy_status read_events(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_audit_events events;
    BERGY_TRY(bergy_audit_read(&events, statement->catalog, out->arena, err));
    for (size_t i = 0; i < events.count; i++) {
        const bergy_audit_event *event = &events.items[i];
        bergy_cell row[] = {
            bergy_cell_integer(event->time_us),
            bergy_cell_text(event->user),
            bergy_cell_text(event->origin),
            bergy_cell_text(event->action),
            bergy_cell_text(event->privilege),
            bergy_cell_text(event->object),
            bergy_cell_text(event->is_allowed ? "allowed" : "denied"),
        };
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

const bergy_system_table bergy_system_audit_log = {
    "audit_log",
    read_events,
    {
        {"event_time", BERGY_TYPE_TIMESTAMPTZ},
        {"user_name", BERGY_TYPE_STRING},
        {"origin", BERGY_TYPE_STRING},
        {"action", BERGY_TYPE_STRING},
        {"privilege", BERGY_TYPE_STRING},
        {"object", BERGY_TYPE_STRING},
        {"outcome", BERGY_TYPE_STRING},
    },
};
