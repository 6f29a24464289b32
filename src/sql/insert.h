/* INSERT INTO and INSERT OVERWRITE. */
#ifndef BERGY_SQL_INSERT_H
#define BERGY_SQL_INSERT_H

#include "sql/statement.h"

bergy_handler bergy_sql_insert;

/** Whether the statement is an INSERT that starts with WITH. */
bool bergy_sql_inserts_with(const bergy_parser *parser);

#endif
