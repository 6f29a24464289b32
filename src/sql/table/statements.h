/* The statements that define tables. */
#ifndef BERGY_SQL_TABLE_STATEMENTS_H
#define BERGY_SQL_TABLE_STATEMENTS_H

#include "sql/statement.h"

/** CREATE [OR REPLACE] TABLE and REPLACE TABLE, with or without a query. */
bergy_handler bergy_sql_create_table;
bergy_handler bergy_sql_alter_table;
bergy_handler bergy_sql_drop_table;
bergy_handler bergy_sql_comment_on_table;
bergy_handler bergy_sql_comment_on_column;
bergy_handler bergy_sql_show_create_table;
bergy_handler bergy_sql_undrop_table;

/** The rest of CREATE TABLE, from just after CLONE. `name` is exact, and free. */
bergy_status bergy_sql_clone_table(bergy_statement *statement, bergy_name name, bergy_error *err);

#endif
