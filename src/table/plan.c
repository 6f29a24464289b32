#include "table/plan.h"

typedef struct planner {
    bergy_plan *plan;
    bergy_arena *arena;
    bergy_io *io;
    const bergy_metadata *metadata;
    bergy_manifest_query query;
    /* Of the manifest being read. */
    const bergy_spec *spec;
    const bergy_type *partition_type;
} planner;

static bergy_status add_task(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    const planner *self = context;
    const bergy_data_file *file = &entry->file;
    bergy_plan *plan = self->plan;
    if (file->content != BERGY_CONTENT_DATA)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot apply delete files, such as \"%s\"",
                          file->path);
    if (__builtin_add_overflow(plan->record_count, file->record_count, &plan->record_count) ||
        __builtin_add_overflow(plan->size_bytes, file->size_bytes, &plan->size_bytes))
        return bergy_fail(err, BERGY_CORRUPT, "its record counts or file sizes overflow");
    bergy_task task = {
        .file = bergy_data_file_copy(self->arena, file, self->partition_type),
        .spec = self->spec,
        .partition_type = self->partition_type,
        .sequence_number = entry->sequence_number,
        .file_sequence_number = entry->file_sequence_number,
    };
    BERGY_PUSH(self->arena, &plan->tasks, task);
    return BERGY_OK;
}

static bergy_status plan_manifest(planner *self, const bergy_manifest_file *manifest,
                                  bergy_error *err)
{
    if (!bergy_manifest_file_may_be_live(manifest)) {
        self->plan->manifests_skipped++;
        return BERGY_OK;
    }
    if (!self->spec || self->spec->id != manifest->spec_id) {
        BERGY_TRY(bergy_manifests_spec(&self->spec, self->metadata, manifest, err));
        self->partition_type = bergy_partition_type_of(self->arena, self->metadata, self->spec);
    }
    self->plan->manifests_read++;
    return bergy_manifests_visit(self->io, self->metadata, manifest, &self->query, err);
}

bergy_status bergy_plan_scan(bergy_plan *out, bergy_arena *arena, bergy_io *io,
                             const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                             const bergy_plan_options *options, bergy_error *err)
{
    bergy_plan_options wanted = options ? *options : (bergy_plan_options){0};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    *out = (bergy_plan){0};
    planner self = {out, arena, io, metadata};
    self.query = (bergy_manifest_query){
        .parts = wanted.parts | BERGY_READ_PARTITION,
        .stats_ids = wanted.stats_ids,
        .stats_id_count = wanted.stats_id_count,
        .live_only = true,
        .visit = add_task,
        .context = &self,
        .cache = bergy_avro_cache_new(&scratch),
    };

    bergy_manifest_files manifests;
    bergy_status status = bergy_manifests_list(&manifests, &scratch, io, snapshot, err);
    for (size_t i = 0; status == BERGY_OK && i < manifests.count; i++)
        status = plan_manifest(&self, &manifests.items[i], err);
    bergy_arena_release(&scratch);
    return status;
}
