/* Data manifests go first, since what they lose decides which deletes are left dangling. */
#include "table/delta/removal.h"

#include "format/evaluator.h"
#include "table/delete_index.h"
#include "table/delta/partitions.h"

/* What the manifests of one spec have in common. Each evaluator is NULL without its filter. */
typedef struct spec_view {
    const bergy_spec *spec;
    const bergy_type *partition_type;
    const bergy_evaluator *read;
    const bergy_evaluator *overwritten;
} spec_view;

/* What becomes of one of the parent's manifests. */
typedef struct outcome {
    bool is_searched;
    bergy_manifest_files copies; /* Empty if it stays. */
} outcome;

typedef struct removal {
    const bergy_delta_request *request;
    bergy_producer *producer;
    const bergy_attempt *attempt;
    bergy_summary *summary;
    outcome *outcomes;
    bergy_map views;
    bergy_overwritten *partitions; /* Or NULL. */
    bergy_manifest_query query;
    bergy_map seen;      /* The keys of named files that are live. */
    bergy_map gone;      /* The paths of removed data files. */
    int64_t oldest_data; /* No data file that is left has a lower sequence number. */
    bergy_buffer key;
    /* Of the manifest being searched. */
    const spec_view *view;
    bool loses_files;
} removal;

static bergy_status find_view(removal *self, const bergy_manifest_file *manifest, bergy_error *err)
{
    const bergy_delta_options *options = &self->request->options;
    bergy_arena *arena = self->attempt->arena;
    self->view = bergy_map_get(&self->views, BERGY_KEY(manifest->spec_id));
    if (self->view)
        return BERGY_OK;
    spec_view *view = BERGY_NEW(arena, spec_view);
    BERGY_TRY(bergy_manifests_spec(&view->spec, self->attempt->base, manifest, err));
    view->partition_type = bergy_partition_type_of(arena, self->attempt->base, view->spec);
    if (options->read_filter)
        view->read = bergy_evaluator_new(arena, options->read_filter, view->spec);
    if (options->overwrite_filter)
        view->overwritten = bergy_evaluator_new(arena, options->overwrite_filter, view->spec);
    bergy_map_put(&self->views, BERGY_KEY(manifest->spec_id), view);
    self->view = view;
    return BERGY_OK;
}

static bergy_status is_overwritten(bool *out, removal *self, const bergy_data_file *file,
                                   bergy_error *err)
{
    const bergy_evaluator *filter = self->view->overwritten;
    *out = filter && bergy_file_may_match(filter, file);
    if (*out && !bergy_file_must_match(filter, file))
        return bergy_fail(err, BERGY_INVALID,
                          "cannot overwrite \"%s\": only some of its rows may match the filter",
                          file->path);
    if (*out || !self->partitions)
        return BERGY_OK;
    bergy_overlap overlap = bergy_overwritten_find(self->partitions, file);
    *out = overlap == BERGY_OVERLAP_WHOLE;
    if (overlap == BERGY_OVERLAP_PART)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot overwrite partitions: \"%s\" is of another partition spec, and "
                          "may hold rows both in and outside them",
                          file->path);
    return BERGY_OK;
}

static bool is_dangling(removal *self, const bergy_manifest_entry *entry)
{
    const bergy_data_file *file = &entry->file;
    bool is_equality = file->content == BERGY_CONTENT_EQUALITY_DELETES;
    bergy_bytes path = is_equality ? (bergy_bytes){0} : bergy_delete_referenced_path(file);
    if (path.data &&
        (bergy_map_has(&self->gone, path) || bergy_map_has(&self->request->vectors, path)))
        return true;
    if (entry->sequence_number - is_equality < self->oldest_data)
        return true;
    /* An overwritten partition has only new files, which old deletes do not reach. */
    if (self->request->keeps_some)
        return false;
    const bergy_evaluator *filter = self->view->overwritten;
    return (filter && bergy_partition_must_match(filter, file->partition)) ||
           (self->partitions &&
            bergy_overwritten_find(self->partitions, file) == BERGY_OVERLAP_WHOLE);
}

