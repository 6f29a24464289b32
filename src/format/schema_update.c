#include "format/schema_update.h"

#include <string.h>

#include "base/text.h"
#include "format/column_properties.h"

bergy_schema_update bergy_schema_update_begin(bergy_arena *arena, const bergy_metadata *base)
{
    return (bergy_schema_update){arena, base, *base->schema, base->last_column_id};
}

/* Where a field stands in the schema being edited. */
typedef struct place {
    const bergy_field *field;
    const char *name; /* In full. */
    int32_t parent_id;
    const bergy_type *parent;
    size_t index;
    bool in_key; /* It is the key of a map, or inside one. */
} place;

static place locate(const bergy_schema_update *update, int32_t id)
{
    bergy_field_path path = bergy_schema_path(update->arena, &update->schema, id);
    place found = {.parent_id = BERGY_SCHEMA_ROOT, .parent = update->schema.root};

    for (size_t i = 0; i < path.count; i++) {
        if (found.field) {
            found.parent_id = found.field->id;
            found.parent = found.field->type;
        }
        found.field = path.items[i];
        found.index = (size_t)(found.field - found.parent->fields);
        found.in_key |= found.parent->kind == BERGY_TYPE_MAP && found.index == 0;
    }
    assert(found.field);
    found.name = bergy_schema_field_name(update->arena, &update->schema, id);
    return found;
}

/* A copy of `type` that has `field` in place of the one with its id. */
static const bergy_type *with_field(bergy_arena *arena, const bergy_type *type,
                                    const bergy_field *field)
{
    size_t count = type->field_count;
    bergy_field *fields = bergy_arena_copy(arena, type->fields, count * sizeof *fields);

    for (size_t i = 0; i < count; i++) {
        if (fields[i].id == field->id)
            fields[i] = *field;
        else if (bergy_type_field(fields[i].type, field->id))
            fields[i].type = with_field(arena, fields[i].type, field);
    }
    return bergy_type_nested(arena, type->kind, fields, count);
}

static void put_field(bergy_schema_update *update, const bergy_field *field)
{
    update->schema.root = with_field(update->arena, update->schema.root, field);
}

static void put_type(bergy_schema_update *update, int32_t id, const bergy_type *type)
{
    if (id == BERGY_SCHEMA_ROOT) {
        update->schema.root = type;
        return;
    }
    bergy_field field = *locate(update, id).field;
    field.type = type;
    put_field(update, &field);
}

/* A copy of a struct that gains `added` at `index` or, if that is NULL, loses the field there. */
static const bergy_type *splice(bergy_arena *arena, const bergy_type *type, size_t index,
                                const bergy_field *added)
{
    BERGY_VECTOR(bergy_field) fields = {0};

    for (size_t i = 0; i <= type->field_count; i++) {
        if (i == index && added)
            BERGY_PUSH(arena, &fields, *added);
        if (i < type->field_count && (i != index || added))
            BERGY_PUSH(arena, &fields, type->fields[i]);
    }
    return bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields.items, fields.count);
}

static bergy_status check_in_struct(place at, const char *action, bergy_error *err)
{
    if (at.parent->kind != BERGY_TYPE_STRUCT)
        return bergy_fail(err, BERGY_INVALID, "cannot %s \"%s\": it is the %s of a %s", action,
                          at.name, at.field->name,
                          at.parent->kind == BERGY_TYPE_LIST ? "list" : "map");
    return BERGY_OK;
}

/* Keys that were distinct must stay so, and other engines refuse any change to one. */
static bergy_status check_not_key(place at, bergy_error *err)
{
    if (at.in_key)
        return bergy_fail(err, BERGY_INVALID, "cannot change \"%s\": the keys of a map are fixed",
                          at.name);
    return BERGY_OK;
}

/* `self` may have the name already. */
static bergy_status check_name_is_free(const bergy_type *parent, const char *name,
                                       const bergy_field *self, bergy_error *err)
{
    if (name[0] == '\0')
        return bergy_fail(err, BERGY_INVALID, "a column's name cannot be empty");
    for (size_t i = 0; i < parent->field_count; i++) {
        const bergy_field *other = &parent->fields[i];
        if (other != self && bergy_text_equal_folded(other->name, name))
            return bergy_fail(err, BERGY_EXISTS, "column \"%s\" already exists", other->name);
    }
    return BERGY_OK;
}

