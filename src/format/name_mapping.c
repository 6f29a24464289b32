#include "format/name_mapping.h"

#include "base/text.h"
#include "format/column_properties.h"

static bool is_optional(const bergy_json *value, bergy_json_kind kind)
{
    return bergy_json_kind_of(value) == kind || bergy_json_kind_of(value) == BERGY_JSON_NULL;
}

static bool is_sound(const bergy_json *mapping)
{
    for (size_t i = 0; i < bergy_json_size(mapping); i++) {
        const bergy_json *entry = bergy_json_at(mapping, i);
        const bergy_json *fields = bergy_json_get(entry, "fields");
        if (bergy_json_kind_of(entry) != BERGY_JSON_OBJECT ||
            !is_optional(bergy_json_get(entry, "field-id"), BERGY_JSON_INTEGER) ||
            !is_optional(bergy_json_get(entry, "names"), BERGY_JSON_ARRAY) ||
            !is_optional(fields, BERGY_JSON_ARRAY) || !is_sound(fields))
            return false;
    }
    return true;
}

bergy_status bergy_name_mapping_of(const bergy_name_mapping **out, bergy_arena *arena,
                                   const bergy_json *properties, bergy_error *err)
{
    const char *text = bergy_json_get_string(properties, BERGY_NAME_MAPPING_PROPERTY);
    return bergy_name_mapping_parse(out, arena, text, err);
}

bergy_status bergy_name_mapping_parse(const bergy_name_mapping **out, bergy_arena *arena,
                                      const char *text, bergy_error *err)
{
    *out = NULL;
    if (!text)
        return BERGY_OK;
    bergy_json *mapping;
    if (bergy_json_parse(&mapping, arena, bergy_bytes_of(text), err) != BERGY_OK)
        return bergy_wrap(err, "property \"%s\"", BERGY_NAME_MAPPING_PROPERTY);
    if (bergy_json_kind_of(mapping) != BERGY_JSON_ARRAY || !is_sound(mapping))
        return bergy_fail(err, BERGY_INVALID, "property \"%s\" must be an array of field mappings",
                          BERGY_NAME_MAPPING_PROPERTY);
    *out = mapping;
    return BERGY_OK;
}

bergy_name_mapping *bergy_name_mapping_make(bergy_arena *arena, const bergy_type *type)
{
    bergy_json *mapping = bergy_json_array(arena);
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        bergy_json *entry = bergy_json_push_object(mapping);
        bergy_json_set_int(entry, "field-id", field->id);
        bergy_json_push_string(bergy_json_set_array(entry, "names"), field->name);
        if (bergy_type_is_nested(field->type))
            bergy_json_set(entry, "fields", bergy_name_mapping_make(arena, field->type));
    }
    return mapping;
}

static bool has_name(const bergy_json *entry, const char *name)
{
    const bergy_json *names = bergy_json_get(entry, "names");
    for (size_t i = 0; i < bergy_json_size(names); i++) {
        if (bergy_text_equal(bergy_json_as_string(bergy_json_at(names, i)), name))
            return true;
    }
    return false;
}

bergy_mapped_field bergy_name_mapping_find(const bergy_name_mapping *mapping, const char *name)
{
    for (size_t i = 0; i < bergy_json_size(mapping); i++) {
        const bergy_json *entry = bergy_json_at(mapping, i);
        if (!has_name(entry, name))
            continue;
        const bergy_json *id = bergy_json_get(entry, "field-id");
        bool has_id = bergy_json_kind_of(id) == BERGY_JSON_INTEGER;
        return (bergy_mapped_field){has_id ? bergy_json_as_int(id) : BERGY_ABSENT,
                                    bergy_json_get(entry, "fields")};
    }
    return (bergy_mapped_field){.id = BERGY_ABSENT};
}
