/* Roles and grants. They are in no commit, so they take effect at once and on every branch. */
#ifndef BERGY_SQL_ACCESS_STATEMENTS_H
#define BERGY_SQL_ACCESS_STATEMENTS_H

#include "sql/statement.h"

bergy_handler bergy_sql_create_role;
bergy_handler bergy_sql_drop_role;
/** REVOKE too. */
bergy_handler bergy_sql_grant;
bergy_handler bergy_sql_show_grants;
bergy_handler bergy_sql_show_roles;

#endif
