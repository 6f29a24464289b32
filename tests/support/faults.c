#include "support/faults.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/system.h"
#include "catalog/store/store.h"
#include "storage/proxy.h"
#include "support/catalog.h"

struct test_faults {
    bergy_store store;
    bergy_store *real;
    test_fault fault;
    int at;
    atomic_int calls;
    atomic_bool is_reached;
    int64_t rival_state; /* Or 0. */
};

static bool is_next(test_faults *self)
{
    bool is_hit = atomic_fetch_add(&self->calls, 1) == self->at;
    if (is_hit)
        self->is_reached = true;
    return is_hit;
}

static bool fails_before(test_faults *self, bool writes)
{
    switch (self->fault) {
    case TEST_FAULT_ERROR:
        return is_next(self);
    case TEST_FAULT_CUT_OFF:
        return is_next(self) || self->is_reached;
    case TEST_FAULT_DISK_FULL:
        return writes && (is_next(self) || self->is_reached);
    case TEST_FAULT_UNKNOWN_NOT_DONE:
        return writes && is_next(self);
    default:
        return false;
    }
}

static bergy_status enter(void *self, bool writes, bergy_error *err)
{
    return fails_before(self, writes) ? bergy_fail(err, BERGY_IO, "injected fault") : BERGY_OK;
}

static bergy_status leave_write(test_faults *self, test_fault kill, bergy_error *err)
{
    if (self->fault == kill && is_next(self))
        raise(SIGKILL);
    bool is_lost =
        self->fault == TEST_FAULT_UNKNOWN_DONE || self->fault == TEST_FAULT_UNKNOWN_CUT_OFF;
    return is_lost && is_next(self) ? bergy_fail(err, BERGY_IO, "injected fault") : BERGY_OK;
}

static bool is_write(bergy_io_call call)
{
    return call == BERGY_IO_CALL_CREATE || call == BERGY_IO_CALL_PUBLISH;
}

static bergy_status before_io(const char **location, bergy_io_call call, bergy_arena *scratch,
                              void *self, bergy_error *err)
{
    (void)location;
    (void)scratch;
    return enter(self, is_write(call), err);
}

static bergy_status after_io(const char *location, bergy_io_call call, void *self, bergy_error *err)
{
    test_faults *faults = self;
    (void)location;
    if (call == BERGY_IO_CALL_REMOVE && faults->fault == TEST_FAULT_KILL_AFTER_FILE &&
        is_next(faults))
        raise(SIGKILL);
    return is_write(call) ? leave_write(self, TEST_FAULT_KILL_AFTER_FILE, err) : BERGY_OK;
}

/* Storage still works, so a writer that wrongly cleans up does its harm. */
static bergy_status enter_store(bergy_store *store, bergy_error *err)
{
    const test_faults *self = (const test_faults *)store;
    if (self->fault == TEST_FAULT_UNKNOWN_CUT_OFF && self->is_reached)
        return bergy_fail(err, BERGY_IO, "injected fault");
    return enter(store, false, err);
}

static bergy_store *real(bergy_store *store)
{
    return ((test_faults *)store)->real;
}

static bergy_status read_ref(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                             const char *name, bergy_error *err)
{
    BERGY_TRY(enter_store(store, err));
    return real(store)->ops->read_ref(out, real(store), arena, name, err);
}

static bergy_status read_commit(bergy_commit *out, bergy_store *store, bergy_arena *arena,
                                const char *id, bergy_error *err)
{
    BERGY_TRY(enter_store(store, err));
    return real(store)->ops->read_commit(out, real(store), arena, id, err);
}

static bergy_status read_record(bergy_bytes *out, bergy_store *store, bergy_arena *arena,
                                int64_t number, bergy_error *err)
{
    BERGY_TRY(enter_store(store, err));
    return real(store)->ops->read_record(out, real(store), arena, number, err);
}

static bergy_status read_claims(bergy_claims *out, bergy_store *store, bergy_arena *arena,
                                bergy_error *err)
{
    BERGY_TRY(enter_store(store, err));
    return real(store)->ops->read_claims(out, real(store), arena, err);
}

