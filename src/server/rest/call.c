#include "server/rest/call.h"

#include <string.h>

#include "base/number.h"

const char *bergy_rest_noun(bergy_object_kind kind)
{
    if (kind == BERGY_OBJECT_NAMESPACE)
        return "Namespace";
    return kind == BERGY_OBJECT_VIEW ? "View" : "Table";
}

/* Clients pass these messages on, and programs match them, so they have the usual wording. */
bergy_status bergy_rest_resolve(const bergy_object **out, bergy_rest_call *call, bergy_name name,
                                bergy_object_kind kind, bergy_error *err)
{
    BERGY_TRY(bergy_txn_find(out, call->txn, name, kind, err));
    if (*out)
        return BERGY_OK;
    const char *noun = bergy_rest_noun(kind);
    return bergy_rest_refuse(call, 404, bergy_text_format(call->arena, "NoSuch%sException", noun),
                             err, "%s does not exist: %s", noun,
                             bergy_name_text(call->arena, name));
}

bergy_status bergy_rest_resolve_new(const bergy_object **taken, bergy_rest_call *call,
                                    bergy_name name, bergy_error *err)
{
    const bergy_object *parent;
    BERGY_TRY(
        bergy_rest_resolve(&parent, call, bergy_name_parent(name), BERGY_OBJECT_NAMESPACE, err));
    BERGY_TRY(bergy_name_check(name, err));
    return bergy_txn_find(taken, call->txn, name, BERGY_OBJECT_RELATION, err);
}

bergy_status bergy_rest_refuse_taken(bergy_rest_call *call, const bergy_object *taken,
                                     bergy_object_kind kind, bergy_error *err)
{
    return bergy_fail(err, BERGY_EXISTS, "%s%s already exists: %s", bergy_rest_noun(taken->kind),
                      taken->kind == kind ? "" : " with same name",
                      bergy_name_text(call->arena, taken->name));
}

bergy_status bergy_rest_new_name(bergy_name *out, bergy_rest_call *call, bergy_object_kind kind,
                                 bergy_error *err)
{
    const char *last;
    const bergy_object *taken;
    BERGY_TRY(bergy_json_read_string(&last, call->body, "name", BERGY_REQUIRED, err));
    *out = bergy_name_child(call->arena, call->name, last);
    BERGY_TRY(bergy_rest_follow_ref(out, call, err));
    BERGY_TRY(bergy_rest_resolve_new(&taken, call, *out, err));
    return taken ? bergy_rest_refuse_taken(call, taken, kind, err) : BERGY_OK;
}

bergy_status bergy_rest_set_subject(bergy_rest_call *call, const char *verb, bergy_name name,
                                    bergy_object_kind kind, bergy_error *err)
{
    const bergy_object *object;
    BERGY_TRY(bergy_rest_resolve(&object, call, name, kind, err));
    bergy_json_set_string(call->result, "id", object->id);
    call->message = bergy_text_format(call->arena, "%s %s %s", verb, bergy_object_kind_name(kind),
                                      bergy_name_text(call->arena, name));
    return BERGY_OK;
}

bergy_status bergy_rest_subject(const bergy_object **out, bergy_rest_call *call, bergy_error *err)
{
    const char *id = bergy_json_get_string(call->result, "id");
    *out = call->object;
    if (id)
        BERGY_TRY(bergy_txn_find_id(out, call->txn, id, err));
    if (!*out)
        return bergy_fail(err, BERGY_CORRUPT, "the commit lacks the object that it changed");
    return BERGY_OK;
}

bergy_status bergy_rest_answer_result(bergy_rest_call *call, bergy_error *err)
{
    (void)err;
    bergy_response_json(call->response, 200, call->result);
    return BERGY_OK;
}

bergy_status bergy_rest_split_namespace(bergy_name *out, bergy_arena *arena, const char *text,
                                        bergy_error *err)
{
    bergy_strings parts = {0};
    for (char *rest = bergy_text_copy(arena, text); rest;)
        BERGY_PUSH(arena, &parts, strsep(&rest, "\x1f"));
    *out = (bergy_name){parts.items, parts.count};
    return bergy_name_check(*out, err);
}

bergy_status bergy_rest_read_strings(bergy_strings *out, bergy_arena *arena,
                                     const bergy_json *object, const char *key,
                                     bergy_presence presence, bergy_error *err)
{
    const bergy_json *array = NULL;
    *out = (bergy_strings){0};
    BERGY_TRY(bergy_json_read(&array, object, key, BERGY_JSON_ARRAY, presence, err));
    for (size_t i = 0; i < bergy_json_size(array); i++) {
        const char *item = bergy_json_as_string(bergy_json_at(array, i));
        if (!item)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" must hold only strings", key);
        BERGY_PUSH(arena, out, item);
    }
    return BERGY_OK;
}

bergy_status bergy_rest_read_identifier(bergy_name *out, bergy_arena *arena,
                                        const bergy_json *object, const char *key, bergy_error *err)
{
    const bergy_json *identifier;
    const char *last;
    bergy_strings parts;
    BERGY_TRY(bergy_json_read(&identifier, object, key, BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    BERGY_TRY(bergy_rest_read_strings(&parts, arena, identifier, "namespace", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_string(&last, identifier, "name", BERGY_REQUIRED, err));
    BERGY_PUSH(arena, &parts, last);
    *out = (bergy_name){parts.items, parts.count};
    return bergy_name_check(*out, err);
}

bergy_json *bergy_rest_name_to_json(bergy_arena *arena, bergy_name name)
{
    bergy_json *parts = bergy_json_array(arena);
    for (size_t i = 0; i < name.count; i++)
        bergy_json_push_string(parts, name.parts[i]);
    return parts;
}

/* FNV-1a, of 128 bits. */
const char *bergy_rest_digest(bergy_arena *arena, bergy_bytes text)
{
    const bergy_uint128 prime = (bergy_uint128)1 << 88 | 0x13b;
    bergy_uint128 hash = (bergy_uint128)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ text.data[i]) * prime;
    return bergy_text_format(arena, "%016llx%016llx", (unsigned long long)(hash >> 64),
                             (unsigned long long)hash);
}
