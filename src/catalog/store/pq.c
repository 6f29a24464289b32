#include "catalog/store/pq.h"

#include <inttypes.h>
#include <libpq-fe.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/byte_order.h"
#include "base/map.h"

/* The fixed ids of built-in types. */
enum {
    TYPE_BYTEA = 17,
    TYPE_INT8 = 20,
    TYPE_TEXT = 25,
};

/*
 * A commit must be on disk when it is reported, whatever the server's default. A writer that
 * hangs or is cut off loses the write lock before those who wait for it give up.
 */
static const char SESSION_SETTINGS[] =
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off';"
    "SET idle_in_transaction_session_timeout = '60s'; SET lock_timeout = '90s';"
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;"
    "SET client_encoding = 'UTF8'";

/* What a `bergy_db_connection` of this driver points to. */
typedef struct session {
    bergy_arena arena;
    const char *label;
    PGconn *pq;
    bergy_map statements; /* Their names, by their text. */
    bool is_ended;        /* The server has said that it will close the connection. */
} session;

static const char *option(const PQconninfoOption *options, const char *keyword)
{
    for (; options->keyword; options++)
        if (options->val && bergy_text_equal(options->keyword, keyword))
            return options->val;
    return "";
}

/* libpq's own complaints quote the URL, password and all. */
bergy_status bergy_pq_label(const char **out, bergy_arena *arena, const char *url, bergy_error *err)
{
    BERGY_TRY(bergy_library_load(&bergy_library_pq, err));
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    if (!options)
        return bergy_fail(err, BERGY_INVALID,
                          "the PostgreSQL URL is malformed, or has an unknown parameter");
    const char *port = option(options, "port");
    *out = bergy_text_format(arena, "postgresql://%s%s%s/%s", option(options, "host"),
                             *port ? ":" : "", port, option(options, "dbname"));
    PQconninfoFree(options);
    if (strchr(*out, '@'))
        return bergy_fail(err, BERGY_INVALID,
                          "the PostgreSQL URL is malformed: in a user or password, write \"@\" as "
                          "%%40 and \"/\" as %%2F");
    return BERGY_OK;
}

/* `result` may be NULL. */
static bergy_status fail_pq(session *self, const PGresult *result, bergy_error *err)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!message)
        message = PQerrorMessage(self->pq);
    int size = (int)strcspn(message, "\n");
    self->is_ended =
        bergy_text_equal(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "FATAL");
    /* A missing table or column, or data that the server found damaged. */
    if (bergy_text_equal(state, "42P01") || bergy_text_equal(state, "42703") ||
        bergy_text_equal(state, "XX001") || bergy_text_equal(state, "XX002"))
        return bergy_fail(err, BERGY_CORRUPT, "\"%s\" is damaged or is not a Bergy catalog: %.*s",
                          self->label, size, message);
    return bergy_fail(err, BERGY_IO, "cannot use the catalog \"%s\": %.*s", self->label, size,
                      message);
}

/* Takes a result that has no rows of use. */
static bergy_status finish(session *self, PGresult *result, bergy_error *err)
{
    ExecStatusType outcome = PQresultStatus(result);
    bool is_done = outcome == PGRES_COMMAND_OK || outcome == PGRES_TUPLES_OK;
    bergy_status status = is_done ? BERGY_OK : fail_pq(self, result, err);
    PQclear(result);
    return status;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static bergy_status start(session *self, const char *url, bergy_error *err)
{
    /* What the URL sets overrides what stands before it. */
    const char *const keywords[] = {
        "fallback_application_name", "connect_timeout",  "keepalives_idle", "keepalives_interval",
        "keepalives_count",          "tcp_user_timeout", "dbname",          NULL};
    const char *const values[] = {"bergy", "10", "30", "10", "3", "60000", url, NULL};
    self->pq = PQconnectdbParams(keywords, values, 1);
    if (PQstatus(self->pq) != CONNECTION_OK)
        return fail_pq(self, NULL, err);
    PQsetNoticeProcessor(self->pq, ignore_notice, NULL);
    const char *encoding = PQparameterStatus(self->pq, "server_encoding");
    if (!bergy_text_equal(encoding, "UTF8") && !bergy_text_equal(encoding, "SQL_ASCII"))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "the database \"%s\" has the encoding %s, but a catalog needs UTF8",
                          self->label, encoding ? encoding : "unknown");
    return finish(self, PQexec(self->pq, SESSION_SETTINGS), err);
}

bergy_status bergy_pq_connect(bergy_db_connection **out, const char *url, const char *label,
                              bergy_error *err)
{
    *out = NULL;
    BERGY_TRY(bergy_library_load(&bergy_library_pq, err));
    session *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    bergy_arena_init(&self->arena);
    self->label = label;
    self->statements.arena = &self->arena;
    *out = (bergy_db_connection *)self;
    bergy_status status = start(self, url, err);
    if (status != BERGY_OK) {
        bergy_pq_disconnect(*out);
        *out = NULL;
    }
    return status;
}

