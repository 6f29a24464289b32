#include "format/apply/builder.h"

#include "base/system.h"

const bergy_part_keys BERGY_PART_KEYS[BERGY_PART_COUNT] = {
    [BERGY_PART_SCHEMA] = {"schema", "schemas", "schema-id", "current-schema-id"},
    [BERGY_PART_SPEC] = {"partition spec", "partition-specs", "spec-id", "default-spec-id"},
    [BERGY_PART_SORT_ORDER] = {"sort order", "sort-orders", "order-id", "default-sort-order-id"},
    [BERGY_PART_VIEW_VERSION] = {"version", "versions", "version-id", "current-version-id"},
};

int64_t bergy_builder_int(const bergy_builder *builder, const char *key)
{
    return bergy_json_as_int(bergy_json_get(builder->document, key));
}

void bergy_builder_raise(bergy_builder *builder, const char *key, int64_t value)
{
    if (value > bergy_builder_int(builder, key))
        bergy_json_set_int(builder->document, key, value);
}

bergy_json *bergy_builder_edit(bergy_builder *builder, const char *key, bergy_json_kind kind)
{
    bergy_json *value = bergy_json_get(builder->document, key);
    if (bergy_json_kind_of(value) != kind)
        return kind == BERGY_JSON_ARRAY ? bergy_json_set_array(builder->document, key)
                                        : bergy_json_set_object(builder->document, key);
    if (value == bergy_json_get(builder->base, key)) {
        value = bergy_json_copy(builder->scratch, value);
        bergy_json_set(builder->document, key, value);
    }
    return value;
}

bool bergy_builder_changed(const bergy_builder *builder, const char *key)
{
    return !bergy_json_equal(bergy_json_get(builder->document, key),
                             bergy_json_get(builder->base, key));
}

const bergy_json *bergy_builder_list(const bergy_builder *builder, bergy_part part)
{
    return bergy_json_get(builder->document, BERGY_PART_KEYS[part].list);
}

int32_t bergy_builder_id_of(const bergy_json *item, bergy_part part)
{
    return (int32_t)bergy_json_as_int(bergy_json_get(item, BERGY_PART_KEYS[part].id));
}

const bergy_json *bergy_builder_current(const bergy_builder *builder, bergy_part part)
{
    const bergy_part_keys *keys = &BERGY_PART_KEYS[part];
    if (!bergy_json_get(builder->document, keys->current))
        return NULL;
    return bergy_document_find(bergy_builder_list(builder, part), keys->id,
                               bergy_builder_int(builder, keys->current));
}

bergy_status bergy_builder_take(bergy_json **out, bergy_builder *builder, bergy_part part,
                                const bergy_json *update, const char *key, int32_t first,
                                bergy_error *err)
{
    const bergy_json *given;
    BERGY_TRY(bergy_json_read(&given, update, key, BERGY_JSON_OBJECT, BERGY_REQUIRED, err));

    const bergy_json *list = bergy_builder_list(builder, part);
    int64_t id = first;
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        int64_t used = bergy_builder_id_of(bergy_json_at(list, i), part);
        id = used >= id ? used + 1 : id;
    }
    *out = bergy_json_deep_copy(builder->scratch, given);
    bergy_json_set_int(*out, BERGY_PART_KEYS[part].id, id);
    return BERGY_OK;
}

void bergy_builder_add(bergy_builder *builder, bergy_part part, const bergy_json *item)
{
    bergy_json_push(bergy_builder_edit(builder, BERGY_PART_KEYS[part].list, BERGY_JSON_ARRAY),
                    item);
    builder->last_added[part] = item;
}

bergy_status bergy_builder_resolve(const bergy_json **out, const bergy_builder *builder,
                                   bergy_part part, const bergy_json *object, const char *key,
                                   bergy_error *err)
{
    const bergy_part_keys *keys = &BERGY_PART_KEYS[part];
    int32_t id;
    BERGY_TRY(bergy_json_read_int32(&id, object, key, BERGY_REQUIRED, err));
    if (id == BERGY_LAST_ADDED) {
        if (!builder->last_added[part])
            return bergy_fail(err, BERGY_INVALID, "no %s has been added", keys->noun);
        id = bergy_builder_id_of(builder->last_added[part], part);
    }
    *out = bergy_document_find(bergy_builder_list(builder, part), keys->id, id);
    if (!*out)
        return bergy_fail(err, BERGY_INVALID, "the %s has no %s %d", builder->noun, keys->noun, id);
    return BERGY_OK;
}

bergy_status bergy_builder_select(bergy_builder *builder, bergy_part part, const bergy_json *update,
                                  const char *key, bergy_error *err)
{
    const bergy_json *item;
    BERGY_TRY(bergy_builder_resolve(&item, builder, part, update, key, err));
    bergy_json_set_int(builder->document, BERGY_PART_KEYS[part].current,
                       bergy_builder_id_of(item, part));
    return BERGY_OK;
}

bergy_status bergy_builder_add_schema(const bergy_schema **out, bergy_builder *builder,
                                      const bergy_json *update, int format_version,
                                      bergy_error *err)
{
    bergy_json *json;
    BERGY_TRY(bergy_builder_take(&json, builder, BERGY_PART_SCHEMA, update, "schema", 0, err));
    BERGY_TRY(bergy_schema_from_json(out, builder->scratch, json, err));
    BERGY_TRY(bergy_schema_validate(*out, format_version, err));

    const bergy_json *list = bergy_builder_list(builder, BERGY_PART_SCHEMA);
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        const bergy_schema *other;
        BERGY_TRY(bergy_schema_from_json(&other, builder->scratch, bergy_json_at(list, i), err));
        if (bergy_schema_same(*out, other)) {
            builder->last_added[BERGY_PART_SCHEMA] = bergy_json_at(list, i);
            return BERGY_OK;
        }
    }
    bergy_builder_add(builder, BERGY_PART_SCHEMA, bergy_schema_to_json(builder->scratch, *out));
    return BERGY_OK;
}

