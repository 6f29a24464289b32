/* Stating the usual changes to a table. Applying them is in apply/. */
#include "format/table_change.h"

#include <stdio.h>

#include "base/system.h"

/* A definition while it takes the ids that the table will use. */
typedef struct layout {
    bergy_arena *arena;
    const bergy_metadata *base; /* NULL for a new table. */
    int64_t last_column_id;     /* These two are wider than an id, so that running out shows. */
    int64_t last_partition_id;
    bergy_map columns; /* From the definition's field ids to the renumbered fields. */
} layout;

static const bergy_field *field_named(const bergy_type *type, const char *name)
{
    for (size_t i = 0; type && i < type->field_count; i++)
        if (bergy_text_equal(type->fields[i].name, name))
            return &type->fields[i];
    return NULL;
}

/* An id that changed its type would make the old files unreadable after a rollback. */
static const bergy_field *predecessor(const bergy_field *field, const bergy_type *old_parent)
{
    const bergy_field *old = field_named(old_parent, field->name);
    if (!old || old->type->kind != field->type->kind)
        return NULL;
    return bergy_type_is_nested(old->type) || bergy_type_equal(old->type, field->type) ? old : NULL;
}

/* As in Java, siblings are numbered before any of their children. */
static const bergy_type *renumber(layout *plan, const bergy_type *type, const bergy_type *old_type)
{
    if (!bergy_type_is_nested(type))
        return type;
    bergy_field *fields = BERGY_NEW_ARRAY(plan->arena, bergy_field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *old = predecessor(&type->fields[i], old_type);
        fields[i] = type->fields[i];
        fields[i].id = old ? old->id : (int32_t)++plan->last_column_id;
        bergy_map_put(&plan->columns, BERGY_KEY(type->fields[i].id), &fields[i]);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *old = predecessor(&type->fields[i], old_type);
        fields[i].type = renumber(plan, fields[i].type, old ? old->type : NULL);
    }
    return bergy_type_nested(plan->arena, type->kind, fields, type->field_count);
}

static bergy_status map_column(int32_t *id, const layout *plan, bergy_error *err)
{
    const bergy_field *field = bergy_map_get(&plan->columns, BERGY_KEY(*id));
    if (!field)
        return bergy_fail(err, BERGY_INVALID, "the schema has no field %d", *id);
    *id = field->id;
    return BERGY_OK;
}

static void add_and_select(bergy_change *change, const char *add, const char *key,
                           const bergy_json *value, const char *select)
{
    char id_key[32];
    snprintf(id_key, sizeof id_key, "%s-id", key);
    bergy_json_set(bergy_change_update(change, add), key, value);
    bergy_json_set_int(bergy_change_update(change, select), id_key, -1);
}

