#include "sql/call.h"

#include "sql/access/rule.h"
#include "sql/names.h"
#include "sql/procedures/arguments.h"
#include "sql/query/allow.h"

static const bergy_procedure *const procedures[] = {
#define BERGY_PROCEDURE(name) &bergy_procedure_##name,
#include "sql/procedures/list.h"
#undef BERGY_PROCEDURE
};

static bergy_status find_procedure(const bergy_procedure **out, const bergy_statement *statement,
                                   bergy_name name, bergy_error *err)
{
    bergy_name local = name.count > 1 ? bergy_names_in_catalog(statement, name) : name;
    bool in_system =
        name.count == 1 || (local.count == 2 && bergy_text_equal_folded(local.parts[0], "system"));
    const char *names[BERGY_COUNT(procedures)];
    for (size_t i = 0; i < BERGY_COUNT(procedures); i++) {
        *out = procedures[i];
        names[i] = procedures[i]->name;
        if (in_system && bergy_text_equal_folded(names[i], bergy_name_last(name)))
            return BERGY_OK;
    }
    const char *spelt = bergy_name_text(statement->arena, name);
    if (in_system) {
        bergy_error_set(err, BERGY_NOT_FOUND, "there is no procedure \"%s\"", spelt);
        bergy_error_suggest(err, bergy_name_last(name), names, BERGY_COUNT(names));
    } else {
        bergy_error_set(err, BERGY_NOT_FOUND, "there is no procedure \"%s\": all are in %s.system",
                        spelt, bergy_catalog_name(statement->catalog));
    }
    return bergy_name_locate(name, err);
}

static bergy_values *new_result(bergy_arena *arena, const bergy_procedure *procedure)
{
    bergy_field columns[BERGY_PROCEDURE_COLUMNS_MAX] = {0};
    size_t count = 0;
    for (const bergy_result_column *column = procedure->columns; column->name; column++)
        columns[count++] = (bergy_field){.name = column->name, .type = bergy_type_of(column->type)};
    return bergy_values_new(arena, columns, count);
}

bergy_cell *bergy_invocation_add_row(const bergy_invocation *call)
{
    bergy_values *result = call->result;
    bergy_cell *row = BERGY_NEW_ARRAY(result->arena, bergy_cell, result->column_count);
    for (size_t i = 0; i < result->column_count; i++)
        row[i] = bergy_cell_null();
    BERGY_PUSH(result->arena, &result->rows, row);
    return row;
}

static bergy_status invoke(bergy_statement *statement, const bergy_name *table, bergy_error *err)
{
    bergy_name name;
    const bergy_procedure *procedure;
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(find_procedure(&procedure, statement, name, err));
    BERGY_TRY(bergy_rule_apply(statement, procedure->name, procedure->needs, err));
    if (procedure->names_files)
        BERGY_TRY(bergy_allow_unconfined(statement, procedure->name, err));
    procedure = bergy_arguments_form(statement->parser, procedure);
    if (table &&
        (!procedure->parameters[0].name || procedure->parameters[0].type != BERGY_PARAMETER_TABLE))
        return bergy_fail(err, BERGY_INVALID, "%s does not work on a table; use CALL",
                          procedure->name);

    bergy_invocation call = {.statement = statement,
                             .result = new_result(statement->arena, procedure)};
    BERGY_TRY(bergy_arguments_read(&call.arguments, statement, procedure, table, err));
    /* Some delete files, and make no commit. */
    BERGY_TRY(bergy_access_flush(statement->access, err));
    BERGY_TRY(procedure->run(&call, err));
    if (call.result->column_count > 0)
        statement->rows = bergy_rows_from_values(call.result);
    return BERGY_OK;
}

bergy_status bergy_sql_call(bergy_statement *statement, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect(statement->parser, "CALL", err));
    return invoke(statement, NULL, err);
}

bergy_status bergy_sql_execute_procedure(bergy_statement *statement, bergy_name table,
                                         bergy_error *err)
{
    return invoke(statement, &table, err);
}
