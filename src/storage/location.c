#include "storage/location.h"

#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"

char *bergy_location_join(bergy_arena *arena, const char *folder, const char *name)
{
    size_t size = strlen(folder);
    while (size > 0 && folder[size - 1] == '/')
        size--;
    return bergy_text_format(arena, "%.*s/%s", (int)size, folder, name + strspn(name, "/"));
}

/* A colon starts a scheme only before a slash, so that "12:30.csv" is a file's name. */
static size_t scheme_size(const char *location)
{
    size_t size =
        strspn(location, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    return bergy_text_starts_with(location + size, ":/") ? size : 0;
}

bergy_status bergy_location_to_path(const char **out, const char *location, bergy_error *err)
{
    if (!*location)
        return bergy_fail(err, BERGY_INVALID, "a location cannot be empty");
    size_t size = scheme_size(location);
    *out = location;
    if (size == 0)
        return BERGY_OK;
    if (size != 4 || strncasecmp(location, "file", 4) != 0)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "the storage scheme \"%.*s\" of \"%s\" is not supported", (int)size,
                          location, location);
    *out = location + size + 1;
    if (!bergy_text_starts_with(*out, "//"))
        return BERGY_OK;
    const char *host = *out + 2;
    *out = strchrnul(host, '/');
    if (**out != '/' || (*out != host && strncasecmp(host, "localhost/", 10) != 0))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "\"%s\" names the host \"%.*s\"; a local file starts with file:///",
                          location, (int)(*out - host), host);
    return BERGY_OK;
}

static void append_segments(bergy_buffer *out, size_t root_size, const char *path)
{
    while (*path) {
        size_t size = strcspn(path, "/");
        if (size == 2 && path[0] == '.' && path[1] == '.') {
            while (out->size > root_size && out->data[--out->size] != '/')
                continue;
        } else if (size > 1 || (size == 1 && path[0] != '.')) {
            bergy_buffer_put(out, '/');
            bergy_buffer_append(out, path, size);
        }
        path += size + (path[size] == '/');
    }
}

bergy_status bergy_location_resolve(const char **out, bergy_arena *arena, const char *location,
                                    bergy_error *err)
{
    const char *path;
    BERGY_TRY(bergy_location_to_path(&path, location, err));
    bergy_buffer text = {.arena = arena};
    bergy_buffer_print(&text, "file://");
    size_t root_size = text.size;
    if (path[0] != '/') {
        char current[PATH_MAX];
        if (!getcwd(current, sizeof current))
            return bergy_fail(err, BERGY_IO, "cannot find the current folder: %m");
        append_segments(&text, root_size, current);
    }
    append_segments(&text, root_size, path);
    if (text.size == root_size)
        bergy_buffer_put(&text, '/');
    *out = bergy_buffer_text(&text);
    return BERGY_OK;
}
