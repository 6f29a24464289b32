/* DROP TABLE with PURGE. */
#ifndef BERGY_SQL_TABLE_PURGE_H
#define BERGY_SQL_TABLE_PURGE_H

#include "sql/statement.h"

/** It commits the drop itself, as files can go only after that. */
bergy_status bergy_sql_purge_table(bergy_statement *statement, const bergy_object *table,
                                   bergy_error *err);

#endif
