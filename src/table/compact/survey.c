#include "table/compact/survey.h"

#include "table/delete_index.h"
#include "table/delta/request.h"

typedef struct surveyor {
    bergy_survey *survey;
    bergy_arena *arena;
    const bergy_compaction_options *options;
    bergy_map chosen;  /* The paths of the groups' files. A value is set once the file is seen. */
    bergy_map applied; /* By key: the delete files of the groups' files. */
    bergy_map needed;  /* By key: those that will still apply. */
    bergy_buffer key;
    const bergy_type *partition_type; /* Of the manifest being read. */
} surveyor;

void bergy_content_tally_add(bergy_content_tally *tally, const bergy_data_file *file)
{
    int64_t size_bytes = bergy_file_is_vector(file) ? file->content_size_bytes : file->size_bytes;
    tally->count++;
    if (__builtin_add_overflow(tally->size_bytes, size_bytes, &tally->size_bytes))
        tally->size_bytes = INT64_MAX;
}

/* Values of unknown type read as null, so the new files would land in the wrong partition. */
static bergy_status check_partition(const bergy_task *task, bergy_error *err)
{
    for (size_t i = 0; i < task->spec->field_count; i++) {
        if (task->partition_type->fields[i].type->kind == BERGY_TYPE_UNKNOWN &&
            task->spec->fields[i].transform.kind != BERGY_TRANSFORM_VOID)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "cannot rewrite \"%s\": the transform or source of partition field "
                              "\"%s\" is unknown",
                              task->file.path, task->spec->fields[i].name);
    }
    return BERGY_OK;
}

static bergy_status visit_task(const bergy_task *task, void *context, bergy_error *err)
{
    surveyor *self = context;
    bergy_bytes path = bergy_bytes_of(task->file.path);
    bool is_chosen = bergy_map_has(&self->chosen, path);
    bergy_content_tally_add(&self->survey->data, &task->file);
    /* Removal goes by path, so it would take both. */
    if (bergy_map_get(&self->chosen, path))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "cannot rewrite \"%s\", which the table lists twice", task->file.path);
    if (is_chosen) {
        BERGY_TRY(check_partition(task, err));
        bergy_map_put(&self->chosen, path, self);
    }
    for (size_t i = 0; i < task->delete_count; i++)
        bergy_map_put(is_chosen ? &self->applied : &self->needed,
                      bergy_file_key(&self->key, &task->deletes[i]->file), NULL);
    return BERGY_OK;
}

static bool is_spent(surveyor *self, const bergy_data_file *file)
{
    bergy_bytes key = bergy_file_key(&self->key, file);
    if (bergy_map_has(&self->needed, key))
        return false;
    if (self->options->kind == BERGY_COMPACT_POSITION_DELETES)
        return file->content == BERGY_CONTENT_POSITION_DELETES;
    return self->options->removes_dangling_deletes || bergy_map_has(&self->applied, key);
}

static bergy_status visit_delete(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    surveyor *self = context;
    bergy_content_tally_add(&self->survey->deletes, &entry->file);
    if (is_spent(self, &entry->file))
        BERGY_PUSH(self->arena, &self->survey->spent,
                   bergy_data_file_copy(self->arena, &entry->file, self->partition_type));
    return BERGY_OK;
}

static bergy_status visit_deletes(surveyor *self, bergy_arena *scratch, bergy_io *io,
                                  const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                  bergy_error *err)
{
    bergy_manifest_files manifests;
    BERGY_TRY(bergy_manifests_list(&manifests, scratch, io, snapshot, err));
    bergy_manifest_query query = {
        .parts = BERGY_READ_PARTITION,
        .live_only = true,
        .visit = visit_delete,
        .context = self,
        .cache = bergy_avro_cache_new(scratch),
    };
    for (size_t i = 0; i < manifests.count; i++) {
        const bergy_manifest_file *manifest = &manifests.items[i];
        const bergy_spec *spec;
        if (manifest->content != BERGY_MANIFEST_DELETES)
            continue;
        BERGY_TRY(bergy_manifests_spec(&spec, metadata, manifest, err));
        self->partition_type = bergy_partition_type_of(scratch, metadata, spec);
        BERGY_TRY(bergy_manifests_visit(io, metadata, manifest, &query, err));
    }
    return BERGY_OK;
}

bergy_status bergy_compaction_survey(bergy_survey *out, bergy_arena *arena, bergy_io *io,
                                     const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                     const bergy_file_groups *groups,
                                     const bergy_compaction_options *options, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_map empty = {.arena = &scratch};
    surveyor self = {out, arena, options, empty, empty, empty, {.arena = &scratch}};
    *out = (bergy_survey){0};
    for (size_t i = 0; i < groups->count; i++) {
        const bergy_tasks *tasks = &groups->items[i].tasks;
        for (size_t k = 0; k < tasks->count; k++)
            bergy_map_put(&self.chosen, bergy_bytes_of(tasks->items[k].file.path), NULL);
    }
    bergy_plan plan;
    bergy_status status =
        bergy_plan_stream(&plan, io, metadata, snapshot, NULL, visit_task, &self, err);
    if (status == BERGY_OK)
        status = visit_deletes(&self, &scratch, io, metadata, snapshot, err);
    bergy_arena_release(&scratch);
    return status;
}
