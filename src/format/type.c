#include "format/type.h"

#include <string.h>
#include <strings.h>

#include "base/json_field.h"
#include "base/text.h"

static const struct {
    const char *name;
    bergy_type instance;
} KINDS[] = {
#define KIND(kind, name) [BERGY_TYPE_##kind] = {name, {BERGY_TYPE_##kind}}
    KIND(UNKNOWN, "unknown"),
    KIND(BOOLEAN, "boolean"),
    KIND(INT, "int"),
    KIND(LONG, "long"),
    KIND(FLOAT, "float"),
    KIND(DOUBLE, "double"),
    KIND(DECIMAL, "decimal"),
    KIND(DATE, "date"),
    KIND(TIME, "time"),
    KIND(TIMESTAMP, "timestamp"),
    KIND(TIMESTAMPTZ, "timestamptz"),
    KIND(TIMESTAMP_NS, "timestamp_ns"),
    KIND(TIMESTAMPTZ_NS, "timestamptz_ns"),
    KIND(STRING, "string"),
    KIND(UUID, "uuid"),
    KIND(FIXED, "fixed"),
    KIND(BINARY, "binary"),
    KIND(GEOMETRY, "geometry"),
    KIND(GEOGRAPHY, "geography"),
    KIND(VARIANT, "variant"),
    KIND(STRUCT, "struct"),
    KIND(LIST, "list"),
    KIND(MAP, "map"),
#undef KIND
};

/* How JSON spells a field of a list or a map. */
typedef struct part {
    const char *name;
    const char *id_key;
    const char *required_key; /* NULL if it is always required. */
} part;

static const part LIST_PARTS[] = {{"element", "element-id", "element-required"}};
static const part MAP_PARTS[] = {{"key", "key-id"}, {"value", "value-id", "value-required"}};

const bergy_type *bergy_type_of(bergy_type_kind kind)
{
    assert(kind < BERGY_TYPE_STRUCT && kind != BERGY_TYPE_DECIMAL && kind != BERGY_TYPE_FIXED);
    return &KINDS[kind].instance;
}

static const bergy_type *keep(bergy_arena *arena, bergy_type type)
{
    return bergy_arena_copy(arena, &type, sizeof type);
}

const bergy_type *bergy_type_decimal(bergy_arena *arena, int precision, int scale)
{
    return keep(arena, (bergy_type){BERGY_TYPE_DECIMAL, .precision = precision, .scale = scale});
}

const bergy_type *bergy_type_fixed(bergy_arena *arena, int length)
{
    return keep(arena, (bergy_type){BERGY_TYPE_FIXED, .length = length});
}

const bergy_type *bergy_type_nested(bergy_arena *arena, bergy_type_kind kind,
                                    const bergy_field *fields, size_t count)
{
    assert(kind == BERGY_TYPE_STRUCT || count == (kind == BERGY_TYPE_LIST ? 1 : 2));
    const bergy_field *copy = count ? bergy_arena_copy(arena, fields, count * sizeof *copy) : NULL;
    return keep(arena, (bergy_type){kind, .fields = copy, .field_count = count});
}

bool bergy_type_is_nested(const bergy_type *type)
{
    return type->kind >= BERGY_TYPE_STRUCT;
}

bool bergy_type_equal(const bergy_type *a, const bergy_type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
        a->length != b->length || a->field_count != b->field_count ||
        !bergy_text_equal(a->parameters, b->parameters))
        return false;
    for (size_t i = 0; i < a->field_count; i++) {
        const bergy_field *left = &a->fields[i];
        const bergy_field *right = &b->fields[i];
        if (left->id != right->id || left->required != right->required ||
            !bergy_text_equal(left->name, right->name) ||
            !bergy_type_equal(left->type, right->type))
            return false;
    }
    return true;
}

static void print_name(bergy_buffer *out, const bergy_type *type)
{
    bergy_buffer_print(out, KINDS[type->kind].name);
    if (type->kind == BERGY_TYPE_DECIMAL)
        bergy_buffer_printf(out, "(%d, %d)", type->precision, type->scale);
    if (type->kind == BERGY_TYPE_FIXED)
        bergy_buffer_printf(out, "[%d]", type->length);
    if (type->parameters)
        bergy_buffer_printf(out, "(%s)", type->parameters);
    if (!bergy_type_is_nested(type))
        return;

    bergy_buffer_put(out, '<');
    for (size_t i = 0; i < type->field_count; i++) {
        if (i > 0)
            bergy_buffer_print(out, ", ");
        if (type->kind == BERGY_TYPE_STRUCT)
            bergy_buffer_printf(out, "%s: ", type->fields[i].name);
        print_name(out, type->fields[i].type);
    }
    bergy_buffer_put(out, '>');
}

const char *bergy_type_name(bergy_arena *arena, const bergy_type *type)
{
    bergy_buffer out = {.arena = arena};
    print_name(&out, type);
    return bergy_buffer_text(&out);
}

