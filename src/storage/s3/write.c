/*
 * Writing a new object, at once or in parts. It carries a random mark, so that after a lost reply
 * we can tell our own write from a file that was there before.
 */
#include <string.h>

#include "base/parallel.h"
#include "base/system.h"
#include "storage/s3/call.h"

#define MARK_HEADER "x-amz-meta-bergy-write"

enum {
    PART_COUNT_MAX = 10000,
    WRITER_COUNT = 4,
    TAG_SIZE_MAX = 256,
};

typedef struct upload {
    bergy_s3_object object;
    bergy_arena *arena;
    bergy_bytes contents;
    const char *mark;
    const char *query; /* Names the multipart upload. */
    size_t part_size;
    char (*tags)[TAG_SIZE_MAX];
} upload;

static bergy_s3_call new_call(const upload *self, const char *method, const char *query)
{
    return (bergy_s3_call){
        .object = self->object, .arena = self->arena, .method = method, .query = query};
}

static void describe(bergy_s3_call *call, const upload *self)
{
    bergy_s3_add_header(call, "Content-Type", "application/octet-stream");
    bergy_s3_add_header(call, MARK_HEADER, self->mark);
}

static bool is_ours(const upload *self)
{
    bergy_s3_call call = new_call(self, "HEAD", NULL);
    bergy_error ignored;
    return bergy_s3_send(&call, &ignored) == BERGY_OK &&
           bergy_text_equal(bergy_http_header_get(&call.reply.headers, MARK_HEADER), self->mark);
}

/* For a store that refuses conditional writes. */
static bergy_status check_absent(const upload *self, bergy_error *err)
{
    bergy_io_file file;
    bergy_status status = bergy_s3_stat(&file, self->object, self->arena, err);
    if (status == BERGY_OK)
        return bergy_fail(err, BERGY_EXISTS, "cannot create \"%s\": it exists", file.location);
    return status == BERGY_NOT_FOUND ? BERGY_OK : status;
}

/* Send the request that makes the object appear. */
static bergy_status finish(const upload *self, bergy_s3_call plain, bergy_error *err)
{
    bergy_s3_call call = plain;
    bergy_s3_add_header(&call, "If-None-Match", "*");
    bergy_status status = bergy_s3_send(&call, err);
    if (call.reply.status == 501) {
        BERGY_TRY(check_absent(self, err));
        call = plain;
        status = bergy_s3_send(&call, err);
    }
    bool may_be_there =
        call.reply.is_in_doubt || call.reply.status >= 500 || call.reply.status == 200;
    return status != BERGY_OK && may_be_there && is_ours(self) ? BERGY_OK : status;
}

static bergy_status send_part(size_t index, size_t thread, void *context, bergy_error *err)
{
    (void)thread;
    const upload *self = context;
    size_t start = index * self->part_size;
    size_t rest = self->contents.size - start;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_s3_call call = {
        .object = self->object,
        .arena = &scratch,
        .method = "PUT",
        .query = bergy_text_format(&scratch, "partNumber=%zu&%s", index + 1, self->query),
        .body = {self->contents.data + start, rest < self->part_size ? rest : self->part_size},
    };
    bergy_status status = bergy_s3_send(&call, err);
    const char *tag = bergy_http_header_get(&call.reply.headers, "ETag");
    if (status == BERGY_OK && tag && strlen(tag) < TAG_SIZE_MAX)
        memcpy(self->tags[index], tag, strlen(tag) + 1);
    else if (status == BERGY_OK)
        status = bergy_fail(err, BERGY_IO, "S3 gave no ETag for a part of \"%s\"",
                            self->object.location);
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status send_parts(upload *self, bergy_error *err)
{
    size_t count = (self->contents.size - 1) / self->part_size + 1;
    self->tags = bergy_arena_alloc(self->arena, count, sizeof *self->tags);
    BERGY_TRY(bergy_parallel_run(count, WRITER_COUNT, send_part, self, err));

    bergy_buffer body = {.arena = self->arena};
    bergy_buffer_print(&body, "<CompleteMultipartUpload " BERGY_S3_NAMESPACE ">");
    for (size_t i = 0; i < count; i++) {
        bergy_buffer_printf(&body, "<Part><PartNumber>%zu</PartNumber>", i + 1);
        bergy_xml_print(&body, "ETag", self->tags[i]);
        bergy_buffer_print(&body, "</Part>");
    }
    bergy_buffer_print(&body, "</CompleteMultipartUpload>");
    bergy_s3_call call = new_call(self, "POST", self->query);
    call.body = bergy_buffer_bytes(&body);
    call.root = "CompleteMultipartUploadResult";
    bergy_s3_add_header(&call, "Content-Type", "application/xml");
    return finish(self, call, err);
}

static bergy_status write_in_parts(upload *self, bergy_error *err)
{
    bergy_s3_call start = new_call(self, "POST", "uploads=");
    start.root = "InitiateMultipartUploadResult";
    describe(&start, self);
    BERGY_TRY(bergy_s3_send(&start, err));
    const char *id = bergy_xml_text(start.document, "UploadId");
    if (!id || !*id)
        return bergy_fail(err, BERGY_IO, "S3 gave no upload id for \"%s\"", self->object.location);
    self->query =
        bergy_text_format(self->arena, "uploadId=%s", bergy_http_escape(self->arena, id, ""));
    if (send_parts(self, err) == BERGY_OK)
        return BERGY_OK;
    /* Parts that are left are billed, though no listing shows them. */
    bergy_s3_call cancel = new_call(self, "DELETE", self->query);
    bergy_error ignored;
    (void)bergy_s3_send(&cancel, &ignored);
    return bergy_failure(err);
}

bergy_status bergy_s3_write(bergy_s3_object object, bergy_arena *scratch, bergy_bytes contents,
                            bergy_error *err)
{
    /* Some stores keep such a key as it is, and others change it. */
    if (strstr(bergy_text_format(scratch, "/%s/", object.key), "//"))
        return bergy_fail(err, BERGY_INVALID, "cannot create \"%s\": its key has an empty segment",
                          object.location);
    upload self = {object, scratch, contents, bergy_random_uuid(scratch)};
    self.part_size = (size_t)object.s3->config.part_size;
    if (contents.size / PART_COUNT_MAX >= self.part_size)
        self.part_size = contents.size / PART_COUNT_MAX + 1;
    if (contents.size > self.part_size)
        return write_in_parts(&self, err);
    bergy_s3_call call = new_call(&self, "PUT", NULL);
    call.body = contents;
    describe(&call, &self);
    return finish(&self, call, err);
}
