/*
 * What a statement's handler works with. sql/dispatch.c chooses the handler by leading keywords.
 *
 * A handler parses its tokens, reads through `txn` and stages its changes there. If it succeeds,
 * the session commits them, at once or at COMMIT; if not, it drops them. What it stages may point
 * into the statement's arena and tokens, but not at the statement or its session. A handler calls
 * bergy_parser_expect_end() before doing any work. An error without a position gets that of the
 * statement.
 */
#ifndef BERGY_SQL_STATEMENT_H
#define BERGY_SQL_STATEMENT_H

#include "catalog/access/access.h"
#include "engine/engine.h"
#include "sql/parser.h"
#include "sql/session.h"

struct bergy_statement {
    bergy_session *session;
    bergy_catalog *catalog;
    bergy_txn *txn;
    bergy_arena *arena;   /* Lasts until the result has been read. */
    bergy_parser *parser; /* At the statement's first token: the keywords are not yet taken. */
    const char *message;  /* A handler may set these two. The session closes the rows. */
    bergy_rows *rows;
    bergy_statement_effect effect;
    bergy_access *access; /* Whose rights apply: the caller's or, in a view, its owner's. */
    unsigned needs;       /* On what it names. See sql/access/rule.h. */

    /* How names resolve: as the session says, or, in a view's query, as the view does. */
    bergy_name default_namespace;
    bool hides_temporary_views;
    bool has_own_ref; /* `txn` was chosen for a name, and the views under it read there too. */
    const struct bergy_view_chain *enclosing_views;
};

typedef bergy_status bergy_handler(bergy_statement *statement, bergy_error *err);

/** Set the status line, such as "3 rows inserted". */
void bergy_statement_report(bergy_statement *statement, const char *format, ...) BERGY_PRINTF(2, 3);

/**
 * For work in several steps. `done` is the part that is over, and `share` the part that the
 * engine's next query stands for, both from 0 to 1.
 */
void bergy_statement_set_progress(bergy_statement *statement, double done, double share);

/** Say how many rows it changed. A negative count is unknown. */
void bergy_statement_count_rows(bergy_statement *statement, int64_t count);

/** Make `values`, which live in the statement's arena, its result. */
void bergy_statement_return(bergy_statement *statement, const bergy_values *values);

/** The session's engine, which starts on first use. */
bergy_status bergy_statement_engine(bergy_engine **out, bergy_statement *statement,
                                    bergy_error *err);

/** BERGY_CANCELLED if the user has asked to stop. Long loops outside the engine call it. */
bergy_status bergy_statement_check_cancelled(const bergy_statement *statement, bergy_error *err);

#endif
