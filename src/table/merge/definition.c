/* Merging all of a table but its snapshots. */
#include "format/three_way.h"
#include "table/compatible.h"
#include "table/merge/state.h"

static bergy_status merge_schemas(bergy_change *change, const bergy_table_merge *merge,
                                  bergy_error *err)
{
    bergy_table_sides sides = merge->sides;
    const bergy_json *schema;
    BERGY_TRY(
        bergy_three_way_schema(&schema, merge->arena, sides.base, sides.source, sides.target, err));
    /* Its files and snapshots may need any of them, and a later merge seeks its base's. */
    for (size_t i = 0; i < sides.source->schema_count; i++)
        bergy_json_set(bergy_change_update(change, "add-schema"), "schema",
                       bergy_schema_to_json(merge->arena, sides.source->schemas[i]));
    bergy_json *update = bergy_change_update(change, "add-schema");
    bergy_json_set(update, "schema", schema);
    bergy_json_set_int(update, "last-column-id", sides.source->last_column_id);
    bergy_json_set_int(bergy_change_update(change, "set-current-schema"), "schema-id", -1);
    return BERGY_OK;
}

/* Manifests name their specs by id, so the source's must keep theirs. */
static bergy_status merge_specs(bergy_change *change, const bergy_table_merge *merge,
                                bergy_error *err)
{
    bergy_table_sides sides = merge->sides;
    for (size_t i = 0; i < sides.source->spec_count; i++) {
        const bergy_spec *spec = sides.source->specs[i];
        if (!bergy_metadata_spec(sides.target, spec->id))
            bergy_json_set(bergy_change_update(change, "add-spec"), "spec",
                           bergy_spec_to_json(merge->arena, spec));
    }
    int32_t id = sides.source->spec->id;
    if (id == sides.base->spec->id)
        return BERGY_OK;
    if (sides.target->spec->id != sides.base->spec->id && sides.target->spec->id != id)
        return bergy_fail(err, BERGY_CONFLICT, "the partitioning was changed on both sides");
    bergy_json_set_int(bergy_change_update(change, "set-default-spec"), "spec-id", id);
    return BERGY_OK;
}

static bergy_status check_specs(const bergy_table_merge *merge, bergy_error *err)
{
    const bergy_metadata *source = merge->sides.source;
    for (size_t i = 0; i < source->spec_count; i++) {
        const bergy_spec *spec = bergy_metadata_spec(merge->merged, source->specs[i]->id);
        if (!spec || !bergy_spec_same(spec, source->specs[i]))
            return bergy_fail(err, BERGY_CONFLICT,
                              "the two sides gave id %d to different partition specs",
                              source->specs[i]->id);
    }
    return BERGY_OK;
}

static bergy_status merge_sort_order(bergy_change *change, const bergy_table_merge *merge,
                                     bergy_error *err)
{
    const bergy_sort_order *base = merge->sides.base->sort_order;
    const bergy_sort_order *source = merge->sides.source->sort_order;
    const bergy_sort_order *target = merge->sides.target->sort_order;
    if (bergy_sort_order_same(source, base) || bergy_sort_order_same(source, target))
        return BERGY_OK;
    if (!bergy_sort_order_same(target, base))
        return bergy_fail(err, BERGY_CONFLICT, "the sort order was changed on both sides");
    bergy_json_set(bergy_change_update(change, "add-sort-order"), "sort-order",
                   bergy_sort_order_to_json(merge->arena, source));
    bergy_json_set_int(bergy_change_update(change, "set-default-sort-order"), "sort-order-id", -1);
    return BERGY_OK;
}

static bergy_status merge_location(bergy_change *change, bergy_table_sides sides, bergy_error *err)
{
    const char *location = sides.source->location;
    if (bergy_text_equal(location, sides.base->location) ||
        bergy_text_equal(location, sides.target->location))
        return BERGY_OK;
    if (!bergy_text_equal(sides.target->location, sides.base->location))
        return bergy_fail(err, BERGY_CONFLICT, "the location was changed on both sides");
    bergy_json_set_string(bergy_change_update(change, "set-location"), "location", location);
    return BERGY_OK;
}

/* NessieCatalog writes this property anew in each commit, and ignores it when it loads. */
static const bergy_json *settings_of(bergy_arena *arena, const bergy_metadata *table)
{
    bergy_json *properties = bergy_json_extend(arena, table->properties);
    bergy_json_remove(properties, "nessie.commit.id");
    return properties;
}

static bergy_status merge_properties(bergy_change *change, const bergy_table_merge *merge,
                                     bergy_error *err)
{
    bergy_json_sides sides = {settings_of(merge->arena, merge->sides.base),
                              settings_of(merge->arena, merge->sides.source),
                              settings_of(merge->arena, merge->sides.target)};
    bergy_json *properties;
    BERGY_TRY(bergy_three_way_members(&properties, merge->arena, sides, "property", err));
    if (bergy_json_size(properties) > 0)
        bergy_json_set(bergy_change_update(change, "set-properties"), "updates", properties);
    for (bergy_json_member member = {0}; bergy_json_next(&member, sides.target);) {
        if (bergy_json_get(properties, member.key))
            continue;
        bergy_json *update = bergy_change_update(change, "remove-properties");
        bergy_json_push_string(bergy_json_set_array(update, "removals"), member.key);
    }
    return BERGY_OK;
}

bergy_status bergy_merge_definition(bergy_table_merge *merge, bergy_error *err)
{
    bergy_table_sides sides = merge->sides;
    bergy_change change = bergy_change_empty(merge->arena);
    if (!bergy_text_equal_folded(sides.source->uuid, sides.target->uuid) ||
        !bergy_text_equal_folded(sides.base->uuid, sides.target->uuid))
        return bergy_fail(err, BERGY_CONFLICT, "one side has put another table in its place");
    if (sides.source->format_version > sides.target->format_version)
        bergy_json_set_int(bergy_change_update(&change, "upgrade-format-version"), "format-version",
                           sides.source->format_version);
    BERGY_TRY(merge_schemas(&change, merge, err));
    BERGY_TRY(merge_specs(&change, merge, err));
    BERGY_TRY(merge_sort_order(&change, merge, err));
    BERGY_TRY(merge_location(&change, sides, err));
    BERGY_TRY(merge_properties(&change, merge, err));
    BERGY_TRY(bergy_merge_step(merge, change, err));
    return check_specs(merge, err);
}

bergy_status bergy_merge_check_fit(const bergy_table_merge *merge, const bergy_metadata *side,
                                   bergy_error *err)
{
    const bergy_type *written = side->schema->root;
    const bergy_schema *merged = merge->merged->schema;
    for (size_t i = 0; i < written->field_count; i++) {
        const bergy_field *field = &written->fields[i];
        if (!bergy_schema_field(merged, field->id) &&
            bergy_type_field_named(merged->root, field->name))
            return bergy_fail(err, BERGY_CONFLICT,
                              "one side replaced column \"%s\", and the other changed rows",
                              field->name);
    }
    if (bergy_compatible_table(side, NULL, merge->merged, NULL, err) != BERGY_OK)
        return bergy_fail(err, BERGY_CONFLICT,
                          "one side changed rows, which may not fit the other's new columns");
    return BERGY_OK;
}
