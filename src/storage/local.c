#include "storage/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "storage/io.h"
#include "storage/location.h"

enum {
    NAMING_ATTEMPTS_MAX = 100
};

static bool is_missing(void)
{
    return errno == ENOENT || errno == ENOTDIR;
}

static bergy_status fail_errno(bergy_error *err, const char *verb, const char *location)
{
    char text[128];
    return bergy_fail(err, errno == EEXIST ? BERGY_EXISTS : BERGY_IO, "cannot %s \"%s\": %s", verb,
                      location, strerror_r(errno, text, sizeof text));
}

static bergy_status fail_reading(bergy_error *err, const char *location)
{
    if (is_missing())
        return bergy_fail(err, BERGY_NOT_FOUND, "file \"%s\" does not exist", location);
    return fail_errno(err, "read", location);
}

static bergy_status parent_of(char out[PATH_MAX], const char *path, bergy_error *err)
{
    const char *slash = strrchr(path, '/');
    int size = slash && slash != path ? (int)(slash - path) : 1;
    if (snprintf(out, PATH_MAX, "%.*s", size, slash ? path : ".") >= PATH_MAX)
        return bergy_fail(err, BERGY_LIMIT, "a path is longer than %d bytes", PATH_MAX);
    return BERGY_OK;
}

static bergy_status sync_path(const char *path, bergy_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "sync", path);
    /* EINVAL: this file system has no way to sync a folder. */
    bergy_status status =
        fsync(fd) == 0 || errno == EINVAL ? BERGY_OK : fail_errno(err, "sync", path);
    close(fd);
    return status;
}

bergy_status bergy_local_sync_parent(const char *path, bergy_error *err)
{
    char parent[PATH_MAX];
    BERGY_TRY(parent_of(parent, path, err));
    return sync_path(parent, err);
}

bergy_status bergy_local_make_parents(const char *path, bergy_error *err)
{
    char folder[PATH_MAX];
    BERGY_TRY(parent_of(folder, path, err));
    if (access(folder, F_OK) == 0)
        return BERGY_OK;
    for (char *end = folder; *end;) {
        end = strchrnul(end + 1, '/');
        char kept = *end;
        *end = '\0';
        if (access(folder, F_OK) != 0) {
            if (mkdir(folder, 0777) != 0 && errno != EEXIST)
                return fail_errno(err, "create the folder", folder);
            BERGY_TRY(bergy_local_sync_parent(folder, err));
        }
        *end = kept;
    }
    return BERGY_OK;
}

static bergy_status describe(bergy_io_file *out, const struct stat *info, const char *location,
                             bergy_error *err)
{
    if (!S_ISREG(info->st_mode))
        return bergy_fail(err, BERGY_NOT_FOUND, "\"%s\" is not a file", location);
    *out = (bergy_io_file){location, info->st_size,
                           info->st_mtim.tv_sec * 1000 + info->st_mtim.tv_nsec / 1000000};
    return BERGY_OK;
}

static bergy_status read_open_file(bergy_bytes *out, int fd, bergy_arena *arena,
                                   const char *location, int64_t offset, int64_t size,
                                   bergy_error *err)
{
    struct stat info;
    bergy_io_file file;
    if (fstat(fd, &info) != 0)
        return fail_reading(err, location);
    BERGY_TRY(describe(&file, &info, location, err));
    BERGY_TRY(bergy_io_check_range(&size, location, file.size, offset, err));

    bergy_buffer buffer = {.arena = arena};
    uint8_t *data = bergy_buffer_reserve(&buffer, (size_t)size + 1);
    for (int64_t done = 0; done < size;) {
        ssize_t count = pread(fd, data + done, (size_t)(size - done), offset + done);
        if (count == 0)
            return bergy_fail(err, BERGY_CORRUPT, "\"%s\" shrank while it was read", location);
        if (count < 0 && errno != EINTR)
            return fail_reading(err, location);
        done += count > 0 ? count : 0;
    }
    data[size] = 0;
    *out = (bergy_bytes){data, (size_t)size};
    return BERGY_OK;
}

static bergy_status local_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                               const char *location, int64_t offset, int64_t size, bergy_error *err)
{
    (void)io;
    const char *path;
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail_reading(err, location);
    bergy_status status = read_open_file(out, fd, arena, location, offset, size, err);
    close(fd);
    return status;
}

static bergy_status local_stat(bergy_io_file *out, bergy_io *io, const char *location,
                               bergy_error *err)
{
    (void)io;
    const char *path;
    struct stat info;
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    if (stat(path, &info) != 0)
        return fail_reading(err, location);
    return describe(out, &info, location, err);
}

