#include "format/avro/schema.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"

static const char *const kind_names[] = {
    "null",   "boolean", "int",  "long",   "float", "double", "bytes",
    "string", "fixed",   "enum", "record", "array", "map",    "union",
};

typedef struct schema_parser {
    bergy_arena *arena;
    bergy_map named; /* By full name. A type joins when it is complete, so none holds itself. */
    bergy_error *err;
} schema_parser;

/* Where a type stands in the schema. */
typedef struct scope {
    const char *namespace;
    int depth;
} scope;

static bergy_status parse_type(const bergy_avro_type **out, schema_parser *parser,
                               const bergy_json *json, scope outer);

const char *bergy_avro_kind_name(bergy_avro_kind kind)
{
    return kind_names[kind];
}

static bool find_kind(bergy_avro_kind *out, const char *name, bergy_avro_kind last)
{
    for (*out = BERGY_AVRO_NULL; *out <= last; ++*out) {
        if (strcmp(name, kind_names[*out]) == 0)
            return true;
    }
    return false;
}

static const char *full_name(bergy_arena *arena, const char *namespace, const char *name)
{
    if (strchr(name, '.') || !*namespace)
        return name;
    return bergy_text_format(arena, "%s.%s", namespace, name);
}

static int32_t id_of(const bergy_json *object, const char *key)
{
    const bergy_json *json = bergy_json_get(object, key);
    int64_t id = bergy_json_as_int(json);
    const char *text = bergy_json_as_string(json);
    if (text ? !bergy_text_to_int64(&id, text) : bergy_json_kind_of(json) != BERGY_JSON_INTEGER)
        return BERGY_AVRO_NO_ID;
    return id >= 0 && id <= INT32_MAX ? (int32_t)id : BERGY_AVRO_NO_ID;
}

static bergy_avro_field *add_fields(bergy_avro_type *type, bergy_arena *arena, size_t count)
{
    bergy_avro_field *fields = BERGY_NEW_ARRAY(arena, bergy_avro_field, count);
    type->fields = fields;
    type->field_count = count;
    return fields;
}

static bergy_status parse_record(bergy_avro_type *type, schema_parser *parser, scope inner)
{
    const bergy_json *list = bergy_json_get(type->source, "fields");
    if (bergy_json_kind_of(list) != BERGY_JSON_ARRAY)
        return bergy_fail(parser->err, BERGY_CORRUPT, "a record has no list of fields");
    bergy_avro_field *fields = add_fields(type, parser->arena, bergy_json_size(list));
    type->is_empty = true;
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_json *json = bergy_json_at(list, i);
        fields[i].name = bergy_json_get_string(json, "name");
        fields[i].id = id_of(json, "field-id");
        if (!fields[i].name)
            return bergy_fail(parser->err, BERGY_CORRUPT, "a field has no name");
        BERGY_TRY(parse_type(&fields[i].type, parser, bergy_json_get(json, "type"), inner));
        type->is_empty &= fields[i].type->is_empty;
    }
    return BERGY_OK;
}

static bergy_status parse_named(bergy_avro_type *type, schema_parser *parser, scope inner)
{
    const char *name = bergy_json_get_string(type->source, "name");
    const char *namespace = bergy_json_get_string(type->source, "namespace");
    if (!name)
        return bergy_fail(parser->err, BERGY_CORRUPT, "a %s has no name", kind_names[type->kind]);
    name = full_name(parser->arena, namespace ? namespace : inner.namespace, name);
    const char *dot = strrchr(name, '.');
    inner.namespace = bergy_text_slice(parser->arena, name, dot ? (size_t)(dot - name) : 0);

    if (type->kind == BERGY_AVRO_RECORD)
        BERGY_TRY(parse_record(type, parser, inner));
    if (type->kind == BERGY_AVRO_FIXED) {
        const bergy_json *size = bergy_json_get(type->source, "size");
        if (bergy_json_kind_of(size) != BERGY_JSON_INTEGER || bergy_json_as_int(size) < 0)
            return bergy_fail(parser->err, BERGY_CORRUPT, "fixed \"%s\" has no valid size", name);
        type->size = (size_t)bergy_json_as_int(size);
        type->is_empty = type->size == 0;
    }
    bergy_map_put(&parser->named, bergy_bytes_of(name), type);
    return BERGY_OK;
}

static bergy_status parse_union(bergy_avro_type *type, schema_parser *parser, scope inner)
{
    bergy_avro_field *fields = add_fields(type, parser->arena, bergy_json_size(type->source));
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i].id = BERGY_AVRO_NO_ID;
        BERGY_TRY(parse_type(&fields[i].type, parser, bergy_json_at(type->source, i), inner));
    }
    return BERGY_OK;
}

