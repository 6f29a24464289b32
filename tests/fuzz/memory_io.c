#include "fuzz/memory_io.h"

#include "base/compress.h"
#include "format/metadata.h"
#include "format/view.h"
#include "fuzz/fuzz.h"

static bergy_status find(const bergy_bytes **out, bergy_io *io, const char *location,
                         bergy_error *err)
{
    *out = bergy_map_get(&((fuzz_memory_io *)io)->files, bergy_bytes_of(location));
    if (!*out)
        return bergy_fail(err, BERGY_NOT_FOUND, "file \"%s\" does not exist", location);
    return BERGY_OK;
}

static bergy_status read_file(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                              const char *location, int64_t offset, int64_t size, bergy_error *err)
{
    const bergy_bytes *file;
    BERGY_TRY(find(&file, io, location, err));
    BERGY_TRY(bergy_io_check_range(&size, location, (int64_t)file->size, offset, err));
    *out = bergy_bytes_copy(arena, (bergy_bytes){file->data + offset, (size_t)size});
    return BERGY_OK;
}

static bergy_status stat_file(bergy_io_file *out, bergy_io *io, const char *location,
                              bergy_error *err)
{
    const bergy_bytes *file;
    BERGY_TRY(find(&file, io, location, err));
    *out = (bergy_io_file){location, (int64_t)file->size};
    return BERGY_OK;
}

/* Whatever a client sent, a metadata file that we write must read back. */
static void check_metadata(bergy_arena *arena, bergy_bytes text)
{
    const bergy_metadata *table;
    const bergy_view *view;
    bergy_error err;
    if (bergy_view_parse(&view, arena, text, NULL, &err) != BERGY_OK)
        fuzz_require(bergy_metadata_parse(&table, arena, text, NULL, &err), &err);
}

static bergy_status create_file(bergy_io *io, const char *location, bergy_bytes contents,
                                bergy_error *err)
{
    fuzz_memory_io *self = (fuzz_memory_io *)io;
    bergy_arena *arena = self->files.arena;
    if (bergy_map_get(&self->files, bergy_bytes_of(location)))
        return bergy_fail(err, BERGY_EXISTS, "cannot create \"%s\": it exists", location);
    if (bergy_text_ends_with(location, ".metadata.json") && !bergy_is_gzip(contents))
        check_metadata(arena, contents);
    bergy_bytes copy = bergy_bytes_copy(arena, contents);
    bergy_map_put(&self->files, bergy_bytes_of(location),
                  bergy_arena_copy(arena, &copy, sizeof copy));
    self->has_changed = true;
    return BERGY_OK;
}

static bergy_status list_files(bergy_io *io, const char *folder, bergy_io_visitor visit,
                               void *context, bergy_error *err)
{
    const bergy_map *files = &((fuzz_memory_io *)io)->files;
    size_t size = bergy_bytes_of(folder).size;
    for (size_t i = 0; i < files->entries.count; i++) {
        const char *location = (const char *)files->entries.items[i].key.data;
        const bergy_bytes *file = files->entries.items[i].value;
        if (file && bergy_text_starts_with(location, folder) &&
            (location[size] == '/' || bergy_text_ends_with(folder, "/")))
            BERGY_TRY(visit(&(bergy_io_file){location, (int64_t)file->size}, context, err));
    }
    return BERGY_OK;
}

static bergy_status remove_file(bergy_io *io, const char *location, bergy_error *err)
{
    (void)err;
    fuzz_memory_io *self = (fuzz_memory_io *)io;
    bergy_map_put(&self->files, bergy_bytes_of(location), NULL);
    self->has_changed = true;
    return BERGY_OK;
}

/* A remote file's path is a URL, which would be fetched through this storage again. */
static bergy_status local_path(const char **out, bergy_io *io, bergy_arena *arena,
                               const char *location, bergy_error *err)
{
    (void)io, (void)err;
    *out = bergy_text_format(arena, "memory:%s", location);
    return BERGY_OK;
}

fuzz_memory_io *fuzz_memory_io_new(bergy_arena *arena, const fuzz_memory_io *base)
{
    static const bergy_io_ops ops = {read_file,
                                     stat_file,
                                     create_file,
                                     list_files,
                                     remove_file,
                                     local_path,
                                     .publish = bergy_io_upload};
    fuzz_memory_io *self = BERGY_NEW(arena, fuzz_memory_io);
    *self = (fuzz_memory_io){{&ops}, {.arena = arena}};
    for (size_t i = 0; base && i < base->files.entries.count; i++)
        bergy_map_put(&self->files, base->files.entries.items[i].key,
                      base->files.entries.items[i].value);
    return self;
}
