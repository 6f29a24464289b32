/* register_table, with Spark's arguments or with Trino's. */
#include "sql/names.h"
#include "sql/procedures/procedure.h"
#include "storage/location.h"
#include "table/plan.h"
#include "table/standalone.h"

static bergy_status resolve(const char **out, bergy_arena *arena, const char *location,
                            bergy_error *err)
{
    if (location[0] == '\0')
        return bergy_fail(err, BERGY_INVALID, "the table's location is empty");
    return bergy_location_resolve(out, arena, location, err);
}

/* `path` is a metadata file or a table's folder. */
static bergy_status open_table(const bergy_metadata **out, bergy_statement *statement,
                               const char *path, bergy_error *err)
{
    BERGY_TRY(resolve(&path, statement->arena, path, err));
    return bergy_standalone_open(out, statement->arena, bergy_catalog_io(statement->catalog), path,
                                 err);
}

/* The plan shows that the manifests are there, and has the totals that a summary may lack. */
static bergy_status stage(bergy_plan *plan, bergy_statement *statement, bergy_name name,
                          const bergy_metadata *table, bergy_error *err)
{
    BERGY_TRY(bergy_names_new(&name, NULL, statement, name, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_plan_stream(plan, bergy_catalog_io(statement->catalog), table,
                                table->current_snapshot, NULL, NULL, NULL, err));
    BERGY_TRY(bergy_txn_register_table(statement->txn, name, table->file, err));
    bergy_statement_report(statement, "table %s registered",
                           bergy_name_text(statement->arena, name));
    return BERGY_OK;
}

static bergy_status register_as_spark(const bergy_invocation *call, bergy_error *err)
{
    bergy_statement *statement = call->statement;
    bergy_name name;
    const bergy_metadata *table;
    bergy_plan plan;
    BERGY_TRY(bergy_name_parse(&name, statement->arena, call->arguments[0].text, err));
    BERGY_TRY(open_table(&table, statement, call->arguments[1].text, err));
    BERGY_TRY(stage(&plan, statement, name, table, err));
    bergy_cell *row = bergy_invocation_add_row(call);
    if (table->current_snapshot) {
        row[0] = bergy_cell_integer(table->current_snapshot->id);
        row[1] = bergy_cell_integer(plan.record_count);
        row[2] = bergy_cell_integer((int64_t)plan.data_files);
    }
    return BERGY_OK;
}

/* A copied table still names the original's files, and would write among them. */
static bergy_status check_location(bergy_arena *arena, const bergy_metadata *table,
                                   const char *given, bergy_error *err)
{
    const char *recorded;
    if (resolve(&recorded, arena, table->location, err) == BERGY_OK &&
        bergy_text_equal(recorded, given))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID, "\"%s\" says that its table is at \"%s\", not \"%s\"",
                      table->file, table->location, given);
}

static bergy_status register_as_trino(const bergy_invocation *call, bergy_error *err)
{
    bergy_statement *statement = call->statement;
    bergy_arena *arena = statement->arena;
    const bergy_argument *file_name = &call->arguments[3];
    bergy_name schema;
    const char *folder;
    BERGY_TRY(bergy_name_parse(&schema, arena, call->arguments[0].text, err));
    BERGY_TRY(resolve(&folder, arena, call->arguments[2].text, err));
    const char *path = folder;
    if (file_name->given)
        path = bergy_location_join(arena, bergy_location_join(arena, folder, "metadata"),
                                   file_name->text);
    const bergy_metadata *table;
    bergy_plan plan;
    BERGY_TRY(open_table(&table, statement, path, err));
    BERGY_TRY(check_location(arena, table, folder, err));
    return stage(&plan, statement, bergy_name_child(arena, schema, call->arguments[1].text), table,
                 err);
}

static const bergy_procedure trino_form = {
    .name = "register_table",
    .run = register_as_trino,
    .parameters = {{"schema_name", BERGY_PARAMETER_STRING, true},
                   {"table_name", BERGY_PARAMETER_STRING, true},
                   {"table_location", BERGY_PARAMETER_STRING, true},
                   {"metadata_file_name", BERGY_PARAMETER_STRING}},
};

const bergy_procedure bergy_procedure_register_table = {
    .name = "register_table",
    .run = register_as_spark,
    .needs = BERGY_MAY_ADMINISTER,
    .names_files = true,
    .parameters = {{"table", BERGY_PARAMETER_STRING, true},
                   {"metadata_file", BERGY_PARAMETER_STRING, true}},
    .columns = {{"current_snapshot_id", BERGY_TYPE_LONG},
                {"total_records_count", BERGY_TYPE_LONG},
                {"total_data_files_count", BERGY_TYPE_LONG}},
    .trino_form = &trino_form,
};
