#include "engine/probe/bound.h"

#include <stdlib.h>

#include "base/text.h"
#include "engine/types.h"

bool bergy_bound_is(const bergy_json *node, const char *type)
{
    return bergy_text_equal(bergy_json_get_string(node, "type"), type);
}

bool bergy_bound_calls(const bergy_json *node, const char *function)
{
    const bergy_json *path = bergy_json_get(bergy_json_get(node, "qname"), "path");
    return bergy_text_equal(bergy_json_as_string(bergy_json_at(path, 0)), "system") &&
           bergy_text_equal(bergy_json_as_string(bergy_json_at(path, 2)), function);
}

const bergy_json *bergy_bound_child(const bergy_json *node, size_t index)
{
    return bergy_json_at(bergy_json_get(node, "children"), index);
}

/* Under a collation, text does not compare by its bytes. */
static bool is_collated(const bergy_json *type)
{
    const char *collation = bergy_json_get_string(bergy_json_get(type, "type_info"), "collation");
    return collation && *collation;
}

const bergy_field *bergy_bound_column(const bergy_bound_scope *scope, const bergy_json *node)
{
    size_t position = (size_t)bergy_json_as_int(bergy_json_get(node, "index"));
    const bergy_layout *layout = &scope->layout;
    if (!bergy_bound_is(node, "BOUND_REF") || position < layout->first ||
        position - layout->first >= layout->count)
        return NULL;
    return layout->columns[position - layout->first];
}

const bergy_field *bergy_bound_field(const bergy_bound_scope *scope, const bergy_json *node)
{
    if (is_collated(bergy_json_get(node, "return_type")))
        return NULL;
    if (bergy_bound_is(node, "BOUND_REF"))
        return bergy_bound_column(scope, node);
    if (!bergy_bound_calls(node, "struct_extract"))
        return NULL;
    const bergy_field *parent = bergy_bound_field(scope, bergy_bound_child(node, 0));
    const char *name =
        bergy_json_get_string(bergy_json_get(bergy_bound_child(node, 1), "value"), "value");
    if (!parent || parent->type->kind != BERGY_TYPE_STRUCT)
        return NULL;
    for (size_t i = 0; i < parent->type->field_count; i++)
        if (bergy_text_equal_folded(bergy_type_sql_field_name(scope->arena, parent->type, i), name))
            return &parent->type->fields[i];
    return NULL;
}

static const bergy_type *read_type(bergy_arena *arena, const bergy_json *type)
{
    static const struct {
        const char *id;
        bergy_type_kind kind;
    } kinds[] = {
        {"BOOLEAN", BERGY_TYPE_BOOLEAN},
        {"TINYINT", BERGY_TYPE_INT},
        {"SMALLINT", BERGY_TYPE_INT},
        {"INTEGER", BERGY_TYPE_INT},
        {"BIGINT", BERGY_TYPE_LONG},
        {"FLOAT", BERGY_TYPE_FLOAT},
        {"DOUBLE", BERGY_TYPE_DOUBLE},
        {"DATE", BERGY_TYPE_DATE},
        {"TIME", BERGY_TYPE_TIME},
        {"TIMESTAMP", BERGY_TYPE_TIMESTAMP},
        {"TIMESTAMP WITH TIME ZONE", BERGY_TYPE_TIMESTAMPTZ},
        {"TIMESTAMP_NS", BERGY_TYPE_TIMESTAMP_NS},
        {"TIMESTAMPTZ_NS", BERGY_TYPE_TIMESTAMPTZ_NS},
        {"VARCHAR", BERGY_TYPE_STRING},
        {"UUID", BERGY_TYPE_UUID},
        {"BLOB", BERGY_TYPE_BINARY},
    };
    const char *id = bergy_json_get_string(type, "id");
    const bergy_json *info = bergy_json_get(type, "type_info");
    if (bergy_text_equal(id, "HUGEINT"))
        return bergy_type_decimal(arena, BERGY_DECIMAL_PRECISION_MAX, 0);
    if (bergy_text_equal(id, "DECIMAL"))
        return bergy_type_decimal(arena, (int)bergy_json_as_int(bergy_json_get(info, "width")),
                                  (int)bergy_json_as_int(bergy_json_get(info, "scale")));
    for (size_t i = 0; i < BERGY_COUNT(kinds) && !is_collated(type); i++)
        if (bergy_text_equal(id, kinds[i].id))
            return bergy_type_of(kinds[i].kind);
    return NULL;
}

static const char *digits_of(const bergy_json *number)
{
    return bergy_json_get_string(number, "bergy_number");
}

