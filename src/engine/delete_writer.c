#include "engine/delete_writer.h"

#include "base/system.h"
#include "engine/positions.h"
#include "engine/quote.h"
#include "engine/scan/live.h"
#include "engine/writer.h"
#include "format/puffin.h"
#include "table/delete_index.h"
#include "table/layout.h"

static bergy_write_target target_of(const bergy_delete_writer *writer, bergy_file_content content,
                                    const bergy_type *columns, const bergy_spec *spec,
                                    const bergy_value *partition)
{
    return (bergy_write_target){writer->io, writer->metadata, content, columns, spec, partition};
}

/* The bitmap is read by the function that hides deleted rows, from a count of its span. */
static bergy_status select_positions(const char **out, bergy_arena *arena, bergy_engine *engine,
                                     const char *path, bergy_bitmap *const *positions,
                                     bergy_error *err)
{
    const char *live;
    int64_t first;
    BERGY_TRY(bergy_live_condition(&live, arena, engine, positions, 1, err));
    bergy_bitmap_read(&first, 1, *positions, 0);
    *out = bergy_quote_text(arena,
                            "SELECT %L, file_row_number FROM (SELECT 0 AS file_index, range AS "
                            "file_row_number FROM range(%D, %D)) WHERE NOT %s",
                            path, first, bergy_bitmap_maximum(*positions) + 1, live);
    return BERGY_OK;
}

static bergy_status write_position_file(const bergy_delete_writer *writer, bergy_arena *scratch,
                                        const bergy_task *task, bergy_bitmap *const *positions,
                                        bergy_error *err)
{
    const bergy_sort_field by_position = {.source_id = BERGY_FIELD_ID_DELETED_POS,
                                          .transform = {BERGY_TRANSFORM_IDENTITY}};
    const bergy_sort_order order = {.fields = &by_position, .field_count = 1};
    bergy_write_target target =
        target_of(writer, BERGY_CONTENT_POSITION_DELETES, bergy_position_delete_type(scratch),
                  task->spec, task->file.partition);
    target.sort_order = &order;
    bergy_source source = {0};
    bergy_data_files *added = &writer->delta->added;
    size_t first = added->count;
    BERGY_TRY(
        select_positions(&source.sql, scratch, writer->engine, task->file.path, positions, err));
    BERGY_TRY(bergy_engine_write(added, writer->arena, writer->engine, &target, &source, err));
    for (size_t i = first; i < added->count; i++)
        added->items[i].referenced_data_file = task->file.path;
    return BERGY_OK;
}

/* The entry still lacks the Puffin file's path and size. */
static bergy_status add_vector(const bergy_delete_writer *writer, bergy_puffin_writer *puffin,
                               const bergy_task *task, const bergy_bitmap *positions,
                               bergy_error *err)
{
    bergy_blob blob;
    BERGY_TRY(bergy_puffin_add_vector(&blob, puffin, task->file.path, positions, err));
    bergy_data_file file = bergy_data_file_blank();
    file.content = BERGY_CONTENT_POSITION_DELETES;
    file.format = BERGY_FILE_PUFFIN;
    file.spec_id = task->file.spec_id;
    file.partition = task->file.partition;
    file.partition_count = task->file.partition_count;
    file.record_count = bergy_bitmap_cardinality(positions);
    file.referenced_data_file = task->file.path;
    file.content_offset = blob.offset;
    file.content_size_bytes = blob.length;
    BERGY_PUSH(writer->arena, &writer->delta->added, file);
    return BERGY_OK;
}

