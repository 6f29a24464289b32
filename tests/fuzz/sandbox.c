#include "fuzz/sandbox.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/library.h"
#include "catalog/identity/secret.h"
#include "engine/native.h"
#include "server/identity/jwt.h"
#include "storage/http.h"

enum {
    ATTEMPTS = 2
};

static char folder[sizeof "/dev/shm/bergy-fuzz-XXXXXX"];
static pthread_mutex_t replies_lock = PTHREAD_MUTEX_INITIALIZER;
static bergy_bytes replies;
static bool trusts_signatures;
static bool is_parsing;
static bergy_engine *parser;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void hide_user_settings(void)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    bergy_strings names = {0};
    for (char **entry = environ; *entry; entry++) {
        if (bergy_text_starts_with(*entry, "AWS_"))
            BERGY_PUSH(&arena, &names, bergy_text_slice(&arena, *entry, strcspn(*entry, "=")));
    }
    for (size_t i = 0; i < names.count; i++)
        unsetenv(names.items[i]);
    setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
    setenv("HOME", folder, 1);
    setenv("BERGY_CACHE_DIR", folder, 1);
    bergy_arena_release(&arena);
}

const char *fuzz_folder(void)
{
    if (*folder)
        return folder;
    /* In memory if it can be, since the catalog syncs each commit. */
    snprintf(folder, sizeof folder, "%s/bergy-fuzz-XXXXXX",
             access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
    if (!mkdtemp(folder))
        abort();
    atexit(remove_folder);
    hide_user_settings();
    return folder;
}

const char *fuzz_write_file(bergy_arena *arena, const char *name, bergy_bytes contents)
{
    const char *path = bergy_text_format(arena, "%s/%s", fuzz_folder(), name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size || fclose(file))
        abort();
    return path;
}

void fuzz_set_replies(bergy_bytes lines)
{
    replies = lines;
}

void fuzz_trust_signatures(bool trusts)
{
    trusts_signatures = trusts;
}

static bergy_status take_reply(bergy_http_reply *out, bergy_arena *arena, bergy_error *err)
{
    bergy_json *head;
    if (replies.size == 0 || fuzz_take_json(&head, arena, &replies, err) != BERGY_OK)
        return bergy_fail(err, BERGY_IO, "the input has no further reply");
    out->status = (int)((uint64_t)bergy_json_as_int(bergy_json_get(head, "status")) % 1000);
    out->body = bergy_bytes_copy(arena, fuzz_take_line(&replies));
    for (bergy_json_member each = {0}; bergy_json_next(&each, bergy_json_get(head, "headers"));) {
        const char *value = bergy_json_as_string(each.value);
        if (value)
            BERGY_PUSH(arena, &out->headers, (bergy_http_header){each.key, value});
    }
    return BERGY_OK;
}

static bergy_status exchange(bergy_http_reply *out, bergy_arena *arena,
                             const bergy_http_request *request, bergy_error *err)
{
    bergy_http_request attempt = *request;
    attempt.headers = (bergy_http_headers){0};
    for (size_t i = 0; i < request->headers.count; i++)
        BERGY_PUSH(arena, &attempt.headers, request->headers.items[i]);
    if (request->prepare)
        BERGY_TRY(request->prepare(&attempt, arena, err));
    pthread_mutex_lock(&replies_lock);
    bergy_status status = take_reply(out, arena, err);
    pthread_mutex_unlock(&replies_lock);
    return status;
}

/* It is never closed: DuckDB cannot be once exit() has begun. */
static bergy_engine *begin_parsing(void)
{
    if (!parser)
        parser = bergy_engine_new(&(bergy_engine_options){fuzz_folder(), .threads = 1});
    is_parsing = true;
    return parser;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

WRAP(bergy_http_send);
bergy_status __wrap_bergy_http_send(bergy_http_reply *out, bergy_http_client *client,
                                    bergy_arena *arena, const bergy_http_request *request,
                                    bergy_error *err)
{
    (void)client;
    for (int attempt = 1;; attempt++) {
        *out = (bergy_http_reply){.is_in_doubt = attempt > 1};
        BERGY_TRY(exchange(out, arena, request, err));
        if (!request->is_transient || !request->is_transient(out, request->context) ||
            attempt == ATTEMPTS)
            return BERGY_OK;
    }
}

WRAP(bergy_library_load);
bergy_status __wrap_bergy_library_load(bergy_library *library, bergy_error *err)
{
    if (strstr(library->file, "duckdb") && !is_parsing)
        return bergy_fail(err, BERGY_UNSUPPORTED, FUZZ_NO_ENGINE);
    return __real_bergy_library_load(library, err);
}

WRAP(bergy_engine_parse);
bergy_status __wrap_bergy_engine_parse(bergy_json **out, bergy_arena *arena, bergy_engine *engine,
                                       const char *sql, bergy_error *err)
{
    (void)engine;
    bergy_status status = __real_bergy_engine_parse(out, arena, begin_parsing(), sql, err);
    is_parsing = false;
    return status;
}

/* Before a query is parsed and planned, these two define its macros and change settings. */
WRAP(bergy_engine_execute);
bergy_status __wrap_bergy_engine_execute(bergy_engine *engine, const char *sql, bergy_error *err)
{
    (void)engine, (void)sql, (void)err;
    return BERGY_OK;
}

WRAP(bergy_engine_restore);
bergy_status __wrap_bergy_engine_restore(bergy_engine *engine, const char *sql, bergy_error *err)
{
    return __wrap_bergy_engine_execute(engine, sql, err);
}

WRAP(realpath);
char *__wrap_realpath(const char *path, char *out)
{
    errno = EINVAL;
    if (!out || *path != '/' || strlen(path) >= PATH_MAX)
        return NULL;
    return memcpy(out, path, strlen(path) + 1);
}

WRAP(bergy_password_hash);
bergy_status __wrap_bergy_password_hash(const char **out, bergy_arena *arena, const char *password,
                                        bergy_error *err)
{
    (void)err;
    *out = bergy_text_copy(arena, password);
    return BERGY_OK;
}

WRAP(bergy_password_matches);
bergy_status __wrap_bergy_password_matches(bool *out, bergy_arena *arena, const char *password,
                                           const char *hash, bergy_error *err)
{
    (void)arena, (void)err;
    *out = hash && bergy_text_equal(password, hash);
    return BERGY_OK;
}

WRAP(bergy_jwt_is_signed_by);
bool __wrap_bergy_jwt_is_signed_by(const bergy_jwt *token, bergy_arena *arena,
                                   const bergy_json *keys)
{
    return __real_bergy_jwt_is_signed_by(token, arena, keys) || (keys && trusts_signatures);
}
/* NOLINTEND(bugprone-reserved-identifier) */
