/* SHOW CREATE VIEW. */
#include "engine/quote.h"
#include "sql/catalog/listing.h"
#include "sql/names.h"
#include "sql/query/reference.h"
#include "sql/view/view.h"

static void print_columns(bergy_buffer *out, const bergy_type *columns)
{
    for (size_t i = 0; i < columns->field_count; i++) {
        const bergy_field *column = &columns->fields[i];
        bergy_quote(out, "%s%s", i ? ", " : " (",
                    bergy_names_identifier_sql(out->arena, column->name));
        if (column->doc)
            bergy_quote(out, " COMMENT %L", column->doc);
    }
    bergy_buffer_put(out, ')');
}

static void print_properties(bergy_buffer *out, const bergy_json *properties)
{
    const char *comment = bergy_json_get_string(properties, "comment");
    if (comment)
        bergy_quote(out, "\nCOMMENT %L", comment);
    size_t count = 0;
    for (bergy_json_member member = {0}; bergy_json_next(&member, properties);)
        if (!bergy_text_equal(member.key, "comment"))
            bergy_quote(out, "%s%L = %L", count++ ? ", " : "\nTBLPROPERTIES (", member.key,
                        bergy_json_as_string(member.value));
    if (count > 0)
        bergy_buffer_put(out, ')');
}

/* Print the statement up to the end of the view's name. */
static bergy_status start_statement(const bergy_view **view, bergy_buffer *out,
                                    bergy_statement *statement, bergy_name name, bergy_error *err)
{
    *view = bergy_session_temporary_view(statement->session, name);
    if (*view) {
        bergy_quote(out, "CREATE TEMPORARY VIEW %s",
                    bergy_names_identifier_sql(statement->arena, name.parts[0]));
        return BERGY_OK;
    }
    const bergy_object *object;
    BERGY_TRY(bergy_names_resolve(&object, statement, name, BERGY_OBJECT_VIEW, err));
    bergy_quote(out, "CREATE VIEW %s", bergy_names_sql(statement, object->name));
    return bergy_txn_load_view(view, statement->txn, object->name, err);
}

bergy_status bergy_sql_show_create_view(bergy_statement *statement, bergy_error *err)
{
    bergy_name name;
    BERGY_TRY(bergy_parser_expect(statement->parser, "SHOW CREATE VIEW", err));
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));

    const bergy_view *view;
    bergy_buffer sql = {.arena = statement->arena};
    BERGY_TRY(start_statement(&view, &sql, statement, name, err));
    const bergy_view_sql *query = bergy_view_sql_for(view->version, BERGY_VIEW_DIALECT);
    if (!query)
        return bergy_fail(err, BERGY_UNSUPPORTED, "view \"%s\" is not written in SQL",
                          bergy_name_text(statement->arena, name));
    print_columns(&sql, view->schema->root);
    print_properties(&sql, view->properties);
    bergy_buffer_printf(&sql, "\nAS %s", query->sql);

    bergy_values *listing = BERGY_LISTING(statement, "createtab_stmt");
    BERGY_LISTING_ADD(listing, bergy_buffer_text(&sql));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}
