#include "engine/quote.h"
#include "format/column_properties.h"
#include "sql/catalog/listing.h"
#include "sql/names.h"
#include "sql/refs/switch.h"
#include "sql/table/statements.h"
#include "sql/table/term.h"
#include "sql/table/type_syntax.h"

static void print_columns(bergy_buffer *out, const bergy_schema *schema)
{
    for (size_t i = 0; i < schema->root->field_count; i++) {
        bergy_buffer_print(out, i > 0 ? ",\n  " : " (\n  ");
        bergy_syntax_print_column(out, &schema->root->fields[i]);
    }
    for (size_t i = 0; i < schema->identifier_count; i++) {
        bergy_buffer_print(out, i > 0 ? ", " : ",\n  PRIMARY KEY (");
        bergy_syntax_print_path(out, schema, schema->identifier_ids[i]);
    }
    bergy_buffer_print(out, schema->identifier_count > 0 ? ") NOT ENFORCED\n)" : "\n)");
}

static void print_layout(bergy_buffer *out, const bergy_metadata *table)
{
    if (!bergy_spec_is_unpartitioned(table->spec)) {
        bergy_buffer_print(out, "\nPARTITIONED BY (");
        bergy_terms_print_spec(out, table->schema, table->spec);
        bergy_buffer_put(out, ')');
    }
    if (table->sort_order->field_count > 0) {
        bergy_buffer_print(out, "\nSORTED BY (");
        bergy_terms_print_sort_order(out, table->schema, table->sort_order);
        bergy_buffer_put(out, ')');
    }
}

static void print_properties(bergy_buffer *out, const bergy_metadata *table)
{
    bergy_quote(out, "\nTBLPROPERTIES (\n  'format-version' = '%d'", table->format_version);
    for (bergy_json_member property = {0}; bergy_json_next(&property, table->properties);) {
        const char *value = bergy_json_as_string(property.value);
        /* The name mapping holds field ids, which a table made from this text would not share. */
        if (value && !bergy_text_equal(property.key, "comment") &&
            !bergy_text_equal(property.key, BERGY_NAME_MAPPING_PROPERTY) &&
            !bergy_property_is_reserved(property.key))
            bergy_quote(out, ",\n  %L = %L", property.key, value);
    }
    bergy_buffer_print(out, "\n)");
}

bergy_status bergy_sql_show_create_table(bergy_statement *statement, bergy_error *err)
{
    bergy_buffer text = {.arena = statement->arena};
    const bergy_metadata *table = NULL;
    bergy_name name;
    bergy_name exact;

    BERGY_TRY(bergy_parser_expect(statement->parser, "SHOW CREATE TABLE", err));
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    bergy_statement *reader;
    BERGY_TRY(bergy_switch_for_reading(&reader, &name, statement, err));
    BERGY_TRY(bergy_names_table(&exact, &table, reader, name, err));

    const char *comment = bergy_property_string(table->properties, "comment", NULL);
    bergy_quote(&text, "CREATE TABLE %s", bergy_names_sql(statement, exact));
    print_columns(&text, table->schema);
    bergy_buffer_print(&text, "\nUSING iceberg");
    print_layout(&text, table);
    if (comment)
        bergy_quote(&text, "\nCOMMENT %L", comment);
    bergy_quote(&text, "\nLOCATION %L", table->location);
    print_properties(&text, table);

    bergy_values *listing = BERGY_LISTING(statement, "createtab_stmt");
    BERGY_LISTING_ADD(listing, bergy_buffer_text(&text));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}
