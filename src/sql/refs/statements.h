/* The statements on the catalog's branches, tags and history. */
#ifndef BERGY_SQL_REFS_STATEMENTS_H
#define BERGY_SQL_REFS_STATEMENTS_H

#include "sql/statement.h"

/* These need no `txn` in their statement, so they work even if the session's ref is gone. */
bergy_handler bergy_sql_create_ref;
bergy_handler bergy_sql_drop_ref;
bergy_handler bergy_sql_assign_ref;
bergy_handler bergy_sql_use_reference;
bergy_handler bergy_sql_list_references;
bool bergy_sql_controls_refs(const bergy_parser *parser);

bergy_handler bergy_sql_show_reference;
bergy_handler bergy_sql_show_log;
bergy_handler bergy_sql_show_diff;
bergy_handler bergy_sql_revert;

#endif
