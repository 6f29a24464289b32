/* Listing and reading objects. */
#include <string.h>

#include "server/nessie/call.h"
#include "server/nessie/model.h"

#define NAMESPACE_FILTER "entry.contentType == 'NAMESPACE' && size(entry.keyElements) == "
#define PARENT_FILTER " && entry.encodedKey.startsWith('"
#define PARENT_FILTER_END ".')"

static bergy_status describe(bergy_json **out, bergy_nessie_call *call, const bergy_object *object,
                             bergy_error *err)
{
    const struct bergy_metadata *table;
    const struct bergy_view *view;
    if (object->kind == BERGY_OBJECT_TABLE) {
        BERGY_TRY(bergy_txn_load_table(&table, call->view, object->name, err));
        *out = bergy_nessie_table_ids(call->arena, table);
    } else if (object->kind == BERGY_OBJECT_VIEW) {
        BERGY_TRY(bergy_txn_load_view(&view, call->view, object->name, err));
        *out = bergy_nessie_view_ids(call->arena, view);
        /* Older clients require these two, but read the view from its file. */
        bergy_json_set_string(*out, "sqlText", "-");
        bergy_json_set_string(*out, "dialect", "-");
    } else {
        *out = bergy_nessie_key_to_json(call->arena, object->name);
        bergy_json_set(*out, "properties", bergy_json_extend(call->arena, object->properties));
    }
    bergy_json_set_string(*out, "type", bergy_nessie_type_name(object->kind));
    bergy_json_set_string(*out, "id", object->id);
    if (object->metadata_location)
        bergy_json_set_string(*out, "metadataLocation", object->metadata_location);
    return BERGY_OK;
}

static bergy_status add_content(bergy_json *holder, bergy_nessie_call *call,
                                const bergy_object *object, bergy_error *err)
{
    bergy_json *content;
    BERGY_TRY(bergy_rights_check_load(call->access, call->view, object, err));
    BERGY_TRY(describe(&content, call, object, err));
    bergy_json_set(holder, "content", content);
    return BERGY_OK;
}

static void add_reference(bergy_nessie_call *call)
{
    const bergy_revision *at = &call->revision;
    bergy_json_set(call->result, "effectiveReference",
                   bergy_nessie_ref_to_json(call->arena, &at->ref, at->commit.id));
}

bergy_status bergy_nessie_get_content(bergy_nessie_call *call, bergy_error *err)
{
    bergy_name key;
    const bergy_object *object;
    BERGY_TRY(bergy_nessie_parse_key(&key, call->arena, call->request->captures.items[0], err));
    BERGY_TRY(bergy_nessie_look_up(&object, call, key, err));
    if (!object) {
        call->error_code = "CONTENT_NOT_FOUND";
        return bergy_fail(err, BERGY_NOT_FOUND, "nothing has the key \"%s\"",
                          bergy_name_text(call->arena, key));
    }
    add_reference(call);
    return add_content(call->result, call, object, err);
}

bergy_status bergy_nessie_get_contents(bergy_nessie_call *call, bergy_error *err)
{
    const bergy_json *keys;
    bergy_json *contents = bergy_json_set_array(call->result, "contents");
    BERGY_TRY(
        bergy_json_read(&keys, call->body, "requestedKeys", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    for (size_t i = 0; i < bergy_json_size(keys); i++) {
        bergy_name key;
        const bergy_object *object;
        BERGY_TRY(bergy_nessie_read_key(&key, call->arena, bergy_json_at(keys, i), err));
        BERGY_TRY(bergy_nessie_look_up(&object, call, key, err));
        if (!object)
            continue;
        bergy_json *item = bergy_json_push_object(contents);
        bergy_json_set(item, "key", bergy_nessie_key_to_json(call->arena, key));
        BERGY_TRY(add_content(item, call, object, err));
    }
    add_reference(call);
    return BERGY_OK;
}

/* The two filters that NessieCatalog sends: the namespaces at the top, and those in one parent. */
static bergy_status parse_filter(bergy_name *parent, bergy_arena *arena, const char *filter,
                                 bergy_error *err)
{
    const char *clause = strstr(filter, PARENT_FILTER);
    const char *key = clause ? clause + strlen(PARENT_FILTER) : "";
    *parent = (bergy_name){0};
    if (bergy_text_equal(filter, NAMESPACE_FILTER "1"))
        return BERGY_OK;
    if (bergy_text_ends_with(key, PARENT_FILTER_END) &&
        strstr(key, "')") == key + strlen(key) - strlen("')")) {
        key = bergy_text_slice(arena, key, strlen(key) - strlen(PARENT_FILTER_END));
        BERGY_TRY(bergy_nessie_parse_key(parent, arena, key, err));
        const char *start =
            bergy_text_format(arena, NAMESPACE_FILTER "%zu" PARENT_FILTER, parent->count + 1);
        if (bergy_text_starts_with(filter, start))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_UNSUPPORTED,
                      "filter \"%s\" is not supported: only those that list namespaces are",
                      filter);
}

static bergy_status add_entries(bergy_json *entries, bergy_nessie_call *call, bergy_name parent,
                                bergy_object_kind kinds, bool is_deep, bergy_error *err)
{
    const char *wish = bergy_request_query(call->request, "content");
    bergy_objects objects;
    BERGY_TRY(bergy_nessie_list(&objects, call, parent, kinds, is_deep, err));
    for (size_t i = 0; i < objects.count; i++) {
        const bergy_object *object = objects.items[i];
        bergy_json *entry = bergy_json_push_object(entries);
        bergy_json_set_string(entry, "type", bergy_nessie_type_name(object->kind));
        bergy_json_set(entry, "name", bergy_nessie_key_to_json(call->arena, object->name));
        bergy_json_set_string(entry, "contentId", object->id);
        bool has_content = wish && bergy_text_equal_folded(wish, "true");
        if (has_content)
            BERGY_TRY(bergy_rights_may_load(&has_content, call->access, call->view, object, err));
        if (has_content)
            BERGY_TRY(add_content(entry, call, object, err));
    }
    return BERGY_OK;
}

bergy_status bergy_nessie_list_entries(bergy_nessie_call *call, bergy_error *err)
{
    const char *filter = bergy_request_query(call->request, "filter");
    bergy_json *entries = bergy_json_set_array(call->result, "entries");
    bergy_name parent = {0};
    if (filter)
        BERGY_TRY(parse_filter(&parent, call->arena, filter, err));
    BERGY_TRY(add_entries(entries, call, parent, BERGY_OBJECT_NAMESPACE, !filter, err));
    if (!filter)
        BERGY_TRY(add_entries(entries, call, parent, BERGY_OBJECT_RELATION, true, err));
    bergy_json_set_bool(call->result, "hasMore", false);
    add_reference(call);
    return BERGY_OK;
}
