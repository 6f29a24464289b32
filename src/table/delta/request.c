#include "table/delta/request.h"

#include "table/delete_index.h"
#include "table/producer.h"

bergy_bytes bergy_file_key(bergy_buffer *room, const bergy_data_file *file)
{
    bergy_bytes path = bergy_bytes_of(file->path);
    if (!bergy_file_is_vector(file))
        return path;
    room->size = 0;
    bergy_buffer_append(room, path.data, path.size + 1);
    bergy_buffer_append(room, &file->content_offset, sizeof file->content_offset);
    return bergy_buffer_bytes(room);
}

bool bergy_snapshot_same(const bergy_snapshot *read, const bergy_snapshot *head)
{
    if (!read || !head)
        return read == head;
    if (!read->manifest_list || !head->manifest_list)
        return read->id == head->id;
    return read->id == head->id && bergy_text_equal(read->manifest_list, head->manifest_list);
}

static bergy_status index_existing(bergy_delta_request *request, bergy_arena *arena,
                                   bergy_error *err)
{
    const bergy_delta_options *options = &request->options;
    bergy_buffer room = {.arena = arena};
    for (size_t i = 0; i < options->removed.count; i++) {
        const bergy_data_file *file = &options->removed.items[i];
        bergy_map_put(&request->removed, bergy_file_key(&room, file), file);
        if (file->content == BERGY_CONTENT_DATA) {
            bergy_map_put(&request->touched, bergy_bytes_of(file->path), file);
            request->removes_data = true;
        }
    }
    for (size_t i = 0; i < options->referenced.count; i++) {
        const bergy_data_file *file = &options->referenced.items[i];
        if (bergy_map_has(&request->removed, bergy_bytes_of(file->path)))
            return bergy_fail(err, BERGY_INVALID, "cannot both remove \"%s\" and delete from it",
                              file->path);
        bergy_map_put(&request->touched, bergy_bytes_of(file->path), file);
    }
    return BERGY_OK;
}

/* `added` has the paths of the added data files. */
static bergy_status index_positions(bergy_delta_request *request, const bergy_data_file *file,
                                    const bergy_map *added, bergy_error *err)
{
    bool is_vector = bergy_file_is_vector(file);
    if (!is_vector && request->metadata->format_version >= 3)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot add the position delete file \"%s\": format version 3 needs "
                          "deletion vectors",
                          file->path);
    bergy_bytes path = bergy_delete_referenced_path(file);
    bool is_named = path.data
                        ? bergy_map_has(&request->touched, path) || bergy_map_has(added, path)
                        : !is_vector && (request->options.referenced.count || request->adds_data);
    if (!is_named)
        return bergy_fail(err, BERGY_INVALID, "the data file that \"%s\" deletes from is not given",
                          file->path);
    if (is_vector && !bergy_map_put(&request->vectors, path, file))
        return bergy_fail(err, BERGY_INVALID, "cannot add two deletion vectors for \"%s\"",
                          file->referenced_data_file);
    return BERGY_OK;
}

static bergy_status index_added(bergy_delta_request *request, bergy_arena *arena, bergy_error *err)
{
    const bergy_data_files *files = &request->options.added;
    const int64_t *numbers = request->options.sequence_numbers;
    for (size_t i = 0; i < files->count; i++) {
        bool keeps = numbers && numbers[i] != BERGY_ABSENT;
        request->keeps_some |= keeps;
        if (files->items[i].content != BERGY_CONTENT_DATA) {
            request->adds_deletes = true;
            continue;
        }
        request->adds_data = true;
        request->keeps_all &= keeps;
        if (keeps && numbers[i] < request->oldest_kept)
            request->oldest_kept = numbers[i];
    }
    if (!request->adds_deletes)
        return BERGY_OK;
    bergy_map added = {.arena = arena};
    for (size_t i = 0; i < files->count; i++)
        bergy_map_put(&added, bergy_bytes_of(files->items[i].path), NULL);
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].content == BERGY_CONTENT_POSITION_DELETES)
            BERGY_TRY(index_positions(request, &files->items[i], &added, err));
    }
    return BERGY_OK;
}

static bergy_int128 count_records(const bergy_data_files *files)
{
    bergy_int128 count = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].content == BERGY_CONTENT_DATA)
            count += files->items[i].record_count;
    }
    return count;
}

bool bergy_delta_may_replace(const bergy_delta_options *options)
{
    return count_records(&options->added) <= count_records(&options->removed);
}

bergy_status bergy_delta_request_init(bergy_delta_request *out, bergy_arena *arena,
                                      const bergy_metadata *metadata,
                                      const bergy_delta_options *options, bergy_error *err)
{
    bergy_map empty = {.arena = arena};
    *out = (bergy_delta_request){
        .options = *options,
        .metadata = metadata,
        .snapshot = bergy_branch_head(metadata, options->branch),
        .removed = empty,
        .touched = empty,
        .vectors = empty,
        .oldest_kept = INT64_MAX,
        .keeps_all = true,
    };
    if (options->is_replace && !bergy_delta_may_replace(options))
        return bergy_fail(err, BERGY_INVALID, "a replacement cannot add more rows than it removes");
    BERGY_TRY(index_existing(out, arena, err));
    return index_added(out, arena, err);
}

const char *bergy_delta_operation(const bergy_delta_request *request)
{
    const bergy_delta_options *options = &request->options;
    if (options->is_replace)
        return "replace";
    if (options->overwrites_partitions)
        return "overwrite";
    if (!request->adds_deletes && options->removed.count == 0 && !options->overwrite_filter)
        return "append";
    return request->adds_data ? "overwrite" : "delete";
}
