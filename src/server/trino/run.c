#include "server/trino/run.h"

#include <ctype.h>

#include "server/trino/prepared.h"
#include "server/trino/transactions.h"
#include "sql/names.h"
#include "sql/transaction.h"
#include "sql/workload/workload.h"

#define SET_SESSION "X-Trino-Set-Session"
#define CLEAR_SESSION "X-Trino-Clear-Session"
#define CLEAR_TRANSACTION "X-Trino-Clear-Transaction-Id"

typedef struct run {
    bergy_trino_job *job;
    bergy_parser parser; /* At the start of the statement that the session runs. */
    bool only_describes;
    bergy_session *session;
} run;

static const char *const beginnings[] = {"BEGIN", "START", NULL};
static const char *const rollbacks[] = {"ROLLBACK", "ABORT", NULL};

static void tell(bergy_trino_job *job, const char *header, const char *value)
{
    BERGY_PUSH(job->arena, &job->changes, (bergy_http_field){header, value});
}

/* A NULL `value` unsets it. */
static void tell_property(bergy_trino_job *job, const char *name, const char *value)
{
    if (value)
        tell(job, SET_SESSION,
             bergy_text_format(job->arena, "%s=%s", name, bergy_trino_escape(job->arena, value)));
    else
        tell(job, CLEAR_SESSION, bergy_text_copy(job->arena, name));
}

static bergy_status send_values(bergy_trino_job *job, const bergy_values *values, bergy_error *err)
{
    bergy_rows *rows = bergy_rows_from_values(values);
    bergy_status status = bergy_trino_query_send(job->query, rows, err);
    bergy_rows_free(rows);
    return status;
}