/* Read `before` and then a number, with any spaces round them. */
static bool scan_number(int *out, const char **text, char before)
{
    const char *at = *text + strspn(*text, " ");
    if (*at != before)
        return false;
    at += 1 + strspn(at + 1, " ");
    size_t digits = strspn(at, "0123456789");
    if (digits == 0 || digits > 9)
        return false;
    for (*out = 0; digits > 0; digits--)
        *out = *out * 10 + (*at++ - '0');
    *text = at + strspn(at, " ");
    return true;
}

/* The type of that kind whose name goes on with `rest`, or NULL. */
static const bergy_type *with_parameters(bergy_arena *arena, bergy_type_kind kind, const char *rest)
{
    int first = 0;
    int second = 0;

    if (kind == BERGY_TYPE_DECIMAL) {
        bool sound = scan_number(&first, &rest, '(') && scan_number(&second, &rest, ',') &&
                     strcmp(rest, ")") == 0 && first >= 1 && first <= BERGY_DECIMAL_PRECISION_MAX &&
                     second <= BERGY_DECIMAL_PRECISION_MAX;
        return sound ? bergy_type_decimal(arena, first, second) : NULL;
    }
    if (kind == BERGY_TYPE_FIXED) {
        bool sound = scan_number(&first, &rest, '[') && strcmp(rest, "]") == 0 && first >= 1;
        return sound ? bergy_type_fixed(arena, first) : NULL;
    }
    rest += strspn(rest, " ");
    size_t size = strlen(rest);
    if (size == 0)
        return bergy_type_of(kind);
    if ((kind != BERGY_TYPE_GEOMETRY && kind != BERGY_TYPE_GEOGRAPHY) || size < 3 ||
        rest[0] != '(' || rest[size - 1] != ')')
        return NULL;
    return keep(arena,
                (bergy_type){kind, .parameters = bergy_text_slice(arena, rest + 1, size - 2)});
}

bergy_status bergy_type_parse(const bergy_type **out, bergy_arena *arena, const char *text,
                              bergy_error *err)
{
    size_t size = strcspn(text, " ([");

    for (bergy_type_kind kind = 0; kind < BERGY_TYPE_STRUCT; kind++) {
        if (strlen(KINDS[kind].name) != size || strncasecmp(text, KINDS[kind].name, size) != 0)
            continue;
        *out = with_parameters(arena, kind, text + size);
        if (!*out)
            return bergy_fail(err, BERGY_INVALID, "type \"%s\" has bad parameters", text);
        return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "unknown type \"%s\"", text);
}

static bergy_status read_type(const bergy_type **out, bergy_arena *arena, const bergy_json *json,
                              int depth, bergy_error *err);

static const bergy_json *get_default(const bergy_json *json, const char *key)
{
    const bergy_json *value = bergy_json_get(json, key);
    return bergy_json_kind_of(value) == BERGY_JSON_NULL ? NULL : value;
}

static bergy_status read_field(bergy_field *out, bergy_arena *arena, const bergy_json *json,
                               int depth, bergy_error *err)
{
    out->source = json;
    out->initial_default = get_default(json, "initial-default");
    out->write_default = get_default(json, "write-default");
    BERGY_TRY(bergy_json_read_string(&out->name, json, "name", BERGY_REQUIRED, err));
    if (bergy_json_read_int32(&out->id, json, "id", BERGY_REQUIRED, err) ||
        bergy_json_read_bool(&out->required, json, "required", BERGY_REQUIRED, err) ||
        bergy_json_read_string(&out->doc, json, "doc", BERGY_OPTIONAL, err) ||
        read_type(&out->type, arena, bergy_json_get(json, "type"), depth, err))
        return bergy_wrap(err, "field \"%s\"", out->name);
    return BERGY_OK;
}

static bergy_status read_struct(const bergy_type **out, bergy_arena *arena, const bergy_json *json,
                                int depth, bergy_error *err)
{
    const bergy_json *array = NULL;
    BERGY_TRY(bergy_json_read(&array, json, "fields", BERGY_JSON_ARRAY, BERGY_REQUIRED, err));

    size_t count = bergy_json_size(array);
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, count);
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(read_field(&fields[i], arena, bergy_json_at(array, i), depth, err));
    *out = keep(arena, (bergy_type){BERGY_TYPE_STRUCT, .fields = fields, .field_count = count});
    return BERGY_OK;
}

static bergy_status read_part(bergy_field *out, bergy_arena *arena, const bergy_json *json,
                              const part *keys, int depth, bergy_error *err)
{
    *out = (bergy_field){.name = keys->name, .required = true};
    BERGY_TRY(bergy_json_read_int32(&out->id, json, keys->id_key, BERGY_REQUIRED, err));
    if (keys->required_key)
        BERGY_TRY(
            bergy_json_read_bool(&out->required, json, keys->required_key, BERGY_REQUIRED, err));
    return read_type(&out->type, arena, bergy_json_get(json, keys->name), depth, err);
}

