/* Commits of several threads that share one database transaction. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/system.h"
#include "catalog/store/store.h"
#include "support/testing.h"

enum {
    WRITERS = 12,
    ROUNDS = 30,
};

typedef struct writer {
    pthread_t thread;
    uint64_t seed;
    bergy_status fault; /* That some of its builders fail with. */
    bergy_arena arena;
    const char *ids[ROUNDS];
    bergy_status wanted[ROUNDS];
    bergy_status got[ROUNDS];
    size_t round;
} writer;

static bergy_store *store;
static atomic_int misreads;

/* Each commit's root is a record that holds the commit's id. */
static bool has_own_record(const bergy_commit *commit, bergy_arena *arena)
{
    bergy_bytes body;
    bergy_error err;
    return !commit->id || (store->ops->read_record(&body, store, arena, commit->root, &err) == 0 &&
                           bergy_bytes_equal(body, bergy_bytes_of(commit->id)));
}

static bergy_status build(bergy_store_batch *batch, const bergy_commit *head, void *context,
                          bergy_error *err)
{
    writer *self = context;
    const char *id = self->ids[self->round];
    misreads += !has_own_record(head, batch->arena);
    bergy_clock_sleep_us(200); /* Lets the others queue. */
    if (self->wanted[self->round] != BERGY_OK)
        return bergy_fail(err, self->fault, "injected");
    BERGY_PUSH(batch->arena, &batch->records, bergy_bytes_of(id));
    batch->commit =
        (bergy_commit){id, head->id, NULL, head->generation + 1, batch->first_record, "", 0, ""};
    return BERGY_OK;
}

static void *write_rounds(void *context)
{
    writer *self = context;
    bergy_error err;
    for (size_t i = 0; i < ROUNDS; i++) {
        self->round = i;
        self->ids[i] = bergy_random_uuid(&self->arena);
        self->wanted[i] = test_random(&self->seed, 8) == 0 ? self->fault : BERGY_OK;
        self->got[i] = store->ops->commit(store, BERGY_MAIN_BRANCH, build, self, &err);
    }
    return NULL;
}

/* The store holds just the commits that it acknowledged. Returns how many fell with another. */
static int race(bergy_status fault)
{
    writer *writers = BERGY_NEW_ARRAY(test_arena, writer, WRITERS);
    bergy_commit commit;
    int acknowledged = 0;
    int bystanders = 0;

    store = bergy_store_sqlite(test_arena, test_folder());
    for (size_t i = 0; i < WRITERS; i++) {
        writers[i] = (writer){.seed = i + 1, .fault = fault};
        assert_int_equal(pthread_create(&writers[i].thread, NULL, write_rounds, &writers[i]), 0);
    }
    for (size_t i = 0; i < WRITERS; i++) {
        pthread_join(writers[i].thread, NULL);
        bergy_arena_adopt(test_arena, &writers[i].arena);
    }
    for (size_t i = 0; i < (size_t)WRITERS * ROUNDS; i++) {
        const writer *one = &writers[i / ROUNDS];
        size_t round = i % ROUNDS;
        bool is_stored =
            store->ops->read_commit(&commit, store, test_arena, one->ids[round], test_err) == 0;
        assert_int_equal(is_stored, one->got[round] == BERGY_OK);
        assert_true(!is_stored || has_own_record(&commit, test_arena));
        acknowledged += is_stored;
        bystanders += one->got[round] != one->wanted[round];
    }
    assert_ok(store->ops->read_ref(&commit, store, test_arena, BERGY_MAIN_BRANCH, test_err));
    assert_int_equal(commit.generation, acknowledged);
    assert_int_equal(misreads, 0);
    return bystanders;
}

TEST(a_refused_commit_harms_no_other)
{
    assert_int_equal(race(BERGY_CONFLICT), 0);
}

TEST(a_fault_fails_its_whole_group_and_leaves_no_trace)
{
    assert_true(race(BERGY_IO) > 0);
}
