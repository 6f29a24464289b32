/*
 * Collection with no grace period races with writers, and with all that brings old files back.
 * Each thread has a catalog of its own, as a process would. $BERGY_MODEL_SEED picks other runs.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "catalog/collect/collect.h"
#include "catalog/refs.h"
#include "support/garbage.h"

#define TEXT(...) bergy_text_format(&self->arena, __VA_ARGS__)

enum {
    ROUNDS = 25,
};

typedef struct actor {
    void (*step)(struct actor *self, int round);
    uint64_t seed;
    bergy_arena arena;
    bergy_catalog *catalog;
    bergy_session *session;
    const char *value; /* The first cell of the last query. */
    bergy_error last;
    bergy_error fault; /* The first failure that must not happen. */
    bergy_strings commits;
    bergy_strings roots; /* A table that this actor made, and then its rows, in turn. */
    int64_t total;
} actor;

static atomic_int working;

static bergy_status read_value(actor *self, bergy_rows *rows)
{
    bool found;
    bergy_buffer text = {.arena = &self->arena};
    BERGY_TRY(bergy_rows_next(&found, rows, &self->last));
    if (found)
        bergy_rows_print_text(&text, rows, 0);
    self->value = bergy_buffer_text(&text);
    return BERGY_OK;
}

static bool attempt(actor *self, const char *sql)
{
    bergy_result result;
    bergy_status status =
        bergy_session_execute(&result, self->session, &(bergy_script){sql}, &self->last);
    if (status == BERGY_OK && result.rows)
        status = read_value(self, result.rows);
    bergy_session_finish(self->session);
    return status == BERGY_OK;
}

static void must(actor *self, const char *sql)
{
    if (!attempt(self, sql) && self->fault.code == BERGY_OK)
        bergy_error_set(&self->fault, self->last.code, "%s: %s", sql, self->last.message);
}

static const char *rows_of(const char *table, actor *self)
{
    return TEXT("SELECT coalesce(string_agg(a::VARCHAR, ',' ORDER BY a), '') FROM %s", table);
}

/* A write may lose its files to a collection that waits for none. It must then change nothing. */
static void write_rows(actor *self, int round)
{
    if (attempt(self, TEXT("INSERT INTO t VALUES (%d), (0)", round + 1)))
        self->total += round + 1;
    if (test_random(&self->seed, 2))
        attempt(self, "DELETE FROM t WHERE a = 0");
    else if (test_random(&self->seed, 2))
        attempt(self, "ALTER TABLE t EXECUTE optimize");
}

static void keep_root(actor *self, const char *table)
{
    must(self, rows_of(table, self));
    BERGY_PUSH(&self->arena, &self->roots, table);
    BERGY_PUSH(&self->arena, &self->roots, self->value);
}

static void revive(actor *self, int round)
{
    bergy_ref ref;
    if (bergy_ref_read(&ref, self->catalog, &self->arena, "main", &self->fault) != BERGY_OK)
        return;
    BERGY_PUSH(&self->arena, &self->commits, ref.head.id);
    size_t back = test_random(&self->seed, self->commits.count < 3 ? self->commits.count : 3);
    const char *old = self->commits.items[self->commits.count - 1 - back];
    if (test_random(&self->seed, 2)) {
        if (attempt(self, TEXT("CREATE BRANCH b%d FROM \"%s\"", round, old)))
            keep_root(self, TEXT("\"t@b%d\"", round));
    } else if (attempt(self, TEXT("CREATE TABLE c%d CLONE \"t#%s\"", round, old))) {
        keep_root(self, TEXT("c%d", round));
        must(self, TEXT("DROP TABLE c%d", round));
        must(self, TEXT("UNDROP TABLE c%d", round));
    }
}

static void collect(actor *self, int round)
{
    (void)round;
    must(self, test_random(&self->seed, 3) ? EXPIRE_ALL("t") : REMOVE_ORPHANS("t"));
    bergy_clock_sleep_us((int64_t)test_random(&self->seed, 20000));
}

static void *act(void *context)
{
    actor *self = context;
    bool collects = self->step == collect;
    for (int round = 0; collects ? working > 0 : round < ROUNDS; round++)
        self->step(self, round);
    working -= !collects;
    return NULL;
}

static void close_actor(void *resource)
{
    actor *self = resource;
    bergy_session_close(self->session);
    bergy_catalog_close(self->catalog);
    bergy_arena_release(&self->arena);
}

static actor *race(void)
{
    static void (*const steps[])(actor *, int) = {write_rows, revive, collect, collect};
    const char *chosen = getenv("BERGY_MODEL_SEED");
    actor *actors = BERGY_NEW_ARRAY(test_arena, actor, BERGY_COUNT(steps));
    pthread_t threads[BERGY_COUNT(steps)];
    working = 2;
    for (size_t i = 0; i < BERGY_COUNT(steps); i++) {
        actors[i] = (actor){steps[i], 1 + i + 100 * (chosen ? strtoull(chosen, NULL, 10) : 0)};
        bergy_arena_init(&actors[i].arena);
        assert_ok(bergy_catalog_open(&actors[i].catalog, &(bergy_catalog_options){test_lake()},
                                     test_err));
        actors[i].session = bergy_session_open(actors[i].catalog);
        bergy_arena_defer(test_arena, close_actor, &actors[i]);
    }
    for (size_t i = 0; i < BERGY_COUNT(steps); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, act, &actors[i]), 0);
    for (size_t i = 0; i < BERGY_COUNT(steps); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < BERGY_COUNT(steps); i++)
        if (actors[i].fault.code != BERGY_OK)
            fail_msg("%s", actors[i].fault.message);
    return actors;
}

TEST(no_root_loses_a_file_and_no_garbage_outlives_the_roots)
{
    run_sql("CREATE TABLE t (a INT)" NO_GRACE "; INSERT INTO t VALUES (0)");
    actor *writer = race();
    actor *self = writer + 1;
    test_assert_sound();
    assert_true(writer->total > 0 && self->roots.count > 0);
    assert_int_equal(strtoll(run_sql("SELECT sum(a) FROM t"), NULL, 10), writer->total);
    for (size_t i = 0; i < self->roots.count; i += 2)
        assert_rows(rows_of(self->roots.items[i], self), self->roots.items[i + 1]);

    for (int round = 0; round < ROUNDS; round++)
        run_sql("DROP BRANCH IF EXISTS b%d", round);
    for (int round = 0; round < ROUNDS; round++)
        run_sql("DROP TABLE IF EXISTS c%d PURGE", round);
    run_sql(EXPIRE_ALL("t") "; " REMOVE_ORPHANS("t"));
    const char *needed =
        run_sql("SELECT (SELECT count(*) FROM t.files) + (SELECT count(*) FROM t.manifests) + 2");
    assert_int_equal(test_count_stored(""), strtoll(needed, NULL, 10));
}