/* `first` is the index of its first vector among the added files. */
static bergy_status store_vectors(const bergy_delete_writer *writer, bergy_puffin_writer *puffin,
                                  size_t first, bergy_error *err)
{
    bergy_data_files *added = &writer->delta->added;
    if (added->count == first)
        return BERGY_OK;
    if (bergy_json_get(writer->metadata->properties, "encryption.key-id"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "writing to an encrypted table is not supported");
    bergy_bytes contents;
    BERGY_TRY(bergy_puffin_finish(&contents, puffin, err));
    const char *name =
        bergy_text_format(writer->arena, "%s-deletes.puffin", bergy_random_uuid(writer->arena));
    const char *path = bergy_layout_data_file(writer->arena, writer->metadata, "", name);
    for (size_t i = first; i < added->count; i++) {
        added->items[i].path = path;
        added->items[i].size_bytes = (int64_t)contents.size;
    }
    return bergy_io_create(writer->io, path, contents, err);
}

/* The delta itself drops vectors. A file that names other data files too must stay. */
static void remove_superseded(const bergy_delete_writer *writer, const bergy_task *task)
{
    for (size_t i = 0; i < task->delete_count; i++) {
        const bergy_data_file *file = &task->deletes[i]->file;
        if (file->content == BERGY_CONTENT_POSITION_DELETES && file->format != BERGY_FILE_PUFFIN &&
            bergy_delete_referenced_path(file).data)
            BERGY_PUSH(writer->arena, &writer->delta->removed, *file);
    }
}

/* `puffin` is NULL before v3. */
static bergy_status delete_from(const bergy_delete_writer *writer, bergy_puffin_writer *puffin,
                                const bergy_task *task, bergy_bitmap *const *positions,
                                bergy_error *err)
{
    if (bergy_bitmap_cardinality(*positions) == task->file.record_count) {
        BERGY_PUSH(writer->arena, &writer->delta->removed, task->file);
        return BERGY_OK;
    }
    BERGY_PUSH(writer->arena, &writer->delta->referenced, task->file);
    remove_superseded(writer, task);
    if (puffin)
        return add_vector(writer, puffin, task, *positions, err);
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = write_position_file(writer, &scratch, task, positions, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status delete_positions(const bergy_delete_writer *writer, bergy_arena *scratch,
                                     const bergy_tasks *tasks, bergy_bitmap *const *positions,
                                     bergy_error *err)
{
    bergy_bitmap **earlier = BERGY_NEW_ARRAY(scratch, bergy_bitmap *, tasks->count);
    BERGY_TRY(bergy_deleted_positions(earlier, scratch, writer->io,
                                      bergy_engine_position_reader(scratch, writer->engine),
                                      tasks->items, tasks->count, err));
    bergy_puffin_writer *puffin =
        writer->metadata->format_version >= 3 ? bergy_puffin_writer_new(scratch) : NULL;
    size_t first = writer->delta->added.count;
    for (size_t i = 0; i < tasks->count; i++) {
        if (earlier[i])
            bergy_bitmap_union(positions[i], earlier[i]);
        BERGY_TRY(delete_from(writer, puffin, &tasks->items[i], &positions[i], err));
    }
    return puffin ? store_vectors(writer, puffin, first, err) : BERGY_OK;
}

bergy_status bergy_delete_positions(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                    bergy_bitmap *const *positions, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = delete_positions(writer, &scratch, tasks, positions, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status write_keys(const bergy_delete_writer *writer, const bergy_values *keys,
                               const bergy_spec *spec, const bergy_value *partition,
                               bergy_error *err)
{
    int32_t *ids = BERGY_NEW_ARRAY(writer->arena, int32_t, keys->column_count);
    for (size_t i = 0; i < keys->column_count; i++)
        ids[i] = keys->columns[i].id;
    const bergy_type *columns =
        bergy_type_nested(writer->arena, BERGY_TYPE_STRUCT, keys->columns, keys->column_count);
    bergy_write_target target =
        target_of(writer, BERGY_CONTENT_EQUALITY_DELETES, columns, spec, partition);
    bergy_data_files *added = &writer->delta->added;
    size_t first = added->count;
    BERGY_TRY(bergy_engine_write(added, writer->arena, writer->engine, &target,
                                 &(bergy_source){bergy_values_sql(keys)}, err));
    for (size_t i = first; i < added->count; i++) {
        added->items[i].equality_ids = ids;
        added->items[i].equality_id_count = keys->column_count;
    }
    return BERGY_OK;
}

bergy_status bergy_delete_keys(bool *is_global, const bergy_delete_writer *writer,
                               const bergy_tasks *tasks, const bergy_values *keys, bergy_error *err)
{
    /* Not one of void fields: some readers take those for partitions. */
    for (size_t i = 0; i < writer->metadata->spec_count; i++) {
        *is_global = writer->metadata->specs[i]->field_count == 0;
        if (*is_global)
            return write_keys(writer, keys, writer->metadata->specs[i], NULL, err);
    }
    bergy_map covered = {.arena = writer->arena};
    bergy_buffer key = {.arena = writer->arena};
    for (size_t i = 0; i < tasks->count; i++) {
        const bergy_task *task = &tasks->items[i];
        if (bergy_map_put(&covered, bergy_partition_key(&key, &task->file, task->partition_type),
                          NULL))
            BERGY_TRY(write_keys(writer, keys, task->spec, task->file.partition, err));
    }
    return BERGY_OK;
}
