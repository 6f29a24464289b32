#include "engine/remote/sources.h"

#include "engine/remote/file.h"

/* `*out` is NULL for a file that must be fetched. The cache opens at the first remote file. */
static bergy_status find_path(const char **out, bergy_cache **cache,
                              const bergy_file_request *request, const bergy_name_mapping *mapping,
                              const bergy_task *task, bergy_error *err)
{
    BERGY_TRY(bergy_io_local_path(out, request->io, request->arena, task->file.path, err));
    if ((*out)[0] == '/')
        return BERGY_OK;
    if (!*cache)
        BERGY_TRY(bergy_cache_open(cache, request->arena, err));
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    *out = bergy_text_copy(request->arena,
                           bergy_remote_file_cached(*cache, &scratch, request, mapping, task));
    bergy_arena_release(&scratch);
    return BERGY_OK;
}

bergy_status bergy_sources_find(bergy_sources *out, const bergy_file_request *request,
                                const bergy_name_mapping *mapping, const bergy_task_list *tasks,
                                bergy_error *err)
{
    *out = (bergy_sources){0};
    bergy_cache *cache = NULL;
    for (size_t i = 0; i < tasks->count; i++) {
        const bergy_task *task = tasks->items[i];
        const char *path;
        if (find_path(&path, &cache, request, mapping, task, err) != BERGY_OK)
            return bergy_wrap(err, "reading %s \"%s\"", request->kind, task->file.path);
        bergy_task_list *list = path ? &out->local : &out->remote;
        BERGY_PUSH(request->arena, list, task);
        if (path)
            BERGY_PUSH(request->arena, &out->paths, bergy_text_copy(request->arena, path));
    }
    return BERGY_OK;
}
