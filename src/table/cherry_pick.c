#include "table/cherry_pick.h"

#include <inttypes.h>

#include "format/table_change.h"
#include "table/compatible.h"
#include "table/delta.h"
#include "table/delta/request.h"

#define SOURCE_ID "source-snapshot-id"
#define PUBLISHED_WAP_ID "published-wap-id"

struct bergy_cherry_pick {
    bergy_arena *arena;
    bergy_io *io;
    int64_t snapshot_id;
    bergy_delta *delta; /* NULL until an attempt needs it. */
    bool uses_delta;    /* In the last attempt. */
};

typedef struct attempt {
    bergy_arena *scratch;
    bergy_cherry_pick *pick;
    const bergy_metadata *base;
    const bergy_snapshot *snapshot;
    const bergy_json *summary; /* The snapshot's. */
} attempt;

bergy_cherry_pick *bergy_cherry_pick_new(bergy_arena *arena, bergy_io *io, int64_t snapshot_id)
{
    bergy_cherry_pick *pick = BERGY_NEW(arena, bergy_cherry_pick);
    *pick = (bergy_cherry_pick){arena, io, snapshot_id};
    return pick;
}

static bool has_member(const bergy_json *summary, const char *key, const char *value)
{
    const char *found = bergy_json_get_string(summary, key);
    return found && value && bergy_text_equal(found, value);
}

static bergy_status check_unpublished(const attempt *self, bergy_error *err)
{
    const char *id = bergy_text_format(self->scratch, "%" PRId64, self->snapshot->id);
    const char *wap_id = bergy_json_get_string(self->summary, BERGY_SUMMARY_WAP_ID);
    bergy_snapshots line =
        bergy_metadata_ancestors(self->scratch, self->base, self->base->current_snapshot);
    for (size_t i = 0; i < line.count; i++) {
        const bergy_json *summary = bergy_snapshot_summary(self->scratch, line.items[i]);
        if (line.items[i]->id == self->snapshot->id || has_member(summary, SOURCE_ID, id) ||
            has_member(summary, BERGY_SUMMARY_WAP_ID, wap_id) ||
            has_member(summary, PUBLISHED_WAP_ID, wap_id))
            return bergy_fail(err, BERGY_INVALID, "it is already published, by snapshot %" PRId64,
                              line.items[i]->id);
    }
    return BERGY_OK;
}

static bergy_status check_schema(const attempt *self, bergy_error *err)
{
    bergy_metadata written = *self->base;
    written.schema = bergy_metadata_snapshot_schema(self->base, self->snapshot);
    if (bergy_compatible_table(&written, NULL, self->base, NULL, err) != BERGY_OK)
        return bergy_fail(err, BERGY_INVALID, "its rows do not fit the table's current columns");
    return BERGY_OK;
}

static bergy_status read_added(bergy_data_files *out, bergy_arena *arena, const attempt *self,
                               bergy_error *err)
{
    bergy_io *io = self->pick->io;
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .live_only = true};
    bergy_manifest_files manifests = {0};
    bergy_manifest_entries entries = {0};
    BERGY_TRY(bergy_manifests_list(&manifests, self->scratch, io, self->snapshot, err));
    for (size_t i = 0; i < manifests.count; i++) {
        bergy_manifest_file *manifest = &manifests.items[i];
        BERGY_TRY(bergy_manifests_count(manifest, io, self->base, err));
        if (manifest->added_snapshot_id == self->snapshot->id)
            BERGY_TRY(bergy_manifests_read(&entries, arena, io, self->base, manifest, &query, err));
    }
    for (size_t i = 0; i < entries.count; i++) {
        bergy_manifest_entry *entry = &entries.items[i];
        if (entry->status != BERGY_ENTRY_ADDED || entry->snapshot_id != self->snapshot->id)
            continue;
        if (entry->file.content != BERGY_CONTENT_DATA)
            return bergy_fail(err, BERGY_INVALID, "it adds delete files, and main has moved on");
        entry->file.first_row_id = BERGY_ABSENT;
        BERGY_PUSH(arena, out, entry->file);
    }
    return BERGY_OK;
}

/* A map to each live data and delete file. */
static bergy_status read_live(bergy_map *out, const attempt *self, const bergy_snapshot *snapshot,
                              bergy_error *err)
{
    bergy_io *io = self->pick->io;
    bergy_manifest_query query = {.parts = BERGY_READ_PARTITION, .live_only = true};
    bergy_manifest_files manifests = {0};
    bergy_manifest_entries entries = {0};
    BERGY_TRY(bergy_manifests_list(&manifests, self->scratch, io, snapshot, err));
    for (size_t i = 0; i < manifests.count; i++)
        BERGY_TRY(bergy_manifests_read(&entries, self->scratch, io, self->base, &manifests.items[i],
                                       &query, err));
    bergy_buffer room = {.arena = self->scratch};
    *out = (bergy_map){.arena = self->scratch};
    for (size_t i = 0; i < entries.count; i++)
        bergy_map_put(out, bergy_file_key(&room, &entries.items[i].file), &entries.items[i].file);
    return BERGY_OK;
}

/* Under another spec, any partition may hold the same rows. */
static bool may_overlap(const attempt *self, const bergy_data_file *file,
                        const bergy_data_files *added)
{
    const bergy_spec *spec = bergy_metadata_spec(self->base, file->spec_id);
    const bergy_type *type = bergy_partition_type_of(self->scratch, self->base, spec);
    for (const bergy_data_file *other = added->items; other < added->items + added->count;
         other++) {
        if (other->spec_id != file->spec_id)
            return true;
        size_t i = 0;
        while (
            i < file->partition_count &&
            !bergy_value_compare(type->fields[i].type, &file->partition[i], &other->partition[i]))
            i++;
        if (i == file->partition_count)
            return true;
    }
    return false;
}

