#include "format/three_way.h"

static bool same(const bergy_json *a, const bergy_json *b)
{
    return a && b ? bergy_json_equal(a, b) : a == b;
}

/* The value of the side that changed it. False if they changed it differently. */
static bool three_way(const bergy_json **out, bergy_json_sides sides)
{
    bool source_kept = same(sides.base, sides.source);
    *out = source_kept ? sides.target : sides.source;
    return source_kept || same(sides.base, sides.target) || same(sides.source, sides.target);
}

static bergy_json_sides members_of(bergy_json_sides sides, const char *key)
{
    return (bergy_json_sides){bergy_json_get(sides.base, key), bergy_json_get(sides.source, key),
                              bergy_json_get(sides.target, key)};
}

/* The key of a member that the sides changed differently, or NULL. */
static const char *merge_members(bergy_json **out, bergy_arena *arena, bergy_json_sides sides)
{
    const bergy_json *objects[] = {sides.target, sides.source};
    *out = bergy_json_object(arena);
    for (size_t i = 0; i < BERGY_COUNT(objects); i++) {
        for (bergy_json_member member = {0}; bergy_json_next(&member, objects[i]);) {
            const bergy_json *value;
            if (!three_way(&value, members_of(sides, member.key)))
                return member.key;
            if (value)
                bergy_json_set(*out, member.key, value);
        }
    }
    return NULL;
}

bergy_status bergy_three_way_members(bergy_json **out, bergy_arena *arena, bergy_json_sides sides,
                                     const char *noun, bergy_error *err)
{
    const char *clash = merge_members(out, arena, sides);
    if (clash)
        return bergy_fail(err, BERGY_CONFLICT, "%s \"%s\" was changed on both sides", noun, clash);
    return BERGY_OK;
}

/* Whether both ever had the field, and gave it the same path, type and value in older rows. */
static bool means_the_same(bergy_arena *arena, const bergy_metadata *a, const bergy_metadata *b,
                           int32_t id)
{
    const bergy_metadata *tables[] = {a, b};
    const bergy_field *fields[2] = {0};
    const char *paths[2] = {0};
    for (size_t i = 0; i < BERGY_COUNT(tables); i++) {
        /* As it was first, since either side may have changed it later. */
        for (size_t k = 0; k < tables[i]->schema_count && !fields[i]; k++) {
            fields[i] = bergy_schema_field(tables[i]->schemas[k], id);
            paths[i] = bergy_schema_field_name(arena, tables[i]->schemas[k], id);
        }
    }
    return fields[0] && fields[1] && bergy_text_equal(paths[0], paths[1]) &&
           bergy_type_equal(fields[0]->type, fields[1]->type) &&
           same(fields[0]->initial_default, fields[1]->initial_default);
}

/* Values are found by id, so those written for one column would be read as the other's. */
static bergy_status check_ids(bergy_arena *arena, const bergy_type *type,
                              const bergy_metadata *base, const bergy_metadata *side,
                              const bergy_metadata *other, bergy_error *err)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        if (field->id <= other->last_column_id && !bergy_schema_field(base->schema, field->id) &&
            (!bergy_schema_field(other->schema, field->id) ||
             !means_the_same(arena, side, other, field->id)))
            return bergy_fail(err, BERGY_CONFLICT,
                              "column \"%s\" has field id %d, which the other side gave to another",
                              field->name, field->id);
        BERGY_TRY(check_ids(arena, field->type, base, side, other, err));
    }
    return BERGY_OK;
}

/* After a conflict was settled by taking a side, the base's ids may not be this side's. */
static bergy_status check_descent(const bergy_metadata *base, const bergy_metadata *side,
                                  bergy_error *err)
{
    for (size_t i = 0; i < side->schema_count; i++) {
        if (bergy_type_equal(side->schemas[i]->root, base->schema->root))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_CONFLICT, "one side never had the columns of the merge base");
}

