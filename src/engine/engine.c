#include "engine/engine.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "engine/fault.h"
#include "engine/native.h"
#include "engine/suspects.h"

struct bergy_engine {
    bergy_arena arena; /* Which holds this too. */
    bergy_engine_options options;
    const char *spill_folder; /* The private one, once it is made. */
    duckdb_database database;
    _Atomic(duckdb_connection) connection;
    atomic_bool interrupted;
    int64_t now_us; /* 0 until it is asked for. */
    bergy_rows *open_rows;
    bergy_strings functions;
    bergy_arena fault_arena;
    bergy_engine_fault fault;
    atomic_bool is_cause_claimed;
    atomic_bool has_cause;
    bergy_error cause; /* The first failure of a function of ours in this statement. */
};

bergy_engine *bergy_engine_new(const bergy_engine_options *options)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_engine *engine = BERGY_NEW(&arena, bergy_engine);
    if (options) {
        engine->options.spill_folder = bergy_text_copy(&arena, options->spill_folder);
        engine->options.memory_limit = bergy_text_copy(&arena, options->memory_limit);
        engine->options.threads = options->threads;
    }
    engine->arena = arena;
    bergy_arena_init(&engine->fault_arena);
    engine->fault.position = -1;
    return engine;
}

void bergy_engine_free(bergy_engine *engine)
{
    if (!engine)
        return;
    duckdb_connection connection = atomic_exchange(&engine->connection, NULL);
    if (engine->database) {
        duckdb_disconnect(&connection);
        duckdb_close(&engine->database);
    }
    if (engine->spill_folder)
        rmdir(engine->spill_folder);
    bergy_arena_release(&engine->fault_arena);
    bergy_arena arena = engine->arena;
    bergy_arena_release(&arena);
}

void bergy_engine_limit(bergy_engine *engine, int memory_mb, int threads)
{
    if (engine->database)
        return;
    engine->options.memory_limit = bergy_text_format(&engine->arena, "%dMB", memory_mb);
    engine->options.threads = threads;
}

/* DuckDB carries only text, and would lose the code. */
void bergy_engine_fail_function(bergy_engine *engine, duckdb_function_info info,
                                const bergy_error *cause)
{
    if (!atomic_exchange(&engine->is_cause_claimed, true)) {
        engine->cause = *cause;
        atomic_store(&engine->has_cause, true);
    }
    duckdb_function_set_error(info, cause->message);
}

void bergy_engine_set_error(bergy_engine *engine, const char *message, bergy_error *err)
{
    if (atomic_exchange(&engine->has_cause, false)) {
        *err = engine->cause;
        return;
    }
    bergy_arena_release(&engine->fault_arena);
    engine->fault =
        bergy_fault_read(&engine->fault_arena, message ? message : "DuckDB failed", err);
    if (engine->fault.may_be_damage && engine->database)
        bergy_suspects_blame(engine, engine->database, err);
}

bergy_status bergy_native_check(duckdb_error_data outcome, const char *doing, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    if (outcome && duckdb_error_data_has_error(outcome)) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_fault_read(&scratch, duckdb_error_data_message(outcome), err);
        bergy_arena_release(&scratch);
        status = bergy_fail(err, BERGY_UNSUPPORTED, "%s: %s", doing, err->message);
    }
    duckdb_destroy_error_data(&outcome);
    return status;
}

static bergy_status fail(bergy_engine *engine, const char *message, bergy_error *err)
{
    bergy_engine_set_error(engine, message, err);
    return bergy_failure(err);
}

bergy_engine_fault bergy_engine_last_fault(const bergy_engine *engine)
{
    return engine->fault;
}

/* Before 2.0, DuckDB ignores the ids of nested fields, and so returns the data of dropped ones. */
bergy_status bergy_engine_check_version(const char *version, bergy_error *err)
{
    if (strtol(version + (version[0] == 'v'), NULL, 10) < 2)
        return bergy_fail(err, BERGY_UNSUPPORTED, "found DuckDB %s, but 2.0 or later is needed",
                          version);
    return BERGY_OK;
}

/* With no folder named and none that is writable, queries still run while they fit in memory. */
static bergy_status make_spill_folder(bergy_engine *engine, bergy_error *err)
{
    const char *named = engine->options.spill_folder;
    const char *parents[] = {named, getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; !engine->spill_folder && i < BERGY_COUNT(parents); i++) {
        if (!parents[i] || !parents[i][0])
            continue;
        engine->spill_folder =
            mkdtemp(bergy_text_format(&engine->arena, "%s/bergy-spill-XXXXXX", parents[i]));
        if (!engine->spill_folder && i == 0)
            return bergy_fail(err, BERGY_IO, "cannot make a folder in \"%s\": %s", named,
                              strerror(errno));
    }
    return BERGY_OK;
}