static bergy_status is_removed(bool *out, removal *self, const bergy_manifest_entry *entry,
                               bergy_error *err)
{
    const bergy_delta_request *request = self->request;
    bergy_bytes key = bergy_file_key(&self->key, &entry->file);
    const bergy_data_file *read = bergy_map_get(&request->touched, key);
    /* After an upgrade, whichever commit comes first gives the old rows their ids. */
    if (read && request->adds_data && read->first_row_id != entry->file.first_row_id)
        return bergy_fail(err, BERGY_CONFLICT,
                          "a concurrent snapshot gave row ids to \"%s\", which this write changes",
                          read->path);
    *out = bergy_map_has(&request->removed, key);
    if (*out || read)
        bergy_map_put(&self->seen, key, NULL);
    if (*out)
        return BERGY_OK;
    if (entry->file.content == BERGY_CONTENT_DATA)
        return is_overwritten(out, self, &entry->file, err);
    *out = is_dangling(self, entry);
    return BERGY_OK;
}

static bergy_status look_at(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    removal *self = context;
    bool removes;
    BERGY_TRY(is_removed(&removes, self, entry, err));
    self->loses_files |= removes;
    return BERGY_OK;
}

static bergy_status copy_manifest(bergy_manifest_files *out, bergy_arena *scratch, removal *self,
                                  const bergy_manifest_file *manifest, bergy_error *err)
{
    const bergy_attempt *attempt = self->attempt;
    bergy_manifest_entries entries = {0};
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .live_only = true};
    BERGY_TRY(
        bergy_manifests_read(&entries, scratch, attempt->io, attempt->base, manifest, &query, err));
    for (size_t i = 0; i < entries.count; i++) {
        bergy_manifest_entry *entry = &entries.items[i];
        bool removes;
        BERGY_TRY(is_removed(&removes, self, entry, err));
        entry->status = removes ? BERGY_ENTRY_DELETED : BERGY_ENTRY_EXISTING;
        if (removes)
            bergy_summary_remove(self->summary, &entry->file, self->view->partition_type);
        if (removes && entry->file.content == BERGY_CONTENT_DATA)
            bergy_map_put(&self->gone, bergy_bytes_of(entry->file.path), NULL);
        /* Bounds may show deleted values, and nobody prunes by those of a replaced file. */
        if (removes && self->request->options.is_replace &&
            entry->file.content != BERGY_CONTENT_POSITION_DELETES)
            entry->file.stats_count = 0;
    }
    return bergy_producer_write(out, self->producer, attempt, attempt->base, &entries, err);
}

/* Most manifests lose nothing, so look before decoding all that a copy needs. */
static bergy_status search(removal *self, size_t index, bergy_error *err)
{
    const bergy_attempt *attempt = self->attempt;
    const bergy_manifest_file *manifest = &attempt->inherited.items[index];
    self->outcomes[index].is_searched = true;
    self->loses_files = false;
    BERGY_TRY(bergy_manifests_visit(attempt->io, attempt->base, manifest, &self->query, err));
    if (!self->loses_files)
        return BERGY_OK;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status =
        copy_manifest(&self->outcomes[index].copies, &scratch, self, manifest, err);
    bergy_arena_release(&scratch);
    return status;
}

/* The first of `files` that was not seen, or NULL. */
static const bergy_data_file *find_missing(const removal *self, const bergy_map *files)
{
    for (size_t i = 0; i < files->entries.count; i++) {
        if (!bergy_map_has(&self->seen, files->entries.items[i].key))
            return files->entries.items[i].value;
    }
    return NULL;
}

static bergy_status check_seen(const removal *self, const bergy_map *files, bergy_error *err)
{
    const bergy_data_file *missing = find_missing(self, files);
    if (missing)
        return bergy_fail(err, BERGY_CONFLICT,
                          "\"%s\", which this write changes, is no longer in the table",
                          missing->path);
    return BERGY_OK;
}

static bool is_likely(const removal *self, const bergy_manifest_file *manifest, bool seeks_named)
{
    const spec_view *view = self->view;
    return self->partitions ||
           (view->overwritten && bergy_manifest_may_match(view->overwritten, manifest)) ||
           (seeks_named && (!view->read || bergy_manifest_may_match(view->read, manifest)));
}