/* One of 128 bits comes in two halves. */
static bool read_integer(bergy_int128 *out, const bergy_json *json)
{
    *out = bergy_json_as_int(json);
    if (bergy_json_kind_of(json) == BERGY_JSON_INTEGER)
        return true;
    const bergy_json *upper = bergy_json_get(json, "upper");
    const bergy_json *lower = bergy_json_get(json, "lower");
    uint64_t low = digits_of(lower) ? strtoull(digits_of(lower), NULL, 10)
                                    : (uint64_t)bergy_json_as_int(lower);
    *out = (bergy_int128)((bergy_uint128)bergy_json_as_int(upper) << 64 | low);
    return lower && bergy_json_kind_of(upper) == BERGY_JSON_INTEGER;
}

static bool read_real(double *out, const bergy_type *type, const bergy_json *json)
{
    *out = (double)bergy_json_as_int(json);
    if (bergy_json_kind_of(json) != BERGY_JSON_INTEGER &&
        !(digits_of(json) && bergy_number_parse_double(out, digits_of(json))))
        return false;
    if (type->kind == BERGY_TYPE_FLOAT)
        *out = (float)*out;
    return true;
}

/* DuckDB flips the top bit, so that UUIDs sort as signed integers. */
static bool read_uuid(bergy_bytes *out, bergy_arena *arena, const bergy_json *json)
{
    bergy_int128 number;
    if (!read_integer(&number, json))
        return false;
    uint8_t bytes[16];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((bergy_uint128)number >> (120 - 8 * i));
    bytes[0] ^= 0x80;
    *out = (bergy_bytes){bergy_arena_copy(arena, bytes, sizeof bytes), sizeof bytes};
    return true;
}

/* Printable bytes stand for themselves, and the others, with the backslash, are "\xFF". */
static bool read_blob(bergy_bytes *out, bergy_arena *arena, const char *text)
{
    bergy_buffer bytes = {.arena = arena};
    for (; text && *text; text += *text == '\\' ? 4 : 1) {
        if (*text != '\\') {
            bergy_buffer_append(&bytes, text, 1);
            continue;
        }
        if (text[1] != 'x' || !text[2] || !text[3])
            return false;
        uint8_t byte = (uint8_t)strtoul((char[]){text[2], text[3], 0}, NULL, 16);
        bergy_buffer_append(&bytes, &byte, 1);
    }
    *out = bergy_buffer_bytes(&bytes);
    return text != NULL;
}

static bool read_value(bergy_value *out, bergy_arena *arena, const bergy_type *type,
                       const bergy_json *json)
{
    switch (type->kind) {
    case BERGY_TYPE_BOOLEAN:
        out->integer = bergy_json_as_bool(json);
        return bergy_json_kind_of(json) == BERGY_JSON_BOOLEAN;
    case BERGY_TYPE_FLOAT:
    case BERGY_TYPE_DOUBLE:
        return read_real(&out->real, type, json);
    case BERGY_TYPE_DECIMAL:
        return read_integer(&out->unscaled, json);
    case BERGY_TYPE_STRING:
        out->bytes = bergy_json_as_bytes(json);
        return bergy_json_kind_of(json) == BERGY_JSON_STRING;
    case BERGY_TYPE_UUID:
        return read_uuid(&out->bytes, arena, json);
    case BERGY_TYPE_BINARY:
        return read_blob(&out->bytes, arena, bergy_json_as_string(json));
    default:
        out->integer = bergy_json_as_int(json);
        return bergy_json_kind_of(json) == BERGY_JSON_INTEGER;
    }
}

bool bergy_bound_constant(bergy_literal *out, bergy_arena *arena, const bergy_json *node)
{
    const bergy_json *constant = bergy_json_get(node, "value");
    *out = (bergy_literal){.type = read_type(arena, bergy_json_get(constant, "type"))};
    if (!bergy_bound_is(node, "VALUE_CONSTANT") || !out->type)
        return false;
    out->value.is_null = bergy_json_as_bool(bergy_json_get(constant, "is_null"));
    return out->value.is_null ||
           read_value(&out->value, arena, out->type, bergy_json_get(constant, "value"));
}

const bergy_expression *bergy_bound_predicate(const bergy_bound_scope *scope, bergy_operation op,
                                              const bergy_field *field,
                                              const bergy_literal *literals, size_t count)
{
    if (!field)
        return bergy_expression_opaque();
    const bergy_expression *predicate = bergy_expression_predicate(
        scope->arena, BERGY_LOGIC_SQL, op, (bergy_term){.field_id = field->id}, literals, count);
    const bergy_expression *bound;
    bergy_error ignored;
    if (bergy_expression_bind(&bound, scope->arena, predicate, scope->schema, &ignored) != BERGY_OK)
        return bergy_expression_opaque();
    return bound;
}

const bergy_expression *bergy_bound_implying(const bergy_bound_scope *scope,
                                             const bergy_expression *necessary)
{
    return bergy_expression_and(scope->arena, necessary, bergy_expression_opaque());
}
