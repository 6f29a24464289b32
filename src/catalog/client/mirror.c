/* Reading a REST catalog. */
#include "catalog/client/mirror.h"

#include "base/json_field.h"
#include "catalog/client/vended.h"

static void release_storage(void *vended)
{
    bergy_vended_release(vended);
}

bergy_status bergy_mirror_begin(bergy_txn *txn, bergy_error *err)
{
    if (txn->options.commit || !bergy_text_equal(txn->options.ref, BERGY_MAIN_BRANCH))
        return bergy_catalog_require_own(txn->catalog, "a catalog branch, tag or commit", err);
    txn->mirror = BERGY_NEW(&txn->arena, bergy_mirror);
    bergy_mirror_forget(txn);
    bergy_vended_hold(txn->catalog->vended);
    bergy_arena_defer(&txn->arena, release_storage, txn->catalog->vended);
    return BERGY_OK;
}

void bergy_mirror_forget(bergy_txn *txn)
{
    txn->mirror->objects = (bergy_map){.arena = &txn->arena};
    txn->mirror->listings = (bergy_map){.arena = &txn->arena};
}

/* `*out` is NULL if the catalog has no such thing, or none of that kind at all. */
static bergy_status fetch(const bergy_json **out, bergy_txn *txn, bergy_client_request request,
                          bergy_error *err)
{
    bergy_client *client = txn->catalog->client;
    bergy_error unfit;
    *out = NULL;
    if (request.name.count > 0 && bergy_name_check(request.name, &unfit) != BERGY_OK)
        return BERGY_OK;
    bergy_status status = bergy_client_send(out, client, &txn->arena, &request, err);
    if (status != BERGY_NOT_FOUND)
        return status;
    *out = NULL;
    return BERGY_OK;
}