/* Such as "INSERT" or "CREATE TABLE". Clients show it, and know by it that no rows come. */
static const char *update_type(const bergy_parser *statement)
{
    static const char *const have_object[] = {"CREATE", "DROP", "ALTER", "START", NULL};
    bergy_parser parser = *statement;
    parser.at = 0;
    bool has_object = bergy_parser_peek_any(&parser, have_object);
    char *type = bergy_text_copy(parser.arena, bergy_span_text((bergy_span){&parser, 0, 1}));
    parser.at = 1;
    bergy_parser_accept(&parser, "OR REPLACE");
    if (has_object && !bergy_parser_at_end(&parser))
        type = bergy_text_format(parser.arena, "%s %s", type,
                                 bergy_span_text((bergy_span){&parser, parser.at, parser.at + 1}));
    for (char *letter = type; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return type;
}

/* Clients expect one row of an update too. */
static bergy_status send_update(const run *self, bergy_error *err)
{
    bergy_trino_job *job = self->job;
    bool has_count = job->update_count >= 0;
    bergy_field column = {.name = has_count ? "rows" : "result",
                          .type = bergy_type_of(has_count ? BERGY_TYPE_LONG : BERGY_TYPE_BOOLEAN)};
    bergy_values *values = bergy_values_new(job->arena, &column, 1);
    bergy_values_add(values, (bergy_cell[]){bergy_cell_integer(has_count ? job->update_count : 1)});
    job->update_type = update_type(&self->parser);
    return send_values(job, values, err);
}

static bergy_status tell_schema(const run *self, bergy_error *err)
{
    bergy_trino_job *job = self->job;
    const char *schema = bergy_name_text(job->arena, bergy_session_namespace(self->session));
    for (const char *letter = schema; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "Trino's protocol takes only an ASCII name for the session's "
                              "schema; put \"%s\" before each table's name instead",
                              schema);
    tell(job, "X-Trino-Set-Catalog", bergy_catalog_name(job->service->catalog));
    tell(job, "X-Trino-Set-Schema", schema);
    return BERGY_OK;
}

static bool chooses_ref(const run *self)
{
    return bergy_parser_peek(&self->parser, "USE REFERENCE") && self->parser.count > 2 &&
           !bergy_parser_peek(&self->parser, "USE REFERENCE .");
}

static bool ends_transaction(const run *self)
{
    return bergy_sql_controls_transaction(&self->parser) &&
           !bergy_parser_peek_any(&self->parser, beginnings);
}

/* What would take a session out of a bad ref or setting must run without it. */
static bergy_status restore_session(const run *self, bergy_error *err)
{
    const bergy_trino_job *job = self->job;
    if (ends_transaction(self) || bergy_parser_peek(&self->parser, "RESET"))
        return BERGY_OK;
    if (job->client.ref && !job->client.transaction_id && !chooses_ref(self))
        BERGY_TRY(bergy_session_use_reference(self->session, job->client.ref, err));
    return bergy_trino_client_apply(self->session, job->arena, &job->client,
                                    bergy_catalog_name(job->service->catalog), err);
}

static bergy_status execute(const run *self, bergy_error *err)
{
    bergy_trino_job *job = self->job;
    bergy_script script = {.text = self->parser.text};
    bergy_result result;
    BERGY_TRY(restore_session(self, err));
    BERGY_TRY(bergy_trino_query_check(job->query, err));
    const char *old_ref = bergy_session_reference(job->arena, self->session);
    BERGY_TRY(bergy_session_execute(&result, self->session, &script, err));

    const char *ref = bergy_session_reference(job->arena, self->session);
    if (chooses_ref(self) || !bergy_text_equal(ref, old_ref))
        tell_property(job, BERGY_TRINO_REF, ref);
    else if (bergy_parser_peek(&self->parser, "USE"))
        BERGY_TRY(tell_schema(self, err));
    if (result.effect.setting)
        tell_property(job, result.effect.setting, result.effect.value);
    if (result.effect.has_row_count)
        job->update_count = result.effect.row_count;

    if (!result.rows)
        return send_update(self, err);
    if (!self->only_describes)
        return bergy_trino_query_send(job->query, result.rows, err);
    bergy_columns columns = bergy_rows_columns(result.rows);
    return send_values(job, bergy_trino_describe_output(job->arena, columns), err);
}

static void stop_query(void *query, const char *cause)
{
    bergy_trino_query_stop(query, cause);
}

static bergy_status check_query(void *query, bergy_error *err)
{
    return bergy_trino_query_check(query, err);
}

static bergy_status run_attached(const run *self, bergy_error *err)
{
    const bergy_trino_job *job = self->job;
    bergy_applicant applicant = {job->id,    &self->parser, self->session,
                                 stop_query, check_query,   job->query};
    bergy_ticket *ticket;
    bergy_status status = bergy_workload_enter(&ticket, job->service->workload, &applicant, err);
    if (status == BERGY_OK) {
        bergy_trino_query_attach(job->query, self->session);
        status = execute(self, err);
        bergy_trino_query_attach(job->query, NULL);
        bergy_session_finish(self->session);
    }
    int64_t row_count =
        job->update_type ? job->update_count : bergy_trino_query_row_count(job->query);
    return bergy_workload_leave(ticket, status, row_count, err);
}

static bergy_status open_session(bergy_session **out, const bergy_trino_job *job, bergy_error *err)
{
    *out = bergy_session_open(job->service->catalog);
    if (job->caller && bergy_session_set_caller(*out, job->caller, err) != BERGY_OK) {
        bergy_session_close(*out);
        return bergy_failure(err);
    }
    bergy_session_confine(*out);
    bergy_session_use_trino_types(*out);
    return BERGY_OK;
}

static bergy_status run_alone(run *self, bergy_error *err)
{
    bergy_trino_job *job = self->job;
    /* Otherwise a client that missed its BEGIN would take its committed writes for undone. */
    if (ends_transaction(self))
        return bergy_fail(err, BERGY_INVALID, "no transaction is open");
    if (bergy_parser_peek_any(&self->parser, beginnings) && !job->client.knows_transactions)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "a transaction needs a client that sends X-Trino-Transaction-Id");
    BERGY_TRY(open_session(&self->session, job, err));
    bergy_status status = run_attached(self, err);
    if (status == BERGY_OK && bergy_session_in_transaction(self->session)) {
        const char *id;
        status = bergy_trino_transaction_add(&id, job, self->session, err);
        if (status == BERGY_OK) {
            tell(job, "X-Trino-Started-Transaction-Id", id);
            return BERGY_OK;
        }
    }
    bergy_session_close(self->session);
    return status;
}

static bergy_status run_in_transaction(run *self, bergy_error *err)
{
    bergy_trino_job *job = self->job;
    bool ends_it = ends_transaction(self);
    bergy_status status = bergy_trino_transaction_take(&self->session, job, ends_it, err);
    if (status == BERGY_NOT_FOUND && ends_it)
        tell(job, CLEAR_TRANSACTION, "true");
    /* Clients roll back after any failure, and that may be of COMMIT. */
    if (status == BERGY_NOT_FOUND && bergy_parser_peek_any(&self->parser, rollbacks))
        return send_update(self, err);
    BERGY_TRY(status);
    status = run_attached(self, err);
    if (!bergy_session_in_transaction(self->session))
        tell(job, CLEAR_TRANSACTION, "true");
    bergy_trino_transaction_return(job);
    return status;
}

