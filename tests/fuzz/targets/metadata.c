/* The metadata of a table or a view. The input is a line with that, then lines with changes. */
#include "format/metadata.h"

#include "engine/cell.h"
#include "format/name_mapping.h"
#include "format/table_change.h"
#include "format/view.h"
#include "fuzz/fuzz.h"
#include "table/manifests.h"

#define FILE_LOCATION "/t/metadata/1.metadata.json"

static bergy_status take_change(bergy_change *out, bergy_arena *arena, bergy_bytes *rest,
                                bergy_error *err)
{
    bergy_json *json;
    BERGY_TRY(fuzz_take_json(&json, arena, rest, err));
    *out = (bergy_change){bergy_json_get(json, "requirements"), bergy_json_get(json, "updates")};
    if (bergy_json_kind_of(out->requirements) != BERGY_JSON_ARRAY ||
        bergy_json_kind_of(out->updates) != BERGY_JSON_ARRAY)
        return bergy_fail(err, BERGY_INVALID, "a change needs requirements and updates");
    return BERGY_OK;
}

static void read_defaults(bergy_arena *arena, const bergy_type *type)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const bergy_field *field = &type->fields[i];
        bergy_cell value;
        bergy_error ignored;
        if (field->initial_default)
            (void)bergy_cell_from_json(&value, arena, field->type, field->initial_default,
                                       &ignored);
        read_defaults(arena, field->type);
    }
}

/* What readers ask of a table, trusting that it was validated. */
static void use_table(bergy_arena *arena, const bergy_metadata *table)
{
    const bergy_snapshot *found;
    const bergy_name_mapping *mapping;
    bergy_error ignored;
    for (size_t i = 0; i < table->snapshot_count; i++) {
        const bergy_snapshot *snapshot = &table->snapshots[i];
        assert(bergy_metadata_ancestors(arena, table, snapshot).count <= table->snapshot_count);
        assert(bergy_metadata_snapshot_schema(table, snapshot));
        bergy_snapshot_summary(arena, snapshot);
        if (!snapshot->manifest_list)
            bergy_snapshot_manifests(arena, snapshot);
        (void)bergy_metadata_find_as_of(&found, table, snapshot->timestamp_ms, &ignored);
    }
    for (size_t i = 0; i < table->ref_count; i++)
        assert(bergy_metadata_snapshot(table, table->refs[i].snapshot_id));
    for (size_t i = 0; i < table->spec_count; i++)
        bergy_type_name(arena, bergy_partition_type_of(arena, table, table->specs[i]));
    bergy_metadata_next_sequence_number(table);
    bergy_schema_to_json(arena, table->schema);
    read_defaults(arena, table->schema->root);
    (void)bergy_name_mapping_of(&mapping, arena, table->properties, &ignored);
}

/* Whatever we accept, we must be able to store and to read back. */
static void check_table(bergy_arena *arena, const bergy_metadata *table)
{
    bergy_buffer text = {.arena = arena};
    const bergy_metadata *again;
    bergy_error err;
    use_table(arena, table);
    bergy_metadata_print(&text, bergy_metadata_copy(arena, table));
    fuzz_require(bergy_metadata_parse(&again, arena, bergy_buffer_bytes(&text), NULL, &err), &err);
    assert(again->snapshot_count == table->snapshot_count && again->ref_count == table->ref_count);
    assert(bergy_schema_same(again->schema, table->schema));
}

/* This takes new ids, counting on from what the table says of its last ones. */
static bergy_status replace_table(bergy_arena *arena, const bergy_metadata *table, bergy_error *err)
{
    bergy_field column = {1, "new", bergy_type_of(BERGY_TYPE_DATE)};
    bergy_schema schema = {.root = bergy_type_nested(arena, BERGY_TYPE_STRUCT, &column, 1)};
    bergy_partition_field field = {1, 1000, "month", {BERGY_TRANSFORM_MONTH}};
    bergy_table_definition definition = {&schema, &(bergy_spec){0, &field, 1}};
    bergy_change change = bergy_change_empty(arena);
    BERGY_TRY(bergy_change_replace_table(&change, arena, table, &definition, err));
    return bergy_metadata_apply(&table, arena, table, &change, err);
}

static bergy_status run_table(bergy_arena *arena, bergy_bytes text, bergy_bytes changes,
                              bergy_error *err)
{
    const bergy_metadata *table;
    BERGY_TRY(bergy_metadata_parse(&table, arena, text, FILE_LOCATION, err));
    check_table(arena, table);
    while (changes.size > 0) {
        bergy_change change;
        BERGY_TRY(take_change(&change, arena, &changes, err));
        BERGY_TRY(bergy_metadata_apply(&table, arena, table, &change, err));
        check_table(arena, table);
    }
    return replace_table(arena, table, err);
}

static bergy_status run_view(bergy_arena *arena, bergy_bytes text, bergy_bytes changes,
                             bergy_error *err)
{
    const bergy_view *view;
    BERGY_TRY(bergy_view_parse(&view, arena, text, FILE_LOCATION, err));
    while (changes.size > 0) {
        bergy_change change;
        BERGY_TRY(take_change(&change, arena, &changes, err));
        BERGY_TRY(bergy_view_apply(&view, arena, view, &change, err));
        bergy_buffer printed = {.arena = arena};
        bergy_view_print(&printed, view);
        fuzz_require(bergy_view_parse(&view, arena, bergy_buffer_bytes(&printed), NULL, err), err);
    }
    bergy_view_sql_for(view->version, "spark");
    return BERGY_OK;
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    bergy_bytes line = fuzz_take_line(&input);
    /* A copy with no byte after it, so that the sanitizer sees the reader overrun. */
    bergy_bytes text = {bergy_arena_copy(arena, line.data, line.size), line.size};
    bool is_view = bergy_text_starts_with(bergy_text_slice(arena, line.data, line.size), "{\"view");
    return is_view ? run_view(arena, text, input, err) : run_table(arena, text, input, err);
}

const fuzz_target fuzz_metadata = {"metadata", run};