/* Those of that content that are not searched yet: all, or only the likely ones. */
static bergy_status search_all(removal *self, bergy_manifest_content content, bool only_likely,
                               bool seeks_named, bergy_error *err)
{
    const bergy_manifest_files *manifests = &self->attempt->inherited;
    for (size_t i = 0; i < manifests->count; i++) {
        if (manifests->items[i].content != content || self->outcomes[i].is_searched)
            continue;
        BERGY_TRY(find_view(self, &manifests->items[i], err));
        if (!only_likely || is_likely(self, &manifests->items[i], seeks_named))
            BERGY_TRY(search(self, i, err));
    }
    return BERGY_OK;
}

static bergy_status remove_data(removal *self, bergy_error *err)
{
    const bergy_delta_request *request = self->request;
    const bergy_map *touched = &request->touched;
    /* Files that are only deleted from are surely still in the snapshot that they were read in. */
    bool seeks_named =
        request->removes_data || (touched->entries.count > 0 &&
                                  !bergy_snapshot_same(request->snapshot, self->attempt->parent));
    if (!seeks_named && !request->options.overwrite_filter && !self->partitions)
        return BERGY_OK;
    self->query.parts = BERGY_READ_PARTITION;
    if (request->options.overwrite_filter)
        self->query.parts |= BERGY_READ_COUNTS | BERGY_READ_BOUNDS;
    BERGY_TRY(search_all(self, BERGY_MANIFEST_DATA, true, seeks_named, err));
    if (!seeks_named || !find_missing(self, touched))
        return BERGY_OK;
    BERGY_TRY(search_all(self, BERGY_MANIFEST_DATA, false, true, err));
    return check_seen(self, touched, err);
}

static void list_outcomes(bergy_manifest_files *out, const removal *self)
{
    const bergy_attempt *attempt = self->attempt;
    for (size_t i = 0; i < attempt->inherited.count; i++) {
        const bergy_manifest_files *copies = &self->outcomes[i].copies;
        if (copies->count == 0)
            BERGY_PUSH(attempt->arena, out, attempt->inherited.items[i]);
        for (size_t k = 0; k < copies->count; k++)
            BERGY_PUSH(attempt->arena, out, copies->items[k]);
    }
}

static int64_t find_oldest_data(const removal *self)
{
    bergy_manifest_files manifests = {0};
    list_outcomes(&manifests, self);
    int64_t oldest = self->request->oldest_kept;
    for (size_t i = 0; i < manifests.count; i++) {
        const bergy_manifest_file *manifest = &manifests.items[i];
        if (manifest->content == BERGY_MANIFEST_DATA && bergy_manifest_file_may_be_live(manifest) &&
            manifest->min_sequence_number < oldest)
            oldest = manifest->min_sequence_number;
    }
    return oldest;
}

static bergy_status remove_deletes(removal *self, bergy_error *err)
{
    const bergy_delta_request *request = self->request;
    if (self->gone.entries.count == 0 && request->removed.entries.count == 0 &&
        request->vectors.entries.count == 0)
        return BERGY_OK;
    self->oldest_data = find_oldest_data(self);
    self->query.parts = BERGY_READ_PARTITION | BERGY_READ_BOUNDS;
    BERGY_TRY(search_all(self, BERGY_MANIFEST_DELETES, false, true, err));
    return check_seen(self, &request->removed, err);
}

bergy_status bergy_delta_remove(bergy_manifest_files *out, bergy_summary *summary,
                                const bergy_delta_request *request, bergy_producer *producer,
                                const bergy_attempt *attempt, bergy_error *err)
{
    bergy_arena *arena = attempt->arena;
    removal self = {
        .request = request,
        .producer = producer,
        .attempt = attempt,
        .summary = summary,
        .outcomes = BERGY_NEW_ARRAY(arena, outcome, attempt->inherited.count),
        .views = {.arena = arena},
        .query = {.live_only = true, .visit = look_at, .cache = bergy_avro_cache_new(arena)},
        .seen = {.arena = arena},
        .gone = {.arena = arena},
        .key = {.arena = arena},
    };
    self.query.context = &self;
    if (request->options.overwrites_partitions && request->adds_data)
        self.partitions = bergy_overwritten_new(arena, attempt->base, &request->options.added);
    BERGY_TRY(remove_data(&self, err));
    BERGY_TRY(remove_deletes(&self, err));
    list_outcomes(out, &self);
    return BERGY_OK;
}