static bergy_status open_database(bergy_engine *engine, bergy_error *err)
{
    BERGY_TRY(bergy_library_load(&bergy_library_duckdb, err));
    BERGY_TRY(bergy_engine_check_version(duckdb_library_version(), err));
    BERGY_TRY(make_spill_folder(engine, err));
    int threads = engine->options.threads;
    const char *const settings[][2] = {
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"enable_external_file_cache", "false"},
        {"temp_directory", engine->spill_folder ? engine->spill_folder : ""},
        {"memory_limit", engine->options.memory_limit},
        {"threads", threads > 0 ? bergy_text_format(&engine->arena, "%d", threads) : NULL},
    };
    duckdb_config config;
    if (duckdb_create_config(&config) != DuckDBSuccess)
        return bergy_fail(err, BERGY_LIMIT, "cannot start DuckDB");
    bergy_status status = BERGY_OK;
    for (size_t i = 0; status == BERGY_OK && i < BERGY_COUNT(settings); i++) {
        const char *value = settings[i][1];
        if (value && duckdb_set_config(config, settings[i][0], value) != DuckDBSuccess)
            status =
                bergy_fail(err, BERGY_INVALID, "\"%s\" is no value for %s", value, settings[i][0]);
    }
    char *message = NULL;
    if (status == BERGY_OK &&
        duckdb_open_ext(NULL, &engine->database, config, &message) != DuckDBSuccess)
        status = fail(engine, message, err);
    duckdb_free(message);
    duckdb_destroy_config(&config);
    return status;
}

static bergy_status run_on(duckdb_result *out, bergy_engine *engine, duckdb_connection connection,
                           const char *sql, bergy_error *err)
{
    if (duckdb_query(connection, sql, out) == DuckDBSuccess)
        return BERGY_OK;
    bergy_status status = fail(engine, duckdb_result_error(out), err);
    duckdb_destroy_result(out);
    return status;
}

static bergy_status set_up(bergy_engine *engine, duckdb_connection connection, bergy_error *err)
{
    if (!bergy_values_register(connection) || !bergy_avro_register(connection) ||
        !bergy_remote_register(connection) || !bergy_estimate_register(connection))
        return bergy_fail(err, BERGY_UNSUPPORTED, "DuckDB refuses Bergy's functions");
    duckdb_result result;
    BERGY_TRY(run_on(&result, engine, connection,
                     "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';"
                     "SET GLOBAL lambda_syntax = 'ENABLE_SINGLE_ARROW';"
                     "SET errors_as_json = true; SET enable_progress_bar_print = false;"
                     "SET enable_progress_bar = true",
                     err));
    duckdb_destroy_result(&result);
    return BERGY_OK;
}

bergy_status bergy_engine_connect_again(duckdb_connection *out, const bergy_engine *engine,
                                        bergy_error *err)
{
    if (duckdb_connect(engine->database, out) != DuckDBSuccess)
        return bergy_fail(err, BERGY_LIMIT, "cannot connect to DuckDB");
    return BERGY_OK;
}

bergy_status bergy_engine_connect(duckdb_connection *out, bergy_engine *engine, bergy_error *err)
{
    *out = atomic_load(&engine->connection);
    if (*out)
        return BERGY_OK;
    if (!engine->database)
        BERGY_TRY(open_database(engine, err));
    BERGY_TRY(bergy_engine_connect_again(out, engine, err));
    if (set_up(engine, *out, err) != BERGY_OK) {
        duckdb_disconnect(out);
        duckdb_close(&engine->database);
        return bergy_wrap(err, "starting DuckDB");
    }
    atomic_store(&engine->connection, *out);
    return BERGY_OK;
}

bergy_status bergy_engine_check_interrupt(const bergy_engine *engine, bergy_error *err)
{
    if (bergy_engine_is_interrupted(engine))
        return bergy_fail(err, BERGY_CANCELLED, "the statement was cancelled");
    return BERGY_OK;
}

static bergy_status begin(duckdb_connection *out, bergy_engine *engine, bergy_error *err)
{
    if (engine->open_rows)
        bergy_rows_close(engine->open_rows);
    engine->fault = (bergy_engine_fault){.position = -1};
    atomic_store(&engine->has_cause, false);
    atomic_store(&engine->is_cause_claimed, false);
    BERGY_TRY(bergy_engine_connect(out, engine, err));
    return bergy_engine_check_interrupt(engine, err);
}

void bergy_engine_set_open_rows(bergy_engine *engine, bergy_rows *rows)
{
    engine->open_rows = rows;
}

