/* The one commit loop. */
#include <string.h>

#include "base/compress.h"
#include "base/system.h"
#include "catalog/access/access.h"
#include "catalog/access/guard.h"
#include "catalog/client/mirror.h"
#include "catalog/collect/intact.h"
#include "catalog/collect/record.h"
#include "catalog/internal.h"
#include "catalog/meter.h"
#include "table/layout.h"
#include "table/metadata_file.h"

enum {
    /* Writers of one table take turns, so even a second attempt is rare. */
    RACES_MAX = 4,
};

typedef struct attempt {
    bergy_txn *txn;
    const char *id;
    const char *message;
    bergy_commit held; /* The newest commit that all the steps held on. */
    int64_t epoch;     /* Of garbage collection, when its files were checked. */
    bool is_stale;     /* It lost a race, and may be made again. */
    /* It does all its work while the store keeps every other writer waiting, so it cannot lose. */
    bool is_exclusive;
    bool is_void; /* On the newest commit, the steps change nothing. */
} attempt;

static bool same_entries(bergy_tree_entries a, bergy_tree_entries b)
{
    /* A record holds its object's name, so the keys need no comparing. */
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (a.items[i].record != b.items[i].record)
            return false;
    return a.count == b.count;
}

/* Whether anything that a step saw is different at `head`. */
static bergy_status has_moved(bool *out, const bergy_txn *txn, const bergy_commit *head,
                              bergy_error *err)
{
    bergy_status status = BERGY_OK;
    *out = false;
    if (txn->merge_source.id) {
        bool holds;
        BERGY_TRY(bergy_txn_keeps_merge_base(&holds, txn, head, err));
        *out = !holds;
    }
    if (head->root == txn->base.root)
        return BERGY_OK;
    for (size_t i = 0; i < txn->observations.count && status == BERGY_OK && !*out; i++) {
        const bergy_observation *seen = &txn->observations.items[i];
        bergy_tree_entries now;
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        status =
            bergy_tree_scan(&now, &scratch, txn->catalog->store, head->root, seen->prefix, err);
        *out = status == BERGY_OK && !same_entries(now, seen->entries);
        bergy_arena_release(&scratch);
    }
    return status;
}

/* The draft at that index of the map, or NULL, such that each draft is met once. */
static bergy_draft *draft_at(const bergy_txn *txn, size_t index)
{
    const bergy_map_entry *entry = &txn->drafts.entries.items[index];
    return bergy_key_is_id(entry->key) ? NULL : entry->value;
}

static bergy_status write_metadata(bergy_txn *txn, bergy_draft *draft, bergy_arena *scratch,
                                   bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_contents *contents = &draft->contents;
    bergy_object *object = bergy_arena_copy(arena, draft->object, sizeof *object);
    const char **file = &object->metadata_location;
    bergy_buffer text = {.arena = scratch};
    if (contents->table) {
        BERGY_TRY(
            bergy_layout_metadata_file(file, arena, contents->table, draft->previous_file, err));
        contents->table = bergy_metadata_keep_text(arena, contents->table);
        bergy_metadata_print(&text, contents->table);
        contents->table = bergy_metadata_stored(arena, contents->table, *file);
    } else {
        BERGY_TRY(bergy_layout_view_file(file, arena, contents->view->location,
                                         contents->view->properties, draft->previous_file, err));
        bergy_view_print(&text, contents->view);
        contents->view = bergy_view_stored(arena, contents->view, *file);
    }
    draft->object = object;
    draft->size = text.size;
    return bergy_metadata_file_write_text(txn->attempt_files.io, *file, bergy_buffer_bytes(&text),
                                          err);
}

static bergy_status write_all_metadata(bergy_txn *txn, bergy_error *err)
{
    bergy_status status = BERGY_OK;
    for (size_t i = 0; i < txn->drafts.entries.count && status == BERGY_OK; i++) {
        bergy_draft *draft = draft_at(txn, i);
        if (!draft || (!draft->contents.table && !draft->contents.view))
            continue;
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        status = write_metadata(txn, draft, &scratch, err);
        bergy_arena_release(&scratch);
    }
    return status;
}

static bergy_tree_entries add_drafts(bergy_store_batch *batch, const bergy_txn *txn)
{
    bergy_tree_entries edits = {0};
    for (size_t i = 0; i < txn->drafts.entries.count; i++) {
        const bergy_map_entry *entry = &txn->drafts.entries.items[i];
        bergy_draft *draft = entry->value;
        if (draft && draft->record == 0)
            draft->record =
                bergy_store_batch_add(batch, bergy_object_encode(batch->arena, draft->object));
        BERGY_PUSH(batch->arena, &edits, (bergy_tree_entry){entry->key, draft ? draft->record : 0});
    }
    return edits;
}

