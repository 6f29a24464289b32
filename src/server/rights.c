#include "server/rights.h"

#include "catalog/access/policy.h"

bergy_status bergy_rights_open(bergy_access **out, const bergy_request *request, const char *origin,
                               const char *action, bergy_error *err)
{
    const bergy_caller *caller = bergy_request_caller(request, origin);
    *out = NULL;
    if (!caller)
        return BERGY_OK;
    BERGY_TRY(bergy_access_open(out, request->arena, request->service->catalog, caller, err));
    bergy_access_set_action(*out, action);
    return BERGY_OK;
}

static unsigned needs_of(const bergy_object *object)
{
    return object->kind == BERGY_OBJECT_TABLE ? BERGY_MAY_SELECT : BERGY_MAY_SEE;
}

bergy_status bergy_rights_check_load(bergy_access *access, bergy_txn *txn,
                                     const bergy_object *object, bergy_error *err)
{
    BERGY_TRY(bergy_access_check(access, BERGY_ON_OBJECT(txn, object), needs_of(object), err));
    if (object->kind != BERGY_OBJECT_TABLE || bergy_access_is_administrator(access))
        return BERGY_OK;
    return bergy_policy_refuse(access, txn, object, "direct access to its files", err);
}

bergy_status bergy_rights_may_load(bool *out, bergy_access *access, bergy_txn *txn,
                                   const bergy_object *object, bergy_error *err)
{
    const bergy_policy *policy;
    BERGY_TRY(
        bergy_access_decide(out, access, BERGY_ON_OBJECT(txn, object), needs_of(object), err));
    if (!*out || object->kind != BERGY_OBJECT_TABLE || bergy_access_is_administrator(access))
        return BERGY_OK;
    *out = false;
    BERGY_TRY(bergy_policy_binding(&policy, bergy_txn_arena(txn), access, txn, object, err));
    *out = !policy;
    return BERGY_OK;
}

static bergy_status find_twin(const bergy_object **out, bergy_txn *txn, const bergy_object *table,
                              bergy_error *err)
{
    bergy_objects tables;
    const bergy_metadata *own;
    *out = NULL;
    BERGY_TRY(bergy_txn_load_table(&own, txn, table->name, err));
    BERGY_TRY(bergy_txn_list_all(&tables, txn, (bergy_name){0}, BERGY_OBJECT_TABLE, err));
    for (size_t i = 0; i < tables.count && !*out; i++) {
        const bergy_policy *policy;
        const bergy_metadata *other;
        BERGY_TRY(bergy_policy_find(&policy, bergy_txn_arena(txn), txn, tables.items[i], err));
        if (!policy)
            continue;
        BERGY_TRY(bergy_txn_load_table(&other, txn, tables.items[i]->name, err));
        if ((own->uuid && bergy_text_equal(own->uuid, other->uuid)) ||
            bergy_text_equal(own->location, other->location))
            *out = tables.items[i];
    }
    return BERGY_OK;
}

bergy_status bergy_rights_keep_policy(bergy_txn *txn, bergy_name name, const bergy_object *replaced,
                                      bergy_error *err)
{
    const bergy_object *table;
    const bergy_object *source = replaced;
    const bergy_policy *policy = NULL;
    if (bergy_catalog_is_rest(bergy_txn_catalog(txn)))
        return BERGY_OK;
    BERGY_TRY(bergy_txn_find(&table, txn, name, BERGY_OBJECT_TABLE, err));
    if (replaced)
        BERGY_TRY(bergy_policy_find(&policy, bergy_txn_arena(txn), txn, replaced, err));
    if (!policy)
        BERGY_TRY(find_twin(&source, txn, table, err));
    return source ? bergy_policy_inherit(txn, table, source, err) : BERGY_OK;
}

bergy_status bergy_rights_record(bergy_access *access, bergy_status status, bergy_error *err)
{
    bergy_error ignored;
    bergy_status stored = bergy_access_flush(access, status == BERGY_OK ? err : &ignored);
    return status == BERGY_OK ? stored : status;
}
