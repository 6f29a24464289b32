/* Listing a namespace, in pages. */
#include <string.h>

#include "server/rest/handlers.h"

enum {
    PAGE_SIZE_DEFAULT = 1000
};

typedef struct page {
    const char *after; /* The token of the last object that the client has. */
    int64_t size;
} page;

/* Tokens sort as the listing does, so a page goes on rightly whatever has changed meanwhile. */
static const char *token_of(bergy_arena *arena, const bergy_object *object)
{
    const char *last = bergy_name_last(object->name);
    bergy_buffer token = {.arena = arena};
    bergy_buffer_print_hex(&token, bergy_bytes_of(bergy_text_lower(arena, last)));
    bergy_buffer_print(&token, "00");
    bergy_buffer_print_hex(&token, bergy_bytes_of(last));
    return bergy_buffer_text(&token);
}

static bergy_status read_page(page *out, const bergy_request *request, bergy_error *err)
{
    const char *token = bergy_request_query(request, "pageToken");
    const char *size = bergy_request_query(request, "pageSize");
    *out = (page){token ? token : "", PAGE_SIZE_DEFAULT};
    if (size && (!bergy_text_to_int64(&out->size, size) || out->size < 1))
        return bergy_fail(err, BERGY_INVALID, "pageSize must be a positive integer, not \"%s\"",
                          size);
    if (out->after[strspn(out->after, "0123456789abcdef")])
        return bergy_fail(err, BERGY_INVALID, "the pageToken \"%s\" is not from this catalog",
                          out->after);
    /* A client that sends no token would not ask for a second page. */
    if (!token)
        out->size = INT64_MAX;
    return BERGY_OK;
}

static void add_item(bergy_json *items, bergy_arena *arena, const bergy_object *object)
{
    if (object->kind == BERGY_OBJECT_NAMESPACE) {
        bergy_json_push(items, bergy_rest_name_to_json(arena, object->name));
        return;
    }
    bergy_json *identifier = bergy_json_push_object(items);
    bergy_json_set(identifier, "namespace",
                   bergy_rest_name_to_json(arena, bergy_name_parent(object->name)));
    bergy_json_set_string(identifier, "name", bergy_name_last(object->name));
}

static bergy_status list(bergy_rest_call *call, bergy_object_kind kind, const char *key,
                         bergy_error *err)
{
    page wanted;
    bergy_objects all;
    BERGY_TRY(read_page(&wanted, call->request, err));
    BERGY_TRY(bergy_txn_list(&all, call->txn, call->name, kind, err));
    BERGY_TRY(bergy_access_filter(&all, call->access, call->txn, err));
    size_t at = 0;
    while (at < all.count && strcmp(token_of(call->arena, all.items[at]), wanted.after) <= 0)
        at++;
    bergy_json *items = bergy_json_set_array(call->result, key);
    for (int64_t count = 0; at < all.count && count < wanted.size; count++)
        add_item(items, call->arena, all.items[at++]);
    bergy_json_set_string(call->result, "next-page-token",
                          at < all.count ? token_of(call->arena, all.items[at - 1]) : NULL);
    return bergy_rest_answer_result(call, err);
}

/* PyIceberg escapes each level twice. A namespace that is really spelt that way comes first. */
static bergy_status read_parent(bergy_rest_call *call, const char *text, bergy_error *err)
{
    const char *decoded;
    bergy_status status = bergy_rest_split_namespace(&call->name, call->arena, text, err);
    if (status == BERGY_OK)
        BERGY_TRY(
            bergy_txn_find(&call->object, call->txn, call->name, BERGY_OBJECT_NAMESPACE, err));
    bergy_error ignored;
    if (!call->object && strchr(text, '%') &&
        bergy_url_decode(&decoded, call->arena, text, strlen(text), &ignored) == BERGY_OK)
        status = bergy_rest_split_namespace(&call->name, call->arena, decoded, err);
    BERGY_TRY(status);
    BERGY_TRY(bergy_rest_resolve(&call->object, call, call->name, BERGY_OBJECT_NAMESPACE, err));
    return bergy_rights_check_load(call->access, call->txn, call->object, err);
}

bergy_status bergy_rest_list_namespaces(bergy_rest_call *call, bergy_error *err)
{
    const char *parent = bergy_request_query(call->request, "parent");
    if (parent && *parent)
        BERGY_TRY(read_parent(call, parent, err));
    return list(call, BERGY_OBJECT_NAMESPACE, "namespaces", err);
}

bergy_status bergy_rest_list_tables(bergy_rest_call *call, bergy_error *err)
{
    return list(call, BERGY_OBJECT_TABLE, "identifiers", err);
}

bergy_status bergy_rest_list_views(bergy_rest_call *call, bergy_error *err)
{
    return list(call, BERGY_OBJECT_VIEW, "identifiers", err);
}
