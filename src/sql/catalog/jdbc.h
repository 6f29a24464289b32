/* The tables of Trino's `system` catalog that its JDBC driver and SQLAlchemy dialect browse by. */
#ifndef BERGY_SQL_CATALOG_JDBC_H
#define BERGY_SQL_CATALOG_JDBC_H

#include "sql/statement.h"

/** The rows of a table such as `system.jdbc.tables`. NULL for any other name. */
bergy_status bergy_jdbc_read(bergy_values **out, bergy_statement *statement, bergy_name name,
                             bergy_error *err);

#endif
