#include "catalog/collect/intact.h"

#include "base/json_field.h"
#include "base/parallel.h"
#include "catalog/collect/record.h"
#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/store/ref.h"
#include "catalog/stream.h"
#include "format/clone.h"
#include "storage/location.h"
#include "table/manifests.h"

enum {
    FILES_FOR_A_THREAD = 16,
    THREADS_MAX = 16,
};

typedef struct guard {
    bergy_catalog *catalog;
    bergy_arena arena;
    bergy_map files;   /* To be checked. */
    bergy_map trusted; /* Lists and manifests that need no check. */
    bool takes_existing;
    bool is_undisturbed; /* No collection has run since the transaction began. */
    bergy_map added;     /* Those of `files` that such a transaction adds to a table. */
    bool *is_missing;    /* For each of `files`. */
} guard;

static void open_guard(guard *self, bergy_catalog *catalog)
{
    *self = (guard){catalog, .files.arena = &self->arena, .trusted.arena = &self->arena};
    self->added.arena = &self->arena;
    bergy_arena_init(&self->arena);
}

static bool add_file(guard *self, const char *location)
{
    bergy_bytes key = bergy_bytes_of(location);
    return !bergy_map_has(&self->trusted, key) && bergy_map_put(&self->files, key, NULL);
}

static bergy_status add_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    guard *self = context;
    (void)err;
    if (entry->status == BERGY_ENTRY_ADDED || self->takes_existing)
        add_file(self, entry->file.path);
    if (entry->status == BERGY_ENTRY_ADDED && self->is_undisturbed)
        bergy_map_put(&self->added, bergy_bytes_of(entry->file.path), NULL);
    return BERGY_OK;
}

/* `parent` is its parent if a root has that, and else NULL. */
static bergy_status add_manifests(guard *self, bergy_arena *scratch, const bergy_metadata *table,
                                  const bergy_snapshot *snapshot, const bergy_snapshot *parent,
                                  bergy_error *err)
{
    bergy_io *io = self->catalog->io;
    bergy_manifest_files manifests;
    BERGY_TRY(bergy_manifests_list(&manifests, scratch, io, parent, err));
    for (size_t i = 0; i < manifests.count; i++)
        bergy_map_put(&self->trusted, bergy_bytes_of(manifests.items[i].path), NULL);
    BERGY_TRY(bergy_manifests_list(&manifests, scratch, io, snapshot, err));
    bergy_manifest_query query = {.live_only = true, .visit = add_entry, .context = self};
    self->takes_existing = !parent;
    for (size_t i = 0; i < manifests.count; i++)
        if (add_file(self, manifests.items[i].path))
            BERGY_TRY(bergy_manifests_visit(io, table, &manifests.items[i], &query, err));
    return BERGY_OK;
}

/* `rooted` is a state of the table that a root has, or NULL. */
static bergy_status add_snapshot(guard *self, const bergy_metadata *table,
                                 const bergy_snapshot *snapshot, const bergy_metadata *rooted,
                                 bergy_error *err)
{
    const char *list = snapshot->manifest_list;
    const bergy_snapshot *same = rooted ? bergy_metadata_snapshot(rooted, snapshot->id) : NULL;
    if ((same && bergy_text_equal(same->manifest_list, list)) || (list && !add_file(self, list)))
        return BERGY_OK;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status =
        add_manifests(self, &scratch, table, snapshot,
                      rooted ? bergy_metadata_snapshot(rooted, snapshot->parent_id) : NULL, err);
    bergy_arena_release(&scratch);
    return status;
}

static void add_statistics(guard *self, const bergy_json *files, const bergy_json *rooted)
{
    for (size_t i = 0; i < bergy_json_size(rooted); i++)
        bergy_map_put(
            &self->trusted,
            bergy_json_as_bytes(bergy_json_get(bergy_json_at(rooted, i), "statistics-path")), NULL);
    for (size_t i = 0; i < bergy_json_size(files); i++) {
        const char *path = bergy_json_get_string(bergy_json_at(files, i), "statistics-path");
        if (path)
            add_file(self, path);
    }
}

static bergy_status add_table(guard *self, const bergy_metadata *table,
                              const bergy_metadata *rooted, bergy_error *err)
{
    for (size_t i = 0; i < table->snapshot_count; i++)
        BERGY_TRY(add_snapshot(self, table, &table->snapshots[i], rooted, err));
    add_statistics(self, table->statistics, rooted ? rooted->statistics : NULL);
    add_statistics(self, table->partition_statistics, rooted ? rooted->partition_statistics : NULL);
    return BERGY_OK;
}

static bergy_status load_table(const bergy_metadata **out, guard *self, const bergy_object *object,
                               bergy_error *err)
{
    bergy_contents contents = {0};
    if (object && object->kind == BERGY_OBJECT_TABLE)
        BERGY_TRY(bergy_cache_load(&contents, self->catalog->cache, &self->arena, object, err));
    *out = contents.table;
    return BERGY_OK;
}

