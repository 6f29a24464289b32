#include "table/append.h"

#include "table/delta.h"

struct bergy_append {
    const bergy_data_files *files;
    bergy_delta *delta;
};

bergy_append *bergy_append_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                               const bergy_data_files *files, const char *branch,
                               const bergy_json *summary)
{
    bergy_delta_options options = {.branch = branch, .summary = summary, .added = *files};
    bergy_append *append = BERGY_NEW(arena, bergy_append);
    *append = (bergy_append){files, bergy_delta_new(arena, io, metadata, &options)};
    return append;
}

bergy_status bergy_append_apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                void *context, bergy_error *err)
{
    const bergy_append *append = context;
    for (size_t i = 0; i < append->files->count; i++) {
        const bergy_data_file *file = &append->files->items[i];
        if (file->content != BERGY_CONTENT_DATA)
            return bergy_fail(err, BERGY_INVALID, "cannot append the delete file \"%s\"",
                              file->path);
    }
    return bergy_delta_apply(arena, base, out, append->delta, err);
}

void bergy_append_clean(bergy_append *append, bool committed)
{
    bergy_delta_finish(append->delta, committed);
}
