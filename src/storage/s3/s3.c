#include "storage/s3/s3.h"

#include <string.h>

#include "storage/location.h"
#include "storage/s3/call.h"

enum {
    DELETE_BATCH_SIZE = 1000
};

/* One of bergy_io's calls on one location. */
typedef struct operation {
    bergy_arena scratch;
    bergy_s3_object object;
    bergy_status status;
} operation;

static bool begin(operation *self, bergy_io *io, const char *location, bergy_error *err)
{
    bergy_arena_init(&self->scratch);
    self->status = bergy_s3_locate(&self->object, io, &self->scratch, location, err);
    return self->status == BERGY_OK;
}

static bergy_status end(operation *self)
{
    bergy_arena_release(&self->scratch);
    return self->status;
}

static bergy_status s3_read(bergy_bytes *out, bergy_io *io, bergy_arena *arena,
                            const char *location, int64_t offset, int64_t size, bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_s3_read(out, op.object, arena, offset, size, err);
    return end(&op);
}

static bergy_status s3_stat(bergy_io_file *out, bergy_io *io, const char *location,
                            bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_s3_stat(out, op.object, &op.scratch, err);
    return end(&op);
}

static bergy_status s3_create(bergy_io *io, const char *location, bergy_bytes contents,
                              bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = bergy_s3_write(op.object, &op.scratch, contents, err);
    return end(&op);
}

/* Two stores may each have a bucket of one name. */
static bergy_status s3_local_path(const char **out, bergy_io *io, bergy_arena *arena,
                                  const char *location, bergy_error *err)
{
    bergy_s3_object object;
    BERGY_TRY(bergy_s3_locate(&object, io, arena, location, err));
    const char *endpoint = object.s3->config.endpoint;
    *out = bergy_text_format(arena, "%s/%s/%s", endpoint ? endpoint : "s3:/", object.bucket,
                             object.key);
    return BERGY_OK;
}

typedef struct listing {
    bergy_s3_object folder;
    const char *prefix;
    bergy_map tokens; /* Those seen, so that a broken store cannot keep us going round. */
    const char *token;
    bergy_io_visitor visit;
    void *context;
} listing;

static bergy_status fail_listing(const listing *self, bergy_error *err)
{
    return bergy_fail(err, BERGY_IO, "S3 sent a broken listing of \"%s\"", self->folder.location);
}

static bergy_status visit_entry(const listing *self, bergy_arena *arena, const bergy_xml *entry,
                                bergy_error *err)
{
    const char *key = bergy_xml_text(entry, "Key");
    const char *size = bergy_xml_text(entry, "Size");
    bergy_io_file file;
    if (key && bergy_text_equal(bergy_xml_text(entry->parent, "EncodingType"), "url"))
        key = (const char *)bergy_http_unescape(arena, bergy_bytes_of(key), true).data;
    if (key && bergy_text_ends_with(key, "/"))
        return BERGY_OK;
    if (!key || !bergy_text_starts_with(key, self->prefix) || !size ||
        !bergy_text_to_int64(&file.size, size) || file.size < 0 ||
        !bergy_aws_parse_time(&file.modified_ms, bergy_xml_text(entry, "LastModified")))
        return fail_listing(self, err);
    /* Joining the key too would drop a slash that starts its rest, and so name another object. */
    file.location =
        bergy_text_format(arena, "%s%s", bergy_location_join(arena, self->folder.location, ""),
                          key + strlen(self->prefix));
    return self->visit(&file, self->context, err);
}

static bergy_status list_page(listing *self, bergy_arena *arena, bergy_error *err)
{
    bergy_buffer query = {.arena = arena};
    bergy_buffer_printf(&query, "list-type=2&encoding-type=url&prefix=%s",
                        bergy_http_escape(arena, self->prefix, ""));
    if (self->token)
        bergy_buffer_printf(&query, "&continuation-token=%s",
                            bergy_http_escape(arena, self->token, ""));
    bergy_s3_call call = {self->folder, arena, "GET", bergy_buffer_text(&query),
                          .root = "ListBucketResult"};
    call.object.key = "";
    BERGY_TRY(bergy_s3_send(&call, err));
    const bergy_xml *page = call.document;
    for (size_t i = 0; i < page->children.count; i++)
        if (bergy_text_equal(page->children.items[i]->name, "Contents"))
            BERGY_TRY(visit_entry(self, arena, page->children.items[i], err));

    self->token = NULL;
    if (bergy_text_equal(bergy_xml_text(page, "IsTruncated"), "false"))
        return BERGY_OK;
    self->token =
        bergy_text_copy(self->tokens.arena, bergy_xml_text(page, "NextContinuationToken"));
    if (!self->token || !*self->token ||
        !bergy_map_put(&self->tokens, bergy_bytes_of(self->token), NULL))
        return fail_listing(self, err);
    return BERGY_OK;
}