static const char *key_of(bergy_arena *arena, const bergy_json *field)
{
    return bergy_json_text(arena, bergy_json_get(field, "id"));
}

/* A schema's columns by id, and their ids in order. */
typedef struct columns {
    bergy_json *schema;
    bergy_json *by_id;
    bergy_json *order;
} columns;

static columns columns_of(bergy_arena *arena, const bergy_schema *schema)
{
    columns out = {bergy_json_copy(arena, bergy_schema_to_json(arena, schema)),
                   bergy_json_object(arena), bergy_json_array(arena)};
    const bergy_json *fields = bergy_json_get(out.schema, "fields");
    for (size_t i = 0; i < bergy_json_size(fields); i++) {
        const char *key = key_of(arena, bergy_json_at(fields, i));
        bergy_json_set(out.by_id, key, bergy_json_at(fields, i));
        bergy_json_push_string(out.order, key);
    }
    bergy_json_remove(out.schema, "fields");
    bergy_json_remove(out.schema, "schema-id");
    return out;
}

/* The ids of `order` that are members of `kept`, then its other members. */
static bergy_json *arrange(bergy_arena *arena, const bergy_json *order, const bergy_json *kept)
{
    bergy_json *out = bergy_json_array(arena);
    bergy_json *rest = bergy_json_copy(arena, kept);
    for (size_t i = 0; i < bergy_json_size(order); i++) {
        const char *key = bergy_json_as_string(bergy_json_at(order, i));
        if (bergy_json_get(rest, key))
            bergy_json_push_string(out, key);
        bergy_json_remove(rest, key);
    }
    for (bergy_json_member member = {0}; bergy_json_next(&member, rest);)
        bergy_json_push_string(out, member.key);
    return out;
}

static bergy_status merge_columns(bergy_json *out, bergy_arena *arena, columns base, columns source,
                                  columns target, bergy_error *err)
{
    bergy_json *kept;
    const bergy_json *order;
    bergy_json_sides sides = {base.by_id, source.by_id, target.by_id};
    const char *clash = merge_members(&kept, arena, sides);
    if (clash) {
        const bergy_json *field = bergy_json_get(base.by_id, clash);
        return bergy_fail(
            err, BERGY_CONFLICT, "column \"%s\" was changed on both sides",
            bergy_json_get_string(field ? field : bergy_json_get(source.by_id, clash), "name"));
    }
    bergy_json_sides orders = {arrange(arena, base.order, kept), arrange(arena, source.order, kept),
                               arrange(arena, target.order, kept)};
    if (!three_way(&order, orders))
        return bergy_fail(err, BERGY_CONFLICT, "columns were moved on both sides");
    bergy_json *fields = bergy_json_set_array(out, "fields");
    for (size_t i = 0; i < bergy_json_size(order); i++)
        bergy_json_push(fields,
                        bergy_json_get(kept, bergy_json_as_string(bergy_json_at(order, i))));
    if (bergy_json_size(fields) == 0)
        return bergy_fail(err, BERGY_CONFLICT, "the two sides together drop every column");
    return BERGY_OK;
}

bergy_status bergy_three_way_schema(const bergy_json **out, bergy_arena *arena,
                                    const bergy_metadata *base, const bergy_metadata *source,
                                    const bergy_metadata *target, bergy_error *err)
{
    BERGY_TRY(check_descent(base, source, err));
    BERGY_TRY(check_descent(base, target, err));
    BERGY_TRY(check_ids(arena, source->schema->root, base, source, target, err));
    BERGY_TRY(check_ids(arena, target->schema->root, base, target, source, err));
    columns old = columns_of(arena, base->schema);
    columns theirs = columns_of(arena, source->schema);
    columns ours = columns_of(arena, target->schema);
    bergy_json *schema;
    BERGY_TRY(bergy_three_way_members(&schema, arena,
                                      (bergy_json_sides){old.schema, theirs.schema, ours.schema},
                                      "the schema's", err));
    *out = schema;
    return merge_columns(schema, arena, old, theirs, ours, err);
}
