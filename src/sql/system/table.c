#include "sql/system/table.h"

#include "catalog/access/policy.h"
#include "sql/metadata/tables.h"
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
    static const int64_t year_10000_ms = 253402300800000;
    if (time_ms <= 0 || time_ms >= year_10000_ms)
        return bergy_cell_null();
    return bergy_cell_integer(time_ms * 1000);
}

void bergy_system_start_row(bergy_cell *row, size_t count, bergy_arena *arena, bergy_name name)
{
    bergy_cell *parts = BERGY_NEW_ARRAY(arena, bergy_cell, name.count);
    for (size_t i = 0; i < name.count; i++)
        parts[i] = bergy_cell_text(name.parts[i]);
    row[0] = bergy_cell_text(bergy_name_text(arena, name));
    row[1] = (bergy_cell){.items = parts, .count = name.count};
    for (size_t i = 2; i < count; i++)
        row[i] = bergy_cell_null();
}

bergy_status bergy_system_may_measure(bool *out, bergy_statement *statement,
                                      const bergy_object *table, bergy_error *err)
{
    bergy_access *access = bergy_session_access(statement->session);
    bergy_txn *txn = statement->txn;
    const bergy_policy *policy = NULL;
    BERGY_TRY(bergy_access_decide(out, access, BERGY_ON_OBJECT(txn, table), BERGY_MAY_SELECT, err));
    if (*out)
        BERGY_TRY(bergy_policy_binding(&policy, statement->arena, access, txn, table, err));
    *out = *out && !policy;
    return BERGY_OK;
}

bergy_status bergy_system_measurable_tables(bergy_objects *out, bergy_statement *statement,
                                            bergy_error *err)
{
    bergy_objects all;
    *out = (bergy_objects){0};
    BERGY_TRY(bergy_txn_list_all(&all, statement->txn, (bergy_name){0}, BERGY_OBJECT_TABLE, err));
    for (size_t i = 0; i < all.count; i++) {
        bool may_measure;
        BERGY_TRY(bergy_system_may_measure(&may_measure, statement, all.items[i], err));
        if (may_measure)
            BERGY_PUSH(statement->arena, out, all.items[i]);
    }
    return BERGY_OK;
}

static bergy_field column_of(bergy_arena *arena, const char *name, bergy_type_kind kind)
{
    if (kind == BERGY_TYPE_LIST)
        return bergy_column_list(arena, name, bergy_type_of(BERGY_TYPE_STRING));
    return (bergy_field){.name = name, .type = bergy_type_of(kind)};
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
        fields[count] =
            column_of(statement->arena, table->columns[count].name, table->columns[count].type);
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