bergy_status bergy_schema_update_add(bergy_schema_update *update, int32_t parent_id,
                                     const bergy_field *field, bergy_error *err)
{
    const bergy_type *parent = update->schema.root;

    if (parent_id != BERGY_SCHEMA_ROOT) {
        place at = locate(update, parent_id);
        const bergy_type *outer = at.field->type;
        BERGY_TRY(check_not_key(at, err));
        parent = bergy_type_inner_struct(outer);
        if (!parent)
            return bergy_fail(err, BERGY_INVALID, "cannot add a field to \"%s\", of type %s",
                              at.name, bergy_type_name(update->arena, outer));
        if (parent != outer)
            parent_id = outer->fields[outer->field_count - 1].id;
    }
    BERGY_TRY(check_name_is_free(parent, field->name, NULL, err));
    if (field->required && !field->initial_default)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot add \"%s\" as NOT NULL without a default, which needs format "
                          "version 3: older rows would have no value",
                          field->name);

    if (update->last_column_id == INT32_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the table has used up its field ids");

    const bergy_type *alone = bergy_type_nested(update->arena, BERGY_TYPE_STRUCT, field, 1);
    alone = bergy_type_assign_ids(update->arena, alone, &update->last_column_id);
    put_type(update, parent_id, splice(update->arena, parent, parent->field_count, alone->fields));
    return BERGY_OK;
}

static bool holds(const bergy_field *field, int32_t id)
{
    return field->id == id || bergy_type_field(field->type, id);
}

static bergy_status check_unneeded(const bergy_schema_update *update, place at, bergy_error *err)
{
    const bergy_spec *spec = update->base->spec;
    const bergy_sort_order *order = update->base->sort_order;

    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *user = &spec->fields[i];
        if (user->transform.kind != BERGY_TRANSFORM_VOID && holds(at.field, user->source_id))
            return bergy_fail(err, BERGY_INVALID,
                              "cannot drop \"%s\": partition field \"%s\" needs it", at.name,
                              user->name);
    }
    for (size_t i = 0; i < order->field_count; i++) {
        if (holds(at.field, order->fields[i].source_id))
            return bergy_fail(err, BERGY_INVALID, "cannot drop \"%s\": the sort order needs it",
                              at.name);
    }
    for (size_t i = 0; i < update->schema.identifier_count; i++) {
        if (holds(at.field, update->schema.identifier_ids[i]))
            return bergy_fail(err, BERGY_INVALID,
                              "cannot drop \"%s\": the identifier fields need it", at.name);
    }
    return BERGY_OK;
}

bergy_status bergy_schema_update_drop(bergy_schema_update *update, int32_t id, bergy_error *err)
{
    place at = locate(update, id);

    BERGY_TRY(check_in_struct(at, "drop", err));
    BERGY_TRY(check_not_key(at, err));
    BERGY_TRY(check_unneeded(update, at, err));
    /* Parquet cannot store a struct with no fields. */
    if (at.parent->field_count == 1)
        return bergy_fail(err, BERGY_INVALID, "cannot drop \"%s\": it is the only %s", at.name,
                          at.parent_id == BERGY_SCHEMA_ROOT ? "column" : "field of its struct");
    put_type(update, at.parent_id, splice(update->arena, at.parent, at.index, NULL));
    return BERGY_OK;
}

bergy_status bergy_schema_update_rename(bergy_schema_update *update, int32_t id, const char *name,
                                        bergy_error *err)
{
    place at = locate(update, id);
    bergy_field field = *at.field;

    BERGY_TRY(check_in_struct(at, "rename", err));
    BERGY_TRY(check_not_key(at, err));
    BERGY_TRY(check_name_is_free(at.parent, name, at.field, err));
    field.name = name;
    put_field(update, &field);
    return BERGY_OK;
}

bergy_status bergy_schema_update_move(bergy_schema_update *update, int32_t id,
                                      const bergy_field *after, bergy_error *err)
{
    place at = locate(update, id);
    size_t index = 0;

    BERGY_TRY(check_in_struct(at, "move", err));
    BERGY_TRY(check_not_key(at, err));
    if (after) {
        place anchor = locate(update, after->id);
        if (after->id == id)
            return bergy_fail(err, BERGY_INVALID, "cannot move \"%s\" after itself", at.name);
        if (anchor.parent_id != at.parent_id)
            return bergy_fail(err, BERGY_INVALID,
                              "cannot move \"%s\" after \"%s\": they are not in the same struct",
                              at.name, anchor.name);
        index = anchor.index < at.index ? anchor.index + 1 : anchor.index;
    }
    const bergy_type *rest = splice(update->arena, at.parent, at.index, NULL);
    put_type(update, at.parent_id, splice(update->arena, rest, index, at.field));
    return BERGY_OK;
}