static bergy_status parse_members(bergy_avro_type *type, schema_parser *parser, scope inner)
{
    static const bergy_avro_type map_key = {.kind = BERGY_AVRO_STRING};
    const bergy_json *json = type->source;
    bergy_avro_field *fields = NULL;
    switch (type->kind) {
    case BERGY_AVRO_FIXED:
    case BERGY_AVRO_ENUM:
    case BERGY_AVRO_RECORD:
        return parse_named(type, parser, inner);
    case BERGY_AVRO_ARRAY:
        fields = add_fields(type, parser->arena, 1);
        fields[0] = (bergy_avro_field){"element", id_of(json, "element-id")};
        return parse_type(&fields[0].type, parser, bergy_json_get(json, "items"), inner);
    case BERGY_AVRO_MAP:
        fields = add_fields(type, parser->arena, 2);
        fields[0] = (bergy_avro_field){"key", id_of(json, "key-id"), &map_key};
        fields[1] = (bergy_avro_field){"value", id_of(json, "value-id")};
        return parse_type(&fields[1].type, parser, bergy_json_get(json, "values"), inner);
    case BERGY_AVRO_UNION:
        return parse_union(type, parser, inner);
    default:
        type->is_empty = type->kind == BERGY_AVRO_NULL;
        return BERGY_OK;
    }
}

static bergy_status find_named(const bergy_avro_type **out, schema_parser *parser, const char *name,
                               scope outer)
{
    const char *qualified = full_name(parser->arena, outer.namespace, name);
    *out = bergy_map_get(&parser->named, bergy_bytes_of(qualified));
    if (!*out)
        *out = bergy_map_get(&parser->named, bergy_bytes_of(name));
    if (!*out)
        return bergy_fail(parser->err, BERGY_CORRUPT, "type \"%s\" is unknown or recursive", name);
    return BERGY_OK;
}

static bergy_status too_deep(bergy_error *err)
{
    return bergy_fail(err, BERGY_LIMIT, "types nest more than %d deep", BERGY_AVRO_DEPTH_MAX);
}

static bergy_status parse_type(const bergy_avro_type **out, schema_parser *parser,
                               const bergy_json *json, scope outer)
{
    scope inner = {outer.namespace, outer.depth + 1};
    if (inner.depth > BERGY_AVRO_DEPTH_MAX)
        return too_deep(parser->err);

    bergy_avro_kind kind = BERGY_AVRO_UNION;
    if (bergy_json_kind_of(json) != BERGY_JSON_ARRAY) {
        const bergy_json *member = bergy_json_get(json, "type");
        const char *name = bergy_json_as_string(member ? member : json);
        if (member && !name)
            return parse_type(out, parser, member, inner);
        if (!name)
            return bergy_fail(parser->err, BERGY_CORRUPT, "a type is missing or malformed");
        if (!find_kind(&kind, name, member ? BERGY_AVRO_MAP : BERGY_AVRO_STRING))
            return find_named(out, parser, name, outer);
    }

    bergy_avro_type *type = BERGY_NEW(parser->arena, bergy_avro_type);
    *type = (bergy_avro_type){kind, bergy_json_get_string(json, "logicalType"), json};
    *out = type;
    BERGY_TRY(parse_members(type, parser, inner));
    /* By naming earlier types, a schema can be deeper than its text. */
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].type->depth >= type->depth)
            type->depth = type->fields[i].type->depth + 1;
    }
    return type->depth > BERGY_AVRO_DEPTH_MAX ? too_deep(parser->err) : BERGY_OK;
}

bergy_status bergy_avro_schema_parse(const bergy_avro_type **out, bergy_arena *arena,
                                     bergy_bytes text, bergy_error *err)
{
    schema_parser parser = {arena, {.arena = arena}, err};
    bergy_json *json = NULL;
    if (bergy_json_parse(&json, arena, text, err) != BERGY_OK)
        return bergy_fail(err, BERGY_CORRUPT, "the Avro schema is not JSON: %s", err->message);
    if (parse_type(out, &parser, json, (scope){""}) != BERGY_OK)
        return bergy_wrap(err, "reading the Avro schema");
    return BERGY_OK;
}

const char *bergy_avro_name(bergy_arena *arena, const char *name)
{
    bergy_buffer out = {.arena = arena};
    if (!*name || (*name >= '0' && *name <= '9'))
        bergy_buffer_put(&out, '_');
    for (bergy_bytes rest = bergy_bytes_of(name); rest.size > 0;) {
        uint32_t c = 0;
        size_t size = bergy_utf8_decode(&c, rest);
        if (size == 0) {
            c = rest.data[0];
            size = 1;
        }
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_')
            bergy_buffer_put(&out, (uint8_t)c);
        else
            bergy_buffer_printf(&out, "_x%X", c);
        rest = (bergy_bytes){rest.data + size, rest.size - size};
    }
    return bergy_buffer_text(&out);
}
