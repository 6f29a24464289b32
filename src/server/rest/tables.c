/* Staging changes to tables. Each is confined once staged, which is before any file is written. */
#include "catalog/collect/shared.h"
#include "format/table_change.h"
#include "server/confine.h"
#include "server/rest/change_rights.h"
#include "server/rest/handlers.h"
#include "server/rest/signing.h"

static bergy_status read_definition(bergy_table_definition *out, bergy_rest_call *call,
                                    bergy_name name, bergy_error *err)
{
    const bergy_json *body = call->body;
    const bergy_json *schema;
    const bergy_json *spec = NULL;
    const bergy_json *order = NULL;
    *out = (bergy_table_definition){0};
    BERGY_TRY(bergy_json_read(&schema, body, "schema", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_json_read(&spec, body, "partition-spec", BERGY_JSON_OBJECT, BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read(&order, body, "write-order", BERGY_JSON_OBJECT, BERGY_OPTIONAL, err));
    BERGY_TRY(
        bergy_json_read_string_map(&out->properties, body, "properties", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_schema_from_json(&out->schema, call->arena, schema, err));
    if (spec)
        BERGY_TRY(bergy_spec_from_json(&out->spec, call->arena, spec, err));
    if (order)
        BERGY_TRY(bergy_sort_order_from_json(&out->sort_order, call->arena, order, err));
    return bergy_rest_new_location(&out->location, call, name, err);
}

static bergy_status confine_staged(bergy_rest_call *call, bergy_name name,
                                   const bergy_metadata *base, bergy_error *err)
{
    const bergy_metadata *table;
    BERGY_TRY(bergy_txn_load_table(&table, call->txn, name, err));
    return bergy_confine_table(call->request->service, call->access, table, base, err);
}

static bergy_status stage_new(bergy_rest_call *call, bergy_name name, bergy_change *change,
                              bergy_error *err)
{
    BERGY_TRY(bergy_txn_create_table(call->txn, name, bergy_operation_fixed, change, err));
    BERGY_TRY(confine_staged(call, name, NULL, err));
    return bergy_rest_set_subject(call, "Create", name, BERGY_OBJECT_TABLE, err);
}

/* Staging is what checks the caller's rights, so it is tried in a transaction that is dropped. */
static bergy_status rehearse(bergy_rest_call *call, bergy_name name, bergy_change *change,
                             bergy_error *err)
{
    if (bergy_access_is_administrator(call->access))
        return BERGY_OK;
    bergy_txn *txn;
    bergy_txn_options options = {.ref = call->settled_ref, .access = call->access};
    BERGY_TRY(bergy_txn_begin(&txn, call->request->service->catalog, &options, err));
    bergy_status status = bergy_txn_create_table(txn, name, bergy_operation_fixed, change, err);
    bergy_txn_free(txn);
    return status;
}

/* A staged create only says what the table would be. The client commits it with its first rows. */
static bergy_status propose(bergy_rest_call *call, bergy_name name, const bergy_change *change,
                            bergy_error *err)
{
    const bergy_metadata *table;
    bergy_buffer text = {.arena = call->arena};
    bergy_json *json;
    BERGY_TRY(bergy_metadata_apply(&table, call->arena, NULL, change, err));
    BERGY_TRY(bergy_confine_table(call->request->service, call->access, table, NULL, err));
    BERGY_TRY(bergy_txn_reserve_location(call->txn, table, err));
    BERGY_TRY(bergy_rest_lend_location(call, table->location, err));
    bergy_metadata_print(&text, table);
    BERGY_TRY(bergy_json_parse(&json, call->arena, bergy_buffer_bytes(&text), err));
    bergy_json_set(call->result, "metadata", json);
    bergy_json_set(call->result, "config", bergy_rest_signing_config(call, name, table->location));
    return BERGY_OK;
}

bergy_status bergy_rest_create_table(bergy_rest_call *call, bergy_error *err)
{
    bergy_name name;
    bergy_table_definition definition;
    bool is_staged = false;
    bergy_change *change = BERGY_NEW(call->arena, bergy_change);
    *change = bergy_change_empty(call->arena);
    BERGY_TRY(bergy_rest_new_name(&name, call, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_json_read_bool(&is_staged, call->body, "stage-create", BERGY_OPTIONAL, err));
    BERGY_TRY(read_definition(&definition, call, name, err));
    BERGY_TRY(bergy_change_create_table(change, call->arena, &definition, err));
    if (!is_staged)
        return stage_new(call, name, change, err);
    BERGY_TRY(rehearse(call, name, change, err));
    return propose(call, name, change, err);
}

static bergy_status make_way(const bergy_object **replaced, bergy_rest_call *call, bergy_error *err)
{
    const char *last;
    const bergy_object *taken;
    BERGY_TRY(bergy_json_read_string(&last, call->body, "name", BERGY_REQUIRED, err));
    bergy_name name = bergy_name_child(call->arena, call->name, last);
    BERGY_TRY(bergy_rest_follow_ref(&name, call, err));
    BERGY_TRY(bergy_rest_resolve_new(&taken, call, name, err));
    if (!taken || taken->kind != BERGY_OBJECT_TABLE)
        return BERGY_OK;
    *replaced = taken;
    return bergy_txn_drop(call->txn, taken->name, BERGY_OBJECT_TABLE, err);
}

bergy_status bergy_rest_register_table(bergy_rest_call *call, bergy_error *err)
{
    bool overwrites = false;
    const bergy_object *replaced = NULL;
    bergy_name name;
    const char *file;
    bergy_bytes text;
    const bergy_metadata *table;
    BERGY_TRY(bergy_json_read_bool(&overwrites, call->body, "overwrite", BERGY_OPTIONAL, err));
    if (overwrites)
        BERGY_TRY(make_way(&replaced, call, err));
    BERGY_TRY(bergy_rest_new_name(&name, call, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_rest_read_metadata_file(&file, &text, call, err));
    if (bergy_metadata_parse(&table, call->arena, text, file, err) != BERGY_OK)
        return bergy_blame_client(err);
    BERGY_TRY(bergy_confine_table(call->request->service, call->access, table, NULL, err));
    BERGY_TRY(bergy_txn_register_table(call->txn, name, file, err));
    BERGY_TRY(bergy_rights_keep_policy(call->txn, name, replaced, err));
    return bergy_rest_set_subject(call, "Register", name, BERGY_OBJECT_TABLE, err);
}

/* It runs again if a commit slips in before the drop, so the file is surely the table's last. */
static bergy_status note_file(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                              void *context, bergy_error *err)
{
    (void)arena;
    (void)out;
    (void)err;
    bergy_json_set_string(context, "metadata-location", base->file);
    return BERGY_OK;
}

bergy_status bergy_rest_unregister_table(bergy_rest_call *call, bergy_error *err)
{
    BERGY_TRY(bergy_rest_set_subject(call, "Unregister", call->name, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_txn_change_table(call->txn, call->name, note_file, call->result, err));
    return bergy_txn_unregister_table(call->txn, call->name, err);
}

static bool creates(const bergy_change *change)
{
    for (size_t i = 0; i < bergy_json_size(change->requirements); i++)
        if (bergy_text_equal(bergy_json_get_string(bergy_json_at(change->requirements, i), "type"),
                             "assert-create"))
            return true;
    return false;
}

static bergy_status commit_new(bergy_rest_call *call, bergy_name name, bergy_change *change,
                               bergy_error *err)
{
    const bergy_object *taken;
    BERGY_TRY(bergy_rest_resolve_new(&taken, call, name, err));
    if (taken && taken->kind == BERGY_OBJECT_TABLE)
        return bergy_fail(err, BERGY_CONFLICT, "Requirement failed: table already exists: %s",
                          bergy_name_text(call->arena, name));
    if (taken)
        return bergy_rest_refuse_taken(call, taken, BERGY_OBJECT_TABLE, err);
    return stage_new(call, name, change, err);
}

static bool removes_snapshots(const bergy_change *change)
{
    for (size_t i = 0; i < bergy_json_size(change->updates); i++)
        if (bergy_text_equal(bergy_json_get_string(bergy_json_at(change->updates, i), "action"),
                             "remove-snapshots"))
            return true;
    return false;
}

/* An engine goes on to delete the files that the removed snapshots alone seem to need. */
static bergy_status refuse_if_shared(bergy_rest_call *call, bergy_name name,
                                     const bergy_metadata *table, bergy_error *err)
{
    const bergy_object *object;
    const char *sharer;
    BERGY_TRY(bergy_rest_resolve(&object, call, name, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_table_find_sharer(&sharer, call->txn, object, table, err));
    if (!sharer)
        return BERGY_OK;
    return bergy_fail(
        err, BERGY_INVALID,
        "cannot remove snapshots of \"%s\", as %s shares its files; call expire_snapshots in Bergy",
        bergy_name_text(call->arena, name), sharer);
}

static bergy_status commit_table(bergy_rest_call *call, const bergy_json *json, bergy_name name,
                                 bergy_error *err)
{
    bergy_change *change;
    const bergy_object *table;
    const bergy_metadata *base;
    BERGY_TRY(bergy_rest_read_change(&change, call, json, name, err));
    if (creates(change))
        return commit_new(call, name, change, err);
    BERGY_TRY(bergy_rest_set_subject(call, "Change", name, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_rest_subject(&table, call, err));
    BERGY_TRY(bergy_rights_check_load(call->access, call->txn, table, err));
    BERGY_TRY(bergy_txn_load_table(&base, call->txn, name, err));
    bergy_access_intend(call->access, bergy_rest_change_needs(change, base));
    BERGY_TRY(bergy_txn_change_table(call->txn, name, bergy_operation_fixed, change, err));
    if (removes_snapshots(change))
        BERGY_TRY(refuse_if_shared(call, name, base, err));
    BERGY_TRY(confine_staged(call, name, base, err));
    return bergy_rest_check_effect(call, table, change, base, err);
}

bergy_status bergy_rest_commit_table(bergy_rest_call *call, bergy_error *err)
{
    return commit_table(call, call->body, call->name, err);
}

bergy_status bergy_rest_commit_transaction(bergy_rest_call *call, bergy_error *err)
{
    const bergy_json *changes;
    bergy_strings messages = {0};
    BERGY_TRY(bergy_json_read(&changes, call->body, "table-changes", BERGY_JSON_ARRAY,
                              BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(changes); i++) {
        const bergy_json *json = bergy_json_at(changes, i);
        bergy_name name;
        BERGY_TRY(bergy_rest_read_identifier(&name, call->arena, json, "identifier", err));
        BERGY_TRY(bergy_rest_follow_ref(&name, call, err));
        BERGY_TRY(commit_table(call, json, name, err));
        BERGY_PUSH(call->arena, &messages, call->message);
    }
    call->message = bergy_text_join(call->arena, messages.items, messages.count, "; ");
    return BERGY_OK;
}
