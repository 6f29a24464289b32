/* Updates to a table's format version, schemas, partition specs and sort orders. */
#include <inttypes.h>

#include "format/apply/table_updates.h"

static int format_version(const bergy_builder *builder)
{
    return (int)bergy_builder_int(builder, "format-version");
}

bergy_status bergy_apply_upgrade_format_version(bergy_builder *builder, const bergy_json *update,
                                                bergy_error *err)
{
    int version;
    int old = format_version(builder);
    BERGY_TRY(bergy_document_read_version(&version, update, BERGY_FORMAT_VERSION_MAX, err));
    if (version < old)
        return bergy_fail(err, BERGY_INVALID, "cannot downgrade a v%d table to v%d", old, version);
    bergy_json_set_int(builder->document, "format-version", version);
    if (old < 2 && version >= 2)
        bergy_json_set_int(builder->document, "last-sequence-number", 0);
    if (old < 3 && version >= 3)
        bergy_json_set_int(builder->document, "next-row-id", 0);
    return BERGY_OK;
}

static bergy_status current_schema(const bergy_schema **out, const bergy_builder *builder,
                                   bergy_error *err)
{
    const bergy_json *json = bergy_builder_current(builder, BERGY_PART_SCHEMA);
    if (!json)
        return bergy_fail(err, BERGY_INVALID, "the table has no current schema");
    return bergy_schema_from_json(out, builder->scratch, json, err);
}

bergy_status bergy_apply_add_schema(bergy_builder *builder, const bergy_json *update,
                                    bergy_error *err)
{
    const bergy_schema *schema;
    int32_t last_id = 0;
    BERGY_TRY(bergy_json_read_int32(&last_id, update, "last-column-id", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_builder_add_schema(&schema, builder, update, format_version(builder), err));
    bergy_builder_raise(builder, "last-column-id", last_id);
    bergy_builder_raise(builder, "last-column-id", bergy_schema_highest_field_id(schema));
    return BERGY_OK;
}

bergy_status bergy_apply_set_current_schema(bergy_builder *builder, const bergy_json *update,
                                            bergy_error *err)
{
    return bergy_builder_select(builder, BERGY_PART_SCHEMA, update, "schema-id", err);
}

static bergy_status remove_parts(bergy_builder *builder, bergy_part part, const bergy_json *update,
                                 const char *key, bergy_error *err)
{
    const bergy_part_keys *keys = &BERGY_PART_KEYS[part];
    bergy_map ids;
    BERGY_TRY(bergy_builder_read_ids(&ids, builder, update, key, err));
    int64_t current = bergy_builder_int(builder, keys->current);
    if (bergy_map_has(&ids, BERGY_KEY(current)))
        return bergy_fail(err, BERGY_INVALID, "cannot remove the current %s", keys->noun);
    bergy_builder_remove(builder, keys->list, keys->id, &ids);
    return BERGY_OK;
}

bergy_status bergy_apply_remove_schemas(bergy_builder *builder, const bergy_json *update,
                                        bergy_error *err)
{
    return remove_parts(builder, BERGY_PART_SCHEMA, update, "schema-ids", err);
}

bergy_status bergy_apply_remove_partition_specs(bergy_builder *builder, const bergy_json *update,
                                                bergy_error *err)
{
    return remove_parts(builder, BERGY_PART_SPEC, update, "spec-ids", err);
}

typedef BERGY_VECTOR(const bergy_spec *) spec_list;

/* Readers match partition values by field id, so an id must keep its meaning. */
static bool changes_meaning(const bergy_partition_field *field, const spec_list *specs)
{
    bool used = false;
    for (size_t i = 0; i < specs->count; i++) {
        for (size_t j = 0; j < specs->items[i]->field_count; j++) {
            const bergy_partition_field *other = &specs->items[i]->fields[j];
            if (other->field_id != field->field_id)
                continue;
            if (other->source_id == field->source_id &&
                (bergy_transform_equal(other->transform, field->transform) ||
                 other->transform.kind == BERGY_TRANSFORM_VOID ||
                 field->transform.kind == BERGY_TRANSFORM_VOID))
                return false;
            used = true;
        }
    }
    return used;
}

static bergy_status claim_field_ids(bergy_builder *builder, const bergy_spec *spec,
                                    const spec_list *others, bergy_error *err)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        const bergy_partition_field *field = &spec->fields[i];
        if (format_version(builder) == 1 &&
            field->field_id != BERGY_PARTITION_FIELD_ID_START + (int32_t)i)
            return bergy_fail(err, BERGY_INVALID,
                              "a v1 table must number its partition fields in order from %d",
                              BERGY_PARTITION_FIELD_ID_START);
        if (format_version(builder) > 1 && changes_meaning(field, others))
            return bergy_fail(err, BERGY_INVALID,
                              "partition field \"%s\" has id %d, which belongs to another field",
                              field->name, field->field_id);
        bergy_builder_raise(builder, "last-partition-id", field->field_id);
    }
    return BERGY_OK;
}