bergy_status bergy_engine_execute(bergy_engine *engine, const char *sql, bergy_error *err)
{
    duckdb_result result;
    BERGY_TRY(bergy_engine_run(&result, engine, sql, err));
    duckdb_destroy_result(&result);
    return BERGY_OK;
}

bergy_status bergy_engine_restore(bergy_engine *engine, const char *sql, bergy_error *err)
{
    duckdb_result result;
    BERGY_TRY(run_on(&result, engine, atomic_load(&engine->connection), sql, err));
    duckdb_destroy_result(&result);
    return bergy_engine_check_interrupt(engine, err);
}

/* DuckDB winds up a connection's statement when the next one begins. */
void bergy_engine_abandon(bergy_engine *engine)
{
    duckdb_connection connection = atomic_load(&engine->connection);
    duckdb_interrupt(connection);
    duckdb_query(connection, "SELECT 1", NULL);
}

static bergy_status start(duckdb_result *out, bergy_engine *engine,
                          duckdb_prepared_statement prepared, bool streaming, bergy_error *err)
{
    duckdb_pending_result pending = NULL;
    duckdb_state state = streaming ? duckdb_pending_prepared_streaming(prepared, &pending)
                                   : duckdb_pending_prepared(prepared, &pending);
    /* DuckDB forgets an interrupt that came before this point. */
    if (bergy_engine_is_interrupted(engine))
        bergy_engine_interrupt(engine);
    bergy_status status = BERGY_OK;
    if (state != DuckDBSuccess) {
        status = fail(engine, duckdb_pending_error(pending), err);
    } else if (duckdb_execute_pending(pending, out) != DuckDBSuccess) {
        status = fail(engine, duckdb_result_error(out), err);
        duckdb_destroy_result(out);
    }
    duckdb_destroy_pending(&pending);
    return status;
}

/* DuckDB expands some statements, such as PIVOT, to several. Run all but the last. */
static bergy_status prepare(duckdb_prepared_statement *out, bergy_engine *engine, const char *sql,
                            bergy_error *err)
{
    *out = NULL;
    duckdb_connection connection;
    BERGY_TRY(begin(&connection, engine, err));
    duckdb_extracted_statements statements = NULL;
    idx_t count = duckdb_extract_statements(connection, sql, &statements);
    bergy_status status = BERGY_OK;
    if (count == 0) {
        const char *message = duckdb_extract_statements_error(statements);
        status = fail(engine, message ? message : "there is no statement", err);
    }
    for (idx_t i = 0; status == BERGY_OK && i < count; i++) {
        duckdb_result result;
        if (duckdb_prepare_extracted_statement(connection, statements, i, out) != DuckDBSuccess)
            status = fail(engine, duckdb_prepare_error(*out), err);
        else if (i + 1 == count)
            break;
        else if ((status = start(&result, engine, *out, false, err)) == BERGY_OK)
            duckdb_destroy_result(&result);
        duckdb_destroy_prepare(out);
    }
    duckdb_destroy_extracted(&statements);
    return status;
}

/* Not duckdb_query(), which loses an interrupt that comes just before it starts. */
static bergy_status submit(duckdb_result *out, bergy_engine *engine, const char *sql,
                           bool streaming, bergy_error *err)
{
    duckdb_prepared_statement prepared;
    BERGY_TRY(prepare(&prepared, engine, sql, err));
    bergy_status status = start(out, engine, prepared, streaming, err);
    duckdb_destroy_prepare(&prepared);
    return status;
}

bergy_status bergy_engine_run(duckdb_result *out, bergy_engine *engine, const char *sql,
                              bergy_error *err)
{
    return submit(out, engine, sql, false, err);
}

bergy_status bergy_engine_query(bergy_rows **out, bergy_engine *engine, const char *sql,
                                bergy_error *err)
{
    *out = NULL;
    duckdb_result result;
    BERGY_TRY(submit(&result, engine, sql, true, err));
    return bergy_rows_from_native(out, engine, &result, err);
}

static bergy_status first_text(const char **out, bergy_arena *arena, bergy_engine *engine,
                               duckdb_result *result, bergy_error *err)
{
    bergy_rows *rows;
    BERGY_TRY(bergy_rows_from_native(&rows, engine, result, err));
    bool found;
    bergy_status status = bergy_rows_next(&found, rows, err);
    if (found && !bergy_rows_is_null(rows, 0)) {
        bergy_buffer text = {.arena = arena};
        bergy_rows_print_text(&text, rows, 0);
        *out = bergy_buffer_text(&text);
    }
    bergy_rows_free(rows);
    return status;
}

