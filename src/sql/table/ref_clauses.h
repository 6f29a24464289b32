/* The clauses of ALTER TABLE that create, replace and drop the table's own branches and tags. */
#ifndef BERGY_SQL_TABLE_REF_CLAUSES_H
#define BERGY_SQL_TABLE_REF_CLAUSES_H

#include "sql/statement.h"

bool bergy_sql_at_ref_clause(const bergy_parser *parser);

/** The parser is at such a clause, and `table` is an exact name. */
bergy_status bergy_sql_alter_ref(bergy_statement *statement, bergy_name table, bergy_error *err);

#endif
