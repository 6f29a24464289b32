#include "fuzz/lake.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/txn.h"
#include "fuzz/memory_io.h"
#include "fuzz/sandbox.h"
#include "server/request.h"
#include "server/server.h"
#include "sql/session.h"
#include "table/append.h"

static const char SETTINGS[] = "{\"warehouse\": \"s3://lake/w\", \"storage\": {"
                               "\"s3.endpoint\": \"http://127.0.0.1:9\","
                               "\"s3.access-key-id\": \"id\", \"s3.secret-access-key\": \"key\"}}";

static const char DEFINITIONS[] =
    "CREATE SCHEMA s;"
    "CREATE TABLE t (a BIGINT, b STRING, c TIMESTAMP, d DECIMAL(9, 2), e STRUCT<x: INT>,"
    "    f ARRAY<DOUBLE>) PARTITIONED BY (a) LOCATION 's3://lake/w/t';"
    "CREATE TABLE s.u (a INT NOT NULL, b MAP<STRING, DATE>) TBLPROPERTIES ('format-version' = '3');"
    "CREATE ROLE analyst; CREATE USER ann PASSWORD 'password'; CREATE USER bob EXTERNAL";

static const char BRANCHES[] = "ALTER TABLE t CREATE TAG first; CREATE BRANCH etl;"
                               "USE REFERENCE etl; ALTER TABLE s.u ADD COLUMN z INT";

static struct {
    bergy_arena lasting;
    bergy_bytes database; /* These two are as they were made. */
    fuzz_memory_io *files;
    const char *log_path;

    bergy_arena arena;
    fuzz_memory_io *io;
    bergy_catalog *catalog;
} lake;

static bergy_status execute(bergy_session *session, const char *sql, bergy_error *err)
{
    bergy_status first = BERGY_OK;
    for (bergy_script script = {.text = sql}; bergy_script_has_next(&script);) {
        bergy_result result;
        bergy_error failure;
        if (bergy_session_execute(&result, session, &script, &failure) == BERGY_OK ||
            strstr(failure.message, FUZZ_NO_ENGINE) || first != BERGY_OK)
            continue;
        *err = failure;
        first = failure.code;
    }
    return first;
}

bergy_status fuzz_execute(bergy_catalog *catalog, const char *sql, bergy_error *err)
{
    bergy_session *session = bergy_session_open(catalog);
    bergy_session_confine(session);
    bergy_status status = execute(session, sql, err);
    bergy_session_close(session);
    return status;
}

static bergy_status stage_append(bergy_txn *txn, bergy_error *err)
{
    static const bergy_value partition = {.integer = 1};
    bergy_arena *arena = bergy_txn_arena(txn);
    bergy_name name = BERGY_NAME(BERGY_DEFAULT_NAMESPACE, "t");
    const bergy_metadata *table;
    BERGY_TRY(bergy_txn_load_table(&table, txn, name, err));
    bergy_data_file file = bergy_data_file_blank();
    file.path = "s3://lake/w/t/data/1.parquet";
    file.partition = &partition;
    file.partition_count = 1;
    file.record_count = 10;
    file.size_bytes = 1000;
    bergy_data_files *files = BERGY_NEW(arena, bergy_data_files);
    BERGY_PUSH(arena, files, file);
    bergy_append *append = bergy_append_new(arena, bergy_txn_io(txn), table, files, NULL, NULL);
    return bergy_txn_change_table(txn, name, bergy_append_apply, append, err);
}

static bergy_status fill(bergy_catalog *catalog, bergy_error *err)
{
    bergy_txn *txn;
    bergy_session *session = bergy_session_open(catalog);
    fuzz_require(execute(session, DEFINITIONS, err), err);
    bergy_session_close(session);
    BERGY_TRY(bergy_txn_begin(&txn, catalog, NULL, err));
    bergy_status status = stage_append(txn, err);
    if (status == BERGY_OK)
        status = bergy_txn_commit(txn, "1 file appended", err);
    bergy_txn_free(txn);
    return status == BERGY_OK ? fuzz_execute(catalog, BRANCHES, err) : status;
}

