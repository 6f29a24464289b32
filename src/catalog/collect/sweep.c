/*
 * A run lists files, marks those that the roots need, condemns the rest and deletes them.
 *
 * It marks a last time while it holds the store's write lock, so no root can appear between that
 * and the record of the condemned files. From then on collect/intact.h keeps them out of commits.
 */
#include "catalog/collect/sweep.h"

#include <string.h>

#include "base/system.h"
#include "catalog/collect/record.h"
#include "catalog/internal.h"
#include "storage/location.h"

enum {
    CONDEMNED_MAX = 50000, /* In one record. */
    REMOVED_AT_ONCE = 1000,
    RUNS_MAX = 8,
};

typedef enum verdict {
    KEEP,
    TOO_YOUNG,
    GO,
} verdict;

typedef struct batch {
    bergy_sweep *sweep;
    const char *key;
    BERGY_VECTOR(bergy_candidate *) files;
    bergy_strings locations;
    bergy_status failure;
} batch;

/* Hadoop's checksums and markers, which Spark leaves too, and the pointer of a table by path. */
static bool is_hidden(const bergy_candidate *candidate)
{
    const char *name = strrchr(candidate->file.location, '/') + 1;
    return *name == '.' || *name == '_' || bergy_text_equal(name, "version-hint.text");
}

static bool is_wanted(const bergy_sweep *self, const bergy_candidate *candidate)
{
    const bergy_collect_options *options = &self->options;
    const bergy_area *area = candidate->area;
    if (options->under && !bergy_text_starts_with(candidate->file.location, options->under))
        return false;
    if (candidate->kind == BERGY_GARBAGE_METADATA)
        return !options->is_orphan_removal;
    if (candidate->kind != BERGY_GARBAGE_ORPHAN)
        return true;
    /* A location that a user chose may have found another use since its table was dropped. */
    if (area->is_dead)
        return bergy_area_is_generated(area);
    return options->takes_orphans && !is_hidden(candidate);
}

static verdict judge(const bergy_sweep *self, const bergy_candidate *candidate)
{
    const bergy_collect_options *options = &self->options;
    const bergy_area *area = candidate->area;
    const bergy_wishes *wishes =
        bergy_map_get(&self->wishes, bergy_bytes_of(area->claim.object_id));
    if (*candidate->is_needed || candidate->is_deleted || !is_wanted(self, candidate) ||
        (wishes && (wishes->forbids || wishes->a_branch_forbids)) ||
        !bergy_sweep_owns(self, candidate))
        return KEEP;
    bool is_orphan = candidate->kind == BERGY_GARBAGE_ORPHAN;
    if (options->is_purge && !is_orphan && area->is_dead)
        return GO;
    int64_t modified_ms = candidate->file.modified_ms;
    if (modified_ms < candidate->replaced_ms)
        modified_ms = candidate->replaced_ms;
    bool has_cutoff =
        options->older_than_ms != 0 && !area->is_dead &&
        (options->is_orphan_removal || is_orphan || candidate->kind == BERGY_GARBAGE_METADATA);
    if (has_cutoff && modified_ms > options->older_than_ms)
        return TOO_YOUNG;
    int64_t grace_ms = wishes ? wishes->grace_ms : BERGY_DAY_MS;
    return modified_ms > options->now_ms - grace_ms ? TOO_YOUNG : GO;
}

static bergy_candidate *candidate_at(const bergy_sweep *self, size_t index)
{
    return self->candidates.entries.items[index].value;
}

static void choose(batch *out)
{
    bergy_sweep *self = out->sweep;
    out->files.count = 0;
    out->locations.count = 0;
    for (bergy_garbage_kind kind = 0; kind < BERGY_GARBAGE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < self->candidates.entries.count; i++) {
            bergy_candidate *candidate = candidate_at(self, i);
            if (candidate->kind != kind || out->files.count == CONDEMNED_MAX ||
                judge(self, candidate) != GO)
                continue;
            BERGY_PUSH(self->arena, &out->files, candidate);
            BERGY_PUSH(self->arena, &out->locations, candidate->file.location);
        }
    }
}

static bergy_status mark_and_record(bergy_lease *db, void *context, bergy_error *err)
{
    batch *next = context;
    next->failure = bergy_sweep_mark(next->sweep, err);
    /* As a refusal, so that the commits which share this transaction do not fail with it. */
    if (next->failure != BERGY_OK)
        return BERGY_CONFLICT;
    choose(next);
    BERGY_TRY(bergy_lease_mark(db, err));
    return bergy_condemned_write(db, next->key, next->locations, err);
}

static bergy_status condemn(batch *next, bergy_error *err)
{
    bergy_sweep *self = next->sweep;
    /* This one catches up with the time that classifying took, so the last has little to read. */
    BERGY_TRY(bergy_sweep_mark(self, err));
    choose(next);
    if (next->files.count == 0 || bergy_catalog_is_rest(self->catalog))
        return BERGY_OK;
    next->key = bergy_catalog_new_id(self->arena);
    bergy_status status = bergy_pool_write(self->catalog->store->pool, mark_and_record, next, err);
    if (status == BERGY_CONFLICT && next->failure != BERGY_OK)
        return next->failure;
    return status;
}

static void count(bergy_file_tally *tally, const bergy_candidate *candidate)
{
    tally->files++;
    tally->bytes += candidate->file.size;
}