bergy_status bergy_engine_query_text(const char **out, bergy_arena *arena, bergy_engine *engine,
                                     const char *sql, bergy_error *err)
{
    *out = NULL;
    duckdb_result result;
    BERGY_TRY(bergy_engine_run(&result, engine, sql, err));
    return first_text(out, arena, engine, &result, err);
}

bergy_status bergy_engine_ask(const char **out, bergy_arena *arena, bergy_engine *engine,
                              const char *sql, bergy_error *err)
{
    *out = NULL;
    duckdb_connection connection;
    duckdb_result result;
    BERGY_TRY(begin(&connection, engine, err));
    BERGY_TRY(run_on(&result, engine, connection, sql, err));
    return first_text(out, arena, engine, &result, err);
}

bergy_status bergy_engine_describe(bergy_columns *out, bergy_arena *arena, bergy_engine *engine,
                                   const char *sql, bergy_error *err)
{
    *out = (bergy_columns){0};
    duckdb_prepared_statement prepared;
    BERGY_TRY(prepare(&prepared, engine, sql, err));
    if (duckdb_nparams(prepared) > 0) {
        duckdb_destroy_prepare(&prepared);
        return bergy_fail(err, BERGY_INVALID, "the query has parameters, but no values for them");
    }
    for (idx_t i = 0; i < duckdb_prepared_statement_column_count(prepared); i++) {
        const char *name = duckdb_prepared_statement_column_name(prepared, i);
        duckdb_logical_type type = duckdb_prepared_statement_column_logical_type(prepared, i);
        BERGY_PUSH(arena, out, bergy_column_from_native(arena, name, type));
        duckdb_destroy_logical_type(&type);
        duckdb_free((void *)name);
    }
    duckdb_destroy_prepare(&prepared);
    return BERGY_OK;
}

bergy_status bergy_native_type_of_query(const bergy_native_type **out, bergy_arena *arena,
                                        bergy_engine *engine, const char *sql, bergy_error *err)
{
    duckdb_prepared_statement prepared;
    BERGY_TRY(prepare(&prepared, engine, sql, err));
    bergy_native_type *row = BERGY_NEW(arena, bergy_native_type);
    row->id = row->storage = DUCKDB_TYPE_STRUCT;
    for (idx_t i = 0; i < duckdb_prepared_statement_column_count(prepared); i++) {
        const char *name = duckdb_prepared_statement_column_name(prepared, i);
        duckdb_logical_type type = duckdb_prepared_statement_column_logical_type(prepared, i);
        bergy_native_type *column = bergy_native_type_of(arena, type);
        column->name = bergy_text_copy(arena, name);
        BERGY_PUSH(arena, &row->children, column);
        duckdb_destroy_logical_type(&type);
        duckdb_free((void *)name);
    }
    duckdb_destroy_prepare(&prepared);
    *out = row;
    return BERGY_OK;
}

bergy_status bergy_engine_define(bergy_engine *engine, const char *name,
                                 void (*define)(duckdb_scalar_function), bergy_error *err)
{
    for (size_t i = 0; i < engine->functions.count; i++) {
        if (bergy_text_equal(engine->functions.items[i], name))
            return BERGY_OK;
    }
    duckdb_connection connection;
    BERGY_TRY(begin(&connection, engine, err));
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, name);
    define(function);
    duckdb_state state = duckdb_register_scalar_function(connection, function);
    duckdb_destroy_scalar_function(&function);
    if (state != DuckDBSuccess)
        return bergy_fail(err, BERGY_UNSUPPORTED, "DuckDB refuses the function \"%s\"", name);
    BERGY_PUSH(&engine->arena, &engine->functions, bergy_text_copy(&engine->arena, name));
    return BERGY_OK;
}

void bergy_engine_interrupt(bergy_engine *engine)
{
    atomic_store(&engine->interrupted, true);
    duckdb_connection connection = atomic_load(&engine->connection);
    if (connection)
        duckdb_interrupt(connection);
}

void bergy_engine_resume(bergy_engine *engine)
{
    atomic_store(&engine->interrupted, false);
    engine->now_us = 0;
}

int64_t bergy_engine_now_us(bergy_engine *engine)
{
    if (engine->now_us == 0)
        engine->now_us = bergy_clock_now_us();
    return engine->now_us;
}

bool bergy_engine_is_interrupted(const bergy_engine *engine)
{
    return atomic_load(&engine->interrupted);
}

double bergy_engine_progress(bergy_engine *engine)
{
    duckdb_connection connection = atomic_load(&engine->connection);
    double percentage = connection ? duckdb_query_progress(connection).percentage : -1;
    return percentage < 0 ? -1 : percentage / 100;
}
