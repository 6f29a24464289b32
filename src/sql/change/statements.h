/* The statements that change the rows of one table. */
#ifndef BERGY_SQL_CHANGE_STATEMENTS_H
#define BERGY_SQL_CHANGE_STATEMENTS_H

#include "sql/statement.h"

bergy_handler bergy_sql_delete;
bergy_handler bergy_sql_update;
bergy_handler bergy_sql_merge;
bergy_handler bergy_sql_truncate;

#endif
