#include "table/reachable.h"

#include "base/json_field.h"

typedef struct walker {
    bergy_io *io;
    const bergy_metadata *metadata;
    const bergy_walk *walk;
    bergy_avro_cache *cache;
    bool is_stopped; /* By the visitor, whose failure is not that of an unreadable file. */
} walker;

static bool is_seen(const walker *self, const char *location)
{
    return bergy_map_has(self->walk->seen, bergy_bytes_of(location));
}

static bergy_status reach(walker *self, bergy_reachable file, bergy_error *err)
{
    if (!bergy_map_put(self->walk->seen, bergy_bytes_of(file.location), NULL))
        return BERGY_OK;
    bergy_status status = self->walk->visit(&file, self->walk->context, err);
    self->is_stopped = status != BERGY_OK;
    return status;
}

static bergy_status unreadable(const walker *self, bergy_error *err)
{
    if (self->is_stopped || !self->walk->unreadable)
        return bergy_failure(err);
    return self->walk->unreadable(self->walk->context, err);
}

static bergy_status reach_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    const bergy_data_file *file = &entry->file;
    bergy_reachable found = {BERGY_REACHABLE_CONTENT, file->path, file->size_bytes, file};
    return reach(context, found, err);
}

static bergy_status walk_manifest(walker *self, const bergy_manifest_file *manifest,
                                  bergy_error *err)
{
    if (is_seen(self, manifest->path))
        return BERGY_OK;
    bergy_reachable found = {BERGY_REACHABLE_MANIFEST, manifest->path, manifest->size_bytes};
    BERGY_TRY(reach(self, found, err));
    bergy_manifest_query query = {
        .live_only = true,
        .visit = reach_entry,
        .context = self,
        .cache = self->cache,
    };
    if (bergy_manifests_visit(self->io, self->metadata, manifest, &query, err) != BERGY_OK)
        return unreadable(self, err);
    return BERGY_OK;
}

static bergy_status walk_snapshot(walker *self, bergy_arena *scratch,
                                  const bergy_snapshot *snapshot, bergy_error *err)
{
    const char *list = snapshot->manifest_list;
    if (list && is_seen(self, list))
        return BERGY_OK;
    if (list)
        BERGY_TRY(
            reach(self, (bergy_reachable){BERGY_REACHABLE_MANIFEST_LIST, list, BERGY_ABSENT}, err));
    bergy_manifest_files manifests;
    if (bergy_manifests_list(&manifests, scratch, self->io, snapshot, err) != BERGY_OK)
        return unreadable(self, err);
    for (size_t i = 0; i < manifests.count; i++)
        BERGY_TRY(walk_manifest(self, &manifests.items[i], err));
    return BERGY_OK;
}

static bergy_status walk_statistics(walker *self, const bergy_json *files, bergy_error *err)
{
    for (size_t i = 0; i < bergy_json_size(files); i++) {
        const bergy_json *file = bergy_json_at(files, i);
        bergy_reachable found = {BERGY_REACHABLE_STATISTICS, NULL, BERGY_ABSENT};
        BERGY_TRY(
            bergy_json_read_string(&found.location, file, "statistics-path", BERGY_REQUIRED, err));
        BERGY_TRY(bergy_json_read_int64(&found.size_bytes, file, "file-size-in-bytes",
                                        BERGY_OPTIONAL, err));
        BERGY_TRY(reach(self, found, err));
    }
    return BERGY_OK;
}

static bergy_status walk_table(walker *self, bergy_error *err)
{
    const bergy_metadata *metadata = self->metadata;
    for (size_t i = 0; i < metadata->snapshot_count; i++) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = walk_snapshot(self, &scratch, &metadata->snapshots[i], err);
        bergy_arena_release(&scratch);
        BERGY_TRY(status);
    }
    BERGY_TRY(walk_statistics(self, metadata->statistics, err));
    BERGY_TRY(walk_statistics(self, metadata->partition_statistics, err));
    for (size_t i = 0; i < metadata->metadata_log_count; i++) {
        const char *file = metadata->metadata_log[i].file;
        BERGY_TRY(
            reach(self, (bergy_reachable){BERGY_REACHABLE_OLD_METADATA, file, BERGY_ABSENT}, err));
    }
    return BERGY_OK;
}

bergy_status bergy_walk_pass_missing(void *context, bergy_error *err)
{
    (void)context;
    return err->code == BERGY_NOT_FOUND ? BERGY_OK : bergy_failure(err);
}

bergy_status bergy_reachable_walk(bergy_io *io, const bergy_metadata *metadata,
                                  const bergy_walk *walk, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    walker self = {io, metadata, walk, bergy_avro_cache_new(&scratch)};
    bergy_status status = walk_table(&self, err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_reachable_walk_snapshot(bergy_io *io, const bergy_metadata *metadata,
                                           const bergy_snapshot *snapshot, const bergy_walk *walk,
                                           bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    walker self = {io, metadata, walk, bergy_avro_cache_new(&scratch)};
    bergy_status status = walk_snapshot(&self, &scratch, snapshot, err);
    bergy_arena_release(&scratch);
    return status;
}