/* Files written under any spec keep their partition values, which a date must still produce. */
static bergy_status check_date_partitions(const bergy_schema_update *update, place at,
                                          bergy_error *err)
{
    for (size_t i = 0; i < update->base->spec_count; i++) {
        const bergy_spec *spec = update->base->specs[i];
        for (size_t j = 0; j < spec->field_count; j++) {
            bergy_transform_kind kind = spec->fields[j].transform.kind;
            bool steady = kind == BERGY_TRANSFORM_YEAR || kind == BERGY_TRANSFORM_MONTH ||
                          kind == BERGY_TRANSFORM_DAY || kind == BERGY_TRANSFORM_VOID;
            if (spec->fields[j].source_id == at.field->id && !steady)
                return bergy_fail(err, BERGY_INVALID,
                                  "cannot widen \"%s\": that would change the values of "
                                  "partition field \"%s\"",
                                  at.name, spec->fields[j].name);
        }
    }
    return BERGY_OK;
}

static bergy_status widen_default(const bergy_json **json, bergy_arena *arena,
                                  const bergy_type *from, const bergy_type *to, bergy_error *err)
{
    const int64_t micros_per_day = INT64_C(86400) * 1000 * 1000;
    int64_t per_day = to->kind == BERGY_TYPE_TIMESTAMP_NS ? micros_per_day * 1000 : micros_per_day;
    bergy_value value;

    if (!*json)
        return BERGY_OK;
    BERGY_TRY(bergy_value_from_json(&value, arena, from, *json, err));
    if (from->kind == BERGY_TYPE_DATE &&
        __builtin_mul_overflow(value.integer, per_day, &value.integer))
        return bergy_fail(err, BERGY_INVALID, "the default %s does not fit in type %s",
                          bergy_json_text(arena, *json), bergy_type_name(arena, to));
    *json = bergy_value_to_json(arena, to, &value);
    return BERGY_OK;
}

static bergy_status widen_nested(bergy_schema_update *update, place at, const bergy_type *type,
                                 bergy_error *err)
{
    const bergy_type *old = at.field->type;
    const bergy_field *previous = NULL;

    for (size_t i = 0; i < old->field_count; i++) {
        if (!bergy_type_field_named(type, old->fields[i].name))
            return bergy_fail(err, BERGY_INVALID,
                              "the new type of \"%s\" lacks field \"%s\": drop or rename that "
                              "field by itself",
                              at.name, old->fields[i].name);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *wanted = &type->fields[i];
        const bergy_field *field = bergy_type_field_named(old, wanted->name);
        if (field) {
            BERGY_TRY(bergy_schema_update_widen(update, field->id, wanted->type, err));
            BERGY_TRY(bergy_schema_update_set_required(update, field->id, wanted->required, err));
            if (wanted->doc)
                BERGY_TRY(bergy_schema_update_set_doc(update, field->id, wanted->doc, err));
        } else {
            BERGY_TRY(bergy_schema_update_add(update, at.field->id, wanted, err));
            field = bergy_type_field_named(locate(update, at.field->id).field->type, wanted->name);
        }
        if (locate(update, field->id).index != i)
            BERGY_TRY(bergy_schema_update_move(update, field->id, previous, err));
        previous = field;
    }
    return BERGY_OK;
}

bergy_status bergy_schema_update_widen(bergy_schema_update *update, int32_t id,
                                       const bergy_type *type, bergy_error *err)
{
    bergy_arena *arena = update->arena;
    place at = locate(update, id);
    bergy_field field = *at.field;
    const bergy_type *old = field.type;

    if (bergy_type_is_nested(old) && old->kind == type->kind)
        return widen_nested(update, at, type, err);
    if (bergy_type_equal(old, type))
        return BERGY_OK;
    if (!bergy_type_promotes(old, type, update->base->format_version))
        return bergy_fail(err, BERGY_INVALID, "cannot change the type of \"%s\" from %s to %s: %s",
                          at.name, bergy_type_name(arena, old), bergy_type_name(arena, type),
                          bergy_type_promotes(old, type, 3)
                              ? "that needs format version 3"
                              : "an int widens to a long, a float to a double, and a decimal to "
                                "more digits at the same scale");
    BERGY_TRY(check_not_key(at, err));
    if (old->kind == BERGY_TYPE_DATE)
        BERGY_TRY(check_date_partitions(update, at, err));
    BERGY_TRY(widen_default(&field.initial_default, arena, old, type, err));
    BERGY_TRY(widen_default(&field.write_default, arena, old, type, err));
    field.type = bergy_type_assign_ids(arena, type, &update->last_column_id);
    put_field(update, &field);
    return BERGY_OK;
}

