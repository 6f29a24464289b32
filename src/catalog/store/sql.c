/* The store, in SQL that SQLite and PostgreSQL both take. */
#include <inttypes.h>
#include <libdeflate.h>
#include <pthread.h>
#include <semaphore.h>

#include "base/system.h"
#include "catalog/store/driver.h"
#include "catalog/store/group.h"
#include "catalog/store/record_cache.h"

#define COMMIT_COLUMNS "id, parent, merge_parent, generation, root, author, time_ms, message"
#define QUERY(sql, ...) ((bergy_db_query){sql, (const bergy_db_value[]){__VA_ARGS__}})

enum {
    /* Each has a page cache, and reads are brief, so more would only cost memory. */
    CONNECTIONS_MAX = 8
};

typedef struct sql_store {
    bergy_store store;
    const bergy_db_driver *driver;
    bergy_record_cache *records;
    bergy_group *writers;         /* Threads queue here rather than poll the database. */
    bergy_db_connection *writing; /* Has their open transaction, or is NULL. */
    sem_t leases;                 /* Counts the connections that may still be borrowed. */
    pthread_mutex_t idle_lock;
    bergy_db_connection *idle[CONNECTIONS_MAX];
    size_t idle_count;
} sql_store;

/* A borrowed connection, which is NULL if the database is not there, and where rows go. */
typedef struct lease {
    const bergy_db_driver *driver;
    bergy_db_connection *connection;
    bergy_arena *arena;
} lease;

static bergy_db_value integer(int64_t value)
{
    return (bergy_db_value){.kind = BERGY_DB_INTEGER, .integer = value};
}

static bergy_db_value text(const char *value)
{
    if (!value)
        return (bergy_db_value){.kind = BERGY_DB_NULL};
    return (bergy_db_value){.kind = BERGY_DB_TEXT, .bytes = bergy_bytes_of(value)};
}

static const char *text_of(bergy_db_value value)
{
    return (const char *)value.bytes.data;
}

static int64_t checksum(bergy_bytes body)
{
    return libdeflate_crc32(0, body.data, body.size);
}

static bergy_status select_rows(bergy_db_rows *out, const lease *db, bergy_db_query query,
                                bergy_error *err)
{
    *out = (bergy_db_rows){0};
    return db->connection ? db->driver->run(out, db->connection, db->arena, query, err) : BERGY_OK;
}

static bergy_status execute(const lease *db, bergy_db_query query, bergy_error *err)
{
    return db->driver->run(NULL, db->connection, db->arena, query, err);
}

static bergy_status check_version(const lease *db, bergy_error *err)
{
    bergy_db_rows rows;
    int64_t version = 0;
    BERGY_TRY(select_rows(
        &rows, db,
        QUERY("SELECT value FROM bergy_settings WHERE name = $1", text("format-version")), err));
    const char *stored = rows.count == 1 ? text_of(rows.items[0][0]) : NULL;
    if (!stored || !bergy_text_to_int64(&version, stored) || version < 1)
        return bergy_fail(err, BERGY_CORRUPT, "the catalog \"%s\" has no format version",
                          db->driver->label);
    if (version > BERGY_STORE_FORMAT_VERSION)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "the catalog \"%s\" has format version %" PRId64
                          ", but this Bergy knows only version %d; use a newer Bergy",
                          db->driver->label, version, BERGY_STORE_FORMAT_VERSION);
    return BERGY_OK;
}

/* After a failure the connection's state is in doubt, so it is closed. Returns `status`. */
static bergy_status give_back(sql_store *store, lease *db, bergy_status status)
{
    if (!db->connection)
        return status;
    if (status == BERGY_OK) {
        pthread_mutex_lock(&store->idle_lock);
        store->idle[store->idle_count++] = db->connection;
        pthread_mutex_unlock(&store->idle_lock);
    } else {
        store->driver->disconnect(db->connection);
    }
    db->connection = NULL;
    sem_post(&store->leases);
    return status;
}

static bergy_status borrow(lease *out, sql_store *store, bergy_arena *arena, bergy_error *err)
{
    *out = (lease){.driver = store->driver, .arena = arena};
    while (sem_wait(&store->leases) != 0)
        continue; /* A signal came. */
    pthread_mutex_lock(&store->idle_lock);
    if (store->idle_count > 0)
        out->connection = store->idle[--store->idle_count];
    pthread_mutex_unlock(&store->idle_lock);
    if (out->connection)
        return BERGY_OK;
    bergy_status status = store->driver->connect(&out->connection, store->driver, err);
    if (!out->connection)
        sem_post(&store->leases);
    else if (check_version(out, err) != BERGY_OK)
        return give_back(store, out, bergy_failure(err));
    return status;
}

