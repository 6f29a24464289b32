#include "engine/rewriter.h"

#include <inttypes.h>

#include "base/system.h"
#include "engine/native.h"
#include "engine/positions.h"
#include "engine/scan.h"
#include "engine/writer.h"
#include "table/delete_index.h"

enum {
    SMALL_FILE_BYTES = 256 * 1024,
    MANY_FILES = 32,
};

static bool are_many_and_small(const bergy_tasks *tasks)
{
    bergy_int128 size_bytes = 0;
    for (size_t i = 0; i < tasks->count; i++)
        size_bytes += tasks->items[i].file.size_bytes;
    return tasks->count >= MANY_FILES && size_bytes / tasks->count <= SMALL_FILE_BYTES;
}

/* DuckDB reads ahead on threads of its own. Handing a small file over costs more than reading it.
 */
static bergy_status write_without_handovers(bergy_data_files *out,
                                            const bergy_delete_writer *writer,
                                            const bergy_write_target *target,
                                            const bergy_source *source, bergy_error *err)
{
    bergy_engine *engine = writer->engine;
    bergy_error ignored; /* The setting changes only speed. */
    BERGY_TRY(bergy_engine_execute(engine, "SET async_threads = 0", err));
    bergy_status status = bergy_engine_write(out, writer->arena, engine, target, source, err);
    (void)bergy_engine_restore(engine, "RESET async_threads", &ignored);
    return status;
}

static bergy_status copy_rows(bergy_data_files *out, const bergy_delete_writer *writer,
                              bergy_arena *scratch, const bergy_tasks *tasks,
                              const bergy_row_layout *layout, bergy_error *err)
{
    const bergy_metadata *metadata = writer->metadata;
    bergy_write_target target = bergy_write_target_of(writer->io, metadata);
    target.spec = layout->spec;
    target.sort_order = layout->sort_order;
    target.is_z_order = layout->is_z_order;
    /* As it is recorded, so that the partition's equality deletes reach the new files too. */
    if (tasks->items[0].spec->id == layout->spec->id)
        target.partition = tasks->items[0].file.partition;
    bergy_scan_options options = {
        .metadata = metadata,
        .metadata_prefix = bergy_text_format(scratch, "bergy%" PRId64, bergy_random_id()),
    };
    if (metadata->format_version >= 3) {
        options.metadata_columns = BERGY_SCAN_ROW_ID | BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER;
        target.columns = bergy_scan_type_with_lineage(scratch, target.columns);
    }
    bergy_plan plan = {.tasks = *tasks};
    bergy_source source = {0};
    BERGY_TRY(bergy_engine_scan(&source.sql, scratch, writer->engine, writer->io, metadata->schema,
                                &plan, &options, err));
    if (are_many_and_small(tasks))
        return write_without_handovers(out, writer, &target, &source, err);
    return bergy_engine_write(out, writer->arena, writer->engine, &target, &source, err);
}

static bergy_status write_rows(bergy_data_files *out, const bergy_delete_writer *writer,
                               const bergy_tasks *tasks, const bergy_row_layout *layout,
                               bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = copy_rows(out, writer, &scratch, tasks, layout, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_map partitions_of(bergy_arena *arena, const bergy_metadata *metadata,
                               const bergy_spec *spec, const bergy_data_files *drafts)
{
    const bergy_type *type = bergy_partition_type_of(arena, metadata, spec);
    bergy_map partitions = {.arena = arena};
    bergy_buffer room = {.arena = arena};
    for (size_t i = 0; i < drafts->count; i++) {
        bergy_bytes key = bergy_partition_key(&room, &drafts->items[i], type);
        if (!bergy_map_has(&partitions, key))
            bergy_map_put(&partitions, key, BERGY_NEW(arena, bergy_tasks));
        bergy_tasks *tasks = bergy_map_get(&partitions, key);
        BERGY_PUSH(arena, tasks, (bergy_task){drafts->items[i], spec, type});
    }
    return partitions;
}

/* A z-order ranks the rows of one partition, so rows of other specs are first split into drafts. */
static bergy_status split_and_order(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                    const bergy_row_layout *layout, bergy_error *err)
{
    bergy_data_files drafts = {0};
    BERGY_TRY(write_rows(&drafts, writer, tasks, &(bergy_row_layout){layout->spec}, err));
    bergy_map partitions = partitions_of(writer->arena, writer->metadata, layout->spec, &drafts);
    for (size_t i = 0; i < partitions.entries.count; i++)
        BERGY_TRY(write_rows(&writer->delta->added, writer, partitions.entries.items[i].value,
                             layout, err));
    /* A file that cannot be removed is only an orphan. */
    bergy_error ignored;
    for (size_t i = 0; i < drafts.count; i++)
        bergy_io_remove(writer->io, drafts.items[i].path, &ignored);
    return BERGY_OK;
}

bergy_status bergy_rewrite_rows(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                const bergy_row_layout *layout, bergy_error *err)
{
    if (tasks->count == 0)
        return BERGY_OK;
    for (size_t i = 0; i < tasks->count; i++)
        BERGY_PUSH(writer->arena, &writer->delta->removed, tasks->items[i].file);
    if (layout->is_z_order && tasks->items[0].spec->id != layout->spec->id &&
        !bergy_spec_is_unpartitioned(layout->spec))
        return split_and_order(writer, tasks, layout, err);
    return write_rows(&writer->delta->added, writer, tasks, layout, err);
}

static bergy_status gather_positions(const bergy_delete_writer *writer, bergy_arena *scratch,
                                     const bergy_tasks *tasks, bergy_error *err)
{
    bergy_bitmap **positions = BERGY_NEW_ARRAY(scratch, bergy_bitmap *, tasks->count);
    BERGY_TRY(bergy_deleted_positions(positions, scratch, writer->io,
                                      bergy_engine_position_reader(scratch, writer->engine),
                                      tasks->items, tasks->count, err));
    bergy_tasks deleted_from = {0};
    for (size_t i = 0; i < tasks->count; i++) {
        if (!positions[i] || bergy_bitmap_cardinality(positions[i]) == 0)
            continue;
        bergy_task task = tasks->items[i];
        task.delete_count = 0; /* They have been read. */
        positions[deleted_from.count] = positions[i];
        BERGY_PUSH(scratch, &deleted_from, task);
    }
    return bergy_delete_positions(writer, &deleted_from, positions, err);
}

bergy_status bergy_rewrite_positions(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                     bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = gather_positions(writer, &scratch, tasks, err);
    bergy_arena_release(&scratch);
    return status;
}
