#include "format/column_properties.h"

#include <string.h>

#include "base/text.h"
#include "format/name_mapping.h"

static const char *const PREFIXES[] = {
    "write.metadata.metrics.column.",         "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.bloom-filter-fpp.column.", "write.parquet.bloom-filter-ndv.column.",
    "write.parquet.stats-enabled.column.",
};

const char *bergy_column_property_target(const char *key)
{
    for (size_t i = 0; i < BERGY_COUNT(PREFIXES); i++) {
        if (bergy_text_starts_with(key, PREFIXES[i]))
            return key + strlen(PREFIXES[i]);
    }
    return NULL;
}

static bergy_json *find_entry(const bergy_json *entries, int32_t id)
{
    for (size_t i = 0; i < bergy_json_size(entries); i++) {
        const bergy_json *found = bergy_json_get(bergy_json_at(entries, i), "field-id");
        if (bergy_json_kind_of(found) == BERGY_JSON_INTEGER && bergy_json_as_int(found) == id)
            return bergy_json_at(entries, i);
    }
    return NULL;
}

static bool is_mapped(const bergy_json *entries, const char *name)
{
    for (size_t i = 0; i < bergy_json_size(entries); i++) {
        const bergy_json *names = bergy_json_get(bergy_json_at(entries, i), "names");
        for (size_t j = 0; j < bergy_json_size(names); j++) {
            if (bergy_text_equal(bergy_json_as_string(bergy_json_at(names, j)), name))
                return true;
        }
    }
    return false;
}

static bergy_json *array_member(bergy_json *entry, const char *key)
{
    bergy_json *array = bergy_json_get(entry, key);
    return bergy_json_kind_of(array) == BERGY_JSON_ARRAY ? array : bergy_json_set_array(entry, key);
}

/*
 * Map the names that are new since `before`. A name that is mapped already stays with its field:
 * the files that use it hold that field's values, not those of a later column of the same name.
 */
static void map_new_names(bergy_json *entries, const bergy_type *type, const bergy_schema *before)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        const bergy_field *was = bergy_schema_field(before, field->id);
        bergy_json *entry = find_entry(entries, field->id);

        if ((!was || strcmp(was->name, field->name) != 0) && !is_mapped(entries, field->name)) {
            if (!entry) {
                entry = bergy_json_push_object(entries);
                bergy_json_set_int(entry, "field-id", field->id);
            }
            bergy_json_push_string(array_member(entry, "names"), field->name);
        }
        if (entry && bergy_type_is_nested(field->type))
            map_new_names(array_member(entry, "fields"), field->type, before);
    }
}

static bergy_status follow_mapping(bergy_json *updates, bergy_arena *arena,
                                   const bergy_metadata *base, const bergy_schema *schema,
                                   bergy_error *err)
{
    const bergy_name_mapping *before;
    BERGY_TRY(bergy_name_mapping_of(&before, arena, base->properties, err));
    if (!before)
        return BERGY_OK;

    bergy_json *after = bergy_json_deep_copy(arena, before);
    map_new_names(after, schema->root, base->schema);
    if (!bergy_json_equal(before, after))
        bergy_json_set_string(updates, BERGY_NAME_MAPPING_PROPERTY, bergy_json_text(arena, after));
    return BERGY_OK;
}

const bergy_field *bergy_column_property_field(const bergy_type *type, const char *name)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (!bergy_text_starts_with(name, field->name))
            continue;
        const char *rest = name + strlen(field->name);
        if (*rest != '\0')
            field = *rest == '.' ? bergy_column_property_field(field->type, rest + 1) : NULL;
        if (field)
            return field;
    }
    return NULL;
}

bergy_status bergy_column_properties_follow(bergy_change *change, bergy_arena *arena,
                                            const bergy_metadata *base, const bergy_schema *schema,
                                            bergy_error *err)
{
    bergy_json *updates = bergy_json_object(arena);
    bergy_json *removals = bergy_json_array(arena);

    BERGY_TRY(follow_mapping(updates, arena, base, schema, err));
    for (bergy_json_member property = {0}; bergy_json_next(&property, base->properties);) {
        const char *old_name = bergy_column_property_target(property.key);
        const bergy_field *field =
            old_name ? bergy_column_property_field(base->schema->root, old_name) : NULL;
        if (!field)
            continue;
        const char *name = bergy_schema_field_name(arena, schema, field->id);
        if (bergy_text_equal(name, old_name))
            continue;
        bergy_json_push_string(removals, property.key);
        int prefix_size = (int)(old_name - property.key);
        if (name)
            bergy_json_set(updates,
                           bergy_text_format(arena, "%.*s%s", prefix_size, property.key, name),
                           property.value);
    }
    if (bergy_json_size(removals) > 0)
        bergy_json_set(bergy_change_update(change, "remove-properties"), "removals", removals);
    if (bergy_json_size(updates) > 0)
        bergy_json_set(bergy_change_update(change, "set-properties"), "updates", updates);
    return BERGY_OK;
}
