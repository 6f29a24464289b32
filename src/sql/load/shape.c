#include "sql/load/shape.h"

#include "base/text.h"

enum {
    NUMBERS = BERGY_SHAPE_INTEGER | BERGY_SHAPE_REAL,
    CONTAINERS = BERGY_SHAPE_ARRAY | BERGY_SHAPE_OBJECT,
    KINDS = BERGY_SHAPE_BOOLEAN | BERGY_SHAPE_STRING | NUMBERS | CONTAINERS,
};

typedef BERGY_VECTOR(bergy_field) field_vector;

bergy_shape *bergy_shape_new(bergy_arena *arena)
{
    bergy_shape *shape = BERGY_NEW(arena, bergy_shape);

    shape->members.arena = arena;
    return shape;
}

static bergy_shape *child(bergy_shape **slot, const bergy_shape *parent)
{
    if (!*slot)
        *slot = bergy_shape_new(parent->members.arena);
    return *slot;
}

bergy_shape *bergy_shape_element(bergy_shape *shape)
{
    return child(&shape->element, shape);
}

bergy_shape *bergy_shape_member(bergy_shape *shape, bergy_bytes key, size_t limit)
{
    bergy_shape *member = bergy_map_get(&shape->members, key);

    if (member)
        return member;
    if (shape->members.entries.count >= limit)
        return child(&shape->others, shape);
    member = bergy_shape_new(shape->members.arena);
    member->position = shape->members.entries.count;
    bergy_map_put(&shape->members, key, member);
    return member;
}

void bergy_shape_merge(bergy_shape *shape, const bergy_shape *other)
{
    shape->seen |= other->seen;
    if (other->element)
        bergy_shape_merge(bergy_shape_element(shape), other->element);
    if (other->others)
        bergy_shape_merge(child(&shape->others, shape), other->others);
    for (size_t i = 0; i < other->members.entries.count; i++) {
        const bergy_map_entry *entry = &other->members.entries.items[i];
        bergy_shape_merge(bergy_shape_member(shape, entry->key, SIZE_MAX), entry->value);
    }
}

static bergy_shape *all_members(bergy_arena *arena, const bergy_shape *shape)
{
    bergy_shape *all = bergy_shape_new(arena);

    if (shape->others)
        bergy_shape_merge(all, shape->others);
    for (size_t i = 0; i < shape->members.entries.count; i++)
        bergy_shape_merge(all, shape->members.entries.items[i].value);
    return all;
}

static const bergy_type *list_of(bergy_arena *arena, const bergy_type *element)
{
    return bergy_type_nested(arena, BERGY_TYPE_LIST,
                             &(bergy_field){.name = "element", .type = element}, 1);
}

static const bergy_type *map_of(bergy_arena *arena, const bergy_type *value)
{
    bergy_field fields[] = {
        {.name = "key", .type = bergy_type_of(BERGY_TYPE_STRING), .required = true},
        {.name = "value", .type = value},
    };

    return bergy_type_nested(arena, BERGY_TYPE_MAP, fields, 2);
}

/* A struct needs fields, with names that differ in more than case. */
static bool suits_struct(bergy_arena *arena, const bergy_shape *shape)
{
    bergy_map names = {.arena = arena};

    for (size_t i = 0; i < shape->members.entries.count; i++) {
        bergy_bytes key = shape->members.entries.items[i].key;
        bergy_bytes name = bergy_bytes_of(bergy_text_lower(arena, (const char *)key.data));
        if (key.size == 0 || name.size != key.size || !bergy_map_put(&names, name, NULL))
            return false;
    }
    return names.entries.count > 0 && !shape->others;
}

/* The engine reads a JSON number as a long or a double. */
static bool is_read_exactly(const bergy_shape *shape)
{
    bool as_double = shape->seen & (BERGY_SHAPE_NOT_LONG | BERGY_SHAPE_REAL);

    return !as_double || !(shape->seen & BERGY_SHAPE_NOT_DOUBLE);
}

