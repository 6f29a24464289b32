#include "table/compact/needs.h"

#include "table/compact/manifests.h"

/* A delete file is one pointer throughout a plan. */
static int64_t count_deleted_rows(bergy_arena *arena, const bergy_plan *plan)
{
    bergy_map seen = {.arena = arena};
    bergy_int128 count = 0;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const bergy_task *task = &plan->tasks.items[i];
        for (size_t k = 0; k < task->delete_count; k++) {
            uintptr_t address = (uintptr_t)task->deletes[k];
            if (bergy_map_put(&seen, BERGY_KEY(address), NULL))
                count += task->deletes[k]->file.record_count;
        }
    }
    return count < plan->record_count ? (int64_t)count : plan->record_count;
}

/* Set the figures for data files, and take out of `tasks` those that would be rewritten. */
static bergy_status read_data(bergy_compaction_needs *out, bergy_arena *arena, bergy_io *io,
                              const bergy_metadata *metadata, bergy_tasks *tasks, bergy_error *err)
{
    bergy_compaction_options options;
    bergy_survey survey;
    BERGY_TRY(bergy_compaction_options_read(&options, BERGY_COMPACT_DATA, metadata, NULL, err));
    bergy_file_groups groups = bergy_compaction_groups(arena, metadata, tasks, &options);
    BERGY_TRY(bergy_compaction_survey(&survey, arena, io, metadata, metadata->current_snapshot,
                                      &groups, &options, err));
    out->data = survey.data;
    out->deletes = survey.deletes;
    out->deletes_to_remove = (int64_t)survey.spent.count;
    bergy_map chosen = {.arena = arena};
    for (size_t i = 0; i < groups.count; i++) {
        for (size_t k = 0; k < groups.items[i].tasks.count; k++) {
            const bergy_data_file *file = &groups.items[i].tasks.items[k].file;
            bergy_content_tally_add(&out->data_to_rewrite, file);
            bergy_map_put(&chosen, bergy_bytes_of(file->path), NULL);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        out->small_files += tasks->items[i].file.size_bytes < options.min_size_bytes;
        if (!bergy_map_has(&chosen, bergy_bytes_of(tasks->items[i].file.path)))
            tasks->items[kept++] = tasks->items[i];
    }
    tasks->count = kept;
    return BERGY_OK;
}

static bergy_status read_needs(bergy_compaction_needs *out, bergy_arena *arena, bergy_io *io,
                               const bergy_metadata *metadata, bergy_error *err)
{
    bergy_plan plan;
    BERGY_TRY(bergy_plan_scan(&plan, arena, io, metadata, metadata->current_snapshot, NULL, err));
    out->record_count = plan.record_count;
    out->deleted_rows = count_deleted_rows(arena, &plan);
    BERGY_TRY(read_data(out, arena, io, metadata, &plan.tasks, err));

    bergy_compaction_options options;
    BERGY_TRY(bergy_compaction_options_read(&options, BERGY_COMPACT_POSITION_DELETES, metadata,
                                            NULL, err));
    bergy_file_groups groups = bergy_compaction_groups(arena, metadata, &plan.tasks, &options);
    for (size_t i = 0; i < groups.count; i++)
        out->scattered_deletes += (int64_t)groups.items[i].tasks.count;

    bergy_manifest_figures figures;
    BERGY_TRY(bergy_manifest_rewrite_plan(&figures, arena, io, metadata,
                                          &(bergy_manifest_choice){0}, err));
    out->manifests = figures.before.count;
    if (figures.rewritten.count > figures.added.count)
        out->surplus_manifests = figures.rewritten.count - figures.added.count;
    return BERGY_OK;
}

bergy_status bergy_compaction_needs_read(bergy_compaction_needs *out, bergy_io *io,
                                         const bergy_metadata *metadata, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    *out = (bergy_compaction_needs){0};
    bergy_status status = read_needs(out, &scratch, io, metadata, err);
    bergy_arena_release(&scratch);
    return status;
}
