#include "catalog/object.h"

#include <inttypes.h>
#include <string.h>

#include "base/json_field.h"
#include "base/system.h"

enum {
    KEY_ID = 'i',
    KEY_NAMESPACE = 'n',
    KEY_RELATION = 't',
};

const char *bergy_object_kind_name(bergy_object_kind kinds)
{
    switch (kinds) {
    case BERGY_OBJECT_NAMESPACE:
        return "namespace";
    case BERGY_OBJECT_TABLE:
        return "table";
    case BERGY_OBJECT_VIEW:
        return "view";
    case BERGY_OBJECT_STREAM:
        return "stream";
    default:
        return "table or view";
    }
}

static void put_part(bergy_buffer *key, const char *part)
{
    bergy_buffer_append(key, part, strlen(part) + 1);
}

static bergy_buffer start_key(bergy_arena *arena, bergy_name parent, bergy_object_kind kinds)
{
    bergy_buffer key = {.arena = arena};
    bergy_buffer_put(&key, kinds == BERGY_OBJECT_NAMESPACE ? KEY_NAMESPACE : KEY_RELATION);
    /* No stored part is empty. This keeps one that is from reading as the end of the parent. */
    for (size_t i = 0; i < parent.count; i++)
        put_part(&key, *parent.parts[i] ? parent.parts[i] : "\1");
    return key;
}

static bergy_buffer start_folded_key(bergy_arena *arena, bergy_name name, bergy_object_kind kinds)
{
    bergy_buffer key = start_key(arena, bergy_name_parent(name), kinds);
    bergy_buffer_put(&key, 0);
    put_part(&key, bergy_text_lower(arena, bergy_name_last(name)));
    return key;
}

bergy_bytes bergy_key_of_descendants(bergy_arena *arena, bergy_name parent, bergy_object_kind kinds)
{
    bergy_buffer key = start_key(arena, parent, kinds);
    return bergy_buffer_bytes(&key);
}

bergy_bytes bergy_key_of_children(bergy_arena *arena, bergy_name parent, bergy_object_kind kinds)
{
    bergy_buffer key = start_key(arena, parent, kinds);
    bergy_buffer_put(&key, 0);
    return bergy_buffer_bytes(&key);
}

bergy_bytes bergy_key_of_any_case(bergy_arena *arena, bergy_name name, bergy_object_kind kinds)
{
    bergy_buffer key = start_folded_key(arena, name, kinds);
    return bergy_buffer_bytes(&key);
}

bergy_bytes bergy_key_of_name(bergy_arena *arena, bergy_name name, bergy_object_kind kinds)
{
    bergy_buffer key = start_folded_key(arena, name, kinds);
    put_part(&key, bergy_name_last(name));
    return bergy_buffer_bytes(&key);
}

bergy_bytes bergy_key_of_id(bergy_arena *arena, const char *id)
{
    bergy_buffer key = {.arena = arena};
    bergy_buffer_put(&key, KEY_ID);
    put_part(&key, id);
    return bergy_buffer_bytes(&key);
}

bool bergy_key_is_id(bergy_bytes key)
{
    return key.size > 0 && key.data[0] == KEY_ID;
}

static const char *take_part(const char **at, const char *end)
{
    const char *part = *at < end ? *at : NULL;
    if (part)
        *at += strlen(part) + 1;
    return part;
}

bergy_key_parts bergy_key_split(bergy_arena *arena, bergy_bytes key)
{
    const char *at = bergy_text_slice(arena, key.data, key.size);
    const char *end = at + key.size;
    bergy_key_parts out = {*at++ == KEY_NAMESPACE ? BERGY_OBJECT_NAMESPACE : BERGY_OBJECT_RELATION};
    const char *part = take_part(&at, end);
    for (; part && *part; part = take_part(&at, end))
        out.parent = bergy_name_child(arena, out.parent, part);
    out.is_deep = !part;
    out.folded = take_part(&at, end);
    out.last = take_part(&at, end);
    return out;
}