static bergy_status state_schema(bergy_change *change, layout *plan, const bergy_schema *given,
                                 bergy_error *err)
{
    bergy_schema schema = *given;
    schema.id = 0;
    schema.root = renumber(plan, given->root, plan->base ? plan->base->schema->root : NULL);
    if (plan->last_column_id > INT32_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the table has used up its field ids");
    int32_t *ids = BERGY_NEW_ARRAY(plan->arena, int32_t, given->identifier_count);
    for (size_t i = 0; i < given->identifier_count; i++) {
        ids[i] = given->identifier_ids[i];
        BERGY_TRY(map_column(&ids[i], plan, err));
    }
    schema.identifier_ids = ids;
    add_and_select(change, "add-schema", "schema", bergy_schema_to_json(plan->arena, &schema),
                   "set-current-schema");
    return BERGY_OK;
}

typedef BERGY_VECTOR(bergy_partition_field) partition_fields;

static bool same_values(const bergy_partition_field *a, const bergy_partition_field *b)
{
    return a->source_id == b->source_id && bergy_transform_equal(a->transform, b->transform);
}

static int32_t partition_field_id(layout *plan, const bergy_partition_field *field)
{
    for (size_t i = plan->base ? plan->base->spec_count : 0; i-- > 0;) {
        const bergy_spec *spec = plan->base->specs[i];
        for (size_t j = 0; j < spec->field_count; j++)
            if (same_values(field, &spec->fields[j]))
                return spec->fields[j].field_id;
    }
    return (int32_t)++plan->last_partition_id;
}

/* In v1 a field's position is its id, so the old fields stay, as void ones if they are unwanted. */
static partition_fields number_as_v1(layout *plan, partition_fields wanted)
{
    const bergy_spec *old = plan->base->spec;
    bool *placed = BERGY_NEW_ARRAY(plan->arena, bool, wanted.count);
    partition_fields fields = {0};
    for (size_t i = 0; i < old->field_count; i++) {
        bergy_partition_field field = old->fields[i];
        field.transform = (bergy_transform){BERGY_TRANSFORM_VOID};
        field.name = bergy_text_format(plan->arena, "%s_%d", field.name, field.field_id);
        for (size_t j = 0; j < wanted.count; j++) {
            if (!placed[j] && same_values(&wanted.items[j], &old->fields[i])) {
                field = wanted.items[j];
                placed[j] = true;
                break;
            }
        }
        BERGY_PUSH(plan->arena, &fields, field);
    }
    for (size_t j = 0; j < wanted.count; j++)
        if (!placed[j])
            BERGY_PUSH(plan->arena, &fields, wanted.items[j]);
    for (size_t i = 0; i < fields.count; i++)
        fields.items[i].field_id = BERGY_PARTITION_FIELD_ID_START + (int32_t)i;
    return fields;
}

static bergy_status state_spec(bergy_change *change, layout *plan, const bergy_spec *given,
                               int64_t format_version, bergy_error *err)
{
    partition_fields fields = {0};
    for (size_t i = 0; given && i < given->field_count; i++) {
        bergy_partition_field field = given->fields[i];
        BERGY_TRY(map_column(&field.source_id, plan, err));
        field.field_id = partition_field_id(plan, &field);
        BERGY_PUSH(plan->arena, &fields, field);
    }
    if (plan->last_partition_id > INT32_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the table has used up its partition field ids");
    if (plan->base && format_version == 1)
        fields = number_as_v1(plan, fields);
    bergy_spec spec = {.fields = fields.items, .field_count = fields.count};
    add_and_select(change, "add-spec", "spec", bergy_spec_to_json(plan->arena, &spec),
                   "set-default-spec");
    return BERGY_OK;
}

static bergy_status state_sort_order(bergy_change *change, layout *plan,
                                     const bergy_sort_order *given, bergy_error *err)
{
    size_t count = given ? given->field_count : 0;
    bergy_sort_field *fields = BERGY_NEW_ARRAY(plan->arena, bergy_sort_field, count);
    for (size_t i = 0; i < count; i++) {
        fields[i] = given->fields[i];
        BERGY_TRY(map_column(&fields[i].source_id, plan, err));
    }
    bergy_sort_order order = {.id = count > 0, .fields = fields, .field_count = count};
    add_and_select(change, "add-sort-order", "sort-order",
                   bergy_sort_order_to_json(plan->arena, &order), "set-default-sort-order");
    return BERGY_OK;
}

/* Reserved names are dropped, since Spark prints them in SHOW CREATE TABLE. */
static void state_properties(bergy_change *change, const layout *plan, const bergy_json *given)
{
    static const char codec[] = "write.parquet.compression-codec";
    bergy_json *updates =
        bergy_json_set_object(bergy_change_update(change, "set-properties"), "updates");
    /* Stated, because engines that find no codec assume gzip. */
    if (!plan->base || !bergy_json_get(plan->base->properties, codec))
        bergy_json_set_string(updates, codec, "zstd");
    for (bergy_json_member member = {0}; bergy_json_next(&member, given);)
        if (!bergy_property_is_reserved(member.key))
            bergy_json_set(updates, member.key, member.value);
}

static bergy_status state_table(bergy_change *change, layout *plan,
                                const bergy_table_definition *definition, bergy_error *err)
{
    int64_t version = plan->base ? plan->base->format_version : BERGY_FORMAT_VERSION_DEFAULT;
    BERGY_TRY(
        bergy_property_int(&version, definition->properties, "format-version", version, 1, err));
    bergy_json_set_int(bergy_change_update(change, "upgrade-format-version"), "format-version",
                       version);
    BERGY_TRY(state_schema(change, plan, definition->schema, err));
    BERGY_TRY(state_spec(change, plan, definition->spec, version, err));
    BERGY_TRY(state_sort_order(change, plan, definition->sort_order, err));
    if (definition->location)
        bergy_json_set_string(bergy_change_update(change, "set-location"), "location",
                              definition->location);
    state_properties(change, plan, definition->properties);
    return BERGY_OK;
}

bergy_status bergy_change_create_table(bergy_change *change, bergy_arena *arena,
                                       const bergy_table_definition *definition, bergy_error *err)
{
    layout plan = {.arena = arena,
                   .last_partition_id = BERGY_PARTITION_FIELD_ID_START - 1,
                   .columns = {.arena = arena}};
    bergy_change_require(change, "assert-create");
    bergy_json_set_string(bergy_change_update(change, "assign-uuid"), "uuid",
                          definition->uuid ? definition->uuid : bergy_random_uuid(arena));
    return state_table(change, &plan, definition, err);
}

static void require_same_table(bergy_change *change, const bergy_metadata *base)
{
    if (base->uuid)
        bergy_json_set_string(bergy_change_require(change, "assert-table-uuid"), "uuid",
                              base->uuid);
}

bergy_status bergy_change_replace_table(bergy_change *change, bergy_arena *arena,
                                        const bergy_metadata *base,
                                        const bergy_table_definition *definition, bergy_error *err)
{
    layout plan = {.arena = arena,
                   .base = base,
                   .last_column_id = base->last_column_id,
                   .last_partition_id = base->last_partition_id,
                   .columns = {.arena = arena}};
    require_same_table(change, base);
    bergy_json_set_int(bergy_change_require(change, "assert-last-assigned-field-id"),
                       "last-assigned-field-id", base->last_column_id);
    bergy_json_set_int(bergy_change_require(change, "assert-last-assigned-partition-id"),
                       "last-assigned-partition-id", base->last_partition_id);
    bergy_json_set_string(bergy_change_update(change, "remove-snapshot-ref"), "ref-name",
                          BERGY_MAIN_BRANCH);
    return state_table(change, &plan, definition, err);
}

void bergy_change_require_ref(bergy_change *change, const bergy_metadata *base, const char *name)
{
    const bergy_snapshot_ref *ref = bergy_metadata_ref(base, name);
    require_same_table(change, base);
    bergy_json *requirement = bergy_change_require(change, "assert-ref-snapshot-id");
    bergy_json_set_string(requirement, "ref", name);
    if (ref)
        bergy_json_set_int(requirement, "snapshot-id", ref->snapshot_id);
    else
        bergy_json_set(requirement, "snapshot-id", NULL);
}

void bergy_change_set_branch(bergy_change *change, const bergy_metadata *base, const char *name,
                             int64_t snapshot_id)
{
    bergy_change_require_ref(change, base, name);
    bergy_json *update = bergy_change_update(change, "set-snapshot-ref");
    const bergy_json *old = bergy_json_get(bergy_json_get(base->document, "refs"), name);
    for (bergy_json_member member = {0}; bergy_json_next(&member, old);)
        if (!bergy_json_get(update, member.key))
            bergy_json_set(update, member.key, member.value);
    bergy_json_set_string(update, "ref-name", name);
    bergy_json_set_string(update, "type", "branch");
    bergy_json_set_int(update, "snapshot-id", snapshot_id);
}

void bergy_change_set_ref(bergy_change *change, bergy_arena *arena, const bergy_metadata *base,
                          const bergy_snapshot_ref *ref)
{
    bergy_change_require_ref(change, base, ref->name);
    bergy_json *update = bergy_change_update(change, "set-snapshot-ref");
    bergy_json_set_string(update, "ref-name", ref->name);
    const bergy_json *members = bergy_snapshot_ref_to_json(arena, ref);
    for (bergy_json_member member = {0}; bergy_json_next(&member, members);)
        bergy_json_set(update, member.key, member.value);
}

int64_t bergy_change_added_snapshot_id(const bergy_change *change)
{
    for (size_t i = bergy_json_size(change->updates); i-- > 0;) {
        const bergy_json *snapshot = bergy_json_get(bergy_json_at(change->updates, i), "snapshot");
        if (snapshot)
            return bergy_json_as_int(bergy_json_get(snapshot, "snapshot-id"));
    }
    return BERGY_NO_SNAPSHOT;
}