static bergy_status query_once(bergy_db_rows *out, bergy_store *store, bergy_arena *arena,
                               bergy_db_query query, bergy_error *err)
{
    sql_store *self = (sql_store *)store;
    lease db;
    /* A builder must see the head that it was given, which its group may not have committed yet. */
    if (bergy_group_is_writer(self->writers))
        return select_rows(out, &(lease){self->driver, self->writing, arena}, query, err);
    BERGY_TRY(borrow(&db, self, arena, err));
    return give_back(self, &db, select_rows(out, &db, query, err));
}

static bergy_commit commit_of(const bergy_db_value *row)
{
    return (bergy_commit){text_of(row[0]), text_of(row[1]), text_of(row[2]), row[3].integer,
                          row[4].integer,  text_of(row[5]), row[6].integer,  text_of(row[7])};
}

/* A ref whose commit is lost must not read as an empty catalog, hence the outer join. */
static bergy_status select_ref(bergy_commit *out, bool *is_branch, const lease *db,
                               const char *name, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(select_rows(&rows, db,
                          QUERY("SELECT " COMMIT_COLUMNS ", commit_id, kind FROM bergy_refs"
                                " LEFT JOIN bergy_commits ON id = commit_id WHERE name = $1",
                                text(name)),
                          err));
    *out = (bergy_commit){0};
    if (rows.count == 0) {
        if (!bergy_text_equal(name, BERGY_MAIN_BRANCH))
            return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no branch or tag \"%s\"",
                              name);
        if (db->connection)
            return bergy_fail(err, BERGY_CORRUPT, "the catalog \"%s\" has lost its main branch",
                              db->driver->label);
        return BERGY_OK;
    }
    const bergy_db_value *row = rows.items[0];
    *out = commit_of(row);
    *is_branch = bergy_text_equal(text_of(row[9]), "branch");
    if (!bergy_text_equal(out->id, text_of(row[8])))
        return bergy_fail(err, BERGY_CORRUPT, "the catalog \"%s\" has lost the commit of \"%s\"",
                          db->driver->label, name);
    return BERGY_OK;
}

static bergy_status sql_read_ref(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                                 const char *name, bergy_error *err)
{
    lease db;
    bool is_branch;
    BERGY_TRY(borrow(&db, (sql_store *)store, arena, err));
    return give_back((sql_store *)store, &db, select_ref(out, &is_branch, &db, name, err));
}

static bergy_status sql_read_commit(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                                    const char *id, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(query_once(
        &rows, store, arena,
        QUERY("SELECT " COMMIT_COLUMNS " FROM bergy_commits WHERE id = $1", text(id)), err));
    if (rows.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no commit \"%s\"", id);
    *out = commit_of(rows.items[0]);
    return BERGY_OK;
}

static bergy_status sql_read_record(bergy_bytes *out, bergy_store *store, bergy_arena *arena,
                                    int64_t number, bergy_error *err)
{
    sql_store *self = (sql_store *)store;
    bergy_db_rows rows;
    if (bergy_record_cache_get(out, self->records, arena, number))
        return BERGY_OK;
    BERGY_TRY(query_once(
        &rows, store, arena,
        QUERY("SELECT body, crc FROM bergy_records WHERE id = $1", integer(number)), err));
    if (rows.count == 0 || checksum(rows.items[0][0].bytes) != rows.items[0][1].integer)
        return bergy_fail(err, BERGY_CORRUPT, "record %" PRId64 " of the catalog \"%s\" is %s",
                          number, self->driver->label, rows.count == 0 ? "missing" : "damaged");
    *out = rows.items[0][0].bytes;
    /* What a writer sees may yet be rolled back, and its number given to another record. */
    if (!bergy_group_is_writer(self->writers))
        bergy_record_cache_put(self->records, number, *out);
    return BERGY_OK;
}

