/*
 * A server's queries: admitting each to its class, timing it, and remembering the last ones.
 * Thread-safe. Classes share nothing, so a full one never delays another.
 */
#ifndef BERGY_SQL_WORKLOAD_WORKLOAD_H
#define BERGY_SQL_WORKLOAD_WORKLOAD_H

#include "sql/parser.h"
#include "sql/session.h"

#define BERGY_WORKLOAD_HISTORY_MAX 1000
#define BERGY_WORKLOAD_TEXT_SIZE_MAX 4096

typedef struct bergy_workload bergy_workload;
typedef struct bergy_ticket bergy_ticket;

/** `settings` is "workloads" of bergy.json, or NULL. Release `arena` once no ticket is left. */
bergy_status bergy_workload_open(bergy_workload **out, bergy_arena *arena,
                                 const bergy_json *settings, bergy_error *err);

/** A statement that asks to run. `session` and `context` must last until it leaves. */
typedef struct bergy_applicant {
    const char *id;
    const bergy_parser *statement; /* At its first token. */
    bergy_session *session;
    /* Other threads call `stop`, which must cancel the session until the statement is over, and
     * must not call the workload. `check` fails once the statement was stopped, by anyone. */
    void (*stop)(void *context, const char *cause);
    bergy_status (*check)(void *context, bergy_error *err);
    void *context;
} bergy_applicant;

/**
 * Wait for the statement's turn, and give its session the limits of its class. BERGY_LIMIT if the
 * queue is full. Call bergy_workload_leave() after a failure too.
 *
 * The calling thread keeps the priority of the class for good, so it must end with the statement.
 */
bergy_status bergy_workload_enter(bergy_ticket **out, bergy_workload *workload,
                                  const bergy_applicant *applicant, bergy_error *err);

/**
 * Record the outcome, and give up the turn. `err` is that of a failed `status`. Returns `status`,
 * except that a cancellation for the time limit becomes BERGY_LIMIT.
 */
bergy_status bergy_workload_leave(bergy_ticket *ticket, bergy_status status, int64_t row_count,
                                  bergy_error *err);

typedef struct bergy_class_load {
    const char *class_name;
    size_t running;
    size_t queued;
} bergy_class_load;

typedef BERGY_VECTOR(bergy_class_load) bergy_class_loads;

/** Of every class, at one moment. */
bergy_class_loads bergy_workload_loads(bergy_arena *arena, bergy_workload *workload);

typedef struct bergy_query_record {
    const char *id;
    const char *user; /* NULL for the nameless administrator. */
    const char *class_name;
    const char *state;
    const char *text;
    const char *error;
    int64_t created_us; /* Since the epoch, and 0 until it happens. */
    int64_t started_us;
    int64_t finished_us;
    int64_t row_count; /* These two are negative if unknown. */
    double progress;
} bergy_query_record;

typedef BERGY_VECTOR(bergy_query_record) bergy_query_records;

/* An administrator sees and kills every query, and others their own. `workload` may be NULL. */
bergy_query_records bergy_workload_list(bergy_arena *arena, bergy_workload *workload,
                                        const bergy_access *access);
/** `reason` may be NULL. BERGY_NOT_FOUND unless the query is queued or running. */
bergy_status bergy_workload_kill(bergy_workload *workload, const bergy_access *access,
                                 const char *id, const char *reason, bergy_error *err);

#endif
