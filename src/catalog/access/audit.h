/* The audit log, which bergy_access_flush() adds to. */
#ifndef BERGY_CATALOG_ACCESS_AUDIT_H
#define BERGY_CATALOG_ACCESS_AUDIT_H

#include "catalog/catalog.h"

typedef struct bergy_audit_event {
    int64_t time_us;
    const char *user;
    const char *origin; /* These four may be NULL. */
    const char *action;
    const char *privilege;
    const char *object;
    bool is_allowed;
} bergy_audit_event;

typedef BERGY_VECTOR(bergy_audit_event) bergy_audit_events;

/** Oldest first. They live in `arena`. */
bergy_status bergy_audit_read(bergy_audit_events *out, bergy_catalog *catalog, bergy_arena *arena,
                              bergy_error *err);
/** Remove the events that were stored before that time, and count them. */
bergy_status bergy_audit_purge(int64_t *out, bergy_catalog *catalog, int64_t before_ms,
                               bergy_error *err);

#endif
