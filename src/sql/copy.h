/* COPY ... TO: exporting a table or a query to local files. */
#ifndef BERGY_SQL_COPY_H
#define BERGY_SQL_COPY_H

#include "sql/statement.h"

bergy_handler bergy_sql_copy;

#endif