bool bergy_status_is_clash(bergy_status status)
{
    return status != BERGY_OK && status != BERGY_IO && status != BERGY_CORRUPT &&
           status != BERGY_CANCELLED && status != BERGY_DENIED;
}

static bergy_status check_files(const attempt *try, bergy_error *err)
{
    bergy_txn *txn = try->txn;
    bergy_status status = bergy_intact_drafts(txn, try->epoch, err);
    if (status != BERGY_NOT_FOUND)
        return status;
    /* A statement that runs again writes its files anew. */
    txn->was_overtaken = txn->options.is_repeatable;
    return bergy_fail(err, BERGY_CONFLICT, "cannot commit: %s", err->message);
}

/* Bring the drafts up to `head`, and write their metadata files. */
static bergy_status prepare(attempt *try, const bergy_commit *head, bergy_error *err)
{
    bergy_txn *txn = try->txn;
    /* After a collection, the check of files can rely on the head, but not on an older base. */
    bool must_rebase = try->is_stale || (try->epoch != txn->epoch && head->root != txn->base.root);
    txn->catalog->epoch = try->epoch;
    try->is_stale = false;
    if (!must_rebase)
        BERGY_TRY(has_moved(&must_rebase, txn, head, err));
    if (must_rebase) {
        bergy_status status = bergy_txn_rebase(txn, head, err);
        txn->was_overtaken = bergy_status_is_clash(status);
        BERGY_TRY(status);
    }
    try->held = *head;
    try->is_void = txn->drafts.entries.count == 0 && !txn->merge_source.id;
    BERGY_TRY(check_files(try, err));
    return write_all_metadata(txn, err);
}

/* A failure makes the store give up the commit. */
static bergy_status catch_up(attempt *try, const bergy_commit *head, bergy_error *err)
{
    if (try->is_exclusive) {
        /* The store's copy of the head does not outlive its call. */
        bergy_txn *txn = try->txn;
        bergy_store *store = txn->catalog->store;
        bergy_commit kept = {0};
        if (head->id)
            BERGY_TRY(store->ops->read_commit(&kept, store, &txn->arena, head->id, err));
        BERGY_TRY(bergy_epoch_read(&try->epoch, store, err));
        BERGY_TRY(prepare(try, &kept, err));
    } else {
        int64_t epoch;
        BERGY_TRY(bergy_epoch_read(&epoch, try->txn->catalog->store, err));
        BERGY_TRY(has_moved(&try->is_stale, try->txn, head, err));
        try->is_stale |= epoch != try->epoch;
    }
    if (try->is_stale || try->is_void)
        return bergy_fail(err, BERGY_CONFLICT, "another commit came first");
    return BERGY_OK;
}

static bergy_status build_batch(bergy_store_batch *batch, const bergy_commit *head, void *context,
                                bergy_error *err)
{
    attempt *try = context;
    const bergy_txn *txn = try->txn;
    BERGY_TRY(catch_up(try, head, err));
    const bergy_commit *source = &txn->merge_source;
    int64_t now_ms = bergy_clock_now_ms();
    batch->commit = (bergy_commit){
        .id = try->id,
        .parent = head->id,
        .merge_parent = source->id,
        .generation = (source->generation > head->generation ? source : head)->generation + 1,
        .root = head->root,
        .author = txn->options.author,
        /* Finding a commit by time relies on this order, even if the clock is set back. */
        .time_ms = now_ms > head->time_ms ? now_ms : head->time_ms,
        .message = try->message,
    };
    if (txn->catalog->is_warehouse_new)
        bergy_warehouse_remember(batch, txn->catalog);
    bergy_guard_store_owners(batch, txn);
    bergy_collect_note_steps(batch, txn);
    if (txn->receipt.key)
        batch->receipt = (bergy_receipt){txn->receipt.key, try->id, txn->receipt.expires_ms,
                                         bergy_json_text(batch->arena, txn->receipt_body)};
    for (size_t i = 0; i < txn->steps.count; i++) {
        const bergy_step *step = &txn->steps.items[i];
        bergy_claim claim = {step->claim, step->id};
        if (!step->claim)
            continue;
        BERGY_TRY(bergy_catalog_home(&claim.home, txn->catalog, batch->arena, err));
        BERGY_PUSH(batch->arena, &batch->claims, claim);
    }
    return bergy_tree_update(&batch->commit.root, batch, txn->catalog->store,
                             add_drafts(batch, txn), err);
}

