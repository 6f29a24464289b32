#include "format/schema.h"

#include <string.h>

#include "base/json_field.h"
#include "base/map.h"
#include "base/text.h"

/* Higher ids belong to metadata columns. */
#define FIELD_ID_MAX (INT32_MAX - 200)

bergy_status bergy_schema_from_json(const bergy_schema **out, bergy_arena *arena,
                                    const bergy_json *json, bergy_error *err)
{
    bergy_schema *schema = BERGY_NEW(arena, bergy_schema);
    const bergy_json *array = NULL;

    schema->source = json;
    BERGY_TRY(bergy_type_from_json(&schema->root, arena, json, err));
    if (schema->root->kind != BERGY_TYPE_STRUCT)
        return bergy_fail(err, BERGY_INVALID, "a schema must be a struct");
    BERGY_TRY(bergy_json_read_int32(&schema->id, json, "schema-id", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read(&array, json, "identifier-field-ids", BERGY_JSON_ARRAY,
                              BERGY_OPTIONAL, err));

    schema->identifier_count = bergy_json_size(array);
    int32_t *ids = BERGY_NEW_ARRAY(arena, int32_t, schema->identifier_count);
    for (size_t i = 0; i < schema->identifier_count; i++) {
        const bergy_json *id = bergy_json_at(array, i);
        ids[i] = (int32_t)bergy_json_as_int(id);
        if (bergy_json_kind_of(id) != BERGY_JSON_INTEGER || ids[i] != bergy_json_as_int(id))
            return bergy_fail(err, BERGY_INVALID, "\"identifier-field-ids\" must hold field ids");
    }
    schema->identifier_ids = ids;
    *out = schema;
    return BERGY_OK;
}

bergy_json *bergy_schema_to_json(bergy_arena *arena, const bergy_schema *schema)
{
    bergy_json *json =
        schema->source ? bergy_json_copy(arena, schema->source) : bergy_json_object(arena);

    bergy_json_set_string(json, "type", "struct");
    bergy_json_set_int(json, "schema-id", schema->id);
    if (schema->identifier_count > 0 || bergy_json_get(json, "identifier-field-ids")) {
        bergy_json *ids = bergy_json_set_array(json, "identifier-field-ids");
        for (size_t i = 0; i < schema->identifier_count; i++)
            bergy_json_push_int(ids, schema->identifier_ids[i]);
    }
    bergy_json_set(json, "fields",
                   bergy_json_get(bergy_type_to_json(arena, schema->root), "fields"));
    return json;
}

typedef struct validation {
    bergy_arena *arena;
    const bergy_schema *schema;
    int format_version;
    bergy_map ids;
} validation;

static bergy_status check_defaults(validation *v, const bergy_field *field, bergy_error *err)
{
    if (!field->initial_default && !field->write_default)
        return BERGY_OK;
    /* Older tables may carry a write default: a reader that ignores it reads the same rows. */
    if (field->initial_default && v->format_version < 3)
        return bergy_fail(err, BERGY_INVALID, "a default value needs format version 3");
    switch (field->type->kind) {
    case BERGY_TYPE_UNKNOWN:
    case BERGY_TYPE_VARIANT:
    case BERGY_TYPE_GEOMETRY:
    case BERGY_TYPE_GEOGRAPHY:
        return bergy_fail(err, BERGY_INVALID, "type %s can have no default but NULL",
                          bergy_type_name(v->arena, field->type));
    default:
        return BERGY_OK;
    }
}

static bergy_status check_field(validation *v, const bergy_field *field, bergy_error *err)
{
    if (field->id < 0 || field->id > FIELD_ID_MAX)
        return bergy_fail(err, BERGY_INVALID, "field id %d is out of range", field->id);
    if (!bergy_map_put(&v->ids, BERGY_KEY(field->id), field))
        return bergy_fail(err, BERGY_INVALID, "field id %d is used twice", field->id);
    int first = bergy_type_first_version(field->type);
    if (first > v->format_version)
        return bergy_fail(err, BERGY_INVALID,
                          "type %s is not supported until v%d: use format version %d",
                          bergy_type_name(v->arena, field->type), first, first);
    if (field->type->kind == BERGY_TYPE_UNKNOWN && field->required)
        return bergy_fail(err, BERGY_INVALID, "type unknown cannot be required");
    return check_defaults(v, field, err);
}

static bergy_status check_fields(validation *v, const bergy_type *type, const char *prefix,
                                 bergy_error *err)
{
    bergy_map names = {.arena = v->arena};

    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (!bergy_map_put(&names, bergy_bytes_of(field->name), field))
            return bergy_fail(err, BERGY_INVALID, "column \"%s%s\" appears twice", prefix,
                              field->name);
        if (check_field(v, field, err))
            return bergy_wrap(err, "column \"%s%s\"", prefix, field->name);
        if (bergy_type_is_nested(field->type))
            BERGY_TRY(check_fields(v, field->type,
                                   bergy_text_format(v->arena, "%s%s.", prefix, field->name), err));
    }
    return BERGY_OK;
}