void bergy_pq_disconnect(bergy_db_connection *connection)
{
    session *self = (session *)connection;
    PQfinish(self->pq);
    bergy_arena_release(&self->arena);
    free(self);
}

bool bergy_pq_is_lost(const bergy_db_connection *connection)
{
    const session *self = (const session *)connection;
    return self->is_ended || PQstatus(self->pq) != CONNECTION_OK;
}

static bergy_status prepare(const char **name, session *self, const char *sql, bergy_error *err)
{
    *name = bergy_map_get(&self->statements, bergy_bytes_of(sql));
    if (*name)
        return BERGY_OK;
    *name = bergy_text_format(&self->arena, "bergy_%zu", self->statements.entries.count);
    BERGY_TRY(finish(self, PQprepare(self->pq, *name, sql, 0, NULL), err));
    bergy_map_put(&self->statements, bergy_bytes_of(sql), *name);
    return BERGY_OK;
}

/* Text goes in binary form too, so that a zero byte is refused and does not cut it short. */
static bergy_status send_query(session *self, bergy_arena *scratch, bergy_db_query query,
                               bergy_error *err)
{
    const char *name;
    size_t count = query.parameter_count;
    const char **values = BERGY_NEW_ARRAY(scratch, const char *, count);
    int *sizes = BERGY_NEW_ARRAY(scratch, int, count);
    int *is_binary = BERGY_NEW_ARRAY(scratch, int, count);
    for (size_t i = 0; i < count; i++) {
        bergy_db_value value = query.parameters[i];
        if (value.bytes.size > INT_MAX)
            return bergy_fail(err, BERGY_IO, "a value is too large for PostgreSQL");
        is_binary[i] = value.kind != BERGY_DB_INTEGER;
        sizes[i] = (int)value.bytes.size;
        values[i] = is_binary[i] ? bergy_db_as_text(value)
                                 : bergy_text_format(scratch, "%" PRId64, value.integer);
    }
    BERGY_TRY(prepare(&name, self, query.sql, err));
    if (!PQsendQueryPrepared(self->pq, name, (int)count, values, sizes, is_binary, 1) ||
        !PQsetSingleRowMode(self->pq))
        return fail_pq(self, NULL, err);
    return BERGY_OK;
}

static bergy_status read_row(bergy_db_value *row, const session *self, const PGresult *result,
                             bergy_error *err)
{
    for (int i = 0; i < PQnfields(result); i++) {
        bergy_bytes bytes = {(const uint8_t *)PQgetvalue(result, 0, i),
                             (size_t)PQgetlength(result, 0, i)};
        Oid type = PQftype(result, i);
        if (PQgetisnull(result, 0, i))
            row[i] = (bergy_db_value){.kind = BERGY_DB_NULL};
        else if (type == TYPE_INT8 && bytes.size == sizeof(int64_t))
            row[i] = bergy_db_integer((int64_t)bergy_load_big(bytes.data, bytes.size));
        else if (type == TYPE_TEXT)
            row[i] = (bergy_db_value){.kind = BERGY_DB_TEXT, .bytes = bytes};
        else if (type == TYPE_BYTEA)
            row[i] = bergy_db_bytes(bytes);
        else
            return bergy_fail(err, BERGY_CORRUPT,
                              "column \"%s\" of the catalog \"%s\" is not bigint, text or bytea",
                              PQfname(result, i), self->label);
    }
    return BERGY_OK;
}

static bergy_status receive_rows(session *self, bergy_arena *scratch, bergy_db_visitor visit,
                                 void *context, bergy_error *err)
{
    bergy_db_value *row = NULL;
    for (PGresult *result; (result = PQgetResult(self->pq));) {
        if (PQresultStatus(result) != PGRES_SINGLE_TUPLE) {
            BERGY_TRY(finish(self, result, err));
            continue;
        }
        size_t count = (size_t)PQnfields(result);
        if (!row)
            row = BERGY_NEW_ARRAY(scratch, bergy_db_value, count);
        bergy_status status = read_row(row, self, result, err);
        if (status == BERGY_OK)
            status = visit(row, count, context, err);
        PQclear(result);
        BERGY_TRY(status);
    }
    return BERGY_OK;
}

bergy_status bergy_pq_run(bergy_db_connection *connection, bergy_db_query query,
                          bergy_db_visitor visit, void *context, bergy_error *err)
{
    session *self = (session *)connection;
    /* There, COMMIT would roll back and report success. */
    if (PQtransactionStatus(self->pq) == PQTRANS_INERROR)
        return bergy_fail(err, BERGY_IO, "a transaction on the catalog \"%s\" has failed",
                          self->label);
    if (strchr(query.sql, ';'))
        return finish(self, PQexec(self->pq, query.sql), err);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = send_query(self, &scratch, query, err);
    if (status == BERGY_OK)
        status = receive_rows(self, &scratch, visit, context, err);
    bergy_arena_release(&scratch);
    return status;
}
