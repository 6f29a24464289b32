#include "storage/io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* Allocation cannot fail, so a location that names a huge file by mistake is refused first. */
#define MAX_READ_SIZE ((int64_t)2 << 30)

bergy_status bergy_io_check_range(int64_t *size, const char *location, int64_t file_size,
                                  int64_t offset, bergy_error *err)
{
    if (offset > file_size || *size > file_size - offset)
        return bergy_fail(err, BERGY_CORRUPT,
                          "\"%s\" has %" PRId64 " bytes, too few for %" PRId64
                          " at offset %" PRId64,
                          location, file_size, *size, offset);
    if (*size == BERGY_IO_REST)
        *size = file_size - offset;
    if (*size > MAX_READ_SIZE)
        return bergy_fail(err, BERGY_LIMIT, "cannot read more than 2 GiB of \"%s\" at once",
                          location);
    return BERGY_OK;
}

bergy_status bergy_io_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena, const char *location,
                           bergy_error *err)
{
    return io->ops->read(out, io, arena, location, 0, BERGY_IO_REST, err);
}

bergy_status bergy_io_read_range(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                                 const char *location, int64_t offset, int64_t size,
                                 bergy_error *err)
{
    if (offset < 0 || size < 0)
        return bergy_fail(err, BERGY_CORRUPT,
                          "cannot read %" PRId64 " bytes at offset %" PRId64 " of \"%s\"", size,
                          offset, location);
    return io->ops->read(out, io, arena, location, offset, size, err);
}

bergy_status bergy_io_stat(bergy_io_file *out, bergy_io *io, const char *location, bergy_error *err)
{
    return io->ops->stat(out, io, location, err);
}

bergy_status bergy_io_create(bergy_io *io, const char *location, bergy_bytes contents,
                             bergy_error *err)
{
    return io->ops->create(io, location, contents, err);
}

bergy_status bergy_io_list(bergy_io *io, const char *folder, bergy_io_visitor visit, void *context,
                           bergy_error *err)
{
    return io->ops->list(io, folder, visit, context, err);
}

bergy_status bergy_io_remove(bergy_io *io, const char *location, bergy_error *err)
{
    return io->ops->remove(io, location, err);
}

bergy_status bergy_io_remove_all(bergy_io *io, const char *const *locations, size_t count,
                                 bergy_error *err)
{
    if (io->ops->remove_all)
        return io->ops->remove_all(io, locations, count, err);
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(bergy_io_remove(io, locations[i], err));
    return BERGY_OK;
}

bergy_status bergy_io_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                 const char *location, bergy_error *err)
{
    if (!io->ops->local_path) {
        *out = bergy_text_copy(arena, location);
        return BERGY_OK;
    }
    return io->ops->local_path(out, io, arena, location, err);
}

static void remove_scratch(void *folder)
{
    rmdir(folder);
}

/* The folder is private, since what passes through it is a table's data. */
static bergy_status stage_in_scratch(const char **out, bergy_arena *arena, bergy_error *err)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    char *folder = bergy_text_format(arena, "%s/bergy-upload-XXXXXX", parent);
    if (!mkdtemp(folder))
        return bergy_fail(err, BERGY_IO, "cannot make a folder for uploads in \"%s\": %s", parent,
                          strerror(errno));
    bergy_arena_defer(arena, remove_scratch, folder);
    *out = bergy_text_format(arena, "%s/staged", folder);
    return BERGY_OK;
}

bergy_status bergy_io_stage(const char **out, bergy_io *io, bergy_arena *arena,
                            const char *location, bergy_error *err)
{
    if (io->ops->stage)
        return io->ops->stage(out, io, arena, location, err);
    return stage_in_scratch(out, arena, err);
}

bergy_status bergy_io_publish(bergy_io *io, const char *path, const char *location,
                              bergy_error *err)
{
    return io->ops->publish(io, path, location, err);
}

bergy_status bergy_io_upload(bergy_io *io, const char *path, const char *location, bergy_error *err)
{
    struct stat info;
    void *data = MAP_FAILED;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, &info) == 0)
        data =
            info.st_size ? mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    bergy_status status =
        data == MAP_FAILED
            ? bergy_fail(err, BERGY_IO, "cannot read \"%s\": %m", path)
            : bergy_io_create(io, location, (bergy_bytes){data, (size_t)info.st_size}, err);
    if (data && data != MAP_FAILED)
        munmap(data, (size_t)info.st_size);
    if (fd >= 0)
        close(fd);
    if (status == BERGY_OK)
        unlink(path);
    return status;
}
