#include "format/partition.h"

#include "base/json_field.h"
#include "base/text.h"

static bergy_status field_from_json(bergy_partition_field *out, const bergy_json *json,
                                    size_t index, bergy_error *err)
{
    /* Early v1 writers recorded no id, and numbered the fields in order. */
    out->field_id = BERGY_PARTITION_FIELD_ID_START + (int32_t)index;
    out->source = json;
    BERGY_TRY(bergy_json_read_string(&out->name, json, "name", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_json_read_int32(&out->field_id, json, "field-id", BERGY_OPTIONAL, err));
    return bergy_transform_from_field(&out->transform, &out->source_id, json, err);
}

bergy_status bergy_spec_from_json(const bergy_spec **out, bergy_arena *arena,
                                  const bergy_json *json, bergy_error *err)
{
    bergy_spec *spec = BERGY_NEW(arena, bergy_spec);
    const bergy_json *list = json;

    if (bergy_json_kind_of(json) != BERGY_JSON_ARRAY) {
        spec->source = json;
        BERGY_TRY(bergy_json_read_int32(&spec->id, json, "spec-id", BERGY_OPTIONAL, err));
        BERGY_TRY(bergy_json_read(&list, json, "fields", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));
    }
    spec->field_count = bergy_json_size(list);
    bergy_partition_field *fields =
        BERGY_NEW_ARRAY(arena, bergy_partition_field, spec->field_count);
    for (size_t i = 0; i < spec->field_count; i++) {
        if (field_from_json(&fields[i], bergy_json_at(list, i), i, err) != BERGY_OK)
            return bergy_wrap(err, "partition field %zu", i + 1);
    }
    spec->fields = fields;
    *out = spec;
    return BERGY_OK;
}

bergy_json *bergy_spec_to_json(bergy_arena *arena, const bergy_spec *spec)
{
    bergy_json *json = bergy_json_extend(arena, spec->source);
    bergy_json_set_int(json, "spec-id", spec->id);

    bergy_json *list = bergy_json_set_array(json, "fields");
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        bergy_json *item = bergy_json_extend(arena, field->source);
        bergy_json_set_string(item, "name", field->name);
        bergy_transform_to_field(item, arena, field->transform, field->source_id);
        bergy_json_set_int(item, "field-id", field->field_id);
        bergy_json_push(list, item);
    }
    return json;
}

static bergy_status check_pair(const bergy_partition_field *field,
                               const bergy_partition_field *earlier, bergy_error *err)
{
    if (bergy_text_equal(field->name, earlier->name))
        return bergy_fail(err, BERGY_INVALID, "its name is used twice");
    if (field->field_id == earlier->field_id)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" has the same id, %d", earlier->name,
                          field->field_id);
    return BERGY_OK;
}

static bergy_status validate_field(const bergy_spec *spec, size_t index, const bergy_schema *schema,
                                   bergy_error *err)
{
    const bergy_partition_field *field = &spec->fields[index];
    if (field->name[0] == '\0')
        return bergy_fail(err, BERGY_INVALID, "its name is empty");
    for (size_t i = 0; i < index; i++)
        BERGY_TRY(check_pair(field, &spec->fields[i], err));
    return bergy_transform_validate(field->transform, schema, field->source_id, err);
}

bergy_status bergy_spec_validate(const bergy_spec *spec, const bergy_schema *schema,
                                 bergy_error *err)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        if (validate_field(spec, i, schema, err) != BERGY_OK)
            return bergy_wrap(err, "partition field \"%s\"", spec->fields[i].name);
    }
    return BERGY_OK;
}

bool bergy_spec_same(const bergy_spec *a, const bergy_spec *b)
{
    if (a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++) {
        const bergy_partition_field *left = &a->fields[i];
        const bergy_partition_field *right = &b->fields[i];
        if (left->source_id != right->source_id || left->field_id != right->field_id ||
            !bergy_text_equal(left->name, right->name) ||
            !bergy_transform_equal(left->transform, right->transform))
            return false;
    }
    return true;
}

bool bergy_spec_is_unpartitioned(const bergy_spec *spec)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        if (spec->fields[i].transform.kind != BERGY_TRANSFORM_VOID)
            return false;
    }
    return true;
}
