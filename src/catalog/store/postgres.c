/* The PostgreSQL driver: the same tables, in the first schema of the connection's search path. */
#include <pthread.h>
#include <string.h>

#include "base/system.h"
#include "catalog/store/pq.h"

/* Advisory locks are shared by all programs on a database. Ours have "Berg" as their high half. */
#define LOCK_BASE "4784355965858217984"
#define OUR_TABLES "c.relkind = 'r' AND c.relname LIKE 'bergy\\_%' AND pg_table_is_visible(c.oid)"

enum {
    TURN_TIMEOUT_US = 10 * 1000 * 1000,
    /* The server's lock table is small, so a larger commit goes without a turn. */
    TURN_KEYS_MAX = 64,
};

typedef struct turn turn;

typedef struct postgres_driver {
    bergy_db_driver driver;
    const char *url;
    pthread_mutex_t lock;        /* Of all that follows. */
    bergy_db_connection *keeper; /* Holds this process's turns, which end if it dies. Or NULL. */
    turn *turns;
    char home[160];
} postgres_driver;

struct turn {
    postgres_driver *postgres;
    turn *next;
    uint32_t keys[TURN_KEYS_MAX];
    size_t count; /* Of the keys that it holds. */
};

static bergy_status keep_integer(const bergy_db_value *row, size_t count, void *out,
                                 bergy_error *err)
{
    (void)count;
    (void)err;
    *(int64_t *)out = row[0].integer;
    return BERGY_OK;
}

static bergy_status count_tables(int64_t *out, bergy_db_connection *connection, bergy_error *err)
{
    bergy_db_query query = {"SELECT count(*) FROM pg_class c WHERE " OUR_TABLES};
    *out = 0;
    return bergy_pq_run(connection, query, keep_integer, out, err);
}

static bergy_status postgres_connect(bergy_db_connection **out, const bergy_db_driver *driver,
                                     bergy_error *err)
{
    int64_t tables;
    BERGY_TRY(bergy_pq_connect(out, ((const postgres_driver *)driver)->url, driver->label, err));
    bergy_status status = count_tables(&tables, *out, err);
    if (status != BERGY_OK || tables == 0) {
        bergy_pq_disconnect(*out);
        *out = NULL;
    }
    return status;
}

static bergy_status create_once(bergy_db_connection *connection, const char *script,
                                bergy_error *err)
{
    int64_t tables;
    /* Taken outside any transaction, so that the next one sees the tables of whoever held it. */
    bergy_db_query lock = {"SELECT pg_advisory_lock(" LOCK_BASE " - 1);"};
    BERGY_TRY(bergy_pq_run(connection, lock, NULL, NULL, err));
    BERGY_TRY(count_tables(&tables, connection, err));
    /* A script is one transaction. */
    return tables > 0 ? BERGY_OK
                      : bergy_pq_run(connection, (bergy_db_query){script}, NULL, NULL, err);
}

static bergy_status postgres_create(const bergy_db_driver *driver, const char *script,
                                    bergy_error *err)
{
    bergy_db_connection *connection;
    const postgres_driver *postgres = (const postgres_driver *)driver;
    BERGY_TRY(bergy_pq_connect(&connection, postgres->url, driver->label, err));
    bergy_status status = create_once(connection, script, err);
    bergy_pq_disconnect(connection);
    return status;
}

static void drop_keeper(postgres_driver *postgres)
{
    if (postgres->keeper)
        bergy_pq_disconnect(postgres->keeper);
    postgres->keeper = NULL;
}

static bergy_status ask_keeper(postgres_driver *postgres, bergy_db_query query,
                               bergy_db_visitor visit, void *context, bergy_error *err)
{
    if (!postgres->keeper)
        BERGY_TRY(bergy_pq_connect(&postgres->keeper, postgres->url, postgres->driver.label, err));
    bergy_status status = bergy_pq_run(postgres->keeper, query, visit, context, err);
    if (status != BERGY_OK)
        drop_keeper(postgres);
    return status;
}

static void unlock_keys(turn *self)
{
    for (; self->count > 0; self->count--) {
        int64_t was_held;
        bergy_error ignored;
        bergy_db_value key = bergy_db_integer(self->keys[self->count - 1]);
        if (self->postgres->keeper)
            ask_keeper(
                self->postgres,
                BERGY_DB_QUERY("SELECT pg_advisory_unlock(" LOCK_BASE " + $1)::int::bigint", key),
                keep_integer, &was_held, &ignored);
    }
}

/* A session gets a lock that it already holds, so threads must look at each other's. */
static bool is_held_here(const postgres_driver *postgres, const uint32_t *keys, size_t count)
{
    for (const turn *other = postgres->turns; other; other = other->next)
        for (size_t i = 0; i < other->count; i++)
            for (size_t j = 0; j < count; j++)
                if (other->keys[i] == keys[j])
                    return true;
    return false;
}