bergy_status bergy_apply_add_spec(bergy_builder *builder, const bergy_json *update,
                                  bergy_error *err)
{
    bergy_json *json;
    const bergy_spec *spec;
    const bergy_schema *schema;
    BERGY_TRY(bergy_builder_take(&json, builder, BERGY_PART_SPEC, update, "spec", 0, err));
    BERGY_TRY(bergy_spec_from_json(&spec, builder->scratch, json, err));
    BERGY_TRY(current_schema(&schema, builder, err));
    BERGY_TRY(bergy_spec_validate(spec, schema, err));

    const bergy_json *list = bergy_builder_list(builder, BERGY_PART_SPEC);
    spec_list others = {0};
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        const bergy_spec *other;
        BERGY_TRY(bergy_spec_from_json(&other, builder->scratch, bergy_json_at(list, i), err));
        if (bergy_spec_same(spec, other)) {
            builder->last_added[BERGY_PART_SPEC] = bergy_json_at(list, i);
            return BERGY_OK;
        }
        BERGY_PUSH(builder->scratch, &others, other);
    }
    BERGY_TRY(claim_field_ids(builder, spec, &others, err));
    bergy_builder_add(builder, BERGY_PART_SPEC, bergy_spec_to_json(builder->scratch, spec));
    return BERGY_OK;
}

bergy_status bergy_apply_set_default_spec(bergy_builder *builder, const bergy_json *update,
                                          bergy_error *err)
{
    return bergy_builder_select(builder, BERGY_PART_SPEC, update, "spec-id", err);
}

bergy_status bergy_apply_add_sort_order(bergy_builder *builder, const bergy_json *update,
                                        bergy_error *err)
{
    bergy_json *json;
    const bergy_sort_order *order;
    const bergy_schema *schema;
    BERGY_TRY(
        bergy_builder_take(&json, builder, BERGY_PART_SORT_ORDER, update, "sort-order", 1, err));
    if (bergy_json_size(bergy_json_get(json, "fields")) == 0)
        bergy_json_set_int(json, "order-id", 0);
    BERGY_TRY(bergy_sort_order_from_json(&order, builder->scratch, json, err));
    BERGY_TRY(current_schema(&schema, builder, err));
    BERGY_TRY(bergy_sort_order_validate(order, schema, err));

    const bergy_json *list = bergy_builder_list(builder, BERGY_PART_SORT_ORDER);
    for (size_t i = 0; i < bergy_json_size(list); i++) {
        const bergy_sort_order *other;
        BERGY_TRY(
            bergy_sort_order_from_json(&other, builder->scratch, bergy_json_at(list, i), err));
        if (bergy_sort_order_same(order, other)) {
            builder->last_added[BERGY_PART_SORT_ORDER] = bergy_json_at(list, i);
            return BERGY_OK;
        }
    }
    bergy_builder_add(builder, BERGY_PART_SORT_ORDER,
                      bergy_sort_order_to_json(builder->scratch, order));
    return BERGY_OK;
}

bergy_status bergy_apply_set_default_sort_order(bergy_builder *builder, const bergy_json *update,
                                                bergy_error *err)
{
    return bergy_builder_select(builder, BERGY_PART_SORT_ORDER, update, "sort-order-id", err);
}

/* A snapshot that lost its schema would be read with the wrong columns. */
static bergy_status check_snapshot_schemas(const bergy_builder *builder, bergy_error *err)
{
    const bergy_json *before = bergy_json_get(builder->base, "schemas");
    const bergy_json *after = bergy_builder_list(builder, BERGY_PART_SCHEMA);
    for (size_t i = before == after ? builder->first_new_snapshot : 0;
         i < builder->history.snapshots.count; i++) {
        const bergy_snapshot *snapshot = &builder->history.snapshots.items[i];
        int64_t id = snapshot->schema_id;
        if (id != BERGY_ABSENT && !bergy_document_find(after, "schema-id", id) &&
            (i >= builder->first_new_snapshot || bergy_document_find(before, "schema-id", id)))
            return bergy_fail(err, BERGY_INVALID, "snapshot %" PRId64 " needs schema %" PRId64,
                              snapshot->id, id);
    }
    return BERGY_OK;
}

static bergy_status check_agreement(const bergy_builder *builder, bergy_error *err)
{
    const bergy_schema *schema;
    const bergy_spec *spec;
    const bergy_sort_order *order;
    BERGY_TRY(current_schema(&schema, builder, err));
    BERGY_TRY(bergy_spec_from_json(&spec, builder->scratch,
                                   bergy_builder_current(builder, BERGY_PART_SPEC), err));
    BERGY_TRY(bergy_sort_order_from_json(
        &order, builder->scratch, bergy_builder_current(builder, BERGY_PART_SORT_ORDER), err));
    BERGY_TRY(bergy_spec_validate(spec, schema, err));
    return bergy_sort_order_validate(order, schema, err);
}

bergy_status bergy_apply_finish_layout(bergy_builder *builder, bergy_error *err)
{
    bool changed = false;
    for (bergy_part part = BERGY_PART_SCHEMA; part <= BERGY_PART_SORT_ORDER; part++) {
        if (!bergy_builder_current(builder, part))
            return bergy_fail(err, BERGY_INVALID, "the table has no current %s",
                              BERGY_PART_KEYS[part].noun);
        changed |= bergy_builder_changed(builder, BERGY_PART_KEYS[part].current);
    }
    if (changed)
        BERGY_TRY(check_agreement(builder, err));
    BERGY_TRY(check_snapshot_schemas(builder, err));

    /* The oldest readers of v1 know only these two. */
    if (format_version(builder) == 1) {
        bergy_json_set(builder->document, "schema",
                       bergy_builder_current(builder, BERGY_PART_SCHEMA));
        bergy_json_set(builder->document, "partition-spec",
                       bergy_json_get(bergy_builder_current(builder, BERGY_PART_SPEC), "fields"));
    } else {
        bergy_json_remove(builder->document, "schema");
        bergy_json_remove(builder->document, "partition-spec");
    }
    return BERGY_OK;
}
