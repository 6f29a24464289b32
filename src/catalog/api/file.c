#include "catalog/api/scan.h"

struct bergy_file {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    const bergy_data_file *file;
    const bergy_file *deletes;
    size_t delete_count;
};

const bergy_file *bergy_file_of_task(bergy_arena *arena, const bergy_metadata *metadata,
                                     const bergy_task *task)
{
    bergy_file *files = BERGY_NEW_ARRAY(arena, bergy_file, 1 + task->delete_count);
    files[0] = (bergy_file){arena, metadata, &task->file, files + 1, task->delete_count};
    for (size_t i = 0; i < task->delete_count; i++)
        files[1 + i] = (bergy_file){arena, metadata, &task->deletes[i]->file};
    return files;
}

const char *bergy_file_location(const bergy_file *file)
{
    return file->file->path;
}

int64_t bergy_file_record_count(const bergy_file *file)
{
    return file->file->record_count;
}

const bergy_file *bergy_file_delete_file(const bergy_file *file, size_t index)
{
    return index < file->delete_count ? &file->deletes[index] : NULL;
}

static void set_if_present(bergy_json *object, const char *key, int64_t value)
{
    if (value != BERGY_ABSENT)
        bergy_json_set_int(object, key, value);
}

static void set_partition(bergy_json *object, const bergy_file *self)
{
    const bergy_data_file *file = self->file;
    const bergy_spec *spec = bergy_metadata_spec(self->metadata, file->spec_id);
    const bergy_type *type = bergy_partition_type_of(self->arena, self->metadata, spec);
    bergy_json_set_int(object, "spec-id", file->spec_id);
    bergy_json *values = bergy_json_set_array(object, "partition");
    for (size_t i = 0; i < file->partition_count; i++)
        bergy_json_push(
            values, bergy_value_to_json(self->arena, type->fields[i].type, &file->partition[i]));
}

static void set_lists(bergy_json *object, const bergy_data_file *file)
{
    if (file->split_offset_count > 0) {
        bergy_json *offsets = bergy_json_set_array(object, "split-offsets");
        for (size_t i = 0; i < file->split_offset_count; i++)
            bergy_json_push_int(offsets, file->split_offsets[i]);
    }
    if (file->equality_id_count > 0) {
        bergy_json *ids = bergy_json_set_array(object, "equality-ids");
        for (size_t i = 0; i < file->equality_id_count; i++)
            bergy_json_push_int(ids, file->equality_ids[i]);
    }
}

const char *bergy_file_json(const bergy_file *file)
{
    static const char *const contents[] = {"data", "position-deletes", "equality-deletes"};
    bergy_arena *arena = file->arena;
    const bergy_data_file *facts = file->file;
    bergy_json *object = bergy_json_object(arena);
    bergy_json_set_string(object, "content", contents[facts->content]);
    bergy_json_set_string(object, "file-path", facts->path);
    bergy_json_set_string(object, "file-format",
                          bergy_text_lower(arena, bergy_file_format_name(facts->format)));
    set_partition(object, file);
    bergy_json_set_int(object, "file-size-in-bytes", facts->size_bytes);
    bergy_json_set_int(object, "record-count", facts->record_count);
    set_lists(object, facts);
    set_if_present(object, "sort-order-id", facts->sort_order_id);
    set_if_present(object, "first-row-id", facts->first_row_id);
    set_if_present(object, "content-offset", facts->content_offset);
    set_if_present(object, "content-size-in-bytes", facts->content_size_bytes);
    if (facts->referenced_data_file)
        bergy_json_set_string(object, "referenced-data-file", facts->referenced_data_file);
    if (facts->key_metadata.size > 0) {
        bergy_buffer hex = {.arena = arena};
        bergy_buffer_print_hex(&hex, facts->key_metadata);
        bergy_json_set_string(object, "key-metadata", bergy_buffer_text(&hex));
    }
    return bergy_json_text(arena, object);
}