/* Whether a file that only `files` has may be in the partitions of the added ones. */
static bool differs_within(const attempt *self, const bergy_map *files, const bergy_map *others,
                           const bergy_data_files *added)
{
    for (size_t i = 0; added->count > 0 && i < files->entries.count; i++) {
        const bergy_map_entry *entry = &files->entries.items[i];
        if (!bergy_map_has(others, entry->key) && may_overlap(self, entry->value, added))
            return true;
    }
    return false;
}

/* The overwrite may replace only what it replaced when it was written. */
static bergy_status check_partitions(const attempt *self, const bergy_map *live,
                                     const bergy_data_files *added, bergy_error *err)
{
    const bergy_snapshot *parent = NULL;
    bergy_map before;
    if (self->snapshot->parent_id != BERGY_NO_SNAPSHOT)
        BERGY_TRY(
            bergy_metadata_find_snapshot(&parent, self->base, self->snapshot->parent_id, err));
    BERGY_TRY(read_live(&before, self, parent, err));
    if (differs_within(self, live, &before, added) || differs_within(self, &before, live, added))
        return bergy_fail(err, BERGY_INVALID, "main has changed in a partition that it overwrites");
    return BERGY_OK;
}

/* The history cannot tell this once it has expired, or if both are picks of one snapshot. */
static bergy_status check_new(const bergy_map *live, const bergy_data_files *added,
                              bergy_error *err)
{
    for (size_t i = 0; i < added->count; i++) {
        if (bergy_map_has(live, bergy_bytes_of(added->items[i].path)))
            return bergy_fail(err, BERGY_INVALID, "main already has its file \"%s\"",
                              added->items[i].path);
    }
    return BERGY_OK;
}

static const bergy_json *summarise(bergy_arena *arena, const attempt *self)
{
    bergy_json *summary = bergy_json_object(arena);
    const char *wap_id = bergy_json_get_string(self->summary, BERGY_SUMMARY_WAP_ID);
    bergy_json_set_string(summary, SOURCE_ID,
                          bergy_text_format(arena, "%" PRId64, self->snapshot->id));
    if (wap_id)
        bergy_json_set_string(summary, PUBLISHED_WAP_ID, wap_id);
    return summary;
}

static bergy_status replay(bergy_change *out, const attempt *self, bergy_error *err)
{
    bergy_cherry_pick *pick = self->pick;
    bergy_delta_options options = {
        .overwrites_partitions = has_member(self->summary, "replace-partitions", "true"),
        .isolation = BERGY_ISOLATION_SNAPSHOT, /* The checks here are made on each base. */
    };
    const char *operation = self->snapshot->operation;
    if (!options.overwrites_partitions && !(operation && bergy_text_equal(operation, "append")))
        return bergy_fail(
            err, BERGY_INVALID,
            "it is not an append or a dynamic overwrite, and main is not at its parent");
    bergy_map live;
    BERGY_TRY(read_added(&options.added, pick->delta ? self->scratch : pick->arena, self, err));
    BERGY_TRY(read_live(&live, self, self->base->current_snapshot, err));
    BERGY_TRY(check_new(&live, &options.added, err));
    if (options.overwrites_partitions)
        BERGY_TRY(check_partitions(self, &live, &options.added, err));
    if (!pick->delta) {
        options.summary = summarise(pick->arena, self);
        pick->delta = bergy_delta_new(pick->arena, pick->io, self->base, &options);
    }
    return bergy_delta_apply(pick->arena, self->base, out, pick->delta, err);
}

static bergy_status apply(int64_t *head_id, bergy_change *out, attempt *self, bergy_error *err)
{
    const bergy_snapshot *head = self->base->current_snapshot;
    self->summary = bergy_snapshot_summary(self->scratch, self->snapshot);
    BERGY_TRY(check_unpublished(self, err));
    BERGY_TRY(check_schema(self, err));
    self->pick->uses_delta = self->snapshot->parent_id != (head ? head->id : BERGY_NO_SNAPSHOT);
    if (self->pick->uses_delta) {
        BERGY_TRY(replay(out, self, err));
        *head_id = bergy_change_added_snapshot_id(out);
        return BERGY_OK;
    }
    *head_id = self->snapshot->id;
    bergy_change_set_branch(out, self->base, BERGY_MAIN_BRANCH, *head_id);
    return BERGY_OK;
}

bergy_status bergy_cherry_pick_apply(int64_t *head_id, bergy_change *out, bergy_cherry_pick *pick,
                                     const bergy_metadata *base, bergy_error *err)
{
    bergy_arena scratch;
    attempt self = {&scratch, pick, base};
    BERGY_TRY(bergy_metadata_find_snapshot(&self.snapshot, base, pick->snapshot_id, err));
    bergy_arena_init(&scratch);
    bergy_status status = apply(head_id, out, &self, err);
    bergy_arena_release(&scratch);
    if (status != BERGY_OK)
        return bergy_wrap(err, "cannot cherry-pick snapshot %" PRId64, pick->snapshot_id);
    return BERGY_OK;
}

void bergy_cherry_pick_finish(void *context, bool committed)
{
    bergy_cherry_pick *pick = context;
    if (pick->delta)
        bergy_delta_finish(pick->delta, committed && pick->uses_delta);
}
