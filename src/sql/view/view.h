/* Statements on stored and temporary views. */
#ifndef BERGY_SQL_VIEW_VIEW_H
#define BERGY_SQL_VIEW_VIEW_H

#include "sql/statement.h"

bergy_handler bergy_sql_create_view;
bergy_handler bergy_sql_alter_view;
bergy_handler bergy_sql_drop_view;
bergy_handler bergy_sql_comment_on_view;
bergy_handler bergy_sql_show_create_view;

/** What follows ALTER VIEW name AS: give the view that exists under `name` the query. */
bergy_status bergy_view_redefine(bergy_statement *statement, bergy_name name, bergy_error *err);

/** `('key' = 'value', ...)`, into the object `properties`. */
bergy_status bergy_view_parse_properties(bergy_json *properties, bergy_parser *parser,
                                         bergy_error *err);

#endif