/* NULL if a number inside would be rounded. */
static const bergy_type *exact_type(bergy_arena *arena, const bergy_shape *shape)
{
    unsigned kinds = shape ? shape->seen & KINDS : 0;
    field_vector fields = {0};

    if (shape && !is_read_exactly(shape))
        return NULL;
    if (kinds == BERGY_SHAPE_BOOLEAN)
        return bergy_type_of(BERGY_TYPE_BOOLEAN);
    if (kinds == BERGY_SHAPE_INTEGER)
        return shape->seen & BERGY_SHAPE_NOT_LONG ? NULL : bergy_type_of(BERGY_TYPE_LONG);
    if (kinds && !(kinds & ~NUMBERS))
        return bergy_type_of(BERGY_TYPE_DOUBLE);
    if (kinds == BERGY_SHAPE_ARRAY) {
        const bergy_type *element = exact_type(arena, shape->element);
        return element ? list_of(arena, element) : NULL;
    }
    if (kinds != BERGY_SHAPE_OBJECT)
        return bergy_type_of(BERGY_TYPE_STRING);
    if (!suits_struct(arena, shape)) {
        const bergy_type *value = exact_type(arena, all_members(arena, shape));
        return value ? map_of(arena, value) : NULL;
    }
    for (size_t i = 0; i < shape->members.entries.count; i++) {
        const bergy_map_entry *entry = &shape->members.entries.items[i];
        bergy_field field = {.name = (const char *)entry->key.data};
        field.type = exact_type(arena, entry->value);
        if (!field.type)
            return NULL;
        BERGY_PUSH(arena, &fields, field);
    }
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields.items, fields.count);
}

const bergy_type *bergy_shape_type(bergy_arena *arena, const bergy_shape *shape)
{
    const bergy_type *type = exact_type(arena, shape);

    return type && bergy_type_is_nested(type) ? type : bergy_type_of(BERGY_TYPE_STRING);
}

static bergy_status fit_struct(const bergy_type **out, bergy_arena *arena, const bergy_shape *shape,
                               const bergy_type *target, const char *path, bergy_error *err)
{
    bergy_field *fields =
        bergy_arena_copy(arena, target->fields, target->field_count * sizeof *fields);
    bool *is_taken = BERGY_NEW_ARRAY(arena, bool, target->field_count);
    const char **names = BERGY_NEW_ARRAY(arena, const char *, target->field_count);

    if (shape->others)
        return bergy_fail(err, BERGY_LIMIT, "\"%s\" has too many different keys for a struct",
                          path);
    for (size_t i = 0; i < target->field_count; i++)
        names[i] = fields[i].name;
    for (size_t i = 0; i < shape->members.entries.count; i++) {
        const bergy_map_entry *entry = &shape->members.entries.items[i];
        const char *key = (const char *)entry->key.data;
        size_t at = 0;
        while (at < target->field_count &&
               (is_taken[at] || !bergy_text_equal_folded(names[at], key)))
            at++;
        if (at == target->field_count) {
            bergy_error_set(err, BERGY_INVALID, "\"%s\" has no field \"%s\" in the table", path,
                            key);
            return bergy_suggest(err, key, names, target->field_count);
        }
        is_taken[at] = true;
        fields[at].name = key;
        BERGY_TRY(bergy_shape_fit(&fields[at].type, arena, entry->value, target->fields[at].type,
                                  bergy_text_format(arena, "%s.%s", path, key), err));
    }
    *out = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, target->field_count);
    return BERGY_OK;
}

bergy_status bergy_shape_fit(const bergy_type **out, bergy_arena *arena, const bergy_shape *shape,
                             const bergy_type *target, const char *path, bergy_error *err)
{
    const bergy_type *inner;
    unsigned allowed = target->kind == BERGY_TYPE_LIST ? BERGY_SHAPE_ARRAY : BERGY_SHAPE_OBJECT;

    *out = target;
    if (!shape || shape->seen == 0)
        return BERGY_OK;
    bool is_integer = target->kind == BERGY_TYPE_INT || target->kind == BERGY_TYPE_LONG;
    if (bergy_type_is_nested(target)
            ? shape->seen != allowed
            : !is_read_exactly(shape) || (is_integer && (shape->seen & BERGY_SHAPE_FRACTION)))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" has values that do not fit its type, %s",
                          path, bergy_type_name(arena, target));
    if (target->kind == BERGY_TYPE_STRUCT)
        return fit_struct(out, arena, shape, target, path, err);
    if (!bergy_type_is_nested(target)) {
        *out = bergy_type_of(BERGY_TYPE_STRING);
        return BERGY_OK;
    }
    bool is_list = target->kind == BERGY_TYPE_LIST;
    BERGY_TRY(bergy_shape_fit(&inner, arena, is_list ? shape->element : all_members(arena, shape),
                              target->fields[target->field_count - 1].type, path, err));
    *out = is_list ? list_of(arena, inner) : map_of(arena, inner);
    return BERGY_OK;
}