bergy_status bergy_builder_read_ids(bergy_map *out, bergy_builder *builder,
                                    const bergy_json *update, const char *key, bergy_error *err)
{
    const bergy_json *list;
    BERGY_TRY(bergy_json_read(&list, update, key, BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    *out = (bergy_map){.arena = builder->scratch};
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        if (bergy_json_kind_of(bergy_json_at(list, i)) != BERGY_JSON_INTEGER)
            return bergy_fail(err, BERGY_INVALID, "\"%s\" must hold integers", key);
        int64_t id = bergy_json_as_int(bergy_json_at(list, i));
        bergy_map_put(out, BERGY_KEY(id), NULL);
    }
    return BERGY_OK;
}

void bergy_builder_remove(bergy_builder *builder, const char *key, const char *id_key,
                          const bergy_map *ids)
{
    if (bergy_json_size(bergy_json_get(builder->document, key)) == 0)
        return;
    bergy_json *list = bergy_builder_edit(builder, key, BERGY_JSON_ARRAY);
    for (size_t i = bergy_json_size(list); i-- > 0;) {
        int64_t id = bergy_json_as_int(bergy_json_get(bergy_json_at(list, i), id_key));
        if (bergy_map_has(ids, BERGY_KEY(id)))
            bergy_json_remove_at(list, i);
    }
}

static const char *uuid_key(const bergy_builder *builder)
{
    return bergy_text_format(builder->scratch, "%s-uuid", builder->noun);
}

void bergy_builder_ensure_uuid(bergy_builder *builder)
{
    const char *key = uuid_key(builder);
    if (!bergy_json_get_string(builder->document, key))
        bergy_json_set_string(builder->document, key, bergy_random_uuid(builder->scratch));
}

static bergy_status assign_uuid(bergy_builder *builder, const bergy_json *update, bergy_error *err)
{
    const char *uuid;
    bergy_value parsed;
    BERGY_TRY(bergy_json_read_string(&uuid, update, "uuid", BERGY_REQUIRED, err));
    BERGY_TRY(
        bergy_value_parse(&parsed, builder->scratch, bergy_type_of(BERGY_TYPE_UUID), uuid, err));
    const char *key = uuid_key(builder);
    const char *assigned = bergy_json_get_string(builder->document, key);
    if (!assigned)
        bergy_json_set_string(builder->document, key, uuid);
    else if (!bergy_text_equal_folded(assigned, uuid))
        return bergy_fail(err, BERGY_INVALID, "the %s already has uuid %s", builder->noun,
                          assigned);
    return BERGY_OK;
}

static bergy_status set_location(bergy_builder *builder, const bergy_json *update, bergy_error *err)
{
    const char *location;
    BERGY_TRY(bergy_document_read_location(&location, builder->scratch, update, err));
    if (!location[0])
        return bergy_fail(err, BERGY_INVALID, "the location is empty");
    bergy_json_set_string(builder->document, "location", location);
    return BERGY_OK;
}

static bergy_status set_properties(bergy_builder *builder, const bergy_json *update,
                                   bergy_error *err)
{
    const bergy_json *updates;
    BERGY_TRY(bergy_json_read_string_map(&updates, update, "updates", BERGY_REQUIRED, err));
    bergy_json *properties = bergy_builder_edit(builder, "properties", BERGY_JSON_OBJECT);
    for (bergy_json_member member = {0}; bergy_json_next(&member, updates);)
        bergy_json_set(properties, member.key, member.value);
    return BERGY_OK;
}

static bergy_status remove_properties(bergy_builder *builder, const bergy_json *update,
                                      bergy_error *err)
{
    const bergy_json *keys;
    BERGY_TRY(bergy_json_read(&keys, update, "removals", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    bergy_json *properties = bergy_builder_edit(builder, "properties", BERGY_JSON_OBJECT);
    for (size_t i = 0; i < bergy_json_size(keys); i++) {
        const char *key = bergy_json_as_string(bergy_json_at(keys, i));
        if (!key)
            return bergy_fail(err, BERGY_INVALID, "\"removals\" must hold strings");
        bergy_json_remove(properties, key);
    }
    return BERGY_OK;
}

static const bergy_action *find_action(const bergy_action *actions, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (bergy_text_equal_folded(actions[i].name, name))
            return &actions[i];
    return NULL;
}

bergy_status bergy_builder_update(bergy_builder *builder, const bergy_change *change,
                                  const bergy_action *actions, size_t count, bergy_error *err)
{
    static const bergy_action shared[] = {
        {"assign-uuid", assign_uuid},
        {"set-location", set_location},
        {"set-properties", set_properties},
        {"remove-properties", remove_properties},
    };
    for (size_t i = 0; i < bergy_json_size(change->updates); i++) {
        const bergy_json *update = bergy_json_at(change->updates, i);
        const char *name;
        BERGY_TRY(bergy_json_read_string(&name, update, "action", BERGY_REQUIRED, err));
        const bergy_action *action = find_action(actions, count, name);
        if (!action)
            action = find_action(shared, BERGY_COUNT(shared), name);
        if (!action)
            return bergy_fail(err, BERGY_INVALID, "a %s has no update \"%s\"", builder->noun, name);
        if (action->apply(builder, update, err) != BERGY_OK)
            return bergy_wrap(err, "%s", action->name);
    }
    return BERGY_OK;
}