/* A stored table or view, whose earlier state may be NULL. */
static bergy_status add_stored(guard *self, bergy_object_change change, bergy_error *err)
{
    const bergy_metadata *table;
    const bergy_metadata *rooted;
    const char *file = change.after->metadata_location;
    if (change.before && bergy_text_equal(change.before->metadata_location, file))
        return BERGY_OK;
    add_file(self, file);
    BERGY_TRY(load_table(&table, self, change.after, err));
    BERGY_TRY(load_table(&rooted, self, change.before, err));
    return table ? add_table(self, table, rooted, err) : BERGY_OK;
}

/* Its table is checked on its own, so an offset that the table still has needs nothing. */
static bergy_status add_stream(guard *self, bergy_txn *txn, const bergy_object *object,
                               bergy_error *err)
{
    bergy_stream stream;
    bergy_stream opened;
    BERGY_TRY(bergy_stream_decode(&stream, &self->arena, object, err));
    BERGY_TRY(bergy_stream_open(&opened, txn, object, err));
    /* Opening shows a stream that is being consumed as it was before. */
    bool is_moved = !opened.offset || !stream.offset || opened.offset->id != stream.offset->id;
    if (!stream.offset || !opened.table || (opened.is_stale && !is_moved))
        return BERGY_OK;
    return add_snapshot(self, opened.table, stream.offset, opened.table, err);
}

static bergy_status find_file(size_t index, size_t thread, void *context, bergy_error *err)
{
    const guard *self = context;
    bergy_io_file file;
    (void)thread;
    bergy_status status = bergy_io_stat(
        &file, self->catalog->io, (const char *)self->files.entries.items[index].key.data, err);
    self->is_missing[index] = status == BERGY_NOT_FOUND;
    return self->is_missing[index] ? BERGY_OK : status;
}

/* A writer may add a file from outside the lake's locations, where collection never deletes. */
static bergy_status refuse_missing(guard *self, bergy_error *err)
{
    bergy_store *store = self->catalog->store;
    bergy_claims claims = {0};
    for (size_t i = 0; i < self->files.entries.count; i++) {
        const char *location = (const char *)self->files.entries.items[i].key.data;
        bool is_ours;
        if (!self->is_missing[i])
            continue;
        if (claims.count == 0)
            BERGY_TRY(store->ops->read_claims(&claims, store, &self->arena, err));
        BERGY_TRY(bergy_claims_cover(&is_ours, &self->arena, &claims, location, err));
        if (is_ours || !bergy_map_has(&self->added, bergy_bytes_of(location)))
            return bergy_fail(err, BERGY_NOT_FOUND, "file \"%s\" does not exist", location);
    }
    return BERGY_OK;
}

/* In this order: a record of condemned files is removed only after they are. */
static bergy_status check_files(guard *self, bergy_error *err)
{
    bergy_map condemned = {.arena = &self->arena};
    size_t count = self->files.entries.count;
    if (count == 0)
        return BERGY_OK;
    BERGY_TRY(bergy_condemned_read(&condemned, self->catalog->store, err));
    for (size_t i = 0; i < count && condemned.entries.count > 0; i++) {
        const char *location = (const char *)self->files.entries.items[i].key.data;
        BERGY_TRY(bergy_location_resolve(&location, &self->arena, location, err));
        if (bergy_map_has(&condemned, bergy_bytes_of(location)))
            return bergy_fail(err, BERGY_NOT_FOUND, "\"%s\" is being deleted", location);
    }
    size_t threads = 1 + count / FILES_FOR_A_THREAD;
    self->is_missing = BERGY_NEW_ARRAY(&self->arena, bool, count);
    BERGY_TRY(bergy_parallel_run(count, threads < THREADS_MAX ? threads : THREADS_MAX, find_file,
                                 self, err));
    return refuse_missing(self, err);
}

static bergy_status close_guard(guard *self, bergy_status status, bergy_error *err)
{
    if (status == BERGY_OK)
        status = check_files(self, err);
    bergy_arena_release(&self->arena);
    if (status == BERGY_NOT_FOUND)
        return bergy_wrap(err, "its files are gone, as after garbage collection");
    return status;
}

bergy_status bergy_intact_table(bergy_catalog *catalog, const bergy_metadata *table,
                                bergy_error *err)
{
    guard self;
    if (!table->current_snapshot)
        return BERGY_OK;
    open_guard(&self, catalog);
    return close_guard(&self, add_snapshot(&self, table, table->current_snapshot, NULL, err), err);
}

static bergy_status add_differences(guard *self, bergy_txn *txn, const bergy_commit *head,
                                    bergy_error *err)
{
    bergy_object_changes changes;
    BERGY_TRY(bergy_history_diff(&changes, self->catalog, &self->arena, head, &txn->base, err));
    for (size_t i = 0; i < changes.count; i++)
        if (changes.items[i].after && changes.items[i].after->metadata_location)
            BERGY_TRY(add_stored(self, changes.items[i], err));
    for (size_t i = 0; i < changes.count; i++)
        if (changes.items[i].after && changes.items[i].after->kind == BERGY_OBJECT_STREAM)
            BERGY_TRY(add_stream(self, txn, changes.items[i].after, err));
    return BERGY_OK;
}