static bergy_status open_statement(run *self, const char *text, bergy_error *err)
{
    bergy_script script = {.text = text};
    if (!bergy_script_has_next(&script))
        return bergy_fail(err, BERGY_INVALID, "the statement is empty");
    BERGY_TRY(bergy_parser_open(&self->parser, self->job->arena, text, &script.offset, err));
    if (!bergy_script_has_next(&script))
        return BERGY_OK;
    bergy_error_set(err, BERGY_INVALID, "send one statement at a time");
    bergy_error_locate(err, text, bergy_token_next(text, script.offset).offset);
    return bergy_failure(err);
}

/* The protocol's own properties, which a session knows nothing of. NULL for any other statement. */
static const char *accept_property(bergy_parser *parser, const char *verb)
{
    static const char *const names[] = {BERGY_TRINO_REF, BERGY_TRINO_TIMEOUT};
    for (size_t i = 0; i < BERGY_COUNT(names); i++)
        if (bergy_parser_accept(parser,
                                bergy_text_format(parser->arena, "%s SESSION %s", verb, names[i])))
            return names[i];
    return NULL;
}

static bergy_status check_property(const bergy_trino_job *job, const char *name, const char *value,
                                   bergy_error *err)
{
    int64_t timeout_ms;
    bergy_session *session;
    if (bergy_text_equal(name, BERGY_TRINO_TIMEOUT))
        return value ? bergy_trino_timeout_parse(&timeout_ms, value, err) : BERGY_OK;
    if (job->client.transaction_id)
        return bergy_fail(err, BERGY_INVALID, "the ref cannot change inside a transaction");
    if (!value)
        return BERGY_OK;
    BERGY_TRY(open_session(&session, job, err));
    bergy_status status = bergy_session_use_reference(session, value, err);
    bergy_session_close(session);
    return status;
}

static bergy_status change_property(run *self, const char *name, bool sets, bergy_error *err)
{
    const char *value = NULL;
    if (sets) {
        BERGY_TRY(bergy_parser_expect(&self->parser, "=", err));
        BERGY_TRY(bergy_parser_literal(&value, &self->parser, err));
    }
    BERGY_TRY(bergy_parser_expect_end(&self->parser, err));
    BERGY_TRY(check_property(self->job, name, value, err));
    tell_property(self->job, name, value);
    return send_update(self, err);
}

static bergy_status run_statement(run *self, bergy_error *err)
{
    static const char *const forgotten[] = {"SET VARIABLE",
                                            "CREATE TEMP",
                                            "CREATE TEMPORARY",
                                            "CREATE OR REPLACE TEMP",
                                            "CREATE OR REPLACE TEMPORARY",
                                            NULL};
    bergy_parser *parser = &self->parser;
    bool sets = bergy_parser_peek(parser, "SET");
    const char *property = accept_property(parser, sets ? "SET" : "RESET");
    if (property)
        return change_property(self, property, sets, err);
    if (bergy_parser_peek_any(parser, forgotten))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "variables and temporary views are not supported over Trino's "
                                 "protocol, whose sessions cannot keep them");
    return self->job->client.transaction_id ? run_in_transaction(self, err) : run_alone(self, err);
}

/* With no name after them, these words describe a table. */
static bool accept_describe(bergy_parser *parser, const char *keywords)
{
    return parser->count == 3 && bergy_parser_accept(parser, keywords);
}

bergy_status bergy_trino_run(bergy_trino_job *job, bergy_error *err)
{
    run self = {.job = job};
    bergy_parser *parser = &self.parser;
    const char *text = NULL;
    BERGY_TRY(open_statement(&self, job->text, err));
    if (bergy_parser_accept(parser, "PREPARE")) {
        BERGY_TRY(bergy_trino_prepare(job, parser, err));
        return send_update(&self, err);
    }
    if (bergy_parser_accept(parser, "DEALLOCATE PREPARE")) {
        BERGY_TRY(bergy_trino_deallocate(job, parser, err));
        return send_update(&self, err);
    }
    if (accept_describe(parser, "DESCRIBE INPUT")) {
        bergy_values *values;
        BERGY_TRY(bergy_trino_describe_input(&values, job, parser, err));
        return send_values(job, values, err);
    }
    self.only_describes = accept_describe(parser, "DESCRIBE OUTPUT");
    if (self.only_describes)
        BERGY_TRY(bergy_trino_output_query(&text, job, parser, err));
    else if (bergy_parser_accept(parser, "EXECUTE"))
        BERGY_TRY(bergy_trino_bind(&text, job, parser, err));
    if (text)
        BERGY_TRY(open_statement(&self, text, err));
    return run_statement(&self, err);
}
