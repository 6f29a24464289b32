/* What a session holds. It is for the session's own files; handlers use sql/statement.h. */
#ifndef BERGY_SQL_SESSION_STATE_H
#define BERGY_SQL_SESSION_STATE_H

#include "format/view.h"
#include "sql/statement.h"
#include "sql/transaction.h"

typedef struct bergy_temporary_view {
    const char *name;
    const bergy_view *view;
} bergy_temporary_view;

struct bergy_session {
    bergy_arena arena; /* Lasts as long as the session. */
    bergy_catalog *catalog;
    bergy_engine *engine;
    bergy_access *access;
    struct bergy_workload *workload; /* NULL outside a server. */
    const char *ref;
    const char *commit; /* NULL unless the session is pinned to one. */
    bergy_name default_namespace;
    BERGY_VECTOR(bergy_temporary_view) temporary_views;
    bool is_pruning_off;
    bool uses_trino_types;
    bool is_confined;
    bergy_transaction transaction;
    bool overwrites_dynamically;
    const char *wap_id; /* At most one of these two is not NULL. */
    const char *wap_branch;

    /* The statement that is running, or whose result is being read. */
    bergy_statement statement;
    bool is_own_txn;                             /* The statement's `txn` is not that of a BEGIN. */
    BERGY_VECTOR(struct bergy_query *) rendered; /* Its queries, to trace errors back to. */
    bool is_repeatable;                          /* It will run again if it is overtaken. */
    const char *written_branch; /* Where its `txn` is, if not at the session's ref. */
    struct bergy_side *sides;
    _Atomic double progress_done; /* Negative unless the statement works in steps. */
    _Atomic double progress_share;
};

/** Replace the temporary view of that name by a copy of `view`, or drop it if that is NULL. */
bergy_status bergy_session_set_temporary_view(bergy_session *session, const char *name,
                                              const bergy_view *view, bergy_error *err);

#endif