/* Why the last field of `path` cannot identify rows, or NULL. */
static const char *identifier_fault(bergy_field_path path)
{
    const bergy_field *field = path.items[path.count - 1];
    bergy_type_kind kind = field->type->kind;

    if (bergy_type_is_nested(field->type) || kind == BERGY_TYPE_VARIANT)
        return "have a primitive type";
    if (kind == BERGY_TYPE_FLOAT || kind == BERGY_TYPE_DOUBLE)
        return "not be a float or a double";
    for (size_t i = 0; i + 1 < path.count; i++) {
        if (path.items[i]->type->kind != BERGY_TYPE_STRUCT)
            return "not be inside a list or a map";
        if (!path.items[i]->required)
            return "not be inside an optional struct";
    }
    return field->required ? NULL : "be NOT NULL";
}

static bergy_status check_identifiers(validation *v, bergy_error *err)
{
    for (size_t i = 0; i < v->schema->identifier_count; i++) {
        int32_t id = v->schema->identifier_ids[i];
        bergy_field_path path = bergy_schema_path(v->arena, v->schema, id);
        if (path.count == 0)
            return bergy_fail(err, BERGY_INVALID, "identifier field %d is not in the schema", id);
        const char *fault = identifier_fault(path);
        if (fault)
            return bergy_fail(err, BERGY_INVALID, "identifier field \"%s\" must %s",
                              bergy_schema_field_name(v->arena, v->schema, id), fault);
    }
    return BERGY_OK;
}

bergy_status bergy_schema_validate(const bergy_schema *schema, int format_version, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    validation v = {&scratch, schema, format_version, {.arena = &scratch}};

    bergy_status status = check_fields(&v, schema->root, "", err);
    if (status == BERGY_OK)
        status = check_identifiers(&v, err);
    bergy_arena_release(&scratch);
    return status;
}

static bool same_default(const bergy_json *a, const bergy_json *b)
{
    return a && b ? bergy_json_equal(a, b) : a == b;
}

/* The types are equal already. */
static bool same_annotations(const bergy_type *a, const bergy_type *b)
{
    for (size_t i = 0; i < a->field_count; i++) {
        const bergy_field *left = &a->fields[i];
        const bergy_field *right = &b->fields[i];
        if (!bergy_text_equal(left->doc, right->doc) ||
            !same_default(left->initial_default, right->initial_default) ||
            !same_default(left->write_default, right->write_default) ||
            !same_annotations(left->type, right->type))
            return false;
    }
    return true;
}

bool bergy_schema_is_identifier(const bergy_schema *schema, int32_t id)
{
    for (size_t i = 0; i < schema->identifier_count; i++) {
        if (schema->identifier_ids[i] == id)
            return true;
    }
    return false;
}

static bool has_identifiers_of(const bergy_schema *schema, const bergy_schema *other)
{
    for (size_t i = 0; i < other->identifier_count; i++) {
        if (!bergy_schema_is_identifier(schema, other->identifier_ids[i]))
            return false;
    }
    return true;
}

bool bergy_schema_same(const bergy_schema *a, const bergy_schema *b)
{
    return bergy_type_equal(a->root, b->root) && same_annotations(a->root, b->root) &&
           has_identifiers_of(a, b) && has_identifiers_of(b, a);
}

static int32_t highest_id(const bergy_type *type, int32_t highest)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        highest = highest_id(field->type, field->id > highest ? field->id : highest);
    }
    return highest;
}

int32_t bergy_schema_highest_field_id(const bergy_schema *schema)
{
    return highest_id(schema->root, 0);
}

