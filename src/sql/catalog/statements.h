/* Statements that change schemas, and that list and describe what the catalog holds. */
#ifndef BERGY_SQL_CATALOG_STATEMENTS_H
#define BERGY_SQL_CATALOG_STATEMENTS_H

#include "sql/statement.h"

bergy_handler bergy_sql_create_schema;
bergy_handler bergy_sql_alter_schema;
bergy_handler bergy_sql_comment_on_schema;
bergy_handler bergy_sql_drop_schema;
bergy_handler bergy_sql_use;

bergy_handler bergy_sql_show_catalogs;
bergy_handler bergy_sql_show_current;
bergy_handler bergy_sql_show_schemas;
/** SHOW TABLES and SHOW VIEWS. */
bergy_handler bergy_sql_show_tables;
bergy_handler bergy_sql_show_properties;
bergy_handler bergy_sql_show_create_schema;

bergy_handler bergy_sql_describe;
bergy_handler bergy_sql_show_columns;

#endif
