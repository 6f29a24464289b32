/* Answering with a table's metadata, and taking reports about it. */
#include <string.h>

#include "catalog/cache.h"
#include "catalog/collect/shared.h"
#include "server/rest/handlers.h"
#include "server/rest/signing.h"
#include "table/metadata_file.h"

/* Weak, since the server may compress the body. */
static const char *set_tag(bergy_rest_call *call, const char *file, bool refs_only, bool is_shared)
{
    const char *tag = bergy_text_format(call->arena, "W/\"%s%s%s\"",
                                        bergy_rest_digest(call->arena, bergy_bytes_of(file)),
                                        refs_only ? "-refs" : "", is_shared ? "-shared" : "");
    bergy_response_header(call->response, "ETag", tag);
    return tag;
}

static bergy_buffer *begin_table(bergy_rest_call *call, const char *file, const char *location,
                                 const bergy_object *object)
{
    const bergy_json *config = object ? bergy_rest_signing_config(call, object->name, location)
                                      : bergy_json_object(call->arena);
    return bergy_rest_begin_metadata(call, file, config);
}

/* Returns the part of the body that is the metadata. */
static bergy_bytes print_table(bergy_rest_call *call, const bergy_metadata *table,
                               const bergy_object *object)
{
    bergy_buffer *body = begin_table(call, table->file, table->location, object);
    size_t start = body->size;
    bergy_metadata_print(body, table);
    bergy_buffer_put(body, '}');
    return (bergy_bytes){body->data + start, body->size - start - 1};
}

/* Engines that heed "gc.enabled" then leave alone the files that they cannot see others need. */
static bergy_status show_sharing(bool *is_shared, const bergy_metadata **table,
                                 bergy_rest_call *call, const bergy_object *object,
                                 bergy_error *err)
{
    BERGY_TRY(bergy_table_seems_shared(is_shared, call->txn, object, (*table)->uuid, err));
    if (*is_shared)
        *table = bergy_metadata_shown_with(call->arena, *table, "gc.enabled", "false");
    return BERGY_OK;
}

static void print_referenced(bergy_rest_call *call, const bergy_metadata *table)
{
    bergy_map ids = {.arena = call->arena};
    BERGY_VECTOR(bergy_snapshot) kept = {0};
    for (size_t i = 0; i < table->ref_count; i++)
        bergy_map_put(&ids, BERGY_KEY(table->refs[i].snapshot_id), NULL);
    for (size_t i = 0; i < table->snapshot_count; i++)
        if (bergy_map_has(&ids, BERGY_KEY(table->snapshots[i].id)))
            BERGY_PUSH(call->arena, &kept, table->snapshots[i]);
    bergy_metadata shown = *table;
    shown.snapshots = kept.items;
    shown.snapshot_count = kept.count;
    print_table(call, &shown, call->object);
}

/* A lost metadata file has Java's type and words, which tell it from a table that does not exist.
 */
static bergy_status fail_to_load(bergy_rest_call *call, bergy_error *err)
{
    const char *file = call->object->metadata_location;
    bergy_io *io = bergy_catalog_io(call->request->service->catalog);
    bergy_io_file found;
    bergy_error lookup;
    if (bergy_io_stat(&found, io, file, &lookup) != BERGY_NOT_FOUND)
        return bergy_failure(err);
    return bergy_rest_refuse(call, 404, "NotFoundException", err,
                             "Failed to open input stream for file: %s", file);
}

/* Sets the tag, and answers 304 if the client has that already. */
static bool answer_if_known(bergy_rest_call *call, bool refs_only, bool is_shared)
{
    const char *known = bergy_request_header(call->request, "If-None-Match");
    const char *tag = set_tag(call, call->object->metadata_location, refs_only, is_shared);
    if (!known || !(strstr(known, tag + strlen("W/")) || bergy_text_equal(known, "*")))
        return false;
    call->response->status = 304;
    return true;
}

static bergy_cache *cache_of(const bergy_rest_call *call)
{
    return bergy_catalog_cache(call->request->service->catalog);
}