static bergy_status read_type(const bergy_type **out, bergy_arena *arena, const bergy_json *json,
                              int depth, bergy_error *err)
{
    if (bergy_json_as_string(json))
        return bergy_type_parse(out, arena, bergy_json_as_string(json), err);
    if (bergy_json_kind_of(json) != BERGY_JSON_OBJECT)
        return bergy_fail(err, BERGY_INVALID, "a type must be a string or an object");
    if (depth > BERGY_TYPE_DEPTH_MAX)
        return bergy_fail(err, BERGY_LIMIT, "types nest more than %d deep", BERGY_TYPE_DEPTH_MAX);

    const char *name = "";
    BERGY_TRY(bergy_json_read_string(&name, json, "type", BERGY_REQUIRED, err));
    if (strcmp(name, "struct") == 0)
        return read_struct(out, arena, json, depth + 1, err);
    bool is_list = strcmp(name, "list") == 0;
    if (!is_list && strcmp(name, "map") != 0)
        return bergy_fail(err, BERGY_INVALID, "unknown nested type \"%s\"", name);

    bergy_field fields[2];
    size_t count = is_list ? 1 : 2;
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(read_part(&fields[i], arena, json, is_list ? LIST_PARTS : &MAP_PARTS[i],
                            depth + 1, err));
    *out = bergy_type_nested(arena, is_list ? BERGY_TYPE_LIST : BERGY_TYPE_MAP, fields, count);
    return BERGY_OK;
}

bergy_status bergy_type_from_json(const bergy_type **out, bergy_arena *arena,
                                  const bergy_json *json, bergy_error *err)
{
    return read_type(out, arena, json, 0, err);
}

static void set_or_remove(bergy_json *object, const char *key, const bergy_json *value)
{
    if (value)
        bergy_json_set(object, key, value);
    else
        bergy_json_remove(object, key);
}

static bergy_json *field_to_json(bergy_arena *arena, const bergy_field *field)
{
    bergy_json *json =
        field->source ? bergy_json_copy(arena, field->source) : bergy_json_object(arena);

    bergy_json_set_int(json, "id", field->id);
    bergy_json_set_string(json, "name", field->name);
    bergy_json_set_bool(json, "required", field->required);
    bergy_json_set(json, "type", bergy_type_to_json(arena, field->type));
    set_or_remove(json, "doc", field->doc ? bergy_json_string(arena, field->doc) : NULL);
    set_or_remove(json, "initial-default", field->initial_default);
    set_or_remove(json, "write-default", field->write_default);
    return json;
}

bergy_json *bergy_type_to_json(bergy_arena *arena, const bergy_type *type)
{
    if (!bergy_type_is_nested(type))
        return bergy_json_string(arena, bergy_type_name(arena, type));

    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_string(json, "type", KINDS[type->kind].name);
    if (type->kind == BERGY_TYPE_STRUCT) {
        bergy_json *fields = bergy_json_set_array(json, "fields");
        for (size_t i = 0; i < type->field_count; i++)
            bergy_json_push(fields, field_to_json(arena, &type->fields[i]));
        return json;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const part *keys = type->kind == BERGY_TYPE_LIST ? LIST_PARTS : &MAP_PARTS[i];
        bergy_json_set_int(json, keys->id_key, type->fields[i].id);
        bergy_json_set(json, keys->name, bergy_type_to_json(arena, type->fields[i].type));
        if (keys->required_key)
            bergy_json_set_bool(json, keys->required_key, type->fields[i].required);
    }
    return json;
}

int bergy_type_first_version(const bergy_type *type)
{
    switch (type->kind) {
    case BERGY_TYPE_UNKNOWN:
    case BERGY_TYPE_TIMESTAMP_NS:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
    case BERGY_TYPE_VARIANT:
        return 3;
    default:
        return 1;
    }
}

bool bergy_type_promotes(const bergy_type *from, const bergy_type *to, int format_version)
{
    switch (from->kind) {
    case BERGY_TYPE_UNKNOWN:
        return format_version >= 3 && to->kind != BERGY_TYPE_UNKNOWN;
    case BERGY_TYPE_INT:
        return to->kind == BERGY_TYPE_LONG;
    case BERGY_TYPE_FLOAT:
        return to->kind == BERGY_TYPE_DOUBLE;
    case BERGY_TYPE_DECIMAL:
        return to->kind == BERGY_TYPE_DECIMAL && to->scale == from->scale &&
               to->precision > from->precision;
    case BERGY_TYPE_DATE:
        return format_version >= 3 &&
               (to->kind == BERGY_TYPE_TIMESTAMP || to->kind == BERGY_TYPE_TIMESTAMP_NS);
    default:
        return false;
    }
}
