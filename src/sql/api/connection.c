#include "bergy/sql.h"
#include "catalog/api/table.h"
#include "engine/arrow/import.h"
#include "sql/api/stream.h"
#include "sql/names.h"
#include "sql/parameters.h"
#include "sql/session_state.h"
#include "sql/write.h"

/** What is behind a statement's stream. */
typedef struct result {
    bergy_handle handle;
    bergy_connection *connection;
    bergy_arrow_export *export; /* NULL if the statement gives no rows. */
} result;

struct bergy_connection {
    bergy_handle handle;
    bergy_session *session;
    bergy_arrow_importer *importer;
    /*
     * The result that the session holds, or NULL. Another thread may read or release its stream,
     * as a garbage collector does, so a result uses the session only with the lock held.
     */
    pthread_mutex_t lock;
    const result *open_result;
};

static void close_connection(void *resource)
{
    bergy_connection *connection = resource;
    bergy_session_close(connection->session);
    pthread_mutex_destroy(&connection->lock);
}

static bergy_status set_up(bergy_session *session, const char *user, const char *ref,
                           bergy_error *err)
{
    if (user)
        BERGY_TRY(
            bergy_session_set_caller(session, &(bergy_caller){user, .origin = "library"}, err));
    /* Every catalog has a main branch, even one that is reached over REST. */
    if (!ref || bergy_text_equal(ref, BERGY_MAIN_BRANCH))
        return BERGY_OK;
    return bergy_session_use_reference(session, ref, err);
}

bergy_status bergy_connection_open(bergy_connection **out, bergy_lake *lake,
                                   const char *const *options, bergy_error *err)
{
    static const char *const keys[] = {"user", "ref"};
    const char *values[BERGY_COUNT(keys)];
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(lake);
    BERGY_TRY(bergy_options_read(values, keys, BERGY_COUNT(keys), options, err));
    bergy_connection *connection = bergy_handle_new(sizeof *connection);
    bergy_arena *arena = &connection->handle.arena;
    bergy_handle_keep(arena, lake);
    connection->session = bergy_session_open(lake->catalog);
    connection->importer = bergy_arrow_importer_new(arena, connection->session->engine);
    pthread_mutex_init(&connection->lock, NULL);
    bergy_arena_defer(arena, close_connection, connection);
    bergy_status status = set_up(connection->session, values[0], values[1], err);
    if (status == BERGY_OK)
        *out = connection;
    else
        bergy_handle_release(connection);
    return status;
}

void bergy_connection_free(bergy_connection *connection)
{
    bergy_handle_release(connection);
}

void bergy_connection_cancel(bergy_connection *connection)
{
    bergy_session_cancel(connection->session);
}

static void set_open_result(bergy_connection *connection, const result *open)
{
    pthread_mutex_lock(&connection->lock);
    connection->open_result = open;
    pthread_mutex_unlock(&connection->lock);
}

static bergy_status check_open(const result *self, bergy_error *err)
{
    if (self->connection->open_result != self)
        return bergy_fail(err, BERGY_INVALID, "another statement began before the rows were read");
    return BERGY_OK;
}

static bergy_status result_schema(struct ArrowSchema *out, void *context, bergy_error *err)
{
    const result *self = context;
    if (!self->export) {
        *out = bergy_arrow_empty_schema();
        return BERGY_OK;
    }
    pthread_mutex_lock(&self->connection->lock);
    bergy_status status = check_open(self, err);
    if (status == BERGY_OK)
        status = bergy_arrow_export_schema(out, self->export, err);
    pthread_mutex_unlock(&self->connection->lock);
    return status;
}

static bergy_status result_next(struct ArrowArray *out, void *context, bergy_error *err)
{
    const result *self = context;
    if (!self->export)
        return BERGY_OK;
    pthread_mutex_lock(&self->connection->lock);
    bergy_status status = check_open(self, err);
    if (status == BERGY_OK)
        status = bergy_arrow_export_next(out, self->export, err);
    pthread_mutex_unlock(&self->connection->lock);
    return status;
}

static const bergy_stream_source RESULT_SOURCE = {result_schema, result_next};

static void close_result(void *resource)
{
    const result *self = resource;
    bergy_connection *connection = self->connection;
    pthread_mutex_lock(&connection->lock);
    if (connection->open_result == self) {
        bergy_session_finish(connection->session);
        connection->open_result = NULL;
    }
    pthread_mutex_unlock(&connection->lock);
}

/* Rows that nobody asked for may still fail. */
static bergy_status drain(bergy_rows *rows, bergy_error *err)
{
    for (bool found = rows != NULL; found;)
        BERGY_TRY(bergy_rows_next(&found, rows, err));
    return BERGY_OK;
}