/* False if it is worth trying again. Holding nothing while waiting rules out deadlock. */
static bool try_turn(turn *self, const uint32_t *keys, size_t count)
{
    if (is_held_here(self->postgres, keys, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        int64_t is_ours = 0;
        bergy_error ignored;
        bergy_status status = ask_keeper(self->postgres,
                                         BERGY_DB_QUERY("SELECT pg_try_advisory_lock(" LOCK_BASE
                                                        " + $1)::int::bigint",
                                                        bergy_db_integer(keys[i])),
                                         keep_integer, &is_ours, &ignored);
        if (status != BERGY_OK || !is_ours) {
            unlock_keys(self);
            return status != BERGY_OK;
        }
        self->keys[self->count++] = keys[i];
    }
    return true;
}

static void end_turn(void *resource)
{
    turn *self = resource;
    pthread_mutex_lock(&self->postgres->lock);
    unlock_keys(self);
    turn **link = &self->postgres->turns;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    pthread_mutex_unlock(&self->postgres->lock);
}

static void postgres_take_turn(const bergy_db_driver *driver, bergy_arena *arena,
                               const uint32_t *keys, size_t count)
{
    if (count > TURN_KEYS_MAX)
        return;
    postgres_driver *postgres = (postgres_driver *)driver;
    turn *self = BERGY_NEW(arena, turn);
    self->postgres = postgres;
    int64_t deadline_us = bergy_clock_monotonic_us() + TURN_TIMEOUT_US;
    pthread_mutex_lock(&postgres->lock);
    while (!try_turn(self, keys, count) && bergy_clock_monotonic_us() < deadline_us) {
        pthread_mutex_unlock(&postgres->lock);
        bergy_clock_sleep_us(500 + bergy_random_id() % 3000);
        pthread_mutex_lock(&postgres->lock);
    }
    self->next = postgres->turns;
    postgres->turns = self;
    pthread_mutex_unlock(&postgres->lock);
    bergy_arena_defer(arena, end_turn, self);
}

static bergy_status keep_home(const bergy_db_value *row, size_t count, void *context,
                              bergy_error *err)
{
    (void)count;
    postgres_driver *postgres = context;
    if (row[0].kind != BERGY_DB_TEXT || row[0].bytes.size >= sizeof postgres->home)
        return bergy_fail(err, BERGY_INVALID, "no schema of the search path exists in \"%s\"",
                          postgres->driver.label);
    memcpy(postgres->home, row[0].bytes.data, row[0].bytes.size);
    return BERGY_OK;
}

/* It is the same by any host name and on a promoted standby, and differs in a restored dump. */
static bergy_status postgres_read_home(const char **out, const bergy_db_driver *driver,
                                       bergy_arena *arena, bergy_error *err)
{
    bergy_db_query query = {
        "SELECT 'postgresql:' || system_identifier || '/' || d.oid || '/' || current_schema()"
        " FROM pg_control_system(), pg_database d WHERE d.datname = current_database()"};
    postgres_driver *postgres = (postgres_driver *)driver;
    bergy_status status = BERGY_OK;
    pthread_mutex_lock(&postgres->lock);
    /* The first failure may be that of a connection which had lain idle. */
    for (int tries = 0; tries < 2 && !postgres->home[0]; tries++)
        status = ask_keeper(postgres, query, keep_home, postgres, err);
    *out = bergy_text_copy(arena, postgres->home);
    pthread_mutex_unlock(&postgres->lock);
    return status;
}

static void close_driver(void *resource)
{
    postgres_driver *postgres = resource;
    drop_keeper(postgres);
    pthread_mutex_destroy(&postgres->lock);
}

bergy_status bergy_store_postgres(bergy_store **out, bergy_arena *arena, const char *url,
                                  bergy_error *err)
{
    static const bergy_db_driver driver = {
        .serial_type = "BIGINT",
        .key_type = "TEXT COLLATE \"C\"",
        .bytes_type = "BYTEA",
        .begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        /* This mode admits readers. At this level, later statements see the last writer's rows. */
        .begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED;"
                       "LOCK TABLE bergy_settings IN EXCLUSIVE MODE",
        .self_check = "SELECT 'ok' UNION ALL"
                      " SELECT 'PostgreSQL runs with fsync off, so a crash can lose commits'"
                      " WHERE current_setting('fsync') = 'off' UNION ALL"
                      " SELECT 'table ' || c.relname || ' is unlogged, so a crash empties it'"
                      " FROM pg_class c WHERE c.relpersistence <> 'p' AND " OUR_TABLES,
        .list_columns = "SELECT c.relname::text, a.attname::text FROM pg_class c"
                        " JOIN pg_attribute a ON a.attrelid = c.oid"
                        " WHERE a.attnum > 0 AND NOT a.attisdropped AND " OUR_TABLES
                        " ORDER BY c.relname, a.attnum",
        .readers_max = 8,
        .may_rewind = true,
        .connect = postgres_connect,
        .create = postgres_create,
        .run = bergy_pq_run,
        .is_lost = bergy_pq_is_lost,
        .disconnect = bergy_pq_disconnect,
        .take_turn = postgres_take_turn,
        .read_home = postgres_read_home,
    };
    postgres_driver *postgres = BERGY_NEW(arena, postgres_driver);
    postgres->driver = driver;
    postgres->url = bergy_text_copy(arena, url);
    BERGY_TRY(bergy_pq_label(&postgres->driver.label, arena, url, err));
    pthread_mutex_init(&postgres->lock, NULL);
    bergy_arena_defer(arena, close_driver, postgres);
    *out = bergy_store_sql(arena, &postgres->driver);
    return BERGY_OK;
}