/* A commit that is there was made. One that is not may yet be, so it stays in doubt. */
static bergy_status settle_unknown(const attempt *try, bergy_error *err)
{
    bergy_store *store = try->txn->catalog->store;
    bergy_commit found;
    bergy_error ignored;
    if (store->ops->read_commit(&found, store, &try->txn->arena, try->id, &ignored) == BERGY_OK)
        return BERGY_OK;
    return bergy_wrap(err, "commit %s may or may not have been made", try->id);
}

static bergy_status make_attempt(attempt *try, bergy_error *err)
{
    bergy_txn *txn = try->txn;
    bergy_store *store = txn->catalog->store;
    if (!try->is_exclusive) {
        bergy_commit head;
        BERGY_TRY(bergy_epoch_read(&try->epoch, store, err)); /* Before the head. */
        BERGY_TRY(store->ops->read_ref(&head, store, &txn->arena, txn->options.ref, err));
        BERGY_TRY(prepare(try, &head, err));
        if (try->is_void)
            return BERGY_OK;
    }
    bergy_status status = store->ops->commit(store, txn->options.ref, build_batch, try, err);
    if (try->is_void && status == BERGY_CONFLICT)
        return BERGY_OK;
    if (status == BERGY_COMMIT_UNKNOWN)
        status = settle_unknown(try, err);
    if (status == BERGY_OK) {
        bergy_counter_add(&bergy_commits_made, 1);
        txn->made_commit = try->id;
        txn->catalog->is_warehouse_new = false;
    }
    return status;
}

void bergy_txn_take_turn(bergy_txn *txn, const bergy_txn *like)
{
    bergy_store *store = txn->catalog->store;
    BERGY_VECTOR(uint32_t) keys = {0};
    if (txn->has_turn || txn->catalog->client)
        return;
    for (size_t i = 0; i < like->steps.count; i++) {
        const bergy_step *step = &like->steps.items[i];
        if (step->id && !step->creates)
            BERGY_PUSH(&txn->turn, &keys, bergy_crc32(bergy_bytes_of(step->id)));
    }
    txn->has_turn = keys.count > 0;
    if (txn->has_turn)
        store->ops->take_turn(store, &txn->turn, keys.items, keys.count);
}

static void cache_tables(const bergy_txn *txn)
{
    for (size_t i = 0; i < txn->drafts.entries.count; i++) {
        const bergy_draft *draft = draft_at(txn, i);
        if (draft && draft->contents.table)
            bergy_cache_replace(txn->catalog->cache, draft->previous_file, draft->contents.table,
                                draft->size);
    }
}

static bergy_status commit_steps(bergy_txn *txn, const char *message, bergy_error *err)
{
    if (txn->mirror)
        return bergy_mirror_commit(txn, err);
    attempt try = {txn, bergy_catalog_new_id(&txn->arena), message ? message : "", txn->base};
    bergy_txn_take_turn(txn, txn);
    bergy_status status = make_attempt(&try, err);
    for (int lost = 1; try.is_stale && status == BERGY_CONFLICT; lost++) {
        try.is_exclusive = lost == RACES_MAX;
        status = make_attempt(&try, err);
    }
    /* Before the turn ends, so that the next writer finds it cached. */
    if (status == BERGY_OK)
        cache_tables(txn);
    bergy_arena_release(&txn->turn);
    if (txn->was_overtaken || status == BERGY_CONFLICT)
        bergy_counter_add(&bergy_commit_conflicts, 1);
    if (txn->was_overtaken && !txn->options.is_repeatable)
        return bergy_txn_blame(txn, &try.held, err);
    return status;
}

bergy_status bergy_txn_commit(bergy_txn *txn, const char *message, bergy_error *err)
{
    if (txn->state != BERGY_TXN_OPEN)
        return bergy_fail(err, BERGY_INVALID, "the transaction has ended");
    /* No change is made before it is on record. */
    bergy_status status = bergy_access_flush(txn->options.access, err);
    if (status == BERGY_OK && txn->steps.count > 0)
        status = commit_steps(txn, message, err);
    if (status == BERGY_OK)
        bergy_txn_finish(txn, BERGY_TXN_COMMITTED);
    else
        bergy_txn_finish(txn,
                         status == BERGY_COMMIT_UNKNOWN ? BERGY_TXN_IN_DOUBT : BERGY_TXN_ABORTED);
    return status;
}