static bergy_status s3_list(bergy_io *io, const char *folder, bergy_io_visitor visit, void *context,
                            bergy_error *err)
{
    operation op;
    if (!begin(&op, io, folder, err))
        return end(&op);
    const char *prefix = bergy_location_join(&op.scratch, op.object.key, "");
    listing self = {op.object, prefix[1] ? prefix : "", {.arena = &op.scratch}, NULL, visit,
                    context};
    do {
        bergy_arena page;
        bergy_arena_init(&page);
        op.status = list_page(&self, &page, err);
        bergy_arena_release(&page);
    } while (op.status == BERGY_OK && self.token);
    return end(&op);
}

/* A DELETE without a key would remove the bucket. */
static bergy_status check_has_key(bergy_s3_object object, bergy_error *err)
{
    if (!*object.key || bergy_text_ends_with(object.key, "/"))
        return bergy_fail(err, BERGY_INVALID, "cannot remove \"%s\": it is not a file",
                          object.location);
    return BERGY_OK;
}

static bergy_status remove_one(bergy_s3_object object, bergy_arena *scratch, bergy_error *err)
{
    bergy_s3_call call = {.object = object, .arena = scratch, .method = "DELETE"};
    BERGY_TRY(check_has_key(object, err));
    bergy_status status = bergy_s3_send(&call, err);
    return status == BERGY_NOT_FOUND ? BERGY_OK : status;
}

static bergy_status s3_remove(bergy_io *io, const char *location, bergy_error *err)
{
    operation op;
    if (begin(&op, io, location, err))
        op.status = remove_one(op.object, &op.scratch, err);
    return end(&op);
}

/* Removes the first `*done` locations: as many as share a bucket and fit one request. */
static bergy_status remove_batch(size_t *done, bergy_s3_object first, bergy_arena *scratch,
                                 const char *const *locations, size_t count, bergy_error *err)
{
    bergy_io *io = &first.s3->io;
    bergy_buffer body = {.arena = scratch};
    bergy_buffer_print(&body, "<Delete " BERGY_S3_NAMESPACE "><Quiet>true</Quiet>");
    for (*done = 0; *done < count && *done < DELETE_BATCH_SIZE; ++*done) {
        bergy_s3_object object;
        BERGY_TRY(bergy_s3_locate(&object, io, scratch, locations[*done], err));
        BERGY_TRY(check_has_key(object, err));
        if (!bergy_text_equal(object.bucket, first.bucket))
            break;
        bergy_buffer_print(&body, "<Object>");
        bergy_xml_print(&body, "Key", object.key);
        bergy_buffer_print(&body, "</Object>");
    }
    bergy_buffer_print(&body, "</Delete>");
    bergy_s3_call call = {first,
                          scratch,
                          "POST",
                          "delete=",
                          .body = bergy_buffer_bytes(&body),
                          .root = "DeleteResult"};
    call.object.key = "";
    bergy_s3_add_header(&call, "Content-Type", "application/xml");
    if (bergy_s3_send(&call, err) == BERGY_OK && !bergy_xml_child(call.document, "Error"))
        return BERGY_OK;
    /* A key failed, or XML cannot spell it, or the store has no batches. Singly, each is settled.
     */
    for (size_t i = 0; i < *done; i++)
        BERGY_TRY(s3_remove(io, locations[i], err));
    return BERGY_OK;
}

static bergy_status s3_remove_all(bergy_io *io, const char *const *locations, size_t count,
                                  bergy_error *err)
{
    for (size_t start = 0, done = 0; start < count; start += done) {
        operation op;
        if (begin(&op, io, locations[start], err))
            op.status =
                remove_batch(&done, op.object, &op.scratch, locations + start, count - start, err);
        BERGY_TRY(end(&op));
    }
    return BERGY_OK;
}

static void close_s3(void *resource)
{
    bergy_s3 *s3 = resource;
    bergy_arena_release(&s3->arena);
    pthread_mutex_destroy(&s3->lock);
}

bergy_status bergy_s3_open(bergy_io **out, bergy_arena *arena, const bergy_json *settings,
                           bergy_error *err)
{
    static const bergy_io_ops ops = {
        .read = s3_read,
        .stat = s3_stat,
        .create = s3_create,
        .list = s3_list,
        .remove = s3_remove,
        .local_path = s3_local_path,
        .publish = bergy_io_upload,
        .remove_all = s3_remove_all,
    };
    bergy_s3 *s3 = BERGY_NEW(arena, bergy_s3);
    BERGY_TRY(bergy_s3_config_read(&s3->config, arena, settings, err));
    s3->io.ops = &ops;
    s3->credentials = bergy_aws_credentials_new(arena, &s3->config);
    s3->http =
        bergy_http_client_new(arena, (bergy_http_options){.ca_file = s3->config.ca_file,
                                                          .attempts = (int)s3->config.attempts});
    pthread_mutex_init(&s3->lock, NULL);
    bergy_arena_init(&s3->arena);
    s3->regions.arena = &s3->arena;
    bergy_arena_defer(arena, close_s3, s3);
    *out = &s3->io;
    return BERGY_OK;
}
