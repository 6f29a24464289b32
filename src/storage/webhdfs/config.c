/* The settings, and from a location to its cluster and path. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "storage/location.h"
#include "storage/webhdfs/call.h"
#include "storage/webhdfs/webhdfs.h"

enum {
    DEFAULT_RETRY_COUNT = 9,
    RETRY_COUNT_MAX = 100,
};

static bergy_status add_endpoint(bergy_webhdfs_cluster *cluster, bergy_arena *arena, char *url,
                                 const char *key, bergy_error *err)
{
    static const char API[] = "/webhdfs/v1";
    for (size_t size = strlen(url); size > 0 && url[size - 1] == '/';)
        url[--size] = '\0';
    /* The value is not shown, since it may hold a password. */
    if ((!bergy_text_starts_with(url, "http://") && !bergy_text_starts_with(url, "https://")) ||
        strpbrk(url, "@?#"))
        return bergy_fail(err, BERGY_INVALID,
                          "the setting \"%s\" must list http:// or https:// URLs, without a user "
                          "or a query",
                          key);
    BERGY_PUSH(arena, &cluster->endpoints,
               bergy_text_format(arena, "%s%s", url, bergy_text_ends_with(url, API) ? "" : API));
    return BERGY_OK;
}

static bergy_status add_cluster(bergy_webhdfs *hdfs, bergy_arena *arena, const char *key,
                                const char *urls, bergy_error *err)
{
    bergy_webhdfs_cluster *cluster = BERGY_NEW(arena, bergy_webhdfs_cluster);
    char *rest = bergy_text_copy(arena, urls ? urls : "");
    for (char *url; (url = strsep(&rest, ", "));)
        if (*url)
            BERGY_TRY(add_endpoint(cluster, arena, url, key, err));
    if (cluster->endpoints.count == 0)
        return bergy_fail(err, BERGY_INVALID, "the setting \"%s\" lists no URL", key);
    const char *authority = bergy_text_lower(arena, key + strlen(BERGY_WEBHDFS_ENDPOINT));
    bergy_map_put(&hdfs->clusters, bergy_bytes_of(authority), cluster);
    return BERGY_OK;
}

/* As Hadoop's own client picks it. */
static const char *find_user(bergy_arena *arena, const bergy_json *settings)
{
    const char *user = bergy_json_get_string(settings, "webhdfs.user");
    if (!user)
        user = getenv("HADOOP_USER_NAME");
    if (user && *user)
        return user;
    struct passwd entry;
    struct passwd *found = NULL;
    char room[4096];
    getpwuid_r(geteuid(), &entry, room, sizeof room, &found);
    return found ? bergy_text_copy(arena, found->pw_name) : NULL;
}

static bergy_status read_identity(bergy_webhdfs *hdfs, bergy_arena *arena,
                                  const bergy_json *settings, bergy_error *err)
{
    const char *token = bergy_json_get_string(settings, "webhdfs.delegation-token");
    if (token && *token) {
        hdfs->token = bergy_http_escape(arena, token, "");
        hdfs->identity = bergy_text_format(arena, "delegation=%s", hdfs->token);
        return BERGY_OK;
    }
    const char *user = find_user(arena, settings);
    if (!user)
        return bergy_fail(err, BERGY_INVALID,
                          "this process has no user name; set \"webhdfs.user\"");
    hdfs->identity = bergy_text_format(arena, "user.name=%s", bergy_http_escape(arena, user, ""));
    return BERGY_OK;
}

bergy_status bergy_webhdfs_configure(bergy_webhdfs *hdfs, bergy_arena *arena,
                                     const bergy_json *settings, bergy_error *err)
{
    hdfs->clusters.arena = arena;
    for (bergy_json_member member = {0}; bergy_json_next(&member, settings);)
        if (bergy_text_starts_with(member.key, BERGY_WEBHDFS_ENDPOINT))
            BERGY_TRY(
                add_cluster(hdfs, arena, member.key, bergy_json_as_string(member.value), err));

    const char *retries = bergy_json_get_string(settings, "webhdfs.retry.num-retries");
    hdfs->retry_count = DEFAULT_RETRY_COUNT;
    if (retries && (!bergy_text_to_int64(&hdfs->retry_count, retries) || hdfs->retry_count < 0 ||
                    hdfs->retry_count > RETRY_COUNT_MAX))
        return bergy_fail(err, BERGY_INVALID,
                          "the setting \"webhdfs.retry.num-retries\" must be from 0 to %d",
                          RETRY_COUNT_MAX);

    const char *ca_file = bergy_json_get_string(settings, "webhdfs.ca-file");
    hdfs->http =
        bergy_http_client_new(arena, (bergy_http_options){.ca_file = ca_file, .attempts = 1});
    return read_identity(hdfs, arena, settings, err);
}

bergy_status bergy_webhdfs_locate(bergy_webhdfs_file *out, const bergy_io *io, bergy_arena *arena,
                                  const char *location, bergy_error *err)
{
    const char *resolved;
    BERGY_TRY(bergy_location_resolve(&resolved, arena, location, err));
    const char *host = strstr(resolved, "://") + strlen("://");
    const char *path = strchrnul(host, '/');
    const char *authority =
        bergy_text_lower(arena, bergy_text_slice(arena, host, (size_t)(path - host)));
    const bergy_webhdfs *hdfs = (const bergy_webhdfs *)io;
    *out = (bergy_webhdfs_file){hdfs, bergy_map_get(&hdfs->clusters, bergy_bytes_of(authority)),
                                location, *path ? path : "/"};
    if (!out->cluster)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot reach \"%s\": the storage setting \"" BERGY_WEBHDFS_ENDPOINT
                          "%s\" must give the URL of its name node or HttpFS gateway",
                          location, authority);
    /* The server would read other bytes as U+FFFD, and so take two names for one. */
    if (!bergy_utf8_is_valid(bergy_bytes_of(path)))
        return bergy_fail(err, BERGY_INVALID, "the location \"%s\" is not UTF-8", location);
    return BERGY_OK;
}
