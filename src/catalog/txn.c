/* The life of a transaction, and of the files that it writes. */
#include "catalog/txn.h"

#include <stdlib.h>

#include "catalog/access/access.h"
#include "catalog/client/mirror.h"
#include "catalog/internal.h"
#include "storage/proxy.h"

static bergy_status track(const char *location, bergy_io_call call, void *context, bergy_error *err)
{
    (void)err;
    bergy_tracker *tracker = context;
    bool is_new = call == BERGY_IO_CALL_CREATE || call == BERGY_IO_CALL_PUBLISH;
    if (!is_new && call != BERGY_IO_CALL_REMOVE)
        return BERGY_OK;
    pthread_mutex_lock(&tracker->lock);
    bergy_map_put(&tracker->files, bergy_bytes_of(location), is_new ? tracker : NULL);
    pthread_mutex_unlock(&tracker->lock);
    return BERGY_OK;
}

static void close_tracker(void *resource)
{
    bergy_tracker *tracker = resource;
    bergy_arena_release(&tracker->arena);
    pthread_mutex_destroy(&tracker->lock);
}

static void open_tracker(bergy_tracker *tracker, bergy_txn *txn)
{
    pthread_mutex_init(&tracker->lock, NULL);
    bergy_arena_init(&tracker->arena);
    tracker->files.arena = &tracker->arena;
    tracker->io = bergy_io_proxy(&txn->arena, txn->catalog->io,
                                 (bergy_io_hooks){.after = track, .context = tracker});
    bergy_arena_defer(&txn->arena, close_tracker, tracker);
}

/* A file that cannot be removed is only an orphan, and the failure that led here matters more. */
static void remove_files(bergy_tracker *tracker, bergy_io *io)
{
    bergy_error ignored;
    for (size_t i = 0; i < tracker->files.entries.count; i++) {
        bergy_map_entry *file = &tracker->files.entries.items[i];
        if (file->value)
            (void)bergy_io_remove(io, (const char *)file->key.data, &ignored);
        file->value = NULL;
    }
}

void bergy_txn_remove_attempt_files(bergy_txn *txn)
{
    remove_files(&txn->attempt_files, txn->catalog->io);
}

static bergy_status read_base(bergy_txn *txn, bergy_error *err)
{
    bergy_store *store = txn->catalog->store;
    if (txn->catalog->client)
        return bergy_mirror_begin(txn, err);
    if (txn->options.commit)
        return store->ops->read_commit(&txn->base, store, &txn->arena, txn->options.commit, err);
    return store->ops->read_ref(&txn->base, store, &txn->arena, txn->options.ref, err);
}

static bergy_txn *new_txn(bergy_catalog *catalog, const bergy_txn_options *options)
{
    bergy_txn *txn = calloc(1, sizeof *txn);
    if (!txn)
        abort();
    bergy_arena *arena = &txn->arena;
    bergy_arena_init(arena);
    bergy_arena_init(&txn->turn);
    txn->catalog = catalog;
    txn->epoch = catalog->epoch;
    txn->drafts.arena = arena;
    txn->found.arena = arena;
    open_tracker(&txn->files, txn);
    open_tracker(&txn->attempt_files, txn);

    bergy_txn_options given = options ? *options : (bergy_txn_options){0};
    if (!given.author)
        given.author = bergy_access_user(given.access);
    txn->options = given;
    txn->options.ref = bergy_text_copy(arena, given.ref ? given.ref : BERGY_MAIN_BRANCH);
    txn->options.commit = bergy_text_copy(arena, given.commit);
    txn->options.author = bergy_text_copy(arena, given.author ? given.author : catalog->user);
    return txn;
}

static bergy_status start(bergy_txn **out, bergy_txn *txn, bergy_error *err)
{
    *out = NULL;
    if (read_base(txn, err) != BERGY_OK) {
        bergy_txn_free(txn);
        return bergy_failure(err);
    }
    *out = txn;
    return BERGY_OK;
}

bergy_status bergy_txn_begin(bergy_txn **out, bergy_catalog *catalog,
                             const bergy_txn_options *options, bergy_error *err)
{
    return start(out, new_txn(catalog, options), err);
}

bergy_status bergy_txn_begin_again(bergy_txn **txn, const bergy_txn_options *options,
                                   bergy_error *err)
{
    assert((*txn)->was_overtaken);
    bergy_txn *next = new_txn((*txn)->catalog, options);
    bergy_txn_take_turn(next, *txn);
    bergy_txn_free(*txn);
    return start(txn, next, err);
}

bool bergy_txn_was_overtaken(const bergy_txn *txn)
{
    return txn->was_overtaken;
}

void bergy_txn_finish(bergy_txn *txn, bergy_txn_state state)
{
    assert(txn->state == BERGY_TXN_OPEN);
    txn->state = state;
    bergy_arena_release(&txn->turn);
    if (state == BERGY_TXN_IN_DOUBT)
        return;
    for (size_t i = 0; i < txn->finishers.count; i++) {
        const bergy_finisher *finisher = &txn->finishers.items[i];
        finisher->finish(finisher->context, state == BERGY_TXN_COMMITTED);
    }
    if (state == BERGY_TXN_ABORTED) {
        bergy_txn_remove_attempt_files(txn);
        remove_files(&txn->files, txn->catalog->io);
    }
}

void bergy_txn_free(bergy_txn *txn)
{
    if (!txn)
        return;
    if (txn->state == BERGY_TXN_OPEN)
        bergy_txn_finish(txn, BERGY_TXN_ABORTED);
    bergy_arena_release(&txn->arena);
    free(txn);
}

void bergy_txn_on_finish(bergy_txn *txn, void (*finish)(void *context, bool committed),
                         void *context)
{
    BERGY_PUSH(&txn->arena, &txn->finishers, (bergy_finisher){finish, context});
}

bergy_catalog *bergy_txn_catalog(const bergy_txn *txn)
{
    return txn->catalog;
}

bergy_arena *bergy_txn_arena(bergy_txn *txn)
{
    return &txn->arena;
}

size_t bergy_txn_step_count(const bergy_txn *txn)
{
    return txn->steps.count;
}

const char *bergy_txn_commit_id(const bergy_txn *txn)
{
    return txn->made_commit ? txn->made_commit : txn->base.id;
}

bool bergy_txn_is_at_head(const bergy_txn *txn)
{
    return !txn->options.commit;
}

bergy_io *bergy_txn_io(bergy_txn *txn)
{
    return txn->files.io;
}

bergy_io *bergy_txn_attempt_io(bergy_txn *txn)
{
    return txn->attempt_files.io;
}
