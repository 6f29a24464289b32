/* What the statements about roles and grants have in common. */
#ifndef BERGY_SQL_ACCESS_SYNTAX_H
#define BERGY_SQL_ACCESS_SYNTAX_H

#include "catalog/access/rules.h"
#include "sql/statement.h"

/** What follows ON: "CATALOG [name]", "BRANCH name", "SCHEMA name", "[TABLE] name" and the like. */
bergy_status bergy_sql_parse_securable(bergy_securable *out, bergy_statement *statement,
                                       bergy_error *err);
/** "[USER | ROLE] name", which must exist. */
bergy_status bergy_sql_parse_principal(bergy_principal *out, bergy_statement *statement,
                                       bergy_error *err);

#endif