static bergy_status sql_read_claims(bergy_claims *out, bergy_store *store, bergy_arena *arena,
                                    bergy_error *err)
{
    bergy_db_rows rows;
    bergy_db_query query = {"SELECT location, object_id, home FROM bergy_claims ORDER BY 1, 2"};
    BERGY_TRY(query_once(&rows, store, arena, query, err));
    *out = (bergy_claims){0};
    for (size_t i = 0; i < rows.count; i++) {
        const bergy_db_value *row = rows.items[i];
        BERGY_PUSH(arena, out, (bergy_claim){text_of(row[0]), text_of(row[1]), text_of(row[2])});
    }
    return BERGY_OK;
}

/* The first receipt makes their table, and leaves a setting to say so. */
static bergy_status has_receipts(bool *out, const lease *db, bergy_error *err)
{
    bergy_db_rows rows;
    bergy_db_query query = {"SELECT value FROM bergy_settings WHERE name = 'receipts'"};
    BERGY_TRY(select_rows(&rows, db, query, err));
    *out = rows.count > 0;
    return BERGY_OK;
}

static bergy_status ensure_receipts(const lease *db, bergy_error *err)
{
    static const char *const script[] = {
        ("CREATE TABLE bergy_receipts (name TEXT PRIMARY KEY, commit_id TEXT,"
         " expires_ms BIGINT NOT NULL, body TEXT NOT NULL)"),
        "CREATE INDEX bergy_receipts_by_expiry ON bergy_receipts (expires_ms)",
        "INSERT INTO bergy_settings VALUES ('receipts', 'true')",
    };
    bool is_there;
    BERGY_TRY(has_receipts(&is_there, db, err));
    for (size_t i = 0; i < BERGY_COUNT(script) && !is_there; i++)
        BERGY_TRY(execute(db, (bergy_db_query){script[i]}, err));
    return BERGY_OK;
}

static bergy_status select_receipt(bergy_receipt *out, const lease *db, const char *key,
                                   bergy_error *err)
{
    bergy_db_rows rows = {0};
    bool is_there;
    *out = (bergy_receipt){0};
    BERGY_TRY(has_receipts(&is_there, db, err));
    if (is_there)
        BERGY_TRY(select_rows(
            &rows, db,
            QUERY("SELECT commit_id, expires_ms, body FROM bergy_receipts WHERE name = $1",
                  text(key)),
            err));
    if (rows.count > 0) {
        const bergy_db_value *row = rows.items[0];
        *out = (bergy_receipt){key, text_of(row[0]), row[1].integer, text_of(row[2])};
    }
    return BERGY_OK;
}

static bergy_status insert_receipt(const lease *db, const bergy_receipt *receipt, bergy_error *err)
{
    bergy_receipt earlier;
    BERGY_TRY(select_receipt(&earlier, db, receipt->key, err));
    if (earlier.key)
        return bergy_fail(err, BERGY_EXISTS, "request \"%s\" was already made", receipt->key);
    BERGY_TRY(ensure_receipts(db, err));
    BERGY_TRY(execute(
        db,
        QUERY("DELETE FROM bergy_receipts WHERE expires_ms < $1", integer(bergy_clock_now_ms())),
        err));
    return execute(db,
                   QUERY("INSERT INTO bergy_receipts (name, commit_id, expires_ms, body)"
                         " VALUES ($1, $2, $3, $4)",
                         text(receipt->key), text(receipt->commit_id), integer(receipt->expires_ms),
                         text(receipt->body)),
                   err);
}

static bergy_status sql_read_receipt(bergy_receipt *out, bergy_store *store, bergy_arena *arena,
                                     const char *key, bergy_error *err)
{
    lease db;
    BERGY_TRY(borrow(&db, (sql_store *)store, arena, err));
    return give_back((sql_store *)store, &db, select_receipt(out, &db, key, err));
}

static bergy_status create_database(const bergy_db_driver *driver, bergy_arena *arena,
                                    bergy_error *err)
{
    const char *script = bergy_text_format(
        arena,
        "CREATE TABLE bergy_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);"
        "CREATE TABLE bergy_refs (name TEXT PRIMARY KEY, kind TEXT NOT NULL, commit_id TEXT);"
        "CREATE TABLE bergy_commits (id TEXT PRIMARY KEY, parent TEXT, merge_parent TEXT,"
        " generation BIGINT NOT NULL, root BIGINT NOT NULL, author TEXT NOT NULL,"
        " time_ms BIGINT NOT NULL, message TEXT NOT NULL);"
        "CREATE TABLE bergy_records (id %s PRIMARY KEY, body %s NOT NULL, crc BIGINT NOT NULL);"
        "CREATE TABLE bergy_claims (location TEXT NOT NULL, object_id TEXT NOT NULL,"
        " home TEXT NOT NULL, commit_id TEXT NOT NULL, PRIMARY KEY (location, object_id));"
        "INSERT INTO bergy_settings VALUES ('format-version', '%d');"
        "INSERT INTO bergy_refs VALUES ('" BERGY_MAIN_BRANCH "', 'branch', NULL);",
        driver->serial_type, driver->bytes_type, BERGY_STORE_FORMAT_VERSION);
    return driver->create(driver, script, err);
}

