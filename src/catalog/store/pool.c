#include "catalog/store/pool.h"

#include <pthread.h>
#include <stdatomic.h>

#include "catalog/store/group.h"
#include "catalog/store/schema.h"

struct bergy_pool {
    const bergy_db_driver *driver;
    bergy_group *writers;         /* Threads queue here rather than poll the database. */
    bergy_db_connection *writing; /* Has their open transaction, or is NULL. */
    pthread_mutex_t lock;
    pthread_cond_t reader_left;
    size_t reader_count;
    bergy_db_connection **idle; /* With room for each reader's, and the writer's. */
    size_t idle_count;
    atomic_int steps_seen; /* How much of the schema is known to be committed. */
};

typedef struct collector {
    bergy_arena *arena;
    bergy_db_rows *rows;
} collector;

typedef struct write_job {
    bergy_pool_work work;
    void *context;
    bergy_arena scratch;
} write_job;

typedef struct selection {
    bergy_db_rows *rows;
    int step;
    bergy_db_query query;
} selection;

bergy_db_value *bergy_db_row_copy(bergy_arena *arena, const bergy_db_value *row, size_t count)
{
    bergy_db_value *copy = bergy_arena_copy(arena, row, count * sizeof *row);
    for (size_t i = 0; i < count; i++)
        if (row[i].kind == BERGY_DB_TEXT || row[i].kind == BERGY_DB_BYTES)
            copy[i].bytes = bergy_bytes_copy(arena, row[i].bytes);
    return copy;
}

static bergy_status collect(const bergy_db_value *row, size_t count, void *context,
                            bergy_error *err)
{
    (void)err;
    const collector *into = context;
    BERGY_PUSH(into->arena, into->rows, bergy_db_row_copy(into->arena, row, count));
    return BERGY_OK;
}

static bergy_status run(bergy_db_rows *out, bergy_lease *db, bergy_db_query query, bergy_error *err)
{
    *out = (bergy_db_rows){0};
    db->is_untried = false;
    return db->driver->run(db->connection, query, collect, &(collector){db->arena, out}, err);
}

static bergy_status read_steps(bergy_lease *db, bergy_error *err)
{
    int steps;
    BERGY_TRY(bergy_store_schema_check(&steps, db, err));
    pthread_mutex_lock(&db->pool->lock);
    if (steps > db->pool->steps_seen)
        db->pool->steps_seen = steps;
    pthread_mutex_unlock(&db->pool->lock);
    return BERGY_OK;
}

static bergy_status connect_anew(bergy_lease *db, bergy_error *err)
{
    BERGY_TRY(db->driver->connect(&db->connection, db->driver, err));
    return db->connection ? read_steps(db, err) : BERGY_OK;
}

static bergy_status fail_vanished(const bergy_lease *db, bergy_error *err)
{
    return bergy_fail(err, BERGY_IO, "the catalog \"%s\" vanished", db->driver->label);
}

bergy_status bergy_lease_select(bergy_db_rows *out, bergy_lease *db, bergy_db_query query,
                                bergy_error *err)
{
    *out = (bergy_db_rows){0};
    if (!db->connection)
        return BERGY_OK;
    /* A lease starts with a read or with BEGIN, and either can be repeated. */
    bool may_repeat = db->is_untried && db->driver->is_lost;
    bergy_status status = run(out, db, query, err);
    if (status == BERGY_OK || !may_repeat || !db->driver->is_lost(db->connection))
        return status;
    db->driver->disconnect(db->connection);
    BERGY_TRY(connect_anew(db, err));
    return db->connection ? run(out, db, query, err) : fail_vanished(db, err);
}

bergy_status bergy_lease_execute(bergy_lease *db, bergy_db_query query, bergy_error *err)
{
    bergy_db_rows ignored;
    assert(db->connection);
    return bergy_lease_select(&ignored, db, query, err);
}