/* `*out` is NULL unless the cache has the very text to answer with. */
static bergy_status find_printed(const bergy_printed_table **out, bergy_rest_call *call,
                                 bergy_error *err)
{
    const bergy_object *object = call->object;
    bool is_shared;
    *out = NULL;
    /* Another catalog may show one file in several ways. */
    if (bergy_catalog_is_rest(call->request->service->catalog))
        return BERGY_OK;
    const bergy_printed_table *table =
        bergy_cache_find_printed(cache_of(call), call->arena, object->metadata_location);
    if (!table)
        return BERGY_OK;
    BERGY_TRY(bergy_table_seems_shared(&is_shared, call->txn, object, table->uuid, err));
    *out = is_shared ? NULL : table;
    return BERGY_OK;
}

static void copy_printed(bergy_rest_call *call, const bergy_printed_table *table)
{
    const bergy_object *object = call->object;
    bergy_buffer *body = begin_table(call, object->metadata_location, table->location, object);
    bergy_buffer_append(body, table->json.data, table->json.size);
    bergy_buffer_put(body, '}');
}

static bergy_status load_parsed(bergy_rest_call *call, bool refs_only, bergy_error *err)
{
    const bergy_metadata *table;
    if (bergy_txn_load_table(&table, call->txn, call->name, err) != BERGY_OK)
        return fail_to_load(call, err);
    bool is_shared;
    BERGY_TRY(show_sharing(&is_shared, &table, call, call->object, err));
    if (answer_if_known(call, refs_only, is_shared))
        return BERGY_OK;
    if (refs_only) {
        print_referenced(call, table);
        return BERGY_OK;
    }
    bergy_bytes json = print_table(call, table, call->object);
    if (!is_shared)
        bergy_cache_keep_printed(cache_of(call), table->file,
                                 &(bergy_printed_table){json, table->location, table->uuid});
    return BERGY_OK;
}

bergy_status bergy_rest_load_table(bergy_rest_call *call, bergy_error *err)
{
    const char *snapshots = bergy_request_query(call->request, "snapshots");
    bool refs_only = snapshots && bergy_text_equal_folded(snapshots, "refs");
    if (snapshots && !refs_only && !bergy_text_equal_folded(snapshots, "all"))
        return bergy_fail(err, BERGY_INVALID, "snapshots must be \"all\" or \"refs\", not \"%s\"",
                          snapshots);
    const bergy_printed_table *printed = NULL;
    if (!refs_only)
        BERGY_TRY(find_printed(&printed, call, err));
    if (!printed)
        return load_parsed(call, refs_only, err);
    if (!answer_if_known(call, false, false))
        copy_printed(call, printed);
    return BERGY_OK;
}

bergy_status bergy_rest_answer_table(bergy_rest_call *call, bergy_error *err)
{
    const bergy_object *object;
    const bergy_metadata *table;
    if (bergy_json_get(call->result, "metadata")) /* A staged create. */
        return bergy_rest_answer_result(call, err);
    BERGY_TRY(bergy_rest_subject(&object, call, err));
    BERGY_TRY(bergy_txn_load_table(&table, call->txn, object->name, err));
    bool is_shared;
    BERGY_TRY(show_sharing(&is_shared, &table, call, object, err));
    set_tag(call, table->file, false, is_shared);
    print_table(call, table, object);
    return BERGY_OK;
}

bergy_status bergy_rest_answer_unregistered(bergy_rest_call *call, bergy_error *err)
{
    const bergy_metadata *table;
    BERGY_TRY(bergy_metadata_file_read(
        &table, call->arena, bergy_catalog_io(call->request->service->catalog),
        bergy_json_get_string(call->result, "metadata-location"), err));
    print_table(call, table, NULL);
    return BERGY_OK;
}

bergy_status bergy_rest_report_metrics(bergy_rest_call *call, bergy_error *err)
{
    const char *type;
    int64_t snapshot_id;
    const bergy_json *metrics;
    BERGY_TRY(bergy_json_read_string(&type, call->body, "report-type", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int64(&snapshot_id, call->body, "snapshot-id", BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_json_read(&metrics, call->body, "metrics", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    call->response->status = 204;
    call->response->note =
        bergy_text_format(call->arena, "%.32s of snapshot %lld", type, (long long)snapshot_id);
    return BERGY_OK;
}