static bergy_status insert_batch(const lease *db, const bergy_store_batch *batch, bergy_error *err)
{
    const bergy_commit *commit = &batch->commit;
    if (batch->receipt.key)
        BERGY_TRY(insert_receipt(db, &batch->receipt, err));
    for (size_t i = 0; i < batch->records.count; i++) {
        bergy_bytes body = batch->records.items[i];
        BERGY_TRY(execute(db,
                          QUERY("INSERT INTO bergy_records (id, body, crc) VALUES ($1, $2, $3)",
                                integer(batch->first_record + (int64_t)i),
                                {.kind = BERGY_DB_BYTES, .bytes = body}, integer(checksum(body))),
                          err));
    }
    for (size_t i = 0; i < batch->claims.count; i++) {
        const bergy_claim *claim = &batch->claims.items[i];
        BERGY_TRY(execute(db,
                          QUERY("INSERT INTO bergy_claims (location, object_id, home, commit_id)"
                                " VALUES ($1, $2, $3, $4)",
                                text(claim->location), text(claim->object_id), text(claim->home),
                                text(commit->id)),
                          err));
    }
    return execute(db,
                   QUERY("INSERT INTO bergy_commits (" COMMIT_COLUMNS ")"
                         " VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                         text(commit->id), text(commit->parent), text(commit->merge_parent),
                         integer(commit->generation), integer(commit->root), text(commit->author),
                         integer(commit->time_ms), text(commit->message)),
                   err);
}

/* What one thread adds to its group's transaction. If it refuses, it has changed nothing. */
typedef bergy_status (*write_step)(const lease *db, const void *argument, bergy_error *err);

typedef struct commit_request {
    const char *branch;
    bergy_store_builder build;
    void *context;
} commit_request;

static bergy_status write_commit(const lease *db, const void *argument, bergy_error *err)
{
    const commit_request *request = argument;
    const char *branch = request->branch;
    bergy_commit head;
    bool is_branch = false;
    bergy_db_rows last;
    BERGY_TRY(select_ref(&head, &is_branch, db, branch, err));
    if (!is_branch)
        return bergy_fail(err, BERGY_INVALID, "cannot commit to \"%s\", which is a tag", branch);
    BERGY_TRY(select_rows(&last, db, (bergy_db_query){"SELECT max(id) FROM bergy_records"}, err));
    assert(last.count == 1);

    bergy_store_batch batch = {.arena = db->arena, .first_record = last.items[0][0].integer + 1};
    BERGY_TRY(request->build(&batch, &head, request->context, err));
    BERGY_TRY(insert_batch(db, &batch, err));
    return execute(db,
                   QUERY("UPDATE bergy_refs SET commit_id = $1 WHERE name = $2",
                         text(batch.commit.id), text(branch)),
                   err);
}

static bergy_status write_receipt(const lease *db, const void *receipt, bergy_error *err)
{
    return insert_receipt(db, receipt, err);
}

static bergy_status borrow_or_create(lease *out, sql_store *store, bergy_arena *arena,
                                     bergy_error *err)
{
    BERGY_TRY(borrow(out, store, arena, err));
    if (out->connection)
        return BERGY_OK;
    BERGY_TRY(create_database(store->driver, arena, err));
    BERGY_TRY(borrow(out, store, arena, err));
    if (!out->connection)
        return bergy_fail(err, BERGY_IO, "the catalog \"%s\" vanished", store->driver->label);
    return BERGY_OK;
}

static bergy_status join_transaction(lease *db, sql_store *store, bergy_arena *arena,
                                     bergy_error *err)
{
    *db = (lease){store->driver, store->writing, arena};
    if (store->writing)
        return BERGY_OK;
    BERGY_TRY(borrow_or_create(db, store, arena, err));
    store->writing = db->connection;
    BERGY_TRY(execute(db, (bergy_db_query){db->driver->begin_write}, err));
    /* A newer Bergy may have upgraded the database since this connection was made. */
    return check_version(db, err);
}

