#include "format/avro/record.h"

#include <string.h>

static bergy_avro_kind family_of(bergy_avro_kind kind)
{
    if (kind == BERGY_AVRO_INT)
        return BERGY_AVRO_LONG;
    return kind == BERGY_AVRO_STRING ? BERGY_AVRO_BYTES : kind;
}

static const bergy_avro_slot *find_slot(const bergy_avro_field *field, const bergy_avro_slot *slots,
                                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (field->id == BERGY_AVRO_NO_ID ? strcmp(field->name, slots[i].name) == 0
                                          : field->id == slots[i].id)
            return &slots[i];
    }
    return NULL;
}

/* Look inside a union of null and one other type. */
static void unwrap(bergy_avro_step *step)
{
    const bergy_avro_type *type = step->type;
    if (type->kind != BERGY_AVRO_UNION || type->field_count == 0 || type->field_count > 2)
        return;
    int value = type->field_count == 2 && type->fields[0].type->kind == BERGY_AVRO_NULL;
    int null = type->field_count == 2 ? 1 - value : value;
    if (null != value && type->fields[null].type->kind != BERGY_AVRO_NULL)
        return;
    *step = (bergy_avro_step){step->slot, type->fields[value].type, true, null, value};
}

static bergy_status bind_field(bergy_avro_step *step, const bergy_avro_field *field,
                               const bergy_avro_slot *slot, bergy_error *err)
{
    *step = (bergy_avro_step){slot, field->type};
    if (!slot)
        return BERGY_OK;
    unwrap(step);
    bergy_avro_kind kind = step->type->kind;
    if (slot->kind == BERGY_AVRO_NULL || family_of(kind) == family_of(slot->kind))
        return BERGY_OK;
    if (kind != BERGY_AVRO_NULL || slot->required == 1)
        return bergy_fail(err, BERGY_CORRUPT, "field \"%s\" has type %s, not %s", slot->name,
                          bergy_avro_kind_name(kind), bergy_avro_kind_name(slot->kind));
    *step = (bergy_avro_step){NULL, field->type};
    return BERGY_OK;
}

bergy_status bergy_avro_bind(bergy_avro_steps *out, bergy_arena *arena,
                             const bergy_avro_type *record, const bergy_avro_slot *slots,
                             size_t slot_count, bergy_error *err)
{
    if (record->kind != BERGY_AVRO_RECORD)
        return bergy_fail(err, BERGY_CORRUPT, "the Avro schema has type %s where a record belongs",
                          bergy_avro_kind_name(record->kind));
    bool *is_bound = BERGY_NEW_ARRAY(arena, bool, slot_count);
    *out = (bergy_avro_steps){BERGY_NEW_ARRAY(arena, bergy_avro_step, record->field_count)};
    for (size_t i = 0; i < record->field_count; i++) {
        const bergy_avro_field *field = &record->fields[i];
        const bergy_avro_slot *slot = find_slot(field, slots, slot_count);
        if (slot && is_bound[slot - slots])
            return bergy_fail(err, BERGY_CORRUPT, "field \"%s\" appears twice", slot->name);
        if (slot)
            is_bound[slot - slots] = true;
        if (slot || !field->type->is_empty)
            BERGY_TRY(bind_field(&out->items[out->count++], field, slot, err));
    }
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i].required == 1 && !is_bound[i])
            return bergy_fail(err, BERGY_CORRUPT, "field \"%s\" is missing", slots[i].name);
    }
    return BERGY_OK;
}

static void print_field(bergy_buffer *out, const bergy_avro_slot *slot, const char *type,
                        int version)
{
    bool is_null = !type && slot->kind == BERGY_AVRO_NULL;
    bool is_optional = slot->required == 0 || version < slot->required;
    bergy_buffer_printf(out, "{\"name\":\"%s\",\"type\":", slot->name);
    if (is_optional && !is_null)
        bergy_buffer_print(out, "[\"null\",");
    if (type)
        bergy_buffer_print(out, type);
    else
        bergy_buffer_printf(out, "\"%s\"", bergy_avro_kind_name(slot->kind));
    if (is_optional)
        bergy_buffer_print(out, is_null ? ",\"default\":null" : "],\"default\":null");
    bergy_buffer_printf(out, ",\"field-id\":%d}", slot->id);
}

const char *bergy_avro_record_schema(bergy_arena *arena, const char *name,
                                     const bergy_avro_slot *slots, size_t slot_count, int version,
                                     bergy_avro_describer *describe, const void *context)
{
    bergy_buffer out = {.arena = arena};
    bergy_buffer_printf(&out, "{\"type\":\"record\",\"name\":\"%s\",\"fields\":[", name);
    const char *separator = "";
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i].since > version)
            continue;
        bergy_buffer_print(&out, separator);
        print_field(&out, &slots[i], describe ? describe(&slots[i], context) : NULL, version);
        separator = ",";
    }
    bergy_buffer_print(&out, "]}");
    return bergy_buffer_text(&out);
}
