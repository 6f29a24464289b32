#include "server/nessie/put.h"

#include "format/view.h"
#include "server/confine.h"
#include "server/nessie/model.h"
#include "table/metadata_file.h"

bergy_status bergy_nessie_put_read(bergy_nessie_put *out, bergy_name key, const bergy_json *content,
                                   bergy_arena *arena, bergy_error *err)
{
    bergy_object *object = &out->object;
    const char *type;
    *out = (bergy_nessie_put){.object.name = key, .content = content};
    BERGY_TRY(bergy_json_read_string(&type, content, "type", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_nessie_parse_type(&object->kind, type, err));
    BERGY_TRY(bergy_json_read_string(&object->id, content, "id", BERGY_OPTIONAL, err));
    if (object->kind != BERGY_OBJECT_NAMESPACE)
        return bergy_json_read_string(&object->metadata_location, content, "metadataLocation",
                                      BERGY_REQUIRED, err);
    object->properties = bergy_json_object(arena);
    return bergy_json_read_string_map(&object->properties, content, "properties", BERGY_OPTIONAL,
                                      err);
}

/* Only the file is stored, so a content that says otherwise would be lost. */
static bergy_status check_ids(const bergy_nessie_put *put, const bergy_json *ids, bergy_error *err)
{
    for (bergy_json_member id = {0}; bergy_json_next(&id, ids);) {
        int64_t stored = bergy_json_as_int(id.value);
        int64_t stated = stored;
        BERGY_TRY(bergy_json_read_int64(&stated, put->content, id.key, BERGY_OPTIONAL, err));
        if (stated != stored)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is %lld, but \"%s\" has %lld", id.key,
                              (long long)stated, put->object.metadata_location, (long long)stored);
    }
    return BERGY_OK;
}

/* Merges and streams compare the states of one object, so these must be of one table. */
static bergy_status check_uuid(const char *uuid, const char *old_uuid, bergy_error *err)
{
    if (!old_uuid || (uuid && bergy_text_equal_folded(uuid, old_uuid)))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID,
                      "its UUID would change from %s: delete the key, and put it without an id",
                      old_uuid);
}

static bergy_status check_may_locate(const bergy_nessie_call *call, bergy_error *err)
{
    if (bergy_access_check(call->access, BERGY_ON_CATALOG, BERGY_MAY_ADMINISTER, err) != BERGY_OK)
        return bergy_wrap(err, "choosing a location");
    return BERGY_OK;
}

static bergy_status check_table(bergy_nessie_put *put, bergy_nessie_call *call, bergy_txn *txn,
                                const bergy_object *old, bergy_error *err)
{
    const bergy_service *service = call->request->service;
    const bergy_metadata *table;
    const bergy_metadata *base = NULL;
    if (bergy_metadata_file_read(&table, call->arena, bergy_confine_io(call->arena, service),
                                 put->object.metadata_location, err) != BERGY_OK)
        return bergy_blame_client(err);
    BERGY_TRY(check_ids(put, bergy_nessie_table_ids(call->arena, table), err));
    if (old) {
        BERGY_TRY(bergy_txn_load_table(&base, txn, old->name, err));
        BERGY_TRY(check_uuid(table->uuid, base->uuid, err));
        if (!bergy_access_is_administrator(call->access) &&
            (!bergy_confine_is_same_place(table->location, table->properties, base->location,
                                          base->properties) ||
             !bergy_confine_is_own(base, table->file)))
            return check_may_locate(call, err);
    }
    return bergy_confine_table(service, call->access, table, base, err);
}

static bergy_status check_view(bergy_nessie_put *put, bergy_nessie_call *call, bergy_txn *txn,
                               const bergy_object *old, bergy_error *err)
{
    const bergy_service *service = call->request->service;
    const char *file = put->object.metadata_location;
    bergy_io *io = bergy_confine_io(call->arena, service);
    const bergy_view *base;
    bergy_bytes text;
    if (bergy_metadata_file_read_text(&text, call->arena, io, file, err) != BERGY_OK ||
        bergy_view_parse(&put->view, call->arena, text, file, err) != BERGY_OK)
        return bergy_blame_client(err);
    BERGY_TRY(check_ids(put, bergy_nessie_view_ids(call->arena, put->view), err));
    if (old) {
        BERGY_TRY(bergy_txn_load_view(&base, txn, old->name, err));
        BERGY_TRY(check_uuid(put->view->uuid, base->uuid, err));
        if (!bergy_confine_is_same_place(put->view->location, put->view->properties, base->location,
                                         base->properties))
            BERGY_TRY(check_may_locate(call, err));
    }
    return bergy_confine_writes(service, put->view->location, put->view->properties, err);
}

static bergy_status check_namespace(const bergy_nessie_put *put, const bergy_nessie_call *call,
                                    const bergy_object *old, bergy_error *err)
{
    const char *location = bergy_json_get_string(put->object.properties, "location");
    const char *old_location = old ? bergy_json_get_string(old->properties, "location") : NULL;
    if (!location || bergy_text_equal(location, old_location))
        return BERGY_OK;
    BERGY_TRY(check_may_locate(call, err));
    return bergy_confine_location(call->request->service, location, err);
}

/* Before any file is read. A put replaces the whole of an object, so it is for the owner. */
static bergy_status check_rights(const bergy_nessie_put *put, bergy_nessie_call *call,
                                 bergy_txn *txn, const bergy_object *old, bergy_error *err)
{
    if (!old)
        return put->object.metadata_location ? check_may_locate(call, err) : BERGY_OK;
    BERGY_TRY(bergy_access_check(call->access, BERGY_ON_OBJECT(txn, old), BERGY_MAY_OWN, err));
    BERGY_TRY(bergy_rights_check_load(call->access, txn, old, err));
    if (bergy_name_equal(old->name, put->object.name))
        return BERGY_OK;
    const bergy_object *parent;
    BERGY_TRY(bergy_txn_find(&parent, txn, bergy_name_parent(put->object.name),
                             BERGY_OBJECT_NAMESPACE, err));
    return bergy_access_check(call->access, BERGY_ON_OBJECT(txn, parent), BERGY_MAY_CREATE, err);
}

bergy_status bergy_nessie_put_check(bergy_nessie_put *put, bergy_nessie_call *call, bergy_txn *txn,
                                    const bergy_object *old, bergy_error *err)
{
    BERGY_TRY(check_rights(put, call, txn, old, err));
    if (put->object.kind == BERGY_OBJECT_NAMESPACE)
        return check_namespace(put, call, old, err);
    if (put->object.kind == BERGY_OBJECT_VIEW)
        return check_view(put, call, txn, old, err);
    return check_table(put, call, txn, old, err);
}
