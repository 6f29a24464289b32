#include "sql/session.h"

#include "catalog/history.h"
#include "sql/dispatch.h"
#include "sql/names.h"
#include "sql/query.h"
#include "sql/refs/statements.h"
#include "sql/refs/switch.h"
#include "sql/session_state.h"

enum {
    /* A statement that runs again holds its tables' turn, so even a third run is rare. */
    RUNS_MAX = 5,
};

bergy_session *bergy_session_open(bergy_catalog *catalog)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_session *session = BERGY_NEW(&arena, bergy_session);
    session->arena = arena;
    session->catalog = catalog;
    session->ref = BERGY_MAIN_BRANCH;
    session->progress_done = -1;
    session->engine = bergy_engine_new(NULL);
    bergy_arena_init(&session->transaction.texts);
    bergy_session_use(session, BERGY_NAME(BERGY_DEFAULT_NAMESPACE));
    return session;
}

void bergy_session_close(bergy_session *session)
{
    if (!session)
        return;
    bergy_session_finish(session);
    bergy_transaction_close(&session->transaction);
    bergy_engine_free(session->engine);
    bergy_arena arena = session->arena;
    bergy_arena_release(&arena);
}

bergy_status bergy_session_set_caller(bergy_session *session, const bergy_caller *caller,
                                      bergy_error *err)
{
    assert(!session->access && !session->transaction.is_open);
    return bergy_access_open(&session->access, &session->arena, session->catalog, caller, err);
}

bergy_access *bergy_session_access(const bergy_session *session)
{
    return session->access;
}

void bergy_session_confine(bergy_session *session)
{
    session->is_confined = true;
}

bool bergy_session_is_confined(const bergy_session *session)
{
    return session->is_confined || !bergy_access_is_administrator(bergy_session_access(session));
}

bool bergy_script_has_next(const bergy_script *script)
{
    bergy_token token = bergy_token_next(script->text, script->offset);
    while (bergy_token_is(script->text, token, bergy_bytes_of(";")))
        token = bergy_token_next(script->text, token.offset + token.size);
    return token.kind != BERGY_TOKEN_END;
}

bool bergy_script_is_complete(const char *text)
{
    bool complete = true;
    for (bergy_token token = bergy_token_next(text, 0); token.kind != BERGY_TOKEN_END;
         token = bergy_token_next(text, token.offset + token.size))
        complete = bergy_token_is(text, token, bergy_bytes_of(";"));
    return complete;
}

/* On the heap, since a transaction may keep it, and much that is in it points back at it. */
static bergy_arena *new_arena(void)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_arena *kept = BERGY_NEW(&arena, bergy_arena);
    *kept = arena;
    return kept;
}

static void free_arena(void *kept)
{
    bergy_arena arena = *(bergy_arena *)kept;
    bergy_arena_release(&arena);
}

/* Its rows must be freed, and its transaction ended, unless that is a BEGIN's. */
static void clear_statement(bergy_session *session)
{
    bergy_statement *statement = &session->statement;
    bergy_transaction *transaction = &session->transaction;
    if (bergy_transaction_record(transaction, statement->message))
        bergy_arena_defer(bergy_txn_arena(transaction->txn), free_arena, statement->arena);
    else if (statement->arena)
        free_arena(statement->arena);
    *statement = (bergy_statement){0};
    session->rendered = (__typeof__(session->rendered)){0};
    session->is_repeatable = false;
    session->written_branch = NULL;
    session->sides = NULL;
    session->progress_done = -1;
}

static void free_rows(bergy_session *session)
{
    bergy_rows *rows = session->statement.rows;
    bool have_failed = rows && bergy_rows_have_failed(rows);
    bergy_rows_free(rows);
    session->statement.rows = NULL;
    if (have_failed)
        bergy_transaction_fail(&session->transaction);
}

void bergy_session_finish(bergy_session *session)
{
    free_rows(session);
    if (session->is_own_txn)
        bergy_txn_free(session->statement.txn);
    session->is_own_txn = false;
    clear_statement(session);
}

bool bergy_session_in_transaction(const bergy_session *session)
{
    return session->transaction.is_open;
}

static bergy_status open_statement(bergy_session *session, const char *text, size_t *offset,
                                   bergy_error *err)
{
    bergy_statement *statement = &session->statement;
    bergy_arena *arena = new_arena();
    *statement = (bergy_statement){
        .session = session,
        .catalog = session->catalog,
        .arena = arena,
        .parser = BERGY_NEW(arena, bergy_parser),
        .access = session->access,
        .needs = BERGY_MAY_ADMINISTER,
        .default_namespace = session->default_namespace,
    };
    BERGY_TRY(bergy_parser_open(statement->parser, arena, text, offset, err));
    return bergy_access_refresh(session->access, err);
}

/* A handler may wrap a query in SQL of its own, where the engine's positions mean nothing. */
static void trace_error(bergy_session *session, bergy_error *err)
{
    if (err->code != BERGY_INVALID && err->code != BERGY_NOT_FOUND)
        return;
    if (bergy_error_has_position(err))
        return;
    for (size_t i = 0; i < session->rendered.count; i++) {
        bergy_error cause;
        if (bergy_query_columns(NULL, session->rendered.items[i], &cause) != BERGY_OK) {
            *err = cause;
            return;
        }
    }
}

static bergy_status dispatch(bergy_statement *statement, void *context, bergy_error *err)
{
    (void)context;
    return bergy_dispatch(statement, err);
}

typedef struct job {
    bergy_statement_callback *callback;
    void *context;
    int runs_left;
    const char *text;
    size_t start; /* Of the statement, in the text. */
} job;

