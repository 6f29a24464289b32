/* The SQLite driver: `catalog.db` in the lake's folder, with a write-ahead log. */
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/map.h"
#include "base/system.h"
#include "catalog/store/driver.h"
#include "storage/local.h"
#include "storage/location.h"

enum {
    BUSY_TIMEOUT_US = 60 * 1000 * 1000,
    TURN_TIMEOUT_US = 10 * 1000 * 1000,
    /* With more keys than this, one lock on all keys is cheaper. */
    TURN_KEYS_MAX = 64,
    COLUMNS_MAX = 64,
};

typedef struct sqlite_driver {
    bergy_db_driver driver;
    const char *path;
    const char *folder; /* NULL for a backup. */
    const char *lock_path;
} sqlite_driver;

struct bergy_db_connection {
    bergy_arena arena;
    const char *path;
    sqlite3 *db;
    bergy_map statements; /* By their text. */
    int64_t busy_since_us;
};

static bergy_status fail_sqlite(sqlite3 *db, const char *path, bergy_error *err)
{
    int code = sqlite3_errcode(db);
    /* Our statements are fixed, so an error in one means that the tables are not ours. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return bergy_fail(err, BERGY_CORRUPT, "\"%s\" is damaged or is not a Bergy catalog: %s",
                          path, sqlite3_errmsg(db));
    return bergy_fail(err, BERGY_IO, "cannot use the catalog \"%s\": %s", path, sqlite3_errmsg(db));
}

/* SQLite's own pauses grow to 100 ms, and so starve whoever has waited longest. */
static void pause_briefly(void)
{
    bergy_clock_sleep_us(200 + bergy_random_id() % 1800);
}

static int wait_while_busy(void *context, int count)
{
    bergy_db_connection *connection = context;
    if (count == 0)
        connection->busy_since_us = bergy_clock_monotonic_us();
    pause_briefly();
    return bergy_clock_monotonic_us() - connection->busy_since_us < BUSY_TIMEOUT_US;
}

static void sqlite_disconnect(bergy_db_connection *connection)
{
    for (size_t i = 0; i < connection->statements.entries.count; i++)
        sqlite3_finalize(connection->statements.entries.items[i].value);
    sqlite3_close(connection->db);
    bergy_arena_release(&connection->arena);
    free(connection);
}

static bergy_status configure(bergy_db_connection *connection, bergy_error *err)
{
    if (sqlite3_open_v2(connection->path, &connection->db,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return fail_sqlite(connection->db, connection->path, err);
    sqlite3_busy_handler(connection->db, wait_while_busy, connection);
    /* Someone who may only read the folder can open the database only if the log is there. */
    int keep_log = 1;
    sqlite3_file_control(connection->db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep_log);
    /* A small page cache, since each commit of another connection empties it. */
    if (sqlite3_exec(connection->db,
                     "PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL;"
                     "PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -128",
                     NULL, NULL, NULL) != SQLITE_OK)
        return fail_sqlite(connection->db, connection->path, err);
    return BERGY_OK;
}

static bergy_status sqlite_connect(bergy_db_connection **out, const bergy_db_driver *driver,
                                   bergy_error *err)
{
    const char *path = ((const sqlite_driver *)driver)->path;
    *out = NULL;
    if (access(path, F_OK) != 0) {
        if (errno == ENOENT)
            return BERGY_OK;
        return bergy_fail(err, BERGY_IO, "cannot open the catalog \"%s\": %m", path);
    }
    bergy_db_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        abort();
    bergy_arena_init(&connection->arena);
    connection->path = path;
    connection->statements.arena = &connection->arena;
    if (configure(connection, err) != BERGY_OK) {
        sqlite_disconnect(connection);
        return bergy_failure(err);
    }
    *out = connection;
    return BERGY_OK;
}

static bergy_status build_draft(const char *draft, const sqlite_driver *sqlite, const char *script,
                                bergy_error *err)
{
    sqlite3 *db = NULL;
    const char *end = sqlite->folder ? "COMMIT; PRAGMA journal_mode = WAL" : "COMMIT";
    bool built = sqlite3_open(draft, &db) == SQLITE_OK &&
                 sqlite3_exec(db, "PRAGMA journal_mode = OFF; BEGIN", NULL, NULL, NULL) == 0 &&
                 sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK &&
                 sqlite3_exec(db, end, NULL, NULL, NULL) == 0;
    bergy_status status = built ? BERGY_OK : fail_sqlite(db, sqlite->path, err);
    sqlite3_close(db);
    return status;
}

/* Built under another name, so that a catalog is whole or absent, and an empty file is damage. */
static bergy_status sqlite_create(const bergy_db_driver *driver, const char *script,
                                  bergy_error *err)
{
    const char *path = ((const sqlite_driver *)driver)->path;
    BERGY_TRY(bergy_local_make_parents(path, err));
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *draft = bergy_text_format(&scratch, "%s.%s", path, bergy_random_uuid(&scratch));
    bergy_status status = build_draft(draft, (const sqlite_driver *)driver, script, err);
    if (status == BERGY_OK && renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) != 0 &&
        errno != EEXIST && link(draft, path) != 0 && errno != EEXIST)
        status = bergy_fail(err, BERGY_IO, "cannot create the catalog \"%s\": %m", path);
    unlink(draft);
    bergy_arena_release(&scratch);
    return status == BERGY_OK ? bergy_local_sync_parent(path, err) : status;
}

static int bind_value(sqlite3_stmt *statement, int index, const bergy_db_value *value)
{
    switch (value->kind) {
    case BERGY_DB_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case BERGY_DB_TEXT:
        return sqlite3_bind_text64(statement, index, (const char *)value->bytes.data,
                                   value->bytes.size, SQLITE_STATIC, SQLITE_UTF8);
    case BERGY_DB_BYTES:
        return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static void read_row(bergy_db_value *row, size_t count, sqlite3_stmt *statement)
{
    for (int i = 0; i < (int)count; i++) {
        int type = sqlite3_column_type(statement, i);
        if (type == SQLITE_INTEGER) {
            row[i] = bergy_db_integer(sqlite3_column_int64(statement, i));
        } else if (type == SQLITE_NULL) {
            row[i] = (bergy_db_value){.kind = BERGY_DB_NULL};
        } else {
            bergy_bytes bytes = {sqlite3_column_blob(statement, i)};
            bytes.size = (size_t)sqlite3_column_bytes(statement, i);
            row[i] = bergy_db_bytes(bytes);
            row[i].kind = type == SQLITE_BLOB ? BERGY_DB_BYTES : BERGY_DB_TEXT;
        }
    }
}

static bergy_status run_statement(bergy_db_connection *connection, sqlite3_stmt *statement,
                                  bergy_db_query query, bergy_db_visitor visit, void *context,
                                  bergy_error *err)
{
    bergy_db_value row[COLUMNS_MAX];
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < query.parameter_count; i++)
        code = bind_value(statement, (int)i + 1, &query.parameters[i]);
    while (code == SQLITE_OK && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        size_t count = (size_t)sqlite3_column_count(statement);
        if (count > COLUMNS_MAX)
            return bergy_fail(err, BERGY_CORRUPT, "\"%s\" is not a Bergy catalog",
                              connection->path);
        read_row(row, count, statement);
        BERGY_TRY(visit(row, count, context, err));
        code = SQLITE_OK;
    }
    return code == SQLITE_DONE ? BERGY_OK : fail_sqlite(connection->db, connection->path, err);
}

static bergy_status sqlite_run(bergy_db_connection *connection, bergy_db_query query,
                               bergy_db_visitor visit, void *context, bergy_error *err)
{
    sqlite3_stmt *statement = bergy_map_get(&connection->statements, bergy_bytes_of(query.sql));
    if (!statement) {
        if (sqlite3_prepare_v2(connection->db, query.sql, -1, &statement, NULL) != SQLITE_OK)
            return fail_sqlite(connection->db, connection->path, err);
        bergy_map_put(&connection->statements, bergy_bytes_of(query.sql), statement);
    }
    bergy_status status = run_statement(connection, statement, query, visit, context, err);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return status;
}

/* A size of 0 is all that follows. These locks belong to the descriptor, so threads differ. */
static bool lock_range(int fd, short type, off_t start, off_t size)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
    return fcntl(fd, F_OFD_SETLK, &range) == 0;
}

static bool lock_keys(int fd, const uint32_t *keys, size_t count)
{
    if (count > TURN_KEYS_MAX)
        return lock_range(fd, F_WRLCK, 0, 0);
    for (size_t i = 0; i < count; i++)
        if (!lock_range(fd, F_WRLCK, keys[i], 1))
            return false;
    return true;
}

static void end_turn(void *fd)
{
    close(*(int *)fd);
}

static void sqlite_take_turn(const bergy_db_driver *driver, bergy_arena *arena,
                             const uint32_t *keys, size_t count)
{
    int fd = open(((const sqlite_driver *)driver)->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    bergy_arena_defer(arena, end_turn, bergy_arena_copy(arena, &fd, sizeof fd));
    int64_t deadline_us = bergy_clock_monotonic_us() + TURN_TIMEOUT_US;
    while (!lock_keys(fd, keys, count)) {
        bool is_taken = errno == EAGAIN || errno == EACCES;
        /* Holding nothing while waiting rules out deadlock. */
        lock_range(fd, F_UNLCK, 0, 0);
        if (!is_taken || bergy_clock_monotonic_us() > deadline_us)
            return;
        pause_briefly();
    }
}

static bergy_status sqlite_read_home(const char **out, const bergy_db_driver *driver,
                                     bergy_arena *arena, bergy_error *err)
{
    return bergy_location_resolve(out, arena, ((const sqlite_driver *)driver)->folder, err);
}

static sqlite_driver *new_driver(bergy_arena *arena, const char *path)
{
    sqlite_driver *sqlite = BERGY_NEW(arena, sqlite_driver);
    sqlite->path = bergy_text_copy(arena, path);
    sqlite->driver = (bergy_db_driver){
        .label = sqlite->path,
        .serial_type = "INTEGER",
        .key_type = "TEXT",
        .bytes_type = "BLOB",
        .begin_read = "BEGIN",
        .begin_write = "BEGIN IMMEDIATE",
        .self_check = "PRAGMA integrity_check",
        .list_columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
                        " WHERE t.type = 'table' AND t.name GLOB 'bergy_*' ORDER BY t.name, c.cid",
        /* Each has a page cache, and reads are brief, so more would only cost memory. */
        .readers_max = 7,
        .connect = sqlite_connect,
        .create = sqlite_create,
        .run = sqlite_run,
        .disconnect = sqlite_disconnect,
    };
    return sqlite;
}

bergy_store *bergy_store_sqlite(bergy_arena *arena, const char *folder)
{
    sqlite_driver *sqlite = new_driver(arena, bergy_location_join(arena, folder, "catalog.db"));
    sqlite->folder = bergy_text_copy(arena, folder);
    sqlite->lock_path = bergy_location_join(arena, folder, "catalog.lock");
    sqlite->driver.take_turn = sqlite_take_turn;
    sqlite->driver.read_home = sqlite_read_home;
    return bergy_store_sql(arena, &sqlite->driver);
}

bergy_store *bergy_store_sqlite_file(bergy_arena *arena, const char *path)
{
    return bergy_store_sql(arena, &new_driver(arena, path)->driver);
}

void bergy_store_sqlite_stop_counting(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}
