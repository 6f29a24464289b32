#include "engine/scan.h"

#include "engine/quote.h"
#include "engine/scan/relation.h"
#include "format/column_properties.h"

/* Without `values`, the columns are null. */
static void print_select(bergy_buffer *out, const bergy_type *root, const bergy_strings *values)
{
    for (size_t i = 0; i < root->field_count; i++) {
        bergy_buffer_print(out, i ? ", " : "SELECT ");
        if (values)
            bergy_buffer_print(out, values->items[i]);
        else
            bergy_quote(out, "CAST(NULL AS %T)", root->fields[i].type);
        bergy_quote(out, " AS %I", bergy_type_sql_field_name(out->arena, root, i));
    }
}

bergy_status bergy_engine_scan(const char **out, bergy_arena *arena, bergy_engine *engine,
                               struct bergy_io *io, const bergy_schema *schema,
                               const struct bergy_plan *plan, const bergy_scan_options *options,
                               bergy_error *err)
{
    *out = NULL;
    if (schema->root->field_count == 0)
        return bergy_fail(err, BERGY_UNSUPPORTED, "cannot read a table that has no columns");
    if (options && options->metadata_columns)
        return bergy_fail(err, BERGY_UNSUPPORTED, "metadata columns are not supported");
    bergy_file_request request = {arena, engine, io, schema, .kind = "data file"};
    if (options && options->metadata)
        request.name_mapping =
            bergy_json_get_string(options->metadata->properties, BERGY_NAME_MAPPING_PROPERTY);
    bergy_task_list tasks = {0};
    for (size_t i = 0; plan && i < plan->tasks.count; i++) {
        if (plan->tasks.items[i].delete_count > 0)
            return bergy_fail(err, BERGY_UNSUPPORTED, "delete files are not supported");
        BERGY_PUSH(arena, &tasks, &plan->tasks.items[i]);
    }
    bergy_relations relations = {0};
    BERGY_TRY(bergy_relations_add(&relations, &request, &tasks, err));
    bergy_buffer sql = {.arena = arena};
    for (size_t i = 0; i < relations.count; i++) {
        bergy_buffer_print(&sql, i ? " UNION ALL " : "");
        print_select(&sql, schema->root, &relations.items[i].columns);
        bergy_quote(&sql, " FROM %s", relations.items[i].from);
    }
    if (sql.size == 0) {
        print_select(&sql, schema->root, NULL);
        bergy_buffer_print(&sql, " WHERE false");
    }
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}