static bergy_status carry_out(bergy_collection *out, bergy_arena *arena, const batch *next,
                              bergy_error *err)
{
    const bergy_sweep *self = next->sweep;
    size_t total = next->files.count;
    for (size_t first = 0, end; first < total; first = end) {
        bergy_garbage_kind kind = next->files.items[first]->kind;
        for (end = first; end < total && end - first < REMOVED_AT_ONCE; end++)
            if (next->files.items[end]->kind != kind)
                break;
        BERGY_TRY(bergy_sweep_report(self, (1 + (double)first / (double)total) / 2, err));
        if (!self->options.is_dry_run)
            BERGY_TRY(bergy_io_remove_all(self->catalog->io, next->locations.items + first,
                                          end - first, err));
        for (size_t i = first; i < end; i++) {
            bergy_candidate *candidate = next->files.items[i];
            candidate->is_deleted = true;
            candidate->area->file_count--;
            count(&out->deleted, candidate);
            out->deleted_by_kind[kind]++;
            BERGY_PUSH(arena, &out->locations, bergy_text_copy(arena, candidate->file.location));
        }
    }
    return next->key ? bergy_condemned_forget(self->catalog->store, next->key, err) : BERGY_OK;
}

/* A place that was emptied is not the lake's for ever. */
static bergy_status tidy(const bergy_sweep *self, bergy_error *err)
{
    bergy_store *store = self->catalog->store;
    if (self->options.is_dry_run || bergy_catalog_is_rest(self->catalog))
        return BERGY_OK;
    for (size_t i = 0; i < self->areas.count; i++)
        if (self->areas.items[i]->is_dead && self->areas.items[i]->file_count == 0)
            BERGY_TRY(bergy_claim_forget(store, &self->areas.items[i]->claim, err));
    return bergy_condemned_tidy(store, self->catalog->io, self->arena, err);
}

static bergy_status survey(bergy_sweep *self, bergy_error *err)
{
    bergy_store *store = self->catalog->store;
    /* Before the roots, or a table that is created in between would seem to have none. */
    if (!bergy_catalog_is_rest(self->catalog)) {
        BERGY_TRY(store->ops->read_claims(&self->claims, store, self->arena, err));
        if (self->claims.count == 0)
            return BERGY_OK;
        BERGY_TRY(bergy_catalog_home(&self->home, self->catalog, self->arena, err));
    }
    BERGY_TRY(bergy_roots_find(&self->roots, self->finder, err));
    BERGY_TRY(bergy_sweep_list(self, err));
    if (self->candidates.entries.count == 0)
        return BERGY_OK;
    BERGY_TRY(bergy_sweep_mark(self, err));
    return bergy_sweep_classify(self, err);
}

static bergy_status sweep(bergy_collection *out, bergy_arena *arena, bergy_sweep *self,
                          bergy_error *err)
{
    if (self->options.under) {
        const char *under;
        BERGY_TRY(bergy_location_resolve(&under, self->arena, self->options.under, err));
        self->options.under = bergy_location_join(self->arena, under, "");
    }
    if (survey(self, err) != BERGY_OK)
        return bergy_wrap(err, "deleting no file");
    out->before = out->deleted;
    for (size_t i = 0; i < self->candidates.entries.count; i++)
        count(&out->before, candidate_at(self, i));
    for (bool is_full = self->candidates.entries.count > 0; is_full;) {
        batch next = {self};
        if (self->options.is_dry_run)
            choose(&next);
        else
            BERGY_TRY(condemn(&next, err));
        BERGY_TRY(carry_out(out, arena, &next, err));
        is_full = next.files.count == CONDEMNED_MAX;
    }
    for (size_t i = 0; i < self->candidates.entries.count; i++)
        if (judge(self, candidate_at(self, i)) == TOO_YOUNG)
            count(&out->spared, candidate_at(self, i));
    return tidy(self, err);
}

static bergy_status read_epoch(int64_t *out, bergy_catalog *catalog, bergy_error *err)
{
    *out = BERGY_ITEM_ABSENT;
    return bergy_catalog_is_rest(catalog) ? BERGY_OK : bergy_epoch_read(out, catalog->store, err);
}

bergy_status bergy_sweep_run(bergy_collection *out, bergy_catalog *catalog, bergy_arena *arena,
                             bergy_collect_options options, const bergy_expired *expired,
                             bergy_error *err)
{
    *out = (bergy_collection){0};
    if (options.now_ms == 0)
        options.now_ms = bergy_clock_now_ms();
    for (int run = 1;; run++) {
        int64_t epoch;
        int64_t later;
        bergy_error ignored;
        BERGY_TRY(read_epoch(&epoch, catalog, err));
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_map empty = {.arena = &scratch};
        bergy_sweep self = {catalog,
                            &scratch,
                            options,
                            expired,
                            bergy_root_finder_new(&scratch, catalog, options.now_ms),
                            .candidates = empty,
                            .names = empty,
                            .paths = empty,
                            .marked = empty,
                            .seen = empty,
                            .wishes = empty,
                            .tenants = empty};
        bergy_status status = sweep(out, arena, &self, err);
        bergy_arena_release(&scratch);
        /* Another run may have deleted the files of a root that ended while this one read it. */
        if ((status != BERGY_NOT_FOUND && status != BERGY_CORRUPT) || run == RUNS_MAX ||
            read_epoch(&later, catalog, &ignored) != BERGY_OK || later == epoch)
            return status;
    }
}
