#include "format/clone.h"

#include "base/system.h"

static bergy_json *clone_properties(bergy_arena *arena, const bergy_json *source)
{
    bergy_json *properties = bergy_json_object(arena);
    for (bergy_json_member member = {0}; bergy_json_next(&member, source);)
        if (!bergy_text_starts_with(member.key, "write.") ||
            !bergy_text_ends_with(member.key, ".path"))
            bergy_json_set(properties, member.key, member.value);
    /* Otherwise an engine that expires the clone's first snapshot deletes the source's files. */
    bergy_json_set_string(properties, "gc.enabled", "false");
    return properties;
}

/* A past schema may lack a column of the default spec. The newest spec that fits stands in. */
static const bergy_spec *fitting_spec(const bergy_metadata *source, const bergy_schema *schema)
{
    bergy_error ignored;
    const bergy_spec *spec = source->spec;
    if (schema == source->schema)
        return spec;
    for (size_t i = source->spec_count;
         i-- > 0 && bergy_spec_validate(spec, schema, &ignored) != BERGY_OK;)
        spec = source->specs[i];
    return spec;
}

static void set_layout(bergy_json *document, bergy_arena *arena, const bergy_metadata *source,
                       const bergy_schema *schema)
{
    const bergy_spec *spec = fitting_spec(source, schema);
    bergy_error ignored;
    bergy_json_set_int(document, "current-schema-id", schema->id);
    bergy_json_set_int(document, "default-spec-id", spec->id);
    if (source->format_version == 1) {
        bergy_json_set(document, "schema", bergy_schema_to_json(arena, schema));
        bergy_json_set(document, "partition-spec",
                       bergy_json_get(bergy_spec_to_json(arena, spec), "fields"));
    }
    if (bergy_sort_order_validate(source->sort_order, schema, &ignored) == BERGY_OK)
        return;
    bergy_json_set_int(document, "default-sort-order-id", 0);
    bergy_json_push(bergy_json_set_array(document, "sort-orders"),
                    bergy_sort_order_to_json(arena, &(bergy_sort_order){0}));
}

static bergy_status set_snapshot(bergy_json *document, bergy_arena *arena,
                                 const bergy_snapshot *snapshot, int64_t now_ms, bergy_error *err)
{
    bergy_json *json;
    BERGY_TRY(bergy_json_parse(&json, arena, snapshot->text, err));
    bergy_json_remove(json, "parent-snapshot-id");
    bergy_json_push(bergy_json_set_array(document, "snapshots"), json);
    bergy_json_set_int(document, "current-snapshot-id", snapshot->id);

    bergy_json *ref =
        bergy_json_set_object(bergy_json_set_object(document, "refs"), BERGY_MAIN_BRANCH);
    bergy_json_set_int(ref, "snapshot-id", snapshot->id);
    bergy_json_set_string(ref, "type", "branch");
    bergy_json *entry = bergy_json_push_object(bergy_json_set_array(document, "snapshot-log"));
    bergy_json_set_int(entry, "timestamp-ms", now_ms);
    bergy_json_set_int(entry, "snapshot-id", snapshot->id);
    return BERGY_OK;
}

bergy_status bergy_metadata_clone(const bergy_metadata **out, bergy_arena *arena,
                                  const bergy_metadata *source, const bergy_snapshot *snapshot,
                                  const bergy_schema *schema, const char *location,
                                  bergy_error *err)
{
    static const char *const history[] = {"current-snapshot-id", "refs", "statistics",
                                          "partition-statistics"};
    int64_t now_ms = bergy_clock_now_ms();
    bergy_json *document = bergy_json_copy(arena, source->document);
    for (size_t i = 0; i < BERGY_COUNT(history); i++)
        bergy_json_remove(document, history[i]);
    bergy_json_set_string(document, "table-uuid", bergy_random_uuid(arena));
    bergy_json_set_string(document, "location", location);
    bergy_json_set_int(document, "last-updated-ms", now_ms);
    bergy_json *properties = clone_properties(arena, source->properties);
    bergy_json_set_string(properties, BERGY_CLONED_FROM, source->uuid ? source->uuid : "");
    bergy_json_set(document, "properties", properties);
    set_layout(document, arena, source, schema);
    if (snapshot)
        BERGY_TRY(set_snapshot(document, arena, snapshot, now_ms, err));
    return bergy_metadata_parse(out, arena, bergy_bytes_of(bergy_json_text(arena, document)), NULL,
                                err);
}
