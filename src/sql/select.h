/* Statements that run or inspect a query. */
#ifndef BERGY_SQL_SELECT_H
#define BERGY_SQL_SELECT_H

#include "sql/statement.h"

bergy_status bergy_sql_select(bergy_statement *statement, bergy_error *err);
bergy_status bergy_sql_explain(bergy_statement *statement, bergy_error *err);

/** Whether the statement is a DESCRIBE of a query or a file, rather than of a table. */
bool bergy_sql_describes_query(const bergy_parser *parser);
bergy_status bergy_sql_describe_query(bergy_statement *statement, bergy_error *err);

#endif