static bergy_status die(bergy_store_batch *batch, const bergy_commit *head, void *context,
                        bergy_error *err)
{
    (void)batch;
    (void)head;
    (void)context;
    raise(SIGKILL);
    return bergy_fail(err, BERGY_IO, "still alive");
}

static bergy_status commit(bergy_store *store, const char *branch, bergy_store_builder build,
                           void *context, bergy_error *err)
{
    test_faults *self = (test_faults *)store;
    if (self->rival_state)
        test_faults_restore(self, self->rival_state);
    self->rival_state = 0;
    if (enter(self, true, err) != BERGY_OK) {
        if (self->fault == TEST_FAULT_UNKNOWN_NOT_DONE)
            err->code = BERGY_COMMIT_UNKNOWN;
        return bergy_failure(err);
    }
    if (self->fault == TEST_FAULT_KILL_IN_COMMIT && is_next(self))
        build = die;
    BERGY_TRY(self->real->ops->commit(self->real, branch, build, context, err));
    if (leave_write(self, TEST_FAULT_KILL_AFTER_COMMIT, err) != BERGY_OK)
        return bergy_fail(err, BERGY_COMMIT_UNKNOWN, "%s", err->message);
    return BERGY_OK;
}

static void take_turn(bergy_store *store, bergy_arena *arena, const uint32_t *keys, size_t count)
{
    real(store)->ops->take_turn(real(store), arena, keys, count);
}

static bergy_status check(bergy_strings *out, bergy_store *store, bergy_arena *arena,
                          bergy_error *err)
{
    return real(store)->ops->check(out, real(store), arena, err);
}

static bergy_status read_receipt(bergy_receipt *out, bergy_store *store, bergy_arena *arena,
                                 const char *key, bergy_error *err)
{
    BERGY_TRY(enter_store(store, err));
    return real(store)->ops->read_receipt(out, real(store), arena, key, err);
}

static bergy_status read_home(const char **out, bergy_store *store, bergy_arena *arena,
                              bergy_error *err)
{
    BERGY_TRY(enter_store(store, err));
    return real(store)->ops->read_home(out, real(store), arena, err);
}

bergy_catalog *test_faults_open(test_faults **out, const char *lake)
{
    static const bergy_store_ops ops = {read_ref,    read_commit,  read_record,
                                        read_claims, commit,       take_turn,
                                        check,       read_receipt, .read_home = read_home};
    test_faults *self = BERGY_NEW(test_arena, test_faults);
    self->store.ops = &ops;
    self->real = bergy_store_sqlite(test_arena, lake);
    self->store.pool = self->real->pool;
    bergy_io_hooks hooks = {before_io, after_io, self};
    *out = self;
    return test_open_catalog((bergy_catalog_options){
        .lake = lake,
        .cache_size = 1,
        .io = bergy_io_proxy(test_arena, bergy_io_local(), hooks),
        .store = &self->store,
    });
}

void test_faults_arm(test_faults *faults, test_fault fault, int at)
{
    faults->fault = fault;
    faults->at = at;
    faults->calls = 0;
    faults->is_reached = false;
}

bool test_faults_disarm(test_faults *faults)
{
    faults->fault = TEST_FAULT_NONE;
    faults->rival_state = 0;
    return faults->is_reached;
}

int64_t test_faults_state(test_faults *faults)
{
    bergy_commit head;
    assert_ok(
        faults->real->ops->read_ref(&head, faults->real, test_arena, BERGY_MAIN_BRANCH, test_err));
    return head.root;
}

static bergy_status build_restoration(bergy_store_batch *batch, const bergy_commit *head,
                                      void *state, bergy_error *err)
{
    (void)err;
    batch->commit = *head;
    batch->commit.id = bergy_random_uuid(batch->arena);
    batch->commit.parent = head->id;
    batch->commit.generation++;
    batch->commit.root = *(const int64_t *)state;
    return BERGY_OK;
}

void test_faults_restore(test_faults *faults, int64_t state)
{
    bergy_store *store = faults->real;
    if (test_faults_state(faults) != state)
        assert_ok(
            store->ops->commit(store, BERGY_MAIN_BRANCH, build_restoration, &state, test_err));
}

void test_faults_overtake(test_faults *faults, int64_t state)
{
    faults->rival_state = state;
}
