/* DESCRIBE of a table, a view or a schema, and SHOW COLUMNS. */
#include "sql/catalog/listing.h"
#include "sql/catalog/statements.h"
#include "sql/names.h"
#include "sql/query.h"
#include "sql/query/reference.h"
#include "sql/table/term.h"
#include "sql/table/type_syntax.h"

static bergy_values *start_columns(bergy_statement *statement)
{
    return BERGY_LISTING(statement, "column_name", "type", "nullable", "default", "partitioning",
                         "comment");
}

/* The partition fields that are made from a column, or from fields inside it; or NULL. */
static const char *partitioning_of(bergy_arena *arena, const bergy_metadata *table,
                                   const bergy_field *column)
{
    BERGY_VECTOR(bergy_partition_field) fields = {0};
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->spec->field_count; i++) {
        int32_t source_id = table->spec->fields[i].source_id;
        if (source_id == column->id || bergy_type_field(column->type, source_id))
            BERGY_PUSH(arena, &fields, table->spec->fields[i]);
    }
    bergy_buffer text = {.arena = arena};
    bergy_terms_print_spec(&text, table->schema,
                           &(bergy_spec){.fields = fields.items, .field_count = fields.count});
    return text.size > 0 ? bergy_buffer_text(&text) : NULL;
}

static void add_column(bergy_values *listing, const bergy_metadata *table, const bergy_field *field)
{
    bergy_arena *arena = listing->arena;
    BERGY_LISTING_ADD(listing, field->name, bergy_syntax_type_text(arena, field->type),
                      field->required ? "NO" : "YES", bergy_listing_default(arena, field),
                      partitioning_of(arena, table, field), field->doc);
}

/* As in Spark, these follow the columns, with the value in the place of the type. */
static void add_detail(bergy_values *listing, const char *name, const char *value)
{
    if (value && *value)
        BERGY_LISTING_ADD(listing, bergy_text_format(listing->arena, "# %s", name), value, NULL,
                          NULL, NULL, NULL);
}

static void add_table_details(bergy_values *listing, const bergy_metadata *table)
{
    bergy_buffer spec = {.arena = listing->arena};
    bergy_buffer order = {.arena = listing->arena};
    bergy_terms_print_spec(&spec, table->schema, table->spec);
    bergy_terms_print_sort_order(&order, table->schema, table->sort_order);
    add_detail(listing, "Type", "TABLE");
    add_detail(listing, "Location", table->location);
    add_detail(listing, "Metadata file", table->file);
    add_detail(listing, "Format version",
               bergy_text_format(listing->arena, "%d", table->format_version));
    add_detail(listing, "Partitioning", bergy_buffer_text(&spec));
    add_detail(listing, "Sort order", bergy_buffer_text(&order));
}

static void add_details(bergy_values *listing, const bergy_relation *relation)
{
    bergy_arena *arena = listing->arena;
    if (relation->object)
        add_detail(listing, "Name", bergy_name_text(arena, relation->object->name));
    if (relation->table) {
        add_table_details(listing, relation->table);
    } else {
        const bergy_view_sql *text =
            bergy_view_sql_for(relation->view->version, BERGY_VIEW_DIALECT);
        add_detail(listing, "Type", relation->object ? "VIEW" : "TEMPORARY VIEW");
        add_detail(listing, "Location", relation->object ? relation->view->location : NULL);
        add_detail(listing, "Query", text ? text->sql : NULL);
    }
    bergy_strings keys = bergy_listing_keys(arena, relation->properties);
    for (size_t i = 0; i < keys.count; i++)
        add_detail(listing, keys.items[i],
                   bergy_json_get_string(relation->properties, keys.items[i]));
}

/* What only a query can name, such as a metadata table. */
static bergy_status describe_other(bergy_statement *statement, bergy_span name, bergy_error *err)
{
    bergy_query *query;
    const char *sql;
    bergy_columns columns;
    BERGY_TRY(bergy_query_resolve_table(&query, statement, name, "*", err));
    BERGY_TRY(bergy_query_render(&sql, query, err));
    BERGY_TRY(bergy_query_columns(&columns, query, err));
    bergy_values *listing = start_columns(statement);
    for (size_t i = 0; i < columns.count; i++) {
        const bergy_column *column = &columns.items[i];
        const char *type = column->type ? bergy_syntax_type_text(statement->arena, column->type)
                                        : column->sql_type;
        BERGY_LISTING_ADD(listing, column->name, type, "YES", NULL, NULL, NULL);
    }
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

/* `name` is what `span` spells. */
static bergy_status describe_columns(bergy_statement *statement, bergy_name name, bergy_span span,
                                     bool is_extended, bergy_error *err)
{
    bergy_relation relation;
    BERGY_TRY(bergy_relation_find(&relation, statement, name, is_extended, err));
    if (!relation.schema)
        return describe_other(statement, span, err);
    bergy_values *listing = start_columns(statement);
    for (size_t i = 0; i < relation.schema->root->field_count; i++)
        add_column(listing, relation.table, &relation.schema->root->fields[i]);
    if (is_extended)
        add_details(listing, &relation);
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

static bergy_status describe_column(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    bergy_name column;
    bergy_relation relation;
    const bergy_field *field;
    BERGY_TRY(bergy_parser_name(&column, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_relation_find(&relation, statement, name, true, err));
    BERGY_TRY(bergy_syntax_resolve(&field, relation.schema, column, err));
    bergy_values *listing = start_columns(statement);
    add_column(listing, relation.table, field);
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

static bergy_status describe_schema(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    const bergy_object *schema;
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_names_resolve(&schema, statement, name, BERGY_OBJECT_NAMESPACE, err));
    bergy_values *listing = BERGY_LISTING(statement, "key", "value");
    BERGY_LISTING_ADD(listing, "name", bergy_name_text(statement->arena, schema->name));
    bergy_strings keys = bergy_listing_keys(statement->arena, schema->properties);
    for (size_t i = 0; i < keys.count; i++)
        BERGY_LISTING_ADD(listing, keys.items[i],
                          bergy_json_get_string(schema->properties, keys.items[i]));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

bergy_status bergy_sql_describe(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    parser->at++;
    bool is_schema = bergy_listing_accept_schema(parser);
    if (!is_schema && !bergy_listing_accept(parser, "TABLE"))
        bergy_listing_accept(parser, "VIEW");
    bool is_extended =
        bergy_listing_accept(parser, "EXTENDED") || bergy_listing_accept(parser, "FORMATTED");
    bergy_name name;
    size_t first = parser->at;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    if (is_schema)
        return describe_schema(statement, name, err);
    if (!bergy_parser_at_end(parser))
        return describe_column(statement, name, err);
    return describe_columns(statement, name, (bergy_span){parser, first, parser->at}, is_extended,
                            err);
}

bergy_status bergy_sql_show_columns(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    parser->at += 2;
    if (!bergy_parser_accept(parser, "IN"))
        BERGY_TRY(bergy_parser_expect(parser, "FROM", err));
    size_t first = parser->at;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    bergy_span span = {parser, first, parser->at};
    if (name.count == 1 &&
        (bergy_parser_accept(parser, "IN") || bergy_parser_accept(parser, "FROM"))) {
        bergy_name schema;
        const bergy_object *found;
        BERGY_TRY(bergy_parser_name(&schema, parser, err));
        name = bergy_name_child(statement->arena, schema, name.parts[0]);
        /* The span lacks the schema, so it must not be looked up in place of the name. */
        BERGY_TRY(bergy_names_resolve(&found, statement, name, BERGY_OBJECT_RELATION, err));
    }
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    return describe_columns(statement, name, span, false, err);
}
