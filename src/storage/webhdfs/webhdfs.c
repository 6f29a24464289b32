#include "storage/webhdfs/webhdfs.h"

#include "base/parallel.h"
#include "storage/webhdfs/file.h"

enum {
    REMOVER_COUNT = 8
};

/* One of bergy_io's calls on one location. */
typedef struct operation {
    bergy_arena scratch;
    bergy_webhdfs_file file;
    bergy_status status;
} operation;

static bool begin(operation *self, bergy_io *io, const char *location, bergy_error *err)
{
    bergy_arena_init(&self->scratch);
    self->status = bergy_webhdfs_locate(&self->file, io, &self->scratch, location, err);
    return self->status == BERGY_OK;
}

static bergy_status end(operation *self)
{
    bergy_arena_release(&self->scratch);
    return self->status;
}

static bergy_status hdfs_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                              const char *location, int64_t offset, int64_t size, bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_webhdfs_read(out, op.file, &op.scratch, offset, size, err);
    if (op.status == BERGY_OK)
        bergy_arena_adopt(arena, &op.scratch);
    return end(&op);
}

static bergy_status hdfs_stat(bergy_io_file *out, bergy_io *io, const char *location,
                              bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_webhdfs_stat(out, op.file, &op.scratch, err);
    return end(&op);
}

static bergy_status hdfs_create(bergy_io *io, const char *location, bergy_bytes contents,
                                bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_webhdfs_create(op.file, &op.scratch, contents, err);
    return end(&op);
}

static bergy_status hdfs_list(bergy_io *io, const char *folder, bergy_io_visitor visit,
                              void *context, bergy_error *err)
{
    operation op;
    if (begin(&op, io, folder, err))
        op.status = bergy_webhdfs_list(op.file, &op.scratch, visit, context, err);
    return end(&op);
}

static bergy_status hdfs_remove(bergy_io *io, const char *location, bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_webhdfs_remove(op.file, &op.scratch, err);
    return end(&op);
}

typedef struct removal {
    bergy_io *io;
    const char *const *locations;
} removal;

static bergy_status remove_numbered(size_t index, size_t thread, void *context, bergy_error *err)
{
    (void)thread;
    const removal *self = context;
    return hdfs_remove(self->io, self->locations[index], err);
}

static bergy_status hdfs_remove_all(bergy_io *io, const char *const *locations, size_t count,
                                    bergy_error *err)
{
    removal self = {io, locations};
    return bergy_parallel_run(count, REMOVER_COUNT, remove_numbered, &self, err);
}

/* Two lakes may give one name to different clusters. */
static bergy_status hdfs_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                    const char *location, bergy_error *err)
{
    bergy_webhdfs_file file;
    BERGY_TRY(bergy_webhdfs_locate(&file, io, arena, location, err));
    *out = bergy_text_format(arena, "%s%s", file.cluster->endpoints.items[0], file.path);
    return BERGY_OK;
}

bergy_status bergy_webhdfs_open(bergy_io **out, bergy_arena *arena, const bergy_json *settings,
                                bergy_error *err)
{
    static const bergy_io_ops ops = {
        .read = hdfs_read,
        .stat = hdfs_stat,
        .create = hdfs_create,
        .list = hdfs_list,
        .remove = hdfs_remove,
        .local_path = hdfs_local_path,
        .publish = bergy_io_upload,
        .remove_all = hdfs_remove_all,
    };
    bergy_webhdfs *hdfs = BERGY_NEW(arena, bergy_webhdfs);
    hdfs->io.ops = &ops;
    *out = &hdfs->io;
    return bergy_webhdfs_configure(hdfs, arena, settings, err);
}