const char *bergy_catalog_new_id(bergy_arena *arena)
{
    uint8_t bytes[16];
    bergy_buffer id = {.arena = arena};
    bergy_random_fill(bytes, sizeof bytes);
    bergy_buffer_print_hex(&id, (bergy_bytes){bytes, sizeof bytes});
    return bergy_buffer_text(&id);
}

const bergy_object *bergy_object_copy(bergy_arena *arena, const bergy_object *object)
{
    if (!object)
        return NULL;
    bergy_object *copy = bergy_arena_copy(arena, object, sizeof *object);
    copy->id = bergy_text_copy(arena, object->id);
    copy->name = bergy_name_copy(arena, object->name);
    copy->metadata_location = bergy_text_copy(arena, object->metadata_location);
    copy->properties = object->properties ? bergy_json_copy(arena, object->properties) : NULL;
    return copy;
}

bergy_bytes bergy_object_encode(bergy_arena *arena, const bergy_object *object)
{
    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_string(json, "kind", bergy_object_kind_name(object->kind));
    bergy_json_set_string(json, "id", object->id);
    bergy_json *name = bergy_json_set_array(json, "name");
    for (size_t i = 0; i < object->name.count; i++)
        bergy_json_push_string(name, object->name.parts[i]);
    if (!(object->kind & BERGY_OBJECT_RELATION))
        bergy_json_set(json, "properties", object->properties);
    else
        bergy_json_set_string(json, "metadata-location", object->metadata_location);
    return bergy_bytes_of(bergy_json_text(arena, json));
}

static bergy_status decode_name(bergy_name *out, bergy_arena *arena, const bergy_json *json,
                                bergy_error *err)
{
    const bergy_json *array = NULL;
    BERGY_TRY(bergy_json_read(&array, json, "name", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    size_t count = bergy_json_size(array);
    const char **parts = BERGY_NEW_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const char *part = bergy_json_as_string(bergy_json_at(array, i));
        parts[i] = part ? part : "";
    }
    *out = (bergy_name){parts, count};
    return bergy_name_check(*out, err);
}

static bergy_status decode(bergy_object *out, bergy_arena *arena, bergy_bytes body,
                           bergy_error *err)
{
    bergy_json *json;
    const char *kind = NULL;
    BERGY_TRY(bergy_json_parse(&json, arena, body, err));
    BERGY_TRY(bergy_json_read_string(&kind, json, "kind", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&out->id, json, "id", BERGY_REQUIRED, err));
    BERGY_TRY(decode_name(&out->name, arena, json, err));
    for (unsigned bit = BERGY_OBJECT_NAMESPACE; bit <= BERGY_OBJECT_STREAM; bit <<= 1U)
        if (bergy_text_equal(kind, bergy_object_kind_name(bit)))
            out->kind = bit;
    if (out->kind == 0)
        return bergy_fail(err, BERGY_INVALID, "the kind \"%s\" is unknown", kind);
    if (!(out->kind & BERGY_OBJECT_RELATION))
        return bergy_json_read_string_map(&out->properties, json, "properties", BERGY_REQUIRED,
                                          err);
    return bergy_json_read_string(&out->metadata_location, json, "metadata-location",
                                  BERGY_REQUIRED, err);
}

bergy_status bergy_object_read(const bergy_object **out, bergy_arena *arena, bergy_store *store,
                               int64_t record, bergy_error *err)
{
    bergy_bytes body;
    bergy_object *object = BERGY_NEW(arena, bergy_object);
    BERGY_TRY(store->ops->read_record(&body, store, arena, record, err));
    if (decode(object, arena, body, err) != BERGY_OK)
        return bergy_fail(err, BERGY_CORRUPT,
                          "record %" PRId64 " of the catalog is not a sound object: %s", record,
                          err->message);
    *out = object;
    return BERGY_OK;
}