bergy_status bergy_schema_update_set_required(bergy_schema_update *update, int32_t id,
                                              bool required, bergy_error *err)
{
    place at = locate(update, id);
    bergy_field field = *at.field;

    if (field.required == required)
        return BERGY_OK;
    BERGY_TRY(check_not_key(at, err));
    if (required && update->base->snapshot_count > 0)
        return bergy_fail(err, BERGY_INVALID,
                          "cannot make \"%s\" NOT NULL: the table's snapshots may hold nulls",
                          at.name);
    field.required = required;
    put_field(update, &field);
    return BERGY_OK;
}

bergy_status bergy_schema_update_set_doc(bergy_schema_update *update, int32_t id, const char *doc,
                                         bergy_error *err)
{
    place at = locate(update, id);
    bergy_field field = *at.field;

    BERGY_TRY(check_in_struct(at, "comment on", err));
    field.doc = doc;
    put_field(update, &field);
    return BERGY_OK;
}

bergy_status bergy_schema_update_set_default(bergy_schema_update *update, int32_t id,
                                             const bergy_json *value, bergy_error *err)
{
    place at = locate(update, id);
    bergy_field field = *at.field;

    BERGY_TRY(check_in_struct(at, "give a default to", err));
    BERGY_TRY(check_not_key(at, err));
    if (value && update->base->format_version < 3)
        return bergy_fail(err, BERGY_INVALID, "a default for \"%s\" needs format version 3",
                          at.name);
    field.write_default = value;
    put_field(update, &field);
    return BERGY_OK;
}

void bergy_schema_update_set_identifiers(bergy_schema_update *update, const int32_t *ids,
                                         size_t count)
{
    int32_t *distinct = BERGY_NEW_ARRAY(update->arena, int32_t, count);

    update->schema.identifier_ids = distinct;
    update->schema.identifier_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!bergy_schema_is_identifier(&update->schema, ids[i]))
            distinct[update->schema.identifier_count++] = ids[i];
    }
}

/* Iceberg's Java library cannot load a table in which any spec has another column's name. */
static bergy_status check_partition_names(const bergy_schema_update *update, bergy_error *err)
{
    for (size_t i = 0; i < update->base->spec_count; i++) {
        const bergy_spec *spec = update->base->specs[i];
        for (size_t j = 0; j < spec->field_count; j++) {
            const bergy_partition_field *field = &spec->fields[j];
            const bergy_field *column = bergy_type_field_named(update->schema.root, field->name);
            if (!column || column->id == field->source_id ||
                strcmp(column->name, field->name) != 0 ||
                !bergy_schema_field(&update->schema, field->source_id))
                continue;
            const bergy_field *was = bergy_schema_field(update->base->schema, column->id);
            if (!was || strcmp(was->name, column->name) != 0)
                return bergy_fail(err, BERGY_INVALID,
                                  "a column cannot be called \"%s\": a partition field has that "
                                  "name",
                                  column->name);
        }
    }
    return BERGY_OK;
}

static void require_int(bergy_change *change, const char *type, const char *key, int64_t value)
{
    bergy_json_set_int(bergy_change_require(change, type), key, value);
}

void bergy_change_require_definition(bergy_change *change, const bergy_metadata *base)
{
    if (base->uuid)
        bergy_json_set_string(bergy_change_require(change, "assert-table-uuid"), "uuid",
                              base->uuid);
    require_int(change, "assert-current-schema-id", "current-schema-id", base->schema->id);
    require_int(change, "assert-last-assigned-field-id", "last-assigned-field-id",
                base->last_column_id);
    require_int(change, "assert-default-spec-id", "default-spec-id", base->spec->id);
    require_int(change, "assert-last-assigned-partition-id", "last-assigned-partition-id",
                base->last_partition_id);
    require_int(change, "assert-default-sort-order-id", "default-sort-order-id",
                base->sort_order->id);
}

bergy_status bergy_schema_update_finish(bergy_change *change, const bergy_schema_update *update,
                                        bergy_error *err)
{
    const bergy_metadata *base = update->base;
    const bergy_schema *schema = &update->schema;

    if (bergy_schema_same(schema, base->schema))
        return BERGY_OK;
    BERGY_TRY(bergy_schema_validate(schema, base->format_version, err));
    BERGY_TRY(check_partition_names(update, err));

    bergy_change_require_definition(change, base);
    /* The schema gets its id when the change is applied. */
    bergy_json *added = bergy_change_update(change, "add-schema");
    bergy_json_set(added, "schema", bergy_schema_to_json(update->arena, schema));
    bergy_json_set_int(added, "last-column-id", update->last_column_id);
    bergy_json_set_int(bergy_change_update(change, "set-current-schema"), "schema-id", -1);
    return bergy_column_properties_follow(change, update->arena, base, schema, err);
}