static bergy_status run_script(bergy_result *last, bergy_session *session, const char *sql,
                               bergy_error *err)
{
    *last = (bergy_result){0};
    for (bergy_script script = {.text = sql}; bergy_script_has_next(&script);) {
        BERGY_TRY(drain(last->rows, err));
        /* A statement forgets any cancellation from before it began. */
        if (script.offset > 0 && bergy_session_is_cancelled(session))
            return bergy_fail(err, BERGY_CANCELLED, "the statement was cancelled");
        BERGY_TRY(bergy_session_execute(last, session, &script, err));
    }
    return BERGY_OK;
}

static bergy_status execute(result *self, const char *sql, bool wants_rows, bergy_error *err)
{
    bergy_session *session = self->connection->session;
    bergy_result last;
    BERGY_TRY(run_script(&last, session, bergy_text_copy(&self->handle.arena, sql), err));
    if (!wants_rows || !last.rows)
        return drain(last.rows, err);
    return bergy_arrow_export_open(&self->export, session->engine, last.rows, err);
}

bergy_status bergy_connection_execute(struct ArrowArrayStream *out, bergy_connection *connection,
                                      const char *sql, const char *const *options, bergy_error *err)
{
    if (out)
        *out = (struct ArrowArrayStream){0};
    BERGY_REQUIRE(connection);
    BERGY_REQUIRE(sql);
    BERGY_TRY(bergy_options_read(NULL, NULL, 0, options, err));
    result *self = bergy_handle_new(sizeof *self);
    self->connection = connection;
    bergy_handle_keep(&self->handle.arena, connection);
    bergy_arena_defer(&self->handle.arena, close_result, self);
    set_open_result(connection, self);
    bergy_status status = execute(self, sql, out != NULL, err);
    if (status == BERGY_OK && out)
        *out = bergy_stream_new(&RESULT_SOURCE, self);
    else
        bergy_handle_release(self);
    return status;
}

static bergy_status bind_json(const char **sql, bergy_arena *arena, const char *parameters,
                              bergy_error *err)
{
    bergy_strings values;
    BERGY_TRY(bergy_parameters_parse(&values, arena, parameters, err));
    return bergy_parameters_bind(sql, arena, *sql, values, err);
}

bergy_status bergy_connection_execute_with(struct ArrowArrayStream *out,
                                           bergy_connection *connection, const char *sql,
                                           const char *parameters, const char *const *options,
                                           bergy_error *err)
{
    if (out)
        *out = (struct ArrowArrayStream){0};
    BERGY_REQUIRE(sql);
    BERGY_REQUIRE(parameters);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = bind_json(&sql, &scratch, parameters, err);
    if (status == BERGY_OK)
        status = bergy_connection_execute(out, connection, sql, options, err);
    bergy_arena_release(&scratch);
    return status;
}

typedef struct appending {
    bergy_arrow_importer *importer;
    bergy_name table;
    struct ArrowArrayStream *rows;
    int64_t row_count;
} appending;

static bergy_status append_rows(bergy_statement *statement, void *context, bergy_error *err)
{
    appending *self = context;
    bergy_target target;
    bergy_source source = {.by_name = true};
    BERGY_TRY(bergy_target_resolve(&target, statement, self->table, err));
    BERGY_TRY(bergy_arrow_import(&source.sql, statement->arena, self->importer, self->rows, err));
    if (source.sql)
        BERGY_TRY(bergy_write_append(&self->row_count, statement, &target, &source, err));
    bergy_statement_report(statement, "%lld row%s appended", (long long)self->row_count,
                           self->row_count == 1 ? "" : "s");
    return BERGY_OK;
}

static bergy_status append(int64_t *row_count, bergy_connection *connection,
                           const char *const *table, struct ArrowArrayStream *rows,
                           const char *const *options, bergy_error *err)
{
    BERGY_REQUIRE(connection);
    BERGY_REQUIRE(table);
    BERGY_REQUIRE(table[0]);
    BERGY_TRY(bergy_options_read(NULL, NULL, 0, options, err));
    set_open_result(connection, NULL);
    appending self = {connection->importer, {table, bergy_list_count(table)}, rows};
    bergy_result ignored;
    BERGY_TRY(bergy_session_run(&ignored, connection->session, append_rows, &self, err));
    bergy_session_finish(connection->session);
    if (row_count)
        *row_count = self.row_count;
    return BERGY_OK;
}

bergy_status bergy_connection_append(int64_t *row_count, bergy_connection *connection,
                                     const char *const *table, struct ArrowArrayStream *rows,
                                     const char *const *options, bergy_error *err)
{
    if (row_count)
        *row_count = 0;
    BERGY_REQUIRE(rows);
    if (!rows->release)
        return bergy_fail(err, BERGY_INVALID, "the Arrow stream was already released");
    bergy_status status = append(row_count, connection, table, rows, options, err);
    rows->release(rows);
    return status;
}