static bool write_all(int fd, bergy_bytes contents)
{
    for (size_t done = 0; done < contents.size;) {
        ssize_t count = write(fd, contents.data + done, contents.size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool copy_all(int fd, int source)
{
    ssize_t count;
    do
        count = sendfile(fd, source, NULL, (size_t)1 << 30);
    while (count > 0 || (count < 0 && errno == EINTR));
    return count == 0;
}

/*
 * Make the folders of `path`, then rename `from` to it, or without `from` create it. `*out` is what
 * that call returned. A removal may take an empty partition folder in between, so it tries again.
 */
static bergy_status name_file(int *out, const char *path, const char *from, bergy_error *err)
{
    for (int attempt = 1;; attempt++) {
        bool is_last = attempt == NAMING_ATTEMPTS_MAX;
        bergy_status status = bergy_local_make_parents(path, err);
        if (status != BERGY_OK && is_last)
            return status;
        if (status != BERGY_OK)
            continue;
        *out = from ? renameat2(AT_FDCWD, from, AT_FDCWD, path, RENAME_NOREPLACE)
                    : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*out >= 0 || errno != ENOENT || is_last)
            return BERGY_OK;
    }
}

/* The new file gets the rest of `source` if that is open, and else `contents`. */
static bergy_status create_file(const char *path, bergy_bytes contents, int source,
                                bergy_error *err)
{
    int fd;
    BERGY_TRY(name_file(&fd, path, NULL, err));
    if (fd < 0)
        return fail_errno(err, "create", path);
    bool written = source >= 0 ? copy_all(fd, source) : write_all(fd, contents);
    bergy_status status = written && fsync(fd) == 0 ? BERGY_OK : fail_errno(err, "write", path);
    if (close(fd) != 0 && status == BERGY_OK)
        status = fail_errno(err, "write", path);
    if (status == BERGY_OK)
        status = bergy_local_sync_parent(path, err);
    if (status != BERGY_OK)
        unlink(path);
    return status;
}

static bergy_status local_create(bergy_io *io, const char *location, bergy_bytes contents,
                                 bergy_error *err)
{
    (void)io;
    const char *path;
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    return create_file(path, contents, -1, err);
}

static bergy_status local_list(bergy_io *io, const char *folder, bergy_io_visitor visit,
                               void *context, bergy_error *err);

/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds the depth. */
static bergy_status list_entry(DIR *dir, const char *name, const char *location,
                               bergy_io_visitor visit, void *context, bergy_error *err)
{
    struct stat info;
    bergy_io_file file;
    if (fstatat(dirfd(dir), name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return is_missing() ? BERGY_OK : fail_errno(err, "list", location);
    if (S_ISDIR(info.st_mode))
        return local_list(NULL, location, visit, context, err);
    if (!S_ISREG(info.st_mode))
        return BERGY_OK;
    BERGY_TRY(describe(&file, &info, location, err));
    return visit(&file, context, err);
}

/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds the depth. */
static bergy_status local_list(bergy_io *io, const char *folder, bergy_io_visitor visit,
                               void *context, bergy_error *err)
{
    (void)io;
    const char *path;
    BERGY_TRY(bergy_location_to_path(&path, folder, err));
    DIR *dir = opendir(path);
    if (!dir)
        return is_missing() ? BERGY_OK : fail_errno(err, "list", folder);
    bergy_status status = BERGY_OK;
    while (status == BERGY_OK) {
        errno = 0;
        const struct dirent *entry = readdir(dir);
        if (!entry) {
            status = errno ? fail_errno(err, "list", folder) : BERGY_OK;
            break;
        }
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        const char *location = bergy_location_join(&scratch, folder, entry->d_name);
        status = list_entry(dir, entry->d_name, location, visit, context, err);
        bergy_arena_release(&scratch);
    }
    closedir(dir);
    return status;
}

/* A partition folder's name spells out a value, which must not outlive the rows. */
static void remove_empty_partitions(const char *path)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", path) >= PATH_MAX)
        return;
    for (char *slash = strrchr(folder, '/'); slash;) {
        *slash = '\0';
        slash = strrchr(folder, '/');
        if (!slash || !strchr(slash, '=') || rmdir(folder) != 0)
            return;
    }
}

static bergy_status local_remove(bergy_io *io, const char *location, bergy_error *err)
{
    (void)io;
    const char *path;
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    if (unlink(path) != 0 && !is_missing())
        return fail_errno(err, "remove", location);
    remove_empty_partitions(path);
    return BERGY_OK;
}

static bergy_status local_path(const char **out, bergy_io *io, bergy_arena *arena,
                               const char *location, bergy_error *err)
{
    (void)io;
    const char *path;
    char current[PATH_MAX] = "";
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    if (path[0] != '/' && !getcwd(current, sizeof current))
        return fail_errno(err, "find the folder of", location);
    *out = bergy_location_join(arena, current, path);
    return BERGY_OK;
}

/* The engine writes in place: no reader knows the file before a commit names it. */
static bergy_status local_stage(const char **out, bergy_io *io, bergy_arena *arena,
                                const char *location, bergy_error *err)
{
    BERGY_TRY(local_path(out, io, arena, location, err));
    if (access(*out, F_OK) == 0)
        return bergy_fail(err, BERGY_EXISTS, "file \"%s\" already exists", location);
    return bergy_local_make_parents(*out, err);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bergy_status move_by_copying(const char *from, const char *to, bergy_error *err)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail_reading(err, from);
    bergy_status status = create_file(to, (bergy_bytes){0}, source, err);
    close(source);
    if (status == BERGY_OK)
        unlink(from);
    return status;
}

static bergy_status local_publish(bergy_io *io, const char *path, const char *location,
                                  bergy_error *err)
{
    (void)io;
    const char *target;
    BERGY_TRY(bergy_location_to_path(&target, location, err));
    if (!is_same_file(path, target)) {
        int renamed;
        BERGY_TRY(name_file(&renamed, target, path, err));
        if (renamed != 0)
            return move_by_copying(path, target, err);
    }
    bergy_status status = sync_path(target, err);
    if (status == BERGY_OK)
        status = bergy_local_sync_parent(target, err);
    if (status != BERGY_OK)
        unlink(target);
    return status;
}

bergy_io *bergy_io_local(void)
{
    static const bergy_io_ops ops = {
        .read = local_read,
        .stat = local_stat,
        .create = local_create,
        .list = local_list,
        .remove = local_remove,
        .local_path = local_path,
        .stage = local_stage,
        .publish = local_publish,
    };
    static bergy_io local = {&ops};
    return &local;
}
