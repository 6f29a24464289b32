/* Namespaces and their properties. */
#include "server/confine.h"
#include "server/rest/handlers.h"

static bergy_status read_properties(const bergy_json **out, bergy_rest_call *call, const char *key,
                                    bergy_error *err)
{
    *out = NULL;
    BERGY_TRY(bergy_json_read_string_map(out, call->body, key, BERGY_OPTIONAL, err));
    const char *location = bergy_json_get_string(*out, "location");
    return location ? bergy_confine_location(call->request->service, location, err) : BERGY_OK;
}

/* To stage one that exists would need the right to create it. */
static bergy_status ensure(bergy_rest_call *call, bergy_name name, bergy_error *err)
{
    const bergy_object *found;
    BERGY_TRY(bergy_txn_find(&found, call->txn, name, BERGY_OBJECT_NAMESPACE, err));
    return found ? BERGY_OK : bergy_txn_ensure_namespace(call->txn, name, NULL, err);
}

bergy_status bergy_rest_create_namespace(bergy_rest_call *call, bergy_error *err)
{
    bergy_strings parts;
    const bergy_json *properties;
    BERGY_TRY(
        bergy_rest_read_strings(&parts, call->arena, call->body, "namespace", BERGY_REQUIRED, err));
    BERGY_TRY(read_properties(&properties, call, "properties", err));
    bergy_name name = {parts.items, parts.count};
    BERGY_TRY(bergy_name_check(name, err));
    for (size_t count = 1; count < name.count; count++)
        BERGY_TRY(ensure(call, (bergy_name){name.parts, count}, err));
    bergy_status status = bergy_txn_create_namespace(call->txn, name, properties, err);
    if (status == BERGY_EXISTS)
        return bergy_fail(err, BERGY_EXISTS, "Namespace already exists: %s",
                          bergy_name_text(call->arena, name));
    BERGY_TRY(status);
    return bergy_rest_set_subject(call, "Create", name, BERGY_OBJECT_NAMESPACE, err);
}

/* Trino cannot create a table in a namespace that shows no location. */
bergy_status bergy_rest_load_namespace(bergy_rest_call *call, bergy_error *err)
{
    const bergy_object *space;
    const char *location;
    BERGY_TRY(bergy_rest_subject(&space, call, err));
    BERGY_TRY(bergy_txn_namespace_location(&location, call->txn, space->name, err));
    bergy_json *properties = bergy_json_extend(call->arena, space->properties);
    bergy_json_set_string(properties, "location", location);
    bergy_json *answer = bergy_json_object(call->arena);
    bergy_json_set(answer, "namespace", bergy_rest_name_to_json(call->arena, space->name));
    bergy_json_set(answer, "properties", properties);
    bergy_response_json(call->response, 200, answer);
    return BERGY_OK;
}

bergy_status bergy_rest_change_namespace(bergy_rest_call *call, bergy_error *err)
{
    const bergy_json *updates;
    bergy_strings removals;
    if (!call->body)
        return bergy_fail(err, BERGY_INVALID, "the request has no body");
    BERGY_TRY(read_properties(&updates, call, "updates", err));
    BERGY_TRY(bergy_rest_read_strings(&removals, call->arena, call->body, "removals",
                                      BERGY_OPTIONAL, err));
    bergy_json *changes = bergy_json_extend(call->arena, updates);
    bergy_json *updated = bergy_json_set_array(call->result, "updated");
    bergy_json *removed = bergy_json_set_array(call->result, "removed");
    bergy_json *missing = bergy_json_set_array(call->result, "missing");
    for (bergy_json_member member = {0}; bergy_json_next(&member, updates);)
        bergy_json_push_string(updated, member.key);
    for (size_t i = 0; i < removals.count; i++) {
        const char *key = removals.items[i];
        if (bergy_json_get(updates, key))
            return bergy_rest_refuse(call, 422, "UnprocessableEntityException", err,
                                     "property \"%s\" is both set and removed", key);
        bergy_json_push_string(bergy_json_get(call->object->properties, key) ? removed : missing,
                               key);
        bergy_json_set(changes, key, NULL);
    }
    call->message = bergy_text_format(call->arena, "Change namespace %s",
                                      bergy_name_text(call->arena, call->name));
    return bergy_txn_change_namespace(call->txn, call->name, changes, err);
}
