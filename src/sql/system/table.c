#include "sql/system/table.h"

#include "sql/names.h"

static const bergy_system_table *const tables[] = {
#define BERGY_SYSTEM_TABLE(name) &bergy_system_##name,
#include "sql/system/list.h"
#undef BERGY_SYSTEM_TABLE
};

bool bergy_system_is_schema(const bergy_statement *statement, bergy_name name)
{
    name = bergy_names_in_catalog(statement, name);
    return name.count == 1 && bergy_text_equal_folded(name.parts[0], BERGY_SYSTEM_SCHEMA);
}

bergy_strings bergy_system_table_names(bergy_arena *arena)
{
    bergy_strings names = {0};
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        BERGY_PUSH(arena, &names, tables[i]->name);
    return names;
}

bergy_cell bergy_system_time(int64_t time_ms)
{
    return time_ms > 0 ? bergy_cell_integer(time_ms * 1000) : bergy_cell_null();
}

static bergy_status read_table(bergy_values **out, bergy_statement *statement,
                               const bergy_system_table *table, bergy_error *err)
{
    bergy_field fields[BERGY_SYSTEM_COLUMNS_MAX];
    size_t count = 0;
    if (!table->is_open)
        BERGY_TRY(
            bergy_access_check(statement->access, BERGY_ON_CATALOG, BERGY_MAY_ADMINISTER, err));
    bergy_access_note(statement->access,
                      bergy_text_format(statement->arena, BERGY_SYSTEM_SCHEMA ".%s", table->name),
                      true);
    for (; table->columns[count].name; count++)
        fields[count] = (bergy_field){.name = table->columns[count].name,
                                      .type = bergy_type_of(table->columns[count].type)};
    *out = bergy_values_new(statement->arena, fields, count);
    return table->read(*out, statement, err);
}

bergy_status bergy_system_table_read(bergy_values **out, bergy_statement *statement,
                                     bergy_name name, bergy_error *err)
{
    *out = NULL;
    if (name.count < 2 || !bergy_system_is_schema(statement, bergy_name_parent(name)))
        return BERGY_OK;
    const char *last = bergy_name_last(name);
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        if (bergy_text_equal_folded(last, tables[i]->name))
            return read_table(out, statement, tables[i], err);

    const bergy_object *stored;
    BERGY_TRY(
        bergy_names_find(&stored, statement, bergy_name_parent(name), BERGY_OBJECT_NAMESPACE, err));
    if (stored)
        return BERGY_OK;
    bergy_strings names = bergy_system_table_names(statement->arena);
    bergy_error_set(err, BERGY_NOT_FOUND, "%s has no table \"%s\"", BERGY_SYSTEM_SCHEMA, last);
    return bergy_suggest(err, last, names.items, names.count);
}
