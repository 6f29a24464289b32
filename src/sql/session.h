/* One user's run of statements on a catalog. Only cancel and progress are thread-safe. */
#ifndef BERGY_SQL_SESSION_H
#define BERGY_SQL_SESSION_H

#include "base/text.h"
#include "catalog/access/access.h"
#include "engine/rows.h"

typedef struct bergy_session bergy_session;
typedef struct bergy_statement bergy_statement;

/** `catalog` must outlive the session. The engine starts with the first statement to need it. */
bergy_session *bergy_session_open(bergy_catalog *catalog);
/** An open transaction is rolled back. */
void bergy_session_close(bergy_session *session);

/** Run the statements that follow with the rights of `caller`. Call it once, before the first. */
bergy_status bergy_session_set_caller(bergy_session *session, const bergy_caller *caller,
                                      bergy_error *err);
/** The caller's, even inside a view. NULL if none was set. */
bergy_access *bergy_session_access(const bergy_session *session);

/** Keep the session to the catalog's tables, off the machine's files, even for an administrator. */
void bergy_session_confine(bergy_session *session);
/** Whether that was asked for, or the caller is no administrator. */
bool bergy_session_is_confined(const bergy_session *session);

/** As USE REFERENCE, outside a transaction. `text` is as bergy_revision_find() takes it. */
bergy_status bergy_session_use_reference(bergy_session *session, const char *text,
                                         bergy_error *err);

/** The session's ref and commit, as that takes them. */
const char *bergy_session_reference(bergy_arena *arena, const bergy_session *session);

/** Have information_schema spell types as Trino does. */
void bergy_session_use_trino_types(bergy_session *session);

/** Statements separated by semicolons. Start one as `{.text = text}`. */
typedef struct bergy_script {
    const char *text;
    size_t offset;
    int64_t id; /* Set by a session that keeps a copy of the text. */
} bergy_script;

/** Whether a statement is left. */
bool bergy_script_has_next(const bergy_script *script);
/** Whether `text` ends in a semicolon outside quotes and comments, or holds no token at all. */
bool bergy_script_is_complete(const char *text);

/** What a statement did, for a client that keeps count of rows, or keeps the settings itself. */
typedef struct bergy_statement_effect {
    bool has_row_count;
    int64_t row_count;   /* Inserted, updated and deleted. */
    const char *setting; /* That SET or RESET changed, or NULL. */
    const char *value;   /* NULL for its default. */
} bergy_statement_effect;

/** The session owns it. It lasts until the next statement or bergy_session_finish(). */
typedef struct bergy_result {
    bergy_rows *rows;    /* NULL if the statement gives none. */
    const char *message; /* Such as "3 rows inserted", or NULL. */
    bergy_statement_effect effect;
} bergy_result;

/**
 * Run the script's next statement, and commit it unless a transaction is open. If another commit
 * overtakes it, it runs again. The script moves past it, even on failure. The script's text must
 * outlive the result. An error names its line and column in that text.
 */
bergy_status bergy_session_execute(bergy_result *out, bergy_session *session, bergy_script *script,
                                   bergy_error *err);

/** Run C code as a statement with no tokens. It runs only once, as it may consume its input. */
typedef bergy_status bergy_statement_callback(bergy_statement *statement, void *context,
                                              bergy_error *err);
bergy_status bergy_session_run(bergy_result *out, bergy_session *session,
                               bergy_statement_callback *callback, void *context, bergy_error *err);

/** Free the last result. */
void bergy_session_finish(bergy_session *session);

/** Whether a BEGIN still awaits its COMMIT or ROLLBACK. */
bool bergy_session_in_transaction(const bergy_session *session);

/** Make the running statement, or the reading of its rows, fail with BERGY_CANCELLED. */
void bergy_session_cancel(bergy_session *session);
bool bergy_session_is_cancelled(const bergy_session *session);
/** The part of the running query that is done, from 0 to 1; negative if unknown. */
double bergy_session_progress(bergy_session *session);

/** Append the keywords, namespaces, tables and views that a shell may offer. It cannot fail. */
void bergy_session_completions(bergy_strings *out, bergy_arena *arena, bergy_session *session);

#endif