/* `status` is that of the group's last step. Returns what its caller is to be told. */
static bergy_status end_transaction(sql_store *store, lease *db, bergy_status status,
                                    bergy_error *err)
{
    bool is_refusal = status != BERGY_OK && status != BERGY_IO && status != BERGY_CORRUPT;
    bergy_error shared;
    bergy_status outcome = BERGY_OK;

    if (status == BERGY_OK || (is_refusal && bergy_group_has_members(store->writers))) {
        /* Even a failed sync may leave a log that recovery will replay. */
        if (execute(db, (bergy_db_query){"COMMIT"}, &shared) != BERGY_OK) {
            outcome = shared.code = BERGY_COMMIT_UNKNOWN;
            /* A refusal falls too, as it rested on the commits before it. */
            status = bergy_fail(err, is_refusal ? BERGY_IO : outcome, "%s", shared.message);
        }
    } else {
        outcome =
            bergy_fail(&shared, BERGY_IO, "a commit made with this one failed: %s", err->message);
    }
    store->writing = NULL;
    give_back(store, db, outcome);
    bergy_group_leave(store->writers, outcome == BERGY_OK ? NULL : &shared);
    return status;
}

static bergy_status write_durably(sql_store *store, write_step step, const void *argument,
                                  bergy_error *err)
{
    lease db;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_group_enter(store->writers);
    bergy_status status = join_transaction(&db, store, &scratch, err);
    if (status == BERGY_OK)
        status = step(&db, argument, err);
    if (status == BERGY_OK && bergy_group_may_defer(store->writers))
        status = bergy_group_await(store->writers, err);
    else
        status = end_transaction(store, &db, status, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status sql_commit(bergy_store *store, const char *branch, bergy_store_builder build,
                               void *context, bergy_error *err)
{
    commit_request request = {branch, build, context};
    return write_durably((sql_store *)store, write_commit, &request, err);
}

static bergy_status sql_write_receipt(bergy_store *store, const bergy_receipt *receipt,
                                      bergy_error *err)
{
    return write_durably((sql_store *)store, write_receipt, receipt, err);
}

static void sql_take_turn(bergy_store *store, bergy_arena *arena, const uint32_t *keys,
                          size_t count)
{
    const bergy_db_driver *driver = ((sql_store *)store)->driver;
    driver->take_turn(driver, arena, keys, count);
}

static bergy_status sql_check(bergy_strings *out, bergy_store *store, bergy_arena *arena,
                              bergy_error *err)
{
    const bergy_db_driver *driver = ((sql_store *)store)->driver;
    bergy_db_rows rows;
    /* The rest of the check must see the records as they are stored. */
    bergy_record_cache_clear(((sql_store *)store)->records);
    BERGY_TRY(query_once(&rows, store, arena, (bergy_db_query){driver->self_check}, err));
    if (rows.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no catalog at \"%s\"", driver->label);
    for (size_t i = 0; i < rows.count; i++)
        if (!bergy_text_equal(text_of(rows.items[i][0]), "ok"))
            BERGY_PUSH(arena, out, text_of(rows.items[i][0]));
    return BERGY_OK;
}

static void close_store(void *resource)
{
    sql_store *store = resource;
    for (size_t i = 0; i < store->idle_count; i++)
        store->driver->disconnect(store->idle[i]);
    sem_destroy(&store->leases);
    pthread_mutex_destroy(&store->idle_lock);
}

bergy_store *bergy_store_sql(bergy_arena *arena, const bergy_db_driver *driver)
{
    static const bergy_store_ops ops = {
        .read_ref = sql_read_ref,
        .read_commit = sql_read_commit,
        .read_record = sql_read_record,
        .read_claims = sql_read_claims,
        .commit = sql_commit,
        .take_turn = sql_take_turn,
        .check = sql_check,
        .read_receipt = sql_read_receipt,
        .write_receipt = sql_write_receipt,
    };
    sql_store *store = BERGY_NEW(arena, sql_store);
    store->store.ops = &ops;
    store->driver = driver;
    store->records = bergy_record_cache_new(arena);
    store->writers = bergy_group_new(arena);
    sem_init(&store->leases, 0, CONNECTIONS_MAX);
    pthread_mutex_init(&store->idle_lock, NULL);
    bergy_arena_defer(arena, close_store, store);
    return &store->store;
}
