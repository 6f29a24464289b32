#include "sql/catalog/information_schema.h"

#include "sql/catalog/listing.h"
#include "sql/catalog/trino_type.h"
#include "sql/names.h"
#include "sql/query/reference.h"
#include "sql/session_state.h"
#include "sql/table/type_syntax.h"

#define RELATION_COLUMNS "table_catalog", "table_schema", "table_name"

enum {
    COLUMNS_MAX = 9
};

/* `row` starts with the object's catalog, its schema and, unless it is a schema, its name. */
typedef bergy_status row_maker(bergy_values *out, bergy_cell *row, bergy_statement *statement,
                               const bergy_object *object, bergy_error *err);

typedef struct system_table {
    const char *name;
    bergy_object_kind kinds;
    row_maker *add_rows;
    const char *columns[COLUMNS_MAX + 1];
} system_table;

static bergy_status add_schema(bergy_values *out, bergy_cell *row, bergy_statement *statement,
                               const bergy_object *object, bergy_error *err)
{
    (void)statement;
    (void)object;
    (void)err;
    bergy_values_add(out, row);
    return BERGY_OK;
}

static bergy_status add_table(bergy_values *out, bergy_cell *row, bergy_statement *statement,
                              const bergy_object *object, bergy_error *err)
{
    (void)statement;
    (void)err;
    row[3] = bergy_cell_text(object->kind == BERGY_OBJECT_VIEW ? "VIEW" : "BASE TABLE");
    bergy_values_add(out, row);
    return BERGY_OK;
}

static bergy_status add_view(bergy_values *out, bergy_cell *row, bergy_statement *statement,
                             const bergy_object *object, bergy_error *err)
{
    const bergy_view *view;
    BERGY_TRY(bergy_txn_load_view(&view, statement->txn, object->name, err));
    const bergy_view_sql *text = bergy_view_sql_for(view->version, BERGY_VIEW_DIALECT);
    row[3] = bergy_cell_text(text ? bergy_text_copy(out->arena, text->sql) : NULL);
    bergy_values_add(out, row);
    return BERGY_OK;
}

static bergy_status add_columns(bergy_values *out, bergy_cell *row, bergy_statement *statement,
                                const bergy_object *object, bergy_error *err)
{
    bergy_arena *arena = out->arena;
    bergy_relation relation;
    BERGY_TRY(bergy_relation_load(&relation, statement->txn, object, err));
    for (size_t i = 0; i < relation.schema->root->field_count; i++) {
        const bergy_field *field = &relation.schema->root->fields[i];
        row[3] = bergy_cell_text(bergy_text_copy(arena, field->name));
        row[4] = bergy_cell_integer((int64_t)i + 1);
        row[5] = bergy_cell_text(bergy_listing_default(arena, field));
        row[6] = bergy_cell_text(field->required ? "NO" : "YES");
        row[7] = bergy_cell_text(statement->session->uses_trino_types
                                     ? bergy_trino_type_text(arena, field->type)
                                     : bergy_syntax_type_text(arena, field->type));
        row[8] = bergy_cell_text(bergy_text_copy(arena, field->doc));
        bergy_values_add(out, row);
    }
    return BERGY_OK;
}

static const system_table tables[] = {
    {"columns",
     BERGY_OBJECT_RELATION,
     add_columns,
     {RELATION_COLUMNS, "column_name", "ordinal_position", "column_default", "is_nullable",
      "data_type", "comment"}},
    {"schemata", BERGY_OBJECT_NAMESPACE, add_schema, {"catalog_name", "schema_name"}},
    {"tables", BERGY_OBJECT_RELATION, add_table, {RELATION_COLUMNS, "table_type"}},
    {"views", BERGY_OBJECT_VIEW, add_view, {RELATION_COLUMNS, "view_definition"}},
};

static bergy_values *start_rows(bergy_arena *arena, const system_table *table)
{
    bergy_field *fields = BERGY_NEW_ARRAY(arena, bergy_field, COLUMNS_MAX);
    size_t count = 0;
    for (; table->columns[count]; count++) {
        const char *name = table->columns[count];
        bool is_number = bergy_text_equal(name, "ordinal_position");
        fields[count] = (bergy_field){
            .name = name, .type = bergy_type_of(is_number ? BERGY_TYPE_LONG : BERGY_TYPE_STRING)};
    }
    return bergy_values_new(arena, fields, count);
}

bergy_status bergy_information_schema_objects(bergy_objects *out, bergy_statement *statement,
                                              bergy_object_kind kinds, bergy_error *err)
{
    BERGY_TRY(bergy_txn_list_all(out, statement->txn, (bergy_name){0}, kinds, err));
    return bergy_access_filter(out, statement->access, statement->txn, err);
}

static bergy_status read_table(bergy_values **out, bergy_statement *statement,
                               const system_table *table, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_objects objects;
    BERGY_TRY(bergy_information_schema_objects(&objects, statement, table->kinds, err));
    *out = start_rows(arena, table);
    for (size_t i = 0; i < objects.count; i++) {
        bergy_name name = objects.items[i]->name;
        bergy_name schema = table->kinds == BERGY_OBJECT_NAMESPACE ? name : bergy_name_parent(name);
        bergy_cell row[COLUMNS_MAX] = {
            bergy_cell_text(bergy_catalog_name(statement->catalog)),
            bergy_cell_text(bergy_name_text(arena, schema)),
            bergy_cell_text(bergy_text_copy(arena, bergy_name_last(name))),
        };
        BERGY_TRY(bergy_statement_check_cancelled(statement, err));
        BERGY_TRY(table->add_rows(*out, row, statement, objects.items[i], err));
    }
    return BERGY_OK;
}

bergy_strings bergy_information_schema_tables(bergy_arena *arena)
{
    bergy_strings names = {0};
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        BERGY_PUSH(arena, &names, tables[i].name);
    return names;
}

bergy_status bergy_information_schema_read(bergy_values **out, bergy_statement *statement,
                                           bergy_name name, bergy_error *err)
{
    *out = NULL;
    name = bergy_names_in_catalog(statement, name);
    if (name.count != 2 || !bergy_text_equal_folded(name.parts[0], BERGY_INFORMATION_SCHEMA))
        return BERGY_OK;
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        if (bergy_text_equal_folded(name.parts[1], tables[i].name))
            return read_table(out, statement, &tables[i], err);
    bergy_strings names = bergy_information_schema_tables(statement->arena);
    bergy_error_set(err, BERGY_NOT_FOUND, "%s has no table \"%s\"", BERGY_INFORMATION_SCHEMA,
                    name.parts[1]);
    bergy_error_suggest(err, name.parts[1], names.items, names.count);
    return bergy_name_locate(name, err);
}