static bergy_status read_relation(bergy_contents *out, bergy_object *object, bergy_txn *txn,
                                  const bergy_json *reply, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_json *metadata;
    const char **file = &object->metadata_location;
    BERGY_TRY(
        bergy_json_read(&metadata, reply, "metadata", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(file, reply, "metadata-location", BERGY_REQUIRED, err));
    bergy_bytes text = bergy_bytes_of(bergy_json_text(arena, metadata));
    if (object->kind == BERGY_OBJECT_VIEW) {
        BERGY_TRY(bergy_view_parse(&out->view, arena, text, *file, err));
        object->id = out->view->uuid;
        return BERGY_OK;
    }
    BERGY_TRY(bergy_metadata_parse(&out->table, arena, text, *file, err));
    object->id = out->table->uuid;
    bergy_vended_accept(txn->catalog->vended, object->name, reply);
    return BERGY_OK;
}

static bergy_status read_namespace(bergy_object *object, bergy_txn *txn, const bergy_json *reply,
                                   bergy_error *err)
{
    object->properties = bergy_json_object(&txn->arena);
    return bergy_json_read_string_map(&object->properties, reply, "properties", BERGY_OPTIONAL,
                                      err);
}

/* For what has no UUID. */
static const char *id_of_name(bergy_arena *arena, bergy_name name, bergy_object_kind kind)
{
    bergy_buffer id = {.arena = arena};
    bergy_buffer_print_hex(&id, bergy_key_of_name(arena, name, kind));
    return bergy_buffer_text(&id);
}

static bergy_status load(bergy_draft **out, bergy_txn *txn, bergy_name name, bergy_object_kind kind,
                         const char *route, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_json *reply;
    bergy_object *object = BERGY_NEW(arena, bergy_object);
    bergy_contents contents = {0};
    *object = (bergy_object){kind, .name = name};
    bergy_status status = fetch(&reply, txn, (bergy_client_request){"GET", route, name}, err);
    if (status == BERGY_OK && !reply)
        return BERGY_OK;
    if (status == BERGY_OK)
        status = kind == BERGY_OBJECT_NAMESPACE ? read_namespace(object, txn, reply, err)
                                                : read_relation(&contents, object, txn, reply, err);
    if (status != BERGY_OK)
        return bergy_wrap(err, "loading %s \"%s\"", bergy_object_kind_name(kind),
                          bergy_name_text(arena, name));
    if (!object->id || !*object->id)
        object->id = id_of_name(arena, name, kind);
    *out = BERGY_NEW(arena, bergy_draft);
    **out = (bergy_draft){object, contents};
    return BERGY_OK;
}

static bergy_status load_named(bergy_draft **out, bergy_txn *txn, bergy_key_parts key,
                               bergy_error *err)
{
    bergy_name name = bergy_name_child(&txn->arena, key.parent, key.last);
    *out = NULL;
    if (key.kinds == BERGY_OBJECT_NAMESPACE)
        return load(out, txn, name, key.kinds, BERGY_ROUTE_NAMESPACE, err);
    if (name.count == 1)
        return BERGY_OK;
    BERGY_TRY(load(out, txn, name, BERGY_OBJECT_TABLE, BERGY_ROUTE_TABLE, err));
    if (*out || !bergy_client_offers(txn->catalog->client, "GET", BERGY_ROUTE_VIEW))
        return BERGY_OK;
    return load(out, txn, name, BERGY_OBJECT_VIEW, BERGY_ROUTE_VIEW, err);
}

static bergy_status get_named(const bergy_draft **out, bergy_txn *txn, bergy_bytes key,
                              bergy_error *err)
{
    bergy_mirror *mirror = txn->mirror;
    if (!bergy_map_has(&mirror->objects, key)) {
        bergy_draft *found;
        BERGY_TRY(load_named(&found, txn, bergy_key_split(&txn->arena, key), err));
        bergy_map_put(&mirror->objects, key, found);
    }
    *out = bergy_map_get(&mirror->objects, key);
    return BERGY_OK;
}

bergy_status bergy_mirror_get(const bergy_draft **out, bergy_txn *txn, bergy_bytes key,
                              bergy_error *err)
{
    *out = NULL;
    return bergy_key_is_id(key) ? BERGY_OK : get_named(out, txn, key, err);
}

/* The last part of a listed name, or NULL if it is not in `parent`: some catalogs ignore that. */
static const char *listed_part(const bergy_json *item, bergy_name parent, bergy_object_kind kind)
{
    if (kind != BERGY_OBJECT_NAMESPACE)
        return bergy_json_get_string(item, "name");
    if (bergy_json_size(item) != parent.count + 1)
        return NULL;
    for (size_t i = 0; i < parent.count; i++)
        if (!bergy_text_equal(bergy_json_as_string(bergy_json_at(item, i)), parent.parts[i]))
            return NULL;
    return bergy_json_as_string(bergy_json_at(item, parent.count));
}

static void read_page(bergy_objects *out, bergy_arena *arena, const bergy_json *page,
                      bergy_name parent, bergy_object_kind kind)
{
    const bergy_json *items =
        bergy_json_get(page, kind == BERGY_OBJECT_NAMESPACE ? "namespaces" : "identifiers");
    for (size_t i = 0; i < bergy_json_size(items); i++) {
        const char *last = listed_part(bergy_json_at(items, i), parent, kind);
        if (!last || !*last)
            continue;
        bergy_name name = bergy_name_child(arena, parent, last);
        bergy_object object = {kind, id_of_name(arena, name, kind), name};
        BERGY_PUSH(arena, out, bergy_arena_copy(arena, &object, sizeof object));
    }
}

static bergy_status list_pages(bergy_objects *out, bergy_txn *txn, bergy_name parent,
                               bergy_object_kind kind, const char *route, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_map tokens = {.arena = arena};
    const char *filter = "";
    if (kind == BERGY_OBJECT_NAMESPACE && parent.count > 0)
        filter = bergy_text_format(arena, "&parent=%s",
                                   bergy_client_namespace(txn->catalog->client, arena, parent));
    for (const char *token = ""; bergy_map_put(&tokens, bergy_bytes_of(token), NULL);) {
        const bergy_json *page;
        const char *query =
            bergy_text_format(arena, "pageToken=%s%s", bergy_http_escape(arena, token, ""), filter);
        BERGY_TRY(fetch(&page, txn, (bergy_client_request){"GET", route, parent, query}, err));
        if (!page && parent.count == 0)
            return bergy_fail(err, BERGY_IO, "%s", err->message);
        read_page(out, arena, page, parent, kind);
        token = bergy_json_get_string(page, "next-page-token");
        if (!token || !*token)
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_CORRUPT, "the REST catalog repeats a page of a listing");
}

static bergy_status list_kinds(bergy_objects *out, bergy_txn *txn, bergy_name parent,
                               bergy_object_kind kinds, bergy_error *err)
{
    if (kinds == BERGY_OBJECT_NAMESPACE)
        return list_pages(out, txn, parent, kinds, "namespaces", err);
    if (parent.count == 0)
        return BERGY_OK;
    BERGY_TRY(list_pages(out, txn, parent, BERGY_OBJECT_TABLE, BERGY_ROUTE_TABLES, err));
    if (!bergy_client_offers(txn->catalog->client, "GET", BERGY_ROUTE_VIEWS))
        return BERGY_OK;
    return list_pages(out, txn, parent, BERGY_OBJECT_VIEW, BERGY_ROUTE_VIEWS, err);
}

static bergy_status list(const bergy_objects **out, bergy_txn *txn, bergy_name parent,
                         bergy_object_kind kinds, bergy_error *err)
{
    bergy_bytes key = bergy_key_of_children(&txn->arena, parent, kinds);
    *out = bergy_map_get(&txn->mirror->listings, key);
    if (*out)
        return BERGY_OK;
    bergy_objects *listed = BERGY_NEW(&txn->arena, bergy_objects);
    if (list_kinds(listed, txn, parent, kinds, err) != BERGY_OK)
        return bergy_wrap(err, "listing \"%s\"",
                          parent.count ? bergy_name_text(&txn->arena, parent) : txn->catalog->name);
    bergy_map_put(&txn->mirror->listings, key, listed);
    *out = listed;
    return BERGY_OK;
}

static bergy_status add_children(bergy_objects *out, bergy_txn *txn, bergy_key_parts key,
                                 bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_objects *listed;
    BERGY_TRY(list(&listed, txn, key.parent, key.kinds, err));
    for (size_t i = 0; i < listed->count; i++) {
        const bergy_object *object = listed->items[i];
        const bergy_draft *whole = NULL;
        if (!key.folded)
            BERGY_PUSH(arena, out, object);
        else if (bergy_text_equal_folded(bergy_name_last(object->name), key.folded))
            BERGY_TRY(
                get_named(&whole, txn, bergy_key_of_name(arena, object->name, object->kind), err));
        if (whole)
            BERGY_PUSH(arena, out, whole->object);
    }
    return BERGY_OK;
}

bergy_status bergy_mirror_scan(bergy_objects *out, bergy_txn *txn, bergy_bytes prefix,
                               bergy_error *err)
{
    bergy_key_parts key = bergy_key_split(&txn->arena, prefix);
    BERGY_VECTOR(bergy_name) parents = {0};
    *out = (bergy_objects){0};
    BERGY_PUSH(&txn->arena, &parents, key.parent);
    for (size_t i = 0; i < parents.count; i++) {
        const bergy_objects *inside;
        key.parent = parents.items[i];
        BERGY_TRY(add_children(out, txn, key, err));
        if (!key.is_deep)
            break;
        BERGY_TRY(list(&inside, txn, key.parent, BERGY_OBJECT_NAMESPACE, err));
        for (size_t j = 0; j < inside->count; j++)
            BERGY_PUSH(&txn->arena, &parents, inside->items[j]->name);
    }
    return BERGY_OK;
}
