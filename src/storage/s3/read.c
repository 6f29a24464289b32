/* Reading an object. The first range tells its size, and the rest are fetched side by side. */
#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "storage/s3/call.h"

#define RANGE_SIZE ((int64_t)8 << 20)

enum {
    READER_COUNT = 8
};

typedef struct range {
    bergy_bytes bytes;
    int64_t object_size;
    const char *version;
} range;

typedef struct download {
    bergy_s3_object object;
    int64_t offset;
    int64_t size;
    range first;
    uint8_t *data;
} download;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static bergy_status check_is_file(bergy_s3_object object, bergy_error *err)
{
    if (!*object.key || bergy_text_ends_with(object.key, "/"))
        return bergy_fail(err, BERGY_NOT_FOUND, "\"%s\" is not a file", object.location);
    return BERGY_OK;
}

bergy_status bergy_s3_stat(bergy_io_file *out, bergy_s3_object object, bergy_arena *scratch,
                           bergy_error *err)
{
    bergy_s3_call call = {.object = object, .arena = scratch, .method = "HEAD"};
    BERGY_TRY(check_is_file(object, err));
    BERGY_TRY(bergy_s3_send(&call, err));
    const bergy_http_headers *headers = &call.reply.headers;
    const char *size = bergy_http_header_get(headers, "Content-Length");
    out->location = object.location;
    if (!size || !bergy_text_to_int64(&out->size, size) || out->size < 0 ||
        !bergy_aws_parse_time(&out->modified_ms, bergy_http_header_get(headers, "Last-Modified")))
        return bergy_fail(err, BERGY_IO, "S3 gave no size or time for \"%s\"", object.location);
    return BERGY_OK;
}

/* A store may ignore the range and send everything, but must not send other bytes. */
static bool locate_range(range *out, const bergy_s3_call *call, int64_t offset, int64_t size)
{
    bergy_bytes body = call->reply.body;
    if (call->reply.status == 200) {
        out->object_size = (int64_t)body.size;
        int64_t start = least(offset, out->object_size);
        out->bytes =
            (bergy_bytes){body.data + start, (size_t)least(size, out->object_size - start)};
        return true;
    }
    const char *stated = bergy_http_header_get(&call->reply.headers, "Content-Range");
    const char *slash = stated ? strchr(stated, '/') : NULL;
    if (!slash || !bergy_text_to_int64(&out->object_size, slash + 1) || out->object_size <= offset)
        return false;
    size = least(size, out->object_size - offset);
    out->bytes = body;
    return (int64_t)body.size == size &&
           bergy_text_starts_with(stated,
                                  bergy_text_format(call->arena, "bytes %" PRId64 "-%" PRId64 "/",
                                                    offset, offset + size - 1));
}

/* The bytes are fewer than `size` only where the object ends. */
static bergy_status fetch(range *out, bergy_s3_object object, bergy_arena *arena, int64_t offset,
                          int64_t size, bergy_error *err)
{
    bergy_s3_call call = {.object = object, .arena = arena, .method = "GET"};
    size = least(size, INT64_MAX - offset);
    if (size > 0) {
        bergy_s3_add_header(
            &call, "Range",
            bergy_text_format(arena, "bytes=%" PRId64 "-%" PRId64, offset, offset + size - 1));
        if (bergy_s3_send(&call, err) != BERGY_OK && call.reply.status != 416)
            return bergy_failure(err);
    }
    *out = (range){bergy_bytes_of(""), 0, bergy_http_header_get(&call.reply.headers, "ETag")};
    if (size == 0 || call.reply.status == 416) {
        bergy_io_file file;
        BERGY_TRY(bergy_s3_stat(&file, object, arena, err));
        out->object_size = file.size;
        if (size == 0 || file.size <= offset)
            return BERGY_OK;
    } else if (locate_range(out, &call, offset, size)) {
        return BERGY_OK;
    }
    return bergy_fail(err, BERGY_IO, "S3 sent another range of \"%s\" than was asked for",
                      object.location);
}

static bergy_status fetch_later(size_t index, size_t thread, void *context, bergy_error *err)
{
    (void)thread;
    const download *self = context;
    int64_t start = (int64_t)(index + 1) * RANGE_SIZE;
    range part;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = fetch(&part, self->object, &scratch, self->offset + start,
                                least(RANGE_SIZE, self->size - start), err);
    if (status == BERGY_OK && (part.object_size != self->first.object_size ||
                               !bergy_text_equal(part.version, self->first.version)))
        status = bergy_fail(err, BERGY_CORRUPT, "\"%s\" changed while it was read",
                            self->object.location);
    if (status == BERGY_OK)
        memcpy(self->data + start, part.bytes.data, part.bytes.size);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status fetch_all(download *self, bergy_arena *arena, bergy_arena *scratch,
                              bergy_error *err)
{
    int64_t first_size = self->size == BERGY_IO_REST ? RANGE_SIZE : least(self->size, RANGE_SIZE);
    BERGY_TRY(check_is_file(self->object, err));
    BERGY_TRY(fetch(&self->first, self->object, scratch, self->offset, first_size, err));
    BERGY_TRY(bergy_io_check_range(&self->size, self->object.location, self->first.object_size,
                                   self->offset, err));
    self->data = bergy_buffer_reserve(&(bergy_buffer){.arena = arena}, (size_t)self->size + 1);
    self->data[self->size] = 0;
    memcpy(self->data, self->first.bytes.data, self->first.bytes.size);
    if (self->size <= RANGE_SIZE)
        return BERGY_OK;
    return bergy_parallel_run((size_t)((self->size - 1) / RANGE_SIZE), READER_COUNT, fetch_later,
                              self, err);
}

bergy_status bergy_s3_read(bergy_bytes *out, bergy_s3_object object, bergy_arena *arena,
                           int64_t offset, int64_t size, bergy_error *err)
{
    download self = {.object = object, .offset = offset, .size = size};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = fetch_all(&self, arena, &scratch, err);
    bergy_arena_release(&scratch);
    if (status == BERGY_OK)
        *out = (bergy_bytes){self.data, (size_t)self.size};
    return status;
}