/* Give it back even if this fails. */
static bergy_status borrow(bergy_lease *out, bergy_pool *pool, bergy_arena *arena, bergy_error *err)
{
    *out = (bergy_lease){.pool = pool, .driver = pool->driver, .arena = arena};
    pthread_mutex_lock(&pool->lock);
    if (pool->idle_count > 0)
        out->connection = pool->idle[--pool->idle_count];
    pthread_mutex_unlock(&pool->lock);
    out->is_untried = out->connection != NULL;
    return out->connection ? BERGY_OK : connect_anew(out, err);
}

/* After a failure the connection's state is in doubt, so it is closed. Returns `status`. */
static bergy_status give_back(const bergy_lease *db, bergy_status status)
{
    bergy_pool *pool = db->pool;
    if (db->connection && status != BERGY_OK) {
        db->driver->disconnect(db->connection);
    } else if (db->connection) {
        pthread_mutex_lock(&pool->lock);
        assert(pool->idle_count <= db->driver->readers_max);
        pool->idle[pool->idle_count++] = db->connection;
        pthread_mutex_unlock(&pool->lock);
    }
    return status;
}

bergy_status bergy_pool_read(bergy_pool *pool, bergy_arena *arena, bergy_pool_work work,
                             void *context, bergy_error *err)
{
    /* A builder must see the head that it was given, which its group may not have committed yet. */
    if (bergy_pool_is_writing(pool))
        return work(&(bergy_lease){pool, pool->driver, pool->writing, arena}, context, err);
    pthread_mutex_lock(&pool->lock);
    while (pool->reader_count == pool->driver->readers_max)
        pthread_cond_wait(&pool->reader_left, &pool->lock);
    pool->reader_count++;
    pthread_mutex_unlock(&pool->lock);

    bergy_lease db;
    bergy_status status = borrow(&db, pool, arena, err);
    if (status == BERGY_OK)
        status = work(&db, context, err);
    give_back(&db, status);

    pthread_mutex_lock(&pool->lock);
    pool->reader_count--;
    pthread_cond_signal(&pool->reader_left);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

static bergy_status select_if_there(bergy_lease *db, void *context, bergy_error *err)
{
    const selection *wanted = context;
    bergy_pool *pool = db->pool;
    if (db->connection && pool->steps_seen < wanted->step && !bergy_pool_is_writing(pool)) {
        BERGY_TRY(read_steps(db, err));
        if (pool->steps_seen < wanted->step)
            return BERGY_OK;
    }
    return bergy_lease_select(wanted->rows, db, wanted->query, err);
}

bergy_status bergy_pool_select(bergy_db_rows *out, bergy_pool *pool, bergy_arena *arena, int step,
                               bergy_db_query query, bergy_error *err)
{
    *out = (bergy_db_rows){0};
    return bergy_pool_read(pool, arena, select_if_there, &(selection){out, step, query}, err);
}

static bergy_status join_transaction(bergy_lease *db, bergy_pool *pool, bergy_arena *arena,
                                     bergy_error *err)
{
    const bergy_db_driver *driver = pool->driver;
    *db = (bergy_lease){pool, driver, pool->writing, arena};
    if (pool->writing)
        return BERGY_OK;
    BERGY_TRY(borrow(db, pool, arena, err));
    if (!db->connection) {
        BERGY_TRY(driver->create(driver, bergy_store_schema_script(arena, driver), err));
        BERGY_TRY(connect_anew(db, err));
    }
    if (!db->connection)
        return fail_vanished(db, err);
    BERGY_TRY(bergy_lease_execute(db, (bergy_db_query){driver->begin_write}, err));
    pool->writing = db->connection;
    /* Each time, as a newer Bergy may have upgraded the database since the connection was made. */
    return bergy_store_schema_update(db, err);
}

bergy_status bergy_lease_mark(bergy_lease *db, bergy_error *err)
{
    /* Work that is alone is undone with its transaction. */
    db->is_marked = bergy_group_has_members(db->pool->writers);
    return db->is_marked ? bergy_lease_execute(db, (bergy_db_query){"SAVEPOINT mark"}, err)
                         : BERGY_OK;
}

/* A COMMIT whose reply was lost may still be running. Whoever looks for it should look after. */
static void await_writer(bergy_pool *pool, bergy_arena *arena)
{
    bergy_lease db;
    bergy_error ignored;
    if (borrow(&db, pool, arena, &ignored) == BERGY_OK && db.connection)
        bergy_lease_execute(&db, (bergy_db_query){db.driver->begin_write}, &ignored);
    give_back(&db, BERGY_COMMIT_UNKNOWN);
}

static bergy_status commit(bergy_lease *db, bool is_refusal, bergy_error *err)
{
    if (is_refusal && db->is_marked)
        BERGY_TRY(bergy_lease_execute(db, (bergy_db_query){"ROLLBACK TO mark"}, err));
    /* Even a failed sync may leave a log that recovery will replay. */
    if (bergy_lease_execute(db, (bergy_db_query){"COMMIT"}, err) != BERGY_OK)
        return bergy_fail(err, BERGY_COMMIT_UNKNOWN, "%s", err->message);
    return BERGY_OK;
}

/* `status` is that of the group's last work. */
static void end_transaction(bergy_lease *db, bergy_status status, bergy_error *err)
{
    bergy_pool *pool = db->pool;
    bool is_refusal = status != BERGY_OK && status != BERGY_IO && status != BERGY_CORRUPT;
    bergy_error shared;
    bergy_status outcome;
    if (status == BERGY_OK || (is_refusal && bergy_group_has_members(pool->writers))) {
        outcome = commit(db, is_refusal, &shared);
        /* A refusal falls too, as it rested on the commits before it. */
        if (outcome != BERGY_OK)
            status = bergy_fail(err, is_refusal ? BERGY_IO : outcome, "%s", shared.message);
    } else {
        outcome =
            bergy_fail(&shared, BERGY_IO, "a commit made with this one failed: %s", err->message);
    }
    pool->writing = NULL;
    if (give_back(db, outcome) == BERGY_COMMIT_UNKNOWN)
        await_writer(pool, db->arena);
    bergy_group_end(pool->writers, status, outcome == BERGY_OK ? NULL : &shared);
}

static void lead(bergy_pool *pool, bergy_group_member *member)
{
    for (;;) {
        bergy_lease db;
        write_job *job = member->job;
        bergy_status status = join_transaction(&db, pool, &job->scratch, member->err);
        if (status == BERGY_OK)
            status = job->work(&db, job->context, member->err);
        bergy_group_member *next = status == BERGY_OK ? bergy_group_next(pool->writers) : NULL;
        if (!next) {
            end_transaction(&db, status, member->err);
            return;
        }
        member = next;
    }
}

bergy_status bergy_pool_write(bergy_pool *pool, bergy_pool_work work, void *context,
                              bergy_error *err)
{
    write_job job = {work, context};
    bergy_group_member self = {&job, err};
    bergy_arena_init(&job.scratch);
    if (bergy_group_join(pool->writers, &self))
        lead(pool, &self);
    bergy_arena_release(&job.scratch);
    return self.status;
}

bool bergy_pool_is_writing(bergy_pool *pool)
{
    return bergy_group_is_writer(pool->writers);
}

static void close_pool(void *resource)
{
    bergy_pool *pool = resource;
    for (size_t i = 0; i < pool->idle_count; i++)
        pool->driver->disconnect(pool->idle[i]);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->reader_left);
}

bergy_pool *bergy_pool_new(bergy_arena *arena, const bergy_db_driver *driver)
{
    bergy_pool *pool = BERGY_NEW(arena, bergy_pool);
    pool->driver = driver;
    pool->idle = BERGY_NEW_ARRAY(arena, bergy_db_connection *, driver->readers_max + 1);
    pool->writers = bergy_group_new(arena);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->reader_left, NULL);
    bergy_arena_defer(arena, close_pool, pool);
    return pool;
}

const bergy_db_driver *bergy_pool_driver(const bergy_pool *pool)
{
    return pool->driver;
}
