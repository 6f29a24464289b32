/* Setting and dropping row filters and masks. */
#ifndef BERGY_SQL_POLICY_STATEMENTS_H
#define BERGY_SQL_POLICY_STATEMENTS_H

#include "sql/statement.h"

/** Whether what follows "ALTER TABLE name" concerns the table's policy. */
bool bergy_sql_at_policy_clause(const bergy_parser *parser);
bergy_status bergy_sql_alter_policy(bergy_statement *statement, const bergy_object *table,
                                    bergy_error *err);

#endif
