#include "engine/cell.h"

#include "base/text.h"

bergy_cell bergy_cell_null(void)
{
    return (bergy_cell){.value.is_null = true};
}

bergy_cell bergy_cell_of(bergy_value value)
{
    return (bergy_cell){.value = value};
}

bergy_cell bergy_cell_integer(int64_t integer)
{
    return (bergy_cell){.value.integer = integer};
}

bergy_cell bergy_cell_optional(int64_t integer)
{
    return integer < 0 ? bergy_cell_null() : bergy_cell_integer(integer);
}

bergy_cell bergy_cell_text(const char *text)
{
    return text ? bergy_cell_bytes(bergy_bytes_of(text)) : bergy_cell_null();
}

bergy_cell bergy_cell_bytes(bergy_bytes bytes)
{
    return bytes.data ? (bergy_cell){.value.bytes = bytes} : bergy_cell_null();
}

bergy_cell bergy_cell_nested(bergy_arena *arena, const bergy_cell *items, size_t count)
{
    if (count == 0)
        return (bergy_cell){0};
    return (bergy_cell){.items = bergy_arena_copy(arena, items, count * sizeof *items),
                        .count = count};
}

/* Find the JSON of a nested value's item. A struct's field that it lacks has its own default. */
static const bergy_json *item_json(bergy_arena *arena, const bergy_type *type,
                                   const bergy_json *json, size_t index)
{
    if (type->kind == BERGY_TYPE_LIST)
        return bergy_json_at(json, index);
    if (type->kind == BERGY_TYPE_MAP)
        return bergy_json_at(bergy_json_get(json, index % 2 ? "values" : "keys"), index / 2);
    const bergy_field *field = &type->fields[index];
    const bergy_json *member = bergy_json_get(json, bergy_text_format(arena, "%d", field->id));
    return member ? member : field->initial_default;
}

static bool count_items(size_t *out, const bergy_type *type, const bergy_json *json)
{
    if (type->kind == BERGY_TYPE_STRUCT) {
        *out = type->field_count;
        return bergy_json_kind_of(json) == BERGY_JSON_OBJECT;
    }
    if (type->kind == BERGY_TYPE_LIST) {
        *out = bergy_json_size(json);
        return bergy_json_kind_of(json) == BERGY_JSON_ARRAY;
    }
    const bergy_json *keys = bergy_json_get(json, "keys");
    const bergy_json *values = bergy_json_get(json, "values");
    *out = 2 * bergy_json_size(keys);
    return bergy_json_kind_of(keys) == BERGY_JSON_ARRAY &&
           bergy_json_kind_of(values) == BERGY_JSON_ARRAY &&
           bergy_json_size(keys) == bergy_json_size(values);
}

bergy_status bergy_cell_from_json(bergy_cell *out, bergy_arena *arena, const bergy_type *type,
                                  const bergy_json *json, bergy_error *err)
{
    *out = (bergy_cell){.value.is_null = bergy_json_kind_of(json) == BERGY_JSON_NULL};
    if (out->value.is_null)
        return BERGY_OK;
    if (!bergy_type_is_nested(type))
        return bergy_value_from_json(&out->value, arena, type, json, err);
    if (!count_items(&out->count, type, json))
        return bergy_fail(err, BERGY_INVALID, "%s is not a value of type %s",
                          bergy_json_text(arena, json), bergy_type_name(arena, type));
    bergy_cell *items = BERGY_NEW_ARRAY(arena, bergy_cell, out->count);
    out->items = items;
    for (size_t i = 0; i < out->count; i++)
        BERGY_TRY(bergy_cell_from_json(&items[i], arena, bergy_cell_item_type(type, i),
                                       item_json(arena, type, json, i), err));
    return BERGY_OK;
}

const bergy_type *bergy_cell_item_type(const bergy_type *type, size_t index)
{
    return type->fields[index % type->field_count].type;
}
