/* SET and RESET: a session's settings and variables. */
#ifndef BERGY_SQL_SET_H
#define BERGY_SQL_SET_H

#include "sql/statement.h"

bergy_handler bergy_sql_set;
bergy_handler bergy_sql_reset;

#endif
