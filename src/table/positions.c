#include "table/positions.h"

#include <inttypes.h>

#include "table/delete_index.h"

/* A task that position delete files apply to. */
typedef struct target {
    const bergy_task *task;
    bergy_bitmap **deleted;
    struct target *next; /* Of the same path: a table may list a file twice. */
} target;

typedef struct collector {
    bergy_arena *arena;
    bergy_arena *scratch;
    bergy_map targets; /* By path. */
    bergy_map seen;    /* The addresses in `files`. */
    bergy_delete_list files;
} collector;

static bergy_status check_position(const bergy_task *task, int64_t position, bergy_error *err)
{
    if (position < 0 || position >= task->file.record_count)
        return bergy_fail(err, BERGY_CORRUPT,
                          "it deletes position %" PRId64 " of \"%s\", which has %" PRId64 " rows",
                          position, task->file.path, task->file.record_count);
    return BERGY_OK;
}

static bergy_status read_vector(bergy_bitmap **out, bergy_arena *arena, bergy_io *io,
                                const bergy_data_file *file, bergy_error *err)
{
    if (file->key_metadata.size > 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "encrypted delete files are not supported");
    if (file->content_offset < 0 || file->content_size_bytes < 0)
        return bergy_fail(err, BERGY_CORRUPT, "its manifest records no offset or no size");
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_bytes blob;
    bergy_status status = bergy_io_read_range(&blob, io, &scratch, file->path, file->content_offset,
                                              file->content_size_bytes, err);
    if (status == BERGY_OK)
        status = bergy_bitmap_decode_vector(out, arena, blob, err);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status add_vector(bergy_bitmap **deleted, bergy_arena *arena, bergy_io *io,
                               const bergy_task *task, const bergy_data_file *file,
                               bergy_error *err)
{
    bergy_bitmap *vector;
    BERGY_TRY(read_vector(&vector, arena, io, file, err));
    int64_t count = bergy_bitmap_cardinality(vector);
    if (count != file->record_count)
        return bergy_fail(err, BERGY_CORRUPT,
                          "it deletes %" PRId64 " rows, but its manifest records %" PRId64, count,
                          file->record_count);
    if (count == 0)
        return BERGY_OK;
    BERGY_TRY(check_position(task, bergy_bitmap_maximum(vector), err));
    if (*deleted)
        bergy_bitmap_union(*deleted, vector);
    else
        *deleted = vector;
    return BERGY_OK;
}

static bool applies(const bergy_manifest_entry *file, const bergy_task *task)
{
    for (size_t i = 0; i < task->delete_count; i++) {
        if (task->deletes[i] == file)
            return true;
    }
    return false;
}

/* A delete file may name data files that are gone, pruned, or newer than itself. */
static bergy_status add_batch(const bergy_position_batch *batch, void *context, bergy_error *err)
{
    collector *self = context;
    for (target *to = bergy_map_get(&self->targets, batch->path); to; to = to->next) {
        if (!applies(batch->source, to->task))
            continue;
        for (size_t i = 0; i < batch->count; i++) {
            if (check_position(to->task, batch->positions[i], err) != BERGY_OK)
                return bergy_wrap(err, "reading delete file \"%s\"", batch->source->file.path);
            if (!*to->deleted)
                *to->deleted = bergy_bitmap_new(self->arena);
            bergy_bitmap_add(*to->deleted, batch->positions[i]);
        }
    }
    return BERGY_OK;
}

static bergy_status add_task(bergy_bitmap **out, collector *self, bergy_io *io,
                             const bergy_task *task, bergy_error *err)
{
    *out = NULL;
    bool has_files = false;
    for (size_t i = 0; i < task->delete_count; i++) {
        const bergy_manifest_entry *entry = task->deletes[i];
        uintptr_t address = (uintptr_t)entry;
        if (entry->file.content != BERGY_CONTENT_POSITION_DELETES)
            continue;
        if (entry->file.format != BERGY_FILE_PUFFIN) {
            has_files = true;
            if (bergy_map_put(&self->seen, BERGY_KEY(address), NULL))
                BERGY_PUSH(self->scratch, &self->files, entry);
        } else if (add_vector(out, self->arena, io, task, &entry->file, err) != BERGY_OK) {
            return bergy_wrap(err, "reading a deletion vector in \"%s\"", entry->file.path);
        }
    }
    if (has_files) {
        bergy_bytes path = bergy_bytes_of(task->file.path);
        target added = {task, out, bergy_map_get(&self->targets, path)};
        bergy_map_put(&self->targets, path, bergy_arena_copy(self->scratch, &added, sizeof added));
    }
    return BERGY_OK;
}

static bergy_status read_files(collector *self, bergy_io *io, bergy_position_reader *reader,
                               bergy_error *err)
{
    if (!reader)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "cannot read position delete file \"%s\" without the SQL engine",
                          self->files.items[0]->file.path);
    return reader->read(reader, io, self->files.items, self->files.count, add_batch, self, err);
}

bergy_status bergy_deleted_positions(bergy_bitmap **out, bergy_arena *arena, bergy_io *io,
                                     bergy_position_reader *reader, const bergy_task *tasks,
                                     size_t count, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    collector self = {arena, &scratch, {.arena = &scratch}, {.arena = &scratch}};
    bergy_status status = BERGY_OK;
    for (size_t i = 0; status == BERGY_OK && i < count; i++)
        status = add_task(&out[i], &self, io, &tasks[i], err);
    if (status == BERGY_OK && self.files.count > 0)
        status = read_files(&self, io, reader, err);
    bergy_arena_release(&scratch);
    return status;
}
