/* Views. */
#include "format/view.h"
#include "server/confine.h"
#include "server/rest/handlers.h"

static bergy_status confine_staged(bergy_rest_call *call, const char *verb, bergy_name name,
                                   bergy_error *err)
{
    const bergy_view *view;
    BERGY_TRY(bergy_txn_load_view(&view, call->txn, name, err));
    BERGY_TRY(bergy_confine_writes(call->request->service, view->location, view->properties, err));
    return bergy_rest_set_subject(call, verb, name, BERGY_OBJECT_VIEW, err);
}

static bergy_status read_definition(bergy_change *out, bergy_rest_call *call, bergy_name name,
                                    bergy_error *err)
{
    const bergy_json *body = call->body;
    const bergy_json *schema;
    const bergy_json *given;
    const bergy_json *properties = NULL;
    const char *location;
    BERGY_TRY(bergy_json_read(&schema, body, "schema", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_json_read(&given, body, "view-version", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string_map(&properties, body, "properties", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_rest_new_location(&location, call, name, err));
    /* -1 is the one that was last added. */
    bergy_json *version = bergy_json_copy(call->arena, given);
    bergy_json_set_int(version, "schema-id", -1);
    *out = bergy_change_empty(call->arena);
    bergy_change_require(out, "assert-create");
    bergy_json_set_string(bergy_change_update(out, "set-location"), "location", location);
    if (properties)
        bergy_json_set(bergy_change_update(out, "set-properties"), "updates", properties);
    bergy_json_set(bergy_change_update(out, "add-schema"), "schema", schema);
    bergy_json_set(bergy_change_update(out, "add-view-version"), "view-version", version);
    bergy_json_set_int(bergy_change_update(out, "set-current-view-version"), "view-version-id", -1);
    return BERGY_OK;
}

bergy_status bergy_rest_create_view(bergy_rest_call *call, bergy_error *err)
{
    bergy_name name;
    bergy_change *change = BERGY_NEW(call->arena, bergy_change);
    BERGY_TRY(bergy_rest_new_name(&name, call, BERGY_OBJECT_VIEW, err));
    BERGY_TRY(read_definition(change, call, name, err));
    bergy_status status =
        bergy_txn_create_view(call->txn, name, bergy_view_operation_fixed, change, err);
    /* Java's client then throws what its other catalogs throw for a bad definition. */
    if (status == BERGY_INVALID) {
        call->error_status = 400;
        call->error_type = "IllegalArgumentException";
    }
    BERGY_TRY(status);
    return confine_staged(call, "Create", name, err);
}

bergy_status bergy_rest_register_view(bergy_rest_call *call, bergy_error *err)
{
    bergy_name name;
    const char *file;
    bergy_bytes text;
    const bergy_view *view;
    BERGY_TRY(bergy_rest_new_name(&name, call, BERGY_OBJECT_VIEW, err));
    BERGY_TRY(bergy_rest_read_metadata_file(&file, &text, call, err));
    if (bergy_view_parse(&view, call->arena, text, file, err) != BERGY_OK)
        return bergy_blame_client(err);
    BERGY_TRY(bergy_confine_writes(call->request->service, view->location, view->properties, err));
    BERGY_TRY(bergy_txn_register_view(call->txn, name, view, err));
    return bergy_rest_set_subject(call, "Register", name, BERGY_OBJECT_VIEW, err);
}

bergy_status bergy_rest_commit_view(bergy_rest_call *call, bergy_error *err)
{
    bergy_change *change;
    BERGY_TRY(bergy_rest_read_change(&change, call, call->body, call->name, err));
    BERGY_TRY(
        bergy_txn_change_view(call->txn, call->name, bergy_view_operation_fixed, change, err));
    return confine_staged(call, "Change", call->name, err);
}

bergy_status bergy_rest_load_view(bergy_rest_call *call, bergy_error *err)
{
    const bergy_object *object;
    const bergy_view *view;
    BERGY_TRY(bergy_rest_subject(&object, call, err));
    BERGY_TRY(bergy_txn_load_view(&view, call->txn, object->name, err));
    bergy_buffer *body =
        bergy_rest_begin_metadata(call, view->file, bergy_json_object(call->arena));
    bergy_view_print(body, view);
    bergy_buffer_put(body, '}');
    return BERGY_OK;
}