static bergy_status handle(bergy_session *session, const job *self, bergy_error *err)
{
    bergy_statement *statement = &session->statement;
    if (self->callback(statement, self->context, err) == BERGY_OK)
        return bergy_statement_check_cancelled(statement, err);
    trace_error(session, err);
    return bergy_failure(err);
}

static bergy_status start_again(bergy_session *session, const job *self, bergy_error *err)
{
    bergy_txn *txn = session->statement.txn;
    size_t offset = self->start;
    bool had_switched = session->written_branch != NULL;
    free_rows(session);
    clear_statement(session);
    bergy_status status = open_statement(session, self->text, &offset, err);
    session->statement.txn = txn;
    BERGY_TRY(status);
    BERGY_TRY(bergy_statement_check_cancelled(&session->statement, err));
    session->is_repeatable = self->runs_left > 1;
    bergy_txn_options options = bergy_switch_options(session);
    if (had_switched)
        options =
            (bergy_txn_options){bergy_txn_ref(txn), .is_repeatable = options.is_repeatable,
                                .is_confined = options.is_confined, .access = session->access};
    BERGY_TRY(bergy_txn_begin_again(&session->statement.txn, &options, err));
    /* That one holds the turn, so the statement must find it when it switches again. */
    if (had_switched)
        return bergy_switch_back(&session->statement, bergy_txn_ref(session->statement.txn), err);
    return BERGY_OK;
}

static bergy_status run_alone(bergy_session *session, job *self, bergy_error *err)
{
    bergy_statement *statement = &session->statement;
    session->is_repeatable = self->runs_left > 1;
    bergy_txn_options options = bergy_switch_options(session);
    session->is_own_txn = true;
    BERGY_TRY(bergy_txn_begin(&statement->txn, session->catalog, &options, err));
    for (;;) {
        BERGY_TRY(handle(session, self, err));
        /* Not its text: that may hold values which the catalog's readers must not see. */
        bergy_status status = bergy_txn_commit(statement->txn, statement->message, err);
        if (!bergy_txn_was_overtaken(statement->txn) || --self->runs_left == 0)
            return status;
        BERGY_TRY(start_again(session, self, err));
    }
}

static bergy_status run_opened(bergy_session *session, job *self, bergy_error *err)
{
    bergy_statement *statement = &session->statement;
    /* These are in no transaction themselves, and are past cancelling once they are done. */
    if (bergy_sql_controls_transaction(statement->parser) ||
        bergy_sql_controls_refs(statement->parser))
        return bergy_dispatch(statement, err);
    if (!session->transaction.is_open)
        return run_alone(session, self, err);
    BERGY_TRY(bergy_transaction_join(&statement->txn, &session->transaction, err));
    return handle(session, self, err);
}

static bergy_status run(bergy_result *out, bergy_session *session, bergy_script *script, job self,
                        bergy_error *err)
{
    const bergy_statement *statement = &session->statement;
    *out = (bergy_result){0};
    bergy_session_finish(session);
    bergy_engine_resume(session->engine);
    self.text = bergy_transaction_text(&session->transaction, script);
    self.start = script->offset;
    bergy_status status = open_statement(session, self.text, &script->offset, err);
    if (status == BERGY_OK)
        status = run_opened(session, &self, err);
    /* No row leaves before its reading is on record. A failure is reported as it was. */
    bergy_error ignored;
    if (status == BERGY_OK)
        status = bergy_access_flush(session->access, err);
    else
        (void)bergy_access_flush(session->access, &ignored);
    if (status == BERGY_OK) {
        *out = (bergy_result){statement->rows, statement->message, statement->effect};
        return BERGY_OK;
    }
    if (statement->parser->count > 0 && status != BERGY_CANCELLED)
        bergy_error_locate(err, self.text, statement->parser->tokens[0].offset);
    /* The transaction ends first, since what the statement half staged may point into its arena. */
    free_rows(session);
    bergy_transaction_fail(&session->transaction);
    bergy_session_finish(session);
    return status;
}

bergy_status bergy_session_execute(bergy_result *out, bergy_session *session, bergy_script *script,
                                   bergy_error *err)
{
    return run(out, session, script, (job){dispatch, NULL, RUNS_MAX}, err);
}

bergy_status bergy_session_run(bergy_result *out, bergy_session *session,
                               bergy_statement_callback *callback, void *context, bergy_error *err)
{
    return run(out, session, &(bergy_script){.text = ""}, (job){callback, context, 1}, err);
}

void bergy_session_cancel(bergy_session *session)
{
    bergy_engine_interrupt(session->engine);
}

bool bergy_session_is_cancelled(const bergy_session *session)
{
    return bergy_engine_is_interrupted(session->engine);
}

double bergy_session_progress(bergy_session *session)
{
    double query = bergy_engine_progress(session->engine);
    double done = session->progress_done;
    if (done < 0)
        return query;
    done += query > 0 ? query * session->progress_share : 0;
    return done < 1 ? done : 1;
}

const char *bergy_session_reference(bergy_arena *arena, const bergy_session *session)
{
    if (!session->commit)
        return bergy_text_copy(arena, session->ref);
    /* A commit that was named alone counts as main's, but need not be on it. */
    if (bergy_text_equal(session->ref, BERGY_MAIN_BRANCH))
        return bergy_text_copy(arena, session->commit);
    return bergy_text_format(arena, "%s#%s", session->ref, session->commit);
}

void bergy_session_use_trino_types(bergy_session *session)
{
    session->uses_trino_types = true;
}

bergy_name bergy_session_namespace(const bergy_session *session)
{
    return session->default_namespace;
}

void bergy_session_use(bergy_session *session, bergy_name name)
{
    session->default_namespace = bergy_name_copy(&session->arena, name);
}