static bergy_status add_commit(guard *self, const char *id, bergy_error *err)
{
    bergy_store *store = self->catalog->store;
    bergy_commit head;
    bergy_stored_refs refs;
    BERGY_TRY(store->ops->read_ref(&head, store, &self->arena, BERGY_MAIN_BRANCH, err));
    if (!id || bergy_text_equal(head.id, id))
        return BERGY_OK;
    BERGY_TRY(bergy_store_read_refs(&refs, store, &self->arena, NULL, err));
    for (size_t i = 0; i < refs.count; i++)
        if (bergy_text_equal(refs.items[i].commit_id, id))
            return BERGY_OK;
    bergy_txn *txn;
    BERGY_TRY(bergy_txn_begin(&txn, self->catalog, &(bergy_txn_options){.commit = id}, err));
    bergy_status status = add_differences(self, txn, &head, err);
    bergy_txn_free(txn);
    return status;
}

bergy_status bergy_intact_commit(bergy_catalog *catalog, const bergy_commit *commit,
                                 bergy_error *err)
{
    guard self;
    open_guard(&self, catalog);
    if (close_guard(&self, add_commit(&self, commit->id, err), err) != BERGY_OK)
        return bergy_wrap(err, "bringing back commit %s", commit->id);
    return BERGY_OK;
}

static bergy_status add_draft(guard *self, bergy_txn *txn, const bergy_draft *draft,
                              bergy_error *err)
{
    bergy_object_change change = {.after = draft->object};
    const bergy_metadata *rooted;
    if (draft->object->kind == BERGY_OBJECT_STREAM)
        return add_stream(self, txn, draft->object, err);
    if (!(draft->object->kind & BERGY_OBJECT_RELATION) || draft->contents.view)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_find_stored(&change.before, txn, draft->object->id, err));
    if (!draft->contents.table)
        return add_stored(self, change, err);
    BERGY_TRY(load_table(&rooted, self, change.before, err));
    return add_table(self, draft->contents.table, rooted, err);
}

static void trust(guard *self, const bergy_tracker *tracker)
{
    for (size_t i = 0; i < tracker->files.entries.count; i++) {
        const bergy_map_entry *file = &tracker->files.entries.items[i];
        if (file->value)
            bergy_map_put(&self->trusted, file->key, NULL);
    }
}

bergy_status bergy_intact_drafts(bergy_txn *txn, int64_t epoch, bergy_error *err)
{
    guard self;
    bergy_status status = BERGY_OK;
    if (epoch == BERGY_ITEM_ABSENT)
        return BERGY_OK;
    open_guard(&self, txn->catalog);
    /* With no collection since it began, the snapshots that it wrote itself are whole. */
    self.is_undisturbed = epoch == txn->epoch && !txn->merge_source.id;
    if (self.is_undisturbed) {
        trust(&self, &txn->files);
        trust(&self, &txn->attempt_files);
    }
    for (size_t i = 0; i < txn->drafts.entries.count && status == BERGY_OK; i++) {
        const bergy_map_entry *entry = &txn->drafts.entries.items[i];
        if (entry->value && !bergy_key_is_id(entry->key))
            status = add_draft(&self, txn, entry->value, err);
    }
    return close_guard(&self, status, err);
}

static bergy_json *note(bergy_store_batch *batch, const char *kind, const char *first,
                        const char *second)
{
    bergy_json *value = bergy_json_object(batch->arena);
    const char *key = second ? bergy_text_format(batch->arena, "%s %s", first, second) : first;
    BERGY_PUSH(batch->arena, &batch->items, (bergy_item_edit){kind, key, BERGY_ITEM_ANY, value});
    return value;
}

void bergy_collect_note_steps(bergy_store_batch *batch, const bergy_txn *txn)
{
    for (size_t i = 0; i < txn->steps.count; i++) {
        const bergy_step *step = &txn->steps.items[i];
        const char *source = NULL;
        bergy_stream stream;
        bergy_error ignored;
        if (step->purges)
            note(batch, BERGY_ITEM_PURGED, batch->commit.id, step->id);
        if (step->foreign_location)
            bergy_json_set_string(note(batch, BERGY_ITEM_FOREIGN, step->id, NULL), "location",
                                  step->foreign_location);
        bergy_object made = {step->kinds, step->id, step->name, .properties = step->properties};
        if (step->cloned)
            source = bergy_json_get_string(step->cloned->properties, BERGY_CLONED_FROM);
        else if (step->creates && step->kinds == BERGY_OBJECT_STREAM &&
                 bergy_stream_decode(&stream, batch->arena, &made, &ignored) == BERGY_OK)
            source = stream.table_id;
        if (source)
            note(batch, BERGY_ITEM_SHARER, source, step->id);
    }
}
