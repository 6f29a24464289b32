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

bergy_scheme bergy_location_scheme(const char *location)
{
    static const struct {
        const char *prefix;
        bergy_scheme scheme;
    } KNOWN[] = {
        {"s3://", BERGY_SCHEME_S3},         {"s3a://", BERGY_SCHEME_S3},
        {"s3n://", BERGY_SCHEME_S3},        {"hdfs://", BERGY_SCHEME_HDFS},
        {"ofs://", BERGY_SCHEME_HDFS},      {"webhdfs://", BERGY_SCHEME_HDFS},
        {"swebhdfs://", BERGY_SCHEME_HDFS},
    };
    for (size_t i = 0; i < BERGY_COUNT(KNOWN); i++)
        if (strncasecmp(location, KNOWN[i].prefix, strlen(KNOWN[i].prefix)) == 0)
            return KNOWN[i].scheme;
    return BERGY_SCHEME_OTHER;
}

bergy_status bergy_location_to_path(const char **out, const char *location, bergy_error *err)
{
    if (!*location)
        return bergy_fail(err, BERGY_INVALID, "a location cannot be empty");
    size_t size = scheme_size(location);
    *out = location;
    if (size == 0)
        return BERGY_OK;
    if (bergy_location_scheme(location) != BERGY_SCHEME_OTHER)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "only a local path is supported here, and \"%s\" is not one", location);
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

static bergy_status resolve_remote(const char **out, bergy_arena *arena, const char *location,
                                   bergy_error *err)
{
    static const char BUCKET[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    bool is_s3 = bergy_location_scheme(location) == BERGY_SCHEME_S3;
    size_t size = scheme_size(location);
    const char *host = location + size + strlen("://");
    const char *path = strchrnul(host, '/');
    /* What stands before an @ may be a secret, so the location is not shown. */
    if (is_s3 && (path == host || host + strspn(host, BUCKET) != path))
        return bergy_fail(err, BERGY_INVALID,
                          "a location on S3 must be s3://BUCKET/KEY, with only letters, digits, "
                          "dots, hyphens and underscores in BUCKET");
    const char *segments = bergy_text_format(arena, "/%s/", host);
    if (strstr(segments, "/./") || strstr(segments, "/../"))
        return bergy_fail(err, BERGY_INVALID, "the location \"%s\" has a \".\" or \"..\" in it",
                          location);

    bergy_buffer text = {.arena = arena};
    const char *scheme =
        is_s3 ? "s3" : bergy_text_lower(arena, bergy_text_slice(arena, location, size));
    bergy_buffer_printf(&text, "%s://%.*s", scheme, (int)(path - host), host);
    if (is_s3) {
        bergy_buffer_print(&text, path);
        while (text.data[text.size - 1] == '/')
            text.size--;
    } else {
        append_segments(&text, text.size, path);
    }
    *out = bergy_buffer_text(&text);
    return BERGY_OK;
}

bergy_status bergy_location_resolve(const char **out, bergy_arena *arena, const char *location,
                                    bergy_error *err)
{
    if (bergy_location_scheme(location) != BERGY_SCHEME_OTHER)
        return resolve_remote(out, arena, location, err);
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
