/* What is the same for every kind of object. */
#include "catalog/collect/collect.h"
#include "server/confine.h"
#include "server/rest/handlers.h"
#include "table/metadata_file.h"

/* The drop stands whatever happens here, and the next expiry deletes what is left. */
static void collect_purged(void *context, bool committed)
{
    bergy_rest_call *call = context;
    bergy_collection result;
    bergy_error fault;
    if (committed && bergy_collect_purged(&result, call->request->service->catalog, call->arena,
                                          call->object->id, &fault) != BERGY_OK)
        call->response->note = bergy_text_format(call->arena, "purge failed: %s", fault.message);
}

bergy_status bergy_rest_drop(bergy_rest_call *call, bergy_error *err)
{
    BERGY_TRY(bergy_rest_set_subject(call, "Drop", call->name, call->object->kind, err));
    const char *purge = bergy_request_query(call->request, "purgeRequested");
    if (call->object->kind != BERGY_OBJECT_TABLE || !purge ||
        !bergy_text_equal_folded(purge, "true"))
        return bergy_txn_drop(call->txn, call->name, call->object->kind, err);
    bergy_txn_on_finish(call->txn, collect_purged, call);
    return bergy_txn_purge_table(call->txn, call->name, err);
}

static bergy_status rename_object(bergy_rest_call *call, bergy_object_kind kind, bergy_error *err)
{
    bergy_name from;
    bergy_name to;
    const bergy_object *taken;
    BERGY_TRY(bergy_rest_read_identifier(&from, call->arena, call->body, "source", err));
    BERGY_TRY(bergy_rest_read_identifier(&to, call->arena, call->body, "destination", err));
    BERGY_TRY(bergy_rest_follow_ref(&from, call, err));
    BERGY_TRY(bergy_rest_follow_ref(&to, call, err));
    BERGY_TRY(bergy_rest_set_subject(call, "Rename", from, kind, err));
    BERGY_TRY(bergy_rest_resolve_new(&taken, call, to, err));
    const char *target = bergy_name_text(call->arena, to);
    if (taken)
        return bergy_fail(err, BERGY_EXISTS, "Cannot rename %s to %s. %s already exists",
                          bergy_name_text(call->arena, from), target, bergy_rest_noun(taken->kind));
    call->message = bergy_text_format(call->arena, "%s to %s", call->message, target);
    return bergy_txn_rename(call->txn, from, to, kind, err);
}

bergy_status bergy_rest_rename_table(bergy_rest_call *call, bergy_error *err)
{
    return rename_object(call, BERGY_OBJECT_TABLE, err);
}

bergy_status bergy_rest_rename_view(bergy_rest_call *call, bergy_error *err)
{
    return rename_object(call, BERGY_OBJECT_VIEW, err);
}

bergy_status bergy_rest_new_location(const char **out, bergy_rest_call *call, bergy_name name,
                                     bergy_error *err)
{
    *out = NULL;
    BERGY_TRY(bergy_json_read_string(out, call->body, "location", BERGY_OPTIONAL, err));
    if (!*out)
        BERGY_TRY(bergy_txn_new_location(out, call->txn, name, err));
    return bergy_confine_location(call->request->service, *out, err);
}

static bergy_status check_identifier(bergy_rest_call *call, const bergy_json *json, bergy_name name,
                                     bergy_error *err)
{
    bergy_name stated;
    if (bergy_json_kind_of(bergy_json_get(json, "identifier")) == BERGY_JSON_NULL)
        return BERGY_OK;
    BERGY_TRY(bergy_rest_read_identifier(&stated, call->arena, json, "identifier", err));
    if (!bergy_name_equal(stated, name))
        BERGY_TRY(bergy_rest_follow_ref(&stated, call, err));
    if (bergy_name_equal(stated, name))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "the body names \"%s\", but the path names \"%s\"",
                      bergy_name_text(call->arena, stated), bergy_name_text(call->arena, name));
}

bergy_status bergy_rest_read_change(bergy_change **out, bergy_rest_call *call,
                                    const bergy_json *json, bergy_name name, bergy_error *err)
{
    const bergy_json *requirements = bergy_json_array(call->arena);
    const bergy_json *updates;
    BERGY_TRY(check_identifier(call, json, name, err));
    BERGY_TRY(bergy_json_read(&requirements, json, "requirements", BERGY_JSON_ARRAY, BERGY_OPTIONAL,
                              err));
    BERGY_TRY(bergy_json_read(&updates, json, "updates", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    /* Before staging, which looks into the location of a new table. */
    for (size_t i = 0; i < bergy_json_size(updates); i++) {
        const bergy_json *update = bergy_json_at(updates, i);
        const char *location = bergy_json_get_string(update, "location");
        if (location && bergy_text_equal(bergy_json_get_string(update, "action"), "set-location"))
            BERGY_TRY(bergy_confine_location(call->request->service, location, err));
    }
    *out = BERGY_NEW(call->arena, bergy_change);
    (*out)->requirements = bergy_json_copy(call->arena, requirements);
    (*out)->updates = bergy_json_copy(call->arena, updates);
    return BERGY_OK;
}

bergy_status bergy_rest_read_metadata_file(const char **file, bergy_bytes *text,
                                           bergy_rest_call *call, bergy_error *err)
{
    /* Before the file is read, since a failure would tell of what it holds. */
    BERGY_TRY(bergy_access_check(call->access, BERGY_ON_CATALOG, BERGY_MAY_ADMINISTER, err));
    bergy_io *io = bergy_confine_io(call->arena, call->request->service);
    BERGY_TRY(bergy_json_read_string(file, call->body, "metadata-location", BERGY_REQUIRED, err));
    if (bergy_metadata_file_read_text(text, call->arena, io, *file, err) != BERGY_OK)
        return bergy_blame_client(err);
    return BERGY_OK;
}

bergy_buffer *bergy_rest_begin_metadata(bergy_rest_call *call, const char *file,
                                        const bergy_json *config)
{
    bergy_buffer *body = &call->response->body;
    bergy_response_json(call->response, 200, NULL);
    bergy_buffer_print(body, "{\"metadata-location\":");
    bergy_json_print_string(body, bergy_bytes_of(file));
    bergy_buffer_printf(body, ",\"config\":%s,\"metadata\":", bergy_json_text(call->arena, config));
    return body;
}
