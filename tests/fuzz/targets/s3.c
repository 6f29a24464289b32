/*
 * The replies of S3, and of the services that give out its credentials. The first line is JSON that
 * names a call, and the rest is the replies, as fuzz/sandbox.h has them.
 */
#include "storage/s3/s3.h"

#include "fuzz/sandbox.h"
#include "storage/s3/call.h"

#define FOLDER "s3://bucket/folder"
#define FILE_LOCATION FOLDER "/file"

typedef bergy_status call(bergy_io *io, bergy_arena *arena, bergy_error *err);

static bergy_status read_range(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    bergy_bytes bytes;
    BERGY_TRY(bergy_io_read_range(&bytes, io, arena, FILE_LOCATION, 2, 3, err));
    assert(bytes.size == 3);
    return BERGY_OK;
}

static bergy_status read_whole(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    bergy_bytes bytes;
    BERGY_TRY(bergy_io_read(&bytes, io, arena, FILE_LOCATION, err));
    assert(bytes.data[bytes.size] == 0);
    return BERGY_OK;
}

static bergy_status stat_file(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    (void)arena;
    bergy_io_file file;
    BERGY_TRY(bergy_io_stat(&file, io, FILE_LOCATION, err));
    assert(file.size >= 0);
    return BERGY_OK;
}

/* Garbage collection removes what a listing shows, and adds up the sizes. */
static bergy_status check_listed(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)context, (void)err;
    assert(bergy_text_starts_with(file->location, FOLDER "/") && file->size >= 0);
    return BERGY_OK;
}

static bergy_status list(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    (void)arena;
    return bergy_io_list(io, FOLDER, check_listed, NULL, err);
}

static bergy_status create(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    (void)arena;
    return bergy_io_create(io, FILE_LOCATION, bergy_bytes_of("contents"), err);
}

static bergy_status upload(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    ((bergy_s3 *)io)->config.part_size = 4;
    return create(io, arena, err);
}

static bergy_status remove_two(bergy_io *io, bergy_arena *arena, bergy_error *err)
{
    (void)arena;
    static const char *const locations[] = {FILE_LOCATION, FOLDER "/a<b"};
    return bergy_io_remove_all(io, locations, BERGY_COUNT(locations), err);
}

static call *find_call(const char *name)
{
    static const struct {
        const char *name;
        call *run;
    } calls[] = {{"range", read_range}, {"stat", stat_file}, {"list", list},
                 {"create", create},    {"upload", upload},  {"remove", remove_two}};
    for (size_t i = 0; i < BERGY_COUNT(calls); i++) {
        if (bergy_text_equal(name, calls[i].name))
            return calls[i].run;
    }
    return read_whole;
}

/* The input picks a source of credentials, but no address and no path. */
static bergy_status open_store(bergy_io **out, bergy_arena *arena, const char *source,
                               bergy_error *err)
{
    const char *token_file = fuzz_write_file(arena, "token", bergy_bytes_of("token\n"));
    bergy_json *settings = bergy_json_object(arena);
    bergy_json_set_string(settings, "s3.endpoint", "http://127.0.0.1:9");
    if (bergy_text_equal(source, "instance"))
        bergy_json_set_string(settings, "s3.instance-metadata-endpoint", "http://127.0.0.1:9");
    else if (!bergy_text_equal(source, "role"))
        bergy_json_set_string(settings, "s3.anonymous", "true");
    BERGY_TRY(bergy_s3_open(out, arena, settings, err));

    bergy_json *profile = bergy_json_object(arena);
    if (bergy_text_equal(source, "role")) {
        bergy_json_set_string(profile, "role_arn", "role");
        bergy_json_set_string(profile, "web_identity_token_file", token_file);
        bergy_json_set_string(profile, "endpoint_url", "http://127.0.0.1:9");
    }
    ((bergy_s3 *)*out)->config.profile = profile;
    return BERGY_OK;
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    bergy_json *context;
    bergy_io *io;
    BERGY_TRY(fuzz_take_json(&context, arena, &input, err));
    BERGY_TRY(open_store(&io, arena, bergy_json_get_string(context, "keys"), err));
    fuzz_set_replies(input);
    return find_call(bergy_json_get_string(context, "call"))(io, arena, err);
}

const fuzz_target fuzz_s3 = {"s3", run};