const bergy_field *bergy_type_field(const bergy_type *type, int32_t id)
{
    /* Columns are usually numbered by their position. */
    if (id > 0 && (size_t)id <= type->field_count && type->fields[id - 1].id == id)
        return &type->fields[id - 1];
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (field->id != id)
            field = bergy_type_field(field->type, id);
        if (field)
            return field;
    }
    return NULL;
}

const bergy_field *bergy_schema_field(const bergy_schema *schema, int32_t id)
{
    return bergy_type_field(schema->root, id);
}

bergy_field_path bergy_schema_path(bergy_arena *arena, const bergy_schema *schema, int32_t id)
{
    bergy_field_path path = {0};
    const bergy_type *type = schema->root;

    for (size_t i = 0; i < type->field_count;) {
        const bergy_field *field = &type->fields[i++];
        if (field->id != id && !bergy_type_field(field->type, id))
            continue;
        BERGY_PUSH(arena, &path, field);
        if (field->id == id)
            break;
        type = field->type;
        i = 0;
    }
    return path;
}

const char *bergy_schema_field_name(bergy_arena *arena, const bergy_schema *schema, int32_t id)
{
    bergy_field_path path = bergy_schema_path(arena, schema, id);
    bergy_strings names = {0};

    for (size_t i = 0; i < path.count; i++)
        BERGY_PUSH(arena, &names, path.items[i]->name);
    return path.count ? bergy_text_join(arena, names.items, names.count, ".") : NULL;
}

size_t bergy_type_field_index(const bergy_type *type, int64_t id)
{
    size_t index = 0;
    while (index < type->field_count && type->fields[index].id != id)
        index++;
    return index;
}

const bergy_field *bergy_type_field_named(const bergy_type *type, const char *name)
{
    const bergy_field *folded = NULL;

    for (size_t i = 0; i < type->field_count; i++) {
        if (strcmp(type->fields[i].name, name) == 0)
            return &type->fields[i];
        if (!folded && bergy_text_equal_folded(type->fields[i].name, name))
            folded = &type->fields[i];
    }
    return folded;
}

const bergy_type *bergy_type_inner_struct(const bergy_type *type)
{
    if (type->kind == BERGY_TYPE_LIST || type->kind == BERGY_TYPE_MAP)
        type = type->fields[type->field_count - 1].type;
    return type->kind == BERGY_TYPE_STRUCT ? type : NULL;
}

static bergy_status fail_unresolved(const bergy_type *parent, const char *const *names,
                                    size_t count, bergy_error *err)
{
    bergy_arena scratch;
    bergy_strings candidates = {0};

    bergy_arena_init(&scratch);
    for (size_t i = 0; i < parent->field_count; i++)
        BERGY_PUSH(&scratch, &candidates, parent->fields[i].name);
    bergy_error_set(err, BERGY_NOT_FOUND, "column \"%s\" does not exist",
                    bergy_text_join(&scratch, names, count, "."));
    bergy_error_suggest(err, names[count - 1], candidates.items, candidates.count);
    bergy_arena_release(&scratch);
    return BERGY_NOT_FOUND;
}

bergy_status bergy_schema_resolve(const bergy_field **out, const bergy_schema *schema,
                                  const char *const *names, size_t count, bergy_error *err)
{
    const bergy_type *parent = schema->root;

    assert(count > 0);
    for (size_t i = 0; i < count; i++) {
        const bergy_field *field = bergy_type_field_named(parent, names[i]);
        /* "points.x" is short for "points.element.x". */
        if (!field && bergy_type_inner_struct(parent)) {
            parent = bergy_type_inner_struct(parent);
            field = bergy_type_field_named(parent, names[i]);
        }
        if (!field)
            return fail_unresolved(parent, names, i + 1, err);
        *out = field;
        parent = field->type;
    }
    return BERGY_OK;
}

const bergy_type *bergy_type_assign_ids(bergy_arena *arena, const bergy_type *type,
                                        int32_t *last_id)
{
    if (type->field_count == 0)
        return type;

    size_t count = type->field_count;
    bergy_field *fields = bergy_arena_copy(arena, type->fields, count * sizeof *fields);
    /* An id that would overflow stays out of range, so that validation refuses it. */
    for (size_t i = 0; i < count; i++)
        fields[i].id = *last_id < INT32_MAX ? ++*last_id : INT32_MAX;
    for (size_t i = 0; i < count; i++)
        fields[i].type = bergy_type_assign_ids(arena, fields[i].type, last_id);
    return bergy_type_nested(arena, type->kind, fields, count);
}