static void open_catalog(fuzz_memory_io *io)
{
    bergy_error err;
    lake.io = io;
    bergy_catalog_options options = {fuzz_folder(), .io = &io->io};
    fuzz_require(bergy_catalog_open(&lake.catalog, &options, &err), &err);
}

static void make_lake(void)
{
    bergy_arena *arena = &lake.lasting;
    bergy_error err;
    fuzz_write_file(arena, "bergy.json", bergy_bytes_of(SETTINGS));
    lake.files = fuzz_memory_io_new(arena, NULL);
    open_catalog(lake.files);
    fuzz_require(fill(lake.catalog, &err), &err);
    bergy_catalog_close(lake.catalog);
    lake.catalog = NULL;
    const char *path = bergy_text_format(arena, "%s/catalog.db", fuzz_folder());
    fuzz_require(bergy_io_read(&lake.database, bergy_io_local(), arena, path, &err), &err);
    lake.log_path = bergy_text_format(arena, "%s-wal", path);
}

static bool is_unchanged(void)
{
    struct stat log;
    return !lake.io->has_changed && (stat(lake.log_path, &log) != 0 || log.st_size == 0);
}

bergy_catalog *fuzz_lake(void)
{
    if (!lake.files)
        make_lake();
    if (lake.catalog && is_unchanged())
        return lake.catalog;
    bergy_catalog_close(lake.catalog);
    bergy_arena_release(&lake.arena);
    unlink(lake.log_path);
    fuzz_write_file(&lake.arena, "catalog.db", lake.database);
    open_catalog(fuzz_memory_io_new(&lake.arena, lake.files));
    return lake.catalog;
}

static bergy_status read_request(bergy_request *request, bergy_bytes *rest, bergy_error *err)
{
    char *line = fuzz_take_text(request->arena, rest);
    request->body = fuzz_take_line(rest);
    request->method = strsep(&line, " ");
    request->target = line ? strsep(&line, " ") : "/";
    const char *name = strsep(&line, ":");
    if (line)
        BERGY_PUSH(request->arena, &request->headers, (bergy_http_field){name, line});
    return bergy_request_parse_target(request, err);
}

static const bergy_api *find_api(bergy_request *request, const bergy_api *const *apis)
{
    const bergy_route *route = bergy_routes;
    while (route->pattern && !bergy_request_match(request, 0, route->pattern))
        route++;
    while (*apis && *apis != route->api)
        apis++;
    return *apis;
}

bergy_status fuzz_request(bergy_arena *arena, const bergy_service *service,
                          const bergy_api *const *apis, bergy_bytes *rest, bergy_error *err)
{
    bergy_request request = {arena, service, {"127.0.0.1"}, "http"};
    BERGY_TRY(read_request(&request, rest, err));
    const bergy_api *api = find_api(&request, apis);
    if (!api)
        return bergy_fail(err, BERGY_NOT_FOUND, "the target is not for this API");
    void *state = NULL;
    if (api->open)
        BERGY_TRY(api->open(&state, arena, service, err));
    bergy_response response = {200, .body = {.arena = arena}};
    api->handle(&response, &request, state);
    if (response.status >= 400)
        return bergy_fail(err, BERGY_INVALID, "%s %s: %s", request.method, request.target,
                          bergy_buffer_text(&response.body));
    return BERGY_OK;
}

bergy_bytes fuzz_replace(bergy_arena *arena, bergy_bytes text, const char *word, const char *value)
{
    bergy_buffer out = {.arena = arena};
    for (const uint8_t *found; (found = memmem(text.data, text.size, word, strlen(word)));) {
        size_t size = (size_t)(found - text.data);
        bergy_buffer_append(&out, text.data, size);
        bergy_buffer_print(&out, value);
        text = (bergy_bytes){found + strlen(word), text.size - size - strlen(word)};
    }
    bergy_buffer_append(&out, text.data, text.size);
    return bergy_bytes_copy(arena, bergy_buffer_bytes(&out));
}
